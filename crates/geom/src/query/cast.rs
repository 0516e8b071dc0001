//! Moving a shape along a line until it touches another.

use super::search::least;
use super::volume::{self, Volume};
use super::{Placed, TOUCHING};
use crate::Pieces;
use crate::ray::unit;
use crate::{Exposure, Frame, Piece, Vec3, closest, gap_along, separation};

/// Pieces that close at less than this share of the speed are sliding past each other. It is above the error of a
/// computed normal, and such a slope would take a million kilometres to close a millimetre.
pub(super) const SLIDING: f64 = 1e-12;
/// A graze is the slowest approach, and each step then quarters the gap, so 30 reach rounding from any start.
const MAX_STEPS: usize = 100;

/// Where a moving shape first touches another.
#[derive(Clone, Copy, Debug, PartialEq)]
#[non_exhaustive]
pub struct ShapeHit {
    /// How far the shape has moved. For a drop it is negative if the shape ends above where it was placed.
    pub distance: f64,
    /// Where the moving shape's origin then is.
    pub position: Vec3,
    /// A point at which they touch.
    pub point: Vec3,
    /// The unit normal of the obstacle there, towards the moving shape.
    pub normal: Vec3,
    /// The id of the obstacle's part or triangle that was hit.
    pub piece: u32,
}

impl Placed<'_> {
    /// Moves this shape, without turning it, up to `max_distance` along `direction`, which may have any length.
    ///
    /// What it touches or overlaps at the start stops it at distance 0 only if the move goes further in, so a shape
    /// can always leave. A solid slides on over a flat face that it is flush with, such as the next tile of a floor.
    /// Any other touch counts, even a graze. Two planes never meet.
    pub fn cast(&self, direction: impl Into<Vec3>, max_distance: f64, obstacle: &Placed) -> Option<ShapeHit> {
        Cast::new(self, obstacle, unit(direction.into()), 0.0)?.first_hit(max_distance)
    }

    /// Lifts this shape far above the obstacle and lowers it along -z, without turning it, to the first touch.
    ///
    /// `None` if it falls past, if it is a plane, or if the obstacle is a plane that does not face upward.
    pub fn drop_onto(&self, obstacle: &Placed) -> Option<ShapeHit> {
        if self.half_space().is_some() || obstacle.half_space().is_some_and(|(_, normal)| normal.z <= SLIDING) {
            return None;
        }
        Cast::new(self, obstacle, -Vec3::z(), f64::NEG_INFINITY)?.first_hit(f64::INFINITY)
    }
}

pub(super) struct Cast<'a> {
    pub moving: &'a Placed<'a>,
    pub obstacle: &'a Placed<'a>,
    pub direction: Vec3,
    /// The distance at which the move begins.
    pub start: f64,
    pub tolerance: f64,
}

/// The first touch of two pieces.
pub(super) struct Touch {
    pub ids: [u32; 2],
    pub distance: f64,
    /// From the moving piece to the other.
    pub normal: Vec3,
}

impl<'a> Cast<'a> {
    fn new(moving: &'a Placed, obstacle: &'a Placed, direction: Vec3, start: f64) -> Option<Self> {
        let two_planes = moving.half_space().is_some() && obstacle.half_space().is_some();
        let tolerance = moving.tolerance(obstacle);
        let finite = (direction.sum() + moving.frame.origin.sum() + obstacle.frame.origin.sum()).is_finite();
        (finite && !two_planes).then_some(Self { moving, obstacle, direction, start, tolerance })
    }

    fn first_hit(&self, max_distance: f64) -> Option<ShapeHit> {
        let earliest = |a: &Volume, b: &Volume| match volume::passage(a, b, self.direction, 2.0 * self.tolerance) {
            Some([enter, exit]) if exit >= self.start => enter.max(self.start),
            _ => f64::INFINITY,
        };
        let touch = |a, b, from| self.first_touch([a, b], from).map(|touch| (touch.distance, touch));
        let Touch { ids: [a, b], distance, normal } = least(self.moving, self.obstacle, max_distance, earliest, touch)?;
        let frame = self.frame_at(distance);
        let point = closest(&self.moving.shape.piece(a, &frame), &self.obstacle.piece(b)).point_b;
        // Subtracting from zero, unlike negating, gives no -0.
        Some(ShapeHit {
            distance,
            position: frame.origin,
            point,
            normal: Vec3::zeros() - normal,
            piece: self.obstacle.shape.part_of(b),
        })
    }

    pub(super) fn frame_at(&self, distance: f64) -> Frame {
        Frame { origin: self.moving.frame.origin + self.direction * distance, ..self.moving.frame }
    }

    pub(super) fn exposure<'p>(&'p self, ids: [u32; 2], pieces: [&'p Piece<'p>; 2]) -> Option<Exposure<'p>> {
        Exposure::of([self.moving.shape, self.obstacle.shape], ids, pieces)
    }

    /// Whether a piece that has gone on to `distance`, just past a touch, lies on a face of the obstacle that runs
    /// along the move. A drop lands on whatever it touches.
    fn slides_over(&self, id: u32, obstacle: &Piece, distance: f64) -> bool {
        let moving = self.moving.shape.piece(id, &self.frame_at(distance));
        let is_flush = |normal: Vec3| {
            normal.dot(&self.direction).abs() <= SLIDING
                && gap_along(obstacle, &moving, normal) >= -4.0 * self.tolerance
        };
        self.start == 0.0
            && self.moving.shape.is_solid()
            && obstacle.nearest_face(separation(obstacle, &moving).normal).is_some_and(is_flush)
    }

    /// Steps to where the plane that parts two pieces would be crossed. They are convex, so no step passes a touch, and
    /// flat features are reached exactly. They cannot touch before `from`.
    fn first_touch(&self, ids: [u32; 2], from: f64) -> Option<Touch> {
        // Pieces with no thickness have no sides once they touch, so the approach begins while they are well apart.
        const RUN_UP: f64 = 1e9;
        let obstacle = self.obstacle.piece(ids[1]);
        let is_convex = obstacle.is_convex() && self.moving.piece(ids[0]).is_convex();
        if !is_convex && self.moving.half_space().or(self.obstacle.half_space()).is_none() {
            return self.first_touch_of_wall(ids, from);
        }
        let mut distance = (from - RUN_UP * self.tolerance).max(self.start);
        let mut approach = None;
        for _ in 0..MAX_STEPS {
            let moving = self.moving.shape.piece(ids[0], &self.frame_at(distance));
            let mut apart = separation(&moving, &obstacle);
            if apart.gap <= self.tolerance
                && distance == self.start
                && let Some(exposure) = self.exposure(ids, [&moving, &obstacle])
            {
                apart = exposure.axis(&apart, self.tolerance)?;
            }
            let closing = apart.normal.dot(&self.direction);
            if apart.gap <= self.tolerance + TOUCHING * distance.abs() {
                let normal = match approach {
                    _ if closing > SLIDING => apart.normal,
                    None if distance == self.start => return None,
                    earlier => earlier.unwrap_or(self.direction),
                };
                if self.slides_over(ids[0], &obstacle, distance + RUN_UP * self.tolerance) {
                    return None;
                }
                // Head on, one more step takes up what the tolerance left.
                let rest = if closing > 0.5 { apart.gap / closing } else { 0.0 };
                return Some(Touch { ids, distance: (distance + rest).max(self.start), normal });
            }
            if closing <= SLIDING {
                return None;
            }
            distance += apart.gap / closing;
            approach = Some(apart.normal);
        }
        // The pieces are still closing and cannot have touched yet, so stopping here is safe.
        approach.filter(|_| distance.is_finite()).map(|normal| Touch { ids, distance, normal })
    }
}
