//! Bounds on how two bodies can approach in a substep.

use carom_dynamics::State;
use carom_dynamics::solver::Mover;
use carom_geom::Vec3;
use carom_geom::toi::{Moment, Moving};

use super::member::Member;
use crate::broad::Ball;
use crate::flight::Flight;

/// How a body moves over a substep.
#[derive(Clone, Copy)]
pub(super) struct Pace {
    centre: Vec3,
    pub radius: f64,
    /// The mean.
    pub velocity: Vec3,
    angular_velocity: Vec3,
    acceleration: Vec3,
    /// The most that a shake moves it off its parabola, and that it turns.
    swerve: f64,
    turn: f64,
}

impl Pace {
    pub(super) fn in_flight(flight: &Flight, now: f64, substep: f64) -> Self {
        let limits = flight.limits();
        let lasts = flight.is_still() || flight.path.end - now >= substep;
        let Moment { centre, velocity, angular_velocity, .. } = flight.at(now);
        Self {
            centre,
            radius: flight.form.radius,
            velocity: velocity + limits.acceleration * (substep / 2.0),
            angular_velocity,
            acceleration: limits.acceleration,
            swerve: limits.shake / 2.0 * substep * substep,
            turn: if lasts { (limits.angular_speed * substep).min(2.0) } else { 2.0 },
        }
    }

    /// The same for an awake member that no torque turns, without the cost of its flight.
    #[inline]
    pub(super) fn falling(member: &Member, state: &State, mover: &Mover, acceleration: Vec3, substep: f64) -> Self {
        let angular_velocity = if member.round { Vec3::zeros() } else { mover.turning(state.spin) };
        let speed =
            if member.round { 0.0 } else { member.form.inertia.top_angular_speed(state.spin, angular_velocity) };
        Self {
            centre: state.centre,
            radius: member.radius,
            velocity: state.velocity + acceleration * (substep / 2.0),
            angular_velocity,
            acceleration,
            swerve: 0.0,
            turn: (speed * substep).min(2.0),
        }
    }

    /// Holds an awake member throughout the substep.
    #[inline]
    pub(super) fn sweep(&self, member: &Member, substep: f64) -> Ball {
        let size = [member.radius, member.thickness];
        Ball::around_parabola(size, self.centre, self.velocity * substep, self.acceleration, substep)
    }

    pub(super) fn at_rest(member: &Member) -> Self {
        let (centre, radius, zero) = (member.centre, member.radius, Vec3::zeros());
        Self { centre, radius, velocity: zero, angular_velocity: zero, acceleration: zero, swerve: 0.0, turn: 0.0 }
    }

    #[inline]
    pub(super) fn of_mover(member: &Member, mover: &Mover, substep: f64) -> Self {
        let turn = if member.round { 0.0 } else { (mover.angular_velocity.norm() * substep).min(2.0) };
        Self {
            centre: member.centre,
            radius: member.radius,
            velocity: mover.velocity,
            angular_velocity: mover.angular_velocity,
            acceleration: Vec3::zeros(),
            swerve: 0.0,
            turn,
        }
    }

    #[inline]
    pub(super) fn velocity_at(&self, point: Vec3) -> Vec3 {
        self.velocity + self.angular_velocity.cross(&(point - self.centre))
    }

    /// The most that the gap between two bodies has closed by the end of the substep.
    #[inline]
    pub(super) fn closing(&self, other: &Self, substep: f64) -> f64 {
        let travel = (self.velocity - other.velocity).norm() * substep + self.swerve + other.swerve;
        let swept = |it: &Self, rest: &Self| match it.turn {
            0.0 => 0.0,
            turn if it.radius < 4.0 * rest.radius => turn * it.radius,
            turn => turn * it.radius.min((it.centre - rest.centre).norm() + rest.radius + travel),
        };
        travel + swept(self, other) + swept(other, self)
    }

    /// The most that two parabolas come nearer in mid-flight than their chords do.
    #[inline]
    pub(super) fn bulge(&self, other: &Self, substep: f64) -> f64 {
        (self.acceleration - other.acceleration).norm() * substep * substep / 8.0
    }

    /// At most the gap between two bodies.
    #[inline]
    pub(super) fn gap(&self, other: &Self) -> f64 {
        (self.centre - other.centre).norm() - self.radius - other.radius
    }
}
