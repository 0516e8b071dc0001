//! The impulses between two substeps: rebounds pair by pair, then one solve of all contacts.

use carom_dynamics::solver::{self, Effort, Freedom, Goal, Mover, Row};
use carom_dynamics::{State, Wrench};
use carom_geom::Vec3;
use rayon::prelude::*;

use super::Crowd;
use crate::group::{Group, NONE, Stop};
use crate::step::parallel;
use crate::store::Hold;

/// Up to this many rows get the most sweeps, and if those fail, the interior-point method with this much work.
const FEW_ROWS: usize = 200;
const WORK_FOR_FEW: usize = 300_000;
/// More rows get this many sweeps, each substep taking up where the last left off,
const SWEEPS: usize = 8;
/// and up to this many while a contact would sink by more than `ROUGH` slops.
const MOST_SWEEPS: usize = 32;
const ROUGH: f64 = 30.0;
/// Passes of rebounds over the pairs, each of which carries a blow at least one body farther.
const REBOUND_PASSES: usize = 3;
/// Row updates for one pair's rebound.
const WORK_FOR_REBOUND: usize = 24;

impl Group<'_> {
    /// Applies the impulses that end a substep of length `last` and begin one of length `next`. Contacts may close
    /// by their gaps over `horizon`.
    pub(super) fn kick(&mut self, crowd: &mut Crowd, last: f64, next: f64, horizon: f64) -> Result<(), Stop> {
        crowd.patches.iter_mut().for_each(|patch| patch.surveyed = -1.0);
        self.find_patches(crowd, next, horizon);
        for _ in 0..REBOUND_PASSES { if !self.rebound(crowd, horizon)? { break; } }
        let weight = (last + next) / 2.0;
        self.solve_crowd(crowd, next, horizon, weight);
        // The solve may have thrown bodies at neighbours that were out of range.
        if self.survey(crowd, horizon) > 0 {
            if self.wake_touched(crowd) {
                self.find_patches(crowd, next, horizon);
            }
            self.solve_crowd(crowd, next, horizon, weight);
        }
        self.apply_kick(crowd, next, horizon);
        Ok(())
    }

    fn find_patches(&mut self, crowd: &mut Crowd, next: f64, horizon: f64) {
        loop {
            self.arrange(crowd);
            self.load_movers(crowd, next);
            self.survey(crowd, horizon);
            if !self.wake_touched(crowd) {
                return;
            }
        }
    }

    /// The solver works on the mean velocities over the next substep, which gravity has half of its say in.
    fn load_movers(&self, crowd: &mut Crowd, next: f64) {
        crowd.movers.clear();
        crowd.movers.extend(crowd.members.iter().map(|&member| {
            let it = &self.members[member as usize];
            let velocity = it.state().velocity + it.falling(self.setting.store.gravity) * (next / 2.0);
            let spin = it.state().spin + it.load.angular * (next / 2.0);
            Mover::new(&State { velocity, spin, ..*it.state() }, &it.flight.form.inertia)
        }));
    }

    /// Applies the impact law to each pair that would close within the substep faster than resting contacts do.
/// Returns whether there were any.
fn rebound(&mut self, crowd: &Crowd, horizon: f64) -> Result<bool, Stop> {
        let resting = 3.0 * self.setting.store.gravity.norm() * horizon;
        let closing = |group: &Self, index: usize| {
            let (patch, meeting) = (&crowd.patches[index], group.meeting(crowd.patches[index].pair));
            let least = resting.max(ROUGH * group.pairs[patch.pair as usize].tolerance.slop / horizon);
            patch.holds.iter().filter(move |hold| -meeting.parting_speed(hold) > least.max(hold.gap / horizon))
        };
        let hit = parallel::gather(crowd.patches.len(), 4 * parallel::MEDIUM, |index, hit| {
            hit.extend(
                (!crowd.patches[index].holds.is_empty() && closing(self, index).next().is_some()).then_some(index),
            );
        });
        let known = self.outcome.impacts.len();
for index in hit {
            let (patch, holds) = (&crowd.patches[index], closing(self, index));
            let members = self.pairs[patch.pair as usize].members;
            let (parties, slots) = match patch.slots {
                [NONE, _] => (&members[1..], [NONE, 0]),
                [_, NONE] => (&members[..1], [0, NONE]),
                _ => (&members[..], [0, 1]),
            };
            self.collision.points.clear();
            holds.for_each(|hold| self.add_point(patch.pair, slots, hold, self.surface(patch.pair, hold.pieces), 0.0));
            if self.collision.points.iter().any(|point| point.surface.restitution > 0.0) {
                self.strike(parties, WORK_FOR_REBOUND)?;
                self.log(patch.pair, 0..self.collision.points.len(), 0.0); } } Ok(self.outcome.impacts.len() > known)
    }

    /// Makes a row of each hold.
    pub(super) fn list_rows(&self, crowd: &mut Crowd, row: impl Fn(&[Mover], u32, &Hold) -> Row + Sync) {
        let Crowd { sources, patches, rows, movers, .. } = crowd;
        sources.clear();
        for (number, patch) in (0..).zip(patches.iter()) {
            sources.extend((0..patch.holds.len() as u32).map(|hold| [number, hold]));
        }
        let make = |&[patch, hold]: &[u32; 2]| {
            row(movers, patches[patch as usize].pair, &patches[patch as usize].holds[hold as usize])
        };
        if sources.len() <= 4 * parallel::MEDIUM {
            rows.clear();
            rows.extend(sources.iter().map(make));
        } else {
            sources.par_iter().with_min_len(parallel::MEDIUM).map(make).collect_into_vec(rows);
        }
    }

    /// Solves from the forces that the holds have, and leaves the new ones in them.
    fn solve_crowd(&self, crowd: &mut Crowd, next: f64, horizon: f64, weight: f64) {
        self.load_movers(crowd, next);
        self.list_rows(crowd, |movers, pair, hold| {
            let (surface, drive) = (self.surface(pair, hold.pieces), self.drive(pair, hold.point));
            let mut row = self.row(movers, pair, hold, &surface);
            row.add_velocity(drive[0] + hold.normal * (hold.gap.max(0.0) / horizon));
            row.add_angular_velocity(drive[1]);
            let slop = self.pairs[pair as usize].tolerance.slop;
            if surface.static_friction > surface.friction
                && row.velocity(movers).yz().norm()
                    < ROUGH * slop / horizon + self.setting.store.gravity.norm() * horizon
            {
                row.friction = surface.static_friction;
            }
            row
        });
        for (row, &[patch, hold]) in crowd.rows.iter_mut().zip(&crowd.sources) {
            let force = crowd.patches[patch as usize].holds[hold as usize].force;
            if force.linear != Vec3::zeros() {
                row.set_impulse(&mut crowd.movers, force * weight);
            }
        }
        let slop = self.least_slop(crowd);
        crowd.residual = solve_rows(crowd, Freedom::Both, slop / horizon).residual;
        for (row, &[patch, hold]) in crowd.rows.iter().zip(&crowd.sources) {
            crowd.patches[patch as usize].holds[hold as usize].force = row.impulse() * weight.recip();
        }
    }

    pub(super) fn least_slop(&self, crowd: &Crowd) -> f64 {
        let touching = crowd.patches.iter().filter(|patch| !patch.holds.is_empty());
        touching.map(|patch| self.pairs[patch.pair as usize].tolerance.slop).fold(f64::INFINITY, f64::min)
    }

    /// Gives the bodies the solved impulses, and books them.
    fn apply_kick(&mut self, crowd: &mut Crowd, next: f64, horizon: f64) {
        let (mut impulses, mut supplied, mut work_in) =
            (vec![Wrench::default(); crowd.members.len()], Wrench::default(), 0.0);
        for (row, &[patch, _]) in crowd.rows.iter().zip(&crowd.sources).filter(|it| it.0.pressure() > 0.0) {
            let impulse = row.impulse();
            for (side, impulse) in [(0, -impulse), (1, impulse)] {
                if let Some(total) = impulses.get_mut(row.bodies[side] as usize) {
                    *total += impulse.shifted(row.arms[side]);
                    continue;
                }
                let point = self.members[crowd.members[row.bodies[1 - side] as usize] as usize].state().centre
                    + row.arms[1 - side];
                let drive = self.drive(crowd.patches[patch as usize].pair, point);
                supplied += -impulse.shifted(point);
                work_in -= row.impulse().linear.dot(&drive[0]) + row.impulse().angular.dot(&drive[1]);
            }
        }
        let share = self.affordable_share(crowd, &impulses, work_in, next, horizon);
        let mut gained = 0.0;
        for ((&member, impulse), mover) in crowd.members.iter().zip(impulses).zip(&mut crowd.movers) {
            let it = &mut self.members[member as usize];
            let (inertia, mut state) = (&it.flight.form.inertia, *it.state());
            let mut halfway = state;
            halfway.strike(inertia, impulse * (share / 2.0));
            (mover.velocity, mover.angular_velocity) = (halfway.velocity, halfway.angular_velocity(inertia));
            gained += share * (impulse.linear.dot(&mover.velocity) + impulse.angular.dot(&mover.angular_velocity));
            state.strike(inertia, impulse * share);
            it.pause(self.now, state);
        }
        for row in crowd.rows.iter().filter(|row| row.pressure() > 0.0) {
            let (impulse, friction) = (row.impulse(), row.impulse().linear - row.normal() * row.pressure());
            let turning = if impulse.angular == Vec3::zeros() {
                0.0
            } else {
                impulse.angular.dot(&row.world_angular_velocity(&crowd.movers))
            };
            crowd.rubbed -= share * (friction.dot(&row.world_velocity(&crowd.movers)) + turning);
        }
        crowd.loss += share * work_in - gained;
        self.outcome.tally.work_in += share * work_in;
        self.outcome.tally.supplied += supplied * share;
        if share < 1.0 {
            crowd
                .patches
                .iter_mut()
                .flat_map(|patch| &mut patch.holds)
                .for_each(|hold| hold.force = hold.force * share);
        }
    }

    /// The greatest share of the impulses that leaves the slice with no gain in energy. It is one, unless the solve
    /// stopped far from its answer.
    fn affordable_share(&self, crowd: &Crowd, impulses: &[Wrench], work_in: f64, next: f64, horizon: f64) -> f64 {
        // The gain is `linear`·s + `quadratic`·s².
        let (mut linear, mut quadratic, mut allowed) = (-work_in, 0.0, crowd.loss);
        for (&member, impulse) in crowd.members.iter().zip(impulses) {
            let it = &self.members[member as usize];
            let (state, inertia) = (it.state(), &it.flight.form.inertia);
            let turned = inertia.angular_velocity(&state.orientation, impulse.angular);
            linear += impulse.linear.dot(&state.velocity) + turned.dot(&state.spin);
            quadratic += (impulse.linear.norm_squared() * inertia.inverse_mass() + turned.dot(&impulse.angular)) / 2.0;
            // A supported body leaves a kick with half a substep's fall in hand, which the last kick takes back.
            let lent = it.falling(self.setting.store.gravity).norm_squared() * inertia.mass() / 8.0;
            allowed += lent * (next * next + 0.25 * horizon * horizon);
        }
        if linear + quadratic <= allowed.max(0.0) {
            return 1.0;
        }
        ((linear * linear + 4.0 * quadratic * allowed.max(0.0)).sqrt() - linear) / (2.0 * quadratic)
    }
}

/// Solves the crowd's rows. An error of `unit` is one slop.
pub(super) fn solve_rows(crowd: &mut Crowd, freedom: Freedom, unit: f64) -> Effort {
    let Crowd { movers, rows, split, .. } = crowd;
    let speed = movers.iter().map(|mover| mover.velocity.norm()).sum::<f64>() / movers.len() as f64;
let tolerance = if freedom == Freedom::Normal { unit } else { unit.min(1e-4 * unit + 1e-3 * speed) };
    if rows.is_empty() {
        return Effort::default();
    }
    if rows.len() <= FEW_ROWS {
 let effort = split.solve(movers, rows, freedom, tolerance, MOST_SWEEPS);
 let goal = Goal { tolerance: unit, disagreement: unit, work: WORK_FOR_FEW };
 return if effort.residual <= ROUGH * unit { effort } else { solver::solve(movers, rows, freedom, goal) };
}
let effort = split.solve(movers, rows, freedom, tolerance, SWEEPS);
    if effort.residual <= ROUGH * unit {
        effort
    } else {
        split.solve(movers, rows, freedom, ROUGH * unit, MOST_SWEEPS - SWEEPS)
    }
}
