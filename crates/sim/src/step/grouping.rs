//! Sorting the awake bodies into groups that cannot meet within a slice, and merging groups that do after all.

use std::ops::Range;

use super::appraise::appraise;
use super::rollers::Rollers;
use super::{foresight, parallel};
use crate::StepError;
use crate::broad::Broad;
use crate::group::{Group, Outcome, Setting};
use crate::store::{Mode, Store};

const NONE: u32 = u32::MAX;
/// Groups are shared out in this many batches, so that no thread waits long for the last.
const BATCHES: usize = 128;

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
    /// A rolling ball has no link to its plane, since most never need one.
    pub rollers: Rollers,
}

impl Grouping {
    /// Forms a group around each busy body that does not just roll, and each pair that may collide.
    pub(super) fn begin(&mut self, store: &mut Store, broad: &Broad, length: f64, newcomers: bool) {
        self.reset(store.len());
        let mut seeds = parallel::gather(store.len(), 16 * parallel::LIGHT, |body, seeds| {
            if store.modes[body] == Mode::Busy {
                seeds.push(body as u32);
            }
        });
        self.rollers.plan(store, broad, length, &mut seeds);
        let near = parallel::gather(broad.pairs.len(), parallel::LIGHT / 4, |index, near| {
            let [a, b] = broad.pairs[index];
            if self.rollers.is_track([a, b]) {
                return;
            }
            let modes = [store.modes[a as usize], store.modes[b as usize]];
            let ([awake, other], other_mode) =
                if modes[0].is_awake() { ([a, b], modes[1]) } else { ([b, a], modes[0]) };
            let reach = &broad.reach[awake as usize];
            let is_near = if other_mode.is_dynamic() {
                reach.meets(&broad.reach[other as usize])
            } else {
                broad.is_near(store, other, reach)
            };
            if is_near && store.modes[awake as usize].is_awake() {
                near.push(appraise(store, &self.rollers, [awake, other], length, newcomers));
            }
        });
        let mut sleepers = Vec::new();
        for (awake, other, overlapping, live) in near {
            self.link(store, awake, other);
            if store.modes[other as usize] == Mode::Asleep {
                sleepers.push([other, awake]);
            }
            if overlapping {
                store.modes[awake as usize] = Mode::Busy;
            }
            if live {
                seeds.push(awake);
            }
        }
        foresight::across_sleepers(store, sleepers).into_iter().for_each(|[a, b]| self.link(store, a, b));
        self.gather_around(store, &seeds);
        self.widen_throngs(store, broad, length);
    }

    fn widen_throngs(&mut self, store: &Store, broad: &Broad, length: f64) {
        let groups = self.groups.iter().map(|entry| &self.members[entry.members.clone()]);
        let links = foresight::within_a_throw(store, broad, length, groups, &self.owners);
        if links.is_empty() {
            return;
        }
        links.into_iter().for_each(|[a, b]| self.link(store, a, b));
        // Groups that have not run yet must stay pending, so all are formed anew.
        let seeds: Vec<_> = self.groups.drain(..).map(|entry| self.members[entry.members.start]).collect();
        self.members.drain(..).for_each(|body| self.owners[body as usize] = NONE);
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

    fn linked<'a>(links: &'a [(u32, u32)], first: u32) -> impl Iterator<Item = u32> + Clone + 'a {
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

    pub(super) fn bodies(&self) -> usize {
        self.members.len()
    }

    pub(super) fn has_pending(&self) -> bool {
        self.pending < self.groups.len()
    }

    #[inline]
    pub(super) fn is_in_group(&self, body: usize) -> bool {
        self.owners[body] != NONE
    }

    pub(super) fn run_pending(&mut self, setting: &Setting) {
        let Self { first_links, links, members, groups, pending, rollers, .. } = self;
        let (groups, bodies) = (&mut groups[*pending..], members.len());
        let batches = if bodies < 4 * parallel::HEAVY { 1 } else { BATCHES };
        let run = |group: &mut Group, entry: &mut Entry| {
            let bodies = &members[entry.members.clone()];
            let near = |&body: &u32| {
                let plane = rollers.of(body).map(|roll| roll.plane);
                Self::linked(links, first_links[body as usize]).chain(plane).map(move |other| [body, other])
            };
            entry.outcome = Some(group.run(bodies, bodies.iter().flat_map(near)));
        };
        // Every event costs as much as its cluster, and a larger group has more of them.
        parallel::share(groups, batches, |entry| entry.members.len().pow(2), || Group::new(setting), run);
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

    /// Ordered by their first bodies.
    pub(super) fn outcomes(&self) -> impl Iterator<Item = &Outcome> {
        let standing = (0u32..).zip(&self.groups).filter(|(_, entry)| entry.outcome.is_some());
        let mut order: Vec<_> = standing.map(|(number, entry)| (self.members[entry.members.start], number)).collect();
        order.sort_unstable();
        order.into_iter().filter_map(|(_, number)| self.groups[number as usize].outcome.as_ref())
    }

    pub(super) fn first_failure(&self) -> Option<StepError> {
        let failures = self
            .groups
            .iter()
            .filter_map(|entry| Some((self.members[entry.members.start], entry.outcome.as_ref()?.failure.as_deref()?)));
        failures.min_by_key(|failure| failure.0).map(|failure| failure.1.clone())
    }
}
