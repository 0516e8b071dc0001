//! Reading a world. Nothing here changes it.

use carom_dynamics::Material;
use carom_dynamics::{Surface, Wrench};
use carom_geom::Vec3;

use crate::{BodyId, ContactForce, Energy, Event, Impact, LocalError, Momentum, Reaction, Waypoint, World};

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

    /// See [`WorldBuilder::accuracy`](crate::WorldBuilder::accuracy).
    pub fn accuracy(&self) -> f64 {
        self.store.accuracy.value
    }

    /// Gravity, in m/s².
    pub fn gravity(&self) -> Vec3 {
        self.store.gravity
    }

    /// Whether every body is still and will stay so, and no stream has more to add.
    pub fn is_at_rest(&self) -> bool {
        self.bodies().all(|body| body.is_at_rest()) && self.streams.iter().all(|it| it.has_ended(&self.store.clock))
    }

    /// Whether the run has been only free flight and impacts, which are exact at any `dt` and any accuracy.
    pub fn is_exact(&self) -> bool {
        !self.log.tally.approximate
    }

    /// Impacts since the start, one for each pair of bodies in each.
    pub fn impact_count(&self) -> u64 {
        self.log.tally.impacts
    }

    /// How often a part of the world has been time-stepped through a step, or an impact has been cut short, since its
    /// events were too many to resolve one by one.
    pub fn fallbacks(&self) -> u64 {
        self.log.tally.fallbacks
    }

    /// The deepest overlap that the engine has met, in metres, apart from any that bodies were added with.
    pub fn max_penetration(&self) -> f64 {
        self.log.tally.max_penetration
    }

    /// The impacts of the last step, in order of time.
    pub fn impacts(&self) -> &[Impact] {
        &self.log.impacts
    }

    /// What else happened in the last step, in order of time.
    pub fn events(&self) -> &[Event] {
        &self.log.events
    }

    /// Where impacts changed paths in the last step, in order of time. Empty without [`Self::set_tracing`].
    pub fn waypoints(&self) -> &[Waypoint] {
        &self.log.waypoints
    }

    /// The energy ledger. This visits every body.
    pub fn energy(&self) -> Energy {
        let [kinetic, potential] =
            [0, 1].map(|kind| careful_sum((0..self.store.len()).map(|i| self.store.energy_of(i)[kind])));
        let elastic = careful_sum(self.graph.joints.all.iter().map(|joint| joint.energy(&self.store)));
        let potential = potential + elastic;
        let current = kinetic + potential;
        let initial = self.log.opening.map_or(current, |opening| opening.energy);
        let (impact_loss, friction_loss, work_in) =
            (self.log.tally.impact_loss, self.log.tally.friction_loss, self.log.tally.work_in);
        let numerical = current - initial + impact_loss + friction_loss - work_in;
        Energy {
            initial,
            current,
            kinetic,
            potential,
            elastic,
            impact_loss,
            friction_loss,
            work_in,
            numerical,
            excess_loss: self.log.tally.excess_loss,
        }
    }

    /// Where the ledger's `numerical` arose: an entry for each body whose motion has not all been exact. Bodies that
    /// moved together have the same entry, so these do not add up to the total.
    pub fn local_errors(&self) -> impl Iterator<Item = LocalError> {
        let erring = (0..).zip(&self.log.balances).filter(|it| it.1.numerical != 0.0);
        erring.map(|(body, it)| LocalError {
            body: self.store.id(body),
            numerical: it.numerical,
            energy_in_play: it.held + it.exchanged,
            has_fallbacks: it.has_fallbacks,
        })
    }

    pub(super) fn total_momentum(&self) -> Wrench {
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
            self.log
                .opening
                .map_or_else(|| self.total_momentum(), |opening| opening.momentum + self.log.tally.supplied),
        )
    }

    /// The values in effect between two bodies' own materials.
    pub fn surface(&self, a: BodyId, b: BodyId) -> Option<Surface> {
        Some(self.mix(self.body(a)?.material(), self.body(b)?.material()))
    }

    /// The values in effect between any two materials.
    pub fn mix(&self, a: &Material, b: &Material) -> Surface {
        self.store.pair_rules.surface(a, b)
    }

    /// Whether two bodies stop each other: neither is a sensor or ignores the other, and no joint lets them pass.
    pub fn collide(&self, a: BodyId, b: BodyId) -> bool {
        let is_pair = a != b && self.body(a).is_some() && self.body(b).is_some();
        is_pair && self.graph.may_touch(&self.store, crate::space::Pair::new(a.index, b.index))
    }

    /// The forces in lasting contacts at the instant when the last step ended, those of sleeping bodies too. They leave
    /// out impacts, so a mean load must be taken from [`Self::reactions`].
    pub fn contact_forces(&self) -> Vec<ContactForce> {
        let mut forces = Vec::new();
        for (keeper, edges) in (0u32..).zip(&self.graph.edges) {
            for edge in edges {
                let [a, b] = crate::space::Pair::new(keeper, edge.other).bodies().map(|body| self.store.id(body));
                forces.extend(edge.points.iter().filter(|it| it.force.linear != Vec3::zeros()).map(|it| {
                    ContactForce {
                        a,
                        b,
                        point: it.position,
                        normal: it.normal,
                        force: it.force.linear,
                        torque: it.force.angular,
                    }
                }));
            }
        }
        forces.sort_by_key(|force| (force.a, force.b));
        forces
    }

    /// The impulse on each static and kinematic body since time 0, in the order that they were added. The difference
    /// between two times, over the time between them, is the true mean load.
    pub fn reactions(&self) -> Vec<Reaction> {
        let mut totals = self.log.reactions.clone();
        for body in 0..self.store.len() as u32 {
            self.graph.impulses_in_sleep(&self.store, body, |support, impulse| {
                *totals.entry(support).or_default() += impulse
            });
        }
        let reaction = |body: BodyId| {
            let total = totals.get(&body.index).copied().unwrap_or_default();
            Reaction { body, impulse: total.linear, angular_impulse: total.angular }
        };
        self.bodies().filter(|body| body.motion() != crate::Motion::Dynamic).map(|body| reaction(body.id())).collect()
    }
}
