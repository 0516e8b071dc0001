//! Sorting the awake bodies into regions, and merging regions that turn out to have met.

use std::ops::Range;

use carom_geom::toi::time_to_meet;

use super::{NONE, Outcome, foresight};
use crate::advance::closed_form::Rolls;
use crate::advance::{Runner, Slice};
use crate::bodies::{Mode, Store};
use crate::broad_phase::BroadPhase;
use crate::graph::Graph;
use crate::joints::next_joined;
use crate::space::Pair;
use crate::{StepError, parallel, space, tolerance};
use carom_dynamics::Wrench;

/// Regions are shared out in this many batches, so that no thread waits long for the last.
const BATCHES: usize = 128;

#[derive(Clone, Debug)]
struct Entry {
    /// Of [`Regions::members`].
    members: Range<usize>,
    /// It has not been merged into another.
    stands: bool,
}

/// Which bodies are near which, and the connected parts of that. Static, kinematic and sleeping bodies connect nothing.
#[derive(Clone, Debug, Default)]
pub(crate) struct Regions {
    /// For each body: the first of its links, the region that it is in, and its place there.
    first_links: Vec<u32>,
    owners: Vec<u32>,
    ranks: Vec<u32>,
    /// A near body and the next link.
    links: Vec<(u32, u32)>,
    /// The bodies whose entries above must be reset.
    touched: Vec<u32>,
    members: Vec<u32>,
    entries: Vec<Entry>,
    /// One for each. A region that has yet to run may have one of the last slice, which holds the edges that it replaced.
    /// The threads then free those side by side.
    outcomes: Vec<Outcome>,
    /// Regions from here on have yet to run.
    pending: usize,
    /// A rolling ball has no link to its plane, since most never need one.
    pub rolls: Rolls,
}

impl Regions {
    /// Forms a region around each busy body that does not just roll, and each pair that may collide.
    pub(crate) fn begin(&mut self, slice: &Slice) {
        let (store, broad_phase) = (slice.store, slice.broad_phase);
        self.reset(store.len());
        let mut seeds = parallel::gather(store.len(), 16 * parallel::LIGHT, |body, seeds| {
            seeds.extend((store.modes[body] == Mode::Busy).then_some(body as u32));
        });
        self.rolls.plan(slice, &mut seeds);
        let near = parallel::gather(broad_phase.pairs.len(), parallel::LIGHT / 4, |index, near| {
            let [a, b] = broad_phase.pairs[index].bodies();
            let [awake, other] = if store.modes[a as usize].is_awake() { [a, b] } else { [b, a] };
            if store.modes[awake as usize].is_awake()
                && !self.rolls.is_track([a, b])
                && slice.graph.may_meet(store, broad_phase.pairs[index])
                && broad_phase.is_near(store, other, &broad_phase.bounds[awake as usize])
            {
                near.push((awake, other, may_collide(slice, &self.rolls, [a, b])));
            }
        });
        let mut sleepers = Vec::new();
        for (awake, other, may_collide) in near {
            self.link(store, awake, other);
            sleepers.extend((store.modes[other as usize] == Mode::Asleep).then_some([other, awake]));
            seeds.extend(may_collide.then_some(awake));
        }
        foresight::across_sleepers(slice, sleepers).into_iter().for_each(|[a, b]| self.link(store, a, b));
        self.gather_around(store, slice.graph, &seeds);
        self.widen_piles(slice);
    }

    fn widen_piles(&mut self, slice: &Slice) {
        let regions = self.entries.iter().map(|entry| &self.members[entry.members.clone()]);
        let links = foresight::within_a_throw(slice, regions, &self.owners);
        if links.is_empty() {
            return;
        }
        links.into_iter().for_each(|[a, b]| self.link(slice.store, a, b));
        // Regions that have not run yet must stay pending, so all are formed anew.
        let seeds: Vec<_> = self.entries.drain(..).map(|entry| self.members[entry.members.start]).collect();
        self.members.drain(..).for_each(|body| self.owners[body as usize] = NONE);
        self.gather_around(slice.store, slice.graph, &seeds);
    }

    fn reset(&mut self, count: usize) {
        [&mut self.first_links, &mut self.owners, &mut self.ranks]
            .into_iter()
            .for_each(|list| list.resize(count, NONE));
        for body in self.touched.drain(..).chain(self.members.drain(..)) {
            (self.first_links[body as usize], self.owners[body as usize]) = (NONE, NONE);
        }
        self.links.clear();
        self.outcomes.truncate(self.entries.len());
        self.entries.clear();
        self.pending = 0;
    }

    fn link(&mut self, store: &Store, a: u32, b: u32) {
        for (from, to) in [(a, b), (b, a)].into_iter().filter(|link| store.modes[link.0 as usize].is_awake()) {
            let next = std::mem::replace(&mut self.first_links[from as usize], self.links.len() as u32);
            self.links.push((to, next));
            self.touched.extend((next == NONE).then_some(from));
        }
    }

    /// Makes a pending region of each connected part that holds a seed, and drops the regions that those swallow.
    fn gather_around(&mut self, store: &Store, graph: &Graph, seeds: &[u32]) {
        self.pending = self.entries.len();
        for &seed in seeds {
            let first = self.members.len();
            self.claim(seed);
            let mut next = first;
            while let Some(&body) = self.members.get(next) {
                let joined = graph.joints.mechanism(body).map_or(&[][..], |it| next_joined(&it.bodies, body));
                joined.iter().for_each(|&other| self.claim(other));
                let mut link = self.first_links[body as usize];
                while let Some(&(other, later)) = self.links.get(link as usize) {
                    if store.modes[other as usize].is_awake() {
                        self.claim(other);
                    }
                    link = later;
                }
                next += 1;
            }
            if next > first {
                self.members[first..].sort_unstable();
                (0..).zip(&self.members[first..]).for_each(|(rank, &body)| self.ranks[body as usize] = rank);
                self.entries.push(Entry { members: first..next, stands: true });
            }
        }
    }

    fn claim(&mut self, body: u32) {
        let owner = self.owners[body as usize];
        if owner == NONE || (owner as usize) < self.pending {
            if let Some(swallowed) = self.entries.get_mut(owner as usize).filter(|it| it.stands) {
                (swallowed.stands, self.outcomes[owner as usize]) = (false, Outcome::default());
            }
            self.owners[body as usize] = self.entries.len() as u32;
            self.members.push(body);
        }
    }

    pub(crate) fn has_pending(&self) -> bool {
        self.pending < self.entries.len()
    }

    #[inline]
    pub(crate) fn is_alone(&self, body: usize) -> bool {
        self.owners[body] == NONE
    }

    pub(crate) fn run_pending(&mut self, slice: &Slice) {
        let Self { first_links, links, members, ranks, entries, outcomes, pending, rolls, .. } = self;
        outcomes.resize_with(outcomes.len().max(entries.len()), Outcome::default);
        let mut jobs: Vec<_> = entries.iter().zip(outcomes).skip(*pending).collect();
        let batches = if members.len() < 4 * parallel::HEAVY { 1 } else { BATCHES };
        let near = |body: u32| {
            let first = links.get(first_links[body as usize] as usize);
            let linked = std::iter::successors(first, |link| links.get(link.1 as usize)).map(|link| link.0);
            linked.chain(rolls.of(body).map(|roll| roll.plane))
        };
        // Every event costs as much as its cluster, and a larger region has more of them.
        let cost = |(entry, _): &(&Entry, _)| entry.members.len() * entry.members.len();
        parallel::share(
            &mut jobs,
            batches,
            cost,
            || Runner::new(slice),
            |runner, (entry, outcome)| {
                **outcome = Outcome::default();
                **outcome = runner.run(&members[entry.members.clone()], ranks, near);
            },
        );
    }

    /// An impact may have thrown a body out of its swept bound, or woken one. Where that brings it near a body of
    /// another region or of none, they form a new pending region. `react` is as for [`Graph::wake`].
    pub(crate) fn merge_those_that_met(
        &mut self,
        store: &mut Store,
        graph: &mut Graph,
        broad_phase: &mut BroadPhase,
        mut react: impl FnMut(u32, Wrench),
    ) {
        let (mut escaped, mut seeds) = (Vec::new(), Vec::new());
        for number in self.pending..self.entries.len() {
            for (body, bound) in &self.outcomes[number].escaped {
                broad_phase.widen(*body, bound);
                escaped.push((*body, number as u32));
            }
        }
        // The order of regions follows the history of the broad phase, and the order of waking must not.
        escaped
            .sort_unstable_by_key(|&(body, number)| (body, self.members[self.entries[number as usize].members.start]));
        for &(body, number) in &escaped {
            if self.owners[body as usize] == NONE {
                graph.wake(store, body, &mut react);
                self.owners[body as usize] = number;
                self.touched.push(body);
            } else if self.owners[body as usize] != number {
                // Two regions woke it. Linking it to the second makes sure that both are swallowed.
                self.link(store, body, self.members[self.entries[number as usize].members.start]);
                seeds.push(body);
            }
        }
        let near = parallel::gather(escaped.len(), parallel::MEDIUM, |index, near| {
            let body = escaped[index].0;
            broad_phase.near(store, &broad_phase.bounds[body as usize], |other| {
                near.extend((other != body && graph.may_meet(store, Pair::new(body, other))).then_some((body, other)))
            });
        });
        for (body, other) in near {
            self.link(store, body, other);
            if store.modes[other as usize].is_awake() && self.owners[other as usize] != self.owners[body as usize] {
                seeds.push(body);
            }
        }
        self.gather_around(store, graph, &seeds);
    }

    /// In the order of their first bodies.
    pub(crate) fn outcomes(&mut self) -> impl Iterator<Item = &mut Outcome> {
        let standing = self.entries.iter().zip(&mut self.outcomes).filter(|it| it.0.stands);
        let mut order: Vec<_> = standing.map(|(entry, outcome)| (self.members[entry.members.start], outcome)).collect();
        order.sort_unstable_by_key(|it| it.0);
        order.into_iter().map(|it| it.1)
    }

    pub(crate) fn first_failure(&self) -> Option<StepError> {
        let failure =
            |(entry, outcome): (&Entry, &Outcome)| Some((self.members[entry.members.start], *outcome.failure.clone()?));
        self.entries
            .iter()
            .zip(&self.outcomes)
            .filter_map(failure)
            .min_by_key(|failure| failure.0)
            .map(|failure| failure.1)
    }
}

/// False only for free or rolling bodies whose bounding balls are sure to miss.
#[inline(never)]
fn may_collide(slice: &Slice, rolls: &Rolls, pair: [u32; 2]) -> bool {
    let (store, [a, b]) = (slice.store, pair.map(|body| body as usize));
    // Only the nearest image is looked at below.
    let reach = slice.broad_phase.bounds[a].radius + slice.broad_phase.bounds[b].radius;
    if store.space.is_periodic() && 4.0 * reach > store.space.shortest_period() {
        return true;
    }
    let swerve = match (store.modes[a], store.modes[b], pair.map(|body| rolls.of(body))) {
        (Mode::Free, Mode::Free, _) => 0.0,
        (_, _, [Some(a), Some(b)]) => a.swerve + b.swerve,
        (Mode::Free, _, [_, Some(roll)]) | (_, Mode::Free, [Some(roll), _]) => roll.swerve + store.gravity.norm(),
        (Mode::Asleep, _, [_, Some(roll)]) | (_, Mode::Asleep, [Some(roll), _]) => roll.swerve,
        _ => return true,
    };
    let ([first, second], [a, b]) = ([a, b].map(|it| &store.properties[it]), [a, b].map(|it| &store.states[it]));
    let room = tolerance::margin(&store.accuracy, first.thickness, a.centre.amax())
        + swerve * slice.length * slice.length / 2.0;
    let (offset, distance) = (space::offset(a.centre, b.centre), first.radius + second.radius + room);
    let offset =
        if store.space.is_periodic() { offset + store.space.shift(store.space.nearest(offset)) } else { offset };
    offset.norm_squared() <= distance * distance
        || time_to_meet(offset, b.velocity - a.velocity, distance).is_some_and(|time| time <= slice.length)
}
