//! One step of the world.

use carom_dynamics::Trajectory;
use carom_geom::Vec3;

use super::touch::deepest_touch;
use crate::advance::Slice;
use crate::advance::region::{Outcome, Regions};
use crate::advance::sphere_gas::{SphereGas, Stepped};
use crate::bodies::Mode;
use crate::broad_phase::BroadPhase;
use crate::joints::Status;
use crate::rules::journal::Journal;
use crate::{StepError, World, parallel};

/// What the step keeps between calls for speed alone. Losing it changes no result.
#[derive(Clone, Debug, Default)]
pub(super) struct Workspace {
    pub broad_phase: BroadPhase,
    regions: Regions,
    /// Dropped whenever anything else changes a body or the step.
    pub gas: Option<Box<SphereGas>>,
}

impl Workspace {
    /// To be called when bodies come, go or jump.
    pub(super) fn forget_bodies(&mut self) {
        if self.broad_phase.is_built() || self.gas.is_some() {
            *self = Self::default();
        }
    }
}

/// The slice at hand, which borrows only the parts of a world that no scheduler changes.
macro_rules! slice {
    ($world:ident, $length:expr) => {
        Slice {
            store: &$world.store,
            graph: &$world.graph,
            broad_phase: &$world.workspace.broad_phase,
            paces: &$world.paces,
            length: $length,
            checks: $world.checks || cfg!(debug_assertions),
            tracing: $world.tracing,
            has_newcomers: $world.has_newcomers,
        }
    };
}

impl World {
    /// Advances the world by `dt`, through every impact on the way.
    ///
    /// # Errors
    /// If a kinematic body crushes another, a body runs away, or a conservation assertion fails.
    pub fn step(&mut self) -> Result<(), StepError> {
        self.begin_step();
        self.feed_streams()?;
        if self.step_as_sphere_gas()? {
            return Ok(());
        }
        loop {
            let left = self.dt() - self.store.clock.into_step;
            self.graph.joints.free_those_that_are_clear(&self.store);
            let length = self.plan_slice(left)?;
            self.mark_overlapping_newcomers();
            self.run_regions(length)?;
            self.advance_lone_bodies(length);
            self.advance_clock(length, length == left);
            self.commit_regions();
            if length == left {
                return Ok(());
            }
        }
    }

    fn begin_step(&mut self) {
        self.open_ledger();
        self.views = Default::default();
        self.graph.joints.refresh(&self.store);
        self.log.impacts.clear();
        self.log.events.clear();
        self.log.waypoints.clear();
        self.sense_newcomers();
    }

    /// Takes the whole step if the bodies are a sphere gas throughout it, and returns whether they are.
    fn step_as_sphere_gas(&mut self) -> Result<bool, StepError> {
        let options = [self.checks || cfg!(debug_assertions), self.tracing, self.has_newcomers];
        let Some(Stepped { journal, outside }) =
            SphereGas::step(&mut self.workspace.gas, &mut self.gas_backoff, &mut self.store, options)
                .map_err(|it| *it)?
        else {
            return Ok(false);
        };
        self.workspace = Workspace { gas: self.workspace.gas.take(), ..Workspace::default() };
        self.log.record(journal, &self.store);
        self.advance_clock(self.dt(), true);
        outside.into_iter().for_each(|body| self.wrap(body as usize));
        self.has_newcomers = false;
        Ok(true)
    }

    /// Bodies that the user has put into each other need a review, even if they are in free flight.
    fn mark_overlapping_newcomers(&mut self) {
        if !self.has_newcomers {
            return;
        }
        let (store, graph, pairs) = (&self.store, &self.graph, &self.workspace.broad_phase.pairs);
        let overlapping = parallel::gather(pairs.len(), parallel::MEDIUM, |index, overlapping| {
            let free = pairs[index].bodies().into_iter().filter(|&body| store.modes[body as usize] == Mode::Free);
            overlapping.extend(free.filter(|_| deepest_touch(store, graph, pairs[index], true).is_some()));
        });
        overlapping.into_iter().for_each(|body| self.store.modes[body as usize] = Mode::Busy);
    }

    /// Runs the regions side by side. Any that turn out to have met each other are merged and run again.
    fn run_regions(&mut self, length: f64) -> Result<(), StepError> {
        self.workspace.regions.begin(&slice!(self, length));
        while self.workspace.regions.has_pending() {
            self.workspace.regions.run_pending(&slice!(self, length));
            let (Workspace { regions, broad_phase, .. }, graph, log) =
                (&mut self.workspace, &mut self.graph, &mut self.log);
            regions.merge_those_that_met(&mut self.store, graph, broad_phase, |support, impulse| {
                log.react(support, impulse)
            });
        }
        self.workspace.regions.first_failure().map_or(Ok(()), Err)
    }

    /// Moves the awake bodies that are in no region.
    fn advance_lone_bodies(&mut self, length: f64) {
        self.book_lone_stress(length, |world, body| world.workspace.regions.is_alone(body));
        let regions = &self.workspace.regions;
        for journal in regions.rolls.advance(&mut self.store, &mut self.graph, length, |body| regions.is_alone(body)) {
            self.log.record(journal, &self.store);
        }
    }

    /// Advances the clock, and the kinematic bodies, which follow it.
    fn advance_clock(&mut self, length: f64, ends_step: bool) {
        let store = &mut self.store;
        if ends_step {
            (store.clock.steps, store.clock.into_step) = (store.clock.steps + 1, 0.0);
        } else {
            store.clock.into_step += length;
        }
        for body in store.kinematic.iter().map(|&body| body as usize) {
            match &store.properties[body].script {
                Some(script) => store.states[body] = script.stretch(&store.clock).state,
                None => {
                    Trajectory::fly(&mut store.states[body], &store.properties[body].inertia, Vec3::zeros(), length)
                }
            }
        }
        if ends_step {
            store.loads.clear();
            std::mem::take(&mut store.destinations)
                .into_iter()
                .for_each(|(body, state)| store.states[body as usize] = state);
        }
    }

    /// Writes the regions' bodies and joints into the world. Returns their journals in the order of their first bodies,
    /// and the bodies that have gone to sleep.
    fn take_outcomes(&mut self) -> (Journal, Vec<u32>) {
        let (mut journal, mut sleepers, mut joined, mut ends) =
            (Journal::default(), Vec::new(), Vec::new(), Vec::new());
        for Outcome { bodies, joints, journal, balance, .. } in self.workspace.regions.outcomes() {
            joined.extend((!joints.is_empty()).then_some(&*joints));
            ends.push((bodies, journal, &*balance));
        }
        let write_bodies = || {
            for (bodies, own, balance) in ends {
                journal.append(own);
                for end in bodies {
                    let body = end.body as usize;
                    (self.store.states[body], self.store.modes[body], self.paces[body]) =
                        (end.state, end.mode, end.pace);
                    std::mem::swap(&mut self.graph.edges[body], &mut end.edges);
                    balance.iter().for_each(|balance| self.log.balances[body].add(balance));
                    sleepers.extend((end.mode == Mode::Asleep).then_some(end.body));
                }
            }
        };
        let write_joints = || {
            for &(index, state, is_broken) in joined.iter().copied().flatten() {
                self.graph.joints.all[index as usize].state = state;
                if is_broken {
                    self.graph.joints.retire(index, Status::Broken);
                }
            }
        };
        parallel::both(write_bodies, (joined.len(), 4 * parallel::HEAVY), write_joints);
        (journal, sleepers)
    }

    /// Makes what the regions did the world's.
    fn commit_regions(&mut self) {
        let (mut journal, mut sleepers) = self.take_outcomes();
        self.graph.joints.refresh(&self.store);
        self.wrap_bodies();
        sleepers.sort_unstable();
        sleepers.iter().for_each(|&body| self.workspace.broad_phase.put_to_sleep(&self.store, body));
        self.graph.put_to_sleep(&sleepers, |_| self.store.clock.time());
        journal.impacts.sort_by(|a, b| a.time.total_cmp(&b.time));
        journal.events.sort_by(|a, b| a.time().total_cmp(&b.time()));
        journal.waypoints.sort_by(|a, b| a.time.total_cmp(&b.time));
        let first_event = self.log.events.len();
        self.log.record(journal, &self.store);
        self.has_newcomers = false;
        self.apply_sensor_events(first_event);
        self.graph.joints.refresh(&self.store);
    }
}
