//! Points on an integer grid, where the side of a plane is decided without rounding.

use crate::{Aabb, Vec3};

/// Grid coordinates stay within ±2^52, so the grid is as fine as the input and a cross product fits in an `i128`.
const GRID_BITS: i32 = 52;
/// Where a normal's components are split, so that each half times a coordinate fits in an `i128`.
const SPLIT_BITS: u32 = 54;

pub(super) type GridPoint = [i64; 3];

/// The points, moved to the centre of their bounds and scaled by a power of two.
pub(super) fn snap(points: &[Vec3]) -> Vec<GridPoint> {
    let bounds = Aabb::of_points(points.iter().copied());
    let centre = bounds.min * 0.5 + bounds.max * 0.5;
    let (_, exponent) = libm::frexp((bounds.max - centre).max());
    points.iter().map(|point| (point - centre).map(|x| libm::ldexp(x, GRID_BITS - exponent) as i64).into()).collect()
}

pub(super) fn between(from: GridPoint, to: GridPoint) -> Vec3 {
    Vec3::from_fn(|i, _| (to[i] - from[i]) as f64)
}

/// The plane of a triangle. Its normal is twice the triangle's area long.
#[derive(Clone, Copy)]
pub(super) struct GridPlane {
    point: GridPoint,
    normal: [i128; 3],
}

impl GridPlane {
    pub(super) fn through([a, b, c]: [GridPoint; 3]) -> Self {
        let [u, v] = [b, c].map(|corner| [0, 1, 2].map(|i| i128::from(corner[i] - a[i])));
        Self { point: a, normal: [u[1] * v[2] - u[2] * v[1], u[2] * v[0] - u[0] * v[2], u[0] * v[1] - u[1] * v[0]] }
    }

    pub(super) fn normal(&self) -> Vec3 {
        self.normal.map(|x| x as f64).into()
    }

    /// The height of a point above the plane, times the normal's length. It is rounded, but its sign is exact.
    pub(super) fn height(&self, point: GridPoint) -> f64 {
        let low_bits = (1 << SPLIT_BITS) - 1;
        let (mut high, mut low) = (0, 0);
        for (i, component) in self.normal.into_iter().enumerate() {
            let step = i128::from(point[i] - self.point[i]);
            high += (component >> SPLIT_BITS) * step;
            low += (component & low_bits) * step;
        }
        let whole = high + (low >> SPLIT_BITS);
        let height = whole as f64 * (1u64 << SPLIT_BITS) as f64 + (low & low_bits) as i64 as f64;
        if whole < 0 { height.min(-1.0) } else { height }
    }
}
