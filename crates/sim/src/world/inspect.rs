//! Reading a world. Nothing here changes it.

use carom_dynamics::{Surface, Wrench};
use carom_geom::{Aabb, Vec3};

use crate::broad::Tree;
use crate::store::Mode;
use crate::touch::deepest_touch;
use crate::{BodyId, ContactForce, Energy, Impact, Momentum, Touch, Waypoint, World, tolerance};

/// A sum that keeps its rounding error (Neumaier's), so that a million bodies add up as well as two.
fn careful_sum(terms: impl Iterator<Item = f64>) -> f64 {
    let (sum, error) = terms.fold((0f64, 0.0), |(sum, error), term| {
        let next = sum + term;
        (next, error + if sum.abs() >= term.abs() { (sum - next) + term } else { (term - next) + sum })
    });
    sum + error
}

impl World {
    /// Seconds since the start.
    pub fn time(&self) -> f64 {
        self.store.clock.time()
    }

    /// Steps since the start.
    pub fn steps(&self) -> u64 {
        self.store.clock.steps
    }

    /// The step, in seconds.
    pub fn dt(&self) -> f64 {
        self.store.clock.dt
    }

    /// In m/s².
    pub fn gravity(&self) -> Vec3 {
        self.store.gravity
    }

    /// Whether every body is still and will stay so.
    pub fn is_at_rest(&self) -> bool {
        self.bodies().all(|body| body.is_at_rest())
    }

    /// Whether the run has been only free flight and impacts, which are exact at any `dt`.
    pub fn is_exact(&self) -> bool {
        !self.tally.approximate
    }

    /// Impacts since the start, one for each pair of bodies in each.
    pub fn impact_count(&self) -> u64 {
        self.tally.impacts
    }

    /// How often the engine has given up resolving impacts one by one.
    pub fn fallbacks(&self) -> u64 {
        self.tally.fallbacks
    }

    /// The deepest overlap that the engine has met, in metres, apart from any that bodies were added with.
    pub fn max_penetration(&self) -> f64 {
        self.tally.max_penetration
    }

    /// The impacts of the last step, in order of time.
    pub fn impacts(&self) -> &[Impact] {
        &self.impacts
    }

    /// Where impacts changed paths in the last step, in order of time. Empty without [`Self::set_tracing`].
    pub fn waypoints(&self) -> &[Waypoint] {
        &self.waypoints
    }

    /// The energy ledger. This visits every body.
    pub fn energy(&self) -> Energy {
        let [kinetic, potential] =
            [0, 1].map(|kind| careful_sum((0..self.store.len()).map(|i| self.store.energy_of(i)[kind])));
        let current = kinetic + potential;
        let initial = self.opening.map_or(current, |opening| opening.energy);
        let (impact_loss, friction_loss, work_in) =
            (self.tally.impact_loss, self.tally.friction_loss, self.tally.work_in);
        let numerical = current - initial + impact_loss + friction_loss - work_in;
        Energy { initial, current, kinetic, potential, impact_loss, friction_loss, work_in, numerical }
    }

    pub(crate) fn total_momentum(&self) -> Wrench {
        (0..self.store.len()).fold(Wrench::default(), |total, body| total + self.store.momentum_of(body))
    }

    /// The momentum of the dynamic bodies.
    pub fn momentum(&self) -> Momentum {
        Momentum::new(self.total_momentum())
    }

    /// What [`Self::momentum`] should be: the initial momentum, plus all that gravity, static and kinematic bodies
    /// and the user have supplied.
    pub fn expected_momentum(&self) -> Momentum {
        Momentum::new(
            self.opening.map_or_else(|| self.total_momentum(), |opening| opening.momentum + self.tally.supplied),
        )
    }

    /// The values in effect between two bodies' own materials.
    pub fn surface(&self, a: BodyId, b: BodyId) -> Option<Surface> {
        Some(self.store.rules.surface(self.body(a)?.material(), self.body(b)?.material()))
    }

    /// The forces in lasting contacts as the last step ended, those of sleeping bodies too.
    pub fn contact_forces(&self) -> Vec<ContactForce> {
        let mut forces = Vec::new();
        for (keeper, holds) in (0u32..).zip(&self.store.holds) {
            forces.extend(holds.iter().filter(|(_, hold)| hold.force.linear != Vec3::zeros()).map(|(other, hold)| {
                ContactForce {
                    a: BodyId(keeper.min(*other)),
                    b: BodyId(keeper.max(*other)),
                    point: hold.point,
                    normal: hold.normal,
                    force: hold.force.linear,
                    torque: hold.force.angular,
                }
            }));
        }
        forces.sort_by_key(|force| (force.a, force.b));
        forces
    }

    /// Each pair of bodies that touch or overlap now.
    pub fn contacts(&self) -> Vec<Touch> {
        self.touches(false)
    }

    /// Each pair, with a dynamic body in it, that overlaps by more than a ten-thousandth of that body's thickness.
    pub fn overlaps(&self) -> Vec<Touch> {
        self.touches(true)
    }

    fn touches(&self, overlaps_only: bool) -> Vec<Touch> {
        let store = &self.store;
        let bounds = |body: u32| -> Option<Aabb> {
            let (form, state) = (&store.forms[body as usize], &store.states[body as usize]);
            Some(form.shape.bounds(&form.frame(state))?.grown(tolerance::margin(form.thickness, state.centre.amax())))
        };
        let present = (0..store.len() as u32).filter(|&body| store.modes[body as usize] != Mode::Removed);
        let tree = Tree::new(store.len(), present.clone().map(|body| (body, bounds(body))));
        let mut touches = Vec::new();
        for a in present.filter(|&body| tree.is_bounded(body)) {
            tree.neighbours(a, |b| {
                let wanted = !overlaps_only || [a, b].iter().any(|&body| store.modes[body as usize].is_dynamic());
                if wanted && (a < b || !tree.is_bounded(b)) {
                    touches.extend(deepest_touch(store, [a.min(b), a.max(b)], overlaps_only));
                }
            });
        }
        touches.sort_by_key(|touch| (touch.a, touch.b));
        touches
    }
}
