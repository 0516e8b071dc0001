//! The solves of one wave.

use std::ops::Range;

use carom_geom::Mat3;

use super::booking::{Booking, Given, Stage};
use super::spread::Rows;
use super::{Collision, Participant, rebounds, rim};
use crate::audit::{Breach, Law};
use crate::constraint::{
    BlockBuilder, Constraints, ContactPoint, FIXED, Footprint, Limit, PUSH_ONLY, SolverBody, relative_motion,
};
use crate::solver::{Goal, Solver};
use crate::tuning::{PRECISION, PRESSURE_ROUNDS};
use crate::{Shifted, Wrench};

/// Why a point is in a wave.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(super) enum Part {
    Struck,
    Support,
}

#[derive(Debug, Default)]
pub(super) struct Wave {
    /// Every body of the collision. The index of one in this wave is its place in `members`, and of others `FIXED`.
    pub bodies: Vec<SolverBody>,
    pub members: Vec<u32>,
    /// Its points, in runs by manifold.
    pub points: Vec<(usize, Part)>,
    manifolds: Vec<(u32, Range<usize>)>,
    /// For each of its points, a copy whose force is the impulse so far.
    impulses: Vec<ContactPoint>,
    booking: Booking,
    solver: Solver,
    /// A solve that is left with a greater error has no answer, and is not applied.
    pub hopeless: f64,
}

/// The two bodies of a manifold.
#[inline]
pub(super) fn sides(collision: &Collision, bodies: &[SolverBody], index: u32) -> [SolverBody; 2] {
    let (manifold, first) = collision.manifold(index as usize);
    let fixed = || SolverBody::fixed(first.position, manifold.drive);
    let [a, b] = manifold.bodies.map(|body| bodies.get(body as usize));
    [a.copied().unwrap_or_else(fixed), b.map_or_else(fixed, |it| *it.image(manifold.shift))]
}

/// Adds a manifold's block, with a row for each of these points within its bounds. `friction` finishes a contact's.
#[inline]
fn add_block<'p>(
    constraints: &mut Constraints,
    (collision, bodies): (&Collision, &[SolverBody]),
    index: u32,
    points: impl Iterator<Item = (&'p ContactPoint, [f64; 2], f64)>,
    friction: impl FnOnce(&mut BlockBuilder),
) {
    let add_points = |block: &mut BlockBuilder| {
        points.for_each(|(point, bounds, impulse)| block.load_row(collision.push(index, point), 0.0, bounds, impulse));
    };
    if let Some(joint) = collision.joint_of(index) {
        let sides_of = |other: usize| sides(collision, bodies, index + other as u32 - joint as u32);
        collision.joints.add_block(joint, constraints, sides_of, |block, _| add_points(block), |_, _| [0.0; 2]);
        return;
    }
    let sides = sides(collision, bodies, index);
    let mut block = constraints.begin(sides.each_ref(), collision.manifold(index as usize).1.position);
    add_points(&mut block);
    friction(&mut block);
}

/// A participant at rest.
#[inline]
pub(super) fn solver_body(index: u32, Participant { state, inertia, .. }: &Participant) -> SolverBody {
    let axes = if inertia.is_isotropic() { Mat3::identity() } else { state.orientation.to_rotation_matrix().into() };
    SolverBody::dynamic(index, inertia, state.centre, &axes)
}

fn take_motion(body: &mut SolverBody, from: &Participant) {
    (body.velocity, body.angular_velocity) = (from.state.velocity, body.turning(from.state.angular_momentum));
}

impl Wave {
    /// Returns the greatest speed of any body's material at a point of contact, or a lever from a joint.
    pub(super) fn load_bodies(&mut self, collision: &Collision) -> f64 {
        self.members.clear();
        self.bodies.clear();
        for it in &collision.bodies {
            let mut body = solver_body(FIXED, it);
            take_motion(&mut body, it);
            self.bodies.push(body);
        }
        let speed = |index: u32| {
            let (manifold, first) = collision.manifold(index as usize);
            // A joint resists turning even at a body's centre.
            let lever = if collision.joint_of(index).is_some() { manifold.size } else { 0.0 };
            let speed = |it: SolverBody| {
                it.velocity.amax() + it.angular_velocity.amax() * (first.position - it.centre).amax().max(lever)
            };
            sides(collision, &self.bodies, index).map(speed)
        };
        (0..collision.manifolds.len() as u32).flat_map(speed).fold(0.0, f64::max)
    }

    pub(super) fn clear(&mut self) {
        self.members.drain(..).for_each(|body| self.bodies[body as usize].index = FIXED);
        self.points.clear();
        self.manifolds.clear();
    }

    pub(super) fn has(&self, body: u32) -> bool {
        self.bodies[body as usize].index != FIXED
    }

    /// Adds a manifold, whose points have been pushed from `first` on.
    pub(super) fn add(&mut self, index: u32, bodies: [u32; 2], first: usize) {
        self.manifolds.push((index, first..self.points.len()));
        for body in bodies {
            if body != FIXED && !self.has(body) {
                self.bodies[body as usize].index = self.members.len() as u32;
                self.members.push(body);
            }
        }
    }

    fn start_without_impulses(&mut self, collision: &Collision) {
        self.impulses.clear();
        self.impulses
            .extend(self.points.iter().map(|it| ContactPoint { force: Wrench::default(), ..collision.points[it.0] }));
    }

    /// The normal impulses.
    pub(super) fn rebound(&mut self, collision: &mut Collision, goal: Goal) -> Result<(), Breach> {
        self.start_without_impulses(collision);
        let constraints = self.solver.restart(self.members.len());
        for (index, points) in &self.manifolds {
            let points = self.impulses[points.clone()].iter().map(|point| (point, PUSH_ONLY, 0.0));
            add_block(constraints, (collision, &self.bodies), *index, points, |_| ());
        }
        let effort = self.solver.solve(goal);
        collision.outcome.work += effort.work + 8 * self.points.len();
        if self.is_jammed(collision, effort.residual) {
            return Ok(());
        }
        if self.points.len() > 1 && !collision.joints.is_empty() {
            collision.outcome.work += self.solver.relieve(goal, effort.residual);
        }
        let rows = Rows { manifolds: &self.manifolds, parts: &self.points, points: &self.impulses };
        rows.spread(collision, &mut self.solver, goal.tolerance.max(effort.residual));
        // With P the impulses and K their response, `closing` is −P·u and `response` is P·K P.
        let (mut closing, mut response, mut struck, mut rebounding) = (0.0, 0.0, 0.0, 0.0);
        for (block, (index, points)) in self.manifolds.iter().enumerate() {
            for (number, row) in self.solver.parts[0].scalars(block).iter().enumerate() {
                let work = row.impulse * -row.offset;
                closing += work;
                response += row.impulse * (self.solver.velocity(block, number) - row.offset);
                if let Some(&(point, Part::Struck)) = self.points[points.clone()].get(number) {
                    let restitution = collision.restitution(*index, -row.offset);
                    struck += work;
                    rebounding += if rebounds(restitution, -row.offset, collision.roles[point].rest_speed) {
                        work * restitution
                    } else {
                        0.0
                    };
                }
            }
        }
        // The factor is 1 + e for an exact solve, and makes up for an inexact one, so that the loss is always right.
        let restitution = if struck > 0.0 { (rebounding / struck).min(1.0) } else { 0.0 };
        let plastic = if response > 0.0 && closing > 0.0 { closing / response } else { 0.0 };
        let factor = (1.0 + restitution) * plastic;
        self.share_out(factor);
        let loss = (1.0 - restitution * restitution) * plastic * closing / 2.0;
        self.commit(collision, Stage::Rebound(loss), Some(factor))
    }

    /// Joints can make any rows redundant, and with friction so can a ring of contacts. Restitution and friction then
    /// depend on how those share the blow.
    fn may_be_redundant(&self, collision: &Collision) -> bool {
        !collision.joints.is_empty() || self.manifolds.len() > self.members.len()
    }

    fn is_jammed(&self, collision: &mut Collision, residual: f64) -> bool {
        collision.is_jammed |= residual > self.hopeless;
        collision.is_jammed
    }

    fn share_out(&mut self, factor: f64) {
        for (block, (_, points)) in self.manifolds.iter().enumerate().filter(|it| !it.1.1.is_empty()) {
            self.solver.parts[0].share_out(block, &mut self.impulses[points.clone()], factor);
        }
    }

    /// One plastic impulse in the joints alone. Returns the error that is left.
    pub(super) fn mend_joints(&mut self, collision: &mut Collision, goal: Goal) -> Result<f64, Breach> {
        self.clear();
        for index in (0..collision.manifolds.len() as u32).filter(|&it| collision.joint_of(it).is_some()) {
            self.add(index, collision.manifolds[index as usize].0.bodies, 0);
        }
        self.start_without_impulses(collision);
        self.build_plastic(collision);
        let effort = self.solver.solve(goal);
        collision.outcome.work += effort.work;
        if !self.is_jammed(collision, effort.residual) {
            self.commit(collision, Stage::Plastic, None)?;
        }
        Ok(effort.residual)
    }

    /// The friction that follows the normal impulses. Supports may shift their load meanwhile, and stay rigid.
    pub(super) fn rub(&mut self, collision: &mut Collision, goal: Goal) -> Result<(), Breach> {
        let surfaces = self.manifolds.iter().map(|it| &collision.manifolds[it.0 as usize].0.surface);
        if surfaces.map(|it| it.friction + it.rolling_friction + it.spinning_friction).all(|sum| sum == 0.0) {
            return Ok(());
        }
        // A support that only rounding has loaded would seem to slide, and keep every other point from gripping.
        let least = PRECISION * self.impulses.iter().map(ContactPoint::load).fold(0.0, f64::max);
        self.impulses.iter_mut().filter(|it| it.load() < least).for_each(|it| it.force = Wrench::default());
        let constraints = self.solver.restart(self.members.len());
        for (index, range) in &self.manifolds {
            let (points, manifold) = (&self.impulses[range.clone()], &collision.manifolds[*index as usize].0);
            let supports = points.iter().zip(&self.points[range.clone()]).filter(|it| it.1.1 == Part::Support);
            let rows = supports.map(|(point, _)| (point, [-point.load(), f64::INFINITY], 0.0));
            add_block(constraints, (collision, &self.bodies), *index, rows, |block| {
                let load: f64 = points.iter().map(ContactPoint::load).sum();
                if load > 0.0 {
                    let footprint = Footprint::new(points, |point| points[point].load(), manifold.resolution);
                    block.friction(
                        &footprint,
                        &manifold.surface,
                        manifold.size,
                        |it| Limit::Fixed(it * load),
                        Wrench::default(),
                    );
                }
            });
        }
        let effort = self.solver.solve(goal);
        collision.outcome.work += effort.work + 24 * self.points.len();
        if self.manifolds.iter().any(|it| collision.manifolds[it.0 as usize].0.surface.tangential_restitution > 0.0)
            && self.may_be_redundant(collision)
        {
            collision.outcome.work += self.solver.relieve(goal, effort.residual);
        }
        self.commit(collision, Stage::Friction, None)
    }

    /// The factor by which the friction that stops the slip grows, so as to reverse it. It is one more than the mean
    /// tangential restitution of the struck points, or as much of that as every cone and support allows.
    fn grip_factor(&self, collision: &Collision) -> f64 {
        let (mut struck, mut gripping) = (0.0, 0.0);
        for (index, range) in &self.manifolds {
            let points = self.impulses[range.clone()].iter().zip(&self.points[range.clone()]);
            let load: f64 = points.filter(|it| it.1.1 == Part::Struck).map(|it| it.0.load()).sum();
            (struck, gripping) = (
                struck + load,
                gripping + load * collision.manifolds[*index as usize].0.surface.tangential_restitution,
            );
        }
        if gripping > 0.0 { (1.0 + gripping / struck).min(self.solver.parts[0].headroom()).max(1.0) } else { 1.0 }
    }

    /// One plastic solve of every point, friction included. Returns the error that is left.
    pub(super) fn solve_plastically(&mut self, collision: &mut Collision, goal: Goal) -> f64 {
        self.clear();
        for (index, (manifold, points)) in (0..).zip(&collision.manifolds) {
            let first = self.points.len();
            self.points
                .extend(points.clone().filter(|&it| !collision.points[it].is_idle).map(|point| (point, Part::Struck)));
            self.add(index, manifold.bodies, first);
        }
        self.start_without_impulses(collision);
        let has_patch = collision.manifolds.iter().any(|(it, points)| points.len() > 1 && it.surface.friction > 0.0);
        let (mut residual, mut left) = (0.0, goal.work);
        let rounds = if has_patch || !collision.discs.is_empty() { PRESSURE_ROUNDS } else { 1 };
        if has_patch && self.may_be_redundant(collision) {
            self.start_without_friction(collision, goal);
        }
        for round in 1..=rounds {
            self.build_plastic(collision);
            let effort = self.solver.solve(Goal { work: left, ..goal });
            (residual, left) = (effort.residual, left.saturating_sub(effort.work).max(goal.work / 8));
            collision.outcome.work += effort.work + 24 * self.points.len();
            if self.may_be_redundant(collision) {
                collision.outcome.work += self.solver.relieve(Goal { work: left, ..goal }, residual);
            }
            self.share_out(1.0);
            if round == rounds || residual > goal.tolerance {
                break;
            }
            if !self.add_dipping_points(collision, goal.tolerance) && !effort.has_moved {
                break;
            }
        }
        residual
    }

    /// Whether joints press that solve's contacts so hard that they just stick, where less might let them slip.
    pub(super) fn is_wedged(&self, collision: &Collision, goal: Goal) -> bool {
        !collision.joints.is_empty() && self.solver.is_wedged(10.0 * goal.tolerance)
    }

    /// Ends the impact with that solve, which left a `residual`. If rebounds are `cut_short` by it, the energy that they
    /// would have kept is not booked as a lawful loss.
    pub(super) fn end_plastically(
        &mut self,
        collision: &mut Collision,
        residual: f64,
        cut_short: bool,
    ) -> Result<(), Breach> {
        if self.is_jammed(collision, residual) {
            return Ok(());
        }
        let before = collision.outcome.impact_loss;
        self.commit(collision, Stage::Plastic, None)?;
        if cut_short {
            // Rebounds that never end lose everything, unless they are elastic.
            let is_elastic = collision
                .manifolds
                .iter()
                .zip(&collision.blows)
                .all(|(it, blow)| it.0.surface.restitution == 1.0 || blow.approach_speed == 0.0);
            let excess = if is_elastic { collision.outcome.impact_loss - before } else { 0.0 };
            (collision.outcome.impact_loss, collision.outcome.cut_short) =
                (collision.outcome.impact_loss - excess, Some(excess));
        }
        Ok(())
    }

    /// Friction would lock in any squeeze that the first sweeps happen to give a wedged body. The impulses that it
    /// takes without friction are a start that has none.
    fn start_without_friction(&mut self, collision: &mut Collision, goal: Goal) {
        self.build_plastic(collision);
        self.solver.parts[0].drop_cones();
        collision.outcome.work += self.solver.solve(Goal { work: goal.work / 8, ..goal }).work;
        self.share_out(1.0);
    }

    /// Gives each disc another point where the solver's impulses would leave its rim closing faster than `still`, and
    /// returns whether there was any. The wave must have all manifolds.
    fn add_dipping_points(&mut self, collision: &Collision, still: f64) -> bool {
        let known = self.points.len();
        for &index in &collision.discs {
            let ((manifold, first), range) =
                (collision.manifold(index as usize), self.manifolds[index as usize].1.clone());
            let after = sides(collision, &self.bodies, index).map(|body| {
                let [linear, angular] = self.solver.change(&body);
                SolverBody::fixed(body.centre, [body.velocity + linear, body.angular_velocity + angular])
            });
            let motion = relative_motion(after.each_ref(), first.position);
            let dipping = rim::dipping_point(&self.impulses[range.clone()], motion[1], manifold.resolution);
            if let Some(point) = dipping.filter(|it| it.push(first.position).power(motion) < -still) {
                self.impulses.insert(range.end, point);
                self.points.insert(range.end, self.points[range.start]);
                self.manifolds[index as usize].1.end += 1;
                self.manifolds[index as usize + 1..].iter_mut().for_each(|it| it.1 = it.1.start + 1..it.1.end + 1);
            }
        }
        self.points.len() > known
    }

    fn build_plastic(&mut self, collision: &Collision) {
        let constraints = self.solver.restart(self.members.len());
        for (index, range) in &self.manifolds {
            let (points, (manifold, first)) = (&self.impulses[range.clone()], collision.manifold(*index as usize));
            let rows = points.iter().map(|point| (point, PUSH_ONLY, point.load()));
            add_block(constraints, (collision, &self.bodies), *index, rows, |block| {
                let footprint = Footprint::new(points, |point| points[point].load(), manifold.resolution);
                let warm_start = ContactPoint::total_friction(points, first.position);
                block.friction(&footprint, &manifold.surface, manifold.size, Limit::Coulomb, warm_start);
            });
        }
    }

    /// Applies the solver's impulses times `factor`, or else their harmless share, and holds them to the laws.
    fn commit(&mut self, collision: &mut Collision, stage: Stage, factor: Option<f64>) -> Result<(), Breach> {
        let wanted = if stage == Stage::Friction { self.grip_factor(collision) } else { 1.0 };
        let Self { bodies, members, points, manifolds, impulses, booking, solver, .. } = self;
        let rows = Rows { manifolds, parts: points, points: impulses };
        booking.read(collision, &rows, bodies, solver);
        let factor = factor.unwrap_or_else(|| booking.harmless_share(collision, bodies, solver, wanted));
        let centre = collision.manifold(manifolds[0].0 as usize).1.position;
        let stock = collision.stock_before(members, centre);
        let Given { work_in, supplied, exchanged } = booking.give(collision, factor, centre);
        let exchanged = exchanged + booking.note_points(collision, &rows, solver, stage, factor);
        members.iter().for_each(|&body| take_motion(&mut bodies[body as usize], &collision.bodies[body as usize]));
        let loss = booking.book_losses(collision, bodies, stage);
        collision.outcome.work_in += work_in;
        let Some(before) = stock else { return Ok(()) };
        let after = collision.stock_of(members, centre);
        let (law, lawful) =
            if let Stage::Rebound(lawful) = stage { (Law::ImpactLoss, lawful) } else { (Law::Dissipation, loss) };
        before.under(exchanged).check_energy(&after, law, lawful, work_in)?;
        before.check_momentum(&after, supplied, exchanged)
    }
}
