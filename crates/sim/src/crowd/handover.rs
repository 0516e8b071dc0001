//! Taking a group over, and handing it back at the end of the slice.

use carom_dynamics::Wrench;
use smallvec::SmallVec;

use super::block::{self, Block};
use super::member::Member;
use super::roster::Roster;
use super::{CHUNK, Crowd};
use crate::broad::sort_by_halves;
use crate::group::{End, Outcome, Role, Setting, WARY_SLICES};
use crate::step::parallel;
use crate::store::{Hold, Mode};

/// With more pairs in contact than this, a group that tried events again would only waste its budget.
const HOPELESS: usize = 4000;

/// How a group comes to the fallback.
pub(crate) struct Handover {
    pub now: f64,
    /// What the group did until then. It has no bodies if the group did not try.
    pub so_far: Outcome,
    /// The bodies' count of wary slices after this one.
    pub crowded: u8,
    /// Whether to spend extra work on bringing a slow group to rest.
    pub thorough: bool,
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
        let roster = Roster::new(bodies, &members);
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

    pub(super) fn hand_back(self, Handover { so_far, crowded, .. }: &Handover) -> Outcome {
        // Each pair's holds, after their keeper and the other body.
        let (mut kept, mut held) = (Vec::<(u32, u32, &[Hold])>::new(), vec![false; self.members.len()]);
        for (patch, holds) in self.blocks.iter().flat_map(Block::touching) {
            let pair = patch.of(&self.members);
            let keeper = usize::from(pair[0].role == Role::Fixed);
            kept.push((patch.members[keeper], pair[1 - keeper].body, holds));
            patch.members.into_iter().for_each(|member| held[member as usize] = true);
        }
        kept.sort_unstable_by_key(|entry| u64::from(entry.0) << 32 | u64::from(entry.1));
        let crowded = if *crowded == 0 && kept.len() > HOPELESS { WARY_SLICES } else { *crowded };
        let mut ends = parallel::map(self.members.len(), CHUNK, |member| {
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
            End { body: it.body, state: self.states[member], mode, crowded, holds }
        });
        let mut owned = self.members.iter().map(|it| it.owned);
        ends.retain(|_| owned.next() == Some(true));
        let slept_on = |end: &&End| self.roster.member(end.body).is_some_and(|it| !self.members[it as usize].owned);
        ends.extend(so_far.bodies.iter().filter(slept_on).map(|end| End { crowded, ..end.clone() }));
        let strays = self.roster.strays.iter().map(|&member| &self.members[member as usize]);
        let strays = strays.map(|it| (it.body, it.reach)).collect();
        Outcome { bodies: SmallVec::from_vec(ends), strays, journal: self.journal, failure: None }
    }
}
