//! The tolerances that the narrow phase shares. All are relative, so no size is special.

/// The rounding error of a gap, as a fraction of the lengths that went into it. Gaps closer than this are a tie.
pub(crate) const NOISE: f64 = 4.0 * f64::EPSILON;

/// Edges at an angle whose sine is below this are parallel. Ignoring their cross product costs this fraction of their
/// length in the gap, and heeding it would make normals out of the rounding in the poses.
pub(crate) const PARALLEL: f64 = 1e-13;

/// Unit normals that differ by less than this are the same normal.
pub(crate) const SAME_NORMAL: f64 = 1e-9;

/// A rim that is tilted by less than this many radians is level. Its deepest point then races around at the least
/// motion, so its contacts stay with points fixed on the rim.
pub(crate) const LEVEL: f64 = 1e-3;
