//! A hull against any flat-sided core. A rough normal leaves only a cap of each that can hold the contact, and the
//! separating axis test is run on those caps, so the cost hardly grows with the number of vertices.

use super::gjk::{Guide, Start};
use super::polytope::{Edge, Polytope};
use super::search::Search;
use super::{Carrier, Separation};
use crate::Vec3;
use crate::hull::{Link, RISE};
use crate::piece::PlacedHull;
use crate::support::Core;
use crate::vector::unit;

/// Pieces that are apart by this fraction of the smaller one's size take the guide's normal as it is.
const WELL_APART: f64 = 1e-2;

/// On a tie the first piece's face wins, and the larger piece's is the steadier.
pub(super) fn hull_hull(a: &PlacedHull, b: &PlacedHull, start: Start) -> Separation {
    if a.extent() < b.extent() {
        search_from(b, a, Start { normal: start.normal.map(|it| -it), ..start }).flipped()
    } else {
        search_from(a, b, start)
    }
}

pub(super) fn polytope_hull<A: Polytope>(a: &A, b: &PlacedHull) -> Separation {
    search_from(a, b, Start::COLD)
}

fn search_from<A: Polytope>(a: &A, b: &PlacedHull, start: Start) -> Separation {
    let mut search = Search::new(a, b);
    search.offer_facing_faces();
    let mut guide = Guide { along: search.best, ceiling: f64::INFINITY };
    if search.best.gap.is_finite() {
        guide.ceiling = a.distance_bound(search.tip_of_b());
        if !search.is_beaten_by(guide.ceiling) {
            return search.finish();
        }
    }
    // A tip that has pierced a triangle is guide enough.
    let has_pierced = guide.ceiling.is_finite() && guide.ceiling <= search.noise - search.best.gap;
    if !has_pierced {
        guide = search.guide(start);
        let (gap, rounding) = (guide.along.gap, a.rounding());
        let is_clear = gap > WELL_APART * search.smaller_extent() + if a.extent() > 0.0 { rounding } else { 0.0 };
        if (is_clear && gap >= guide.ceiling - search.noise) || gap > start.enough {
            search.offer_measured(guide.along.normal, gap, guide.along.carrier);
            return search.finish();
        }
    }

    let (normal, depth) = (guide.along.normal, guide.depth(search.noise));
    // No normal can win along which the other's leading point alone leaves less room than the guide does.
    let tips = [a.farthest(normal) - search.offset, b.farthest(-normal) + search.offset];
    let floor = guide.along.gap - 4.0 * search.noise;
    let may_win = |tip: Vec3| move |(outward, height): &(Vec3, f64)| tip.dot(outward) - height >= floor;
    a.faces_near(normal, depth).iter().copied().filter(may_win(tips[1])).for_each(|face| search.offer_face_of_a(face));
    b.faces_near(-normal, depth).iter().copied().filter(may_win(tips[0])).for_each(|face| search.offer_face_of_b(face));
    if search.is_beaten_by(guide.ceiling) {
        for edge in &a.edges_near(normal, depth) {
            let may_win = |outward: &Vec3| (tips[1] - edge.point).dot(outward) >= floor.min(0.0);
            let arcs = edge.normals.windows(2).filter(|arc| arc.iter().any(may_win));
            arcs.for_each(|arc| sweep_arc(&mut search, edge, arc[0], arc[1]));
        }
        // The hull may pass beside the triangle after all, and then a corner may be nearest.
        let along =
            if has_pierced && search.best.gap > -2.0 * search.noise { search.guide(start) } else { guide }.along;
        search.offer_measured(along.normal, along.gap, along.carrier);
    }
    search.finish()
}

/// Turns a normal about an edge of `a` from `start` to `end`, following the hull's leading vertex. Each time that the
/// lead passes along an edge of the hull, the normal is square to both edges and is worth offering.
fn sweep_arc<A: Core>(search: &mut Search<A, PlacedHull>, edge: &Edge, start: Vec3, end: Vec3) {
    let PlacedHull { frame, hull } = search.b;
    // In the hull's frame, and pointing out of the hull.
    let [start, end] = [start, end].map(|normal| frame.local_vector(-normal));
    let point = frame.local_vector(edge.point - search.offset);
    let gap = |vertex: u32, outward: Vec3| (point - hull.vertex(vertex)).dot(&outward);
    let (mut vertex, mut outward) = (hull.summit(start), start);
    // The lead may change just where two arcs join, which neither would notice.
    if search.is_beaten_by(gap(vertex, start)) {
        search.offer(frame.vector(-start), Carrier::A);
    }
    // A vertex that spoils both ends of what is left of the arc spoils all of it.
    while search.is_beaten_by(gap(vertex, outward)) || gap(vertex, end) > search.best.gap.min(0.0) {
        let Some((fraction, link)) = next_lead(hull.links(vertex), start, end) else { return };
        outward = unit(start.lerp(&end, fraction)).unwrap_or(end);
        vertex = link.to;
        if search.is_beaten_by(gap(vertex, outward)) {
            search.offer_edges(edge.direction, frame.vector(link.direction));
        }
    }
}

/// The first link to start rising as a direction goes from `start` to `end`, and how far along that happens.
fn next_lead(links: &[Link], start: Vec3, end: Vec3) -> Option<(f64, &Link)> {
    let turning = links.iter().filter_map(|link| {
        let (fall, rise) = ((-link.direction.dot(&start)).max(0.0), link.direction.dot(&end));
        (rise > 2.0 * RISE).then(|| (fall / (fall + rise), link))
    });
    turning.min_by(|a, b| a.0.total_cmp(&b.0))
}
