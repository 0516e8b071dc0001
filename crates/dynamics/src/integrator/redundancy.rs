//! Where the modes of an island with redundant contacts really end.
//!
//! Such contacts can pass load among themselves. So a margin may run out while the motion goes on as it was, and a wedge
//! may let go while every margin holds. Both are told by choosing the modes anew along the substep.

use super::modes::Mode;
use super::{Island, Member, Stage, choice};
use crate::Trajectory;

/// A substep that has been integrated in the modes of its `stage`.
pub(super) struct Course<'s, 'a> {
    pub island: &'s Island<'a>,
    pub stage: &'s Stage,
    pub trajectories: &'s [Trajectory],
    pub start: f64,
    pub length: f64,
}

impl Course<'_, '_> {
    /// The share of it through which the modes last, if their first margin runs out at the share `event`.
    pub(super) fn lasting_share(&self, event: f64, probe: &mut Stage, work: &mut usize) -> f64 {
        let mut goes_on = |share: f64| self.goes_on(share, probe, work);
        let may_break = self.island.joints.iter().any(|it| it.joint.strength.is_finite());
        let mut later = [1.0, 0.5, 0.25, 0.1, 0.02].into_iter().take_while(|&it| it > 1.5 * event);
        if self.stage.solver.is_redundant()
            && !may_break
            && let Some(share) = later.find(|&it| goes_on(it))
        {
            return share;
        }
        if !self.stage.is_wedged || goes_on(event) {
            return event;
        }
        let (mut before, mut after) = (0.0, event);
        while (after - before) * self.length > self.stage.scales.grace() {
            let middle = f64::midpoint(before, after);
            *(if goes_on(middle) { &mut before } else { &mut after }) = middle;
        }
        after
    }

    /// Whether the modes that would be chosen at a share of it give the same accelerations, and rub at no new place.
    fn goes_on(&self, share: f64, probe: &mut Stage, work: &mut usize) -> bool {
        let (Self { island, stage, trajectories, .. }, time) = (self, self.start + share * self.length);
        probe.kinematics.joints.links.clone_from(&island.joints);
        probe.kinematics.place(island, time, |member| trajectories[member].at(time));
        probe.scales = stage.scales;
        let agrees = |probe: &Stage, (index, member): (usize, &Member)| {
            let (body, state) = (&probe.kinematics.bodies[index], trajectories[index].at(time));
            let ([linear, angular], [acceleration, torque]) =
                (probe.solver.change(body), trajectories[index].acceleration_and_torque(time));
            let turning = member.inertia.angular_velocity(&state.orientation, torque - member.torque) - angular;
            (acceleration - body.velocity - linear).norm() + turning.norm() * member.radius <= stage.scales.slack()
        };
        // A motor may keep the motion as it was while the friction moves to another contact, as in a slot.
        let starts_to_rub = |(old, new): (&Mode, &Mode)| {
            old.corners.is_empty() && new.chosen_loads[0] > new.slack && new.grips.iter().any(|grip| !grip.sticks)
        };
        choice::choose(island, probe, true, work).is_ok()
            && probe.is_solved
            && !stage.modes.iter().zip(&probe.modes).any(starts_to_rub)
            && island.members.iter().enumerate().all(|it| agrees(probe, it))
    }
}
