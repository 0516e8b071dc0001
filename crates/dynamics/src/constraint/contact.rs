//! A manifold as a block: a normal row for each point, and friction for all of them together.
//!
//! Friction acts at the centre of pressure. On a line or a face it also resists twisting, and a third row of the same
//! cone carries that. The forces that even pressure can give are not quite a ball in any units, so the first row is
//! made the exact friction for the slip at hand, and the ball touches the true surface there.

use arrayvec::ArrayVec;
use carom_geom::Vec3;
use nalgebra::Vector2;
use serde::{Deserialize, Serialize};

use super::pressure::Pressure;
use super::{BlockBuilder, Constraints, Limit, Patch, SolverBody, corners_of};
use crate::tuning::{GRIPPING, ROUGH_RADIUS};
use crate::{Surface, Wrench};

/// One point of contact between two bodies. The normal points to the second body, and the force acts on it.
#[derive(Clone, Copy, Debug, Default, Serialize, Deserialize)]
#[serde(deny_unknown_fields)]
pub struct ContactPoint {
    /// The convex piece of each body.
    pub pieces: [u32; 2],
    /// Names the two features that touch, for as long as they do.
    pub feature: u32,
    /// Midway between the surfaces.
    pub position: Vec3,
    /// Of unit length.
    pub normal: Vec3,
    /// Negative in an overlap.
    pub gap: f64,
    /// With its moment about `position`.
    pub force: Wrench,
    /// Points of one pair with the same number form a manifold: one connected area with one normal and one surface.
    #[serde(skip)]
    pub manifold: u32,
    /// The radius of the flat disc on whose rim it lies, or zero.
    #[serde(skip)]
    pub rim: f32,
    /// How the normal turns with each body: wholly with the one whose face it is. Both are zero on a curved surface.
    #[serde(skip)]
    pub carried: [f32; 2],
    /// Two edges cross here.
    #[serde(skip)]
    pub is_crossing: bool,
    /// The manifold's other points bear its load. Such points come last.
    #[serde(skip)]
    pub is_idle: bool,
}

impl ContactPoint {
    /// The normal part of the force.
    #[inline]
    pub fn load(&self) -> f64 {
        self.force.linear.dot(&self.normal)
    }

    /// All that these points' forces give besides their normal parts, with its moment about `origin`.
    #[inline]
    pub fn total_friction(points: &[Self], origin: Vec3) -> Wrench {
        let friction = |it: &Self| Wrench { linear: it.force.linear - it.normal * it.load(), ..it.force };
        points.iter().fold(Wrench::default(), |total, it| total + friction(it).shifted(it.position - origin))
    }

    /// The second derivative of the gap while both bodies turn and move steadily, or zero if a surface is curved.
    #[inline(always)]
    pub fn swerve(&self, bodies: [&SolverBody; 2], turns: [bool; 2]) -> f64 {
        if self.carried == [0.0; 2] {
            return 0.0;
        }
        let motion = |side: usize| {
            let SolverBody { centre, velocity, angular_velocity: turning, .. } = *bodies[side];
            if !turns[side] {
                return (velocity, Vec3::zeros(), Vec3::zeros());
            }
            let around = turning.cross(&(self.position - centre));
            (velocity + around, turning.cross(&around), turning * f64::from(self.carried[side]))
        };
        let ((velocity_a, inward_a, a), (velocity_b, inward_b, b)) = (motion(0), motion(1));
        self.normal.dot(&(inward_b - inward_a)) + 2.0 * (a + b).cross(&self.normal).dot(&(velocity_b - velocity_a))
    }

    /// Whether a patch's border follows a rim from this corner to the next.
    #[inline]
    pub(crate) fn has_arc_to(&self, next: &Self) -> bool {
        self.rim > 0.0 && self.rim == next.rim && !(self.is_crossing && next.is_crossing)
    }

    /// A unit force along the normal, with its moment about `origin`.
    #[inline]
    pub fn push(&self, origin: Vec3) -> Wrench {
        Wrench::at(self.position - origin, self.normal)
    }
}

/// Whether two normals into one body come from opposite sides, so that their contacts can squeeze it.
#[inline]
pub fn are_opposed(first: &Vec3, second: &Vec3) -> bool {
    first.dot(second) < -0.9
}

/// Where each manifold lies in a pair's points, without its idle points.
#[inline]
pub fn manifolds(points: &[ContactPoint]) -> impl Iterator<Item = std::ops::Range<usize>> {
    let mut next = 0;
    let runs = points.chunk_by(|a, b| a.manifold == b.manifold).map(move |run| {
        next += run.len();
        next - run.len()..next - run.iter().rev().take_while(|point| point.is_idle).count()
    });
    runs.filter(|run| !run.is_empty())
}

/// The three cones that a manifold may have.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) enum Friction {
    /// Coulomb's, against slipping and, on a line or a face, twisting.
    Sliding,
    /// Against turning about a tangent.
    Rolling,
    /// Against turning about the normal.
    Spinning,
}

impl Friction {
    /// Those that act on a surface.
    #[inline]
    pub(crate) fn on(surface: &Surface) -> impl Iterator<Item = Self> {
        let all = [Self::Sliding, Self::Rolling, Self::Spinning];
        all.into_iter().filter(|friction| friction.coefficient(surface, true) > 0.0)
    }

    /// For rolling and spinning it is a length.
    #[inline]
    pub(crate) fn coefficient(self, surface: &Surface, sticks: bool) -> f64 {
        match self {
            Self::Sliding if sticks => surface.static_friction,
            Self::Sliding => surface.friction,
            Self::Rolling => surface.rolling_friction,
            Self::Spinning => surface.spinning_friction,
        }
    }
}

/// The rows of one cone.
pub(crate) struct Axes {
    /// With moments about the centre of pressure. Each has a velocity in m/s.
    pub wrenches: ArrayVec<Wrench, 3>,
    /// A wrench's power on one of these motions is its multiple of that row.
    pub duals: ArrayVec<[Vec3; 2], 3>,
    /// A torque row's wrench is this long, so the cone's coefficient is divided by it.
    pub length: f64,
}

impl Axes {
    /// The multiples of the rows that add up to a wrench.
    #[inline]
    pub(crate) fn coordinates(&self, wrench: &Wrench) -> [f64; 3] {
        std::array::from_fn(|row| self.duals.get(row).map_or(0.0, |dual| wrench.power(*dual)))
    }

    /// As [`Self::coordinates`], and leaves in the wrench what these rows cannot give.
    #[inline]
    pub(crate) fn take(&self, wrench: &mut Wrench) -> [f64; 3] {
        let coordinates = self.coordinates(wrench);
        self.wrenches.iter().zip(coordinates).for_each(|(row, multiple)| *wrench += *row * -multiple);
        coordinates
    }

    /// Takes the wrenches' moments about a point from which the centre of pressure lies at `arm`.
    #[inline]
    pub(crate) fn shift(&mut self, arm: Vec3) {
        self.wrenches.iter_mut().for_each(|wrench| *wrench = wrench.shifted(arm));
    }

    /// Adds a torque about `axis`, for which `length` turns an angular velocity into a speed.
    #[inline]
    pub(crate) fn add_torque(&mut self, axis: Vec3, length: f64) {
        self.wrenches.push(Wrench::couple(axis * length));
        self.duals.push([Vec3::zeros(), axis / length]);
    }
}

/// Where a manifold presses.
pub struct Footprint {
    /// The centre of pressure.
    pub(crate) centre: Vec3,
    pub(crate) normal: Vec3,
    /// On a line or a face.
    pressure: Option<(Pressure, [Vec3; 2])>,
    /// If that is not worked out, roughly its mean radius. It is zero on a point.
    rough_radius: f64,
}

impl Footprint {
    /// Of a manifold's points, with `load` giving each one's normal force. If none has any, the lowest points press
    /// evenly. Lengths below `resolution` count as none.
    #[inline]
    pub fn new(points: &[ContactPoint], load: impl Fn(usize) -> f64, resolution: f64) -> Self {
        match points {
            [point] => Self::at(point.position, point.normal),
            _ => Self::of_several(points, load, resolution),
        }
    }

    fn of_several(points: &[ContactPoint], load: impl Fn(usize) -> f64, resolution: f64) -> Self {
        let lowest = lowest_gap(points);
        let touches = |index: usize| load(index) > 0.0 || points[index].gap <= lowest + resolution;
        let corners = corners_of(points, touches, resolution);
        if let [corner] = corners[..]
            && (0..points.len()).all(|index| index == corner || load(index) <= 0.0)
        {
            return Self::at(points[corner].position, points[corner].normal);
        }
        let patch = Patch::new(corners.iter().map(|&index| &points[index]));
        let (mut total, mut moment) = (0.0, Vec3::zeros());
        for (index, point) in points.iter().enumerate().filter(|it| load(it.0) > 0.0) {
            (total, moment) = (total + load(index), moment + (point.position - points[0].position) * load(index));
        }
        Self::on(&patch, if total > 0.0 { points[0].position + moment / total } else { patch.centroid() })
    }

    /// The same under the points' own loads, with a rough radius in place of the pressure.
    #[inline]
    pub fn rough(points: &[ContactPoint], resolution: f64) -> Self {
        let (first, load) = (&points[0], points.iter().map(ContactPoint::load).sum::<f64>());
        if points.len() == 1 {
            return Self::at(first.position, first.normal);
        }
        let (centre, radius) = if load > f64::MIN_POSITIVE.sqrt() {
            spread(points, ContactPoint::load)
        } else {
            let ceiling = lowest_gap(points) + resolution;
            spread(points, |point| f64::from(point.gap <= ceiling))
        };
        let rough_radius = Some(ROUGH_RADIUS * radius).filter(|&it| it > resolution).unwrap_or(0.0);
        Self { rough_radius, ..Self::at(centre, first.normal) }
    }

    /// That, if the points' friction is so far within this `coefficient` that the exact shape of its limit does not
    /// matter.
    #[inline]
    pub fn gripping(points: &[ContactPoint], coefficient: f64, resolution: f64) -> Option<Self> {
        let load = points.iter().map(ContactPoint::load).sum::<f64>();
        let rough = (points.len() > 1 && load > f64::MIN_POSITIVE.sqrt()).then(|| Self::rough(points, resolution))?;
        let friction = ContactPoint::total_friction(points, rough.centre) * (GRIPPING * coefficient * load).recip();
        let twist = friction.angular.dot(&rough.normal) / rough.rough_radius;
        (rough.rough_radius > 0.0 && friction.linear.norm_squared() + twist * twist < 1.0).then_some(rough)
    }

    /// Of one point.
    #[inline]
    pub(crate) fn at(centre: Vec3, normal: Vec3) -> Self {
        Self { centre, normal, pressure: None, rough_radius: 0.0 }
    }

    /// Of a patch that presses at `centre`.
    pub(crate) fn on(patch: &Patch, centre: Vec3) -> Self {
        Self { pressure: patch.pressure(centre).map(|it| (it, patch.tangents)), ..Self::at(centre, patch.normal) }
    }

    pub(crate) fn is_line(&self) -> bool {
        self.pressure.as_ref().is_some_and(|(pressure, _)| pressure.is_line())
    }

    /// The lever of the friction against pure twisting.
    pub(crate) fn mean_radius(&self) -> f64 {
        self.pressure.as_ref().map_or(0.0, |(pressure, _)| pressure.mean_radius())
    }

    /// A cone's rows. With a `slip`, given as the relative motion at the centre of pressure, the first row is the
    /// friction that opposes it and the others do no work on it. `size` turns an angular velocity into a speed.
    #[inline]
    pub(crate) fn axes(&self, friction: Friction, slip: Option<[Vec3; 2]>, size: f64) -> Axes {
        let (normal, zero) = (self.normal, Vec3::zeros());
        let mut axes = Axes { wrenches: ArrayVec::new(), duals: ArrayVec::new(), length: 1.0 };
        let tangents = |towards: Option<Vec3>| {
            let across = towards.and_then(|towards| normal.cross(&towards).try_normalize(1e-150));
            across.map_or_else(|| tangents_of(normal), |across| [across.cross(&normal), across])
        };
        let mut add_torque = |axis: Vec3| {
            axes.add_torque(axis, size);
            axes.length = size;
        };
        match (friction, &self.pressure) {
            (Friction::Rolling, _) => tangents(slip.map(|slip| slip[1])).into_iter().for_each(add_torque),
            (Friction::Spinning, _) => add_torque(normal * slip.map_or(1.0, |it| 1f64.copysign(it[1].dot(&normal)))),
            (Friction::Sliding, Some((pressure, tangents))) => self.add_patch_axes(pressure, tangents, slip, &mut axes),
            (Friction::Sliding, None) => {
                for linear in tangents(slip.map(|slip| slip[0])) {
                    axes.wrenches.push(Wrench { linear, angular: zero });
                    axes.duals.push([linear, zero]);
                }
                if self.rough_radius > 0.0 {
                    axes.add_torque(normal, self.rough_radius);
                }
            }
        }
        axes
    }

    /// Works in three coordinates: two of force, and the twisting torque over the mean radius of the pressure.
    fn add_patch_axes(&self, pressure: &Pressure, [x, y]: &[Vec3; 2], slip: Option<[Vec3; 2]>, axes: &mut Axes) {
        let radius = pressure.mean_radius();
        let scaled = slip.map(|[u, w]| Vec3::new(u.dot(x), u.dot(y), w.dot(&self.normal) * radius));
        let (way, exact) = match scaled.and_then(|scaled| scaled.try_normalize(1e-150)) {
            Some(way) => {
                let (force, torque) = pressure.friction(Vector2::new(way.x, way.y), way.z / radius);
                (way, Vec3::new(force.x, force.y, torque / radius))
            }
            None => (Vec3::x(), Vec3::x()),
        };
        let ([second, third], first_dual) = (tangents_of(way), way / way.dot(&exact));
        let dual = |axis: Vec3| axis - first_dual * axis.dot(&exact);
        for (axis, dual) in [(exact, first_dual), (second, dual(second)), (third, dual(third))] {
            axes.wrenches.push(Wrench { linear: x * axis.x + y * axis.y, angular: self.normal * (axis.z * radius) });
            axes.duals.push([x * dual.x + y * dual.y, self.normal * (dual.z / radius)]);
        }
    }
}

#[inline]
fn lowest_gap(points: &[ContactPoint]) -> f64 {
    points.iter().fold(f64::INFINITY, |lowest, point| lowest.min(point.gap))
}

/// The centre of points with these weights, and their mean distance from it.
#[inline(always)]
fn spread(points: &[ContactPoint], weight: impl Fn(&ContactPoint) -> f64) -> (Vec3, f64) {
    let (origin, mut total, mut moment) = (points[0].position, 0.0, Vec3::zeros());
    for point in points {
        (total, moment) = (total + weight(point), moment + (point.position - origin) * weight(point));
    }
    let (share, mut radius) = (total.recip(), 0.0);
    let centre = origin + moment * share;
    points.iter().for_each(|point| radius += (point.position - centre).norm() * weight(point));
    (centre, radius * share)
}

/// Two tangents that make a right-handed basis with a unit normal. This is Frisvad's, with the sign folded in so that
/// it never divides by zero.
#[inline]
pub(crate) fn tangents_of(n: Vec3) -> [Vec3; 2] {
    let sign = 1f64.copysign(n.z);
    let k = -1.0 / (sign + n.z);
    let first = Vec3::new(1.0 + sign * n.x * n.x * k, sign * n.x * n.y * k, -sign * n.x);
    [first, n.cross(&first)]
}

impl BlockBuilder<'_> {
    /// The normal row of one point, which may close at `closing`.
    #[inline(always)]
    pub fn normal(&mut self, point: &ContactPoint, closing: f64, bounds: [f64; 2], impulse: f64) {
        self.load_row(point.push(self.origin), closing, bounds, impulse);
    }

    /// The relative velocity of the bodies at a point, and their relative angular velocity.
    #[inline]
    pub fn motion_at(&self, point: Vec3) -> [Vec3; 2] {
        [self.motion[0] + self.motion[1].cross(&(point - self.origin)), self.motion[1]]
    }

    /// Every cone that the surface has, for a solve of impulses. `limit` turns a coefficient into the cone's limit,
    /// and `warm_start` has its moment about the block's origin. `size` is that of the smaller body.
    #[inline(always)]
    pub fn friction(
        &mut self,
        footprint: &Footprint,
        surface: &Surface,
        size: f64,
        limit: impl Fn(f64) -> Limit,
        warm_start: Wrench,
    ) {
        let arm = footprint.centre - self.origin;
        let slip = footprint.pressure.is_some().then(|| self.motion_at(footprint.centre));
        let mut warm_start = warm_start.shifted(-arm);
        if slip.is_none() && surface.friction > 0.0 && surface.rolling_friction + surface.spinning_friction == 0.0 {
            return self.plain_friction(footprint, limit(surface.friction), warm_start);
        }
        for friction in Friction::on(surface) {
            let mut axes = footprint.axes(friction, slip, size);
            let impulses = axes.take(&mut warm_start);
            axes.shift(arm);
            self.cone(&axes.wrenches, [0.0; 3], limit(friction.coefficient(surface, false) / axes.length), impulses);
        }
    }

    /// The commonest case of that, in arrays of known lengths: Coulomb's cone alone, on a point or a rough patch.
    #[inline(always)]
    fn plain_friction(&mut self, footprint: &Footprint, limit: Limit, warm_start: Wrench) {
        let Footprint { centre, normal, rough_radius, .. } = *footprint;
        let ([x, y], arm) = (tangents_of(normal), centre - self.origin);
        let rows = [Wrench::at(arm, x), Wrench::at(arm, y), Wrench::couple(normal * rough_radius)];
        let (along, across) = (warm_start.linear.dot(&x), warm_start.linear.dot(&y));
        if rough_radius > 0.0 {
            self.cone(&rows, [0.0; 3], limit, [along, across, warm_start.angular.dot(&normal) / rough_radius]);
        } else {
            self.cone(&rows[..2], [0.0; 3], limit, [along, across, 0.0]);
        }
    }
}

impl Constraints {
    /// Gives a manifold's points the impulses of its block, times `factor`. They share the friction as they share the
    /// normal impulse.
    #[inline]
    pub fn share_out(&self, block: usize, points: &mut [ContactPoint], factor: f64) {
        let (rows, origin) = (&self.scalars(block)[..points.len()], points[0].position);
        let load: f64 = rows.iter().map(|row| row.impulse).sum();
        // A load that dies away from kick to kick would end too small to divide by.
        if load <= f64::MIN_POSITIVE.sqrt() {
            return points.iter_mut().for_each(|point| point.force = Wrench::default());
        }
        let moment: Vec3 = points.iter().zip(rows).map(|(it, row)| (it.position - origin) * row.impulse).sum();
        let friction = self.friction(block, origin + moment / load) * (factor / load);
        for (point, row) in points.iter_mut().zip(rows) {
            point.force = Wrench { linear: friction.linear + point.normal * factor, ..friction } * row.impulse;
        }
    }
}

#[cfg(test)]
mod tests {
    use carom_geom::Mat3;

    use super::*;
    use crate::Inertia;
    use crate::constraint::PUSH_ONLY;

    #[test]
    fn a_face_that_counts_as_gripping_is_within_its_exact_limit() {
        let corner = |[x, y]: [f64; 2]| ContactPoint {
            position: Vec3::new(x, y, 0.0),
            normal: Vec3::z(),
            ..ContactPoint::default()
        };
        let mut points = [[0.0, 0.0], [3.0, 0.0], [3.0, 1.0], [0.0, 1.0]].map(corner);
        for case in 0..256 {
            for (digit, point) in points.iter_mut().enumerate() {
                point.force.linear.z = [0.0, 0.02, 0.3, 1.0][case >> (2 * digit) & 3];
            }
            let Some(rough) = Footprint::gripping(&points, 1.0, 1e-9) else { continue };
            let exact = Footprint::new(&points, |point| points[point].load(), 1e-9).mean_radius();
            assert!(GRIPPING * rough.rough_radius < exact, "{case}: {} and {exact}", rough.rough_radius);
        }
    }

    #[test]
    fn a_load_that_has_all_but_vanished_leaves_no_force() {
        let inertia = Inertia::new(1.0, Mat3::identity()).unwrap();
        let ground = SolverBody::fixed(Vec3::zeros(), [Vec3::zeros(); 2]);
        let ball = SolverBody::dynamic(0, &inertia, Vec3::z(), &Mat3::identity());
        let (mut points, mut constraints) =
            ([ContactPoint { normal: Vec3::z(), ..ContactPoint::default() }], Constraints::default());
        constraints.begin([&ground, &ball], Vec3::zeros()).normal(&points[0], 0.0, PUSH_ONLY, 1e-307);
        constraints.share_out(0, &mut points, 1e5);
        assert_eq!(points[0].force, Wrench::default());
    }
}
