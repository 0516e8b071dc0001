//! The end of a time-stepped slice: position correction.

use carom_dynamics::constraint::{ContactPoint, PUSH_ONLY, SolverBody, relative_motion};
use carom_dynamics::solver::Solver;
use carom_geom::Vec3;

use super::bodies::{Bodies, CHUNK};
use super::contacts::{Candidate, Contacts};
use super::jam::{crushed, hardest_push};
use super::joints::JointRows;
use super::kick::Kick;
use crate::advance::region::Region;
use crate::broad_phase::SweptBound;
use crate::rules::overlap;
use crate::tuning::{CORRECTED, DEEPEST, MOST_DEEPENING, SOLVE_WORK, SWEEPS};
use crate::{StepError, parallel};

pub(super) fn lowest(it: &Candidate) -> f64 {
    it.points.iter().fold(0.0, |lowest, point| point.gap.min(lowest))
}

/// Moves overlapping bodies apart along the rows of the last kick. `residual` is the error that it left.
pub(super) fn remove_overlaps(
    region: &mut Region,
    bodies: &mut Bodies,
    (contacts, joints): (&mut Contacts, &JointRows),
    solver: &mut Solver,
    kick: &Kick,
    residual: f64,
) -> Result<(), Box<StepError>> {
    // The deepest overlap: in metres, in what is allowed, and in sizes.
    let deepest = |a: [f64; 3], b: [f64; 3]| [0, 1, 2].map(|index| a[index].max(b[index]));
    let depths = parallel::chunks(&mut contacts.parts, 1, |_, part| {
        let depths =
            |(it, depth): (&Candidate, f64)| [depth, depth / it.tolerance.overlap(), depth / it.tolerance.size];
        part[0]
            .candidates
            .iter()
            .map(|it| (it, -lowest(it)))
            .filter(|it| it.1 > 0.0)
            .map(depths)
            .fold([0.0; 3], deepest)
    });
    let [depth, excess, sizes] = depths.into_iter().fold([0.0; 3], deepest);
    region.journal.tally.max_penetration = region.journal.tally.max_penetration.max(depth);
    // In a lively region the kicks take overlaps back.
    let (lifts, apart) =
        (overlap::is_too_deep(-excess, 1.0) && (kick.is_quiet || sizes >= DEEPEST), joints.widest_gap(region)?);
    if !lifts && apart == 0.0 {
        return Ok(());
    }
    parallel::chunks(&mut solver.parts, 1, |number, constraints| {
        let (part, constraints) = (&contacts.parts[number], &mut constraints[0]);
        constraints.drop_cones();
        for (number, block) in part.blocks.iter().enumerate() {
            let it = &part.candidates[block.candidate as usize];
            for (row, point) in constraints.rows_mut(number).iter_mut().zip(&it.points[block.points.start as usize..]) {
                (row.offset, row.bounds, row.impulse) = (
                    overlap::room(point.gap, it.tolerance.overlap(), if lifts { CORRECTED } else { 0.0 }),
                    PUSH_ONLY,
                    0.0,
                );
            }
        }
    });
    joints.correct(solver);
    let (depth, allowed) = if lifts { (depth.max(apart), depth / excess) } else { (apart, apart / 4.0) };
    let sweeping = (solver.rows() * SWEEPS / 2).max(SOLVE_WORK[0]);
    let goal = bodies.goal(allowed / 16.0, sweeping);
    // In a tight pile the solve only spreads a slight overlap around, which is progress too.
    if solver.solve(goal).residual < depth * if sizes < DEEPEST / 2.0 { 1.0 } else { 0.25 } {
        displace(region, bodies, contacts, solver, depth);
    } else if let Some(pair) = hardest_push(bodies, contacts).filter(|pair| bodies.all[pair[0] as usize].is_driven)
        && sizes > DEEPEST / 2.0
        && residual * kick.horizon > allowed / 16.0
    {
        return Err(crushed(region, bodies, pair, 0.0));
    }
    Ok(())
}

/// The share of the solver's moves that pushes no pair too deep, or much deeper if it already is. The solve may have
/// stopped short, and it has no rows for pairs that are apart. A wedged body may move far more than the depth that is
/// `mended`.
fn safe_share(bodies: &Bodies, contacts: &mut Contacts, solver: &Solver, mended: f64) -> f64 {
    let share = |it: &Candidate| {
        let moves = it.of(&bodies.solver).map(|body| SolverBody::fixed(body.centre, solver.change(body)));
        let depth = (DEEPEST * it.tolerance.size).min(MOST_DEEPENING * mended);
        let share = |gap: f64, closing: f64| {
            let room = (gap + depth).max(depth / 4.0);
            room / closing.max(room)
        };
        if it.points.is_empty() {
            let turns = moves.iter().zip(it.of(&bodies.all)).filter(|it| it.0.angular_velocity != Vec3::zeros());
            let swing: f64 = turns.map(|(moved, body)| moved.angular_velocity.norm() * body.properties.radius).sum();
            return share(it.clearance.max(0.0), (moves[1].velocity - moves[0].velocity).norm() + swing);
        }
        let closing = |point: &ContactPoint| -relative_motion(moves.each_ref(), point.position)[0].dot(&point.normal);
        it.points.iter().map(|point| share(point.gap, closing(point))).fold(1.0, f64::min)
    };
    let shares =
        parallel::chunks(&mut contacts.parts, 1, |_, part| part[0].candidates.iter().map(share).fold(1.0, f64::min));
    shares.into_iter().fold(1.0, f64::min)
}

fn displace(region: &mut Region, bodies: &mut Bodies, contacts: &mut Contacts, solver: &Solver, mended: f64) {
    let safe = safe_share(bodies, contacts, solver, mended);
    let Bodies { all, states, solver: solver_bodies, awake, .. } = bodies;
    let change = |index: usize| (all[index].properties, solver.change(&solver_bodies[index]));
    let share = overlap::allowed_share((0..*awake).map(change)).min(safe);
    parallel::chunks(&mut states[..*awake], 2 * CHUNK, |first, states| {
        (first..)
            .zip(states)
            .for_each(|(index, state)| *state = overlap::displaced(change(index).0, state, change(index).1, share));
    });
    // Nothing looks at the contacts again, but the new links tell whom a body that has escaped may have met.
    for (body, state) in all.iter().zip(&states[..*awake]) {
        region
            .cover(body.member, &SweptBound::around(&region.slice.store.accuracy, body.properties, state.centre, 0.0));
    }
}
