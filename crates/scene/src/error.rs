//! What is wrong with a scene, and where.

use std::fmt;
use std::path::{Path, PathBuf};

use carom_sim::InputError;

use crate::json::{Key, Step};

/// A scene or saved state that cannot be used: the file, the line, the key and what was expected.
///
/// ```
/// let text = r#"{ "bodies": [ { "shape": { "type": "sphere", "radius": -1 } } ] }"#;
/// let error = carom_scene::Scene::from_json(text).unwrap_err();
/// assert_eq!(error.key(), Some("bodies[0].shape.radius"));
/// assert_eq!(error.line(), Some(1));
/// ```
#[derive(Clone)]
pub struct SceneError(Box<Details>);

#[derive(Clone)]
struct Details {
    file: Option<PathBuf>,
    place: Option<(usize, usize)>,
    key: String,
    message: String,
}

impl SceneError {
    /// `place` is the line and the column.
    pub(crate) fn new(file: Option<&Path>, place: Option<(usize, usize)>, fault: Fault) -> Self {
        let file = file.map(Path::to_path_buf);
        Self(Box::new(Details { file, place, key: fault.key.to_string(), message: fault.message }))
    }

    /// The scene file, if the scene came from one.
    pub fn file(&self) -> Option<&Path> {
        self.0.file.as_deref()
    }

    /// The line at fault, counted from 1.
    pub fn line(&self) -> Option<usize> {
        self.0.place.map(|(line, _)| line)
    }

    /// The key at fault, such as `bodies[2].shape.radius`.
    pub fn key(&self) -> Option<&str> {
        Some(self.0.key.as_str()).filter(|key| !key.is_empty())
    }

    /// What is wrong, without the place.
    pub fn message(&self) -> &str {
        &self.0.message
    }
}

impl fmt::Display for SceneError {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        match (self.file(), self.0.place) {
            (Some(file), Some((line, column))) => write!(f, "{}:{line}:{column}: ", file.display())?,
            (Some(file), None) => write!(f, "{}: ", file.display())?,
            (None, Some((line, column))) => write!(f, "line {line}, column {column}: ")?,
            (None, None) => {}
        }
        if let Some(key) = self.key() {
            write!(f, "{key}: ")?;
        }
        f.write_str(self.message())
    }
}

/// The same as `Display`, since this is the form that `unwrap` and a failed test show.
impl fmt::Debug for SceneError {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        fmt::Display::fmt(self, f)
    }
}

impl std::error::Error for SceneError {}

/// An error on its way out of the loader. Each caller puts its own key in front, and the line is looked up last.
#[derive(Debug)]
pub(crate) struct Fault {
    pub(crate) key: Key,
    pub(crate) message: String,
    /// The byte at fault, where the parser knows it.
    pub(crate) offset: Option<usize>,
}

impl Fault {
    pub(crate) fn new(message: impl ToString) -> Self {
        Self { key: Key::default(), message: message.to_string(), offset: None }
    }

    pub(crate) fn at(step: impl Into<Step>, message: impl ToString) -> Self {
        Self::new(message).under(step)
    }

    pub(crate) fn under(mut self, step: impl Into<Step>) -> Self {
        self.key.0.insert(0, step.into());
        self
    }
}

impl From<InputError> for Fault {
    fn from(error: InputError) -> Self {
        match error.key() {
            Some(key) => Self::at(key, error.to_string().trim_start_matches(&format!("`{key}` "))),
            None => Self::new(error),
        }
    }
}

/// Puts a key in front of a result's fault.
pub(crate) trait Under<T> {
    fn under(self, step: impl Into<Step>) -> Result<T, Fault>;
}

impl<T> Under<T> for Result<T, Fault> {
    fn under(self, step: impl Into<Step>) -> Self {
        self.map_err(|fault| fault.under(step))
    }
}

/// Refuses the first of `keys` that is present.
pub(crate) fn forbid(keys: &[(&str, bool)], reason: &str) -> Result<(), Fault> {
    keys.iter().find(|(_, present)| *present).map_or(Ok(()), |(key, _)| Err(Fault::at(*key, reason)))
}
