//! Where two walls are nearest. Neither can be dynamic, so only queries ask this.

use super::touches::plain;
use super::wall::{Profile, Wall};
use crate::circle::minima;
use crate::{Contact, Vec3};

/// The circles of the second wall that are tried first.
const PARALLELS: usize = 32;
/// Golden sections that then close in on the best of them, to rounding.
const SECTIONS: usize = 72;

/// Its points are measured from the origin of `a`. Walls that cross have a gap of zero.
pub(super) fn nearest(a: &Wall, b: &Wall) -> Contact {
    let (offset, axis) = (b.frame.origin - a.frame.origin, b.frame.axis(2));
    let on_parallel = |share: f64| {
        let (radius, height) = parallel(b.profile, share);
        let at = |spoke: Vec3| offset + axis * height + spoke * radius;
        let mut best = at(b.frame.axis(0));
        minima(
            axis,
            b.frame.axis(0),
            |spoke, tangent| a.distance(at(spoke)).1.dot(&tangent),
            |spoke| {
                best = if a.distance(at(spoke)).0 < a.distance(best).0 { at(spoke) } else { best };
            },
        );
        (a.distance(best).0, share, best)
    };
    let nearer = |x: (f64, f64, Vec3), y: (f64, f64, Vec3)| if y.0 < x.0 { y } else { x };
    let step = 1.0 / PARALLELS as f64;
    let mut best = (1..=PARALLELS).map(|index| on_parallel(index as f64 * step)).fold(on_parallel(0.0), nearer);
    let (mut low, mut high) = ((best.1 - step).max(0.0), (best.1 + step).min(1.0));
    for _ in 0..SECTIONS {
        let far = if high - best.1 > best.1 - low { high } else { low };
        let trial = on_parallel(best.1 + 0.381_966 * (far - best.1));
        let beaten = if trial.0 < best.0 { std::mem::replace(&mut best, trial) } else { trial };
        *(if beaten.1 < best.1 { &mut low } else { &mut high }) = beaten.1;
    }
    let (gap, normal) = a.distance(best.2);
    plain(best.2 - normal * gap, normal, gap)
}

/// The radius and the height of the circle at a share of the way up.
fn parallel(profile: Profile, share: f64) -> (f64, f64) {
    let on_sphere = |radius: f64, turns: f64| {
        let (sin, cos) = libm::sincos(turns * share * std::f64::consts::TAU);
        (radius * sin, -radius * cos)
    };
    match profile {
        Profile::Sphere { radius } => on_sphere(radius, 0.5),
        Profile::Bowl { radius } => on_sphere(radius, 0.25),
        Profile::Side { radii: [bottom, top], half_length, .. } => {
            (bottom + (top - bottom) * share, (2.0 * share - 1.0) * half_length)
        }
    }
}
