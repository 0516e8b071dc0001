//! Bounds on how two bodies can approach in a substep.

use carom_dynamics::constraint::SolverBody;
use carom_dynamics::{Shifted, State};
use carom_geom::toi::{MotionSample, Moving};
use carom_geom::{Piece, Vec3};

use crate::bodies::{MovingBody, Properties};
use crate::space;

/// How a body moves over a substep.
#[derive(Clone, Copy, Default)]
pub(super) struct Travel {
    pub centre: Vec3,
    pub radius: f64,
    /// The mean.
    pub velocity: Vec3,
    angular_velocity: Vec3,
    pub acceleration: Vec3,
    /// The most that a shake moves it off its parabola, and that it turns.
    swerve: f64,
    pub turn: f64,
    /// The most that its turning moves a point off a straight line, in radii.
    curl: f64,
}

impl Travel {
    /// At the solver's velocities.
    #[inline]
    pub(super) fn steady(properties: &Properties, body: &SolverBody, substep: f64) -> Self {
        let SolverBody { centre, velocity, angular_velocity, .. } = *body;
        let turn = if properties.is_round { 0.0 } else { (angular_velocity.norm() * substep).min(2.0) };
        Self { centre, radius: properties.radius, velocity, angular_velocity, turn, ..Self::default() }
    }

    /// Along a trajectory.
    pub(super) fn of(body: &MovingBody, now: f64, substep: f64) -> Self {
        let (limits, MotionSample { centre, velocity, angular_velocity, .. }) = (body.limits(), body.at(now));
        let lasts = body.is_still() || body.trajectory.end() - now >= substep * (1.0 - 1e-9);
        Self {
            centre,
            radius: body.properties.radius,
            velocity: velocity + limits.acceleration * (substep / 2.0),
            angular_velocity,
            acceleration: limits.acceleration,
            swerve: limits.shake / 2.0 * substep * substep,
            turn: if lasts { (limits.angular_speed * substep).min(2.0) } else { 2.0 },
            curl: if lasts { curl(limits.angular_speed, limits.angular_acceleration, substep) } else { f64::INFINITY },
        }
    }

    /// The same for an awake body that no torque turns, without the cost of its trajectory.
    #[inline]
    pub(super) fn falling(
        properties: &Properties,
        state: &State,
        body: &SolverBody,
        acceleration: Vec3,
        substep: f64,
    ) -> Self {
        let angular_velocity = if properties.is_round { Vec3::zeros() } else { body.turning(state.angular_momentum) };
        let speed = if properties.is_round {
            0.0
        } else {
            properties.inertia.top_angular_speed(state.angular_momentum, angular_velocity)
        };
        let (velocity, turn) = (state.velocity + acceleration * (substep / 2.0), (speed * substep).min(2.0));
        Self {
            centre: state.centre,
            radius: properties.radius,
            velocity,
            angular_velocity,
            acceleration,
            swerve: 0.0,
            turn,
            curl: curl(speed, properties.inertia.top_angular_acceleration(state.angular_momentum, speed), substep),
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
            turn => turn * it.radius.min(space::offset(it.centre, rest.centre).norm() + rest.radius + travel),
        };
        travel + swept(self, other) + swept(other, self)
    }

    /// The same for two convex bodies, along a direction from the first to the second and at any time in the substep.
    /// While points go straight, the gap along it is concave in time, and so is least at one end.
    #[inline]
    pub(super) fn closing_along(&self, other: &Self, [a, b]: [&Piece; 2], normal: Vec3, substep: f64) -> f64 {
        let curved = |it: &Self| it.swerve + if it.turn > 0.0 { it.curl * it.radius } else { 0.0 };
        let straight = self.gain(a, normal, substep) + other.gain(b, -normal, substep);
        straight.max(0.0) + curved(self) + curved(other) + self.bulge(other, substep)
    }

    /// How much farther its shape would reach along a direction if all points went straight.
    #[inline]
    fn gain(&self, piece: &Piece, direction: Vec3, substep: f64) -> f64 {
        let reach = |direction: Vec3| -piece.least_along(-direction) - self.centre.dot(&direction);
        let tilted = direction + direction.cross(&self.angular_velocity) * substep;
        self.velocity.dot(&direction) * substep + if self.turn > 0.0 { reach(tilted) - reach(direction) } else { 0.0 }
    }

    /// The gap within which two bodies may meet, if a kick stops either of them. Beyond `most`, that is left to the
    /// continuous collision detection.
    #[inline]
    pub(super) fn reach(&self, other: &Self, substep: f64, most: f64) -> f64 {
        let alone = self.velocity.norm_squared().max(other.velocity.norm_squared()).sqrt() * substep;
        self.closing(other, substep).max(alone.min(most))
    }

    /// The most that two parabolas come nearer in mid-flight than their chords do.
    #[inline]
    pub(super) fn bulge(&self, other: &Self, substep: f64) -> f64 {
        (self.acceleration - other.acceleration).abs().sum() * substep * substep / 8.0
    }

    /// At most the gap between two bodies.
    #[inline]
    pub(super) fn gap(&self, other: &Self) -> f64 {
        space::offset(self.centre, other.centre).norm() - self.radius - other.radius
    }
}

/// A point at the radius r accelerates by at most (ω² + α) r.
#[inline]
fn curl(angular_speed: f64, angular_acceleration: f64, substep: f64) -> f64 {
    (angular_speed * angular_speed + angular_acceleration) * substep * substep / 2.0
}

impl Shifted for Travel {
    fn shift(&mut self, by: Vec3) {
        self.centre += by;
    }
}

#[cfg(test)]
mod tests {
    use carom_geom::{Frame, Pieces, Shape, gap_along, rotation};

    use super::*;
    use crate::Body;

    #[test]
    fn a_tumbling_box_closes_on_a_floor_by_no_more_than_its_bound() {
        let scattered = |seed: usize| Vec3::from_fn(|axis, _| libm::sin((seed * seed + 7 * axis * seed + axis) as f64));
        let (floor, gravity, substep) = (Shape::Plane { normal: Vec3::z() }, Vec3::z() * -9.81, 0.02);
        let (ground, mut tightest) = (floor.piece(0, &Frame::IDENTITY), f64::INFINITY);
        for seed in 0..300 {
            let size = [[0.1, 0.1, 0.9], [0.1, 0.4, 0.9], [0.3; 3]][seed % 3];
            let it = Properties::new(Body::new(Shape::cuboid(size))).unwrap();
            let orientation = rotation(scattered(seed) * 2.0);
            let angular_momentum =
                it.inertia.angular_momentum(&orientation, scattered(seed + 300) * (seed / 10) as f64);
            let state = State { centre: Vec3::z(), velocity: scattered(seed + 600), angular_momentum, orientation };
            let (frame, flight) =
                (it.frame(&state), MovingBody::forced(&it, [0.0, substep], state, [gravity, Vec3::zeros()]));
            let travel = Travel::falling(
                &it,
                &state,
                &SolverBody::dynamic(0, &it.inertia, state.centre, &frame.axes),
                gravity,
                substep,
            );
            let gap = |frame: Frame| gap_along(&ground, &it.shape.piece(0, &frame), Vec3::z());
            let bound =
                Travel::default().closing_along(&travel, [&ground, &it.shape.piece(0, &frame)], Vec3::z(), substep);
            let times = (1..=8).map(|step| flight.trajectory.end().min(substep) * f64::from(step) / 8.0);
            tightest = times.map(|time| bound - (gap(frame) - gap(flight.frame_at(time)))).fold(tightest, f64::min);
        }
        assert!((0.0..1e-3).contains(&tightest), "{tightest}");
    }
}
