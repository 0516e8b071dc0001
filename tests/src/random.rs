//! Seeded random numbers, directions and orientations.

use carom::nalgebra::Quaternion;
use carom_geom::{Quat, Vec3};

pub struct Random(fastrand::Rng);

impl Random {
    pub fn new(seed: u64) -> Self {
        Self(fastrand::Rng::with_seed(seed))
    }

    pub fn between(&mut self, low: f64, high: f64) -> f64 {
        low + (high - low) * self.0.f64()
    }

    /// Uniform in the logarithm.
    pub fn magnitude(&mut self, low: f64, high: f64) -> f64 {
        self.between(low.ln(), high.ln()).exp()
    }

    pub fn below(&mut self, count: usize) -> usize {
        self.0.usize(..count)
    }

    pub fn chance(&mut self, probability: f64) -> bool {
        self.0.f64() < probability
    }

    pub fn gaussian(&mut self) -> f64 {
        (-2.0 * (1.0 - self.0.f64()).ln()).sqrt() * self.between(0.0, std::f64::consts::TAU).cos()
    }

    pub fn gaussian_vector(&mut self) -> Vec3 {
        Vec3::from_fn(|_, _| self.gaussian())
    }

    pub fn direction(&mut self) -> Vec3 {
        self.gaussian_vector().normalize()
    }

    pub fn orientation(&mut self) -> Quat {
        Quat::new_normalize(Quaternion::from_parts(self.gaussian(), self.gaussian_vector()))
    }
}
