//! Paths into a JSON text, such as `bodies[2].shape.radius`.

use std::fmt;

use serde_json::value::RawValue;
use serde_path_to_error::Segment;

use crate::format::Entries;

#[derive(Clone, Debug, PartialEq)]
pub(crate) enum Step {
    Name(String),
    Index(usize),
}

impl From<&str> for Step {
    fn from(name: &str) -> Self {
        Self::Name(name.to_owned())
    }
}

impl From<usize> for Step {
    fn from(index: usize) -> Self {
        Self::Index(index)
    }
}

#[derive(Clone, Debug, Default)]
pub(crate) struct Key(pub(crate) Vec<Step>);

impl Key {
    /// The text of this key's value or, if the key is absent, of its nearest parent.
    pub(crate) fn nearest<'a>(&self, mut text: &'a str) -> &'a str {
        for step in &self.0 {
            let Some(value) = child(text, step) else { break };
            text = value;
        }
        text
    }
}

/// The text of one member of an object or a list.
pub(crate) fn child<'a>(text: &'a str, step: &Step) -> Option<&'a str> {
    let value: &RawValue = match step {
        Step::Name(name) => serde_json::from_str::<Entries<&RawValue>>(text).ok()?.0.get(name)?,
        Step::Index(index) => serde_json::from_str::<Vec<&RawValue>>(text).ok()?.get(*index)?,
    };
    Some(value.get())
}

impl From<&serde_path_to_error::Path> for Key {
    fn from(path: &serde_path_to_error::Path) -> Self {
        let steps = path.iter().filter_map(|segment| match segment {
            Segment::Seq { index } => Some(Step::Index(*index)),
            Segment::Map { key } | Segment::Enum { variant: key } => Some(Step::Name(key.clone())),
            Segment::Unknown => None,
        });
        Self(steps.collect())
    }
}

impl fmt::Display for Key {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        self.0.iter().enumerate().try_for_each(|(depth, step)| match step {
            Step::Name(name) if depth == 0 => f.write_str(name),
            Step::Name(name) => write!(f, ".{name}"),
            Step::Index(index) => write!(f, "[{index}]"),
        })
    }
}
