//! Taking a group's bodies and pairs from the world, and handing them back.

use arrayvec::ArrayVec;
use carom_dynamics::Wrench;
use carom_geom::Vec3;
use smallvec::SmallVec;

use super::support::note_seam;
use super::{End, Group, Member, NONE, Outcome, Pair, Role};
use crate::flight::Flight;
use crate::store::Mode;
use crate::tolerance::Tolerance;

impl Group<'_> {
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
    pub(super) fn place_of(&mut self, body: u32) -> u32 {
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

    pub(super) fn add_pair(&mut self, members: [u32; 2]) {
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

    pub(super) fn unload(&mut self) -> Outcome {
        let mut bodies = SmallVec::with_capacity(self.members.iter().filter(|it| it.owned).count());
        let mut holds = SmallVec::with_capacity(self.pairs.iter().map(|pair| pair.holds.len()).sum());
        for member in 0..self.members.len() as u32 {
            let it = &self.members[member as usize];
            if !it.owned {
                continue;
            }
            let (body, state, role, loaded) = (it.body, *it.state(), it.role, it.load != Wrench::default());
            let (first, mut held) = (holds.len(), false);
            self.for_pairs_of(member, |group, pair, other| {
                let (pair, other) = (&group.pairs[pair as usize], &group.members[other as usize]);
                held |= !pair.holds.is_empty();
                if other.role == Role::Fixed || body < other.body {
                    holds.extend(pair.holds.iter().map(|hold| (other.body, *hold)));
                }
            });
            holds[first..].sort_by_key(|hold: &(u32, _)| hold.0);
            let mode = match role {
                Role::Asleep => Mode::Asleep,
                _ if held || loaded => Mode::Busy,
                _ => Mode::Free,
            };
            bodies.push(End { body, state, mode, crowded: 0, holds: first..holds.len() });
        }
        let strays = self.strays.iter().map(|&member| &self.members[member as usize]).map(|it| (it.body, it.reach));
        Outcome { bodies, holds, strays: strays.collect(), journal: std::mem::take(&mut self.journal), failure: None }
    }
}
