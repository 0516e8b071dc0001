//! Which worlds are swarms, and when to try them as one. All of it depends on the saved state alone.

use carom_dynamics::{Inertia, State};
use serde::{Deserialize, Serialize};

use super::wall::Wall;
use crate::limits;
use crate::store::{Mode, Store};

/// Up to this many spheres, the groups are as fast.
pub(super) const FEW: usize = 32;
/// Every scan looks at every static body.
const WALLS: usize = 32;
/// Cells fit the largest sphere. This bounds how many of the others do on average, by volume.
const SPREAD: f64 = 27.0;

/// The next three are in radii of the smallest sphere. The filter's spheres are larger by this much, which is over
/// ten times what rounding can add up to in a swarm's lifetime, within the other two.
const PADDING: f64 = 1e-3;
/// From the origin.
const DISTANCE: f64 = 1e8;
/// In one step. It also bounds the cells that a body crosses.
const TRAVEL: f64 = 1024.0;
/// Far more than the share by which one step rounds a position or a velocity.
const ROUNDING: f64 = 1e-12;

/// Changing paths costs about as much as this many steps.
const LEAST_PAUSE: u8 = 4;

/// Keeps a world that is seldom a swarm for long from paying for the attempts.
#[derive(Clone, Copy, Debug, Default, Serialize, Deserialize)]
pub(crate) struct Backoff {
    /// Steps until the next attempt.
    wait: u8,
    /// Doubles with each failure, and falls by one with each success.
    pause: u8,
}

impl Backoff {
    /// Counts one step of waiting, if any is left.
    pub(super) fn waits(&mut self) -> bool {
        self.wait.checked_sub(1).map(|wait| self.wait = wait).is_some()
    }

    pub(super) fn succeed(&mut self) {
        self.pause = self.pause.saturating_sub(1);
    }

    pub(super) fn fail(&mut self) {
        self.pause = self.pause.saturating_mul(2).max(LEAST_PAUSE);
        self.wait = self.pause;
    }
}

/// A swarm's scales, and the limits within which its filter misses nothing.
#[derive(Clone, Copy, Debug)]
pub(super) struct Bounds {
    /// In metres, like the next two.
    pub padding: f64,
    /// Of the largest sphere, with its padding.
    pub diameter: f64,
    distance: f64,
    pub speed: f64,
    angular_speed: f64,
    /// No sphere's squared distance and speed are greater.
    extremes: [f64; 2],
}

impl Bounds {
    /// Whether a sphere in this state is within the limits.
    #[inline]
    pub(super) fn admit(&mut self, state: &State, inertia: &Inertia) -> bool {
        let [farthest, fastest] = &mut self.extremes;
        (*farthest, *fastest) = (farthest.max(state.centre.norm_squared()), fastest.max(state.velocity.norm_squared()));
        state.centre.norm_squared() <= self.distance.powi(2)
            && state.velocity.norm_squared() <= self.speed.powi(2)
            && state.angular_velocity(inertia).norm_squared() <= self.angular_speed.powi(2)
    }

    /// Allows for a step of flight, and returns whether every sphere is sure to be still within the limits.
    pub(super) fn outlast_step(&mut self, store: &Store) -> bool {
        let ([farthest, fastest], dt) = (self.extremes.map(f64::sqrt), store.clock.dt);
        let fastest = fastest + store.gravity.norm() * dt;
        self.extremes = [farthest + fastest * dt, fastest].map(|it| (it * (1.0 + ROUNDING)).powi(2));
        self.extremes[0] < self.distance.powi(2) && self.extremes[1] < self.speed.powi(2)
    }
}

/// What a look at every body of a swarm finds.
pub(super) struct Census {
    pub bounds: Bounds,
    pub walls: Vec<Wall>,
}

impl Census {
    /// `None` unless the bodies are many free spheres of like sizes, among a few convex static ones.
    pub(super) fn take(store: &Store) -> Option<Self> {
        let free = store.modes.iter().all(|mode| matches!(mode, Mode::Free | Mode::Static | Mode::Removed));
        if !free || !store.loads.is_empty() || store.clock.into_step != 0.0 {
            return None;
        }
        let all = |mode: Mode| (0..store.len()).filter(move |&body| store.modes[body] == mode);
        let (mut count, mut smallest, mut largest, mut fineness) = (0, f64::INFINITY, 0f64, 0.0);
        for body in all(Mode::Free) {
            let form = &store.forms[body];
            if !form.round || !form.inertia.is_isotropic() || !store.holds[body].is_empty() {
                return None;
            }
            (count, smallest, largest) = (count + 1, smallest.min(form.radius), largest.max(form.radius));
            fineness += form.radius.powi(3).recip();
        }
        let (dt, padding) = (store.clock.dt, PADDING * smallest);
        let mut bounds = Bounds {
            padding,
            diameter: 2.0 * (largest + padding),
            distance: DISTANCE * smallest,
            speed: (TRAVEL * smallest / dt).min(limits::SPEED),
            angular_speed: limits::TURN_PER_STEP / dt,
            extremes: [0.0; 2],
        };
        let fits = count > FEW
            && fineness * largest.powi(3) <= SPREAD * count as f64
            && store.gravity.norm() * dt <= bounds.speed
            && all(Mode::Static).count() <= WALLS
            && all(Mode::Free).all(|body| bounds.admit(&store.states[body], &store.forms[body].inertia));
        let walls = all(Mode::Static).map(|body| Wall::new(store, body as u32, bounds.distance));
        fits.then(|| walls.collect::<Option<_>>().map(|walls| Self { bounds, walls }))?
    }
}
