//! Making a world from a scene or a saved state.

use std::path::PathBuf;

use carom::{Scene, SceneError, Template, Warning};
use pyo3::prelude::*;

use crate::error::{Result, warn};
use crate::threads;
use crate::world::World;

/// More would bury the first ones.
const MOST_WARNINGS: usize = 10;

/// A scene or a saved state.
#[derive(FromPyObject)]
pub(crate) enum Source {
    Json(String),
    File(PathBuf),
}

impl Source {
    pub(crate) fn template(&self) -> std::result::Result<Template, SceneError> {
        match self {
            Self::Json(text) => Template::from_json(text),
            Self::File(path) => Template::load(path),
        }
    }
}

/// Loads a scene with `values`, which are keys and JSON, in place of its own.
#[pyfunction]
pub(crate) fn read(py: Python, source: Source, values: Vec<(String, String)>) -> Result<World> {
    let (scene, mut warnings) = threads::alone(py, || {
        let scene = match &source {
            Source::Json(text) if values.is_empty() => Scene::from_json(text),
            Source::File(path) if values.is_empty() => Scene::load(path),
            _ => source.template()?.with(values.iter().map(|(key, value)| (key.as_str(), value.as_str()))),
        };
        scene.map(|scene| (scene.warnings(), scene)).map(|(warnings, scene)| (scene, warnings))
    })?;
    if values.iter().any(|(key, _)| key == "seed") && !scene.is_random() {
        warnings.insert(0, Warning::IdleSeed);
    }
    warn_of(py, &warnings)?;
    Ok(World::new(scene))
}

/// Unpickles a world.
#[pyfunction]
pub(crate) fn restore(py: Python, state: &str) -> Result<World> {
    Ok(World::new(threads::alone(py, || Scene::from_json(state))?))
}

pub(crate) fn warn_of(py: Python, warnings: &[Warning]) -> Result {
    warnings.iter().take(MOST_WARNINGS).try_for_each(|warning| warn(py, warning))?;
    match warnings.len().saturating_sub(MOST_WARNINGS) {
        0 => Ok(()),
        more => warn(py, format!("and {more} more warnings")),
    }
}
