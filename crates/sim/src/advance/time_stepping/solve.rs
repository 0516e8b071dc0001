//! Solving a kick's blocks: how finely, with how much work, and in which stages.

use carom_dynamics::solver::{Goal, Solver};

use super::bodies::Bodies;
use super::contacts::Contacts;
use super::joints::JointRows;
use super::kick::{Caution, Kick};
use crate::advance::region::Region;
use crate::tuning::{
    CHAIN_SINKING, CHAIN_SWEEPS, COLD_START, JOINT_AIMS, OVERLAP, OVERTURN, ROUGH_REBOUND, ROUGH_SINKING, ROUGH_SWEEPS,
    ROUGH_TURN, SETTLING_SWEEPS, SOLVE_WORK, STEPPING_REST, SWEEPS,
};

/// Why a kick must be solved again.
pub(super) enum Retry {
    /// It turns or pulls a body with a joint so hard that the next substep may be no longer than this.
    Sooner(f64),
    /// Its rows would add energy, and call for this caution.
    With(Caution),
}

impl Retry {
    /// Changes the kick accordingly.
    pub(super) fn prepare<'a>(self, region: &Region<'a>, bodies: &mut Bodies<'a>, kick: &mut Kick) {
        match self {
            Self::With(caution) => kick.caution = caution,
            Self::Sooner(longest) => {
                *kick = Kick::before_substep(region, bodies, kick.last, longest);
                bodies.aim(region, kick);
            }
        }
    }
}

/// Solves the blocks, and leaves the joints with their forces. Returns the error that is left, in m/s.
pub(super) fn find(
    region: &Region,
    bodies: &Bodies,
    (contacts, joints): (&Contacts, &mut JointRows),
    solver: &mut Solver,
    kick: &Kick,
) -> Result<f64, Retry> {
    let goal = bodies.goal(goal(region, bodies, kick), sweeping_work(solver, kick, bodies));
    let tolerance = goal.tolerance * if kick.is_rough(bodies) { ROUGH_REBOUND } else { 1.0 };
    let brief = Goal { work: CHAIN_SWEEPS * solver.rows(), tolerance, ..goal };
    fix_rebounds(contacts, solver, if bodies.is_chain { brief } else { goal });
    let mut aims = 0..JOINT_AIMS;
    loop {
        if kick.is_quiet && kick.next > 0.0 && solver.is_cold() {
            solver.lock(goal);
        }
        let residual = solve(region, bodies, solver, kick, goal);
        if bodies.is_machine {
            solver.relieve(goal, residual);
        }
        // A light body on a long arm magnifies an error at its joint, so what is left unsolved goes to the contacts.
        if residual > goal.tolerance && !(joints.linkage.is_empty() || bodies.is_chain) {
            solver.solve_joints(goal);
        }
        joints.read(solver, kick);
        if kick.next == 0.0 {
            return Ok(residual);
        }
        let longest = joints.look_ahead(region, bodies, solver);
        if OVERTURN * longest < kick.next {
            return Err(Retry::Sooner(longest));
        } else if aims.next().is_none()
            || (kick.is_rough(bodies) && joints.turn(kick) < ROUGH_TURN)
            || !joints.aim_again(region, bodies, solver, kick)
        {
            return Ok(residual);
        }
    }
}

/// Returns the error that is left.
fn solve(region: &Region, bodies: &Bodies, solver: &mut Solver, kick: &Kick, goal: Goal) -> f64 {
    if bodies.is_chain {
        let (sweeps, leeway) = match kick.is_rough(bodies) {
            false => (CHAIN_SWEEPS, 1.0),
            true if kick.next > 0.0 => (ROUGH_SWEEPS, ROUGH_SINKING),
            // No flight follows, in which a link could sink.
            true => (1, f64::MAX),
        };
        let residual = solver.solve(Goal { work: sweeps * solver.rows(), ..goal }).residual;
        if residual <= goal.tolerance || residual / leeway <= sinking(region, bodies, kick) {
            return residual;
        }
    }
    solver.solve(goal).residual
}

/// The impact law finds a rebound's normal impulse without friction, and the friction afterwards. Found together, they
/// would leave a point with its full rebound whatever the friction does, and heaps would be too lively. So those
/// impulses are found first, and their rows then only keep the points from sinking.
fn fix_rebounds(contacts: &Contacts, solver: &mut Solver, goal: Goal) {
    let all = || {
        contacts.parts.iter().enumerate().flat_map(|(number, part)| part.rebounds.iter().map(move |it| (number, it)))
    };
    if all().next().is_some() && solver.fix_without_friction(goal, all().map(|(part, it)| [part, it.block, it.row])) {
        all().for_each(|(part, it)| solver.parts[part].rows_mut(it.block)[it.row].offset += it.relief);
    }
}

/// The error that a kick may be left with: so little that nothing sinks, and a share of the speeds that are left, so
/// that a region can come to rest. The links of a lively chain may sink a little, since they rise again.
fn goal(region: &Region, bodies: &Bodies, kick: &Kick) -> f64 {
    let (accuracy, fall) = (&region.slice.store.accuracy, bodies.pull * kick.horizon);
    let most =
        sinking(region, bodies, kick).max(if bodies.is_chain && !kick.is_quiet { CHAIN_SINKING * fall } else { 0.0 });
    (0.1 * STEPPING_REST * accuracy.roots[0] * fall).max(0.03 * kick.speed).min(most)
}

/// The speed at which the thinnest body would sink by half of the overlap that is left alone, in one substep.
fn sinking(region: &Region, bodies: &Bodies, kick: &Kick) -> f64 {
    let size = bodies.all[..bodies.awake].iter().map(|it| it.properties.thickness).fold(f64::INFINITY, f64::min);
    OVERLAP / 2.0 * (region.slice.store.accuracy.slop * size / kick.horizon)
}

/// The work that a kick may spend on sweeps.
fn sweeping_work(solver: &Solver, kick: &Kick, bodies: &Bodies) -> usize {
    let rows = solver.rows();
    let usual = (rows * SWEEPS).max(SOLVE_WORK[usize::from(kick.is_quiet)]);
    let settling = if kick.is_quiet { (rows * SETTLING_SWEEPS[0]).min(SETTLING_SWEEPS[1]) } else { 0 };
    let [usual, settling] = [usual, settling].map(|work| (work * bodies.awake / bodies.dynamic).max(rows * SWEEPS));
    match (kick.next > 0.0, kick.is_quiet && bodies.began_cold) {
        (true, true) => COLD_START[usize::from(!solver.is_cold())] * usual,
        (true, false) | (false, true) => usual.max(settling),
        // The next slice's first kick mends what the last kick of this one leaves.
        (false, false) => usual.max(settling) / 4,
    }
}
