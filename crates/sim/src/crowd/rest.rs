//! The end of a slice in the fallback: overlaps, the ledger, and sleep.

use carom_dynamics::Partition;
use carom_dynamics::solver::Freedom;
use carom_geom::Vec3;

use super::Crowd;
use super::kick::solve_rows;
use crate::group::{Group, Holds, NONE, Role, Stop};
use crate::tolerance;

/// Overlaps up to this many slops are left alone: lifting a pile by its solver's error in every slice would pump it.
const LEFT_ALONE: f64 = 10.0;
/// The share of the rest that one slice removes.
const RECOVERED: f64 = 0.5;

/// Work beyond this many times the energy that the bodies have, or could be given, is a jam; or beyond the second
/// figure, if the solve is also far from done.
const JAM: [f64; 2] = [1e3, 30.0];

impl Group<'_> {
    /// For each member, whether it is awake and calm.
    pub(super) fn calm_members(&self) -> Vec<bool> {
        self.members.iter().map(|it| it.role == Role::Awake && self.is_calm(it, tolerance::ROUGH_EQUILIBRIUM)).collect()
    }

    /// Moves overlapping bodies apart without giving them speed.
    pub(super) fn recover_overlaps(&mut self, crowd: &mut Crowd, substep: f64) -> Result<(), Stop> {
        let (mut depth, mut slops) = (0f64, 0f64);
        for patch in &crowd.patches {
            let deepest = patch.holds.iter().fold(0f64, |deepest, hold| deepest.max(-hold.gap));
            (depth, slops) = (depth.max(deepest), slops.max(deepest / patch.slop));
        }
        self.journal.tally.max_penetration = self.journal.tally.max_penetration.max(depth);
        if slops <= 2.0 * LEFT_ALONE {
            return Ok(());
        }
        let slop = crowd.least_slop();
        let jammed = slops > tolerance::DEEPEST && crowd.residual * substep > tolerance::DRIFT * slop;
        crowd.movers = self.resting_movers(&crowd.members);
        self.list_rows(crowd, |row, _, patch, hold| {
            let excess = -hold.gap - LEFT_ALONE * patch.slop;
            row.allow_closing(if excess > 0.0 { -RECOVERED * excess } else { hold.gap.max(0.0) });
        });
        // In a tight pile the solve only spreads a slight overlap around, which is progress too.
        let accepted = RECOVERED * depth * if slops < tolerance::DEEPEST { 2.0 } else { 0.5 };
        if solve_rows(crowd, Freedom::Normal, slop).residual < accepted {
            self.displace(&crowd.members, &crowd.movers);
        } else if let Some([kinematic, body]) = self.hardest_push(crowd).filter(|_| jammed) {
            return Err(self.crushed(kinematic, body, 0.0));
        }
        Ok(())
    }

    /// Fails if kinematic bodies do far more work in a kick than the bodies could take up, which is how a solve that
    /// has no answer shows.
    pub(super) fn check_for_jam(&self, crowd: &Crowd, work_in: f64, substep: f64) -> Result<(), Stop> {
        if work_in <= 0.0 {
            return Ok(());
        }
        let drives = crowd
            .patches
            .iter()
            .filter(|patch| patch.plain.is_none())
            .flat_map(|patch| patch.holds.iter().map(|hold| self.drive(patch.pair, hold.point)[0].norm()));
        let speed = drives.fold(0.0, f64::max);
        let energies = crowd.members.iter().zip(&crowd.movers).map(|(&member, mover)| {
            let it = &self.members[member as usize];
            let (inertia, fall) = (&it.flight.form.inertia, it.falling(self.setting.store.gravity).norm() * substep);
            it.state().kinetic_energy(inertia)
                + inertia.mass() * ((speed + fall).powi(2) + mover.velocity.norm_squared())
        });
        let limit = JAM[usize::from(crowd.residual > speed / 4.0)];
        match self.hardest_push(crowd).filter(|_| work_in > limit * energies.sum::<f64>()) {
            Some([kinematic, body]) => Err(self.crushed(kinematic, body, 0.0)),
            None => Ok(()),
        }
    }

    /// The moving kinematic member that pushes hardest, and whom.
    fn hardest_push(&self, crowd: &Crowd) -> Option<[u32; 2]> {
        let pushes = crowd.patches.iter().filter_map(|patch| {
            let side =
                self.members_of(patch.pair).iter().position(|it| it.role == Role::Fixed && !it.flight.is_still())?;
            let (members, force) =
                (self.pairs[patch.pair as usize].members, patch.holds.iter().map(|it| it.force.linear.norm()).sum());
            Some(([members[side], members[1 - side]], force))
        });
        pushes.filter(|push: &(_, f64)| push.1 > 0.0).max_by(|a, b| a.1.total_cmp(&b.1)).map(|push| push.0)
    }

    /// Books the losses, keeps the contacts that last, and puts to sleep each island that was calm when the fallback
    /// began and still is.
    pub(super) fn close(&mut self, crowd: Crowd, was_calm: &[bool], watched: f64) {
        let friction_loss = crowd.rubbed.min(crowd.loss).max(0.0);
        self.journal.tally.friction_loss += friction_loss;
        self.journal.tally.impact_loss += (crowd.loss - friction_loss).max(0.0);

        let (is_calm, mut islands) = (self.calm_members(), Partition::default());
        islands.reset(self.members.len());
        let long_enough = watched >= self.setting.store.clock.dt / 4.0;
        let mut restless: Vec<bool> = (0..self.members.len())
            .map(|it| !(long_enough && is_calm[it] && was_calm.get(it) == Some(&true)))
            .collect();
        let mut held = vec![false; self.members.len()];
        for mut patch in crowd.patches {
            let pair = &mut self.pairs[patch.pair as usize];
            patch.holds.retain(|hold| hold.force.linear != Vec3::zeros() || hold.gap <= pair.tolerance.slop);
            pair.holds = Holds::from_vec(patch.holds);
            let [a, b] = pair.members;
            if pair.holds.is_empty() {
                continue;
            }
            (held[a as usize], held[b as usize]) = (true, true);
            if !patch.slots.contains(&NONE) {
                islands.join(a, b);
            } else if pair.members.iter().any(|&it| {
                self.members[it as usize].role == Role::Fixed && !self.members[it as usize].flight.is_still()
            }) {
                (restless[a as usize], restless[b as usize]) = (true, true);
            }
        }
        for &member in &crowd.members {
            restless[islands.root(member) as usize] |= restless[member as usize] || !held[member as usize];
        }
        for &member in crowd.members.iter().filter(|&&member| !restless[islands.root(member) as usize]) {
            self.members[member as usize].lull([self.now; 2]);
        }
    }
}
