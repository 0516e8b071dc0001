//! One scene file, loaded many times with some of its values replaced.

use std::path::{Path, PathBuf};

use carom_geom::Vec3;
use carom_sim::{Body, Joint};
use serde::{Deserialize, Serialize};
use serde_json::Value;
use serde_json::value::RawValue;

use crate::assets::{Files, Packed, portable};
use crate::build::{DEFAULT_GRAVITY, ShapeCache};
use crate::error::{Fault, SceneError};
use crate::format::Entries;
use crate::json::{Document, Key, Step, child, unknown};
use crate::scene::Scene;
use crate::{saved, warning};

/// A scene file or a saved state to vary, as `carom sweep` does. Its meshes and height maps are read once, and threads can share it.
///
/// ```
/// let template = carom_scene::Template::from_json(r#"{
///     "bodies": [ { "name": "ball", "shape": { "type": "sphere", "radius": 0.1 }, "position": [0, 0, 1] } ]
/// }"#)?;
/// let scene = template.with([("bodies.ball.position.z", "3"), ("bodies.ball.mass", "2")])?;
/// let ball = scene.world_ref().find("ball").unwrap();
/// assert_eq!((ball.position().z, ball.mass()), (3.0, 2.0));
/// # Ok::<(), carom_scene::SceneError>(())
/// ```
#[derive(Debug)]
pub struct Template {
    document: Document,
    shapes: ShapeCache,
    saved: Option<Scene>,
}

/// One key and its value.
#[derive(Clone)]
pub(crate) struct Setting<'a> {
    pub(crate) key: &'a str,
    /// There is at least one.
    pub(crate) words: Vec<&'a str>,
    pub(crate) json: String,
}

impl<'a> Setting<'a> {
    /// `has` says whether a list of the scene has a name, which may have dots in it.
    fn new((key, value): (&'a str, &str), has: impl Fn(&str, &str) -> bool) -> Result<Self, Fault> {
        const SEPARATORS: [char; 3] = ['.', '[', ']'];
        let split = |text: &'a str| text.split(SEPARATORS).filter(|word| !word.is_empty());
        let (list, rest) = key.split_once('.').unwrap_or((key, ""));
        let ends = rest.match_indices(SEPARATORS).map(|it| it.0).chain([rest.len()]);
        let words: Vec<&str> = match ends.skip(1).filter(|&end| has(list, &rest[..end])).last() {
            Some(end) => [list, &rest[..end]].into_iter().chain(split(&rest[end..])).collect(),
            None => split(key).collect(),
        };
        if words.is_empty() {
            return Err(Fault::new("expected a key to set, such as `material.friction`"));
        }
        let json = match serde_json::from_str::<&RawValue>(value) {
            Ok(json) => json.get().replace(['\n', '\r'], " "),
            Err(_) => Value::from(value).to_string(),
        };
        Ok(Self { key, words, json })
    }
}

/// A template with the files that have been asked of it.
#[derive(Serialize, Deserialize)]
pub(crate) struct PackedTemplate {
    file: Option<String>,
    text: String,
    files: Packed,
}

impl Template {
    /// Reads a scene file or a saved state.
    pub fn load(path: impl AsRef<Path>) -> Result<Self, SceneError> {
        Self::new(Document::read(path.as_ref())?)
    }

    /// Reads the text of either.
    pub fn from_json(text: &str) -> Result<Self, SceneError> {
        Self::new(Document::new(None, text.to_owned())?)
    }

    fn new(document: Document) -> Result<Self, SceneError> {
        // Keys can be looked up only in sound JSON.
        let keys: Entries<&RawValue> = document.parse(&document.text).map_err(|fault| document.error(fault))?;
        let is_saved = keys.0.get("format").is_some_and(|format| format.get().trim_matches('"') == saved::FORMAT);
        let shapes = ShapeCache::default();
        let saved = is_saved.then(|| Scene::from_document(&document, &shapes)).transpose()?;
        Ok(Self { document, shapes, saved })
    }

    /// The scene with each key set to a value.
    ///
    /// A key is a path such as `materials.rubber.friction`. A list takes an index (`gravity[2]`), a body's name
    /// (`bodies.ball.mass`), or `x`, `y` or `z`. A key that the file leaves out is added. A value is JSON, or else
    /// plain text.
    ///
    /// In a saved state, the keys change the running world: gravity, materials, scripts, streams and the like. One that
    /// cannot is refused.
    pub fn with<'a>(&self, values: impl IntoIterator<Item = (&'a str, &'a str)>) -> Result<Scene, SceneError> {
        let settings = values.into_iter().map(|it| Setting::new(it, |list, name| self.has(list, name)));
        let settings = settings.collect::<Result<Vec<_>, _>>().map_err(|fault| self.document.error(fault))?;
        let mut scene = match &self.saved {
            Some(saved) => saved.with(settings.clone())?,
            None => {
                let mut document = self.document.clone();
                for setting in &settings {
                    set(&mut document, setting).map_err(|fault| document.error(fault))?;
                }
                Scene::from_document(&document, &self.shapes)?
            }
        };
        scene.of_settings = warning::of_settings(&scene, &settings);
        Ok(scene)
    }

    /// Whether there is a body, a joint, a generator or a material of this name, by the key of its list.
    fn has(&self, list: &str, name: &str) -> bool {
        match &self.saved {
            Some(saved) if list == "bodies" => saved.world_ref().find(name).is_some(),
            Some(saved) if list == "joints" => saved.world_ref().find_joint(name).is_some(),
            Some(saved) => saved.header.recipe.as_ref().is_some_and(|recipe| recipe.has(list, name)),
            None => child(&self.document.text, &list.into())
                .is_some_and(|text| step(text, Some(list), name).is_ok_and(|step| child(text, &step).is_some())),
        }
    }

    /// Counts the files that a value names among the template's own, though no scene has needed them yet.
    pub(crate) fn include_files(&self, key: &str, value: &str) {
        let mut waiting = vec![(key.ends_with(".file"), serde_json::from_str(value).unwrap_or_else(|_| value.into()))];
        while let Some((is_file, value)) = waiting.pop() {
            match value {
                Value::String(name) if is_file => self.shapes.files.include(self.document.locate(&name)),
                Value::Array(items) => waiting.extend(items.into_iter().map(|item| (false, item))),
                Value::Object(members) => {
                    let members = members.into_iter().filter(|(key, _)| key != "metadata");
                    waiting.extend(members.map(|(key, member)| (key == "file", member)));
                }
                _ => {}
            }
        }
    }

    /// The scene's own file, and those that have been asked of it.
    pub(crate) fn files(&self) -> Vec<PathBuf> {
        self.document.file.iter().cloned().chain(self.shapes.files.paths()).collect()
    }

    /// What is in those files.
    pub(crate) fn bytes(&self) -> impl Iterator<Item = u8> {
        let files = &self.shapes.files;
        self.document.text.bytes().chain(files.paths().into_iter().flat_map(|path| files.bytes(&path)))
    }

    pub(crate) fn pack(&self) -> PackedTemplate {
        let file = self.document.file.as_deref().map(portable);
        PackedTemplate { file, text: self.document.text.clone(), files: self.shapes.files.pack() }
    }

    pub(crate) fn unpack(PackedTemplate { file, text, files }: PackedTemplate) -> Result<Self, SceneError> {
        let template = Self::new(Document::new(file.map(PathBuf::from), text)?)?;
        Ok(Self { shapes: ShapeCache::new(Files::unpack(files)), ..template })
    }
}

/// Edits the text in place, so that every line keeps its number.
pub(crate) fn set(document: &mut Document, Setting { key, words, json }: &Setting) -> Result<(), Fault> {
    let mut text = document.text.trim();
    let mut walked = Key::default();
    for (depth, word) in words.iter().enumerate() {
        let here = |message| Fault { key: walked.clone(), message, offset: None };
        let step = step(text, words[..depth].last().copied(), word)
            .map_err(|reason| here(format!("cannot set `{key}`: {reason}")))?;
        let Some(inner) = child(text, &step) else {
            let (words, json) =
                whole_vector(words, json).filter(|it| depth < it.0.len()).unwrap_or_else(|| (words, json.clone()));
            let member =
                member(&words[depth..], &json).map_err(|reason| here(format!("cannot set `{key}`: {reason}")))?;
            let comma = if text[1..].trim_start().starts_with('}') { "" } else { "," };
            let at = document.offset_of(text) + 1;
            document.text.insert_str(at, &format!("{member}{comma}"));
            return Ok(());
        };
        walked.0.push(step);
        text = inner;
    }
    let start = document.offset_of(text);
    let (end, line_breaks) = (start + text.len(), "\n".repeat(text.matches('\n').count()));
    document.text.replace_range(start..end, &format!("{json}{line_breaks}"));
    Ok(())
}

fn index(word: &str) -> Option<usize> {
    word.parse().ok().or_else(|| ["x", "y", "z"].iter().position(|axis| *axis == word))
}

/// What `word` means within the object or list `text`, which is under the key `list`.
fn step(text: &str, list: Option<&str>, word: &str) -> Result<Step, String> {
    if text.starts_with('{') {
        return Ok(word.into());
    }
    let items: Vec<&RawValue> = serde_json::from_str(text).map_err(|_| format!("this value has no `{word}` in it"))?;
    let default = |index: usize| match list? {
        "bodies" => Some(Body::default_name(index as u32)),
        "joints" => Some(Joint::default_name(index)),
        _ => None,
    };
    let names: Vec<_> = (0..).zip(&items).map(|(index, item)| name(item.get()).or_else(|| default(index))).collect();
    match names.iter().position(|name| name.as_deref() == Some(word)).or_else(|| index(word)) {
        Some(found) if found < items.len() => Ok(found.into()),
        Some(_) => Err(format!("the list has only {} entries", items.len())),
        None => Err(unknown("name", word, names.iter().flatten().map(String::as_str))),
    }
}

/// The name of a body, or of a generator's body.
fn name(item: &str) -> Option<String> {
    let body = child(item, &"body".into()).unwrap_or(item);
    serde_json::from_str(child(body, &"name".into())?).ok()
}

/// The member `"a": {"b": json}` for the words `a` and `b`.
fn member(words: &[&str], json: &str) -> Result<String, String> {
    if words.iter().skip(1).any(|word| index(word).is_some()) {
        return Err(format!("to set one entry of `{}`, the scene must give the whole of it", words[0]));
    }
    let keys: Vec<String> = words.iter().map(|word| format!("{}: ", Value::from(*word))).collect();
    Ok(format!("{}{json}{}", keys.join("{"), "}".repeat(words.len() - 1)))
}

/// If the words name one entry of a vector that has a fixed default, the words for that vector and its whole value.
fn whole_vector<'w>(words: &'w [&'w str], json: &str) -> Option<(&'w [&'w str], String)> {
    let (last, vector) = words.split_last()?;
    let default = match vector {
        ["gravity"] => DEFAULT_GRAVITY,
        ["bodies", _, key] | ["generators", _, "body", key]
            if ["position", "velocity", "angular_velocity"].contains(key) =>
        {
            Vec3::zeros()
        }
        _ => return None,
    };
    let mut entries = [default.x, default.y, default.z].map(|entry| entry.to_string());
    *entries.get_mut(index(last)?)? = json.to_owned();
    Some((vector, format!("[{}]", entries.join(", "))))
}
