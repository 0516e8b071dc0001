//! The algebra of the round cone x ≥ |(y, z)|.

use carom_geom::toi::time_to_close;
use carom_geom::{Mat3, Vec3};
use nalgebra::Vector2;

/// x² − y² − z², which is positive inside.
fn determinant(point: Vec3) -> f64 {
    let across = point.yz().norm();
    (point.x - across) * (point.x + across)
}

/// The Jordan product, which is zero for complementary points.
pub(super) fn product(a: Vec3, b: Vec3) -> Vec3 {
    Vec3::new(a.dot(&b), a.x * b.y + b.x * a.y, a.x * b.z + b.x * a.z)
}

/// What `by` must be multiplied with to give `result`.
pub(super) fn quotient(result: Vec3, by: Vec3) -> Vec3 {
    let first = (by.x * result.x - by.yz().dot(&result.yz())) / determinant(by);
    Vec3::new(first, (result.y - first * by.y) / by.x, (result.z - first * by.z) / by.x)
}

/// The multiple of `step` that takes an inner point to the surface.
pub(super) fn room(point: Vec3, step: Vec3) -> f64 {
    let rate = 2.0 * (point.x * step.x - point.yz().dot(&step.yz()));
    let to_side = time_to_close(determinant(point), rate, 2.0 * determinant(step)).unwrap_or(f64::INFINITY);
    if step.x < 0.0 { to_side.min(point.x / -step.x) } else { to_side }
}

/// Nesterov and Todd's symmetric W, for which W r = W⁻¹ z.
#[derive(Clone, Copy, Default)]
pub(super) struct Scaling {
    axes: Mat3,
    stretches: Vec3,
    /// W r.
    pub point: Vec3,
}

impl Scaling {
    /// `None` unless both are inside the cone.
    pub(super) fn between(r: Vec3, z: Vec3) -> Option<Self> {
        let sizes = [determinant(r).sqrt(), determinant(z).sqrt()];
        if !(sizes[0] > 0.0 && sizes[1] > 0.0) {
            return None;
        }
        let (unit_r, unit_z) = (r / sizes[0], z / sizes[1]);
        let boost = (unit_z.yz() - unit_r.yz()) / (2.0 + 2.0 * unit_r.dot(&unit_z)).sqrt();
        let (way, half) = (boost.try_normalize(1e-100).unwrap_or_else(Vector2::x), std::f64::consts::FRAC_1_SQRT_2);
        let axes = Mat3::new(half, half, 0.0, way.x * half, -way.x * half, -way.y, way.y * half, -way.y * half, way.x);
        let stretch = boost.norm() + (1.0 + boost.norm_squared()).sqrt();
        let scaling =
            Self { axes, stretches: Vec3::new(stretch, stretch.recip(), 1.0) * (sizes[1] / sizes[0]).sqrt(), point: r };
        Some(Self { point: scaling.apply(r), ..scaling })
    }

    pub(super) fn apply(&self, vector: Vec3) -> Vec3 {
        self.axes * self.axes.tr_mul(&vector).component_mul(&self.stretches)
    }

    pub(super) fn apply_inverse(&self, vector: Vec3) -> Vec3 {
        self.axes * self.axes.tr_mul(&vector).component_div(&self.stretches)
    }

    /// (W² + `shift`)⁻¹.
    pub(super) fn inverse_square(&self, shift: f64) -> Mat3 {
        self.axes * Mat3::from_diagonal(&self.stretches.map(|it| (it * it + shift).recip())) * self.axes.transpose()
    }
}
