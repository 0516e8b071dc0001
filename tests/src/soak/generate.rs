//! A whole scene from a seed. Shapes are drawn in units of the scene's scale.

use carom_geom::{Quat, Vec3, rotation};
use serde_json::{Value, json};

use crate::bodies::lattice;
use crate::random::Random;

/// Half the edge of the cage, in units.
pub(super) const CAGE: f64 = 4.0;
pub(super) const AXES: [&str; 3] = ["x", "y", "z"];
const STARTS: [&str; 12] = [
    "loose", "loose", "loose", "stacked", "in a row", "wedged", "tower", "seams", "joined", "joined", "joined",
    "joined",
];

pub(super) fn list(vector: Vec3) -> Value {
    json!([vector.x, vector.y, vector.z])
}

/// A force or its like, within the range that a scene file takes.
pub(super) fn effort(value: f64) -> Value {
    json!(value.clamp(1e-12, 1e12))
}

pub(super) fn quaternion(q: Quat) -> Value {
    json!({"w": q.w, "x": q.i, "y": q.j, "z": q.k})
}

pub(super) struct Maker {
    pub random: Random,
    /// Metres in a unit.
    pub scale: f64,
    origin: Vec3,
    pub bodies: Vec<Value>,
    /// Balls around what has been placed, in units.
    pub taken: Vec<(Vec3, f64)>,
    /// The ratio of the greatest mass to the least, and the greatest speed and spin.
    mass_ratio: f64,
    pub speed: f64,
    spin: f64,
    pub gravity: f64,
    pub duration: f64,
}

/// A scene in the file format.
pub fn scene(seed: u64) -> Value {
    let mut random = Random::new(seed);
    let scale = if random.chance(0.4) { 1.0 } else { random.magnitude(1e-4, 1e3) };
    let dt = if random.chance(0.5) { 1.0 / 60.0 } else { random.magnitude(1e-3, 1.0) };
    // A run covers a bounded number of crossings of the cage, and of falls through it.
    let steps = 4 + random.below(60);
    let duration = steps as f64 * dt;
    let gravity = if random.chance(0.3) { 0.0 } else { f64::min(9.81, 2e3 * scale / (duration * duration)) };
    let fastest = f64::min(1e3, 300.0 * scale / duration);
    let speed = fastest * random.magnitude(1e-3, 1.0);
    let spin = if random.chance(0.1) { 300.0 / duration } else { speed / scale };
    let origin =
        if random.chance(0.15) { random.direction() * (scale * random.magnitude(1e2, 1e6)) } else { Vec3::zeros() };
    let mass_ratio = if random.chance(0.6) { 3.0 } else { random.magnitude(1.0, 1e6) };
    let mut maker = Maker {
        random,
        scale,
        origin,
        bodies: Vec::new(),
        taken: Vec::new(),
        mass_ratio,
        speed,
        spin,
        gravity,
        duration,
    };

    // Crowds are slow, so only two scenes in five hundred are.
    let crowd = [(98, "heap"), (99, "gas")].into_iter().find(|it| it.0 == seed % 500).map(|it| it.1);
    let start = crowd.unwrap_or(STARTS[maker.random.below(STARTS.len())]);
    let is_periodic = start != "seams" && maker.random.chance(0.15);
    let repeats = [0.8, 0.6, 0.3].map(|chance| is_periodic && maker.random.chance(chance));
    let walls = maker.random.below(if is_periodic { 3 } else { 4 });
    maker.cage(if start == "gas" { walls % 2 } else { walls }, repeats);
    match start {
        "stacked" => maker.chain(2),
        "in a row" => maker.chain(0),
        "wedged" => maker.wedge(),
        "tower" => maker.tower(),
        "seams" => maker.seams(),
        _ => {}
    }
    if start != "gas" && start != "seams" {
        (0..maker.random.below(3)).for_each(|_| maker.obstacle(duration));
    }
    match start {
        "heap" => maker.crowd(6, false),
        "gas" => maker.crowd(4, true),
        "seams" => {}
        _ => (0..1 + maker.random.below(5)).for_each(|_| maker.loose_body()),
    }
    let joints = if start == "joined" { maker.joints() } else { Vec::new() };
    maker.extras(joints.is_empty());
    let mut scene = json!({
        "name": format!("Random scene {seed}"),
        "metadata": {"start": start, "scale": scale, "centre": list(origin), "cage": CAGE * scale},
        "gravity": [0.0, 0.0, -gravity], "dt": dt, "duration": duration,
        "material": maker.material(), "bodies": maker.bodies, "joints": joints,
    });
    for axis in (0..3).filter(|&axis| repeats[axis]) {
        scene["periodic"][AXES[axis]] = json!([-CAGE, CAGE].map(|end| origin[axis] + end * scale));
    }
    if crowd.is_none() && maker.random.chance(0.1) {
        scene["generators"] = json!([maker.stream()]);
    }
    scene
}

impl Maker {
    fn material(&mut self) -> Value {
        let mut unit = |most: f64| {
            [0.0, most, self.random.between(0.0, most), self.random.between(0.0, most)][self.random.below(4)]
        };
        let mut material = json!({"restitution": unit(1.0), "friction": unit(1.2)});
        if self.random.chance(0.1) {
            material["rolling_friction"] = json!(0.02 * self.scale);
            material["spinning_friction"] = json!(0.02 * self.scale);
        }
        if self.random.chance(0.1) {
            material["tangential_restitution"] = json!(self.random.between(0.0, 1.5).min(1.0));
        }
        if self.random.chance(0.1) {
            material["restitution"] =
                json!([0.1, 1.0].map(|share| [share * self.speed, self.random.between(0.0, 1.0)]));
        }
        material
    }

    /// Now and then, belts, drag, or a sensor. It is a drain only if `may_drain`.
    fn extras(&mut self, may_drain: bool) {
        let [has_belts, has_drag, has_sensor] = [0; 3].map(|_| self.random.chance(0.1));
        for body in self.bodies.iter_mut().filter(|body| has_belts || (has_drag && body["mass"].is_number())) {
            let [rate, turning] = [0; 2].map(|_| self.random.magnitude(0.1, 30.0) / self.duration);
            match body["mass"].as_f64().filter(|_| self.random.chance(0.7)) {
                Some(mass) if has_drag => {
                    let (key, value) = [("linear", rate), ("quadratic", rate * self.duration / (30.0 * self.scale))]
                        [self.random.below(2)];
                    body["drag"] = json!({key: effort(mass * value), "angular": (0.01 * mass * self.scale * self.scale * turning).min(1e12)});
                }
                None if body["mass"].is_null() && self.random.chance(0.6) => {
                    body["surface_velocity"] = list(self.random.direction() * self.speed);
                }
                _ => {}
            }
        }
        if has_sensor {
            let (shape, removes) = (self.solid(1.5), may_drain && self.random.chance(0.5));
            let (place, orientation) = (self.random.direction() * 2.0, self.some_orientation());
            let sensor = self.place(shape, place, orientation);
            (sensor["sensor"], sensor["removes"]) = (json!(true), json!(removes));
        }
    }

    /// Up to a dozen copies of a solid, which enter at one spot or anywhere in the cage. They may have to wait for room.
    fn stream(&mut self) -> Value {
        let (half, count) = (self.random.magnitude(0.2, 0.6), 2 + self.random.below(11));
        let (start, stop) = (self.random.between(0.0, 0.3), self.random.between(0.4, 1.0));
        let body = json!({
            "name": "copy", "shape": self.solid(half), "mass": self.scale.powf(3.0),
            "velocity": list(self.random.direction() * self.speed),
        });
        let mut stream = json!({
            "body": body, "random": {"orientation": self.random.chance(0.7), "angular_velocity": self.spin / 3.0},
            "start": start * self.duration, "stop": stop * self.duration,
            "rate": count as f64 / ((stop - start) * self.duration),
        });
        match self.free_place(1.75 * half).filter(|_| self.random.chance(0.5)) {
            Some(place) => stream["body"]["position"] = list(self.origin + place * self.scale),
            None => {
                let [min, max] = [-CAGE, CAGE].map(|end| list(self.origin.add_scalar(end * self.scale)));
                stream["fill"] = json!({"min": min, "max": max});
            }
        }
        stream
    }

    pub(super) fn place(&mut self, shape: Value, position: Vec3, orientation: Quat) -> &mut Value {
        let (name, position) = (format!("b{}", self.bodies.len()), list(self.origin + position * self.scale));
        self.bodies
            .push(json!({"name": name, "shape": shape, "position": position, "orientation": quaternion(orientation)}));
        self.bodies.last_mut().expect("one was just added")
    }

    /// Planes, thin boxes, rectangles or a mesh, all with their inner faces on the same cube. There are none across an
    /// axis that `repeats`.
    fn cage(&mut self, kind: usize, repeats: [bool; 3]) {
        let edge = 2.0 * CAGE * self.scale;
        if kind == 3 {
            let vertices: Vec<Value> =
                (0..8).map(|i| list(Vec3::from([4, 2, 1].map(|bit| f64::from(i & bit != 0) - 0.5)) * edge)).collect();
            let quads = [[0, 1, 3, 2], [4, 6, 7, 5], [0, 4, 5, 1], [2, 3, 7, 6], [0, 2, 6, 4], [1, 5, 7, 3]];
            let triangles: Vec<_> = quads.iter().flat_map(|&[a, b, c, d]| [[a, b, c], [a, c, d]]).collect();
            self.place(
                json!({"type": "mesh", "vertices": vertices, "triangles": triangles}),
                Vec3::zeros(),
                Quat::identity(),
            )["metadata"] = json!("cage");
            return;
        }
        for (axis, sign) in
            (0..6).map(|side| (side / 2, if side % 2 == 0 { 1.0 } else { -1.0 })).filter(|it| !repeats[it.0])
        {
            let (inward, quarter) = (Vec3::ith(axis, sign), std::f64::consts::FRAC_PI_2);
            let upright = [rotation(Vec3::y() * quarter), rotation(Vec3::x() * quarter), Quat::identity()][axis];
            let (shape, back, orientation) = match kind {
                0 => (json!({"type": "plane", "normal": list(inward)}), 0.0, Quat::identity()),
                1 => (
                    json!({"type": "box", "size": list(Vec3::repeat(edge) - Vec3::ith(axis, edge - 0.002 * self.scale))}),
                    0.001,
                    Quat::identity(),
                ),
                _ => (json!({"type": "rectangle", "size": [edge, edge]}), 0.0, upright),
            };
            let wall = self.place(shape, -inward * (CAGE + back), orientation);
            (wall["motion"], wall["metadata"]) = (json!("static"), json!("cage"));
        }
    }

    /// A solid that reaches exactly `half` up and down its z axis, and no more than 1.75 times that in any direction.
    fn solid(&mut self, half: f64) -> Value {
        let (half, random) = (half * self.scale, &mut self.random);
        let [a, b] = [0; 2].map(|_| half * if random.chance(0.3) { 1.0 } else { random.between(0.2, 1.0) });
        match random.below(10) {
            9 => {
                // A prism on a star of three points.
                let corner = |k: usize| {
                    let (sin, cos) = (k as f64 * std::f64::consts::FRAC_PI_3).sin_cos();
                    Vec3::new(a * cos, b * sin, 0.0) * [1.0, 0.35][k % 2] + Vec3::z() * [-half, half][k / 6]
                };
                let sides = (0..6).flat_map(|k| [[k, (k + 1) % 6, k + 6], [(k + 1) % 6, (k + 1) % 6 + 6, k + 6]]);
                let ends = [0, 6]
                    .into_iter()
                    .flat_map(|first| [[1, 3, 5], [5, 0, 1], [1, 2, 3], [3, 4, 5]].map(|it| it.map(|k| k + first)));
                let (vertices, triangles): (Vec<_>, Vec<_>) =
                    ((0..12).map(corner).map(list).collect(), sides.chain(ends).collect());
                json!({"type": "mesh", "vertices": vertices, "triangles": triangles})
            }
            0 | 1 => json!({"type": "sphere", "radius": half}),
            2 => json!({"type": "box", "size": [2.0 * a, 2.0 * b, 2.0 * half]}),
            3 => json!({"type": "capsule", "radius": 0.8 * a, "length": 2.0 * (half - 0.8 * a)}),
            4 => json!({"type": "cylinder", "radius": a, "length": 2.0 * half}),
            7 => json!({"type": "cone", "radius": a, "top_radius": b / 2.0, "length": 2.0 * half}),
            8 => json!({"type": "ellipsoid", "radii": [a, b, half]}),
            5 => {
                let poles = (0..6).map(|i| Vec3::ith(i / 2, [a, b, half][i / 2] * if i % 2 == 0 { 1.0 } else { -1.0 }));
                let others: Vec<Vec3> = (0..random.below(10))
                    .map(|_| random.direction().component_mul(&Vec3::new(a, b, 0.9 * half)))
                    .collect();
                json!({"type": "hull", "points": poles.chain(others).map(list).collect::<Vec<_>>()})
            }
            _ => json!({"type": "compound", "parts": [
                {"shape": {"type": "box", "size": [2.0 * a, 2.0 * b, half]}, "position": [0.0, 0.0, -half / 2.0]},
                {"shape": {"type": "sphere", "radius": half / 2.0}, "position": [0.0, 0.0, half / 2.0]},
            ]}),
        }
    }

    fn surface(&mut self, half: f64) -> Value {
        let (half, random) = (half * self.scale, &mut self.random);
        let points: Vec<Value> = (0..5).map(|_| list(random.direction() * half)).collect();
        let open: &[&str] = [&["top"][..], &["bottom"], &[], &["top", "bottom"]][random.below(4)];
        match random.below(10) {
            6 => json!({"type": "sphere", "radius": half, "hollow": true, "open": open[..open.len().min(1)]}),
            7 => json!({"type": "cylinder", "radius": half, "length": half, "hollow": true, "open": open}),
            8 => {
                json!({"type": "cone", "radius": 0.3 * half, "top_radius": half, "length": half, "hollow": true, "open": open})
            }
            9 => json!({"type": "box", "size": [2.0 * half, 1.5 * half, half], "hollow": true, "open": open}),
            0 => json!({"type": "point"}),
            1 => json!({"type": "segment", "points": points[..2]}),
            2 => json!({"type": "triangle", "points": points[..3]}),
            3 => json!({"type": "rectangle", "size": [2.0 * half, half]}),
            4 => json!({"type": "mesh", "vertices": points, "triangles": [[0, 1, 2], [1, 2, 3], [2, 3, 4]]}),
            _ => {
                let heights = [0; 4].map(|_| [0; 4].map(|_| random.between(-0.2, 0.2) * half));
                json!({"type": "heightfield", "heights": heights, "cell": [0.4 * half, 0.4 * half]})
            }
        }
    }

    fn dynamic(&mut self, half: f64, position: Vec3, orientation: Quat, moving: bool) {
        let shape = self.solid(half);
        let mass = self.scale.powf(3.0)
            * if self.random.chance(0.5) { 1.0 } else { self.mass_ratio.powf(self.random.between(0.5, 1.0)) };
        let velocity =
            if self.random.chance(0.2) { Vec3::ith(self.random.below(3), -1.0) } else { self.random.direction() }
                * self.speed;
        let spin = self.random.direction() * (self.spin * f64::from(self.random.chance(0.6)));
        let material = self.random.chance(0.2).then(|| self.material());
        self.taken.push((position, 1.75 * half));
        let body = self.place(shape, position, orientation);
        body["mass"] = json!(mass);
        if moving {
            (body["velocity"], body["angular_velocity"]) = (list(velocity), list(spin));
        }
        if let Some(material) = material {
            body["material"] = material;
        }
    }

    /// Bodies in line along an axis, from the wall on, each exactly touching the next.
    fn chain(&mut self, axis: usize) {
        let halves: Vec<f64> =
            (0..2 + self.random.below(4)).map(|_| [0.25, 0.5, 0.625][self.random.below(3)]).collect();
        self.line_up(axis, &halves);
    }

    /// Bodies that exactly fill the cage from wall to wall.
    fn wedge(&mut self) {
        let halves: &[f64] = [&[1.0; 4][..], &[2.0, 2.0], &[1.5, 1.0, 1.5]][self.random.below(3)];
        let axis = 2 * self.random.below(2);
        self.line_up(axis, halves);
    }

    fn line_up(&mut self, axis: usize, halves: &[f64]) {
        let orientation = if axis == 0 { rotation(Vec3::y() * std::f64::consts::FRAC_PI_2) } else { Quat::identity() };
        let mut reached = -CAGE;
        for &half in halves {
            let moving = self.random.chance(0.2);
            self.dynamic(half, Vec3::ith(axis, reached + half), orientation, moving);
            reached += 2.0 * half;
        }
    }

    /// A place where a ball of this radius is clear of everything.
    fn free_place(&mut self, radius: f64) -> Option<Vec3> {
        (0..30).find_map(|_| {
            let place = Vec3::from_fn(|_, _| self.random.between(radius - CAGE, CAGE - radius));
            self.taken.iter().all(|(centre, other)| (place - centre).norm() > radius + other).then_some(place)
        })
    }

    fn some_orientation(&mut self) -> Quat {
        if self.random.chance(0.25) { Quat::identity() } else { self.random.orientation() }
    }

    fn loose_body(&mut self) {
        let half = self.random.magnitude(0.1, 1.2);
        if let Some(place) = self.free_place(1.75 * half) {
            let orientation = self.some_orientation();
            self.dynamic(half, place, orientation, true);
        }
    }

    /// A body in each free cell of a lattice with this many to a side.
    fn crowd(&mut self, side: usize, spheres: bool) {
        (self.speed, self.spin) = (self.speed / 10.0, self.spin / 10.0);
        let (spacing, obstacles) = (2.0 * CAGE / side as f64, self.taken.clone());
        for place in lattice(side, spacing).map(|place| place.add_scalar(-CAGE)) {
            let (half, orientation) = (spacing * self.random.between(0.2, 0.28), self.random.orientation());
            if obstacles.iter().all(|(centre, radius)| (place - centre).norm() > radius + 1.75 * half) {
                self.dynamic(half, place, orientation, true);
                if let Some(body) = self.bodies.last_mut().filter(|_| spheres) {
                    body["shape"] = json!({"type": "sphere", "radius": half * self.scale});
                }
            }
        }
    }

    fn obstacle(&mut self, duration: f64) {
        let half = self.random.between(0.5, 1.5);
        let Some(place) = self.free_place(2.0 * half) else { return };
        let shape = if self.random.chance(0.5) { self.solid(half) } else { self.surface(half) };
        let (orientation, way, kind) = (self.some_orientation(), self.random.direction(), self.random.below(8));
        let (amplitude, rate) = (0.2 * half * self.scale, self.random.between(1.0, 10.0) / duration);
        self.taken.push((place, 2.0 * half));
        let body = self.place(shape, place, orientation);
        body["motion"] = json!(if kind < 2 { "kinematic" } else { "static" });
        match kind {
            0 => body["angular_velocity"] = list(way * rate),
            1 => body["script"] = json!({"type": "sinusoid", "frequency": rate, "amplitude": list(way * amplitude)}),
            _ => {}
        }
    }
}
