//! The engine's lengths and angles of indifference. Lengths are shares of a pair's size: the thickness of its
//! thinner dynamic body, which for a sphere is the radius.

use crate::form::Form;

/// A gap this small is zero. Larger, and impacts come early; smaller, and searches take more samples.
const TOUCH: f64 = 1e-10;
/// At an impact, points within this gap take part too. Larger, and a cradle with gaps acts as one without; smaller,
/// and the rounding of many flat impacts splits the next into a clatter.
const TOGETHER: f64 = 1e-8;
/// Coordinates are rounded to this share of their size, with room for a few operations.
const ROUNDING: f64 = 8.0 * f64::EPSILON;
/// How far a lasting contact may drift open or shut. Larger, and overlaps show; smaller, and substeps multiply.
const SLOP: f64 = 1e-4;
/// A hop lower than this share of the slop is no bounce. Below one, so that it stays within the slop.
pub(crate) const HOP: f64 = 0.5;
/// An overlap deeper than this share of the slop is removed.
pub(crate) const DRIFT: f64 = 0.25;
/// A gap below this share of the slop is held as it is. Closing it would set redundant points rocking.
pub(crate) const HOVER: f64 = 1e-2;
/// A held contact that would drift by less than this share of the slop in a slice is left to the held forces.
pub(crate) const CREEP: f64 = 1e-3;
/// Forces found for less than this share of a slice would be mostly rounding.
pub(crate) const SHORTEST: f64 = 1e-3;
/// A lasting contact has left its feature when it is this many slops beyond it.
pub(crate) const OFF_FEATURE: f64 = 10.0;
/// The fallback lets no pair sink deeper than this many slops: a tenth of the size, and far from tunnelling.
pub(crate) const DEEPEST: f64 = 1000.0;
/// The radians that a contact may turn under one held force. The energy error of a substep goes as its cube.
pub(crate) const TURN: f64 = 0.08;
/// An island is in equilibrium when its accelerations are below this share of gravity, and its speeds below this
/// share of what gravity gives in a step. Smaller, and the solver's own error keeps it awake.
pub(crate) const EQUILIBRIUM: f64 = 1e-6;
/// The same for the fallback, whose solver stops sooner.
pub(crate) const ROUGH_EQUILIBRIUM: f64 = 1e-4;

/// One pair's lengths, in metres.
#[derive(Clone, Copy, Debug)]
pub(crate) struct Tolerance {
    pub touch: f64,
    pub together: f64,
    pub slop: f64,
}

impl Tolerance {
    /// For two bodies whose coordinates are about as large as `distance`.
    #[inline]
    pub(crate) fn of(a: &Form, b: &Form, distance: f64) -> Self {
        Self::sized(size(a, b), [a.radius, b.radius], distance)
    }

    /// The same, from the pair's [`size`] and the bodies' radii.
    #[inline]
    pub(crate) fn sized(size: f64, [a, b]: [f64; 2], distance: f64) -> Self {
        let extent = |radius: f64| if radius.is_finite() { radius } else { 0.0 };
        let touch = (TOUCH * size).max(ROUNDING * (distance + extent(a) + extent(b)));
        Self { touch, together: (TOGETHER * size).max(2.0 * touch), slop: (SLOP * size).max(16.0 * touch) }
    }
}

#[inline]
pub(crate) fn size(a: &Form, b: &Form) -> f64 {
    match (a.is_dynamic(), b.is_dynamic()) {
        (true, false) => a.thickness,
        (false, true) => b.thickness,
        _ => a.thickness.min(b.thickness),
    }
}

/// The room around a dynamic body within which anything may count as touching it.
#[inline]
pub(crate) fn margin(thickness: f64, distance: f64) -> f64 {
    2.0 * SLOP * thickness + 64.0 * ROUNDING * distance
}
