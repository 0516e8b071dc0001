//! Sharing a blow among redundant points. The motion does not say how, but the friction that follows depends on it.

use std::ops::Range;

use carom_geom::Vec3;
use nalgebra::{Matrix6, Vector6};
use smallvec::SmallVec;

use super::wave::Part;
use super::{Collision, Manifold};
use crate::Wrench;
use crate::constraint::{ContactPoint, corners_of};
use crate::solver::Solver;
use crate::tuning::{COMPLIANCE, NOISE};

/// The normal rows of a wave.
pub(super) struct Rows<'a> {
    /// For each of the solver's blocks, its manifold and its run of the other two lists.
    pub manifolds: &'a [(u32, Range<usize>)],
    pub parts: &'a [(usize, Part)],
    pub points: &'a [ContactPoint],
}

impl Rows<'_> {
    /// Shares the solver's impulses between each two bodies anew. All that is not dynamic counts as one body.
    pub(super) fn spread(&self, collision: &Collision, solver: &mut Solver, error: f64) {
        let pair_of = |block: usize| {
            let Manifold { bodies: [a, b], shift, .. } = *self.manifold(collision, block);
            ([a.min(b), a.max(b)], if shift == Vec3::zeros() { 0 } else { block + 1 })
        };
        let is_contact = |&block: &usize| collision.joint_of(self.manifolds[block].0).is_none();
        let mut blocks: SmallVec<[usize; 8]> = (0..self.manifolds.len()).filter(is_contact).collect();
        blocks.sort_unstable_by_key(|&block| (pair_of(block), block));
        for pair in blocks.chunk_by(|&a, &b| pair_of(a) == pair_of(b)).filter(|pair| self.matter(collision, pair)) {
            self.spread_pair(collision, pair, solver, error);
        }
    }

    fn manifold<'c>(&self, collision: &'c Collision, block: usize) -> &'c Manifold {
        collision.manifold(self.manifolds[block].0 as usize).0
    }

    /// Whether friction depends on the shares of these blocks. Within one, only the part that its supports bear counts.
    fn matter(&self, collision: &Collision, blocks: &[usize]) -> bool {
        let parts = || blocks.iter().flat_map(|&block| &self.parts[self.manifolds[block].1.clone()]).map(|it| it.1);
        let is_mixed = || parts().any(|it| it == Part::Struck) && parts().any(|it| it == Part::Support);
        parts().count() >= 3
            && (blocks.len() > 1 || is_mixed())
            && blocks.iter().any(|&block| self.manifold(collision, block).surface.friction > 0.0)
    }

    /// Gives the least impulses to the corners that the solve has stopped to within its `error`.
    fn spread_pair(&self, collision: &Collision, blocks: &[usize], solver: &mut Solver, error: f64) {
        let (first, origin) =
            (self.manifold(collision, blocks[0]), self.points[self.manifolds[blocks[0]].1.start].position);
        let (mut places, mut pushes) = (SmallVec::<[_; 8]>::new(), SmallVec::<[_; 8]>::new());
        let mut total = Wrench::default();
        for &block in blocks {
            let (points, rows) = (&self.points[self.manifolds[block].1.clone()], solver.parts[0].scalars(block));
            let manifold = self.manifold(collision, block);
            let sign = if manifold.bodies == first.bodies { 1.0 } else { -1.0 };
            points.iter().zip(rows).for_each(|(point, row)| total += point.push(origin) * (sign * row.impulse));
            let is_stopped = |it: usize| rows[it].impulse > 0.0 || solver.velocity(block, it) <= 16.0 * error;
            for corner in corners_of(points, is_stopped, manifold.resolution) {
                places.push((block, corner));
                pushes.push(points[corner].push(origin) * sign);
            }
        }
        let Some(impulses) = least_impulses(&pushes, total, first.size) else { return };
        let constraints = &mut solver.parts[0];
        blocks.iter().for_each(|&block| constraints.rows_mut(block).iter_mut().for_each(|row| row.impulse = 0.0));
        places.into_iter().zip(impulses).for_each(|((block, row), it)| constraints.rows_mut(block)[row].impulse = it);
    }
}

/// Gives unit pushes the least impulses that add up to `total`. Those that would pull are left out, and the rest share
/// it again. `None` if they cannot give it. `size` turns a moment into a force.
fn least_impulses(pushes: &[Wrench], total: Wrench, size: f64) -> Option<SmallVec<[f64; 8]>> {
    let flat = |it: &Wrench| Vector6::from_fn(|i, _| if i < 3 { it.linear[i] } else { it.angular[i - 3] / size });
    let (mut pushes, total): (SmallVec<[_; 8]>, _) = (pushes.iter().map(flat).collect(), flat(&total));
    loop {
        let gram: Matrix6<f64> = pushes.iter().map(|it| it * it.transpose()).sum();
        let factors = (gram + Matrix6::identity() * (COMPLIANCE * gram.trace())).cholesky()?;
        let (mut impulses, mut missing) = (SmallVec::<[f64; 8]>::from_elem(0.0, pushes.len()), total);
        // Each round leaves the share `COMPLIANCE` of what was missing.
        for _ in 0..3 {
            let dual = factors.solve(&missing);
            for (impulse, push) in impulses.iter_mut().zip(&pushes) {
                (*impulse, missing) = (*impulse + push.dot(&dual), missing - push * push.dot(&dual));
            }
        }
        let noise = 10.0 * NOISE * total.norm();
        if missing.norm() > noise {
            return None;
        } else if impulses.iter().all(|&it| it >= -noise) {
            return Some(impulses.into_iter().map(|it| it.max(0.0)).collect());
        }
        pushes.iter_mut().zip(impulses).filter(|it| it.1 < -noise).for_each(|it| it.0.fill(0.0));
    }
}
