//! Dividing constraints among threads.
//!
//! The bodies are halved again and again by index. Each smallest half has a *part* for the constraints within it, and
//! each halving has one for those that it cuts, which lies between its two halves in the list of parts. The division
//! depends on the number of bodies alone, so no result depends on the number of threads.

use crate::constraint::FIXED;
use crate::tuning::SMALLEST_PART;

/// How many parts this many bodies have.
pub fn part_count(bodies: usize) -> usize {
    let halves = (bodies / SMALLEST_PART[0]).clamp(1, 2).max(bodies / SMALLEST_PART[1]);
    (2 << halves.ilog2()) - 1
}

/// The bodies of each part that is not halved again.
pub fn smallest<T>(bodies: &mut [T]) -> Vec<&mut [T]> {
    let (count, mut parts) = (part_count(bodies.len()).div_ceil(2), vec![bodies]);
    while parts.len() < count {
        parts = parts.into_iter().flat_map(|it| <[_; 2]>::from(it.split_at_mut(it.len() / 2))).collect();
    }
    parts
}

/// The part for a constraint between two of this many bodies, of which one may be [`FIXED`].
#[inline]
pub fn locate(bodies: usize, parts: usize, [a, b]: [u32; 2]) -> usize {
    let (low, high) = (a.min(b) as usize, if a.max(b) == FIXED { a.min(b) } else { a.max(b) } as usize);
    let (mut part, mut first, mut count) = (parts / 2, 0, bodies);
    let mut stride = part.div_ceil(2);
    while stride > 0 {
        let middle = first + count / 2;
        if high < middle {
            (part, count) = (part - stride, count / 2);
        } else if low >= middle {
            (part, first, count) = (part + stride, middle, count - count / 2);
        } else {
            break;
        }
        stride /= 2;
    }
    part
}

/// Gives `pass` each part, with its own bodies' `items` and the index of the first of those. Two halves go side by
/// side, and then the part between them. The results are merged in that order.
pub fn in_turn<P: Send, T: Send, R: Send>(
    parts: &mut [P],
    items: &mut [T],
    first: u32,
    pass: &(impl Fn(&mut P, &mut [T], u32) -> R + Sync),
    merge: fn(R, R) -> R,
) -> R {
    let (low, rest) = parts.split_at_mut(parts.len() / 2);
    let (own, high) = rest.split_at_mut(1);
    if low.is_empty() {
        return pass(&mut own[0], items, first);
    }
    let (low_items, high_items) = items.split_at_mut(items.len() / 2);
    let middle = first + low_items.len() as u32;
    let (a, b) =
        rayon::join(|| in_turn(low, low_items, first, pass, merge), || in_turn(high, high_items, middle, pass, merge));
    merge(merge(a, b), pass(&mut own[0], items, first))
}
