//! The bodies, as parallel arrays so that each pass reads only what it needs, and the rules they live by.

use std::collections::BTreeMap;
use std::sync::Arc;

use carom_dynamics::{Material, PairRule, Path, State, Surface, Wrench};
use carom_geom::{Contact, Vec3};
use serde::{Deserialize, Serialize};

use crate::Motion;
use crate::form::Form;
use crate::swarm::Backoff;

/// How the step treats a body.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
pub(crate) enum Mode {
    /// In free flight: it needs no attention unless it may hit something.
    Free,
    /// In lasting contact, under a load, or just woken: its contacts are reviewed at the start of every slice.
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

/// One point of contact. The normal points to, and the force acts on, the body of the pair that was added later.
#[derive(Clone, Copy, Debug, Serialize, Deserialize)]
pub(crate) struct Hold {
    pub pieces: [u32; 2],
    pub feature: u32,
    pub point: Vec3,
    pub normal: Vec3,
    pub gap: f64,
    pub force: Wrench,
}

impl Hold {
    /// A point between two pieces, with the force that the same point bore in `earlier`, if it was there.
    #[inline]
    pub(crate) fn new(pieces: [u32; 2], contact: &Contact, earlier: &[Self]) -> Self {
        let point = (contact.point_a + contact.point_b) / 2.0;
        let same = earlier.iter().find(|hold| hold.pieces == pieces && hold.feature == contact.id);
        let force = same.map_or(Wrench::default(), |hold| hold.force);
        Self { pieces, feature: contact.id, point, normal: contact.normal, gap: contact.gap, force }
    }
}

/// Counts steps in integers, so that time does not drift.
#[derive(Clone, Copy, Debug, Serialize, Deserialize)]
pub(crate) struct Clock {
    pub dt: f64,
    pub steps: u64,
    /// The step count and the time when `dt` was last set.
    pub epoch: (u64, f64),
    /// How much of the next step is done. Zero between steps, unless one failed.
    pub into_step: f64,
}

impl Clock {
    pub(crate) fn time(&self) -> f64 {
        self.epoch.1 + (self.steps - self.epoch.0) as f64 * self.dt + self.into_step
    }
}

/// Values for pairs of named materials, under both orders of the names.
#[derive(Clone, Debug, Default, Serialize, Deserialize)]
pub(crate) struct Rules(pub BTreeMap<Arc<str>, BTreeMap<Arc<str>, PairRule>>);

impl Rules {
    #[inline]
    pub(crate) fn surface(&self, a: &Material, b: &Material) -> Surface {
        let rule = || self.0.get(a.name.as_ref()?)?.get(b.name.as_ref()?);
        Surface::between(a, b, rule().unwrap_or(&PairRule::default()))
    }
}

#[derive(Clone, Debug)]
pub(crate) struct Store {
    pub gravity: Vec3,
    pub clock: Clock,
    pub rules: Rules,
    pub names: Vec<Arc<str>>,
    pub forms: Vec<Arc<Form>>,
    pub states: Vec<State>,
    pub modes: Vec<Mode>,
    /// For how many more slices the body's group gets only a small budget before it falls back.
    pub crowded: Vec<u8>,
    /// The lasting contacts of each pair are kept by its first dynamic body, sorted by the other body.
    pub holds: Vec<Vec<(u32, Hold)>>,
    /// What the user applies over the next step, with torques about the centre of mass.
    pub loads: BTreeMap<u32, Wrench>,
    pub kinematic: Vec<u32>,
    pub backoff: Backoff,
}

impl Store {
    pub(crate) fn new(gravity: Vec3, clock: Clock, rules: Rules) -> Self {
        let (names, forms, states, modes, crowded, holds, loads, kinematic, backoff) = Default::default();
        Self { gravity, clock, rules, names, forms, states, modes, crowded, holds, loads, kinematic, backoff }
    }

    pub(crate) fn len(&self) -> usize {
        self.modes.len()
    }

    pub(crate) fn push(&mut self, name: Arc<str>, form: Arc<Form>, state: State, mode: Mode) {
        if mode == Mode::Kinematic {
            self.kinematic.push(self.len() as u32);
        }
        self.names.push(name);
        self.forms.push(form);
        self.states.push(state);
        self.modes.push(mode);
        self.crowded.push(0);
        self.holds.push(Vec::new());
    }

    /// Of two bodies in order, the one that keeps their holds, and the other.
    #[inline]
    pub(crate) fn keeper(&self, [a, b]: [u32; 2]) -> [u32; 2] {
        if self.modes[a as usize].is_dynamic() { [a, b] } else { [b, a] }
    }

    /// How near ahead a keyframe counts as passed, in seconds.
    pub(crate) fn slack(&self) -> f64 {
        1e-9 * self.clock.dt
    }

    /// The path of a static or kinematic body over the next `length` seconds, counted from now.
    pub(crate) fn driven_path(&self, body: u32, length: f64) -> Path {
        let (form, state) = (&self.forms[body as usize], self.states[body as usize]);
        match form.script.as_ref().and_then(|script| script.stretch(self.clock.time(), self.slack()).wave) {
            Some(wave) => Path::shaken([0.0, length], state, wave),
            None => Path::new([0.0, length], state, &form.inertia, Vec3::zeros(), Vec3::zeros()),
        }
    }

    /// Whether a body is slower than `share` of what gravity gives in a step, or in a fall of its own size if that is
    /// sooner.
    #[inline]
    pub(crate) fn is_calm(&self, form: &Form, state: &State, share: f64) -> bool {
        let gravity = self.gravity.norm();
        let least = share * (gravity * self.clock.dt).min((gravity * form.radius).sqrt());
        state.velocity.amax() <= least
            && state.velocity.norm() + state.angular_velocity(&form.inertia).norm() * form.radius <= least
    }

    /// Kinetic and potential energy.
    pub(crate) fn energy_of(&self, body: usize) -> [f64; 2] {
        let (state, inertia) = (&self.states[body], &self.forms[body].inertia);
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
        self.states[body].momentum(&self.forms[body].inertia, Vec3::zeros())
    }
}
