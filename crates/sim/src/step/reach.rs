//! Choosing the length of a slice, and how far each body may get in it.
//!
//! A step is one slice, unless a keyframe falls inside it or many bodies would travel far past their neighbours.

use carom_geom::Vec3;

use super::parallel;
use crate::broad::{Ball, Broad};
use crate::store::{Mode, Store};
use crate::{StepError, World, limits};

/// Up to this many awake bodies, every pair can be a candidate, and speed alone never cuts a step.
const FEW: f64 = 32.0;
/// The mean travel in a slice, in radii, that keeps groups small.
const TRAVEL: f64 = 1.5;
/// One bullet among resting bodies counts for no more travel than this.
const MOST_TRAVEL: f64 = 256.0;
const MOST_SLICES: f64 = 4096.0;
/// Extra reach, in radii, for a body in a pile, which any neighbour may throw.
const CROWD_ROOM: f64 = 0.1;

/// What a pass over some awake bodies found.
#[derive(Default)]
struct Survey {
    awake: f64,
    /// In radii, summed.
    travel: f64,
    runaway: Option<usize>,
    /// Those that have outgrown their boxes.
    stale: Vec<u32>,
}

impl World {
    /// Sets the reaches for the next slice, and returns its length, which is at most `left`.
    pub(super) fn plan_slice(&mut self, left: f64) -> Result<f64, StepError> {
        let (store, broad) = (&self.store, &mut self.workspace.broad);
        let (time, slack) = (store.clock.time(), store.slack());
        let scripts = store.kinematic.iter().filter_map(|&body| store.forms[body as usize].script.as_ref());
        let to_key = scripts.map(|script| script.stretch(time, slack).until - time).fold(f64::INFINITY, f64::min);
        let mut length = if to_key < left - slack { to_key.max(slack) } else { left };

        broad.reach.resize(store.len(), Ball::default());
        let mut survey = set_reaches(store, broad, length);
        if let Some(body) = survey.runaway {
            return Err(StepError::Runaway { time, body: store.names[body].to_string() });
        }
        let slices = (survey.travel / survey.awake / TRAVEL).min(MOST_SLICES * length / store.clock.dt).ceil();
        if survey.awake > FEW && slices > 1.0 {
            length /= slices;
            survey = set_reaches(store, broad, length);
        }
        if !broad.is_built() {
            broad.build(store, length);
        }
        // A moving kinematic body wakes whatever it comes near, and so whatever rests on it.
        let sleepers = broad.place_kinematic_bodies(store, length);
        if !sleepers.is_empty() {
            sleepers.into_iter().for_each(|body| self.store.modes[body as usize] = Mode::Busy);
            survey = set_reaches(&self.store, broad, length);
        }
        broad.refresh(&self.store, length, survey.stale);
        Ok(length)
    }
}

fn set_reaches(store: &Store, broad: &mut Broad, length: f64) -> Survey {
    let (reach, is_stale) = broad.reaches();
    let fall = store.gravity.norm() * length * length / 2.0;
    let parts = parallel::chunks(reach, parallel::LIGHT / 16, |first, reach| {
        let mut survey = Survey::default();
        for (body, reach) in (first..).zip(reach).filter(|(body, _)| store.modes[*body].is_awake()) {
            let (form, state) = (&store.forms[body], &store.states[body]);
            let half = state.velocity * (length / 2.0);
            let distance = half.norm();
            *reach = if store.crowded[body] > 0 {
                Ball::around(form, state.centre, 2.0 * distance + fall + CROWD_ROOM * form.radius)
            } else {
                // Friction may brake a supported body as hard as gravity pulls, which this allows for as well.
                let spare = if store.modes[body] == Mode::Busy { 2.0 } else { 1.0 };
                Ball::around(form, state.centre + half, distance + spare * fall)
            };
            if is_stale(body, reach) {
                survey.stale.push(body as u32);
            }
            survey.awake += 1.0;
            survey.travel += ((2.0 * distance + fall) / form.radius).min(MOST_TRAVEL);
            let turn =
                if state.spin == Vec3::zeros() { 0.0 } else { state.angular_velocity(&form.inertia).amax() * length };
            let sane = distance < 1e6 * limits::SPEED * length && turn < 10.0 * limits::TURN_PER_STEP;
            survey.runaway = survey.runaway.or((!sane).then_some(body));
        }
        survey
    });
    parts.into_iter().fold(Survey::default(), |mut all, part| {
        all.stale.extend(part.stale);
        Survey {
            awake: all.awake + part.awake,
            travel: all.travel + part.travel,
            stale: all.stale,
            runaway: all.runaway.or(part.runaway),
        }
    })
}
