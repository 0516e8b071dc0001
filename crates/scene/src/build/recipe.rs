//! What a saved state keeps of its scene's text, so that a later stage can change it under the same keys.

use std::collections::BTreeMap;
use std::ops::Range;

use carom_sim::{BodyRef, Material, Owner, World};
use serde::{Deserialize, Serialize};
use serde_json::value::RawValue;
use serde_json::{Map, Value};

use super::generate::count_at_start;
use crate::error::Fault;
use crate::format::SceneDef;
use crate::json::Document;

/// The key `material` of a body and then of each of its parts, as JSON. One that is absent or empty is inherited.
pub(super) type Sources = Vec<String>;

#[derive(Clone, Debug, Default, Serialize, Deserialize)]
#[serde(deny_unknown_fields)]
pub(crate) struct Recipe {
    /// The scene's `material`, `materials` and `pairs`.
    pub(super) settings: Map<String, Value>,
    /// By a body's index, where they differ from those of the body before.
    bodies: BTreeMap<usize, Sources>,
    streams: BTreeMap<usize, Sources>,
    pub(super) generators: Vec<Generated>,
    /// By a body's index, its `script` with the `position` and `orientation` that this refers to.
    pub(super) scripts: BTreeMap<usize, Map<String, Value>>,
}

/// What one generator has made.
#[derive(Clone, Debug, Serialize, Deserialize)]
#[serde(deny_unknown_fields)]
pub(super) struct Generated {
    pub(super) name: Option<String>,
    pub(super) bodies: Range<usize>,
    pub(super) stream: Option<usize>,
}

/// The keys of a scene that a recipe is made from.
pub(crate) struct RecipeText<'a> {
    pub(crate) material: Option<&'a RawValue>,
    pub(crate) materials: Option<&'a RawValue>,
    pub(crate) pairs: Option<&'a RawValue>,
    pub(crate) generators: Option<&'a RawValue>,
}

#[derive(Deserialize)]
struct GeneratorText {
    body: BodyText,
}

/// A body or a part.
#[derive(Default, Deserialize)]
struct BodyText {
    material: Option<Value>,
    shape: ShapeText,
    script: Option<Value>,
    position: Option<Value>,
    orientation: Option<Value>,
}

#[derive(Default, Deserialize)]
struct ShapeText {
    #[serde(default)]
    parts: Vec<BodyText>,
}

impl BodyText {
    fn sources(&self) -> Sources {
        let mut sources = vec![self.material.as_ref().map(Value::to_string).unwrap_or_default()];
        self.shape.parts.iter().for_each(|part| part.add_leaves("", &mut sources));
        sources.truncate(sources.iter().rposition(|it| !it.is_empty()).map_or(0, |last| last + 1));
        sources
    }

    fn add_leaves(&self, outer: &str, sources: &mut Sources) {
        let own = self.material.as_ref().map_or_else(|| outer.to_owned(), Value::to_string);
        self.shape.parts.iter().for_each(|part| part.add_leaves(&own, sources));
        sources.extend(self.shape.parts.is_empty().then_some(own));
    }
}

impl Recipe {
    /// For a scene that has been built.
    pub(crate) fn new(document: &Document, def: &SceneDef, text: &RecipeText) -> Result<Self, Fault> {
        let mut recipe = Self::default();
        for (key, json) in [("material", text.material), ("materials", text.materials), ("pairs", text.pairs)] {
            recipe
                .settings
                .extend(json.map(|json| document.parse(json.get())).transpose()?.map(|it| (key.to_owned(), it)));
        }
        let listed = def.bodies.as_ref().map_or(&[][..], |bodies| &bodies.0);
        for (index, json) in listed.iter().enumerate() {
            recipe.note_body(document, index, json.get())?;
        }
        let texts: Vec<GeneratorText> = text.generators.map_or(Ok(Vec::new()), |json| document.parse(json.get()))?;
        let mut first = listed.len();
        for (def, text) in def.generators.0.iter().zip(texts) {
            let (bodies, stream) =
                (first..first + count_at_start(def) as usize, def.rate.map(|_| recipe.streams.len()));
            first = bodies.end;
            let generated = Generated { name: def.body.name.clone(), bodies, stream };
            recipe.note_generated(&generated, text.body.sources());
            recipe.generators.push(generated);
        }
        Ok(recipe)
    }

    /// Of a body that has just been added from this part of a document.
    pub(super) fn note_body(&mut self, document: &Document, index: usize, json: &str) -> Result<(), Fault> {
        let may_matter = ["material", "script", "\\u"].iter().any(|word| json.contains(word));
        let body = if may_matter { document.parse(json)? } else { BodyText::default() };
        self.note(index..index + 1, body.sources());
        if body.script.is_some() {
            let keys = [("script", body.script), ("position", body.position), ("orientation", body.orientation)];
            self.scripts.insert(index, keys.into_iter().filter_map(|it| Some((it.0.to_owned(), it.1?))).collect());
        }
        Ok(())
    }

    /// Whether it has a generator or a material of this name, by the key of its list.
    pub(crate) fn has(&self, list: &str, name: &str) -> bool {
        match list {
            "generators" => self.generators.iter().any(|it| it.name.as_deref() == Some(name)),
            _ => self.settings.get(list).is_some_and(|named| named.get(name).is_some()),
        }
    }

    /// Whether the default material, or that of some body or part, is the one of this name.
    pub(crate) fn uses(&self, material: &str) -> bool {
        let (name, mut sources) = (Value::from(material), self.bodies.values().chain(self.streams.values()).flatten());
        let source = name.to_string();
        self.settings.get("material") == Some(&name) || sources.any(|it| *it == source)
    }

    /// For a state that was saved without one. The commonest unnamed material is taken as the scene's default, and the
    /// others as setting the keys in which they differ from it.
    pub(super) fn guess(world: &World) -> Self {
        let spelt = |material: &Material| {
            let Ok(Value::Object(mut keys)) = serde_json::to_value(material) else { return Map::new() };
            keys.retain(|key, value| key != "name" && !value.is_null());
            keys
        };
        let mut counts = BTreeMap::<String, usize>::new();
        for body in world.bodies().filter(|body| body.material().name.is_none()) {
            *counts.entry(Value::from(spelt(body.material())).to_string()).or_default() += 1;
        }
        let commonest = counts.into_iter().max_by_key(|it| it.1).and_then(|it| serde_json::from_str(&it.0).ok());
        let (default, mut named, mut recipe): (Map<_, _>, _, _) =
            (commonest.unwrap_or_default(), Map::new(), Self::default());
        for body in world.bodies() {
            let mut own = spelt(body.material());
            own.retain(|key, value| default.get(key) != Some(value));
            let source = match body.material().name.as_deref() {
                Some(name) => {
                    named.insert(name.to_owned(), own.into());
                    Value::from(name)
                }
                None => own.into(),
            };
            recipe.note(body.id().index()..body.id().index() + 1, vec![source.to_string()]);
        }
        recipe.settings.extend([("material".to_owned(), default.into()), ("materials".to_owned(), named.into())]);
        recipe
    }

    pub(super) fn sources(&self, owner: Owner) -> &[String] {
        match owner {
            Owner::Stream(stream) => self.streams.get(&stream).map_or(&[], |it| it),
            Owner::Body(body) => self.of_body(&body),
        }
    }

    pub(super) fn of_body(&self, body: &BodyRef) -> &[String] {
        match body.stream().filter(|_| self.bodies.get(&body.id().index()).is_none_or(Vec::is_empty)) {
            Some(stream) => self.sources(Owner::Stream(stream)),
            None => self.at(body.id().index()),
        }
    }

    pub(super) fn of_generated(&self, generated: &Generated) -> &[String] {
        generated.stream.map_or_else(|| self.at(generated.bodies.start), |stream| self.sources(Owner::Stream(stream)))
    }

    fn at(&self, index: usize) -> &[String] {
        self.bodies.range(..=index).next_back().map_or(&[], |it| it.1)
    }

    pub(super) fn note(&mut self, bodies: Range<usize>, sources: Sources) {
        if bodies.is_empty() {
            return;
        }
        let after = self.at(bodies.end).to_vec();
        let inside: Vec<usize> = self.bodies.range(bodies.start..=bodies.end).map(|it| *it.0).collect();
        inside.iter().for_each(|index| _ = self.bodies.remove(index));
        for (index, sources) in [(bodies.start, sources), (bodies.end, after)] {
            if self.at(index) != sources {
                self.bodies.insert(index, sources);
            }
        }
    }

    pub(super) fn note_generated(&mut self, generated: &Generated, sources: Sources) {
        match generated.stream {
            Some(stream) => _ = self.streams.insert(stream, sources),
            None => self.note(generated.bodies.clone(), sources),
        }
    }
}
