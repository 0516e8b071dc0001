//! The rotation of any rigid body under a steady torque, as a Taylor series of Euler's equations.

use arrayvec::ArrayVec;
use carom_geom::{Quat, Vec3};
use nalgebra::Quaternion;

use crate::tuning::SERIES_TURN;
use crate::{Inertia, State};

const TERMS: usize = 24;
/// Terms below this are lost in the rounding of a unit quaternion.
const NEGLIGIBLE: f64 = 3e-17;

/// An orientation as a polynomial in time, true to rounding for `span` seconds.
#[derive(Clone, Debug)]
pub(super) struct Series {
    /// Coefficients of powers of time over `unit`.
    terms: Box<[Quaternion<f64>]>,
    unit: f64,
    pub(super) span: f64,
    /// Upper bounds over the span.
    pub(super) angular_speed: f64,
    pub(super) angular_acceleration: f64,
}

/// How long a body takes to turn by [`SERIES_TURN`], or somewhat less.
pub(super) fn time_to_turn(angular_speed: f64, angular_acceleration: f64) -> f64 {
    SERIES_TURN / (angular_speed + (SERIES_TURN * angular_acceleration).sqrt())
}

/// One power of time: of the orientation, and then in the body's frame of the angular momentum and the torque.
type Term = [f64; 10];

impl Series {
    #[inline]
    pub(super) fn new(state: &State, inertia: &Inertia, torque: Vec3, wanted: f64) -> Self {
        if torque == Vec3::zeros() {
            Self::expand::<8>(state, inertia, torque, wanted)
        } else {
            Self::expand::<10>(state, inertia, torque, wanted)
        }
    }

    /// In the body's frame, L′ = L × ω + τ, τ′ = τ × ω and q′ = q ω / 2, which gives each term from those before it.
    /// Only the first `USED` entries of a term are not zero.
    fn expand<const USED: usize>(state: &State, inertia: &Inertia, torque: Vec3, wanted: f64) -> Self {
        let local = |vector: Vec3| state.orientation.inverse_transform_vector(&vector);
        let (momentum, twist) = (local(state.angular_momentum), if USED > 8 { local(torque) } else { torque });
        let speed = (inertia.inverse * momentum).norm();
        let longest = time_to_turn(speed, (inertia.inverse * twist).norm());
        let unit = wanted.min(longest);
        // No coefficient of Euler's equations is above one, so the terms shrink by the turn in a unit at least.
        let (inverse, shrinking) = (inertia.inverse * unit, SERIES_TURN * unit / longest);

        let join =
            |pose: [f64; 4], l: Vec3, t: Vec3| [pose[0], pose[1], pose[2], pose[3], l.x, l.y, l.z, t.x, t.y, t.z];
        let (mut terms, mut rates) = (ArrayVec::<Term, TERMS>::new(), ArrayVec::<Vec3, TERMS>::new());
        terms.push(join(state.orientation.coords.into(), momentum, twist));
        rates.push(inverse * momentum);
        let (mut turn, mut turn_change, mut last, mut tail) = (speed * unit, 0.0, 1.0, f64::INFINITY);
        while !terms.is_full() && tail > NEGLIGIBLE {
            // Each entry times each part of the rate, which suits the processor's vector instructions.
            let mut sums = [[0.0; 10]; 3];
            for (term, rate) in terms.iter().zip(rates.iter().rev()) {
                for axis in 0..3 {
                    (0..USED).for_each(|entry| sums[axis][entry] += term[entry] * rate[axis]);
                }
            }
            let ([x, y, z], power) = (&sums, terms.len() as f64);
            let cross = |at: usize| Vec3::new(z[at + 1] - y[at + 2], x[at + 2] - z[at], y[at] - x[at + 1]);
            let (share, twist) = (power.recip(), Vec3::from_column_slice(&terms[terms.len() - 1][7..]));
            let (momentum, swung) = ((cross(4) + twist * unit) * share, cross(0));
            let pose = [swung.x + x[3], swung.y + y[3], swung.z + z[3], -(x[0] + y[1] + z[2])];
            let (pose, rate) = (pose.map(|it| it * (share / 2.0)), inverse * momentum);
            terms.push(join(pose, momentum, if USED > 8 { cross(7) * share } else { twist }));
            rates.push(rate);
            // The sum of the magnitudes bounds the length, and does not keep the next term waiting for a root.
            let size = rate.x.abs() + rate.y.abs() + rate.z.abs();
            (turn, turn_change) = (turn + size, turn_change + size * power);
            // Symmetry can make every other term vanish, so the one before counts too.
            let this = size + (pose[0].abs() + pose[1].abs()) + (pose[2].abs() + pose[3].abs());
            (tail, last) = ((this + last * shrinking) * shrinking, this);
        }
        let terms = terms.iter().map(|term| Quaternion::new(term[3], term[0], term[1], term[2])).collect();
        let trusted = if tail > NEGLIGIBLE { libm::pow(NEGLIGIBLE / tail, 1.0 / (TERMS - 2) as f64) } else { 1.0 };
        let (angular_speed, angular_acceleration) = (turn / unit, turn_change / unit / unit);
        Self { terms, unit, span: unit * trusted, angular_speed, angular_acceleration }
    }

    pub(super) fn at(&self, elapsed: f64) -> Quat {
        let time = elapsed / self.unit;
        Quat::new_normalize(self.terms.iter().rev().fold(Quaternion::default(), |sum, term| sum * time + term))
    }
}
