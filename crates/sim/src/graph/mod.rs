//! The constraint graph: the contacts and joints that last from step to step, and the islands that sleep.
//!
//! An *island* is a set of dynamic bodies that lasting contacts and joints connect. Static and kinematic bodies connect
//! nothing. An island sleeps and wakes as a whole.

mod islands;

use std::collections::BTreeSet;

use carom_dynamics::Wrench;
use carom_dynamics::constraint::ContactPoint;
use carom_geom::Vec3;
pub(crate) use islands::Islands;
use smallvec::SmallVec;

use crate::bodies::{Mode, Store};
use crate::joints::{JointSet, NO_BODY};
use crate::periodic::Image;
use crate::space::Pair;

const AWAKE: u32 = u32::MAX;

/// The lasting contacts of one pair. It is kept by the pair's first dynamic body.
#[derive(Clone, Debug)]
pub(crate) struct Edge {
    pub other: u32,
    /// The image of the pair's second body, less [`Store::crossings`].
    pub image: Image,
    pub points: Vec<ContactPoint>,
}

/// Those that one body keeps. A body that lies on the ground has just one.
pub(crate) type Edges = SmallVec<[Edge; 1]>;

impl Edge {
    /// The force on the other body, with its moment about the world's origin.
    pub(crate) fn force_on_other(&self, keeper: u32) -> Wrench {
        total_force(&self.points, Vec3::zeros()) * if keeper < self.other { 1.0 } else { -1.0 }
    }
}

/// The force of these points on their pair's second body, with its moment about `origin`.
pub(crate) fn total_force(points: &[ContactPoint], origin: Vec3) -> Wrench {
    points.iter().fold(Wrench::default(), |total, point| total + point.force.shifted(point.position - origin))
}

#[derive(Clone, Debug, Default)]
struct Sleeping {
    bodies: Vec<u32>,
    /// The world's time when it fell asleep.
    since: f64,
}

#[derive(Clone, Debug, Default)]
pub(crate) struct Graph {
    /// The edges that each body keeps, sorted by the other body.
    pub edges: Vec<Edges>,
    pub joints: JointSet,
    /// Each dynamic body that touches a sensor, and that sensor.
    pub sensed: BTreeSet<[u32; 2]>,
    /// Each body's place in `sleeping`, and the places there that are free.
    island_of: Vec<u32>,
    sleeping: Vec<Sleeping>,
    free: Vec<u32>,
}

impl Graph {
    pub(crate) fn add_body(&mut self) {
        self.edges.push(Edges::new());
        self.island_of.push(AWAKE);
    }

    /// A pair's lasting contacts, with an image of its second body.
    #[inline]
    pub(crate) fn points(&self, store: &Store, pair: Pair, image: Image) -> &[ContactPoint] {
        let image = image - store.crossings(pair.bodies());
        let [a, b] = pair.bodies();
        let [keeper, other] = if store.modes[a as usize].is_dynamic() { [a, b] } else { [b, a] };
        self.edges[keeper as usize]
            .iter()
            .find(|edge| edge.other == other && edge.image == image)
            .map_or(&[], |edge| &edge.points)
    }

    /// Whether anything happens when two bodies meet.
    #[inline]
    pub(crate) fn may_meet(&self, store: &Store, pair: Pair) -> bool {
        !store.avoid(pair.bodies()) && self.joints.muting(pair).next().is_none()
    }

    /// Whether they collide then.
    pub(crate) fn may_touch(&self, store: &Store, pair: Pair) -> bool {
        self.may_meet(store, pair) && !pair.bodies().into_iter().any(|body| store.is_sensor(body))
    }

    /// The bodies at the other ends of a body's joints.
    pub(crate) fn joined_to(&self, body: u32) -> impl Iterator<Item = u32> {
        self.joints.of_body(body).flat_map(|it| it.1.ends).filter(move |&other| other != body && other != NO_BODY)
    }

    /// Forgets the contacts between two bodies, of which neither sleeps.
    pub(crate) fn part(&mut self, a: u32, b: u32) {
        [(a, b), (b, a)]
            .into_iter()
            .for_each(|(keeper, other)| self.edges[keeper as usize].retain(|edge| edge.other != other));
    }

    /// When a body fell asleep, if it sleeps.
    pub(crate) fn asleep_since(&self, body: u32) -> Option<f64> {
        self.sleeping.get(self.island_of[body as usize] as usize).map(|island| island.since)
    }

    /// Notes that these bodies, which are sorted and make up whole islands, have slept since the times given.
    pub(crate) fn put_to_sleep(&mut self, bodies: &[u32], since: impl Fn(u32) -> f64) {
        let place = |body: u32| bodies.binary_search(&body).ok().map(|place| place as u32);
        let joins = (0..).zip(bodies).flat_map(|(own, &body)| {
            let others = self.edges[body as usize].iter().map(|edge| edge.other);
            others
                .chain(self.joints.mechanism(body).map(|it| it.bodies[0]))
                .filter_map(move |other| Some([own, place(other)?]))
        });
        let mut islands = Islands::default();
        islands.find(bodies.len(), joins);
        for members in islands.iter() {
            let number = self.free.pop().unwrap_or_else(|| {
                self.sleeping.push(Sleeping::default());
                self.sleeping.len() as u32 - 1
            });
            let members: Vec<_> = members.map(|member| bodies[member as usize]).collect();
            members.iter().for_each(|&body| self.island_of[body as usize] = number);
            self.sleeping[number as usize] = Sleeping { since: since(members[0]), bodies: members };
        }
    }

    /// Makes a dynamic body busy, and wakes its island if that sleeps. `react` is told the impulse that the island has
    /// given each static or kinematic body in its sleep.
    pub(crate) fn wake(&mut self, store: &mut Store, body: u32, mut react: impl FnMut(u32, Wrench)) {
        if !store.modes[body as usize].is_dynamic() {
            return;
        }
        store.modes[body as usize] = Mode::Busy;
        let number = self.island_of[body as usize];
        let Some(island) = self.sleeping.get(number as usize) else { return };
        island.bodies.iter().for_each(|&body| self.impulses_in_sleep(store, body, &mut react));
        for body in std::mem::take(&mut self.sleeping[number as usize].bodies) {
            (store.modes[body as usize], self.island_of[body as usize]) = (Mode::Busy, AWAKE);
        }
        self.free.push(number);
    }

    /// Visits the impulse that a body has given each static or kinematic one since it fell asleep.
    pub(crate) fn impulses_in_sleep(&self, store: &Store, body: u32, mut visit: impl FnMut(u32, Wrench)) {
        let Some(since) = self.asleep_since(body) else { return };
        self.joints
            .loads_on_supports(store, body, |support, force| visit(support, force * (store.clock.time() - since)));
        for edge in self.edges[body as usize].iter().filter(|edge| !store.modes[edge.other as usize].is_dynamic()) {
            visit(edge.other, edge.force_on_other(body) * (store.clock.time() - since));
        }
    }

    /// The lowest body of a sleeping body's island, which names that island whatever its history.
    pub(crate) fn first_of_island(&self, body: u32) -> u32 {
        self.sleeping.get(self.island_of[body as usize] as usize).map_or(body, |island| island.bodies[0])
    }

    /// The bodies that have a lasting contact with this one. This looks at every edge.
    pub(crate) fn neighbours(&self, body: u32) -> Vec<u32> {
        let keepers = (0..).zip(&self.edges).filter(|(_, edges)| edges.iter().any(|edge| edge.other == body));
        keepers.map(|(keeper, _)| keeper).chain(self.edges[body as usize].iter().map(|edge| edge.other)).collect()
    }

    /// Forgets the contacts between a body and these neighbours, all of which must be awake.
    pub(crate) fn detach(&mut self, body: u32, neighbours: &[u32]) {
        self.edges[body as usize].clear();
        neighbours.iter().for_each(|&other| self.edges[other as usize].retain(|edge| edge.other != body));
    }
}
