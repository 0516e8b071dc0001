//! The narrow phase: where two bodies touch now, and when they will next.
//!
//! A *couple* is one convex piece of each body of a pair.

mod clearance;
mod couples;
mod creases;
mod discs;
mod facets;
mod feature;
mod points;
mod rims;
mod seams;
mod time_of_impact;
mod trail;

pub(crate) use couples::{Near, couples_ahead, find_near};
pub(crate) use discs::set_feet;
pub(crate) use feature::time_on_feature;
pub(crate) use points::{Found, PointFinder, carried, carry_forces, point_of};
pub(crate) use seams::{SupportNormals, over_top, smooth_seams};
pub(crate) use time_of_impact::{Outlook, sphere_meets_plane, spheres_meet, time_of_impact};

use crate::space::Encounter;
use crate::tolerance::Tolerance;

/// The least gap of any couple, which is negative in an overlap. Beyond `range` it may be less than the truth.
pub(crate) fn least_gap(encounter: &Encounter, range: f64) -> f64 {
    find_near(encounter, 0, [f64::NEG_INFINITY, range], &mut Vec::new())
}

/// Whether two bodies overlap by more than is left alone.
pub(crate) fn overlaps(encounter: &Encounter, tolerance: &Tolerance) -> bool {
    least_gap(encounter, 0.0) < -tolerance.overlap()
}
