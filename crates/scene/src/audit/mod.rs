//! Asserts the conservation laws over a run.

mod scale;

use std::fmt;

use carom_sim::{BodyRef, Energy, Motion, StepError, World};
use serde::{Deserialize, Serialize};

use self::scale::{Scale, body_energy};
use crate::scene::step_count;
use crate::warning::{Short, name_of};

/// What rounding alone may leave, while every flight and impact has been exact.
const EXACT: Shares = Shares { energy: 1e-9, momentum: 1e-9, overlap: 1e-4 };
/// Lasting contact holds its forces over a step, and leaves about 1e-4 of the energy.
const LASTING: Shares = Shares { energy: 2e-3, momentum: 2e-3, overlap: 0.01 };
/// Impacts that are solved together, as in a pile, leave about 1e-3 of the energy and 1% of overlap.
const FALLBACK: Shares = Shares { energy: 1e-2, momentum: 1e-2, overlap: 0.15 };
/// The most bodies that a breach names.
const SUSPECTS: usize = 3;

struct Shares {
    energy: f64,
    momentum: f64,
    overlap: f64,
}

/// The error that an [`Audit`] allows, as shares. A share that is not set follows the run:
///
/// | the run so far | energy, momentum | overlap |
/// | --- | --- | --- |
/// | only flight and impacts | 1e-9 | 1e-4 |
/// | some lasting contact | 2e-3 | 0.01 |
/// | some fallbacks | 1e-2 | 0.05 |
#[derive(Clone, Copy, Debug, Default, PartialEq, Serialize, Deserialize)]
pub struct Tolerances {
    pub(crate) energy: Option<f64>,
    pub(crate) momentum: Option<f64>,
    pub(crate) overlap: Option<f64>,
}

impl Tolerances {
    /// For `numerical` and for a negative loss: a share of the energy in play.
    #[must_use]
    pub fn energy(self, share: f64) -> Self {
        Self { energy: Some(share), ..self }
    }

    /// For linear and angular momentum: a share of what is in play.
    #[must_use]
    pub fn momentum(self, share: f64) -> Self {
        Self { momentum: Some(share), ..self }
    }

    /// For the depth of an overlap: a share of the thinner dynamic body's thickness (a ball's is its radius).
    /// An overlap under 1e-4 of it counts as touching.
    #[must_use]
    pub fn overlap(self, share: f64) -> Self {
        Self { overlap: Some(share), ..self }
    }

    fn shares(&self, world: &World) -> Shares {
        let usual = match (world.fallbacks(), world.is_exact()) {
            (1.., _) => FALLBACK,
            (0, true) => EXACT,
            (0, false) => LASTING,
        };
        Shares {
            energy: self.energy.unwrap_or(usual.energy),
            momentum: self.momentum.unwrap_or(usual.momentum),
            overlap: self.overlap.unwrap_or(usual.overlap),
        }
    }
}

/// A law that an [`Audit`] holds a run to.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub enum BreachKind {
    /// The ledger's `numerical` stays small.
    Energy,
    /// Neither impacts nor friction make energy.
    Dissipation,
    /// Linear momentum changes only by what gravity, static and kinematic bodies and the user supply.
    Momentum,
    /// The same for angular momentum.
    AngularMomentum,
    /// No body is inside another.
    Overlap,
}

/// A broken law: when, by which bodies and by how much.
#[derive(Clone, Debug, PartialEq)]
#[non_exhaustive]
pub struct Breach {
    /// Which law.
    pub kind: BreachKind,
    /// The end of the step in which it broke, in seconds.
    pub time: f64,
    /// The two that overlap, or else those that the step disturbed the most.
    pub bodies: Vec<String>,
    /// The error, in SI units.
    pub amount: f64,
    /// The most that the tolerance allows, in the same unit.
    pub allowed: f64,
}

impl fmt::Display for Breach {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let (what, unit) = match self.kind {
            BreachKind::Energy => ("the energy is off", "J"),
            BreachKind::Dissipation => ("a loss is negative", "J"),
            BreachKind::Momentum => ("the momentum is off", "kg·m/s"),
            BreachKind::AngularMomentum => ("the angular momentum is off", "kg·m²/s"),
            BreachKind::Overlap => ("bodies overlap", "m"),
        };
        let (time, amount, allowed) = (Short(self.time), Short(self.amount), Short(self.allowed));
        write!(f, "at {time} s {what} by {amount} {unit}, and {allowed} is allowed (`{}`)", self.bodies.join("`, `"))
    }
}

/// Why an [`Audit`] stopped a run.
#[derive(thiserror::Error)]
#[non_exhaustive]
pub enum AuditError {
    /// The totals broke a law.
    #[error("{0}")]
    Breach(Breach),
    /// One impact broke a law, or the simulation cannot go on.
    #[error(transparent)]
    Step(#[from] StepError),
}

/// The same as `Display`, since this is the form that a failed test shows.
impl fmt::Debug for AuditError {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        fmt::Display::fmt(self, f)
    }
}

/// Steps a world with its checks on, and tests every law in [`BreachKind`] after each step.
///
/// Tolerances are shares of what is in play, which does not depend on where the origin is. Between steps the world
/// may be pushed, steered, added to and taken from.
///
/// ```
/// use carom_scene::{Audit, Scene, Tolerances};
///
/// let mut world = Scene::from_json(r#"{ "bodies": [
///     { "shape": { "type": "plane" } },
///     { "shape": { "type": "sphere", "radius": 0.1 }, "position": [0, 0, 1] }
/// ] }"#)?.into_world();
/// Audit::with_tolerances(Tolerances::default().energy(1e-12)).run(&mut world, 0.5)?;
/// assert_eq!(world.impact_count(), 1);
/// # Ok::<(), Box<dyn std::error::Error>>(())
/// ```
#[derive(Clone, Debug, Default)]
pub struct Audit {
    tolerances: Tolerances,
    scale: Scale,
    /// Of each dynamic body, before the step.
    energies: Vec<f64>,
}

impl Audit {
    /// With the default tolerances.
    pub fn new() -> Self {
        Self::default()
    }

    /// With some tolerances of your own.
    pub fn with_tolerances(tolerances: Tolerances) -> Self {
        Self { tolerances, ..Self::default() }
    }

    /// Takes the steps that make up `seconds`, and stops at the first broken law.
    pub fn run(&mut self, world: &mut World, seconds: f64) -> Result<(), AuditError> {
        (0..step_count(seconds, world.dt()) as u64).try_for_each(|_| self.step(world))
    }

    /// Takes one step.
    pub fn step(&mut self, world: &mut World) -> Result<(), AuditError> {
        self.energies.clear();
        self.energies.extend(dynamic(world).map(|body| body_energy(&body, world)));
        self.scale.widen(world);
        world.set_checks(true);
        world.step()?;
        let energy = world.energy();
        self.scale.widen(world);
        let shares = self.tolerances.shares(world);
        match self.unbalanced(world, &energy, &shares).or_else(|| overlap(world, shares.overlap)) {
            Some(breach) => Err(AuditError::Breach(breach)),
            None => Ok(()),
        }
    }

    fn unbalanced(&self, world: &World, energy: &Energy, shares: &Shares) -> Option<Breach> {
        let (actual, expected) = (world.momentum(), world.expected_momentum());
        let linear = actual.linear - expected.linear;
        let angular = actual.angular - expected.angular - self.scale.center.cross(&linear);
        let errors = [
            (BreachKind::Energy, energy.numerical.abs(), self.scale.energy.allowed(shares.energy)),
            (
                BreachKind::Dissipation,
                -energy.impact_loss.min(energy.friction_loss),
                self.scale.energy.allowed(shares.energy),
            ),
            (BreachKind::Momentum, linear.norm(), self.scale.linear.allowed(shares.momentum)),
            (BreachKind::AngularMomentum, angular.norm(), self.scale.angular.allowed(shares.momentum)),
        ];
        let (kind, amount, allowed) =
            errors.into_iter().find(|(_, amount, allowed)| amount > allowed || amount.is_nan())?;
        Some(Breach { kind, time: world.time(), bodies: self.suspects(world), amount, allowed })
    }

    /// The bodies whose energy changed the most in the last step. Free flight changes none.
    fn suspects(&self, world: &World) -> Vec<String> {
        let change = |(body, before): (BodyRef, &f64)| ((body_energy(&body, world) - before).abs(), body.id());
        let mut changes: Vec<_> = dynamic(world).zip(&self.energies).map(change).collect();
        changes.sort_by(|a, b| b.0.total_cmp(&a.0));
        let notable = changes.first().map_or(0.0, |most| most.0 / 100.0);
        let named = changes.iter().take(SUSPECTS).filter(|(change, _)| *change >= notable || change.is_nan());
        named.map(|(_, id)| name_of(world, *id)).collect()
    }
}

fn dynamic(world: &World) -> impl Iterator<Item = BodyRef<'_>> {
    world.bodies().filter(|body| body.motion() == Motion::Dynamic)
}

/// Measured on the bodies as they stand, apart from what the step believes.
fn overlap(world: &World, share: f64) -> Option<Breach> {
    world.overlaps().into_iter().find_map(|touch| {
        let pair = [touch.a, touch.b];
        let solids = pair.iter().filter_map(|id| world.body(*id)).filter(|body| body.motion() == Motion::Dynamic);
        let allowed = share * solids.map(|body| body.shape().thickness()).fold(f64::INFINITY, f64::min);
        (touch.depth > allowed).then(|| {
            let bodies = pair.map(|id| name_of(world, id)).into();
            Breach { kind: BreachKind::Overlap, time: world.time(), bodies, amount: touch.depth, allowed }
        })
    })
}

/// Runs `world` for `seconds` under an [`Audit`] with the default tolerances.
///
/// # Panics
///
/// If energy, momentum or angular momentum is not conserved, bodies overlap, or the simulation cannot go on.
/// The message says when, which bodies and by how much.
#[track_caller]
pub fn assert_conserved(world: &mut World, seconds: f64) {
    if let Err(error) = Audit::new().run(world, seconds) {
        panic!("{error}");
    }
}
