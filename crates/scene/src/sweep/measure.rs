//! One run of a sweep, and the columns that it fills.

use carom_geom::Vec3;
use carom_sim::{BodyId, BodyRef, JointRef, StepError, World};

use super::{Cell, Plan};
use crate::{Gauge, Scene};

const SCENE_COLUMNS: [&str; 11] = [
    "time",
    "at_rest",
    "impacts",
    "fallbacks",
    "max_penetration",
    "initial",
    "final",
    "impact_loss",
    "friction_loss",
    "work_in",
    "numerical",
];
/// For a box with three periodic axes.
const BULK_COLUMNS: [&str; 3] = ["pressure", "temperature", "packing_fraction"];
/// For a scene with streams, summed over them.
const STREAM_COLUMNS: [&str; 2] = ["entered", "waiting"];
/// What follows the state of each body.
const END_COLUMNS: [&str; 2] = ["up", "impacts"];
const PEAK_COLUMNS: [&str; 2] = ["max_impulse", "max_impact_speed"];

/// The names of the numbers in [`state`].
pub const STATE_COLUMNS: [&str; 13] = ["x", "y", "z", "qw", "qx", "qy", "qz", "vx", "vy", "vz", "wx", "wy", "wz"];

/// The names of a body's crossings of a periodic box.
pub const IMAGE_COLUMNS: [&str; 3] = ["ix", "iy", "iz"];
/// The names of the numbers in [`joint_state`].
pub const JOINT_COLUMNS: [&str; 8] = ["position", "speed", "fx", "fy", "fz", "tx", "ty", "tz"];

/// A body's position, orientation, velocity and angular velocity, as tables list them.
pub fn state(body: &BodyRef) -> [f64; 13] {
    let (p, q, v, w) = (body.position(), body.orientation(), body.velocity(), body.angular_velocity());
    [p.x, p.y, p.z, q.w, q.i, q.j, q.k, v.x, v.y, v.z, w.x, w.y, w.z]
}

/// A joint's position, speed, force and torque, as tables list them.
pub fn joint_state(joint: &JointRef) -> [f64; 8] {
    let (f, t) = (joint.force(), joint.torque());
    [joint.position(), joint.speed(), f.x, f.y, f.z, t.x, t.y, t.z]
}

pub(super) fn columns(plan: &Plan) -> Vec<String> {
    let mut columns = SCENE_COLUMNS.map(String::from).to_vec();
    if plan.periodic_axes == 3 {
        columns.extend(BULK_COLUMNS.map(String::from));
    }
    if plan.has_streams {
        columns.extend(STREAM_COLUMNS.map(String::from));
    }
    let groups = [
        (&plan.bodies, [&STATE_COLUMNS[..], &END_COLUMNS].concat()),
        (&plan.bodies, PEAK_COLUMNS.into()),
        (&plan.bodies, if plan.periodic_axes > 0 { IMAGE_COLUMNS.into() } else { Vec::new() }),
        (&plan.joints, [&JOINT_COLUMNS[..], &["broken"]].concat()),
    ];
    for (names, group) in groups {
        columns.extend(names.iter().flat_map(|name| group.iter().map(move |column| format!("{name}.{column}"))));
    }
    columns
}

/// The impacts of one body so far.
#[derive(Default)]
struct Blows {
    /// A swept count can leave it out, and a stream's copy enters later.
    body: Option<BodyId>,
    count: u64,
    impulse: f64,
    speed: f64,
}

impl Blows {
    /// Adds those of the last step.
    fn add(&mut self, world: &World, name: &str) {
        self.body = self.body.or_else(|| Some(world.find(name)?.id()));
        for impact in world.impacts().iter().filter(|impact| [Some(impact.a), Some(impact.b)].contains(&self.body)) {
            self.count += 1;
            // At a hinge's limit the speed is in other units.
            if impact.joint.is_none() {
                self.impulse = self.impulse.max(impact.impulse.norm());
                self.speed = self.speed.max(impact.approach_speed);
            }
        }
    }
}

/// The cells of [`columns`], or `None` if the run was stopped.
pub(super) fn run(scene: Scene, plan: &Plan, stop: impl Fn() -> bool) -> Result<Option<Vec<Cell>>, StepError> {
    let steps = scene.steps();
    let mut world = scene.into_world();
    let watch = |name: &String| Blows { body: world.find(name).map(|it| it.id()), ..Blows::default() };
    let mut watched: Vec<_> = plan.bodies.iter().map(watch).collect();
    for _ in 0..steps {
        if stop() {
            return Ok(None);
        }
        world.step()?;
        watched.iter_mut().zip(&plan.bodies).for_each(|(blows, name)| blows.add(&world, name));
        if plan.until_rest && world.is_at_rest() {
            break;
        }
    }
    let mut cells = scene_cells(&world);
    if plan.periodic_axes == 3 {
        let bulk = Gauge::default().read(&world);
        cells.extend(
            [bulk.pressure(), bulk.temperature, bulk.packing_fraction].map(|it| it.map_or(Cell::Empty, Cell::Number)),
        );
    }
    if plan.has_streams {
        let waiting = (0..world.streams().len()).filter_map(|stream| world.waiting_copies(stream)).sum();
        cells.extend([world.streams().iter().map(|it| it.entered()).sum(), waiting].map(Cell::Count));
    }
    for blows in &watched {
        match blows.body.and_then(|body| world.body(body)) {
            Some(body) => cells.extend(state(&body).map(Cell::Number).into_iter().chain([up(&body)])),
            None => cells.resize(cells.len() + STATE_COLUMNS.len() + 1, Cell::Empty),
        }
        cells.push(blows.body.map_or(Cell::Empty, |_| Cell::Count(blows.count)));
    }
    let peaks = |it: Blows| [it.impulse, it.speed].map(|peak| it.body.map_or(Cell::Empty, |_| Cell::Number(peak)));
    cells.extend(watched.into_iter().flat_map(peaks));
    for name in plan.bodies.iter().filter(|_| plan.periodic_axes > 0) {
        let image = world.find(name).map(|body| body.image());
        cells.extend([0, 1, 2].map(|axis| image.map_or(Cell::Empty, |image| Cell::Number(image[axis].into()))));
    }
    for name in &plan.joints {
        match world.find_joint(name) {
            Some(it) => {
                cells.extend(joint_state(&it).map(Cell::Number).into_iter().chain([Cell::Flag(it.is_broken())]))
            }
            None => cells.resize(cells.len() + JOINT_COLUMNS.len() + 1, Cell::Empty),
        }
    }
    Ok(Some(cells))
}

fn scene_cells(world: &World) -> Vec<Cell> {
    let e = world.energy();
    let counts = [Cell::Flag(world.is_at_rest()), Cell::Count(world.impact_count()), Cell::Count(world.fallbacks())];
    let sizes = [world.max_penetration(), e.initial, e.current, e.impact_loss, e.friction_loss, e.work_in, e.numerical];
    std::iter::once(Cell::Number(world.time())).chain(counts).chain(sizes.map(Cell::Number)).collect()
}

/// The body's own axis that points most nearly up, such as `z+`: a die's top face.
fn up(body: &BodyRef) -> Cell {
    let local = body.orientation().inverse_transform_vector(&Vec3::z());
    let axis = local.iamax();
    Cell::Text(format!("{}{}", ["x", "y", "z"][axis], if local[axis] < 0.0 { '-' } else { '+' }))
}
