//! Where a body is and how it moves.

use std::borrow::Cow;
use std::ops::{Add, AddAssign, Mul, Neg, Sub};

use carom_geom::toi::MotionSample;
use carom_geom::{Mat3, Quat, Vec3};
use serde::{Deserialize, Serialize};

use crate::Inertia;

/// A body at one instant, in the world frame.
#[derive(Clone, Copy, Debug, Default, PartialEq, Serialize, Deserialize)]
pub struct State {
    /// Of the centre of mass.
    pub centre: Vec3,
    /// Of the centre of mass.
    pub velocity: Vec3,
    /// Angular momentum about the centre of mass, which free flight keeps to the bit.
    /// A body that no impulse moves has a unit inertia, so for it this equals the angular velocity.
    #[serde(alias = "spin")]
    pub angular_momentum: Vec3,
    /// From the body's own frame to the world's.
    pub orientation: Quat,
}

impl State {
    /// In rad/s.
    #[inline]
    pub fn angular_velocity(&self, inertia: &Inertia) -> Vec3 {
        inertia.angular_velocity(&self.orientation, self.angular_momentum)
    }

    /// Of translation and rotation together.
    #[inline]
    pub fn kinetic_energy(&self, inertia: &Inertia) -> f64 {
        let [turning, momentum] = inertia.own_spin(&self.orientation, self.angular_momentum);
        (inertia.mass() * self.velocity.norm_squared() + momentum.dot(&turning)) / 2.0
    }

    /// The square of the angular speed.
    #[inline]
    pub fn squared_turning(&self, inertia: &Inertia) -> f64 {
        inertia.own_spin(&self.orientation, self.angular_momentum)[0].norm_squared()
    }

    /// Linear momentum, and angular momentum about `origin`.
    pub fn momentum(&self, inertia: &Inertia, origin: Vec3) -> Wrench {
        let mut momentum = Wrench::at(self.centre - origin, self.velocity * inertia.mass());
        momentum.angular += self.angular_momentum;
        momentum
    }

    /// Applies an impulse whose angular part is taken about the centre of mass.
    #[inline]
    pub fn strike(&mut self, inertia: &Inertia, impulse: Wrench) {
        self.velocity += impulse.linear * inertia.inverse_mass();
        self.angular_momentum += impulse.angular;
    }
}

/// A force with a torque, an impulse with an angular impulse, or the two momenta.
#[derive(Clone, Copy, Debug, Default, PartialEq, Serialize, Deserialize)]
pub struct Wrench {
    /// The force, impulse or momentum.
    pub linear: Vec3,
    /// Its moment about a point that the context names.
    pub angular: Vec3,
}

impl Wrench {
    /// `linear`, acting at `arm` from the point that moments are taken about.
    #[inline]
    pub fn at(arm: Vec3, linear: Vec3) -> Self {
        Self { linear, angular: arm.cross(&linear) }
    }

    /// A pure torque.
    #[inline]
    pub fn couple(angular: Vec3) -> Self {
        Self { linear: Vec3::zeros(), angular }
    }

    /// Its power on a velocity and an angular velocity, or its work on a displacement and a turn.
    #[inline]
    pub fn power(&self, [linear, angular]: [Vec3; 2]) -> f64 {
        self.linear.dot(&linear) + self.angular.dot(&angular)
    }

    /// The same action, with moments about a point from which the present one lies at `arm`.
    #[inline]
    #[must_use]
    pub fn shifted(self, arm: Vec3) -> Self {
        Self { linear: self.linear, angular: self.angular + arm.cross(&self.linear) }
    }
}

impl Add for Wrench {
    type Output = Self;

    #[inline]
    fn add(self, other: Self) -> Self {
        Self { linear: self.linear + other.linear, angular: self.angular + other.angular }
    }
}

impl AddAssign for Wrench {
    #[inline]
    fn add_assign(&mut self, other: Self) {
        *self = *self + other;
    }
}

impl Neg for Wrench {
    type Output = Self;

    #[inline]
    fn neg(self) -> Self {
        Self { linear: -self.linear, angular: -self.angular }
    }
}

impl Sub for Wrench {
    type Output = Self;

    #[inline]
    fn sub(self, other: Self) -> Self {
        self + -other
    }
}

impl Mul<f64> for Wrench {
    type Output = Self;

    #[inline]
    fn mul(self, factor: f64) -> Self {
        Self { linear: self.linear * factor, angular: self.angular * factor }
    }
}

/// Something with a place, which a periodic box repeats.
pub trait Shifted: Clone {
    /// Moves it, and nothing else.
    fn shift(&mut self, by: Vec3);

    /// Its image. That is itself if the shift is zero, as it nearly always is.
    #[inline(always)]
    fn image(&self, shift: Vec3) -> Cow<'_, Self> {
        if shift == Vec3::zeros() {
            return Cow::Borrowed(self);
        }
        let mut image = self.clone();
        image.shift(shift);
        Cow::Owned(image)
    }
}

impl Shifted for State {
    fn shift(&mut self, by: Vec3) {
        self.centre += by;
    }
}

impl Shifted for MotionSample {
    fn shift(&mut self, by: Vec3) {
        (self.centre, self.frame.origin) = (self.centre + by, self.frame.origin + by);
    }
}

/// What an impulse at `point` adds to the stress times the volume and the time, through the body with this centre.
#[inline]
pub fn virial(centre: Vec3, point: Vec3, impulse: Vec3) -> Mat3 {
    (centre - point) * impulse.transpose()
}
