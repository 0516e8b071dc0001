//! `carom ray`: the first surface along a line.

use carom::{Ray, Vec3};
use serde::Serialize;

use super::{Answer, Subject};
use crate::cli::support::{
    Failure, Outcome, name_of, number, parse_vector, print, print_json, printable, table, vector,
};

/// Cast a ray into a scene's starting state
#[derive(clap::Args)]
#[command(after_help = "Example:\n  carom ray ball.json --from 0,0,10 --direction 0,0,-1")]
pub(crate) struct Args {
    /// Where the ray starts. From inside a solid, it hits where it leaves
    #[arg(long, value_name = "X,Y,Z", value_parser = parse_vector, allow_hyphen_values = true)]
    from: Vec3,
    /// Which way it goes, of any length
    #[arg(long, value_name = "X,Y,Z", value_parser = parse_vector, allow_hyphen_values = true)]
    direction: Vec3,
    #[command(flatten)]
    subject: Subject,
}

#[derive(Serialize)]
struct Hit<'a> {
    body: &'a str,
    distance: f64,
    point: Vec3,
    normal: Vec3,
}

pub(crate) fn run(args: &Args) -> Outcome {
    if args.direction == Vec3::zeros() {
        return Err(Failure::input("--direction must not be 0,0,0"));
    }
    let scene = args.subject.load()?;
    let world = scene.world_ref();
    let found = world.query().cast_ray(&Ray::new(args.from, args.direction));
    let hit = found.map(|(id, hit)| Hit {
        body: name_of(world, id),
        distance: hit.distance,
        point: hit.point,
        normal: hit.normal,
    });
    if args.subject.json {
        return print_json(&Answer { hit });
    }
    print(|out| {
        let Some(hit) = hit else { return writeln!(out, "The ray hits nothing.") };
        writeln!(out, "The ray hits {}.", printable(hit.body))?;
        let distance = format!("{} m", number(hit.distance));
        let rows = [("distance", distance), ("point", vector(hit.point)), ("normal", vector(hit.normal))];
        table(out, &rows.map(|(label, value)| [label.into(), value]))
    })
}
