//! From two bodies to the pieces of them that touch, with seams smoothed over.

use carom_geom::toi::{Limits, Moment};
use carom_geom::{Carrier, Contact, Piece, Separation, Shape, Vec3, closest, gap_along, separation};

use crate::clearance::Clearance;
use crate::flight::moment_of;
use crate::form::Form;
use crate::store::{Hold, Store};
use crate::tolerance::Tolerance;
use crate::{BodyId, Motion, Touch};

/// Normals closer than this in cosine are the same.
const SAME_NORMAL: f64 = 1.0 - 1e-15;

/// Two bodies at one instant.
#[derive(Clone, Copy)]
pub(crate) struct Meeting<'a, 'm> {
    pub forms: [&'a Form; 2],
    pub moments: [&'m Moment; 2],
}

impl<'a> Meeting<'a, '_> {
    /// Visits each couple of pieces that may be within `margin` of each other now.
    #[inline]
    pub(crate) fn couples(&self, margin: f64, visit: impl FnMut([u32; 2])) {
        self.couples_ahead(margin, 0.0, &[Limits::default(); 2], visit);
    }

    /// Visits each couple of pieces that may come within `margin` of each other in the next `horizon` seconds.
    #[inline]
    pub(crate) fn couples_ahead(
        &self,
        margin: f64,
        horizon: f64,
        limits: &[Limits; 2],
        mut visit: impl FnMut([u32; 2]),
    ) {
        if self.forms.iter().all(|form| form.shape.is_convex()) {
            return visit([0, 0]);
        }
        // Balls around the guide's pieces pick out the other's. The guide is a solid if possible, and the smaller.
        let rank = |form: &Form| (!form.shape.is_solid(), form.radius);
        let guide = usize::from(rank(self.forms[1]) < rank(self.forms[0]));
        let (form, own, other) = (self.forms[guide], self.moments[guide], self.moments[1 - guide]);
        let travel = (own.velocity - other.velocity) * (horizon / 2.0);
        let swerve = (limits[0].acceleration - limits[1].acceleration).norm() + limits[0].shake + limits[1].shake;
        let [own_turn, other_turn] = [guide, 1 - guide].map(|side| (limits[side].angular_speed * horizon).min(2.0));
        let mut around = |piece: u32, centre: Vec3, radius: f64| {
            let mut room = travel.norm() + swerve * horizon * horizon / 2.0 + own_turn * (centre - own.centre).norm();
            room += other_turn * ((centre - other.centre).norm() + 2.0 * room);
            let local = other.frame.local_point(centre + travel);
            self.forms[1 - guide].shape.pieces_near(local, radius + room + margin, |found| {
                visit(if guide == 0 { [piece, found] } else { [found, piece] });
            });
        };
        if form.shape.is_convex() {
            around(0, own.centre, form.radius);
        } else if form.shape.is_solid() {
            (0..).zip(&form.part_balls).for_each(|(part, ball)| around(part, own.frame.point(ball.0), ball.1));
        } else {
            form.shape.pieces_near(own.frame.local_point(other.centre), self.forms[1 - guide].radius + margin, |id| {
                let triangle = form.shape.piece(id, &own.frame);
                let corner = triangle.support(Vec3::x());
                around(id, corner, triangle.core_radius_about(corner));
            });
        }
    }

    /// The side that is static and made of triangles, if the other is dynamic.
    #[inline]
    pub(crate) fn terrain(&self) -> Option<usize> {
        let side = usize::from(self.forms[0].is_dynamic());
        let faceted = matches!(self.forms[side].shape, Shape::Heightfield(_) | Shape::Mesh(_));
        (faceted && self.forms[side].motion == Motion::Static && self.forms[1 - side].is_dynamic()).then_some(side)
    }

    #[inline]
    pub(crate) fn pieces(&self, ids: [u32; 2]) -> [Piece<'a>; 2] {
        // Mapping over the sides would copy both pieces.
        let ([a, b], [on_a, on_b]) = (self.forms, self.moments);
        [a.shape.piece(ids[0], &on_a.frame), b.shape.piece(ids[1], &on_b.frame)]
    }

    /// Lists the couples that are within `margin`, and returns the least gap of those that it looked at, out to `range`.
    #[inline]
    pub(crate) fn find_near(&self, pair: u32, margin: f64, range: f64, found: &mut Vec<Near<'a>>) -> f64 {
        let mut least = if self.forms.iter().all(|form| form.shape.is_convex()) { f64::INFINITY } else { range };
        let mut clearance = Clearance::new(self, range, 0.0, &[Limits::default(); 2]);
        self.couples(range, |ids| {
            if clearance.as_mut().is_some_and(|it| it.stays_off(ids)) {
                return;
            }
            let pieces = self.pieces(ids);
            let axis = separation(&pieces[0], &pieces[1]);
            least = least.min(axis.gap);
            if axis.gap <= margin {
                found.push(Near { pair, ids, pieces, axis, margin, smoothed: false });
            }
        });
        least
    }

    /// How fast a contact opens.
    #[inline]
    pub(crate) fn parting_speed(&self, hold: &Hold) -> f64 {
        (self.moments[1].velocity_at(hold.point) - self.moments[0].velocity_at(hold.point)).dot(&hold.normal)
    }
}

/// Two pieces that touch, or nearly.
#[derive(Clone, Copy)]
pub(crate) struct Near<'a> {
    /// The caller's name for the pair of bodies.
    pub pair: u32,
    pub ids: [u32; 2],
    pub pieces: [Piece<'a>; 2],
    pub axis: Separation,
    /// Points within this gap count.
    pub margin: f64,
    /// Its own axis was a seam's, and it has taken a neighbour's.
    pub smoothed: bool,
}

/// A piece that lies wholly behind the plane of another of a body's contacts is no obstacle of its own: it takes
/// that contact's normal. `contacts` lists the body's entries in `near`, each with the side that the body is on.
pub(crate) fn smooth_seams(near: &mut [Near], contacts: &mut [(usize, usize)], slop: f64) {
    let inward = |near: &Near, side: usize| if side == 1 { near.axis.normal } else { -near.axis.normal };
    // A seam is never closer than the surface that it is part of, so the farthest give way first. Among equals, the
    // body's own faces give way to the ground's.
    let distance = |&(index, side): &(usize, usize)| match (near[index].axis.carrier, side) {
        (Carrier::A, 1) | (Carrier::B, 0) => near[index].axis.gap,
        _ => near[index].axis.gap + slop,
    };
    contacts.sort_by(|a, b| distance(b).total_cmp(&distance(a)));
    for &(index, side) in contacts.iter() {
        let this = &near[index];
        if this.smoothed || this.pieces[1 - side].half_space().is_some() {
            continue;
        }
        let flush_with = |&(other, other_side): &(usize, usize)| {
            let (support, normal) = (&near[other], inward(&near[other], other_side));
            if support.smoothed || !(-0.5..SAME_NORMAL).contains(&normal.dot(&inward(this, side))) {
                return None;
            }
            let (normal, carrier) = if side == 1 { (normal, Carrier::A) } else { (-normal, Carrier::B) };
            let gap = gap_along(&this.pieces[0], &this.pieces[1], normal);
            (gap >= support.axis.gap - slop).then_some(Separation { normal, gap, carrier })
        };
        if let Some(axis) = contacts.iter().rev().find_map(flush_with) {
            (near[index].axis, near[index].smoothed) = (axis, true);
        }
    }
}

/// Where two bodies, the earlier first, touch most deeply, if they touch, or overlap by more than the slop.
pub(crate) fn deepest_touch(store: &Store, pair: [u32; 2], overlaps_only: bool) -> Option<Touch> {
    let forms = pair.map(|body| &*store.forms[body as usize]);
    let moments = [0, 1].map(|side| moment_of(forms[side], &store.states[pair[side] as usize]));
    let tolerance = Tolerance::of(forms[0], forms[1], moments[0].centre.amax().max(moments[1].centre.amax()));
    let [keeper, other] = store.keeper(pair);
    let margin = match store.holds[keeper as usize].iter().any(|hold| hold.0 == other) {
        _ if overlaps_only => -tolerance.slop,
        true => tolerance.slop,
        false => tolerance.together,
    };
    let (meeting, mut near) = (Meeting { forms, moments: moments.each_ref() }, Vec::new());
    meeting.find_near(0, margin, margin.max(0.0), &mut near);
    let [a, b] = near.iter().min_by(|a, b| a.axis.gap.total_cmp(&b.axis.gap))?.pieces;
    let Contact { point_a, point_b, normal, gap, .. } = closest(&a, &b);
    Some(Touch { a: BodyId(pair[0]), b: BodyId(pair[1]), point_a, point_b, normal, depth: (0.0 - gap).max(0.0) })
}
