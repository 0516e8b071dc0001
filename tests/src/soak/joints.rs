//! Random joints between a scene's bodies, and what they must hold to.

use carom_geom::Vec3;
use carom_sim::{JointKind, JointRef, Motion, World};
use serde_json::{Value, json};

use super::generate::{Maker, effort, list};
use super::judge::vector;
use crate::linkages::gap;

const TYPES: [&str; 10] = ["ball", "ball", "hinge", "hinge", "slider", "universal", "fixed", "rod", "rope", "spring"];

impl Maker {
    /// Joins most dynamic bodies to an earlier one, to an obstacle or to the world. Further joints close loops.
    pub(super) fn joints(&mut self) -> Vec<Value> {
        let (dynamic, others): (Vec<_>, Vec<_>) =
            (0..self.bodies.len()).partition(|&it| self.bodies[it]["mass"].is_number());
        let posts: Vec<_> = others.into_iter().filter(|&it| self.bodies[it]["metadata"].is_null()).collect();
        let loops = if dynamic.is_empty() || self.random.chance(0.6) { 0 } else { 1 + self.random.below(2) };
        let mut joints = Vec::new();
        for turn in 0..dynamic.len() + loops {
            let place = if turn < dynamic.len() { turn } else { self.random.below(dynamic.len()) };
            let first = match self.random.below(10) {
                0 => continue,
                1 if !posts.is_empty() => Some(posts[self.random.below(posts.len())]),
                4.. if place > 0 => Some(dynamic[self.random.below(place)]),
                _ => None,
            };
            let mut joint = self.joint(first, dynamic[place]);
            joint["name"] = json!(format!("j{}", joints.len()));
            joints.push(joint);
        }
        self.turn_rods_aside(&mut joints);
        let has_axis = |joint: &&Value| joint["type"] == "hinge" || joint["type"] == "slider";
        if let [first, second, ..] = joints.iter().filter(has_axis).collect::<Vec<_>>()[..]
            && self.random.chance(0.4)
        {
            let ratio = self.random.magnitude(0.3, 3.0) * self.unit_of(second) / self.unit_of(first);
            joints.push(
                json!({"type": "gear", "name": "gear", "joints": [first["name"], second["name"]], "ratio": ratio}),
            );
        }
        joints
    }

    /// A rod that passes through a pin between the same two bodies makes a taut straight line. That holds only to second
    /// order, so no finite force gives a motion that keeps both joints.
    fn turn_rods_aside(&mut self, joints: &mut [Value]) {
        let pins: Vec<_> = joints.iter().filter(|it| it["anchor"].is_array()).cloned().collect();
        for rod in joints.iter_mut().filter(|it| it["type"] == "rod") {
            let [from, to] = [0, 1].map(|end| vector(&rod["anchors"][end]));
            let is_on_line = |pin: &Value| {
                (vector(&pin["anchor"]) - from).cross(&(to - from).normalize()).norm() < 1e-6 * self.scale
            };
            if pins.iter().any(|pin| pin["bodies"] == rod["bodies"] && is_on_line(pin)) {
                rod["anchors"][1] = list(to + self.random.direction() * self.scale);
            }
        }
    }

    /// A radian for a hinge, and else the scene's unit of length.
    fn unit_of(&self, joint: &Value) -> f64 {
        if joint["type"] == "hinge" { 1.0 } else { self.scale }
    }

    /// It is often along an axis of the world, which makes loops redundant.
    fn some_axis(&mut self) -> Vec3 {
        if self.random.chance(0.5) { Vec3::ith(self.random.below(3), 1.0) } else { self.random.direction() }
    }

    fn joint(&mut self, first: Option<usize>, second: usize) -> Value {
        let pair = || first.into_iter().chain([second]).map(|body| &self.bodies[body]);
        let names: Vec<_> = pair().map(|body| body["name"].clone()).collect();
        let mass = pair().filter_map(|body| body["mass"].as_f64()).fold(f64::INFINITY, f64::min);
        let to = vector(&self.bodies[second]["position"]);
        let (kind, axis) = (TYPES[self.random.below(TYPES.len())], self.some_axis());
        // A rod along another joint's axis would hold only to second order, which takes an infinite force.
        let way = if kind == "rod" { self.random.direction() } else { self.some_axis() };
        let from = match first {
            Some(body) => vector(&self.bodies[body]["position"]),
            None => to + way * (self.scale * self.random.between(0.5, 2.0)),
        };
        let mut joint = json!({"type": kind, "bodies": names});
        let force = mass * (self.gravity + 10.0 * self.speed / self.duration);
        if ["ball", "hinge", "universal"].contains(&kind) {
            joint["anchor"] =
                list(from.lerp(&to, [0.0, 0.5, 1.0, self.random.between(0.0, 1.0)][self.random.below(4)]));
        }
        match kind {
            "ball" if self.random.chance(0.4) => {
                (joint["axis"], joint["cone_degrees"]) = (list(axis), json!(self.random.between(10.0, 120.0)));
            }
            "hinge" | "slider" => {
                joint["axis"] = list(axis);
                self.drive(&mut joint, mass, force);
            }
            "universal" => joint["axes"] = json!([list(axis), list(axis.cross(&self.random.direction()))]),
            "rod" | "rope" | "spring" => {
                let to = to + self.random.direction() * (0.1 * self.scale * f64::from(self.random.chance(0.5)));
                joint["anchors"] = json!([list(from), list(to)]);
                if kind != "rod" && self.random.chance(0.6) {
                    joint["length"] =
                        json!((to - from).norm() * self.random.between(if kind == "rope" { 1.0 } else { 0.5 }, 1.5));
                }
            }
            _ => {}
        }
        if kind == "spring" {
            self.spring(&mut joint, mass);
        }
        if kind == "rope" || joint.get("limits").or(joint.get("cone_degrees")).is_some() {
            joint["restitution"] = json!([0.0, 1.0, self.random.between(0.0, 1.0)][self.random.below(3)]);
        }
        let strengths = [
            ("break_force", force),
            ("break_torque", force * self.scale),
            ("break_impulse", mass * self.speed),
            ("break_angular_impulse", mass * self.speed * self.scale),
        ];
        let strength = strengths.get(self.random.below(20));
        if let Some(&(key, load)) = strength {
            joint[key] = effort(load * self.random.magnitude(0.3, 10.0));
        }
        // Bodies that have passed into each other would overlap when their joint broke.
        joint["collide"] = json!(strength.is_some() || self.random.chance(0.6));
        joint
    }

    fn drive(&mut self, joint: &mut Value, mass: f64, force: f64) {
        let unit = self.unit_of(joint);
        let lever = self.scale / unit;
        if self.random.chance(0.5) {
            let low = if self.random.chance(0.3) { 0.0 } else { self.random.between(-2.0, 0.0) };
            joint["limits"] = json!([low * unit, self.random.magnitude(0.05, 8.0) * unit]);
        }
        if self.random.chance(0.25) {
            joint["friction"] = effort(force * lever * self.random.magnitude(0.01, 3.0));
        }
        if self.random.chance(0.3) {
            let (speed, most) = (self.speed * self.random.between(-1.0, 1.0), force * self.random.magnitude(0.1, 10.0));
            joint["motor"] = json!({"speed": speed / lever, "max_effort": effort(most * lever)});
        }
        if self.random.chance(0.25) {
            self.spring(joint, mass * if joint["type"] == "hinge" { 0.002 * lever * lever } else { 1.0 });
            joint["target"] = json!(self.random.between(-1.0, 1.0) * unit);
        }
    }

    fn spring(&mut self, joint: &mut Value, inertia: f64) {
        let rate = self.random.magnitude(1.0, 100.0) / self.duration;
        joint["stiffness"] = effort(inertia * rate * rate);
        if self.random.chance(0.5) {
            joint["damping"] = effort(inertia * rate * self.random.magnitude(0.01, 3.0));
        }
    }
}

pub(super) fn joints_of(scene: &Value) -> &[Value] {
    scene["joints"].as_array().map_or(&[], Vec::as_slice)
}

/// Whether a joint keeps the bodies with these names from colliding.
pub(super) fn mutes(scene: &Value, [a, b]: [&str; 2]) -> bool {
    joints_of(scene)
        .iter()
        .any(|it| it["collide"] == false && (it["bodies"] == json!([a, b]) || it["bodies"] == json!([b, a])))
}

/// Describes a joint that is apart, past a limit or out of gear by more than this share of its smaller body's radius.
pub(super) fn find_strain(scene: &Value, world: &World, share: f64) -> Option<String> {
    let find = |name: &Value| world.find_joint(name.as_str()?).filter(|joint| !joint.is_broken());
    let radius = |joint: &JointRef| {
        let bodies = joint.bodies().0.into_iter().chain([joint.bodies().1]).filter_map(|id| world.body(id));
        let radii =
            bodies.filter(|it| it.motion() == Motion::Dynamic).map(|it| it.shape().radius_about(it.center_of_mass()));
        radii.fold(f64::INFINITY, f64::min)
    };
    // How far its position moves when its smaller body moves by a radius.
    let unit = |joint: &JointRef| if joint.kind() == JointKind::Slider { radius(joint) } else { 1.0 };
    joints_of(scene).iter().find_map(|described| {
        let joint = find(&described["name"])?;
        let number = |value: &Value, default: f64| value.as_f64().unwrap_or(default);
        let cone = number(&described["cone_degrees"], f64::INFINITY).to_radians();
        let (low, high) = (number(&described["limits"][0], f64::NEG_INFINITY), number(&described["limits"][1], cone));
        let past = (low - joint.position()).max(joint.position() - high) / unit(&joint);
        let slip = find(&described["joints"][0]).zip(find(&described["joints"][1])).map_or(0.0, |(first, second)| {
            let ratio = number(&described["ratio"], 1.0);
            (second.position() - ratio * first.position()).abs() / unit(&second).max(ratio.abs() * unit(&first))
        });
        let strains = [("apart", gap(&joint) / radius(&joint)), ("past its limit", past), ("out of gear", slip)];
        let (fault, amount) = strains.into_iter().find(|it| it.1 > share)?;
        Some(format!("{} is {fault} by {amount:.1e} radii", joint.name()))
    })
}
