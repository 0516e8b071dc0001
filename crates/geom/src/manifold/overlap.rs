//! The corners of the region where two patches overlap: the corners of each that lie in the other, and the places
//! where their borders cross.

use super::collector::Collector;
use super::lines::segment_segment;
use super::patch::{Outline, Patch, Site, Spot};
use crate::Vec3;
use crate::vector::{across, unit};

/// Newton steps that move a crossing of two circles to that of the ellipses that tilted rims are seen as.
const RIM_STEPS: usize = 6;

pub(super) fn overlap(a: &Patch, b: &Patch, found: &mut Collector) {
    if a.outline == Outline::Segment && b.outline == Outline::Segment {
        return segment_segment(a, b, found);
    }
    let slack = found.slack;
    let b_is_window = b.outline > a.outline || (b.outline == a.outline && found.b_carries);
    let (window, visitor) = if b_is_window { (b, a) } else { (a, b) };
    let mut add = |on_window, on_visitor| match b_is_window {
        true => found.add(a, on_visitor, b, on_window),
        false => found.add(a, on_window, b, on_visitor),
    };
    // Of two contacts at one place the first is kept, and a foot must not give way to a corner of the floor under it.
    let stands = window.outline == Outline::Disc && visitor.outline == Outline::Polygon && visitor.is_square();
    if (stands && corners_within(window, visitor, slack, &mut add))
        || corners_within(visitor, window, slack, |corner, spot| add(spot, corner))
        || (!stands && corners_within(window, visitor, slack, &mut add))
    {
        return;
    }
    match (window.outline, visitor.outline) {
        (Outline::Disc, Outline::Disc) => rims_crossing(window, visitor, slack, add),
        (Outline::Disc, _) => (0..visitor.edge_count()).for_each(|i| edge_over_rim(window, visitor, i, &mut add)),
        _ => (0..visitor.edge_count()).for_each(|i| edge_over_polygon(window, visitor, i, slack, &mut add)),
    }
}

/// Visits the corners of `inner` that are in line with `outer`, and tells whether those are all that there is. A rim may
/// cross an edge between two feet, which matters unless it stands on a face.
#[inline]
fn corners_within(inner: &Patch, outer: &Patch, slack: f64, mut visit: impl FnMut(Spot, Spot)) -> bool {
    let mut all = inner.outline != Outline::Disc || outer.is_square();
    for (index, corner) in inner.corners.iter().enumerate() {
        match outer.locate(corner.at, slack, inner.radius > 0.0) {
            Some(spot) => visit(inner.corner(index), spot),
            None => all = false,
        }
    }
    all
}

/// Clips an edge of the visitor to the window, and adds the points where it enters and leaves.
#[inline]
fn edge_over_polygon(window: &Patch, visitor: &Patch, edge: usize, slack: f64, add: &mut impl FnMut(Spot, Spot)) {
    let (start, side) = visitor.edge(edge);
    let (mut enter, mut leave) = ((f64::NEG_INFINITY, None), (f64::INFINITY, None));
    for (border, corner) in window.corners.iter().enumerate() {
        let before = (start - corner.at).dot(&corner.outward);
        let after = before + side.dot(&corner.outward);
        let crossing = || ((before / (before - after)).clamp(0.0, 1.0), Some(border));
        match (before > slack, after > slack) {
            (true, true) => return,
            (true, false) if crossing().0 > enter.0 => enter = crossing(),
            (false, true) if crossing().0 < leave.0 => leave = crossing(),
            _ => {}
        }
    }
    if enter.0 > leave.0 {
        return;
    }
    for (fraction, border) in [enter, leave] {
        if let Some(border) = border {
            let at = start + side * fraction;
            add(Spot { at: window.lift(at), site: Site::Edge(border) }, Spot { at, site: Site::Edge(edge) });
        }
    }
}

fn edge_over_rim(disc: &Patch, visitor: &Patch, edge: usize, add: &mut impl FnMut(Spot, Spot)) {
    let (start, side) = visitor.edge(edge);
    let from = disc.lift(start) - disc.face.point;
    let run = disc.lift(start + side) - disc.face.point - from;
    let middle = -from.dot(&run) / run.norm_squared();
    let half_chord = ((disc.radius * disc.radius - (from + run * middle).norm_squared()) / run.norm_squared()).sqrt();
    for (which, fraction) in [middle - half_chord, middle + half_chord].into_iter().enumerate() {
        if (0.0..=1.0).contains(&fraction) {
            let at = start + side * fraction;
            add(Spot { at: disc.lift(at), site: Site::Edge(which) }, Spot { at, site: Site::Edge(edge) });
        }
    }
}

fn rims_crossing(window: &Patch, visitor: &Patch, slack: f64, mut add: impl FnMut(Spot, Spot)) {
    let (centre, axis, radius) = (visitor.face.point, visitor.face.normal, visitor.radius);
    let between = across(visitor.lift(window.face.point) - centre, axis);
    let Some(x) = unit(between) else { return };
    let distance = between.norm();
    let cos = (distance * distance + (radius - window.radius) * (radius + window.radius)) / (2.0 * distance * radius);
    let seen = |spoke: Vec3| window.lift(centre + spoke * radius) - window.face.point;
    for (which, sin) in [1.0, -1.0].map(|side| side * (1.0 - cos * cos).sqrt()).into_iter().enumerate() {
        let mut spoke = x * cos + axis.cross(&x) * sin;
        for _ in 0..RIM_STEPS {
            let (point, tangent) = (seen(spoke), axis.cross(&spoke));
            let excess = 0.5 * (point.norm_squared() - window.radius * window.radius);
            spoke = (spoke - tangent * (excess / point.dot(&(seen(spoke + tangent) - point)))).normalize();
        }
        // Rims that do not cross leave a spoke that is not a number, which fails this too.
        if (seen(spoke).norm() - window.radius).abs() <= slack {
            let at = centre + spoke * radius;
            add(Spot { at: window.lift(at), site: Site::Edge(which) }, Spot { at, site: Site::Edge(which) });
        }
    }
}

/// Supplies the deepest contact when the overlap lacks it: the points that are nearest once the gap is closed.
pub(super) fn bridge(a: &Patch, b: &Patch, found: &mut Collector) {
    let closing = a.toward * found.least_gap;
    let from_a = probes(a, b, closing).flat_map(|on_a| b.borders_near(on_a.at + closing).map(move |on_b| (on_a, on_b)));
    let from_b =
        probes(b, a, -closing).flat_map(|on_b| a.borders_near(on_b.at - closing).map(move |on_a| (on_a, on_b)));
    let with_miss = |(on_a, on_b): (Spot, Spot)| ((on_b.at - on_a.at - closing).norm(), on_a, on_b);
    let nearest = from_a.chain(from_b).map(with_miss).min_by(|p, q| p.0.total_cmp(&q.0));
    match nearest {
        Some((miss, on_a, on_b)) if miss < found.shortfall() => found.add_with_gap(a, on_a, b, on_b, found.least_gap),
        _ => found.promote_nearest(),
    }
}

/// A patch's corners and, on a disc, the points where the other's borders would graze its rim.
fn probes<'a>(patch: &'a Patch, other: &'a Patch, closing: Vec3) -> impl Iterator<Item = Spot> + 'a {
    let passing = (patch.outline == Outline::Disc).then(|| other.borders_near(patch.face.point + closing));
    let grazed = passing.into_iter().flatten().flat_map(move |spot| patch.borders_near(spot.at - closing));
    (0..patch.corners.len()).map(|i| patch.corner(i)).chain(grazed)
}
