//! Gauss-Seidel on several cores, with a result that does not depend on how many there are.
//!
//! The movers are halved again and again by index. Rows within one half run beside those within the other, and then
//! come the rows that join the halves. Movers that are near in space should be near in index, so that those are few.

use std::ops::Range;

use super::{Effort, FIXED, Freedom, Mover, Row, sweep};

/// Fewer movers than this are not worth handing to another thread.
const SMALLEST_BLOCK: u32 = 400;

/// The halving of a number of movers.
#[derive(Clone, Copy, Debug)]
pub struct Split {
    count: u32,
}

fn middle(range: &Range<u32>) -> Option<u32> {
    (range.end - range.start >= 2 * SMALLEST_BLOCK).then_some(range.start.midpoint(range.end))
}

/// Takes rows from three parts of the list in turn. Neighbours in it share bodies, so each would wait for the last.
fn woven_sweep(movers: &mut [Mover], first: u32, rows: &mut [Row], freedom: Freedom) -> f64 {
    let third = rows.len() / 3;
    let (a, rest) = rows.split_at_mut(third);
    let (b, rest) = rest.split_at_mut(third);
    let (c, rest) = rest.split_at_mut(third);
    let woven = a.iter_mut().zip(b).zip(c).flat_map(|((a, b), c)| [a, b, c]);
    sweep(movers, first, woven.chain(rest), freedom)
}

impl Split {
    /// For this many movers.
    pub fn new(count: usize) -> Self {
        Self { count: count as u32 }
    }

    /// Rows must be sorted by this key, which puts the rows of two halves before those that join them.
    #[inline]
    pub fn rank(&self, [a, b]: [u32; 2]) -> (u32, u32) {
        let (low, high) = if a.max(b) == FIXED { (a.min(b), a.min(b)) } else { (a.min(b), a.max(b)) };
        let mut range = 0..self.count;
        while let Some(middle) = middle(&range) {
            match (low < middle, high < middle) {
                (true, true) => range.end = middle,
                (false, false) => range.start = middle,
                _ => break,
            }
        }
        (range.end, range.end - range.start)
    }

    /// Sweeps until no velocity is corrected by more than `tolerance`, or `most` times.
    pub fn solve(
        &self,
        movers: &mut [Mover],
        rows: &mut [Row],
        freedom: Freedom,
        tolerance: f64,
        most: usize,
    ) -> Effort {
        let mut effort = Effort::default();
        for _ in 0..most {
            effort = Effort {
                residual: self.visit(0, movers, rows, &|movers, first, rows| woven_sweep(movers, first, rows, freedom)),
                work: effort.work + rows.len(),
            };
            if effort.residual <= tolerance {
                break;
            }
        }
        effort
    }

    /// Applies the impulses that the rows were given by [`Row::suggest`].
    pub fn apply(&self, movers: &mut [Mover], rows: &mut [Row]) {
        self.visit(0, movers, rows, &|movers, first, rows| {
            rows.iter_mut().for_each(|row| row.apply(movers, first));
            0.0
        });
    }

    /// Calls `pass` on each block's movers, first index and rows, and returns the greatest result.
    fn visit(
        &self,
        first: u32,
        movers: &mut [Mover],
        rows: &mut [Row],
        pass: &(impl Fn(&mut [Mover], u32, &mut [Row]) -> f64 + Sync),
    ) -> f64 {
        let range = first..first + movers.len() as u32;
        let Some(middle) = middle(&range) else {
            return pass(movers, first, rows);
        };
        let own_rank = (range.end, range.end - range.start);
        let (within, joining) = rows.split_at_mut(rows.partition_point(|row| self.rank(row.bodies) < own_rank));
        let (low_rows, high_rows) =
            within.split_at_mut(within.partition_point(|row| self.rank(row.bodies).0 <= middle));
        let (low, high) = movers.split_at_mut((middle - first) as usize);
        let (a, b) =
            rayon::join(|| self.visit(first, low, low_rows, pass), || self.visit(middle, high, high_rows, pass));
        a.max(b).max(pass(movers, first, joining))
    }
}
