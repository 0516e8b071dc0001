//! The settled part of a heap is *frozen* while something else on it still moves.
//!
//! A frozen body is fixed for the solver, and its contacts with other such bodies keep their forces. What those and
//! the kicks leave unbalanced is added up, as the speed that it would have given the body. The body thaws before that
//! speed matters, and a kick that strikes it is solved again.

use carom_dynamics::Wrench;
use carom_dynamics::solver::Solver;
use carom_geom::Vec3;

use super::bodies::{Bodies, CHUNK};
use super::contacts::Contacts;
use super::impulses::Losses;
use super::kick::Kick;
use crate::advance::region::{Region, Status};
use crate::graph::total_force;
use crate::parallel;
use crate::tuning::THAW_SPEED;

/// The frozen bodies, in the order of [`Bodies`].
#[derive(Default)]
pub(super) struct Frozen {
    /// The weight of each, and the forces of its contacts that have no rows, about its centre.
    forces: Vec<Wrench>,
    impulses: Vec<Wrench>,
    /// The time until which their loads on the supports are booked.
    booked: f64,
    /// How many layers thaw around a body that is struck. Each blow in a slice doubles it.
    layers: usize,
}

impl Frozen {
    pub(super) fn begin(&mut self, region: &Region) {
        (self.booked, self.layers) = (region.now, 2);
    }

    /// Thaws those that are struck, or would not last the slice. `last` is the length of the substep that has ended.
    /// The region must have all points.
    pub(super) fn review(region: &mut Region, last: f64, losses: &mut Losses) {
        if region.members.iter().all(|it| it.ignored.is_none()) {
            return;
        }
        let left = region.slice.length - region.now;
        let mut thawed = parallel::gather(region.members.len(), CHUNK, |index, thawed| {
            let (member, it) = (index as u32, &region.members[index]);
            let ahead = |ignored| ignored + share_of_thaw(region, member, unbalanced(region, member) * left);
            let lasts = it.ignored.is_none_or(|ignored| it.load == Wrench::default() && ahead(ignored) < 1.0);
            thawed.extend((!lasts).then_some(member));
        });
        let is_all = thawed.is_empty() && !region.members.iter().any(|it| it.is_moving());
        if is_all || region.slice.has_newcomers || region.members.iter().any(|it| it.is_restless()) {
            thawed = (0..).zip(&region.members).filter(|it| it.1.ignored.is_some()).map(|it| it.0).collect();
        }
        for member in thawed {
            // It gets the half substep's fall that every supported body has before a kick.
            let it = &mut region.members[member as usize];
            (it.ignored, it.state.velocity) = (None, region.slice.store.gravity * (last / 2.0));
            let momentum = it.state.velocity * it.properties.inertia.mass();
            region.journal.tally.supplied += Wrench::at(it.state.centre, momentum);
            losses.lend(it.state.kinetic_energy(&it.properties.inertia));
        }
    }

    /// The region must have only the points that no candidate has taken.
    pub(super) fn load(&mut self, region: &Region, bodies: &Bodies) {
        let frozen = &bodies.all[bodies.frozen()];
        self.forces = parallel::map(frozen.len(), CHUNK, |index| unbalanced(region, frozen[index].member));
    }

    /// Books their loads on the supports until `time`. The region must have all points.
    pub(super) fn unload(&mut self, region: &mut Region, bodies: &Bodies, time: f64) {
        let duration = time - std::mem::replace(&mut self.booked, time);
        bodies.all[bodies.frozen()].iter().for_each(|it| region.book_sleep(it.member, duration));
    }

    /// Counts the solver's impulses as ignored, and returns true. If any is too great for that, marks the bodies that
    /// must thaw instead.
    pub(super) fn bear(
        &mut self,
        region: &mut Region,
        bodies: &Bodies,
        (contacts, solver): (&Contacts, &Solver),
        kick: &Kick,
    ) -> bool {
        let frozen = &bodies.all[bodies.frozen()];
        if frozen.is_empty() {
            return true;
        }
        self.impulses.clear();
        self.impulses.extend(self.forces.iter().map(|&force| force * kick.weight()));
        for (part, constraints) in contacts.parts.iter().zip(&solver.parts) {
            for (number, block) in part.blocks.iter().enumerate() {
                let it = &part.candidates[block.candidate as usize];
                if let Some(side) = it.bodies.iter().position(|&body| bodies.frozen().contains(&(body as usize))) {
                    let [normal, friction] = constraints.impulses(number, it.of(&bodies.solver)[side].centre);
                    self.impulses[it.bodies[side] as usize - bodies.awake] += (normal + friction) * [-1.0, 1.0][side];
                }
            }
        }
        let totals = parallel::map(frozen.len(), 4 * CHUNK, |index| {
            let member = frozen[index].member;
            region.members[member as usize].ignored.unwrap_or(0.0) + share_of_thaw(region, member, self.impulses[index])
        });
        let struck = frozen.iter().zip(&totals).filter(|it| *it.1 > THAW_SPEED[1]);
        let struck: Vec<_> = struck.map(|it| it.0.member).collect();
        if !struck.is_empty() {
            self.thaw_around(region, struck);
            return false;
        }
        for ((it, total), (&force, &impulse)) in frozen.iter().zip(totals).zip(self.forces.iter().zip(&self.impulses)) {
            region.members[it.member as usize].ignored = Some(total);
            // It does not move, so what it gives the others comes from the supports.
            region.journal.tally.supplied += (force * kick.weight() + -impulse).shifted(it.motion.centre);
        }
        true
    }

    fn thaw_around(&mut self, region: &mut Region, mut layer: Vec<u32>) {
        for _ in 0..self.layers {
            layer.retain(|&it| {
                let ignored = region.members[it as usize].ignored.as_mut();
                ignored.is_some_and(|it| std::mem::replace(it, f32::INFINITY).is_finite())
            });
            let links = layer.iter().flat_map(|&member| region.links_of(member));
            layer = links.filter(|it| !region.links[it.0 as usize].points.is_empty()).map(|it| it.1).collect();
        }
        self.layers = (2 * self.layers).min(region.members.len());
    }
}

/// Stops the bodies that are `settled`, and thaws all others.
pub(super) fn freeze(region: &mut Region, bodies: &Bodies, settled: &[bool]) {
    for (body, &is_settled) in bodies.all.iter().zip(settled) {
        let it = &mut region.members[body.member as usize];
        let freezes = is_settled && it.status == Status::Awake && !it.is_never_free();
        it.ignored = freezes.then(|| it.ignored.unwrap_or(0.0));
        if freezes {
            (it.state.velocity, it.state.angular_momentum) = (Vec3::zeros(), Vec3::zeros());
        }
    }
}

/// A member's weight and the forces of the region's points on it, about its centre.
fn unbalanced(region: &Region, member: u32) -> Wrench {
    let it = &region.members[member as usize];
    let weight = Wrench { linear: it.acceleration * it.properties.inertia.mass(), angular: Vec3::zeros() };
    region.links_of(member).fold(weight, |total, (index, _)| match &region.links[index as usize] {
        link if link.points.is_empty() => total,
        link if link.members[0] == member => total + -total_force(&link.points, it.state.centre),
        link => total + total_force(&link.points, it.state.centre + region.shift(index)),
    })
}

/// The greatest speed that an impulse would give any point of a member, as a share of that at which it thaws.
#[inline]
fn share_of_thaw(region: &Region, member: u32, impulse: Wrench) -> f32 {
    let (it, store) = (&region.members[member as usize], region.slice.store);
    let mut state = it.state;
    state.strike(&it.properties.inertia, impulse);
    let scale = (store.gravity.norm() * it.properties.thickness).sqrt();
    (it.properties.top_speed(&state) / (f64::from(THAW_SPEED[0]) * store.accuracy.roots[0] * scale)) as f32
}
