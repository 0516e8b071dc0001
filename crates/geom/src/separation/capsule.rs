//! A capsule or a segment against a box, a triangle or another capsule.
//!
//! Where the cores overlap, the best normal is a face's or is across two edges. Where they are apart, it may also
//! point from a corner of one to the nearest point of the other.

use super::cuboid::Crosses;
use super::polytope::Polytope;
use super::search::Search;
use super::{Carrier, Separation};
use crate::Vec3;
use crate::nearest::Near;
use crate::piece::{Capsule, Cuboid, Triangle};
use crate::vector::perpendicular;

pub(super) fn cuboid_capsule(a: &Cuboid, b: &Capsule) -> Separation {
    let mut search = Search::new(a, b);
    if !settled_by_face_or_end(&mut search) {
        let crosses = Crosses(a.frame.local_vector(b.axis));
        let middles = crosses.project(a.frame.local_vector(search.offset));
        crosses.offer(&mut search, middles, Vec3::zeros());
        if search.best.gap > 0.0 {
            offer_corners(&mut search);
        }
    }
    search.finish()
}

pub(super) fn triangle_capsule(a: &Triangle, b: &Capsule) -> Separation {
    let mut search = Search::new(a, b);
    if !settled_by_face_or_end(&mut search) && !settled_by_border(&mut search) {
        a.edge_directions().into_iter().for_each(|edge| search.offer_edges(edge, b.axis));
        // In the triangle's plane, those axes give a gap of zero however far apart the cores are.
        if search.best.gap > -2.0 * search.noise {
            offer_corners(&mut search);
        }
    }
    search.finish()
}

pub(super) fn capsule_capsule(a: &Capsule, b: &Capsule) -> Separation {
    let mut search = Search::new(a, b);
    b.ends().into_iter().for_each(|end| search.offer_point_of_b(end));
    a.ends().into_iter().for_each(|end| search.offer_point_of_a(end));
    search.offer_edges(a.axis, b.axis);
    if search.best.gap < 0.0 {
        search.offer(perpendicular(a.axis), Carrier::A);
    }
    search.finish()
}

/// Offers the faces and the direction to the leading end. No gap can exceed that end's distance, so if the best
/// reaches it, the search is over.
#[inline]
fn settled_by_face_or_end<A: Polytope + Near>(search: &mut Search<A, Capsule>) -> bool {
    search.offer_facing_faces();
    let nearest = search.a.nearest(search.tip_of_b());
    if search.is_beaten_by(nearest.distance) {
        search.offer(nearest.normal, Carrier::A);
    }
    !search.is_beaten_by(nearest.distance)
}

/// Offers the direction between the nearest points of the core and the triangle's border, and tells whether its gap
/// reaches their distance.
#[inline]
fn settled_by_border(search: &mut Search<Triangle, Capsule>) -> bool {
    let (corners, Capsule { axis, half_length, .. }) = (search.a.offsets(), *search.b);
    let approach = |index: usize| {
        let (start, side) = (corners[index], corners[(index + 1) % 3] - corners[index]);
        let (offset, lean, squared) = (search.offset - start, side.dot(&axis), side.norm_squared());
        let (ahead, level) = (offset.dot(&side), offset.dot(&axis));
        let crossing = (ahead - lean * level) / (squared - lean * lean).max(f64::MIN_POSITIVE);
        let height = (crossing.clamp(0.0, 1.0) * lean - level).max(-half_length).min(half_length);
        let share = ((ahead + lean * height) / squared).clamp(0.0, 1.0);
        ((offset + axis * height - side * share).norm_squared(), start, side, share, height)
    };
    let (squared, start, side, share, height) =
        [approach(1), approach(2)].into_iter().fold(approach(0), |best, it| if it.0 < best.0 { it } else { best });
    if height.abs() == half_length {
        search.offer_point_of_b(axis * height);
    } else if share == 0.0 || share == 1.0 {
        search.offer_point_of_a(start + side * share);
    } else {
        search.offer_edges(side.normalize(), axis);
    }
    !search.is_beaten_by(squared.sqrt())
}

fn offer_corners<A: Polytope + Near>(search: &mut Search<A, Capsule>) {
    search.b.ends().into_iter().for_each(|end| search.offer_point_of_b(end));
    // A corner that is farther behind the leading one than the cores can be apart is not the nearest.
    let depth = search.a.nearest(search.tip_of_b()).distance - search.best.gap + search.noise;
    for corner in search.a.corners_near(search.best.normal, depth) {
        search.offer_point_of_a(corner);
    }
}
