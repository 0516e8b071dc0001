//! One impact of a swarm: two spheres, or a sphere and a wall.

use carom_dynamics::audit::{Breach, check_normal};
use carom_dynamics::impact::{Party, Point};
use carom_dynamics::solver::FIXED;
use carom_geom::toi::STILL;
use carom_geom::{Vec3, closest};

use super::legs::fly;
use super::{Attempt, Stop};
use crate::store::Mode;
use crate::tolerance::{self, Tolerance};
use crate::{StepError, Violation};

/// Row updates, for an impact that has no closed form.
const WORK: usize = 1000;

impl Attempt<'_> {
    /// Resolves and books an impact, and starts the spheres' next legs.
    pub(super) fn strike(&mut self, bodies: [u32; 2], now: f64) -> Result<(), Stop> {
        let store = self.store;
        let (slots, centres) = self.bring_together(bodies, now);
        let [a, b] = bodies.map(|body| &*store.forms[body as usize]);
        let tolerance = Tolerance::of(a, b, centres[0].amax().max(centres[1].amax()));
        let (position, normal, gap) = self.contact(bodies, slots, centres);
        if gap.abs() > tolerance.together {
            return Err(Stop::Hard);
        }
        // Spheres fall alike, so gravity closes only a gap to a wall.
        let closing = store.gravity.dot(&normal) * (f64::from(slots[1] == FIXED) - f64::from(slots[0] == FIXED));
        let rest_speed = (2.0 * closing.max(0.0) * tolerance::HOP * tolerance.slop).sqrt();
        let (surface, drive) = (store.rules.surface(&a.material, &b.material), [Vec3::zeros(); 2]);
        self.collision.points.clear();
        self.collision.points.push(Point { bodies: slots, position, normal, surface, rest_speed, drive });
        if self.checks {
            self.check_normal(bodies, slots, &tolerance).map_err(|breach| self.violation(bodies, now, breach))?;
        }
        let outcome =
            self.collision.resolve(WORK, self.checks).map_err(|breach| self.violation(bodies, now, breach))?;
        if outcome.cut_short || outcome.unsolved || !self.rebounds() {
            return Err(Stop::Hard);
        }
        let (journal, rounding) = (&mut self.journal, tolerance.together / store.clock.dt.max(1.0));
        journal.book(&self.collision, &outcome);
        journal.log(store.clock.time() + now, bodies, &self.collision, 0..1, |_| rounding);
        journal.tally.max_penetration = journal.tally.max_penetration.max(-gap);
        self.send_off(bodies, slots, now)
    }

    /// Makes the spheres the parties of the collision. Returns each body's slot among those, and its centre.
    #[inline]
    fn bring_together(&mut self, bodies: [u32; 2], now: f64) -> ([u32; 2], [Vec3; 2]) {
        let (store, parties) = (self.store, &mut self.collision.parties);
        let (mut slots, mut centres) = ([FIXED; 2], [Vec3::zeros(); 2]);
        parties.clear();
        for (side, body) in bodies.into_iter().enumerate() {
            let ((start, &(mut state)), inertia) =
                (self.field.legs.of(store, body), &store.forms[body as usize].inertia);
            if store.modes[body as usize] == Mode::Free {
                fly(&mut state, inertia, store.gravity, now - start, &mut self.journal.tally.supplied);
                slots[side] = parties.len() as u32;
                parties.push(Party { state, inertia, round: true });
            }
            centres[side] = state.centre;
        }
        (slots, centres)
    }

    /// The point midway between the surfaces, the normal from the first body to the second, and the gap.
    #[inline]
    fn contact(&self, bodies: [u32; 2], slots: [u32; 2], centres: [Vec3; 2]) -> (Vec3, Vec3, f64) {
        let ball = usize::from(slots[1] != FIXED);
        let [other_radius, radius] = [1 - ball, ball].map(|side| self.store.forms[bodies[side] as usize].radius);
        let walls = if slots[1 - ball] == FIXED { &self.field.walls[..] } else { &[] };
        let (inward, gap) = match walls.iter().find(|wall| wall.body == bodies[1 - ball]) {
            Some(wall) => wall.facing(self.store, centres[ball], radius),
            None => {
                let offset = centres[1] - centres[0];
                (offset / offset.norm(), offset.norm() - (other_radius + radius))
            }
        };
        (centres[ball] - inward * (radius + gap / 2.0), if ball == 1 { inward } else { -inward }, gap)
    }

    /// Whether the bodies part too fast for a lasting contact.
    #[inline]
    fn rebounds(&self) -> bool {
        let (point, parties) = (&self.collision.points[0], &self.collision.parties);
        let [a, b] = point.bodies.map(|slot| parties.get(slot as usize).map_or(Vec3::zeros(), |it| it.state.velocity));
        (b - a).dot(&point.normal) > point.rest_speed.max(100.0 * STILL * (a.amax() + b.amax()))
    }

    #[inline]
    fn send_off(&mut self, bodies: [u32; 2], slots: [u32; 2], now: f64) -> Result<(), Stop> {
        let (field, store) = (&mut *self.field, self.store);
        field.legs.count_impact();
        for (body, slot) in bodies.into_iter().zip(slots) {
            let Some(party) = self.collision.parties.get(slot as usize) else { continue };
            if !field.bounds.admit(&party.state, party.inertia) {
                return Err(Stop::Hard);
            }
            if self.tracing {
                let (form, (start, &(mut before))) = (&store.forms[body as usize], field.legs.of(store, body));
                fly(&mut before, party.inertia, store.gravity, now - start, &mut Default::default());
                self.journal.trace(store.clock.time() + now, body, form, [&before, &party.state]);
            }
            field.legs.begin(body, now, party.state);
            field.grid.launch(body, field.span(store)[0] + now, &party.state);
        }
        Ok(())
    }

    #[cold]
    fn check_normal(&self, bodies: [u32; 2], slots: [u32; 2], tolerance: &Tolerance) -> Result<(), Breach> {
        let [a, b] = [0, 1].map(|side| {
            let (body, party) = (bodies[side] as usize, self.collision.parties.get(slots[side] as usize));
            let form = &self.store.forms[body];
            form.shape.piece(0, &form.frame(party.map_or(&self.store.states[body], |party| &party.state)))
        });
        let mut contact = closest(&a, &b);
        contact.normal = self.collision.points[0].normal;
        check_normal(&a, &b, &contact, 9.0 * tolerance.together)
    }

    #[cold]
    fn violation(&self, bodies: [u32; 2], now: f64, Breach { law, expected, actual }: Breach) -> Stop {
        let (time, bodies) =
            (self.store.clock.time() + now, bodies.map(|it| self.store.names[it as usize].to_string()));
        Stop::Failed(Box::new(StepError::Violation(Violation { time, bodies: bodies.into(), law, expected, actual })))
    }
}
