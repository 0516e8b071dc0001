//! The fast path for a world of free spheres: one queue of impacts, and predictions that last for many steps.
//!
//! What lasts is only a filter, which follows slightly larger spheres and says when a pair needs a closer look. Times
//! of impact and impulses come from the states at the start of the step, so the filter's history shows in no result.
//! The world is not touched until the step is done. Anything but a lone, rebounding impact leaves it to the groups.

mod admission;
mod agenda;
mod grid;
mod legs;
mod prefetch;
mod queue;
mod scan;
mod strike;
mod wall;

pub(crate) use admission::Backoff;
use admission::{Bounds, Census};
use agenda::Agenda;
use carom_dynamics::impact::Collision;
use grid::Grid;
use legs::Legs;
use prefetch::Need;
use queue::Queue;
use scan::{Plan, Scout};
use wall::Wall;

use crate::journal::Journal;
use crate::store::{Mode, Store};
use crate::{StepError, World};

/// A swarm is built anew after this many steps, before rounding can carry a body far from its track.
const LIFETIME: u16 = 1024;
/// Steps between looks at whether its cells still suit it.
const INSPECTION: u16 = 8;
/// A step may have this many impacts, and so many more for each body. The groups can tell why there are more.
const IMPACTS: usize = 10_000;
const IMPACTS_PER_BODY: usize = 64;

/// Why a swarm cannot finish a step.
enum Stop {
    /// It takes the groups to resolve what has happened.
    Hard,
    Failed(Box<StepError>),
}

/// What is kept from step to step.
#[derive(Clone, Debug)]
pub(crate) struct Swarm {
    field: Field,
    agenda: Agenda,
}

/// Where everything is. The grid's times count from when the swarm was built, and the legs' from the step's start.
#[derive(Clone, Debug)]
struct Field {
    bounds: Bounds,
    walls: Vec<Wall>,
    grid: Grid,
    legs: Legs,
    /// In steps.
    age: u16,
}

/// One step of a swarm.
struct Attempt<'a> {
    field: &'a mut Field,
    agenda: &'a mut Agenda,
    store: &'a Store,
    queue: Queue,
    journal: Journal,
    collision: Collision<'a>,
    checks: bool,
    tracing: bool,
}

impl World {
    /// Takes the bodies through a whole step, if they are a swarm throughout it. If not, no body has changed.
    pub(crate) fn step_as_swarm(&mut self) -> Result<bool, StepError> {
        if self.store.len() <= admission::FEW || self.store.backoff.waits() {
            return Ok(false);
        }
        let swarm = self.workspace.swarm.take().or_else(|| Swarm::new(&self.store).map(Box::new));
        match swarm.ok_or(Stop::Hard).and_then(|swarm| self.advance_swarm(swarm)) {
            Ok(()) => self.store.backoff.succeed(),
            Err(Stop::Hard) => {
                self.store.backoff.fail();
                return Ok(false);
            }
            Err(Stop::Failed(failure)) => return Err(*failure),
        }
        Ok(true)
    }

    fn advance_swarm(&mut self, mut swarm: Box<Swarm>) -> Result<(), Stop> {
        let (Swarm { field, agenda }, store) = (&mut *swarm, &self.store);
        let (checks, tracing) = (self.checks || cfg!(debug_assertions), self.tracing);
        let (queue, journal, collision) = Default::default();
        let journal =
            Attempt { field, agenda, store, queue, journal, collision, checks, tracing }.run(self.newcomers)?;
        self.tally += journal.tally;
        (self.impacts, self.waypoints, self.newcomers) = (journal.impacts, journal.waypoints, false);

        field.legs.finish(&mut self.store, &mut self.tally);
        let lasts = field.grow_older(&self.store);
        self.workspace.forget_bodies();
        self.workspace.swarm = lasts.then_some(swarm);
        Ok(())
    }
}

impl Swarm {
    /// `None` unless the bodies are a swarm.
    fn new(store: &Store) -> Option<Self> {
        let Census { bounds, walls } = Census::take(store)?;
        let field = Field { bounds, walls, grid: Grid::new(store, &bounds), legs: Legs::new(store.len()), age: 0 };
        Some(Self { field, agenda: Agenda::new(store) })
    }
}

impl Field {
    /// Counts a step, and returns whether the field is fit for another.
    fn grow_older(&mut self, store: &Store) -> bool {
        self.age += 1;
        let congested = self.age.is_multiple_of(INSPECTION) && self.grid.is_congested();
        self.bounds.outlast_step(store) && self.age < LIFETIME && !congested
    }

    /// When the step at hand starts and ends, in the grid's time.
    #[inline]
    fn span(&self, store: &Store) -> [f64; 2] {
        [self.age, self.age + 1].map(|steps| f64::from(steps) * store.clock.dt)
    }
}

impl Attempt<'_> {
    /// `newcomers` may have been added touching or overlapping, and a swarm with any is new, so all are due.
    fn run(mut self, newcomers: bool) -> Result<Journal, Stop> {
        let (span, most) = (self.field.span(self.store), IMPACTS + IMPACTS_PER_BODY * self.store.len());
        self.agenda.call_up(&mut self.field.grid, self.field.age, span);
        let scout = Scout { alone: newcomers, ..Scout::new(self.field, self.store, 0.0) };
        self.queue = Queue::new(self.agenda.look_ahead(&scout)?);
        self.journal.impacts.reserve(self.queue.len());
        while let Some(event) = self.queue.pop() {
            self.field.prefetch(self.store, |places| {
                self.queue.upcoming(places).map(|it| Need { bodies: it.bodies, scans: true })
            });
            match event.bodies {
                _ if self.field.legs.outdate(&event) => {}
                [a, b] if a == b => self.renew(a, event.time, None)?,
                _ if self.field.legs.impacts() as usize >= most => return Err(Stop::Hard),
                [a, b] => {
                    self.strike([a, b], event.time)?;
                    self.renew(a, event.time, Some(b))?;
                    self.renew(b, event.time, Some(a))?;
                }
            }
        }
        Ok(self.journal)
    }

    /// Plans anew for a body that has just hit `struck`, or else is about to leave its cell.
    fn renew(&mut self, body: u32, now: f64, struck: Option<u32>) -> Result<(), Stop> {
        if self.store.modes[body as usize] != Mode::Free {
            return Ok(());
        }
        let (cell, until) = self.field.grid.best_cell(body, self.field.span(self.store)[0] + now);
        self.field.grid.refile(body, cell);
        let mut plan = Plan::until(until);
        let scout = Scout { alone: struck.is_some(), struck, ..Scout::new(self.field, self.store, now) };
        scout.scan(body, &mut plan, &mut self.queue)?;
        self.agenda.set(body, plan);
        Ok(())
    }
}
