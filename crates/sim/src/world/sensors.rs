//! What sensors have noticed, once a slice stands.

use crate::rules::journal::Journal;
use crate::rules::sensing;
use crate::{BodyId, Event, World};

impl World {
    /// The name of a body, even if the last step has removed it.
    pub fn name_of(&self, id: BodyId) -> Option<&str> {
        let is_ours = id.world == self.store.tag || id.index() < self.inherited;
        self.store.names.get(id.index as usize).filter(|_| is_ours && self.store.holds(id)).map(|name| &**name)
    }

    /// Whether a body has this name, or had it until a drain took it in the last step.
    pub fn has_had(&self, name: &str) -> bool {
        let enters = |event: &Event| matches!(event, Event::Enter { body, .. } if self.name_of(*body) == Some(name));
        self.find(name).is_some() || self.events().iter().any(enters)
    }

    /// Logs the bodies that the user has moved out of a sensor, and wakes those that a sensor has been put on.
    pub(super) fn sense_newcomers(&mut self) {
        if !(self.has_newcomers && self.store.has_traits) {
            return;
        }
        let (store, mut journal) = (&self.store, Journal::default());
        self.graph.sensed.retain(|&pair| {
            let stays = sensing::touches_now(store, pair);
            journal.events.extend((!stays).then(|| sensing::event(store.clock.time(), pair, false)));
            stays
        });
        self.log.record(journal, &self.store);
        let sensors: Vec<_> = self.bodies().filter(|body| body.is_sensor()).map(|body| body.id().index).collect();
        for body in 0..if sensors.is_empty() { 0 } else { self.store.len() as u32 } {
            let is_new = |&sensor: &u32| {
                !self.graph.sensed.contains(&[body, sensor])
                    && !self.store.avoid([body, sensor])
                    && sensing::touches_now(&self.store, [body, sensor])
            };
            if self.graph.asleep_since(body).is_some() && sensors.iter().any(is_new) {
                self.wake(body);
            }
        }
    }

    /// Notes who touches which sensor after the events from `first` on, and removes the bodies that entered a drain.
    pub(super) fn apply_sensor_events(&mut self, first: usize) {
        let mut drained = Vec::new();
        for event in &self.log.events[first..] {
            match *event {
                Event::Enter { sensor, body, .. } => {
                    self.graph.sensed.insert([body.index, sensor.index]);
                    drained.extend(sensing::removes(&self.store.properties[sensor.index as usize]).then_some(body));
                }
                Event::Leave { sensor, body, .. } => _ = self.graph.sensed.remove(&[body.index, sensor.index]),
                Event::Break { .. } => {}
            }
        }
        // A body that entered two drains is removed once.
        drained.into_iter().for_each(|body| _ = self.remove(body));
    }
}
