//! The end of a slice in the fallback: overlaps, the ledger, and sleep.

use carom_dynamics::solver::{Freedom, Mover};
use carom_dynamics::{Partition, State, Wrench};
use carom_geom::Vec3;

use super::block::{self, Block};
use super::solve::{Spot, bare_tie};
use super::{CHUNK, Crowd, Fallible};
use crate::broad::Ball;
use crate::group::Role;
use crate::step::parallel;
use crate::{nudge, tolerance};

/// Overlaps up to this many slops are left alone: lifting a pile by its solver's error in every slice would pump it.
const LEFT_ALONE: f64 = 10.0;
/// The share of the rest that one slice removes.
const RECOVERED: f64 = 0.5;

impl Crowd<'_> {
    /// For each member, whether it is awake and calm.
    pub(super) fn calm_members(&self) -> Vec<bool> {
        let (store, share) = (self.setting.store, tolerance::ROUGH_EQUILIBRIUM);
        // The first test spares most bodies a look at their forms.
        let slow = share * store.gravity.norm() * store.clock.dt;
        let is_calm = |form, state: &State| state.velocity.amax() <= slow && store.is_calm(form, state, share);
        let members = self.members.iter().zip(&self.states);
        members.map(|(it, state)| it.owned && is_calm(it.form, state) && it.load() == Wrench::default()).collect()
    }

    /// Moves overlapping bodies apart without giving them speed.
    pub(super) fn recover_overlaps(&mut self, substep: f64) -> Fallible {
        let deepest = |[a, b, c]: [f64; 3], [x, y, z]: [f64; 3]| [a.max(x), b.max(y), c.min(z)];
        let overlaps = block::each(&mut self.blocks, |block| {
            let of_patches = block.touching().map(|(patch, holds)| {
                let depth = holds.iter().fold(0f64, |depth, hold| depth.max(-hold.gap));
                [depth, depth / patch.slop, patch.slop]
            });
            of_patches.fold([0.0, 0.0, f64::INFINITY], deepest)
        });
        let [depth, slops, least_slop] = overlaps.into_iter().fold([0.0, 0.0, f64::INFINITY], deepest);
        self.journal.tally.max_penetration = self.journal.tally.max_penetration.max(depth);
        if slops <= 2.0 * LEFT_ALONE {
            return Ok(());
        }
        let jammed = slops > tolerance::DEEPEST && self.residual * substep > tolerance::DRIFT * least_slop;
        // The movers' velocities now stand for displacements.
        self.movers.iter_mut().for_each(|mover| (mover.velocity, mover.angular_velocity) = Default::default());
        let (residual, _) = self.solve(
            Freedom::Normal,
            1.0,
            #[inline(always)]
            |spot @ Spot { patch, hold, .. }| {
                let excess = -hold.gap - LEFT_ALONE * patch.slop;
                bare_tie(spot, if excess > 0.0 { -RECOVERED * excess } else { hold.gap.max(0.0) })
            },
        );
        // In a tight pile the solve only spreads a slight overlap around, which is progress too.
        if residual < RECOVERED * depth * if slops < tolerance::DEEPEST { 2.0 } else { 0.5 } {
            self.displace();
        } else if let Some(pair) = self.hardest_push().filter(|_| jammed) {
            return Err(self.crushed(pair, 0.0));
        }
        Ok(())
    }

    fn displace(&mut self) {
        let moves = self.members.iter().zip(&self.movers).filter(|it| it.0.owned);
        let (share, movers): (_, &[Mover]) = (nudge::allowed_share(moves.map(|it| (it.0.form, it.1))), &self.movers);
        let strays = parallel::zip_chunks(&mut self.members, &mut self.states, 2 * CHUNK, |first, members, states| {
            let mut strays = Vec::new();
            for (index, (it, state)) in (first..).zip(members.iter_mut().zip(states)).filter(|it| it.1.0.owned) {
                *state = nudge::displaced(it.form, state, &movers[index], share);
                it.centre = state.centre;
                let reach = it.reach.widened(&Ball::around(it.form, state.centre, 0.0), it.radius);
                strays.extend(reach.map(|reach| (index as u32, reach)));
            }
            strays
        });
        // Nothing looks at the places again, but new pairs tell whom a stray may have met.
        self.stray(&strays.concat());
    }

    /// Books the losses, keeps the contacts that last, and puts to sleep each island that was calm when the fallback
    /// began and still is.
    pub(super) fn close(&mut self, was_calm: &[bool], watched: f64) {
        let friction_loss = self.rubbed.min(self.loss).max(0.0);
        self.journal.tally.friction_loss += friction_loss;
        self.journal.tally.impact_loss += (self.loss - friction_loss).max(0.0);
        block::each(&mut self.blocks, Block::keep_lasting);
        if watched >= self.setting.store.clock.dt / 4.0 && was_calm.contains(&true) {
            self.lull(was_calm);
        }
    }

    fn lull(&mut self, was_calm: &[bool]) {
        let (count, mut islands) = (self.members.len(), Partition::default());
        islands.reset(count);
        let mut restless: Vec<bool> = self
            .calm_members()
            .into_iter()
            .enumerate()
            .map(|(it, is_calm)| !is_calm || was_calm.get(it) != Some(&true))
            .collect();
        let mut held = vec![false; count];
        for (patch, _) in self.blocks.iter().flat_map(Block::touching) {
            let [a, b] = patch.members;
            (held[a as usize], held[b as usize]) = (true, true);
            if !patch.is_grounded() {
                islands.join(a, b);
            } else if patch.of(&self.members).iter().any(|it| it.driven) {
                (restless[a as usize], restless[b as usize]) = (true, true);
            }
        }
        for member in 0..count {
            restless[islands.root(member as u32) as usize] |= restless[member] || !held[member];
        }
        for (member, (it, state)) in (0..).zip(self.members.iter_mut().zip(&mut self.states)) {
            if !restless[islands.root(member) as usize] {
                (it.role, *state) = (Role::Asleep, State { velocity: Vec3::zeros(), spin: Vec3::zeros(), ..*state });
            }
        }
    }
}

impl Block<'_> {
    fn keep_lasting(&mut self) {
        for patch in &mut self.patches {
            let mut end = patch.holds.start;
            for index in patch.range() {
                let hold = self.holds[index];
                if hold.force.linear != Vec3::zeros() || hold.gap <= patch.slop {
                    self.holds[end as usize] = hold;
                    end += 1;
                }
            }
            patch.holds.end = end;
        }
    }
}
