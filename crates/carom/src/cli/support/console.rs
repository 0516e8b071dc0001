//! Results go to standard output; progress, warnings and errors go to standard error.

use std::fmt::Display;
use std::io::{self, BufWriter, ErrorKind, Write};

use indicatif::{ProgressBar, ProgressFinish, ProgressState, ProgressStyle};
use serde::Serialize;

use super::{Failure, Outcome, printable, write_json};

/// Seconds before a progress bar shows, so that a short run does not flicker.
const PATIENCE: f64 = 0.5;
const BAR_WIDTH: usize = 30;

/// Writes results. Pass the names in them through [`printable`].
///
/// A reader that has seen enough, as `head` has, is no error: the command keeps its own exit status.
pub(crate) fn print(write: impl FnOnce(&mut dyn Write) -> io::Result<()>) -> Outcome {
    let mut out = BufWriter::new(io::stdout().lock());
    match write(&mut out).and_then(|()| out.flush()) {
        Err(error) if error.kind() != ErrorKind::BrokenPipe => {
            Err(Failure::input(format!("cannot write to standard output: {error}")))
        }
        _ => Ok(()),
    }
}

/// Writes a result as one line of JSON.
pub(crate) fn print_json(value: &impl Serialize) -> Outcome {
    print(|out| write_json(out, value))
}

/// Writes a line such as `warning: …` to standard error.
pub(crate) fn note(label: &str, message: impl Display) {
    // If standard error is closed, there is nowhere left to say so.
    let _ = writeln!(io::stderr(), "{label}: {}", printable(&message.to_string()));
}

/// A bar that shows only on a terminal and only for long work, and clears itself when dropped. Call `inc` on it.
pub(crate) fn progress(total: u64, unit: &'static str) -> ProgressBar {
    let line = move |state: &ProgressState, out: &mut dyn std::fmt::Write| {
        if state.elapsed().as_secs_f64() >= PATIENCE {
            let bar = "#".repeat((state.fraction() * BAR_WIDTH as f32) as usize);
            let (done, total) = (state.pos(), state.len().unwrap_or(total));
            let left = indicatif::HumanDuration(state.eta());
            let _ = write!(out, "[{bar:-<BAR_WIDTH$}] {done}/{total} {unit}, {left:#} left");
        }
    };
    let style = ProgressStyle::with_template("{line}").expect("the template is sound").with_key("line", line);
    ProgressBar::new(total).with_style(style).with_finish(ProgressFinish::AndClear)
}
