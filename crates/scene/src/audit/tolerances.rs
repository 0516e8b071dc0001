//! How much error an audit allows.

use carom_sim::{LocalError, World};
use serde::{Deserialize, Serialize};

use super::{Breach, BreachKind, SUSPECTS};
use crate::report::name_of;

/// What rounding alone may leave, while every flight and impact has been exact.
const EXACT: Shares = Shares { energy: 1e-9, momentum: 1e-9, overlap: 1e-4 };

pub(super) struct Shares {
    pub energy: f64,
    pub momentum: f64,
    pub overlap: f64,
}

/// The error that an [`Audit`](super::Audit) allows, as shares. A share that is not set follows the run, and the root
/// of its accuracy. At the default accuracy:
///
/// | the run so far | energy, momentum | overlap |
/// | --- | --- | --- |
/// | only flight and impacts | 1e-9 | 1e-4 |
/// | some lasting contact | 1e-4 | 0.003 |
/// | some fallbacks | 2e-3 | 0.1 |
#[derive(Clone, Copy, Debug, Default, PartialEq, Serialize, Deserialize)]
pub struct Tolerances {
    pub(crate) energy: Option<f64>,
    pub(crate) momentum: Option<f64>,
    pub(crate) overlap: Option<f64>,
}

impl Tolerances {
    /// For `numerical` and for a negative loss: a share of the energy in play.
    #[must_use]
    pub fn energy(self, share: f64) -> Self {
        Self { energy: Some(share), ..self }
    }

    /// For linear and angular momentum: a share of what is in play.
    #[must_use]
    pub fn momentum(self, share: f64) -> Self {
        Self { momentum: Some(share), ..self }
    }

    /// For the depth of an overlap: a share of the thinner dynamic body's thickness (a ball's is its radius).
    /// An overlap that the engine leaves alone always passes; see [`World::overlaps`].
    #[must_use]
    pub fn overlap(self, share: f64) -> Self {
        Self { overlap: Some(share), ..self }
    }

    pub(super) fn shares(&self, world: &World, has_fallbacks: bool) -> Shares {
        let root = world.accuracy().sqrt();
        let usual = match (has_fallbacks, world.is_exact()) {
            (true, _) => Shares { energy: (10.0 * root).min(0.1), momentum: 2.0 * root, overlap: 0.1 },
            (false, true) => EXACT,
            (false, false) => Shares { energy: 0.1 * root, momentum: 0.1 * root, overlap: (3.0 * root).min(0.1) },
        };
        Shares {
            energy: self.energy.unwrap_or(usual.energy),
            momentum: self.momentum.unwrap_or(usual.momentum),
            overlap: self.overlap.unwrap_or(usual.overlap),
        }
    }

    /// The worst of [`World::local_errors`], if it is more than these tolerances allow. A run need not have been
    /// audited for this.
    pub fn local_breach(&self, world: &World) -> Option<Breach> {
        let shares = [false, true].map(|has_fallbacks| self.shares(world, has_fallbacks).energy);
        let allowed = |error: &LocalError| shares[usize::from(error.has_fallbacks)] * error.energy_in_play;
        let excess = |error: &LocalError| error.numerical.abs() / allowed(error);
        let worst =
            world.local_errors().filter(|it| excess(it) > 1.0).max_by(|a, b| excess(a).total_cmp(&excess(b)))?;
        let company = world.local_errors().filter(|it| it.numerical == worst.numerical).take(SUSPECTS);
        Some(Breach {
            kind: BreachKind::Energy,
            time: world.time(),
            bodies: company.map(|it| name_of(world, it.body).to_owned()).collect(),
            amount: worst.numerical.abs(),
            allowed: allowed(&worst),
        })
    }
}
