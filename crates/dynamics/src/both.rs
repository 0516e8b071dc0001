//! Numbers, vectors and matrices for both halves of a chain at once, which one instruction serves.

use std::array::from_fn;
use std::ops::{Add, Mul, Neg, Sub};

use carom_geom::Vec3;
pub(crate) use wide::f64x2 as Both;

use crate::constraint::adjugate;
use crate::tuning::TREE_PIVOT;

#[derive(Clone, Copy, Debug, Default)]
pub(crate) struct Vector(pub [Both; 3]);

impl Vector {
    /// The same for both.
    #[inline(always)]
    pub(crate) fn splat(vector: Vec3) -> Self {
        Self(from_fn(|axis| Both::splat(vector[axis])))
    }

    #[inline(always)]
    pub(crate) fn of_half(self, half: usize) -> Vec3 {
        Vec3::from(from_fn::<_, 3, _>(|axis| self.0[axis].as_array()[half]))
    }

    #[inline(always)]
    pub(crate) fn dot(self, other: Self) -> Both {
        self.0[0] * other.0[0] + self.0[1] * other.0[1] + self.0[2] * other.0[2]
    }

    #[inline(always)]
    pub(crate) fn cross(self, other: Self) -> Self {
        let ([a, b, c], [x, y, z]) = (self.0, other.0);
        Self([b * z - c * y, c * x - a * z, a * y - b * x])
    }

    /// The matrix with these rows times it.
    #[inline(always)]
    pub(crate) fn along(self, rows: &[Self; 3]) -> Self {
        Self([rows[0].dot(self), rows[1].dot(self), rows[2].dot(self)])
    }

    /// The matrix with these columns times it.
    #[inline(always)]
    pub(crate) fn weighing(self, columns: &[Self; 3]) -> Self {
        columns[0] * self.0[0] + columns[1] * self.0[1] + columns[2] * self.0[2]
    }
}

impl Add for Vector {
    type Output = Self;

    #[inline(always)]
    fn add(self, other: Self) -> Self {
        Self(from_fn(|axis| self.0[axis] + other.0[axis]))
    }
}

impl Sub for Vector {
    type Output = Self;

    #[inline(always)]
    fn sub(self, other: Self) -> Self {
        Self(from_fn(|axis| self.0[axis] - other.0[axis]))
    }
}

impl Neg for Vector {
    type Output = Self;

    #[inline(always)]
    fn neg(self) -> Self {
        Self(from_fn(|axis| -self.0[axis]))
    }
}

impl Mul<Both> for Vector {
    type Output = Self;

    #[inline(always)]
    fn mul(self, factor: Both) -> Self {
        Self(from_fn(|axis| self.0[axis] * factor))
    }
}

/// A symmetric matrix, by its entries 00, 01, 11, 02, 12 and 22.
#[derive(Clone, Copy, Debug, Default)]
pub(crate) struct Symmetric(pub [Both; 6]);

impl Symmetric {
    /// Only the entries on and above the diagonal are read, so the compiler drops the work for the others.
    #[inline(always)]
    pub(crate) fn of([x, y, z]: [Vector; 3]) -> Self {
        Self([x.0[0], y.0[0], y.0[1], z.0[0], z.0[1], z.0[2]])
    }

    /// It, with `value` added to its diagonal.
    #[inline(always)]
    pub(crate) fn shifted(self, value: Both) -> Self {
        let [a, b, c, d, e, f] = self.0;
        Self([a + value, b, c + value, d, e, f + value])
    }

    #[inline(always)]
    pub(crate) fn columns(&self) -> [Vector; 3] {
        let [a, b, c, d, e, f] = self.0;
        [Vector([a, b, d]), Vector([b, c, e]), Vector([d, e, f])]
    }

    #[inline(always)]
    pub(crate) fn times(&self, vector: Vector) -> Vector {
        vector.along(&self.columns())
    }

    /// A S Aᵀ, for the matrix A with these rows.
    #[inline(always)]
    pub(crate) fn turned(&self, rows: &[Vector; 3]) -> Self {
        Self::of([self.times(rows[0]).along(rows), self.times(rows[1]).along(rows), self.times(rows[2]).along(rows)])
    }

    /// Its inverse times `factor`, unless it is so near to singular that rounding would show.
    #[inline(always)]
    pub(crate) fn inverse(&self, factor: Both) -> Option<Self> {
        self.inverse_beside(self, factor)
    }

    /// The same for what is left of a `whole`, whose rounding it has.
    #[inline(always)]
    pub(crate) fn inverse_beside(&self, whole: &Self, factor: Both) -> Option<Self> {
        let (entries, determinant) = adjugate(self.0);
        let (least, scale) = (whole.0[0] * whole.0[2] * whole.0[5] * TREE_PIVOT, factor / determinant);
        determinant.simd_gt(least).all().then(|| Self(from_fn(|entry| entries[entry] * scale)))
    }
}

impl Add for Symmetric {
    type Output = Self;

    #[inline(always)]
    fn add(self, other: Self) -> Self {
        Self(from_fn(|entry| self.0[entry] + other.0[entry]))
    }
}

/// Each half's number in the other's place.
#[inline(always)]
pub(crate) fn swapped(both: Both) -> Both {
    let [first, second] = both.to_array();
    Both::from([second, first])
}

/// Gives one half these values.
#[inline(always)]
pub(crate) fn set_half<const N: usize>(numbers: &mut [Both; N], half: usize, values: [f64; N]) {
    numbers.iter_mut().zip(values).for_each(|(both, value)| both.as_mut_array()[half] = value);
}
