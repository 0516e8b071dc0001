//! Bounce or rest. A point rebounds unless its next hop would be negligible, so there is no threshold of speed, and
//! slow balls still bounce.

use carom_dynamics::Surface;
use carom_geom::toi::STILL;

use crate::bodies::{Accuracy, Store};
use crate::tolerance::Tolerance;
use crate::tuning::{CAPTURE, TOUCH};

/// The parting speed whose hop is negligible, under the `closing` acceleration that would bring the point back.
///
/// That is a hop of half the slop. A scheduler that looks only every `blind_time` seconds also misses any hop that
/// rises for less time than that.
#[inline]
pub(crate) fn rest_speed(closing: f64, tolerance: &Tolerance, blind_time: f64) -> f64 {
    let closing = closing.max(0.0);
    (closing * tolerance.slop).sqrt().max(closing * blind_time)
}

/// Whether a lasting contact that is `pressed` with this acceleration meets a blow as a rigid support. Without
/// gravity, rounding alone presses bodies that move at some `speed`.
#[inline]
pub(crate) fn is_support(store: &Store, pressed: f64, speed: f64, tolerance: &Tolerance) -> bool {
    pressed > store.accuracy.substep_error * store.gravity.amax() + TOUCH * speed * speed / tolerance.size
}

/// Whether quick rebounds at `speed` may be a collapse. Friction can wear down elastic ones too, but those count only
/// once they have a negligible share of the energy of bodies that move at `top_speed`.
#[inline]
pub(crate) fn may_collapse(accuracy: &Accuracy, surface: &Surface, speed: f64, top_speed: f64) -> bool {
    let is_rough = surface.friction > 0.0 || surface.rolling_friction > 0.0;
    surface.restitution < 1.0 || (is_rough && speed * speed < accuracy.substep_error * top_speed * top_speed)
}

/// The acceleration that must be closing a pair which has parted at `speed` once in each `interval`. Counting it ends
/// an inelastic collapse.
#[inline]
pub(crate) fn chatter_acceleration(speed: f64, interval: f64) -> f64 {
    2.0 * speed.abs() / interval
}

/// The speed at which a lasting contact may open or close through the integrator's error alone. `speed` is that of its
/// bodies.
#[inline]
pub(crate) fn creep_speed(accuracy: &Accuracy, speed: f64, gravity: f64, size: f64) -> f64 {
    3.0 * accuracy.substep_error * (speed + (gravity * size).sqrt())
}

/// The greatest parting speed at which a point lasts. A faster one makes its hop, however low, and lands again.
/// `speed` is that of its bodies.
#[inline]
pub(crate) fn lasting_speed(rest_speed: f64, creep_speed: f64, speed: f64) -> f64 {
    // The last term is above the search's own threshold, so that whatever is let go is seen to open.
    (CAPTURE * rest_speed).max(creep_speed).max(10.0 * STILL * speed)
}

/// The share of the energy that a point loses by stopping at once from `speed`, which the impact law would have left
/// it for longer than its bodies take to fall their own size.
///
/// Bounces that keep the share e of their speed end after 2 e u / g (1 − e), and their speed falls evenly until then.
#[inline]
pub(crate) fn unlawful_share(restitution: f64, speed: f64, gravity: f64, size: f64) -> f64 {
    if restitution * restitution * speed * speed <= (1.0 - restitution) * (1.0 - restitution) * gravity * size / 2.0 {
        return 0.0;
    }
    let left = restitution - (1.0 - restitution) * (gravity * size / 2.0).sqrt() / speed;
    left * left
}
