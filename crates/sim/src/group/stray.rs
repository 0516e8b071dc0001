//! Members that wake or leave their reach, and the bodies that the group takes in for them.

use super::{Group, Role};
use crate::broad::Ball;

impl Group<'_> {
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
}
