//! Describing a body.

use carom_dynamics::{Drag, Material};
use carom_geom::{Mat3, Quat, Shape, Vec3};
use serde::{Deserialize, Serialize};

use super::{Script, Traits};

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
#[derive(Clone, Debug, Serialize, Deserialize)]
#[serde(deny_unknown_fields)]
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
    pub(crate) drag: Drag,
    pub(crate) traits: Traits,
}

impl Body {
    /// The name of a body that is given none, and is added after this many others.
    pub fn default_name(number: u32) -> String {
        format!("body{number}")
    }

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
            drag: Drag::default(),
            traits: Traits::default(),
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

    /// The resistance of still air on a dynamic body.
    pub fn drag(self, drag: Drag) -> Self {
        Self { drag, ..self }
    }

    /// The groups that it is in. Two bodies do not meet if one [ignores](Self::ignores) a group of the other.
    pub fn groups(mut self, groups: impl IntoIterator<Item = impl AsRef<str>>) -> Self {
        self.traits.groups = groups.into_iter().map(|word| word.as_ref().into()).collect();
        self
    }

    /// The groups whose bodies it passes through.
    pub fn ignores(mut self, groups: impl IntoIterator<Item = impl AsRef<str>>) -> Self {
        self.traits.ignores = groups.into_iter().map(|word| word.as_ref().into()).collect();
        self
    }

    /// Makes the surface of a static or kinematic body run like a belt, at the part of this velocity that lies along
    /// it. It is in the body's own frame.
    pub fn surface_velocity(mut self, velocity: impl Into<Vec3>) -> Self {
        self.traits.surface_velocity = velocity.into();
        self
    }

    /// Makes it a sensor, static by default. It stops nothing, and [`World::events`](crate::World::events) says when
    /// dynamic bodies first and last touch it.
    pub fn sensor(mut self) -> Self {
        self.traits.is_sensor = true;
        self
    }

    /// Makes it a [sensor](Self::sensor) that takes each dynamic body out of the world as it enters.
    pub fn drain(mut self) -> Self {
        self.traits.removes = true;
        self.sensor()
    }

    /// Makes the body kinematic, and moves it by a script.
    pub fn script(self, script: Script) -> Self {
        Self { script: Some(script), ..self }
    }
}
