//! When an island sleeps: every body of it is at rest, and every contact allows it. The graph wakes it.

use carom_dynamics::joint::Link;
use carom_dynamics::{State, Wrench};

use super::overlap;
use crate::bodies::Properties;
use crate::tolerance::Tolerance;
use crate::tuning::REST_SPEED;

/// Whether a body is at rest, to the `precision` of the solver that found its motion. `acceleration` is asked for
/// the greatest of any of its points.
#[inline]
pub(crate) fn is_at_rest(
    body: &Properties,
    state: &State,
    load: Wrench,
    gravity: f64,
    precision: f64,
    acceleration: impl FnOnce() -> f64,
) -> bool {
    let speed = REST_SPEED * precision * (gravity * body.thickness).sqrt();
    state.velocity.amax() <= speed
        && body.is_slower(state, speed)
        && load == Wrench::default()
        && acceleration() <= precision * gravity
}

/// Whether a joint lets its island sleep: it holds on to nothing that moves, and any motor that would turn it is
/// stalled.
pub(crate) fn joint_allows_sleep(Link { joint, state, .. }: &Link, support_moves: bool) -> bool {
    let Some(drive) = joint.row_drive().filter(|it| it.motor.speed != 0.0 && it.motor.max_effort > 0.0) else {
        return !support_moves;
    };
    let own = state.loads.effort - state.stop * state.stop_load - drive.passive(state.position * joint.unit(), 0.0)[0];
    !support_moves && own * drive.motor.speed.signum() >= 0.999 * drive.motor.max_effort - drive.friction
}

/// Whether a contact point lets its island sleep: its support does not move, and it is no deeper than is left alone.
#[inline]
pub(crate) fn allows_sleep(gap: f64, tolerance: &Tolerance, support_moves: bool) -> bool {
    !support_moves && !overlap::is_too_deep(gap, tolerance.overlap())
}
