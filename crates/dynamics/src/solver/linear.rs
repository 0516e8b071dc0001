//! The laws of all active rows, linearised about their present impulses.
//!
//! A row between its bounds, or of a cone that sticks, must have no velocity. A cone that slides must satisfy
//! λ = R t / |t|, where R is its radius and t its [`trial`] impulse. With G = (R/|t|)(1 − t tᵀ/|t|²) and the step r,
//! a change must then satisfy (1 − G) δλ + r G δu − δR t/|t| = R t/|t| − λ.

use std::array::from_fn;

use super::skyline::{Skyline, TILE, Tile};
use super::sweep::trial;
use crate::constraint::{Block, Cone, Constraints, Limit, Scaled, add_scaled, dot};

const NONE: u32 = u32::MAX;

/// The equations of one block.
#[derive(Clone, Copy, Debug)]
pub(super) struct Span {
    pub part: usize,
    pub block: usize,
    pub first: usize,
    pub count: usize,
    /// Some step could take one of its rows past a bound.
    pub is_bounded: bool,
}

/// One active row, and its equation.
#[derive(Clone, Copy, Debug)]
pub(super) struct Unknown {
    /// Its place in its block.
    pub row: usize,
    /// What is added to its entry on the diagonal.
    pub compliance: f64,
}

/// One body's part in those of a block's equations that lie in one tile.
#[derive(Clone, Copy, Debug)]
struct Use {
    tile: usize,
    /// Where its Jacobians are among the vectors, and what its equations take from the body's change. As a rule they
    /// are the same.
    jacobians: usize,
    lefts: usize,
    /// The body's use before.
    earlier: u32,
}

/// A linear system for the changes in the active rows' impulses.
#[derive(Debug, Default)]
pub(super) struct Linearised {
    pub matrix: Skyline,
    /// The right-hand side.
    pub values: Vec<f64>,
    pub spans: Vec<Span>,
    /// Those between the spans only fill up tiles.
    pub unknowns: Vec<Unknown>,
    /// Some cone slides in a direction that depends on the impulses.
    pub is_curved: bool,
    /// Each body's latest entry in `uses`, and its first tile.
    heads: Vec<[u32; 2]>,
    uses: Vec<Use>,
    /// The Jacobians and the left sides of the uses, a tile's worth of each.
    vectors: Vec<Scaled>,
    /// The equations of the block at hand that do not just take their Jacobian from the change of each side.
    lefts: Vec<(usize, [Scaled; 2])>,
    /// Entries within the block at hand that do not come from a Jacobian.
    local: Vec<(usize, usize, f64)>,
}

impl Linearised {
    /// Writes the equations of the blocks in `order`. Each gives way by the share `compliance` of its softness.
    pub(super) fn assemble(&mut self, parts: &[Constraints], order: &[[u32; 2]], changes: &[Scaled], compliance: f64) {
        self.matrix.clear();
        self.values.clear();
        self.spans.clear();
        self.unknowns.clear();
        self.uses.clear();
        self.vectors.clear();
        self.heads.clear();
        self.heads.resize(changes.len(), [NONE; 2]);
        self.is_curved = false;
        for &[part, block] in order {
            let (part, block) = (part as usize, block as usize);
            let is_bounded = parts[part].is_bounded(block);
            let first = match is_bounded {
                true => self.write_block(&parts[part], block, changes, compliance),
                false => self.write_unbounded(&parts[part], block, changes, compliance),
            };
            let span = Span { part, block, first, count: self.unknowns.len() - first, is_bounded };
            if span.count > 0 {
                self.spans.push(span);
                self.couple(&parts[part], span);
            }
        }
        self.fill_tile();
    }

    /// Adds a `share` of the solution to the impulses of a span.
    #[inline]
    pub(super) fn take_steps(&self, span: Span, share: f64, parts: &mut [Constraints], changes: &mut [Scaled]) {
        let (part, range) = (&mut parts[span.part], span.first..span.first + span.count);
        let (block, steps) = (&part.blocks[span.block], self.unknowns[range.clone()].iter().zip(&self.values[range]));
        for (side, &body) in block.bodies().iter().enumerate() {
            let mut change = changes[body as usize];
            for (unknown, step) in steps.clone() {
                add_scaled(&mut change, &part.jacobians[block.jacobian(unknown.row).start + side], step * share);
            }
            changes[body as usize] = change;
        }
        for (unknown, step) in steps {
            let row = &mut part.rows[block.first_row as usize + unknown.row];
            row.impulse += step * share;
            row.previous = row.impulse;
        }
    }

    /// The greatest entry of the solution, as a speed.
    pub(super) fn greatest_step(&self, parts: &[Constraints]) -> f64 {
        let speeds = self.spans.iter().flat_map(|span| {
            let rows = &parts[span.part].rows[parts[span.part].blocks[span.block].rows()];
            (span.first..span.first + span.count).map(|it| self.values[it].abs() / rows[self.unknowns[it].row].mass)
        });
        speeds.fold(0.0, f64::max)
    }

    /// Starts a new tile if this many equations then lie in fewer tiles.
    #[inline]
    fn make_room(&mut self, count: usize) {
        if (self.unknowns.len() % TILE + count).div_ceil(TILE) > count.div_ceil(TILE) && count > 0 {
            self.fill_tile();
        }
    }

    /// As [`Self::write_block`], for one that only has rows without bounds.
    #[inline]
    fn write_unbounded(&mut self, part: &Constraints, number: usize, changes: &[Scaled], compliance: f64) -> usize {
        let (block, softness) = (&part.blocks[number], part.placements[number].softness);
        self.make_room(block.rows.into());
        let (first, view) = (self.unknowns.len(), View { part, block, changes, softness, compliance });
        (0..block.rows.into()).for_each(|row| self.write_equality(&view, row));
        first
    }

    /// Fills the last tile with equations that stand alone.
    #[inline]
    fn fill_tile(&mut self) {
        for index in self.unknowns.len()..self.unknowns.len().next_multiple_of(TILE) {
            self.matrix.add(index, index, 1.0);
            self.values.push(0.0);
            self.unknowns.push(Unknown { row: 0, compliance: 0.0 });
        }
    }

    /// Cones come first. Eliminating a sliding one then folds its friction into the normal rows' response.
    /// Returns the block's first equation.
    #[inline]
    fn write_block(&mut self, part: &Constraints, number: usize, changes: &[Scaled], compliance: f64) -> usize {
        let block = &part.blocks[number];
        let (rows, softness) = (&part.rows[block.rows()], part.placements[number].softness);
        let is_free = |row: usize| rows[row].bounds[0] < rows[row].impulse && rows[row].impulse < rows[row].bounds[1];
        let view = View { part, block, changes, softness, compliance };
        let load: f64 = rows[..block.loads.into()].iter().map(|row| row.impulse).sum();
        let bears = (0..block.loads.into()).any(is_free);
        let cones = &part.cones[block.cones()];
        let is_active =
            |cone: &Cone| if let Limit::Fixed(radius) = cone.limit { radius > 0.0 } else { bears || load > 0.0 };
        let cone_rows = cones.iter().filter(|it| is_active(it)).map(|it| it.rows).sum::<usize>();
        self.make_room(cone_rows + (0..block.scalars.into()).filter(|&row| is_free(row)).count());
        let (first, first_scalar) = (self.unknowns.len(), self.unknowns.len() + cone_rows);
        let loads = first_scalar..first_scalar + (0..block.loads.into()).filter(|&row| is_free(row)).count();
        let mut next = usize::from(block.scalars);
        for cone in cones {
            if is_active(cone) {
                self.write_cone(&view, cone, next, load, loads.clone());
            }
            next += cone.rows;
        }
        (0..block.scalars.into()).filter(|&row| is_free(row)).for_each(|row| self.write_equality(&view, row));
        first
    }

    #[inline(always)]
    fn write_equality(&mut self, view: &View, row: usize) {
        self.values.push(-view.velocity(row));
        self.unknowns.push(Unknown { row, compliance: view.compliance(row) });
    }

    /// `loads` are the unknowns that add up to the normal impulse.
    fn write_cone(&mut self, view: &View, cone: &Cone, first: usize, load: f64, loads: std::ops::Range<usize>) {
        let (rows, base) = (&view.part.rows[view.block.rows()][first..first + cone.rows], self.unknowns.len());
        let (coefficient, is_given) = match cone.limit {
            Limit::Coulomb(coefficient) => (coefficient, false),
            Limit::Sliding(coefficient) => (coefficient, true),
            Limit::Fixed(f64::INFINITY) => {
                return (first..first + cone.rows).for_each(|row| self.write_equality(view, row));
            }
            Limit::Fixed(_) => (0.0, false),
        };
        let impulse = from_fn(|row| rows.get(row).map_or(0.0, |row| row.impulse));
        let slip = from_fn(|row| if row < cone.rows { view.velocity(first + row) } else { 0.0 });
        let trial = trial(cone, impulse, slip, rows[0].offset);
        // A friction that is known to slide follows its load below zero, which keeps it smooth past a lift-off.
        let (length, radius) = (norm(&trial), if is_given { coefficient * load } else { cone.radius(load) });
        self.is_curved |= matches!(cone.limit, Limit::Coulomb(_));
        let is_inside = norm(&impulse) < radius * (1.0 - 1e-9);
        if !is_given && (length <= radius || is_inside) {
            return (first..first + cone.rows).for_each(|row| self.write_equality(view, row));
        }
        self.is_curved |= cone.rows > 1;
        let (way, share) = (trial.map(|it| it / length), (radius / length).clamp(0.0, 1.0));
        for i in 0..cone.rows {
            let mut left = [[0.0; 6]; 2];
            for j in 0..cone.rows {
                let turning = share * (f64::from(i == j) - way[i] * way[j]);
                self.local.push((base + i, base + j, f64::from(i == j) - turning));
                if j > 0 || !is_given {
                    let jacobian = view.jacobian(first + j);
                    (0..2).for_each(|side| add_scaled(&mut left[side], &jacobian[side], turning * cone.step));
                }
            }
            self.local.extend(loads.clone().map(|load| (base + i, load, -coefficient * way[i])));
            self.values.push(radius * way[i] - impulse[i]);
            let compliance = if cone.rows > 1 { view.compliance(first + i) * cone.step } else { 0.0 };
            self.lefts.push((base + i, left));
            self.unknowns.push(Unknown { row: first + i, compliance });
        }
    }

    /// Fills in the last span's rows and columns: within itself, and with every earlier span on the same bodies.
    #[inline]
    fn couple(&mut self, part: &Constraints, span: Span) {
        let Self { matrix, unknowns, heads, uses, vectors, lefts, local, .. } = self;
        let (block, end) = (&part.blocks[span.block], span.first + span.count);
        let (tiles, sides) = (span.first / TILE..end.div_ceil(TILE), usize::from(block.sides));
        let reach = block.bodies().iter().fold(tiles.start, |first, &body| first.min(heads[body as usize][1] as usize));
        let jacobians = &part.jacobians[block.first_jacobian as usize..];
        matrix.is_symmetric &= lefts.is_empty();
        for tile in tiles {
            matrix.reach(tile, reach);
            let own: [_; TILE] = from_fn(|i| unknowns.get(tile * TILE + i).filter(|_| tile * TILE + i >= span.first));
            (0..TILE).for_each(|i| matrix.on_diagonal(tile)[i][i] += own[i].map_or(0.0, |it| it.compliance));
            for (side, &body) in block.bodies().iter().enumerate() {
                let (head, start) = (&mut heads[body as usize], vectors.len());
                vectors.extend(own.iter().map(|it| it.map_or([0.0; 6], |it| jacobians[it.row * sides + side])));
                for (index, left) in lefts.iter().filter(|it| it.0 / TILE == tile) {
                    if vectors.len() == start + TILE {
                        vectors.extend_from_within(start..);
                    }
                    vectors[start + TILE + index % TILE] = left[side];
                }
                let vectors = vectors.as_chunks::<TILE>().0;
                let ours = Use { tile, jacobians: start / TILE, lefts: vectors.len() - 1, earlier: head[0] };
                *head = [uses.len() as u32, head[1].min(tile as u32)];
                let (left, right) = (&vectors[ours.lefts], &vectors[ours.jacobians]);
                add_to(
                    matrix.on_diagonal(tile),
                    &if ours.lefts == ours.jacobians { squares(right) } else { products(left, right) },
                );
                let mut next = ours.earlier;
                while let Some(theirs) = uses.get(next as usize) {
                    ours.couple(theirs, vectors, matrix);
                    next = theirs.earlier;
                }
                uses.push(ours);
            }
        }
        local.drain(..).for_each(|(row, column, value)| matrix.add(row, column, value));
        lefts.clear();
    }
}

impl Use {
    /// Adds what it and an earlier use of the same body do to each other.
    #[inline(always)]
    fn couple(&self, earlier: &Self, vectors: &[[Scaled; TILE]], matrix: &mut Skyline) {
        let below = products(&vectors[self.lefts], &vectors[earlier.jacobians]);
        let is_mirrored = self.lefts == self.jacobians && earlier.lefts == earlier.jacobians;
        let above = if is_mirrored { below } else { products(&vectors[self.jacobians], &vectors[earlier.lefts]) };
        if earlier.tile == self.tile {
            add_to(matrix.on_diagonal(self.tile), &from_fn(|i| from_fn(|j| below[i][j] + above[j][i])));
        } else {
            let (lower, upper) = matrix.mirrored(self.tile, earlier.tile);
            add_to(lower, &below);
            add_to(upper, &above);
        }
    }
}

#[inline(always)]
fn products(rows: &[Scaled; TILE], columns: &[Scaled; TILE]) -> Tile {
    from_fn(|i| from_fn(|j| dot(&rows[i], &columns[j])))
}

/// The products of vectors with each other.
#[inline(always)]
fn squares([a, b, c]: &[Scaled; TILE]) -> Tile {
    let [ab, ac, bc] = [dot(a, b), dot(a, c), dot(b, c)];
    [[dot(a, a), ab, ac], [ab, dot(b, b), bc], [ac, bc, dot(c, c)]]
}

#[inline(always)]
fn add_to(total: &mut Tile, part: &Tile) {
    *total = from_fn(|i| from_fn(|j| total[i][j] + part[i][j]));
}

pub(super) fn norm(vector: &[f64]) -> f64 {
    vector.iter().map(|it| it * it).sum::<f64>().sqrt()
}

/// One block under the present changes.
struct View<'a> {
    part: &'a Constraints,
    block: &'a Block,
    changes: &'a [Scaled],
    softness: f64,
    compliance: f64,
}

impl View<'_> {
    #[inline]
    fn jacobian(&self, row: usize) -> [Scaled; 2] {
        let sides = &self.part.jacobians[self.block.jacobian(row)];
        [sides[0], sides.get(1).copied().unwrap_or_default()]
    }

    #[inline(always)]
    fn velocity(&self, row: usize) -> f64 {
        self.part.velocity(self.block, row, self.changes)
    }

    #[inline]
    fn compliance(&self, row: usize) -> f64 {
        let row = &self.part.rows[self.block.first_row as usize + row];
        if self.compliance == 0.0 { 0.0 } else { row.give(self.compliance, self.softness) }
    }
}
