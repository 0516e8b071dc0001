//! Taking a group over, and handing it back at the end of the slice.

use std::ops::Range;

use carom_dynamics::Wrench;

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
        let left = |member: usize| ends.get(entry(member)).map(|end| (end, so_far));
        let members = parallel::map(count, CHUNK, |it| Member::new(setting, body(entry(it)), left(it), usual));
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
            thorough_work: 0,
        };
        crowd.pair_up(near);
        let strays = so_far.strays.iter().filter_map(|&(body, ball)| Some((crowd.roster.member(body)?, ball)));
        crowd.stray(&strays.collect::<Vec<_>>());
        crowd.wake_touched();
        crowd
    }

    pub(super) fn hand_back(self, Handover { so_far, crowded, .. }: &Handover) -> Outcome {
        let kept = Kept::of(&self);
        let crowded = if *crowded == 0 && kept.pairs > HOPELESS { WARY_SLICES } else { *crowded };
        let mut holds = parallel::map(kept.holds.len(), 4 * CHUNK, |index| (kept.holds[index].0, *kept.holds[index].1));
        let mut ends = parallel::map(self.members.len(), CHUNK, |member| {
            let it = &self.members[member];
            let mode = match it.role {
                Role::Asleep => Mode::Asleep,
                _ if kept.held[member] || it.load() != Wrench::default() => Mode::Busy,
                _ => Mode::Free,
            };
            End { body: it.body, state: self.states[member], mode, crowded, holds: kept.ranges[member].clone() }
        });
        let mut owned = self.members.iter().map(|it| it.owned);
        ends.retain(|_| owned.next() == Some(true));
        let slept_on = |end: &&End| self.roster.member(end.body).is_some_and(|it| !self.members[it as usize].owned);
        for end in so_far.bodies.iter().filter(slept_on) {
            ends.push(End { crowded, holds: holds.len()..holds.len() + end.holds.len(), ..end.clone() });
            holds.extend_from_slice(&so_far.holds[end.holds.clone()]);
        }
        let strays = self.roster.strays.iter().map(|&member| &self.members[member as usize]);
        let strays = strays.map(|it| (it.body, it.reach)).collect();
        Outcome { bodies: ends.into(), holds: holds.into(), strays, journal: self.journal, failure: None }
    }
}

/// A crowd's lasting contacts, sorted by their keeper and then by the other body.
struct Kept<'c> {
    holds: Vec<(u32, &'c Hold)>,
    /// For each member, its part of them, and whether it has any lasting contact, kept or not.
    ranges: Vec<Range<usize>>,
    held: Vec<bool>,
    pairs: usize,
}

impl<'c> Kept<'c> {
    /// A counting sort.
    fn of(Crowd { blocks, members, .. }: &'c Crowd) -> Self {
        let bodies: Vec<_> = members.iter().map(|it| (it.body, it.role == Role::Fixed)).collect();
        let (mut ranges, mut held, mut pairs) = (vec![0..0; members.len()], vec![false; members.len()], Vec::new());
        for (patch, holds) in blocks.iter().flat_map(Block::touching) {
            let [a, b] = patch.members.map(|member| member as usize);
            let (keeper, other) = if bodies[a].1 { (b, a) } else { (a, b) };
            (held[a], held[b]) = (true, true);
            ranges[keeper].end += holds.len();
            pairs.push((keeper, bodies[other].0, holds));
        }
        let mut total = 0;
        for range in &mut ranges {
            (*range, total) = (total..total, total + range.end);
        }
        let mut sorted = pairs.first().map_or_else(Vec::new, |pair| vec![(0, &pair.2[0]); total]);
        for &(keeper, other, holds) in &pairs {
            for hold in holds {
                sorted[ranges[keeper].end] = (other, hold);
                ranges[keeper].end += 1;
            }
        }
        ranges.iter().for_each(|range| sorted[range.clone()].sort_by_key(|hold| hold.0));
        Self { holds: sorted, ranges, held, pairs: pairs.len() }
    }
}
