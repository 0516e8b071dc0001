//! Vector operations that stay accurate where the plain forms cancel.

use crate::Vec3;

/// The direction of a vector; `None` if it is too short to have one.
#[inline]
pub(crate) fn unit(vector: Vec3) -> Option<Vec3> {
    let length_squared = vector.norm_squared();
    (length_squared > f64::MIN_POSITIVE).then(|| vector / length_squared.sqrt())
}

/// Some unit vector square to a unit vector.
#[inline]
pub(crate) fn perpendicular(to: Vec3) -> Vec3 {
    if to.x.abs() > to.z.abs() { Vec3::new(-to.y, to.x, 0.0) } else { Vec3::new(0.0, -to.z, to.y) }.normalize()
}

/// The part of a vector that is square to a unit axis. However small it is, it is square to the axis to rounding.
#[inline]
pub(crate) fn across(vector: Vec3, axis: Vec3) -> Vec3 {
    axis.cross(&vector).cross(&axis)
}

/// The cross product of unit vectors, square to both to rounding even when they are nearly parallel.
#[inline]
pub(crate) fn cross_units(a: Vec3, b: Vec3) -> Vec3 {
    a.cross(&(b - a * sign(a.dot(&b))))
}

/// 1 or -1, never 0.
#[inline]
pub(crate) fn sign(value: f64) -> f64 {
    1f64.copysign(value)
}

/// The index of the largest component in magnitude; the first on a tie.
#[inline]
pub(crate) fn largest(vector: Vec3) -> usize {
    let (x, y, z) = (vector.x.abs(), vector.y.abs(), vector.z.abs());
    if x >= y && x >= z { 0 } else { 1 + usize::from(z > y) }
}

/// The sum of the components' magnitudes: a cheap upper bound on the length.
#[inline]
pub(crate) fn taxicab(vector: Vec3) -> f64 {
    vector.x.abs() + vector.y.abs() + vector.z.abs()
}
