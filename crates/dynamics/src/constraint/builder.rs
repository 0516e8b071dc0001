//! Adding one block of rows.

use std::ops::{Add, Mul, Sub};

use carom_geom::Vec3;

use super::{
    Block, Cone, Constraints, FIXED, Limit, Placement, Row, Scaled, SolverBody, UNBOUNDED, add_scaled, dot,
    relative_motion,
};
use crate::Wrench;

/// Adds rows to the last block: first those that bear its load, then others with plain bounds, then cones.
pub struct BlockBuilder<'a> {
    constraints: &'a mut Constraints,
    bodies: [&'a SolverBody; 2],
    block: usize,
    pub(super) origin: Vec3,
    /// The bodies' relative motion at the origin.
    pub(super) motion: [Vec3; 2],
    /// The sum of the warm starts of the rows that bear the load.
    pub(super) load: f64,
}

impl Constraints {
    /// Starts a block between two bodies, of which one may be fixed. Its wrenches act on the second, with moments
    /// about `origin`.
    #[inline]
    pub fn begin<'a>(&'a mut self, bodies @ [a, b]: [&'a SolverBody; 2], origin: Vec3) -> BlockBuilder<'a> {
        let (indices, sides, softness) = match (a.index, b.index) {
            (FIXED, index) => ([index; 2], 1, b.inverse_mass()),
            (index, FIXED) => ([index; 2], 1, a.inverse_mass()),
            (first, second) => ([first, second], 2, a.inverse_mass().min(b.inverse_mass())),
        };
        self.push_block([indices[0], indices[1], FIXED, FIXED], sides, Placement { origin, softness });
        let (block, motion) = (self.blocks.len() - 1, relative_motion(bodies, origin));
        BlockBuilder { constraints: self, bodies, block, origin, motion, load: 0.0 }
    }

    #[inline(always)]
    fn push_block(&mut self, bodies: [u32; 4], sides: u8, placement: Placement) {
        let [first_row, first_jacobian, first_cone] =
            [self.rows.len(), self.jacobians.len(), self.cones.len()].map(|it| it as u32);
        self.blocks.push(Block {
            bodies,
            sides,
            scalars: 0,
            loads: 0,
            direct: 0,
            rows: 0,
            cones: 0,
            always_grips: false,
            shares_a_point: false,
            first_row,
            first_jacobian,
            first_cone,
        });
        self.placements.push(placement);
    }

    /// Adds a block of one unbounded row, which is the sum of two wrenches that each act between two bodies at an
    /// origin. Returns its number.
    pub(crate) fn add_coupling(
        &mut self,
        terms: [([&SolverBody; 2], (Vec3, Wrench)); 2],
        [bias, impulse]: [f64; 2],
    ) -> usize {
        let (mut indices, mut jacobians, mut offset, mut softness) =
            ([FIXED; 4], [Scaled::default(); 4], bias, f64::INFINITY);
        let mut sides = 0;
        for (bodies, (origin, wrench)) in terms {
            offset += wrench.power(relative_motion(bodies, origin));
            for (body, sign) in bodies.into_iter().zip([-1.0, 1.0]).filter(|it| it.0.index != FIXED) {
                let side = indices[..sides].iter().position(|&it| it == body.index).unwrap_or(sides);
                add_scaled(&mut jacobians[side], &body.scaled(wrench.shifted(origin - body.centre)), sign);
                (indices[side], sides, softness) = (body.index, sides.max(side + 1), softness.min(body.inverse_mass()));
            }
        }
        self.push_block(indices, sides as u8, Placement { origin: Vec3::zeros(), softness });
        let response = jacobians.iter().map(|it| dot(it, it)).sum::<f64>().max(f64::EPSILON * softness);
        self.jacobians.extend(&jacobians[..sides]);
        self.rows.push(Row { offset, impulse, bounds: UNBOUNDED, mass: response.recip(), previous: impulse });
        self.wrenches.push(Wrench::default());
        let number = self.blocks.len() - 1;
        (self.blocks[number].rows, self.blocks[number].scalars) = (1, 1);
        number
    }

    /// Adds the rows of another list that no direct solve has taken, as rows on the first body with these Jacobians
    /// and velocities.
    pub(crate) fn add_on_one_body(
        &mut self,
        other: &Self,
        jacobians: &[Scaled],
        mut velocities: impl Iterator<Item = f64>,
    ) {
        self.jacobians.extend(jacobians);
        for (block, placement) in other.blocks.iter().zip(&other.placements).filter(|it| it.0.rows > it.0.direct) {
            let (first, first_cone) = (self.rows.len() as u32, self.cones.len() as u32);
            let (scalars, rows) = (block.scalars - block.direct, block.rows - block.direct);
            self.blocks.push(Block {
                bodies: [0; 4],
                sides: 1,
                scalars,
                rows,
                direct: 0,
                first_row: first,
                first_jacobian: first,
                first_cone,
                ..*block
            });
            self.placements.push(*placement);
            for (row, offset) in other.rows[block.rows()][..rows.into()].iter().zip(&mut velocities) {
                let jacobian = &jacobians[self.rows.len()];
                self.rows.push(Row { offset, mass: dot(jacobian, jacobian).recip(), ..*row });
            }
            let mut next = usize::from(scalars);
            for cone in &other.cones[block.cones()] {
                let own = first as usize + next;
                if let Limit::Sliding(_) = cone.limit {
                    self.rows[own].offset = other.rows[block.first_row as usize + next].offset;
                }
                let (mass, greatest) = invert(cone.rows, |i, j| dot(&jacobians[own + i], &jacobians[own + j]));
                self.cones.push(Cone { mass, step: greatest.recip(), ..*cone });
                next += cone.rows;
            }
        }
    }
}

impl BlockBuilder<'_> {
    /// The block's number.
    #[inline]
    pub fn number(&self) -> usize {
        self.block
    }

    /// Adds the velocity of a belt to the slip that later rows see.
    #[inline]
    pub fn add_slip(&mut self, velocity: Vec3) {
        self.motion[0] += velocity;
    }

    /// Lets the block give way by at least this softness, even if no row seems redundant.
    pub(crate) fn loosen(&mut self, softness: f64) {
        let own = &mut self.constraints.placements[self.block].softness;
        (*own, self.constraints.is_loose) = (own.max(softness), true);
    }

    /// Makes the block take less of a load that it shares with others, by this factor.
    pub(crate) fn soften(&mut self, factor: f64) {
        self.constraints.placements[self.block].softness *= factor;
    }

    #[inline(always)]
    fn push(&mut self, wrench: Wrench, offset: f64, bounds: [f64; 2], impulse: f64) {
        let mut response = 0.0;
        for (body, sign) in self.bodies.into_iter().zip([-1.0, 1.0]) {
            if body.index != FIXED {
                let jacobian = body.scaled(wrench.shifted(self.origin - body.centre) * sign);
                response += dot(&jacobian, &jacobian);
                self.constraints.jacobians.push(jacobian);
            }
        }
        let mass = (response + f64::MIN_POSITIVE).recip();
        self.constraints.rows.push(Row { offset, impulse, bounds, mass, previous: impulse });
        self.constraints.wrenches.push(wrench);
        self.constraints.blocks[self.block].rows += 1;
    }

    /// A row with plain bounds. `bias` is added to its velocity, and `impulse` is its warm start.
    #[inline(always)]
    pub fn row(&mut self, wrench: Wrench, bias: f64, bounds: [f64; 2], impulse: f64) {
        self.push(wrench, wrench.power(self.motion) + bias, bounds, impulse);
        self.constraints.blocks[self.block].scalars += 1;
    }

    /// Three unbounded rows for forces along the world's axes at the origin, with a bias and a warm start for each.
    /// This is [`Self::row`] without its products with zero.
    #[inline(always)]
    pub(crate) fn pin(&mut self, values: [[f64; 2]; 3]) {
        let Constraints { blocks, rows, jacobians, wrenches, .. } = &mut *self.constraints;
        let side =
            |side: usize| self.bodies[side].scaled_axes(self.origin - self.bodies[side].centre, [-1.0, 1.0][side]);
        let mut responses = [f64::MIN_POSITIVE; 3];
        let mut add = |own: [Scaled; 3]| {
            (0..3).for_each(|axis| responses[axis] += dot(&own[axis], &own[axis]));
            own
        };
        if self.bodies[0].index == FIXED || self.bodies[1].index == FIXED {
            jacobians.extend_from_slice(&add(side(usize::from(self.bodies[0].index == FIXED))));
        } else {
            let ([a, b, c], [x, y, z]) = (add(side(0)), add(side(1)));
            jacobians.reserve(6);
            [a, x, b, y, c, z].iter().for_each(|it| jacobians.push(*it));
        }
        rows.extend((0..3).map(|axis| {
            let ([bias, impulse], mass) = (values[axis], responses[axis].recip());
            Row { offset: self.motion[0][axis] + bias, impulse, bounds: UNBOUNDED, mass, previous: impulse }
        }));
        wrenches.extend((0..3).map(|axis| Wrench { linear: Vec3::ith(axis, 1.0), angular: Vec3::zeros() }));
        let block = &mut blocks[self.block];
        (block.rows, block.scalars, block.shares_a_point) = (block.rows + 3, block.scalars + 3, true);
    }

    /// As [`Self::row`], for one whose impulse counts towards the limit of the block's friction.
    #[inline(always)]
    pub fn load_row(&mut self, wrench: Wrench, bias: f64, bounds: [f64; 2], impulse: f64) {
        self.row(wrench, bias, bounds, impulse);
        self.constraints.blocks[self.block].loads += 1;
        self.load += impulse;
    }

    /// A cone of one to three rows, with a bias and a warm start for each.
    #[inline(always)]
    pub(crate) fn cone(&mut self, wrenches: &[Wrench], biases: [f64; 3], limit: Limit, impulses: [f64; 3]) {
        let first = usize::from(self.constraints.blocks[self.block].rows);
        for (index, wrench) in wrenches.iter().enumerate() {
            let is_given = index == 0 && matches!(limit, Limit::Sliding(_));
            let offset = if is_given { biases[0] } else { wrench.power(self.motion) + biases[index] };
            self.push(*wrench, offset, UNBOUNDED, if self.load == 0.0 { 0.0 } else { impulses[index] });
        }
        let Constraints { blocks, jacobians, cones, .. } = &mut *self.constraints;
        let block = &mut blocks[self.block];
        let response = |i: usize, j: usize| -> f64 {
            let [a, b] = [i, j].map(|row| &jacobians[block.jacobian(first + row)]);
            a.iter().zip(b).map(|(a, b)| dot(a, b)).sum()
        };
        let (mass, greatest) = invert(wrenches.len(), response);
        cones.push(Cone { rows: wrenches.len(), limit, mass, step: greatest.recip() });
        block.cones += 1;
        block.always_grips |= matches!(limit, Limit::Fixed(_));
    }
}

/// The inverse of a symmetric matrix of up to three rows, and Gershgorin's bound on its greatest eigenvalue.
#[inline(always)]
fn invert(size: usize, entry: impl Fn(usize, usize) -> f64) -> ([f64; 6], f64) {
    let a = entry(0, 0) + f64::MIN_POSITIVE;
    if size == 1 {
        return ([a.recip(), 0.0, 0.0, 0.0, 0.0, 0.0], a);
    }
    // Dividing by the first entry keeps the determinant in range at any mass.
    let unit = a.recip();
    let (b, c) = (entry(0, 1) * unit, entry(1, 1) * unit);
    if size == 2 {
        let scale = unit / (c - b * b).max(f64::EPSILON * c);
        return ([c * scale, -b * scale, scale, 0.0, 0.0, 0.0], (c.max(1.0) + b.abs()) * a);
    }
    let (d, e, f) = (entry(0, 2) * unit, entry(1, 2) * unit, entry(2, 2) * unit);
    let (adjugate, determinant) = adjugate([1.0, b, c, d, e, f]);
    let scale = unit / determinant.max(f64::EPSILON * c * f);
    let greatest = (1.0 + b.abs() + d.abs()).max(c + b.abs() + e.abs()).max(f + d.abs() + e.abs());
    (adjugate.map(|it| it * scale), greatest * a)
}

/// The inverse of a symmetric matrix times its determinant, and that determinant. The entries are 00, 01, 11, 02, 12
/// and 22.
#[inline(always)]
pub(crate) fn adjugate<T: Copy + Add<Output = T> + Sub<Output = T> + Mul<Output = T>>(
    [a, b, c, d, e, f]: [T; 6],
) -> ([T; 6], T) {
    let adjugate = [c * f - e * e, d * e - b * f, a * f - d * d, b * e - c * d, b * d - a * e, a * c - b * b];
    (adjugate, a * adjugate[0] + b * adjugate[1] + d * adjugate[3])
}
