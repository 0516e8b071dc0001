//! A small square matrix of 6×6 blocks, which need not be symmetric.

use nalgebra::{Matrix6, Vector6};

pub(super) struct Dense {
    size: usize,
    /// Row by row, each followed by its entry of the right-hand side.
    values: Vec<f64>,
}

impl Dense {
    pub(super) fn new(blocks: usize) -> Self {
        Self { size: 6 * blocks, values: vec![0.0; 6 * blocks * (6 * blocks + 1)] }
    }

    /// To the identity.
    pub(super) fn reset(&mut self) {
        self.values.fill(0.0);
        self.values.iter_mut().step_by(self.size + 2).for_each(|value| *value = 1.0);
    }

    #[inline]
    pub(super) fn add(&mut self, row: usize, column: usize, block: &Matrix6<f64>) {
        for i in 0..6 {
            let start = (6 * row + i) * (self.size + 1) + 6 * column;
            self.values[start..start + 6].iter_mut().enumerate().for_each(|(j, value)| *value += block[(i, j)]);
        }
    }

    /// Replaces `right` by the solution, and spoils the matrix. False if it is singular.
    pub(super) fn solve(&mut self, right: &mut [Vector6<f64>]) -> bool {
        let (size, width) = (self.size, self.size + 1);
        (0..size).for_each(|i| self.values[i * width + size] = right[i / 6][i % 6]);
        // A size that is known when compiling unrolls the commonest case.
        let solved = if size == 6 { eliminate(&mut self.values[..42], 6) } else { eliminate(&mut self.values, size) };
        (0..size).for_each(|i| right[i / 6][i % 6] = self.values[i * width + size]);
        solved
    }
}

/// Gaussian elimination with partial pivoting, which leaves the solution in the last column.
#[inline(always)]
fn eliminate(values: &mut [f64], size: usize) -> bool {
    let width = size + 1;
    for i in 0..size {
        let height = |row: usize| values[row * width + i].abs();
        let tallest = (i + 1..size).fold(i, |best, row| if height(row) > height(best) { row } else { best });
        if !height(tallest).is_normal() {
            return false;
        }
        let (pivot, below) = values[i * width..].split_at_mut(width);
        if tallest > i {
            pivot.swap_with_slice(&mut below[(tallest - i - 1) * width..][..width]);
        }
        let inverse = pivot[i].recip();
        pivot[i + 1..].iter_mut().for_each(|value| *value *= inverse);
        for row in below.chunks_exact_mut(width).filter(|row| row[i] != 0.0) {
            let factor = row[i];
            row[i + 1..].iter_mut().zip(&pivot[i + 1..]).for_each(|(value, pivot)| *value -= factor * pivot);
        }
    }
    for i in (1..size).rev() {
        let solved = values[i * width + size];
        (0..i).for_each(|row| values[row * width + size] -= values[row * width + i] * solved);
    }
    true
}
