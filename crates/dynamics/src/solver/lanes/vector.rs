//! Four vectors side by side. Only operations that IEEE 754 defines exactly are used, and none is fused, so every
//! processor gives the same bits.

use std::ops::{Add, Mul, Sub};

use wide::f32x4;

/// The x, y and z components, each with one vector to a lane.
#[derive(Clone, Copy, Debug, Default)]
pub(super) struct Wide3(pub [f32x4; 3]);

impl Wide3 {
    /// From one vector for each lane. The fourth components come back apart.
    #[inline(always)]
    pub(super) fn gather(lanes: [f32x4; 4]) -> (Self, f32x4) {
        let [x, y, z, w] = f32x4::transpose(lanes);
        (Self([x, y, z]), w)
    }

    /// One vector for each lane.
    #[inline(always)]
    pub(super) fn scatter(self) -> [f32x4; 4] {
        f32x4::transpose([self.0[0], self.0[1], self.0[2], f32x4::ZERO])
    }

    #[inline(always)]
    pub(super) fn dot(self, other: Self) -> f32x4 {
        self.0[0] * other.0[0] + self.0[1] * other.0[1] + self.0[2] * other.0[2]
    }

    #[inline(always)]
    pub(super) fn cross(self, other: Self) -> Self {
        let ([a, b, c], [x, y, z]) = (self.0, other.0);
        Self([b * z - c * y, c * x - a * z, a * y - b * x])
    }

    /// Its dot product with each of three vectors.
    #[inline(always)]
    pub(super) fn along(self, axes: &[Self; 3]) -> Self {
        Self([self.dot(axes[0]), self.dot(axes[1]), self.dot(axes[2])])
    }

    /// The sum of three vectors, with its components as their weights.
    #[inline(always)]
    pub(super) fn mix(self, axes: &[Self; 3]) -> Self {
        axes[0] * self.0[0] + axes[1] * self.0[1] + axes[2] * self.0[2]
    }

    /// A right-handed orthonormal basis that starts with this unit vector, built as that of a scalar row is.
    #[inline(always)]
    pub(super) fn basis(self) -> [Self; 3] {
        let [x, y, z] = self.0;
        let sign = f32x4::ONE.copysign(z);
        let k = -x / (sign + z);
        let first = Self([f32x4::ONE + sign * x * k, sign * y * k, -sign * x]);
        [self, first, self.cross(first)]
    }
}

/// The nearest point of a disc about the origin.
#[inline(always)]
pub(super) fn into_disc([x, y]: [f32x4; 2], radius: f32x4) -> [f32x4; 2] {
    let share = (radius / (x * x + y * y + f32x4::splat(f32::MIN_POSITIVE)).sqrt()).fast_min(f32x4::ONE);
    [x * share, y * share]
}

impl Add for Wide3 {
    type Output = Self;

    #[inline(always)]
    fn add(self, other: Self) -> Self {
        Self([self.0[0] + other.0[0], self.0[1] + other.0[1], self.0[2] + other.0[2]])
    }
}

impl Sub for Wide3 {
    type Output = Self;

    #[inline(always)]
    fn sub(self, other: Self) -> Self {
        Self([self.0[0] - other.0[0], self.0[1] - other.0[1], self.0[2] - other.0[2]])
    }
}

impl Mul<f32x4> for Wide3 {
    type Output = Self;

    #[inline(always)]
    fn mul(self, factor: f32x4) -> Self {
        Self([self.0[0] * factor, self.0[1] * factor, self.0[2] * factor])
    }
}
