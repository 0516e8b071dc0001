//! `carom contacts`: the pairs of bodies that touch or overlap.

use std::io::{self, Write};

use carom::Vec3;
use serde::Serialize;

use super::Subject;
use crate::cli::support::{Outcome, counted, name_of, number, print, print_json, table, vector};

/// List the pairs of bodies that touch or overlap in a scene's starting state
#[derive(clap::Args)]
#[command(after_help = "Example:\n  carom contacts ball.json --json")]
pub(crate) struct Args {
    #[command(flatten)]
    subject: Subject,
}

#[derive(Serialize)]
struct Listing<'a> {
    contacts: Vec<Pair<'a>>,
}

#[derive(Serialize)]
struct Pair<'a> {
    a: &'a str,
    b: &'a str,
    point_a: Vec3,
    point_b: Vec3,
    normal: Vec3,
    depth: f64,
}

pub(crate) fn run(args: &Args) -> Outcome {
    let scene = args.subject.load()?;
    let world = scene.world_ref();
    let pairs = world.contacts().into_iter().map(|touch| Pair {
        a: name_of(world, touch.a),
        b: name_of(world, touch.b),
        point_a: touch.point_a,
        point_b: touch.point_b,
        normal: touch.normal,
        depth: touch.depth,
    });
    let contacts = pairs.collect();
    if args.subject.json { print_json(&Listing { contacts }) } else { print(|out| describe(out, &contacts)) }
}

fn describe(out: &mut dyn Write, pairs: &[Pair]) -> io::Result<()> {
    if pairs.is_empty() {
        return writeln!(out, "No bodies touch.");
    }
    writeln!(out, "{}:", counted(pairs.len() as u64, "pair touches or overlaps", "pairs touch or overlap"))?;
    let mut rows = vec![["a", "b", "depth (m)", "normal, a to b", "point on a", "point on b"].map(String::from)];
    rows.extend(pairs.iter().map(|&Pair { a, b, point_a, point_b, normal, depth }| {
        [a.into(), b.into(), number(depth), vector(normal), vector(point_a), vector(point_b)]
    }));
    table(out, &rows)
}
