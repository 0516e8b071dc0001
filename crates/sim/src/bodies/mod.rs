//! The bodies, as parallel arrays so that each pass reads only what it needs, and the settings that they live under.

mod description;
mod moving;
mod properties;
mod script;
mod settings;
mod traits;
mod view;

use std::collections::BTreeMap;
use std::sync::Arc;
use std::sync::atomic::{AtomicU32, Ordering};

use carom_dynamics::{State, Trajectory, Wrench};
use carom_geom::Vec3;
pub use description::{Body, Motion};
pub(crate) use moving::{MovingBody, SurfaceMotion, sample, surface_frame};
pub(crate) use properties::{Properties, shared_data};
pub use script::{Keyframe, Script, Sinusoid};
pub(crate) use script::{Scripted, turn_between};
use serde::{Deserialize, Serialize};
pub(crate) use settings::{Accuracy, Clock, PairRules};
pub(crate) use traits::Traits;
pub use view::{BodyId, BodyRef};

use crate::periodic::{Image, Space};

/// How the step treats a body.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
pub(crate) enum Mode {
    /// In free flight: it needs no attention unless it may hit something.
    Free,
    /// In lasting contact, on a joint, under a load or drag, or just woken: its contacts are reviewed at the start of
    /// every slice.
    Busy,
    Asleep,
    Static,
    Kinematic,
    Removed,
}

impl Mode {
    pub(crate) fn first(motion: Motion) -> Self {
        match motion {
            Motion::Dynamic => Self::Free,
            Motion::Kinematic => Self::Kinematic,
            Motion::Static => Self::Static,
        }
    }

    #[inline]
    pub(crate) fn is_awake(self) -> bool {
        matches!(self, Self::Free | Self::Busy)
    }

    #[inline]
    pub(crate) fn is_dynamic(self) -> bool {
        self.is_awake() || self == Self::Asleep
    }
}

/// Where a body came from. It differs from its place in the store only once a stream has entered.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub(crate) struct Origin {
    /// How many bodies were added before it.
    pub serial: u32,
    pub stream: Option<u16>,
}

#[derive(Clone, Debug)]
pub(crate) struct Store {
    pub gravity: Vec3,
    pub clock: Clock,
    pub accuracy: Accuracy,
    pub pair_rules: PairRules,
    pub space: Space,
    /// How often each body has crossed the periodic box. Those past the end have not.
    pub images: Vec<Image>,
    pub names: Vec<Arc<str>>,
    pub properties: Vec<Arc<Properties>>,
    pub states: Vec<State>,
    pub modes: Vec<Mode>,
    pub origins: Vec<Origin>,
    /// How many bodies have ever been added.
    pub added: u32,
    /// What the user applies over the next step, with torques about the centre of mass.
    pub loads: BTreeMap<u32, Wrench>,
    pub kinematic: Vec<u32>,
    /// Where kinematic bodies have been sent to, and stop at the end of the step.
    pub destinations: BTreeMap<u32, State>,
    /// Tells this world's handles from those of others in the process.
    pub tag: u32,
    /// Some body has had [`Traits`], or a restitution that follows the speed.
    pub has_traits: bool,
}

impl Store {
    pub(crate) fn new(gravity: Vec3, clock: Clock, accuracy: Accuracy, pair_rules: PairRules) -> Self {
        static WORLDS: AtomicU32 = AtomicU32::new(0);
        let (names, properties, states, modes, loads, kinematic, destinations) = Default::default();
        let tag = WORLDS.fetch_add(1, Ordering::Relaxed);
        Self {
            gravity,
            clock,
            accuracy,
            pair_rules,
            names,
            properties,
            states,
            modes,
            origins: Vec::new(),
            added: 0,
            loads,
            kinematic,
            destinations,
            tag,
            has_traits: false,
            space: Space::default(),
            images: Vec::new(),
        }
    }

    pub(crate) fn id(&self, index: u32) -> BodyId {
        BodyId { index, serial: self.origins[index as usize].serial, world: self.tag }
    }

    /// Whether a handle is that of the body which has its place now, or had it last.
    pub(crate) fn holds(&self, id: BodyId) -> bool {
        self.origins.get(id.index as usize).is_some_and(|origin| origin.serial == id.serial)
    }

    pub(crate) fn len(&self) -> usize {
        self.modes.len()
    }

    /// Puts a body at the end, or in the place of a removed one that was dynamic too.
    pub(crate) fn put(
        &mut self,
        index: usize,
        name: Arc<str>,
        properties: Arc<Properties>,
        state: State,
        mode: Mode,
        origin: Origin,
    ) {
        if mode == Mode::Kinematic {
            self.kinematic.push(index as u32);
        }
        self.has_traits |= properties.has_traits();
        self.added = self.added.max(origin.serial + 1);
        put(&mut self.names, index, name);
        put(&mut self.properties, index, properties);
        put(&mut self.states, index, state);
        put(&mut self.modes, index, mode);
        put(&mut self.origins, index, origin);
        self.set_image(index, Image::zeros());
    }

    /// The trajectory of a static or kinematic body over the next `length` seconds, counted from now.
    pub(crate) fn driven_trajectory(&self, body: u32, length: f64) -> Trajectory {
        let (properties, state) = (&self.properties[body as usize], self.states[body as usize]);
        match properties.script.as_ref().and_then(|script| script.stretch(&self.clock).shake) {
            Some(shake) => Trajectory::shaken([0.0, length], state, shake),
            None => Trajectory::forced([0.0, length], state, &properties.inertia, Vec3::zeros(), Vec3::zeros()),
        }
    }

    #[inline]
    pub(crate) fn image(&self, body: u32) -> Image {
        self.images.get(body as usize).copied().unwrap_or_default()
    }

    pub(crate) fn set_image(&mut self, body: usize, image: Image) {
        if image != self.image(body as u32) {
            self.images.resize(self.len(), Image::zeros());
            self.images[body] = image;
        }
    }

    /// The image of the box that a body has got into, if it is one that is brought back.
    #[inline]
    pub(crate) fn image_outside(&self, body: usize) -> Image {
        let (mode, properties) = (self.modes[body], &self.properties[body]);
        let wraps = mode.is_dynamic() || (mode == Mode::Kinematic && properties.script.is_none());
        if wraps { self.space.image_at(properties.origin(&self.states[body])) } else { Image::zeros() }
    }

    /// How many more periods the second of two bodies has been moved back by than the first. An image of the second,
    /// less this, keeps its name when either is brought back into the box.
    #[inline]
    pub(crate) fn crossings(&self, [a, b]: [u32; 2]) -> Image {
        if self.images.is_empty() { Image::zeros() } else { self.image(b) - self.image(a) }
    }

    /// Whether either of two bodies ignores a group of the other.
    #[inline]
    pub(crate) fn avoid(&self, bodies: [u32; 2]) -> bool {
        let traits = |side: usize| self.properties[bodies[side] as usize].traits.as_deref();
        self.has_traits && traits(0).zip(traits(1)).is_some_and(|(a, b)| a.avoids(b))
    }

    #[inline]
    pub(crate) fn is_sensor(&self, body: u32) -> bool {
        self.has_traits && self.properties[body as usize].traits.as_ref().is_some_and(|it| it.is_sensor)
    }

    /// Kinetic and potential energy.
    pub(crate) fn energy_of(&self, body: usize) -> [f64; 2] {
        let (state, inertia) = (&self.states[body], &self.properties[body].inertia);
        if !self.modes[body].is_dynamic() {
            return [0.0; 2];
        }
        [state.kinetic_energy(inertia), 0.0 - inertia.mass() * self.gravity.dot(&state.centre)]
    }

    /// With moments about the origin.
    pub(crate) fn momentum_of(&self, body: usize) -> Wrench {
        if !self.modes[body].is_dynamic() {
            return Wrench::default();
        }
        self.states[body].momentum(&self.properties[body].inertia, Vec3::zeros())
    }
}

/// Sets one body's entry in a list, which grows if the body is new at its end.
pub(crate) fn put<T>(list: &mut Vec<T>, index: usize, entry: T) {
    if index < list.len() { list[index] = entry } else { list.push(entry) }
}
