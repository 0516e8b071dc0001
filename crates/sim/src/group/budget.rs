//! How much work a group may spend on exact events in one slice. The unit is one update of a solver row, some
//! 25 nanoseconds. Work is counted and never timed, so that results repeat.

use super::Stop;

/// For everything: about a million impacts between spheres, and fifty more for each body.
const TOTAL: usize = 40_000_000;
const TOTAL_PER_BODY: usize = 2_000;
/// For clusters of three or more bodies, in which every event costs as much as the whole cluster: this much for the
/// world, shared among its groups by their sizes, and a little for each group.
const TANGLE: usize = 400_000;
const TANGLE_PER_GROUP: usize = 8_000;
/// For the forces in an island that is at rest, which will sleep if they are found.
pub(super) const FOR_REST: usize = 4_000_000;
/// After a fallback, a group is wary for this many slices, or until one goes well.
pub(crate) const WARY_SLICES: u8 = 32;
/// Sweeps alone let a tall stack ring for ever, so two wary slices in this many are solved thoroughly.
pub(super) const THOROUGH_EVERY: u8 = 16;
/// A wary group has budgets this many times smaller. Its own little is only halved, or a few bodies would never get
/// through a slice.
const THRIFT: usize = 16;
/// With more wary bodies than this, a group falls back without trying.
pub(crate) const THRONG: usize = 24;

/// The cost of one review, of each contact in it, and of one sample in a search.
pub(super) const REVIEW: usize = 25;
pub(super) const CONTACT: usize = 12;
pub(super) const SAMPLE: usize = 12;

#[derive(Default)]
pub(super) struct Budget {
    total: usize,
    tangle: usize,
    wary: u8,
}

impl Budget {
    /// `wariness` gives each awake body's count of wary slices, and `grouped` counts the bodies of all groups.
    pub(super) fn begin(&mut self, wariness: impl Iterator<Item = u8>, grouped: usize) -> Result<(), Stop> {
        let (mut bodies, mut wary, mut most) = (0, 0, 0);
        for slices in wariness {
            (bodies, wary, most) = (bodies + 1, wary + usize::from(slices > 0), most.max(slices));
        }
        self.wary = if 2 * wary >= bodies { most } else { 0 };
        let thrift = if self.wary > 0 { THRIFT } else { 1 };
        self.total = (TOTAL + TOTAL_PER_BODY * bodies) / thrift / thrift;
        self.tangle = TANGLE * bodies / grouped.max(bodies) / thrift + TANGLE_PER_GROUP / thrift.min(2);
        if self.wary > 0 && wary > THRONG { Err(Stop::Crowded) } else { Ok(()) }
    }

    /// The bodies' count of wary slices after a fallback.
    pub(super) fn respite(&self) -> u8 {
        self.wary.checked_sub(1).unwrap_or(WARY_SLICES)
    }

    /// Books work on a cluster of this many bodies.
    pub(super) fn spend(&mut self, work: usize, bodies: usize) {
        self.total = self.total.saturating_sub(work);
        if bodies > 2 {
            self.tangle = self.tangle.saturating_sub(work);
        }
    }

    /// The most that one solve may take.
    pub(super) fn allowance(&self) -> usize {
        self.tangle / 2 + 1000
    }

    pub(super) fn check(&self) -> Result<(), Stop> {
        if self.total == 0 || self.tangle == 0 { Err(Stop::Crowded) } else { Ok(()) }
    }
}
