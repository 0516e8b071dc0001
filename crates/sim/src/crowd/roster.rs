//! Who is in a crowd: taking its members and pairs from the world, adding to them, and handing them back.

use std::collections::{BTreeMap, BTreeSet};

use carom_dynamics::{Material, Wrench};
use smallvec::SmallVec;

use super::block::{self, Patch};
use super::member::Member;
use super::{CHUNK, Crowd, Handover};
use crate::broad::{Ball, sort_by_halves};
use crate::group::{End, NONE, Outcome, Role, Setting, WARY_SLICES};
use crate::step::parallel;
use crate::store::{Hold, Mode};
use crate::tolerance::Tolerance;

/// A table of members by body is worth its room while it is at least this full.
const DENSE: f64 = 0.1;
/// Pairs in contact.
const HOPELESS: usize = 4000;

/// Which bodies and pairs a crowd has.
#[derive(Default)]
pub(super) struct Roster {
    /// The members of the bodies from `first` on, or [`NONE`], and those of any other bodies.
    first: u32,
    table: Vec<u32>,
    others: BTreeMap<u32, u32>,
    /// The keys of the pairs that it began with, sorted, and of those that came later.
    pairs: Vec<u64>,
    late_pairs: BTreeSet<u64>,
    strays: Vec<u32>,
}

#[inline]
fn key([a, b]: [u32; 2]) -> u64 {
    u64::from(a.min(b)) << 32 | u64::from(a.max(b))
}

#[inline]
fn unkey(key: u64) -> [u32; 2] {
    [(key >> 32) as u32, key as u32]
}

impl Roster {
    #[inline]
    fn member(&self, body: u32) -> Option<u32> {
        match self.table.get(body.wrapping_sub(self.first) as usize) {
            Some(&member) => (member != NONE).then_some(member),
            None => self.others.get(&body).copied(),
        }
    }

    fn enrol(&mut self, body: u32, member: u32) {
        match self.table.get_mut(body.wrapping_sub(self.first) as usize) {
            Some(entry) => *entry = member,
            None => drop(self.others.insert(body, member)),
        }
    }

    fn knows(&self, pair: [u32; 2]) -> bool {
        self.pairs.binary_search(&key(pair)).is_ok() || self.late_pairs.contains(&key(pair))
    }
}

impl<'a> Crowd<'a> {
    pub(super) fn gather(
        setting: &'a Setting,
        bodies: &[u32],
        near: impl Iterator<Item = [u32; 2]>,
        Handover { now, so_far, .. }: &'a Handover,
    ) -> Self {
        let (store, now, ends) = (setting.store, *now, &so_far.bodies);
        let body = |entry: usize| ends.get(entry).map_or_else(|| bodies[entry], |end| end.body);
        let state =
            |entry: usize| ends.get(entry).map_or_else(|| &store.states[bodies[entry] as usize], |end| &end.state);
        let (origin, usual) = (state(0).centre, &store.forms[bodies[0] as usize].material);
        let point = |entry: usize| ((state(entry).centre - origin).cast().into(), entry as u32);
        let mut order: Vec<_> = (0..bodies.len().max(ends.len())).map(point).collect();
        sort_by_halves(&mut order, |count| count / 2, 64);
        let (count, entry) = (order.len(), |member: usize| order[member].1 as usize);
        let members =
            parallel::map(count, CHUNK, |it| Member::new(setting, body(entry(it)), ends.get(entry(it)), usual));
        let states = parallel::map(count, 4 * CHUNK, |member| *state(entry(member)));
        let (places, movers) = parallel::map_pairs(count, CHUNK, |it| members[it].place(setting, &states[it], now));
        let awake = members.iter().filter(|it| it.role == Role::Awake).count();
        let (first, span) = (bodies[0], bodies[bodies.len() - 1] - bodies[0] + 1);
        let table = vec![NONE; if bodies.len() as f64 >= DENSE * f64::from(span) { span as usize } else { 0 }];
        let mut roster = Roster { first, table, ..Roster::default() };
        (0..).zip(&members).for_each(|(member, it)| roster.enrol(it.body, member));
        let mut crowd = Self {
            setting,
            now,
            awake,
            asleep: count - awake,
            blocks: block::divide(members.len() as u32),
            members,
            states,
            places,
            movers,
            roster,
            journal: so_far.journal.clone(),
            loss: 0.0,
            rubbed: 0.0,
            residual: 0.0,
            slow: 0.0,
        };
        crowd.pair_up(near);
        let strays = so_far.strays.iter().filter_map(|&(body, ball)| Some((crowd.roster.member(body)?, ball)));
        crowd.stray(&strays.collect::<Vec<_>>());
        crowd.wake_touched();
        crowd
    }

    /// Takes in the first pairs. Their order depends on the broad phase's history, which must not show.
    fn pair_up(&mut self, near: impl Iterator<Item = [u32; 2]>) {
        let (mut pairs, mut outside) = (Vec::new(), Vec::new());
        for [body, other] in near {
            match (self.roster.member(body), self.roster.member(other)) {
                // Two awake bodies name each other.
                (Some(a), Some(b)) if a < b || !self.setting.store.modes[other as usize].is_awake() => {
                    pairs.push(key([a, b]))
                }
                (Some(a), None) => outside.push([other, a]),
                _ => {}
            }
        }
        outside.sort_unstable();
        pairs.extend(outside.into_iter().map(|[other, a]| key([a, self.admit(other)])));
        pairs.sort_unstable();
        pairs.dedup();
        if self.asleep > 0 {
            pairs.retain(|&pair| Self::slots(&self.members, unkey(pair)) != [NONE; 2]);
        }
        self.seat(&pairs);
        self.roster.pairs = pairs;
    }

    /// A body's place among the members, which it joins if it must.
    fn admit(&mut self, body: u32) -> u32 {
        self.roster.member(body).unwrap_or_else(|| {
            let (setting, state) = (self.setting, self.setting.store.states[body as usize]);
            let member = Member::new(setting, body, None, self.usual_material());
            let (place, mover) = member.place(setting, &state, self.now);
            self.roster.enrol(body, self.members.len() as u32);
            self.asleep += usize::from(member.role == Role::Asleep);
            self.members.push(member);
            self.states.push(state);
            self.places.push(place);
            self.movers.push(mover);
            self.members.len() as u32 - 1
        })
    }

    /// That of the group's first body.
    fn usual_material(&self) -> &'a Material {
        &self.setting.store.forms[self.roster.first as usize].material
    }

    fn slots(members: &[Member], pair: [u32; 2]) -> [u32; 2] {
        pair.map(|member| if members[member as usize].role == Role::Awake { member } else { NONE })
    }

    /// Gives each of these pairs a patch in its block, with the holds that it had.
    fn seat(&mut self, pairs: &[u64]) {
        if pairs.is_empty() {
            return;
        }
        let (members, rules) = (&self.members, &self.setting.store.rules);
        let usual = rules.surface(self.usual_material(), self.usual_material());
        self.blocks.iter_mut().for_each(|block| block.contacts.clear());
        for pair in pairs.iter().map(|&pair| unkey(pair)) {
            let index = block::locate(&self.blocks, Self::slots(members, pair));
            self.blocks[index].contacts.push(pair);
        }
        block::each(&mut self.blocks, |block| {
            let usual = block.number_of(usual);
            block.patches.reserve(block.contacts.len() + block.contacts.len() / 4);
            block.holds.reserve(block.contacts.len() + block.contacts.len() / 4);
            for index in 0..block.contacts.len() {
                let [a, b] = block.contacts[index];
                let pair = if members[a as usize].body < members[b as usize].body { [a, b] } else { [b, a] };
                let (a, b) = (&members[pair[0] as usize], &members[pair[1] as usize]);
                let (keeper, other) = if a.role == Role::Fixed { (b, a.body) } else { (a, b.body) };
                let start = block.holds.len() as u32;
                block.holds.extend(keeper.kept.iter().filter(|hold| hold.0 == other).map(|hold| hold.1));
                let is_plain = |it: &Member| it.form.part_materials.is_empty() && !it.driven;
                let plain = match a.usual && b.usual {
                    true => usual,
                    false if is_plain(a) && is_plain(b) => {
                        block.number_of(rules.surface(&a.form.material, &b.form.material))
                    }
                    false => NONE,
                };
                let distance = a.centre.amax().max(b.centre.amax());
                block.patches.push(Patch {
                    members: pair,
                    slots: Self::slots(members, pair),
                    holds: start..block.holds.len() as u32,
                    room: block.holds.len() as u32,
                    slop: Tolerance::sized(a.thickness.min(b.thickness), [a.radius, b.radius], distance).slop,
                    clearance: f64::NEG_INFINITY,
                    surveyed: f64::NEG_INFINITY,
                    plain,
                });
            }
            if !block.contacts.is_empty() {
                block.patches.sort_by_key(Patch::order);
            }
        });
    }

    /// Widens these members' reaches, and pairs each that is awake with every body of the group, and every sleeping or
    /// fixed one, that is then near it. Other groups are checked for when this one has finished.
    pub(super) fn stray(&mut self, reaches: &[(u32, Ball)]) {
        let pairs = self.introduce(reaches);
        self.seat(&pairs);
    }

    /// Returns the pairs that are new.
    fn introduce(&mut self, reaches: &[(u32, Ball)]) -> Vec<u64> {
        for &(member, reach) in reaches {
            let it = &mut self.members[member as usize];
            it.reach = reach;
            self.roster.strays.extend((!std::mem::replace(&mut it.stray, true)).then_some(member));
        }
        let (Setting { store, broad, .. }, members, roster) = (self.setting, &self.members, &self.roster);
        let strays: Vec<_> = roster.strays.iter().map(|&it| (members[it as usize].reach, it)).collect();
        let mut found = parallel::gather(reaches.len(), parallel::MEDIUM / 4, |index, found| {
            let (member, reach) = reaches[index];
            let mut meet = |body: u32| match roster.member(body) {
                Some(other) if other == member || roster.knows([member, other]) => {}
                None if store.modes[body as usize].is_awake() => {}
                _ => found.push([body, member]),
            };
            if members[member as usize].role == Role::Awake {
                broad.near(store, &reach, &mut meet);
                strays
                    .iter()
                    .filter(|other| other.0.meets(&reach))
                    .for_each(|other| meet(members[other.1 as usize].body));
            }
        });
        found.sort_unstable();
        let mut pairs: Vec<u64> = found.into_iter().map(|[body, member]| key([member, self.admit(body)])).collect();
        pairs.retain(|&pair| self.roster.late_pairs.insert(pair));
        pairs
    }

    /// Wakes the sleeping members that a contact touches or is about to, and all that they are held to. Returns
    /// whether there were any.
    pub(super) fn wake_touched(&mut self) -> bool {
        if self.asleep == 0 {
            return false;
        }
        let touching = self.blocks.iter().flat_map(|block| block.touching());
        let mut waking: Vec<u32> = touching.flat_map(|(patch, _)| patch.members).collect();
        let (awake, mut pairs) = (self.awake, Vec::new());
        while !waking.is_empty() {
            let mut reaches = Vec::new();
            for member in waking.drain(..) {
                let it = &mut self.members[member as usize];
                if it.role == Role::Asleep {
                    (it.role, it.owned) = (Role::Awake, true);
                    (self.awake, self.asleep) = (self.awake + 1, self.asleep - 1);
                    reaches.push((member, it.reach));
                }
            }
            for pair in self.introduce(&reaches) {
                let [a, b] = unkey(pair);
                let holds = |a: u32, b: u32| {
                    self.members[a as usize].kept.iter().any(|hold| hold.0 == self.members[b as usize].body)
                };
                waking.extend([a, b].into_iter().filter(|_| holds(a, b) || holds(b, a)));
                pairs.push(pair);
            }
        }
        if self.awake > awake {
            self.redivide();
            self.seat(&pairs);
        }
        self.awake > awake
    }

    /// Divides the patches anew, now that more members are awake.
    fn redivide(&mut self) {
        for old in std::mem::replace(&mut self.blocks, block::divide(self.members.len() as u32)) {
            for patch in &old.patches {
                let slots = Self::slots(&self.members, patch.members);
                let index = block::locate(&self.blocks, slots);
                let (block, mut moved) = (&mut self.blocks[index], Patch { slots, holds: 0..0, room: 0, ..*patch });
                moved.plain = old.surfaces.get(patch.plain as usize).map_or(NONE, |&surface| block.number_of(surface));
                moved.keep(&mut block.holds, &old.holds[patch.range()]);
                block.patches.push(moved);
            }
        }
        self.blocks.iter_mut().for_each(|block| block.patches.sort_by_key(Patch::order));
    }

    pub(super) fn hand_back(self, Handover { so_far, crowded, .. }: &Handover) -> Outcome {
        let (mut kept, mut held) = (Vec::<(u32, u32, &[Hold])>::new(), vec![false; self.members.len()]);
        let bodies: Vec<_> = self.members.iter().map(|it| (it.body, it.role == Role::Fixed)).collect();
        for (patch, holds) in self.blocks.iter().flat_map(|block| block.touching()) {
            let keeper = usize::from(bodies[patch.members[0] as usize].1);
            kept.push((patch.members[keeper], bodies[patch.members[1 - keeper] as usize].0, holds));
            patch.members.into_iter().for_each(|member| held[member as usize] = true);
        }
        kept.sort_unstable_by_key(|entry| u64::from(entry.0) << 32 | u64::from(entry.1));
        // Trying one by one again would only waste the budget of a group with so many contacts.
        let crowded = &if *crowded == 0 && kept.len() > HOPELESS { WARY_SLICES } else { *crowded };
        let mut ends = parallel::gather(self.members.len(), CHUNK, |member, ends| {
            let it = &self.members[member];
            let own = &kept[kept.partition_point(|entry| (entry.0 as usize) < member)..];
            let own = || own.iter().take_while(|entry| entry.0 as usize == member);
            let mut holds = SmallVec::with_capacity(own().map(|entry| entry.2.len()).sum());
            own().for_each(|&(_, other, kept)| holds.extend(kept.iter().map(|hold| (other, *hold))));
            let mode = match it.role {
                Role::Asleep => Mode::Asleep,
                _ if held[member] || it.load() != Wrench::default() => Mode::Busy,
                _ => Mode::Free,
            };
            ends.extend(it.owned.then(|| End {
                body: it.body,
                state: self.states[member],
                mode,
                crowded: *crowded,
                holds,
            }));
        });
        let slept_on = |end: &&End| self.roster.member(end.body).is_some_and(|it| !self.members[it as usize].owned);
        ends.extend(so_far.bodies.iter().filter(slept_on).map(|end| End { crowded: *crowded, ..end.clone() }));
        let strays = self.roster.strays.iter().map(|&member| &self.members[member as usize]);
        let strays = strays.map(|it| (it.body, it.reach)).collect();
        Outcome { bodies: SmallVec::from_vec(ends), strays, journal: self.journal, failure: None }
    }
}
