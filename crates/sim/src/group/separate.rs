//! Removing overlaps by moving bodies, without giving them speed. The energy that this costs shows in `numerical`.

use carom_dynamics::solver::{self, Freedom, Goal, Mover, Row};
use carom_dynamics::{State, Surface};
use carom_geom::Vec3;

use super::cluster::Spot;
use super::{Group, Stop, budget};
use crate::{nudge, tolerance};

/// Rounds for bodies that were added overlapping. Drift needs one.
const ROUNDS: usize = 400;

impl Group<'_> {
    /// Moves the cluster's bodies clear of each other, if they overlap by more than drift is allowed to.
    pub(super) fn remove_overlaps(&mut self) -> Result<(), Stop> {
        let added = self.setting.newcomers && self.now == 0.0;
        for _ in 0..if added { ROUNDS } else { 1 } {
            let (mut depth, mut excess) = (0f64, false);
            for spot in &self.cluster.spots {
                depth = depth.max(-spot.hold.gap);
                excess |= -spot.hold.gap > tolerance::DRIFT * self.pairs[spot.pair as usize].tolerance.slop;
            }
            if !added {
                self.journal.tally.max_penetration = self.journal.tally.max_penetration.max(depth);
            }
            if !excess || !self.push_apart(depth, added) {
                break;
            }
            self.journal.tally.approximate = true;
            self.find_contacts();
        }
        self.budget.check()
    }

    /// One round. False if the bodies have no room.
    fn push_apart(&mut self, depth: f64, added: bool) -> bool {
        let members = std::mem::take(&mut self.cluster.members);
        let mut movers = self.resting_movers(&members);
        let mut rows: Vec<Row> = self.cluster.spots.iter().map(|spot| self.overlap_row(&movers, spot)).collect();
        let work = if added { budget::FOR_REST } else { self.budget.allowance() };
        let goal = Goal { tolerance: 1e-6 * depth, disagreement: 0.0, work };
        let effort = solver::solve(&mut movers, &mut rows, Freedom::Normal, goal);
        let solved = effort.residual < depth / 4.0;
        if solved {
            self.displace(&members, &movers);
        }
        self.budget.spend(if added { 0 } else { effort.work }, members.len());
        self.cluster.members = members;
        solved
    }

    /// Movers whose "velocities" will be displacements.
    fn resting_movers(&self, members: &[u32]) -> Vec<Mover> {
        let resting = |&member: &u32| {
            let it = &self.members[member as usize];
            Mover::new(&State { velocity: Vec3::zeros(), spin: Vec3::zeros(), ..*it.state() }, &it.flight.form.inertia)
        };
        members.iter().map(resting).collect()
    }

    /// A row that lets a contact close by its gap, or opens it if that is negative.
    fn overlap_row(&self, movers: &[Mover], Spot { pair, hold, .. }: &Spot) -> Row {
        let members = self.members_of(*pair);
        let arms = members.map(|it| hold.point - it.state().centre);
        let mut row = Row::new(movers, members.map(|it| it.slot), arms, hold.normal, &Surface::default());
        row.allow_closing(hold.gap);
        row
    }

    /// Moves members by their movers' displacements, all scaled alike so that none exceeds a stride.
    fn displace(&mut self, members: &[u32], movers: &[Mover]) {
        let forms = members.iter().map(|&member| self.members[member as usize].flight.form);
        let share = nudge::allowed_share(forms.zip(movers));
        for (&member, mover) in members.iter().zip(movers) {
            let it = &mut self.members[member as usize];
            it.flight.pause(self.now, nudge::displaced(it.flight.form, it.state(), mover, share));
            let ball = it.flight.sweep(self.now);
            self.reach_for(member, &ball);
        }
    }
}
