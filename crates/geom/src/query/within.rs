//! One shape inside another.

use super::Placed;
use crate::{Contact, Frame, Pieces, Shape, Vec3};

impl Placed<'_> {
    /// Whether `other` lies wholly inside this hollow shape, taken as closed. It may touch the walls. If this shape is
    /// not hollow, nothing does. The bounds of that volume are those of [`Hollow::solid`](crate::Hollow::solid).
    ///
    /// ```
    /// use carom_geom::{End, Frame, Pose, Shape};
    ///
    /// let (jar, ball) = (Shape::cylinder(1.0, 4.0).hollow(&[End::Top])?, Shape::sphere(0.5));
    /// assert!(jar.at(Frame::IDENTITY).encloses(&ball.at(Pose::translation(0.5, 0.0, 1.5))));
    /// assert!(!jar.at(Frame::IDENTITY).encloses(&ball.at(Pose::translation(0.0, 0.0, 1.6))));
    /// # Ok::<(), carom_geom::ShapeError>(())
    /// ```
    pub fn encloses(&self, other: &Placed) -> bool {
        let Shape::Hollow(hollow) = self.shape else { return false };
        let slack = self.tolerance(other);
        let holds = |id: u32| hollow.encloses(&self.frame, &other.piece(id), slack);
        match other.shape {
            // The volume is convex, so it holds a solid mesh if it holds the hull.
            Shape::SolidMesh(solid) => holds(solid.hull_id()),
            Shape::Compound(compound) => (0..compound.parts().len() as u32).all(holds),
            _ => {
                let mut all = true;
                other.shape.pieces_near(Vec3::zeros(), f64::INFINITY, |id| all = all && holds(id));
                all
            }
        }
    }

    /// Whether a point of `other`, or of one of its parts, is in the material of a solid mesh of this shape.
    pub(super) fn buries(&self, other: &Placed) -> bool {
        let holds = |point: Vec3| {
            self.any_part(|frame, part| matches!(part, Shape::SolidMesh(it) if it.contains(frame.local_point(point))))
        };
        self.shape.has_facets() && other.any_part(|frame, part| point_of(part).is_some_and(|it| holds(frame.point(it))))
    }

    fn any_part(&self, test: impl Fn(&Frame, &Shape) -> bool) -> bool {
        match self.shape {
            Shape::Compound(compound) => {
                compound.placed_parts().any(|(place, part)| test(&(self.frame * *place), part))
            }
            shape => test(&self.frame, shape),
        }
    }

    /// Turns the nearest points of two surfaces, one inside the other, into the move that takes it out that way.
    pub(super) fn way_out(&self, other: &Placed, nearest: Contact) -> Contact {
        if nearest.gap <= 0.0 {
            return nearest;
        }
        if !self.buries(other) {
            return other.way_out(self, nearest.flipped()).flipped();
        }
        let (normal, mut point_b) = (-nearest.normal, nearest.point_b);
        other.shape.pieces_near(Vec3::zeros(), f64::INFINITY, |id| {
            let last = other.piece(id).support(-normal) - normal * other.piece(id).rounding();
            point_b = if (last - point_b).dot(&normal) < 0.0 { last } else { point_b };
        });
        let gap = (point_b - nearest.point_a).dot(&normal);
        Contact { point_a: point_b - normal * gap, point_b, normal, gap, ..nearest }
    }
}

/// A local point of a shape that is no compound, well inside it if it has an inside.
fn point_of(shape: &Shape) -> Option<Vec3> {
    match shape {
        Shape::Plane { .. } | Shape::Heightfield(_) => None,
        Shape::SolidMesh(solid) => Some(solid.inner_point()),
        Shape::Mesh(mesh) => Some(mesh.vertices()[0]),
        Shape::Hollow(hollow) => hollow.ids().next().map(|id| hollow.piece(id, &Frame::IDENTITY).support(Vec3::x())),
        _ => Some(shape.piece(0, &Frame::IDENTITY)).map(|piece| piece.origin() + piece.bounding_ball().0),
    }
}
