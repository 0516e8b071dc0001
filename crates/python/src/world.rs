//! The class `World`: its signatures and docstrings. The modules beside this one do the work.

use std::collections::BTreeMap;
use std::time::Duration;

use carom::view::Recorder;
use carom::{Report, Scene};
use pyo3::prelude::*;
use pyo3::types::{PyBytes, PyDict, PyIterator, PyList};

use crate::advance::{Run, with_partial};
use crate::body::{Body, identify, identify_all};
use crate::convert::{Object, array, array3, call, rows, through_json, vector, wxyz};
use crate::error::{Error, Result};
use crate::joint::Joint;
use crate::query::{self, Targets};
use crate::results::{self, body_of};
use crate::{assign, replay, threads, trajectory};

/// Rigid bodies, and the ledger of their energy. `carom.load` makes one.
///
/// `world[name]` is a `Body`, and iterating gives them all. Arrays are read-only copies, with a row for each of
/// `names`; assign a whole array to change the world. A world pickles, and then goes on bit for bit.
#[pyclass(module = "carom", weakref)]
#[derive(Clone)]
pub(crate) struct World {
    pub(crate) scene: Scene,
    /// How long the last steps took.
    pub(crate) step_time: Option<Duration>,
    /// Of a large error in the energy.
    pub(crate) has_warned: bool,
}

impl World {
    pub(crate) fn new(scene: Scene) -> Self {
        Self { scene, step_time: None, has_warned: false }
    }

    pub(crate) fn engine(&self) -> &carom::World {
        self.scene.world_ref()
    }

    fn saved(&self, py: Python) -> Result<Vec<u8>> {
        let mut state = Vec::new();
        threads::alone(py, || self.scene.save(&mut state))?;
        Ok(state)
    }
}

#[pymethods]
impl World {
    /// Takes `count` steps of `dt`. Raises `StepError` if the simulation cannot go on.
    #[pyo3(signature = (count=1))]
    fn step(this: &Bound<Self>, count: i64) -> Result {
        let steps = u64::try_from(count).map_err(|_| Error::at("count", "expected 0 or more steps"))?;
        Run { steps, until_rest: false, control: None }.go(this, |engine| Ok(engine.step()?))
    }

    /// Takes the steps that make up `seconds`, or the scene's duration. Ctrl-C stops it between two steps.
    ///
    /// With `until_rest` it ends as soon as every body is at rest. `control` is called with the world before each step.
    #[pyo3(signature = (seconds=None, *, until_rest=false, control=None))]
    fn run(this: &Bound<Self>, seconds: Option<f64>, until_rest: bool, control: Option<&Object>) -> Result {
        Run::new(this, seconds, until_rest, control)?.go_and_judge(this, |engine| Ok(engine.step()?))
    }

    /// Runs as `run` does, and gives a `Trajectory` with a frame at the start and after `every` so many steps.
    ///
    /// `bodies` limits it to those bodies, with their joints, impacts and events. `impacts=False` leaves the impacts
    /// out. `measures=True` adds what `measure` gives for each frame, and so does a `region`.
    #[pyo3(signature = (
        seconds=None, *, every=1, bodies=None, impacts=true, measures=false, region=None, until_rest=false, control=None
    ))]
    #[expect(clippy::too_many_arguments, reason = "they are keywords in Python")]
    fn record<'py>(
        this: &Bound<'py, Self>,
        seconds: Option<f64>,
        every: i64,
        bodies: Option<&Object>,
        impacts: bool,
        measures: bool,
        region: Option<&Object>,
        until_rest: bool,
        control: Option<&Object>,
    ) -> Result<Object<'py>> {
        let every = u64::try_from(every).ok().filter(|&every| every > 0);
        let every = every.ok_or_else(|| Error::at("every", "expected 1 or more steps"))?;
        let bodies = bodies.map(|bodies| identify_all(this, bodies)).transpose()?;
        let run = Run::new(this, seconds, until_rest, control)?;
        let steps = (!until_rest).then_some(run.steps);
        let gauge = Some(results::gauge(this.try_borrow()?.engine(), region)?).filter(|_| measures || region.is_some());
        let wanted = trajectory::Wanted { every, bodies, impacts, gauge };
        let mut recorder = trajectory::Recorder::new(this.try_borrow()?.engine(), wanted, steps)?;
        let ended = run.go_and_judge(this, |engine| recorder.step(engine));
        with_partial(ended, recorder.finish(this.py())?)
    }

    /// Runs as `run` does, and gives a `Replay`, which a notebook shows as the replay page.
    ///
    /// `camera`, `look_at` and `fov` in degrees replace the scene's viewpoint. A run is thinned to fit `max_mb`.
    #[pyo3(signature = (
        seconds=None, *, until_rest=false, control=None, camera=None, look_at=None, fov=None, max_mb=None
    ))]
    #[expect(clippy::too_many_arguments, reason = "they are keywords in Python")]
    fn replay<'py>(
        this: &Bound<'py, Self>,
        seconds: Option<f64>,
        until_rest: bool,
        control: Option<&Object>,
        camera: Option<&Object<'py>>,
        look_at: Option<&Object<'py>>,
        fov: Option<f64>,
        max_mb: Option<f64>,
    ) -> Result<Object<'py>> {
        let run = Run::new(this, seconds, until_rest, control)?;
        replay::record(this, &run, (camera, look_at, fov), max_mb.unwrap_or(Recorder::DEFAULT_MEGABYTES))
    }

    /// A ray-traced `Picture` of the world as it is now. The keywords are those of `replay` and `Replay.picture`.
    #[pyo3(signature = (*, size=None, quality=2, camera=None, look_at=None, fov=None))]
    fn picture<'py>(
        this: &Bound<'py, Self>,
        size: Option<&Object<'py>>,
        quality: i64,
        camera: Option<&Object<'py>>,
        look_at: Option<&Object<'py>>,
        fov: Option<f64>,
    ) -> Result<Object<'py>> {
        replay::picture(this, (camera, look_at, fov), size, quality)
    }

    /// Seconds since the start.
    #[getter]
    fn time(&self) -> f64 {
        self.engine().time()
    }

    /// Steps since the start.
    #[getter]
    fn steps(&self) -> u64 {
        self.engine().steps()
    }

    /// How long `run` lasts by default, in seconds.
    #[getter]
    fn duration(&self) -> f64 {
        self.scene.duration()
    }

    #[setter]
    fn set_duration(&mut self, seconds: f64) -> Result {
        Ok(self.scene.set_timing(None, Some(seconds))?)
    }

    /// The step, in seconds.
    #[getter]
    fn dt(&self) -> f64 {
        self.engine().dt()
    }

    #[setter]
    fn set_dt(&mut self, seconds: f64) -> Result {
        Ok(self.scene.set_timing(Some(seconds), None)?)
    }

    /// Trades speed for error in all that has no closed form, from 1e-10 to 0.01.
    #[getter]
    fn accuracy(&self) -> f64 {
        self.engine().accuracy()
    }

    #[setter]
    fn set_accuracy(&mut self, accuracy: f64) -> Result {
        Ok(self.scene.world_mut().set_accuracy(accuracy)?)
    }

    /// In m/s².
    #[getter]
    fn gravity<'py>(&self, py: Python<'py>) -> Object<'py> {
        array3(py, self.engine().gravity())
    }

    #[setter]
    fn set_gravity(&mut self, gravity: &Object) -> Result {
        Ok(self.scene.world_mut().set_gravity(vector("gravity", gravity)?)?)
    }

    /// Of the dynamic and kinematic bodies, in the order that they were added.
    #[getter]
    fn names(&self) -> Vec<&str> {
        self.engine().moving_bodies().iter().map(|&id| results::name_of(self.engine(), id)).collect()
    }

    /// (n,) in kilograms. A kinematic body has 0.
    #[getter]
    fn masses<'py>(&self, py: Python<'py>) -> Object<'py> {
        let masses = self.engine().moving_bodies().iter().map(|&id| body_of(self.engine(), id).mass());
        array(py, &masses.collect::<Vec<_>>())
    }

    /// (n, 3), of each shape's own origin.
    #[getter]
    fn positions<'py>(&self, py: Python<'py>) -> Result<Object<'py>> {
        rows::<f64, 3>(py, self.engine().positions().iter().copied())
    }

    #[setter]
    fn set_positions(&mut self, table: &Object) -> Result {
        assign::positions(self.scene.world_mut(), table)
    }

    /// (n, 4), as quaternions w, x, y, z.
    #[getter]
    fn orientations<'py>(&self, py: Python<'py>) -> Result<Object<'py>> {
        rows::<f64, 4>(py, self.engine().orientations().iter().copied().map(wxyz))
    }

    #[setter]
    fn set_orientations(&mut self, table: &Object) -> Result {
        assign::orientations(self.scene.world_mut(), table)
    }

    /// (n, 3), of each centre of mass.
    #[getter]
    fn velocities<'py>(&self, py: Python<'py>) -> Result<Object<'py>> {
        rows::<f64, 3>(py, self.engine().velocities().iter().copied())
    }

    #[setter]
    fn set_velocities(&mut self, table: &Object) -> Result {
        assign::velocities(self.scene.world_mut(), table)
    }

    /// (n, 3), in the world frame.
    #[getter]
    fn angular_velocities<'py>(&self, py: Python<'py>) -> Result<Object<'py>> {
        rows::<f64, 3>(py, self.engine().angular_velocities().iter().copied())
    }

    #[setter]
    fn set_angular_velocities(&mut self, table: &Object) -> Result {
        assign::angular_velocities(self.scene.world_mut(), table)
    }

    /// Pushes on each centre of mass throughout the next step. `forces` is (n, 3), with zeros for a kinematic body.
    fn apply_forces(&mut self, forces: &Object) -> Result {
        assign::forces(self.scene.world_mut(), forces)
    }

    /// The same for torques.
    fn apply_torques(&mut self, torques: &Object) -> Result {
        assign::torques(self.scene.world_mut(), torques)
    }

    /// Whether every body is still and will stay so.
    #[getter]
    fn at_rest(&self) -> bool {
        self.engine().is_at_rest()
    }

    /// The ledger, as an `Energy`.
    #[getter]
    fn energy<'py>(&self, py: Python<'py>) -> Result<Object<'py>> {
        results::energy(py, self.engine())
    }

    /// The `Momentum` of the dynamic bodies.
    #[getter]
    fn momentum<'py>(&self, py: Python<'py>) -> Result<Object<'py>> {
        results::momentum(py, self.engine())
    }

    /// Each `Impact` of the last step, in order of time. `record` keeps those of a whole run.
    #[getter]
    fn impacts<'py>(&self, py: Python<'py>) -> Result<Vec<Object<'py>>> {
        results::impacts(py, self.engine())
    }

    /// Each `Event` of the last step, in order of time: joints that broke, and what sensors noticed.
    #[getter]
    fn events<'py>(&self, py: Python<'py>) -> Result<Vec<Object<'py>>> {
        results::events(
            py,
            self.engine().events().iter().filter_map(|event| results::event_fields(self.engine(), event)),
        )
    }

    /// Impacts since the start.
    #[getter]
    fn impact_count(&self) -> u64 {
        self.engine().impact_count()
    }

    /// How often bodies have been time-stepped, or an impact was cut short.
    #[getter]
    fn fallbacks(&self) -> u64 {
        self.engine().fallbacks()
    }

    /// Each `ContactForce` at the instant when the last step ended. For a mean load, see `reactions`.
    #[getter]
    fn contact_forces<'py>(&self, py: Python<'py>) -> Result<Vec<Object<'py>>> {
        results::contact_forces(py, self.engine())
    }

    /// The `Reaction` on each static and kinematic body, by its name.
    #[getter]
    fn reactions<'py>(&self, py: Python<'py>) -> Result<Bound<'py, PyDict>> {
        results::reactions(py, self.engine())
    }

    /// The low and the high end of each axis that is periodic, by its letter.
    #[getter]
    fn periodic(&self) -> BTreeMap<char, (f64, f64)> {
        "xyz".chars().zip(self.engine().periodic()).filter_map(|(axis, ends)| Some((axis, ends?.into()))).collect()
    }

    /// (n, 3) integers: how often each body has crossed the periodic box, upwards less downwards.
    #[getter]
    fn images<'py>(&self, py: Python<'py>) -> Result<Object<'py>> {
        rows::<i32, 3>(py, self.engine().moving_bodies().iter().map(|&id| body_of(self.engine(), id).image()))
    }

    /// With three periodic axes, the 3×3 stress in pascals, as the mean since time 0. Pressure is positive.
    #[getter]
    fn stress<'py>(&self, py: Python<'py>) -> Result<Option<Object<'py>>> {
        self.engine().stress().map(|stress| rows::<f64, 3>(py, <[[f64; 3]; 3]>::from(stress.transpose()))).transpose()
    }

    /// The granular `Measures` now, of all dynamic bodies or of those in a `region`: its lowest and highest corner.
    #[pyo3(signature = (region=None))]
    fn measure<'py>(&self, py: Python<'py>, region: Option<&Object>) -> Result<Object<'py>> {
        let measures = results::gauge(self.engine(), region)?.read(self.engine());
        call(py, "to_measures", (array(py, &results::measures(&measures)),))
    }

    /// What `carom run --json` prints, as a dict.
    fn report<'py>(&self, py: Python<'py>) -> Result<Object<'py>> {
        through_json(py, &Report::new(self.engine()))
    }

    /// Adds a body, given as in a scene's `bodies`: as a dict, as keywords, or both. Gives its `Body`.
    ///
    /// It may name the scene's materials. Its files are relative to the working directory.
    #[pyo3(signature = (body=None, /, **keys))]
    fn add(this: &Bound<Self>, body: Option<&Object>, keys: Option<&Bound<PyDict>>) -> Result<Body> {
        let json: String = call(this.py(), "entry_json", (body, keys))?.extract()?;
        let scene = &mut this.try_borrow_mut()?.scene;
        let id = threads::alone(this.py(), || scene.add_body(&json))?;
        Ok(Body::new(this, body_of(scene.world_ref(), id)))
    }

    /// Takes a body out with its joints, and wakes what it touched.
    fn remove(this: &Bound<Self>, body: &Object) -> Result {
        let id = identify(this, body)?;
        Ok(this.try_borrow_mut()?.scene.world_mut().remove(id)?)
    }

    /// Adds a joint, given as in a scene's `joints`, between bodies as they stand now. Gives its `Joint`.
    #[pyo3(signature = (joint=None, /, **keys))]
    fn add_joint(this: &Bound<Self>, joint: Option<&Object>, keys: Option<&Bound<PyDict>>) -> Result<Joint> {
        let json: String = call(this.py(), "entry_json", (joint, keys))?.extract()?;
        let scene = &mut this.try_borrow_mut()?.scene;
        let id = scene.add_joint(&json)?;
        Ok(Joint::new(this, scene.world_ref().joint(id).expect("the joint has just been added")))
    }

    /// Takes a joint out, with any gears on it.
    fn remove_joint(this: &Bound<Self>, joint: &Object) -> Result {
        match joint.cast::<Joint>() {
            Ok(joint) => joint.get().remove_from(this),
            Err(_) => Joint::find(this, joint.extract()?)?.remove_from(this),
        }
    }

    /// The `Joint` with this name.
    fn joint(this: &Bound<Self>, name: &str) -> Result<Joint> {
        Joint::find(this, name)
    }

    /// Every `Joint`, in the order that they were added.
    #[getter]
    fn joints(this: &Bound<Self>) -> Result<Vec<Joint>> {
        Ok(this.try_borrow()?.engine().joints().map(|joint| Joint::new(this, joint)).collect())
    }

    /// The `position` of each of the `joints`.
    #[getter]
    fn joint_positions<'py>(&self, py: Python<'py>) -> Object<'py> {
        array(py, &self.engine().joints().map(|joint| joint.position()).collect::<Vec<_>>())
    }

    /// The `speed` of each of the `joints`.
    #[getter]
    fn joint_speeds<'py>(&self, py: Python<'py>) -> Object<'py> {
        array(py, &self.engine().joints().map(|joint| joint.speed()).collect::<Vec<_>>())
    }

    /// The `RayHit` on the first surface along a ray, or `None`. `ignore` is a body, or several, to leave out.
    #[pyo3(signature = (origin, direction, *, max_distance=None, ignore=None))]
    fn cast_ray<'py>(
        this: &Bound<'py, Self>,
        origin: &Object,
        direction: &Object,
        max_distance: Option<f64>,
        ignore: Option<&Object>,
    ) -> Result<Option<Object<'py>>> {
        Targets::new(this, ignore)?.cast_ray(origin, direction, max_distance)
    }

    /// The `RayHits` of many rays. Each of `origins` and `directions` is (n, 3), or one vector for all.
    #[pyo3(signature = (origins, directions, *, max_distance=None, ignore=None))]
    fn cast_rays<'py>(
        this: &Bound<'py, Self>,
        origins: &Object,
        directions: &Object,
        max_distance: Option<f64>,
        ignore: Option<&Object>,
    ) -> Result<Object<'py>> {
        Targets::new(this, ignore)?.cast_rays(origins, directions, max_distance)
    }

    /// The `ShapeHit` where `probe` first touches a body as it moves along a line, or `None`. Nothing moves.
    ///
    /// A probe is a body of this world, or a dict as `add` takes it.
    #[pyo3(signature = (probe, direction, *, max_distance=None, ignore=None))]
    fn cast_shape<'py>(
        this: &Bound<'py, Self>,
        probe: &Object,
        direction: &Object,
        max_distance: Option<f64>,
        ignore: Option<&Object>,
    ) -> Result<Option<Object<'py>>> {
        Targets::new(this, ignore)?.cast_shape(probe, direction, max_distance)
    }

    /// The `ShapeHit` where `probe` lands when it is lowered from far above, or `None`.
    #[pyo3(signature = (probe, *, ignore=None))]
    fn drop_shape<'py>(
        this: &Bound<'py, Self>,
        probe: &Object,
        ignore: Option<&Object>,
    ) -> Result<Option<Object<'py>>> {
        Targets::new(this, ignore)?.drop_shape(probe)
    }

    /// The body that is `Closest` to `probe`, or deepest in it. `None` if there is no other.
    #[pyo3(signature = (probe, *, ignore=None))]
    fn closest<'py>(this: &Bound<'py, Self>, probe: &Object, ignore: Option<&Object>) -> Result<Option<Object<'py>>> {
        Targets::new(this, ignore)?.closest(probe)
    }

    /// The names of the bodies that `probe` touches or overlaps.
    #[pyo3(signature = (probe, *, ignore=None))]
    fn overlapping(this: &Bound<Self>, probe: &Object, ignore: Option<&Object>) -> Result<Vec<String>> {
        Targets::new(this, ignore)?.overlapping(probe)
    }

    /// A `Touch` for each pair of bodies that touch or overlap now.
    fn contacts<'py>(&self, py: Python<'py>) -> Result<Vec<Object<'py>>> {
        query::contacts(py, self.engine())
    }

    /// Writes a saved state, from which `carom.load` or `carom run` goes on bit for bit.
    fn save(&self, py: Python, path: &Object) -> Result {
        call(py, "write", (path, PyBytes::new(py, &self.saved(py)?))).map(drop)
    }

    /// The same saved state, as text.
    fn _state(&self, py: Python) -> Result<String> {
        Ok(String::from_utf8(self.saved(py)?).expect("JSON is UTF-8"))
    }

    /// Another world in the same state.
    fn copy(&self) -> Self {
        self.clone()
    }

    fn __copy__(&self) -> Self {
        self.clone()
    }

    #[pyo3(signature = (_memo, /))]
    fn __deepcopy__(&self, _memo: &Object) -> Self {
        self.clone()
    }

    fn __reduce__<'py>(&self, py: Python<'py>) -> Result<(Object<'py>, (String,))> {
        Ok((py.import("carom._carom")?.getattr("restore")?, (self._state(py)?,)))
    }

    fn __getitem__(this: &Bound<Self>, name: &Object) -> Result<Body> {
        let id = identify(this, name)?;
        Ok(Body::new(this, body_of(this.try_borrow()?.engine(), id)))
    }

    fn __contains__(this: &Bound<Self>, body: &Object) -> Result<bool> {
        match body.extract::<&str>() {
            Ok(name) => Ok(this.try_borrow()?.engine().find(name).is_some()),
            Err(_) => Ok(identify(this, body).is_ok()),
        }
    }

    fn __iter__<'py>(this: &Bound<'py, Self>) -> Result<Bound<'py, PyIterator>> {
        let bodies: Vec<_> = this.try_borrow()?.engine().bodies().map(|body| Body::new(this, body)).collect();
        Ok(PyList::new(this.py(), bodies)?.try_iter()?)
    }

    fn __repr__(&self) -> String {
        let name = self.scene.name().map(|name| format!(" {name:?}")).unwrap_or_default();
        format!("<carom.World{name} at {} s, bodies: {}>", self.time(), self.engine().bodies().count())
    }
}
