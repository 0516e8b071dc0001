//! Sorting the awake bodies into groups that cannot meet within a slice, and merging groups that do after all.

use std::ops::Range;

use carom_geom::toi::time_to_meet;

use super::parallel;
use crate::StepError;
use crate::broad::Broad;
use crate::group::{Group, Outcome, Setting};
use crate::store::{Mode, Store};
use crate::tolerance;
use crate::touch::deepest_touch;

const NONE: u32 = u32::MAX;

#[derive(Clone, Debug)]
struct Entry {
    /// Of [`Grouping::members`].
    members: Range<usize>,
    /// `None` before the group has run, and after it has been merged into another.
    outcome: Option<Outcome>,
}

/// The graph of near bodies, and its connected parts. Static, kinematic and sleeping bodies connect nothing.
#[derive(Clone, Debug, Default)]
pub(super) struct Grouping {
    /// For each body, the first of its links and the group that it is in.
    first_links: Vec<u32>,
    owners: Vec<u32>,
    /// A near body and the next link.
    links: Vec<(u32, u32)>,
    /// The bodies whose entries above must be reset.
    touched: Vec<u32>,
    members: Vec<u32>,
    groups: Vec<Entry>,
    /// Groups from here on have yet to run.
    pending: usize,
}

impl Grouping {
    /// Forms a group around each busy body, and each pair that may collide.
    pub(super) fn begin(&mut self, store: &mut Store, broad: &Broad, length: f64, newcomers: bool) {
        self.reset(store.len());
        let near = parallel::gather(broad.pairs.len(), parallel::LIGHT, |index, near| {
            let [a, b] = broad.pairs[index];
            let [awake, other] = if store.modes[a as usize].is_awake() { [a, b] } else { [b, a] };
            if store.modes[awake as usize].is_awake() && broad.is_near(store, other, &broad.reach[awake as usize]) {
                let overlapping = newcomers && deepest_touch(store, [a, b], true).is_some();
                near.push((awake, other, overlapping, overlapping || may_collide(store, [a, b], length)));
            }
        });
        let mut seeds = parallel::gather(store.len(), 16 * parallel::LIGHT, |body, seeds| {
            if store.modes[body] == Mode::Busy {
                seeds.push(body as u32);
            }
        });
        for (awake, other, overlapping, live) in near {
            self.link(store, awake, other);
            if overlapping {
                store.modes[awake as usize] = Mode::Busy;
            }
            if live {
                seeds.push(awake);
            }
        }
        self.gather_around(store, &seeds);
    }

    fn reset(&mut self, count: usize) {
        self.first_links.resize(count, NONE);
        self.owners.resize(count, NONE);
        for body in self.touched.drain(..).chain(self.members.drain(..)) {
            (self.first_links[body as usize], self.owners[body as usize]) = (NONE, NONE);
        }
        self.links.clear();
        self.groups.clear();
        self.pending = 0;
    }

    fn link(&mut self, store: &Store, a: u32, b: u32) {
        for (from, to) in [(a, b), (b, a)].into_iter().filter(|link| store.modes[link.0 as usize].is_awake()) {
            let next = std::mem::replace(&mut self.first_links[from as usize], self.links.len() as u32);
            self.links.push((to, next));
            if next == NONE {
                self.touched.push(from);
            }
        }
    }

    fn linked<'a>(links: &'a [(u32, u32)], first: u32) -> impl Iterator<Item = u32> + 'a {
        std::iter::successors(links.get(first as usize), |link| links.get(link.1 as usize)).map(|link| link.0)
    }

    /// Makes a pending group of each connected part that holds a seed, and drops the groups that those swallow.
    fn gather_around(&mut self, store: &Store, seeds: &[u32]) {
        self.pending = self.groups.len();
        for &seed in seeds {
            let first = self.members.len();
            self.claim(seed);
            let mut next = first;
            while let Some(&body) = self.members.get(next) {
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
                self.groups.push(Entry { members: first..next, outcome: None });
            }
        }
    }

    fn claim(&mut self, body: u32) {
        let owner = self.owners[body as usize];
        if owner == NONE || (owner as usize) < self.pending {
            if let Some(swallowed) = self.groups.get_mut(owner as usize) {
                swallowed.outcome = None;
            }
            self.owners[body as usize] = self.groups.len() as u32;
            self.members.push(body);
        }
    }

    pub(super) fn bodies(&self) -> usize { self.members.len() }

pub(super) fn has_pending(&self) -> bool {
        self.pending < self.groups.len()
    }

    #[inline]
    pub(super) fn is_in_group(&self, body: usize) -> bool {
        self.owners[body] != NONE
    }

    pub(super) fn run_pending(&mut self, setting: &Setting) {
        let Self { first_links, links, members, groups, pending, .. } = self;
        let (groups, bodies) = (&mut groups[*pending..], members.len());
        let chunk = if bodies < 4 * parallel::HEAVY { bodies } else { groups.len().div_ceil(32) };
        parallel::chunks(groups, chunk, |_, groups| {
            let mut group = Group::new(setting);
            for entry in groups {
                let bodies = &members[entry.members.clone()];
                let near =
                    |&body: &u32| Self::linked(links, first_links[body as usize]).map(move |other| [body, other]);
                entry.outcome = Some(group.run(bodies, bodies.iter().flat_map(near)));
            }
        });
    }

    /// An impact may have thrown a body out of its reach, or woken one. Where that brings it near a body of another
    /// group or of none, they form a new pending group.
    pub(super) fn merge_those_that_met(&mut self, store: &mut Store, broad: &mut Broad) {
        let (mut strays, mut seeds) = (Vec::new(), Vec::new());
        for (number, entry) in self.groups.iter().enumerate().skip(self.pending) {
            for (body, ball) in entry.outcome.iter().flat_map(|outcome| &outcome.strays) {
                broad.widen(*body, ball);
                strays.push((*body, number as u32));
            }
        }
        for &(body, number) in &strays {
            if store.modes[body as usize] == Mode::Asleep {
                (store.modes[body as usize], self.owners[body as usize]) = (Mode::Busy, number);
                self.touched.push(body);
            } else if self.owners[body as usize] != number {
                // Two groups woke it. Linking it to the second makes sure that both are swallowed.
                self.link(store, body, self.members[self.groups[number as usize].members.start]);
                seeds.push(body);
            }
        }
        let near = parallel::gather(strays.len(), parallel::MEDIUM, |index, near| {
            let body = strays[index].0;
            broad.near(store, &broad.reach[body as usize], |other| {
                near.extend((other != body).then_some((body, other)))
            });
        });
        for (body, other) in near {
            self.link(store, body, other);
            if store.modes[other as usize].is_awake() && self.owners[other as usize] != self.owners[body as usize] {
                seeds.push(body);
            }
        }
        self.gather_around(store, &seeds);
    }

    /// The outcomes, ordered by their first bodies, or the first failure.
    pub(super) fn finish(&mut self) -> Result<Vec<Outcome>, StepError> {
        self.groups.retain(|entry| entry.outcome.is_some());
        self.groups.sort_by_cached_key(|entry| self.members[entry.members.start]);
        let outcomes = self.groups.drain(..).filter_map(|entry| entry.outcome);
        outcomes.map(|mut outcome| outcome.failure.take().map_or(Ok(outcome), |failure| Err(*failure))).collect()
    }
}

/// False only for two free bodies whose bounding balls are sure to miss.
#[inline]
fn may_collide(store: &Store, pair: [u32; 2], length: f64) -> bool {
    let [a, b] = pair.map(|body| body as usize);
    let (form_a, form_b) = (&store.forms[a], &store.forms[b]);
    if (store.modes[a], store.modes[b]) != (Mode::Free, Mode::Free) {
        return true;
    }
    let (a, b) = (&store.states[a], &store.states[b]);
    let (offset, distance) =
        (b.centre - a.centre, form_a.radius + form_b.radius + tolerance::margin(form_a, a.centre.amax()));
    offset.norm_squared() <= distance * distance
        || time_to_meet(offset, b.velocity - a.velocity, distance).is_some_and(|time| time <= length)
}
