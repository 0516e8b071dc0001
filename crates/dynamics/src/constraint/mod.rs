//! Constraints as the solver takes them.
//!
//! A *row* is one wrench that may act between two bodies. Its impulse is the multiple of that wrench that does act, and
//! its velocity is the wrench's power on their relative motion. A *block* holds the rows between the same bodies: first
//! those with plain bounds, such as a contact's normals, and then *cones* of friction, each of up to three rows whose
//! impulse lies in a ball.
//!
//! The same rows serve for forces and accelerations, and for small displacements. Only the names here assume impulses.

mod body;
mod builder;
mod contact;
mod patch;
mod pressure;

use std::ops::Range;

pub use body::{FIXED, SolverBody, relative_motion};
pub(crate) use body::{Scaled, add_scaled, dot, dot_both};
pub use builder::BlockBuilder;
pub(crate) use builder::adjugate;
use carom_geom::Vec3;
pub(crate) use contact::{Axes, Friction, tangents_of};
pub use contact::{ContactPoint, Footprint, are_opposed, manifolds};
pub use patch::corners_of;
pub(crate) use patch::{Modes, Patch};

use crate::Wrench;

/// The bounds on the impulse of a row that can only push.
pub const PUSH_ONLY: [f64; 2] = [0.0, f64::INFINITY];
/// The bounds on the impulse of a row that can push and pull.
pub const UNBOUNDED: [f64; 2] = [f64::NEG_INFINITY, f64::INFINITY];

/// One unknown of a solve.
#[derive(Clone, Copy, Debug)]
pub struct Row {
    /// Its velocity before any impulse, less the velocity that it should have.
    pub offset: f64,
    /// The warm start, and then the result.
    pub impulse: f64,
    /// The least and the greatest impulse. A cone's rows ignore them.
    pub bounds: [f64; 2],
    /// The impulse that changes its velocity by one.
    pub(crate) mass: f64,
    /// The impulse one sweep earlier.
    pub(crate) previous: f64,
}

impl Row {
    /// The velocity by which a unit impulse makes it give way, in a block of this softness. It is at least a share of
    /// the row's own response, which keeps a pivot above its rounding. The locked rows of a rigid block need the least.
    #[inline]
    pub(crate) fn give(&self, compliance: f64, softness: f64) -> f64 {
        let least = if softness == 0.0 && self.bounds == UNBOUNDED { 1e-7 } else { 1e-4 };
        compliance * softness.max(least / self.mass)
    }
}

/// The radius of the ball that a cone's impulse lies in.
#[derive(Clone, Copy, Debug, PartialEq)]
pub enum Limit {
    /// This coefficient times the block's normal impulse.
    Coulomb(f64),
    /// The same, and the impulse is on the ball's surface, against a slip along the first row. That row's offset
    /// stands for the slip, and no impulse changes it.
    Sliding(f64),
    /// A fixed radius, which may be infinite.
    Fixed(f64),
}

#[derive(Clone, Copy, Debug)]
pub(crate) struct Cone {
    pub rows: usize,
    pub limit: Limit,
    /// The inverse of its rows' response to each other, by its entries 00, 01, 11, 02, 12 and 22.
    pub mass: [f64; 6],
    /// The inverse of the greatest response: the longest step that is safe in every direction.
    pub step: f64,
}

impl Cone {
    #[inline(always)]
    pub(crate) fn radius(&self, load: f64) -> f64 {
        match self.limit {
            Limit::Coulomb(coefficient) | Limit::Sliding(coefficient) => coefficient * load.max(0.0),
            Limit::Fixed(radius) => radius,
        }
    }
}

#[derive(Clone, Copy, Debug)]
pub(crate) struct Block {
    /// The dynamic bodies that it acts on, of which there are `sides`. Only a gear has more than two.
    pub bodies: [u32; 4],
    pub sides: u8,
    /// How many rows have plain bounds, and how many of those, from the first, add up to the normal impulse.
    pub scalars: u8,
    pub loads: u8,
    /// How many of them, from the last, the sweeps leave to a direct solve.
    pub direct: u8,
    pub rows: u8,
    pub cones: u8,
    /// Its cones can act with no normal impulse.
    pub always_grips: bool,
    /// It has the rows of [`BlockBuilder::pin`].
    pub shares_a_point: bool,
    pub first_row: u32,
    pub first_jacobian: u32,
    pub first_cone: u32,
}

impl Block {
    #[inline(always)]
    pub(crate) fn rows(&self) -> Range<usize> {
        self.first_row as usize..self.first_row as usize + usize::from(self.rows)
    }

    #[inline(always)]
    pub(crate) fn cones(&self) -> Range<usize> {
        self.first_cone as usize..self.first_cone as usize + usize::from(self.cones)
    }

    #[inline(always)]
    pub(crate) fn bodies(&self) -> &[u32] {
        &self.bodies[..self.sides.into()]
    }

    pub(crate) fn drop_cones(&mut self) {
        (self.rows, self.cones) = (self.scalars, 0);
    }

    /// Where the Jacobian of one of its rows is, with one entry for each side.
    #[inline(always)]
    pub(crate) fn jacobian(&self, row: usize) -> Range<usize> {
        let first = self.first_jacobian as usize + row * usize::from(self.sides);
        first..first + usize::from(self.sides)
    }
}

/// What a block needs only to be built, shared out and read.
#[derive(Clone, Copy, Debug)]
pub(crate) struct Placement {
    /// The point that the moments of its wrenches are about.
    pub origin: Vec3,
    /// How far its rows give way for a unit impulse, beside those of other blocks. It decides how redundant blocks
    /// share a load.
    pub softness: f64,
}

/// A list of blocks. They are numbered in the order that they are added.
#[derive(Clone, Debug, Default)]
pub struct Constraints {
    pub(crate) blocks: Vec<Block>,
    pub(crate) rows: Vec<Row>,
    pub(crate) jacobians: Vec<Scaled>,
    pub(crate) cones: Vec<Cone>,
    pub(crate) placements: Vec<Placement>,
    /// Each row's wrench on the second body.
    wrenches: Vec<Wrench>,
    /// Some block has been loosened.
    pub(crate) is_loose: bool,
}

impl Constraints {
    /// Removes every block.
    pub fn clear(&mut self) {
        self.blocks.clear();
        self.rows.clear();
        self.jacobians.clear();
        self.cones.clear();
        self.placements.clear();
        self.wrenches.clear();
        self.is_loose = false;
    }

    /// Gives back the room that the longest lists have far beyond their need.
    pub fn trim(&mut self) {
        fn trim<T>(list: &mut Vec<T>) {
            if list.capacity() > list.len() + list.len() / 3 {
                list.shrink_to(list.len() + list.len() / 8);
            }
        }
        trim(&mut self.rows);
        trim(&mut self.jacobians);
        trim(&mut self.wrenches);
    }

    /// A block's rows with plain bounds.
    #[inline]
    pub fn scalars(&self, block: usize) -> &[Row] {
        let block = &self.blocks[block];
        &self.rows[block.first_row as usize..][..block.scalars.into()]
    }

    /// How many locked rows a block ends with, if it is a *pin*: a joint with up to three of them that closes no loop.
    #[inline]
    pub(crate) fn pin_rows(&self, block: usize) -> usize {
        let locked = || self.scalars(block).iter().rev().take_while(|row| row.bounds == UNBOUNDED).count();
        (self.placements[block].softness == 0.0).then(locked).filter(|&count| count <= 3).unwrap_or(0)
    }

    /// Whether a block has any cone, or any row with a bound.
    #[inline]
    pub(crate) fn is_bounded(&self, block: usize) -> bool {
        self.blocks[block].cones > 0 || self.scalars(block).iter().any(|row| row.bounds != UNBOUNDED)
    }

    /// All of a block's rows, to change their offsets, bounds or warm starts.
    #[inline]
    pub fn rows_mut(&mut self, block: usize) -> &mut [Row] {
        &mut self.rows[self.blocks[block].rows()]
    }

    /// The velocity of a block's row after these changes to the bodies, less the velocity that it should have.
    #[inline(always)]
    pub(crate) fn velocity(&self, block: &Block, row: usize, changes: &[Scaled]) -> f64 {
        self.response(block, row, changes, self.rows[block.first_row as usize + row].offset)
    }

    /// The same from another `offset`.
    #[inline(always)]
    pub(crate) fn response(&self, block: &Block, row: usize, changes: &[Scaled], offset: f64) -> f64 {
        let sides = &self.jacobians[block.jacobian(row)];
        let part = |side: usize| dot(&sides[side], &changes[block.bodies[side] as usize]);
        match sides.len() {
            1 => offset + part(0),
            2 => offset + part(0) + part(1),
            count => (0..count).fold(offset, |sum, side| sum + part(side)),
        }
    }

    /// The power of the cones' impulses on these changes to the bodies.
    pub(crate) fn friction_power(&self, changes: &[Scaled]) -> f64 {
        let rows = self.blocks.iter().flat_map(|block| (block.scalars..block.rows).map(move |row| (block, row.into())));
        rows.map(|(block, row): (_, usize)| {
            self.rows[block.rows()][row].impulse * self.response(block, row, changes, 0.0)
        })
        .sum()
    }

    /// The greatest factor by which every impulse can grow within its bounds, or the fixed radius of its cone.
    pub(crate) fn headroom(&self) -> f64 {
        let mut least = f64::INFINITY;
        for block in &self.blocks {
            let (scalars, mut rest) = self.rows[block.rows()].split_at(block.scalars.into());
            least = scalars
                .iter()
                .filter(|row| row.impulse < 0.0)
                .fold(least, |least, row| least.min(row.bounds[0] / row.impulse));
            for cone in &self.cones[block.cones()] {
                let rows = rest.split_off(..cone.rows).unwrap_or_default();
                least =
                    least.min(cone.radius(0.0) / rows.iter().map(|row| row.impulse * row.impulse).sum::<f64>().sqrt());
            }
        }
        least
    }

    /// Gives the rows the offsets of `rigid`, and what their impulses make them give way by at this `compliance`.
    pub(crate) fn give_way(&mut self, rigid: &[Row], compliance: f64) {
        for (block, placement) in self.blocks.iter().zip(&self.placements) {
            for (row, rigid) in self.rows[block.rows()].iter_mut().zip(&rigid[block.rows()]) {
                row.offset = rigid.offset + row.give(compliance, placement.softness) * row.impulse;
            }
        }
    }

    /// Takes the normal rows' offsets a `share` of the way to those of `rigid`, less their coefficient times their slip
    /// under these `changes`.
    pub(crate) fn dilate(&mut self, rigid: &[Row], changes: &[Scaled], share: f64) {
        for block in &self.blocks {
            let Some(&Cone { rows, limit: Limit::Coulomb(coefficient), .. }) = self.cones[block.cones()].first() else {
                continue;
            };
            let slips = (0..rows).map(|row| self.velocity(block, usize::from(block.scalars) + row, changes));
            let parting = coefficient * slips.map(|it| it * it).sum::<f64>().sqrt();
            for row in block.rows().take(block.loads.into()) {
                self.rows[row].offset += share * (rigid[row].offset - parting - self.rows[row].offset);
            }
        }
    }

    /// Takes all friction away.
    pub fn drop_cones(&mut self) {
        for block in &mut self.blocks {
            self.rows[block.rows()][block.scalars.into()..].iter_mut().for_each(|row| row.impulse = 0.0);
            block.drop_cones();
        }
    }

    /// What a block's rows with plain bounds give the second body, and what its cones give, with moments about `point`.
    #[inline]
    pub fn impulses(&self, block: usize, point: Vec3) -> [Wrench; 2] {
        let (rows, scalars) = (self.blocks[block].rows(), usize::from(self.blocks[block].scalars));
        [self.total(block, rows.start..rows.start + scalars, point), self.friction(block, point)]
    }

    /// The second of those.
    #[inline(always)]
    pub(crate) fn friction(&self, block: usize, point: Vec3) -> Wrench {
        let (rows, scalars) = (self.blocks[block].rows(), usize::from(self.blocks[block].scalars));
        self.total(block, rows.start + scalars..rows.end, point)
    }

    /// What some of a block's rows give the second body, with its moment about `point`.
    #[inline(always)]
    fn total(&self, block: usize, rows: Range<usize>, point: Vec3) -> Wrench {
        let terms = self.rows[rows.clone()].iter().zip(&self.wrenches[rows]);
        let total = terms.fold(Wrench::default(), |total, (row, wrench)| total + *wrench * row.impulse);
        total.shifted(self.placements[block].origin - point)
    }

    /// What each of a block's cones gives the second body, with its moment about the block's origin.
    pub(crate) fn cone_impulses(&self, block: usize) -> impl Iterator<Item = Wrench> {
        let block = &self.blocks[block];
        let mut next = block.first_row as usize + usize::from(block.scalars);
        self.cones[block.cones()].iter().map(move |cone| {
            next += cone.rows;
            (next - cone.rows..next)
                .fold(Wrench::default(), |total, row| total + self.wrenches[row] * self.rows[row].impulse)
        })
    }
}
