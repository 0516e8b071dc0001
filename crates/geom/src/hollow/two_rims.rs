//! Where the distance from one circle to another may have turning points that are close together.
//!
//! Let P go round the first circle, measured from the hub of the second, whose radius is R. Let z be its height over
//! that, and ρ its distance from the axis. The squared distance is P² − 2 R ρ + R², which turns where P·P′ = R ρ′. With
//! ρ² = P² − z², that is where (P·P′)² (P² − z²) − R² (P·P′ − z z′)² is zero.

use super::wall::Rim;
use crate::Vec3;
use crate::tolerance::NOISE;

/// The rounding errors in one coefficient, which is a sum of up to this many products.
const TERMS: f64 = 256.0;

/// A circle beside a wall's rim.
pub(super) struct TwoRims<'a> {
    pub rim: &'a Rim,
    /// From the rim's hub.
    pub hub: Vec3,
    pub axis: Vec3,
    pub radius: f64,
}

impl TwoRims<'_> {
    /// Whether the distance may turn more than once on the short arc between two unit spokes of the circle.
    ///
    /// An arc is a rational quadratic, so the condition above is a polynomial of degree 8 in a positive parameter. By
    /// Descartes' rule, it has no more roots than its coefficients have changes of sign.
    pub(super) fn may_turn_twice(&self, from: Vec3, to: Vec3) -> bool {
        let size = self.hub.norm() + self.radius + self.rim.radius;
        let (hub, [radius, other]) = (self.hub / size, [self.radius, self.rim.radius].map(|it| it / size));
        let middle = (from + to).norm();
        let (spokes, one) = ([from, (from + to) * (2.0 / middle), to], [1.0, middle, 1.0]);
        // A linear function of the spoke, times the arc's denominator.
        let linear = |constant: f64, factor: Vec3| [0, 1, 2].map(|i| constant * one[i] + factor.dot(&spokes[i]));
        let (up, square) = (self.rim.axis, linear(hub.norm_squared() + radius * radius, hub * (2.0 * radius)));
        let (height, rise) = (linear(up.dot(&hub), up * radius), linear(0.0, up.cross(&self.axis)));
        let receding = linear(0.0, hub.cross(&self.axis));
        let from_axis: [f64; 5] = minus(times(square, one), times(height, height));
        let widening: [f64; 5] = minus(times(receding, one), times(height, rise));
        let condition: [f64; 9] = minus(
            times(times::<3, 3, 5>(receding, receding), from_axis),
            times(widening, widening).map(|it| it * other * other),
        );
        let noise = TERMS * NOISE * receding.iter().chain(&widening).fold(0.0, |most, it| it.abs().max(most));
        let signs = condition.iter().filter(|it| it.abs() > noise).map(|&it| it > 0.0);
        signs.clone().zip(signs.skip(1)).filter(|(a, b)| a != b).count() > 1
    }
}

/// The product of two polynomials.
fn times<const A: usize, const B: usize, const C: usize>(a: [f64; A], b: [f64; B]) -> [f64; C] {
    let mut product = [0.0; C];
    for (i, a) in a.into_iter().enumerate() {
        product[i..i + B].iter_mut().zip(b).for_each(|(sum, b)| *sum += a * b);
    }
    product
}

fn minus<const N: usize>(a: [f64; N], b: [f64; N]) -> [f64; N] {
    std::array::from_fn(|i| a[i] - b[i])
}
