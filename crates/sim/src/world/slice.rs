//! Choosing the length of a slice, and how far each body may get in it.
//!
//! A step is one slice, unless a keyframe falls inside it or many bodies would travel far past their neighbours.

use carom_geom::Vec3;

use crate::advance::Pace;
use crate::bodies::{Mode, Store};
use crate::broad_phase::{BroadPhase, SweptBound};
use crate::tuning::{FEW_BODIES, MOST_SLICES, SLICE_TRAVEL, SPARE_BOUND};
use crate::{StepError, World, limits, parallel};

/// What a pass over the awake bodies found.
#[derive(Default)]
struct Findings {
    /// The travel, in radii, of each body that goes too far.
    travels: Vec<f64>,
    runaway: Option<usize>,
    /// Those that have outgrown their boxes.
    stale: Vec<u32>,
}

impl World {
    /// Sets the swept bounds for the next slice, and returns its length, which is at most `left`.
    pub(super) fn plan_slice(&mut self, left: f64) -> Result<f64, StepError> {
        let (store, broad_phase) = (&self.store, &mut self.workspace.broad_phase);
        let (time, slack) = (store.clock.time(), store.clock.slack());
        let scripts = store.kinematic.iter().filter_map(|&body| store.properties[body as usize].script.as_ref());
        let to_key = scripts.map(|script| script.stretch(&store.clock).until - time).fold(f64::INFINITY, f64::min);
        let mut length = if to_key < left - slack { to_key.max(slack) } else { left };
        // Going round a periodic box many times in one slice would meet ever more images.
        if store.space.is_periodic() {
            let moving =
                (0..store.len()).filter(|&body| store.modes[body].is_awake() || store.modes[body] == Mode::Kinematic);
            let speed = moving
                .map(|body| store.states[body].velocity.dot(&store.states[body].velocity))
                .fold(0.0, f64::max)
                .sqrt();
            let laps = (speed + store.gravity.norm() * length) * length / store.space.shortest_period();
            if laps > limits::LAPS_PER_STEP {
                let fastest = (0..store.len())
                    .max_by(|&a, &b| store.states[a].velocity.norm().total_cmp(&store.states[b].velocity.norm()));
                return Err(StepError::Runaway { time, body: store.names[fastest.unwrap_or(0)].to_string() });
            }
            length /= laps.ceil().max(1.0);
        }
        broad_phase.bounds.resize(store.len(), SweptBound::default());
        let mut found = set_bounds(store, &self.paces, broad_phase, length);
        if let Some(body) = found.runaway {
            return Err(StepError::Runaway { time, body: store.names[body].to_string() });
        }
        // Only fast bodies count, so adding slow ones does not change the slices.
        if found.travels.len() > FEW_BODIES {
            let middle = found.travels.len() / 2;
            let median = *found.travels.select_nth_unstable_by(middle, f64::total_cmp).1;
            length /= (median / SLICE_TRAVEL).min(MOST_SLICES * length / store.clock.dt).ceil();
            found = set_bounds(store, &self.paces, broad_phase, length);
        }
        if !broad_phase.is_built() {
            broad_phase.build(store, length);
        }
        // A moving kinematic body wakes whatever it comes near or is joined to, and so whatever rests on it.
        let mut sleepers = broad_phase.place_kinematic_bodies(store, length);
        for &body in &store.kinematic {
            let joined = self.graph.joined_to(body).filter(|&other| store.modes[other as usize] == Mode::Asleep);
            sleepers.extend(joined.filter(|_| !store.driven_trajectory(body, length).is_still()));
        }
        if !sleepers.is_empty() {
            sleepers.sort_unstable();
            sleepers.into_iter().for_each(|body| self.wake(body));
            found = set_bounds(&self.store, &self.paces, &mut self.workspace.broad_phase, length);
        }
        self.workspace.broad_phase.refresh(&self.store, length, found.stale);
        Ok(length)
    }
}

fn set_bounds(store: &Store, paces: &[Pace], broad_phase: &mut BroadPhase, length: f64) -> Findings {
    let (bounds, is_stale) = broad_phase.bounds_mut();
    let fall = store.gravity.norm() * length * length / 2.0;
    let parts = parallel::chunks(bounds, parallel::LIGHT / 16, |first, bounds| {
        let mut found = Findings::default();
        for (body, bound) in (first..).zip(bounds).filter(|(body, _)| store.modes[*body].is_awake()) {
            let (properties, state) = (&store.properties[body], &store.states[body]);
            let half = state.velocity * (length / 2.0);
            let distance = half.norm();
            *bound = if paces[body].is_stepped {
                // In a pile, any neighbour may throw it any way.
                SweptBound::around(
                    &store.accuracy,
                    properties,
                    state.centre,
                    2.0 * distance + fall + SPARE_BOUND * properties.radius,
                )
            } else {
                // Friction may brake a supported body as hard as gravity pulls, which this allows for as well. The
                // bound of a substep's flight lies outside that flight by up to a quarter of the fall.
                let spare = if store.modes[body] == Mode::Busy { 2.0 } else { 1.3 };
                let pool = if paces[body].is_pooled() { properties.radius } else { 0.0 };
                SweptBound::around(&store.accuracy, properties, state.centre + half, distance + spare * fall + pool)
            };
            found.stale.extend(is_stale(body, bound).then_some(body as u32));
            found
                .travels
                .extend(Some((2.0 * distance + fall) / properties.radius).filter(|&travel| travel > SLICE_TRAVEL));
            let turns = state.angular_momentum != Vec3::zeros();
            let turn = if turns { state.angular_velocity(&properties.inertia).amax() * length } else { 0.0 };
            let is_sane = limits::can_follow(distance / length, turn);
            found.runaway = found.runaway.or((!is_sane).then_some(body));
        }
        found
    });
    parts.into_iter().fold(Findings::default(), |mut all, mut part| {
        all.stale.append(&mut part.stale);
        all.travels.append(&mut part.travels);
        Findings { runaway: all.runaway.or(part.runaway), ..all }
    })
}
