//! A contact as it is put to either form of the solver.

use carom_geom::Vec3;

use super::{Mover, Row};
use crate::{Surface, Wrench};

/// A contact point between two bodies. Velocities are those of the second relative to the first, and impulses act
/// on the second.
#[derive(Clone, Copy, Debug)]
pub struct Tie {
    /// Indices of movers, or [`super::FIXED`].
    pub bodies: [u32; 2],
    /// From each centre of mass to the point.
    pub arms: [Vec3; 2],
    /// From the first body to the second.
    pub normal: Vec3,
    /// Its `friction` is the coefficient that applies.
    pub surface: Surface,
    /// Added to the movers' relative velocity and angular velocity: a kinematic body's motion, less any target.
    pub added: [Vec3; 2],
    /// The impulse to start from.
    pub guess: Wrench,
}

impl Tie {
    /// The relative velocity, with what is added to it.
    #[inline(always)]
    pub fn velocity(&self, movers: &[Mover]) -> Vec3 {
        let of = |side: usize| match movers.get(self.bodies[side] as usize) {
            Some(mover) => mover.velocity + mover.angular_velocity.cross(&self.arms[side]),
            None => Vec3::zeros(),
        };
        of(1) - of(0) + self.added[0]
    }

    /// The same contact as a row, which has no impulse yet.
    pub fn row(&self, movers: &[Mover]) -> Row {
        let mut row = Row::new(movers, self.bodies, self.arms, self.normal, &self.surface);
        row.add_velocity(self.added[0]);
        row.add_angular_velocity(self.added[1]);
        row
    }
}
