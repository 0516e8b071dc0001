//! A body as a constraint sees it.

use carom_geom::{Mat3, Vec3};
use wide::f64x2;

use crate::{Inertia, Shifted, Wrench};

/// The index of a body that impulses do not move.
pub const FIXED: u32 = u32::MAX;

/// A body's linear and angular velocity, each times the root of its inertia. In these units the mass matrix is the
/// identity, so a row's Jacobian is also the change that its impulse makes.
pub(crate) type Scaled = [f64; 6];

/// Two entries, which one instruction serves. Left to itself, the compiler pairs entries of different vectors, and
/// spends more on shuffling them than on the sums.
#[inline(always)]
fn pair(vector: &Scaled, first: usize) -> f64x2 {
    f64x2::from([vector[first], vector[first + 1]])
}

#[inline(always)]
fn products(a: &Scaled, b: &Scaled) -> f64x2 {
    pair(a, 0) * pair(b, 0) + pair(a, 2) * pair(b, 2) + pair(a, 4) * pair(b, 4)
}

/// Summed in pairs, which gives the same bits with vector instructions and without.
#[inline(always)]
pub(crate) fn dot(a: &Scaled, b: &Scaled) -> f64 {
    let [even, odd] = products(a, b).to_array();
    even + odd
}

/// The sum of two of those.
#[inline(always)]
pub(crate) fn dot_both(a: [&Scaled; 2], b: [&Scaled; 2]) -> f64 {
    let [even, odd] = (products(a[0], b[0]) + products(a[1], b[1])).to_array();
    even + odd
}

#[inline(always)]
pub(crate) fn add_scaled(total: &mut Scaled, part: &Scaled, factor: f64) {
    for first in [0, 2, 4] {
        [total[first], total[first + 1]] = (pair(total, first) + pair(part, first) * factor).to_array();
    }
}

/// A body's motion before a solve, and how it answers impulses.
#[derive(Clone, Copy, Debug)]
pub struct SolverBody {
    /// Its place among the solve's dynamic bodies, or [`FIXED`].
    pub index: u32,
    /// The point that it turns about.
    pub centre: Vec3,
    /// Of that point.
    pub velocity: Vec3,
    /// In the world frame.
    pub angular_velocity: Vec3,
    root_inverse_mass: f64,
    /// A matrix U for which UᵀU is the inverse inertia in the world frame.
    root_inverse_inertia: Mat3,
}

impl SolverBody {
    /// A dynamic body at rest. `axes` are its own in the world, and are not read if its moments are all equal.
    #[inline]
    pub fn dynamic(index: u32, inertia: &Inertia, centre: Vec3, axes: &Mat3) -> Self {
        let root_inverse_inertia = if inertia.is_isotropic() { inertia.root } else { inertia.root * axes.transpose() };
        let root_inverse_mass = inertia.inverse_mass().sqrt();
        Self { index, root_inverse_mass, root_inverse_inertia, ..Self::fixed(centre, [Vec3::zeros(); 2]) }
    }

    /// A body that keeps this velocity and angular velocity whatever acts on it.
    #[inline]
    pub fn fixed(centre: Vec3, [velocity, angular_velocity]: [Vec3; 2]) -> Self {
        let (root_inverse_mass, root_inverse_inertia) = (0.0, Mat3::zeros());
        Self { index: FIXED, centre, velocity, angular_velocity, root_inverse_mass, root_inverse_inertia }
    }

    /// Zero for a fixed body.
    #[inline]
    pub fn inverse_mass(&self) -> f64 {
        self.root_inverse_mass * self.root_inverse_mass
    }

    /// The angular velocity that goes with an angular momentum.
    #[inline]
    pub fn turning(&self, angular_momentum: Vec3) -> Vec3 {
        self.root_inverse_inertia.tr_mul(&(self.root_inverse_inertia * angular_momentum))
    }

    /// The velocity of its material at a point in the world, and its angular velocity.
    #[inline]
    pub fn motion_at(&self, point: Vec3) -> [Vec3; 2] {
        [self.velocity + self.angular_velocity.cross(&(point - self.centre)), self.angular_velocity]
    }

    /// The change that an impulse makes, whose moment is about the centre.
    #[inline(always)]
    pub(crate) fn scaled(&self, impulse: Wrench) -> Scaled {
        let (linear, angular) = (impulse.linear * self.root_inverse_mass, self.root_inverse_inertia * impulse.angular);
        [linear.x, linear.y, linear.z, angular.x, angular.y, angular.z]
    }

    /// The angular part of that.
    #[inline(always)]
    pub(crate) fn scaled_moment(&self, moment: Vec3) -> Vec3 {
        self.root_inverse_inertia * moment
    }

    /// The same for a unit impulse along each of the world's axes, at `arm` from the centre.
    #[inline(always)]
    pub(crate) fn scaled_levers(&self, arm: Vec3) -> Mat3 {
        let column = |axis: usize| Vec3::from(self.root_inverse_inertia.data.0[axis]);
        let (x, y, z) = (column(0), column(1), column(2));
        Mat3::from_columns(&[y * arm.z - z * arm.y, z * arm.x - x * arm.z, x * arm.y - y * arm.x])
    }

    /// The whole changes that impulses of this `size` along those axes make there.
    #[inline(always)]
    pub(crate) fn scaled_axes(&self, arm: Vec3, size: f64) -> [Scaled; 3] {
        let ([[a, b, c], [d, e, f], [g, h, i]], root) =
            (self.scaled_levers(arm * size).data.0, self.root_inverse_mass * size);
        [[root, 0.0, 0.0, a, b, c], [0.0, root, 0.0, d, e, f], [0.0, 0.0, root, g, h, i]]
    }

    /// The velocity and angular momentum that a scaled change stands for.
    #[inline]
    pub(crate) fn as_momentum(&self, [a, b, c, d, e, f]: Scaled) -> [Vec3; 2] {
        // Cramer's rule for U L = (d, e, f), with each row scaled so that the products stay in range.
        let unit = self.root_inverse_inertia.as_slice().iter().map(|it| it.abs()).sum::<f64>().recip();
        let [x, y, z] = [0, 1, 2].map(|row| self.root_inverse_inertia.row(row).transpose() * unit);
        let angular = (y.cross(&z) * d + z.cross(&x) * e + x.cross(&y) * f) * (unit / x.dot(&y.cross(&z)));
        [Vec3::new(a, b, c) * self.root_inverse_mass, angular]
    }

    /// The velocity and angular velocity that a scaled change stands for.
    #[inline]
    pub(crate) fn unscaled(&self, [a, b, c, d, e, f]: Scaled) -> [Vec3; 2] {
        [Vec3::new(a, b, c) * self.root_inverse_mass, self.root_inverse_inertia.tr_mul(&Vec3::new(d, e, f))]
    }
}

impl Shifted for SolverBody {
    fn shift(&mut self, by: Vec3) {
        self.centre += by;
    }
}

/// The second body's velocity at a point and its angular velocity, less the first's.
#[inline]
pub fn relative_motion([a, b]: [&SolverBody; 2], point: Vec3) -> [Vec3; 2] {
    let (a, b) = (a.motion_at(point), b.motion_at(point));
    [b[0] - a[0], b[1] - a[1]]
}
