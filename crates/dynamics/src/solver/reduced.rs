//! A few rows on a long chain, as the same rows on one body.
//!
//! With its pins solved exactly, a chain answers these rows by a small matrix W. If W = L Lᵀ, a body whose Jacobians
//! are the rows of L answers alike. A blow on one link then costs one pass along the chain for each row, and no
//! iteration on the chain.

use arrayvec::ArrayVec;

use super::direct::Direct;
use super::{Effort, Goal, Solver};
use crate::constraint::{Block, Constraints, Scaled, dot};
use crate::tuning::FIRM_ROW;

/// The most rows that one body can stand for.
const MOST: usize = 6;

/// Whether at most that many rows are no pin's, and they are few beside the rest.
pub(super) fn is_worthwhile(parts: &[Constraints]) -> bool {
    let [part] = parts else { return false };
    let count = |sum: usize, block: usize| {
        Some(sum + usize::from(part.blocks[block].rows) - part.pin_rows(block)).filter(|&sum| sum <= MOST)
    };
    part.rows.len() > 2 * MOST && (0..part.blocks.len()).try_fold(0, count).is_some_and(|others| others > 0)
}

#[derive(Debug, Default)]
pub(super) struct Reduced {
    solver: Solver,
    /// The bodies' changes under one row's unit impulse.
    response: Vec<Scaled>,
}

impl Reduced {
    /// Finds the impulses of the rows that are no pin's, and leaves the pins to the `direct` solve. If some rows nearly
    /// depend on others, it changes nothing.
    pub(super) fn solve(
        &mut self,
        parts: &mut [Constraints],
        direct: &mut Direct,
        bodies: usize,
        goal: Goal,
    ) -> Option<Effort> {
        let was_swept = direct.is_empty();
        if was_swept {
            direct.take_over(parts, bodies);
        }
        self.response.resize(bodies, [0.0; 6]);
        let effort = self.solve_others(parts, direct, goal);
        if was_swept && effort.is_none() {
            direct.release(parts);
        }
        effort
    }

    fn solve_others(&mut self, parts: &mut [Constraints], direct: &mut Direct, goal: Goal) -> Option<Effort> {
        let blocks = parts[0].blocks.iter().filter(|it| it.rows > it.direct);
        let mut places = ArrayVec::<(Block, usize), MOST>::new();
        for place in blocks.flat_map(|&block| (0..usize::from(block.rows - block.direct)).map(move |row| (block, row)))
        {
            places.try_push(place).ok()?;
        }
        let jacobians = self.factor(parts, direct, &places)?;
        self.response.fill([0.0; 6]);
        direct.find(parts, &mut self.response, true);
        let velocities = places.iter().map(|(block, row)| parts[0].velocity(block, *row, &self.response));
        let part = self.solver.restart(1);
        part.add_on_one_body(&parts[0], &jacobians, velocities);
        let effort = self.solver.solve(goal);
        for ((block, row), solved) in places.iter().zip(&self.solver.parts[0].rows) {
            parts[0].rows[block.first_row as usize + row].impulse = solved.impulse;
        }
        Some(Effort { work: effort.work + (places.len() + 8) * parts[0].rows.len(), ..effort })
    }

    /// The rows of L, by Cholesky's method.
    fn factor(
        &mut self,
        parts: &[Constraints],
        direct: &mut Direct,
        places: &[(Block, usize)],
    ) -> Option<ArrayVec<Scaled, MOST>> {
        let (part, mut factors) = (&parts[0], ArrayVec::<Scaled, MOST>::new());
        for (own, (block, row)) in places.iter().enumerate() {
            self.response.fill([0.0; 6]);
            for (&body, jacobian) in block.bodies().iter().zip(&part.jacobians[block.jacobian(*row)]) {
                self.response[body as usize] = *jacobian;
            }
            direct.find(parts, &mut self.response, false);
            let entry = |other: usize| part.response(&places[other].0, places[other].1, &self.response, 0.0);
            let mut factor = [0.0; 6];
            for (other, known) in factors.iter().enumerate() {
                factor[other] = (entry(other) - dot(&factor, known)) / known[other];
            }
            let pivot = entry(own) - dot(&factor, &factor);
            (pivot * part.rows[block.first_row as usize + row].mass > FIRM_ROW).then_some(())?;
            factor[own] = pivot.sqrt();
            factors.push(factor);
        }
        Some(factors)
    }
}
