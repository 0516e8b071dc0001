//! Running one scene and holding it to the laws.

use std::panic::{AssertUnwindSafe, catch_unwind};
use std::sync::LazyLock;

use carom::Scene;
use carom_geom::Vec3;
use carom_sim::{Motion, StepError, World};
use rayon::{ThreadPool, ThreadPoolBuilder};
use serde_json::{Value, json};

use super::joints::{find_strain, mutes};
use super::overlap::Twins;
use super::{invariance, symmetry};
use crate::difference::first_difference;

static OTHER_POOL: LazyLock<ThreadPool> =
    LazyLock::new(|| ThreadPoolBuilder::new().num_threads(3).build().expect("threads"));

/// How a run that kept the laws went.
#[derive(Clone, Copy, Debug, Default)]
pub struct Record {
    pub impacts: u64,
    pub exact: bool,
    pub fell_back: bool,
    /// It ended in the error for a kinematic body that leaves another no room, or tears a joint.
    pub crushed: bool,
    /// The greatest `numerical`, as a share of the energy in play.
    pub numerical: f64,
}

/// What is allowed: shares of the energy and momentum in play, and of a thickness.
struct Allowance {
    energy: f64,
    momentum: f64,
    overlap: f64,
}

const EXACT: Allowance = Allowance { energy: 1e-8, momentum: 1e-8, overlap: 1e-4 };
const LASTING: Allowance = Allowance { energy: 1e-4, momentum: 1e-4, overlap: 1e-3 };
const FEW_STEPPED: Allowance = Allowance { energy: 5e-3, momentum: 1e-3, overlap: 0.1 };
const ANY: Allowance = Allowance { energy: 2e-2, momentum: 1e-2, overlap: 0.25 };

/// The scene sets the bound. A run that claims to be exact, or free of fallbacks, is held to that claim as well.
fn allowance(world: &World, is_plain: bool) -> Allowance {
    match (world.is_exact(), world.fallbacks()) {
        (true, _) => EXACT,
        (false, 0) => LASTING,
        _ if is_plain => FEW_STEPPED,
        _ => ANY,
    }
}

/// Whether a body that is said to be crushed has a joint to hold it, or anything near it to be crushed against.
fn is_trapped(scene: &Value, world: &World, body: &str, kinematic: &str) -> bool {
    let (Some(body), Some(press)) = (world.find(body), world.find(kinematic)) else { return false };
    let others = world.query().without(body.id()).without(press.id());
    let reach = (body.velocity().norm() + press.velocity().norm() + world.gravity().norm() * world.dt()) * world.dt();
    let is_held = world.joints().any(|it| it.bodies().0 == Some(body.id()) || it.bodies().1 == body.id());
    // The pieces of one belt run different ways, so they can make a wedge by themselves.
    let is_nip = is_belt(scene, kinematic) && !press.shape().is_convex();
    is_held
        || is_nip
        || others.closest(&body.shape().at(body.pose())).is_some_and(|it| it.1.gap <= reach + body.shape().thickness())
}

fn is_belt(scene: &Value, name: &str) -> bool {
    scene["bodies"].as_array().into_iter().flatten().any(|it| it["name"] == name && it["surface_velocity"].is_array())
}

pub(super) fn vector(value: &Value) -> Vec3 {
    Vec3::from_fn(|i, _| value[i].as_f64().unwrap_or(0.0))
}

/// The length of the box along each periodic axis, and zero along any other.
pub(super) fn periods(world: &World) -> Vec3 {
    world.periodic().map(|ends| ends.map_or(0.0, |[low, high]| high - low)).into()
}

pub(super) fn load(scene: &Value) -> Result<(World, u64), String> {
    let loaded = Scene::from_json(&scene.to_string()).map_err(|fault| format!("refused: {fault}"))?;
    let (steps, mut world) = (loaded.steps(), loaded.into_world());
    world.set_checks(true);
    Ok((world, steps))
}

/// The record of a scene from [`super::scene`], or its first fault as "kind: details".
pub fn judge(scene: &Value) -> Result<Record, String> {
    // A random spring or damper may pass the stated limit on how fast it acts.
    if load(scene).is_err_and(|fault| fault.contains("is so great for its mass")) {
        return Ok(Record::default());
    }
    // Copies enter as steps begin, at places drawn along the world's axes, so runs are compared without them.
    let mut closed = scene.clone();
    closed["generators"] = json!([]);
    catch_unwind(AssertUnwindSafe(|| {
        symmetry::check(&closed).and_then(|()| invariance::check(&closed)).and_then(|()| run(scene))
    }))
    .unwrap_or_else(|_| Err("panic: see above".into()))
}

fn run(scene: &Value) -> Result<Record, String> {
    let ((mut world, steps), about) = (load(scene)?, &scene["metadata"]);
    let (centre, cage) = (vector(&about["centre"]), about["cage"].as_f64().unwrap_or(1.0));
    let mut twins = Twins::new(centre, about["scale"].as_f64().unwrap_or(1.0));
    let mass_of = |world: &World| world.bodies().map(|body| body.mass()).sum::<f64>();
    let mut mass = mass_of(&world);
    let walls = scene["bodies"].as_array().into_iter().flatten().filter(|body| body["metadata"] == "cage");
    let caged = walls.map(|wall| if wall["shape"]["type"] == "mesh" { 6 } else { 1 }).sum::<usize>()
        == 6 - 2 * world.periodic().iter().flatten().count();
    let (is_periodic, walled) =
        (periods(&world) != Vec3::zeros(), periods(&world).map(|period| f64::from(period == 0.0)));
    let (mut record, mut twin, saved_at) =
        (Record::default(), None, scene["name"].to_string().bytes().map(u64::from).sum::<u64>() % steps);
    let is_driven = world.bodies().any(|it| it.motion() == Motion::Kinematic);
    let may_jam = about["start"] != "loose" || is_driven;
    let mut most_bodies = world.moving_bodies().len();
    let (mut lowest, mut in_play) = (
        world.energy().current,
        world.energy().kinetic + world.energy().elastic + mass * world.gravity().norm() * cage,
    );

    for step in 0..steps {
        if step == saved_at {
            twin = Some(restored(&world)?);
        }
        match world.step() {
            Err(StepError::Crushed { body, kinematic, .. }) if is_trapped(scene, &world, &body, &kinematic) => {
                return Ok(Record { crushed: true, ..record });
            }
            Err(StepError::Torn { .. }) if is_driven => return Ok(Record { crushed: true, ..record }),
            Err(fault) => return Err(format!("stopped: {fault}")),
            Ok(()) => {}
        }
        if let Some(twin) = twin.as_mut().filter(|_| step < saved_at + 8) {
            OTHER_POOL.install(|| twin.step()).map_err(|fault| format!("resume: {fault}"))?;
            first_difference(&world, twin).map_or(Ok(()), |difference| Err(format!("resume: {difference}")))?;
        }
        (mass, most_bodies) = (mass.max(mass_of(&world)), most_bodies.max(world.moving_bodies().len()));
        let (energy, allowed) = (world.energy(), allowance(&world, !may_jam && most_bodies <= 3));
        in_play = in_play.max(mass * world.gravity().norm() * cage).max(energy.kinetic).max(energy.work_in.abs());
        let require = |holds: bool, kind: &str, details: &dyn Fn() -> String| {
            if holds {
                Ok(())
            } else {
                Err(format!("{kind}: step {}, {} fallbacks, {}", step + 1, world.fallbacks(), details()))
            }
        };
        // Rebounds that never end are cut short, which may take any energy. That is an error only if there was room.
        let numerical = energy.numerical + if may_jam { energy.excess_loss } else { 0.0 };
        let (own, slack) = (energy.current - energy.work_in, allowed.energy * in_play);
        require(own - lowest <= slack, "gain", &|| format!("{:.1e} of the energy", (own - lowest) / in_play))?;
        require(numerical.abs() <= slack, "ledger", &|| format!("{:.1e} of the energy", numerical / in_play))?;
        lowest = lowest.min(own);

        let (actual, expected) = (world.momentum(), world.expected_momentum());
        let (linear, scale) = (
            actual.linear - expected.linear,
            (2.0 * mass * in_play).sqrt() + mass * world.gravity().norm() * world.time(),
        );
        let angular = (actual.angular - expected.angular - centre.cross(&linear)) * f64::from(!is_periodic);
        let error = linear.norm().max(angular.norm() / (cage + 1e-6 * centre.norm()));
        require(error <= allowed.momentum * scale, "momentum", &|| format!("{:.1e} of the momentum", error / scale))?;

        let outside = world.bodies().find(|body| {
            caged
                && body.motion() == Motion::Dynamic
                && (body.position() - centre).component_mul(&walled).amax() >= cage
        });
        require(outside.is_none(), "escape", &|| format!("{outside:?}"))?;
        let overlap = twins.find_overlap(&world, allowed.overlap, |names| mutes(scene, names));
        require(overlap.is_none(), "overlap", &|| overlap.clone().unwrap_or_default())?;
        let strain = find_strain(scene, &world, allowed.overlap);
        require(strain.is_none(), "joint", &|| strain.clone().unwrap_or_default())?;
        let worst = record.numerical.max(numerical.abs() / (in_play + f64::MIN_POSITIVE));
        record = Record {
            impacts: world.impact_count(),
            exact: world.is_exact(),
            fell_back: world.fallbacks() > 0,
            crushed: false,
            numerical: worst,
        };
    }
    Ok(record)
}

fn restored(world: &World) -> Result<World, String> {
    let text = serde_json::to_string(&world.snapshot()).map_err(|fault| format!("resume: {fault}"))?;
    let snapshot = serde_json::from_str(&text).map_err(|fault| format!("resume: {fault}"))?;
    World::restore(snapshot).map_err(|fault| format!("resume: {fault}"))
}
