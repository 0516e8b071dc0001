//! The conservation assertions. They measure the bodies' states, and never reuse the formula that made an impulse.

use std::fmt;

use carom_geom::{Contact, Piece, Vec3};

use crate::{Inertia, State, Wrench};

/// The share of the energy or momentum in play that rounding may account for. It allows for a needle, whose moments
/// of inertia differ by a factor of a million.
const ROUNDING: f64 = 1e-9;
/// Of two faces within this many radians, either may give the normal. A wide one then reaches past a narrow one's
/// plane.
const PARALLEL: f64 = 1e-8;
/// The size of a smaller momentum cannot be taken, since its square underflows.
const UNMEASURED: f64 = 1e-150;

/// A law that impacts must obey.
#[non_exhaustive]
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Law {
    /// A wave of normal impulses loses (1 − e²) times what a plastic one would.
    ImpactLoss,
    /// Friction, and an impact without rebound, lose what is booked for them and never gain.
    Dissipation,
    /// Linear momentum changes only by what static and kinematic bodies supply.
    LinearMomentum,
    /// Angular momentum changes only by what static and kinematic bodies supply.
    AngularMomentum,
    /// Each convex body lies wholly on its own side of the plane through its contact point.
    Normal,
}

impl fmt::Display for Law {
    fn fmt(&self, formatter: &mut fmt::Formatter<'_>) -> fmt::Result {
        formatter.write_str(match self {
            Self::ImpactLoss => "the kinetic energy lost in an impact (J)",
            Self::Dissipation => "the kinetic energy lost to friction or a plastic impact (J)",
            Self::LinearMomentum => "a component of the linear momentum gained in an impact (kg m/s)",
            Self::AngularMomentum => "a component of the angular momentum gained in an impact (kg m²/s)",
            Self::Normal => "the reach of a body past its contact plane (m)",
        })
    }
}

/// A broken law.
#[derive(Clone, Copy, Debug, PartialEq, thiserror::Error)]
#[error("{law} should be {expected:e} but is {actual:e}")]
pub struct Breach {
    /// Which.
    pub law: Law,
    /// What the law requires.
    pub expected: f64,
    /// What was measured.
    pub actual: f64,
}

fn require(law: Law, expected: f64, actual: f64, tolerance: f64) -> Result<(), Breach> {
    if (actual - expected).abs() <= tolerance { Ok(()) } else { Err(Breach { law, expected, actual }) }
}

/// The energy and momentum of some bodies at one instant.
#[derive(Clone, Copy, Debug)]
pub struct Stock {
    energy: f64,
    momentum: Wrench,
    /// Sums of magnitudes, which set the scale of rounding errors.
    energy_scale: f64,
    linear_scale: f64,
    angular_scale: f64,
}

impl Stock {
    /// Measures the bodies, with angular momentum about `origin`.
    pub fn of<'a>(bodies: impl Iterator<Item = (&'a State, &'a Inertia)>, origin: Vec3) -> Self {
        let mut stock =
            Self { energy: 0.0, momentum: Wrench::default(), energy_scale: 0.0, linear_scale: 0.0, angular_scale: 0.0 };
        for (state, inertia) in bodies {
            let energy = state.kinetic_energy(inertia);
            let linear = (2.0 * energy.abs() * inertia.mass()).sqrt();
            let lever = (state.centre - origin).norm() + (inertia.tensor().trace() / inertia.mass()).sqrt();
            stock.energy += energy;
            stock.energy_scale += energy;
            stock.momentum += state.momentum(inertia, origin);
            stock.linear_scale += linear;
            // Far from the world's origin, the arms themselves are rounded.
            stock.angular_scale += linear * (lever + 1e-6 * origin.amax());
        }
        stock
    }

    /// Allows for the rounding that the bodies took on when they were as lively as in `earlier`.
    #[must_use]
    pub fn since(self, earlier: &Self) -> Self {
        let (linear_scale, angular_scale) =
            (self.linear_scale.max(earlier.linear_scale), self.angular_scale.max(earlier.angular_scale));
        Self { energy_scale: self.energy_scale.max(earlier.energy_scale), linear_scale, angular_scale, ..self }
    }

    /// Allows for the rounding of impulses whose sizes sum to `exchanged`, which in a wedge can far exceed the momenta.
    /// They round the velocities, and then work through those errors, so the allowance goes as their square.
    #[must_use]
    pub fn under(self, exchanged: f64) -> Self {
        let stress = exchanged / (self.linear_scale + f64::MIN_POSITIVE);
        let excess = stress * (1.0 + stress) * (64.0 * f64::EPSILON / ROUNDING);
        Self { energy_scale: self.energy_scale * (1.0 + excess.min(1e6)), ..self }
    }

    /// Asserts that the kinetic energy fell by `loss`, after allowing for the `work_in` of kinematic bodies, and
    /// that `loss` is no gain.
    pub fn check_energy(&self, after: &Self, law: Law, loss: f64, work_in: f64) -> Result<(), Breach> {
        let tolerance = ROUNDING * (self.energy_scale + after.energy_scale + work_in.abs()) + f64::MIN_POSITIVE;
        require(law, loss.max(0.0), self.energy + work_in - after.energy, tolerance)
    }

    /// Asserts that the momenta changed by what immovable bodies `supplied`. `exchanged` is the sum of the impulses'
    /// sizes, which in a wedge can far exceed the momenta.
    pub fn check_momentum(&self, after: &Self, supplied: Wrench, exchanged: f64) -> Result<(), Breach> {
        let gained = after.momentum - self.momentum;
        let linear = self.linear_scale + after.linear_scale + UNMEASURED;
        let share = ROUNDING * (1.0 + exchanged / linear);
        let angular = self.angular_scale + after.angular_scale + UNMEASURED;
        (0..3).try_for_each(|axis| {
            require(Law::LinearMomentum, supplied.linear[axis], gained.linear[axis], share * linear)
        })?;
        (0..3).try_for_each(|axis| {
            require(Law::AngularMomentum, supplied.angular[axis], gained.angular[axis], share * angular)
        })
    }
}

/// Asserts that all of `a` lies on or below the plane through its contact point, and all of `b` on or above the
/// plane through its own, to within `tolerance` metres.
pub fn check_normal(a: &Piece, b: &Piece, contact: &Contact, tolerance: f64) -> Result<(), Breach> {
    for (piece, point, outward) in [(a, contact.point_a, contact.normal), (b, contact.point_b, -contact.normal)] {
        let reach = match piece.half_space() {
            Some((_, normal)) if (normal - outward).norm() > ROUNDING => f64::INFINITY,
            Some((surface, normal)) => (surface - point).dot(&normal),
            None => {
                let arm = piece.support(outward) - point;
                arm.dot(&outward) + piece.rounding() - PARALLEL * arm.norm()
            }
        };
        require(Law::Normal, 0.0, reach.max(0.0), tolerance)?;
    }
    Ok(())
}
