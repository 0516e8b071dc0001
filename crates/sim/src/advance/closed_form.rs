//! Bodies that meet nothing new in a slice: those in free flight, and balls that roll or slide on a static plane.

use carom_dynamics::rolling::Roller;
use carom_dynamics::{State, Trajectory, Wrench};
use carom_geom::Vec3;

use super::{Slice, rolling};
use crate::bodies::Store;
use crate::graph::{Edge, Graph};
use crate::parallel;
use crate::rules::journal::{self, Journal};

const NONE: u32 = u32::MAX;

/// What becomes of a ball if nothing hits it.
#[derive(Clone, Debug)]
pub(crate) struct Roll {
    pub plane: u32,
    /// Its greatest acceleration.
    pub swerve: f64,
    /// The next three are at the end of the slice. The force acts on the ball.
    state: State,
    point: Vec3,
    force: Vec3,
    gap: f64,
    friction_loss: f64,
    /// The impulses of the plane and of gravity.
    supplied: [Wrench; 2],
}

/// The balls that roll through a slice.
#[derive(Clone, Debug, Default)]
pub(crate) struct Rolls {
    /// The bodies that may roll, and their rolls.
    likely: Vec<u32>,
    rolls: Vec<Option<Roll>>,
    /// The place in those of each body that does roll.
    places: Vec<u32>,
}

impl Rolls {
    /// Rolls those of the busy bodies that can, and leaves the rest in `busy`.
    pub(crate) fn plan(&mut self, slice: &Slice, busy: &mut Vec<u32>) {
        let Self { likely, rolls, places } = self;
        places.resize(slice.store.len(), NONE);
        likely.drain(..).for_each(|body| places[body as usize] = NONE);
        let has_one_edge = |body: usize| slice.graph.edges[body].len() == 1 && !slice.paces[body].is_stepped;
        likely.extend(busy.iter().filter(|&&body| !slice.has_newcomers && has_one_edge(body as usize)));
        (0..).zip(&*likely).for_each(|(place, &body)| places[body as usize] = place);
        rolls.resize(likely.len(), None);
        let unfit = parallel::chunks(rolls, parallel::MEDIUM, |first, rolls| {
            let mut unfit = Vec::new();
            for (roll, &body) in rolls.iter_mut().zip(&likely[first..]) {
                *roll = Roll::of(slice, body);
                unfit.extend(roll.is_none().then_some(body));
            }
            unfit
        });
        unfit.into_iter().flatten().for_each(|body| places[body as usize] = NONE);
        busy.retain(|&body| places[body as usize] == NONE);
    }

    #[inline]
    pub(crate) fn of(&self, body: u32) -> Option<&Roll> {
        self.rolls.get(self.places[body as usize] as usize)?.as_ref()
    }

    /// Whether one of two bodies rolls on the other.
    #[inline]
    pub(crate) fn is_track(&self, [a, b]: [u32; 2]) -> bool {
        let rolls_on = |body: u32, plane: u32| self.of(body).is_some_and(|roll| roll.plane == plane);
        !self.rolls.is_empty() && (rolls_on(a, b) || rolls_on(b, a))
    }

    /// Moves every awake body for which `is_alone` holds through the slice.
    pub(crate) fn advance(
        &self,
        store: &mut Store,
        graph: &mut Graph,
        length: f64,
        is_alone: impl Fn(usize) -> bool + Sync,
    ) -> parallel::Results<Journal> {
        let Store { states, modes, properties, gravity, .. } = store;
        parallel::zip_chunks(states, &mut graph.edges, parallel::MEDIUM, |first, states, edges| {
            let mut journal = Journal::default();
            for ((body, state), edges) in (first..).zip(states).zip(edges).filter(|it| is_alone(it.0.0)) {
                if let Some(roll) = self.of(body as u32) {
                    roll.apply(body as u32, state, &mut edges[0], &mut journal);
                } else if modes[body].is_awake() {
                    journal::fly(state, &properties[body].inertia, *gravity, length, &mut journal.tally.supplied);
                }
            }
            journal
        })
    }
}

impl Roll {
    fn of(slice: &Slice, body: u32) -> Option<Self> {
        let (state, plane) = (slice.store.states[body as usize], slice.graph.edges[body as usize][0].other);
        let (roller, gap) = rolling::seat(slice, body, &state, plane)?;
        let (swerve, point, force, friction_loss, supplied) = Default::default();
        let mut roll = Self { plane, swerve, state, point, force, gap, friction_loss, supplied };
        let left = slice.length - roll.go_on(&roller, slice.length)?;
        if left > 0.0 && roll.go_on(&roller, left)? < left {
            return None;
        }
        roll.point = roll.state.centre - roller.normal * (roller.radius + gap / 2.0);
        // A busy body's swept bound allows for twice the pull of gravity.
        (roll.swerve <= 2.0 * roller.gravity.norm()).then_some(roll)
    }

    /// Adds one stretch of at most `left` seconds, and returns its duration.
    #[inline]
    fn go_on(&mut self, roller: &Roller, left: f64) -> Option<f64> {
        let stretch = roller.stretch(&self.state, left)?;
        let ([acceleration, torque], end) = (stretch.effect, stretch.duration);
        let trajectory = Some(Trajectory::forced([0.0, end], self.state, roller.inertia, acceleration, torque))
            .filter(|it| it.end() == end)?;
        let (friction_loss, given) = stretch.accounts(&trajectory, end);
        let weight =
            trajectory.impulse(Wrench { linear: roller.gravity * roller.inertia.mass(), ..Wrench::default() }, end);
        (self.friction_loss, self.supplied) =
            (self.friction_loss + friction_loss, [self.supplied[0] + given, self.supplied[1] + weight]);
        (self.state, self.force, self.swerve) =
            (trajectory.at(end), stretch.force, self.swerve.max(acceleration.norm()));
        Some(end)
    }

    /// Brings the ball, its one contact and the ledger to the end of the slice.
    #[inline]
    fn apply(&self, body: u32, state: &mut State, edge: &mut Edge, journal: &mut Journal) {
        let (point, force) = (&mut edge.points[0], if self.plane < body { self.force } else { -self.force });
        (*state, point.position, point.gap, point.force) =
            (self.state, self.point, self.gap, Wrench { linear: force, ..Wrench::default() });
        journal.supply(self.plane, self.supplied[0]);
        let tally = &mut journal.tally;
        (tally.supplied, tally.friction_loss) =
            (tally.supplied + self.supplied[1], tally.friction_loss + self.friction_loss);
        (tally.max_penetration, tally.approximate) = (tally.max_penetration.max(-self.gap), true);
    }
}
