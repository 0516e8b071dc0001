//! Predicting each pair's next impact, and the queue of events.

use std::cmp::Reverse;
use std::collections::BinaryHeap;

use super::forecast::{Forecast, forecast};
use super::{Group, budget};
use crate::step::parallel;

#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub(super) enum Event {
    /// This pair may touch.
    Hit(u32),
    /// This member's path ends.
    Expiry(u32),
}

/// Times as bits, which sort as the times do since none is negative; the event; and the version it was made for.
pub(super) type Queue = BinaryHeap<Reverse<(u64, Event, u32)>>;

impl Group<'_> {
    /// The earliest event that is not stale.
    pub(super) fn next_event(&mut self) -> Option<(f64, Event)> {
        loop {
            let Reverse((time, event, version)) = self.queue.pop()?;
            let current = match event {
                Event::Hit(pair) => self.pairs[pair as usize].version,
                Event::Expiry(member) => self.members[member as usize].version,
            };
            if version == current {
                return Some((f64::from_bits(time), event));
            }
        }
    }

    pub(super) fn schedule_expiry(&mut self, member: u32) {
        let it = &self.members[member as usize];
        if it.flight.path.end < self.setting.length {
            self.queue.push(Reverse((it.flight.path.end.to_bits(), Event::Expiry(member), it.version)));
        }
    }

    /// Predicts for every pair that no review has.
    pub(super) fn predict_untouched(&mut self) {
        if self.pairs.len() <= parallel::MEDIUM {
            for pair in 0..self.pairs.len() as u32 {
                if self.pairs[pair as usize].version == 0 {
                    self.schedule(pair, self.forecast(pair));
                }
            }
            return;
        }
        let (pairs, members, now, length) = (&self.pairs, &self.members, self.now, self.setting.length);
        let forecasts = parallel::gather(pairs.len(), parallel::MEDIUM, |index, forecasts| {
            forecasts.extend(
                (pairs[index].version == 0).then(|| (index as u32, forecast(&pairs[index], members, now, length))),
            );
        });
        forecasts.into_iter().for_each(|(pair, forecast)| self.schedule(pair, forecast));
    }

    /// Renews the events of the cluster's members, whose paths have changed.
    pub(super) fn predict_cluster(&mut self) {
        for slot in 0..self.cluster.members.len() {
            let member = self.cluster.members[slot];
            let flight = &self.members[member as usize].flight;
            self.reach_for(member, &flight.sweep(flight.path.end));
            self.schedule_expiry(member);
        }
        self.cluster.pass += 1;
        for slot in 0..self.cluster.members.len() {
            self.for_pairs_of(self.cluster.members[slot], |group, pair, _| {
                if std::mem::replace(&mut group.pairs[pair as usize].seen, group.cluster.pass) != group.cluster.pass {
                    group.schedule(pair, group.forecast(pair));
                }
            });
        }
    }

    fn forecast(&self, pair: u32) -> Forecast {
        forecast(&self.pairs[pair as usize], &self.members, self.now, self.setting.length)
    }

    fn schedule(&mut self, index: u32, Forecast { time, samples }: Forecast) {
        let pair = &mut self.pairs[index as usize];
        pair.version += 1;
        self.budget
            .spend(1 + samples * budget::SAMPLE, if pair.holds.is_empty() { 1 } else { self.cluster.members.len() });
        if let Some(time) = time.filter(|&time| time < self.setting.length) {
            self.queue.push(Reverse(((time + 0.0).to_bits(), Event::Hit(index), pair.version)));
        }
    }
}
