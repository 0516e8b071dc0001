//! Moving a cluster's bodies clear of each other, and back onto their joints.

use carom_dynamics::Shifted;
use carom_dynamics::constraint::{BlockBuilder, FIXED, PUSH_ONLY, SolverBody};
use carom_dynamics::joint::Axis;
use carom_dynamics::solver::{Effort, Goal, Solver};
use carom_geom::{Frame, Vec3};

use super::cluster::Cluster;
use super::timeline::Timeline;
use crate::advance::Stop;
use crate::advance::region::Region;
use crate::advance::region::joints::Joined;
use crate::rules::overlap;

/// Rounds for bodies that were added overlapping. Drift needs one.
const ROUNDS: usize = 400;

#[derive(Default)]
pub(super) struct Separator {
    solver: Solver,
    /// Their "velocities" are displacements.
    bodies: Vec<SolverBody>,
}

impl Separator {
    /// Corrects the cluster, if it overlaps by more than is left alone. Returns the work that is charged for that.
    pub(super) fn remove_overlaps<'a>(
        &mut self,
        region: &mut Region<'a>,
        timeline: &mut Timeline<'a>,
        cluster: &mut Cluster<'a>,
    ) -> Result<usize, Stop> {
        let (is_users, mut work) = (region.slice.has_newcomers && region.now == 0.0, 0);
        for round in 0..if is_users { ROUNDS } else { 1 } {
            let (mut depth, mut is_too_deep) = (0f64, false);
            for pair in &cluster.pairs {
                let lowest =
                    cluster.found[pair.points.clone()].iter().fold(0f64, |lowest, it| lowest.min(it.point.gap));
                let allowed = region.links[pair.link as usize].tolerance.overlap();
                is_too_deep |= overlap::is_too_deep(lowest, if round == 0 { allowed } else { allowed / 2.0 });
                depth = depth.max(-lowest);
            }
            let tally = &mut region.journal.tally;
            tally.max_penetration = if is_users { tally.max_penetration } else { tally.max_penetration.max(depth) };
            let (apart, has_drifted) = joint_drift(region, cluster);
            if !(is_too_deep || has_drifted) {
                break;
            }
            let is_smooth = self.build(region, timeline, cluster, is_too_deep);
            let (depth, allowance) =
                (if is_too_deep { depth.max(apart) } else { apart }, region.budget.allowance() / 8);
            let direct = is_smooth.then(|| self.solver.solve_smooth(Goal::new(0.0, 8 * allowance), false)).flatten();
            let effort = direct.map_or_else(
                || self.solver.solve(Goal::new(1e-3 * depth * if is_too_deep { 1e-3 } else { 1.0 }, allowance)),
                |work| Effort { work, ..Effort::default() },
            );
            work += if is_users { 0 } else { effort.work };
            // The bodies have no room.
            if effort.residual > depth / 4.0 {
                break;
            }
            self.displace(region, timeline, cluster);
            region.journal.tally.approximate = true;
            cluster.find_contacts(region, timeline);
        }
        let is_torn = (0..).zip(&cluster.joints.sources).any(|(index, &source)| {
            cluster.joints.linkage.gap(index) > 4.0 * region.joints.all[source].tolerance.overlap()
        });
        if is_torn { Err(Stop::Declined) } else { Ok(work) }
    }

    /// Contacts are lifted only if they are `too_deep`. Returns whether no row has bounds.
    fn build(&mut self, region: &Region, timeline: &Timeline, cluster: &Cluster, too_deep: bool) -> bool {
        self.bodies.clear();
        for (slot, it) in (0..).zip(cluster.members.iter().map(|&member| &region.members[member as usize])) {
            let axes = Frame::new(it.state.centre, it.state.orientation).axes;
            self.bodies.push(SolverBody::dynamic(slot, &it.properties.inertia, it.state.centre, &axes));
        }
        let (constraints, ground) =
            (self.solver.restart(self.bodies.len()), SolverBody::fixed(Vec3::zeros(), [Vec3::zeros(); 2]));
        for pair in &cluster.pairs {
            let bodies = timeline
                .tracks_of(region, pair.link)
                .map(|it| if it.slot == FIXED { &ground } else { &self.bodies[it.slot as usize] });
            let (allowed, second) =
                (region.links[pair.link as usize].tolerance.overlap(), bodies[1].image(region.shift(pair.link)));
            for point in cluster.found[pair.points.clone()].iter().map(|it| &it.point).filter(|it| !it.is_idle) {
                constraints.begin([bodies[0], &second], point.position).normal(
                    point,
                    overlap::room(point.gap, allowed, f64::from(too_deep)),
                    PUSH_ONLY,
                    0.0,
                );
            }
        }
        let (joints, mut is_smooth) = (&cluster.joints.linkage, cluster.found.is_empty());
        let body = |member: usize| {
            timeline.tracks.get(member).and_then(|it| self.bodies.get(it.slot as usize)).unwrap_or(&ground)
        };
        for (index, link) in joints.links.iter().enumerate() {
            let limit = |block: &mut BlockBuilder, axis: &Axis| {
                if let Some((way, gap)) =
                    link.joint.row_drive().and_then(|it| it.nearest_stop(axis.gap)).filter(|_| link.state.stop != 0.0)
                {
                    block.row(axis.wrench * way, gap, PUSH_ONLY, 0.0);
                    is_smooth = false;
                }
            };
            joints.add_block(
                index,
                constraints,
                |joint| joints.links[joint].ends.map(body),
                limit,
                |axis, _| [axis.gap, 0.0],
            );
        }
        is_smooth
    }

    fn displace<'a>(&self, region: &mut Region<'a>, timeline: &mut Timeline<'a>, cluster: &Cluster) {
        let moves =
            || cluster.members.iter().zip(&self.bodies).map(|(&member, body)| (member, self.solver.change(body)));
        let share = overlap::allowed_share(
            moves().map(|(member, change)| (region.members[member as usize].properties, change)),
        );
        for (member, change) in moves() {
            let it = &region.members[member as usize];
            timeline.set_state(region, member, overlap::displaced(it.properties, &it.state, change, share));
            timeline.cover(region, member);
        }
    }
}

/// How far the cluster's joints have come apart or sunk into a limit, and whether that is more than is left alone. A
/// stretched loop keeps the widest gap that any joint may.
fn joint_drift(region: &Region, cluster: &Cluster) -> (f64, bool) {
    let (error, joints) = (region.substep_error(!cluster.pairs.is_empty()), &cluster.joints);
    let error = if joints.linkage.is_stretched() { f64::INFINITY } else { error };
    (0..).zip(&joints.sources).fold((0.0, false), |(most, any), (index, &source)| {
        let (gap, Joined { link, tolerance, .. }) = (joints.linkage.gap(index), &region.joints.all[source]);
        (gap.max(most), any || gap > overlap::joint_gap(error, link.joint.lever, tolerance))
    })
}
