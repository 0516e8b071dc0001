//! Giving the bodies the impulses of a kick, and booking them.

use super::blocks::{approach_speed, motion_before};
use super::bodies::{Bodies, CHUNK, virial_between};
use super::contacts::{Contacts, Part};
use super::jam::Jam;
use super::joints::{JointRows, torn};
use super::kick::{Caution, Kick};
use super::solve::Retry;
use crate::advance::region::Region;
use crate::rules::journal::Journal;
use crate::rules::rest;
use crate::tuning::{AIM_LOAN, AIMED_TURN, WEDGED};
use crate::{StepError, limits, parallel};
use carom_dynamics::Wrench;
use carom_dynamics::constraint::{SolverBody, relative_motion};
use carom_dynamics::solver::Solver;
use carom_geom::Vec3;
use nalgebra::Vector4;

/// What the kicks of a slice have taken from the bodies. A supported body is handed half a substep's fall by one kick
/// and gives it back in the next, so only the sums are losses.
#[derive(Clone, Copy, Default)]
pub(super) struct Losses {
    total: f64,
    friction: f64,
    /// Beyond the impact law.
    excess: f64,
    /// The work of raising points that had sunk, in one kick.
    lifting: f64,
    /// Through contacts, and through joints.
    jams: [Jam; 2],
}

impl Losses {
    /// Notes energy that a body has been handed, and will give back in the next kick.
    pub(super) fn lend(&mut self, energy: f64) {
        self.total -= energy;
    }

    pub(super) fn book(&self, journal: &mut Journal) {
        let friction = self.friction.min(self.total).max(0.0);
        let excess = self.excess.min(self.total - friction).max(0.0);
        journal.tally.friction_loss += friction;
        journal.tally.excess_loss += excess;
        journal.tally.impact_loss += (self.total - friction - excess).max(0.0);
    }
}

/// The bodies of the contacts that the solver stops faster than their rest speed.
pub(super) fn struck(bodies: &Bodies, contacts: &Contacts, solver: &Solver) -> Vec<u32> {
    let parts = contacts.parts.iter().zip(&solver.parts);
    let blocks = parts.flat_map(|(part, rows)| {
        (0..).zip(&part.blocks).map(move |(number, block)| (part, block, rows.scalars(number)))
    });
    let struck = blocks.filter_map(|(part, block, rows)| {
        let it = &part.candidates[block.candidate as usize];
        let points = &it.points[block.points.start as usize..block.points.end as usize];
        (rows.iter().any(|row| row.impulse > 0.0) && approach_speed(bodies, it, points) > block.rest_speed)
            .then_some(it.bodies)
    });
    struck.flatten().collect()
}

/// Gives the bodies the greatest share of the solver's impulses that leaves the slice with no gain in energy. That is
/// all of them, unless the solve stopped far from its answer, by its `residual`.
///
/// Rebounds and aims can add energy too, and a share of the impulses would not hold joints together or keep a wedge
/// apart. It then gives nothing, and the kick must be found again with more caution.
pub(super) fn apply(
    region: &mut Region,
    bodies: &mut Bodies,
    (contacts, joints): (&mut Contacts, &JointRows),
    (solver, residual): (&Solver, f64),
    kick: &Kick,
    losses: &mut Losses,
) -> Result<Option<Retry>, Box<StepError>> {
    let mut gain = Gain::of(bodies, solver, kick);
    bodies.repeat(region, &mut gain.means);
    let shared: (&Bodies, &Solver, &Region) = (bodies, solver, region);
    let booked =
        parallel::chunks(&mut contacts.parts, 1, |number, part| book(shared, number, &mut part[0], kick, &gain.means));
    let work_in: f64 = booked.iter().map(|it| it.1.tally.work_in).sum();
    losses.jams[0].check_contacts(region, bodies, contacts, [work_in, residual], kick)?;
    // A supported body leaves a kick with half a substep's fall in hand, which the last kick takes back.
    let span = kick.next * kick.next + 0.25 * kick.horizon * kick.horizon;
    let lent = (gain.fall + gain.whirl) * span;
    let lifting = booked.iter().map(|it| it.0.lifting).sum::<f64>().min(lent);
    let joined = joints.book(region, bodies, solver, kick, &gain.means);
    let (pulled, speed, joint) = joined.pulled;
    // Rows that give way converge in a jam too. Their error then shows as a joint that stays open.
    let opening = if pulled > 0.0 { joints.widest_gap(region)? / region.slice.length } else { 0.0 };
    if losses.jams[1].is_proved(bodies, [pulled, speed], residual.max(opening), kick) {
        return Err(torn(region, joint));
    }
    let allowed = (losses.total + lent + lifting).max(0.0) + joined.lent;
    let (linear, quadratic) = (gain.linear - work_in - joined.exempt, gain.quadratic);
    // In a wedge the aims of turning points contradict each other. The loan for them would never be paid back.
    let is_wedged = || {
        let beyond = linear + quadratic - losses.total - 2.0 * gain.fall * span - joined.lent;
        beyond > 0.0 && beyond > AIM_LOAN * bodies.kinetic_energy() && solver.strain() > WEDGED * quadratic
    };
    let gains = linear + quadratic - lent - lifting;
    let is_overdrawn = joined.is_overdrawn(gains, losses.total);
    match kick.caution {
        Caution::None if is_overdrawn || joined.exceeds_loan(gains) || is_wedged() => {
            return Ok(Some(Retry::With(Caution::Plastic)));
        }
        Caution::Plastic if is_overdrawn && linear + quadratic > 0.0 => return Ok(Some(Retry::With(Caution::Unaimed))),
        _ => {}
    }
    // The aims of a wedged mechanism call for boundless forces, whose rounding may throw it. Caution mends that first.
    check_for_runaway(region, bodies, &gain.means)?;
    let share = greatest_share(linear, quadratic, allowed);
    losses.total -= share * (linear + share * quadratic);
    // Friction that follows a rebound meets all of the slip that this has made, and the mean motion has half of it.
    losses.friction -= share * solver.friction_power() / 2.0;
    for (part, mut journal) in booked.into_iter().chain([(Losses::default(), joined.journal)]) {
        (losses.friction, losses.excess) =
            (losses.friction + share * part.friction, losses.excess + share * part.excess);
        (journal.tally.work_in, journal.tally.supplied) =
            (journal.tally.work_in * share, journal.tally.supplied * share);
        (journal.tally.friction_loss, journal.tally.virial) =
            (journal.tally.friction_loss * share, journal.tally.virial * share);
        journal.reactions.iter_mut().for_each(|reaction| reaction.1 = reaction.1 * share);
        region.journal.append(&mut journal);
    }
    parallel::zip_chunks(&mut bodies.states[..bodies.awake], &mut gain.changes, 4 * CHUNK, |_, states, changes| {
        for (state, [linear, angular]) in states.iter_mut().zip(changes) {
            (state.velocity, state.angular_momentum) =
                (state.velocity + *linear * share, state.angular_momentum + *angular * share);
        }
    });
    Ok(None)
}

/// The greatest s up to one for which `linear` s + `quadratic` s² is at most `allowed`.
fn greatest_share(linear: f64, quadratic: f64, allowed: f64) -> f64 {
    // A gain whose square underflows counts as none.
    if linear + quadratic <= allowed + 1e-12 * quadratic + f64::MIN_POSITIVE.sqrt() {
        return 1.0;
    }
    (((linear * linear + 4.0 * quadratic * allowed).sqrt() - linear) / (2.0 * quadratic)).min(1.0)
}

fn check_for_runaway(region: &Region, bodies: &Bodies, means: &[SolverBody]) -> Result<(), Box<StepError>> {
    let length = region.slice.length;
    let is_sane = |it: &SolverBody| limits::can_follow(it.velocity.amax(), it.angular_velocity.amax() * length);
    means[..bodies.awake].iter().position(|it| !is_sane(it)).map_or(Ok(()), |index| {
        let body = region.members[bodies.all[index].member as usize].body;
        let body = region.slice.store.names[body as usize].to_string();
        Err(Box::new(StepError::Runaway { time: region.time(), body }))
    })
}

/// What a multiple s of a kick does: it adds `linear`·s + `quadratic`·s² to the kinetic energy.
struct Gain {
    linear: f64,
    quadratic: f64,
    /// The sums of m a²/8 over the bodies, for the accelerations that the pull and their turning give their points.
    fall: f64,
    whirl: f64,
    /// Each body with the mean of its velocities before and after the whole kick.
    means: Vec<SolverBody>,
    /// What that adds to each awake body's velocity and angular momentum.
    changes: Vec<[Vec3; 2]>,
}

impl Gain {
    fn of(bodies: &Bodies, solver: &Solver, kick: &Kick) -> Self {
        let mut means = bodies.solver.clone();
        for (mean, body) in means.iter_mut().zip(&bodies.all).skip(bodies.awake) {
            (mean.velocity, mean.angular_velocity) = (body.motion.velocity, body.motion.angular_velocity);
        }
        let mut changes = vec![[Vec3::zeros(); 2]; bodies.awake];
        let sums =
            parallel::zip_chunks(&mut means[..bodies.awake], &mut changes, 2 * CHUNK, |first, means, changes| {
                let mut sums = Vector4::zeros();
                for (index, (mean, added)) in (first..).zip(means.iter_mut().zip(changes)) {
                    *added = solver.momentum_change(mean);
                    let (travel, state, change) = (&bodies.travels[index], &bodies.states[index], solver.change(mean));
                    let mass = mean.inverse_mass().recip();
                    let impulse = Wrench { linear: change[0] * mass, angular: added[1] };
                    let before = [state.velocity, mean.turning(state.angular_momentum)];
                    let is_aimed = travel.turn > 0.0 && travel.turn <= AIMED_TURN;
                    // A body that the kick hardly bends from its flight needs no loan for its turning.
                    let bend = || (change[0].norm() + change[1].norm() * travel.radius) / kick.weight();
                    let whirl = if is_aimed { (before[1].norm_squared() * travel.radius).min(bend()) } else { 0.0 };
                    sums += Vector4::new(
                        impulse.power(before),
                        impulse.power(change) / 2.0,
                        mass * bodies.pull * bodies.pull / 8.0,
                        mass * whirl * whirl / 8.0,
                    );
                    (mean.velocity, mean.angular_velocity) = (before[0] + change[0] / 2.0, before[1] + change[1] / 2.0);
                }
                sums
            });
        let sums: Vector4<f64> = sums.into_iter().sum();
        Self { linear: sums.x, quadratic: sums.y, fall: sums.z, whirl: sums.w, means, changes }
    }
}

/// Leaves one part's forces in its points, and returns its share of the accounts.
fn book(
    (bodies, solver, region): (&Bodies, &Solver, &Region),
    number: usize,
    part: &mut Part,
    kick: &Kick,
    means: &[SolverBody],
) -> (Losses, Journal) {
    let (constraints, mut losses, mut journal) = (&solver.parts[number], Losses::default(), Journal::default());
    for (number, block) in part.blocks.iter().enumerate() {
        let (it, rows) = (&mut part.candidates[block.candidate as usize], constraints.scalars(number));
        let range = block.points.start as usize..block.points.end as usize;
        if rows.iter().all(|row| row.impulse == 0.0) {
            it.points.to_mut()[range].iter_mut().for_each(|point| point.force = Wrench::default());
            continue;
        }
        let origin = it.points[range.start].position;
        let ([normal, friction], mean) = (constraints.impulses(number, origin), relative_motion(it.of(means), origin));
        let (before, mut struck) = (motion_before(bodies, it, origin), None);
        losses.friction -= friction.power(mean);
        if let Some(belt) = it.belt(bodies, it.points[range.start].normal) {
            (losses.friction, journal.tally.work_in) =
                (losses.friction - friction.linear.dot(&belt), journal.tally.work_in - friction.linear.dot(&belt));
        }
        for (point, row) in it.points[range.clone()].iter().zip(rows).filter(|it| it.1.impulse > 0.0) {
            let [speed, mean_speed] = [before, mean].map(|motion| -point.push(origin).power(motion));
            losses.lifting -= row.impulse * kick.closing(point.gap, 0.0, &it.tolerance).min(0.0);
            if block.is_struck(kick, it, point, speed) {
                struck = Some((*point, speed));
            } else {
                let fastest = speed.max(2.0 * mean_speed - speed).max(block.rest_speed);
                losses.excess += row.impulse
                    * mean_speed
                    * rest::unlawful_share(block.restitution, fastest, bodies.pull, it.tolerance.size);
            }
        }
        let (impulse, link) = (normal + friction, it.link);
        if region.slice.store.space.volume().is_some() {
            journal.tally.virial += virial_between(it.of(means), origin, impulse.linear);
        }
        if let Some(side) = it.bodies.iter().position(|&body| body as usize >= bodies.dynamic) {
            let given = impulse * if side == 0 { 1.0 } else { -1.0 };
            journal.supply(region.pair(link).bodies()[side], given.shifted(origin));
            journal.tally.work_in += given.power(it.of(means)[side].motion_at(origin));
        }
        // A blow is no guide to the next kick.
        let factor = if struck.is_some() { 0.0 } else { kick.weight().recip() };
        constraints.share_out(number, &mut it.points.to_mut()[range], factor);
        if let Some((point, speed)) = struck {
            journal.note_impact(
                region.time(),
                region.pair(link),
                [point.position, point.normal],
                impulse.shifted(origin - point.position),
                [speed, -impulse.power(mean)],
            );
        }
    }
    (losses, journal)
}

#[cfg(test)]
mod tests {
    use super::greatest_share;

    #[test]
    fn a_kick_is_cut_to_its_allowance_unless_it_is_vanishingly_small() {
        assert_eq!(greatest_share(2.0, 4.0, 2.0), 0.5);
        assert_eq!(greatest_share(1e-172, 0.0, 0.0), 1.0);
    }
}
