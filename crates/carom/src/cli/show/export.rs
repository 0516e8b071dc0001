//! `carom export`: an animated model.

use std::path::PathBuf;

use carom::view::Recorder;

use super::{Outcome, Subject, check_extension};

const EXAMPLES: &str = "\
Example:
  carom export ball.json -o ball.glb";

/// Write animated glTF, for Blender and web viewers
#[derive(clap::Args)]
#[command(after_help = EXAMPLES)]
pub(crate) struct Args {
    /// The model to write
    #[arg(short, long, value_name = "FILE.glb")]
    output: PathBuf,
    /// Thin a larger recording to about this size
    #[arg(long, value_name = "MEGABYTES", default_value_t = 4.0 * Recorder::DEFAULT_MEGABYTES)]
    max_mb: f64,
    #[command(flatten)]
    subject: Subject,
}

pub(crate) fn run(args: &Args) -> Outcome {
    check_extension(&args.output, &["glb"])?;
    args.subject.record_into(&args.output, args.max_mb, |recording, out| recording.write_glb(out))
}
