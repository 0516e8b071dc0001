//! How freely a slow slip can swing round, in an island whose joints guide it.
//!
//! The friction of a slow slip is made to lead it, or the stages would overshoot. That is harmless where the friction
//! itself sets the direction. Where joints set it, the lead would be an error that no estimate sees.

use super::drift::hold;
use super::forces::{creep, footprint_of};
use super::{Island, Stage};
use crate::solver::{Goal, Solver};

/// Sets the freedom of each slip that is slow, and returns the work.
pub(super) fn measure(island: &Island, stage: &mut Stage, solver: &mut Solver) -> usize {
    let is_slow = |stage: &Stage, number: usize, cone: usize| {
        let (manifold, mode) = (&island.manifolds[number], &stage.modes[number]);
        let (grip, normal) = (&mode.grips[cone], stage.kinematics.points[manifold.points.start].normal);
        let speed = mode.slip_of(grip.friction, mode.slip, normal, manifold.size).norm();
        !grip.sticks && creep(manifold, (mode, grip), speed, (stage.scales.length, &stage.scales)).0 > 0.0
    };
    let mut work = 0;
    for (number, manifold) in island.manifolds.iter().enumerate().filter(|_| !island.joints.is_empty()) {
        for cone in 0..stage.modes[number].grips.len() {
            if !is_slow(stage, number, cone) {
                continue;
            }
            if work == 0 {
                hold(island, stage, &stage.kinematics.bodies, solver);
                let Some(factoring) = solver.solve_smooth(Goal::new(0.0, stage.scales.work), false) else { return 0 };
                work = factoring;
            }
            let (contact, mode) = (stage.kinematics.contact(island, manifold), &mut stage.modes[number]);
            let (footprint, grip) = (footprint_of(&contact, mode), mode.grips[cone]);
            let along = mode.motion_along(grip.friction, grip.way, footprint.normal, footprint.centre - contact.origin);
            let across = footprint.axes(grip.friction, along, manifold.size).wrenches.into_iter().skip(1);
            mode.grips[cone].freedom =
                across.map(|wrench| solver.freedom(contact.bodies, footprint.centre, wrench)).fold(0.0, f64::max);
            work += 2 * solver.rows();
        }
    }
    work
}
