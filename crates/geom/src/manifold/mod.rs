//! The points at which two pieces meet.
//!
//! Each piece turns a patch towards the other: a point, a segment, a polygon or a disc. The contacts are the corners
//! of the region where the patches overlap, seen along the normal.

mod collector;
mod crossing;
mod direct;
mod facing;
mod lines;
mod overlap;
mod patch;
mod reduce;
mod standing;

use arrayvec::ArrayVec;

use collector::Collector;
pub(crate) use collector::FLUSH;
pub(crate) use facing::FEET;
use facing::{facing_patch, neighbouring_faces, raised_vertices};
use overlap::{bridge, overlap};
pub(crate) use reduce::BEARING;

use crate::piece::Form;
use crate::separation::exact_separation;
use crate::{Contact, Piece, Separation, hollow, separation};

/// The contacts between two pieces.
pub type Manifold = ArrayVec<Contact, 8>;

/// The contact points whose gap is at most `margin`, all with the normal of `along`.
///
/// With the pair's own [`separation`], and a gap within the margin, there is at least one point, and the least gap
/// is that of the separation. Faces give the corners of their overlap, each with its own gap. With any other normal,
/// whose gap must come from [`gap_along`](crate::gap_along), the points are where the features that face along it
/// overlap, and there may be none.
///
/// If a piece is not [convex](Piece::is_convex), each contact has its own normal instead.
#[inline]
pub fn manifold(a: &Piece, b: &Piece, along: &Separation, margin: f64) -> Manifold {
    let mut contacts = Manifold::new();
    fill_manifold(a, b, along, margin, &mut contacts);
    contacts
}

/// As [`manifold`], in place, which spares copying all its room.
#[inline]
pub fn fill_manifold(a: &Piece, b: &Piece, along: &Separation, margin: f64, contacts: &mut Manifold) {
    contacts.clear();
    if along.gap <= margin && !(a.is_convex() && b.is_convex()) {
        hollow::fill_manifold(a, b, margin, contacts);
    } else if along.gap <= margin && !direct::contacts(a, b, along, margin, contacts) {
        clip(a, b, along, margin, contacts, || separation(a, b).gap);
    }
}

/// As [`manifold`] for pieces that are not both convex, with room for two whole rims. Some of their points alone would
/// wedge a cylinder in a pipe that fits it exactly.
pub fn wall_manifold(a: &Piece, b: &Piece, margin: f64) -> ArrayVec<Contact, 16> {
    let mut contacts = ArrayVec::new();
    hollow::fill_manifold(a, b, margin, &mut contacts);
    contacts
}

/// The closest points of two pieces that are apart, or the ends of the shortest move that parts them.
///
/// # Panics
/// If both are half-spaces.
///
/// ```
/// use carom_geom::{Frame, Pieces, Quat, Shape, Vec3, closest};
///
/// let cube = Shape::cuboid([2.0, 2.0, 2.0]);
/// let beside = Frame::new(Vec3::new(5.0, 6.0, 0.0), Quat::identity());
/// let contact = closest(&cube.piece(0, &Frame::IDENTITY), &cube.piece(0, &beside));
/// assert!((contact.gap - 5.0).abs() < 1e-12);
/// ```
pub fn closest(a: &Piece, b: &Piece) -> Contact {
    if !(a.is_convex() && b.is_convex()) {
        return hollow::nearest(a, b);
    }
    let along = exact_separation(a, b);
    let mut contacts = Manifold::new();
    if !direct::contacts(a, b, &along, along.gap, &mut contacts) || contacts.is_empty() {
        clip(a, b, &along, along.gap, &mut contacts, || along.gap);
    }
    *contacts.first().expect("two half-spaces have no closest points")
}

/// `own_gap` gives the gap of the pair's own separation, which tells whether the normal is forced.
fn clip(a: &Piece, b: &Piece, along: &Separation, margin: f64, out: &mut Manifold, own_gap: impl FnOnce() -> f64) {
    if a.half_space().is_some() && b.half_space().is_some() {
        return;
    }
    let mut found = Collector::new(a, b, along, margin, out);
    let (patch_a, patch_b) = (&mut facing_patch(a, along.normal, &found), &mut facing_patch(b, -along.normal, &found));
    lines::narrow_to_ridge(patch_a, patch_b);
    patch_a.keep_to_feet(patch_b);
    patch_b.keep_to_feet(patch_a);
    let (patch_a, patch_b) = (&*patch_a, &*patch_b);
    overlap(patch_a, patch_b, &mut found);

    if matches!(a.form, Form::Hull(_)) || matches!(b.form, Form::Hull(_)) {
        let (more_a, more_b) = (neighbouring_faces(a, patch_a, &found), neighbouring_faces(b, patch_b, &found));
        for face_b in &more_b {
            overlap(patch_a, face_b, &mut found);
        }
        for face_a in &more_a {
            more_b.iter().chain([patch_b]).for_each(|face_b| overlap(face_a, face_b, &mut found));
        }
        raised_vertices(a, patch_a, patch_b, &mut found, |vertex, found| overlap(vertex, patch_b, found));
        raised_vertices(b, patch_b, patch_a, &mut found, |vertex, found| overlap(patch_a, vertex, found));
    }
    // The leading features need not overlap when boxes are apart diagonally, or miss each other by rounding.
    if !found.has_deepest() && own_gap() <= along.gap + found.noise {
        bridge(patch_a, patch_b, &mut found);
    }
    found.finish();
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::Pieces;
    use crate::{Carrier, Frame, Shape, Vec3, rotation};

    #[test]
    fn the_direct_ways_give_what_clipping_does() {
        let (mut random, mut counts) = (fastrand::Rng::with_seed(5), [0; 2]);
        let mut vector = || Vec3::from_fn(|_, _| 2.0 * random.f64() - 1.0);
        for _ in 0..20_000 {
            let shapes = [0; 2].map(|_| Shape::cuboid(vector().abs().add_scalar(0.2)));
            let mut frames = [0; 2].map(|_| Frame::new(vector(), rotation(vector() * 3.0)));
            let pieces = |frames: &[Frame; 2]| [0, 1].map(|side| shapes[side].piece(0, &frames[side]));
            let ([a, b], margin) = (pieces(&frames), 0.2 * vector().x.powf(4.0));
            frames[1].origin -= separation(&a, &b).normal * separation(&a, &b).gap;
            let ([a, b], mut found, mut clipped) = (pieces(&frames), Manifold::new(), Manifold::new());
            let along = separation(&a, &b);
            if along.gap <= margin && direct::contacts(&a, &b, &along, margin, &mut found) {
                counts[usize::from(matches!(along.carrier, Carrier::Edges(..)))] += 1;
                clip(&a, &b, &along, margin, &mut clipped, || along.gap);
                let is_in = |it: &Contact| {
                    let is_near = |other: &Contact| {
                        (other.point_a - it.point_a).norm() + (other.point_b - it.point_b).norm() < 1e-9
                    };
                    clipped.iter().any(|other| other.id == it.id && is_near(other))
                };
                assert!(found.len() == clipped.len() && found.iter().all(is_in), "{found:?}\n{clipped:?}");
            }
        }
        assert!(counts.iter().all(|&count| count > 1000), "{counts:?}");
    }
}
