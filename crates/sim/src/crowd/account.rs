//! Giving the bodies a kick's impulses, so far as the energy allows, and booking them.

use carom_dynamics::Wrench;
use carom_geom::Vec3;

use super::block::{self, Block};
use super::member::Cast;
use super::{CHUNK, Crowd, Fallible};
use crate::group::NONE;
use crate::step::parallel;

/// Work beyond this many times the energy that the bodies have, or could be given, is a jam; or beyond the second
/// figure, if the solve is also far from done.
const JAM: [f64; 2] = [1e3, 30.0];

/// The impulses of one solve.
pub(super) struct Kick {
    /// On each member, about its centre.
    shares: Vec<Share>,
    outside: Outside,
}

#[derive(Clone, Copy, Default)]
struct Share {
    all: Wrench,
    friction: Wrench,
}

/// What bodies that are not awake gave.
#[derive(Clone, Copy, Default)]
struct Outside {
    supplied: Wrench,
    work_in: f64,
    /// The part of that work that friction did.
    dragged: f64,
}

impl Outside {
    fn plus(self, other: Self) -> Self {
        let (work_in, dragged) = (self.work_in + other.work_in, self.dragged + other.dragged);
        Self { supplied: self.supplied + other.supplied, work_in, dragged }
    }
}

#[inline]
fn power(impulse: Wrench, [velocity, angular_velocity]: [Vec3; 2]) -> f64 {
    impulse.linear.dot(&velocity) + impulse.angular.dot(&angular_velocity)
}

impl Block<'_> {
    /// Adds its holds' forces, over `weight` seconds, to its members' shares.
    fn share_out(&self, cast: Cast, shares: &mut [Share], weight: f64) -> Outside {
        let mut outside = Outside::default();
        for &[patch, hold] in &self.contacts {
            let (patch, hold) = (&self.patches[patch as usize], &self.holds[hold as usize]);
            let (impulse, pair) = (hold.force * weight, patch.of(cast.members));
            let pressure = impulse.linear.dot(&hold.normal);
            if pressure == 0.0 {
                continue;
            }
            let is_smooth =
                self.surfaces.get(patch.plain as usize).is_some_and(|surface| surface.static_friction == 0.0);
            let linear = if is_smooth { Vec3::zeros() } else { impulse.linear - hold.normal * pressure };
            let friction = Wrench { linear, ..impulse };
            for (side, sign) in [(0, -1.0), (1, 1.0)] {
                if patch.slots[side] == NONE {
                    let drive = cast.drive(patch.members, hold.point);
                    outside.supplied += impulse.shifted(hold.point) * -sign;
                    outside.work_in -= power(impulse, drive);
                    outside.dragged -= power(friction, drive);
                } else {
                    let share = &mut shares[(patch.slots[side] - self.range.start) as usize];
                    let arm = hold.point - pair[side].centre;
                    share.all += impulse.shifted(arm) * sign;
                    share.friction += friction.shifted(arm) * sign;
                }
            }
        }
        outside
    }
}

/// What a multiple s of a kick does: it adds `linear`·s + `quadratic`·s² to the kinetic energy, and its friction
/// does the like part of that.
#[derive(Clone, Copy, Default)]
struct Gain {
    all: [f64; 2],
    friction: [f64; 2],
    /// The sum of m a²/8 over the members, for their accelerations in free flight.
    lent: f64,
}

impl Gain {
    fn plus(self, other: Self) -> Self {
        let sum = |a: [f64; 2], b: [f64; 2]| [a[0] + b[0], a[1] + b[1]];
        Self {
            all: sum(self.all, other.all),
            friction: sum(self.friction, other.friction),
            lent: self.lent + other.lent,
        }
    }
}

impl Crowd<'_> {
    /// Sums the forces of the last solve, which act for `weight` seconds. `fetch` brings a block's holds up to date.
    pub(super) fn total_impulses(&mut self, weight: f64, fetch: impl Fn(&mut Block) + Sync) -> Kick {
        let cast = Cast { members: &self.members, places: &self.places };
        let mut shares = vec![Share::default(); self.members.len()];
        let pass = |block: &mut Block, own: &mut [Share]| {
            fetch(block);
            block.share_out(cast, own, weight)
        };
        let outside = block::in_turn(&mut self.blocks, &mut shares, &pass, Outside::plus);
        Kick { shares, outside }
    }

    /// Gives the bodies the greatest part of a kick that leaves the slice with no gain in energy. That is all of it,
    /// unless the solve stopped far from its answer.
    pub(super) fn apply(&mut self, kick: &Kick, next: f64, horizon: f64) -> Fallible {
        let Outside { supplied, work_in, dragged } = kick.outside;
        self.check_for_jam(work_in, horizon)?;
        let gain = self.gain(kick);
        // A supported body leaves a kick with half a substep's fall in hand, which the last kick takes back.
        let allowed = (self.loss + gain.lent * (next * next + 0.25 * horizon * horizon)).max(0.0);
        let (linear, quadratic) = (gain.all[0] - work_in, gain.all[1]);
        let mut part = 1.0;
        if linear + quadratic > allowed {
            part = ((linear * linear + 4.0 * quadratic * allowed).sqrt() - linear) / (2.0 * quadratic);
            self.blocks.iter_mut().flat_map(|block| &mut block.holds).for_each(|hold| hold.force = hold.force * part);
        }
        parallel::chunks(&mut self.states, 4 * CHUNK, |first, states| {
            for ((state, mover), share) in states.iter_mut().zip(&self.movers[first..]).zip(&kick.shares[first..]) {
                state.velocity += share.all.linear * (part * mover.inverse_mass());
                state.spin += share.all.angular * part;
            }
        });
        self.rubbed -= part * (gain.friction[0] + part * gain.friction[1] - dragged);
        self.loss -= part * (linear + part * quadratic);
        self.journal.tally.work_in += part * work_in;
        self.journal.tally.supplied += supplied * part;
        Ok(())
    }

    /// An impulse works through the mean of the velocities before and after it.
    fn gain(&self, kick: &Kick) -> Gain {
        let (members, states, movers, gravity) =
            (&self.members, &self.states, &self.movers, self.setting.store.gravity);
        let gain = |index: usize| {
            let (state, mover, share) = (&states[index], &movers[index], &kick.shares[index]);
            let before = [state.velocity, mover.turning(state.spin)];
            let half = [share.all.linear * (mover.inverse_mass() / 2.0), mover.turning(share.all.angular) / 2.0];
            Gain {
                all: [power(share.all, before), power(share.all, half)],
                friction: [power(share.friction, before), power(share.friction, half)],
                lent: members[index].falling(gravity).norm_squared() / (8.0 * mover.inverse_mass()),
            }
        };
        let gains = parallel::map(members.len().div_ceil(CHUNK), 2, |chunk| {
            let awake = (chunk * CHUNK..members.len().min((chunk + 1) * CHUNK)).filter(|&index| members[index].owned);
            awake.map(gain).fold(Gain::default(), Gain::plus)
        });
        gains.into_iter().fold(Gain::default(), Gain::plus)
    }

    /// Fails if kinematic bodies do far more work in a kick than the bodies could take up, which is how a solve that
    /// has no answer shows.
    fn check_for_jam(&self, work_in: f64, substep: f64) -> Fallible {
        if work_in <= 0.0 {
            return Ok(());
        }
        let drives = self.blocks.iter().flat_map(Block::touching).filter(|it| it.0.plain == NONE);
        let cast = Cast { members: &self.members, places: &self.places };
        let speed = drives
            .flat_map(|(patch, holds)| holds.iter().map(|hold| cast.drive(patch.members, hold.point)[0].norm()))
            .fold(0.0, f64::max);
        let awake = self.members.iter().zip(&self.states).zip(&self.movers).filter(|it| it.0.0.owned);
        let energies = awake.map(|((it, state), mover)| {
            let (inertia, fall) = (&it.form.inertia, it.falling(self.setting.store.gravity).norm() * substep);
            state.kinetic_energy(inertia) + inertia.mass() * ((speed + fall).powi(2) + mover.velocity.norm_squared())
        });
        if work_in <= JAM[usize::from(self.residual > speed / 4.0)] * energies.sum::<f64>() {
            return Ok(());
        }
        self.hardest_push().map_or(Ok(()), |pair| Err(self.crushed(pair, 0.0)))
    }

    /// The moving kinematic member that pushes hardest, and whom.
    pub(super) fn hardest_push(&self) -> Option<[u32; 2]> {
        let pushes = self.blocks.iter().flat_map(Block::touching).filter_map(|(patch, holds)| {
            let side = patch.of(&self.members).iter().position(|it| it.driven)?;
            Some(([patch.members[side], patch.members[1 - side]], holds.iter().map(|it| it.force.linear.norm()).sum()))
        });
        pushes.filter(|push: &(_, f64)| push.1 > 0.0).max_by(|a, b| a.1.total_cmp(&b.1)).map(|push| push.0)
    }
}
