//! Moving bodies without giving them speed. The "velocities" of the movers here are displacements.

use carom_dynamics::State;
use carom_dynamics::solver::Mover;
use carom_geom::rotation;

use crate::form::Form;

/// The most that a body moves at once, in thicknesses, and turns, in radians, so that it crosses no wall.
const STRIDE: f64 = 0.4;

/// The share of their displacements that takes none of these bodies farther than a stride.
pub(crate) fn allowed_share<'a>(moves: impl Iterator<Item = (&'a Form, &'a Mover)>) -> f64 {
    let strides = moves
        .map(|(form, mover)| (mover.velocity.norm() + mover.angular_velocity.norm() * form.radius) / form.thickness);
    (STRIDE / strides.fold(0.0, f64::max)).min(1.0)
}

#[inline]
pub(crate) fn displaced(form: &Form, state: &State, mover: &Mover, share: f64) -> State {
    let turn = rotation(mover.angular_velocity * share);
    // The spin turns with the body, which keeps its energy.
    let spin = if form.inertia.is_isotropic() { state.spin } else { turn * state.spin };
    State { centre: state.centre + mover.velocity * share, orientation: turn * state.orientation, spin, ..*state }
}
