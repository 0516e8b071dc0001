//! Which runs a sweep is made of.

use std::collections::BTreeSet;
use std::ops::RangeInclusive;

use serde::{Deserialize, Serialize};

use super::SweepError;

/// What to vary and what to report: every combination of the values, for each seed.
///
/// The last key varies fastest and the seed slowest, so more seeds only add runs at the end.
#[derive(Clone, Debug, Default, Serialize, Deserialize)]
pub struct Plan {
    axes: Vec<(String, Vec<String>)>,
    seeds: Option<RangeInclusive<u64>>,
    pub(super) bodies: Vec<String>,
    pub(super) joints: Vec<String>,
    /// How many axes the scene has that are periodic.
    pub(super) periodic_axes: usize,
    pub(super) has_streams: bool,
    pub(super) until_rest: bool,
}

impl Plan {
    /// The most runs in one sweep. Its table then has some gigabytes.
    pub const MOST_RUNS: u64 = 10_000_000;

    /// Gives a key each of these values in turn. Both are as [`Template::with`](crate::Template::with) takes them.
    pub fn set(mut self, key: impl Into<String>, values: impl IntoIterator<Item = impl ToString>) -> Self {
        self.axes.push((key.into(), values.into_iter().map(|value| value.to_string()).collect()));
        self
    }

    /// The values for the scene's `seed`.
    pub fn seeds(self, seeds: RangeInclusive<u64>) -> Self {
        Self { seeds: Some(seeds), ..self }
    }

    /// The bodies to report on. With none, it is the moving bodies, if there are at most 8.
    pub fn bodies(self, names: impl IntoIterator<Item = impl Into<String>>) -> Self {
        Self { bodies: names.into_iter().map(Into::into).collect(), ..self }
    }

    /// The joints to report on. With none, it is all of them, if there are at most 8.
    pub fn joints(self, names: impl IntoIterator<Item = impl Into<String>>) -> Self {
        Self { joints: names.into_iter().map(Into::into).collect(), ..self }
    }

    /// Whether each run stops as soon as every body is at rest.
    pub fn until_rest(self, until_rest: bool) -> Self {
        Self { until_rest, ..self }
    }

    pub(super) fn check(&self) -> Result<(), SweepError> {
        let mut seen = BTreeSet::new();
        if let Some(twice) = self.keys().find(|key| !seen.insert(*key)) {
            return Err(SweepError::SetTwice(twice.to_owned()));
        }
        if let Some((key, _)) = self.axes.iter().find(|(_, values)| values.is_empty()) {
            return Err(SweepError::NoValues(key.clone()));
        }
        if self.seeds.as_ref().is_some_and(RangeInclusive::is_empty) {
            return Err(SweepError::NoValues("seed".to_owned()));
        }
        if self.runs() > Self::MOST_RUNS { Err(SweepError::TooManyRuns) } else { Ok(()) }
    }

    pub(super) fn combinations(&self) -> u64 {
        self.axes.iter().fold(1, |product, (_, values)| product.saturating_mul(values.len() as u64))
    }

    pub(super) fn runs(&self) -> u64 {
        let seeds = self.seeds.as_ref().map_or(1, |seeds| (seeds.end() - seeds.start()).saturating_add(1));
        self.combinations().saturating_mul(seeds)
    }

    pub(super) fn varies_seed(&self) -> bool {
        self.runs() > self.combinations() || self.axes.iter().any(|(key, values)| key == "seed" && values.len() > 1)
    }

    /// The keys that vary, which are also columns.
    pub(super) fn keys(&self) -> impl Iterator<Item = &str> {
        self.seeds.iter().map(|_| "seed").chain(self.axes.iter().map(|(key, _)| key.as_str()))
    }

    /// Each key with each of its values, apart from the seeds.
    pub(super) fn settings(&self) -> impl Iterator<Item = (&str, &str)> {
        self.axes.iter().flat_map(|(key, values)| values.iter().map(move |value| (key.as_str(), value.as_str())))
    }

    /// The value of each key in one run.
    pub(super) fn values(&self, run: u64) -> Vec<String> {
        let mut stride = self.combinations();
        let seed = self.seeds.as_ref().map(|seeds| seeds.start().saturating_add(run / stride).to_string());
        let values = self.axes.iter().map(|(_, values)| {
            stride /= values.len() as u64;
            values[(run / stride % values.len() as u64) as usize].clone()
        });
        seed.into_iter().chain(values).collect()
    }
}
