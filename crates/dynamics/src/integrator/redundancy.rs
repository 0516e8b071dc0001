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
        let Self { island, stage, .. } = self;
        let may_break = island.joints.iter().any(|it| it.joint.strength.is_finite());
        let mut later = [1.0, 0.5, 0.25, 0.1, 0.02].into_iter().take_while(|&it| it > 1.5 * event);
        if stage.solver.is_redundant()
            && !may_break
            && let Some(share) = later.find(|&it| self.choose_at(it, probe, work) && self.goes_on(it, probe))
        {
            return share;
        }
        let mut has_let_go = |share: f64| {
            self.choose_at(share, probe, work)
                && stage.wedges(island).any(|it| probe.modes[it].grips.first().is_none_or(|grip| !grip.sticks))
        };
        if stage.wedges(island).next().is_none() || !has_let_go(event) {
            return event;
        }
        let (mut before, mut after) = (0.0, event);
        while (after - before) * self.length > stage.scales.grace() {
            let middle = f64::midpoint(before, after);
            *(if has_let_go(middle) { &mut after } else { &mut before }) = middle;
        }
        after
    }

    /// Gives the probe the modes that would be chosen at a share of it, and returns whether there are any.
    fn choose_at(&self, share: f64, probe: &mut Stage, work: &mut usize) -> bool {
        let time = self.start + share * self.length;
        probe.kinematics.joints.links.clone_from(&self.island.joints);
        probe.kinematics.place(self.island, time, |member| self.trajectories[member].at(time));
        probe.scales = self.stage.scales;
        choice::choose(self.island, probe, true, work).is_ok() && probe.is_solved
    }

    /// Whether those give the same accelerations, and rub at no new place.
    fn goes_on(&self, share: f64, probe: &Stage) -> bool {
        let (Self { island, stage, trajectories, .. }, time) = (self, self.start + share * self.length);
        let agrees = |(index, member): (usize, &Member)| {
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
        island.members.iter().enumerate().all(agrees) && !stage.modes.iter().zip(&probe.modes).any(starts_to_rub)
    }
}
