//! Newton's method with an active set, for a few bodies on which sweeps are slow.
//!
//! Each contact is open, sticks, or slides one way. A step solves the laws of those states together, linearised, and
//! goes as far as every impulse stays in its cone; the contact that ends it changes state. Redundant contacts whose
//! demands disagree pass load among themselves, a little in each sweep. Here they give way slightly, so that one step
//! passes all the load that it takes for one of them to slide or open.

use nalgebra::Vector6;

use super::dense::Dense;
use super::grip::{Body, Term};
use super::{FIXED, Freedom, Mover, Row};

/// The dense matrix costs the cube of this.
const MOST_BODIES: usize = 16;
const MOST_ROWS: usize = 8 * MOST_BODIES;
/// Three or four steps are usual. After this many the states are going round in a circle, which softening the contacts
/// again mostly breaks.
const ROUND: usize = 12;
const MOST_STEPS: usize = 3 * ROUND;
/// How many times harder than its bodies a contact is to move: at first, after a round, and at most. It grows tenfold
/// in each step. A soft start keeps the states from jumping about, and a harder end would lose the masses to rounding.
const STIFFNESS: [f64; 3] = [1e3, 1e2, 1e9];
/// Row updates that take as long as one row's share of a step.
const UPDATES_PER_ROW: usize = 6;

/// Whether the method may apply. Only the sweeps know rolling and spinning friction.
pub(super) fn suits(rows: &[Row]) -> bool {
    rows.len() <= MOST_ROWS && !rows.iter().any(Row::has_twist)
}

/// Replaces the impulses if it finds some that meet `tolerance`, and returns the work spent.
pub(super) fn finish(movers: &mut [Mover], rows: &mut [Row], freedom: Freedom, tolerance: f64) -> usize {
    let mut bodies = Vec::<Body>::with_capacity(movers.len().min(MOST_BODIES));
    for &body in rows.iter().flat_map(|row| &row.bodies).filter(|&&body| body != FIXED) {
        if bodies.iter().all(|known| known.index != body) {
            match Body::new(body, &movers[body as usize]) {
                Some(body) if bodies.len() < MOST_BODIES => bodies.push(body),
                _ => return 0,
            }
        }
    }
    // Rows come outwards from the first body, so this eliminates the ends of chains first, which fills in least.
    bodies.reverse();
    let mut terms: Vec<_> = rows.iter().map(|row| Term::new(row, movers, &bodies, freedom)).collect();
    let (mut matrix, mut changes) = (Dense::new(bodies.len()), vec![Vector6::zeros(); bodies.len()]);
    let (mut stiffness, step_cost) = (STIFFNESS[0], UPDATES_PER_ROW * rows.len() + 4 * bodies.len().pow(2));
    for steps in 1..=MOST_STEPS {
        matrix.reset();
        changes.fill(Vector6::zeros());
        terms.iter_mut().for_each(|term| term.linearise(&mut matrix, &mut changes, freedom, stiffness));
        if !matrix.solve(&mut changes) {
            return steps * step_cost;
        }
        take_step(&mut terms, &mut changes, freedom, tolerance / 8.0);
        if terms.iter_mut().fold(true, |met, term| met & (term.follow(&changes, freedom) <= tolerance / 2.0)) {
            rows.iter_mut().zip(&terms).for_each(|(row, term)| row.replace(movers, 0, term.impulse));
            return steps * step_cost;
        }
        stiffness = if steps % ROUND == 0 { STIFFNESS[1] } else { (10.0 * stiffness).min(STIFFNESS[2]) };
    }
    MOST_STEPS * step_cost
}

/// Goes as far as it may towards these changes in the bodies' velocities, and leaves in them the ones that it made.
fn take_step(terms: &mut [Term], changes: &mut [Vector6<f64>], freedom: Freedom, noise: f64) {
    let (mut share, mut blocker) = (1.0, None);
    for (index, term) in terms.iter_mut().enumerate() {
        for (most, stops) in [(term.take_aim(changes), None), (term.room(), Some(index))] {
            if most < share {
                (share, blocker) = (most, stops);
            }
        }
    }
    changes.fill(Vector6::zeros());
    for (index, term) in terms.iter_mut().enumerate() {
        term.advance(share, blocker == Some(index), changes);
        if blocker.is_none() {
            term.release(freedom, noise);
        }
    }
}
