//! What never changes about a body. Bodies that are alike share one copy.

use carom_geom::Pieces;
use std::sync::Arc;

use carom_dynamics::{Drag, Inertia, Material, State};
use carom_geom::{Aabb, Frame, Shape, Vec3};

use crate::bodies::{Scripted, Traits};
use crate::{Body, InputError, Motion, limits};

#[derive(Clone, Debug)]
pub(crate) struct Properties {
    /// Of a ball about `centre` that holds the shape.
    pub radius: f64,
    pub thickness: f64,
    pub motion: Motion,
    /// A sphere about its centre of mass, so that turning changes nothing that touches it.
    pub is_round: bool,
    pub shape: Shape,
    /// The centre of mass of a dynamic body, else the origin: the point that the body turns about.
    pub centre: Vec3,
    pub inertia: Inertia,
    pub material: Material,
    pub part_materials: Vec<Material>,
    /// For a compound, a ball about each part, in the shape's frame.
    pub part_balls: Vec<(Vec3, f64)>,
    pub script: Option<Box<Scripted>>,
    pub drag: Drag,
    pub traits: Option<Box<Traits>>,
}

impl Properties {
    /// Checks everything about a body but its name and state.
    pub(crate) fn new(body: Body) -> Result<Self, InputError> {
        body.shape.validate().map_err(|fault| InputError::at("shape", format_args!("is not valid: {fault}")))?;
        let motion = motion_of(&body)?;
        let part_balls: Vec<_> = match &body.shape {
            Shape::Compound(compound) => compound.parts().iter().map(part_ball).collect(),
            _ => Vec::new(),
        };
        if !body.part_materials.is_empty() && body.part_materials.len() != part_balls.len() {
            return Err(InputError::at("parts", "must have one material each, or none at all"));
        }
        body.part_materials.iter().chain([&body.material]).try_for_each(limits::material)?;
        [body.drag.linear, body.drag.quadratic, body.drag.angular]
            .into_iter()
            .try_for_each(|it| limits::number("drag", it, 0.0..=limits::LOAD))?;
        let (centre, inertia) =
            if motion == Motion::Dynamic { mass_of(&body)? } else { (Vec3::zeros(), Inertia::immovable()) };
        let script = body.script.map(|script| Scripted::new(script, body.position, body.orientation)).transpose()?;
        Ok(Self {
            radius: body.shape.radius_about(centre),
            thickness: body.shape.thickness(),
            motion,
            is_round: matches!(body.shape, Shape::Sphere { .. }) && centre == Vec3::zeros(),
            shape: body.shape,
            centre,
            inertia,
            material: body.material,
            part_materials: body.part_materials,
            part_balls,
            script: script.map(Box::new),
            drag: body.drag,
            traits: body.traits.checked(motion)?,
        })
    }

    #[inline]
    pub(crate) fn is_dynamic(&self) -> bool {
        self.motion == Motion::Dynamic
    }

    pub(crate) fn has_traits(&self) -> bool {
        self.traits.is_some()
            || self.part_materials.iter().chain([&self.material]).any(|it| it.restitution_table.is_some())
    }

    /// The velocity of its surface in its own frame, if it is a belt.
    #[inline]
    pub(crate) fn belt(&self) -> Option<Vec3> {
        self.traits.as_ref().map(|it| it.surface_velocity).filter(|it| *it != Vec3::zeros())
    }

    /// The part of that which lies across a normal, in the world. `frame` is the body's.
    #[inline]
    pub(crate) fn belt_across(&self, frame: &Frame, normal: Vec3) -> Vec3 {
        self.belt().map(|it| frame.vector(it)).map_or(Vec3::zeros(), |belt| belt - normal * belt.dot(&normal))
    }

    /// The fastest that drag slows it at this velocity, in 1/s.
    #[inline]
    pub(crate) fn drag_rate(&self, velocity: Vec3) -> f64 {
        if self.drag.is_none() {
            return 0.0;
        }
        let turning =
            |axis: usize| self.inertia.angular_velocity(&Default::default(), Vec3::ith(axis, self.drag.angular))[axis];
        ((self.drag.linear + self.drag.quadratic * velocity.norm()) * self.inertia.inverse_mass())
            .max((0..3).map(turning).sum())
    }

    /// Whether the two can be shared. Shapes with much data count as the same only if they share it.
    pub(crate) fn is_like(&self, other: &Self) -> bool {
        same_shape(&self.shape, &other.shape)
            && (self.motion, self.centre, &self.inertia) == (other.motion, other.centre, &other.inertia)
            && (&self.material, &self.part_materials) == (&other.material, &other.part_materials)
            && (self.drag, &self.traits) == (other.drag, &other.traits)
            && self.script.is_none()
            && other.script.is_none()
    }

    #[inline]
    pub(crate) fn material_of(&self, piece: u32) -> &Material {
        if self.part_materials.is_empty() {
            &self.material
        } else {
            &self.part_materials[self.shape.part_of(piece) as usize]
        }
    }

    /// Whether a piece has a round side or rim.
    #[inline]
    pub(crate) fn is_curved(&self, piece: u32) -> bool {
        self.shape.is_solid() && self.shape.piece(piece, &Frame::IDENTITY).is_curved()
    }

    /// Whether it is a dynamic capsule whose mass is the same all round its axis.
    #[inline]
    pub(crate) fn is_spindle(&self) -> bool {
        let tensor = self.inertia.tensor();
        matches!(self.shape, Shape::Capsule { .. })
            && self.is_dynamic()
            && self.centre == Vec3::zeros()
            && [tensor.m11 - tensor.m22, tensor.m12, tensor.m13, tensor.m23] == [0.0; 4]
    }

    /// Whether none of its material is faster than `speed`. A slender body that spins about its length is much slower
    /// than [`Self::top_speed`] says, which the corners of its box show.
    pub(crate) fn is_slower(&self, state: &State, speed: f64) -> bool {
        let (left, turning) = (speed - state.velocity.norm(), state.angular_velocity(&self.inertia));
        let is_slender = |bounds: Aabb| {
            let half = (bounds.max - self.centre).sup(&(self.centre - bounds.min));
            let rate = state.orientation.inverse_transform_vector(&turning).abs();
            (rate.yzx().component_mul(&half.zxy()) + rate.zxy().component_mul(&half.yzx())).norm() <= left
        };
        turning.norm() * self.radius <= left
            || (turning.norm() * self.thickness <= left && self.shape.bounds(&Frame::IDENTITY).is_some_and(is_slender))
    }

    /// No less than the speed of any of its material in this state.
    #[inline]
    pub(crate) fn top_speed(&self, state: &State) -> f64 {
        state.velocity.norm() + state.angular_velocity(&self.inertia).norm() * self.radius
    }

    /// Where the shape's own origin is.
    #[inline]
    pub(crate) fn origin(&self, state: &State) -> Vec3 {
        if self.centre == Vec3::zeros() { state.centre } else { state.centre - state.orientation * self.centre }
    }

    #[inline]
    pub(crate) fn frame(&self, state: &State) -> Frame {
        Frame::new(self.origin(state), state.orientation)
    }
}

fn part_ball((pose, part): &(carom_geom::Pose, Shape)) -> (Vec3, f64) {
    let middle = part.mass_properties(|_| 1.0).map_or(Vec3::zeros(), |mass| mass.center);
    (pose.translation.vector + pose.rotation * middle, part.radius_about(middle))
}

/// The address of a shape's shared data, if it has much.
pub(crate) fn shared_data(shape: &Shape) -> Option<usize> {
    match shape {
        Shape::Hull(data) => Some(Arc::as_ptr(data).addr()),
        Shape::Compound(data) => Some(Arc::as_ptr(data).addr()),
        Shape::Mesh(data) => Some(Arc::as_ptr(data).addr()),
        Shape::SolidMesh(data) => Some(Arc::as_ptr(data).addr()),
        Shape::Heightfield(data) => Some(Arc::as_ptr(data).addr()),
        _ => None,
    }
}

fn same_shape(a: &Shape, b: &Shape) -> bool {
    match (a, b) {
        (Shape::Sphere { radius: a }, Shape::Sphere { radius: b }) => a == b,
        (Shape::Cuboid { size: a }, Shape::Cuboid { size: b }) => a == b,
        (Shape::Capsule { radius: a, length: p }, Shape::Capsule { radius: b, length: q })
        | (Shape::Cylinder { radius: a, length: p }, Shape::Cylinder { radius: b, length: q }) => (a, p) == (b, q),
        _ => shared_data(a).is_some() && shared_data(a) == shared_data(b),
    }
}

fn motion_of(body: &Body) -> Result<Motion, InputError> {
    let motion = body.motion.unwrap_or(match (&body.script, body.shape.is_solid()) {
        (Some(_), _) => Motion::Kinematic,
        (None, _) if body.traits.is_sensor => Motion::Static,
        (None, true) => Motion::Dynamic,
        (None, false) => Motion::Static,
    });
    let (kind, zero) = (body.shape.type_name(), Vec3::zeros());
    let first = |keys: &[(&'static str, bool)]| keys.iter().find(|key| key.1).map(|key| key.0);
    let weighed = first(&[
        ("mass", body.mass.is_some()),
        ("inertia", body.inertia.is_some()),
        ("center_of_mass", body.center_of_mass.is_some()),
        ("drag", !body.drag.is_none()),
    ]);
    let thrown = first(&[("velocity", body.velocity != zero), ("angular_velocity", body.angular_velocity != zero)]);
    let hint = if kind == "mesh" { "; use `Shape::solid_mesh` for the solid inside a closed one" } else { "" };
    match (motion, weighed, thrown) {
        (Motion::Dynamic, ..) if !body.shape.is_solid() => {
            Err(InputError::at("motion", format_args!("cannot be dynamic for a {kind}, which has no volume{hint}")))
        }
        (_, Some(key), _) if !body.shape.is_solid() => {
            Err(InputError::at(key, format_args!("cannot apply to a {kind}, which has no volume{hint}")))
        }
        (Motion::Static | Motion::Kinematic, Some(key), _) => {
            Err(InputError::at(key, "applies only to a dynamic body"))
        }
        (Motion::Static | Motion::Dynamic, ..) if body.script.is_some() => {
            Err(InputError::at("script", "applies only to a kinematic body"))
        }
        (Motion::Static, _, Some(key)) => Err(InputError::at(key, "cannot apply to a static body; make it kinematic")),
        (_, _, Some(key)) if body.script.is_some() => Err(InputError::at(key, "cannot apply to a body with a script")),
        _ => Ok(motion),
    }
}

fn mass_of(body: &Body) -> Result<(Vec3, Inertia), InputError> {
    let density = |piece: u32| body.part_materials.get(piece as usize).unwrap_or(&body.material).density;
    let uniform = body.shape.mass_properties(density).ok_or_else(|| InputError::at("shape", "has no volume"))?;
    let (mass, centre) = (body.mass.unwrap_or(uniform.mass), body.center_of_mass.unwrap_or(uniform.center));
    limits::number("mass", mass, limits::MASS)?;
    limits::vector("center_of_mass", centre, limits::DISTANCE)?;
    let tensor = body.inertia.unwrap_or(uniform.inertia * (mass / uniform.mass));
    let inertia = Inertia::new(mass, tensor).ok_or_else(|| {
        InputError::at(
            "inertia",
            "must be symmetric, with positive principal moments that are each at most the sum of the other two",
        )
    })?;
    Ok((centre, inertia))
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_bar_that_spins_about_its_length_is_as_fast_as_its_edges() {
        let (bar, orientation) =
            (Body::new(Shape::cuboid([0.6, 0.8, 10.0])), carom_geom::rotation(Vec3::new(0.3, 0.5, 0.7)));
        let bar = Properties::new(bar).unwrap();
        for (axis, reach) in [(Vec3::z(), 0.5), (Vec3::x(), 25.16f64.sqrt())] {
            let angular_momentum = bar.inertia.angular_momentum(&orientation, orientation * axis * 2.0);
            let state = State { centre: Vec3::x(), velocity: Vec3::zeros(), angular_momentum, orientation };
            assert!(bar.is_slower(&state, 2.001 * reach) && !bar.is_slower(&state, 1.999 * reach));
        }
    }
}
