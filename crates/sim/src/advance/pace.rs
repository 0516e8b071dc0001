//! Choosing between events and time-stepping by what each costs.
//!
//! A region runs up a debt for the work of its events, and pays it off at a rate that follows what time-stepping would
//! cost. One whose debt passes a limit is time-stepped until it has saved enough to try events again, or if it is large
//! until it sleeps or breaks up. Each body carries its region's debt from slice to slice, and costly bodies within a
//! radius of each other share a region. Nothing is shared with bodies farther away, and nothing follows `dt`.

use serde::{Deserialize, Serialize};

use crate::bodies::Accuracy;
use crate::tuning::{
    ACCURACY, EVENT_BURST, EVENT_INCOME, LONE_BUDGET, MACHINE_BUDGET, MOST_RETRYING, POOLED_DEBT, RETRY_BUDGET,
};

/// What the schedulers remember about one body.
#[derive(Clone, Copy, Debug, Default, PartialEq, Serialize, Deserialize)]
pub(crate) struct Pace {
    /// As a share of the limit.
    debt: f32,
    /// Its region is time-stepped.
    pub is_stepped: bool,
    /// The substep of lasting contact that its last one suggested, or zero if its forces were steady.
    pub substep: f32,
    /// If time-stepping has it frozen, how near the forces that it has ignored are to thawing it, which they do at one.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub ignored: Option<f32>,
}

impl Pace {
    /// Whether its events have cost so much that it shares a region, and so a budget, with the bodies beside it.
    #[inline]
    pub(crate) fn is_pooled(&self) -> bool {
        !self.is_stepped && self.debt > POOLED_DEBT
    }

    pub(crate) fn is_sound(&self) -> bool {
        (0.0..=1e9).contains(&self.debt)
            && [self.substep, self.ignored.unwrap_or(0.0)].iter().all(|it| (0.0..f32::INFINITY).contains(it))
    }
}

/// The work that a region may spend at once, and what it earns in a slice, at the default accuracy.
#[derive(Clone, Copy, Debug)]
pub(super) struct Means {
    burst: f64,
    income: f64,
    /// The share of both that it has for trying events again, once it is time-stepped.
    retry: f64,
}

impl Means {
    /// For a slice that time-stepping would take `substeps` for.
    pub(super) fn of(bodies: usize, substeps: f64) -> Self {
        let factor = if bodies == 1 { LONE_BUDGET } else { 1.0 };
        let income = (factor * EVENT_INCOME[0] + EVENT_INCOME[1] * bodies as f64) * substeps;
        Self { burst: factor * EVENT_BURST, income, retry: RETRY_BUDGET }
    }

    /// A machine earns more in each of the `substeps` that its fall alone calls for.
    pub(super) fn for_machine(self, substeps: f64) -> Self {
        Self { burst: MACHINE_BUDGET[0], income: self.income + MACHINE_BUDGET[1] * substeps, retry: 1.0 }
    }
}

/// One region's account.
#[derive(Clone, Copy, Debug, Default)]
pub(super) struct Budget {
    /// In row updates.
    limit: f64,
    debt: f64,
    is_stepped: bool,
}

impl Budget {
    /// For a region whose bodies have these paces.
    pub(super) fn new(accuracy: &Accuracy, paces: impl Iterator<Item = Pace>, means: Means) -> Self {
        let generosity = (ACCURACY.sqrt() / accuracy.roots[0]).sqrt();
        let (debt, stepped) = paces.fold((0f32, 0), |all, it| (all.0.max(it.debt), all.1 + usize::from(it.is_stepped)));
        let (limit, income) = (means.burst * generosity, means.income * generosity);
        let owed = f64::from(debt) * limit;
        let waiting = owed - means.retry * income;
        let is_stepped = (stepped > 0 && waiting > (1.0 - means.retry) * limit) || stepped > MOST_RETRYING;
        // A debt may fall below zero within the slice, so that a long slice earns what many short ones would.
        Self { limit, debt: if is_stepped { waiting } else { owed - income }, is_stepped }
    }

    pub(super) fn spend(&mut self, work: f64) {
        self.debt += work;
    }

    pub(super) fn is_spent(&self) -> bool {
        self.is_stepped || self.debt > self.limit
    }

    /// Whether its events have lately cost much more than it earns.
    pub(super) fn is_in_debt(&self) -> bool {
        self.debt > f64::from(POOLED_DEBT) * self.limit
    }

    /// The most that one solve may take.
    pub(super) fn allowance(&self) -> usize {
        (2.0 * self.limit - self.debt.max(0.0)) as usize
    }

    /// Hands the region to time-stepping. One whose solve has failed waits a little, though it owes nothing.
    pub(super) fn give_up(&mut self) {
        if !std::mem::replace(&mut self.is_stepped, true) {
            self.debt = self.debt.max(self.limit / 256.0);
        }
    }

    /// What a body carries on. One that touches nothing starts afresh.
    pub(super) fn pace(&self, is_touching: bool, substep: f32, ignored: Option<f32>) -> Pace {
        let debt = (self.debt / self.limit).clamp(0.0, 1e9) as f32;
        if is_touching || !self.is_stepped {
            Pace { debt, is_stepped: self.is_stepped, substep, ignored }
        } else {
            Pace::default()
        }
    }
}
