//! The commands that ask about a scene's starting state, and step nothing.

pub(super) mod contacts;
pub(super) mod drop;
pub(super) mod ray;

use std::path::PathBuf;

use carom::Scene;
use serde::Serialize;

use super::support::Outcome;

/// The arguments that every query takes.
#[derive(clap::Args)]
struct Subject {
    /// A scene file, or a state that `run --save` wrote
    scene: PathBuf,
    /// Print the answer as JSON
    #[arg(long)]
    json: bool,
}

impl Subject {
    /// The scene's warnings are about how a run would start, so they are not printed.
    fn load(&self) -> Outcome<Scene> {
        Ok(Scene::load(&self.scene)?)
    }
}

/// A miss is `{"hit": null}`.
#[derive(Serialize)]
struct Answer<T> {
    hit: Option<T>,
}
