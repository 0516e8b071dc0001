//! The world: building it, and adding and finding bodies.

mod control;
mod inspect;

use std::collections::HashMap;
use std::sync::Arc;

use carom_dynamics::{PairRule, State, Wrench};
use carom_geom::Vec3;
use serde::{Deserialize, Serialize};

use crate::form::Form;
use crate::ledger::Tally;
use crate::step::Workspace;
use crate::store::{Clock, Mode, Rules, Store};
use crate::{Body, BodyId, BodyRef, Impact, InputError, Waypoint, limits};

/// A new body shares its form with any like it among this many before it.
const FORMS_REMEMBERED: usize = 8;

/// Rigid bodies, and the ledger of their energy.
///
/// Steps use the ambient rayon pool, and give the same bits on any number of threads.
#[derive(Clone, Debug)]
pub struct World {
    pub(crate) store: Store,
    pub(crate) by_name: HashMap<Arc<str>, u32>,
    /// The totals when the first step began.
    pub(crate) opening: Option<Opening>,
    pub(crate) tally: Tally,
    /// Bodies have been added since the last look for overlaps.
    pub(crate) newcomers: bool,
    pub(crate) checks: bool,
    pub(crate) tracing: bool,
    pub(crate) impacts: Vec<Impact>,
    pub(crate) waypoints: Vec<Waypoint>,
    pub(crate) workspace: Workspace,
}

#[derive(Clone, Copy, Debug, Serialize, Deserialize)]
pub(crate) struct Opening {
    pub energy: f64,
    pub momentum: Wrench,
}

/// The settings of a new [`World`].
#[derive(Clone, Debug)]
#[must_use]
pub struct WorldBuilder {
    gravity: Vec3,
    dt: f64,
    checks: bool,
    rules: Rules,
}

impl WorldBuilder {
    /// In m/s²; 9.81 down the z axis by default.
    pub fn gravity(self, gravity: impl Into<Vec3>) -> Self {
        Self { gravity: gravity.into(), ..self }
    }

    /// The step, in seconds; 1/60 by default.
    pub fn dt(self, dt: f64) -> Self {
        Self { dt, ..self }
    }

    /// Holds every impact to the conservation laws. They are always held in a debug build.
    pub fn checks(self, checks: bool) -> Self {
        Self { checks, ..self }
    }

    /// Sets values for contacts between the two materials of these names.
    pub fn pair(mut self, a: impl AsRef<str>, b: impl AsRef<str>, rule: PairRule) -> Self {
        for (first, second) in [(a.as_ref(), b.as_ref()), (b.as_ref(), a.as_ref())] {
            self.rules.0.entry(first.into()).or_default().insert(second.into(), rule);
        }
        self
    }

    /// An empty world.
    ///
    /// # Errors
    /// If a setting is out of range.
    pub fn build(self) -> Result<World, InputError> {
        let clock = Clock { dt: self.dt, steps: 0, epoch: (0, 0.0), into_step: 0.0 };
        Ok(World { checks: self.checks, ..World::empty(self.gravity, clock, self.rules)? })
    }
}

impl World {
    /// Starts a world with the default settings.
    pub fn builder() -> WorldBuilder {
        WorldBuilder { gravity: Vec3::new(0.0, 0.0, -9.81), dt: 1.0 / 60.0, checks: false, rules: Rules::default() }
    }

    pub(crate) fn empty(gravity: Vec3, clock: Clock, rules: Rules) -> Result<Self, InputError> {
        limits::vector("gravity", gravity, limits::SPEED)?;
        limits::number("dt", clock.dt, limits::DT)?;
        rules.0.values().flat_map(|rules| rules.values()).try_for_each(limits::rule)?;
        Ok(Self {
            store: Store::new(gravity, clock, rules),
            by_name: HashMap::new(),
            opening: None,
            tally: Tally::default(),
            newcomers: false,
            checks: false,
            tracing: false,
            impacts: Vec::new(),
            waypoints: Vec::new(),
            workspace: Workspace::default(),
        })
    }

    /// Adds a body. After the first step, its energy is booked as `work_in`. If it overlaps another, the next step
    /// moves them clear without giving them speed.
    ///
    /// # Errors
    /// If its name is taken, a value is out of range, or a value cannot apply to it.
    pub fn add(&mut self, mut body: Body) -> Result<BodyId, InputError> {
        let index = self.store.len();
        let name = body.name.take().unwrap_or_else(|| format!("body{index}"));
        let Body { position, orientation, velocity, angular_velocity, .. } = body;
        limits::vector("position", position, limits::DISTANCE)?;
        limits::orientation(&orientation)?;
        self.check_velocities(velocity, angular_velocity)?;

        let form = Form::new(body)?;
        let spin = form.inertia.spin(&orientation, angular_velocity);
        let state = match &form.script {
            Some(script) => script.stretch(self.time(), self.store.slack()).state,
            None => State { centre: position + orientation * form.centre, velocity, spin, orientation },
        };
        let mode = Mode::first(form.motion);
        let known = self.store.forms.iter().rev().take(FORMS_REMEMBERED).find(|known| known.is_like(&form)).cloned();
        self.insert(name.into(), known.unwrap_or_else(|| Arc::new(form)), state, mode)?;
        self.newcomers = true;
        self.book_presence(index, 1.0);
        Ok(BodyId(index as u32))
    }

    pub(crate) fn insert(
        &mut self,
        name: Arc<str>,
        form: Arc<Form>,
        state: State,
        mode: Mode,
    ) -> Result<(), InputError> {
        if self.store.len() >= limits::BODIES {
            return Err(InputError::at("bodies", format_args!("must number at most {}", limits::BODIES)));
        }
        check_pace(&form, self.dt())?;
        if mode != Mode::Removed {
            if self.by_name.contains_key(&name) {
                return Err(InputError::at("name", format_args!("must be unique, but {name:?} is taken")));
            }
            self.by_name.insert(name.clone(), self.store.len() as u32);
        }
        self.store.push(name, form, state, mode);
        self.workspace.forget_bodies();
        Ok(())
    }

    /// Takes a body out, and wakes whatever it touched. After the first step, its energy leaves through `work_in`.
    ///
    /// # Errors
    /// If there is no such body.
    pub fn remove(&mut self, id: BodyId) -> Result<(), InputError> {
        let index = self.index_of(id)?;
        self.book_presence(index, -1.0);
        let mut touched: Vec<usize> = self.store.holds[index].drain(..).map(|(other, _)| other as usize).collect();
        for (keeper, holds) in self.store.holds.iter_mut().enumerate() {
            touched.extend(holds.extract_if(.., |hold| hold.0 == id.0).map(|_| keeper));
        }
        touched.into_iter().for_each(|body| self.wake(body));
        self.by_name.remove(&self.store.names[index]);
        self.store.modes[index] = Mode::Removed;
        self.store.loads.remove(&id.0);
        self.store.kinematic.retain(|&body| body != id.0);
        self.workspace.forget_bodies();
        Ok(())
    }

    /// The body with this handle, unless it has been removed.
    pub fn body(&self, id: BodyId) -> Option<BodyRef<'_>> {
        self.index_of(id).ok().map(|index| BodyRef { store: &self.store, index })
    }

    /// The body with this name.
    pub fn find(&self, name: &str) -> Option<BodyRef<'_>> {
        self.body(BodyId(*self.by_name.get(name)?))
    }

    /// All bodies, in the order that they were added.
    pub fn bodies(&self) -> impl Iterator<Item = BodyRef<'_>> + Clone {
        let present = |index: &usize| self.store.modes[*index] != Mode::Removed;
        (0..self.store.len()).filter(present).map(|index| BodyRef { store: &self.store, index })
    }

    fn index_of(&self, id: BodyId) -> Result<usize, InputError> {
        match self.store.modes.get(id.index()) {
            Some(Mode::Removed) => Err(InputError::new(format!("{:?} has been removed", self.store.names[id.index()]))),
            Some(_) => Ok(id.index()),
            None => Err(InputError::new(format!("this world has no body number {}", id.index()))),
        }
    }

    fn check_velocities(&self, velocity: Vec3, angular_velocity: Vec3) -> Result<(), InputError> {
        limits::vector("velocity", velocity, limits::SPEED)?;
        limits::vector("angular_velocity", angular_velocity, limits::TURN_PER_STEP / self.dt())
    }

    fn wake(&mut self, body: usize) {
        if self.store.modes[body].is_dynamic() {
            (self.store.modes[body], self.workspace.swarm) = (Mode::Busy, None);
        }
    }

    /// Books a body's energy and momentum as arriving (`sign` 1) or leaving (−1), once the ledger is open.
    fn book_presence(&mut self, body: usize, sign: f64) {
        if self.opening.is_some() {
            self.tally.work_in += sign * self.store.energy_of(body).iter().sum::<f64>();
            self.tally.supplied += self.store.momentum_of(body) * sign;
        }
    }

    /// Fixes the initial energy and momentum, if that has not been done.
    pub(crate) fn open_ledger(&mut self) {
        if self.opening.is_none() {
            self.opening = Some(Opening { energy: self.energy().current, momentum: self.total_momentum() });
        }
    }
}

fn check_pace(form: &Form, dt: f64) -> Result<(), InputError> {
    match &form.script {
        Some(script) if script.pace() * dt > limits::TURN_PER_STEP => {
            Err(InputError::at("script", format_args!("repeats too often for a step of {dt} s")))
        }
        _ => Ok(()),
    }
}
