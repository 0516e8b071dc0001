//! A group's bodies and pairs: taking them from the world, moving their clocks, and handing them back.

use arrayvec::ArrayVec;
use carom_dynamics::{State, Surface, Wrench};
use carom_geom::Vec3;
use carom_geom::toi::Moving;

use smallvec::SmallVec;

use super::book::Stance;
use super::support::note_seam;
use super::{End, Group, Outcome};
use crate::broad::Ball;
use crate::flight::Flight;
use crate::ledger::Tally;
use crate::store::{Hold, Mode};
use crate::tolerance::Tolerance;
use crate::touch::Meeting;

pub(crate) const NONE: u32 = u32::MAX;

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) enum Role {
    Awake,
    Asleep,
    /// Static or kinematic.
    Fixed,
}

pub(crate) struct Member<'a> {
    pub body: u32,
    pub role: Role,
    /// It has been awake in this slice, so the group hands back its state.
    owned: bool,
    stray: bool,
    /// Counts its paths, to tell stale events.
    pub(super) version: u32,
    /// Its index in the cluster or solver at hand, or [`NONE`].
    pub slot: u32,
    first_pair: u32,
    pub flight: Flight<'a>,
    reach: Ball,
    pub load: Wrench,
    /// An impulse that it takes at the end of its path, if held forces were cut short.
    pub(super) owed: Wrench,
    /// The normals, pointing at it, along which it is supported.
    pub(super) seams: ArrayVec<Vec3, 4>,
    /// When it was last reviewed, and how often at that instant.
    pub(super) reviewed: (f64, u32),
}

impl Member<'_> {
    /// At the start of its path.
    #[inline]
    pub(crate) fn state(&self) -> &State {
        &self.flight.path.state
    }

    /// Its acceleration in free flight.
    #[inline]
    pub(crate) fn falling(&self, gravity: Vec3) -> Vec3 {
        gravity + self.load.linear * self.flight.form.inertia.inverse_mass()
    }

    /// Moves it along its path to `time`, and books what gravity and its load did meanwhile.
    #[inline]
    pub(crate) fn advance(&mut self, time: f64, gravity: Vec3, tally: &mut Tally) {
        let (path, inertia) = (&self.flight.path, &self.flight.form.inertia);
        if time == path.start {
            return;
        }
        tally.follow(&self.flight, time, gravity, self.load);
        let mut state = path.at(time);
        state.strike(inertia, std::mem::take(&mut self.owed));
        self.flight.pause(time, state);
    }

    /// Puts it to sleep where it is.
    pub(crate) fn lull(&mut self, span: [f64; 2]) {
        let zero = Vec3::zeros();
        let state = State { velocity: zero, spin: zero, ..*self.state() };
        (self.role, self.flight) = (Role::Asleep, Flight::launch(self.flight.form, span, state, zero, zero));
    }
}

/// Most pairs that touch do so at one point.
pub(crate) type Holds = SmallVec<[Hold; 1]>;

/// Two bodies that are near each other.
pub(crate) struct Pair {
    /// In the order that they were added to the world.
    pub members: [u32; 2],
    /// The next pair of each.
    next: [u32; 2],
    pub tolerance: Tolerance,
    pub holds: Holds,
    /// One for each hold. Empty once their work has been booked.
    pub(super) stances: SmallVec<[Stance; 1]>,
    /// Counts its predictions, to tell stale events.
    pub(super) version: u32,
    /// The last pass that saw it.
    pub(super) seen: u32,
    /// How many impacts it has had, and when the first was.
    pub(super) hits: (u32, f64),
}

impl<'a> Group<'a> {
    pub(super) fn load(&mut self, bodies: &[u32], near: impl Iterator<Item = [u32; 2]>) {
        self.now = 0.0;
        self.members.clear();
        self.pairs.clear();
        self.places.clear();
        self.strays.clear();
        self.queue.clear();
        self.cluster.members.clear();
        self.members.reserve(bodies.len() + bodies.len() / 8);
        for &body in bodies {
            self.place_of(body);
        }
        let mut sorted = std::mem::take(&mut self.near);
        sorted.clear();
        sorted.extend(near.map(|[a, b]| [a.min(b), a.max(b)]));
        sorted.sort_unstable();
        sorted.dedup();
        self.pairs.reserve(sorted.len() + sorted.len() / 2);
        for pair in &sorted {
            let members = pair.map(|body| self.place_of(body));
            self.add_pair(members);
        }
        self.near = sorted;
    }

    /// A body's place among the members, which it joins if it must.
    fn place_of(&mut self, body: u32) -> u32 {
        let at = match self.places.binary_search_by_key(&body, |entry| entry.0) {
            Ok(found) => return self.places[found].1,
            Err(at) => at,
        };
        let (store, span, index) = (self.setting.store, [0.0, self.setting.length], body as usize);
        let (form, state, zero) = (&*store.forms[index], store.states[index], Vec3::zeros());
        let load = store.loads.get(&body).copied().unwrap_or_default();
        let (role, flight) = match store.modes[index] {
            Mode::Free => (Role::Awake, Flight::launch(form, span, state, store.gravity, zero)),
            Mode::Busy => {
                let falling = store.gravity + load.linear * form.inertia.inverse_mass();
                (Role::Awake, Flight::launch(form, [0.0; 2], state, falling, load.angular))
            }
            Mode::Asleep => (Role::Asleep, Flight::launch(form, span, state, zero, zero)),
            _ => (Role::Fixed, Flight::new(form, store.driven_path(body, span[1]))),
        };
        self.places.insert(at, (body, self.members.len() as u32));
        self.members.push(Member {
            body,
            role,
            owned: role == Role::Awake,
            stray: false,
            version: 0,
            slot: NONE,
            first_pair: NONE,
            flight,
            reach: self.setting.broad.reach[index],
            load,
            owed: Wrench::default(),
            seams: ArrayVec::new(),
            reviewed: (0.0, 0),
        });
        self.members.len() as u32 - 1
    }

    fn add_pair(&mut self, members: [u32; 2]) {
        let [a, b] = members.map(|member| &self.members[member as usize]);
        let [keeper, other] = self.setting.store.keeper([a.body, b.body]);
        let kept = self.setting.store.holds[keeper as usize].iter().filter(|hold| hold.0 == other);
        let distance = a.state().centre.amax().max(b.state().centre.amax());
        self.pairs.push(Pair {
            members,
            next: [a.first_pair, b.first_pair],
            tolerance: Tolerance::of(a.flight.form, b.flight.form, distance),
            holds: kept.map(|hold| hold.1).collect(),
            stances: SmallVec::new(),
            version: 0,
            seen: 0,
            hits: (0, 0.0),
        });
        self.pairs[self.pairs.len() - 1]
            .holds
            .iter()
            .for_each(|hold| note_seam(&mut self.members, members, hold.normal));
        for member in members {
            self.members[member as usize].first_pair = self.pairs.len() as u32 - 1;
        }
    }

    /// Calls `visit` with each of a member's present pairs, and the other member in it.
    #[inline]
    pub(crate) fn for_pairs_of(&mut self, member: u32, mut visit: impl FnMut(&mut Self, u32, u32)) {
        let mut index = self.members[member as usize].first_pair;
        while let Some(pair) = self.pairs.get(index as usize) {
            let side = usize::from(pair.members[1] == member);
            let (other, next) = (pair.members[1 - side], pair.next[side]);
            visit(self, index, other);
            index = next;
        }
    }

    #[inline]
    pub(crate) fn members_of(&self, pair: u32) -> [&Member<'a>; 2] {
        self.pairs[pair as usize].members.map(|member| &self.members[member as usize])
    }

    #[inline]
    pub(crate) fn meeting(&self, pair: u32) -> Meeting<'a> {
        let [a, b] = self.members_of(pair);
        Meeting { forms: [a.flight.form, b.flight.form], moments: [a.flight.at(self.now), b.flight.at(self.now)] }
    }

    #[inline]
    pub(crate) fn surface(&self, pair: u32, pieces: [u32; 2]) -> Surface {
        let [a, b] = self.members_of(pair);
        self.setting.store.rules.surface(a.flight.form.material_of(pieces[0]), b.flight.form.material_of(pieces[1]))
    }

    /// Wakes a member, and brings in the bodies around it.
    pub(crate) fn wake(&mut self, member: u32) {
        let it = &mut self.members[member as usize];
        let known = std::mem::replace(&mut it.owned, true);
        it.role = Role::Awake;
        it.flight.pause(self.now, *it.state());
        if !known {
            self.stray(member);
        }
    }

    /// Makes sure that a member has a pair with every body of the group, and every sleeping or fixed one, that is
    /// near `ball`. Other groups are checked for when this one has finished.
    #[inline]
    pub(crate) fn reach_for(&mut self, member: u32, ball: &Ball) {
        let it = &mut self.members[member as usize];
        if let Some(reach) = it.reach.widened(ball, it.flight.form.radius) {
            it.reach = reach;
            self.stray(member);
        }
    }

    fn stray(&mut self, member: u32) {
        let (store, it) = (self.setting.store, &mut self.members[member as usize]);
        let (body, reach) = (it.body, it.reach);
        if !std::mem::replace(&mut it.stray, true) {
            self.strays.push(member);
        }
        let mut found = std::mem::take(&mut self.near);
        found.clear();
        self.setting.broad.near(store, &reach, |other| {
            if !store.modes[other as usize].is_awake()
                || self.places.binary_search_by_key(&other, |entry| entry.0).is_ok()
            {
                found.push([other, 1]);
            }
        });
        let strays = self.strays.iter().map(|&other| &self.members[other as usize]);
        found.extend(strays.filter(|other| other.reach.meets(&reach)).map(|other| [other.body, 1]));
        // A zero marks a body that needs no new pair, and sorts before that body's other entries.
        found.push([body, 0]);
        self.for_pairs_of(member, |group, _, other| found.push([group.members[other as usize].body, 0]));
        found.sort_unstable();
        found.dedup_by_key(|entry| entry[0]);
        for &[other, _] in found.iter().filter(|entry| entry[1] == 1) {
            let place = self.place_of(other);
            self.add_pair(if body < other { [member, place] } else { [place, member] });
        }
        self.near = found;
    }

    /// Moves an awake member's clock to `time` and leaves it with no path ahead. Books what acted on it meanwhile.
    pub(crate) fn advance(&mut self, member: u32, time: f64) {
        self.for_pairs_of(member, |group, pair, _| group.book_holds(pair, time));
        self.members[member as usize].advance(time, self.setting.store.gravity, &mut self.journal.tally);
    }

    pub(super) fn advance_all(&mut self, time: f64) {
        for member in 0..self.members.len() {
            self.members[member].slot = NONE;
            if self.members[member].role == Role::Awake {
                self.advance(member as u32, time.min(self.members[member].flight.path.end));
            }
        }
    }

    pub(super) fn unload(&mut self) -> Outcome {
        let mut bodies = SmallVec::with_capacity(self.members.iter().filter(|it| it.owned).count());
        for member in 0..self.members.len() as u32 {
            let it = &self.members[member as usize];
            if !it.owned {
                continue;
            }
            let (body, state, role, loaded) = (it.body, *it.state(), it.role, it.load != Wrench::default());
            let (mut holds, mut held) = (SmallVec::<[_; 1]>::new(), false);
            self.for_pairs_of(member, |group, pair, other| {
                let (pair, other) = (&group.pairs[pair as usize], &group.members[other as usize]);
                held |= !pair.holds.is_empty();
                if other.role == Role::Fixed || body < other.body {
                    holds.extend(pair.holds.iter().map(|hold| (other.body, *hold)));
                }
            });
            holds.sort_by_key(|hold| hold.0);
            let mode = match role {
                Role::Asleep => Mode::Asleep,
                _ if held || loaded => Mode::Busy,
                _ => Mode::Free,
            };
            bodies.push(End { body, state, mode, crowded: 0, holds });
        }
        let strays = self.strays.iter().map(|&member| &self.members[member as usize]).map(|it| (it.body, it.reach));
        Outcome { bodies, strays: strays.collect(), journal: std::mem::take(&mut self.journal), failure: None }
    }
}
