//! One solve of all a crowd's contacts: by rows in double precision if they are few, and otherwise in lanes.

use carom_dynamics::solver::lanes::{Change, Root, Units};
use carom_dynamics::solver::{self, Freedom, Goal, Mover, Row, Tie};
use carom_dynamics::{Surface, Wrench};
use carom_geom::Vec3;

use super::account::Kick;
use super::block::{self, Block, Patch};
use super::member::Cast;
use super::{CHUNK, Crowd};
use crate::group::NONE;
use crate::step::parallel;
use crate::store::Hold;

/// Up to this many contacts get the most sweeps, and if those fail, the interior-point method with this much work.
const FEW_CONTACTS: usize = 200;
const WORK_FOR_FEW: usize = 300_000;
/// A slow group with up to ten times as many contacts is solved thoroughly, if it has this much work for each.
const WORK_PER_CONTACT: usize = 600;
/// More contacts get this many sweeps, each substep taking up where the last left off,
const SWEEPS: usize = 8;
/// and up to this many while one would sink by more than `ROUGH` slops.
const MOST_SWEEPS: usize = 20;
pub(super) const ROUGH: f64 = 30.0;

/// Sweeps of a block in a row, while it is in the processor's cache.
const IN_A_ROW: usize = 4;

/// A contact, with all that there is to know of it.
#[derive(Clone, Copy)]
pub(super) struct Spot<'s, 'a> {
    pub cast: Cast<'s, 'a>,
    pub movers: &'s [Mover],
    pub surfaces: &'s [Surface],
    pub patch: &'s Patch,
    pub hold: &'s Hold,
}

/// A frictionless contact that may close at `speed`, with no impulse to start from.
#[inline(always)]
pub(super) fn bare_tie(Spot { cast, patch, hold, .. }: Spot, speed: f64) -> Tie {
    let [a, b] = patch.of(cast.members);
    Tie {
        bodies: patch.slots,
        arms: [hold.point - a.centre, hold.point - b.centre],
        normal: hold.normal,
        surface: Surface::default(),
        added: [hold.normal * speed, Vec3::zeros()],
        guess: Wrench::default(),
    }
}

impl Block<'_> {
    fn list_contacts(&mut self) -> f64 {
        let mut slop = f64::INFINITY;
        self.contacts.clear();
        for (number, patch) in (0..).zip(&self.patches).filter(|it| !it.1.holds.is_empty()) {
            self.contacts.extend(patch.holds.clone().map(|hold| [number, hold]));
            slop = slop.min(patch.slop);
        }
        slop
    }

    /// Gives the holds the forces that the lanes found.
    fn take_forces(&mut self, per_weight: f64) {
        self.lanes.impulses(|number, pressure, friction| {
            let hold = &mut self.holds[self.contacts[number][1] as usize];
            hold.force = Wrench { linear: friction.linear + hold.normal * pressure, ..friction } * per_weight;
        });
    }
}

impl Crowd<'_> {
    /// Solves from the forces that the holds have, and leaves the new ones in them. They act for `weight` seconds.
    pub(super) fn solve_contacts(&mut self, horizon: f64, weight: f64) -> Kick {
        let (store, per_second) = (self.setting.store, horizon.recip());
        let pulled = store.gravity.norm() * horizon;
        let (residual, rows) = self.solve(
            Freedom::Both,
            horizon,
            #[inline(always)]
            |spot @ Spot { cast, movers, surfaces, patch, hold }| {
                let mut tie = bare_tie(spot, hold.gap.max(0.0) * per_second);
                (tie.surface, tie.guess) =
                    (patch.surface(surfaces, cast.members, &store.rules, hold), hold.force * weight);
                if patch.plain == NONE {
                    let [linear, angular] = cast.drive(patch.members, hold.point);
                    tie.added = [tie.added[0] + linear, angular];
                }
                if tie.surface.static_friction > tie.surface.friction
                    && tie.velocity(movers).cross(&tie.normal).norm() < ROUGH * patch.slop * per_second + pulled
                {
                    tie.surface.friction = tie.surface.static_friction;
                }
                tie
            },
        );
        self.residual = residual;
        let per_weight = weight.recip();
        if let Some(rows) = &rows {
            let mut forces = rows.iter().map(|row| row.impulse() * per_weight);
            for Block { contacts, holds, .. } in &mut self.blocks {
                contacts.iter().zip(&mut forces).for_each(|(&[_, hold], force)| holds[hold as usize].force = force);
            }
        }
        self.total_impulses(weight, |block| {
            if rows.is_none() {
                block.take_forces(per_weight)
            }
        })
    }

    /// Changes the movers by the impulses of the contacts that `tie` describes, for which an error of a slop in
    /// `duration` is slight. Returns the error that is left, and the rows if it used any.
    pub(super) fn solve(
        &mut self,
        freedom: Freedom,
        duration: f64,
        tie: impl Fn(Spot) -> Tie + Sync,
    ) -> (f64, Option<Vec<Row>>) {
        let unit =
            block::each(&mut self.blocks, Block::list_contacts).into_iter().fold(f64::INFINITY, f64::min) / duration;
        let count: usize = self.blocks.iter().map(|block| block.contacts.len()).sum();
        let awake = self.members.iter().zip(&self.movers).filter(|it| it.0.owned);
        let speed = awake.map(|it| it.1.velocity.norm()).sum::<f64>() / self.awake as f64;
        let tolerance = if freedom == Freedom::Normal { unit } else { unit.min(1e-4 * unit + 1e-3 * speed) };
        let is_modest = count <= 10 * FEW_CONTACTS;
        let is_slow = freedom == Freedom::Both && speed < self.slow && count * WORK_PER_CONTACT <= self.thorough_work;
        if count > FEW_CONTACTS && !(is_modest && is_slow) {
            let enough = if is_modest && freedom == Freedom::Normal { 4 * MOST_SWEEPS } else { SWEEPS };
            // In a pile that has all but settled, the worst error is some last rolling body's, and no reason to sweep all.
            let rough = if speed < ROUGH * unit / 4.0 { f64::INFINITY } else { ROUGH * unit };
            let aim = |sweeps: usize| match sweeps {
                0 => 0.0,
                _ if sweeps < enough => tolerance,
                1..MOST_SWEEPS => rough,
                _ => f64::INFINITY,
            };
            return (self.sweep_lanes(freedom, unit, &tie, aim), None);
        }
        let (mut rows, mut guesses) = (Vec::with_capacity(count), Vec::with_capacity(count));
        let (cast, movers) = (Cast { members: &self.members, places: &self.places }, &self.movers[..]);
        for Block { patches, holds, surfaces, contacts, .. } in &self.blocks {
            for &[patch, hold] in contacts {
                let tie =
                    tie(Spot { cast, movers, surfaces, patch: &patches[patch as usize], hold: &holds[hold as usize] });
                rows.push(tie.row(&self.movers));
                guesses.push(tie.guess);
            }
        }
        let movers = &mut self.movers[..];
        rows.iter_mut().zip(guesses).for_each(|(row, guess)| row.set_impulse(movers, guess));
        let goal = |tolerance: f64, work: usize| Goal { tolerance, disagreement: tolerance, work };
        let effort = if is_slow {
            solver::solve(movers, &mut rows, freedom, goal(1e-5 * unit, self.thorough_work))
        } else {
            match solver::relax(movers, &mut rows, freedom, tolerance, 2 * MOST_SWEEPS) {
                effort if effort.residual <= ROUGH * unit => effort,
                _ => solver::solve(movers, &mut rows, freedom, goal(unit, WORK_FOR_FEW)),
            }
        };
        (effort.residual, Some(rows))
    }

    /// Sweeps until the error, which it returns, is within what `aim` gives for the number of sweeps so far.
    fn sweep_lanes(
        &mut self,
        freedom: Freedom,
        least_speed: f64,
        tie: &(impl Fn(Spot) -> Tie + Sync),
        aim: impl Fn(usize) -> f64,
    ) -> f64 {
        let (members, movers) = (&self.members, &self.movers);
        let (cast, units) = (Cast { members, places: &self.places }, Units::of(movers, least_speed));
        let roots = parallel::map(members.len(), 4 * CHUNK, |index| {
            if members[index].owned { Root::new(&movers[index], units) } else { Root::default() }
        });
        let load = |Block { range, patches, holds, surfaces, contacts, lanes, .. }: &mut Block, own: &mut [Change]| {
            lanes.load(
                movers,
                &roots,
                range.clone(),
                units,
                contacts.len(),
                #[inline(always)]
                |number| {
                    let [patch, hold] = contacts[number];
                    tie(Spot { cast, movers, surfaces, patch: &patches[patch as usize], hold: &holds[hold as usize] })
                },
            );
            if freedom == Freedom::Both {
                lanes.start(own);
            }
        };
        let mut changes = vec![Change::default(); members.len()];
        let (mut sweeps, mut residual) = (0, f64::INFINITY);
        while residual > aim(sweeps) {
            // A block that meets a looser aim than the first is left alone.
            let (aim, is_looser) = (aim(sweeps) / units.speed, aim(sweeps) > aim(IN_A_ROW));
            let sweep = |block: &mut Block, own: &mut [Change]| {
                for _ in 0..IN_A_ROW {
                    if !is_looser || block.residual > aim {
                        block.residual = block.lanes.sweep(own, freedom);
                    }
                }
                block.residual
            };
            // A block is loaded on the way down, so that a smallest part has its first sweeps straight after.
            let before = |block: &mut Block, own: &mut [Change]| {
                if sweeps == 0 {
                    load(block, own)
                }
            };
            residual = units.speed * block::down_and_up(&mut self.blocks, &mut changes, &before, &sweep, f64::max);
            sweeps += IN_A_ROW;
        }
        parallel::chunks(&mut self.movers, 2 * CHUNK, |first, movers| {
            for (mover, (root, change)) in movers.iter_mut().zip(roots[first..].iter().zip(&changes[first..])) {
                root.apply(change, mover, units);
            }
        });
        residual
    }
}
