//! A *kick*: the impulses that end one substep and begin the next, and what it asks of each contact.

use carom_dynamics::constraint::PUSH_ONLY;
use carom_dynamics::impact::rebounds;
use carom_geom::Vec3;

use super::bodies::Bodies;
use super::contacts::Candidate;
use crate::advance::region::Region;
use crate::rules::{overlap, rest};
use crate::tolerance::Tolerance;
use crate::tuning::{DEEPEST, FREE_CLOSING, RISE, SUNK_HOP};

/// The lengths of the substeps before and after a kick, either of which may be zero.
#[derive(Clone, Copy)]
pub(super) struct Kick {
    pub last: f64,
    pub next: f64,
    /// The time in which an open contact may close by its gap.
    pub horizon: f64,
    /// The bodies' mean speed, but for their fall since the last kick.
    pub speed: f64,
    /// That is much less than a substep's fall.
    pub is_quiet: bool,
    /// See [`Bodies::pull`].
    pull: f64,
    pub caution: Caution,
}

/// What a kick leaves out, because it would add energy otherwise.
#[derive(Clone, Copy, PartialEq, PartialOrd)]
pub(super) enum Caution {
    None,
    /// No point rebounds, rises or is aimed, and no joint closes its gap.
    Plastic,
    /// Nor is any joint aimed, or any row warm-started. Every row then only resists motion, and cannot add energy.
    Unaimed,
}

impl Kick {
    pub(super) fn new(region: &Region, bodies: &Bodies, [last, next]: [f64; 2], horizon: f64) -> Self {
        let (fall, states) = (region.slice.store.gravity * (last / 2.0), &bodies.states[..bodies.awake]);
        let speed = states.iter().map(|it| (it.velocity - fall).norm()).sum::<f64>() / bodies.dynamic as f64;
        let (is_quiet, pull) = (speed < bodies.pull * horizon / 4.0, bodies.pull);
        Self { last, next, horizon, speed, is_quiet, pull, caution: Caution::None }
    }

    /// The kick that begins the first of the equal substeps, none longer than `longest`, that end the slice.
    pub(super) fn before_substep(region: &Region, bodies: &Bodies, last: f64, longest: f64) -> Self {
        let left = region.slice.length - region.now;
        let next = left / (left / longest - 1e-6).ceil().max(1.0);
        Self::new(region, bodies, [last, next], next.max(longest / 2.0))
    }

    /// How fast a point may close: by its gap, less the gap that it may `hover` at. In a lively region, one that has
    /// sunk must rise again.
    #[inline]
    pub(super) fn closing(&self, gap: f64, hover: f64, tolerance: &Tolerance) -> f64 {
        if gap >= 0.0 || self.is_quiet || self.is_plastic() || self.next == 0.0 {
            return (gap - hover).max(0.0) / self.horizon;
        }
        (overlap::room(gap, tolerance.overlap(), RISE) / self.horizon).max(-RISE * self.speed)
    }

    /// The bias and the bounds of a point that rebounds, or `None` for one that does not. It closes at `speed`, to
    /// which the solver's velocities add `drift`, since they are those half a substep on.
    #[inline(always)]
    pub(super) fn aim_point(
        &self,
        gap: f64,
        [speed, drift]: [f64; 2],
        [restitution, rest_speed]: [f64; 2],
        tolerance: &Tolerance,
    ) -> Option<(f64, [f64; 2])> {
        (!self.is_plastic() && rebounds(restitution, speed, rest_speed)).then(|| {
            match self.is_due(gap, speed, tolerance) {
                // It is left to the next slice.
                _ if self.next == 0.0 => (0.0, [0.0; 2]),
                true => (-restitution * speed - drift, PUSH_ONLY),
                false => ((gap + 1.5 * self.leeway(speed, tolerance)) / self.horizon, PUSH_ONLY),
            }
        })
    }

    #[inline]
    pub(super) fn is_plastic(&self) -> bool {
        self.caution >= Caution::Plastic
    }

    /// Whether it is one of lively chains in a draft, whose errors the next kicks mend.
    #[inline]
    pub(super) fn is_rough(&self, bodies: &Bodies) -> bool {
        bodies.is_draft && bodies.is_chain && !self.is_quiet
    }

    /// The time over which joints are aimed.
    #[inline]
    pub(super) fn aim(&self) -> f64 {
        if self.caution == Caution::Unaimed { 0.0 } else { self.next }
    }

    /// What turns the last forces into warm starts. Rows that strain against each other would pass their loads on.
    #[inline]
    pub(super) fn warmth(&self) -> f64 {
        if self.caution == Caution::Unaimed { 0.0 } else { self.weight() }
    }

    /// The time for which the kick's forces act.
    pub(super) fn weight(&self) -> f64 {
        (self.last + self.next) / 2.0
    }

    /// The rest speed of a pair. What closes it is not known, so it is taken as all that may: the pull in the region,
    /// or a part of that between free bodies that bear no load. Without any, a rebound that would not clear the slop
    /// in a substep is negligible.
    #[inline]
    pub(super) fn rest_speed(&self, bodies: &Bodies, it: &Candidate) -> f64 {
        let closing =
            match bodies.all.get(it.bodies[0].max(it.bodies[1]) as usize).filter(|_| it.grounded(bodies).is_some()) {
                Some(ground) if ground.is_driven => bodies.pull + bodies.shake,
                None if it.points.iter().all(|point| point.force.linear == Vec3::zeros()) => FREE_CLOSING * bodies.pull,
                _ => bodies.pull,
            };
        rest::rest_speed(closing, &it.tolerance, self.horizon).max(it.tolerance.slop / self.horizon)
    }

    /// How far a point that rebounds at `speed` may sink first. It then rebounds at the kick that is nearest to its
    /// true time. Always taking the earlier kick would make bodies seem larger than they are. A slow point
    /// sinks less, or its rebound would not lift it out again.
    #[inline]
    pub(super) fn leeway(&self, speed: f64, tolerance: &Tolerance) -> f64 {
        let hop = SUNK_HOP * speed * speed / (2.0 * self.pull);
        (0.5 * speed * self.horizon).min(hop).min(DEEPEST / 2.0 * tolerance.size)
    }

    /// Whether this is that kick.
    #[inline]
    pub(super) fn is_due(&self, gap: f64, speed: f64, tolerance: &Tolerance) -> bool {
        !self.is_plastic() && speed * self.horizon > gap + self.leeway(speed, tolerance)
    }
}
