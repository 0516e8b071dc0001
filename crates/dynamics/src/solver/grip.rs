//! One contact in Newton's method: its state, that state's law, and how far a step may go before it changes.

use carom_geom::toi::time_to_close;
use carom_geom::{Mat3, Vec3};
use nalgebra::{Matrix6x3, Vector2, Vector6};

use super::dense::Dense;
use super::row::into_disc;
use super::{Freedom, Mover, Row};

/// Friction below this share of its bound is not on it by rounding.
const INSIDE: f64 = 1.0 - 1e-9;
/// The tangent of the angle that a sliding friction may turn by in one step.
const WIDEST_TURN: f64 = 0.7;

#[derive(Clone, Copy, Debug, PartialEq)]
enum Grip {
    Open,
    Sticks,
    /// The way that friction acts, and the speed of the slip against it.
    Slides(Vector2<f64>, f64),
}

/// A mover that some row touches, with the square roots of its inverse mass and inertia.
pub(super) struct Body {
    pub index: u32,
    linear: f64,
    angular: Mat3,
}

impl Body {
    pub(super) fn new(index: u32, mover: &Mover) -> Option<Self> {
        Some(Self { index, linear: mover.inverse_mass.sqrt(), angular: mover.inverse_inertia.cholesky()?.l() })
    }
}

/// One row. The bodies' velocities are scaled so that their mass matrix is the identity.
pub(super) struct Term {
    /// Each body's place, and the change in its velocities for a unit impulse.
    sides: [Option<(usize, Matrix6x3<f64>)>; 2],
    mass: f64,
    friction: f64,
    grip: Grip,
    /// Like all its vectors, in the row's basis.
    pub impulse: Vec3,
    velocity: Vec3,
    /// The step at hand: the velocity that it leads to, the change in the impulse, and the turn of a sliding friction.
    aim: Vec3,
    push: Vec3,
    turn: f64,
    /// The speed of slip across a sliding friction that turns it by a radian.
    steadiness: f64,
    /// The push is this times the aim.
    slope: Mat3,
}

impl Term {
    pub(super) fn new(row: &Row, movers: &[Mover], bodies: &[Body], freedom: Freedom) -> Self {
        let sides = [(0, -1.0), (1, 1.0)].map(|(side, sign)| {
            let place = bodies.iter().position(|body| body.index == row.bodies[side])?;
            let mut map = Matrix6x3::zeros();
            for (axis, way) in row.basis.column_iter().enumerate() {
                let (way, body) = (way * sign, &bodies[place]);
                map.fixed_view_mut::<3, 1>(0, axis).copy_from(&(way * body.linear));
                map.fixed_view_mut::<3, 1>(3, axis).copy_from(&body.angular.tr_mul(&row.arms[side].cross(&way)));
            }
            Some((place, map))
        });
        let (mass, friction) = (row.normal_mass(), if freedom == Freedom::Normal { 0.0 } else { row.friction });
        let (impulse, velocity, zero) = (row.impulse, row.velocity(movers), Vec3::zeros());
        let grip = match impulse.yz().try_normalize(0.0) {
            _ if impulse.x == 0.0 => Grip::Open,
            _ if impulse.yz().norm() < INSIDE * friction * impulse.x => Grip::Sticks,
            way => Grip::Slides(way.unwrap_or_else(Vector2::x), velocity.yz().norm()),
        };
        Self {
            sides,
            mass,
            friction,
            grip,
            impulse,
            velocity,
            aim: velocity,
            push: zero,
            turn: 0.0,
            steadiness: 0.0,
            slope: Mat3::zeros(),
        }
    }

    #[inline]
    fn response(&self, changes: &[Vector6<f64>]) -> Vec3 {
        let mut change = Vec3::zeros();
        self.sides.iter().flatten().for_each(|(body, map)| change += map.tr_mul(&changes[*body]));
        change
    }

    #[inline]
    fn strike(&self, changes: &mut [Vector6<f64>], impulse: Vec3) {
        self.sides.iter().flatten().for_each(|(body, map)| changes[*body] += map * impulse);
    }

    /// Takes in a change of the bodies' velocities, and returns the correction that a sweep would then make.
    pub(super) fn follow(&mut self, changes: &[Vector6<f64>], freedom: Freedom) -> f64 {
        self.velocity += self.response(changes);
        let wanted = self.impulse - self.velocity * self.mass;
        let pressure = if freedom == Freedom::Friction { self.impulse.x } else { wanted.x.max(0.0) };
        let grip = into_disc(wanted.yz(), self.friction * pressure);
        ((pressure - self.impulse.x).abs() + (grip - self.impulse.yz()).abs().sum()) / self.mass
    }

    /// Lets an open contact that would close take load, and a sliding one whose slip would turn back stick.
    pub(super) fn release(&mut self, freedom: Freedom, noise: f64) {
        self.grip = match self.grip {
            Grip::Open if self.aim.x < -noise && freedom != Freedom::Friction => {
                Grip::Slides(-self.aim.yz().try_normalize(0.0).unwrap_or_else(Vector2::x), self.aim.yz().norm())
            }
            Grip::Slides(way, _) if self.friction > 0.0 && way.dot(&self.aim.yz()) > noise => Grip::Sticks,
            grip => grip,
        };
    }

    /// Adds its law to the equations of a step. The contact is `stiffness` times as hard to move as its bodies.
    pub(super) fn linearise(
        &mut self,
        matrix: &mut Dense,
        right: &mut [Vector6<f64>],
        freedom: Freedom,
        stiffness: f64,
    ) {
        let (stiffness, limit) = (stiffness * self.mass, self.friction * self.impulse.x);
        let normal = if freedom == Freedom::Friction { 0.0 } else { stiffness };
        self.slope = match self.grip {
            Grip::Open => return self.slope.fill(0.0),
            Grip::Sticks => Mat3::from_diagonal(&-Vec3::new(normal, stiffness, stiffness)),
            Grip::Slides(way, speed) => {
                let (x, y, drag) = (way.x, way.y, normal * self.friction);
                self.steadiness = speed + limit / stiffness + f64::MIN_POSITIVE;
                let swing = limit / self.steadiness;
                -Mat3::new(
                    normal,
                    0.0,
                    0.0,
                    drag * x,
                    swing * y * y,
                    -swing * x * y,
                    drag * y,
                    -swing * x * y,
                    swing * x * x,
                )
            }
        };
        self.strike(right, self.slope * self.velocity);
        for (row, left) in self.sides.iter().flatten() {
            let weighted = (left * -self.slope).transpose();
            for (column, right) in self.sides.iter().flatten() {
                matrix.add_transposed(*row, *column, &(right * weighted));
            }
        }
    }

    /// Finds its part in the step that changes the bodies' velocities so, and returns the share of that over which
    /// its law stays near to linear.
    pub(super) fn take_aim(&mut self, changes: &[Vector6<f64>]) -> f64 {
        self.aim = self.velocity + self.response(changes);
        self.push = self.slope * self.aim;
        self.turn = match self.grip {
            Grip::Slides(way, _) if self.friction > 0.0 => {
                (-way.perp(&self.aim.yz()) / self.steadiness).clamp(-1e100, 1e100)
            }
            _ => 0.0,
        };
        if self.impulse.x > 0.0 { WIDEST_TURN / self.turn.abs() } else { f64::INFINITY }
    }

    /// The share of the push that keeps the impulse in its cone.
    pub(super) fn room(&self) -> f64 {
        let (impulse, push, squared) = (self.impulse, self.push, self.friction * self.friction);
        let to_apex = if push.x < 0.0 { impulse.x / -push.x } else { f64::INFINITY };
        if self.grip != Grip::Sticks {
            return to_apex;
        }
        let form = |a: Vec3, b: Vec3| squared * a.x * b.x - a.yz().dot(&b.yz());
        time_to_close(form(impulse, impulse), 2.0 * form(impulse, push), 2.0 * form(push, push))
            .map_or(to_apex, |to_side| to_side.min(to_apex))
    }

    /// Takes this share of the step, and adds what that does to the bodies to `changes`.
    pub(super) fn advance(&mut self, share: f64, is_blocked: bool, changes: &mut [Vector6<f64>]) {
        let (before, wanted, slip) = (self.impulse, self.impulse + self.push * share, self.aim.yz());
        self.grip = match self.grip {
            Grip::Sticks if is_blocked => match wanted.yz().try_normalize(0.0).or((-slip).try_normalize(0.0)) {
                Some(way) => Grip::Slides(way, slip.norm()),
                None => Grip::Open,
            },
            Grip::Slides(..) if is_blocked => Grip::Open,
            Grip::Slides(way, _) => {
                let turned = (way + Vector2::new(-way.y, way.x) * (self.turn * share)).normalize();
                Grip::Slides(turned, slip.norm())
            }
            grip => grip,
        };
        self.impulse = match self.grip {
            Grip::Open => Vec3::zeros(),
            Grip::Sticks => wanted,
            Grip::Slides(way, _) => Vec3::new(1.0, way.x * self.friction, way.y * self.friction) * wanted.x.max(0.0),
        };
        self.strike(changes, self.impulse - before);
    }
}
