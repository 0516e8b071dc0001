//! What must not matter to a short run: the step, bodies far away, seams, and where a periodic box ends.
//! And what must: the accuracy.

use carom_geom::{Pose, Shape, Vec3};
use carom_sim::{Body, Motion, World};
use serde_json::{Value, json};

use super::generate::AXES;
use super::judge::{load, periods, vector};
use crate::random::Random;

pub(super) const STEPS: u64 = 6;
/// Each impact multiplies an error, so runs are compared for only this many.
const IMPACTS: u64 = 4;
/// More bodies than this may go by another scheduler, or in other slices, once some are added. That changes roundings.
const BODIES: usize = 28;

pub(super) fn check(scene: &Value) -> Result<(), String> {
    let ((world, steps), about) = (load(scene)?, &scene["metadata"]);
    let (steps, cage) = (steps.min(STEPS), about["cage"].as_f64().unwrap_or(1.0));
    let is_periodic = scene["periodic"].is_object();
    if !is_periodic {
        far_bodies(&world, steps, vector(&about["centre"]), cage)?;
    }
    // Between walls that fit exactly, rounding decides which is met first.
    if about["start"] == "wedged" {
        return Ok(());
    }
    shorter_steps(&world, steps, about["scale"].as_f64().unwrap_or(1.0))?;
    if is_periodic {
        other_faces(scene, &world, steps)?;
    }
    without_seams(scene, &world, steps)?;
    finer_accuracy(&world, steps, cage)
}

/// Takes some steps, and returns whether the run is still short enough to be compared.
pub(super) fn go_on(world: &mut World, steps: u64) -> bool {
    (0..steps).all(|_| world.step().is_ok() && world.fallbacks() == 0 && world.impact_count() <= IMPACTS)
}

fn greatest_distance(a: &World, b: &World) -> f64 {
    let (periods, pairs) = (periods(a), a.positions().iter().zip(b.positions()));
    let nearest =
        |length: f64, period: f64| if period > 0.0 { length - period * (length / period).round() } else { length };
    pairs.map(|(a, b)| (a - b).zip_map(&periods, nearest).norm()).fold(0.0, f64::max)
}

/// Whether a change in the velocities of a hundredth of the accuracy moves some body by more than two runs may differ.
/// Runs that are both within the accuracy then need not agree. A scene may lie exactly on a threshold, as when a corner
/// grazes a corner, so the change is tried both ways.
pub(super) fn is_chaotic(world: &World, steps: u64, scale: f64) -> bool {
    nudged(world, steps, scale).into_iter().any(|mut nudged| {
        let mut plain = world.clone();
        (0..steps).all(|_| plain.step().is_ok() && nudged.step().is_ok())
            && greatest_distance(&plain, &nudged) > 1e-3 * scale
    })
}

/// The world with that change, one way and the other.
pub(super) fn nudged(world: &World, steps: u64, scale: f64) -> [World; 2] {
    [0.01, -0.01].map(|share| nudged_by(world, steps, scale, share * world.accuracy()))
}

fn nudged_by(world: &World, steps: u64, scale: f64, nudge: f64) -> World {
    let (mut nudged, random) = (world.clone(), &mut Random::new(steps));
    for body in world.bodies().filter(|body| body.motion() == Motion::Dynamic) {
        let speed =
            body.velocity().norm() + (body.angular_velocity().norm() + (steps as f64 * world.dt()).recip()) * scale;
        let [linear, angular] = [speed, speed / scale].map(|it| random.direction() * (nudge * it));
        nudged
            .set_velocity(body.id(), body.velocity() + linear, body.angular_velocity() + angular)
            .expect("a dynamic body");
    }
    nudged
}

fn far_bodies(world: &World, steps: u64, centre: Vec3, cage: f64) -> Result<(), String> {
    let places = (0..6).map(|side| centre + Vec3::ith(side % 3, if side < 3 { 1e4 } else { -1e4 } * cage));
    let is_free =
        |place: &Vec3| world.query().overlapping(&Shape::sphere(8.0 * cage).at(Pose::from(*place))).is_empty();
    let Some(place) = places.into_iter().find(is_free).filter(|_| world.bodies().count() <= BODIES) else {
        return Ok(());
    };
    let (mut alone, mut accompanied) = (world.clone(), world.clone());
    for index in 0..3 {
        let body = Body::new(Shape::cuboid([cage; 3])).position(place + Vec3::x() * (1.001 * cage * f64::from(index)));
        let body = body.name(format!("far {index}")).velocity([-0.1 * cage / world.dt() * f64::from(index), 0.0, 0.0]);
        accompanied.add(body).map_err(|fault| format!("refused: {fault}"))?;
    }
    for step in 1..=steps {
        let distance = if alone.step().is_ok() && accompanied.step().is_ok() {
            greatest_distance(&alone, &accompanied)
        } else {
            break;
        };
        if distance > 0.0 {
            return Err(format!("far: step {step}, bodies far away moved one by {distance:.1e} m"));
        }
    }
    Ok(())
}

fn shorter_steps(world: &World, steps: u64, scale: f64) -> Result<(), String> {
    let (mut long, mut short) = (world.clone(), world.clone());
    short.set_dt(world.dt() / 4.0).map_err(|fault| format!("refused: {fault}"))?;
    for step in 1..=steps {
        let distance =
            if go_on(&mut long, 1) && go_on(&mut short, 4) { greatest_distance(&long, &short) } else { break };
        if distance > 1e-3 * scale && !is_chaotic(world, step, scale) {
            return Err(format!("step: step {step}, a quarter of `dt` moved a body by {:.1e} sizes", distance / scale));
        }
    }
    Ok(())
}

/// A flat floor of many pieces must act as a plane does.
fn without_seams(scene: &Value, world: &World, steps: u64) -> Result<(), String> {
    let mut plain = scene.clone();
    let deck = plain["bodies"].as_array_mut().into_iter().flatten().find(|body| body["metadata"] == "deck");
    let Some(deck) = deck else { return Ok(()) };
    deck["shape"] = json!({"type": "plane"});
    same_places(world, &plain, steps).map_err(|fault| format!("seams: {fault}"))
}

fn other_faces(scene: &Value, world: &World, steps: u64) -> Result<(), String> {
    let mut shifted = scene.clone();
    for (axis, ends) in AXES.into_iter().zip(world.periodic()) {
        if let Some([low, high]) = ends {
            shifted["periodic"][axis] = json!([low, high].map(|end| end + 0.375 * (high - low)));
        }
    }
    same_places(world, &shifted, steps).map_err(|fault| format!("faces: {fault}"))
}

fn same_places(world: &World, twin: &Value, steps: u64) -> Result<(), String> {
    let (mut one, (mut other, _), scale) =
        (world.clone(), load(twin)?, twin["metadata"]["scale"].as_f64().unwrap_or(1.0));
    for step in 1..=steps {
        let distance = if go_on(&mut one, 1) && go_on(&mut other, 1) { greatest_distance(&one, &other) } else { break };
        if distance > 1e-3 * scale && !is_chaotic(world, step, scale) {
            return Err(format!("step {step}, a body is {:.1e} sizes from its twin", distance / scale));
        }
    }
    Ok(())
}

fn finer_accuracy(world: &World, steps: u64, cage: f64) -> Result<(), String> {
    let ledger = |accuracy: f64| {
        let mut world = world.clone();
        (world.set_accuracy(accuracy).is_ok() && go_on(&mut world, steps)).then(|| world.energy())
    };
    let weight = world.bodies().map(|body| body.mass()).sum::<f64>() * world.gravity().norm();
    let in_play =
        world.energy().kinetic + world.energy().elastic + weight * cage + 1e-7 * world.energy().potential.abs();
    let (Some(rough), Some(fine)) = (ledger(1e-4), ledger(1e-8)) else { return Ok(()) };
    // A motor may bring all the energy that there is.
    let [rough, fine] = [rough.numerical, fine.numerical].map(|it| it.abs() / in_play.max(fine.work_in.abs()));
    if fine > (rough / 10.0).max(1e-7) {
        return Err(format!("accuracy: the error is {fine:.1e} at 1e-8 and {rough:.1e} at 1e-4"));
    }
    Ok(())
}
