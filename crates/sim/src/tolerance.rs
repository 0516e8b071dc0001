//! The lengths and speeds that count as zero, and how they follow `accuracy`.

use crate::bodies::{Accuracy, Properties};
use crate::tuning::{DEEPEST, DRIFT, OVERLAP, TOGETHER, TOUCH};

/// Coordinates are rounded to this share of their size, with room for a few operations.
const ROUNDING: f64 = 8.0 * f64::EPSILON;

/// One pair's lengths, in metres. [`crate::tuning`] says what each means.
#[derive(Clone, Copy, Debug)]
pub(crate) struct Tolerance {
    pub size: f64,
    /// The radius of the smaller dynamic body.
    radius: f64,
    pub touch: f64,
    pub slop: f64,
}

impl Tolerance {
    /// For two bodies whose centres are at `centres`.
    #[inline]
    pub(crate) fn of(accuracy: &Accuracy, [a, b]: [&Properties; 2], centres: [carom_geom::Vec3; 2]) -> Self {
        let (size, radius) = match (a.is_dynamic(), b.is_dynamic()) {
            (true, false) => (a.thickness, a.radius),
            (false, true) => (b.thickness, b.radius),
            _ => (a.thickness.min(b.thickness), a.radius.min(b.radius)),
        };
        let extent = |body: &Properties| if body.radius.is_finite() { body.radius } else { 0.0 };
        let touch = (TOUCH * size).max(ROUNDING * (centres[0].amax().max(centres[1].amax()) + extent(a) + extent(b)));
        Self { size, radius, touch, slop: (accuracy.slop * size).max(4.0 * touch / DRIFT) }
    }

    /// Allows for the rounding of an arm of this length.
    pub(crate) fn spanning(self, arm: f64) -> Self {
        let touch = self.touch.max(ROUNDING * arm);
        Self { touch, slop: self.slop.max(4.0 * touch / DRIFT), ..self }
    }

    #[inline]
    pub(crate) fn together(&self) -> f64 {
        (TOGETHER * self.size).max(2.0 * self.touch)
    }

    /// How much higher one point of a face may be than another, and still land with it.
    #[inline]
    pub(crate) fn flat(&self) -> f64 {
        (self.drift() * self.radius / self.size).min(self.slop / 4.0).max(self.together())
    }

    /// The deepest overlap that is left alone.
    #[inline]
    pub(crate) fn overlap(&self) -> f64 {
        (OVERLAP * self.slop).min(DEEPEST / 4.0 * self.size).max(self.slop)
    }

    #[inline]
    pub(crate) fn drift(&self) -> f64 {
        DRIFT * self.slop
    }
}

/// The room around a dynamic body within which anything may count as touching it.
#[inline]
pub(crate) fn margin(accuracy: &Accuracy, thickness: f64, distance: f64) -> f64 {
    2.0 * accuracy.slop * thickness + 16.0 / DRIFT * ROUNDING * distance
}
