//! `carom view`: a replay page.

use std::path::PathBuf;

use carom::view::Recorder;

use super::{Outcome, Subject, check_extension};

const EXAMPLES: &str = "\
Examples:
  carom view ball.json -o replay.html
  carom view gas.json -o gas.html --duration 2 --max-mb 20";

/// Write a replay: one web page that needs no network
#[derive(clap::Args)]
#[command(after_help = EXAMPLES)]
pub(crate) struct Args {
    /// The page to write
    #[arg(short, long, value_name = "FILE.html")]
    output: PathBuf,
    /// Thin a larger recording to this size
    #[arg(long, value_name = "MEGABYTES", default_value_t = Recorder::DEFAULT_MEGABYTES)]
    max_mb: f64,
    #[command(flatten)]
    subject: Subject,
}

pub(crate) fn run(args: &Args) -> Outcome {
    check_extension(&args.output, &["html", "htm"])?;
    args.subject.record_into(&args.output, args.max_mb, |recording, out| recording.write_html(out))
}
