//! A small square matrix of 6×6 blocks, which need not be symmetric.

use nalgebra::{Matrix6, Vector6};

/// One equation. The bits of `filled` name its blocks that may not be zero, of which a chain of bodies has few.
#[derive(Clone, Copy, Default)]
struct Line {
    /// Where its blocks start in [`Dense::values`].
    start: usize,
    filled: u32,
    right: f64,
}

pub(super) struct Dense {
    /// At most 32.
    blocks: usize,
    lines: Vec<Line>,
    values: Vec<Vector6<f64>>,
}

/// The positions of the bits that are set.
#[inline]
fn bits(mask: u32) -> impl Iterator<Item = usize> {
    std::iter::successors(Some(mask), |rest| Some(rest & rest.wrapping_sub(1)))
        .take_while(|&rest| rest != 0)
        .map(|rest| rest.trailing_zeros() as usize)
}

impl Dense {
    pub(super) fn new(blocks: usize) -> Self {
        Self { blocks, lines: vec![Line::default(); 6 * blocks], values: vec![Vector6::zeros(); 6 * blocks * blocks] }
    }

    /// To the identity.
    pub(super) fn reset(&mut self) {
        for line in &self.lines {
            bits(line.filled).for_each(|block| self.values[line.start + block] = Vector6::zeros());
        }
        for (index, line) in self.lines.iter_mut().enumerate() {
            *line = Line { start: index * self.blocks, filled: 1 << (index / 6), right: 0.0 };
            self.values[line.start + index / 6][index % 6] = 1.0;
        }
    }

    /// Adds the transpose of `block`.
    #[inline]
    pub(super) fn add_transposed(&mut self, row: usize, column: usize, block: &Matrix6<f64>) {
        for (line, values) in self.lines[6 * row..].iter_mut().zip(block.column_iter()) {
            line.filled |= 1 << column;
            self.values[line.start + column] += values;
        }
    }

    /// Replaces `right` by the solution, by Gaussian elimination with partial pivoting. That spoils the matrix. False
    /// if it is singular.
    pub(super) fn solve(&mut self, right: &mut [Vector6<f64>]) -> bool {
        self.lines.iter_mut().enumerate().for_each(|(index, line)| line.right = right[index / 6][index % 6]);
        if !(0..self.blocks).all(|block| self.eliminate(block)) {
            return false;
        }
        right.fill(Vector6::zeros());
        for (index, line) in self.lines.iter().enumerate().rev() {
            let later = bits(line.filled & u32::MAX << (index / 6));
            let known: f64 = later.map(|block| self.values[line.start + block].dot(&right[block])).sum();
            right[index / 6][index % 6] = (line.right - known) / self.values[line.start + index / 6][index % 6];
        }
        true
    }

    /// Clears one block's six columns below the diagonal. What rounding leaves there is never used.
    fn eliminate(&mut self, block: usize) -> bool {
        let Self { lines, values, .. } = self;
        // The lines that have this block go first. The rest take no part.
        let (lines, mut count) = (&mut lines[6 * block..], 0);
        for index in 0..lines.len() {
            if lines[index].filled >> block & 1 == 1 {
                lines.swap(count, index);
                count += 1;
            }
        }
        for column in 0..6 {
            let height = |index: usize| (values[lines[index].start + block][column].abs(), index);
            let tallest =
                (column..count).map(height).fold((0.0, column), |best, it| if it.0 > best.0 { it } else { best });
            if !tallest.0.is_normal() {
                return false;
            }
            lines.swap(column, tallest.1);
            let (pivot, own) = (lines[column], values[lines[column].start + block]);
            let (inverse, later) = (own[column].recip(), pivot.filled & (u32::MAX << 1) << block);
            for line in &mut lines[column + 1..count] {
                let factor = values[line.start + block][column] * inverse;
                values[line.start + block] -= own * factor;
                for other in bits(later) {
                    let taken = values[pivot.start + other] * factor;
                    values[line.start + other] -= taken;
                }
                (line.filled, line.right) = (line.filled | later, line.right - pivot.right * factor);
            }
        }
        true
    }
}
