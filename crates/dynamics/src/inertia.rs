//! How a body resists being pushed and turned.

use carom_geom::{Mat3, Quat, Vec3};

/// Moments that differ by less than this share differ only by rounding.
const SAME_MOMENT: f64 = 4e-15;
/// An arm within this many radians of an axis lies along it, which allows for points typed with a few digits.
const ON_AXIS: f64 = 1e-4;
/// A flat plate has I₁ + I₂ = I₃ exactly; this much excess allows for moments typed with a few digits.
const TRIANGLE_EXCESS: f64 = 1e-3;

/// Which closed form, if any, describes free rotation.
#[derive(Clone, Copy, Debug, PartialEq)]
pub(crate) enum Symmetry {
    /// Three equal moments: steady spin.
    Ball,
    /// Two equal moments, about the other two axes than this one: steady precession.
    Top(usize),
    None,
}

/// Mass, and the inertia tensor about the centre of mass in the body's own frame.
#[derive(Clone, Debug, PartialEq)]
pub struct Inertia {
    mass: f64,
    inverse_mass: f64,
    pub(crate) symmetry: Symmetry,
    pub(crate) inverse: Mat3,
    tensor: Mat3,
    /// An upper triangle U, for which UᵀU is `inverse`.
    pub(crate) root: Mat3,
}

impl Inertia {
    /// For a body that no impulse moves. Its unit tensor makes [`crate::State::angular_momentum`] its angular velocity.
    pub fn immovable() -> Self {
        let unit = Mat3::identity();
        Self { mass: 0.0, inverse_mass: 0.0, symmetry: Symmetry::Ball, inverse: unit, tensor: unit, root: unit }
    }

    /// `None` unless some distribution of positive mass has this tensor.
    pub fn new(mass: f64, tensor: Mat3) -> Option<Self> {
        let scale = tensor.trace();
        let finite = mass > 0.0 && mass.is_finite() && tensor.iter().all(|entry| entry.is_finite());
        if !finite || scale <= 0.0 || (tensor - tensor.transpose()).amax() > 1e-9 * scale {
            return None;
        }
        let tensor = (tensor + tensor.transpose()) / 2.0;
        // Each moment is at most the sum of the other two just when the second moment of mass is positive.
        (Mat3::identity() * (0.5 + TRIANGLE_EXCESS) - tensor / scale).cholesky()?;
        let (symmetry, moments) = (symmetry_of(&tensor), tensor.diagonal());
        let inverse = match symmetry {
            Symmetry::None => (tensor / scale).cholesky()?.inverse() / scale,
            _ if moments.min() > 0.0 => Mat3::from_diagonal(&moments.map(f64::recip)),
            _ => return None,
        };
        let usable = inverse.iter().all(|entry| entry.is_finite()) && mass.recip().is_finite();
        let root = (inverse * scale).cholesky()?.l().transpose() / scale.sqrt();
        usable.then_some(Self { mass, inverse_mass: mass.recip(), symmetry, inverse, tensor, root })
    }

    /// Zero for an immovable body.
    #[inline]
    pub fn mass(&self) -> f64 {
        self.mass
    }

    /// Zero for an immovable body.
    #[inline]
    pub fn inverse_mass(&self) -> f64 {
        self.inverse_mass
    }

    /// In the body's own frame.
    pub fn tensor(&self) -> &Mat3 {
        &self.tensor
    }

    /// Whether the moments are equal about all axes, so that orientation does not matter.
    #[inline]
    pub fn is_isotropic(&self) -> bool {
        self.symmetry == Symmetry::Ball
    }

    /// The angular velocity that goes with an angular momentum, both in the world frame. Saved states hold only the
    /// momentum, so any other rounding here would change what they report.
    #[inline(always)]
    pub fn angular_velocity(&self, orientation: &Quat, angular_momentum: Vec3) -> Vec3 {
        if self.is_isotropic() {
            return angular_momentum * self.inverse.m11;
        }
        orientation * (self.inverse * orientation.inverse_transform_vector(&angular_momentum))
    }

    /// That angular velocity and momentum in the body's own frame, or in any if its moments are equal. That is half the
    /// work, and enough for their lengths and their product.
    #[inline(always)]
    pub fn own_spin(&self, orientation: &Quat, angular_momentum: Vec3) -> [Vec3; 2] {
        if self.is_isotropic() {
            return [angular_momentum * self.inverse.m11, angular_momentum];
        }
        let momentum = orientation.inverse_transform_vector(&angular_momentum);
        [self.inverse * momentum, momentum]
    }

    /// The greatest angular speed that a body ever reaches in free rotation, or somewhat more.
    ///
    /// If every inverse moment x lies between a and c, then x² ≤ (a + c) x − a c. So ω² ≤ (a + c) L·ω − a c L², in
    /// which nothing changes. Gershgorin's discs give a and c.
    #[inline]
    pub fn top_angular_speed(&self, angular_momentum: Vec3, angular_velocity: Vec3) -> f64 {
        let (middles, ends) = (self.inverse.diagonal(), self.inverse.abs().column_sum());
        let (least, most) = ((middles * 2.0 - ends).min().max(0.0), ends.max());
        let bound =
            (least + most) * angular_momentum.dot(&angular_velocity) - least * most * angular_momentum.norm_squared();
        bound.max(angular_velocity.norm_squared()).sqrt()
    }

    /// At most the angular acceleration in free rotation, given that speed. By Euler's equations it is I⁻¹ (L × ω), which
    /// for a symmetric top is ω⊥ ω∥ (1 − I∥ / I⊥).
    #[inline]
    pub fn top_angular_acceleration(&self, angular_momentum: Vec3, top_speed: f64) -> f64 {
        match self.symmetry {
            Symmetry::Ball => 0.0,
            Symmetry::Top(_) => top_speed * top_speed,
            Symmetry::None => self.inverse.trace() * angular_momentum.norm() * top_speed,
        }
    }

    /// At most the angular acceleration for each radian by which a unit force on an arm, given in the body's own frame,
    /// is turned off that arm.
    #[inline]
    pub fn mobility_across(&self, arm: Vec3) -> f64 {
        let length = arm.norm();
        if length > 0.0 { self.inverse.trace() * length - arm.dot(&(self.inverse * arm)) / length } else { 0.0 }
    }

    /// The inverse moment about any axis across an arm, given in the body's own frame, if the body is a symmetric top
    /// and the arm lies along its axis.
    #[inline]
    pub fn inverse_moment_across(&self, arm: Vec3) -> Option<f64> {
        let Symmetry::Top(axis) = self.symmetry else { return None };
        let others = [(axis + 1) % 3, (axis + 2) % 3];
        (arm[others[0]].abs() + arm[others[1]].abs() <= ON_AXIS * arm[axis].abs())
            .then(|| self.inverse[(others[0], others[0])])
    }

    /// The angular momentum that goes with an angular velocity, both in the world frame.
    pub fn angular_momentum(&self, orientation: &Quat, angular_velocity: Vec3) -> Vec3 {
        if self.is_isotropic() {
            return angular_velocity * self.tensor.m11;
        }
        orientation * (self.tensor * orientation.inverse_transform_vector(&angular_velocity))
    }
}

fn symmetry_of(tensor: &Mat3) -> Symmetry {
    let moments = tensor.diagonal();
    let same = |i: usize, j: usize| (moments[i] - moments[j]).abs() <= SAME_MOMENT * moments[i];
    if tensor.m12.abs().max(tensor.m13.abs()).max(tensor.m23.abs()) > SAME_MOMENT * moments.min() {
        Symmetry::None
    } else if same(0, 1) && same(0, 2) {
        Symmetry::Ball
    } else {
        (0..3).find(|axis| same((axis + 1) % 3, (axis + 2) % 3)).map_or(Symmetry::None, Symmetry::Top)
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn the_top_angular_speed_is_where_the_middle_axis_has_no_spin() {
        // With moments 1, 2, 3 and ω = (1, 1, 1), 2E = 6 and L² = 14. At ω₂ = 0 those give ω₁² = 2 and ω₃² = 4/3.
        let (moments, rate) = (Mat3::from_diagonal(&Vec3::new(1.0, 2.0, 3.0)), Vec3::repeat(1.0));
        let top = |axes: Mat3| {
            let inertia = Inertia::new(1.0, axes * moments * axes.transpose()).unwrap();
            inertia.top_angular_speed(axes * moments * rate, axes * rate) / (10f64 / 3.0).sqrt()
        };
        assert!((top(Mat3::identity()) - 1.0).abs() < 1e-14);
        assert!((1.0..1.3).contains(&top(carom_geom::rotation(Vec3::new(0.3, 0.5, 0.7)).to_rotation_matrix().into())));
    }
}
