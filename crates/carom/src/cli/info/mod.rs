//! `carom info`: what a scene amounts to once its defaults are filled in.

mod materials;

use std::collections::BTreeMap;
use std::io::{self, Write};

use carom::geom::Frame;
use carom::{BodyRef, JointKind, JointRef, Mat3, Motion, Scene, Stream, Vec3, World};
use materials::{Pair, Users, materials, pairs};
use serde::{Serialize, Serializer};

use super::support::{Outcome, SceneArgs, counted, name_of, number, print, print_json, printable, table, vector};

/// The most bodies or joints in a table for people.
const MOST_ROWS: usize = 40;

/// Show masses, inertias, sizes, joints, and the restitution and friction between each pair of materials
#[derive(clap::Args)]
#[command(after_help = "Example:\n  carom info ball.json")]
pub(super) struct Args {
    #[command(flatten)]
    scene: SceneArgs,
    /// Print one JSON object, with every body
    #[arg(long)]
    json: bool,
}

#[derive(Serialize)]
struct Info<'a> {
    name: Option<&'a str>,
    description: Option<&'a str>,
    time: f64,
    dt: f64,
    duration: f64,
    steps: u64,
    gravity: Vec3,
    /// The ends of each axis that is periodic.
    periodic: BTreeMap<&'static str, [f64; 2]>,
    pairs: Vec<Pair>,
    joints: Vec<JointInfo<'a>>,
    streams: Vec<StreamInfo<'a>>,
    warnings: Vec<String>,
    #[serde(serialize_with = "stream_bodies")]
    bodies: (&'a World, &'a [Users<'a>]),
}

#[derive(Serialize)]
struct BodyInfo<'a> {
    name: &'a str,
    shape: &'static str,
    motion: &'static str,
    material: Option<&'a str>,
    #[serde(flatten)]
    weight: Option<Weight>,
    /// In the body's own frame. A plane has none.
    bounds: Option<Bounds>,
    triangles: usize,
}

#[derive(Serialize)]
struct JointInfo<'a> {
    name: &'a str,
    r#type: &'static str,
    /// One, if it is joined to the world.
    bodies: Vec<&'a str>,
    anchors: [Vec3; 2],
    axis: Option<Vec3>,
    length: Option<f64>,
}

#[derive(Serialize)]
struct StreamInfo<'a> {
    name: Option<&'a str>,
    #[serde(flatten)]
    flow: carom::Flow,
}

#[derive(Serialize)]
struct Bounds {
    min: Vec3,
    max: Vec3,
}

#[derive(Serialize)]
struct Weight {
    mass: f64,
    center_of_mass: Vec3,
    inertia: [[f64; 3]; 3],
}

pub(super) fn run(args: &Args) -> Outcome {
    let scene = args.scene.load_to_step()?;
    let world = scene.world_ref();
    let materials = materials(world);
    if !args.json {
        return print(|out| describe(out, &scene, &materials));
    }
    print_json(&Info {
        name: scene.name(),
        description: scene.description(),
        time: world.time(),
        dt: world.dt(),
        duration: scene.duration(),
        steps: scene.steps(),
        gravity: world.gravity(),
        periodic: periodic(world),
        pairs: pairs(world, &materials),
        joints: world.joints().map(|joint| joint_info(world, joint)).collect(),
        streams: world.streams().iter().map(|it| StreamInfo { name: it.name(), flow: it.flow() }).collect(),
        warnings: scene.warnings().iter().map(ToString::to_string).collect(),
        bodies: (world, &materials),
    })
}

fn stream_bodies<S: Serializer>((world, materials): &(&World, &[Users]), serializer: S) -> Result<S::Ok, S::Error> {
    serializer.collect_seq(world.bodies().map(|body| body_info(body, materials)))
}

fn body_info<'a>(body: BodyRef<'a>, materials: &'a [Users]) -> BodyInfo<'a> {
    let motion = match body.motion() {
        Motion::Dynamic => "dynamic",
        Motion::Kinematic => "kinematic",
        _ => "static",
    };
    let weight = (body.motion() == Motion::Dynamic).then(|| Weight {
        mass: body.mass(),
        center_of_mass: body.center_of_mass(),
        inertia: body.inertia().into(),
    });
    BodyInfo {
        name: body.name(),
        shape: body.shape().type_name(),
        motion,
        material: materials.iter().find(|users| users.material == body.material()).map(|users| users.label.as_str()),
        weight,
        bounds: body.shape().bounds(&Frame::IDENTITY).map(|bounds| Bounds { min: bounds.min, max: bounds.max }),
        triangles: body.shape().triangle_count(),
    }
}

fn joint_info<'a>(world: &'a World, joint: JointRef<'a>) -> JointInfo<'a> {
    let (first, last) = joint.bodies();
    let has_axis = matches!(joint.kind(), JointKind::Hinge | JointKind::Slider | JointKind::Universal);
    JointInfo {
        name: joint.name(),
        r#type: joint.kind().name(),
        bodies: first.into_iter().chain([last]).map(|id| name_of(world, id)).collect(),
        anchors: joint.anchors(),
        axis: has_axis.then(|| joint.axis()),
        length: joint.length(),
    }
}

fn periodic(world: &World) -> BTreeMap<&'static str, [f64; 2]> {
    ["x", "y", "z"].into_iter().zip(world.periodic()).filter_map(|(axis, ends)| Some((axis, ends?))).collect()
}

fn describe(out: &mut dyn Write, scene: &Scene, materials: &[Users]) -> io::Result<()> {
    let world = scene.world_ref();
    for line in scene.name().into_iter().chain(scene.description().into_iter().flat_map(str::lines)) {
        writeln!(out, "{}", printable(line))?;
    }
    let (steps, dt) = (counted(scene.steps(), "step", "steps"), number(world.dt()));
    writeln!(out, "{steps} of {dt} s from {} s, under gravity {}", number(world.time()), vector(world.gravity()))?;

    for (axis, [low, high]) in periodic(world) {
        writeln!(out, "Periodic along {axis}, from {} to {} m", number(low), number(high))?;
    }

    let count = world.bodies().count();
    writeln!(out, "\n{}", counted(count as u64, "body", "bodies"))?;
    let header = ["name", "shape", "motion", "material", "mass (kg)", "centre of mass (m)", "inertia (kg·m²)"];
    let bodies = || world.bodies().take(MOST_ROWS).map(|body| body_info(body, materials));
    table(out, &headed(header, bodies().map(body_row)))?;
    if count > MOST_ROWS {
        writeln!(out, "  and {} more, which --json lists", count - MOST_ROWS)?;
    }

    let header = ["name", "size (m)", "from", "to", "triangles"];
    section(out, "Bounds, in each body's own frame", &headed(header, bodies().filter_map(shape_row)))?;

    let (count, header) = (world.joints().count(), ["name", "type", "bodies", "last anchor (m)", "axis", "length (m)"]);
    let joints = world.joints().take(MOST_ROWS).map(|joint| joint_row(joint_info(world, joint)));
    section(out, &counted(count as u64, "joint", "joints"), &headed(header, joints))?;
    if count > MOST_ROWS {
        writeln!(out, "  and {} more, which --json lists", count - MOST_ROWS)?;
    }

    let header = ["name", "copies a second", "from (s)", "until (s)"];
    section(out, "Streams", &headed(header, world.streams().iter().map(stream_row)))?;

    let header = ["material", "against", "restitution", "friction", "static", "rolling (m)", "spinning (m)"];
    section(out, "Pairs", &headed(header, pairs(world, materials).into_iter().map(pair_row)))
}

fn headed<const N: usize>(header: [&str; N], rows: impl Iterator<Item = [String; N]>) -> Vec<[String; N]> {
    std::iter::once(header.map(String::from)).chain(rows).collect()
}

/// Left out if there is only the header.
fn section<const N: usize>(out: &mut dyn Write, title: &str, rows: &[[String; N]]) -> io::Result<()> {
    if rows.len() > 1 { writeln!(out, "\n{title}").and_then(|()| table(out, rows)) } else { Ok(()) }
}

fn shape_row(body: BodyInfo) -> Option<[String; 5]> {
    let Bounds { min, max } = body.bounds?;
    let triangles = if body.triangles > 0 { body.triangles.to_string() } else { String::new() };
    Some([body.name.into(), vector(max - min), vector(min), vector(max), triangles])
}

fn joint_row(joint: JointInfo) -> [String; 6] {
    let [axis, length] = [joint.axis.map(vector), joint.length.map(number)].map(Option::unwrap_or_default);
    [joint.name.into(), joint.r#type.into(), joint.bodies.join(", "), vector(joint.anchors[1]), axis, length]
}

fn stream_row(stream: &Stream) -> [String; 4] {
    let (name, flow) = (stream.name().unwrap_or("(unnamed)"), stream.flow());
    [name.into(), number(flow.rate), number(flow.start), flow.stop.map(number).unwrap_or_default()]
}

fn body_row(body: BodyInfo) -> [String; 7] {
    let [mass, center, inertia] = body.weight.map_or_else(Default::default, |weight| {
        [number(weight.mass), vector(weight.center_of_mass), inertia(weight.inertia.into())]
    });
    [body.name.into(), body.shape.into(), body.motion.into(), body.material.unwrap_or("").into(), mass, center, inertia]
}

/// Three moments if the matrix is diagonal to the digits shown, or else its rows.
fn inertia(matrix: Mat3) -> String {
    if (matrix - Mat3::from_diagonal(&matrix.diagonal())).amax() <= 1e-7 * matrix.amax() {
        return vector(matrix.diagonal());
    }
    format!("[{}]", [0, 1, 2].map(|row| vector(matrix.row(row).transpose())).join(", "))
}

fn pair_row(pair: Pair) -> [String; 7] {
    let [a, b] = pair.materials;
    let values = [pair.restitution, pair.friction, pair.static_friction, pair.rolling_friction, pair.spinning_friction];
    let [restitution, friction, stuck, rolling, spinning] = values.map(number);
    [a, b, restitution, friction, stuck, rolling, spinning]
}
