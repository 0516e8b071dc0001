//! A loaded scene.

use std::path::{Path, PathBuf};
use std::{fmt, io};

use carom_sim::World;
use serde::Deserialize;
use serde_json::value::RawValue;

use crate::audit::Tolerances;
use crate::build::{Recipe, RecipeText, ShapeCache, next_stage, populate};
use crate::error::{Fault, SceneError, Under};
use crate::expect::{Expectation, expectations};
use crate::format::{self, Count, Described, Interval, NonNegative, SceneDef};
use crate::header::{Camera, Header};
use crate::json::Document;
use crate::template::Setting;
use crate::warning::{Warning, warnings};
use crate::{limits, saved};

/// A world, with how long to run it, what to expect of it and how to show it.
///
/// ```
/// let scene = carom_scene::Scene::from_json(r#"{
///     "duration": 1,
///     "bodies": [ { "name": "ball", "shape": { "type": "sphere", "radius": 0.1 } } ]
/// }"#)?;
/// let mut world = scene.world()?;
/// for _ in 0..scene.steps() {
///     world.step()?;
/// }
/// let fall = world.find("ball").unwrap().position().z;
/// assert!((fall + 9.81 / 2.0).abs() < 1e-12);
/// # Ok::<(), Box<dyn std::error::Error>>(())
/// ```
#[derive(Clone)]
pub struct Scene {
    world: World,
    pub(crate) header: Header,
    pub(crate) expectations: Vec<Expectation>,
    /// What is odd about the values that were set in it.
    pub(crate) of_settings: Vec<Warning>,
    files: Vec<PathBuf>,
    is_saved_state: bool,
    is_random: bool,
}

/// The keys that say how to read the rest of a file, and those whose text is kept.
#[derive(Deserialize)]
struct Kind<'a> {
    format: Option<String>,
    version: Option<Count>,
    #[serde(borrow)]
    material: Option<&'a RawValue>,
    materials: Option<&'a RawValue>,
    pairs: Option<&'a RawValue>,
    generators: Option<&'a RawValue>,
}

impl Scene {
    /// Reads a scene file or a saved state.
    pub fn load(path: impl AsRef<Path>) -> Result<Self, SceneError> {
        Self::from_document(&Document::read(path.as_ref())?, &ShapeCache::default())
    }

    /// Reads the text of a scene or a saved state. The files that it names are relative to the working directory.
    pub fn from_json(text: &str) -> Result<Self, SceneError> {
        Self::from_document(&Document::new(None, text.to_owned())?, &ShapeCache::default())
    }

    pub(crate) fn from_document(document: &Document, shapes: &ShapeCache) -> Result<Self, SceneError> {
        Self::read(document, shapes).map_err(|fault| document.error(fault))
    }

    fn read(document: &Document, shapes: &ShapeCache) -> Result<Self, Fault> {
        let kind: Kind = document.parse(&document.text)?;
        let is_saved_state = kind.format.as_deref() == Some(saved::FORMAT);
        check_version(kind.version, if is_saved_state { saved::VERSION } else { format::VERSION })?;
        let (header, world, expect, is_random) = if is_saved_state {
            let (header, world) = saved::read(document)?;
            let is_random = world.streams().iter().any(|stream| stream.generator().is_random());
            (header, world, Vec::new(), is_random)
        } else {
            let def: SceneDef = document.parse(&document.text)?;
            let built = populate(document, &def, shapes)?;
            let is_random = def.generators.0.iter().any(|def| def.fill.is_some() || def.random.is_some());
            let Kind { material, materials, pairs, generators, .. } = kind;
            let recipe = Recipe::new(document, &def, &RecipeText { material, materials, pairs, generators })?;
            (Header { recipe: Some(recipe), ..Header::new(&def, built.colors)? }, built.world, def.expect.0, is_random)
        };
        let steps = steps(header.duration.0, world.dt()).under("duration")?;
        let expectations = expectations(&expect, &world, steps).under("expect")?;
        let files = document.file.iter().cloned().chain(shapes.files.paths()).collect();
        Ok(Self { world, header, expectations, of_settings: Vec::new(), files, is_saved_state, is_random })
    }

    /// A saved state with these settings made in its running world.
    pub(crate) fn with(&self, settings: Vec<Setting>) -> Result<Self, SceneError> {
        let mut next = self.clone();
        let changed = next_stage(&mut next.world, &mut next.header, settings)
            .and_then(|()| steps(next.duration(), next.world.dt()).under("duration"));
        changed.map(|_| next).map_err(|fault| SceneError::new(self.files.first().map(PathBuf::as_path), None, fault))
    }

    /// A copy of the scene's world, to step. [`into_world`](Self::into_world) spares the copy.
    pub fn world(&self) -> Result<World, SceneError> {
        Ok(self.world.clone())
    }

    /// The scene's own world.
    pub fn into_world(self) -> World {
        self.world
    }

    /// The scene's own world, to read.
    pub fn world_ref(&self) -> &World {
        &self.world
    }

    /// The scene's own world, to change or step in place, as before [`save`](Self::save).
    pub fn world_mut(&mut self) -> &mut World {
        &mut self.world
    }

    /// The scene's title.
    pub fn name(&self) -> Option<&str> {
        self.header.name.as_deref()
    }

    /// What the scene says about itself.
    pub fn description(&self) -> Option<&str> {
        self.header.description.as_deref()
    }

    /// How long a run lasts, in seconds.
    pub fn duration(&self) -> f64 {
        self.header.duration.0
    }

    /// The steps in a run: `round(duration / dt)`, and at least one unless the duration is 0.
    pub fn steps(&self) -> u64 {
        step_count(self.duration(), self.world.dt()) as u64
    }

    /// The steps in a run of another duration.
    pub fn steps_in(&self, seconds: f64) -> Result<u64, SceneError> {
        let count =
            checked("seconds", seconds, NonNegative::new).and_then(|it| steps(it.0, self.world.dt()).under("seconds"));
        count.map_err(|fault| SceneError::new(None, None, fault))
    }

    /// Replaces the step, the duration or both, in seconds.
    pub fn set_timing(&mut self, dt: Option<f64>, duration: Option<f64>) -> Result<(), SceneError> {
        self.retime(dt, duration.unwrap_or(self.duration())).map_err(|fault| SceneError::new(None, None, fault))
    }

    fn retime(&mut self, dt: Option<f64>, duration: f64) -> Result<(), Fault> {
        let duration = checked("duration", duration, NonNegative::new)?;
        let dt = dt.map(|dt| checked("dt", dt, Interval::new)).transpose()?.map_or(self.world.dt(), |dt| dt.0);
        steps(duration.0, dt).under("duration")?;
        // Setting the same step again might round the clock of a resumed run.
        if dt != self.world.dt() {
            self.world.set_dt(dt)?;
        }
        self.header.duration = duration;
        Ok(())
    }

    /// The viewpoint that the scene asks for.
    pub fn camera(&self) -> Option<Camera> {
        self.header.camera
    }

    /// The red, green and blue that the scene gives to the body with this index.
    pub fn color(&self, body_index: usize) -> Option<[u8; 3]> {
        Some(self.header.colors.get(body_index)?.body?.0)
    }

    /// The same for one part of a compound, if the part's material gives it a colour of its own.
    pub fn part_color(&self, body_index: usize, part_index: usize) -> Option<[u8; 3]> {
        self.header.colors.get(body_index)?.parts.get(part_index)?.map(|color| color.0)
    }

    /// The colours of a stream's copies: each with the index of the part that it is for, or `None` for the whole body.
    pub fn stream_colors(&self, stream: usize) -> Vec<(Option<usize>, [u8; 3])> {
        let Some(paint) = self.header.colors.of_stream(stream) else { return Vec::new() };
        let parts = paint.parts.iter().enumerate().map(|(part, color)| (Some(part), *color));
        parts.chain([(None, paint.body)]).filter_map(|(part, color)| Some((part, color?.0))).collect()
    }

    /// The error that the scene allows in the conservation laws.
    pub fn tolerances(&self) -> Tolerances {
        self.header.tolerances
    }

    /// The files that were read: the scene's own, then its meshes and height maps.
    pub fn files(&self) -> &[PathBuf] {
        &self.files
    }

    /// Whether this came from [`save`](Self::save).
    pub fn is_saved_state(&self) -> bool {
        self.is_saved_state
    }

    /// Whether the scene's `seed` makes a difference.
    pub fn is_random(&self) -> bool {
        self.is_random
    }

    /// What is odd about the values that were set in it, and about its start unless it has been stepped.
    pub fn warnings(&self) -> Vec<Warning> {
        let start = if self.world.steps() == 0 { warnings(&self.world) } else { Vec::new() };
        self.of_settings.iter().cloned().chain(start).collect()
    }

    /// Writes the scene's own world as it is now, in a file that needs nothing beside it.
    /// [`load`](Self::load) reads it, and the world then goes on bit for bit. Expectations are not kept.
    pub fn save(&self, out: impl io::Write) -> io::Result<()> {
        saved::write(&self.header, &self.world, out)
    }
}

impl fmt::Debug for Scene {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.debug_struct("Scene").field("name", &self.name()).field("files", &self.files).finish_non_exhaustive()
    }
}

fn checked<T: Described>(key: &str, value: f64, new: fn(f64) -> Option<T>) -> Result<T, Fault> {
    new(value).ok_or_else(|| Fault::at(key, format!("expected {}, found {value:?}", T::description())))
}

fn check_version(version: Option<Count>, newest: u32) -> Result<(), Fault> {
    let message = match version {
        Some(Count(0)) => "expected a version from 1 on, found 0".to_owned(),
        Some(Count(found)) if found > newest => {
            format!("the file has version {found}, and this Carom reads up to version {newest}; use a newer release")
        }
        _ => return Ok(()),
    };
    Err(Fault::at("version", message))
}

pub(crate) fn step_count(duration: f64, dt: f64) -> f64 {
    if duration > 0.0 { (duration / dt).round().max(1.0) } else { 0.0 }
}

fn steps(duration: f64, dt: f64) -> Result<u64, Fault> {
    let (count, limit) = (step_count(duration, dt), limits::STEPS);
    if count > limit {
        return Err(Fault::new(format!(
            "{duration:?} s at a `dt` of {dt:?} is {count:.1e} steps; the limit is {limit:e}"
        )));
    }
    Ok(count as u64)
}
