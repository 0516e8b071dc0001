//! The world: building it, and adding and finding bodies.

mod control;
mod edit;
mod generate;
mod inspect;
mod joints;
mod log;
mod periodic;
mod query;
mod sensors;
mod slice;
mod snapshot;
mod stages;
mod step;
mod touch;
mod views;

use std::collections::HashMap;
use std::sync::Arc;

use carom_dynamics::{PairRule, State};
use carom_geom::Vec3;
use log::{Log, Opening};
pub use query::Query;
pub use snapshot::Snapshot;
pub use stages::Owner;
use step::Workspace;
use views::Views;

use crate::advance::Pace;
use crate::advance::sphere_gas::Backoff;
use crate::bodies::{Accuracy, Clock, Mode, Origin, PairRules, Properties, Store, put};
use crate::graph::Graph;
use crate::periodic::Space;
use crate::tuning::ACCURACY;
use crate::{Body, BodyId, BodyRef, InputError, Stream, limits};

/// A new body shares its properties with any like it among this many before it.
const RECENT_BODIES: usize = 8;

/// Rigid bodies, and the ledger of their energy.
///
/// Steps use the ambient rayon pool, and give the same bits on any number of threads.
#[derive(Clone, Debug)]
pub struct World {
    store: Store,
    graph: Graph,
    log: Log,
    streams: Vec<Stream>,
    by_name: HashMap<Arc<str>, u32>,
    /// This many bodies came from a serialised snapshot, and take the handles of any world.
    inherited: usize,
    inherited_joints: usize,
    /// Bodies have been added or moved since the last look for overlaps.
    has_newcomers: bool,
    checks: bool,
    tracing: bool,
    /// What the schedulers remember.
    paces: Vec<Pace>,
    gas_backoff: Backoff,
    workspace: Workspace,
    views: Views,
}

/// The settings of a new [`World`].
#[derive(Clone, Debug)]
#[must_use]
pub struct WorldBuilder {
    gravity: Vec3,
    dt: f64,
    checks: bool,
    accuracy: f64,
    rules: PairRules,
    space: Space,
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

    /// The one number that trades speed for error in all that has no closed form: about the share of a body's size
    /// and speed by which lasting contact goes wrong in a radian of its motion. It may be from 1e-10 to 0.01, which is
    /// a draft, and is 1e-6 by default. Free flight and impacts are exact at any value, though it also sets the lowest
    /// hop that is made.
    pub fn accuracy(self, accuracy: f64) -> Self {
        Self { accuracy, ..self }
    }

    /// Holds every impact to the conservation laws. They are always held in a debug build.
    pub fn checks(self, checks: bool) -> Self {
        Self { checks, ..self }
    }

    /// Sets values for contacts between the two materials of these names.
    pub fn pair(mut self, a: impl AsRef<str>, b: impl AsRef<str>, rule: PairRule) -> Self {
        self.rules.insert([a.as_ref(), b.as_ref()], rule);
        self
    }

    /// Makes each axis that has a low and a high end periodic: a body that leaves through one face comes back through
    /// the other. Angular momentum is then not conserved.
    pub fn periodic(self, axes: [Option<[f64; 2]>; 3]) -> Self {
        Self { space: Space(axes), ..self }
    }

    /// An empty world.
    ///
    /// # Errors
    /// If a setting is out of range.
    pub fn build(self) -> Result<World, InputError> {
        let clock = Clock { dt: self.dt, steps: 0, epoch: (0, 0.0), into_step: 0.0 };
        Ok(World { checks: self.checks, ..World::empty(self.gravity, clock, self.accuracy, self.rules, self.space)? })
    }
}

impl World {
    /// Starts a world with the default settings.
    pub fn builder() -> WorldBuilder {
        WorldBuilder {
            gravity: Vec3::new(0.0, 0.0, -9.81),
            dt: 1.0 / 60.0,
            checks: false,
            accuracy: ACCURACY,
            rules: PairRules::default(),
            space: Space::default(),
        }
    }

    fn empty(gravity: Vec3, clock: Clock, accuracy: f64, rules: PairRules, space: Space) -> Result<Self, InputError> {
        space.check()?;
        limits::vector("gravity", gravity, limits::SPEED)?;
        limits::number("dt", clock.dt, limits::DT)?;
        limits::number("accuracy", accuracy, limits::ACCURACY)?;
        rules.0.values().flat_map(|rules| rules.values()).try_for_each(limits::rule)?;
        let store = Store { space, ..Store::new(gravity, clock, Accuracy::new(accuracy), rules) };
        let (graph, log, by_name, inherited, has_newcomers, checks, tracing, paces, gas_backoff, workspace, views) =
            Default::default();
        Ok(Self {
            store,
            graph,
            log,
            streams: Vec::new(),
            by_name,
            inherited,
            inherited_joints: 0,
            has_newcomers,
            checks,
            tracing,
            paces,
            gas_backoff,
            workspace,
            views,
        })
    }

    /// Adds a body. After the first step, its energy is booked as `work_in`. If it overlaps another, the next step
    /// moves them clear without giving them speed.
    ///
    /// # Errors
    /// If its name is taken, a value is out of range, or a value cannot apply to it.
    pub fn add(&mut self, body: Body) -> Result<BodyId, InputError> {
        let id = self.admit(body, None, None)?;
        self.has_newcomers = true;
        Ok(id)
    }

    /// Adds a body at the end or in a `vacant` place, with no look for overlaps.
    fn admit(&mut self, mut body: Body, vacant: Option<usize>, stream: Option<u16>) -> Result<BodyId, InputError> {
        let (index, origin) = (vacant.unwrap_or(self.store.len()), Origin { serial: self.store.added, stream });
        let name = body.name.take().unwrap_or_else(|| Body::default_name(origin.serial));
        let Body { position, orientation, velocity, angular_velocity, .. } = body;
        limits::vector("position", position, limits::DISTANCE)?;
        limits::orientation(&orientation)?;
        self.check_velocities(velocity, angular_velocity)?;

        let properties = Properties::new(body)?;
        let angular_momentum = properties.inertia.angular_momentum(&orientation, angular_velocity);
        let state = match &properties.script {
            Some(script) => script.stretch(&self.store.clock).state,
            None => {
                State { centre: position + orientation * properties.centre, velocity, angular_momentum, orientation }
            }
        };
        self.check_fit(&properties, &state)?;
        let mode = if properties.drag.is_none() { Mode::first(properties.motion) } else { Mode::Busy };
        let known =
            self.store.properties.iter().rev().take(RECENT_BODIES).find(|known| known.is_like(&properties)).cloned();
        self.insert(index, name.into(), known.unwrap_or_else(|| Arc::new(properties)), state, mode, origin)?;
        self.book_presence(index, 1.0);
        self.wrap(index);
        Ok(self.store.id(index as u32))
    }

    fn insert(
        &mut self,
        index: usize,
        name: Arc<str>,
        properties: Arc<Properties>,
        state: State,
        mode: Mode,
        origin: Origin,
    ) -> Result<(), InputError> {
        if origin.serial >= limits::BODIES_EVER {
            return Err(InputError::at(
                "bodies",
                format_args!("that have ever been added must number at most {}", limits::BODIES_EVER),
            ));
        }
        if index >= limits::BODIES {
            return Err(InputError::at("bodies", format_args!("must number at most {}", limits::BODIES)));
        }
        check_pace(&properties, self.dt())?;
        // A kinematic body of a saved state may have turned since it was added.
        if mode != Mode::Kinematic {
            self.check_fit(&properties, &state)?;
        }
        if mode != Mode::Removed {
            if self.by_name.contains_key(&name) {
                return Err(InputError::at("name", format_args!("must be unique, but {name:?} is taken")));
            }
            self.by_name.insert(name.clone(), index as u32);
        }
        if index == self.store.len() {
            self.graph.add_body();
        }
        self.store.put(index, name, properties, state, mode, origin);
        put(&mut self.paces, index, Pace::default());
        put(&mut self.log.balances, index, Default::default());
        self.workspace.forget_bodies();
        self.views = Views::default();
        Ok(())
    }

    /// Takes a body out with its joints, and wakes whatever it touched. After the first step, its energy leaves through
    /// `work_in`.
    ///
    /// # Errors
    /// If there is no such body.
    pub fn remove(&mut self, id: BodyId) -> Result<(), InputError> {
        let index = self.index_of(id)?;
        self.remove_joints(|_, joint| !joint.is_gear() && joint.ends.contains(&id.index));
        self.book_presence(index, -1.0);
        self.let_go(id.index);
        self.by_name.remove(&self.store.names[index]);
        self.store.modes[index] = Mode::Removed;
        self.graph.sensed.retain(|pair| !pair.contains(&id.index));
        self.store.loads.remove(&id.index);
        self.store.destinations.remove(&id.index);
        self.store.kinematic.retain(|&body| body != id.index);
        self.log.reactions.remove(&id.index);
        self.log.balances[index] = Default::default();
        self.workspace.forget_bodies();
        Ok(())
    }

    /// The body with this handle, unless it has been removed.
    pub fn body(&self, id: BodyId) -> Option<BodyRef<'_>> {
        self.index_of(id).ok().map(|index| BodyRef { store: &self.store, index })
    }

    /// The body with this name.
    pub fn find(&self, name: &str) -> Option<BodyRef<'_>> {
        self.body(self.store.id(*self.by_name.get(name)?))
    }

    /// All bodies, in the order that they were added. Only a [stream](Self::add_stream)'s copies may stand earlier.
    pub fn bodies(&self) -> impl Iterator<Item = BodyRef<'_>> + Clone {
        let present = |index: &usize| self.store.modes[*index] != Mode::Removed;
        (0..self.store.len()).filter(present).map(|index| BodyRef { store: &self.store, index })
    }

    fn index_of(&self, id: BodyId) -> Result<usize, InputError> {
        if id.world != self.store.tag && id.index() >= self.inherited {
            return Err(InputError::new(format!("the handle of body number {} is from another world", id.index())));
        }
        let index = id.index as usize;
        match self.store.modes.get(index).filter(|_| self.store.holds(id)) {
            Some(Mode::Removed) => Err(InputError::new(format!("{:?} has been removed", self.store.names[index]))),
            Some(_) => Ok(index),
            None if id.serial < self.store.added => {
                Err(InputError::new(format!("body number {} has been removed", id.serial)))
            }
            None => Err(InputError::new(format!("this world has no body number {}", id.serial))),
        }
    }

    fn check_velocities(&self, velocity: Vec3, angular_velocity: Vec3) -> Result<(), InputError> {
        limits::vector("velocity", velocity, limits::SPEED)?;
        if self.store.space.is_periodic() {
            limits::laps(velocity.norm() * self.dt() / self.store.space.shortest_period())?;
        }
        limits::vector("angular_velocity", angular_velocity, limits::TURN_PER_STEP / self.dt())
    }

    /// To be called before anything acts on a body.
    fn wake(&mut self, body: u32) {
        self.graph.wake(&mut self.store, body, |support, impulse| self.log.react(support, impulse));
        (self.paces[body as usize].ignored, self.workspace.gas, self.views) = (None, None, Views::default());
    }

    /// Ends a body's lasting contacts, and wakes whatever it touched.
    fn let_go(&mut self, body: u32) {
        let neighbours = self.graph.neighbours(body);
        let joined: Vec<_> = self.graph.joined_to(body).collect();
        neighbours.iter().chain(&joined).chain([&body]).for_each(|&body| self.wake(body));
        self.graph.detach(body, &neighbours);
    }

    /// Books a body's energy and momentum as arriving (`sign` 1) or leaving (−1), once the ledger is open.
    fn book_presence(&mut self, body: usize, sign: f64) {
        if self.log.opening.is_some() {
            let springs: f64 = self.graph.joints.of_body(body as u32).map(|it| it.1.energy(&self.store)).sum();
            self.log.tally.work_in += sign * (self.store.energy_of(body).iter().sum::<f64>() + springs);
            self.log.tally.supplied += self.store.momentum_of(body) * sign;
        }
    }

    /// Fixes the initial energy and momentum, if that has not been done.
    fn open_ledger(&mut self) {
        if self.log.opening.is_none() {
            self.log.opening = Some(Opening { energy: self.energy().current, momentum: self.total_momentum() });
        }
    }
}

fn check_pace(properties: &Properties, dt: f64) -> Result<(), InputError> {
    match &properties.script {
        Some(script) if script.pace() * dt > limits::TURN_PER_STEP => {
            Err(InputError::at("script", format_args!("repeats too often for a step of {dt} s")))
        }
        _ => limits::pace("drag", properties.drag_rate(Vec3::zeros()), dt),
    }
}
