//! Asserts the conservation laws over a run.

mod breach;
mod scale;
mod tolerances;

use std::fmt;

use carom_geom::Vec3;
use carom_sim::{BodyId, BodyRef, Energy, Motion, StepError, World};

pub use self::breach::{Breach, BreachKind};
use self::scale::{Scale, body_energy};
use self::tolerances::Shares;
pub use self::tolerances::Tolerances;
use crate::report::name_of;
use crate::scene::step_count;

/// The most bodies that a breach names.
const SUSPECTS: usize = 3;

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
/// Tolerances are shares of what is in play, which does not depend on where the origin is. The error in energy is held
/// against the bodies that it concerns as well as against the whole. Between steps the world may
/// be pushed, steered, added to and taken from.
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
    energies: Vec<(BodyId, f64)>,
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
        self.energies.extend(dynamic(world).map(|body| (body.id(), body_energy(&body, world))));
        self.scale.widen(world);
        world.set_checks(true);
        world.step()?;
        let energy = world.energy();
        self.scale.widen(world);
        let shares = self.tolerances.shares(world, world.fallbacks() > 0);
        let breach = self.tolerances.local_breach(world).or_else(|| self.unbalanced(world, &energy, &shares));
        breach.or_else(|| overlap(world, shares.overlap)).map_or(Ok(()), |breach| Err(AuditError::Breach(breach)))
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
            (BreachKind::AngularMomentum, conserved_part(angular, world), self.scale.angular.allowed(shares.momentum)),
        ];
        let (kind, amount, allowed) =
            errors.into_iter().find(|(_, amount, allowed)| amount > allowed || amount.is_nan())?;
        Some(Breach { kind, time: world.time(), bodies: self.suspects(world), amount, allowed })
    }

    /// The bodies whose energy changed the most in the last step. Free flight changes none.
    fn suspects(&self, world: &World) -> Vec<String> {
        let change = |&(id, before): &(BodyId, f64)| Some(((body_energy(&world.body(id)?, world) - before).abs(), id));
        let mut changes: Vec<_> = self.energies.iter().filter_map(change).collect();
        changes.sort_by(|a, b| b.0.total_cmp(&a.0));
        let notable = changes.first().map_or(0.0, |most| most.0 / 100.0);
        let named = changes.iter().take(SUSPECTS).filter(|(change, _)| *change >= notable || change.is_nan());
        named.map(|(_, id)| name_of(world, *id).to_owned()).collect()
    }
}

/// The size of the part of an angular momentum that the world conserves. A periodic box looks the same after a turn
/// only if it has one axis and the turn is about that.
fn conserved_part(angular: Vec3, world: &World) -> f64 {
    match world.periodic().map(|ends| ends.is_some()) {
        [false, false, false] => angular.norm(),
        [true, false, false] => angular.x.abs(),
        [false, true, false] => angular.y.abs(),
        [false, false, true] => angular.z.abs(),
        _ => 0.0,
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
            let bodies = pair.map(|id| name_of(world, id).to_owned()).into();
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
