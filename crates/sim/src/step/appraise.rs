//! Which pairs of near bodies need a group.

use carom_geom::toi::time_to_meet;

use super::rollers::Rollers;
use crate::store::{Mode, Store};
use crate::tolerance;
use crate::touch::deepest_touch;

/// A near pair; whether it overlaps from being added so; and whether it needs a group.
#[inline(never)]
pub(super) fn appraise(
    store: &Store,
    rollers: &Rollers,
    [awake, other]: [u32; 2],
    length: f64,
    newcomers: bool,
) -> (u32, u32, bool, bool) {
    let pair = [awake.min(other), awake.max(other)];
    let overlapping = newcomers && deepest_touch(store, pair, true).is_some();
    (awake, other, overlapping, overlapping || may_collide(store, rollers, pair, length))
}

/// False only for free or rolling bodies whose bounding balls are sure to miss.
#[inline]
fn may_collide(store: &Store, rollers: &Rollers, pair: [u32; 2], length: f64) -> bool {
    let [a, b] = pair.map(|body| body as usize);
    let swerve = match (store.modes[a], store.modes[b], pair.map(|body| rollers.of(body))) {
        (Mode::Free, Mode::Free, _) => 0.0,
        (_, _, [Some(a), Some(b)]) => a.swerve + b.swerve,
        (Mode::Free, _, [_, Some(roll)]) | (_, Mode::Free, [Some(roll), _]) => roll.swerve + store.gravity.norm(),
        (Mode::Asleep, _, [_, Some(roll)]) | (_, Mode::Asleep, [Some(roll), _]) => roll.swerve,
        _ => return true,
    };
    let (form_a, form_b, a, b) = (&store.forms[a], &store.forms[b], &store.states[a], &store.states[b]);
    let room = tolerance::margin(form_a.thickness, a.centre.amax()) + swerve * length * length / 2.0;
    let (offset, distance) = (b.centre - a.centre, form_a.radius + form_b.radius + room);
    offset.norm_squared() <= distance * distance
        || time_to_meet(offset, b.velocity - a.velocity, distance).is_some_and(|time| time <= length)
}
