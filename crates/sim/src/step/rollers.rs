//! Balls that roll or slide on a static plane through a whole slice, and need no group unless they may hit something.

use carom_dynamics::{Path, State, Wrench};
use carom_geom::Vec3;

use super::parallel;
use crate::broad::Broad;
use crate::ledger::{Tally, impulse_along};
use crate::roll::Roller;
use crate::store::{Hold, Store};
use crate::tolerance::Tolerance;

const NONE: u32 = u32::MAX;

/// What becomes of a ball if nothing hits it.
#[derive(Clone, Debug)]
pub(super) struct Roll {
    pub plane: u32,
    /// Its greatest acceleration.
    pub swerve: f64,
    /// The next three are at the end of the slice. The force acts on the later body of the pair.
    state: State,
    point: Vec3,
    force: Vec3,
    gap: f64,
    friction_loss: f64,
    supplied: Wrench,
}

#[derive(Clone, Debug, Default)]
pub(super) struct Rollers {
    /// The bodies that may roll, and their rolls.
    likely: Vec<u32>,
    rolls: Vec<Option<Roll>>,
    /// The place in those of each body that does roll.
    places: Vec<u32>,
}

impl Rollers {
    /// Rolls those of the busy bodies that can, and leaves the rest in `busy`.
    pub(super) fn plan(&mut self, store: &Store, broad: &Broad, length: f64, busy: &mut Vec<u32>) {
        let Self { likely, rolls, places } = self;
        places.resize(store.len(), NONE);
        likely.drain(..).for_each(|body| places[body as usize] = NONE);
        likely
            .extend(busy.iter().filter(|&&it| store.crowded[it as usize] == 0 && store.holds[it as usize].len() == 1));
        (0..).zip(&*likely).for_each(|(place, &body)| places[body as usize] = place);
        rolls.resize(likely.len(), None);
        let unfit = parallel::chunks(rolls, parallel::MEDIUM, |first, rolls| {
            let mut unfit = Vec::new();
            for (roll, &body) in rolls.iter_mut().zip(&likely[first..]) {
                *roll = Roll::of(store, broad, body, length);
                unfit.extend(roll.is_none().then_some(body));
            }
            unfit
        });
        unfit.into_iter().flatten().for_each(|body| places[body as usize] = NONE);
        busy.retain(|&body| places[body as usize] == NONE);
    }

    #[inline]
    pub(super) fn of(&self, body: u32) -> Option<&Roll> {
        self.rolls.get(self.places[body as usize] as usize)?.as_ref()
    }

    /// Whether one of a pair rolls on the other.
    #[inline]
    pub(super) fn is_track(&self, [a, b]: [u32; 2]) -> bool {
        let rolls_on = |body: u32, plane: u32| self.of(body).is_some_and(|roll| roll.plane == plane);
        !self.rolls.is_empty() && (rolls_on(a, b) || rolls_on(b, a))
    }
}

impl Roll {
    /// Brings the ball, its one hold and the ledger to the end of the slice.
    #[inline]
    pub(super) fn apply(&self, state: &mut State, hold: &mut Hold, tally: &mut Tally) {
        (*state, hold.point, hold.gap, hold.force.linear) = (self.state, self.point, self.gap, self.force);
        tally.friction_loss += self.friction_loss;
        tally.supplied += self.supplied;
        (tally.max_penetration, tally.approximate) = (tally.max_penetration.max(-self.gap), true);
    }

    fn of(store: &Store, broad: &Broad, body: u32, length: f64) -> Option<Self> {
        let (form, state) = (&*store.forms[body as usize], store.states[body as usize]);
        if !Roller::suits(form) || store.loads.contains_key(&body) {
            return None;
        }
        let [(plane, _)] = store.holds[body as usize][..] else { return None };
        let ((origin, normal), ground) = (broad.static_plane(store, plane)?, &*store.forms[plane as usize]);
        let slop = Tolerance::of(form, ground, state.centre.amax().max(origin.amax())).slop;
        let surface = store.rules.surface(&form.material, &ground.material);
        let roller = Roller { form, normal, surface, gravity: store.gravity, slop, length };
        let gap = (state.centre - origin).dot(&normal) - form.radius;
        if !roller.is_seated(&state, gap) || !roller.is_moving(&state, store.clock.dt) {
            return None;
        }
        let (swerve, point, force, friction_loss, supplied) = Default::default();
        let mut roll = Self { plane, swerve, state, point, force, gap, friction_loss, supplied };
        let slid = roll.go_on(&roller, length)?;
        if slid < length && roll.go_on(&roller, length - slid)? < length - slid {
            return None;
        }
        roll.point = roll.state.centre + roller.arm();
        roll.force *= if plane < body { 1.0 } else { -1.0 };
        // A busy body's reach allows for twice the pull of gravity.
        (roll.swerve <= 2.0 * store.gravity.norm()).then_some(roll)
    }

    /// Adds one stretch of at most `left` seconds, and returns its duration.
    #[inline]
    fn go_on(&mut self, roller: &Roller, left: f64) -> Option<f64> {
        let (stretch, inertia) = (roller.stretch(&self.state, left)?, &roller.form.inertia);
        let ((acceleration, torque), duration) = (roller.effect(&stretch), stretch.duration);
        let path = Path::new([0.0, duration], self.state, inertia, acceleration, torque);
        let slid = path.travel(duration).0 + path.swept_turn(inertia, duration).cross(&roller.arm());
        let pull = Wrench { linear: acceleration * inertia.mass(), angular: torque };
        self.friction_loss += (-stretch.friction.dot(&slid)).max(0.0);
        self.supplied += impulse_along(&self.state, acceleration, pull, duration);
        (self.state, self.force) = (path.at(duration), roller.force(&stretch));
        self.swerve = self.swerve.max(acceleration.norm());
        Some(duration)
    }
}
