//! `carom drop`: where a body would come to touch the others, lowered from far above.

use carom::{BodyRef, Shape, Vec3, World};
use serde::Serialize;

use super::{Answer, Subject};
use crate::cli::support::{Failure, Outcome, name_of, print, print_json, printable, table, vector};

/// How many names an error lists.
const NAMES_SHOWN: usize = 8;

/// Lower a body from far above, without turning it, and say where it first touches
#[derive(clap::Args)]
#[command(after_help = "Example:\n  carom drop ball.json --body ball")]
pub(crate) struct Args {
    /// The body to drop. It keeps its x, y and orientation
    #[arg(long, value_name = "NAME")]
    body: String,
    #[command(flatten)]
    subject: Subject,
}

#[derive(Serialize)]
struct Landing<'a> {
    body: &'a str,
    position: Vec3,
    point: Vec3,
    normal: Vec3,
}

pub(crate) fn run(args: &Args) -> Outcome {
    let scene = args.subject.load()?;
    let world = scene.world_ref();
    let falling = find(world, &args.body)?;
    if matches!(falling.shape(), Shape::Plane { .. }) {
        return Err(Failure::input(format!("`{}` is a plane, which has no end and cannot be dropped", args.body)));
    }
    let solid = world.query().filter(|body| stops(world, body, &falling));
    let found = solid.drop_shape(&falling.shape().at(falling.pose()));
    let hit = found.map(|(id, hit)| Landing {
        body: name_of(world, id),
        position: hit.position,
        point: hit.point,
        normal: hit.normal,
    });
    if args.subject.json {
        return print_json(&Answer { hit });
    }
    print(|out| {
        let name = printable(&args.body);
        let Some(hit) = hit else { return writeln!(out, "{name} falls past everything.") };
        writeln!(out, "{name} lands on {}.", printable(hit.body))?;
        let rows = [("position", hit.position), ("touches at", hit.point), ("normal", hit.normal)];
        table(out, &rows.map(|(label, value)| [label.into(), vector(value)]))
    })
}

/// A sensor that is dropped lands on any solid body.
fn stops(world: &World, body: &BodyRef, falling: &BodyRef) -> bool {
    if falling.is_sensor() { !body.is_sensor() } else { world.collide(body.id(), falling.id()) }
}

fn find<'w>(world: &'w World, name: &str) -> Outcome<BodyRef<'w>> {
    world.find(name).ok_or_else(|| {
        let names: Vec<_> = world.bodies().take(NAMES_SHOWN).map(|body| format!("`{}`", body.name())).collect();
        let more = if world.bodies().nth(NAMES_SHOWN).is_some() { " and more" } else { "" };
        let known = if names.is_empty() { "no bodies".into() } else { names.join(", ") };
        Failure::input(format!("--body: no body is named `{name}`; the scene has {known}{more}"))
    })
}
