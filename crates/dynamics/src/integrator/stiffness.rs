//! How far a mechanism's joints give way.
//!
//! Rows that are redundant, or nearly so, give way a little. A loop that passes a dead point must give way far more and
//! coast, or drift would bend its path onto its other branch. But a loop that stands in such a pose would creep under
//! its load, and so would a chain under a great mass ratio. Those are stiffened until they hold.

use super::{Island, Stage};
use crate::constraint::{Constraints, UNBOUNDED};
use crate::tuning::{STANDING, STIFFENING};

/// Makes the rows of a stage that has been solved stiffer, if its joints give way needlessly. Returns whether it did.
#[inline]
pub(super) fn stiffen(stage: &mut Stage, island: &Island) -> bool {
    let Stage { kinematics, modes, scales, solver, stiffenings, .. } = stage;
    let joints = &kinematics.joints;
    // Redundant contacts disagree by their drift however stiff they are.
    let may_creep = island.manifolds.is_empty() || joints.links.iter().any(|link| link.loop_mass > 0.0);
    if !(solver.is_redundant() && may_creep && *stiffenings < STIFFENING.1) {
        return false;
    }
    let first = modes.iter().filter(|mode| !mode.corners.is_empty()).count();
    let give_of = |joint: usize| {
        let held = solver.parts[0].scalars(first + joint).iter().enumerate().filter(|it| it.1.bounds == UNBOUNDED);
        held.fold(0f64, |most, (row, _)| most.max(solver.velocity(first + joint, row).abs()))
    };
    let give = (0..joints.links.len()).map(give_of).fold(0.0, f64::max);
    let is_passing = || {
        joints.between_bodies().any(|(joint, link, placed)| {
            let [a, b] = link.ends.map(|place| kinematics.motions[place].angular_velocity);
            let arm = link.joint.anchors.iter().fold(link.joint.lever, |most, it| most.max(it.norm()));
            let centripetal = (b - a).norm_squared() * arm + placed.coordinate.speed * placed.coordinate.speed / arm;
            link.loop_mass > 0.0 && centripetal > STANDING * give && give_of(joint) > STANDING * give
        })
    };
    let creeps = give > 0.01 * scales.tolerance * scales.acceleration && !is_passing();
    *stiffenings += u8::from(creeps);
    creeps
}

/// Gives rows the stiffness that a stage has come to.
#[inline]
pub(super) fn apply(constraints: &mut Constraints, stiffenings: u8) {
    for _ in 0..stiffenings {
        constraints.placements.iter_mut().for_each(|it| it.softness /= STIFFENING.0);
    }
}
