//! The curved part of a hollow shape, as a surface of revolution about its frame's z axis.

use crate::contact::{Feature, Kind};
use crate::piece::{Ball, Cone, Cylinder, Form};
use crate::support::Core;
use crate::tolerance::NOISE;
use crate::vector::unit;
use crate::{Frame, Piece, Vec3};

#[derive(Clone, Copy, Debug)]
pub(crate) struct Wall {
    pub frame: Frame,
    pub profile: Profile,
}

#[derive(Clone, Copy, Debug)]
pub(crate) enum Profile {
    Sphere {
        radius: f64,
    },
    /// The lower half of a sphere.
    Bowl {
        radius: f64,
    },
    /// Of a cylinder or a cone.
    Side {
        radii: [f64; 2],
        half_length: f64,
        /// Whether a cap closes each end.
        capped: [bool; 2],
    },
}

/// Where a point is beside a wall that is continued past its rims. The height is a convex function of the point.
#[derive(Clone, Copy)]
pub(crate) struct Level {
    /// Negative inside.
    pub height: f64,
    /// Of unit length.
    pub outward: Vec3,
    /// From the point's foot to the centre, or along the normal to the axis.
    pub radius: f64,
    /// The foot is on the wall itself.
    pub is_over: bool,
}

/// An edge of a wall. At an apex it has no radius.
#[derive(Clone, Copy)]
pub(super) struct Rim {
    pub end: u32,
    pub hub: Vec3,
    /// Out of the opening.
    pub axis: Vec3,
    pub radius: f64,
    /// The direction in which the wall would go on, along the spoke and along the axis.
    onward: [f64; 2],
}

impl Rim {
    pub(super) fn at(&self, spoke: Vec3) -> Vec3 {
        self.hub + spoke * self.radius
    }

    pub(super) fn onward(&self, spoke: Vec3) -> Vec3 {
        spoke * self.onward[0] + self.axis * self.onward[1]
    }
}

/// All points are measured from the origin.
impl Wall {
    pub(crate) fn side_of(cone: &Cone) -> Self {
        Self::between_caps(cone, [false; 2])
    }

    pub(super) fn between_caps(&Cone { frame, radii, half_length }: &Cone, capped: [bool; 2]) -> Self {
        Self { frame, profile: Profile::Side { radii, half_length, capped } }
    }

    /// Whether a cap closes the end that is nearer to a point.
    pub(super) fn is_capped_at(&self, point: Vec3) -> bool {
        matches!(self.profile, Profile::Side { capped, .. } if capped[usize::from(point.dot(&self.frame.axis(2)) > 0.0)])
    }

    pub(super) fn cone(&self) -> Option<Cone> {
        let Profile::Side { radii, half_length, .. } = self.profile else { return None };
        Some(Cone { frame: self.frame, radii, half_length })
    }

    /// Its greatest distance from the axis.
    pub(crate) fn radius(&self) -> f64 {
        match self.profile {
            Profile::Sphere { radius } | Profile::Bowl { radius } => radius,
            Profile::Side { radii, .. } => radii[0].max(radii[1]),
        }
    }

    /// The solid that it lies on, with its origin at this point.
    pub(super) fn solid(&self, origin: Vec3) -> Piece<'static> {
        let frame = Frame { origin, ..self.frame };
        let form = match self.profile {
            Profile::Side { radii: [radius, top], half_length, .. } if radius == top => {
                Form::Cylinder(Cylinder { frame, radius, half_length })
            }
            Profile::Side { radii, half_length, .. } => Form::Cone(Cone { frame, radii, half_length }),
            _ => Form::Ball(Ball { centre: origin, radius: self.radius() }),
        };
        Piece { form }
    }

    /// Whether a point is in that solid.
    pub(crate) fn surrounds(&self, point: Vec3) -> bool {
        let is_between = self.cone().is_none_or(|cone| cone.axis().dot(&point).abs() < cone.half_length);
        is_between && self.level(point).height < 0.0
    }

    #[inline]
    pub(crate) fn level(&self, point: Vec3) -> Level {
        if let Some(cone) = self.cone() {
            return level_towards(&cone, point, self.frame.spoke_towards(point).0);
        }
        let (radius, up) = (self.radius(), self.frame.axis(2));
        let outward = unit(point).unwrap_or(-up);
        let is_over = matches!(self.profile, Profile::Sphere { .. }) || outward.dot(&up) <= NOISE;
        Level { height: point.norm() - radius, outward, radius, is_over }
    }

    /// The feature at a foot, seen from inside or from outside.
    pub(super) fn feature(&self, level: &Level, is_inside: bool) -> Feature {
        let (axis, arm) = (self.frame.axis(2), level.outward * level.radius);
        match self.profile {
            Profile::Side { radii: [bottom, top], .. } if bottom == top && !is_inside => Feature::line(axis, arm),
            Profile::Side { .. } => Feature::cone(axis, arm),
            _ if is_inside => Feature { kind: Kind::Bowl, direction: Vec3::zeros(), arm },
            _ => Feature::point(arm),
        }
    }

    pub(super) fn rims(&self) -> impl Iterator<Item = Rim> + use<> {
        let rims = match (self.profile, self.cone()) {
            (_, Some(cone)) => [0, 1].map(|end| {
                let [cos, sin] = cone.slant();
                let (hub, axis, radius) = (cone.hub(end), cone.cap(end), cone.radii[end]);
                Some(Rim { end: end as u32, hub, axis, radius, onward: [[sin, -sin][end], cos] })
            }),
            (Profile::Bowl { radius }, _) => {
                [None, Some(Rim { end: 1, hub: Vec3::zeros(), axis: self.frame.axis(2), radius, onward: [0.0, 1.0] })]
            }
            _ => [None; 2],
        };
        rims.into_iter().flatten()
    }

    /// The nearest point of a rim.
    pub(super) fn on_rim(&self, rim: &Rim, point: Vec3) -> Vec3 {
        rim.at(self.frame.spoke_towards(point).0)
    }

    /// From a point to the nearest rim.
    pub(crate) fn rim_distance(&self, point: Vec3) -> f64 {
        self.rims().map(|rim| (point - self.on_rim(&rim, point)).norm()).fold(f64::INFINITY, f64::min)
    }

    /// The distance to a point, and the unit direction in which that grows.
    pub(crate) fn distance(&self, point: Vec3) -> (f64, Vec3) {
        let level = self.level(point);
        let from_rims = self.rims().filter(|_| !level.is_over).map(|rim| point - self.on_rim(&rim, point));
        match from_rims.min_by(|a, b| a.norm_squared().total_cmp(&b.norm_squared())) {
            Some(between) => (between.norm(), unit(between).unwrap_or(level.outward)),
            None => (level.height.abs(), level.outward * level.height.signum()),
        }
    }

    /// If the line from one point to another first changes sides through the wall, how far from the rims that is.
    pub(super) fn crossing(&self, from: Vec3, to: Vec3) -> Option<f64> {
        /// Newton's method takes about five, and as many as bisection if the line only grazes.
        const MAX_STEPS: usize = 60;
        // The height is convex, so Newton's method comes in from outside without passing the wall.
        let (start, end) = if self.level(from).height < 0.0 { (to, from) } else { (from, to) };
        let (mut share, mut level) = (0.0, Some(self.level(start)).filter(|it| it.height > 0.0)?);
        for _ in 0..MAX_STEPS {
            let step = level.height / -level.outward.dot(&(end - start));
            if level.height <= 0.0 || (0.0..=NOISE).contains(&step) {
                break;
            } else if !(0.0..=1.0 - share).contains(&step) {
                return None;
            }
            share += step;
            level = self.level(start.lerp(&end, share));
        }
        level.is_over.then(|| self.rim_distance(start.lerp(&end, share)))
    }
}

/// A point's level over the line of a cone's side that lies along a unit spoke.
#[inline]
pub(super) fn level_towards(cone: &Cone, point: Vec3, spoke: Vec3) -> Level {
    let ([cos, sin], from_axis, along) = (cone.slant(), point.dot(&spoke), point.dot(&cone.axis()));
    let height = (from_axis - cone.radii[0].midpoint(cone.radii[1])) * cos + along * sin;
    let is_over = (along - height * sin).abs() <= cone.half_length + NOISE * cone.extent();
    Level { height, outward: spoke * cos + cone.axis() * sin, radius: from_axis / cos - height, is_over }
}

/// As a core, a wall is its convex hull.
impl Core for Wall {
    #[inline]
    fn origin(&self) -> Vec3 {
        self.frame.origin
    }

    fn farthest(&self, direction: Vec3) -> Vec3 {
        match (self.cone(), self.level(direction)) {
            (Some(cone), _) => cone.farthest(direction),
            (None, level) if level.is_over => level.outward * level.radius,
            (None, level) => self.frame.spoke_towards(direction).0 * level.radius,
        }
    }

    fn extent(&self) -> f64 {
        self.cone().map_or(self.radius(), |cone| cone.extent())
    }
}
