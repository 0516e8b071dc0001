//! Axis-aligned bounding boxes.

use crate::{Frame, Vec3};

/// A closed box whose faces are square to the axes.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Aabb {
    /// The least corner.
    pub min: Vec3,
    /// The greatest corner.
    pub max: Vec3,
}

impl Aabb {
    /// The box that holds nothing; merging with it changes nothing.
    pub const EMPTY: Self = Self {
        min: Vec3::new(f64::INFINITY, f64::INFINITY, f64::INFINITY),
        max: Vec3::new(f64::NEG_INFINITY, f64::NEG_INFINITY, f64::NEG_INFINITY),
    };

    /// The bounds of a ball.
    #[inline]
    pub fn around(centre: Vec3, radius: f64) -> Self {
        Self { min: centre, max: centre }.grown(radius)
    }

    /// The bounds of some points.
    #[inline]
    pub fn of_points(points: impl IntoIterator<Item = Vec3>) -> Self {
        points.into_iter().fold(Self::EMPTY, |bounds, point| bounds.merged(&Self { min: point, max: point }))
    }

    /// Whether the boxes touch or overlap.
    #[inline]
    pub fn intersects(&self, other: &Self) -> bool {
        (0..3).all(|i| self.min[i] <= other.max[i] && other.min[i] <= self.max[i])
    }

    /// Whether all of `other` is inside.
    #[inline]
    pub fn contains(&self, other: &Self) -> bool {
        (0..3).all(|i| self.min[i] <= other.min[i] && other.max[i] <= self.max[i])
    }

    /// The least box that holds both.
    #[inline]
    pub fn merged(&self, other: &Self) -> Self {
        Self { min: self.min.zip_map(&other.min, f64::min), max: self.max.zip_map(&other.max, f64::max) }
    }

    /// The box with each face moved out by `margin`.
    #[inline]
    pub fn grown(&self, margin: f64) -> Self {
        Self { min: self.min.add_scalar(-margin), max: self.max.add_scalar(margin) }
    }

    #[inline]
    pub(crate) fn centre(&self) -> Vec3 {
        (self.min + self.max) * 0.5
    }

    #[inline]
    pub(crate) fn half_size(&self) -> Vec3 {
        (self.max - self.min) * 0.5
    }

    /// From a point to the nearest point of the box.
    #[inline]
    pub(crate) fn distance_squared(&self, point: Vec3) -> f64 {
        (self.min - point).sup(&(point - self.max)).sup(&Vec3::zeros()).norm_squared()
    }

    /// The world bounds of this box, which is given in `frame`.
    #[inline]
    pub(crate) fn placed(&self, frame: &Frame) -> Self {
        let (centre, reach) = (frame.point(self.centre()), frame.axes.abs() * self.half_size());
        Self { min: centre - reach, max: centre + reach }
    }
}
