//! A body's motion between two events.

use carom_geom::toi::Limits;
use carom_geom::{Quat, Vec3, rotation};

use crate::inertia::Symmetry;
use crate::series::{Series, time_to_turn};
use crate::{Inertia, State};

/// A scripted shake: a displacement of `amplitude`·sin θ and a turn of `swing`·sin θ, with θ = `phase` + `rate`·t.
#[derive(Clone, Copy, Debug)]
pub struct Wave {
    /// In metres.
    pub amplitude: Vec3,
    /// A rotation vector.
    pub swing: Vec3,
    /// In rad/s.
    pub rate: f64,
    /// At the start of the path.
    pub phase: f64,
}

impl Wave {
    /// How far sin θ has moved since the start, and its rate.
    fn at(&self, elapsed: f64) -> (f64, f64) {
        let (sine, cosine) = libm::sincos(self.phase + self.rate * elapsed);
        (sine - libm::sin(self.phase), self.rate * cosine)
    }
}

#[derive(Clone, Debug)]
enum Turning {
    /// Equal moments: the angular velocity changes steadily, if at all.
    Steady {
        rate: Vec3,
        change: Vec3,
    },
    /// A free symmetric top turns about its own axis while that turns about the angular momentum.
    Top {
        precession: Vec3,
        own: Vec3,
    },
    Series(Series),
    Wave(Box<Wave>),
}

/// Motion under a steady force and torque. The search for impacts and the motion itself both follow it.
#[derive(Clone, Debug)]
pub struct Path {
    /// When the body is in `state`.
    pub start: f64,
    /// The path holds until then.
    pub end: f64,
    /// At the start.
    pub state: State,
    /// Of the centre of mass.
    pub acceleration: Vec3,
    /// In the world frame, about the centre of mass.
    pub torque: Vec3,
    turning: Turning,
}

impl Path {
    /// A path over `span`. It ends early where the rotation has no closed form and must go in pieces.
    #[inline]
    pub fn new(span: [f64; 2], state: State, inertia: &Inertia, acceleration: Vec3, torque: Vec3) -> Self {
        let [start, mut end] = span;
        let free = torque == Vec3::zeros();
        let turning = match inertia.symmetry {
            _ if end <= start || (free && state.spin == Vec3::zeros()) => {
                Turning::Steady { rate: Vec3::zeros(), change: Vec3::zeros() }
            }
            Symmetry::Ball => {
                Turning::Steady { rate: state.spin * inertia.inverse.m11, change: torque * inertia.inverse.m11 }
            }
            Symmetry::Top(axis) if free => {
                let inverse = inertia.inverse.diagonal();
                let (along, across) = (inverse[axis], inverse[(axis + 1) % 3]);
                let own = state.orientation.inverse_transform_vector(&state.spin)[axis] * (along - across);
                Turning::Top { precession: state.spin * across, own: Vec3::ith(axis, own) }
            }
            _ => {
                let series = Series::new(&state, inertia, torque, end - start);
                if series.span < end - start {
                    end = (start + series.span).max(start.next_up());
                }
                Turning::Series(series)
            }
        };
        Self { start, end, state, acceleration, torque, turning }
    }

    /// Becomes a path of no length at `time`, with the same acceleration and torque.
    #[inline]
    pub fn pause(&mut self, time: f64, state: State) {
        (self.start, self.end, self.state) = (time, time, state);
        self.turning = Turning::Steady { rate: Vec3::zeros(), change: Vec3::zeros() };
    }

    /// Ends the path before the orientation under a torque across the spin, which is approximated, loses accuracy.
    /// That matters to any shape but a sphere.
    pub fn limit_turn(&mut self) {
        if let Turning::Steady { rate, change } = self.turning
            && rate.cross(&change) != Vec3::zeros()
        {
            self.end = self.end.min((self.start + time_to_turn(rate.norm(), change.norm())).max(self.start.next_up()));
        }
    }

    /// The path of an immovable body that shakes.
    pub fn shaken([start, end]: [f64; 2], state: State, wave: Wave) -> Self {
        let zero = Vec3::zeros();
        Self { start, end, state, acceleration: zero, torque: zero, turning: Turning::Wave(Box::new(wave)) }
    }

    /// The shake that this path follows, if it is not a parabola.
    #[inline]
    pub fn wave(&self) -> Option<&Wave> {
        if let Turning::Wave(wave) = &self.turning { Some(wave) } else { None }
    }

    /// How far the centre of mass has moved by `time`, and its velocity then.
    #[inline]
    pub fn travel(&self, time: f64) -> (Vec3, Vec3) {
        let elapsed = time - self.start;
        if let Some(wave) = self.wave() {
            let (moved, rate) = wave.at(elapsed);
            return (wave.amplitude * moved, wave.amplitude * rate);
        }
        let gained = self.acceleration * elapsed;
        ((self.state.velocity + gained / 2.0) * elapsed, self.state.velocity + gained)
    }

    /// [`State::spin`] at `time`.
    #[inline]
    pub fn spin(&self, time: f64) -> Vec3 {
        match self.wave() {
            Some(wave) => wave.swing * wave.at(time - self.start).1,
            None => self.state.spin + self.torque * (time - self.start),
        }
    }

    /// The orientation at `time`.
    #[inline]
    pub fn orientation(&self, time: f64) -> Quat {
        let (elapsed, first) = (time - self.start, self.state.orientation);
        let turned = match &self.turning {
            _ if elapsed == 0.0 => return first,
            Turning::Steady { rate, change } => {
                let mut turn = (rate + change * (elapsed / 2.0)) * elapsed;
                if turn == Vec3::zeros() {
                    return first;
                }
                // The second term of Magnus's expansion, which helps only while the turn is small.
                if turn.norm_squared() < 1.0 {
                    turn += change.cross(rate) * (elapsed * elapsed * elapsed / 12.0);
                }
                rotation(turn) * first
            }
            Turning::Top { precession, own } => rotation(precession * elapsed) * first * rotation(own * elapsed),
            Turning::Series(series) => return series.at(elapsed),
            Turning::Wave(wave) => rotation(wave.swing * wave.at(elapsed).0) * first,
        };
        renormalised(turned)
    }

    /// The whole state at `time`.
    #[inline]
    pub fn at(&self, time: f64) -> State {
        let (moved, velocity) = self.travel(time);
        State {
            centre: self.state.centre + moved,
            velocity,
            spin: self.spin(time),
            orientation: self.orientation(time),
        }
    }

    /// The integral of the angular velocity from the start to `time`, which is what a steady torque works through.
    pub fn swept_turn(&self, inertia: &Inertia, time: f64) -> Vec3 {
        let elapsed = time - self.start;
        let rate = |share: f64| {
            let when = self.start + elapsed * share;
            inertia.angular_velocity(&self.orientation(when), self.spin(when))
        };
        match &self.turning {
            Turning::Steady { rate, change } => (rate + change * (elapsed / 2.0)) * elapsed,
            Turning::Wave(wave) => wave.swing * wave.at(elapsed).0,
            // Two-point Gauss quadrature.
            _ => (rate(0.5 - 3f64.sqrt() / 6.0) + rate(0.5 + 3f64.sqrt() / 6.0)) * (elapsed / 2.0),
        }
    }

    /// Bounds that hold over the whole path.
    #[inline]
    pub fn limits(&self) -> Limits {
        let (angular_speed, angular_acceleration, shake) = match &self.turning {
            Turning::Steady { rate, change } => {
                let last = rate + change * (self.end - self.start);
                (rate.norm_squared().max(last.norm_squared()).sqrt(), change.norm(), 0.0)
            }
            Turning::Top { precession, own } => {
                let own = self.state.orientation * own;
                ((precession + own).norm(), precession.cross(&own).norm(), 0.0)
            }
            Turning::Series(series) => (series.angular_speed, series.angular_acceleration, 0.0),
            Turning::Wave(wave) => {
                let swing = wave.swing.norm() * wave.rate;
                (swing, swing * wave.rate, wave.amplitude.norm() * wave.rate * wave.rate)
            }
        };
        Limits { acceleration: self.acceleration, shake, angular_speed, angular_acceleration }
    }

    /// Moves a body through `duration` of free flight.
    #[inline(always)]
    pub fn fly(state: &mut State, inertia: &Inertia, acceleration: Vec3, duration: f64) {
        let gained = acceleration * duration;
        state.centre += (state.velocity + gained / 2.0) * duration;
        state.velocity += gained;
        match inertia.symmetry {
            _ if state.spin == Vec3::zeros() => {}
            Symmetry::Ball => {
                let turn = state.spin * (inertia.inverse.m11 * duration);
                state.orientation = renormalised(rotation(turn) * state.orientation);
            }
            _ => Self::tumble(state, inertia, duration),
        }
    }

    /// Turns a body through `duration` of free rotation, which may have to go in pieces.
    fn tumble(state: &mut State, inertia: &Inertia, duration: f64) {
        let mut time = 0.0;
        while time < duration {
            let piece = Self::new([time, duration], *state, inertia, Vec3::zeros(), Vec3::zeros());
            (state.orientation, time) = (piece.orientation(piece.end), piece.end);
        }
    }
}

/// One Newton step back to unit length.
#[inline]
fn renormalised(turn: Quat) -> Quat {
    Quat::new_unchecked(turn.into_inner() * (1.5 - turn.norm_squared() / 2.0))
}
