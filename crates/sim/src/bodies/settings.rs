//! The settings that all bodies share: the clock, the accuracy and the rules for pairs of materials.

use std::collections::BTreeMap;
use std::sync::Arc;

use carom_dynamics::{Material, PairRule, RestitutionCurve, Surface, mix};
use serde::{Deserialize, Serialize};

use crate::tuning::{DRAFT, SLOP};

/// Counts steps in integers, so that time does not drift.
#[derive(Clone, Copy, Debug, Serialize, Deserialize)]
pub(crate) struct Clock {
    pub dt: f64,
    pub steps: u64,
    /// The step count and the time when `dt` was last set.
    pub epoch: (u64, f64),
    /// How much of the next step is done. Zero between steps, unless one failed.
    pub into_step: f64,
}

impl Clock {
    pub(crate) fn time(&self) -> f64 {
        self.epoch.1 + (self.steps - self.epoch.0) as f64 * self.dt + self.into_step
    }

    /// How near ahead a keyframe counts as passed, in seconds.
    pub(crate) fn slack(&self) -> f64 {
        1e-9 * self.dt
    }
}

/// The user's `accuracy`, and what follows from it.
#[derive(Clone, Copy, Debug)]
pub(crate) struct Accuracy {
    pub value: f64,
    /// Its square root, and the root of that.
    pub roots: [f64; 2],
    /// As a share of a pair's size.
    pub slop: f64,
    /// The error of one substep of lasting contact, as a share of a body's size and speed. It stays well within the
    /// slop even in a draft.
    pub substep_error: f64,
    /// The same without contact. Nothing then loses the error, which adds up over many swings.
    pub smooth_error: f64,
    /// The same between the many impacts of a region that rattles, which end any such swing.
    pub rattling_error: f64,
}

impl Accuracy {
    pub(crate) fn new(value: f64) -> Self {
        let slop = SLOP * value.sqrt();
        let (substep_error, smooth_error) = ((value / 10.0).min(slop / 300.0), (value * value.sqrt()).max(1e-13));
        let (roots, rattling_error) = ([value.sqrt(), value.sqrt().sqrt()], smooth_error.max(substep_error / 2.0));
        Self { value, roots, slop, substep_error, smooth_error, rattling_error }
    }

    /// Whether time-stepping may leave out its finer points, which would be lost in the error.
    #[inline]
    pub(crate) fn is_draft(&self) -> bool {
        self.value >= DRAFT
    }

    /// The share of gravity below which the acceleration in a lasting contact counts as none.
    pub(crate) fn rest(&self) -> f64 {
        10.0 * self.substep_error
    }
}

/// Values for pairs of named materials, under both orders of the names.
#[derive(Clone, Debug, Default, Serialize, Deserialize)]
pub(crate) struct PairRules(pub BTreeMap<Arc<str>, BTreeMap<Arc<str>, PairRule>>);

impl PairRules {
    pub(crate) fn insert(&mut self, [a, b]: [&str; 2], rule: PairRule) {
        for (first, second) in [(a, b), (b, a)] {
            self.0.entry(first.into()).or_default().insert(second.into(), rule);
        }
    }

    #[inline]
    pub(crate) fn surface(&self, a: &Material, b: &Material) -> Surface {
        mix(a, b, &self.rule(a, b))
    }

    /// `None` unless the restitution follows the speed.
    #[inline]
    pub(crate) fn curve<'a>(&self, a: &'a Material, b: &'a Material) -> Option<RestitutionCurve<'a>> {
        RestitutionCurve::new(a, b, || self.rule(a, b))
    }

    #[inline]
    fn rule(&self, a: &Material, b: &Material) -> PairRule {
        let rule = || self.0.get(a.name.as_ref()?)?.get(b.name.as_ref()?);
        rule().copied().unwrap_or_default()
    }
}
