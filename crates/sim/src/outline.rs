//! A flight as far as it moves the body's surface.

use carom_geom::Shape;
use carom_geom::toi::{Limits, Moment, Moving};

use crate::flight::Flight;

/// Leaves out the spin of a capsule about its own axis, which would loosen every bound on one that rolls.
pub(crate) struct Outline<'a> {
    pub flight: &'a Flight<'a>,
    limits: Limits,
    untwisted: bool,
}

impl<'a> Outline<'a> {
    #[inline]
    pub(crate) fn new(flight: &'a Flight<'a>) -> Self {
        let (path, mut limits, untwisted) = (&flight.path, flight.limits(), flight.form.is_spindle());
        if untwisted {
            // With axis a, the rest of the angular velocity is w = L⊥/I⊥, and w′ = (τ⊥ − (L·a) w × a)/I⊥.
            let (axis, spin) = (flight.at(path.start).frame.axis(2), path.state.spin);
            let (inverse, duration) = (flight.form.inertia.tensor().m11.recip(), path.end - path.start);
            let change = path.torque.norm() * inverse;
            let speed = (spin.cross(&axis).norm() * inverse + change * duration).min(limits.angular_speed);
            let precession = spin.dot(&axis).abs() * inverse + change * duration;
            (limits.angular_speed, limits.angular_acceleration) = (speed, change + precession * speed);
        }
        Self { flight, limits, untwisted }
    }
}

impl Moving for Outline<'_> {
    #[inline]
    fn shape(&self) -> &Shape {
        self.flight.shape()
    }

    #[inline]
    fn at(&self, time: f64) -> Moment {
        let mut moment = self.flight.at(time);
        if self.untwisted {
            let axis = moment.frame.axis(2);
            moment.angular_velocity -= axis * moment.angular_velocity.dot(&axis);
        }
        moment
    }

    #[inline]
    fn limits(&self) -> Limits {
        self.limits
    }
}
