//! Random scenes, and the laws that every one of them must keep.

mod generate;
mod invariance;
mod joints;
mod judge;
mod overlap;
mod starts;
mod symmetry;

pub use generate::scene;
pub use judge::{Record, judge};
use serde_json::Value;

/// The first word of a fault, which names its kind.
pub fn kind(fault: &str) -> &str {
    fault.split(':').next().unwrap_or_default()
}

/// The keys of a body, a joint or a material that a scene can do without.
const OPTIONAL: [&str; 17] = [
    "drag",
    "surface_velocity",
    "material",
    "angular_velocity",
    "velocity",
    "motor",
    "friction",
    "damping",
    "target",
    "limits",
    "break_force",
    "break_torque",
    "break_impulse",
    "break_angular_impulse",
    "tangential_restitution",
    "rolling_friction",
    "spinning_friction",
];

/// Leaves out bodies, joints and keys for as long as the scene still shows this kind of fault, within a number of trials.
pub fn shrink(mut scene: Value, fault: &str, trials: usize) -> Value {
    let mut trials = 0..trials;
    let mut attempt = |scene: &mut Value, smaller: Value| {
        if trials.next().is_some() && judge(&smaller).is_err_and(|found| kind(&found) == kind(fault)) {
            *scene = smaller;
        }
    };
    let places = |scene: &Value, list: &str| (0..scene[list].as_array().map_or(0, Vec::len)).rev();
    for list in ["generators", "joints", "bodies"] {
        for index in places(&scene, list) {
            let mut smaller = scene.clone();
            let removed = smaller[list].as_array_mut().map(|items| items.remove(index)).unwrap_or_default();
            // Without the cage a body may leave it, or the end of a seamed floor.
            if !(removed["metadata"] == "cage" && ["escape", "seams"].contains(&kind(fault))) {
                attempt(&mut scene, smaller);
            }
        }
    }
    let items =
        ["joints", "bodies"].into_iter().flat_map(|list| places(&scene, list).map(move |it| format!("/{list}/{it}")));
    for path in items.chain(["/material".into()]).collect::<Vec<_>>() {
        for key in OPTIONAL {
            let mut smaller = scene.clone();
            if smaller.pointer_mut(&path).and_then(Value::as_object_mut).and_then(|it| it.remove(key)).is_some() {
                attempt(&mut scene, smaller);
            }
        }
    }
    scene
}
