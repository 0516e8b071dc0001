//! How far a mechanism's joints give way.
//!
//! Rows that are redundant, or nearly so, give way a little. A loop that passes a dead point must give way far more and
//! coast, or drift would bend its path onto its other branch. But a loop that stays near such a pose would creep under
//! its load or lose energy, and so would a chain under a great mass ratio. So rows that give way are stiffened until
//! they hold, and a loop coasts only if its path then bends too sharply to be followed, and giving way mends that.

use super::kinematics::Kinematics;
use super::{Island, Stage};
use crate::constraint::{Constraints, UNBOUNDED};
use crate::joint::{Link, Placed};
use crate::solver::{Goal, Solver};
use crate::tuning::{BLOCKED, SHARP_BEND, STANDING, STIFFENING};

/// How much stiffer the rows of a substep have been made.
#[derive(Clone, Copy, Debug, Default)]
pub(super) struct Stiffness {
    rounds: u8,
    /// The acceleration at which the joints gave way before the first round.
    first_give: f64,
    is_final: bool,
    /// If it is a loop that moves where it gives way, the rate of that in rad/s, or else zero.
    pace: f64,
    /// See [`is_blocked`].
    is_blocked: bool,
}

impl Stiffness {
    pub(super) const COASTING: Self = Self { rounds: 0, first_give: 0.0, is_final: true, pace: 0.0, is_blocked: false };

    /// Whether a moving loop's stiff rows may be why an attempt has made this `error`, and only substeps of this `length`
    /// keep within the `tolerance`.
    pub(super) fn may_coast(&self, length: f64, error: f64, tolerance: f64) -> bool {
        let (most_turn, least_error) = (SHARP_BEND.0 * tolerance.sqrt().sqrt(), SHARP_BEND.1);
        self.is_raised() && self.pace > 0.0 && length * self.pace < most_turn && error > least_error
    }

    pub(super) fn is_raised(&self) -> bool {
        self.rounds > 0
    }

    /// The same stiffness, for a loop that must not coast.
    pub(super) fn for_good(self) -> Self {
        Self { is_final: true, pace: 0.0, ..self }
    }
}

/// Makes the rows of a stage that has been solved stiffer, if its joints give way needlessly. Returns whether the stage
/// must be solved again.
#[inline]
pub(super) fn stiffen(stage: &mut Stage, island: &Island, spare: &mut Solver) -> bool {
    let Stage { kinematics, modes, scales, solver, stiffness, .. } = stage;
    let joints = &kinematics.joints;
    // Redundant contacts disagree by their drift however stiff they are.
    let may_creep = island.manifolds.is_empty() || joints.links.iter().any(Link::gives_way);
    if stiffness.is_final || !(solver.is_redundant() && may_creep) {
        return false;
    }
    let first = modes.iter().filter(|mode| !mode.corners.is_empty()).count();
    let give_of = |joint: usize| {
        let held = solver.parts[0].scalars(first + joint).iter().enumerate().filter(|it| it.1.bounds == UNBOUNDED);
        held.fold(0f64, |most, (row, _)| most.max(solver.velocity(first + joint, row).abs()))
    };
    let give = (0..joints.links.len()).map(give_of).fold(0.0, f64::max);
    if stiffness.rounds == STIFFENING.1 {
        // Redundant joints that disagree give way however stiff they are, and stiff rows would only magnify rounding.
        let is_futile = give > stiffness.first_give / 2.0 && !stiffness.is_blocked;
        (stiffness.is_final, stiffness.rounds) = (true, if is_futile { 0 } else { stiffness.rounds });
        return is_futile;
    }
    let pace = || {
        let paces = joints.between_bodies().filter_map(|(joint, link, placed)| {
            let [a, b] = link.ends.map(|place| kinematics.motions[place].angular_velocity);
            let arm = link.joint.anchors.iter().fold(link.joint.lever, |most, it| most.max(it.norm()));
            let centripetal = (b - a).norm_squared() * arm + placed.coordinate.speed * placed.coordinate.speed / arm;
            (link.loop_mass > 0.0 && centripetal.min(give_of(joint)) > STANDING * give).then_some(centripetal / arm)
        });
        paces.fold(0.0, f64::max).sqrt()
    };
    let creeps = give > 0.01 * scales.tolerance * scales.acceleration;
    if stiffness.rounds == 0 {
        let pace = if creeps && !joints.is_stretched() { pace() } else { 0.0 };
        let is_blocked = pace > 0.0 && is_blocked(kinematics, island, (give, scales.work), spare);
        *stiffness =
            Stiffness { first_give: give, pace: if is_blocked { 0.0 } else { pace }, is_blocked, ..*stiffness };
    }
    stiffness.rounds += u8::from(creeps);
    creeps
}

/// Whether a loop's joints, which `give` way at this acceleration, would do so under no load at all. Its motion then
/// keeps them only to first order, as across three pins in a line. No branch leads on, so it must stop and not coast.
fn is_blocked(kinematics: &Kinematics, island: &Island, (give, work): (f64, usize), solver: &mut Solver) -> bool {
    let joints = &kinematics.joints;
    let least = BLOCKED * joints.placed.iter().flat_map(Placed::locked).fold(0f64, |most, it| most.max(it.bias.abs()));
    if give <= least {
        return false;
    }
    let mut bodies = kinematics.bodies.clone();
    bodies[..island.members.len()].iter_mut().for_each(|it| (it.velocity, it.angular_velocity) = Default::default());
    let (constraints, sides) =
        (solver.restart(island.members.len()), |joint: usize| joints.links[joint].ends.map(|it| &bodies[it]));
    for index in 0..joints.links.len() {
        joints.add_block(index, constraints, sides, |_, _| (), |axis, _| [axis.bias, 0.0]);
    }
    solver.solve_smooth(Goal::new(0.0, work), false).is_some() && solver.greatest_velocity() > least
}

/// Gives rows the stiffness that a stage has come to.
#[inline]
pub(super) fn apply(constraints: &mut Constraints, stiffness: &Stiffness) {
    for _ in 0..stiffness.rounds {
        constraints.placements.iter_mut().for_each(|it| it.softness /= STIFFENING.0);
    }
}
