//! Which runs a sweep is made of.

use std::str::FromStr;

use crate::cli::support::{Failure, Outcome, cell};

/// The most runs in one sweep. Its file then has some gigabytes.
const MOST_RUNS: u64 = 10_000_000;

/// A key of the scene and the values to give it.
#[derive(Clone, Debug)]
pub(super) struct Axis {
    key: String,
    values: Vec<String>,
}

impl Axis {
    pub(super) fn fixed(key: &str, value: f64) -> Self {
        Self { key: key.to_owned(), values: vec![value.to_string()] }
    }
}

impl FromStr for Axis {
    type Err = String;

    fn from_str(text: &str) -> Result<Self, String> {
        let (key, list) = text.split_once('=').ok_or("expected KEY=VALUES, such as material.friction=0.1,0.2")?;
        let mut values = Vec::new();
        for item in split_list(list).into_iter().map(str::trim) {
            if item.is_empty() {
                return Err("expected a value after `=` and after each comma".to_owned());
            }
            values.extend(range(item)?.unwrap_or_else(|| vec![item.to_owned()]));
        }
        Ok(Self { key: key.trim().to_owned(), values })
    }
}

/// Splits at the commas that are outside brackets and quotes.
fn split_list(list: &str) -> Vec<&str> {
    let (mut depth, mut quoted, mut escaped) = (0, false, false);
    let is_separator = |character| {
        match character {
            '"' if !escaped => quoted = !quoted,
            '[' | '{' if !quoted => depth += 1,
            ']' | '}' if !quoted => depth -= 1,
            _ => {}
        }
        escaped = character == '\\' && !escaped;
        character == ',' && depth == 0 && !quoted
    };
    list.split(is_separator).collect()
}

/// The evenly spaced values of `FROM:TO:COUNT`, if `item` has that form.
fn range(item: &str) -> Result<Option<Vec<String>>, String> {
    let parts: Vec<_> = item.split(':').map(|part| part.trim().parse::<f64>().ok()).collect();
    match parts[..] {
        [Some(from), Some(to), Some(count)] if count.fract() == 0.0 && (2.0..=MOST_RUNS as f64).contains(&count) => {
            let value = |index: u64| (from * (count - 1.0 - index as f64) + to * index as f64) / (count - 1.0);
            // Rounding gives 0.3, not 0.30000000000000004.
            let tidy = |value: f64| (format!("{value:.13e}").parse().unwrap_or(value) + 0.0).to_string();
            Ok(Some((0..count as u64).map(value).map(tidy).collect()))
        }
        [Some(_), _, ..] => Err(format!("expected FROM:TO:COUNT, with a whole COUNT from 2 to {MOST_RUNS}")),
        _ => Ok(None),
    }
}

#[derive(Clone, Copy, Debug)]
pub(super) struct Seeds {
    first: u64,
    count: u64,
}

impl FromStr for Seeds {
    type Err = &'static str;

    fn from_str(text: &str) -> Result<Self, Self::Err> {
        let (first, last) = text.split_once('-').unwrap_or((text, text));
        match (first.parse::<u64>(), last.parse::<u64>()) {
            (Ok(first), Ok(last)) if first <= last => Ok(Self { first, count: (last - first).saturating_add(1) }),
            _ => Err("expected one seed, or FIRST-LAST such as 1-100"),
        }
    }
}

#[derive(Clone, Copy, Debug)]
pub(super) struct Shard {
    index: u64,
    count: u64,
}

impl Shard {
    /// Shard N is shard 0 again, so that job arrays may count from either.
    pub(super) fn holds(&self, run: u64) -> bool {
        run % self.count == self.index % self.count
    }
}

impl FromStr for Shard {
    type Err = &'static str;

    fn from_str(text: &str) -> Result<Self, Self::Err> {
        match text.split_once('/').map(|(index, count)| (index.parse(), count.parse())) {
            Some((Ok(index), Ok(count))) if count > 0 && index <= count => Ok(Self { index, count }),
            _ => Err("expected I/N with I from 1 to N, such as 2/8"),
        }
    }
}

/// Every combination of the values, for each seed. The seed varies slowest, so more seeds only add runs at the end.
pub(super) struct Plan {
    axes: Vec<Axis>,
    seeds: Option<Seeds>,
    pub(super) combinations: u64,
    pub(super) runs: u64,
}

impl Plan {
    pub(super) fn new(axes: Vec<Axis>, seeds: Option<Seeds>) -> Outcome<Self> {
        let mut keys: Vec<&str> = axes.iter().map(|axis| axis.key.as_str()).chain(seeds.map(|_| "seed")).collect();
        keys.sort_unstable();
        if let Some(twice) = keys.windows(2).find(|pair| pair[0] == pair[1]) {
            return Err(Failure::input(format!("`{}` is set twice; give all its values in one list", twice[0])));
        }
        let combinations = axes.iter().fold(1, |product: u64, axis| product.saturating_mul(axis.values.len() as u64));
        let runs = combinations.saturating_mul(seeds.map_or(1, |seeds| seeds.count));
        if runs > MOST_RUNS {
            return Err(Failure::input(format!("the sweep has more runs than the limit of {MOST_RUNS}")));
        }
        Ok(Self { axes, seeds, combinations, runs })
    }

    /// The keys that vary, which are also columns.
    pub(super) fn keys(&self) -> impl Iterator<Item = &str> {
        self.seeds.map(|_| "seed").into_iter().chain(self.axes.iter().map(|axis| axis.key.as_str()))
    }

    /// The value of each key in one run.
    pub(super) fn values(&self, run: u64) -> Vec<String> {
        let seed = self.seeds.map(|seeds| (seeds.first + run / self.combinations).to_string());
        let mut stride = self.combinations;
        let values = self.axes.iter().map(|axis| {
            stride /= axis.values.len() as u64;
            axis.values[(run / stride) as usize % axis.values.len()].clone()
        });
        seed.into_iter().chain(values).collect()
    }

    /// The cells that a run's row starts with.
    pub(super) fn cells(&self, run: u64) -> Vec<String> {
        let is_number = |value: &str| value.parse().is_ok_and(f64::is_finite);
        let values =
            self.values(run).into_iter().map(|value| if is_number(&value) { value } else { cell(&value).into() });
        std::iter::once(run.to_string()).chain(values).collect()
    }
}
