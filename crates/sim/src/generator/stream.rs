//! A generator whose copies enter one after another, and when each is due.

use serde::{Deserialize, Serialize};

use super::{Generator, Random};
use crate::bodies::Clock;
use crate::{InputError, limits};

/// How fast a stream's copies come, and when.
#[derive(Clone, Copy, Debug, PartialEq, Serialize, Deserialize)]
#[serde(deny_unknown_fields)]
#[non_exhaustive]
#[must_use]
pub struct Flow {
    /// Copies a second.
    pub rate: f64,
    /// When the first is due, in the world's time. If that has passed, it is due at once.
    pub start: f64,
    /// No copy is due from then on, and none that waits for room enters after the first step from then on.
    pub stop: Option<f64>,
}

impl Flow {
    /// From the start, and for ever.
    pub fn new(rate: f64) -> Self {
        Self { rate, start: 0.0, stop: None }
    }

    /// See [`Self::start`](field@Self::start).
    pub fn starting_at(self, start: f64) -> Self {
        Self { start, ..self }
    }

    /// See [`Self::stop`](field@Self::stop).
    pub fn stopping_at(self, stop: f64) -> Self {
        Self { stop: Some(stop), ..self }
    }

    pub(crate) fn check(&self) -> Result<(), InputError> {
        limits::number("rate", self.rate, 1e-12..=1e12)?;
        limits::number("start", self.start, 0.0..=1e15)?;
        self.stop.map_or(Ok(()), |stop| limits::number("stop", stop, self.start..=1e15))
    }
}

/// A generator that feeds a world as it steps; see [`World::add_stream`](crate::World::add_stream).
#[derive(Clone, Debug, Serialize, Deserialize)]
#[serde(deny_unknown_fields)]
pub struct Stream {
    pub(crate) generator: Generator,
    flow: Flow,
    /// The number of a copy, and when it is due. The others follow from that.
    epoch: (u64, f64),
    pub(crate) entered: u64,
    pub(crate) random: Random,
    /// Of a copy that waits for room. Drawing again would favour the small ones.
    pub(crate) scale: Option<f64>,
}

impl Stream {
    pub(crate) fn new(generator: Generator, flow: Flow, clock: &Clock) -> Self {
        let (random, epoch) = (Random::new(generator.seed[0], generator.seed[1]), (0, flow.start.max(clock.time())));
        Self { generator, flow, epoch, entered: 0, random, scale: None }
    }

    /// That of its body, which the names of the copies begin with.
    pub fn name(&self) -> Option<&str> {
        self.generator.body.name.as_deref()
    }

    /// Whether one of its copies may get this name.
    pub(crate) fn may_name(&self, name: &str) -> bool {
        let number = name.strip_prefix(self.name().unwrap_or("body"));
        number.is_some_and(|number| number.parse::<u64>().is_ok_and(|it| it.to_string() == number))
    }

    /// What it copies, and how.
    pub fn generator(&self) -> &Generator {
        &self.generator
    }

    /// When its copies are due.
    pub fn flow(&self) -> Flow {
        self.flow
    }

    /// How many copies have entered.
    pub fn entered(&self) -> u64 {
        self.entered
    }

    /// A new rate or start counts from now, as does a stream that had ended. Copies that waited are then forgotten.
    pub(crate) fn set_flow(&mut self, flow: Flow, clock: &Clock) {
        if (flow.rate, flow.start) != (self.flow.rate, self.flow.start) || self.has_ended(clock) {
            self.epoch = (self.entered, flow.start.max(clock.time()));
        }
        self.flow = flow;
    }

    /// How many copies are due by `time` and have not entered. A time that is off by rounding counts as met.
    pub(crate) fn due(&self, clock: &Clock, time: f64) -> u64 {
        let (Flow { rate, stop, .. }, (first, start)) = (self.flow, self.epoch);
        let slack = clock.slack() + 8.0 * f64::EPSILON * time.abs();
        let by_now = ((time + slack - start) * rate).floor() + 1.0;
        let in_all = stop.map_or(f64::INFINITY, |stop| ((stop - slack - start) * rate).ceil());
        let due = first.saturating_add(by_now.min(in_all) as u64);
        due.min(self.generator.count().unwrap_or(u64::MAX)).saturating_sub(self.entered)
    }

    /// Whether no copy will enter in the next step or any later one.
    pub(crate) fn has_ended(&self, clock: &Clock) -> bool {
        let is_done = |stop: f64| clock.time() - clock.dt + clock.slack() >= stop || self.due(clock, stop) == 0;
        self.generator.count().is_some_and(|count| self.entered >= count) || self.flow.stop.is_some_and(is_done)
    }

    pub(crate) fn is_sound(&self) -> bool {
        let [low, high] = self.generator.scales();
        self.epoch.0 <= self.entered
            && self.entered < 1 << 62
            && (0.0..=1e60).contains(&self.epoch.1)
            && self.scale.is_none_or(|scale| (low..=high.next_up()).contains(&scale))
    }
}
