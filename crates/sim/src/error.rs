//! What can go wrong.

use carom_dynamics::audit::{Breach, Law};

/// A body, a setting or a saved state that the world cannot take.
#[derive(Clone, Debug, PartialEq, Eq, thiserror::Error)]
#[error("{message}")]
pub struct InputError {
    key: Option<&'static str>,
    message: String,
}

impl InputError {
    /// `problem` reads on from the key's name.
    pub(crate) fn at(key: &'static str, problem: impl std::fmt::Display) -> Self {
        Self { key: Some(key), message: format!("`{key}` {problem}") }
    }

    pub(crate) fn new(message: impl Into<String>) -> Self {
        Self { key: None, message: message.into() }
    }

    /// The scene key that is at fault, if one is.
    pub fn key(&self) -> Option<&'static str> {
        self.key
    }
}

/// An impact that broke a conservation law, which is a fault in the engine.
#[non_exhaustive]
#[derive(Clone, Debug, PartialEq, thiserror::Error)]
#[error("at {time} s, between {bodies:?}: {law} should be {expected:e} but is {actual:e}")]
pub struct Violation {
    /// Of the impact, in seconds.
    pub time: f64,
    /// The names of the bodies in it.
    pub bodies: Vec<String>,
    /// What was broken.
    pub law: Law,
    /// What the law requires.
    pub expected: f64,
    /// What was measured.
    pub actual: f64,
}

impl Violation {
    pub(crate) fn new(time: f64, bodies: Vec<String>, Breach { law, expected, actual }: Breach) -> Self {
        Self { time, bodies, law, expected, actual }
    }
}

/// Why a step could not be finished. The world stays readable, at a time shortly before the trouble.
#[non_exhaustive]
#[derive(Clone, Debug, PartialEq, thiserror::Error)]
pub enum StepError {
    /// A conservation assertion failed.
    #[error(transparent)]
    Violation(Violation),
    /// A kinematic body leaves another no room, or a belt drives it into a wedge.
    #[error("at {time} s, {kinematic:?} crushes {body:?}, which has nowhere to go")]
    #[non_exhaustive]
    Crushed {
        /// In seconds.
        time: f64,
        /// The name of the body that pushes.
        kinematic: String,
        /// The name of the body that is trapped.
        body: String,
    },
    /// Kinematic bodies, or other joints, pull a joint apart.
    #[error("at {time} s, the joint {joint:?} is pulled apart by bodies that cannot give way")]
    #[non_exhaustive]
    Torn {
        /// In seconds.
        time: f64,
        /// Its name.
        joint: String,
    },
    /// The world cannot take a stream's next copy.
    #[error("at {time} s, a stream cannot go on: {error}")]
    #[non_exhaustive]
    Stream {
        /// In seconds.
        time: f64,
        /// Why not.
        error: InputError,
    },
    /// A body has come to move or turn faster than the engine can follow.
    #[error("at {time} s, {body:?} moves or turns too fast to follow")]
    #[non_exhaustive]
    Runaway {
        /// In seconds.
        time: f64,
        /// Its name.
        body: String,
    },
}
