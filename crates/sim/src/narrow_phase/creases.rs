//! Creases: the edges where the ground only changes its slope.
//!
//! A corner or a rim that reaches one touches the next piece edge to edge. Any normal from the body's side to the face
//! beyond then parts the two, and only the last is true. A false one shows in that the piece before the crease holds the
//! contact's point too, and stands out through its plane.

use carom_geom::{Piece, Separation, Vec3, closest, gap_along, manifold, separation};

use super::Near;
use super::seams::{SAME_NORMAL, along, are_kin, inward};

/// A body is tried this many times as far beyond a crease as it may have sunk, which serves up to 60°.
const TRAVEL: f64 = 8.0;
/// The cosine of that angle.
const STEEPEST: f64 = 0.5;

/// Gives each of one body's `contacts` that is at a crease the axis beyond that. The nearest must come first.
pub(super) fn cross_creases(near: &mut [Near], contacts: &[(usize, usize)], slop: f64) {
    for &(index, side) in contacts {
        let this @ Near { pieces: [a, b], .. } = &near[index];
        if is_on_sheet(this, side) || !(a.is_convex() && b.is_convex()) {
            continue;
        }
        let others = contacts.iter().map(|&(other, its)| (&near[other], its));
        let neighbours = others.filter_map(|other| Some((other, ground_beside(this, side, other)?)));
        let stands_out =
            |ground: &Piece| gap_along(ground, &this.pieces[side], inward(this, side)) < this.axis.gap - slop;
        let mut before = neighbours.filter(|it| stands_out(&it.1)).peekable();
        let Some(point) = before.peek().map(|_| closest(a, b)).map(|it| [it.point_a, it.point_b][1 - side]) else {
            continue;
        };
        let Some(crease) = before.find(|it| it.1.gap_to(point) <= slop).map(|it| (it.0, it.1, point)) else {
            continue;
        };
        if let Some(axis) = axis_beyond(this, side, crease, slop) {
            (near[index].axis, near[index].is_smoothed) = (axis, true);
        }
    }
}

/// The piece that another contact has under the same body, as this contact sees it. In a periodic box, two pairs may
/// have different images of the body.
pub(super) fn ground_beside<'a>(this: &Near, side: usize, (other, its): (&Near<'a>, usize)) -> Option<Piece<'a>> {
    let is_same = (other.pair, other.ids[1 - its]) == (this.pair, this.ids[1 - side]);
    (!is_same && are_kin([(this, side), (other, its)]))
        .then(|| other.pieces[1 - its].moved(this.centres[side] - other.centres[its]))
}

/// Whether a contact is on the face of a piece with no thickness, which has no face that a neighbour could hide.
fn is_on_sheet(near: &Near, side: usize) -> bool {
    let piece = &near.pieces[1 - side];
    piece.half_space().is_some() || (piece.thickness() == 0.0 && piece.has_face(inward(near, side), SAME_NORMAL))
}

/// An axis that is much nearer to the normal `before` the crease at `point` than the contact's own is.
fn axis_beyond(
    this: &Near,
    side: usize,
    ((before, its), ground, point): ((&Near, usize), Piece, Vec3),
    slop: f64,
) -> Option<Separation> {
    let (own, normal, [a, b]) = (inward(this, side), inward(before, its), &this.pieces);
    let is_nearer = |axis: &Separation| {
        (inward(&Near { axis: *axis, ..*this }, side) - normal).norm() < 0.9 * (own - normal).norm()
    };
    let parts = |axis: &Separation| axis.gap >= before.axis.gap.min(0.0) - slop;
    let sunk = 0.1 * slop - before.axis.gap.min(0.0);
    let face = this.pieces[1 - side].nearest_face(normal);
    let on_face = face.map(|face| along(this, side, face)).filter(is_nearer);
    // On twisted ground the next contact may be between two edges.
    let slid_on = || {
        let ahead =
            (normal * own.dot(&normal) - own).try_normalize(SAME_NORMAL).filter(|_| a.is_sharp() && b.is_sharp())?;
        let mut pieces = this.pieces;
        pieces[side] = pieces[side].moved(ahead * TRAVEL * sunk);
        let axis = separation(&pieces[0], &pieces[1]);
        Some(Separation { gap: gap_along(a, b, axis.normal), ..axis })
            .filter(|it| this.axis.gap <= slop && is_nearer(it))
    };
    // Or else the face counts only where the body is over it, however low the rest may be.
    let clipped = || {
        let on_top = |face: Vec3| point - face * (this.pieces[1 - side].least_along(-face) + point.dot(&face));
        face.filter(|&face| face.dot(&normal) > STEEPEST && ground.gap_to(on_top(face)) <= slop)?;
        let gap = manifold(a, b, &on_face?, this.margin).iter().fold(f64::INFINITY, |least, it| least.min(it.gap));
        (gap >= TRAVEL * (this.axis.gap.min(0.0) - sunk)).then_some(Separation { gap, ..on_face? })
    };
    let on_side = || this.pieces[1 - side].side_normal(point).map(|it| along(this, side, it)).filter(is_nearer);
    // A sheet has no sides to be taken for its top, so its face serves even in a square corner.
    let on_sheet = || Some(&this.pieces[1 - side]).filter(|it| it.thickness() == 0.0)?.nearest_face(own);
    on_face
        .filter(parts)
        .or_else(|| on_side().filter(parts))
        .or_else(|| slid_on().filter(parts))
        .or_else(clipped)
        .or_else(|| on_sheet().map(|face| along(this, side, face)).filter(parts))
}
