//! Seams: the edges between flush pieces, which a body that lies on them must not feel.
//!
//! A piece is a seam beside another contact of the same body if it lies wholly behind that contact's plane, while the
//! other piece stands out through its own. That depends on the geometry alone, and of two contacts it holds for at most
//! one, so no order of them matters.

use arrayvec::ArrayVec;
use carom_geom::{Carrier, Piece, Separation, Vec3, gap_along};

use super::Near;
use super::creases::cross_creases;
use super::rims::join_rims;

/// Unit normals that differ by less than this are the same.
pub(super) const SAME_NORMAL: f64 = 1e-8;

/// Gaps that differ by less than this many slops are equal.
const TIE: f64 = 1e-8;

/// Normals whose cosine is above this differ too little for one piece to stand out through the other's plane.
const SLIGHT: f64 = 0.9;

/// The normal of a contact, pointing at the body on this side.
#[inline]
pub(super) fn inward(near: &Near, side: usize) -> Vec3 {
    if side == 1 { near.axis.normal } else { -near.axis.normal }
}

/// The axis with another such normal, which the other piece carries, and this gap.
#[inline]
pub(super) fn axis_along(side: usize, inward: Vec3, gap: f64) -> Separation {
    let axis = Separation { normal: inward, gap, carrier: Carrier::A };
    if side == 1 { axis } else { axis.flipped() }
}

/// The same with the gap that the pieces have along it.
#[inline]
pub(super) fn along(near: &Near, side: usize, inward: Vec3) -> Separation {
    let axis = axis_along(side, inward, 0.0);
    Separation { gap: gap_along(&near.pieces[0], &near.pieces[1], axis.normal), ..axis }
}

/// Whether the other pieces of two contacts belong to one body, or both to the ground.
#[inline]
pub(super) fn are_kin([(a, a_side), (b, b_side)]: [(&Near, usize); 2]) -> bool {
    a.pair == b.pair || !(a.is_dynamic[1 - a_side] || b.is_dynamic[1 - b_side])
}

/// Gives pieces whose faces lie in one plane under the body that plane's normal.
///
/// A corner that lies on the seam between them may be nearest to both along its own faces, so that no contact has
/// that normal. And normals that differ even by rounding would put a rim's lowest point elsewhere for each piece, and
/// keep a blow from being shared evenly.
fn join_flush_faces(near: &mut [Near], contacts: &[(usize, usize)], slop: f64) {
    for &(index, side) in contacts {
        let (this, own) = (&near[index], inward(&near[index], side));
        let is_kin = |&&(other, its): &&(usize, usize)| {
            let is_same_piece = (near[other].pair, near[other].ids[1 - its]) == (this.pair, this.ids[1 - side]);
            !is_same_piece && are_kin([(this, side), (&near[other], its)])
        };
        let mut kin = contacts.iter().filter(is_kin).peekable();
        let Some(face) = kin.peek().and_then(|_| this.pieces[1 - side].nearest_face(own)) else { continue };
        let is_steep = face.dot(&own) <= SLIGHT;
        let is_rounding = face != own && (face - own).amax() <= SAME_NORMAL;
        let Some(axis) = (is_steep || is_rounding).then(|| along(this, side, face)) else { continue };
        let is_flush = |&(other, its): &(usize, usize)| {
            near[other].pieces[1 - its].has_face(face, SAME_NORMAL)
                && (along(&near[other], its, face).gap - axis.gap).abs() <= slop
        };
        if axis.gap >= this.axis.gap.min(0.0) - slop && kin.any(is_flush) {
            (near[index].axis, near[index].is_smoothed) = (axis, this.is_smoothed || is_steep);
        }
    }
}

/// Gives each seam among one body's contacts the normal of the surface that it is part of. `contacts` lists the body's
/// entries in `near`, each with the side that the body is on.
pub(crate) fn smooth_seams(near: &mut [Near], contacts: &mut [(usize, usize)], slop: f64) {
    join_rims(near, contacts, slop);
    join_flush_faces(near, contacts, slop);
    // A seam is never closer than its surface. Among equals, a face of the ground is likelier to be that surface.
    let distance = |&(index, side): &(usize, usize)| match (near[index].axis.carrier, side) {
        (Carrier::A, 1) | (Carrier::B, 0) => near[index].axis.gap,
        _ => near[index].axis.gap + slop,
    };
    contacts.sort_by(|a, b| distance(a).total_cmp(&distance(b)));
    cross_creases(near, contacts, slop);
    for (place, &(index, side)) in contacts.iter().enumerate().rev() {
        let this = &near[index];
        // Faces that are flush with each other may still both be seams, as the sides of two tiles in a row are.
        if this.pieces[1 - side].half_space().is_some() {
            continue;
        }
        let surface_of = |this: &Near, (rank, &(other, other_side)): (usize, &(usize, usize))| {
            let own = inward(this, side);
            let (support, normal) = (&near[other], inward(&near[other], other_side));
            if other == index || support.is_smoothed || (normal - own).amax() <= SAME_NORMAL || normal.dot(&own) < -0.5
            {
                return None;
            }
            let axis = Some(along(this, side, normal)).filter(|axis| axis.gap >= support.axis.gap - slop)?;
            // Between normals that differ too little for either piece to stand out, a face's wins, and then the one
            // that suits both pieces better.
            let back = along(support, other_side, own).gap;
            let lead = (support.axis.gap - back) - (this.axis.gap - axis.gap);
            let is_slight = normal.dot(&own) > SLIGHT
                && match (
                    support.pieces[1 - other_side].has_face(normal, SAME_NORMAL),
                    this.pieces[1 - side].has_face(own, SAME_NORMAL),
                ) {
                    (theirs, ours) if theirs != ours && lead.abs() <= slop => theirs,
                    _ if lead.abs() <= TIE * slop => rank < place,
                    _ => lead > 0.0,
                };
            (is_slight || back < this.axis.gap.min(support.axis.gap) - slop).then_some(axis)
        };
        let is_kin = |&(other, other_side): &(usize, usize)| are_kin([(this, side), (&near[other], other_side)]);
        let Some((mut axis, is_settled)) =
            contacts.iter().enumerate().find_map(|it| Some((surface_of(this, it)?, is_kin(it.1))))
        else {
            continue;
        };
        // A floor tile that ends under the face of a box is flush with that too, but it belongs to the floor.
        if !is_settled {
            let (taken, mut kin) = (Near { axis, ..*this }, contacts.iter().enumerate().filter(|it| is_kin(it.1)));
            axis = kin.find_map(|it| surface_of(&taken, it)).unwrap_or(axis);
        }
        (near[index].axis, near[index].is_smoothed) = (axis, true);
    }
    for &(index, side) in contacts.iter() {
        let own = inward(&near[index], side);
        let is_flat = |&(index, side): &(usize, usize)| {
            (inward(&near[index], side) - own).amax() <= SAME_NORMAL
                && near[index].pieces[1 - side].has_face(own, SAME_NORMAL)
        };
        if is_flat(&(index, side)) && contacts.iter().any(|other| other.0 != index && is_flat(other)) {
            near[index].flush_side = Some(1 - side);
        }
    }
}

/// The axis on which one piece slides over the top of another, if it would meet that one's side on their own `axis`.
/// `travel` is the second's less the first's, and a step that is lower than `flush` is none.
///
/// Loose blocks in a row are no one surface, but a body on one of them must still pass on to the next.
#[inline]
pub(crate) fn over_top(
    [a, b]: [&Piece; 2],
    axis: &Separation,
    travel: Vec3,
    upwards: Vec3,
    flush: f64,
) -> Option<Separation> {
    (axis.gap + 2.0 * travel.dot(&axis.normal) < 0.0 && a.half_space().or(b.half_space()).is_none()).then_some(())?;
    let top = |lower: &Piece, sense: f64, carrier: Carrier| {
        // A facet does not know which of its sides is the outside.
        let normal = (lower.thickness() > 0.0).then(|| lower.nearest_face(upwards))?? * sense;
        let sinking = travel.dot(&normal).min(0.0);
        let gap = (sinking > -flush && (normal - axis.normal).amax() > SAME_NORMAL).then(|| gap_along(a, b, normal))?;
        (gap + sinking > -flush).then_some(Separation { normal, gap, carrier })
    };
    top(a, 1.0, Carrier::A).or_else(|| top(b, -1.0, Carrier::B))
}

/// The normals, pointing at a body, along which it is supported. A piece that is flush with one of these is a seam in
/// the body's way.
#[derive(Clone, Debug, Default)]
pub(crate) struct SupportNormals(ArrayVec<Vec3, 4>);

impl SupportNormals {
    #[inline]
    pub(crate) fn add(&mut self, normal: Vec3) {
        if !self.0.is_full() && !self.has(normal) {
            self.0.push(normal);
        }
    }

    #[inline]
    pub(crate) fn has(&self, normal: Vec3) -> bool {
        self.0.iter().any(|known| (known - normal).amax() <= 100.0 * SAME_NORMAL)
    }

    #[inline]
    pub(crate) fn all(&self) -> &[Vec3] {
        &self.0
    }
}
