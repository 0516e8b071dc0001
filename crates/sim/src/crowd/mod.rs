//! The fallback: the rest of a slice for a group that has too many events to resolve one by one.
//!
//! The time is cut into equal substeps. Between them the contacts give all bodies one impulse together, and within
//! them every body is in exact free flight, so the ledger holds each joule. Contacts are speculative: one that is
//! still open may close by its gap and no more. A sweep of the solved paths then makes sure that nothing tunnels.

mod account;
mod block;
mod guard;
mod handover;
mod member;
mod pace;
mod rebound;
mod rest;
mod roster;
mod solve;
mod survey;
mod wake;

use block::Block;
use carom_dynamics::State;
use carom_dynamics::solver::Mover;
pub(crate) use handover::Handover;
use member::{Member, Place};
use roster::Roster;

use crate::StepError;
use crate::group::{Outcome, Role, Setting};
use crate::journal::Journal;
use crate::step::parallel;

/// In a substep, a body falls from rest by at most this share of its thickness,
const SAG: f64 = 1.5e-2;
/// and the slice has at most this many,
const MOST_SUBSTEPS: f64 = 256.0;
/// or, for the sake of speed and spin alone, this many in a large group and in a small one,
const MOST_FOR_SPEED: [f64; 2] = [4.0, 32.0];
/// in each of which a small group's fastest body, or a large one's mean, moves by this many radii.
const TRAVEL: f64 = 0.15;
/// A group counts as small while its bodies times its substeps are fewer than this.
const SMALL: f64 = 6000.0;
/// A group is slow below this many times the speed of a substep's fall. Up to a handful of bodies are then always
/// solved thoroughly.
const SLOW: f64 = 2.0;
const HANDFUL: usize = 12;
/// Row updates for a thorough solve, and the share of a slow speed below which a body is all but still.
const WORK_FOR_REST: usize = 2_000_000;
const STILL: f64 = 0.1;
/// Times that the guard may cut a substep short: this work over the number of bodies.
const CUTS: usize = 1024;
/// Members in a chunk of a pass over them.
const CHUNK: usize = 2 * parallel::MEDIUM;

type Fallible<T = ()> = Result<T, Box<StepError>>;

/// A group in the fallback. Members, states, places and movers share their indices.
struct Crowd<'a> {
    setting: &'a Setting<'a>,
    now: f64,
    /// Those that began awake come first, with neighbours in space near in the list.
    members: Vec<Member<'a>>,
    states: Vec<State>,
    places: Vec<Place<'a>>,
    movers: Vec<Mover>,
    /// How many members are awake, and how many asleep.
    awake: usize,
    asleep: usize,
    roster: Roster,
    blocks: Vec<Block<'a>>,
    journal: Journal,
    /// What the kicks have taken from the bodies, in all and by friction.
    loss: f64,
    rubbed: f64,
    /// The error that the last solve left, in m/s.
    residual: f64,
    /// While the mean speed is below this, solves that sweeps leave unfinished go on by the interior-point method.
    slow: f64,
    /// The most that each of those may spend.
    thorough_work: usize,
}

/// Takes the awake `bodies` to the end of the slice. `near` pairs each with the bodies near it.
pub(crate) fn resolve(
    setting: &Setting,
    bodies: &[u32],
    near: impl Iterator<Item = [u32; 2]> + Send,
    handover: &Handover,
) -> Outcome {
    let run = || {
        let mut crowd = Crowd::gather(setting, bodies, near, handover);
        crowd.journal.tally.fallbacks += 1;
        crowd.journal.tally.approximate = true;
        let failure = crowd.finish_slice(handover.thorough).err();
        Outcome { failure, ..crowd.hand_back(handover) }
    };
    // From outside the pool, each of the many short parallel passes would wait for a thread to wake.
    if bodies.len() > CHUNK { rayon::scope(|_| run()) } else { run() }
}

impl Crowd<'_> {
    fn finish_slice(&mut self, thorough: bool) -> Fallible {
        let (was_calm, watched) = (self.calm_members(), self.setting.length - self.now);
        let (length, regular) = (self.setting.length, self.regular_substep());
        if thorough || self.awake <= HANDFUL {
            self.slow = SLOW * self.setting.store.gravity.norm() * regular;
            self.thorough_work = self.work_for_rest();
        }
        let (mut last, mut cuts) = (0.0, CUTS / self.awake.max(1));
        while self.now < length {
            let substep = (length - self.now) / ((length - self.now) / regular - 1e-6).ceil().max(1.0);
            let end = if substep < length - self.now { (self.now + substep).max(self.now.next_up()) } else { length };
            self.kick(last, substep, substep)?;
            let end = self.guard(end, &mut cuts)?;
            (last, self.now) = (end - self.now, end);
        }
        self.kick(last, 0.0, regular)?;
        self.recover_overlaps(regular)?;
        self.close(&was_calm, watched);
        Ok(())
    }

    /// Applies the impulses that end a substep of length `last` and begin one of length `next`: rebounds pair by
    /// pair, then one solve of all contacts. Contacts may close by their gaps over `horizon`.
    fn kick(&mut self, last: f64, next: f64, horizon: f64) -> Fallible {
        self.find_contacts(next, horizon);
        if self.rebound(horizon)? {
            self.load_movers(next);
        }
        let weight = (last + next) / 2.0;
        let mut kick = self.solve_contacts(horizon, weight);
        // The solve may have thrown bodies at neighbours that were out of range.
        if self.survey(horizon, true) {
            if self.wake_touched() {
                self.find_contacts(next, horizon);
            }
            self.load_movers(next);
            kick = self.solve_contacts(horizon, weight);
        }
        self.apply(&kick, next, horizon)
    }

    fn find_contacts(&mut self, next: f64, horizon: f64) {
        loop {
            self.load_movers(next);
            self.survey(horizon, false);
            if !self.wake_touched() {
                return;
            }
        }
    }

    /// The solver works on the mean velocities over the next substep, which gravity has half of its say in.
    fn load_movers(&mut self, next: f64) {
        let (members, states, gravity) = (&self.members, &self.states, self.setting.store.gravity);
        parallel::chunks(&mut self.movers, 2 * CHUNK, |first, movers| {
            for (mover, (it, state)) in movers.iter_mut().zip(members[first..].iter().zip(&states[first..])) {
                mover.velocity = state.velocity + it.falling(gravity) * (next / 2.0);
                mover.angular_velocity = mover.turning(state.spin + it.load().angular * (next / 2.0));
            }
        });
    }

    /// A group that is all but still may soon sleep, and cost nothing more. The others share the world's budget.
    fn work_for_rest(&self) -> usize {
        let mut awake = self.members.iter().zip(&self.movers).filter(|it| it.0.owned);
        let speed = |it: &Member, mover: &Mover| mover.velocity.norm() + mover.angular_velocity.norm() * it.radius;
        if awake.all(|(it, mover)| speed(it, mover) < STILL * self.slow) {
            WORK_FOR_REST
        } else {
            WORK_FOR_REST / self.setting.grouped.div_ceil(self.awake.max(1)).max(1)
        }
    }

    fn regular_substep(&self) -> f64 {
        let (mut thinnest, mut total, mut fastest, count) = (f64::INFINITY, 0.0, 0f64, self.awake as f64);
        let mut shaking = 0f64;
        for (it, mover) in self.members.iter().zip(&self.movers) {
            if it.role == Role::Awake {
                let turning = if it.round { 0.0 } else { mover.angular_velocity.norm() };
                let pace = mover.velocity.norm() / it.radius + turning;
                thinnest = thinnest.min(it.thickness / it.falling(self.setting.store.gravity).norm());
                (total, fastest) = (total + pace, fastest.max(pace));
            } else if it.driven {
                shaking = shaking.max(self.setting.store.driven_path(it.body, 0.0).wave().map_or(0.0, |it| it.rate));
            }
        }
        let affordable = (SMALL / count).clamp(MOST_FOR_SPEED[0], MOST_FOR_SPEED[1]);
        let pace = if affordable > MOST_FOR_SPEED[0] { fastest } else { total / count };
        let length = self.setting.length;
        let for_weight = (length / (2.0 * SAG * thinnest).sqrt()).max(shaking * length / TRAVEL).min(MOST_SUBSTEPS);
        length / for_weight.max((pace * length / TRAVEL).min(affordable)).ceil().max(1.0)
    }

    /// The world's time.
    fn time(&self) -> f64 {
        self.setting.store.clock.time() + self.now
    }

    fn crushed(&self, [kinematic, body]: [u32; 2], delay: f64) -> Box<StepError> {
        let name = |member: u32| self.setting.store.names[self.members[member as usize].body as usize].to_string();
        Box::new(StepError::Crushed { time: self.time() + delay, kinematic: name(kinematic), body: name(body) })
    }
}
