//! The sensors that a region's bodies are near, and bodies that leave the world through one.

use super::{NONE, Region, Status};
use crate::bodies::MovingBody;
use crate::rules::sensing;
use crate::tolerance::Tolerance;

impl Region<'_> {
    /// The sensors near a member.
    pub(in crate::advance) fn sensors_of(&self, member: u32) -> impl Iterator<Item = u32> {
        self.sensed.range([member, 0]..=[member, u32::MAX]).map(|it| it.0[1])
    }

    /// When a member next enters or leaves a sensor, as both move so.
    pub(in crate::advance) fn next_crossing(
        &self,
        pair: [u32; 2],
        bodies: [&MovingBody; 2],
        span: [f64; 2],
    ) -> Option<f64> {
        let [a, b] = pair.map(|member| &self.members[member as usize]);
        let tolerance =
            Tolerance::of(&self.slice.store.accuracy, [a.properties, b.properties], [a.state.centre, b.state.centre]);
        sensing::next_crossing(&self.slice.store.space, bodies, self.sensed[&pair], span, &tolerance)
    }

    /// Logs that a member enters or leaves a sensor at `time` of the slice. Returns whether it must now be removed.
    pub(in crate::advance) fn cross(&mut self, pair: [u32; 2], time: f64) -> bool {
        let enters = *self.sensed.entry(pair).and_modify(|inside| *inside = !*inside).or_insert(true);
        let [it, sensor] = pair.map(|member| &self.members[member as usize]);
        self.journal.events.push(sensing::event(self.slice.store.clock.time() + time, [it.body, sensor.body], enters));
        enters && sensing::removes(sensor.properties)
    }

    /// Leaves a member where it is, with no links. The world removes it when the slice stands.
    pub(in crate::advance) fn remove(&mut self, member: u32) {
        for (link, other) in self.links_of(member).collect::<Vec<_>>() {
            self.links[link as usize].points = Default::default();
            let later = self.follow(other, link).map_or(NONE, |it| it.0);
            match self.links_of(other).map(|it| it.0).take_while(|&it| it != link).last() {
                Some(earlier) => {
                    let earlier = &mut self.links[earlier as usize];
                    earlier.next[usize::from(earlier.members[1] == other)] = later;
                }
                None => self.members[other as usize].first_link = later,
            }
        }
        self.detach(member);
        self.sensed.retain(|pair, _| pair[0] != member);
        let it = &mut self.members[member as usize];
        (it.status, it.first_link, it.ignored) = (Status::Removed, NONE, None);
    }
}
