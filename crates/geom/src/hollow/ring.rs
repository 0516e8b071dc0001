//! The points that stand for a circle which may touch all the way round, like a coin in a bowl or a ball in a funnel.

use arrayvec::ArrayVec;

use crate::circle::{minima, minima_near};
use crate::manifold::FEET;
use crate::tolerance::{LEVEL, NOISE};
use crate::{Frame, Vec3};

/// A foot gives way to a lowest point when the cosine between them exceeds this, at about 5°.
const CROWDED: f64 = 0.996;

/// A point of a circle.
#[derive(Clone, Copy)]
pub(super) struct Station {
    pub spoke: Vec3,
    /// Less than 16.
    pub index: u32,
    /// It is a steady minimum of the gap, and moves round the circle with that. Other points stay fixed on it.
    pub rolls: bool,
}

/// A circle about a frame's z axis.
pub(super) struct Ring<'a> {
    pub frame: &'a Frame,
    pub radius: f64,
}

impl Ring<'_> {
    /// As [`Ring::stations`], for a gap whose minima must be sought. `measure` gives the gap at a spoke, and the
    /// direction in which it grows. The search begins towards `first`.
    pub(super) fn search(&self, first: Vec3, measure: impl Fn(Vec3) -> (f64, Vec3), visit: impl FnMut(Station)) {
        let mut lowest = ArrayVec::<Vec3, 8>::new();
        let (first, slope) = (self.frame.spoke_towards(first).0, |spoke, tangent: Vec3| measure(spoke).1.dot(&tangent));
        minima(self.frame.axis(2), first, slope, |spoke| lowest.push(spoke));
        if let [only] = lowest[..] {
            minima_near(self.frame.axis(2), only, slope, |spoke| {
                if (spoke - only).amax() > LEVEL && !lowest.is_full() {
                    lowest.push(spoke);
                }
            });
        }
        lowest.sort_by(|a, b| measure(*a).0.total_cmp(&measure(*b).0));
        self.stations(&lowest, |spoke| measure(spoke).0, visit);
    }

    /// Visits the minima of a gap, which come lowest first, and up to six feet around the circle.
    pub(super) fn stations(&self, lowest: &[Vec3], gap: impl Fn(Vec3) -> f64, mut visit: impl FnMut(Station)) {
        let feet_from = |x: Vec3| FEET.map(|(cos, sin)| x * cos + self.frame.axis(2).cross(&x) * sin);
        let fixed = feet_from(self.frame.axis(0));
        let [least, most] = fixed.map(&gap).into_iter().fold([f64::MAX, f64::MIN], |[a, b], it| [a.min(it), b.max(it)]);
        let is_level = most - least <= LEVEL * self.radius;
        let stands_out = |spoke: &&Vec3| !is_level || gap(**spoke) < least - NOISE * self.radius;
        let lowest: ArrayVec<Vec3, 8> = lowest.iter().filter(stands_out).copied().collect();
        (0..).zip(&lowest).for_each(|(index, &spoke)| visit(Station { spoke, index, rolls: !is_level }));
        let feet = lowest.first().filter(|_| !is_level).map_or(fixed, |&deepest| feet_from(deepest));
        for (index, spoke) in (8..).zip(feet).filter(|(_, foot)| lowest.iter().all(|it| it.dot(foot) < CROWDED)) {
            visit(Station { spoke, index, rolls: false });
        }
    }
}
