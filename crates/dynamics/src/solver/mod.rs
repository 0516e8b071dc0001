//! The contact solver: impulses that keep contacts from closing, with Coulomb friction in a round cone.
//!
//! Gauss-Seidel sweeps do most of the work. Where they are slow, as under a tall stack or a great mass ratio, Newton's
//! method takes over for a few bodies, and an interior-point method for many. A joint would be one more kind of [`Row`].

mod alone;
mod cone;
mod dense;
mod grip;
mod interior;
pub mod lanes;
mod newton;
mod row;
mod skyline;
mod tie;

use carom_geom::{Mat3, Vec3};
pub use row::Row;
pub use tie::Tie;

use crate::{Inertia, State, Wrench};

/// Stands for a body that impulses do not move.
pub const FIXED: u32 = u32::MAX;

/// Progress is judged after each run of this many sweeps.
const RUN: usize = 16;
/// And at first after this many. Newton's method costs as much as a dozen of those.
const GLANCE: usize = 2;
const GLANCES_WORTH_MAKING: i32 = 12;
/// The interior-point method costs as much as this many runs, or more.
const RUNS_WORTH_MAKING: usize = 32;

const TURNS: usize = 5;

/// A dynamic body as the solver sees it.
#[derive(Clone, Copy, Debug)]
pub struct Mover {
    /// Of the centre of mass.
    pub velocity: Vec3,
    /// In the world frame.
    pub angular_velocity: Vec3,
    inverse_mass: f64,
    inverse_inertia: Mat3,
}

impl Mover {
    /// A body in `state`.
    #[inline]
    pub fn new(state: &State, inertia: &Inertia) -> Self {
        let inverse_inertia = inertia.world_inverse(&state.orientation);
        let angular_velocity = inverse_inertia * state.spin;
        Self { velocity: state.velocity, angular_velocity, inverse_mass: inertia.inverse_mass(), inverse_inertia }
    }

    /// Zero for an immovable body.
    #[inline]
    pub fn inverse_mass(&self) -> f64 {
        self.inverse_mass
    }

    /// The angular velocity that goes with an angular momentum.
    #[inline]
    pub fn turning(&self, spin: Vec3) -> Vec3 {
        self.inverse_inertia * spin
    }

    /// Applies an impulse whose angular part is taken about the centre of mass.
    #[inline]
    pub fn strike(&mut self, impulse: Wrench) {
        self.velocity += impulse.linear * self.inverse_mass;
        self.angular_velocity += self.inverse_inertia * impulse.angular;
    }
}

/// Which impulses a solve may change.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Freedom {
    /// Only the normal ones.
    Normal,
    /// Only friction, within the bounds that the normal impulses set.
    Friction,
    /// All together.
    Both,
}

/// When to stop solving.
#[derive(Clone, Copy, Debug)]
pub struct Goal {
    /// The error in any contact's velocity that counts as none.
    pub tolerance: f64,
    /// Redundant contacts can ask for velocities that disagree slightly, and then pass load among themselves for
    /// ever. An error up to this is accepted once the bodies' velocities have stopped changing.
    pub disagreement: f64,
    /// The most work to spend, in row updates.
    pub work: usize,
}

/// How a solve went.
#[derive(Clone, Copy, Debug, Default)]
pub struct Effort {
    /// The greatest correction to a contact's velocity in the last sweep.
    pub residual: f64,
    /// In row updates, or their equivalent.
    pub work: usize,
}

/// Improves the impulses in `rows`, which have already been applied to `movers`.
pub fn solve(movers: &mut [Mover], rows: &mut [Row], freedom: Freedom, goal: Goal) -> Effort {
    let mut effort = Effort::default();
    if sweep_until(movers, rows, freedom, goal, GLANCE.min(rows.len()), &mut effort) {
        return effort;
    }
    if let [row] = rows {
        row.solve_alone(movers, freedom);
    }
    let (first, few) = (effort.residual, newton::suits(rows));
    if sweep_until(movers, rows, freedom, goal, GLANCE, &mut effort) {
        return effort;
    }
    let slow = effort.residual * (effort.residual / first).powi(GLANCES_WORTH_MAKING) > goal.tolerance;
    if few && slow && finish_by_newton(movers, rows, freedom, goal, &mut effort) {
        return effort;
    }
    let mut last = f64::INFINITY;
    for run in 0..RUNS_WORTH_MAKING {
        if sweep_until(movers, rows, freedom, goal, RUN, &mut effort) {
            return effort;
        }
        if run == 0 && few && finish_by_newton(movers, rows, freedom, goal, &mut effort) {
            return effort;
        }
        let foreseen = effort.residual * (effort.residual / last).powi((RUNS_WORTH_MAKING - run) as i32);
        if effort.work > goal.work || (run > 1 && foreseen > goal.tolerance) {
            break;
        }
        last = effort.residual;
    }
    // Only the sweeps change rolling and spinning friction, so with those the two methods take turns.
    let turns = if freedom == Freedom::Both && rows.iter().any(Row::has_twist) { TURNS } else { 1 };
    for turn in 1..=turns {
        let spent = interior::improve(movers, rows, freedom, goal.tolerance, goal.work.saturating_sub(effort.work));
        effort.work += spent;
        if sweep_until(movers, rows, freedom, goal, if turn < turns { 4 * RUN } else { RUN }, &mut effort) || spent == 0
        {
            break;
        }
    }
    effort
}

/// Makes sweeps alone, until no velocity is corrected by more than `tolerance`, or `most` times.
pub fn relax(movers: &mut [Mover], rows: &mut [Row], freedom: Freedom, tolerance: f64, most: usize) -> Effort {
    let mut effort = Effort::default();
    sweep_until(movers, rows, freedom, Goal { tolerance, disagreement: 0.0, work: 0 }, most, &mut effort);
    effort
}

/// Returns whether the goal was met, which the sweeps have the last word on.
fn finish_by_newton(movers: &mut [Mover], rows: &mut [Row], freedom: Freedom, goal: Goal, effort: &mut Effort) -> bool {
    effort.work += newton::finish(movers, rows, freedom, goal.tolerance);
    sweep_until(movers, rows, freedom, goal, GLANCE, effort)
}

/// Returns whether the goal was met.
fn sweep_until(
    movers: &mut [Mover],
    rows: &mut [Row],
    freedom: Freedom,
    goal: Goal,
    most: usize,
    effort: &mut Effort,
) -> bool {
    let mut last = f64::INFINITY;
    for _ in 0..most {
        effort.residual = sweep(movers, 0, rows.iter_mut(), freedom);
        effort.work += rows.len();
        let stalled = (last - effort.residual).abs() <= 1e-7 * effort.residual;
        let lone = rows.len() == 1 && freedom == Freedom::Normal;
        if lone {
            effort.residual = 0.0;
        }
        if effort.residual <= goal.tolerance || (stalled && effort.residual <= goal.disagreement) {
            return true;
        }
        last = effort.residual;
    }
    false
}

/// One Gauss-Seidel pass. `movers` starts at index `first`. Returns the greatest correction to a velocity.
#[inline]
fn sweep<'a>(movers: &mut [Mover], first: u32, rows: impl Iterator<Item = &'a mut Row>, freedom: Freedom) -> f64 {
    rows.fold(0.0, |worst, row| {
        let correction = row.relax(movers, first, freedom);
        if correction > worst { correction } else { worst }
    })
}
