//! One impact of a gas, at a single point.

use carom_dynamics::Shifted;
use carom_dynamics::audit::Breach;
use carom_dynamics::constraint::{ContactPoint, FIXED};
use carom_dynamics::impact::{Allowance, Manifold, Participant, PointRole};
use carom_geom::toi::Moving;
use carom_geom::{Pieces, Vec3, closest};

use super::Attempt;
use super::legs::fly;
use crate::advance::Stop;
use crate::bodies::{Mode, sample};
use crate::narrow_phase::{PointFinder, find_near, smooth_seams};
use crate::rules::{assertions, rest};
use crate::space::{self, Encounter, Pair};
use crate::tolerance::Tolerance;

/// Row updates, for an impact that has no closed form.
const WORK: usize = 1000;

/// Where two bodies touch.
struct Touch {
    point: ContactPoint,
    /// The acceleration that closes the gap.
    closing: f64,
    /// See [`Manifold::drive`].
    drive: [Vec3; 2],
    /// See [`Manifold::shift`].
    shift: Vec3,
}

impl Attempt<'_> {
    /// Resolves and books an impact, and starts the bodies' next legs.
    pub(super) fn strike(&mut self, bodies: [u32; 2], now: f64) -> Result<(), Stop> {
        let store = self.store;
        let (slots, centres) = self.bring_together(bodies, now);
        let [a, b] = bodies.map(|body| &*store.properties[body as usize]);
        let tolerance = Tolerance::of(&store.accuracy, [a, b], centres);
        let Touch { point, closing, drive, shift } = match self.touch_in_closed_form(bodies, slots, centres) {
            Some(touch) if touch.point.gap.abs() > tolerance.together() => return Err(Stop::Declined),
            Some(touch) if !self.checks => touch,
            Some(touch) => {
                let checked = self.check_normal(bodies, slots, &touch, &tolerance);
                checked.map(|()| touch).map_err(|breach| assertions::violation(store, now, bodies, breach))?
            }
            None => self.touch_of_any_shapes(bodies, slots, now, &tolerance)?,
        };
        let role = PointRole { rest_speed: rest::rest_speed(closing, &tolerance, 0.0), supports: false };
        let surface = store.pair_rules.surface(a.material_of(point.pieces[0]), b.material_of(point.pieces[1]));
        let manifold =
            Manifold { bodies: slots, surface, drive, shift, size: tolerance.size, resolution: tolerance.slop };
        self.collision.add(manifold, [(point, role)]);
        let limits = Allowance { work: WORK, unheeded: 0.0, checks: self.checks };
        let outcome = self.law.resolve(&mut self.collision, limits);
        let outcome = outcome.map_err(|breach| assertions::violation(store, now, bodies, breach))?;
        if outcome.cut_short.is_some() || outcome.unsolved || self.lasts(role) {
            return Err(Stop::Declined);
        }
        let journal = &mut self.journal;
        journal.book(&outcome);
        journal.log(
            store.clock.time() + now,
            Pair::new(bodies[0], bodies[1]),
            &self.collision,
            0..1,
            &tolerance,
            false,
        );
        journal.tally.max_penetration = journal.tally.max_penetration.max(-point.gap);
        self.send_off(bodies, slots, now)
    }

    /// Makes the dynamic bodies the participants of the collision. Returns each body's slot among those, and its
    /// centre.
    #[inline]
    fn bring_together(&mut self, bodies: [u32; 2], now: f64) -> ([u32; 2], [Vec3; 2]) {
        self.collision.clear();
        let (store, participants) = (self.store, &mut self.collision.bodies);
        let (mut slots, mut centres) = ([FIXED; 2], [Vec3::zeros(); 2]);
        for (side, body) in bodies.into_iter().enumerate() {
            let ((start, &(mut state)), properties) =
                (self.field.legs.of(store, body), &store.properties[body as usize]);
            let (inertia, is_round) = (&properties.inertia, properties.is_round);
            if store.modes[body as usize] == Mode::Free {
                fly(store, &mut state, inertia, now - start, &mut self.journal.tally);
                slots[side] = participants.len() as u32;
                participants.push(Participant { state, inertia, is_round });
            }
            centres[side] = state.centre;
        }
        (slots, centres)
    }

    /// For two dynamic spheres, or one and a static plane. The point lies midway between the surfaces.
    #[inline]
    fn touch_in_closed_form(&self, bodies: [u32; 2], slots: [u32; 2], mut centres: [Vec3; 2]) -> Option<Touch> {
        let (ball, wrap, mut shift) = (usize::from(slots[1] != FIXED), &self.field.grid.wrap, Vec3::zeros());
        let [other, own] = [1 - ball, ball].map(|side| &*self.store.properties[bodies[side] as usize]);
        let (inward, gap, closing) = if !own.is_round {
            return None;
        } else if slots[1 - ball] == FIXED {
            let (origin, normal) = self.field.side[self.field.place_of(bodies[1 - ball])].static_plane()?;
            (normal, space::offset(origin, centres[ball]).dot(&normal) - own.radius, -self.store.gravity.dot(&normal))
        } else if other.is_round && !(wrap.is_periodic && bodies.iter().any(|&it| !self.field.grid.holds(it))) {
            if wrap.is_periodic {
                shift = wrap.shift(space::offset(centres[0], centres[1]));
                centres[1] += shift;
            }
            // They fall alike, so gravity does not close the gap.
            let offset = space::offset(centres[0], centres[1]);
            (offset / offset.norm(), offset.norm() - (other.radius + own.radius), 0.0)
        } else {
            return None;
        };
        let (position, normal) =
            (centres[ball] - inward * (own.radius + gap / 2.0), if ball == 1 { inward } else { -inward });
        let point = ContactPoint { position, normal, gap, ..ContactPoint::default() };
        Some(Touch { point, closing, drive: [Vec3::zeros(); 2], shift })
    }

    /// Declines unless the bodies touch at just one point.
    #[cold]
    fn touch_of_any_shapes(
        &self,
        bodies: [u32; 2],
        slots: [u32; 2],
        now: f64,
        tolerance: &Tolerance,
    ) -> Result<Touch, Stop> {
        let (store, properties) = (self.store, bodies.map(|body| &*self.store.properties[body as usize]));
        let leg = |side: usize| &self.side_legs[self.field.place_of(bodies[side])];
        let motions = [0, 1].map(|side| match self.collision.bodies.get(slots[side] as usize) {
            Some(participant) => sample(properties[side], &participant.state),
            None => leg(side).at(now),
        });
        let (mut near, mut found, mut shift) = (Vec::new(), Vec::new(), Vec3::zeros());
        let reach = properties[0].radius + properties[1].radius + tolerance.slop;
        for image in store.space.images_within(space::offset(motions[0].centre, motions[1].centre), reach) {
            let (second, known) = (motions[1].image(store.space.shift(image)), near.len());
            find_near(
                &Encounter { properties, motions: [&motions[0], &second] },
                0,
                [tolerance.together(); 2],
                &mut near,
            );
            match (known, near.len() - known) {
                (_, 0) => {}
                (0, _) => shift = store.space.shift(image),
                _ => return Err(Stop::Declined),
            }
        }
        let motions = [motions[0], *motions[1].image(shift)];
        let encounter = Encounter { properties, motions: motions.each_ref() };
        for side in (0..2).filter(|&side| slots[side] != FIXED) {
            let mut contacts: Vec<_> = (0..near.len()).map(|index| (index, side)).collect();
            smooth_seams(&mut near, &mut contacts, tolerance.slop);
        }
        PointFinder::default().find(&near, properties, tolerance, &mut found);
        found.retain(|it| !it.point.is_idle);
        let [only] = found[..] else { return Err(Stop::Declined) };
        let point = only.point;
        if point.gap.abs() > tolerance.together() {
            return Err(Stop::Declined);
        }
        if self.checks {
            assertions::check_contact(&encounter.pieces(point.pieces), &only.contact, tolerance, only.is_smoothed)
                .map_err(|breach| assertions::violation(store, now, bodies, breach))?;
        }
        let Some(side) = slots.iter().position(|&slot| slot == FIXED) else {
            return Ok(Touch { point, closing: 0.0, drive: [Vec3::zeros(); 2], shift });
        };
        let [acceleration, _] = leg(side).trajectory.acceleration_and_torque(now);
        let closing = (acceleration - store.gravity).dot(&point.normal) * if side == 0 { 1.0 } else { -1.0 };
        Ok(Touch {
            point,
            closing,
            drive: [motions[side].velocity_at(point.position), motions[side].angular_velocity],
            shift,
        })
    }

    /// Whether the bodies part so slowly that their contact would last.
    #[inline]
    fn lasts(&self, role: PointRole) -> bool {
        let (manifold, point) = self.collision.manifold(0);
        let [a, b] = [0, 1].map(|side| match self.collision.bodies.get(manifold.bodies[side] as usize) {
            None => manifold.drive[0],
            Some(it) if it.is_round => it.state.velocity,
            Some(Participant { state, inertia, .. }) => {
                state.velocity
                    + state.angular_velocity(inertia).cross(&(manifold.places(point.position)[side] - state.centre))
            }
        });
        // The wider margin leaves the last few hops before a rest to the regions too.
        (b - a).dot(&point.normal) <= 10.0 * rest::lasting_speed(role.rest_speed, 0.0, a.amax() + b.amax())
    }

    #[inline]
    fn send_off(&mut self, bodies: [u32; 2], slots: [u32; 2], now: f64) -> Result<(), Stop> {
        let (field, store) = (&mut *self.field, self.store);
        field.legs.count_change();
        for (body, slot) in bodies.into_iter().zip(slots) {
            let Some(participant) = self.collision.bodies.get(slot as usize) else { continue };
            if !field.bounds.admit(&participant.state, participant.inertia) {
                return Err(Stop::Declined);
            }
            if self.tracing {
                let (properties, (start, &(mut before))) =
                    (&store.properties[body as usize], field.legs.of(store, body));
                fly(store, &mut before, participant.inertia, now - start, &mut Default::default());
                self.journal.trace(store.clock.time() + now, body, properties, [&before, &participant.state]);
            }
            field.legs.begin(body, now, participant.state);
            field.grid.launch(body, field.span(store)[0] + now, &participant.state);
        }
        Ok(())
    }

    #[cold]
    fn check_normal(
        &self,
        bodies: [u32; 2],
        slots: [u32; 2],
        touch: &Touch,
        tolerance: &Tolerance,
    ) -> Result<(), Breach> {
        let [a, b] = [0, 1].map(|side| {
            let (body, participant) = (bodies[side] as usize, self.collision.bodies.get(slots[side] as usize));
            let properties = &self.store.properties[body];
            let state = participant.map_or(&self.store.states[body], |participant| &participant.state);
            properties.shape.piece(0, &properties.frame(&state.image(touch.shift * side as f64)))
        });
        let mut contact = closest(&a, &b);
        contact.normal = touch.point.normal;
        assertions::check_contact(&[a, b], &contact, tolerance, false)
    }
}
