//! The area on which a manifold touches: a point, a line or a convex face.

use arrayvec::ArrayVec;
use carom_geom::Vec3;
use nalgebra::Matrix2;
use smallvec::SmallVec;

use super::ContactPoint;
use super::contact::tangents_of;
use super::pressure::{Moments, Outline, Pressure, Vec2};

/// The arc of a rim between two corners is drawn with this many edges. With six corners, the disc's mean radius is
/// then right to 3e-4.
const ARC_EDGES: usize = 4;

/// The corners of the convex hull of the `wanted` points, seen along their normal and anticlockwise. A corner that
/// stands out by less than `resolution` is left out, so there may be only two, or one.
pub fn corners_of(points: &[ContactPoint], wanted: impl Fn(usize) -> bool, resolution: f64) -> SmallVec<[usize; 8]> {
    let chosen: SmallVec<[usize; 8]> = (0..points.len()).filter(|&index| wanted(index)).collect();
    let [first, _, ..] = chosen[..] else { return chosen };
    let offset = |from: usize, to: usize| points[to].position - points[from].position;
    let normal = points[first].normal;
    let (start, _) = farthest(&chosen, |it| offset(first, it).cross(&normal).norm_squared());
    let (end, squared) = farthest(&chosen, |it| offset(start, it).cross(&normal).norm_squared());
    if squared <= resolution * resolution {
        return SmallVec::from_slice(&[first]);
    }
    // Quickhull: each edge gains the point that lies farthest outside it, until none does.
    let (mut corners, mut edge) = (SmallVec::<[usize; 8]>::from_slice(&[start, end]), 0);
    while edge < corners.len() && corners.len() < chosen.len() {
        let (from, to) = (corners[edge], corners[(edge + 1) % corners.len()]);
        let outward = offset(from, to).cross(&normal);
        // Of points that tie, the one nearest to the edge's end is a true corner.
        let lean = outward + offset(from, to) * 1e-9;
        let least = resolution * outward.norm();
        let beyond = |it: usize| offset(from, it).dot(&outward) > least;
        match farthest(&chosen, |it| if beyond(it) { offset(from, it).dot(&lean) } else { 0.0 }) {
            (corner, height) if height > 0.0 && !corners.contains(&corner) => corners.insert(edge + 1, corner),
            _ => edge += 1,
        }
    }
    corners
}

/// The first of the points whose measure is greatest, and that measure, which is at least zero.
#[inline]
fn farthest(chosen: &[usize], measure: impl Fn(usize) -> f64) -> (usize, f64) {
    let measured = chosen.iter().map(|&it| (it, measure(it)));
    measured.fold((chosen[0], 0.0), |best, it| if it.1 > best.1 { it } else { best })
}

/// A convex area in its own plane.
#[derive(Clone, Debug)]
pub(crate) struct Patch {
    origin: Vec3,
    pub normal: Vec3,
    pub tangents: [Vec3; 2],
    corners: Outline,
    /// The corners, with arcs between those on a rim.
    outline: Outline,
    moments: Moments,
}

impl Patch {
    /// Through corners in the order of [`corners_of`].
    pub(crate) fn new<'a>(points: impl Iterator<Item = &'a ContactPoint>) -> Self {
        let points: SmallVec<[&ContactPoint; 8]> = points.collect();
        let (origin, normal) = (points[0].position, points[0].normal);
        let tangents = tangents_of(normal);
        let flat = |point: &&ContactPoint| Vec2::from(tangents.map(|it| it.dot(&(point.position - origin))));
        let (corners, mut outline): (Outline, _) = (points.iter().map(flat).collect(), Outline::new());
        for (index, point) in points.iter().enumerate() {
            let next = (index + 1) % points.len();
            outline.push(corners[index]);
            if points.len() > 2 && point.has_arc_to(points[next]) {
                outline.extend(arc(corners[index], corners[next], point.rim.into()));
            }
        }
        Self { origin, normal, tangents, moments: Moments::of(&outline), corners, outline }
    }

    fn flat(&self, point: Vec3) -> Vec2 {
        Vec2::from(self.tangents.map(|tangent| tangent.dot(&(point - self.origin))))
    }

    fn raised(&self, point: Vec2) -> Vec3 {
        self.origin + self.tangents[0] * point.x + self.tangents[1] * point.y
    }

    pub(crate) fn centroid(&self) -> Vec3 {
        self.raised(self.moments.centroid)
    }

    /// The radius of gyration about the centroid.
    pub(crate) fn radius(&self) -> f64 {
        self.moments.spread.trace().sqrt()
    }

    /// The area, with a point or a line taken as `width` wide.
    pub(crate) fn area(&self, width: f64) -> f64 {
        match self.corners.len() {
            1 => width * width,
            2 => width * self.moments.size.max(width),
            _ => self.moments.size.max(width * width),
        }
    }

    /// The even pressure whose centre is `centre`. `None` on a point.
    pub(super) fn pressure(&self, centre: Vec3) -> Option<Pressure> {
        let usable = self.corners.len() > 1 && self.moments.size > 0.0;
        usable.then(|| Pressure::new(&self.outline, &self.moments, self.flat(centre)))
    }

    /// The ways in which an even elastic layer can press: evenly, and then tilted along each of the patch's dimensions.
    /// The layer is equally stiff in all of them, and they are independent.
    pub(crate) fn modes(&self) -> Modes {
        let count = self.corners.len() as f64;
        let mean = self.corners.iter().sum::<Vec2>() / count;
        let scatter: Matrix2<f64> = self.corners.iter().map(|it| (it - mean) * (it - mean).transpose()).sum();
        let (inverse, spread) = (inverse_on(&scatter, self.corners.len()), self.moments.spread);
        let mut shifts = ArrayVec::new();
        if let [start, end] = self.corners[..] {
            shifts.push((end - start) / 12f64.sqrt());
        } else if self.corners.len() > 2 {
            // The columns of Cholesky's factor of the spread.
            let first = Vec2::new(spread.m11, spread.m21) / (spread.m11 + f64::MIN_POSITIVE).sqrt();
            shifts.extend([first, Vec2::new(0.0, (spread.m22 - first.y * first.y).max(0.0).sqrt())]);
        }
        let weights = |corner: &Vec2| {
            let slope = inverse * (corner - mean);
            let tilt = |mode: usize| shifts.get(mode).map_or(0.0, |shift: &Vec2| shift.dot(&slope));
            [count.recip() + (self.moments.centroid - mean).dot(&slope), tilt(0), tilt(1)]
        };
        Modes { weights: self.corners.iter().map(weights).collect(), shifts }
    }

    /// The moment about the centroid of these forces in the modes, as the total force times its shift.
    fn moment(modes: &Modes, forces: [f64; 3]) -> Vec2 {
        modes.shifts.iter().zip(&forces[1..]).map(|(shift, force)| shift * *force).sum()
    }

    /// The centre of pressure of these forces in the modes, kept near the patch however small their total is.
    pub(crate) fn centre_of(&self, modes: &Modes, forces: [f64; 3]) -> Vec3 {
        let moment = Self::moment(modes, forces);
        let total = forces[0].max(moment.norm() / (8.0 * self.radius() + f64::MIN_POSITIVE)) + f64::MIN_POSITIVE;
        self.raised(self.moments.centroid + moment / total)
    }

    /// The forces in the modes that add up to `load` at `centre`.
    pub(crate) fn forces_at(&self, modes: &Modes, load: f64, centre: Vec3) -> [f64; 3] {
        let moment = (self.flat(centre) - self.moments.centroid) * load;
        match modes.shifts[..] {
            [along] => [load, moment.dot(&along) / along.norm_squared(), 0.0],
            [a, b] => [load, moment.perp(&b) / a.perp(&b), a.perp(&moment) / a.perp(&b)],
            _ => [load, 0.0, 0.0],
        }
    }

    /// For each corner, a force that is positive while the centre of pressure is inside the edge that starts there.
    pub(crate) fn margins(&self, modes: &Modes, forces: [f64; 3]) -> impl Iterator<Item = f64> {
        let (moment, centroid) = (Self::moment(modes, forces), self.moments.centroid);
        (0..self.corners.len()).map(move |index| {
            let (start, side) =
                (self.corners[index], self.corners[(index + 1) % self.corners.len()] - self.corners[index]);
            let inward = if self.corners.len() == 2 { side } else { Vec2::new(-side.y, side.x) };
            forces[0] + moment.dot(&inward) / ((centroid - start).dot(&inward).abs() + f64::MIN_POSITIVE)
        })
    }

    /// Shares for the corners, none negative, whose weighted mean is `centre`: Wachspress's coordinates.
    pub(crate) fn shares(&self, centre: Vec3) -> SmallVec<[f64; 8]> {
        let (corners, centre, count) = (&self.corners, self.flat(centre), self.corners.len());
        let share = |index: usize| {
            let [before, this, after] = [count - 1, 0, 1].map(|step| corners[(index + step) % count]);
            let least = f64::EPSILON * (after - this).norm_squared() + f64::MIN_POSITIVE;
            let area = |a: Vec2, b: Vec2, c: Vec2| (b - a).perp(&(c - a)).max(least);
            match count {
                1 => 1.0,
                2 => (after - centre).dot(&(after - this)).max(least),
                _ => area(before, this, after) / area(before, this, centre) / area(this, after, centre),
            }
        };
        let shares: SmallVec<[f64; 8]> = (0..count).map(share).collect();
        let total: f64 = shares.iter().sum();
        shares.iter().map(|share| share / total).collect()
    }
}

/// See [`Patch::modes`].
#[derive(Clone, Debug, Default)]
pub(crate) struct Modes {
    /// For each corner, its force in a unit of each mode.
    pub weights: SmallVec<[[f64; 3]; 8]>,
    /// How far a unit of each tilted mode moves a unit force from the centroid.
    shifts: ArrayVec<Vec2, 2>,
}

impl Modes {
    pub(crate) fn count(&self) -> usize {
        1 + self.shifts.len()
    }
}

/// The inverse of a symmetric matrix on the space that this many corners span.
pub(super) fn inverse_on(matrix: &Matrix2<f64>, corners: usize) -> Matrix2<f64> {
    let trace = matrix.trace() + f64::MIN_POSITIVE;
    let unit = matrix / trace;
    if corners <= 2 {
        return unit / trace;
    }
    Matrix2::new(unit.m22, -unit.m12, -unit.m21, unit.m11) / (unit.determinant().max(f64::EPSILON) * trace)
}

/// Points between two corners on a rim, set a little outside it so that the segment keeps its area.
fn arc(start: Vec2, end: Vec2, radius: f64) -> impl Iterator<Item = Vec2> {
    let (chord, edges) = (end - start, ARC_EDGES as f64);
    let (outward, half) = (Vec2::new(chord.y, -chord.x).normalize(), chord.norm() / 2.0);
    let height = move |along: f64| (radius * radius - along * along).max(0.0).sqrt();
    // Straight edges miss 1/n² of a parabola's area.
    let gain = edges * edges / (edges * edges - 1.0);
    (1..ARC_EDGES).map(move |step| {
        let share = step as f64 / edges;
        start + chord * share + outward * ((height((2.0 * share - 1.0) * half) - height(half)) * gain)
    })
}
