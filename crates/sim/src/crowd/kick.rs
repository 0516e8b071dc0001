//! The impulses between two substeps: rebounds pair by pair, then one solve of all contacts.

use carom_dynamics::solver::{self, Effort, Freedom, Goal, Mover, Row};
use carom_dynamics::{State, Surface};
use carom_geom::Vec3;
use carom_geom::toi::{Moment, Moving};
use rayon::prelude::*;

use super::Crowd;
use super::survey::Patch;
use crate::group::{Group, NONE, Stop};
use crate::step::parallel;
use crate::store::Hold;

/// Up to this many rows get the most sweeps, and if those fail, the interior-point method with this much work.
const FEW_ROWS: usize = 200;
const WORK_FOR_FEW: usize = 300_000;
/// A thorough solve, of a slow group with up to ten times as many rows.
const WORK_FOR_REST: usize = 2_000_000;
/// More rows get this many sweeps, each substep taking up where the last left off,
const SWEEPS: usize = 8;
/// and up to this many while a contact would sink by more than `ROUGH` slops.
const MOST_SWEEPS: usize = 20;
const ROUGH: f64 = 30.0;
/// Passes of rebounds over the pairs, each of which carries a blow at least one body farther.
const REBOUND_PASSES: usize = 8;
/// They stop when a pass has fewer rebounds than one for this many bodies.
const FEW_REBOUNDS: usize = 100;
/// Points that arrive within this share of a substep strike together.
const TOGETHER: f64 = 1e-3;
/// Row updates for one pair's rebound.
const WORK_FOR_REBOUND: usize = 24;

impl Group<'_> {
    /// Applies the impulses that end a substep of length `last` and begin one of length `next`. Contacts may close
    /// by their gaps over `horizon`.
    pub(super) fn kick(&mut self, crowd: &mut Crowd, last: f64, next: f64, horizon: f64) -> Result<(), Stop> {
        self.find_patches(crowd, next, horizon);
        for _ in 0..REBOUND_PASSES {
            let count = self.rebound(crowd, horizon)?;
            if count > 0 {
                self.load_movers(crowd, next);
            }
            if count * FEW_REBOUNDS <= crowd.members.len() {
                break;
            }
        }
        let weight = (last + next) / 2.0;
        self.solve_crowd(crowd, horizon, weight);
        // The solve may have thrown bodies at neighbours that were out of range.
        if self.survey(crowd, horizon, true) {
            if self.wake_touched(crowd) {
                self.find_patches(crowd, next, horizon);
            }
            self.load_movers(crowd, next);
            self.solve_crowd(crowd, horizon, weight);
        }
        self.apply_kick(crowd, next, horizon)
    }

    fn find_patches(&mut self, crowd: &mut Crowd, next: f64, horizon: f64) {
        loop {
            self.arrange(crowd);
            self.load_movers(crowd, next);
            self.survey(crowd, horizon, false);
            if !self.wake_touched(crowd) {
                return;
            }
        }
    }

    /// The solver works on the mean velocities over the next substep, which gravity has half of its say in.
    fn load_movers(&self, crowd: &mut Crowd, next: f64) {
        let (members, slots, gravity) = (&self.members, &crowd.members, self.setting.store.gravity);
        crowd.movers = parallel::map(slots.len(), 4 * parallel::MEDIUM, |slot| {
            let it = &members[slots[slot] as usize];
            let velocity = it.state().velocity + it.falling(gravity) * (next / 2.0);
            let spin = it.state().spin + it.load.angular * (next / 2.0);
            Mover::new(&State { velocity, spin, ..*it.state() }, &it.flight.form.inertia)
        });
    }

    /// Applies the impact law to each pair that would close within the substep faster than resting contacts do.
    /// Returns how many there were.
    fn rebound(&mut self, crowd: &Crowd, horizon: f64) -> Result<usize, Stop> {
        let resting = 3.0 * self.setting.store.gravity.norm() * horizon;
        let closes = |patch: &Patch, hold: &Hold, [a, b]: [&Moment; 2]| {
            let speed = (a.velocity_at(hold.point) - b.velocity_at(hold.point)).dot(&hold.normal);
            speed > resting && speed * horizon > hold.gap.max(ROUGH * patch.slop)
        };
        let (members, now) = (&self.members, self.now);
        let moments = parallel::map(members.len(), 4 * parallel::MEDIUM, |index| members[index].flight.at(now));
        let hit = parallel::gather(crowd.patches.len(), parallel::LIGHT / 4, |index, hit| {
            let patch = &crowd.patches[index];
            let bouncy = patch.plain.is_none_or(|surface| surface.restitution > 0.0);
            hit.extend(
                (bouncy
                    && patch
                        .holds
                        .iter()
                        .any(|hold| closes(patch, hold, patch.members.map(|it| &moments[it as usize]))))
                .then_some(patch),
            );
        });
        let count = hit.len();
        for patch in hit {
            let moments = self.meeting(patch.pair).moments;
            // The first point to arrive strikes alone. Taking all together would land every box flat.
            let delay = |hold: &Hold| {
                hold.gap.max(0.0)
                    / (moments[0].velocity_at(hold.point) - moments[1].velocity_at(hold.point)).dot(&hold.normal)
            };
            let closing = || patch.holds.iter().filter(|hold| closes(patch, hold, moments.each_ref()));
            let first = closing().map(delay).fold(f64::INFINITY, f64::min);
            let holds = closing().filter(|hold| delay(hold) <= first + TOGETHER * horizon);
            let members = patch.members;
            let (parties, slots) = match patch.slots {
                [NONE, _] => (&members[1..], [NONE, 0]),
                [_, NONE] => (&members[..1], [0, NONE]),
                _ => (&members[..], [0, 1]),
            };
            self.collision.points.clear();
            holds.for_each(|hold| self.add_point(patch.pair, slots, hold, self.surface(patch.pair, hold.pieces), 0.0));
            if self.collision.points.iter().any(|point| point.surface.restitution > 0.0) {
                self.strike(parties, WORK_FOR_REBOUND)?;
                self.log(patch.pair, 0..self.collision.points.len(), 0.0);
            }
        }
        Ok(count)
    }

    /// Makes a row of each hold. `finish` is given one that has no velocity added to it.
    pub(super) fn list_rows(&self, crowd: &mut Crowd, finish: impl Fn(&mut Row, &[Mover], &Patch, &Hold) + Sync) {
        let Crowd { sources, patches, rows, movers, members, .. } = crowd;
        let centres: Vec<Vec3> = members.iter().map(|&member| self.members[member as usize].state().centre).collect();
        sources.clear();
        for (number, patch) in (0..).zip(patches.iter()) {
            sources.extend((0..patch.holds.len() as u32).map(|hold| [number, hold]));
        }
        let make = |&[patch, hold]: &[u32; 2]| {
            let patch = &patches[patch as usize];
            let hold = &patch.holds[hold as usize];
            let arms =
                patch.slots.map(|slot| centres.get(slot as usize).map_or(Vec3::zeros(), |centre| hold.point - centre));
            let mut row = Row::new(movers, patch.slots, arms, hold.normal, &self.surface_at(patch, hold));
            finish(&mut row, movers, patch, hold);
            row
        };
        if sources.len() <= 4 * parallel::MEDIUM {
            rows.clear();
            rows.extend(sources.iter().map(make));
        } else {
            sources.par_iter().with_min_len(parallel::MEDIUM).map(make).collect_into_vec(rows);
        }
    }

    #[inline]
    fn surface_at(&self, patch: &Patch, hold: &Hold) -> Surface {
        patch.plain.unwrap_or_else(|| self.surface(patch.pair, hold.pieces))
    }

    /// Solves from the forces that the holds have, and leaves the new ones in them.
    fn solve_crowd(&self, crowd: &mut Crowd, horizon: f64, weight: f64) {
        let pulled = self.setting.store.gravity.norm() * horizon;
        self.list_rows(crowd, |row, movers, patch, hold| {
            if patch.plain.is_none() {
                let drive = self.drive(patch.pair, hold.point);
                row.add_velocity(drive[0]);
                row.add_angular_velocity(drive[1]);
            }
            row.allow_closing(hold.gap.max(0.0) / horizon);
            let holding = self.surface_at(patch, hold).static_friction;
            if holding > row.friction && row.velocity(movers).yz().norm() < ROUGH * patch.slop / horizon + pulled {
                row.friction = holding;
            }
            row.suggest(hold.force * weight);
        });
        crowd.split.apply(&mut crowd.movers, &mut crowd.rows);
        let effort = solve_rows(crowd, Freedom::Both, crowd.least_slop() / horizon);
        crowd.residual = effort.residual;
        let Crowd { patches, rows, sources, .. } = crowd;
        parallel::chunks(patches, parallel::LIGHT / 2, |first, patches| {
            let rows = &rows[sources.partition_point(|source| (source[0] as usize) < first)..];
            patches
                .iter_mut()
                .flat_map(|patch| &mut patch.holds)
                .zip(rows)
                .for_each(|(hold, row)| hold.force = row.impulse() * weight.recip());
        });
    }
}

/// Solves the crowd's rows. An error of `unit` is one slop.
pub(super) fn solve_rows(crowd: &mut Crowd, freedom: Freedom, unit: f64) -> Effort {
    let Crowd { movers, rows, split, slow, .. } = crowd;
    let speed = movers.iter().map(|mover| mover.velocity.norm()).sum::<f64>() / movers.len() as f64;
    let tolerance = if freedom == Freedom::Normal { unit } else { unit.min(1e-4 * unit + 1e-3 * speed) };
    if rows.is_empty() {
        return Effort::default();
    }
    if freedom == Freedom::Both && speed < *slow && rows.len() <= 10 * FEW_ROWS {
        let tolerance = 1e-5 * unit;
        return solver::solve(movers, rows, freedom, Goal { tolerance, disagreement: tolerance, work: WORK_FOR_REST });
    }
    if rows.len() <= FEW_ROWS {
        let effort = split.solve(movers, rows, freedom, tolerance, 2 * MOST_SWEEPS);
        let goal = Goal { tolerance: unit, disagreement: unit, work: WORK_FOR_FEW };
        return if effort.residual <= ROUGH * unit { effort } else { solver::solve(movers, rows, freedom, goal) };
    }
    if freedom == Freedom::Normal && rows.len() <= 10 * FEW_ROWS {
        return split.solve(movers, rows, freedom, tolerance, 4 * MOST_SWEEPS);
    }
    let effort = split.solve(movers, rows, freedom, tolerance, SWEEPS);
    // In a pile that has all but settled, the worst error is some last rolling body's, and no reason to sweep all.
    if effort.residual <= ROUGH * unit || speed < ROUGH * unit / 4.0 {
        effort
    } else {
        split.solve(movers, rows, freedom, ROUGH * unit, MOST_SWEEPS - SWEEPS)
    }
}
