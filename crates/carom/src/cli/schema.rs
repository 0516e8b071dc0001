//! `carom schema`: the JSON Schema of a scene file.

use super::support::{Outcome, print};

const EXAMPLES: &str = "\
Example:
  carom schema > carom.schema.json

Then put \"$schema\": \"carom.schema.json\" in a scene, and an editor completes and checks its keys.";

/// Print the JSON Schema of a scene file, for editors
#[derive(clap::Args)]
#[command(after_help = EXAMPLES)]
pub(super) struct Args {}

pub(super) fn run(_: &Args) -> Outcome {
    print(|out| writeln!(out, "{}", carom::scene_schema()))
}
