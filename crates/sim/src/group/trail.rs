//! A convex body's path over triangles that do not move, as a few poses that serve for all of them.
//!
//! Between two poses, each point of the body stays within a t²/8 of its chord. So a gap along a fixed direction is
//! known from its values at the poses, which is far cheaper than a search for each triangle.

use arrayvec::ArrayVec;
use carom_geom::toi::{Moving, OVERSHOOT};
use carom_geom::{Frame, Piece, Vec3, separation};

use crate::outline::Outline;
use crate::tolerance::Tolerance;

const MOST_POSES: usize = 5;

/// In the frame of the triangles.
pub(super) struct Trail<'a> {
    poses: ArrayVec<Piece<'a>, MOST_POSES>,
    start: f64,
    /// The time between poses.
    stride: f64,
    centre: Vec3,
    /// How far the centre's acceleration bends a leg from its chord, and the most that turning adds to that.
    sag: Vec3,
    swing: f64,
    tolerance: Tolerance,
    /// The normals that the body is supported along, each with the height up to which a triangle is a seam.
    seams: ArrayVec<(Vec3, f64), 4>,
}

impl<'a> Trail<'a> {
    pub(super) fn new(
        body: &'a Outline,
        seams: &[Vec3],
        ground: &Frame,
        [start, end]: [f64; 2],
        tolerance: Tolerance,
    ) -> Self {
        let (limits, first) = (body.limits(), body.at(start));
        let place = |frame: &Frame| body.shape().piece(0, &ground.local_frame(frame));
        let mut poses = ArrayVec::new();
        poses.push(place(&first.frame));
        let core = body.flight.form.radius - poses[0].rounding();
        let turning = core * (limits.angular_speed.powi(2) + limits.angular_acceleration);
        let bend = (turning + seams.iter().fold(0f64, |most, seam| most.max(seam.dot(&limits.acceleration)))) / 8.0;
        let legs = ((end - start) * (bend / ((OVERSHOOT - 1.0) * tolerance.slop)).sqrt()) as usize;
        let legs = legs.min(MOST_POSES - 2) + 1;
        let stride = (end - start) / legs as f64;
        poses.extend((1..=legs).map(|leg| place(&body.at((start + stride * leg as f64).min(end)).frame)));
        let mut trail = Self {
            poses,
            start,
            stride,
            centre: ground.local_point(first.centre),
            sag: ground.local_vector(limits.acceleration) * (stride * stride / 8.0),
            swing: turning * stride * stride / 8.0,
            tolerance,
            seams: ArrayVec::new(),
        };
        for normal in seams.iter().map(|&normal| ground.local_vector(normal)) {
            let lowest = trail.poses.iter().fold(f64::INFINITY, |lowest, pose| lowest.min(underside(pose, normal)));
            // As in the search, a seam may be a slop too high where it is looked at, and more in between.
            trail.seams.push((normal, lowest + tolerance.slop.min(OVERSHOOT * tolerance.slop - trail.bend(normal))));
        }
        trail
    }

    /// The most that a point of the body falls short of its chord along a unit direction.
    #[inline]
    fn bend(&self, direction: Vec3) -> f64 {
        (self.sag.dot(&direction) + self.swing).max(0.0)
    }

    /// Whether a triangle stays flush with one of the body's supports, or behind it.
    #[inline]
    pub(super) fn passes_over(&self, corners: &[Vec3; 3]) -> bool {
        self.seams.iter().any(|(normal, height)| corners.iter().all(|corner| corner.dot(normal) <= *height))
    }

    /// The time from which the body may touch a triangle, if it may at all. `placed` gives the triangle as a piece.
    #[inline]
    pub(super) fn first_doubt(&self, [a, b, c]: [Vec3; 3], placed: impl FnOnce() -> Piece<'a>) -> Option<f64> {
        let normal = (b - a).cross(&(c - a));
        let mut legs = self.legs_beyond(0, a, normal * 1f64.copysign((self.centre - a).dot(&normal)));
        for (from, to) in [(a, b), (b, c), (c, a)] {
            let outward = (to - from).cross(&normal);
            if (self.centre - from).dot(&outward) > 0.0 {
                legs = self.legs_beyond(legs, from, outward);
            }
        }
        if legs + 1 == self.poses.len() {
            return None;
        }
        let triangle = placed();
        while legs + 1 < self.poses.len() {
            let axis = separation(&triangle, &self.poses[legs]).normal;
            match self.legs_beyond(legs, triangle.support(axis), axis) {
                more if more > legs => legs = more,
                _ => return Some(self.start + self.stride * legs as f64),
            }
        }
        None
    }

    /// Counts on from `legs` for as long as the body stays clear of the plane through `point`.
    #[inline]
    fn legs_beyond(&self, mut legs: usize, point: Vec3, outward: Vec3) -> usize {
        let Some(outward) = outward.try_normalize(0.0).filter(|_| legs + 1 < self.poses.len()) else { return legs };
        let (floor, bend) = (point.dot(&outward) + 2.0 * self.tolerance.touch, 4.0 * self.bend(outward));
        let mut gap = underside(&self.poses[legs], outward) - floor;
        while gap > 0.0 && legs + 1 < self.poses.len() {
            let next = underside(&self.poses[legs + 1], outward) - floor;
            // (1 − s) gap + s next − s (1 − s) bend stays positive just when this holds.
            if next <= 0.0 || (bend > gap + next && (bend - gap - next).powi(2) >= 4.0 * gap * next) {
                break;
            }
            (legs, gap) = (legs + 1, next);
        }
        legs
    }
}

/// The least height of a piece along a unit direction.
#[inline]
fn underside(piece: &Piece, up: Vec3) -> f64 {
    piece.support(-up).dot(&up) - piece.rounding()
}
