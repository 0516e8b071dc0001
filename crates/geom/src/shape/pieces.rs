//! A shape as the convex pieces that collide.

use super::Shape;
use crate::piece::{Ball, Capsule, Cone, Cuboid, Cylinder, Ellipsoid, Form, HalfSpace, PlacedHull};
use crate::{Frame, Piece, SolidMesh, Vec3};

/// Takes a [`Shape`] apart. It is a trait so that it stays out of the shape's own interface, which programs see.
pub trait Pieces {
    /// One convex piece of the shape placed at `frame`: a part of a compound, a triangle, or the shape itself.
    ///
    /// # Panics
    /// If the shape has several pieces and `id` is not one that [`Self::pieces_near`] gives.
    fn piece(&self, id: u32, frame: &Frame) -> Piece<'_>;

    /// Visits, in a fixed order, the id of every piece that may be within a ball. An infinite radius gives all.
    fn pieces_near(&self, local_centre: Vec3, radius: f64, visit: impl FnMut(u32));

    /// The part of a compound that a piece belongs to. For any other shape it is the id itself.
    fn part_of(&self, id: u32) -> u32;

    /// Whether it is a solid mesh, or a compound with one.
    fn has_facets(&self) -> bool;
}

impl Shape {
    /// Of a hull, mesh, heightfield or triangle, or of such parts of a compound. Other shapes have none.
    pub fn triangle_count(&self) -> usize {
        match self {
            Self::Hull(hull) => hull.triangles().len(),
            Self::Mesh(mesh) => mesh.triangles().len(),
            Self::SolidMesh(solid) => solid.mesh().triangles().len(),
            Self::Heightfield(field) => field.triangle_count(),
            Self::Compound(compound) => compound.parts().iter().map(|(_, part)| part.triangle_count()).sum(),
            Self::Triangle(_) => 1,
            _ => 0,
        }
    }

    /// The solid mesh that a piece is a triangle of, and its id there.
    #[inline]
    pub(crate) fn facet(&self, id: u32) -> Option<(&SolidMesh, u32)> {
        match self {
            Self::SolidMesh(solid) => (id < solid.hull_id()).then_some((&**solid, id)),
            Self::Compound(compound) => {
                let (part, id) = compound.locate(id);
                compound.parts()[part].1.facet(id)
            }
            _ => None,
        }
    }
}

impl Pieces for Shape {
    #[inline]
    fn piece(&self, id: u32, frame: &Frame) -> Piece<'_> {
        let centre = frame.origin;
        let form = match self {
            Self::Sphere { radius } => Form::Ball(Ball { centre, radius: *radius }),
            Self::Point => Form::Ball(Ball { centre, radius: 0.0 }),
            Self::Cuboid { size } => Form::Cuboid(Cuboid { frame: *frame, half: size * 0.5 }),
            Self::Rectangle { size: [x, y] } => {
                Form::Cuboid(Cuboid { frame: *frame, half: Vec3::new(0.5 * x, 0.5 * y, 0.0) })
            }
            Self::Plane { normal } => Form::HalfSpace(HalfSpace { point: centre, normal: frame.vector(*normal) }),
            Self::Capsule { radius, length } => {
                Form::Capsule(Capsule { centre, axis: frame.axis(2), half_length: 0.5 * length, radius: *radius })
            }
            Self::Cylinder { radius, length } => {
                Form::Cylinder(Cylinder { frame: *frame, radius: *radius, half_length: 0.5 * length })
            }
            Self::Cone { radius, length, top_radius } => {
                Form::Cone(Cone { frame: *frame, radii: [*radius, *top_radius], half_length: 0.5 * length })
            }
            Self::Ellipsoid { radii } => Form::Ellipsoid(Ellipsoid { frame: *frame, radii: *radii }),
            Self::Hull(hull) => Form::Hull(PlacedHull { frame: *frame, hull }),
            Self::Compound(compound) => return compound.piece(id, frame),
            Self::SolidMesh(solid) => return solid.piece(id, frame),
            Self::Hollow(hollow) => return hollow.piece(id, frame),
            Self::Mesh(mesh) => return Piece::triangle(mesh.triangle(id), frame),
            Self::Heightfield(field) => return Piece::triangle(field.triangle(id), frame),
            Self::Segment(ends) => return Piece::segment(**ends, frame),
            Self::Triangle(corners) => return Piece::triangle(**corners, frame),
        };
        Piece { form }
    }

    #[inline]
    fn pieces_near(&self, local_centre: Vec3, radius: f64, mut visit: impl FnMut(u32)) {
        match self {
            Self::Compound(compound) => compound.parts_near(local_centre, radius, visit),
            Self::Mesh(mesh) => mesh.triangles_near(local_centre, radius, visit),
            Self::Heightfield(field) => field.triangles_near(local_centre, radius, visit),
            Self::SolidMesh(solid) => solid.mesh().triangles_near(local_centre, radius, visit),
            Self::Hollow(hollow) => hollow.pieces_near(local_centre, radius, visit),
            _ => visit(0),
        }
    }

    #[inline]
    fn part_of(&self, id: u32) -> u32 {
        if let Self::Compound(compound) = self { compound.locate(id).0 as u32 } else { id }
    }

    #[inline]
    fn has_facets(&self) -> bool {
        match self {
            Self::Compound(compound) => compound.has_facets(),
            _ => matches!(self, Self::SolidMesh(_)),
        }
    }
}
