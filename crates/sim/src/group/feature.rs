//! When a lasting contact leaves the features that its force was found for.

use carom_geom::{Shape, Vec3};

use super::Group;
use super::support::Bond;
use crate::tolerance;

/// Halvings in the search for when a contact leaves its feature.
const HALVINGS: usize = 14;

impl Group<'_> {
    /// Until when, up to `end`, a loaded contact stays on its features.
    pub(super) fn time_on_feature(&self, bond: &Bond, end: f64) -> f64 {
        let flights = self.members_of(bond.spot.pair).map(|member| &member.flight);
        let boundless = flights.iter().any(|it| matches!(it.form.shape, Shape::Plane { .. }))
            || flights.iter().all(|it| it.form.round);
        if boundless || bond.spot.hold.force.linear == Vec3::zeros() {
            return end;
        }
        let allowed = tolerance::OFF_FEATURE * self.pairs[bond.spot.pair as usize].tolerance.slop;
        let place = |time: f64| {
            let frames = [flights[0].frame_at(time), flights[1].frame_at(time)];
            let contact = bond.anchor.at(&frames[0], &frames[1]);
            (frames, [contact.point_a, contact.point_b])
        };
        let last = place(end);
        // A sphere is one feature.
        (0..2).filter(|&side| !flights[side].form.round).fold(end, |sooner, side| {
            let (flight, id) = (flights[side], bond.spot.hold.pieces[side]);
            let last_piece = flight.form.shape.piece(id, &last.0[side]);
            let is_on = |time: f64| match place(time) {
                (_, points) if flight.is_still() => last_piece.is_within(points[side], allowed),
                (frames, points) => flight.form.shape.piece(id, &frames[side]).is_within(points[side], allowed),
            };
            if last_piece.is_within(last.1[side], allowed) || !is_on(self.now) {
                return sooner;
            }
            let (mut on, mut off) = (self.now, end);
            for _ in 0..HALVINGS {
                let middle = on.midpoint(off);
                *(if is_on(middle) { &mut on } else { &mut off }) = middle;
            }
            sooner.min(off.max(self.now.next_up()))
        })
    }
}
