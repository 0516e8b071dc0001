//! The state and the books of a world, as `carom run --json` prints them.

use std::time::Duration;

use carom_geom::{Quat, Vec3};
use carom_sim::{BodyId, JointRef, Motion, World};
use serde::{Serialize, Serializer};

/// What `carom run --json` prints, for any serialiser.
///
/// ```
/// let scene = carom_scene::Scene::from_json(r#"{ "bodies": [ { "shape": { "type": "sphere", "radius": 1 } } ] }"#)?;
/// let report = serde_json::to_value(carom_scene::Report::new(scene.world_ref()))?;
/// assert_eq!(report["bodies"][0]["name"], "body0");
/// # Ok::<(), Box<dyn std::error::Error>>(())
/// ```
#[derive(Serialize)]
pub struct Report<'a> {
    time: f64,
    steps: u64,
    impacts: u64,
    fallbacks: u64,
    max_penetration: f64,
    #[serde(skip_serializing_if = "Option::is_none")]
    step_seconds: Option<f64>,
    energy: Ledger,
    momentum: Momentum,
    #[serde(serialize_with = "stream_bodies")]
    bodies: &'a World,
    reactions: Vec<Reaction<'a>>,
    joints: Vec<JointState<'a>>,
    #[serde(skip_serializing_if = "Vec::is_empty")]
    streams: Vec<StreamState<'a>>,
    /// By rows.
    #[serde(skip_serializing_if = "Option::is_none")]
    stress: Option<[[f64; 3]; 3]>,
}

#[derive(Serialize)]
struct StreamState<'a> {
    name: Option<&'a str>,
    entered: u64,
    waiting: Option<u64>,
}

#[derive(Serialize)]
struct JointState<'a> {
    name: &'a str,
    position: f64,
    speed: f64,
    force: Vec3,
    torque: Vec3,
    broken: bool,
}

impl<'a> From<JointRef<'a>> for JointState<'a> {
    fn from(it: JointRef<'a>) -> Self {
        let (position, speed, force, torque) = (it.position(), it.speed(), it.force(), it.torque());
        Self { name: it.name(), position, speed, force, torque, broken: it.is_broken() }
    }
}

#[derive(Serialize)]
struct Reaction<'a> {
    name: &'a str,
    impulse: Vec3,
    angular_impulse: Vec3,
}

#[derive(Serialize)]
struct Ledger {
    initial: f64,
    r#final: f64,
    impact_loss: f64,
    friction_loss: f64,
    work_in: f64,
    numerical: f64,
    excess_loss: f64,
}

#[derive(Serialize)]
struct Momentum {
    linear: Vec3,
    angular: Vec3,
}

#[derive(Serialize)]
struct BodyState<'a> {
    name: &'a str,
    mass: f64,
    position: Vec3,
    orientation: Orientation,
    velocity: Vec3,
    angular_velocity: Vec3,
    at_rest: bool,
    #[serde(skip_serializing_if = "Option::is_none")]
    image: Option<[i32; 3]>,
}

/// A quaternion as a scene file has it.
#[derive(Serialize)]
struct Orientation {
    w: f64,
    x: f64,
    y: f64,
    z: f64,
}

impl From<Quat> for Orientation {
    fn from(q: Quat) -> Self {
        Self { w: q.w, x: q.i, y: q.j, z: q.k }
    }
}

impl<'a> Report<'a> {
    /// Of the world as it is now.
    pub fn new(world: &'a World) -> Self {
        let (energy, momentum) = (world.energy(), world.momentum());
        let reaction = |it: carom_sim::Reaction| Reaction {
            name: name_of(world, it.body),
            impulse: it.impulse,
            angular_impulse: it.angular_impulse,
        };
        Self {
            time: world.time(),
            steps: world.steps(),
            impacts: world.impact_count(),
            fallbacks: world.fallbacks(),
            max_penetration: world.max_penetration(),
            step_seconds: None,
            energy: Ledger {
                initial: energy.initial,
                r#final: energy.current,
                impact_loss: energy.impact_loss,
                friction_loss: energy.friction_loss,
                work_in: energy.work_in,
                numerical: energy.numerical,
                excess_loss: energy.excess_loss,
            },
            momentum: Momentum { linear: momentum.linear, angular: momentum.angular },
            bodies: world,
            reactions: world.reactions().into_iter().map(reaction).collect(),
            joints: world.joints().map(JointState::from).collect(),
            streams: (0..)
                .zip(world.streams())
                .map(|(place, it)| StreamState {
                    name: it.name(),
                    entered: it.entered(),
                    waiting: world.waiting_copies(place),
                })
                .collect(),
            stress: world.stress().map(|stress| stress.transpose().into()),
        }
    }

    /// Adds `step_seconds`, the wall time spent stepping.
    #[must_use]
    pub fn with_timing(self, stepping: Option<Duration>) -> Self {
        Self { step_seconds: stepping.as_ref().map(Duration::as_secs_f64), ..self }
    }
}

pub(crate) fn name_of(world: &World, id: BodyId) -> &str {
    world.body(id).map_or("", |body| body.name())
}

/// One body at a time, so that a large report takes no memory.
fn stream_bodies<S: Serializer>(world: &&World, serializer: S) -> Result<S::Ok, S::Error> {
    let is_periodic = world.periodic().iter().any(Option::is_some);
    let moving = world.bodies().filter(|body| body.motion() != Motion::Static);
    serializer.collect_seq(moving.map(|body| BodyState {
        name: body.name(),
        mass: body.mass(),
        position: body.position(),
        orientation: body.orientation().into(),
        velocity: body.velocity(),
        angular_velocity: body.angular_velocity(),
        at_rest: body.is_at_rest(),
        image: is_periodic.then(|| body.image()),
    }))
}
