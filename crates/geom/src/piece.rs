//! One convex thing, placed in the world.

use crate::hollow::Wall;
use crate::oval::Oval;
use crate::support::{Core, with_core};
use crate::vector::across;
use crate::{Aabb, Frame, Hull, Mat3, Vec3};

/// A triangle whose height is below this fraction of its longest edge has no usable normal, and counts as that edge.
const SLIVER: f64 = 1e-12;
/// Below this fraction, rounding tips a triangle's normal noticeably along its longest edge, and it is set square
/// again.
const NARROW: f64 = 0.1;

/// One convex part of a [`Shape`](crate::Shape), placed in the world. It is a core, grown by a rounding radius.
///
/// The curved wall of a hollow shape is a piece too, though it is not convex. Its core is its convex hull.
#[derive(Clone, Copy, Debug)]
pub struct Piece<'a> {
    pub(crate) form: Form<'a>,
}

#[derive(Clone, Copy, Debug)]
pub(crate) enum Form<'a> {
    HalfSpace(HalfSpace),
    Ball(Ball),
    Capsule(Capsule),
    Cuboid(Cuboid),
    Triangle(Triangle),
    Hull(PlacedHull<'a>),
    Cylinder(Cylinder),
    Cone(Cone),
    Ellipsoid(Ellipsoid),
    Wall(Wall),
}

#[derive(Clone, Copy, Debug)]
pub(crate) struct HalfSpace {
    pub point: Vec3,
    pub normal: Vec3,
}

/// A sphere, or with no radius a point.
#[derive(Clone, Copy, Debug)]
pub(crate) struct Ball {
    pub centre: Vec3,
    pub radius: f64,
}

/// A capsule, or with no radius a segment.
#[derive(Clone, Copy, Debug)]
pub(crate) struct Capsule {
    pub centre: Vec3,
    /// Of unit length.
    pub axis: Vec3,
    pub half_length: f64,
    pub radius: f64,
}

/// A box, or with no extent along z a rectangle.
#[derive(Clone, Copy, Debug)]
pub(crate) struct Cuboid {
    pub frame: Frame,
    pub half: Vec3,
}

#[derive(Clone, Copy, Debug)]
pub(crate) struct Triangle {
    /// The first corner.
    pub origin: Vec3,
    /// The other corners less the first, which keeps the triangle's shape exact far from the world's origin.
    pub spokes: [Vec3; 2],
    /// Of unit length; the corners run anticlockwise about it.
    pub normal: Vec3,
}

#[derive(Clone, Copy, Debug)]
pub(crate) struct PlacedHull<'a> {
    pub frame: Frame,
    pub hull: &'a Hull,
}

/// Along its frame's z axis.
#[derive(Clone, Copy, Debug)]
pub(crate) struct Cylinder {
    pub frame: Frame,
    pub radius: f64,
    pub half_length: f64,
}

/// Along its frame's z axis, with the origin halfway up.
#[derive(Clone, Copy, Debug)]
pub(crate) struct Cone {
    pub frame: Frame,
    /// At the bottom and the top, which are its ends 0 and 1. One may be zero.
    pub radii: [f64; 2],
    pub half_length: f64,
}

#[derive(Clone, Copy, Debug)]
pub(crate) struct Ellipsoid {
    pub frame: Frame,
    pub radii: Vec3,
}

impl Triangle {
    /// The corners less `origin`.
    #[inline]
    pub(crate) fn offsets(&self) -> [Vec3; 3] {
        [Vec3::zeros(), self.spokes[0], self.spokes[1]]
    }
}

impl Capsule {
    /// The ends of the core less `centre`.
    #[inline]
    pub(crate) fn ends(&self) -> [Vec3; 2] {
        [self.axis * -self.half_length, self.axis * self.half_length]
    }
}

impl Cuboid {
    /// A corner less the centre. Bit i of `index` is set on the positive side of axis i.
    #[inline]
    pub(crate) fn corner(&self, index: u32) -> Vec3 {
        let side = |axis: usize| if index >> axis & 1 == 1 { self.half[axis] } else { -self.half[axis] };
        self.frame.vector(Vec3::new(side(0), side(1), side(2)))
    }
}

impl Cylinder {
    #[inline]
    pub(crate) fn axis(&self) -> Vec3 {
        self.frame.axis(2)
    }

    #[inline]
    pub(crate) fn as_cone(&self) -> Cone {
        Cone { frame: self.frame, radii: [self.radius; 2], half_length: self.half_length }
    }
}

impl Cone {
    #[inline]
    pub(crate) fn axis(&self) -> Vec3 {
        self.frame.axis(2)
    }

    /// The outward normal of an end.
    #[inline]
    pub(crate) fn cap(&self, end: usize) -> Vec3 {
        if end == 0 { -self.axis() } else { self.axis() }
    }

    /// The centre of an end, less the origin.
    #[inline]
    pub(crate) fn hub(&self, end: usize) -> Vec3 {
        self.cap(end) * self.half_length
    }

    /// The point of an end's rim along a unit spoke, less the origin.
    #[inline]
    pub(crate) fn on_rim(&self, end: usize, spoke: Vec3) -> Vec3 {
        self.hub(end) + spoke * self.radii[end]
    }

    /// An end as a cylinder of no length.
    #[inline]
    pub(crate) fn disc(&self, end: usize) -> Cylinder {
        let frame = Frame { origin: self.frame.origin + self.hub(end), ..self.frame };
        Cylinder { frame, radius: self.radii[end], half_length: 0.0 }
    }

    /// The parts of the side's outward normal that lie along the spoke and along the axis.
    #[inline]
    pub(crate) fn slant(&self) -> [f64; 2] {
        let (length, narrowing) = (2.0 * self.half_length, self.radii[0] - self.radii[1]);
        let side = (length * length + narrowing * narrowing).sqrt();
        // A disc counts as a cylinder.
        if side > 0.0 { [length / side, narrowing / side] } else { [1.0, 0.0] }
    }
}

impl Ellipsoid {
    #[inline]
    pub(crate) fn oval(&self) -> Oval {
        Oval(Mat3::from_columns(&[0, 1, 2].map(|i| self.frame.axis(i) * self.radii[i])))
    }

    /// The least radius of curvature. A ball of that radius rolls freely inside.
    pub(crate) fn tightest(&self) -> f64 {
        self.radii.min() * self.radii.min() / self.radii.max()
    }
}

impl Piece<'static> {
    /// A point in the world.
    #[inline]
    pub fn point(centre: Vec3) -> Self {
        Self { form: Form::Ball(Ball { centre, radius: 0.0 }) }
    }

    /// The segment between two points given in `frame`; a point if they coincide.
    pub(crate) fn segment([a, b]: [Vec3; 2], frame: &Frame) -> Self {
        let (centre, length) = (frame.point((a + b) * 0.5), (b - a).norm());
        if length == 0.0 {
            return Self::point(centre);
        }
        let axis = frame.vector((b - a) / length);
        Self { form: Form::Capsule(Capsule { centre, axis, half_length: 0.5 * length, radius: 0.0 }) }
    }

    /// The triangle whose corners are given in `frame`; a segment or a point if it has no area.
    #[inline]
    pub(crate) fn triangle([a, b, c]: [Vec3; 3], frame: &Frame) -> Self {
        let (ab, ac) = (b - a, c - a);
        let area = ab.cross(&ac);
        let lengths = [ab.norm_squared(), ac.norm_squared(), (c - b).norm_squared()];
        let longest = lengths[0].max(lengths[1]).max(lengths[2]);
        let twice_area = area.norm();
        let mut normal = area / twice_area;
        if twice_area <= NARROW * longest {
            let ends = [[a, b], [a, c], [b, c]][lengths.iter().position(|&length| length == longest).unwrap_or(0)];
            if twice_area <= SLIVER * longest {
                return Self::segment(ends, frame);
            }
            normal = across(normal, (ends[1] - ends[0]).normalize()).normalize();
        }
        let spokes = [frame.vector(ab), frame.vector(ac)];
        Self { form: Form::Triangle(Triangle { origin: frame.point(a), spokes, normal: frame.vector(normal) }) }
    }
}

impl Piece<'_> {
    /// The point of the core that is farthest along `direction`, which may have any length. A half-space gives a
    /// point of its surface.
    #[inline]
    pub fn support(&self, direction: Vec3) -> Vec3 {
        self.origin() + self.support_offset(direction)
    }

    /// The least product of `direction` with a point of the core.
    #[inline]
    pub fn least_along(&self, direction: Vec3) -> f64 {
        with_core!(self, core => core.origin().dot(&direction) - core.reach(-direction))
    }

    /// The radius of a sphere or a capsule, and 0 for the rest.
    #[inline]
    pub fn rounding(&self) -> f64 {
        with_core!(self, core => core.rounding())
    }

    /// An upper bound on the distance from a point to any point of the core; infinite for a half-space.
    #[inline]
    pub fn core_radius_about(&self, world: Vec3) -> f64 {
        let offset = world - self.origin();
        match &self.form {
            Form::HalfSpace(_) => f64::INFINITY,
            Form::Ball(_) => offset.norm(),
            Form::Capsule(_) | Form::Cuboid(_) => (offset - self.support_offset(-offset)).norm(),
            Form::Triangle(triangle) => {
                triangle.offsets().iter().map(|corner| (corner - offset).norm_squared()).fold(0.0, f64::max).sqrt()
            }
            Form::Hull(placed) => placed.hull.radius_bound_about(placed.frame.local_vector(offset)),
            Form::Cylinder(cylinder) => {
                let local = cylinder.frame.local_vector(offset);
                Vec3::new(local.xy().norm() + cylinder.radius, 0.0, local.z.abs() + cylinder.half_length).norm()
            }
            Form::Cone(cone) => {
                let away = -cone.frame.spoke_towards(offset).0;
                (cone.on_rim(0, away) - offset).norm().max((cone.on_rim(1, away) - offset).norm())
            }
            Form::Ellipsoid(ellipsoid) => offset.norm() + ellipsoid.extent(),
            Form::Wall(wall) => offset.norm() + wall.extent(),
        }
    }

    /// Whether any of its surface is curved, so that it is no polytope.
    #[inline]
    pub fn is_curved(&self) -> bool {
        matches!(self.form, Form::Cylinder(_) | Form::Cone(_) | Form::Ellipsoid(_) | Form::Wall(_))
            || self.rounding() > 0.0
    }

    /// Whether it has an edge, a rim or a corner, at which it has many normals.
    #[inline]
    pub fn is_sharp(&self) -> bool {
        !matches!(self.form, Form::HalfSpace(_) | Form::Ellipsoid(_)) && self.rounding() == 0.0
    }

    /// The same piece elsewhere.
    #[inline]
    #[must_use]
    pub fn moved(mut self, by: Vec3) -> Self {
        *match &mut self.form {
            Form::HalfSpace(HalfSpace { point, .. }) => point,
            Form::Ball(Ball { centre, .. }) | Form::Capsule(Capsule { centre, .. }) => centre,
            Form::Triangle(Triangle { origin, .. }) => origin,
            Form::Cuboid(Cuboid { frame, .. })
            | Form::Hull(PlacedHull { frame, .. })
            | Form::Cylinder(Cylinder { frame, .. })
            | Form::Cone(Cone { frame, .. })
            | Form::Ellipsoid(Ellipsoid { frame, .. })
            | Form::Wall(Wall { frame, .. }) => &mut frame.origin,
        } += by;
        self
    }

    /// False only for the curved wall of a hollow shape, each of whose contacts has a normal of its own.
    #[inline]
    pub fn is_convex(&self) -> bool {
        !matches!(self.form, Form::Wall(_))
    }

    /// The outward normal of a wall, or of the side of a cone or a cylinder, beside a point; `None` for the rest.
    pub fn side_normal(&self, world: Vec3) -> Option<Vec3> {
        let side = || self.as_cone().filter(|cone| cone.half_length > 0.0).map(|cone| Wall::side_of(&cone));
        let wall = if let Form::Wall(wall) = self.form { wall } else { side()? };
        Some(wall.level(world - wall.origin()).outward)
    }

    /// A point of a half-space's surface and its outward normal; `None` for the rest.
    #[inline]
    pub fn half_space(&self) -> Option<(Vec3, Vec3)> {
        match &self.form {
            Form::HalfSpace(half_space) => Some((half_space.point, half_space.normal)),
            _ => None,
        }
    }

    /// The distance to a point, which is negative inside the piece.
    #[inline]
    pub fn gap_to(&self, world: Vec3) -> f64 {
        match &self.form {
            Form::Wall(wall) => wall.distance(world - wall.origin()).0,
            _ => crate::separation(self, &Piece::point(world)).gap,
        }
    }

    /// The point that the piece's other points are measured from.
    #[inline]
    pub(crate) fn origin(&self) -> Vec3 {
        with_core!(self, core => core.origin())
    }

    /// [`Piece::support`] less [`Piece::origin`].
    #[inline]
    pub(crate) fn support_offset(&self, direction: Vec3) -> Vec3 {
        with_core!(self, core => core.farthest(direction))
    }

    /// The least box that holds the piece; `None` for a half-space.
    #[inline]
    pub(crate) fn bounds(&self) -> Option<Aabb> {
        let origin = self.origin();
        let reach = match &self.form {
            Form::HalfSpace(_) => return None,
            Form::Ball(ball) => Vec3::repeat(ball.radius),
            Form::Capsule(capsule) => (capsule.axis.abs() * capsule.half_length).add_scalar(capsule.radius),
            Form::Cuboid(cuboid) => cuboid.frame.axes.abs() * cuboid.half,
            _ => {
                let reach = |sign| Vec3::from_fn(|i, _| self.support_offset(Vec3::ith(i, sign))[i]);
                return Some(Aabb { min: origin + reach(-1.0), max: origin + reach(1.0) });
            }
        };
        Some(Aabb { min: origin - reach, max: origin + reach })
    }
}
