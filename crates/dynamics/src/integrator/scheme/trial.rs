//! Choosing a substep's scheme and length by its error.

use super::{EIGHTH_ORDER, FIFTH_ORDER, Scheme};
use crate::tuning::HIGH_ORDER;

/// Attempts at one substep. Each may shorten it fivefold.
pub(in crate::integrator) const ATTEMPTS: usize = 24;

/// One attempt at a substep.
#[derive(Clone, Copy, Debug)]
pub(in crate::integrator) struct Trial {
    pub length: f64,
    /// Where the eighth order may be used, a suggestion is for that, and is `gain` times one for the fifth.
    suggestion: f64,
    gain: f64,
}

impl Trial {
    /// The eighth order pays only for motion that `is_smooth`, with no contact to end it.
    pub(in crate::integrator) fn new(length: f64, suggestion: f64, tolerance: f64, is_smooth: bool) -> Self {
        Self { length, suggestion, gain: if is_smooth && tolerance < HIGH_ORDER[0] { HIGH_ORDER[1] } else { 1.0 } }
    }

    fn is_high(&self) -> bool {
        self.gain > 1.0 && self.suggestion < self.gain * self.length
    }

    pub(in crate::integrator) fn scheme(&self) -> &'static Scheme {
        if self.is_high() { &EIGHTH_ORDER } else { &FIFTH_ORDER }
    }

    /// The suggestion that an `error`, in tolerances, calls for. A short substep says little about a far longer one.
    pub(in crate::integrator) fn suggest(&self, error: f64) -> f64 {
        let length = if self.is_high() { self.length } else { self.length * self.gain };
        let factor = (0.9 * libm::pow(error, -self.scheme().order.recip())).max(0.2);
        (length * factor).min(self.suggestion.max(5.0 * length))
    }

    /// The attempt after one whose error was too great.
    pub(in crate::integrator) fn shortened(self, suggestion: f64) -> Self {
        Self { length: self.length.min(suggestion), suggestion, ..self }
    }
}

/// The length of the equal substeps, none longer than `longest`, that fill a span. They leave no sliver at its end.
pub(in crate::integrator) fn even_length([start, end]: [f64; 2], longest: f64) -> f64 {
    (end - start) / ((end - start) / longest - 1e-9).ceil().max(1.0)
}

/// When a substep of this length ends, if it starts the span.
pub(in crate::integrator) fn end_of([start, latest]: [f64; 2], length: f64) -> f64 {
    if length < latest - start { (start + length).max(start.next_up()) } else { latest }
}
