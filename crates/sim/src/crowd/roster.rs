//! Who is in a crowd, and which of them are paired.

use std::collections::{BTreeMap, BTreeSet};

use carom_dynamics::{Material, Surface};

use super::Crowd;
use super::block::{self, Block, Patch};
use super::member::Member;
use crate::broad::Ball;
use crate::group::{NONE, Role, Setting};
use crate::step::parallel;
use crate::store::Rules;
use crate::tolerance::Tolerance;

/// A table of members by body is worth its room while it is at least this full.
const DENSE: f64 = 0.1;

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
    /// The members that have woken or left their reach.
    pub strays: Vec<u32>,
}

#[inline]
fn key([a, b]: [u32; 2]) -> u64 {
    u64::from(a.min(b)) << 32 | u64::from(a.max(b))
}

#[inline]
pub(super) fn unkey(key: u64) -> [u32; 2] {
    [(key >> 32) as u32, key as u32]
}

impl Roster {
    /// `bodies` are those that the group began with, in order.
    pub(super) fn new(bodies: &[u32], members: &[Member]) -> Self {
        let (first, span) = (bodies[0], bodies[bodies.len() - 1] - bodies[0] + 1);
        let table = vec![NONE; if bodies.len() as f64 >= DENSE * f64::from(span) { span as usize } else { 0 }];
        let mut roster = Self { first, table, ..Self::default() };
        (0..).zip(members).for_each(|(member, it)| roster.enrol(it.body, member));
        roster
    }

    #[inline]
    pub(super) fn member(&self, body: u32) -> Option<u32> {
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
    /// Takes in the first pairs. Their order depends on the broad phase's history, which must not show.
    pub(super) fn pair_up(&mut self, near: impl Iterator<Item = [u32; 2]>) {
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

    pub(super) fn slots(members: &[Member], pair: [u32; 2]) -> [u32; 2] {
        pair.map(|member| if members[member as usize].role == Role::Awake { member } else { NONE })
    }

    /// Gives each of these pairs a patch in its block, with the holds that it had.
    pub(super) fn seat(&mut self, pairs: &[u64]) {
        if pairs.is_empty() {
            return;
        }
        let (members, rules) = (&self.members, &self.setting.store.rules);
        let usual = rules.surface(self.usual_material(), self.usual_material());
        let mut shares = vec![Vec::new(); self.blocks.len()];
        for pair in pairs.iter().map(|&pair| unkey(pair)) {
            shares[block::locate(&self.blocks, Self::slots(members, pair))].push(pair);
        }
        parallel::chunks(&mut self.blocks, 1, |number, block| block[0].seat(&shares[number], members, rules, usual));
    }

    /// Widens these members' reaches, and pairs each that is awake with every body of the group, and every sleeping or
    /// fixed one, that is then near it. Other groups are checked for when this one has finished.
    pub(super) fn stray(&mut self, reaches: &[(u32, Ball)]) {
        let pairs = self.introduce(reaches);
        self.seat(&pairs);
    }

    /// Returns the pairs that are new.
    pub(super) fn introduce(&mut self, reaches: &[(u32, Ball)]) -> Vec<u64> {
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
}

impl Block<'_> {
    fn seat(&mut self, pairs: &[[u32; 2]], members: &[Member], rules: &Rules, usual: Surface) {
        if pairs.is_empty() {
            return;
        }
        let usual = self.number_of(usual);
        self.patches.reserve(pairs.len() + pairs.len() / 4);
        self.holds.reserve(pairs.len() + pairs.len() / 4);
        for &[a, b] in pairs {
            let pair = if members[a as usize].body < members[b as usize].body { [a, b] } else { [b, a] };
            let (a, b) = (&members[pair[0] as usize], &members[pair[1] as usize]);
            let (keeper, other) = if a.role == Role::Fixed { (b, a.body) } else { (a, b.body) };
            let start = self.holds.len() as u32;
            self.holds.extend(keeper.kept.iter().filter(|hold| hold.0 == other).map(|hold| hold.1));
            let is_plain = |it: &Member| it.form.part_materials.is_empty() && !it.driven;
            let plain = match a.usual && b.usual {
                true => usual,
                false if is_plain(a) && is_plain(b) => {
                    self.number_of(rules.surface(&a.form.material, &b.form.material))
                }
                false => NONE,
            };
            let distance = a.centre.amax().max(b.centre.amax());
            self.patches.push(Patch {
                members: pair,
                slots: Crowd::slots(members, pair),
                holds: start..self.holds.len() as u32,
                room: self.holds.len() as u32,
                slop: Tolerance::sized(a.thickness.min(b.thickness), [a.radius, b.radius], distance).slop,
                clearance: f64::NEG_INFINITY,
                surveyed: f64::NEG_INFINITY,
                plain,
            });
        }
        self.patches.sort_by_key(Patch::order);
    }
}
