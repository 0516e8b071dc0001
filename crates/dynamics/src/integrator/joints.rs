//! Joints in the integrator: their modes, rows and margins.
//!
//! All that acts along a coordinate is one row. Its effort lies in a range: the spring and the damper give a value, and
//! so does a friction or a motor that slips. One that does not slip, or a limit, widens the range. While the effort is
//! inside it, the coordinate *holds* its speed.

use super::forces::{Margin, Measure};
use super::scales::Scales;
use crate::constraint::{Constraints, SolverBody, UNBOUNDED};
use crate::joint::{Axis, Drive, Link, Linkage, Loads};
use crate::solver::Solver;
use crate::tuning::NOISE;

#[derive(Clone, Copy, Debug, Default)]
pub(super) struct JointMode {
    /// The way that the coordinate slips on its friction and on its motor, or zero.
    ways: [f64; 2],
    /// As [`JointState::stop`](crate::joint::JointState::stop).
    stop: f64,
    holds: bool,
    /// The effort that counts as none.
    slack: f64,
    /// Those that chose the mode.
    chosen: Loads,
}

impl JointMode {
    /// The range of the effort without the limit.
    #[inline]
    fn free_range(&self, drive: &Drive, axis: &Axis) -> [f64; 2] {
        let [spring, damper] = drive.passive(axis.gap, axis.speed);
        drive.motors().into_iter().zip(self.ways).fold([spring + damper; 2], |[low, high], (motor, way)| {
            let most = motor.max_effort;
            if way == 0.0 { [low - most, high + most] } else { [low - way * most, high - way * most] }
        })
    }

    #[inline]
    fn range(&self, drive: &Drive, axis: &Axis) -> [f64; 2] {
        let [low, high] = self.free_range(drive, axis);
        [if self.stop < 0.0 { f64::NEG_INFINITY } else { low }, if self.stop > 0.0 { f64::INFINITY } else { high }]
    }

    /// How far the speed is past that of each friction or motor that slips, and the way that it slips.
    fn slips(&self, drive: &Drive, axis: &Axis) -> impl Iterator<Item = [f64; 2]> {
        let (slipping, speed) =
            (drive.motors().into_iter().zip(self.ways).filter(|it| it.0.max_effort > 0.0 && it.1 != 0.0), axis.speed);
        slipping.map(move |(motor, way)| [way * (speed - motor.speed), way])
    }

    /// The speed that the coordinate holds.
    fn held_speed(&self, drive: &Drive) -> f64 {
        if drive.motor.max_effort > 0.0 && self.ways[1] == 0.0 { drive.motor.speed } else { 0.0 }
    }
}

/// Each joint with a drive: its place, that drive, its coordinate and its mode.
#[inline]
fn driven<'a>(
    joints: &'a Linkage,
    modes: &'a [JointMode],
) -> impl Iterator<Item = (usize, Drive, &'a Axis, &'a JointMode)> {
    let all = joints.links.iter().zip(&joints.placed).zip(modes).enumerate();
    all.filter_map(|(index, ((link, placed), mode))| Some((index, link.joint.row_drive()?, &placed.coordinate, mode)))
}

/// Sets what the speeds alone decide, and returns whether that leaves anything open. A limit that parts faster than
/// `fastest` bears no load.
pub(super) fn open(
    joints: &Linkage,
    bodies: &[SolverBody],
    modes: &mut Vec<JointMode>,
    scales: &mut Scales,
    fastest: f64,
) -> bool {
    // The efforts of slips may raise the speed that counts as stuck. A slip must be judged by the same one as its
    // margin, or it would overrun its stop to and fro. If it then sticks, its effort is not in play after all.
    let (unraised, mut stuck_speed) = (*scales, scales.stuck_speed());
    loop {
        let is_open = open_at(stuck_speed, (joints, bodies), modes, scales, fastest);
        if scales.stuck_speed() <= stuck_speed {
            return is_open;
        }
        // Its rounding is, or a body that a brake holds would have no scale at all.
        let least = (NOISE * scales.acceleration, NOISE.sqrt() * scales.speed);
        stuck_speed = scales.stuck_speed();
        *scales =
            Scales { acceleration: unraised.acceleration.max(least.0), speed: unraised.speed.max(least.1), ..unraised };
    }
}

fn open_at(
    stuck_speed: f64,
    (joints, bodies): (&Linkage, &[SolverBody]),
    modes: &mut Vec<JointMode>,
    scales: &mut Scales,
    fastest: f64,
) -> bool {
    let mut is_open = false;
    modes.clear();
    for (link, placed) in joints.links.iter().zip(&joints.placed) {
        let (mut mode, axis) = (JointMode::default(), &placed.coordinate);
        if let Some(drive) = link.joint.row_drive() {
            mode.ways = drive.motors().map(|motor| {
                // However strong a motor is, it may have stalled.
                let (slip, stalled) = (axis.speed - motor.speed, motor.speed.abs() / 2.0);
                let sticks = slip.abs() <= if stalled > 0.0 { stuck_speed.min(stalled) } else { stuck_speed };
                if sticks { 0.0 } else { slip.signum() }
            });
            mode.stop = if link.state.stop * axis.speed > fastest { 0.0 } else { link.state.stop };
            let ([low, high], mobility) =
                (mode.range(&drive, axis), link.ends.iter().map(|&it| bodies[it].inverse_mass()).sum::<f64>());
            let [least, most] = mode.free_range(&drive, axis);
            // A spring's effort is in play even while friction holds it.
            let effort = least.max(0.0).min(most).abs().max(drive.passive(axis.gap, 0.0)[0].abs());
            scales.allow_for(effort * mobility, link.joint.lever);
            (mode.slack, is_open) = (scales.slack() / mobility, is_open || low < high);
        }
        modes.push(mode);
    }
    is_open
}

/// Adds a block for each joint. The modes are `known`, or else the solve is to choose them.
#[inline]
pub(super) fn add_forces(
    constraints: &mut Constraints,
    joints: &Linkage,
    bodies: &[SolverBody],
    modes: &[JointMode],
    known: bool,
) {
    for (index, (link, mode)) in joints.links.iter().zip(modes).enumerate() {
        let along = |block: &mut crate::constraint::BlockBuilder, axis: &Axis| {
            let Some(drive) = link.joint.row_drive() else { return };
            let bounds = match (known, mode.holds) {
                (false, _) => mode.range(&drive, axis),
                (true, true) => UNBOUNDED,
                (true, false) => mode.free_range(&drive, axis),
            };
            block.row(axis.wrench, axis.bias, bounds, link.state.loads.effort.max(bounds[0]).min(bounds[1]));
        };
        let sides = |joint: usize| joints.links[joint].ends.map(|place| &bodies[place]);
        joints.add_block(index, constraints, sides, along, |axis, load| [axis.bias, load]);
    }
}

/// Finishes the modes from a solve whose joints' blocks start at `first`.
pub(super) fn close(joints: &Linkage, modes: &mut [JointMode], solver: &Solver, first: usize, scales: &Scales) {
    for (index, (link, mode)) in joints.links.iter().zip(modes).enumerate() {
        mode.chosen = link.state.loads;
        let Some(drive) = link.joint.row_drive() else { continue };
        let ([low, high], rate) =
            (mode.range(&drive, &joints.placed[index].coordinate), solver.velocity(first + index, 0));
        // An effort at the end of its range stays there, and lets redundant joints take any further load.
        let (is_still, effort) = (rate.abs() <= scales.noise(), mode.chosen.effort);
        mode.holds = is_still && low < effort && effort < high;
        mode.slack = mode.slack.max(mode.chosen.effort.abs() * scales.slack() / scales.acceleration);
        if !mode.holds {
            let slip = if !is_still {
                rate.signum()
            } else if effort <= low {
                1.0
            } else {
                -1.0
            };
            mode.ways = mode.ways.map(|way| if way == 0.0 { slip } else { way });
        }
    }
}

/// Goes back to the forces that chose the modes.
pub(super) fn restore(joints: &mut Linkage, modes: &[JointMode]) {
    joints.links.iter_mut().zip(modes).for_each(|(link, mode)| link.state.loads = mode.chosen);
}

/// Lists the margins, and each slip's speed and rate in `stops`. Returns the power that is lost, and that of motors.
#[inline]
pub(super) fn note(
    (joints, modes): (&Linkage, &[JointMode]),
    (solver, first): (&Solver, usize),
    scales: &Scales,
    margins: &mut Vec<Margin>,
    mut stops: Option<&mut Vec<[f64; 2]>>,
) -> [f64; 2] {
    let (mut lost, mut given) = (0.0, 0.0);
    for (index, drive, axis, mode) in driven(joints, modes) {
        let (effort, rate) = (joints.links[index].state.loads.effort, solver.velocity(first + index, 0));
        let [low, high] = mode.range(&drive, axis);
        let rooms = [effort - low, high - effort]
            .map(|room| Some(room / mode.slack).filter(|it| mode.holds && *it != f64::INFINITY));
        let leaving = (!mode.holds && mode.stop != 0.0).then(|| mode.stop * rate / scales.slack());
        margins.extend(rooms.into_iter().chain([leaving]).flatten().map(Margin::of_force));
        for [slip, way] in mode.slips(&drive, axis).filter(|_| !mode.holds) {
            margins.push(Margin::of_slip(slip, scales));
            stops.iter_mut().for_each(|stops| stops.push([slip, way * rate]));
        }
        let ([spring, damper], friction) = (drive.passive(axis.gap, axis.speed), -mode.ways[0] * drive.friction);
        lost -= (damper + friction) * axis.speed;
        given += if drive.motor.max_effort > 0.0 { (effort - spring - damper - friction) * axis.speed } else { 0.0 };
    }
    for (index, link) in joints.links.iter().enumerate().filter(|it| it.1.joint.strength.is_finite()) {
        let value = (1.0 - link.joint.strength.strain(&joints.load(index))) / scales.tolerance;
        margins.push(Margin { value, measure: Measure::Strength });
    }
    [lost, given]
}

/// Whether some row that should keep its speed is off it by more than `allowed`.
pub(super) fn drifts(joints: &Linkage, modes: &[JointMode], allowed: f64) -> bool {
    joints.is_strained(allowed)
        || driven(joints, modes)
            .any(|(_, drive, axis, mode)| mode.holds && (axis.speed - mode.held_speed(&drive)).abs() > allowed)
}

/// Adds a block for each joint, for the impulses that take those errors away.
pub(super) fn add_drifts(constraints: &mut Constraints, joints: &Linkage, bodies: &[SolverBody], modes: &[JointMode]) {
    for (index, (link, mode)) in joints.links.iter().zip(modes).enumerate() {
        let held = link.joint.row_drive().filter(|_| mode.holds).map(|drive| mode.held_speed(&drive));
        joints.add_block(
            index,
            constraints,
            |joint| joints.links[joint].ends.map(|place| &bodies[place]),
            |block, axis| held.into_iter().for_each(|speed| block.row(axis.wrench, -speed, UNBOUNDED, 0.0)),
            |_, _| [0.0; 2],
        );
    }
}

/// What the impulses of [`add_drifts`] give through motors: the work at the speeds before, and at those that they hold.
pub(super) fn drift_work(joints: &Linkage, modes: &[JointMode]) -> [f64; 2] {
    let running = driven(joints, modes).filter(|it| it.3.holds && it.3.held_speed(&it.1) != 0.0);
    running.fold([0.0; 2], |[before, after], (index, drive, axis, _)| {
        let impulse = joints.links[index].state.loads.effort;
        [before + impulse * axis.speed, after + impulse * drive.motor.speed]
    })
}

/// Gives the island's joints the forces of the latest solve.
pub(super) fn share_out(joints: &Linkage, modes: &[JointMode], island: &mut [Link]) {
    island
        .iter_mut()
        .zip(&joints.links)
        .for_each(|(to, from)| (to.state.loads, to.state.stop_load) = (from.state.loads, 0.0));
    for (index, drive, axis, mode) in driven(joints, modes).filter(|it| it.3.holds) {
        let ([low, high], state) = (mode.free_range(&drive, axis), &mut island[index].state);
        state.stop_load = (mode.stop * (state.loads.effort - state.loads.effort.max(low).min(high))).max(0.0);
    }
}
