//! A symmetric positive definite matrix of 6×6 blocks, stored from each row's first entry to the diagonal.

use nalgebra::{Matrix6, Vector6};

use super::{FIXED, Row};

pub(super) struct Skyline {
    /// For each block row, its first block column.
    firsts: Vec<usize>,
    /// Where each scalar row starts in `values`.
    starts: Vec<usize>,
    values: Vec<f64>,
}

/// Four running sums, so that the compiler may use wide instructions without changing the result.
#[inline]
fn dot(a: &[f64], b: &[f64]) -> f64 {
    let ((wide_a, rest_a), (wide_b, rest_b)) = (a.as_chunks::<4>(), b.as_chunks::<4>());
    let mut sums = [0.0; 4];
    for (x, y) in wide_a.iter().zip(wide_b) {
        sums = [0, 1, 2, 3].map(|lane| sums[lane] + x[lane] * y[lane]);
    }
    rest_a.iter().zip(rest_b).fold((sums[0] + sums[2]) + (sums[1] + sums[3]), |sum, (x, y)| sum + x * y)
}

impl Skyline {
    /// The multiplications in one factorisation, roughly.
    pub(super) fn cost(firsts: &[usize]) -> usize {
        firsts.iter().enumerate().map(|(row, first)| 108 * (row - first + 1).pow(2)).sum()
    }

    pub(super) fn new(firsts: Vec<usize>) -> Self {
        let mut starts = vec![0];
        for row in 0..6 * firsts.len() {
            starts.push(starts[row] + row + 1 - 6 * firsts[row / 6]);
        }
        Self { values: vec![0.0; starts[starts.len() - 1]], firsts, starts }
    }

    pub(super) fn clear(&mut self) {
        self.values.fill(0.0);
    }

    /// Adds to a block on or below the diagonal.
    pub(super) fn add(&mut self, row: usize, column: usize, block: &Matrix6<f64>) {
        for i in 0..6 {
            let start = self.starts[6 * row + i] + 6 * (column - self.firsts[row]);
            for j in 0..if row == column { i + 1 } else { 6 } {
                self.values[start + j] += block[(i, j)];
            }
        }
    }

    /// Cholesky's factorisation in place, with each diagonal entry inverted. Fails if rounding ruins a pivot.
    pub(super) fn factor(&mut self) -> bool {
        for i in 0..self.starts.len() - 1 {
            let first = 6 * self.firsts[i / 6];
            let (above, rest) = self.values.split_at_mut(self.starts[i]);
            let row = &mut rest[..=i - first];
            for j in first..i {
                let (other, other_first) = (&above[self.starts[j]..self.starts[j + 1]], 6 * self.firsts[j / 6]);
                let from = first.max(other_first);
                let shared = dot(&row[from - first..j - first], &other[from - other_first..j - other_first]);
                row[j - first] = (row[j - first] - shared) * other[j - other_first];
            }
            let pivot = row[i - first] - dot(&row[..i - first], &row[..i - first]);
            if pivot <= 0.0 || !pivot.is_finite() {
                return false;
            }
            row[i - first] = pivot.sqrt().recip();
        }
        true
    }

    /// Solves with the factor.
    pub(super) fn solve(&self, right: &[Vector6<f64>]) -> Vec<Vector6<f64>> {
        let mut x: Vec<f64> = right.iter().flatten().copied().collect();
        let row = |i: usize| {
            let (entries, diagonal) =
                self.values[self.starts[i]..self.starts[i + 1]].split_at(i - 6 * self.firsts[i / 6]);
            (i - entries.len(), entries, diagonal[0])
        };
        for i in 0..x.len() {
            let (first, entries, inverse) = row(i);
            x[i] = (x[i] - dot(entries, &x[first..i])) * inverse;
        }
        for i in (0..x.len()).rev() {
            let (first, entries, inverse) = row(i);
            let solved = x[i] * inverse;
            x[i] = solved;
            x[first..i].iter_mut().zip(entries).for_each(|(value, entry)| *value -= entry * solved);
        }
        x.chunks(6).map(Vector6::from_column_slice).collect()
    }
}

/// The bodies that rows touch, in reverse breadth-first order, which keeps the matrix narrow; each body's place in
/// that order; and for each place the first that it is coupled to.
pub(super) fn elimination_order(count: usize, rows: &[Row]) -> (Vec<usize>, Vec<usize>, Vec<usize>) {
    let mut links: Vec<[u32; 2]> = rows.iter().flat_map(|row| [row.bodies, [row.bodies[1], row.bodies[0]]]).collect();
    links.sort_unstable();
    links.dedup();
    let (mut order, mut seen, mut next) = (Vec::new(), vec![false; count], 0);
    for &[start, _] in links.iter().filter(|link| link[0] != FIXED) {
        if !std::mem::replace(&mut seen[start as usize], true) {
            order.push(start as usize);
        }
        while let Some(&body) = order.get(next) {
            let from = links.partition_point(|link| (link[0] as usize) < body);
            for &[_, other] in links[from..].iter().take_while(|link| link[0] as usize == body && link[1] != FIXED) {
                if !std::mem::replace(&mut seen[other as usize], true) {
                    order.push(other as usize);
                }
            }
            next += 1;
        }
    }
    order.reverse();
    let mut places = vec![0; count];
    order.iter().enumerate().for_each(|(place, &body)| places[body] = place);
    let mut firsts: Vec<usize> = (0..order.len()).collect();
    for link in links.iter().filter(|link| !link.contains(&FIXED)) {
        let [a, b] = link.map(|body| places[body as usize]);
        firsts[a] = firsts[a].min(b);
    }
    (order, places, firsts)
}
