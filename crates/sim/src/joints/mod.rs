//! The joints of a world, and the *mechanisms* that they make: sets of dynamic bodies that joints connect.

mod build;
mod description;
mod loops;
mod view;

use std::collections::{BTreeMap, BTreeSet};
use std::sync::Arc;

use carom_dynamics::joint::{self, JointKind, JointState, Placed, WORLD};
use carom_dynamics::{Shifted, Wrench};
use carom_geom::Vec3;
use carom_geom::toi::MotionSample;
pub use description::Joint;
use serde::{Deserialize, Serialize};
use smallvec::SmallVec;
pub use view::{JointId, JointRef};

use crate::bodies::{Mode, Store, sample};
use crate::narrow_phase::overlaps;
use crate::partition::Partition;
use crate::periodic::Image;
use crate::space::{Encounter, Pair};
use crate::tolerance::Tolerance;

/// Stands for the world at the end of a joint.
pub(crate) const NO_BODY: u32 = u32::MAX;

#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
pub(crate) enum Status {
    Whole,
    Broken,
    Removed,
}

#[derive(Clone, Debug, Serialize, Deserialize)]
#[serde(deny_unknown_fields)]
pub(crate) struct Entry {
    pub name: Arc<str>,
    /// Two bodies, or a gear's two joints, which come before it.
    pub ends: [u32; 2],
    /// The periodic image of its second body that it holds, less [`Store::crossings`].
    pub image: Image,
    pub joint: Arc<joint::Joint>,
    /// After the joint has ended, this turns true as soon as its bodies are clear of each other.
    pub collides: bool,
    pub state: JointState,
    pub status: Status,
}

impl Entry {
    pub(crate) fn is_gear(&self) -> bool {
        self.joint.kind == JointKind::Gear
    }

    pub(crate) fn mutes(&self) -> bool {
        !self.collides && !self.is_gear() && self.ends[0] != NO_BODY
    }

    /// From its second body to the periodic image of it that it holds.
    pub(crate) fn shift(&self, store: &Store) -> Vec3 {
        if self.is_gear() { Vec3::zeros() } else { store.space.shift(self.image + store.crossings(self.ends)) }
    }

    /// Its two bodies as it holds them.
    fn motions(&self, store: &Store) -> [MotionSample; 2] {
        [end_of(store, self.ends[0]), *end_of(store, self.ends[1]).image(self.shift(store))]
    }

    /// The rows of any joint but a gear, as the bodies stand.
    pub(crate) fn place(&self, store: &Store) -> Placed {
        let mut placed = Placed::default();
        self.joint.place(self.motions(store).each_ref(), self.state.position, &mut placed);
        placed
    }

    /// The energy in its spring.
    pub(crate) fn energy(&self, store: &Store) -> f64 {
        let is_sprung = self.status == Status::Whole && self.joint.drive.stiffness > 0.0;
        if is_sprung { self.joint.energy(self.motions(store).each_ref(), self.state.position) } else { 0.0 }
    }
}

fn end_of(store: &Store, body: u32) -> MotionSample {
    store
        .states
        .get(body as usize)
        .map_or(WORLD, |state| joint::end_of(state, &store.properties[body as usize].inertia))
}

/// Where a search goes on from one of a mechanism's bodies. Each leads to the first, and the first to all, so a search
/// takes in the whole of it in linear time.
#[inline]
pub(crate) fn next_joined(bodies: &[u32], body: u32) -> &[u32] {
    if bodies.first() == Some(&body) { bodies } else { &bodies[..bodies.len().min(1)] }
}

/// Dynamic bodies that joints connect, and those joints. Both are sorted.
#[derive(Clone, Debug, Default)]
pub(crate) struct Mechanism {
    pub bodies: Vec<u32>,
    pub joints: Vec<u32>,
    /// Those of them that close loops, or connect one loop to another.
    pub looped: Vec<u32>,
}

#[derive(Clone, Debug, Default)]
pub(crate) struct JointSet {
    /// Every joint that was ever added.
    pub all: Vec<Entry>,
    pub by_name: BTreeMap<Arc<str>, u32>,
    /// Each whole joint after each of its bodies.
    held: BTreeSet<(u32, u32)>,
    /// For each body, the others that a joint keeps it from colliding with, each before that joint.
    muted: Vec<SmallVec<[[u32; 2]; 2]>>,
    /// The joints that have ended, but still keep their bodies from colliding.
    parting: BTreeSet<u32>,
    /// They are out of date from a change until [`Self::refresh`].
    mechanisms: Vec<Mechanism>,
    mechanism_of: Vec<u32>,
    has_changed: bool,
}

impl JointSet {
    pub(crate) fn push(&mut self, entry: Entry) -> u32 {
        let index = self.all.len() as u32;
        if entry.status != Status::Removed {
            self.by_name.insert(entry.name.clone(), index);
        }
        if entry.status == Status::Whole && !entry.is_gear() {
            self.held.extend(entry.ends.into_iter().filter(|&body| body != NO_BODY).map(|body| (body, index)));
        }
        if entry.mutes() {
            let [a, b] = entry.ends;
            self.muted.resize_with(self.muted.len().max(a.max(b) as usize + 1), SmallVec::new);
            [[a, b], [b, a]].into_iter().for_each(|[body, other]| self.muted[body as usize].push([other, index]));
            self.parting.extend((entry.status != Status::Whole).then_some(index));
        }
        self.all.push(entry);
        self.has_changed = true;
        index
    }

    /// Breaks or removes one joint.
    pub(crate) fn retire(&mut self, index: u32, status: Status) {
        let entry = &mut self.all[index as usize];
        (entry.status, entry.state.loads, self.has_changed) = (status, Default::default(), true);
        entry.ends.into_iter().for_each(|body| _ = self.held.remove(&(body, index)));
        self.parting.extend(entry.mutes().then_some(index));
        if status == Status::Removed {
            self.by_name.remove(&entry.name);
        }
    }

    /// Lets the bodies of each joint that has ended collide again, once they are clear of each other.
    pub(crate) fn free_those_that_are_clear(&mut self, store: &Store) {
        self.parting.retain(|&index| {
            let entry = &mut self.all[index as usize];
            let (ends, properties) =
                (entry.ends.map(|it| it as usize), entry.ends.map(|it| &*store.properties[it as usize]));
            let [a, b] = [0, 1].map(|side| sample(properties[side], &store.states[ends[side]]));
            let (tolerance, b) =
                (Tolerance::of(&store.accuracy, properties, [a.centre, b.centre]), b.image(entry.shift(store)));
            entry.collides = ends.iter().any(|&it| store.modes[it] == Mode::Removed)
                || !overlaps(&Encounter { properties, motions: [&a, &b] }, &tolerance);
            if entry.collides {
                ends.into_iter().for_each(|body| self.muted[body].retain(|it| it[1] != index));
            }
            !entry.collides
        });
    }

    /// The whole joints of a body, gears apart.
    pub(crate) fn of_body(&self, body: u32) -> impl Iterator<Item = (u32, &Entry)> {
        self.held.range((body, 0)..=(body, u32::MAX)).map(|it| (it.1, &self.all[it.1 as usize]))
    }

    /// The joints that keep a pair from colliding.
    #[inline]
    pub(crate) fn muting(&self, pair: Pair) -> impl Iterator<Item = u32> {
        let ([a, b], of) = (pair.bodies(), |body: u32| self.muted.get(body as usize).map_or(&[][..], |it| it));
        // A hub may have thousands.
        let (shorter, other) = if of(a).len() <= of(b).len() { (of(a), b) } else { (of(b), a) };
        shorter.iter().filter(move |it| it[0] == other).map(|it| it[1])
    }

    /// The bodies that a joint acts on, the world apart.
    pub(crate) fn bodies(&self, index: u32) -> impl Iterator<Item = u32> {
        let entry = &self.all[index as usize];
        let joints = if entry.is_gear() { entry.ends.map(Some) } else { [Some(index), None] };
        joints.into_iter().flatten().flat_map(|it| self.all[it as usize].ends).filter(|&body| body != NO_BODY)
    }

    /// Brings the mechanisms up to date.
    pub(crate) fn refresh(&mut self, store: &Store) {
        if !std::mem::take(&mut self.has_changed) {
            return;
        }
        let (mut sets, mut mechanisms, mut places) =
            (Partition::default(), Vec::<Mechanism>::new(), vec![NO_BODY; store.len()]);
        sets.reset(store.len());
        let dynamic = |index: u32| self.bodies(index).filter(|&body| store.modes[body as usize].is_dynamic());
        let whole = || (0..self.all.len() as u32).filter(|&it| self.all[it as usize].status == Status::Whole);
        whole().for_each(|index| dynamic(index).zip(dynamic(index).skip(1)).for_each(|(a, b)| sets.join(a, b)));
        for body in whole().flat_map(dynamic).collect::<BTreeSet<_>>() {
            if sets.root(body) == body {
                places[body as usize] = mechanisms.len() as u32;
                mechanisms.push(Mechanism::default());
            }
            places[body as usize] = places[sets.root(body) as usize];
            mechanisms[places[body as usize] as usize].bodies.push(body);
        }
        let place_of = |index: u32| dynamic(index).next().map(|body| places[body as usize] as usize);
        whole().for_each(|index| place_of(index).into_iter().for_each(|place| mechanisms[place].joints.push(index)));
        for mechanism in &mut mechanisms {
            mechanism.looped = self.looped(mechanism);
        }
        (self.mechanisms, self.mechanism_of) = (mechanisms, places);
    }

    /// See [`Mechanism::looped`]. All that is not dynamic counts as one more body.
    fn looped(&self, Mechanism { bodies, joints, .. }: &Mechanism) -> Vec<u32> {
        let locks = |&index: &u32| {
            !matches!(self.all[index as usize].joint.kind, JointKind::Gear | JointKind::Spring | JointKind::Rope)
        };
        let node = |body: u32| bodies.binary_search(&body).unwrap_or(bodies.len()) as u32;
        let locking = || joints.iter().copied().filter(locks);
        let edges: Vec<_> = locking().map(|index| self.all[index as usize].ends.map(node)).collect();
        locking().zip(loops::in_loops(bodies.len() + 1, &edges)).filter(|it| it.1).map(|it| it.0).collect()
    }

    /// The mechanism that a body is in, if any.
    #[inline]
    pub(crate) fn mechanism(&self, body: u32) -> Option<&Mechanism> {
        self.mechanisms.get(*self.mechanism_of.get(body as usize)? as usize)
    }

    /// A joint's coordinate and the rate of that, in its own units. A gear has those of its second joint.
    pub(crate) fn coordinate(&self, store: &Store, index: u32) -> [f64; 2] {
        let entry = &self.all[index as usize];
        if entry.is_gear() {
            return self.coordinate(store, entry.ends[1]);
        }
        let placed = entry.place(store);
        match entry.joint.kind {
            JointKind::Rod => [placed.locked()[0].gap + entry.joint.drive.target, placed.locked()[0].speed],
            _ => [placed.coordinate.gap, placed.coordinate.speed].map(|it| it / entry.joint.unit()),
        }
    }

    fn position(&self, store: &Store, index: u32) -> f64 {
        self.coordinate(store, index)[0]
    }

    /// Visits the force of a body's joints on each static or kinematic body, with its moment about the world's origin.
    pub(crate) fn loads_on_supports(&self, store: &Store, body: u32, mut visit: impl FnMut(u32, Wrench)) {
        for (_, entry) in self.of_body(body) {
            let is_support = |&(other, _): &(u32, f64)| other != NO_BODY && !store.modes[other as usize].is_dynamic();
            for (support, sign) in entry.ends.into_iter().zip([-1.0, 1.0]).filter(is_support) {
                let placed = entry.place(store);
                visit(support, placed.wrench(&entry.state.loads).shifted(placed.origin) * sign);
            }
        }
    }
}
