//! Runs a scene and tests its expectations.

use std::fmt;

use carom_geom::{Quat, Vec3};
use carom_sim::{JointRef, World};

use super::{Bound, Claim, Expectation, JointClaim};
use crate::audit::{Audit, AuditError};
use crate::scene::Scene;
use crate::warning::Short;

/// An expectation that was not met.
#[derive(Clone, Debug, PartialEq)]
#[non_exhaustive]
pub struct Miss {
    /// Where the scene states it, such as `expect[2].position`.
    pub key: String,
    /// In seconds.
    pub time: f64,
    /// The body or the joint that it is about, if any.
    pub body: Option<String>,
    /// What the scene expects, as text.
    pub expected: String,
    /// What the run gave, as text.
    pub actual: String,
    /// The distance from the expected value or range.
    pub off_by: Option<f64>,
}

impl fmt::Display for Miss {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let body = self.body.as_ref().map(|name| format!(" of `{name}`")).unwrap_or_default();
        write!(f, "{}{body} at {} s: expected {}, found {}", self.key, Short(self.time), self.expected, self.actual)
    }
}

/// The outcome of [`Scene::check`].
#[derive(Debug)]
#[non_exhaustive]
pub struct Verdict {
    /// How many expectations were met. Each key of an entry counts as one.
    pub met: usize,
    /// Those that were not.
    pub misses: Vec<Miss>,
    /// What ended the run early, leaving later expectations untested.
    pub stopped: Option<AuditError>,
}

impl Verdict {
    /// Whether every law held and every expectation was met.
    pub fn passed(&self) -> bool {
        self.misses.is_empty() && self.stopped.is_none()
    }
}

impl Scene {
    /// Runs the scene's own world to its end under an [`Audit`], and tests the `expect` list.
    pub fn check(&mut self) -> Verdict {
        self.check_with(|_| {})
    }

    /// The same as [`check`](Self::check), with a call after each step.
    pub fn check_with(&mut self, mut after_step: impl FnMut(&World)) -> Verdict {
        self.check_while(|world| {
            after_step(world);
            true
        })
    }

    /// The same, with a call that says whether to go on. Expectations that were not reached count as missed.
    pub fn check_while(&mut self, mut go_on: impl FnMut(&World) -> bool) -> Verdict {
        let (steps, dt) = (self.steps(), self.world_ref().dt());
        let due = |expectation: &Expectation| expectation.time.map_or(steps, |time| (time / dt).round() as u64);
        // The next that is due is at the end.
        let mut pending: Vec<_> =
            self.expectations.iter().rev().map(|it| (it.clone(), Tally::new(it, self.world_ref()))).collect();
        pending.sort_by_key(|(expectation, _)| std::cmp::Reverse(due(expectation)));
        let mut audit = Audit::with_tolerances(self.tolerances());
        let mut verdict = Verdict { met: 0, misses: Vec::new(), stopped: None };
        let world = self.world_mut();
        for step in 0..=steps {
            if step > 0 {
                if let Err(error) = audit.step(world) {
                    return Verdict { stopped: Some(error), ..verdict };
                }
                pending.iter_mut().for_each(|(expectation, tally)| tally.add_step(expectation, world));
                if !go_on(world) {
                    break;
                }
            }
            while let Some((expectation, tally)) = pending.pop_if(|(expectation, _)| due(expectation) == step) {
                match expectation.test(world, &tally) {
                    Some(miss) => verdict.misses.push(miss),
                    None => verdict.met += 1,
                }
            }
        }
        // The run was stopped, or the duration was cut after the scene was read.
        verdict.misses.extend(pending.iter().map(|(late, _)| late.miss(world, Found::absent("the end of the run"))));
        verdict
    }
}

/// What the run so far has shown of one expectation.
struct Tally {
    impacts: usize,
    /// The bodies that it names and that have not entered.
    awaited: Vec<String>,
}

impl Tally {
    fn new(expectation: &Expectation, world: &World) -> Self {
        let names = expectation.body.iter().chain(&expectation.with);
        Self { impacts: 0, awaited: names.filter(|name| world.find(name).is_none()).cloned().collect() }
    }

    fn add_step(&mut self, expectation: &Expectation, world: &World) {
        self.impacts += expectation.new_impacts(world);
        self.awaited.retain(|name| !world.has_had(name));
    }
}

/// A claim beside the truth.
struct Found {
    holds: bool,
    expected: String,
    actual: String,
    off_by: Option<f64>,
}

impl Found {
    fn near(expected: String, actual: String, distance: f64, within: f64) -> Self {
        let expected = if within > 0.0 { format!("{expected} within {within:?}") } else { expected };
        Self { holds: distance <= within, expected, actual, off_by: Some(distance) }
    }

    fn vector(expected: Vec3, actual: Vec3, within: f64) -> Self {
        Self::near(vector(expected), vector(actual), (actual - expected).norm(), within)
    }

    fn absent(actual: &str) -> Self {
        Self { holds: false, expected: "a value".to_owned(), actual: actual.to_owned(), off_by: None }
    }
}

impl Expectation {
    /// The impacts of the last step that this counts.
    fn new_impacts(&self, world: &World) -> usize {
        if let Claim::OfJoint(joint, JointClaim::Impacts(_)) = self.claim {
            return world.impacts().iter().filter(|impact| impact.joint == Some(joint)).count();
        }
        let (Some(body), Claim::Impacts(_)) = (self.body.as_deref(), self.claim) else { return 0 };
        let pairs = world.impacts().iter().map(|impact| [impact.a, impact.b].map(|id| world.name_of(id)));
        pairs
            .filter(|pair| pair.contains(&Some(body)) && (self.with.is_none() || pair.contains(&self.with.as_deref())))
            .count()
    }

    fn test(&self, world: &World, &Tally { impacts, ref awaited }: &Tally) -> Option<Miss> {
        if let Some(name) = awaited.first() {
            return Some(self.miss(world, Found::absent(&format!("that `{name}` had not entered"))));
        }
        let body = self.body.as_ref().map(|name| world.find(name));
        let found = match (self.claim, body) {
            (Claim::Vector { read, value, within }, Some(Some(body))) => Found::vector(value, read(&body), within),
            (Claim::Orientation { value, within }, Some(Some(body))) => {
                let turn = body.orientation() * value.inverse();
                let angle = 2.0 * libm::atan2(turn.imag().norm(), turn.w.abs());
                Found::near(quaternion(value), quaternion(body.orientation()), angle, within)
            }
            (Claim::OfBody(read, bound), Some(Some(body))) => bound.test(read(&body)),
            (Claim::AtRest(expected), Some(Some(body))) => flag(expected, body.is_at_rest()),
            (Claim::AtRest(expected), None) => flag(expected, world.is_at_rest()),
            (Claim::Impacts(bound), Some(_)) => bound.test(impacts as f64),
            (Claim::Impacts(bound), None) => bound.test(world.impact_count() as f64),
            (Claim::Fallbacks(bound), _) => bound.test(world.fallbacks() as f64),
            (Claim::Ledger(read, bound), _) => bound.test(read(&world.energy())),
            (Claim::OfJoint(id, claim), _) => claim.test(world.joint(id), impacts),
            _ => Found::absent("that the body was removed"),
        };
        (!found.holds).then(|| self.miss(world, found))
    }

    fn miss(&self, world: &World, found: Found) -> Miss {
        let (key, body) = (self.key.clone(), self.body.clone().or_else(|| self.joint.clone()));
        Miss { key, time: world.time(), body, expected: found.expected, actual: found.actual, off_by: found.off_by }
    }
}

impl JointClaim {
    fn test(self, joint: Option<JointRef>, impacts: usize) -> Found {
        match (self, joint) {
            (Self::Impacts(bound), _) => bound.test(impacts as f64),
            (_, None) => Found::absent("that the joint was removed"),
            (Self::Number(read, bound), Some(joint)) => bound.test(read(&joint)),
            (Self::Vector { read, value, within }, Some(joint)) => Found::vector(value, read(&joint), within),
            (Self::Size(read, bound), Some(joint)) => bound.test(read(&joint).norm()),
            (Self::Broken(expected), Some(joint)) => flag(expected, joint.is_broken()),
        }
    }
}

impl Bound {
    fn test(self, actual: f64) -> Found {
        let (min, max) = match self {
            Self::Near { value, within } => {
                return Found::near(number(value), number(actual), (actual - value).abs(), within);
            }
            Self::Range { min, max } => (min, max),
        };
        let expected = match (min.is_finite(), max.is_finite()) {
            (true, true) => format!("from {} to {}", number(min), number(max)),
            (true, false) => format!("at least {}", number(min)),
            (false, _) => format!("at most {}", number(max)),
        };
        Found::near(expected, number(actual), (actual - actual.clamp(min, max)).abs(), 0.0)
    }
}

fn flag(expected: bool, actual: bool) -> Found {
    Found { holds: expected == actual, expected: expected.to_string(), actual: actual.to_string(), off_by: None }
}

/// With every digit, so that it can be pasted into the scene.
fn number(value: f64) -> String {
    format!("{value:?}").trim_end_matches(".0").to_owned()
}

fn vector(value: Vec3) -> String {
    format!("[{}, {}, {}]", number(value.x), number(value.y), number(value.z))
}

fn quaternion(value: Quat) -> String {
    let [w, x, y, z] = [value.w, value.i, value.j, value.k].map(number);
    format!(r#"{{"w": {w}, "x": {x}, "y": {y}, "z": {z}}}"#)
}
