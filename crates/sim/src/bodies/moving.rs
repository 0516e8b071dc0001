//! A shape on a trajectory: what the search for impacts follows.

use carom_dynamics::{Shifted, State, Trajectory};
use carom_geom::toi::{Limits, MotionSample, Moving};
use carom_geom::{Frame, Shape, Vec3};

use super::Properties;

/// A dynamic sphere's turning is left out of its samples, since it moves no surface.
#[inline]
fn ignores_turning(properties: &Properties) -> bool {
    properties.is_round && properties.is_dynamic()
}

#[inline]
fn unturned(centre: Vec3, velocity: Vec3) -> MotionSample {
    MotionSample {
        frame: Frame { origin: centre, ..Frame::IDENTITY },
        centre,
        velocity,
        angular_velocity: Vec3::zeros(),
    }
}

/// Where a body's surface is in this state.
#[inline]
pub(crate) fn surface_frame(properties: &Properties, state: &State) -> Frame {
    if ignores_turning(properties) {
        Frame { origin: state.centre, ..Frame::IDENTITY }
    } else {
        properties.frame(state)
    }
}

/// Where a body's surface is in this state, and how it moves.
#[inline]
pub(crate) fn sample(properties: &Properties, state: &State) -> MotionSample {
    if ignores_turning(properties) {
        return unturned(state.centre, state.velocity);
    }
    let angular_velocity = state.angular_velocity(&properties.inertia);
    MotionSample { frame: properties.frame(state), centre: state.centre, velocity: state.velocity, angular_velocity }
}

#[derive(Clone, Debug)]
pub(crate) struct MovingBody<'a> {
    pub properties: &'a Properties,
    pub trajectory: Trajectory,
    /// When it was last looked at, which at first is the start of the trajectory, and what was seen.
    seen_at: f64,
    seen: MotionSample,
    limits: Limits,
    is_still: bool,
}

impl<'a> MovingBody<'a> {
    #[inline]
    pub(crate) fn new(properties: &'a Properties, trajectory: Trajectory) -> Self {
        let mut limits = trajectory.limits();
        if ignores_turning(properties) {
            (limits.angular_speed, limits.angular_acceleration) = (0.0, 0.0);
        }
        let (seen_at, seen) = (trajectory.start(), sample(properties, trajectory.initial()));
        Self { properties, seen_at, seen, limits, is_still: trajectory.is_still(), trajectory }
    }

    /// Under a steady acceleration and torque. The trajectory may end before the span does.
    #[inline]
    pub(crate) fn forced(
        properties: &'a Properties,
        span: [f64; 2],
        state: State,
        [acceleration, torque]: [Vec3; 2],
    ) -> Self {
        Self::new(properties, Trajectory::forced(span, state, &properties.inertia, acceleration, torque))
    }

    /// Finds where it is at `time`, and keeps that.
    #[inline]
    pub(crate) fn look_at(&mut self, time: f64) {
        if !self.knows(time) {
            (self.seen, self.seen_at) = (self.at(time), time);
        }
    }

    /// Where it is at `time`, which is when it was last looked at.
    #[inline]
    pub(crate) fn seen(&self, time: f64) -> &MotionSample {
        debug_assert!(self.knows(time));
        &self.seen
    }

    #[inline]
    fn knows(&self, time: f64) -> bool {
        self.is_still || time == self.seen_at
    }

    #[inline]
    pub(crate) fn is_still(&self) -> bool {
        self.is_still
    }

    /// The centre's position and velocity.
    #[inline]
    pub(crate) fn centre_at(&self, time: f64) -> (Vec3, Vec3) {
        let (moved, velocity) = self.trajectory.travel(time);
        (self.trajectory.initial().centre + moved, velocity)
    }

    /// The frame of [`Moving::at`] alone.
    #[inline]
    pub(crate) fn frame_at(&self, time: f64) -> Frame {
        if self.knows(time) {
            self.seen.frame
        } else if ignores_turning(self.properties) {
            Frame { origin: self.centre_at(time).0, ..Frame::IDENTITY }
        } else {
            self.properties.frame(&self.trajectory.at(time))
        }
    }
}

impl Shifted for MovingBody<'_> {
    fn shift(&mut self, by: Vec3) {
        self.trajectory.shift(by);
        self.seen.shift(by);
    }
}

impl Moving for MovingBody<'_> {
    #[inline]
    fn shape(&self) -> &Shape {
        &self.properties.shape
    }

    #[inline]
    fn at(&self, time: f64) -> MotionSample {
        if self.knows(time) {
            self.seen
        } else if ignores_turning(self.properties) {
            let (centre, velocity) = self.centre_at(time);
            unturned(centre, velocity)
        } else {
            sample(self.properties, &self.trajectory.at(time))
        }
    }

    #[inline]
    fn limits(&self) -> Limits {
        self.limits
    }
}

/// A moving body as far as it moves its surface. It leaves out the spin of a capsule about its own axis, which would
/// loosen every bound on one that rolls.
pub(crate) struct SurfaceMotion<'a> {
    pub body: &'a MovingBody<'a>,
    limits: Limits,
    is_spindle: bool,
}

impl<'a> SurfaceMotion<'a> {
    #[inline]
    pub(crate) fn new(body: &'a MovingBody<'a>) -> Self {
        let (trajectory, mut limits, is_spindle) = (&body.trajectory, body.limits, body.properties.is_spindle());
        if is_spindle {
            // With axis a, the rest of the angular velocity is w = L⊥/I⊥, and w′ = (τ⊥ − (L·a) w × a)/I⊥.
            let (start, momentum) = (trajectory.start(), trajectory.initial().angular_momentum);
            let (axis, inverse) = (body.frame_at(start).axis(2), body.properties.inertia.tensor().m11.recip());
            let change = trajectory.greatest_torque() * inverse;
            let gained = change * (trajectory.end() - start);
            let speed = (momentum.cross(&axis).norm() * inverse + gained).min(limits.angular_speed);
            let precession = momentum.dot(&axis).abs() * inverse + gained;
            (limits.angular_speed, limits.angular_acceleration) = (speed, change + precession * speed);
        }
        Self { body, limits, is_spindle }
    }
}

impl Moving for SurfaceMotion<'_> {
    #[inline]
    fn shape(&self) -> &Shape {
        self.body.shape()
    }

    #[inline]
    fn at(&self, time: f64) -> MotionSample {
        let mut motion = self.body.at(time);
        if self.is_spindle {
            let axis = motion.frame.axis(2);
            motion.angular_velocity -= axis * motion.angular_velocity.dot(&axis);
        }
        motion
    }

    #[inline]
    fn limits(&self) -> Limits {
        self.limits
    }
}
