//! One group of bodies through one slice: the earliest-impact loop.
//!
//! Each body has its own clock and path. An event concerns only the *cluster* of bodies that touch at that instant,
//! and only their paths and predictions are renewed.

mod book;
mod budget;
mod cluster;
mod collide;
mod feature;
mod forecast;
mod member;
mod midway;
mod placement;
mod predict;
mod rolling;
mod separate;
mod stray;
mod substep;
mod support;
mod thin;
mod trail;
mod transfer;

use std::ops::Range;

use budget::Budget;
pub(crate) use budget::{THRONG, WARY_SLICES};
use carom_dynamics::State;
use carom_dynamics::impact::Collision;
use cluster::Cluster;
use member::{Member, Pair};
pub(crate) use member::{NONE, Role};
use predict::{Event, Queue};
use smallvec::SmallVec;
use support::Island;

use crate::StepError;
use crate::broad::{Ball, Broad};
use crate::crowd::{self, Handover};
use crate::journal::Journal;
use crate::store::{Hold, Mode, Store};

/// What all groups of a slice share.
pub(crate) struct Setting<'a> {
    pub store: &'a Store,
    pub broad: &'a Broad,
    /// Of the slice. A group's times run from zero to this.
    pub length: f64,
    /// How many bodies are in groups.
    pub grouped: usize,
    pub checks: bool,
    pub tracing: bool,
    /// Overlaps at time zero are the user's, not the engine's.
    pub newcomers: bool,
}

/// A dynamic body at the end of the slice.
#[derive(Clone, Debug)]
pub(crate) struct End {
    pub body: u32,
    pub state: State,
    pub mode: Mode,
    pub crowded: u8,
    /// Of [`Outcome::holds`].
    pub holds: Range<usize>,
}

/// What a group did. Nothing is written to the world until no group is found to have met another.
#[derive(Clone, Debug, Default)]
pub(crate) struct Outcome {
    pub bodies: SmallVec<[End; 1]>,
    /// The lasting contacts that the bodies keep, each after the other body.
    pub holds: SmallVec<[(u32, Hold); 1]>,
    /// Bodies that woke or left their reach, each with a ball that held it throughout.
    pub strays: Vec<(u32, Ball)>,
    pub journal: Journal,
    pub failure: Option<Box<StepError>>,
}

/// Why the loop cannot go on.
pub(crate) enum Stop {
    /// There is too much to resolve one by one.
    Crowded,
    Failed(Box<StepError>),
}

/// A group in progress. One value serves many groups in turn, so that its buffers are reused.
pub(crate) struct Group<'a> {
    pub setting: &'a Setting<'a>,
    pub now: f64,
    pub members: Vec<Member<'a>>,
    pub pairs: Vec<Pair>,
    pub journal: Journal,
    pub collision: Collision<'a>,
    /// Each member's body and place, sorted.
    places: Vec<(u32, u32)>,
    /// The members that have woken or left their reach.
    strays: Vec<u32>,
    near: Vec<[u32; 2]>,
    queue: Queue,
    budget: Budget,
    cluster: Cluster<'a>,
    island: Island,
}

impl<'a> Group<'a> {
    pub(crate) fn new(setting: &'a Setting<'a>) -> Self {
        let (members, pairs, journal, collision, places, strays, near, queue, budget, cluster, island) =
            Default::default();
        Self {
            setting,
            now: 0.0,
            members,
            pairs,
            journal,
            collision,
            places,
            strays,
            near,
            queue,
            budget,
            cluster,
            island,
        }
    }

    /// Takes the awake `bodies`, in order, through the slice. `near` pairs each with the bodies near it.
    pub(crate) fn run(&mut self, bodies: &[u32], near: impl Iterator<Item = [u32; 2]> + Clone + Send) -> Outcome {
        let wariness = bodies.iter().map(|&body| self.setting.store.crowded[body as usize]);
        let (mut now, mut so_far) = (0.0, Outcome::default());
        if self.budget.begin(wariness, self.setting.grouped).is_ok() {
            self.load(bodies, near.clone());
            let result = self.resolve_one_by_one();
            now = if result.is_ok() { self.setting.length } else { self.now };
            self.advance_all(now);
            so_far = self.unload();
            match result {
                Ok(()) => return so_far,
                Err(Stop::Failed(failure)) => return Outcome { failure: Some(failure), ..so_far },
                Err(Stop::Crowded) => {}
            }
        }
        let crowded = self.budget.respite();
        let thorough = matches!(crowded % budget::THOROUGH_EVERY, 1 | 2);
        crowd::resolve(self.setting, bodies, near, &Handover { now, so_far, crowded, thorough })
    }

    fn resolve_one_by_one(&mut self) -> Result<(), Stop> {
        self.open()?;
        while let Some((time, event)) = self.next_event() {
            self.now = time;
            self.budget.check()?;
            match event {
                Event::Hit(pair) => self.review(&self.pairs[pair as usize].members.clone())?,
                Event::Expiry(member) => self.review(&[member])?,
            }
        }
        Ok(())
    }

    /// Reviews the busy bodies, but for balls that just roll on, and predicts for the rest.
    fn open(&mut self) -> Result<(), Stop> {
        for member in (0..self.members.len() as u32).filter(|_| !self.setting.newcomers) {
            if self.members[member as usize].role == Role::Awake && self.roll_on(member) {
                let flight = &self.members[member as usize].flight;
                self.reach_for(member, &flight.sweep(flight.path.end));
            }
        }
        for member in 0..self.members.len() as u32 {
            let it = &self.members[member as usize];
            match self.setting.store.modes[it.body as usize] {
                _ if it.version > 0 => {}
                Mode::Busy if it.flight.path.end == 0.0 => self.review(&[member])?,
                Mode::Busy | Mode::Free => self.schedule_expiry(member),
                _ => {}
            }
        }
        self.predict_untouched();
        Ok(())
    }

    /// Settles everything that touches `seeds` at this instant, and gives those bodies new paths.
    fn review(&mut self, seeds: &[u32]) -> Result<(), Stop> {
        self.gather(seeds)?;
        self.remove_overlaps()?;
        self.collide()?;
        self.support()?;
        self.predict_cluster();
        Ok(())
    }

    /// The world's time.
    pub(crate) fn time(&self) -> f64 {
        self.setting.store.clock.time() + self.now
    }

    pub(crate) fn name_of(&self, member: u32) -> String {
        self.setting.store.names[self.members[member as usize].body as usize].to_string()
    }
}
