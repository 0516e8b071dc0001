//! The speeds and accelerations in play in an island, and the errors that are small beside them.

use super::kinematics::Kinematics;
use super::{Island, Request};
use crate::tuning::{NOISE, PRECISION};

#[derive(Clone, Copy, Debug, Default)]
pub(super) struct Scales {
    /// The greatest acceleration and speed in play.
    pub acceleration: f64,
    pub speed: f64,
    /// The greatest of those accelerations that is a joint's effort, and the most that one counts for.
    pub effort: f64,
    pub ceiling: f64,
    /// The request's.
    pub tolerance: f64,
    pub work: usize,
    /// The likely length of the substep.
    pub length: f64,
    /// What the solve for the modes has left.
    pub residual: f64,
}

impl Scales {
    pub(super) fn of(island: &Island, kinematics: &Kinematics, request: &Request) -> Self {
        let (mut acceleration, mut speed, mut size) = (f64::MIN_POSITIVE.sqrt(), 0f64, f64::INFINITY);
        for manifold in &island.manifolds {
            let contact = kinematics.contact(island, manifold);
            for (motion, body) in contact.motions.into_iter().zip(contact.bodies) {
                let arm = (contact.origin - motion.centre).amax();
                speed = speed.max(motion.velocity.amax() + motion.angular_velocity.amax() * arm);
                acceleration = acceleration.max(body.velocity.amax() + body.angular_velocity.amax() * arm);
            }
            acceleration =
                (0..contact.points.len()).fold(acceleration, |most, point| most.max(contact.gap_bias(point).abs()));
            (size, speed) = (size.min(manifold.size), speed.max(contact.belt().amax()));
        }
        if island.world.is_some() {
            for ((member, motion), body) in island.members.iter().zip(&kinematics.motions).zip(&kinematics.bodies) {
                speed = speed.max(motion.velocity.amax() + motion.angular_velocity.amax() * member.radius);
                acceleration = acceleration
                    .max(body.velocity.amax())
                    .max(member.acceleration.amax())
                    .max(body.angular_velocity.amax() * member.radius);
                size = size.min(member.size);
            }
            for (link, placed) in kinematics.joints.links.iter().zip(&kinematics.joints.placed) {
                acceleration = placed.locked().iter().fold(acceleration, |most, axis| most.max(axis.bias.abs()));
                speed =
                    speed.max(link.joint.row_drive().map_or(0.0, |it| it.motor.speed.abs().min(1e3 * (speed + size))));
            }
            acceleration = kinematics.bodies[island.members.len()..]
                .iter()
                .fold(acceleration, |most, it| most.max(it.velocity.amax()));
        }
        // The rounding in the rates of a contact grows with the square of the speed.
        acceleration = acceleration.max(NOISE / PRECISION * speed * speed / size);
        Self {
            acceleration,
            speed: speed + (acceleration * size).sqrt(),
            effort: 0.0,
            ceiling: f64::INFINITY,
            tolerance: request.tolerance,
            work: request.work,
            residual: 0.0,
            length: request.suggestion.min(request.span[1] - request.span[0]),
        }
    }

    /// Takes in the acceleration that an effort would give a free body of this size.
    pub(super) fn allow_for(&mut self, acceleration: f64, size: f64) {
        let acceleration = acceleration.min(self.ceiling);
        (self.acceleration, self.effort) = (self.acceleration.max(acceleration), self.effort.max(acceleration));
        self.speed = self.speed.max((acceleration * size).sqrt());
    }

    /// A slip this slow is the integrator's own error.
    pub(super) fn stuck_speed(&self) -> f64 {
        (3.0 * self.tolerance).min(1e-5) * self.speed
    }

    /// How far a margin of acceleration may overrun. The error in the velocity goes as the square of that.
    pub(super) fn slack(&self) -> f64 {
        0.3 * self.tolerance.sqrt() * self.acceleration
    }

    /// The error that a substep may make in the energy.
    pub(super) fn negligible_energy(&self, island: &Island) -> f64 {
        self.tolerance * island.members.iter().map(|it| it.inertia.mass()).sum::<f64>() * self.speed * self.speed
    }

    /// The acceleration of a contact that the solve for the modes cannot tell from none.
    pub(super) fn noise(&self) -> f64 {
        (0.01 * self.slack()).max(4.0 * self.residual)
    }

    /// The time for which an overrun of one slack makes a negligible error in the velocity.
    pub(super) fn grace(&self) -> f64 {
        self.tolerance * self.speed / self.slack()
    }

    /// The error in the forces, as a share of them, that is lost in the tolerance of a substep of this length.
    pub(super) fn precision(&self, length: f64) -> f64 {
        self.tolerance * (10.0 * self.speed / (self.acceleration * length)).clamp(1.0, 1e4)
    }
}
