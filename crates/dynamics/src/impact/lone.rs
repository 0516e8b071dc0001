//! The law in closed form, for the commonest impacts: one point that rebounds, either smooth or between balls.
//!
//! In both, friction cannot change the normal velocity, so one wave is all there is.

use carom_geom::Vec3;

use super::{Blow, Collision, NOISE, Outcome, Point};
use crate::Wrench;
use crate::audit::{Breach, Law, Stock};

/// In row updates.
const WORK: usize = 3;
/// The impulse acts against the first body and on the second.
const SIGNS: [f64; 2] = [-1.0, 1.0];

/// How the bodies move at the point, and how they answer an impulse there.
#[derive(Default)]
struct Response {
    /// Of the second body, relative to the first.
    velocity: Vec3,
    /// The speed that counts as zero.
    noise: f64,
    /// From each centre of mass to the point, and the moment of a unit normal impulse.
    arms: [Vec3; 2],
    levers: [Vec3; 2],
    /// The change of velocity for a unit impulse along the normal, and between balls for one across it.
    along: f64,
    across: f64,
    /// A party is not a ball: its normal misses its centre, or its moments of inertia differ.
    lopsided: bool,
}

impl Collision<'_> {
    /// Resolves the impact if it has a closed form, and changes nothing if not.
    #[inline]
    pub(super) fn resolve_lone(&mut self, checks: bool) -> Result<Option<Outcome>, Breach> {
        let [point] = self.points[..] else { return Ok(None) };
        let (surface, normal, response) = (&point.surface, point.normal, self.response(&point));
        let (speed, restitution) = (-response.velocity.dot(&normal), surface.restitution.min(1.0));
        let rebounds = speed > response.noise && restitution * speed > point.rest_speed;
        let twists = surface.rolling_friction + surface.spinning_friction > 0.0;
        if !rebounds || twists || (surface.friction > 0.0 && response.lopsided) {
            return Ok(None);
        }
        let mut outcome = Outcome { work: WORK, ..Outcome::default() };
        let pressure = (1.0 + restitution) * speed / response.along;
        let (mut impulse, first) = (normal * pressure, checks.then(|| self.take_stock(point.position)));
        outcome.impact_loss = (1.0 - restitution) * speed * pressure / 2.0;
        self.apply(&point, impulse, response.levers.map(|lever| lever * pressure));
        if let Some(first) = first {
            self.audit(&point, first, impulse, Law::ImpactLoss, outcome.impact_loss)?;
        }
        if surface.friction > 0.0 {
            // Friction opposes the slip, and stops it unless Coulomb's bound comes first.
            let slip = response.velocity + normal * speed;
            let share = response.across.recip().min(surface.friction * pressure / slip.norm());
            let (grip, before) = (slip * -share, first.map(|first| self.take_stock(point.position).since(&first)));
            outcome.friction_loss = share * slip.norm_squared() * (1.0 - share * response.across / 2.0);
            self.apply(&point, grip, response.arms.map(|arm| arm.cross(&grip)));
            if let Some(before) = before {
                self.audit(&point, before, grip, Law::Dissipation, outcome.friction_loss)?;
            }
            impulse += grip;
        }
        outcome.work_in -= impulse.dot(&point.drive[0]);
        self.blows.clear();
        self.blows.push(Blow {
            impulse: Wrench { linear: impulse, ..Wrench::default() },
            approach_speed: speed,
            loss: outcome.impact_loss + outcome.friction_loss,
        });
        Ok(Some(outcome))
    }

    #[inline]
    fn response(&self, point: &Point) -> Response {
        let mut response =
            Response { velocity: point.drive[0], noise: NOISE * point.drive[0].amax(), ..Response::default() };
        for (side, sign) in SIGNS.into_iter().enumerate() {
            let Some(party) = self.parties.get(point.bodies[side] as usize) else { continue };
            let (state, inertia) = (&party.state, party.inertia);
            let (arm, turning) = (point.position - state.centre, state.angular_velocity(inertia));
            response.velocity += (state.velocity + turning.cross(&arm)) * sign;
            response.noise = response.noise.max(NOISE * (state.velocity.amax() + turning.amax() * arm.amax()));
            response.arms[side] = arm;
            response.along += inertia.inverse_mass();
            response.across += inertia.inverse_mass() + arm.norm_squared() * inertia.inverse.m11;
            response.lopsided |= !inertia.is_isotropic();
            if !party.is_central(arm, point.normal) {
                let lever = arm.cross(&point.normal);
                response.along += lever.dot(&inertia.angular_velocity(&state.orientation, lever));
                (response.levers[side], response.lopsided) = (lever, true);
            }
        }
        response
    }

    /// `moments` are those of the impulse about each body's centre of mass.
    #[inline]
    fn apply(&mut self, point: &Point, linear: Vec3, moments: [Vec3; 2]) {
        for (side, sign) in SIGNS.into_iter().enumerate() {
            if let Some(party) = self.parties.get_mut(point.bodies[side] as usize) {
                party.state.strike(party.inertia, Wrench { linear, angular: moments[side] } * sign);
            }
        }
    }

    /// Holds an impulse that has been applied to the conservation laws.
    #[cold]
    fn audit(&self, point: &Point, before: Stock, impulse: Vec3, law: Law, loss: f64) -> Result<(), Breach> {
        let (after, fixed) =
            (self.take_stock(point.position), point.bodies.map(|body| body as usize >= self.parties.len()));
        let supplied = impulse * (f64::from(fixed[0]) - f64::from(fixed[1]));
        before.check_energy(&after, law, loss, -impulse.dot(&point.drive[0]))?;
        before.check_momentum(&after, Wrench { linear: supplied, ..Wrench::default() }, impulse.norm())
    }
}
