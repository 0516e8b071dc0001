//! One run of a sweep, and the columns that it fills.

use carom::{BodyRef, Scene, StepError, Vec3, World};

use crate::cli::run::{STATE_COLUMNS, moving, state};
use crate::cli::support::{Failure, Interrupt, Outcome, cell};

/// Without `--body`, a scene with up to this many moving bodies gets columns for them all.
const MOST_BODIES: usize = 8;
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

pub(super) struct Measure {
    bodies: Vec<String>,
    until_rest: bool,
}

impl Measure {
    pub(super) fn new(world: &World, bodies: &[String], until_rest: bool) -> Outcome<Self> {
        if let Some(name) = bodies.iter().find(|name| world.find(name).is_none()) {
            return Err(Failure::input(format!("--body: the scene has no body `{name}`; `carom info` lists them")));
        }
        let all = bodies.is_empty() && moving(world).count() <= MOST_BODIES;
        let bodies = if all { moving(world).map(|body| body.name().to_owned()).collect() } else { bodies.to_vec() };
        Ok(Self { bodies, until_rest })
    }

    pub(super) fn columns(&self) -> Vec<String> {
        let of_bodies = self.bodies.iter().flat_map(|name| {
            STATE_COLUMNS.into_iter().chain(["up", "impacts"]).map(move |column| format!("{}.{column}", cell(name)))
        });
        SCENE_COLUMNS.map(String::from).into_iter().chain(of_bodies).collect()
    }

    /// The cells of [`columns`](Self::columns), or `None` if the run was interrupted.
    pub(super) fn run(&self, scene: Scene, interrupt: &Interrupt) -> Result<Option<Vec<String>>, StepError> {
        let steps = scene.steps();
        let mut world = scene.into_world();
        let mut counts: Vec<_> = self.bodies.iter().map(|name| (world.find(name).map(|body| body.id()), 0)).collect();
        for _ in 0..steps {
            if interrupt.is_raised() {
                return Ok(None);
            }
            world.step()?;
            for (id, count) in &mut counts {
                *count += world.impacts().iter().filter(|impact| [Some(impact.a), Some(impact.b)].contains(id)).count();
            }
            if self.until_rest && world.is_at_rest() {
                break;
            }
        }
        let mut cells = scene_cells(&world);
        for (id, impacts) in counts {
            // A swept count can leave a body out.
            match id.and_then(|id| world.body(id)) {
                Some(body) => cells.extend(state(&body).map(exact).into_iter().chain([up(&body), impacts.to_string()])),
                None => cells.resize(cells.len() + STATE_COLUMNS.len() + 2, String::new()),
            }
        }
        Ok(Some(cells))
    }
}

fn exact(value: f64) -> String {
    format!("{value:?}")
}

fn scene_cells(world: &World) -> Vec<String> {
    let e = world.energy();
    let counts = [world.is_at_rest().to_string(), world.impact_count().to_string(), world.fallbacks().to_string()];
    let sizes = [world.max_penetration(), e.initial, e.current, e.impact_loss, e.friction_loss, e.work_in, e.numerical];
    std::iter::once(exact(world.time())).chain(counts).chain(sizes.map(exact)).collect()
}

/// The body's own axis that points most nearly up, such as `z+`: a die's top face.
fn up(body: &BodyRef) -> String {
    let local = body.orientation().inverse_transform_vector(&Vec3::z());
    let axis = local.iamax();
    format!("{}{}", ["x", "y", "z"][axis], if local[axis] < 0.0 { '-' } else { '+' })
}
