//! What a contact says about the area that it is part of.

use crate::contact::{Feature, Kind};
use crate::manifold::FEET;
use crate::piece::{Cone, Cylinder, Form};
use crate::tolerance::{LEVEL, SAME_NORMAL};
use crate::vector::largest;
use crate::{Contact, Frame, Piece, Vec3};

impl Contact {
    /// The radius of the cap on whose rim it lies, if that cap faces along the normal.
    #[inline]
    pub fn cap_radius(&self) -> Option<f64> {
        let is_cap = |feature: &&Feature| feature.kind == Kind::Rim && feature.direction.dot(&self.normal).abs() > 0.99;
        self.features.iter().filter(is_cap).map(|feature| feature.arm.norm()).reduce(f64::min)
    }

    /// Whether it lies on a rim of either piece.
    #[inline]
    pub fn is_on_rim(&self) -> bool {
        self.features.iter().any(|it| it.kind == Kind::Rim)
    }

    /// Whether it lies on a rim, and above this gap. A tilted rim touches a flat surface at its lowest point alone.
    #[inline]
    pub fn is_raised_on_rim(&self, lowest: f64) -> bool {
        self.is_on_rim() && self.gap > lowest
    }

    /// Whether an edge, a rim or a straight side of one piece crosses one of the other here.
    #[inline]
    pub fn is_crossing(&self) -> bool {
        let heading = |it: &Feature| match it.kind {
            Kind::Line | Kind::Cone => it.direction,
            Kind::Rim => it.direction.cross(&it.arm).try_normalize(0.0).unwrap_or_default(),
            _ => Vec3::zeros(),
        };
        heading(&self.features[0]).cross(&heading(&self.features[1])).dot(&self.normal).abs() > SAME_NORMAL.sqrt()
    }

    /// The same contact, with the first (0) or second (1) piece taken as the plane through its point. A corner
    /// under a flat face stays a corner.
    #[inline]
    #[must_use]
    pub fn on_plane_of(mut self, side: usize) -> Self {
        if self.features[1 - side].kind == Kind::Plane {
            return self;
        }
        self.features[side] = Feature::plane(if side == 0 { self.normal } else { -self.normal });
        Self { b_carries: side == 1, ..self }
    }
}

impl Piece<'_> {
    /// The centre and the radius of the cap that faces along a unit direction, if it has one.
    #[inline]
    pub fn level_cap(&self, direction: Vec3) -> Option<(Vec3, f64)> {
        let cone = match &self.form {
            Form::Cylinder(cylinder) => cylinder.as_cone(),
            Form::Cone(cone) => *cone,
            _ => return None,
        };
        let end = usize::from(cone.axis().dot(&direction) > 0.0);
        let is_level = cone.axis().cross(&direction).norm_squared() <= LEVEL * LEVEL;
        (is_level && cone.radii[end] > 0.0).then(|| (cone.frame.origin + cone.hub(end), cone.radii[end]))
    }

    /// Turns a cylinder or a cone about its axis, by as little as puts a foot of each level cap in this direction from
    /// its centre. That changes its contact points and nothing else.
    pub fn set_foot_towards(&mut self, direction: Vec3) {
        let (Form::Cylinder(Cylinder { frame, .. }) | Form::Cone(Cone { frame, .. })) = &mut self.form else { return };
        let (spoke, axis) = (frame.spoke_towards(direction).0, frame.axis(2));
        let feet = FEET.map(|(cos, sin)| spoke * cos + axis.cross(&spoke) * sin);
        let nearest = |a: Vec3, b: Vec3| if (b - a).dot(&frame.axis(0)) > 0.0 { b } else { a };
        let x = feet.into_iter().fold(spoke, nearest);
        *frame = Frame::from_axes(frame.origin, [x, axis.cross(&x), axis]);
    }

    /// Whether it has a flat face whose outward unit normal is this, to within `tolerance` along each axis.
    #[inline]
    pub fn has_face(&self, normal: Vec3, tolerance: f64) -> bool {
        self.nearest_face(normal).is_some_and(|face| (face - normal).amax() <= tolerance)
    }

    /// The outward normal of the flat face that is nearest to looking along a unit direction.
    #[inline]
    pub fn nearest_face(&self, direction: Vec3) -> Option<Vec3> {
        let facing = |axis: Vec3| Some(axis * 1f64.copysign(axis.dot(&direction)));
        match &self.form {
            Form::HalfSpace(half_space) => Some(half_space.normal),
            Form::Triangle(triangle) => facing(triangle.normal),
            Form::Cuboid(cuboid) => facing(cuboid.frame.axis(largest(cuboid.frame.local_vector(direction)))),
            Form::Cylinder(cylinder) => facing(cylinder.axis()),
            Form::Hull(placed) => {
                let (hull, local) = (placed.hull, placed.frame.local_vector(direction));
                let edges = hull.links(hull.summit(local)).iter().filter_map(|link| link.edge);
                let normals = edges.flat_map(|edge| hull.edge(edge).faces).map(|face| hull.face(face).normal);
                normals.max_by(|a, b| a.dot(&local).total_cmp(&b.dot(&local))).map(|it| placed.frame.vector(it))
            }
            _ => None,
        }
    }
}
