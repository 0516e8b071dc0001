//! The law of even pressure: a thin, even, elastic layer presses linearly over a patch, and never pulls. Friction is
//! the integral of that pressure against the slip.

use std::cell::OnceCell;

use nalgebra::{Matrix2, Vector2};
use smallvec::SmallVec;

use super::patch::inverse_on;
use crate::trajectory::GAUSS;

pub(super) type Vec2 = Vector2<f64>;
/// A point, the two ends of a line, or the corners of a convex polygon, anticlockwise.
pub(super) type Outline = SmallVec<[Vec2; 8]>;

/// The centre of pressure is kept within this share of the way from the centroid to the border, where the area that
/// presses would vanish.
const INSIDE: f64 = 0.995;
/// A slip whose pivot is farther away than this many radii of the patch is smooth over it, and is summed by
/// quadrature. The closed form would lose its digits there.
const FAR_PIVOT: f64 = 8.0;
/// A region that is narrower than this share of its length presses as a line. Its pressure would be lost in rounding.
const SLIVER: f64 = 1e-5;

/// The length or area of an outline, its centroid, and the mean of the squared offset from that.
#[derive(Clone, Copy, Debug, Default)]
pub(super) struct Moments {
    pub size: f64,
    pub centroid: Vec2,
    pub spread: Matrix2<f64>,
}

impl Moments {
    pub(super) fn of(outline: &[Vec2]) -> Self {
        let square = |vector: Vec2| vector * vector.transpose();
        match *outline {
            [] => Self::default(),
            [centroid] => Self { centroid, ..Self::default() },
            [start, end] => {
                Self { size: (end - start).norm(), centroid: (start + end) / 2.0, spread: square(end - start) / 12.0 }
            }
            [apex, ref rest @ ..] => {
                let (mut size, mut first, mut second) = (f64::MIN_POSITIVE, Vec2::zeros(), Matrix2::zeros());
                for side in rest.windows(2) {
                    let (a, b) = (side[0] - apex, side[1] - apex);
                    let area = a.perp(&b).abs() / 2.0;
                    size += area;
                    first += (a + b) * (area / 3.0);
                    second += (square(a) + square(b) + square(a + b)) * (area / 12.0);
                }
                Self { size, centroid: apex + first / size, spread: second / size - square(first / size) }
            }
        }
    }
}

/// A pressure whose total is one. Its points are measured from its centre.
#[derive(Clone, Debug)]
pub(super) struct Pressure {
    /// Where it is positive.
    region: Outline,
    /// Its value at the centre, and its gradient.
    value: f64,
    slope: Vec2,
    mean_radius: OnceCell<f64>,
}

impl Pressure {
    /// Finds the linear pressure with this centre on the region that presses, and then that region again, until both
    /// agree. That is Newton's method, and the region only shrinks.
    pub(super) fn new(outline: &[Vec2], whole: &Moments, centre: Vec2) -> Self {
        let centre = whole.centroid + (centre - whole.centroid) * room(outline, whole.centroid, centre).min(1.0);
        let mut pressure = Self {
            region: outline.iter().map(|it| it - centre).collect(),
            value: 0.0,
            slope: Vec2::zeros(),
            mean_radius: OnceCell::new(),
        };
        let mut moments = Moments { centroid: whole.centroid - centre, ..*whole };
        // On a line, a load outside the middle third presses on three times its distance from the nearer end.
        if let [start, end] = pressure.region[..] {
            let cut =
                |far: Vec2, near: Vec2| if far.norm_squared() > 4.0 * near.norm_squared() { near * -2.0 } else { far };
            pressure.region.copy_from_slice(&[cut(start, end), cut(end, start)]);
            moments = Moments::of(&pressure.region);
        }
        for _ in 0..32 {
            let least = SLIVER * moments.spread.trace();
            if outline.len() > 2 && moments.spread.determinant() <= least * least {
                return Self::on_sliver(&pressure.region);
            }
            pressure.slope = inverse_on(&moments.spread, outline.len()) * -moments.centroid / moments.size;
            pressure.value = moments.size.recip() - pressure.slope.dot(&moments.centroid);
            if pressure.region.iter().all(|&corner| pressure.at(corner) * moments.size > -1e-6) {
                break;
            }
            pressure.region = pressure.clipped();
            moments = Moments::of(&pressure.region);
        }
        pressure
    }

    /// On the line through the centre that spans a region.
    #[cold]
    fn on_sliver(region: &[Vec2]) -> Self {
        let far = region.iter().fold(Vec2::zeros(), |far, it| if it.norm() > far.norm() { *it } else { far });
        let behind = region.iter().map(|it| it.dot(&far) / far.norm_squared()).fold(0.0, f64::min);
        let line = [far * behind, far];
        Self::new(&line, &Moments::of(&line), Vec2::zeros())
    }

    pub(super) fn is_line(&self) -> bool {
        self.region.len() == 2
    }

    fn at(&self, point: Vec2) -> f64 {
        self.value + self.slope.dot(&point)
    }

    fn clipped(&self) -> Outline {
        let (mut kept, count) = (Outline::new(), self.region.len());
        for (index, &start) in self.region.iter().enumerate() {
            let end = self.region[(index + 1) % count];
            let (before, after) = (self.at(start), self.at(end));
            kept.extend((before > 0.0).then_some(start));
            if (before > 0.0) != (after > 0.0) && (count > 2 || index == 0) {
                kept.push(start + (end - start) * (before / (before - after)));
            }
        }
        kept
    }

    /// The mean distance from the centre, which is the lever of the friction against pure twisting.
    pub(super) fn mean_radius(&self) -> f64 {
        *self.mean_radius.get_or_init(|| self.about(Vec2::zeros()).1.max(f64::MIN_POSITIVE.sqrt()))
    }

    /// The force and the torque about the centre, for a unit coefficient, that act *along* a slip with this velocity
    /// at the centre and this rate of twist.
    pub(super) fn friction(&self, velocity: Vec2, twist: f64) -> (Vec2, f64) {
        let turned = |vector: Vec2| Vec2::new(-vector.y, vector.x);
        let radius = self.region.iter().map(Vec2::norm_squared).fold(0.0, f64::max).sqrt();
        if twist.abs() * radius <= f64::EPSILON * velocity.amax() {
            return (velocity.normalize(), 0.0);
        }
        if velocity.norm() > FAR_PIVOT * radius * twist.abs() {
            let (mut force, mut torque) = (Vec2::zeros(), 0.0);
            self.for_nodes(|point, weight| {
                let part = (velocity + turned(point) * twist).normalize() * (weight * self.at(point));
                (force, torque) = (force + part, torque + point.perp(&part));
            });
            return (force, torque);
        }
        let pivot = turned(velocity) / twist;
        let (outward, distance) = self.about(pivot);
        let force = turned(outward) * twist.signum();
        (force, distance * twist.signum() + pivot.perp(&force))
    }

    /// Visits the nodes and weights of Gauss's rule on the region.
    fn for_nodes(&self, mut visit: impl FnMut(Vec2, f64)) {
        if let [start, end] = self.region[..] {
            return GAUSS.iter().for_each(|(s, weight)| visit(start.lerp(&end, *s), weight * (end - start).norm()));
        }
        let Some((apex, rest)) = self.region.split_first() else { return };
        for side in rest.windows(2) {
            let twice_area = (side[0] - apex).perp(&(side[1] - apex)).abs();
            for ((s, across), (r, along)) in GAUSS.into_iter().flat_map(|s| GAUSS.map(|r| (s, r))) {
                visit(apex.lerp(&side[0].lerp(&side[1], s), r), across * along * r * twice_area);
            }
        }
    }

    /// The integrals of the pressure times the direction from a pivot, and times the distance from it.
    ///
    /// The direction is the same all along a ray from the pivot, so each triangle of a fan from there reduces to an
    /// integral along its far edge.
    fn about(&self, pivot: Vec2) -> (Vec2, f64) {
        if let [start, end] = self.region[..] {
            let weights = [self.at(start), self.at(end)];
            return along_edge([start - pivot, end - pivot], weights, weights);
        }
        let (mut direction, mut distance, at_pivot) = (Vec2::zeros(), 0.0, self.at(pivot));
        for (index, &start) in self.region.iter().enumerate() {
            let ends = [start, self.region[(index + 1) % self.region.len()]];
            let height = (ends[0] - pivot).perp(&(ends[1] - pivot)) / ((ends[1] - ends[0]).norm() + f64::MIN_POSITIVE);
            let weights = |share: f64, far: f64| ends.map(|end| (at_pivot * share + self.at(end) * far) * height);
            let part =
                along_edge(ends.map(|end| end - pivot), weights(1.0 / 6.0, 1.0 / 3.0), weights(1.0 / 12.0, 0.25));
            (direction, distance) = (direction + part.0, distance + part.1);
        }
        (direction, distance)
    }
}

/// The integrals along a line of the direction from the origin and of the distance from it, each times a weight that
/// is linear and is given at the two ends.
fn along_edge([start, end]: [Vec2; 2], for_direction: [f64; 2], for_distance: [f64; 2]) -> (Vec2, f64) {
    let length = (end - start).norm();
    if length <= 1e-9 * start.norm() {
        return (Vec2::zeros(), 0.0);
    }
    // With s measured from the foot of the perpendicular, the distance is r = √(d² + s²).
    let along = (end - start) / length;
    let ([s0, s1], [r0, r1]) = ([start.dot(&along), end.dot(&along)], [start.norm(), end.norm()]);
    let foot = start - along * s0;
    let squared = foot.norm_squared();
    let sum = |s: f64, r: f64| if s < 0.0 { squared / (r - s) } else { r + s };
    let is_through = squared.min(r0 * r0).min(r1 * r1) <= f64::EPSILON * f64::EPSILON * length * length;
    let of_inverse = if is_through { 0.0 } else { libm::log(sum(s1, r1) / sum(s0, r0)) };
    let (ends, line) = (s1 * r1 - s0 * r0, |[first, last]: [f64; 2]| {
        let slope = (last - first) / length;
        (first - slope * s0, slope)
    });
    let ((a, b), (c, d)) = (line(for_direction), line(for_distance));
    let direction =
        foot * (a * of_inverse + b * (r1 - r0)) + along * (a * (r1 - r0) + b * (ends - squared * of_inverse) / 2.0);
    (direction, c * (ends + squared * of_inverse) / 2.0 + d * (r1 * r1 * r1 - r0 * r0 * r0) / 3.0)
}

/// The share of the way from the centroid to `point` that stays well inside an outline.
fn room(outline: &[Vec2], centroid: Vec2, point: Vec2) -> f64 {
    let share = |index: usize| {
        let side = outline[(index + 1) % outline.len()] - outline[index];
        let outward = if outline.len() == 2 { -side } else { Vec2::new(side.y, -side.x) };
        let (allowed, wanted) = ((outline[index] - centroid).dot(&outward), (point - centroid).dot(&outward));
        if wanted > 0.0 { INSIDE * allowed.max(0.0) / wanted } else { 1.0 }
    };
    (0..outline.len()).map(share).fold(1.0, f64::min)
}

#[cfg(test)]
mod tests {
    use super::*;

    fn square(centre: Vec2) -> Pressure {
        let outline = [[-1.0, -1.0], [1.0, -1.0], [1.0, 1.0], [-1.0, 1.0]].map(Vec2::from);
        Pressure::new(&outline, &Moments::of(&outline), centre)
    }

    #[test]
    fn a_square_and_a_line_have_their_textbook_mean_radii() {
        assert!((square(Vec2::zeros()).mean_radius() - (2f64.sqrt() + 1f64.asinh()) / 3.0).abs() < 1e-14);
        let line = [Vec2::new(-3.0, -4.0), Vec2::new(3.0, 4.0)];
        assert!((Pressure::new(&line, &Moments::of(&line), Vec2::zeros()).mean_radius() - 2.5).abs() < 1e-14);
    }

    #[test]
    fn a_line_that_pivots_on_an_end_slips_one_way_throughout() {
        for step in 1..200 {
            let end = Vec2::new(0.088, 0.001 * f64::from(step));
            let pressure = Pressure::new(&[-end, end], &Moments::of(&[-end, end]), Vec2::zeros());
            let (force, torque) = pressure.friction(Vec2::new(end.y, -end.x), 1.0);
            assert!((force.norm() - 1.0).abs() < 1e-12 && torque.abs() < 1e-12, "{force:?} {torque}");
        }
    }

    #[test]
    fn a_load_outside_the_middle_third_presses_on_three_times_its_distance_from_the_edge() {
        let pressure = square(Vec2::new(0.8, 0.0));
        assert!((Moments::of(&pressure.region).size - 2.0 * 0.6).abs() < 1e-5);
        let line = [Vec2::new(-1.0, 0.0), Vec2::new(1.0, 0.0)];
        let pressure = Pressure::new(&line, &Moments::of(&line), Vec2::new(0.8, 0.0));
        assert!((pressure.at(Vec2::new(0.2, 0.0)) - 2.0 / 0.6).abs() + pressure.at(Vec2::new(-0.4, 0.0)).abs() < 1e-12);
    }

    #[test]
    fn a_sliver_rubs_as_a_line_does() {
        let (along, across) = (Vec2::new(0.6, 0.8), Vec2::new(-0.8, 0.6) * 1e-9);
        let outline = [-along - across, along - across, along + across, -along + across];
        let pressure = Pressure::new(&outline, &Moments::of(&outline), across * 0.9);
        let (force, torque) = pressure.friction(Vec2::zeros(), 1.0);
        assert!(force.norm() + (torque - 0.5).abs() < 1e-6, "{force:?} {torque}");
    }

    #[test]
    fn friction_is_the_sum_over_a_fine_grid() {
        let centre = Vec2::new(0.5, -0.3);
        let pressure = square(centre);
        for (velocity, twist) in [([0.3, 0.1], 1.0), ([2.0, -1.0], -0.7), ([1.0, 3.0], 0.05), ([0.0, 0.0], -2.0)] {
            let (velocity, mut force, mut torque) = (Vec2::from(velocity), Vec2::zeros(), 0.0);
            for cell in 0..400 * 400 {
                let point = Vec2::new(f64::from(cell % 400) - 199.5, f64::from(cell / 400) - 199.5) / 200.0 - centre;
                let way = (velocity + Vec2::new(-point.y, point.x) * twist).normalize();
                let part = way * pressure.at(point).max(0.0) / 40_000.0;
                (force, torque) = (force + part, torque + point.perp(&part));
            }
            let found = pressure.friction(velocity, twist);
            assert!((found.0 - force).norm() + (found.1 - torque).abs() < 2e-4, "{found:?} {force:?} {torque}");
        }
    }
}
