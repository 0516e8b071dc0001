//! Local minima of a function around a circle.

use smallvec::SmallVec;

use crate::Vec3;

/// The functions searched have at most a few minima, which so many samples keep apart.
const SAMPLES: usize = 16;
/// The cosine and sine of a whole turn over [`SAMPLES`].
const STEP: (f64, f64) = (0.923_879_532_511_286_7, 0.382_683_432_365_089_8);
/// A smooth function takes about eight steps, and one with a kink as many as bisection.
const MAX_STEPS: usize = 100;
/// Turning points that so many halvings do not part are within 1e-4 rad, and their gaps within 1e-8 of the radius.
const HALVINGS: u32 = 12;

/// Visits each unit spoke about a unit axis at which a function is locally least. `slope` takes a spoke and the
/// tangent there, and gives any positive multiple of the derivative. The samples begin at `first`.
pub(crate) fn minima(axis: Vec3, first: Vec3, slope: impl Fn(Vec3, Vec3) -> f64, visit: impl FnMut(Vec3)) {
    minima_between(axis, round(axis, first), true, slope, visit);
}

/// As [`minima`], but an arc is halved while the function `may_turn_twice` between its ends, so that none is missed.
pub(crate) fn all_minima(
    axis: Vec3,
    first: Vec3,
    may_turn_twice: impl Fn(Vec3, Vec3) -> bool,
    slope: impl Fn(Vec3, Vec3) -> f64,
    visit: impl FnMut(Vec3),
) {
    let mut spokes = SmallVec::new();
    for (from, to) in round(axis, first).zip(round(axis, first).skip(1).chain([first])) {
        divide([from, to], HALVINGS, &may_turn_twice, &mut spokes);
    }
    minima_between(axis, spokes.into_iter(), true, slope, visit);
}

fn round(axis: Vec3, first: Vec3) -> impl Iterator<Item = Vec3> {
    std::iter::successors(Some(first), move |spoke| Some(spoke * STEP.0 + axis.cross(spoke) * STEP.1)).take(SAMPLES)
}

/// Adds the spoke at which each part of an arc begins.
fn divide(
    [from, to]: [Vec3; 2],
    halvings: u32,
    is_crowded: &impl Fn(Vec3, Vec3) -> bool,
    spokes: &mut SmallVec<[Vec3; 2 * SAMPLES]>,
) {
    if halvings == 0 || !is_crowded(from, to) {
        return spokes.push(from);
    }
    let middle = (from + to).normalize();
    [[from, middle], [middle, to]].into_iter().for_each(|arc| divide(arc, halvings - 1, is_crowded, spokes));
}

/// As [`minima`], with samples four times as close, on the half turn about `middle`. It finds a shallow one beside a
/// deep one, and parts two that nearly merge.
pub(crate) fn minima_near(axis: Vec3, middle: Vec3, slope: impl Fn(Vec3, Vec3) -> f64, visit: impl FnMut(Vec3)) {
    let at = |index: usize| {
        let half_tangent = (index as f64 + 0.5) / SAMPLES as f64 - 1.0;
        (middle * (1.0 - half_tangent * half_tangent) + axis.cross(&middle) * (2.0 * half_tangent)).normalize()
    };
    minima_between(axis, (0..2 * SAMPLES).map(at), false, slope, visit);
}

/// Looks between each of the spokes and the next, and from the last to the first if they `go_round`.
#[inline]
fn minima_between(
    axis: Vec3,
    spokes: impl Iterator<Item = Vec3>,
    go_round: bool,
    slope: impl Fn(Vec3, Vec3) -> f64,
    mut visit: impl FnMut(Vec3),
) {
    let sample = |spoke: Vec3| (spoke, slope(spoke, axis.cross(&spoke)));
    let mut samples = spokes.map(sample);
    let Some(mut before) = samples.next() else { return };
    for after in samples.chain(go_round.then_some(before)) {
        if before.1 < 0.0 && after.1 >= 0.0 {
            visit(rising_root(sample, before, after));
        }
        before = after;
    }
}

/// The Illinois variant of false position, between spokes at which the slope is negative and is not.
fn rising_root(sample: impl Fn(Vec3) -> (Vec3, f64), mut falling: (Vec3, f64), mut rising: (Vec3, f64)) -> Vec3 {
    let mut was_falling = None;
    for _ in 0..MAX_STEPS {
        if rising.1 == 0.0 || (rising.0 - falling.0).amax() <= 4.0 * f64::EPSILON {
            break;
        }
        let middle = sample(falling.0.lerp(&rising.0, falling.1 / (falling.1 - rising.1)).normalize());
        let is_falling = middle.1 < 0.0;
        let (moved, kept) = if is_falling { (&mut falling, &mut rising) } else { (&mut rising, &mut falling) };
        if (std::mem::replace(moved, middle).0 - middle.0).amax() <= f64::EPSILON {
            return middle.0;
        }
        if was_falling.replace(is_falling) == Some(is_falling) {
            kept.1 /= 2.0;
        }
    }
    rising.0.normalize()
}
