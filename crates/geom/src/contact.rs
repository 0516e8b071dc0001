//! One point of contact, and the two features that make it.

use crate::oval::Oval;
use crate::vector::{across, unit};
use crate::{Carrier, Mat3, Piece, Separation, Vec3};

/// A point on each of two pieces, and how far apart they are along the normal.
#[derive(Clone, Copy, Debug)]
pub struct Contact {
    /// On the first piece's surface.
    pub point_a: Vec3,
    /// On the second piece's surface.
    pub point_b: Vec3,
    /// Of unit length, from the first piece to the second.
    pub normal: Vec3,
    /// Negative where the pieces overlap.
    pub gap: f64,
    /// Names the pair of features, and stays the same while they stay in contact.
    pub id: u32,
    pub(crate) features: [Feature; 2],
    /// Which piece the normal turns with when the features do not settle that.
    pub(crate) b_carries: bool,
}

impl Contact {
    /// Its normal and gap, as those of a couple that has a normal for each contact.
    pub(crate) fn separation(&self) -> Separation {
        Separation { normal: self.normal, gap: self.gap, carrier: if self.b_carries { Carrier::B } else { Carrier::A } }
    }

    /// Whether one of its pieces is a wall, and its normal leans from that of the wall's sides by more than this sine.
    /// It is then on a rim.
    pub fn leans_from_wall(&self, [a, b]: [&Piece; 2], sine: f64) -> bool {
        /// The normals of curved pieces are found to within this.
        const ROUNDING: f64 = 1e-5;
        let wall = [(a, self.point_a), (b, self.point_b)].into_iter().find(|it| !it.0.is_convex());
        let outward = wall.and_then(|(wall, point)| wall.side_normal(point));
        outward.is_some_and(|it| it.cross(&self.normal).norm() > sine + ROUNDING)
    }

    /// The same contact with the pieces in the other order.
    #[inline]
    #[must_use]
    pub fn flipped(&self) -> Self {
        Self {
            point_a: self.point_b,
            point_b: self.point_a,
            normal: -self.normal,
            gap: self.gap,
            id: self.id.rotate_left(16),
            features: [self.features[1], self.features[0]],
            b_carries: !self.b_carries,
        }
    }
}

/// The id of a contact between two labelled features.
#[inline]
pub(crate) fn pair_id(a: Label, b: Label) -> u32 {
    a.0.rotate_left(16) ^ b.0
}

/// Names a feature within its piece.
#[derive(Clone, Copy, Debug)]
pub(crate) struct Label(u32);

impl Label {
    #[inline]
    pub(crate) const fn vertex(index: u32) -> Self {
        Self(index << 2)
    }

    #[inline]
    pub(crate) const fn edge(index: u32) -> Self {
        Self(index << 2 | 1)
    }

    #[inline]
    pub(crate) const fn face(index: u32) -> Self {
        Self(index << 2 | 2)
    }
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub(crate) enum Kind {
    Point,
    Line,
    Rim,
    /// The side of a cone.
    Cone,
    /// The inside of a sphere.
    Bowl,
    Ellipsoid,
    Plane,
}

/// The part of a piece that a contact point lies on.
#[derive(Clone, Copy, Debug)]
pub(crate) struct Feature {
    pub kind: Kind,
    /// Of unit length: along a line or a cone's axis, out of a rim's cap, or out of a plane. For an ellipsoid, see
    /// [`Feature::ellipsoid`].
    pub direction: Vec3,
    /// To the contact point from the core of a rounded point or line, from the centre of a rim or an ellipsoid, or
    /// along a cone's normal from its axis.
    pub arm: Vec3,
}

impl Feature {
    #[inline]
    pub(crate) fn point(arm: Vec3) -> Self {
        Self { kind: Kind::Point, direction: Vec3::zeros(), arm }
    }

    #[inline]
    pub(crate) fn line(direction: Vec3, arm: Vec3) -> Self {
        Self { kind: Kind::Line, direction, arm }
    }

    #[inline]
    pub(crate) fn rim(axis: Vec3, arm: Vec3) -> Self {
        Self { kind: Kind::Rim, direction: axis, arm }
    }

    /// The apex, where the arm has no length, is a point.
    #[inline]
    pub(crate) fn cone(axis: Vec3, arm: Vec3) -> Self {
        if unit(arm).is_some() { Self { kind: Kind::Cone, direction: axis, arm } } else { Self::point(Vec3::zeros()) }
    }

    /// The arm and the central section square to the normal fix the whole ellipsoid. `direction` holds that section,
    /// as its major semi-axis plus the normal times the length of the minor one, so that no contact needs more room.
    pub(crate) fn ellipsoid(oval: &Oval, normal: Vec3) -> Self {
        let pole = oval.0.tr_mul(&normal).normalize();
        let [major, minor] = oval.equator(pole, normal);
        Self { kind: Kind::Ellipsoid, direction: major + normal * minor.norm(), arm: oval.0 * pole }
    }

    /// The inverse of [`Feature::ellipsoid`], given the same normal.
    pub(crate) fn oval(&self, normal: Vec3) -> Oval {
        let major = across(self.direction, normal);
        let minor = normal.cross(&major) * (self.direction.dot(&normal) / major.norm());
        Oval(Mat3::from_columns(&[self.arm, major, minor]))
    }

    #[inline]
    pub(crate) fn plane(normal: Vec3) -> Self {
        Self { kind: Kind::Plane, direction: normal, arm: Vec3::zeros() }
    }
}
