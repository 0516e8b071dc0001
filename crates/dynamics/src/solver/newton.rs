//! Newton's method on the rows that are active.
//!
//! Redundant rows whose demands disagree would pass load among themselves, a little in each sweep. Here they give way
//! slightly, so that one step passes all the load that it takes for one of them to open or slide.

use carom_geom::toi::time_to_close;

use super::Goal;
use super::linear::{Linearised, Span, norm};
use super::order::Order;
use super::sweep::apply_impulses;
use crate::constraint::{Block, Constraints, Limit, Scaled, add_scaled};
use crate::tuning::COMPLIANCE;

/// Multiplications in a factorisation that take as long as one row update.
const MULTIPLICATIONS_PER_UPDATE: usize = 64;
/// Row updates that take as long as writing and solving one equation.
pub(super) const UPDATES_PER_EQUATION: usize = 16;

#[derive(Debug, Default)]
pub(super) struct Newton {
    order: Order,
    /// The work of one step, once the order has been found.
    cost: Option<usize>,
    pub is_redundant: bool,
    system: Linearised,
    best: Vec<f64>,
    spare: Vec<f64>,
    /// The step in each row of the block at hand.
    steps: Vec<f64>,
}

impl Newton {
    pub(super) fn forget_order(&mut self) {
        (self.cost, self.is_redundant) = (None, false);
    }

    /// Takes blocks out of the order, by their parts and numbers.
    pub(super) fn leave_out(&mut self, is_unwanted: impl Fn([u32; 2]) -> bool) {
        self.order.blocks.retain(|&it| !is_unwanted(it));
    }

    /// Orders the blocks, and returns the work of one step with the rows that now have an impulse.
    pub(super) fn plan(&mut self, parts: &[Constraints], bodies: usize) -> usize {
        *self.cost.get_or_insert_with(|| {
            self.order.find(parts, bodies);
            let (firsts, mut equations, mut multiplications) = (&mut self.spare, 0.0, 0.0);
            firsts.clear();
            firsts.resize(bodies, f64::INFINITY);
            for &[part, block] in &self.order.blocks {
                let (part, block) = (&parts[part as usize], &parts[part as usize].blocks[block as usize]);
                let count = part.rows[block.rows()].iter().filter(|it| it.impulse != 0.0 || it.bounds[0] < 0.0).count();
                if part.rows[block.rows()][..block.scalars.into()].iter().all(|it| it.impulse == it.bounds[0]) {
                    continue;
                }
                let first = block.bodies().iter().fold(equations, |first, &body| firsts[body as usize].min(first));
                block.bodies().iter().for_each(|&body| firsts[body as usize] = firsts[body as usize].min(equations));
                let width = equations - first + count as f64 / 2.0;
                (equations, multiplications) =
                    (equations + count as f64, multiplications + count as f64 * width * width);
            }
            1 + multiplications as usize / MULTIPLICATIONS_PER_UPDATE + UPDATES_PER_EQUATION * equations as usize
        })
    }

    fn work(&self) -> usize {
        let equations: usize = self.system.spans.iter().map(|span| span.count).sum();
        1 + self.system.matrix.cost() / MULTIPLICATIONS_PER_UPDATE + UPDATES_PER_EQUATION * equations
    }

    pub(super) fn keep_best(&mut self, parts: &[Constraints]) {
        self.best.clear();
        self.best.extend(parts.iter().flat_map(|part| &part.rows).map(|row| row.impulse));
    }

    pub(super) fn restore_best(&self, parts: &mut [Constraints]) {
        parts.iter_mut().flat_map(|part| &mut part.rows).zip(&self.best).for_each(|(row, best)| row.impulse = *best);
    }

    /// The most that an impulse has changed since [`Self::keep_best`], as a share of the greatest. Both count as
    /// speeds.
    pub(super) fn change_since_best(&self, parts: &[Constraints]) -> f64 {
        let rows = || parts.iter().flat_map(|part| &part.rows).zip(&self.best);
        let greatest = rows().map(|(row, best)| best.abs() / row.mass).fold(f64::MIN_POSITIVE, f64::max);
        rows().map(|(row, best)| (row.impulse - best).abs() / row.mass).fold(0.0, f64::max) / greatest
    }

    /// The share `reach` of a step in which rows give way by `compliance`. Returns its work, and whether it could be
    /// taken whole.
    ///
    /// If it would take impulses past their bounds, it goes as far as all can go. Each block that would have been
    /// stopped then has its first such row put on its bound, which takes that row out of the next step.
    pub(super) fn step(
        &mut self,
        parts: &mut [Constraints],
        changes: &mut [Scaled],
        compliance: f64,
        reach: f64,
    ) -> (usize, bool) {
        self.system.assemble(parts, &self.order.blocks, changes, compliance);
        if !self.system.matrix.factor(0.0) {
            return (self.work(), true);
        }
        self.system.matrix.solve(&mut self.system.values);
        self.system.values.iter_mut().for_each(|value| *value *= reach);
        let mut share = 1f64;
        for index in 0..self.system.spans.len() {
            if self.system.spans[index].is_bounded {
                let (part, block) = self.load_steps(parts, index);
                share = share.min(first_bound(part, &block, &self.steps).0);
            }
        }
        for index in 0..self.system.spans.len() {
            if !self.system.spans[index].is_bounded {
                self.system.take_steps(self.system.spans[index], share, parts, changes);
                continue;
            }
            let (part, block) = self.load_steps(parts, index);
            let (own_share, stopped) = first_bound(part, &block, &self.steps);
            let rows = &part.rows[block.rows()];
            // Only one row moves to its bound for a block that is stopped far beyond the others.
            let taken = if own_share < 1.0 && stopped.is_some_and(|row| row >= block.scalars.into()) {
                own_share
            } else {
                share
            };
            let bound = stopped.filter(|&row| row < block.scalars.into());
            let bound = bound.map(|row| (row, rows[row].bounds[usize::from(self.steps[row] > 0.0)]));
            self.steps.iter_mut().zip(rows).for_each(|(step, row)| *step = row.impulse + *step * taken);
            bound.into_iter().for_each(|(row, bound)| self.steps[row] = bound);
            confine(part, &block, &mut self.steps);
            set_impulses(&mut parts[self.system.spans[index].part], &block, &self.steps, changes);
        }
        (self.work(), share == 1.0)
    }

    /// Puts the step in each row of a span's block into `steps`.
    fn load_steps<'a>(&mut self, parts: &'a [Constraints], span: usize) -> (&'a Constraints, Block) {
        let Span { part, block, first, count, .. } = self.system.spans[span];
        let block = parts[part].blocks[block];
        self.steps.clear();
        self.steps.resize(block.rows.into(), 0.0);
        for index in first..first + count {
            self.steps[self.system.unknowns[index].row] = self.system.values[index];
        }
        (&parts[part], block)
    }

    /// See [`super::Solver::solve_smooth`].
    pub(super) fn solve_smooth(
        &mut self,
        parts: &mut [Constraints],
        changes: &mut [Scaled],
        goal: Goal,
        keep_shares: bool,
    ) -> Option<usize> {
        if self.plan(parts, changes.len()) > goal.work {
            return None;
        }
        let (mut work, is_loose) = (0, parts.iter().any(|part| part.is_loose));
        self.is_redundant |= is_loose;
        for round in 0..8 {
            if round == 0 && self.is_redundant && !keep_shares {
                changes.fill([0.0; 6]);
                for part in parts.iter_mut() {
                    part.rows.iter_mut().for_each(|row| row.impulse = row.bounds[0].max(0.0).min(row.bounds[1]));
                    apply_impulses(part, changes, 0);
                }
            }
            let (compliance, least_pivot) = if self.is_redundant { (COMPLIANCE, 0.0) } else { (0.0, COMPLIANCE) };
            self.system.assemble(parts, &self.order.blocks, changes, compliance);
            work += self.work();
            if !self.system.matrix.factor(least_pivot) {
                let was_redundant = std::mem::replace(&mut self.is_redundant, true);
                return if was_redundant {
                    None
                } else {
                    Some(work + self.solve_smooth(parts, changes, goal, keep_shares)?)
                };
            }
            self.system.matrix.solve(&mut self.system.values);
            if self.is_redundant {
                self.drop_disagreement(if is_loose { &[&[-1.0], &[4.0 / 3.0, 1.5, 2.0]] } else { &[&[-1.0], &[2.0]] });
            }
            self.system.spans.iter().for_each(|&span| self.system.take_steps(span, 1.0, parts, changes));
            if !self.system.is_curved || self.system.greatest_step(parts) <= goal.tolerance {
                break;
            }
        }
        Some(work)
    }

    /// The part of the square of these changes that the rows of the last factorisation would take away.
    pub(super) fn resisted(&mut self, part: &Constraints, changes: &[Scaled]) -> f64 {
        let Linearised { matrix, values, spans, unknowns, .. } = &mut self.system;
        values.fill(0.0);
        for &Span { block, first, count, .. } in spans.iter() {
            let block = &part.blocks[block];
            (first..first + count).for_each(|it| values[it] = part.response(block, unknowns[it].row, changes, 0.0));
        }
        self.spare.clone_from(values);
        matrix.solve(values);
        values.iter().zip(&self.spare).map(|(impulse, velocity)| impulse * velocity).sum()
    }

    /// Redundant rows whose demands disagree strain against each other by that much over their compliance C, which
    /// moves nothing. With A the matrix and S = A⁻¹ C, (1 − S) x has none of that. The series of (1 − S)⁻², which is
    /// 1 + 2 S + 3 S² + …, then undoes the give. Each filter is 1 + c S (1 + b S (…)), given by its factors up to c.
    fn drop_disagreement(&mut self, filters: &[&[f64]]) {
        let Linearised { matrix, values, unknowns, .. } = &mut self.system;
        for filter in filters {
            self.spare.clone_from(values);
            for factor in *filter {
                self.spare.iter_mut().zip(&*unknowns).for_each(|(value, unknown)| *value *= unknown.compliance);
                matrix.solve(&mut self.spare);
                self.spare
                    .iter_mut()
                    .zip(&*values)
                    .for_each(|(filtered, value)| *filtered = value + factor * *filtered);
            }
            std::mem::swap(values, &mut self.spare);
        }
    }
}

/// The share of a block's steps, up to one, that keeps its rows within their bounds and its sticking cones within their
/// balls, and the row that ends it.
fn first_bound(part: &Constraints, block: &Block, steps: &[f64]) -> (f64, Option<usize>) {
    let (rows, mut first) = (&part.rows[block.rows()], (1.0, None));
    for (index, (row, step)) in rows[..block.scalars.into()].iter().zip(steps).enumerate().filter(|it| *it.1.1 != 0.0) {
        let share = (row.bounds[usize::from(*step > 0.0)] - row.impulse) / step;
        first = if share < first.0 { (share, Some(index)) } else { first };
    }
    let load: f64 = rows[..block.loads.into()].iter().map(|row| row.impulse).sum();
    let (gained, mut next) = (steps[..block.loads.into()].iter().sum::<f64>(), usize::from(block.scalars));
    for cone in &part.cones[block.cones()] {
        let (radius, growth) = (cone.radius(load), if let Limit::Coulomb(it) = cone.limit { it * gained } else { 0.0 });
        let [mut room, mut rate, mut bend] = [radius * radius, radius * growth, growth * growth];
        for (row, step) in rows[next..next + cone.rows].iter().zip(&steps[next..]) {
            [room, rate, bend] = [room - row.impulse * row.impulse, rate - row.impulse * step, bend - step * step];
        }
        let sticks = !matches!(cone.limit, Limit::Sliding(_)) && room > 2e-9 * radius * radius;
        if let Some(share) = time_to_close(room, 2.0 * rate, 2.0 * bend).filter(|&share| sticks && share < first.0) {
            first = (share, Some(next));
        }
        next += cone.rows;
    }
    first
}

/// Brings a block's impulses back within their bounds and balls.
fn confine(part: &Constraints, block: &Block, impulses: &mut [f64]) {
    let scalars = &part.rows[block.rows()][..block.scalars.into()];
    impulses.iter_mut().zip(scalars).for_each(|(it, row)| *it = it.max(row.bounds[0]).min(row.bounds[1]));
    let (load, mut next) = (impulses[..block.loads.into()].iter().sum(), usize::from(block.scalars));
    for cone in &part.cones[block.cones()] {
        let (own, radius) = (&mut impulses[next..next + cone.rows], cone.radius(load));
        let length = norm(own);
        if length > radius {
            own.iter_mut().for_each(|impulse| *impulse *= radius / length);
        }
        next += cone.rows;
    }
}

fn set_impulses(part: &mut Constraints, block: &Block, impulses: &[f64], changes: &mut [Scaled]) {
    for (index, (row, &impulse)) in part.rows[block.rows()].iter_mut().zip(impulses).enumerate() {
        for (&body, jacobian) in block.bodies().iter().zip(&part.jacobians[block.jacobian(index)]) {
            add_scaled(&mut changes[body as usize], jacobian, impulse - row.impulse);
        }
        (row.impulse, row.previous) = (impulse, impulse);
    }
}
