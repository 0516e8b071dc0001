//! Poses in the form that hot code wants.

use std::ops::Mul;

use nalgebra::Quaternion;

use crate::vector::unit;
use crate::{Mat3, Pose, Quat, Vec3};

/// Up to this many radians, the first term that [`HALF_ANGLE_SERIES`] leaves out is below 10⁻¹⁹.
const SMALL_ANGLE: f64 = 0.5;
/// Taylor's coefficients of cos(θ/2) and sin(θ/2)/θ, in powers of θ².
const HALF_ANGLE_SERIES: [[f64; 2]; 7] = {
    let (mut terms, mut power) = ([[1.0, 0.5]; 7], 1);
    while power < terms.len() {
        let ([cos, sin], n) = (terms[power - 1], 2.0 * power as f64);
        terms[power] = [-cos / (4.0 * n * (n - 1.0)), -sin / (4.0 * n * (n + 1.0))];
        power += 1;
    }
    terms
};

/// The turn by `|rotation_vector|` radians about that vector, with the same bits on every machine.
///
/// ```
/// use carom_geom::{Vec3, rotation};
///
/// let quarter_turn = rotation(Vec3::z() * std::f64::consts::FRAC_PI_2);
/// assert!((quarter_turn * Vec3::x() - Vec3::y()).norm() < 1e-15);
/// ```
#[inline(always)]
pub fn rotation(rotation_vector: Vec3) -> Quat {
    let squared = rotation_vector.norm_squared();
    let [cos, scale] = if squared <= SMALL_ANGLE * SMALL_ANGLE {
        // Estrin's scheme, whose products do not wait for each other.
        let join = |low: [f64; 2], high: [f64; 2], power: f64| [low[0] + high[0] * power, low[1] + high[1] * power];
        let ([a, b, c, d, e, f, g], fourth) = (HALF_ANGLE_SERIES, squared * squared);
        let tail = join(join(d, e, squared), join(f, g, squared), fourth);
        join(a, join(join(b, c, squared), tail, fourth), squared)
    } else {
        half_angle(squared.sqrt())
    };
    Quat::new_unchecked(Quaternion::from_parts(cos, rotation_vector * scale))
}

/// cos(θ/2) and sin(θ/2)/θ.
#[inline(never)]
fn half_angle(angle: f64) -> [f64; 2] {
    let (sin, cos) = libm::sincos(0.5 * angle);
    [cos, sin / angle]
}

/// A pose whose rotation is a matrix.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Frame {
    /// Where the local origin is.
    pub origin: Vec3,
    /// The local x, y and z axes, as columns.
    pub axes: Mat3,
}

impl Frame {
    /// The world's own frame.
    pub const IDENTITY: Self =
        Self { origin: Vec3::new(0.0, 0.0, 0.0), axes: Mat3::new(1.0, 0.0, 0.0, 0.0, 1.0, 0.0, 0.0, 0.0, 1.0) };

    /// The frame at `origin`, turned by `orientation`.
    #[inline]
    pub fn new(origin: Vec3, orientation: Quat) -> Self {
        Self { origin, axes: orientation.to_rotation_matrix().into_inner() }
    }

    /// A local point in world coordinates.
    #[inline]
    pub fn point(&self, local: Vec3) -> Vec3 {
        self.origin + self.vector(local)
    }

    /// A local direction in world coordinates.
    #[inline]
    pub fn vector(&self, local: Vec3) -> Vec3 {
        self.axis(0) * local.x + self.axis(1) * local.y + self.axis(2) * local.z
    }

    /// A world point in local coordinates.
    #[inline]
    pub fn local_point(&self, world: Vec3) -> Vec3 {
        self.local_vector(world - self.origin)
    }

    /// A world direction in local coordinates.
    #[inline]
    pub fn local_vector(&self, world: Vec3) -> Vec3 {
        Vec3::new(self.axis(0).dot(&world), self.axis(1).dot(&world), self.axis(2).dot(&world))
    }

    /// The local x, y or z axis (0, 1 or 2) in world coordinates.
    #[inline]
    pub fn axis(&self, index: usize) -> Vec3 {
        self.axes.data.0[index].into()
    }

    /// Another frame as seen from this one.
    #[inline]
    pub fn local_frame(&self, world: &Self) -> Self {
        let axis = |index| self.local_vector(world.axis(index));
        Self::from_axes(self.local_point(world.origin), [axis(0), axis(1), axis(2)])
    }

    /// The unit direction from the z axis towards a point that is measured from the origin, and its distance from
    /// that axis.
    #[inline]
    pub(crate) fn spoke_towards(&self, point: Vec3) -> (Vec3, f64) {
        let (x, y) = (self.axis(0), self.axis(1));
        let sideways = x * x.dot(&point) + y * y.dot(&point);
        (unit(sideways).unwrap_or(x), sideways.norm())
    }

    #[inline]
    pub(crate) fn from_axes(origin: Vec3, [x, y, z]: [Vec3; 3]) -> Self {
        Self { origin, axes: Mat3::new(x.x, y.x, z.x, x.y, y.y, z.y, x.z, y.z, z.z) }
    }
}

impl From<Pose> for Frame {
    #[inline]
    fn from(pose: Pose) -> Self {
        Self::new(pose.translation.vector, pose.rotation)
    }
}

impl Mul for Frame {
    type Output = Self;

    /// Places `inner`, which is given in this frame, in the world.
    #[inline]
    fn mul(self, inner: Self) -> Self {
        let axis = |index| self.vector(inner.axis(index));
        Self::from_axes(self.point(inner.origin), [axis(0), axis(1), axis(2)])
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn small_turns_are_right_to_rounding() {
        assert_eq!(rotation(Vec3::zeros()), Quat::identity());
        for angle in (1..200).map(|step| f64::from(step) / 200.0).chain([1e-9, 1e-200]) {
            let (turn, (sin, cos)) = (rotation(Vec3::y() * angle), libm::sincos(0.5 * angle));
            assert!((turn.w - cos).abs() <= f64::EPSILON && (turn.j - sin).abs() <= 2.0 * f64::EPSILON * sin);
        }
    }
}
