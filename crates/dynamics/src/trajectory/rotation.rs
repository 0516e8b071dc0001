//! Rotation under a steady torque, in closed form where there is one.

use carom_geom::{Quat, Vec3, rotation};

use super::series::{Series, time_to_turn};
use crate::inertia::Symmetry;
use crate::{Inertia, State};

/// A spin whose axis swings is followed for at most this many pieces, which bounds the cost of one look at it.
const PIECES: f64 = 32.0;

#[derive(Clone, Debug)]
pub(super) enum Rotation {
    /// Equal moments: the angular velocity changes steadily, if at all. If that swings its axis, the turn is composed
    /// of pieces that last for `piece` seconds.
    Steady {
        rate: Vec3,
        change: Vec3,
        piece: f64,
    },
    /// A free symmetric top turns about its own axis while that turns about the angular momentum.
    Top {
        precession: Vec3,
        own: Vec3,
    },
    Series(Series),
}

impl Rotation {
    /// The rotation from `state` on, and for how much of `wanted` it holds.
    #[inline]
    pub(super) fn new(state: &State, inertia: &Inertia, torque: Vec3, wanted: f64) -> (Self, f64) {
        let (zero, momentum) = (Vec3::zeros(), state.angular_momentum);
        match inertia.symmetry {
            _ if wanted <= 0.0 || (torque == zero && momentum == zero) => {
                (Self::Steady { rate: zero, change: zero, piece: f64::INFINITY }, wanted)
            }
            Symmetry::Ball => {
                let (rate, change) = (momentum * inertia.inverse.m11, torque * inertia.inverse.m11);
                let swings = torque != zero && rate.cross(&change).amax() * wanted * wanted * wanted > f64::EPSILON;
                let piece = if swings { time_to_turn(rate.norm(), change.norm()) } else { f64::INFINITY };
                (Self::Steady { rate, change, piece }, wanted.min(PIECES * piece))
            }
            Symmetry::Top(axis) if torque == zero => {
                let inverse = inertia.inverse.diagonal();
                let (along, across) = (inverse[axis], inverse[(axis + 1) % 3]);
                let own = state.orientation.inverse_transform_vector(&momentum)[axis] * (along - across);
                (Self::Top { precession: momentum * across, own: Vec3::ith(axis, own) }, wanted)
            }
            _ => {
                let series = Series::new(state, inertia, torque, wanted);
                let lasts = series.span;
                (Self::Series(series), lasts)
            }
        }
    }

    #[inline]
    pub(super) fn at(&self, mut orientation: Quat, mut elapsed: f64) -> Quat {
        match *self {
            Self::Steady { mut rate, change, piece } => loop {
                // The first two terms of Magnus's expansion.
                let time = elapsed.min(piece);
                let turn = (rate + change * (time / 2.0) + change.cross(&rate) * (time * time / 12.0)) * time;
                orientation = turned(orientation, turn);
                if time == elapsed {
                    return orientation;
                }
                (rate, elapsed) = (rate + change * time, elapsed - time);
            },
            Self::Top { precession, own } => turned(orientation * rotation(own * elapsed), precession * elapsed),
            Self::Series(ref series) => series.at(elapsed),
        }
    }

    /// The greatest angular speed and angular acceleration in the first `duration`.
    #[inline]
    pub(super) fn bounds(&self, state: &State, duration: f64) -> [f64; 2] {
        match self {
            Self::Steady { rate, change, .. } => {
                [rate.norm_squared().max((rate + change * duration).norm_squared()).sqrt(), change.norm()]
            }
            Self::Top { precession, own } => {
                let own = state.orientation * own;
                [(precession + own).norm(), precession.cross(&own).norm()]
            }
            Self::Series(series) => [series.angular_speed, series.angular_acceleration],
        }
    }
}

/// Turns a state through `duration` of free rotation.
#[inline(always)]
pub(super) fn tumble(state: &mut State, inertia: &Inertia, duration: f64) {
    if inertia.is_isotropic() {
        state.orientation = turned(state.orientation, state.angular_momentum * (inertia.inverse.m11 * duration));
    } else {
        tumble_in_pieces(state, inertia, duration);
    }
}

fn tumble_in_pieces(state: &mut State, inertia: &Inertia, mut left: f64) {
    while left > 0.0 {
        let (piece, lasts) = Rotation::new(state, inertia, Vec3::zeros(), left);
        (state.orientation, left) = (piece.at(state.orientation, lasts), (left - lasts).min(left.next_down()));
    }
}

/// An orientation after a turn about an axis in the world, with one of Newton's steps back to unit length.
#[inline(always)]
pub(super) fn turned(orientation: Quat, turn: Vec3) -> Quat {
    if turn == Vec3::zeros() {
        return orientation;
    }
    let turned = (rotation(turn) * orientation).into_inner();
    Quat::new_unchecked(turned * (1.5 - turned.norm_squared() / 2.0))
}
