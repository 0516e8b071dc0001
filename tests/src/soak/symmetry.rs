//! Moving, turning and rescaling a scene, and reversing the order of its bodies, must change it only as it should.

use carom::nalgebra::Quaternion;
use carom_geom::{Quat, Vec3, rotation};
use carom_sim::World;
use serde_json::{Value, json};

use super::generate::{list, quaternion};
use super::invariance::{STEPS, go_on, is_chaotic, nudged};
use super::joints::joints_of;
use super::judge::{load, vector};

/// Lengths are multiplied by this and times by its root, which leaves gravity as it is.
const GROWTH: f64 = 2.25;
/// Each impact multiplies rounding errors, so only this many are compared.
const IMPACTS: usize = 3;
const LENGTHS: [&str; 13] = [
    "radii",
    "top_radius",
    "radius",
    "length",
    "size",
    "points",
    "vertices",
    "heights",
    "cell",
    "position",
    "amplitude",
    "rolling_friction",
    "spinning_friction",
];

fn multiply(value: &mut Value, factor: f64) {
    match value {
        Value::Array(items) => items.iter_mut().for_each(|item| multiply(item, factor)),
        _ => *value = json!(value.as_f64().unwrap_or(0.0) * factor),
    }
}

fn rescale(value: &mut Value) {
    match value {
        Value::Array(items) => items.iter_mut().for_each(rescale),
        Value::Object(entries) => entries.iter_mut().for_each(|(key, entry)| match key.as_str() {
            "dt" | "duration" | "velocity" | "surface_velocity" => multiply(entry, GROWTH.sqrt()),
            "restitution" => {
                entry.as_array_mut().into_iter().flatten().for_each(|row| multiply(&mut row[0], GROWTH.sqrt()))
            }
            "angular_velocity" | "frequency" => multiply(entry, 1.0 / GROWTH.sqrt()),
            key if LENGTHS.contains(&key) => multiply(entry, GROWTH),
            _ => rescale(entry),
        }),
        _ => {}
    }
}

fn moved(mut scene: Value, turn: Quat, shift: Vec3) -> Value {
    let turned = |value: &Value| turn * vector(value);
    scene["gravity"] = list(turned(&scene["gravity"]));
    let bodies = scene["bodies"].as_array_mut().expect("a list of bodies");
    bodies.reverse();
    for body in bodies {
        let [w, x, y, z] = ["w", "x", "y", "z"].map(|key| body["orientation"][key].as_f64().unwrap_or(0.0));
        body["orientation"] = quaternion(turn * Quat::new_normalize(Quaternion::new(w, x, y, z)));
        body["position"] = list(turned(&body["position"]) + shift);
        for path in ["/velocity", "/angular_velocity", "/script/amplitude"] {
            if let Some(entry) = body.pointer_mut(path) {
                *entry = list(turned(entry));
            }
        }
    }
    for joint in scene.get_mut("joints").and_then(Value::as_array_mut).into_iter().flatten() {
        for path in ["/anchor", "/anchors/0", "/anchors/1", "/axis", "/axes/0", "/axes/1"] {
            if let Some(entry) = joint.pointer_mut(path) {
                *entry = list(turned(entry) + shift * f64::from(path.starts_with("/anchor")));
            }
        }
    }
    scene
}

/// Joints are never exact, so their bodies' places are compared in place of impacts.
fn compare_places(
    mut world: World,
    mut other: World,
    steps: u64,
    (turn, shift): (Quat, Vec3),
    scale: f64,
) -> Result<(), String> {
    let start = world.clone();
    for step in 1..=steps {
        if !(go_on(&mut world, 1) && go_on(&mut other, 1)) {
            break;
        }
        let pairs = world.positions().iter().zip(other.positions().iter().rev());
        let distance = pairs.map(|(one, other)| (turn * one + shift - other).norm() / scale).fold(0.0, f64::max);
        if distance > 1e-3 && !is_chaotic(&start, step, scale) {
            return Err(format!("symmetry: step {step}, turning the scene moved a body by {distance:.1e} sizes"));
        }
    }
    Ok(())
}

/// The time, the bodies' names and the impulse on the later name.
type Blow = (f64, [String; 2], Vec3);

/// Those while the run is exact.
fn first_impacts(mut world: World, steps: u64) -> Vec<Blow> {
    // A drain may have removed a body by the end of the step in which it is hit.
    let (mut impacts, names): (_, Vec<_>) = (Vec::new(), world.bodies().map(|body| body.name().to_owned()).collect());
    while impacts.len() < IMPACTS && world.steps() < steps && world.step().is_ok() && world.is_exact() {
        impacts.extend(world.impacts().iter().map(|impact| {
            let [a, b] = [impact.a, impact.b].map(|id| names[id.index()].clone());
            if a < b { (impact.time, [a, b], impact.impulse) } else { (impact.time, [b, a], -impact.impulse) }
        }));
    }
    impacts.truncate(IMPACTS);
    impacts
}

pub(super) fn check(scene: &Value) -> Result<(), String> {
    // A periodic box cannot be turned.
    if scene["periodic"].is_object() {
        return Ok(());
    }
    let about = &scene["metadata"];
    let (turn, cage) = (rotation(Vec3::new(0.3, -1.1, 0.7)), about["cage"].as_f64().unwrap_or(1.0));
    let (mut other, shift, is_joined) = (scene.clone(), Vec3::new(3.0, -5.0, 2.0) * cage, !joints_of(scene).is_empty());
    if !is_joined {
        rescale(&mut other);
    }
    let ((world, steps), (other, _)) = (load(scene)?, load(&moved(other, turn, shift))?);
    // A corner on a corner has no one normal.
    let on_tips = about["start"] != "loose" && !is_joined && scene["bodies"].to_string().contains("hull");
    // Far from the origin, rounding alone tilts a face by more than the engine takes for flat.
    // And between walls that fit exactly, rounding decides which is met first.
    if vector(&about["centre"]).norm() > 1e3 * cage || about["start"] == "wedged" || on_tips {
        return Ok(());
    }
    let scale = about["scale"].as_f64().unwrap_or(1.0);
    if is_joined {
        return compare_places(world, other, steps.min(STEPS), (turn, shift), scale);
    }
    let (duration, impacts) = (steps as f64 * world.dt(), first_impacts(world.clone(), steps));
    let undo = |(time, names, impulse): Blow| (time / GROWTH.sqrt(), names, turn.inverse() * impulse / GROWTH.sqrt());
    let others: Vec<_> = first_impacts(other, steps).into_iter().map(undo).collect();
    let Some(index) = first_unlike(&impacts, &others, duration) else { return Ok(()) };
    // A graze, or an edge that meets an edge end on, is decided by rounding.
    let is_on_threshold = nudged(&world, steps, scale)
        .into_iter()
        .any(|it| first_unlike(&impacts, &first_impacts(it, steps), duration).is_some_and(|it| it <= index));
    if is_on_threshold { Ok(()) } else { Err(format!("symmetry: {:?} became {:?}", impacts[index], others[index])) }
}

fn first_unlike(impacts: &[Blow], others: &[Blow], duration: f64) -> Option<usize> {
    (0..impacts.len().min(others.len()).min(IMPACTS - 1)).find(|&index| {
        let ((time, names, impulse), (other_time, other_names, other_impulse)) = (&impacts[index], &others[index]);
        let is_now = |other: f64| (other - time).abs() <= 1e-6 * duration;
        // The list may end among the impacts of one instant, which have no order.
        let is_alone = impacts.iter().filter(|it| is_now(it.0)).count() == 1;
        let error = (other_impulse - impulse).norm() / impulse.norm();
        is_alone && (other_names != names || !is_now(*other_time) || error > 1e-4)
    })
}
