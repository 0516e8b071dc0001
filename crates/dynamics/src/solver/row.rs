//! One contact point in the solver.

use carom_geom::{Mat3, Vec3};
use nalgebra::{Matrix2, Vector2};

use super::{Freedom, Mover};
use crate::{Surface, Wrench};

/// A contact point between two bodies. Velocities are those of the second relative to the first, and impulses act
/// on the second.
#[derive(Clone, Copy, Debug)]
pub struct Row {
    /// Indices of movers, or [`super::FIXED`].
    pub bodies: [u32; 2],
    /// From each centre of mass to the point.
    pub arms: [Vec3; 2],
    /// Columns: the normal, then two tangents.
    pub(super) basis: Mat3,
    /// Added to the movers' relative velocity, in the basis: a kinematic body's motion, less any target.
    offset: Vec3,
    /// In the basis.
    pub(super) impulse: Vec3,
    /// The change of velocity for a unit normal impulse, in the basis.
    pub(super) normal_response: Vec3,
    normal_mass: f64,
    /// Inverts the response to friction.
    pub(super) slip_mass: Matrix2<f64>,
    /// The inverse of the greatest response to friction: the longest step that is safe in every direction.
    least_slip_mass: f64,
    /// Coulomb's coefficient.
    pub friction: f64,
    twist: Twist,
}

/// Resistance to spinning and rolling.
#[derive(Clone, Copy, Debug, Default)]
struct Twist {
    spinning: f64,
    rolling: f64,
    mass: f64,
    /// The next two are in the basis.
    offset: Vec3,
    impulse: Vec3,
}

impl Twist {
    #[inline]
    fn is_on(&self) -> bool {
        self.spinning + self.rolling > 0.0
    }
}

/// A right-handed orthonormal basis with no branch that could divide by zero (Frisvad's, with the sign folded in).
#[inline]
fn basis_around(n: Vec3) -> Mat3 {
    let sign = 1f64.copysign(n.z);
    let k = -1.0 / (sign + n.z);
    let first = Vec3::new(1.0 + sign * n.x * n.x * k, sign * n.x * n.y * k, -sign * n.x);
    Mat3::from_columns(&[n, first, n.cross(&first)])
}

/// The nearest point of a disc about the origin.
#[inline]
pub(super) fn into_disc(point: Vector2<f64>, radius: f64) -> Vector2<f64> {
    let squared = point.norm_squared();
    if squared > radius * radius { point * (radius / squared.sqrt()) } else { point }
}

impl Row {
    /// A row with no impulse yet. The normal points from the first body to the second.
    #[inline]
    pub fn new(movers: &[Mover], bodies: [u32; 2], arms: [Vec3; 2], normal: Vec3, surface: &Surface) -> Self {
        let basis = basis_around(normal);
        let (mut response, mut turning) = (Mat3::zeros(), 0.0);
        for side in 0..2 {
            if let Some(mover) = movers.get(bodies[side] as usize) {
                let levers = Mat3::from_columns(&[0, 1, 2].map(|axis| arms[side].cross(&basis.column(axis))));
                response +=
                    levers.transpose() * (mover.inverse_inertia * levers) + Mat3::identity() * mover.inverse_mass;
                // The trace bounds the greatest eigenvalue.
                turning += mover.inverse_inertia.trace();
            }
        }
        let (p, q, r) = (response.m22, response.m23, response.m33);
        let (spinning, rolling) = (surface.spinning_friction, surface.rolling_friction);
        Self {
            bodies,
            arms,
            basis,
            offset: Vec3::zeros(),
            impulse: Vec3::zeros(),
            normal_response: response.column(0).into(),
            normal_mass: response.m11.recip(),
            slip_mass: Matrix2::new(r, -q, -q, p) * (p * r - q * q).recip(),
            least_slip_mass: (p.max(r) + q.abs()).recip(),
            friction: surface.friction,
            twist: Twist { spinning, rolling, mass: 1.5 / turning, ..Twist::default() },
        }
    }

    pub(super) fn has_twist(&self) -> bool {
        self.twist.is_on()
    }

    pub(super) fn without_twist(&self) -> Self {
        Self { twist: Twist::default(), ..*self }
    }

    /// From the first body to the second.
    #[inline]
    pub fn normal(&self) -> Vec3 {
        self.basis.column(0).into()
    }

    /// The normal impulse that changes the normal velocity by one: 1/K.
    #[inline]
    pub fn normal_mass(&self) -> f64 {
        self.normal_mass
    }

    /// Adds to the relative velocity that the row sees.
    #[inline]
    pub fn add_velocity(&mut self, velocity: Vec3) {
        self.offset += self.basis.tr_mul(&velocity);
    }

    /// Lets the contact close at this speed.
    #[inline]
    pub fn allow_closing(&mut self, speed: f64) {
        self.offset.x += speed;
    }

    /// Adds to the relative angular velocity that the row sees.
    #[inline]
    pub fn add_angular_velocity(&mut self, angular_velocity: Vec3) {
        self.twist.offset += self.basis.tr_mul(&angular_velocity);
    }

    /// The normal part of the impulse.
    #[inline]
    pub fn pressure(&self) -> f64 {
        self.impulse.x
    }

    /// The impulse on the second body, with the angular part about the contact point.
    #[inline]
    pub fn impulse(&self) -> Wrench {
        let angular = if self.twist.is_on() { self.basis * self.twist.impulse } else { Vec3::zeros() };
        Wrench { linear: self.basis * self.impulse, angular }
    }

    /// Replaces the impulse by the nearest that the contact can give, and applies the change.
    #[inline]
    pub fn set_impulse(&mut self, movers: &mut [Mover], impulse: Wrench) {
        let local = self.basis.tr_mul(&impulse.linear);
        let pressure = local.x.max(0.0);
        let grip = into_disc(local.yz(), self.friction * pressure);
        self.replace(movers, 0, Vec3::new(pressure, grip.x, grip.y));
        if self.twist.is_on() {
            self.replace_twist(movers, 0, self.basis.tr_mul(&impulse.angular));
        }
    }

    /// The relative velocity, with what was added to it: along the normal, then along the two tangents.
    #[inline]
    pub fn velocity(&self, movers: &[Mover]) -> Vec3 {
        self.velocity_from(movers, 0)
    }

    /// [`Self::velocity`] in the world frame.
    #[inline]
    pub fn world_velocity(&self, movers: &[Mover]) -> Vec3 {
        self.basis * self.velocity(movers)
    }

    /// The relative angular velocity in the world frame, with what was added to it.
    #[inline]
    pub fn world_angular_velocity(&self, movers: &[Mover]) -> Vec3 {
        self.basis * self.angular_velocity_from(movers, 0)
    }

    #[inline(always)]
    fn slot(&self, side: usize, first: u32) -> usize {
        self.bodies[side].wrapping_sub(first) as usize
    }

    #[inline(always)]
    fn velocity_from(&self, movers: &[Mover], first: u32) -> Vec3 {
        let of = |side: usize| match movers.get(self.slot(side, first)) {
            Some(mover) => mover.velocity + mover.angular_velocity.cross(&self.arms[side]),
            None => Vec3::zeros(),
        };
        let relative = of(1) - of(0);
        Vec3::from([0, 1, 2].map(|axis| self.basis.column(axis).dot(&relative))) + self.offset
    }

    fn angular_velocity_from(&self, movers: &[Mover], first: u32) -> Vec3 {
        let of = |side: usize| movers.get(self.slot(side, first)).map_or(Vec3::zeros(), |mover| mover.angular_velocity);
        self.basis.tr_mul(&(of(1) - of(0))) + self.twist.offset
    }

    #[inline(always)]
    pub(super) fn replace(&mut self, movers: &mut [Mover], first: u32, impulse: Vec3) {
        let change = self.basis * (impulse - self.impulse);
        self.impulse = impulse;
        if let Some(mover) = movers.get_mut(self.slot(0, first)) {
            mover.strike(Wrench::at(self.arms[0], -change));
        }
        if let Some(mover) = movers.get_mut(self.slot(1, first)) {
            mover.strike(Wrench::at(self.arms[1], change));
        }
    }

    /// Sets the angular impulse as near to `wanted` as the pressure allows, and returns the size of the change.
    fn replace_twist(&mut self, movers: &mut [Mover], first: u32, wanted: Vec3) -> f64 {
        let limit = self.twist.spinning * self.impulse.x;
        let rolling = into_disc(wanted.yz(), self.twist.rolling * self.impulse.x);
        let impulse = Vec3::new(wanted.x.max(-limit).min(limit), rolling.x, rolling.y);
        let change = self.basis * (impulse - self.twist.impulse);
        self.twist.impulse = impulse;
        for (side, sign) in [(0, -1.0), (1, 1.0)] {
            if let Some(mover) = movers.get_mut(self.slot(side, first)) {
                mover.angular_velocity += mover.inverse_inertia * change * sign;
            }
        }
        change.amax()
    }

    /// Solves this row with the others held. Returns how much its velocity changed.
    #[inline(always)]
    pub(super) fn relax(&mut self, movers: &mut [Mover], first: u32, freedom: Freedom) -> f64 {
        let velocity = self.velocity_from(movers, first);
        let mut pressure = self.impulse.x;
        if freedom != Freedom::Friction {
            pressure = (pressure - velocity.x * self.normal_mass).max(0.0);
        }
        if pressure == 0.0 && self.impulse.x == 0.0 {
            return 0.0;
        }
        let pushed = pressure - self.impulse.x;
        let mut correction = (pushed * self.normal_response.x).abs();
        let mut grip = self.impulse.yz();
        if freedom != Freedom::Normal && self.friction > 0.0 {
            let (slip, limit) = (velocity.yz() + self.normal_response.yz() * pushed, self.friction * pressure);
            let sticking = grip - self.slip_mass * slip;
            // A sliding contact takes an isotropic step, whose fixed point opposes the slip exactly.
            grip = if sticking.norm_squared() <= limit * limit {
                sticking
            } else {
                into_disc(grip - slip * self.least_slip_mass, limit)
            };
            let change = grip - self.impulse.yz();
            correction += (change.x.abs() + change.y.abs()) * self.normal_response.x;
        }
        self.replace(movers, first, Vec3::new(pressure, grip.x, grip.y));
        if freedom != Freedom::Normal && self.twist.is_on() {
            let wanted = self.twist.impulse - self.angular_velocity_from(movers, first) * self.twist.mass;
            // √(K / mass) turns an angular impulse into a speed of like energy.
            correction += self.replace_twist(movers, first, wanted) * (self.normal_response.x / self.twist.mass).sqrt();
        }
        correction
    }
}
