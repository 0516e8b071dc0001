//! The schedulers, which take bodies through time. They decide when the rules apply, and hold no rule of their own.
//!
//! | scheduler | takes |
//! | --- | --- |
//! | [`sphere_gas`] | a whole world of free spheres, through a whole step |
//! | [`closed_form`] | a body that meets nothing new: in free flight, or a ball on a static plane |
//! | [`lone_chain`] | a [`region`] of one row of ball joints that touches nothing, through its whole slice |
//! | [`event_driven`] | a region, from one exact event to the next |
//! | [`time_stepping`] | the rest of a region's slice, if its events cost too much |
//!
//! None of them knows another. Each names the [`Features`] that it supports, and declines anything else.

pub(crate) mod closed_form;
mod event_driven;
mod features;
mod lone_chain;
mod pace;
pub(crate) mod region;
mod rolling;
pub(crate) mod sphere_gas;
mod time_stepping;

use event_driven::EventDriven;
use features::Features;
use lone_chain::LoneChain;
pub(crate) use pace::Pace;
use region::{Outcome, Region};
use time_stepping::TimeStepping;

use crate::StepError;
use crate::bodies::Store;
use crate::broad_phase::BroadPhase;
use crate::graph::Graph;

/// What all regions of a slice share.
pub(crate) struct Slice<'a> {
    pub store: &'a Store,
    pub graph: &'a Graph,
    pub broad_phase: &'a BroadPhase,
    pub paces: &'a [Pace],
    /// In seconds. A region's times run from zero to this.
    pub length: f64,
    pub checks: bool,
    pub tracing: bool,
    /// Bodies have been added or moved, so overlaps at time zero are the user's and not the engine's.
    pub has_newcomers: bool,
}

/// Why a scheduler has not finished.
pub(crate) enum Stop {
    /// Another must take over.
    Declined,
    Failed(Box<StepError>),
}

impl From<Box<StepError>> for Stop {
    fn from(error: Box<StepError>) -> Self {
        Self::Failed(error)
    }
}

/// A way to take a region through the rest of its slice.
trait Scheduler<'a> {
    const SUPPORTS: Features;

    /// Goes on from the region's present. If it stops, it leaves every body at the time that it had reached.
    fn advance(&mut self, region: &mut Region<'a>) -> Result<(), Stop>;

    fn try_advance(&mut self, region: &mut Region<'a>) -> Result<(), Stop> {
        if Self::SUPPORTS.cover(region.features()) { self.advance(region) } else { Err(Stop::Declined) }
    }
}

/// Runs one region after another, and keeps its buffers between them.
pub(crate) struct Runner<'a> {
    region: Region<'a>,
    lone_chain: LoneChain<'a>,
    event_driven: EventDriven<'a>,
    time_stepping: TimeStepping<'a>,
}

impl<'a> Runner<'a> {
    pub(crate) fn new(slice: &'a Slice<'a>) -> Self {
        Self {
            region: Region::new(slice),
            lone_chain: LoneChain::default(),
            event_driven: EventDriven::default(),
            time_stepping: TimeStepping::default(),
        }
    }

    /// Takes the awake `bodies` through the slice. See [`Region::load`].
    pub(crate) fn run<I: Iterator<Item = u32>>(
        &mut self,
        bodies: &'a [u32],
        ranks: &'a [u32],
        near: impl Fn(u32) -> I,
    ) -> Outcome {
        let region = &mut self.region;
        region.load(bodies, ranks, near);
        let mut result = Err(Stop::Declined);
        if !region.budget.is_spent() {
            result = self.lone_chain.try_advance(region).or_else(|_| self.event_driven.try_advance(region));
        }
        if let Err(Stop::Declined) = result {
            region.budget.give_up();
            // The last body may have left or gone to sleep in the event that spent the budget.
            result = if region.end_if_idle() { Ok(()) } else { self.time_stepping.try_advance(region) };
        }
        match result {
            Err(Stop::Failed(error)) => Outcome { failure: Some(error), ..region.unload() },
            Err(Stop::Declined) => unreachable!("time-stepping supports every feature, and never gives up"),
            Ok(()) => region.unload(),
        }
    }
}
