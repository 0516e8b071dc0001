//! A shape on a path: what the search for impacts follows.

use carom_dynamics::{Path, State};
use carom_geom::toi::{Limits, Moment, Moving};
use carom_geom::{Frame, Shape, Vec3};

use crate::broad::Ball;
use crate::form::Form;

#[derive(Clone, Debug)]
pub(crate) struct Flight<'a> {
    pub form: &'a Form,
    pub path: Path,
    /// When it was last looked at, which at first is the start of the path, and what was seen.
    seen_at: f64,
    seen: Moment,
    limits: Limits,
    still: bool,
}

/// A dynamic sphere's turning is left out, since it moves no surface.
#[inline]
fn ignores_turning(form: &Form) -> bool {
    form.round && form.is_dynamic()
}

#[inline]
fn unturned(centre: Vec3, velocity: Vec3) -> Moment {
    Moment { frame: Frame { origin: centre, ..Frame::IDENTITY }, centre, velocity, angular_velocity: Vec3::zeros() }
}

#[inline]
pub(crate) fn moment_of(form: &Form, state: &State) -> Moment {
    if ignores_turning(form) {
        return unturned(state.centre, state.velocity);
    }
    let angular_velocity = state.angular_velocity(&form.inertia);
    Moment { frame: form.frame(state), centre: state.centre, velocity: state.velocity, angular_velocity }
}

impl<'a> Flight<'a> {
    #[inline]
    pub(crate) fn new(form: &'a Form, path: Path) -> Self {
        let (state, zero) = (&path.state, Vec3::zeros());
        let limits = if ignores_turning(form) {
            Limits { acceleration: path.acceleration, ..Limits::default() }
        } else {
            path.limits()
        };
        let still = [state.velocity, state.spin, path.acceleration, path.torque] == [zero; 4] && path.wave().is_none();
        Self { form, seen_at: path.start, seen: moment_of(form, state), limits, still, path }
    }

    /// Under a steady acceleration and torque. The path may end before the span does.
    #[inline]
    pub(crate) fn launch(form: &'a Form, span: [f64; 2], state: State, acceleration: Vec3, torque: Vec3) -> Self {
        let mut path = Path::new(span, state, &form.inertia, acceleration, torque);
        if !form.round {
            path.limit_turn();
        }
        Self::new(form, path)
    }

    /// Stops in `state` at `time`, with no path ahead. It keeps the acceleration that it had.
    #[inline]
    pub(crate) fn pause(&mut self, time: f64, state: State) {
        self.path.pause(time, state);
        (self.seen_at, self.seen, self.still) = (time, moment_of(self.form, &state), false);
    }

    /// Finds where it is at `time`, and keeps that.
    #[inline]
    pub(crate) fn look_at(&mut self, time: f64) {
        if !self.knows(time) {
            (self.seen, self.seen_at) = (self.at(time), time);
        }
    }

    /// Where it is at `time`, when it was last looked at, launched or paused.
    #[inline]
    pub(crate) fn seen(&self, time: f64) -> &Moment {
        debug_assert!(self.knows(time));
        &self.seen
    }

    #[inline]
    fn knows(&self, time: f64) -> bool {
        self.still || time == self.seen_at
    }

    #[inline]
    pub(crate) fn is_still(&self) -> bool {
        self.still
    }

    /// The centre's position and velocity.
    #[inline]
    pub(crate) fn centre_at(&self, time: f64) -> (Vec3, Vec3) {
        let (moved, velocity) = self.path.travel(time);
        (self.path.state.centre + moved, velocity)
    }

    /// The frame of [`Moving::at`] alone.
    #[inline]
    pub(crate) fn frame_at(&self, time: f64) -> Frame {
        if self.knows(time) {
            self.seen.frame
        } else if ignores_turning(self.form) {
            Frame { origin: self.centre_at(time).0, ..Frame::IDENTITY }
        } else {
            self.form.frame(&self.path.at(time))
        }
    }

    /// Holds a dynamic body from the start of its path until `end`.
    #[inline]
    pub(crate) fn sweep(&self, end: f64) -> Ball {
        let (path, size) = (&self.path, [self.form.radius, self.form.thickness]);
        Ball::around_parabola(size, path.state.centre, path.travel(end).0, path.acceleration, end - path.start)
    }
}

impl Moving for Flight<'_> {
    #[inline]
    fn shape(&self) -> &Shape {
        &self.form.shape
    }

    #[inline]
    fn at(&self, time: f64) -> Moment {
        if self.knows(time) {
            self.seen
        } else if ignores_turning(self.form) {
            let (centre, velocity) = self.centre_at(time);
            unturned(centre, velocity)
        } else {
            moment_of(self.form, &self.path.at(time))
        }
    }

    #[inline]
    fn limits(&self) -> Limits {
        self.limits
    }
}
