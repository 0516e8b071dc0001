//! All the corners, edges and faces of a convex piece, measured from its origin. A wall may touch any of them.

use crate::piece::{Cone, Form};
use crate::support::{Core, with_core};
use crate::{Piece, Vec3};

impl Piece<'_> {
    /// Visits the corners of the core, with their indices.
    pub(super) fn corners(&self, mut visit: impl FnMut(Vec3, u32)) {
        match &self.form {
            Form::Ball(_) => visit(Vec3::zeros(), 0),
            Form::Capsule(capsule) => (0..).zip(capsule.ends()).for_each(|(index, end)| visit(end, index)),
            Form::Triangle(triangle) => (0..).zip(triangle.offsets()).for_each(|(index, at)| visit(at, index)),
            Form::Cuboid(cuboid) => {
                (0..if cuboid.half.z > 0.0 { 8 } else { 4 }).for_each(|index| visit(cuboid.corner(index), index));
            }
            Form::Hull(placed) => {
                (0..).zip(placed.hull.vertices()).for_each(|(index, at)| visit(placed.frame.vector(*at), index));
            }
            Form::Cone(cone) => (0..2).filter(|&end| cone.radii[end] == 0.0).for_each(|end| visit(cone.hub(end), 0)),
            _ => {}
        }
    }

    /// Visits the ends of the core's straight edges, with their indices.
    pub(super) fn edges(&self, mut visit: impl FnMut([Vec3; 2], u32)) {
        match &self.form {
            Form::Capsule(capsule) if capsule.half_length > 0.0 => visit(capsule.ends(), 0),
            Form::Triangle(triangle) => {
                (0..3).for_each(|i| visit([triangle.offsets()[i], triangle.offsets()[(i + 1) % 3]], i as u32));
            }
            Form::Cuboid(cuboid) => self.corners(|at, corner| {
                for axis in (0..3).filter(|&axis| corner >> axis & 1 == 0 && cuboid.half[axis as usize] > 0.0) {
                    visit([at, cuboid.corner(corner | 1 << axis)], 8 * axis + corner);
                }
            }),
            Form::Hull(placed) => self.corners(|at, corner| {
                for link in placed.hull.links(corner).iter().filter(|link| corner < link.to) {
                    link.edge
                        .into_iter()
                        .for_each(|edge| visit([at, placed.frame.vector(placed.hull.vertex(link.to))], edge));
                }
            }),
            _ => {}
        }
    }

    /// Visits each flat face's outward normal, its height along that, and its index.
    pub(super) fn faces(&self, mut visit: impl FnMut(Vec3, f64, u32)) {
        let mut both = |normal: Vec3, height: f64, first: u32| {
            visit(-normal, height, first);
            visit(normal, height, first + 1);
        };
        match &self.form {
            Form::Triangle(triangle) => both(triangle.normal, 0.0, 0),
            Form::Cylinder(cylinder) => both(cylinder.axis(), cylinder.half_length, 0),
            Form::Cuboid(cuboid) => {
                let axes = if cuboid.half.z > 0.0 { 0..3 } else { 2..3 };
                axes.for_each(|axis| both(cuboid.frame.axis(axis), cuboid.half[axis], 2 * axis as u32));
            }
            Form::Cone(cone) => (0..2)
                .filter(|&end| cone.radii[end] > 0.0)
                .for_each(|end| visit(cone.cap(end), cone.half_length, end as u32)),
            Form::Hull(placed) => (0..)
                .zip(placed.hull.planes())
                .for_each(|(index, (normal, height))| visit(placed.frame.vector(normal), height, index)),
            _ => {}
        }
    }

    /// A cylinder or a cone, and those of its ends that have distinct rims.
    pub(super) fn rims(&self) -> impl Iterator<Item = (Cone, usize)> + use<> {
        let ends = |cone: Cone| (0..if cone.half_length > 0.0 { 2 } else { 1 }).map(move |end| (cone, end));
        self.as_cone().into_iter().flat_map(ends).filter(|(cone, end)| cone.radii[*end] > 0.0)
    }

    pub(crate) fn as_cone(&self) -> Option<Cone> {
        match self.form {
            Form::Cylinder(cylinder) => Some(cylinder.as_cone()),
            Form::Cone(cone) => Some(cone),
            _ => None,
        }
    }

    /// A point well inside, and the radius of a ball about it that holds the piece.
    pub(crate) fn bounding_ball(&self) -> (Vec3, f64) {
        let middle = with_core!(self, core => core.middle());
        (middle, self.core_radius_about(self.origin() + middle) + self.rounding())
    }

    /// About the radius of the largest ball inside.
    pub fn thickness(&self) -> f64 {
        match &self.form {
            Form::HalfSpace(_) => f64::INFINITY,
            Form::Cuboid(cuboid) => cuboid.half.min(),
            Form::Hull(placed) => placed.hull.thickness(),
            Form::Cylinder(cylinder) => cylinder.radius.min(cylinder.half_length),
            Form::Cone(cone) => (cone.radii[0].midpoint(cone.radii[1]) * cone.slant()[0]).min(cone.half_length),
            Form::Ellipsoid(ellipsoid) => ellipsoid.radii.min(),
            _ => self.rounding(),
        }
    }
}
