//! A ball on a static plane, in closed form: it slides under a steady friction until its slip stops, and then rolls.

use carom_dynamics::{State, Surface};
use carom_geom::Vec3;

use crate::form::Form;
use crate::tolerance;

/// A slope whose pull across the slip is below this share of gravity does not turn the slip.
const STRAIGHT: f64 = 1e-13;

/// A ball and its one lasting contact.
#[derive(Clone, Copy)]
pub(crate) struct Roller<'a> {
    pub form: &'a Form,
    /// Out of the plane.
    pub normal: Vec3,
    pub surface: Surface,
    pub gravity: Vec3,
    pub slop: f64,
    /// Of the slice.
    pub length: f64,
}

/// A steady force at the contact.
#[derive(Clone, Copy)]
pub(crate) struct Stretch {
    /// Both act on the ball.
    pub pressure: f64,
    pub friction: Vec3,
    pub duration: f64,
}

impl Roller<'_> {
    /// Whether turning changes neither a body's surface nor its inertia.
    #[inline]
    pub(crate) fn suits(form: &Form) -> bool {
        form.round && form.inertia.is_isotropic()
    }

    /// From the centre to the contact.
    #[inline]
    pub(crate) fn arm(&self) -> Vec3 {
        self.normal * -self.form.radius
    }

    /// Whether the ball lies on the plane so exactly that its gap and its speed across it need no correction.
    #[inline]
    pub(crate) fn is_seated(&self, state: &State, gap: f64) -> bool {
        (-tolerance::DRIFT * self.slop..=tolerance::HOVER * self.slop).contains(&gap)
            && state.velocity.dot(&self.normal).abs() * self.length <= tolerance::CREEP * self.slop
            && self.surface.rolling_friction + self.surface.spinning_friction == 0.0
    }

    /// Whether it is too fast to fall asleep, with steps of `dt`.
    #[inline]
    pub(crate) fn is_moving(&self, state: &State, dt: f64) -> bool {
        let turning = state.angular_velocity(&self.form.inertia).norm_squared() * self.form.radius.powi(2);
        state.velocity.norm_squared() + turning > (tolerance::EQUILIBRIUM * dt).powi(2) * self.gravity.norm_squared()
    }

    /// The force on a seated ball, for as much of `left` as it is steady. `None` if there is no such force: the slip
    /// turns, the grip fails, or the ball leaves the plane.
    #[inline]
    pub(crate) fn stretch(&self, state: &State, left: f64) -> Option<Stretch> {
        let (inertia, normal) = (&self.form.inertia, self.normal);
        let across = |vector: Vec3| vector - normal * vector.dot(&normal);
        // All per unit of mass. What is left of a speed off the plane, or of a slip, is gone by the end.
        let horizon = left.max(tolerance::SHORTEST * self.length);
        let (pressure, pull) = (-(self.gravity + state.velocity / horizon).dot(&normal), across(self.gravity));
        let slip = across(state.velocity + state.angular_velocity(inertia).cross(&self.arm()));
        // Friction changes the slip 1 + m r²/I times as fast as the velocity.
        let leverage = 1.0 + inertia.mass() * self.form.radius.powi(2) / inertia.tensor().m11;
        let stretch = |friction: Vec3, duration: f64| {
            let mass = inertia.mass();
            (pressure > 0.0).then(|| Stretch { pressure: pressure * mass, friction: friction * mass, duration })
        };
        if self.surface.static_friction == 0.0 {
            return stretch(Vec3::zeros(), left);
        }
        if slip.norm_squared() * self.length.powi(2) < self.slop.powi(2) {
            let grip = -(pull + slip / horizon) / leverage;
            return stretch(grip, left)
                .filter(|_| grip.norm_squared() <= (self.surface.static_friction * pressure).powi(2));
        }
        let (speed, friction) = (slip.norm(), self.surface.friction * pressure);
        let way = slip / speed;
        let braking = leverage * friction - pull.dot(&way);
        stretch(way * -friction, if braking * left > speed { speed / braking } else { left })
            .filter(|_| pull.cross(&way).amax() <= STRAIGHT * self.gravity.amax())
    }

    /// On the ball.
    #[inline]
    pub(crate) fn force(&self, stretch: &Stretch) -> Vec3 {
        self.normal * stretch.pressure + stretch.friction
    }

    /// The acceleration and the torque that a stretch gives.
    #[inline]
    pub(crate) fn effect(&self, stretch: &Stretch) -> (Vec3, Vec3) {
        (self.gravity + self.force(stretch) * self.form.inertia.inverse_mass(), self.arm().cross(&stretch.friction))
    }
}
