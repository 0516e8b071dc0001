//! Finds the impulses that satisfy a set of constraints.
//!
//! Gauss-Seidel sweeps find which rows are active, and finish easy problems. Where they would be slow, as under a tall
//! stack or a great mass ratio, Newton's method on a sparse factorisation takes over if that is affordable. If it is
//! not, the sweeps go on with momentum. Ball joints and rods that close no loop may be left to a direct solve.
//!
//! Work is counted in updates of one row, each of some 20 ns. It is never timed, so results repeat.

mod direct;
pub mod halves;
mod linear;
mod newton;
mod order;
mod reduced;
mod skyline;
mod sweep;

use carom_geom::Vec3;
use direct::Direct;
use newton::{Newton, UPDATES_PER_EQUATION};
use reduced::Reduced;
use sweep::Progress;

use crate::Wrench;
use crate::constraint::{Block, Constraints, FIXED, Scaled, SolverBody, UNBOUNDED, add_scaled, dot};
use crate::tuning::{COMPLIANCE, DAMPING, LOCKING, NEWTON_STEPS, PATIENCE, RELIEF};

/// When to stop solving.
#[derive(Clone, Copy, Debug)]
pub struct Goal {
    /// The error in any row's velocity that counts as none.
    pub tolerance: f64,
    /// The most work to spend.
    pub work: usize,
    /// The most of that to spend on sweeps, if Newton's method is too dear or fails.
    pub sweeping: usize,
    /// Whether Newton's first attempt is damped, as its later ones always are. That is slower and surer.
    pub is_damped: bool,
    /// How many of its steps are likely to be needed.
    pub steps: usize,
}

impl Goal {
    /// With no limit on how the work is spent.
    #[inline]
    pub fn new(tolerance: f64, work: usize) -> Self {
        Self { tolerance, work, sweeping: work, is_damped: false, steps: 1 }
    }
}

/// How a solve went.
#[derive(Clone, Copy, Debug, Default)]
pub struct Effort {
    /// The greatest correction to a row's velocity in the last sweep.
    pub residual: f64,
    /// The work spent.
    pub work: usize,
    /// Whether a sweep found the warm starts in need of correction.
    pub has_moved: bool,
}

/// Constraints, and what their impulses do to the bodies. Its buffers serve one solve after another.
#[derive(Debug, Default)]
pub struct Solver {
    /// The constraints, in the parts of [`halves`]. Few bodies have one part.
    pub parts: Vec<Constraints>,
    changes: Vec<Scaled>,
    /// The changes one sweep earlier.
    previous: Vec<Scaled>,
    /// Those of [`Self::fix_without_friction`], or none.
    frictionless: Vec<Scaled>,
    newton: Newton,
    direct: Direct,
    reduced: Option<Box<Reduced>>,
    /// The last solve has shown that no rows are redundant.
    is_determinate: bool,
}

impl Solver {
    /// Makes room for this many dynamic bodies and parts, with no constraints.
    pub fn reset(&mut self, bodies: usize, parts: usize) {
        self.parts.resize_with(parts, Constraints::default);
        self.parts.iter_mut().for_each(Constraints::clear);
        self.changes.clear();
        self.changes.resize(bodies, [0.0; 6]);
        self.frictionless.clear();
        self.direct.forget();
        self.newton.forget_order();
    }

    /// The one part of a problem that is not divided, emptied for this many dynamic bodies.
    pub fn restart(&mut self, bodies: usize) -> &mut Constraints {
        self.reset(bodies, 1);
        &mut self.parts[0]
    }

    /// The one part, emptied for blocks between the same bodies as before, in the same order.
    pub(crate) fn refill(&mut self) -> &mut Constraints {
        self.parts[0].clear();
        self.direct.forget();
        &mut self.parts[0]
    }

    /// Has every sweep over the present blocks end with an exact solve of the ball joints and rods that close no
    /// loop. Returns how many of them it takes in.
    pub fn solve_pins_directly(&mut self) -> usize {
        self.direct.take_over(&mut self.parts, self.changes.len())
    }

    /// How many rows there are, which is the work of one sweep.
    pub fn rows(&self) -> usize {
        self.parts.iter().map(|part| part.rows.len()).sum()
    }

    /// Of those with plain bounds.
    fn unbounded_rows(&self) -> usize {
        let blocks = self.parts.iter().flat_map(|part| (0..part.blocks.len()).map(|block| part.scalars(block)));
        blocks.flatten().filter(|row| row.bounds == UNBOUNDED).count()
    }

    /// The energy that the rows' impulses would give bodies at rest, if each acted alone.
    pub fn strain(&self) -> f64 {
        self.parts.iter().flat_map(|part| &part.rows).map(|row| row.impulse * row.impulse / row.mass / 2.0).sum()
    }

    /// Whether hardly any row has a warm start.
    pub fn is_cold(&self) -> bool {
        self.parts.iter().flat_map(|part| &part.rows).filter(|row| row.impulse != 0.0).count() * 16 < self.rows()
    }

    /// The change that the impulses make to a body's velocity and angular velocity.
    #[inline]
    pub fn change(&self, body: &SolverBody) -> [Vec3; 2] {
        if body.index == FIXED { [Vec3::zeros(); 2] } else { body.unscaled(self.changes[body.index as usize]) }
    }

    /// The change that the impulses make to a dynamic body's velocity and angular momentum.
    #[inline]
    pub fn momentum_change(&self, body: &SolverBody) -> [Vec3; 2] {
        body.as_momentum(self.changes[body.index as usize])
    }

    /// The velocity that the impulses leave a row of the first part with, less the velocity that it should have.
    pub(crate) fn velocity(&self, block: usize, row: usize) -> f64 {
        self.parts[0].velocity(&self.parts[0].blocks[block], row, &self.changes)
    }

    /// The greatest of those, which is not zero after [`Self::solve_smooth`] if redundant rows disagree.
    pub(crate) fn greatest_velocity(&self) -> f64 {
        let part = &self.parts[0];
        let rows = part.blocks.iter().flat_map(|block| (0..block.rows.into()).map(move |row| (block, row)));
        rows.map(|(block, row)| part.velocity(block, row, &self.changes).abs()).fold(0.0, f64::max)
    }

    /// Whether some friction of the first part sticks, to this speed, only with all that it has.
    pub(crate) fn is_wedged(&self, speed: f64) -> bool {
        let part = &self.parts[0];
        part.blocks.iter().any(|block| {
            let (Some(cone), rows) = (part.cones[block.cones()].first(), &part.rows[block.rows()]) else {
                return false;
            };
            let radius = cone.radius(rows[..block.loads.into()].iter().map(|it| it.impulse).sum());
            let mut own = usize::from(block.scalars)..usize::from(block.scalars) + cone.rows;
            radius > 1e3 * speed * cone.step
                && rows[own.clone()].iter().map(|it| it.impulse * it.impulse).sum::<f64>() > 0.999 * radius * radius
                && own.all(|row| part.velocity(block, row, &self.changes).abs() <= speed)
        })
    }

    /// Improves the impulses from their warm starts.
    pub fn solve(&mut self, goal: Goal) -> Effort {
        let Self { parts, changes, direct, reduced, .. } = self;
        let reduced = reduced::is_worthwhile(parts).then(|| reduced.get_or_insert_default());
        let reduced = reduced.and_then(|it| it.solve(parts, direct, changes.len(), goal));
        self.is_determinate = reduced.is_some();
        self.apply_impulses();
        reduced.unwrap_or_else(|| self.iterate(goal))
    }

    /// By sweeps and Newton's method.
    fn iterate(&mut self, goal: Goal) -> Effort {
        let rows = self.rows().max(1);
        let mut effort = Effort::default();
        let sweeps_left = |effort: &Effort| goal.work.min(goal.sweeping).saturating_sub(effort.work) / rows;
        // Sweeps have little to find out where the rows are few, or where most are always active.
        let is_direct = rows <= 16 || (goal.steps == 1 && 2 * self.unbounded_rows() > rows);
        if self.sweep_until(goal, if is_direct { 2 } else { sweeps_left(&Effort::default()).clamp(1, 8) }, &mut effort)
            || goal.work < effort.work + 16 * rows
            || goal.work < effort.work + 4 * goal.steps * UPDATES_PER_EQUATION * self.unbounded_rows()
        {
            self.sweep_until(goal, sweeps_left(&effort), &mut effort);
            return effort;
        }
        // Sweeps get as long as Newton's method would take, so neither method can waste much.
        let step_cost = self.newton.plan(&self.parts, self.changes.len());
        effort.work += 4 * rows;
        let mut failures = 0;
        while effort.residual > goal.tolerance && effort.work + 4 * goal.steps * step_cost <= goal.work {
            if (!is_direct || (rows > 16 && failures > 0))
                && self.sweep_until(goal, goal.steps * step_cost / rows, &mut effort)
            {
                break;
            }
            let before = effort.residual;
            self.finish_by_newton(goal, failures > 0, &mut effort);
            // Sweeps get out of most of the circles that an active set can go round in.
            self.sweep_until(goal, (goal.work.saturating_sub(effort.work) / rows).min(32), &mut effort);
            failures += usize::from(effort.residual > before / 4.0);
            if failures > 1 && failures * step_cost > PATIENCE {
                return effort;
            }
        }
        self.sweep_until(goal, sweeps_left(&effort), &mut effort);
        effort
    }

    /// Solves as if there were no cones, and makes the impulses of these rows their least. Each is given by its part, its
    /// block and its place there. All others keep their warm starts. Returns false if there are no cones anyway.
    pub fn fix_without_friction(&mut self, goal: Goal, rows: impl Iterator<Item = [usize; 3]>) -> bool {
        if self.parts.iter().all(|part| part.cones.is_empty()) {
            return false;
        }
        let impulses = |part: &Constraints| part.rows.iter().map(|row| row.impulse).collect::<Vec<_>>();
        let before: Vec<_> = self.parts.iter().map(|part| (part.blocks.clone(), impulses(part))).collect();
        self.parts.iter_mut().flat_map(|part| &mut part.blocks).for_each(Block::drop_cones);
        self.solve(goal);
        self.frictionless.clone_from(&self.changes);
        self.newton.forget_order();
        for [part, block, row] in rows {
            let row = &mut self.parts[part].rows_mut(block)[row];
            row.bounds[0] = row.impulse;
        }
        for (part, (blocks, impulses)) in self.parts.iter_mut().zip(before) {
            part.blocks = blocks;
            part.rows.iter_mut().zip(impulses).for_each(|(row, impulse)| row.impulse = impulse.max(row.bounds[0]));
        }
        true
    }

    /// The power of the cones' impulses on the changes that such a solve has made to these blocks, if there was one.
    pub fn friction_power(&self) -> f64 {
        let parts = self.parts.iter().filter(|_| !self.frictionless.is_empty());
        parts.map(|part| part.friction_power(&self.frictionless)).sum()
    }

    /// Solves the blocks with unbounded rows directly, if that is affordable. The others keep their impulses.
    pub fn solve_joints(&mut self, goal: Goal) {
        if self.newton.plan(&self.parts, self.changes.len()) <= goal.work {
            self.newton.leave_out(|[part, block]| {
                self.parts[part as usize].scalars(block as usize).iter().all(|row| row.bounds != UNBOUNDED)
            });
            (0..NEWTON_STEPS).any(|_| self.newton.step(&mut self.parts, &mut self.changes, COMPLIANCE, 1.0).1);
            self.newton.forget_order();
        }
    }

    /// Sweeps share a load among redundant rows by their order. If a solve has left a `residual` within its goal, this
    /// gives them the least impulses instead, which they would have if each gave way a little. Returns the work.
    pub fn relieve(&mut self, goal: Goal, residual: f64) -> usize {
        if self.is_determinate
            || residual > goal.tolerance
            || NEWTON_STEPS * self.newton.plan(&self.parts, self.changes.len()) > goal.work
        {
            return 0;
        }
        let (rigid, mut work, mut has_moved, mut is_whole) = (self.parts[0].rows.clone(), 0, false, true);
        for _ in 0..NEWTON_STEPS {
            // The sweep lets in the idle rows that would take a share. Too soon, it would bring back those just dropped.
            if is_whole {
                self.parts[0].give_way(&rigid, RELIEF[0]);
                self.sweep(0.0);
            }
            self.parts[0].give_way(&rigid, RELIEF[0]);
            self.newton.keep_best(&self.parts);
            let was_whole = is_whole;
            let spent;
            (spent, is_whole) = self.newton.step(&mut self.parts, &mut self.changes, RELIEF[0], 1.0);
            work += spent + 2 * rigid.len();
            if was_whole && is_whole && self.newton.change_since_best(&self.parts) <= RELIEF[1] {
                break;
            }
            has_moved = true;
        }
        self.parts[0].give_way(&rigid, 0.0);
        let effort = if has_moved { self.solve(goal) } else { Effort { residual: f64::INFINITY, ..Effort::default() } };
        if effort.residual > goal.tolerance {
            self.parts[0].rows = rigid;
            self.apply_impulses();
        }
        work + effort.work
    }

    /// Coulomb's law may let bodies slide although forces exist that would hold them. If every contact must part by its
    /// coefficient times its slip, the problem is convex and finds such forces. This leaves them as the warm start.
    pub fn lock(&mut self, goal: Goal) {
        let rigid: Vec<_> = self.parts.iter().map(|part| part.rows.clone()).collect();
        let (rounds, share) = LOCKING;
        let goal = Goal { work: goal.sweeping / rounds, ..goal };
        for _ in 0..rounds {
            self.solve(goal);
            self.parts.iter_mut().zip(&rigid).for_each(|(part, rigid)| part.dilate(rigid, &self.changes, share));
        }
        self.parts.iter_mut().zip(&rigid).for_each(|(part, rigid)| part.give_way(rigid, 0.0));
    }

    /// Solves rows whose states are known: each is unbounded or given, and each cone is either unbounded or sliding.
    ///
    /// Redundant rows get the least impulses, weighted by their blocks' softness, or with `keep_shares` the least
    /// change to their warm starts. Returns the work spent, or `None` if that would be more than the goal allows.
    pub fn solve_smooth(&mut self, goal: Goal, keep_shares: bool) -> Option<usize> {
        self.apply_impulses();
        self.newton.solve_smooth(&mut self.parts, &mut self.changes, goal, keep_shares)
    }

    /// After [`Self::solve_smooth`], the share of two bodies' response to a wrench at `origin` that the rows leave
    /// them.
    pub(crate) fn freedom(&mut self, bodies: [&SolverBody; 2], origin: Vec3, wrench: Wrench) -> f64 {
        self.changes.fill([0.0; 6]);
        for (body, sign) in bodies.into_iter().zip([-1.0, 1.0]).filter(|it| it.0.index != FIXED) {
            let push = body.scaled(wrench.shifted(origin - body.centre));
            add_scaled(&mut self.changes[body.index as usize], &push, sign);
        }
        let free: f64 = self.changes.iter().map(|change| dot(change, change)).sum();
        (1.0 - self.newton.resisted(&self.parts[0], &self.changes) / free).clamp(0.0, 1.0)
    }

    /// Whether [`Self::solve_smooth`] has found rows that depend on each other.
    pub(crate) fn is_redundant(&self) -> bool {
        self.newton.is_redundant
    }

    fn apply_impulses(&mut self) {
        self.changes.fill([0.0; 6]);
        halves::in_turn(&mut self.parts, &mut self.changes, 0, &sweep::apply_impulses, |(), ()| ());
        self.direct.relax(&mut self.parts, &mut self.changes, 0.0);
    }

    fn sweep(&mut self, momentum: f64) -> Progress {
        let pass =
            |part: &mut Constraints, changes: &mut [Scaled], first: u32| sweep::sweep(part, changes, first, momentum);
        let progress = halves::in_turn(&mut self.parts, &mut self.changes, 0, &pass, Progress::merged);
        self.direct.relax(&mut self.parts, &mut self.changes, momentum);
        // A correction that is not a number loses every comparison, and would pass for none.
        if progress.energy.is_finite() { progress } else { Progress { residual: f64::INFINITY, ..progress } }
    }

    /// Sweeps at most `most` times, and returns whether the goal is met.
    ///
    /// Each sweep starts ahead of the last one's result, along the way that this moved. The factor is that of the
    /// conjugate-gradient method, and falls to zero when a sweep makes more corrections than the one before it.
    fn sweep_until(&mut self, goal: Goal, most: usize, effort: &mut Effort) -> bool {
        let (rows, mut momentum, mut last) = (self.rows(), 0.0, f64::INFINITY);
        for done in 0..most {
            if effort.work > 0 && effort.residual <= goal.tolerance {
                break;
            }
            if done == 0 {
                self.previous.clone_from(&self.changes);
            }
            for (change, previous) in self.changes.as_flattened_mut().iter_mut().zip(self.previous.as_flattened_mut()) {
                *change += momentum * (*change - std::mem::replace(previous, *change));
            }
            let progress = self.sweep(momentum);
            (effort.residual, effort.work) = (progress.residual, effort.work + rows.max(1));
            effort.has_moved |= progress.residual > goal.tolerance;
            momentum = if progress.energy < last { progress.energy / last } else { 0.0 };
            last = progress.energy;
        }
        effort.residual <= goal.tolerance
    }

    /// Takes Newton's steps, with a sweep after each whole one to let in the rows that have become active. Keeps the
    /// best impulses that it has seen.
    ///
    /// The direction of a slow slip can overshoot again and again. So once an attempt `has_failed`, the steps are
    /// damped, and each that fails halves the next.
    fn finish_by_newton(&mut self, goal: Goal, has_failed: bool, effort: &mut Effort) {
        let (rows, mut reach, mut last) = (self.rows(), 1f64, f64::INFINITY);
        self.newton.keep_best(&self.parts);
        let (mut is_best, mut compliance) = (true, if goal.is_damped || has_failed { DAMPING[0] } else { COMPLIANCE });
        for _ in 0..NEWTON_STEPS {
            let (work, is_whole) = self.newton.step(&mut self.parts, &mut self.changes, compliance, reach);
            compliance = if is_whole { (compliance * DAMPING[1]).max(COMPLIANCE) } else { compliance };
            (effort.work, is_best) = (effort.work + work, false);
            if is_whole {
                // The first sweep also pulls the cones back onto their balls, so only the second tells the error.
                let first = self.sweep(0.0).residual;
                let residual = if first <= goal.tolerance { first } else { self.sweep(0.0).residual };
                effort.work += 2 * rows;
                if has_failed {
                    reach = if residual < last { (1.5 * reach).min(1.0) } else { reach / 2.0 };
                    last = residual;
                }
                if residual < effort.residual {
                    (effort.residual, is_best) = (residual, true);
                    self.newton.keep_best(&self.parts);
                }
            }
            if effort.residual <= goal.tolerance || effort.work + work > goal.work {
                break;
            }
        }
        if !is_best {
            self.newton.restore_best(&mut self.parts);
            self.apply_impulses();
        }
    }
}
