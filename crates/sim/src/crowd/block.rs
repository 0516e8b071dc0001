//! A crowd's pairs, divided among blocks that threads can work on side by side.
//!
//! The members are halved again and again by index. Each smallest part has a block for the pairs within it, and each
//! halving one for the pairs that it cuts, which lies between its halves in the list. The division depends on the
//! members alone, so no result depends on the number of threads.

use std::ops::Range;

use carom_dynamics::Surface;
use carom_dynamics::impact::Collision;
use carom_dynamics::solver::lanes::Lanes;

use super::member::Member;
use crate::group::NONE;
use crate::step::parallel;
use crate::store::{Hold, Rules};

/// Fewer members than this are not worth handing to another thread.
const SMALLEST: u32 = 200;
const FEW_SURFACES: usize = 8;

/// Two members that are near each other. One at least is awake.
#[derive(Clone)]
pub(super) struct Patch {
    /// In the order that they were added to the world.
    pub members: [u32; 2],
    /// The same, with [`NONE`] for one that is not awake.
    pub slots: [u32; 2],
    /// Of the block's holds, in which it has room up to `room`.
    pub holds: Range<u32>,
    pub room: u32,
    pub slop: f64,
    /// At most the gap now.
    pub clearance: f64,
    /// Its holds are every contact within this gap.
    pub surveyed: f64,
    /// Of the block's surfaces: the values at every point. [`NONE`] if a compound's parts differ or a kinematic body moves.
    pub plain: u32,
}

impl Patch {
    #[inline]
    pub(super) fn of<'m, T>(&self, items: &'m [T]) -> [&'m T; 2] {
        [&items[self.members[0] as usize], &items[self.members[1] as usize]]
    }

    #[inline]
    pub(super) fn range(&self) -> Range<usize> {
        self.holds.start as usize..self.holds.end as usize
    }

    #[inline]
    pub(super) fn is_grounded(&self) -> bool {
        self.slots[0].max(self.slots[1]) == NONE
    }

    /// Whether both join one body to fixed ones, among which there may be seams.
    #[inline]
    pub(super) fn shares_ground(&self, other: &Self) -> bool {
        self.is_grounded() && self.order()[..2] == other.order()[..2]
    }

    /// Sorts a body's pairs with fixed ones together.
    #[inline]
    pub(super) fn order(&self) -> [u32; 3] {
        let ([a, b], [c, d]) = (self.slots, self.members);
        [a.min(b), a.max(b), c ^ d ^ a.min(b)]
    }

    #[inline]
    pub(super) fn surface(&self, surfaces: &[Surface], members: &[Member], rules: &Rules, hold: &Hold) -> Surface {
        surfaces.get(self.plain as usize).copied().unwrap_or_else(|| {
            let [a, b] = self.of(members);
            rules.surface(a.form.material_of(hold.pieces[0]), b.form.material_of(hold.pieces[1]))
        })
    }

    /// Replaces its holds among those of its block.
    #[inline]
    pub(super) fn keep(&mut self, holds: &mut Vec<Hold>, new: &[Hold]) {
        if let ([one], true) = (new, self.holds.start < self.room) {
            holds[self.holds.start as usize] = *one;
        } else if self.holds.start + new.len() as u32 > self.room {
            self.holds.start = holds.len() as u32;
            holds.extend_from_slice(new);
            self.room = holds.len() as u32;
        } else {
            holds[self.holds.start as usize..][..new.len()].copy_from_slice(new);
        }
        self.holds.end = self.holds.start + new.len() as u32;
    }
}

#[derive(Default)]
pub(super) struct Block<'a> {
    /// Holds all the awake members of its pairs.
    pub range: Range<u32>,
    pub patches: Vec<Patch>,
    pub holds: Vec<Hold>,
    pub surfaces: Vec<Surface>,
    /// The patch and the hold of each contact in the solve at hand.
    pub contacts: Vec<[u32; 2]>,
    pub lanes: Lanes,
    /// The greatest correction in their last sweep.
    pub residual: f64,
    pub collision: Collision<'a>,
}

impl Block<'_> {
    /// A surface's place among the block's. Most blocks have very few.
    #[inline]
    pub(super) fn number_of(&mut self, surface: Surface) -> u32 {
        let known = self.surfaces.iter().take(FEW_SURFACES).position(|it| *it == surface);
        known.unwrap_or_else(|| {
            self.surfaces.push(surface);
            self.surfaces.len() - 1
        }) as u32
    }

    /// Each patch that has holds, with them.
    #[inline]
    pub(super) fn touching(&self) -> impl Iterator<Item = (&Patch, &[Hold])> {
        self.patches.iter().filter(|patch| !patch.holds.is_empty()).map(|patch| (patch, &self.holds[patch.range()]))
    }
}

/// Empty blocks for this many members.
pub(super) fn divide<'a>(count: u32) -> Vec<Block<'a>> {
    fn halve(range: Range<u32>, depth: u32, blocks: &mut Vec<Block>) {
        let middle = range.start.midpoint(range.end);
        if depth > 0 {
            halve(range.start..middle, depth - 1, blocks);
        }
        blocks.push(Block { range: range.clone(), ..Block::default() });
        if depth > 0 {
            halve(middle..range.end, depth - 1, blocks);
        }
    }
    let mut blocks = Vec::new();
    halve(0..count, (count / SMALLEST).max(1).ilog2(), &mut blocks);
    blocks
}

/// Whether this many members have far outgrown the division.
pub(super) fn is_lopsided(blocks: &[Block], count: u32) -> bool {
    count - blocks[blocks.len() - 1].range.start > 2 * SMALLEST.max(blocks[0].range.end)
}

/// Lets the last part, and each whole that it is in, hold members up to `count`.
pub(super) fn extend(blocks: &mut [Block], count: u32) {
    let last = blocks[blocks.len() - 1].range.end;
    blocks.iter_mut().filter(|block| block.range.end == last).for_each(|block| block.range.end = count);
}

/// The block for a pair with these slots.
#[inline]
pub(super) fn locate(blocks: &[Block], [a, b]: [u32; 2]) -> usize {
    let (low, high) = (a.min(b), if a.max(b) == NONE { a.min(b) } else { a.max(b) });
    let mut index = blocks.len() / 2;
    let mut stride = index.div_ceil(2);
    while stride > 0 {
        let middle = blocks[index - stride].range.end;
        if high < middle {
            index -= stride;
        } else if low >= middle {
            index += stride;
        } else {
            break;
        }
        stride /= 2;
    }
    index
}

/// What `pass` returns for each block, in order.
pub(super) fn each<'a, R: Send>(blocks: &mut [Block<'a>], pass: impl Fn(&mut Block<'a>) -> R + Sync) -> Vec<R> {
    parallel::chunks(blocks, 1, |_, block| pass(&mut block[0]))
}

/// Gives `pass` each block with its own members' `items` to change: two halves side by side, and then the block
/// between them. The results are merged in that order.
pub(super) fn in_turn<'a, T: Send, R: Send>(
    blocks: &mut [Block<'a>],
    items: &mut [T],
    pass: &(impl Fn(&mut Block<'a>, &mut [T]) -> R + Sync),
    merge: fn(R, R) -> R,
) -> R {
    down_and_up(blocks, items, &|_, _| (), pass, merge)
}

/// As [`in_turn`], but each block is also given to `before`, ahead of its halves.
pub(super) fn down_and_up<'a, T: Send, R: Send>(
    blocks: &mut [Block<'a>],
    items: &mut [T],
    before: &(impl Fn(&mut Block<'a>, &mut [T]) + Sync),
    pass: &(impl Fn(&mut Block<'a>, &mut [T]) -> R + Sync),
    merge: fn(R, R) -> R,
) -> R {
    let (low, rest) = blocks.split_at_mut(blocks.len() / 2);
    let (own, high) = rest.split_at_mut(1);
    before(&mut own[0], items);
    if low.is_empty() {
        return pass(&mut own[0], items);
    }
    let (low_items, high_items) = items.split_at_mut(low[low.len() / 2].range.len());
    let half = |blocks: &mut [Block<'a>], items: &mut [T]| down_and_up(blocks, items, before, pass, merge);
    let (a, b) = rayon::join(|| half(low, low_items), || half(high, high_items));
    merge(merge(a, b), pass(&mut own[0], items))
}
