//! Ctrl-C, and the signal with which a batch system ends a job.

use std::sync::Arc;
use std::sync::atomic::{AtomicBool, Ordering};

use signal_hook::consts::{SIGINT, SIGTERM};
use signal_hook::flag;

use super::{Status, note};

/// Turns the first signal into a request to stop. A second Ctrl-C ends the program at once.
pub(crate) struct Interrupt(Arc<AtomicBool>);

impl Interrupt {
    pub(crate) fn watch() -> Self {
        let raised = Arc::new(AtomicBool::new(false));
        // The order matters: the first signal must find the flag still down.
        let watched = flag::register_conditional_shutdown(SIGINT, Status::Interrupted as i32, raised.clone())
            .and_then(|_| flag::register(SIGINT, raised.clone()))
            .and_then(|_| flag::register(SIGTERM, raised.clone()));
        if let Err(error) = watched {
            note("warning", format!("Ctrl-C will end the run without saving: {error}"));
        }
        Self(raised)
    }

    pub(crate) fn is_raised(&self) -> bool {
        self.0.load(Ordering::Relaxed)
    }
}
