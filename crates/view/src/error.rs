//! What can go wrong.

use std::io;

/// Why a replay, a picture or a model could not be made.
#[derive(Debug, thiserror::Error)]
#[non_exhaustive]
pub enum ViewError {
    /// A setting is out of range. The message names it, and says what is allowed.
    #[error("{0}")]
    Setting(String),
    /// The caller asked to stop.
    #[error("stopped before the picture was finished")]
    Stopped,
    /// The output could not be written.
    #[error(transparent)]
    Io(#[from] io::Error),
}

/// Refuses a setting that is not within `low..=high`.
pub(crate) fn check_range(what: &str, value: f64, low: f64, high: f64) -> Result<(), ViewError> {
    match (low..=high).contains(&value) {
        true => Ok(()),
        false => Err(ViewError::Setting(format!("{what} must be from {low} to {high}, not {value}"))),
    }
}
