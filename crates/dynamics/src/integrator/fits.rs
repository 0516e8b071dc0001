//! Bodies that fit exactly between parallel walls.
//!
//! Any squeeze between the walls would solve the equations, and its friction would brake the body. So a side of such a
//! fit may bear load only once it has been seen to close. A side that would only squeeze never does.

use carom_geom::Vec3;
use smallvec::SmallVec;

use super::Island;
use crate::constraint::{Constraints, ContactPoint};
use crate::solver::Solver;

/// Normals whose cosine is above this are parallel but for rounding and drift.
const PARALLEL: f64 = 1.0 - 1e-9;

/// One manifold of an exact fit.
struct Side {
    block: usize,
    /// See [`Island::facing`].
    facing: ([usize; 2], Vec3),
    may_bear: bool,
}

pub(super) struct Fits(SmallVec<[Side; 4]>);

impl Fits {
    /// Those among an island's close fits. At first only the sides whose `points` bear load may do so. A ball in a pipe
    /// is left out: its points seldom lie where it presses, and they do better by sharing the load.
    pub(super) fn new(island: &Island, close_fits: &[usize], points: &[ContactPoint]) -> Self {
        let own = |block: usize| &points[island.manifolds[block].points.clone()];
        let wall = |block: usize| (island.manifolds[block].sides.map(|it| island.place(it)), own(block)[0].pieces);
        let has_ball = |pair: [usize; 2]| pair.iter().any(|&it| island.members.get(it).is_some_and(|it| it.is_round));
        let sides = close_fits.iter().filter_map(|&block| {
            let facing @ (pair, normal) = island.facing(block);
            let is_opposite = |&other: &usize| {
                let (other_pair, other_normal) = island.facing(other);
                other_pair == pair
                    && other_normal.dot(&normal) < -PARALLEL
                    && !(has_ball(pair) && wall(other) == wall(block))
            };
            let may_bear = own(block).iter().any(|it| it.load() > 0.0);
            close_fits.iter().any(is_opposite).then_some(Side { block, facing, may_bear })
        });
        Self(sides.collect())
    }

    /// The most times that sides need be let in.
    pub(super) fn rounds(&self) -> usize {
        2 * self.0.len()
    }

    /// Keeps the other sides from taking any load.
    pub(super) fn bar(&self, constraints: &mut Constraints) {
        for side in self.0.iter().filter(|it| !it.may_bear) {
            let normals = constraints.scalars(side.block).len();
            let rows = &mut constraints.rows_mut(side.block)[..normals];
            rows.iter_mut().for_each(|row| (row.bounds, row.impulse) = ([0.0; 2], 0.0));
        }
    }

    /// Lets in the side that a solve leaves closing fastest, if that is faster than `noise`, along with all that face the
    /// same way. Bars those that it has left without load. Returns whether there was one.
    pub(super) fn admit(&mut self, solver: &Solver, noise: f64) -> bool {
        let rows = |block: usize| solver.parts[0].scalars(block);
        let closing = |block: usize| (0..rows(block).len()).map(|row| -solver.velocity(block, row)).fold(0.0, f64::max);
        let barred = self.0.iter().filter(|it| !it.may_bear).map(|it| (it.facing, closing(it.block)));
        let fastest = barred.filter(|it| it.1 > noise).max_by(|a, b| a.1.total_cmp(&b.1));
        let Some(((pair, normal), _)) = fastest else { return false };
        for side in &mut self.0 {
            let is_alike = side.facing.0 == pair && side.facing.1.dot(&normal) > PARALLEL;
            side.may_bear = is_alike || rows(side.block).iter().any(|it| it.impulse > 0.0);
        }
        true
    }
}
