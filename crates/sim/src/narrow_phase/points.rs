//! From a pair's near couples to its contact points, sorted into manifolds.

use carom_dynamics::constraint::{ContactPoint, corners_of};
use carom_geom::{
    Carrier, Contact, Exposure, Manifold, Mat3, Piece, Pieces, Separation, Vec3, fill_manifold, wall_manifold,
};

use super::Near;
use super::discs::keep_to_feet;
use super::seams::SAME_NORMAL;
use crate::bodies::Properties;
use crate::partition::Partition;
use crate::tolerance::Tolerance;

/// The most corners of a manifold that bear load, and the most bumps.
const MOST_CORNERS: usize = 32;

/// A contact point with the features that make it.
#[derive(Clone, Copy)]
pub(crate) struct Found {
    pub point: ContactPoint,
    pub contact: Contact,
    /// Its normal was taken from another contact.
    pub is_smoothed: bool,
}

impl Found {
    /// Whether the round side of a body crosses an edge here.
    #[inline]
    pub(crate) fn is_side_on_edge(&self) -> bool {
        self.point.carried == [0.0; 2] && self.point.rim == 0.0 && self.contact.is_crossing()
    }
}

/// See [`ContactPoint::carried`]. A sphere counts as a point.
#[inline]
pub(crate) fn carried(pieces: [&Piece; 2], properties: [&Properties; 2], axis: &Separation) -> [f32; 2] {
    let is_round = properties.map(|it| it.is_round);
    match axis.carrier {
        _ if is_round == [true; 2] || (0..2).any(|side| pieces[side].is_curved() && !is_round[side]) => [0.0; 2],
        Carrier::A => [1.0, 0.0],
        Carrier::B => [0.0, 1.0],
        _ => [0.5; 2],
    }
}

/// A point with no force yet.
#[inline]
pub(crate) fn point_of(pieces: [u32; 2], contact: &Contact, carried: [f32; 2]) -> ContactPoint {
    let rim = contact.cap_radius().map_or(0.0, |radius| radius as f32);
    ContactPoint {
        pieces,
        feature: contact.id,
        position: (contact.point_a + contact.point_b) / 2.0,
        normal: contact.normal,
        gap: contact.gap,
        rim,
        carried,
        is_crossing: rim > 0.0 && contact.is_crossing(),
        ..ContactPoint::default()
    }
}

/// Gives new points the forces of a pair's `earlier` ones, as a warm start. Each goes to the point with its features,
/// or else to the nearest that has much the same normal.
#[inline]
pub(crate) fn carry_forces<T>(
    earlier: &[ContactPoint],
    new: &mut [T],
    size: f64,
    point_of: impl Fn(&mut T) -> &mut ContactPoint,
) {
    for old in earlier.iter().filter(|old| old.force.linear != Vec3::zeros()) {
        let mut best = (size * size / 4.0, None);
        for point in new.iter_mut().map(&point_of).filter(|it| !it.is_idle && it.normal.dot(&old.normal) > 0.9) {
            if (point.pieces, point.feature) == (old.pieces, old.feature) {
                best.1 = Some(point);
                break;
            }
            let distance = (point.position - old.position).norm_squared();
            best = if distance < best.0 { (distance, Some(point)) } else { best };
        }
        best.1.into_iter().for_each(|point| point.force += old.force);
    }
}

/// Room for finding one pair's points.
#[derive(Default)]
pub(crate) struct PointFinder {
    contacts: Manifold,
    areas: Partition,
    /// Each point's place along some direction, and its index.
    order: Vec<(f64, usize)>,
    points: Vec<ContactPoint>,
}

impl PointFinder {
    /// Adds the points of one pair's couples to `found`. Couples that share a point and a normal are one manifold.
    pub(crate) fn find(
        &mut self,
        near: &[Near],
        properties: [&Properties; 2],
        tolerance: &Tolerance,
        found: &mut Vec<Found>,
    ) {
        let (first, mut manifolds) = (found.len(), 0);
        for it in near {
            if !(it.pieces[0].is_convex() && it.pieces[1].is_convex()) {
                manifolds = Self::add_wall(it, properties, manifolds, found);
                continue;
            }
            let manifold = manifolds;
            manifolds += 1;
            fill_manifold(&it.pieces[0], &it.pieces[1], &it.axis, it.margin, &mut self.contacts);
            // A round body on a flat surface follows that surface, even where it touches an edge within it.
            let flat = it.flush_side.filter(|&side| properties[1 - side].is_curved(it.ids[1 - side]));
            let carried = carried(it.pieces.each_ref(), properties, &it.axis);
            for contact in &self.contacts {
                let point = ContactPoint { manifold, ..point_of(it.ids, contact, carried) };
                let lowest = it.axis.gap + tolerance.touch;
                if flat.is_some() && point.rim == 0.0 && contact.is_raised_on_rim(lowest) && contact.is_crossing() {
                    continue;
                }
                let contact =
                    flat.filter(|_| !contact.is_crossing()).map_or(*contact, |side| contact.on_plane_of(side));
                found.push(Found { point, contact, is_smoothed: it.is_smoothed });
            }
        }
        if manifolds > 1 {
            self.merge(&mut found[first..], manifolds as usize, properties, tolerance);
        }
        // Idle points tell only where a round body may roll on, and two meshes have thousands.
        if properties.iter().any(|it| it.shape.has_facets())
            && !near.iter().any(|it| it.pieces.iter().any(Piece::is_curved))
        {
            found.extract_if(first.., |it| it.point.is_idle).for_each(drop);
        }
    }

    /// Adds the points of a couple with a hollow shape's wall, with a manifold for each normal from `next` on. Returns
    /// the number after the last.
    #[inline(never)]
    fn add_wall(near: &Near, properties: [&Properties; 2], mut next: u32, found: &mut Vec<Found>) -> u32 {
        let (first, [a, b]) = (found.len(), &near.pieces);
        let mut contacts = wall_manifold(a, b, near.margin);
        let exposure = Exposure::of(properties.map(|it| &it.shape), near.ids, [a, b]);
        let is_along = |contact: &Contact, normal: Vec3| (contact.normal - normal).amax() <= SAME_NORMAL;
        // A rim that is a seam touches only along the normal of the surface that it is part of.
        contacts.retain(|it| {
            exposure.as_ref().is_none_or(|facets| facets.allows(it))
                && (!near.is_smoothed || is_along(it, near.axis.normal))
                && !(near.is_joined && it.leans_from_wall([a, b], 0.0))
        });
        for contact in contacts {
            let manifold = found[first..]
                .iter()
                .find(|it| is_along(&contact, it.point.normal))
                .map_or(next, |it| it.point.manifold);
            next = next.max(manifold + 1);
            let point = ContactPoint { manifold, ..point_of(near.ids, &contact, [0.0; 2]) };
            found.push(Found { point, contact, is_smoothed: near.is_smoothed });
        }
        next
    }

    fn merge(&mut self, found: &mut [Found], manifolds: usize, properties: [&Properties; 2], tolerance: &Tolerance) {
        self.areas.reset(manifolds);
        self.order.clear();
        self.order.extend(
            found.iter().enumerate().map(|(index, it)| (it.point.position.dot(&Vec3::new(0.43, 0.57, 0.7)), index)),
        );
        self.order.sort_unstable_by(|a, b| a.0.total_cmp(&b.0).then(a.1.cmp(&b.1)));
        let materials = |point: &ContactPoint| [0, 1].map(|side| properties[side].material_of(point.pieces[side]));
        // The edges of one face give normals that differ by its drift.
        let leeway = SAME_NORMAL.max(tolerance.drift() / tolerance.size);
        let is_parallel = |a: &ContactPoint, b: &ContactPoint| (a.normal - b.normal).amax() <= leeway;
        for (place, &(along, index)) in self.order.iter().enumerate() {
            for &(_, other) in self.order[place + 1..].iter().take_while(|it| it.0 - along <= tolerance.slop) {
                let (a, b) = (&found[index].point, &found[other].point);
                let is_twin = (a.position - b.position).amax() <= tolerance.slop && is_parallel(a, b);
                if is_twin && a.manifold != b.manifold && materials(a) == materials(b) {
                    self.areas.join(a.manifold, b.manifold);
                    // One twin stands for both: a corner before a crossing of edges, a disc's foot before a corner of
                    // the floor, and then one with its own normal.
                    let rank = |index: usize| {
                        let it = &found[index];
                        (it.contact.is_crossing(), it.point.rim == 0.0, it.is_smoothed, index)
                    };
                    let spare = if rank(index) < rank(other) { other } else { index };
                    found[spare].point.is_idle = true;
                    // A rim goes on across a seam.
                    (found[index].point.is_crossing, found[other].point.is_crossing) = (false, false);
                } else if is_twin && a.manifold == b.manifold && a.rim + b.rim == 0.0 {
                    // Where a corner has just passed a seam, its edges cross that, but they may rise from it.
                    match [index, other].map(|it| found[it].contact.is_crossing()) {
                        [true, false] => found[index].point.is_idle = true,
                        [false, true] => found[other].point.is_idle = true,
                        _ => {}
                    }
                }
            }
        }
        if properties.iter().any(|it| it.shape.has_facets()) {
            self.join_along_edge(found, tolerance.slop, |a, b| is_parallel(a, b) && materials(a) == materials(b));
        }
        found.iter_mut().for_each(|it| it.point.manifold = self.areas.root(it.point.manifold));
        if found.iter().any(|it| it.point.rim > 0.0) {
            found.sort_by_key(|it| it.point.manifold);
            keep_to_feet(found, properties, tolerance);
        }
        found.sort_by_key(|it| (it.point.manifold, it.point.is_idle));
        for run in found.chunk_by_mut(|a, b| a.point.manifold == b.point.manifold).filter(|run| run.len() > 2) {
            self.thin(run, tolerance);
        }
    }

    /// Makes one manifold of crossings that all lie on one line, as where a notched face lies across an edge. Only the
    /// outermost keep their gaps as it twists, so the others must bear no load of their own.
    fn join_along_edge(&mut self, found: &[Found], slop: f64, is_alike: impl Fn(&ContactPoint, &ContactPoint) -> bool) {
        let [(_, first), .., (_, last)] = self.order[..] else { return };
        let (start, line) = (&found[first].point, found[last].point.position - found[first].point.position);
        let is_in_line = |it: &Found| (it.point.position - start.position).cross(&line).norm() <= slop * line.norm();
        if found.iter().all(|it| it.contact.is_crossing() && is_in_line(it) && is_alike(&it.point, start)) {
            found.iter().for_each(|it| self.areas.join(start.manifold, it.point.manifold));
        }
    }

    /// Leaves the load to the corners of a manifold that several couples make, and to the bumps between them.
    fn thin(&mut self, run: &mut [Found], tolerance: &Tolerance) {
        self.points.clear();
        self.points.extend(run.iter().map(|it| it.point).filter(|it| !it.is_idle));
        if self.points.len() < 3 {
            return;
        }
        let mut resolution = tolerance.slop;
        let corners = loop {
            match corners_of(&self.points, |_| true, resolution) {
                corners if corners.len() <= MOST_CORNERS => break corners,
                _ => resolution *= 4.0,
            }
        };
        let height = height_over_plane(&self.points, &corners);
        let level = corners.iter().map(|&corner| height(corner)).fold(f64::MIN, f64::max) - tolerance.drift();
        self.order.clear();
        self.order.extend((0..self.points.len()).map(|it| (height(it), it)).filter(|it| it.0 < level));
        self.order.sort_unstable_by(|a, b| a.0.total_cmp(&b.0).then(a.1.cmp(&b.1)));
        run[..self.points.len()].iter_mut().for_each(|it| it.point.is_idle = true);
        let bumps = self.order.iter().take(MOST_CORNERS).map(|it| it.1);
        corners.iter().copied().chain(bumps).for_each(|index| run[index].point.is_idle = false);
        run.sort_by_key(|it| it.point.is_idle);
    }
}

/// Gives each point's gap, less that of the plane which fits the corners' gaps best.
fn height_over_plane(points: &[ContactPoint], corners: &[usize]) -> impl Fn(usize) -> f64 {
    let centre = corners.iter().map(|&it| points[it].position).sum::<Vec3>() / corners.len() as f64;
    let arm = move |index: usize| points[index].normal.cross(&(points[index].position - centre));
    let spread: Mat3 = corners.iter().map(|&it| arm(it) * arm(it).transpose()).sum();
    let inverse = (spread + Mat3::identity() * (1e-10 * spread.trace())).try_inverse().unwrap_or_default();
    let slope = inverse * corners.iter().map(|&it| arm(it) * (points[it].gap - points[corners[0]].gap)).sum::<Vec3>();
    move |index| points[index].gap - slope.dot(&arm(index))
}
