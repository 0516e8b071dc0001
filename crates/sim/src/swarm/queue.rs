//! The events of one step, earliest first.

use std::cmp::Ordering;
use std::collections::BinaryHeap;

pub(super) type Queue = BinaryHeap<Event>;

/// Two bodies hit each other. If they are the same, it is about to leave its cell.
#[derive(Clone, Copy, Debug)]
pub(super) struct Event {
    pub time: f64,
    /// The lower index first.
    pub bodies: [u32; 2],
    /// How many impacts the step had had when this was foreseen.
    pub foreseen: u32,
}

impl Event {
    /// The bits of times sort as the times do, since none is negative.
    #[inline]
    fn key(&self) -> u128 {
        u128::from(self.time.abs().to_bits()) << 64 | u128::from(self.bodies[0]) << 32 | u128::from(self.bodies[1])
    }
}

impl Ord for Event {
    #[inline]
    fn cmp(&self, other: &Self) -> Ordering {
        other.key().cmp(&self.key())
    }
}

impl PartialOrd for Event {
    #[inline]
    fn partial_cmp(&self, other: &Self) -> Option<Ordering> {
        Some(self.cmp(other))
    }
}

impl PartialEq for Event {
    fn eq(&self, other: &Self) -> bool {
        self.key() == other.key()
    }
}

impl Eq for Event {}
