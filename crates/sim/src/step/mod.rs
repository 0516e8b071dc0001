//! One step of the world.

mod appraise;
mod foresight;
mod grouping;
pub(crate) mod parallel;
mod reach;
mod rollers;

use carom_dynamics::{Path, Wrench};
use carom_geom::Vec3;
use grouping::Grouping;

use crate::broad::Broad;
use crate::group::Setting;
use crate::ledger::{Tally, impulse_along};
use crate::store::Mode;
use crate::swarm::Swarm;
use crate::{StepError, World};

/// What the step keeps between calls for speed alone. Losing it changes no result.
#[derive(Clone, Debug, Default)]
pub(crate) struct Workspace {
    broad: Broad,
    grouping: Grouping,
    /// Dropped whenever anything else changes a body or the step.
    pub swarm: Option<Box<Swarm>>,
}

impl Workspace {
    /// To be called when bodies come or go.
    pub(crate) fn forget_bodies(&mut self) {
        if self.broad.is_built() || self.swarm.is_some() {
            *self = Self::default();
        }
    }
}

impl World {
    /// Advances the world by `dt`, through every impact on the way.
    ///
    /// # Errors
    /// If a kinematic body crushes another, a body runs away, or a conservation assertion fails.
    pub fn step(&mut self) -> Result<(), StepError> {
        self.open_ledger();
        self.impacts.clear();
        self.waypoints.clear();
        if self.step_as_swarm()? {
            self.store.clock.steps += 1;
            return Ok(());
        }
        loop {
            let left = self.dt() - self.store.clock.into_step;
            let length = self.plan_slice(left)?;
            self.find_groups(length);
            self.run_groups(length)?;
            self.fly_loners(length);
            self.commit();
            self.drive_kinematic_bodies(length, length == left);
            if length == left {
                self.store.loads.clear();
                return Ok(());
            }
        }
    }

    fn find_groups(&mut self, length: f64) {
        let Workspace { broad, grouping, .. } = &mut self.workspace;
        grouping.begin(&mut self.store, broad, length, self.newcomers);
    }

    /// Runs the groups side by side. Any that turn out to have met each other are merged and run again.
    fn run_groups(&mut self, length: f64) -> Result<(), StepError> {
        let Workspace { broad, grouping, .. } = &mut self.workspace;
        let grouped = grouping.bodies();
        while grouping.has_pending() {
            let checks = self.checks || cfg!(debug_assertions);
            let setting = Setting {
                store: &self.store,
                broad,
                length,
                grouped,
                checks,
                tracing: self.tracing,
                newcomers: self.newcomers,
            };
            grouping.run_pending(&setting);
            grouping.merge_those_that_met(&mut self.store, broad);
        }
        grouping.first_failure().map_or(Ok(()), Err)
    }

    /// Moves the awake bodies that were in no group.
    fn fly_loners(&mut self, length: f64) {
        let (store, grouping) = (&mut self.store, &self.workspace.grouping);
        let falling = store.gravity != Vec3::zeros();
        let tallies =
            parallel::zip_chunks(&mut store.states, &mut store.holds, parallel::LIGHT / 8, |first, states, holds| {
                let mut tally = Tally::default();
                for ((body, state), holds) in
                    (first..).zip(states).zip(holds).filter(|it| !grouping.is_in_group(it.0.0))
                {
                    if let Some(roll) = grouping.rollers.of(body as u32) {
                        roll.apply(state, &mut holds[0].1, &mut tally);
                    } else if store.modes[body].is_awake() {
                        let inertia = &store.forms[body].inertia;
                        if falling {
                            let weight = Wrench { linear: store.gravity * inertia.mass(), ..Wrench::default() };
                            tally.supplied += impulse_along(state, store.gravity, weight, length);
                        }
                        Path::fly(state, inertia, store.gravity, length);
                    }
                }
                tally
            });
        tallies.into_iter().for_each(|tally| self.tally += tally);
    }

    fn commit(&mut self) {
        let (first_impact, first_waypoint) = (self.impacts.len(), self.waypoints.len());
        for outcome in self.workspace.grouping.outcomes() {
            self.tally += outcome.journal.tally;
            self.impacts.extend_from_slice(&outcome.journal.impacts);
            self.waypoints.extend_from_slice(&outcome.journal.waypoints);
            for end in &outcome.bodies {
                let (store, body) = (&mut self.store, end.body as usize);
                (store.states[body], store.modes[body]) = (end.state, end.mode);
                store.crowded[body] = end.crowded;
                store.holds[body].clear();
                store.holds[body].extend_from_slice(&outcome.holds[end.holds.clone()]);
                if end.mode == Mode::Asleep {
                    self.workspace.broad.put_to_sleep(store, end.body);
                }
            }
        }
        self.impacts[first_impact..].sort_by(|a, b| a.time.total_cmp(&b.time));
        self.waypoints[first_waypoint..].sort_by(|a, b| a.time.total_cmp(&b.time));
        self.newcomers = false;
    }

    /// Advances the clock, and the bodies that follow it.
    fn drive_kinematic_bodies(&mut self, length: f64, ends_step: bool) {
        let store = &mut self.store;
        if ends_step {
            (store.clock.steps, store.clock.into_step) = (store.clock.steps + 1, 0.0);
        } else {
            store.clock.into_step += length;
        }
        let (time, slack) = (store.clock.time(), store.slack());
        for body in store.kinematic.iter().map(|&body| body as usize) {
            match &store.forms[body].script {
                Some(script) => store.states[body] = script.stretch(time, slack).state,
                None => Path::fly(&mut store.states[body], &store.forms[body].inertia, Vec3::zeros(), length),
            }
        }
    }
}
