//! The fast path for a world of free spheres: one queue of impacts, and predictions that last for many steps.
//!
//! What lasts is only a filter, which follows slightly larger spheres and says when a pair needs a closer look. Times
//! of impact and impulses come from the states at the start of the step, so the filter's history shows in no result.
//! The world is not touched until the step is done. Anything but a lone, rebounding impact leaves it to the groups.

mod admission;
mod grid;
mod legs;
mod queue;
mod scan;
mod strike;
mod wall;

pub(crate) use admission::Backoff;
use admission::{Bounds, Census};
use carom_dynamics::impact::Collision;
use grid::Grid;
use legs::Legs;
use queue::Queue;
use scan::{Plan, Scout};
use wall::Wall;

use crate::journal::Journal;
use crate::step::parallel;
use crate::store::{Mode, Store};
use crate::{StepError, World};

/// A swarm is built anew after this many steps, before rounding can carry a body far from its track.
const LIFETIME: u32 = 1024;
/// A step may have this many impacts, and so many more for each body. The groups can tell why there are more.
const IMPACTS: usize = 10_000;
const IMPACTS_PER_BODY: usize = 64;

/// Why a swarm cannot finish a step.
enum Stop {
    /// It takes the groups to resolve what has happened.
    Hard,
    Failed(Box<StepError>),
}

/// What is kept from step to step. Its times count from when it was built.
#[derive(Clone, Debug)]
pub(crate) struct Swarm {
    bounds: Bounds,
    walls: Vec<Wall>,
    grid: Grid,
    /// In steps.
    age: u32,
    plans: Vec<Plan>,
    /// The earlier time of each plan, kept apart because every step reads them all.
    due: Vec<f64>,
    legs: Legs,
    queue: Queue,
}

/// One step of a swarm. Its times count from the start of the step.
struct Attempt<'a> {
    swarm: &'a mut Swarm,
    store: &'a Store,
    journal: Journal,
    collision: Collision<'a>,
    checks: bool,
    tracing: bool,
    newcomers: bool,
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
        let Self { checks, tracing, newcomers, .. } = *self;
        let journal = Journal { impacts: std::mem::take(&mut self.impacts), ..Journal::default() };
        let (store, collision) = (&self.store, Collision::default());
        let journal = Attempt { swarm: &mut swarm, store, journal, collision, checks, tracing, newcomers }.run()?;
        self.tally += journal.tally;
        (self.impacts, self.waypoints, self.newcomers) = (journal.impacts, journal.waypoints, false);

        swarm.legs.finish(&mut self.store, &mut self.tally);
        swarm.age += 1;
        self.workspace.forget_bodies();
        self.workspace.swarm = (swarm.bounds.outlast_step(&self.store) && swarm.age < LIFETIME).then_some(swarm);
        Ok(())
    }
}

impl Swarm {
    /// `None` unless the bodies are a swarm.
    fn new(store: &Store) -> Option<Self> {
        let Census { bounds, walls } = Census::take(store)?;
        let due = store.modes.iter().map(|&mode| if mode == Mode::Free { 0.0 } else { f64::INFINITY }).collect();
        let (grid, plans) = (Grid::new(store, &bounds), vec![Plan::until(0.0); store.len()]);
        Some(Self { bounds, walls, grid, age: 0, plans, due, legs: Legs::new(store.len()), queue: Queue::new() })
    }

    /// When the step at hand starts and ends.
    #[inline]
    fn span(&self, store: &Store) -> [f64; 2] {
        [self.age, self.age + 1].map(|steps| f64::from(steps) * store.clock.dt)
    }

    #[inline]
    fn adopt(&mut self, body: u32, plan: Plan) {
        (self.plans[body as usize], self.due[body as usize]) = (plan, plan.first.min(plan.until));
    }
}

impl Attempt<'_> {
    fn run(mut self) -> Result<Journal, Stop> {
        self.open()?;
        let most = IMPACTS + IMPACTS_PER_BODY * self.store.len();
        while let Some(event) = self.swarm.queue.pop() {
            match event.bodies {
                _ if self.swarm.legs.outdate(&event) => {}
                [a, b] if a == b => self.renew(a, event.time, None)?,
                _ if self.swarm.legs.impacts() as usize >= most => return Err(Stop::Hard),
                [a, b] => {
                    self.strike([a, b], event.time)?;
                    self.renew(a, event.time, Some(b))?;
                    self.renew(b, event.time, Some(a))?;
                }
            }
        }
        Ok(self.journal)
    }

    /// Queues the events of the bodies that are due in this step.
    fn open(&mut self) -> Result<(), Stop> {
        let ([start, end], swarm) = (self.swarm.span(self.store), &mut *self.swarm);
        let mut due = Vec::new();
        for (body, _) in (0u32..).zip(&swarm.due).filter(|(_, due)| **due < end) {
            let plan = swarm.plans[body as usize];
            due.push(if plan.until < end {
                (body, None, Plan::until(swarm.grid.file(body, start)))
            } else {
                (body, Some(plan.partner), Plan::until(plan.until))
            });
        }
        let (swarm, store, newcomers) = (&*self.swarm, self.store, self.newcomers);
        let events = parallel::chunks(&mut due, parallel::LIGHT / 4, |_, due| {
            let (scout, mut events) = (Scout { alone: newcomers, ..Scout::new(swarm, store, 0.0) }, Vec::new());
            for (body, partner, plan) in due {
                match *partner {
                    Some(partner) => scout.consider(*body, partner, plan, &mut events)?,
                    None => scout.scan(*body, plan, &mut events)?,
                }
            }
            Ok(events)
        });
        due.into_iter().for_each(|(body, _, plan)| self.swarm.adopt(body, plan));
        events.into_iter().try_for_each(|events| events.map(|events| self.swarm.queue.extend(events)))
    }

    /// Plans anew for a body that has just hit `struck`, or else is about to leave its cell.
    fn renew(&mut self, body: u32, now: f64, struck: Option<u32>) -> Result<(), Stop> {
        if self.store.modes[body as usize] != Mode::Free {
            return Ok(());
        }
        let time = self.swarm.span(self.store)[0] + now;
        let (mut plan, mut queue) =
            (Plan::until(self.swarm.grid.file(body, time)), std::mem::take(&mut self.swarm.queue));
        let scout = Scout { alone: struck.is_some(), struck, ..Scout::new(self.swarm, self.store, now) };
        scout.scan(body, &mut plan, &mut queue)?;
        self.swarm.queue = queue;
        self.swarm.adopt(body, plan);
        Ok(())
    }
}
