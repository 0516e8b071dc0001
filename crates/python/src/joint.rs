//! A handle to one joint.

use carom::{JointId, JointRef};
use pyo3::prelude::*;

use crate::convert::{Object, array3, rows};
use crate::error::{Error, Result};
use crate::results::name_of;
use crate::world::World;

/// One joint of a world, from `World.joint` or `World.add_joint`. It always shows the present state.
///
/// Once it has been removed, as it is with either of its bodies, all but `name` and `exists` raise `SceneError`.
#[pyclass(module = "carom", frozen)]
pub(crate) struct Joint {
    world: Py<World>,
    id: JointId,
    /// Unique among its world's joints.
    #[pyo3(get)]
    name: String,
}

impl Joint {
    pub(crate) fn new(world: &Bound<World>, joint: JointRef) -> Self {
        Self { world: world.clone().unbind(), id: joint.id(), name: joint.name().to_owned() }
    }

    pub(crate) fn find(world: &Bound<World>, name: &str) -> Result<Self> {
        let this = world.try_borrow()?;
        let unknown = || Error::not_found(world.py(), "joint", name, this.engine().joints().map(|joint| joint.name()));
        Ok(Self::new(world, this.engine().find_joint(name).ok_or_else(unknown)?))
    }

    pub(crate) fn remove_from(&self, world: &Bound<World>) -> Result {
        if !self.world.is(world) {
            return Err(Error::at("joint", format!("{:?} is of another world; look it up by its name", self.name)));
        }
        Ok(world.try_borrow_mut()?.scene.world_mut().remove_joint(self.id)?)
    }

    fn read<T>(&self, py: Python, read: impl FnOnce(JointRef) -> T) -> Result<T> {
        let world = self.world.try_borrow(py)?;
        let removed = || Error::at("joint", format!("{:?} has been removed", self.name));
        world.engine().joint(self.id).map(read).ok_or_else(removed)
    }
}

#[pymethods]
impl Joint {
    /// Whether it is still in its world. A broken joint is.
    #[getter]
    fn exists(&self, py: Python) -> Result<bool> {
        Ok(self.world.try_borrow(py)?.engine().joint(self.id).is_some())
    }

    /// As in a scene file, such as `hinge`.
    #[getter(r#type)]
    fn kind(&self, py: Python) -> Result<&'static str> {
        self.read(py, |joint| joint.kind().name())
    }

    /// The names of its two bodies, or of the one that it joins to the world. A gear has those of its second joint.
    #[getter]
    fn bodies(&self, py: Python) -> Result<Vec<String>> {
        let ((first, last), world) = (self.read(py, |joint| joint.bodies())?, self.world.try_borrow(py)?);
        Ok(first.into_iter().chain([last]).map(|id| name_of(world.engine(), id).to_owned()).collect())
    }

    /// (2, 3): where each end now holds it.
    #[getter]
    fn anchors<'py>(&self, py: Python<'py>) -> Result<Object<'py>> {
        rows::<f64, 3>(py, self.read(py, |joint| joint.anchors())?)
    }

    /// Of a hinge, a slider or a cone as the first body now holds it, or the first axis of a universal joint.
    #[getter]
    fn axis<'py>(&self, py: Python<'py>) -> Result<Object<'py>> {
        self.read(py, |joint| array3(py, joint.axis()))
    }

    /// Of a rod, a taut rope or a relaxed spring. Any other has `None`.
    #[getter]
    fn length(&self, py: Python) -> Result<Option<f64>> {
        self.read(py, |joint| joint.length())
    }

    /// A hinge's turn or a cone's swing in radians, or a slider's travel or the distance between two anchors.
    #[getter]
    fn position(&self, py: Python) -> Result<f64> {
        self.read(py, |joint| joint.position())
    }

    /// The rate of `position`.
    #[getter]
    fn speed(&self, py: Python) -> Result<f64> {
        self.read(py, |joint| joint.speed())
    }

    /// On the last body at the instant when the last step ended. It leaves out impacts.
    #[getter]
    fn force<'py>(&self, py: Python<'py>) -> Result<Object<'py>> {
        self.read(py, |joint| array3(py, joint.force()))
    }

    /// The same for the torque about the last body's anchor.
    #[getter]
    fn torque<'py>(&self, py: Python<'py>) -> Result<Object<'py>> {
        self.read(py, |joint| array3(py, joint.torque()))
    }

    /// How far it has come apart or passed a limit, in metres.
    #[getter]
    fn gap(&self, py: Python) -> Result<f64> {
        self.read(py, |joint| joint.gap())
    }

    /// What its spring holds, in joules.
    #[getter]
    fn energy(&self, py: Python) -> Result<f64> {
        self.read(py, |joint| joint.energy())
    }

    /// Whether it has broken. It then holds nothing.
    #[getter]
    fn broken(&self, py: Python) -> Result<bool> {
        self.read(py, |joint| joint.is_broken())
    }

    /// Drives a hinge or a slider towards `speed` from here on, with at most this torque or force. With 0 it runs free.
    fn set_motor(&self, py: Python, speed: f64, max_effort: f64) -> Result {
        Ok(self.world.try_borrow_mut(py)?.scene.world_mut().set_motor(self.id, speed, max_effort)?)
    }

    /// Moves the position at which the spring along a hinge or a slider is relaxed, or changes a spring's free length.
    fn set_target(&self, py: Python, target: f64) -> Result {
        Ok(self.world.try_borrow_mut(py)?.scene.world_mut().set_target(self.id, target)?)
    }

    fn __eq__(&self, other: &Self) -> bool {
        self.world.is(&other.world) && self.id == other.id
    }

    fn __hash__(&self) -> usize {
        self.id.index()
    }

    fn __repr__(&self) -> String {
        format!("<carom.Joint {:?}>", self.name)
    }

    fn __reduce__<'py>(&self, py: Python<'py>) -> Result<(Object<'py>, (Py<World>, &str))> {
        self.read(py, |_| ())?;
        Ok((py.get_type::<World>().getattr("joint")?, (self.world.clone_ref(py), &self.name)))
    }
}
