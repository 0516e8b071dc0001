//! The fast path for a world of free spheres and a few other bodies: one queue of impacts, and predictions that last
//! for many steps.
//!
//! What lasts is only a filter, which follows slightly larger spheres and says when a pair needs a closer look. Times
//! of impact and impulses come from the states at the start of the step, so the filter's history shows in no result.
//! The world is not touched until the step is done. Anything but a lone, rebounding impact leaves it to the regions.

mod admission;
mod agenda;
mod grid;
mod legs;
mod prefetch;
mod queue;
mod scan;
mod side;
mod strike;

pub(crate) use admission::Backoff;
use admission::{Bounds, Census};
use agenda::Agenda;
use carom_dynamics::impact::{Collision, ImpactLaw};
use grid::Grid;
use legs::Legs;
use prefetch::Need;
use queue::Queue;
use scan::{Findings, Plan, Scout};
use side::SideBody;

use super::Stop;
use crate::StepError;
use crate::bodies::{Mode, MovingBody, Store};
use crate::rules::journal::Journal;
use crate::tuning::FEW_BODIES;

/// A gas is built anew after this many steps, before rounding can carry a body far from its track.
const LIFETIME: u16 = 1024;
/// Steps between looks at whether its cells still suit it.
const INSPECTION: u16 = 8;
/// A step may have this many impacts, and so many more for each body. The regions can tell why there are more.
const IMPACTS: usize = 10_000;
const IMPACTS_PER_BODY: usize = 64;

/// What is kept from step to step.
#[derive(Clone, Debug)]
pub(crate) struct SphereGas {
    field: Field,
    agenda: Agenda,
}

/// Where everything is. The grid's times count from when the gas was built, and the legs' from the step's start.
#[derive(Clone, Debug)]
struct Field {
    bounds: Bounds,
    /// In the order of their indices.
    side: Vec<SideBody>,
    grid: Grid,
    legs: Legs,
    /// In steps.
    age: u16,
}

/// What a step leaves for the world to do.
pub(crate) struct Stepped {
    pub journal: Journal,
    /// The bodies that may have left a periodic box.
    pub outside: Vec<u32>,
}

/// One step of a gas.
struct Attempt<'a> {
    field: &'a mut Field,
    agenda: &'a mut Agenda,
    store: &'a Store,
    /// One for each body of the side list.
    side_legs: Vec<MovingBody<'a>>,
    queue: Queue,
    /// Its events have yet to join the queue.
    found: Findings,
    journal: Journal,
    collision: Collision<'a>,
    law: ImpactLaw,
    checks: bool,
    tracing: bool,
}

impl SphereGas {
    /// Takes the dynamic bodies through a whole step, if they are a gas throughout it. If not, no body has changed.
    /// `kept` is what lasts from step to step, and the options are those of a [`Slice`](super::Slice).
    pub(crate) fn step(
        kept: &mut Option<Box<Self>>,
        backoff: &mut Backoff,
        store: &mut Store,
        [checks, tracing, has_newcomers]: [bool; 3],
    ) -> Result<Option<Stepped>, Box<StepError>> {
        if store.len() <= FEW_BODIES || backoff.waits() {
            return Ok(None);
        }
        let attempt = |mut gas: Box<Self>| {
            let (Self { field, agenda }, (side_legs, queue, found, journal, collision, law)) =
                (&mut *gas, Default::default());
            let attempt =
                Attempt { field, agenda, store, side_legs, queue, found, journal, collision, law, checks, tracing };
            let journal = attempt.run(has_newcomers)?;
            Ok((gas, journal))
        };
        match kept.take().or_else(|| Self::new(store).map(Box::new)).ok_or(Stop::Declined).and_then(attempt) {
            Ok((mut gas, mut journal)) => {
                backoff.succeed();
                let mut outside = gas.field.legs.finish(store, &mut journal.tally);
                outside.extend(gas.field.side.iter().filter(|_| store.space.is_periodic()).map(|side| side.body));
                *kept = gas.field.grow_older(store).then_some(gas);
                Ok(Some(Stepped { journal, outside }))
            }
            Err(Stop::Declined) => {
                backoff.fail();
                Ok(None)
            }
            Err(Stop::Failed(error)) => Err(error),
        }
    }

    /// `None` unless the bodies are a gas.
    fn new(store: &Store) -> Option<Self> {
        let Census { bounds, side, spheres } = Census::take(store)?;
        let grid = Grid::new(store, &bounds, &spheres);
        let (agenda, legs) = (Agenda::new(store, &grid), Legs::new(store.len()));
        Some(Self { field: Field { bounds, side, grid, legs, age: 0 }, agenda })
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
    /// `newcomers` may have been added touching or overlapping, and a gas with any is new, so all are due.
    fn run(mut self, newcomers: bool) -> Result<Journal, Stop> {
        let (span, most) = (self.field.span(self.store), IMPACTS + IMPACTS_PER_BODY * self.store.len());
        self.place_side_list()?;
        self.open_side_list(newcomers)?;
        self.agenda.call_up(&mut self.field.grid, self.field.age, span);
        let scout = Scout { alone: newcomers, ..Scout::new(self.field, &self.side_legs, self.store, 0.0) };
        self.agenda.look_ahead(&scout, &mut self.found)?;
        self.queue = Queue::new(std::mem::take(&mut self.found.events));
        self.journal.impacts.reserve(self.queue.len());
        while let Some(event) = self.queue.pop() {
            self.field.prefetch(self.store, |places| {
                self.queue.upcoming(places).map(|it| Need { bodies: it.bodies, scans: true })
            });
            match event.bodies {
                _ if self.field.legs.outdate(&event) => continue,
                [a, b] if a == b && self.field.grid.holds(a) => self.renew_sphere(a, event.time, None)?,
                _ if self.field.legs.changes() as usize >= most => return Err(Stop::Declined),
                [a, b] if a == b => self.go_on(a, event.time)?,
                bodies => {
                    self.strike(bodies, event.time)?;
                    self.renew(bodies, event.time)?;
                }
            }
            self.queue.extend(self.found.events.drain(..));
        }
        Ok(self.journal)
    }

    /// Plans anew after an impact. The side list goes first, since a sphere's search follows its legs.
    #[inline]
    fn renew(&mut self, [a, b]: [u32; 2], now: f64) -> Result<(), Stop> {
        for (body, other) in [(a, b), (b, a)] {
            if !self.field.grid.holds(body) && self.is_dynamic(body) {
                self.renew_beside(body, now, Some(other))?;
            }
        }
        for body in [a, b] {
            if self.field.grid.holds(body) {
                self.renew_sphere(body, now, Some([a, b]))?;
            }
        }
        Ok(())
    }

    /// Plans anew for a sphere of the grid, which may be one of a pair that has just `struck`.
    fn renew_sphere(&mut self, body: u32, now: f64, struck: Option<[u32; 2]>) -> Result<(), Stop> {
        let (cell, until) = self.field.grid.best_cell(body, self.field.span(self.store)[0] + now);
        self.field.grid.refile(body, cell);
        let mut plan = Plan::until(until);
        let scout =
            Scout { alone: struck.is_some(), struck, ..Scout::new(self.field, &self.side_legs, self.store, now) };
        scout.scan(body, &mut plan, &mut self.found)?;
        self.agenda.set(body, plan);
        Ok(())
    }

    #[inline]
    fn is_dynamic(&self, body: u32) -> bool {
        self.store.modes[body as usize] == Mode::Free
    }
}
