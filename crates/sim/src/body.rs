//! Describing a body, and reading one.

use carom_dynamics::{Material, State};
use carom_geom::{Mat3, Pose, Quat, Shape, Vec3};
use serde::{Deserialize, Serialize};

use crate::Script;
use crate::form::Form;
use crate::store::{Mode, Store};

/// A handle to a body of one world. It is never given to another body, even after this one is removed.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub struct BodyId(pub(crate) u32);

impl BodyId {
    /// How many bodies were added to the world before this one.
    pub fn index(self) -> usize {
        self.0 as usize
    }
}

/// What moves a body.
#[non_exhaustive]
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
pub enum Motion {
    /// Gravity, contacts and applied forces.
    Dynamic,
    /// Its own velocity or script, whatever it hits. It turns about its position.
    Kinematic,
    /// Nothing.
    Static,
}

/// A body to add to a world.
///
/// ```
/// # use carom_geom::Shape;
/// # use carom_sim::{Body, Material};
/// let ball = Body::new(Shape::sphere(0.1))
///     .name("ball")
///     .position([0.0, 0.0, 2.0])
///     .material(Material::default().with_restitution(0.9));
/// ```
#[derive(Clone, Debug)]
#[must_use]
pub struct Body {
    pub(crate) shape: Shape,
    pub(crate) name: Option<String>,
    pub(crate) motion: Option<Motion>,
    pub(crate) position: Vec3,
    pub(crate) orientation: Quat,
    pub(crate) velocity: Vec3,
    pub(crate) angular_velocity: Vec3,
    pub(crate) mass: Option<f64>,
    pub(crate) center_of_mass: Option<Vec3>,
    pub(crate) inertia: Option<Mat3>,
    pub(crate) material: Material,
    pub(crate) part_materials: Vec<Material>,
    pub(crate) script: Option<Script>,
}

impl Body {
    /// A body at rest at the origin: dynamic if the shape is a solid, else static.
    pub fn new(shape: Shape) -> Self {
        Self {
            shape,
            name: None,
            motion: None,
            position: Vec3::zeros(),
            orientation: Quat::identity(),
            velocity: Vec3::zeros(),
            angular_velocity: Vec3::zeros(),
            mass: None,
            center_of_mass: None,
            inertia: None,
            material: Material::default(),
            part_materials: Vec::new(),
            script: None,
        }
    }

    /// A name that no other body has; `body0`, `body1` and so on by default.
    pub fn name(self, name: impl Into<String>) -> Self {
        Self { name: Some(name.into()), ..self }
    }

    /// Only a solid can be dynamic.
    pub fn motion(self, motion: Motion) -> Self {
        Self { motion: Some(motion), ..self }
    }

    /// Of the shape's own origin.
    pub fn position(self, position: impl Into<Vec3>) -> Self {
        Self { position: position.into(), ..self }
    }

    /// From the shape's own frame to the world's.
    pub fn orientation(self, orientation: Quat) -> Self {
        Self { orientation, ..self }
    }

    /// Of the centre of mass.
    pub fn velocity(self, velocity: impl Into<Vec3>) -> Self {
        Self { velocity: velocity.into(), ..self }
    }

    /// In the world frame, in rad/s.
    pub fn angular_velocity(self, angular_velocity: impl Into<Vec3>) -> Self {
        Self { angular_velocity: angular_velocity.into(), ..self }
    }

    /// In place of density times volume. The moments of inertia scale with it.
    pub fn mass(self, mass: f64) -> Self {
        Self { mass: Some(mass), ..self }
    }

    /// In the shape's own frame, in place of the uniform solid's.
    pub fn center_of_mass(self, center: impl Into<Vec3>) -> Self {
        Self { center_of_mass: Some(center.into()), ..self }
    }

    /// About the centre of mass and in the shape's own frame, in place of the uniform solid's.
    pub fn inertia(self, tensor: Mat3) -> Self {
        Self { inertia: Some(tensor), ..self }
    }

    /// Its density and surface.
    pub fn material(self, material: Material) -> Self {
        Self { material, ..self }
    }

    /// One material for each part of a compound, in place of the body's.
    pub fn part_materials(self, part_materials: Vec<Material>) -> Self {
        Self { part_materials, ..self }
    }

    /// Makes the body kinematic, and moves it by a script.
    pub fn script(self, script: Script) -> Self {
        Self { script: Some(script), ..self }
    }
}

/// A view of one body of a world.
#[derive(Clone, Copy)]
pub struct BodyRef<'a> {
    pub(crate) store: &'a Store,
    pub(crate) index: usize,
}

impl<'a> BodyRef<'a> {
    fn form(&self) -> &'a Form {
        &self.store.forms[self.index]
    }

    fn state(&self) -> &'a State {
        &self.store.states[self.index]
    }

    /// Its handle.
    pub fn id(&self) -> BodyId {
        BodyId(self.index as u32)
    }

    /// Unique in its world.
    pub fn name(&self) -> &'a str {
        &self.store.names[self.index]
    }

    /// In its own frame.
    pub fn shape(&self) -> &'a Shape {
        &self.form().shape
    }

    /// What moves it.
    pub fn motion(&self) -> Motion {
        self.form().motion
    }

    /// The body's own; a compound's parts may have others.
    pub fn material(&self) -> &'a Material {
        &self.form().material
    }

    /// In kilograms; zero unless the body is dynamic.
    pub fn mass(&self) -> f64 {
        self.form().inertia.mass()
    }

    /// In the shape's own frame; its origin unless the body is dynamic.
    pub fn center_of_mass(&self) -> Vec3 {
        self.form().centre
    }

    /// About the centre of mass and in the shape's own frame; zero unless the body is dynamic.
    pub fn inertia(&self) -> Mat3 {
        if self.form().is_dynamic() { *self.form().inertia.tensor() } else { Mat3::zeros() }
    }

    /// Of the shape's own origin.
    pub fn position(&self) -> Vec3 {
        self.form().origin(self.state())
    }

    /// From the shape's own frame to the world's.
    pub fn orientation(&self) -> Quat {
        self.state().orientation
    }

    /// Position and orientation together.
    pub fn pose(&self) -> Pose {
        Pose::from_parts(self.position().into(), self.orientation())
    }

    /// Of the centre of mass.
    pub fn velocity(&self) -> Vec3 {
        self.state().velocity
    }

    /// In the world frame, in rad/s.
    pub fn angular_velocity(&self) -> Vec3 {
        self.state().angular_velocity(&self.form().inertia)
    }

    /// Of translation and rotation, in joules; zero unless the body is dynamic.
    pub fn kinetic_energy(&self) -> f64 {
        if self.form().is_dynamic() { self.state().kinetic_energy(&self.form().inertia) } else { 0.0 }
    }

    /// Whether it is still and will stay so until something disturbs it.
    pub fn is_at_rest(&self) -> bool {
        let still = self.state().velocity == Vec3::zeros() && self.state().spin == Vec3::zeros();
        match self.store.modes[self.index] {
            Mode::Free => still && self.store.gravity == Vec3::zeros(),
            Mode::Busy => false,
            Mode::Kinematic => {
                still && self.form().script.as_ref().is_none_or(|it| it.has_ended(self.store.clock.time()))
            }
            Mode::Asleep | Mode::Static | Mode::Removed => true,
        }
    }
}

impl std::fmt::Debug for BodyRef<'_> {
    fn fmt(&self, formatter: &mut std::fmt::Formatter<'_>) -> std::fmt::Result {
        formatter
            .debug_struct("BodyRef")
            .field("name", &self.name())
            .field("position", &self.position())
            .field("velocity", &self.velocity())
            .finish_non_exhaustive()
    }
}
