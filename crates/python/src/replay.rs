//! A run, kept for showing. `carom.Replay` wraps it.

use carom::view::{self, Film, Recorder, RenderOptions, Style, ViewError};
use pyo3::prelude::*;
use pyo3::types::{PyBytes, PyDict};

use crate::advance::{Run, with_partial};
use crate::convert::{Object, call, vector};
use crate::error::{Error, Result, warn};
use crate::threads;
use crate::world::World;

/// Where the camera is, what it looks at, and its field of view in degrees.
pub(crate) type Viewpoint<'a, 'py> = (Option<&'a Object<'py>>, Option<&'a Object<'py>>, Option<f64>);

#[pyclass(module = "carom._carom", frozen)]
pub(crate) struct Recording(view::Recording);

fn style(world: &Bound<World>, viewpoint: Viewpoint) -> Result<Style> {
    let style = Style::of(&world.try_borrow()?.scene);
    match viewpoint {
        (None, None, None) => Ok(style),
        (Some(camera), Some(look_at), fov) => {
            Ok(style.camera(vector("camera", camera)?, vector("look_at", look_at)?, fov)?)
        }
        _ => Err(Error::at("camera", "give both `camera` and `look_at`")),
    }
}

/// Runs the world, and gives a `carom.Replay`.
pub(crate) fn record<'py>(
    world: &Bound<'py, World>,
    run: &Run,
    viewpoint: Viewpoint,
    megabytes: f64,
) -> Result<Object<'py>> {
    let (py, style) = (world.py(), style(world, viewpoint)?);
    let mut recorder = Recorder::with_limit(world.try_borrow()?.engine().clone(), style, megabytes)?;
    // The recorder borrows the user's own world for each step, so that `control` acts on what is recorded.
    let ended = run.go(world, |engine| {
        engine.set_tracing(true);
        std::mem::swap(engine, recorder.world_mut());
        let stepped = recorder.step();
        std::mem::swap(engine, recorder.world_mut());
        engine.set_tracing(false);
        Ok(stepped?)
    });
    recorder.world_mut().clone_from(world.try_borrow()?.engine());
    let recording = threads::alone(py, || recorder.finish());
    with_partial(ended, call(py, "Replay", (Recording(recording),))?)
}

/// A `carom.Picture` of the world as it is now.
pub(crate) fn picture<'py>(
    world: &Bound<'py, World>,
    viewpoint: Viewpoint,
    size: Option<&Object<'py>>,
    quality: i64,
) -> Result<Object<'py>> {
    // The greatest limit, so that no body is left out.
    let replay = record(world, &Run::new(world, Some(0.0), false, None)?, viewpoint, 1e4)?;
    let keywords = PyDict::new(world.py());
    keywords.set_item("quality", quality)?;
    size.map(|size| keywords.set_item("size", size)).transpose()?;
    Ok(replay.call_method("picture", (), Some(&keywords))?)
}

impl Recording {
    /// The bytes that `write` makes on all threads. It is given a call that takes its progress and says whether to go on.
    fn bytes<'py>(
        py: Python<'py>,
        write: impl FnOnce(&mut Vec<u8>, &(dyn Fn(f64) -> bool + Sync)) -> std::result::Result<Option<String>, ViewError>
        + Send,
    ) -> Result<Bound<'py, PyBytes>> {
        let mut bytes = Vec::new();
        let thinning =
            threads::interruptible(py, &*threads::shared_pool(py)?, |stop| write(&mut bytes, &|_| !stop()))??;
        thinning.map_or(Ok(()), |thinning| warn(py, format!("{thinning} A higher `max_mb` keeps more.")))?;
        Ok(PyBytes::new(py, &bytes))
    }
}

/// The width, the height, the quality, and whether to draw trails.
type Look = (i64, i64, i64, bool);

fn options((width, height, quality, trails): Look) -> Result<RenderOptions> {
    let [width, height, quality] = [width, height, quality].map(|number| number.clamp(0, u32::MAX.into()) as u32);
    Ok(RenderOptions::default().trails(trails).size(width, height)?.quality(quality)?)
}

#[pymethods]
impl Recording {
    #[getter]
    fn span(&self) -> (f64, f64) {
        (self.0.start(), self.0.end())
    }

    fn html<'py>(&self, py: Python<'py>) -> Result<Bound<'py, PyBytes>> {
        Self::bytes(py, |out, _| self.0.write_html(out))
    }

    fn glb<'py>(&self, py: Python<'py>) -> Result<Bound<'py, PyBytes>> {
        Self::bytes(py, |out, _| self.0.write_glb(out))
    }

    /// One time gives a still, and several a strip.
    fn png<'py>(&self, py: Python<'py>, times: Vec<f64>, columns: usize, look: Look) -> Result<Bound<'py, PyBytes>> {
        let options = options(look)?;
        Self::bytes(py, |out, progress| {
            let picture = match times[..] {
                [time] => self.0.still(time, options, progress),
                _ => self.0.strip(&times, columns, options, progress),
            };
            picture?.write_png(out).map(|()| self.0.thinning())
        })
    }

    fn gif<'py>(&self, py: Python<'py>, speed: f64, fps: f64, look: Look) -> Result<Bound<'py, PyBytes>> {
        let (film, options) = (Film::new(self.0.start(), self.0.end(), speed, fps)?, options(look)?);
        Self::bytes(py, |out, progress| self.0.write_gif(&film, options, out, progress).map(|()| self.0.thinning()))
    }
}
