//! What a part of the world did in a slice, kept aside until the slice is sure to stand.

use std::ops::Range;

use carom_dynamics::impact::{Collision, Outcome};
use carom_dynamics::solver::FIXED;
use carom_dynamics::{State, Wrench};
use carom_geom::Vec3;

use crate::form::Form;
use crate::ledger::Tally;
use crate::{BodyId, Impact, Waypoint};

#[derive(Clone, Debug, Default)]
pub(crate) struct Journal {
    pub tally: Tally,
    pub impacts: Vec<Impact>,
    pub waypoints: Vec<Waypoint>,
}

impl Journal {
    pub(crate) fn followed_by(mut self, later: Self) -> Self {
        self.tally += later.tally;
        self.impacts.extend(later.impacts);
        self.waypoints.extend(later.waypoints);
        self
    }

    /// Books the losses of a resolved collision, and what immovable bodies supplied in it.
    #[inline]
    pub(crate) fn book(&mut self, collision: &Collision, outcome: &Outcome) {
        let tally = &mut self.tally;
        tally.impact_loss += outcome.impact_loss;
        tally.friction_loss += outcome.friction_loss;
        tally.work_in += outcome.work_in;
        for (point, blow) in collision.points.iter().zip(&collision.blows).filter(|it| it.0.bodies.contains(&FIXED)) {
            tally.supplied += blow.impulse.shifted(point.position) * if point.bodies[0] == FIXED { 1.0 } else { -1.0 };
        }
    }

    /// Notes a waypoint, if the body's state has changed.
    pub(crate) fn trace(&mut self, time: f64, body: u32, form: &Form, [before, after]: [&State; 2]) {
        self.waypoints.extend((before != after).then(|| Waypoint {
            time,
            body: BodyId(body),
            position: form.origin(after),
            orientation: after.orientation,
            velocity_before: before.velocity,
            velocity: after.velocity,
            angular_velocity: after.angular_velocity(&form.inertia),
        }));
    }

    /// Logs one pair's `points` of a resolved collision as an impact, if any closed faster than `least` gives for its
    /// rest speed. Returns whether it did.
    #[inline]
    pub(crate) fn log(
        &mut self,
        time: f64,
        bodies: [u32; 2],
        collision: &Collision,
        points: Range<usize>,
        least: impl Fn(f64) -> f64,
    ) -> bool {
        let (points, blows) = (&collision.points[points.clone()], &collision.blows[points]);
        let (mut impulse, mut offset, mut normal, mut total) = (Wrench::default(), Vec3::zeros(), Vec3::zeros(), 0.0);
        let (mut approach_speed, mut energy_loss, mut counts) = (0f64, 0.0, false);
        for (point, blow) in points.iter().zip(blows) {
            let weight = blow.impulse.linear.dot(&point.normal).max(0.0);
            impulse += blow.impulse;
            offset += (point.position - points[0].position) * weight;
            normal += point.normal * weight;
            total += weight;
            approach_speed = approach_speed.max(blow.approach_speed);
            energy_loss += blow.loss;
            counts |= weight > 0.0 && blow.approach_speed > least(point.rest_speed);
        }
        if counts {
            let [a, b] = bodies.map(BodyId);
            let (point, normal) =
                (points[0].position + offset / total, normal.try_normalize(0.0).unwrap_or(points[0].normal));
            self.impacts.push(Impact {
                time,
                a,
                b,
                point,
                normal,
                approach_speed,
                impulse: impulse.linear,
                energy_loss,
            });
            self.tally.impacts += 1;
        }
        counts
    }
}
