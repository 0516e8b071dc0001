//! The rotation of any rigid body under a steady torque, as a Taylor series of Euler's equations.

use carom_geom::{Quat, Vec3};
use nalgebra::Quaternion;

use crate::{Inertia, State};

/// The solution's nearest pole is about π/2 radians of turn away, so over this turn each term is a fifth of the last.
const TURN: f64 = 0.3;
const TERMS: usize = 24;
/// Terms below this are lost in the rounding of a unit quaternion.
const NEGLIGIBLE: f64 = 3e-17;

/// An orientation as a polynomial in time, true to rounding for `span` seconds.
#[derive(Clone, Debug)]
pub(crate) struct Series {
    /// Coefficients of powers of time over `unit`.
    terms: [Quaternion<f64>; TERMS],
    count: usize,
    unit: f64,
    pub(crate) span: f64,
    /// Upper bounds over the span.
    pub(crate) angular_speed: f64,
    pub(crate) angular_acceleration: f64,
}

/// How long a body takes to turn by [`TURN`], or somewhat less.
pub(crate) fn time_to_turn(angular_speed: f64, angular_acceleration: f64) -> f64 {
    TURN / (angular_speed + (TURN * angular_acceleration).sqrt())
}

impl Series {
    /// In the body's frame, L′ = L × ω + τ, τ′ = τ × ω and q′ = q ω / 2, which gives each term from those before it.
    pub(crate) fn new(state: &State, inertia: &Inertia, torque: Vec3, wanted: f64) -> Self {
        let local = |vector: Vec3| state.orientation.inverse_transform_vector(&vector);
        let mut spin = [Vec3::zeros(); TERMS];
        let (mut rate, mut twist) = (spin, spin);
        (spin[0], twist[0]) = (local(state.spin), local(torque));
        let (driven, turning) = (torque != Vec3::zeros(), inertia.inverse * spin[0]);
        let unit = wanted.min(time_to_turn(turning.norm(), (inertia.inverse * twist[0]).norm()));
        rate[0] = turning * unit;

        let mut terms = [Quaternion::default(); TERMS];
        terms[0] = state.orientation.into_inner();
        let (mut count, mut tail) = (1, f64::INFINITY);
        let (mut turn, mut turn_change, mut last) = (rate[0].norm(), 0.0, 1.0);
        while count < TERMS && tail > NEGLIGIBLE {
            let (mut gyroscopic, mut carried, mut real, mut imaginary) =
                (Vec3::zeros(), Vec3::zeros(), 0.0, Vec3::zeros());
            for k in 0..count {
                let w = rate[count - 1 - k];
                gyroscopic += spin[k].cross(&w);
                real -= terms[k].imag().dot(&w);
                imaginary += w * terms[k].w + terms[k].imag().cross(&w);
                if driven {
                    carried += twist[k].cross(&w);
                }
            }
            let share = 1.0 / count as f64;
            spin[count] = (gyroscopic + twist[count - 1] * unit) * share;
            twist[count] = carried * share;
            rate[count] = inertia.inverse * spin[count] * unit;
            terms[count] = Quaternion::from_parts(real, imaginary) * (share / 2.0);
            let size = rate[count].norm();
            turn += size;
            turn_change += size * count as f64;
            // Symmetry can make every other term vanish, so two in a row must be small.
            let this = size.max(terms[count].coords.amax());
            (tail, last) = (this.max(last), this);
            count += 1;
        }
        let trusted = if tail > NEGLIGIBLE { libm::pow(NEGLIGIBLE / tail, 1.0 / (TERMS - 2) as f64) } else { 1.0 };
        let (angular_speed, angular_acceleration) = (turn / unit, turn_change / unit / unit);
        Self { terms, count, unit, span: unit * trusted, angular_speed, angular_acceleration }
    }

    pub(crate) fn at(&self, elapsed: f64) -> Quat {
        let time = elapsed / self.unit;
        Quat::new_normalize(
            self.terms[..self.count].iter().rev().fold(Quaternion::default(), |sum, term| sum * time + term),
        )
    }
}
