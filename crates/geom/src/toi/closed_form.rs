//! Roots of the quadratics, in the forms that avoid cancellation.

use crate::Vec3;

/// When a gap that changes at `rate`, with a steady `acceleration`, first falls through zero. A negative gap counts
/// as zero.
#[inline]
pub fn time_to_close(gap: f64, rate: f64, acceleration: f64) -> Option<f64> {
    let gap = gap.max(0.0);
    let discriminant = rate * rate - 2.0 * acceleration * gap;
    if rate < 0.0 {
        (discriminant >= 0.0).then(|| 2.0 * gap / (discriminant.sqrt() - rate))
    } else {
        (acceleration < 0.0).then(|| (rate + discriminant.sqrt()) / -acceleration)
    }
}

/// When a point at `offset`, moving at `velocity`, first comes within `distance` of the origin while approaching it.
#[inline]
pub fn time_to_meet(offset: Vec3, velocity: Vec3, distance: f64) -> Option<f64> {
    let closing = -offset.dot(&velocity);
    if closing <= 0.0 {
        return None;
    }
    // The usual b² − ac loses all its digits when the distance is small beside the offset.
    let discriminant = distance * distance * velocity.norm_squared() - offset.cross(&velocity).norm_squared();
    let excess = (offset.norm_squared() - distance * distance).max(0.0);
    (discriminant > 0.0).then(|| excess / (closing + discriminant.sqrt()))
}
