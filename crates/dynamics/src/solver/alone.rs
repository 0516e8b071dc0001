//! One contact with friction, solved directly. Sweeps take the normal and the friction in turn, which is slow where
//! the point lies off the centre of mass.

use carom_geom::Vec3;
use nalgebra::Vector2;

use super::{Freedom, Mover, Row};

/// Newton's steps on the direction of a sliding friction, and the angle below which the next would be rounding.
const STEPS: usize = 8;
const SETTLED: f64 = 1e-8;

impl Row {
    /// Gives the row the impulse that it would take if it were the only one, if that is found.
    pub(super) fn solve_alone(&mut self, movers: &mut [Mover], freedom: Freedom) {
        if freedom != Freedom::Normal
            && self.friction > 0.0
            && !self.has_twist()
            && let Some(impulse) = self.lone_impulse(self.velocity(movers), freedom == Freedom::Both)
        {
            self.replace(movers, 0, impulse);
        }
    }

    /// Unless it `yields`, the pressure stays as it is.
    fn lone_impulse(&self, velocity: Vec3, yields: bool) -> Option<Vec3> {
        let (direct, coupling, slip_mass) = (self.normal_response.x, self.normal_response.yz(), self.slip_mass);
        let (response, friction, held) = (slip_mass.try_inverse()?, self.friction, self.impulse);
        // The velocities with no impulse.
        let closing = direct * held.x + coupling.dot(&held.yz()) - velocity.x;
        let slip = velocity.yz() - coupling * held.x - response * held.yz();
        let carried = slip_mass * coupling;
        let pressure = if yields { (closing + carried.dot(&slip)) / (direct - carried.dot(&coupling)) } else { held.x };
        let grip = -(slip_mass * slip + carried * pressure);
        if pressure > 0.0 && grip.norm_squared() <= (friction * pressure).powi(2) {
            return Some(Vec3::new(pressure, grip.x, grip.y));
        }
        // It slides: turn the friction until the slip that is left lies along it.
        let mut way = held.yz().try_normalize(0.0)?;
        let press =
            |way: Vector2<f64>| if yields { closing / (direct + friction * coupling.dot(&way)) } else { held.x };
        for _ in 0..STEPS {
            let (aside, pressure) = (Vector2::new(-way.y, way.x), press(way));
            let gained = coupling + response * way * friction;
            let left = slip + gained * pressure;
            let growth = if yields { -pressure * pressure * friction * coupling.dot(&aside) / closing } else { 0.0 };
            let change = gained * growth + response * aside * (friction * pressure);
            let turn = left.dot(&aside) / (left.dot(&way) - change.dot(&aside));
            way = (way + aside * turn).normalize();
            if turn.abs() < SETTLED {
                let impulse = Vec3::new(1.0, way.x * friction, way.y * friction) * press(way);
                return (impulse.x > 0.0 && left.dot(&way) <= 0.0).then_some(impulse);
            }
        }
        None
    }
}
