//! What a part of the world did in a slice, kept aside until the slice is sure to stand: its entries in the ledger,
//! and the impacts that are logged.

use std::ops::Range;

use carom_dynamics::constraint::FIXED;
use carom_dynamics::impact::{Blow, Collision, Resolution};
use carom_dynamics::integrator::Accounts;
use carom_dynamics::joint::Placed;
use carom_dynamics::{Inertia, State, Trajectory, Wrench};
use carom_geom::Vec3;

use super::ledger::Tally;
use crate::bodies::Properties;
use crate::joints::{Entry, NO_BODY};
use crate::space::Pair;
use crate::tolerance::Tolerance;
use crate::tuning::GENTLE;
use crate::{BodyId, Event, Impact, JointId, Waypoint};

#[derive(Clone, Debug, Default)]
pub(crate) struct Journal {
    pub tally: Tally,
    /// Impulses on static and kinematic bodies, with moments about the world's origin.
    pub reactions: Vec<(u32, Wrench)>,
    pub impacts: Vec<Impact>,
    pub events: Vec<Event>,
    pub waypoints: Vec<Waypoint>,
}

impl Journal {
    pub(crate) fn append(&mut self, later: &mut Self) {
        self.tally += std::mem::take(&mut later.tally);
        later.reactions.drain(..).for_each(|(body, impulse)| self.react(body, impulse));
        self.impacts.append(&mut later.impacts);
        self.events.append(&mut later.events);
        self.waypoints.append(&mut later.waypoints);
    }

    /// Books an impulse on a static or kinematic body. The dynamic bodies' momentum is booked apart from this.
    #[inline]
    pub(crate) fn react(&mut self, body: u32, impulse: Wrench) {
        match self.reactions.iter_mut().rev().take(8).find(|entry| entry.0 == body) {
            Some(entry) => entry.1 += impulse,
            None => self.reactions.push((body, impulse)),
        }
    }

    /// Books an impulse that the world or a static or kinematic body gives, with its moment about the world's origin.
    #[inline]
    pub(crate) fn supply(&mut self, body: u32, impulse: Wrench) {
        self.tally.supplied += impulse;
        if body != NO_BODY {
            self.react(body, -impulse);
        }
    }

    /// Books what gravity and the user's load do to a body from the start of its trajectory until `time`.
    #[inline]
    pub(crate) fn follow(
        &mut self,
        trajectory: &Trajectory,
        inertia: &Inertia,
        time: f64,
        gravity: Vec3,
        load: Wrench,
    ) {
        let pull = Wrench { linear: load.linear + gravity * inertia.mass(), ..load };
        if pull != Wrench::default() {
            self.tally.supplied += trajectory.impulse(pull, time);
        }
        if load != Wrench::default() {
            self.tally.work_in += trajectory.work(inertia, load, time);
        }
    }

    /// Books what an island's contacts, joints and drag have done by `time`.
    #[inline]
    pub(crate) fn enter(&mut self, accounts: &Accounts, time: f64) {
        self.tally.impact_loss += accounts.impact_loss;
        self.tally.virial += accounts.virial(time);
        self.tally.friction_loss += accounts.friction_loss(time);
        for (support, given, work) in accounts.supports(time) {
            self.supply(support, given);
            self.tally.work_in += work;
        }
    }

    /// Books the losses of a collision that has been resolved.
    #[inline]
    pub(crate) fn book(&mut self, outcome: &Resolution) {
        self.tally.impact_loss += outcome.impact_loss;
        self.tally.friction_loss += outcome.friction_loss;
        self.tally.work_in += outcome.work_in;
        if let Some(excess) = outcome.cut_short {
            self.tally.excess_loss += excess;
            (self.tally.fallbacks, self.tally.approximate) = (self.tally.fallbacks + 1, true);
        }
    }

    /// Books the reaction at one pair's `manifolds` of a resolved collision, and logs them as an impact if they count
    /// as one. Returns whether they do.
    #[inline]
    pub(crate) fn log(
        &mut self,
        time: f64,
        pair: Pair,
        collision: &Collision,
        manifolds: Range<usize>,
        tolerance: &Tolerance,
        was_lasting: bool,
    ) -> bool {
        let (manifold, first) = collision.manifold(manifolds.start);
        let (mut impulse, mut spread, mut normal, mut total) = (Wrench::default(), Vec3::zeros(), Vec3::zeros(), 0.0);
        let (mut approach_speed, mut energy_loss, mut counts) = (0f64, 0.0, false);
        for index in manifolds {
            let (blow, (_, point)) = (&collision.blows[index], collision.manifold(index));
            self.tally.virial += collision.virial(index);
            impulse += blow.impulse.shifted(point.position - first.position);
            spread += blow.spread + (point.position - first.position) * blow.normal_impulse;
            (normal, total) = (normal + point.normal * blow.normal_impulse, total + blow.normal_impulse);
            (approach_speed, energy_loss) = (approach_speed.max(blow.approach_speed), energy_loss + blow.loss);
            counts |= is_impact(blow, tolerance, was_lasting);
        }
        if let Some(side) = manifold.bodies.iter().position(|&body| body == FIXED) {
            self.supply(pair.bodies()[side], impulse.shifted(first.position) * if side == 0 { 1.0 } else { -1.0 });
        }
        if counts {
            let (point, normal) = (first.position + spread / total, normal.try_normalize(0.0).unwrap_or(first.normal));
            self.note_impact(
                time,
                pair,
                [point, normal],
                impulse.shifted(first.position - point),
                [approach_speed, energy_loss],
            );
        }
        counts
    }

    #[inline]
    pub(crate) fn note_impact(
        &mut self,
        time: f64,
        pair: Pair,
        [point, normal]: [Vec3; 2],
        Wrench { linear: impulse, angular: angular_impulse }: Wrench,
        [approach_speed, energy_loss]: [f64; 2],
    ) {
        let [a, b] = pair.bodies().map(BodyId::unmarked);
        self.impacts.push(Impact {
            time,
            a,
            b,
            point,
            normal,
            approach_speed,
            impulse,
            angular_impulse,
            energy_loss,
            joint: None,
        });
        self.tally.impacts += 1;
    }

    /// Logs the blow of a joint on the limit that pushes its coordinate this way.
    pub(crate) fn note_limit(
        &mut self,
        time: f64,
        (index, entry): (u32, &Entry),
        (placed, way): (&Placed, f64),
        blow: &Blow,
    ) {
        // Gears and drives also act along the axis, and are no part of the limit's blow.
        let impulse = placed.with_effort(blow.impulse, way * blow.normal_impulse);
        let (id, push) = (BodyId::unmarked, placed.coordinate.wrench * way);
        self.impacts.push(Impact {
            time,
            a: id(if entry.ends[0] == NO_BODY { entry.ends[1] } else { entry.ends[0] }),
            b: id(entry.ends[1]),
            point: placed.origin,
            normal: (push.linear + push.angular).normalize(),
            approach_speed: blow.approach_speed / entry.joint.unit(),
            impulse: impulse.linear,
            angular_impulse: impulse.angular,
            energy_loss: blow.loss,
            joint: Some(JointId(id(index))),
        });
        self.tally.impacts += 1;
    }

    /// Notes a waypoint, if the body's state has changed.
    pub(crate) fn trace(&mut self, time: f64, body: u32, properties: &Properties, [before, after]: [&State; 2]) {
        self.waypoints.extend((before != after).then(|| Waypoint {
            time,
            body: BodyId::unmarked(body),
            position: properties.origin(after),
            orientation: after.orientation,
            velocity_before: before.velocity,
            velocity: after.velocity,
            angular_velocity: after.angular_velocity(&properties.inertia),
        }));
    }
}

/// Whether a blow counts as an impact. Where the bodies `were_lasting`, it must be faster than its rest speed.
/// Elsewhere it must only be faster than rounding.
#[inline]
pub(crate) fn is_impact(blow: &Blow, tolerance: &Tolerance, were_lasting: bool) -> bool {
    let least = (blow.rest_speed * if were_lasting { 1.0 } else { GENTLE }).max(tolerance.together());
    blow.normal_impulse > 0.0 && blow.approach_speed > least
}

/// Moves a body through `duration` of free flight, and adds the impulse of its weight to `supplied`.
#[inline(always)]
pub(crate) fn fly(state: &mut State, inertia: &Inertia, gravity: Vec3, duration: f64, supplied: &mut Wrench) {
    if gravity != Vec3::zeros() {
        *supplied += weight_impulse(state, inertia, gravity, duration);
    }
    Trajectory::fly(state, inertia, gravity, duration);
}

#[inline]
pub(crate) fn weight_impulse(state: &State, inertia: &Inertia, gravity: Vec3, duration: f64) -> Wrench {
    Trajectory::impulse_in_flight(
        state,
        gravity,
        Wrench { linear: gravity * inertia.mass(), ..Wrench::default() },
        duration,
    )
}
