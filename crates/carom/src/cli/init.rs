//! `carom init`: a scene to start from.

use std::fs::{self, File};
use std::io::{ErrorKind, Write};
use std::path::PathBuf;

use super::support::{Failure, Outcome, print, printable, unwritable};

const STARTER: &str = include_str!("starter.json");

/// Write a starter scene
#[derive(clap::Args)]
#[command(after_help = "Example:\n  carom init ball.json")]
pub(super) struct Args {
    /// The file to create. One that exists is never overwritten
    file: PathBuf,
}

pub(super) fn run(Args { file: path }: &Args) -> Outcome {
    let mut file = File::create_new(path).map_err(|error| match error.kind() {
        ErrorKind::AlreadyExists => Failure::input(format!("{} already exists; choose another name", path.display())),
        _ => unwritable(path, error),
    })?;
    if let Err(error) = file.write_all(STARTER.as_bytes()) {
        // Half a scene would only block the next try.
        let _ = fs::remove_file(path);
        return Err(unwritable(path, error));
    }
    let name = path.to_string_lossy();
    print(|out| writeln!(out, "Wrote {0}. Next: `carom run {0}` or `carom check {0}`", printable(&name)))
}
