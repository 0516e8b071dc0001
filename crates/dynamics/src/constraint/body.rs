//! A body as a constraint sees it.

use carom_geom::{Mat3, Vec3};

use crate::{Inertia, Shifted, Wrench};

/// The index of a body that impulses do not move.
pub const FIXED: u32 = u32::MAX;

/// A body's linear and angular velocity, each times the root of its inertia. In these units the mass matrix is the
/// identity, so a row's Jacobian is also the change that its impulse makes.
pub(crate) type Scaled = [f64; 6];

/// Summed in pairs, which suits the processor's vector instructions and gives the same bits without them.
#[inline(always)]
pub(crate) fn dot(a: &Scaled, b: &Scaled) -> f64 {
    (a[0] * b[0] + a[2] * b[2] + a[4] * b[4]) + (a[1] * b[1] + a[3] * b[3] + a[5] * b[5])
}

#[inline(always)]
pub(crate) fn add_scaled(total: &mut Scaled, part: &Scaled, factor: f64) {
    for index in 0..6 {
        total[index] += part[index] * factor;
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

    /// The velocity and angular momentum that a scaled change stands for.
    #[inline]
    pub(crate) fn as_momentum(&self, [a, b, c, d, e, f]: Scaled) -> [Vec3; 2] {
        // Cramer's rule for U L = (d, e, f), with each row scaled so that the products stay in range.
        let unit = self.root_inverse_inertia.amax().recip();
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
