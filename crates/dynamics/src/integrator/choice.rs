//! Choosing the modes: one solve for the forces, with every inequality in it.

use carom_geom::Vec3;
use smallvec::SmallVec;

use super::fits::Fits;
use super::forces::add_pivoting;
use super::kinematics::{Contact, Kinematics};
use super::modes::{Grip, Mode, Resting, slip_rate};
use super::scales::Scales;
use super::{Island, Manifold, Stage, Unsolved, joints};
use crate::Wrench;
use crate::constraint::{Constraints, ContactPoint, Footprint, Friction, Limit, PUSH_ONLY, Patch, corners_of};
use crate::joint::{Link, Loads};
use crate::solver::{Goal, Solver};
use crate::tuning::{BORNE_EFFORT, CROWDED, PRESSURE_ROUNDS, UNSOLVED};

/// Gives each manifold of an island at rest the mode in which all its points press, without a solve.
pub(super) fn assume_standing(island: &Island, stage: &mut Stage) {
    (stage.is_solved, stage.keeps_shares) = (false, false);
    stage.joint_modes.clear();
    stage.modes.clear();
    stage.modes.extend(island.manifolds.iter().map(|manifold| {
        let contact = stage.kinematics.contact(island, manifold);
        let corners = corners_of(contact.points, |_| true, manifold.resolution);
        Mode { corners, ..Mode::new(&contact, manifold, &stage.scales, true).0 }
    }));
}

/// Fills in one mode for each manifold where the stage has been placed, and leaves the forces in its points and its
/// solver. Unless it `captures` them, a point that parts bears no load, and a slow slip goes on.
pub(super) fn choose(island: &Island, stage: &mut Stage, captures: bool, work: &mut usize) -> Result<(), Unsolved> {
    solve_finely(island, stage, captures, work)?;
    if stage.wedges(island).next().is_none() {
        return Ok(());
    }
    // A wedge can go on holding by pressing ever harder. It presses no more than it must, so it lets go if forces that
    // grow from nothing come to less.
    let load = |stage: &Stage| stage.modes.iter().map(|mode| mode.chosen_loads[0] + mode.slack).sum::<f64>();
    let (held, points, links) = (load(stage), stage.kinematics.points.clone(), stage.kinematics.joints.links.clone());
    stage.kinematics.points.iter_mut().for_each(|point| point.force = Wrench::default());
    stage.kinematics.joints.links.iter_mut().for_each(|link| link.state.loads = Loads::default());
    if solve_finely(island, stage, captures, work).is_err() || load(stage) > held {
        (stage.kinematics.points, stage.kinematics.joints.links) = (points, links);
        solve_finely(island, stage, captures, work)?;
    }
    Ok(())
}

/// Solves, and again to a finer tolerance if the efforts that were found dwarf the motion.
fn solve_finely(island: &Island, stage: &mut Stage, captures: bool, work: &mut usize) -> Result<(), Unsolved> {
    let before = stage.scales;
    solve(island, stage, captures, work)?;
    if stage.scales.effort <= 10.0 * before.acceleration {
        return Ok(());
    }
    // A great effort may only press, as a stalled motor does. Errors must be small beside the motion that is left.
    let moving = (0..island.members.len()).map(|member| stage.acceleration(island, member));
    let ceiling = moving.fold(BORNE_EFFORT * stage.scales.acceleration, f64::max);
    if ceiling >= 0.1 * stage.scales.acceleration {
        return Ok(());
    }
    stage.scales = Scales { ceiling, ..before };
    solve(island, stage, captures, work)
}

fn solve(island: &Island, stage: &mut Stage, captures: bool, work: &mut usize) -> Result<(), Unsolved> {
    let Stage { kinematics, modes, joint_modes, is_solved, scales, solver, keeps_shares, .. } = stage;
    let fastest = if captures { f64::INFINITY } else { scales.stuck_speed() };
    *keeps_shares = false;
    modes.clear();
    *is_solved = joints::open(&kinematics.joints, &kinematics.bodies, joint_modes, scales, fastest)
        || !island.manifolds.is_empty();
    if !*is_solved {
        return Ok(());
    }
    let mut resting = SmallVec::<[Resting; 4]>::new();
    for manifold in &island.manifolds {
        let (mode, cones) = Mode::new(&kinematics.contact(island, manifold), manifold, scales, captures);
        modes.push(mode);
        resting.push(cones);
    }
    let mut goal = Goal::new((0.1 * scales.tolerance).min(1e-3 * UNSOLVED) * scales.acceleration, scales.work);
    // Gears, loops and ropes may hold a contact closed by themselves. One that has borne no load is first tried without
    // any, or it would take a share of theirs.
    let may_be_held = island.joints.iter().any(Link::gives_way);
    let is_new =
        |manifold: &Manifold| may_be_held && island.points[manifold.points.clone()].iter().all(|it| it.load() == 0.0);
    let mut is_trial = island.manifolds.iter().any(is_new);
    let close_fits = island.close_fits();
    let may_be_squeezed = !(island.joints.is_empty() && close_fits.is_empty());
    let mut fits = Fits::new(island, &close_fits, &kinematics.points);
    let (mut round, mut admissions) = (0, 0..fits.rounds());
    loop {
        let constraints = solver.restart(island.members.len());
        for ((manifold, mode), resting) in island.manifolds.iter().zip(&*modes).zip(&resting) {
            add_block(
                constraints,
                &kinematics.contact(island, manifold),
                manifold,
                (mode, resting),
                [if is_trial && is_new(manifold) { f64::NEG_INFINITY } else { fastest }, scales.length],
            );
        }
        fits.bar(constraints);
        joints::add_forces(constraints, &kinematics.joints, &kinematics.bodies, joint_modes, false);
        let effort = solver.solve(goal);
        // Joints or a close fit can make a contact's rows redundant, and its friction then depends on their shares. A
        // few sweeps keep those of the warm start.
        let has_strayed = effort.work > 8 * solver.rows();
        if may_be_squeezed && (has_strayed || resting.iter().flatten().any(Option::is_some)) {
            *work += solver.relieve(goal, effort.residual);
        }
        kinematics.joints.read_all(&solver.parts[0], island.manifolds.len());
        (scales.residual, *work) = (effort.residual, *work + effort.work + 32 * island.points.len());
        goal.work = goal.work.saturating_sub(effort.work).max(scales.work / 8);
        let closes = |(block, it): (usize, &Manifold)| {
            is_new(it) && (0..it.points.len()).any(|row| solver.velocity(block, row) < -scales.noise())
        };
        let mut is_settled = !(is_trial && island.manifolds.iter().enumerate().any(closes));
        is_trial &= is_settled;
        for (block, (mode, resting)) in modes.iter_mut().zip(&mut resting).enumerate() {
            is_settled &= take_forces(island, kinematics, (solver, block), (mode, resting), scales);
        }
        round += 1;
        if is_settled || (round > 1 && effort.residual > goal.tolerance) || round == PRESSURE_ROUNDS {
            if admissions.next().is_none() || !fits.admit(solver, scales.noise()) {
                break;
            }
            round = 0;
        }
    }
    // A contact without a load is kept closed only to share that of others. Its friction would work on rounding.
    // The far side of a close fit could take a share only by pulling.
    let is_idle = kinematics.points.iter().all(|point| point.load() == 0.0);
    for (block, (manifold, mode)) in island.manifolds.iter().zip(modes).enumerate() {
        close((solver, block), &kinematics.contact(island, manifold), manifold, mode, scales, fastest);
        let shares_none = is_idle || (mode.chosen_loads[0] == 0.0 && close_fits.contains(&block));
        if shares_none || (is_trial && is_new(manifold)) {
            mode.open();
        }
    }
    joints::close(&kinematics.joints, joint_modes, solver, island.manifolds.len(), scales);
    if scales.residual <= UNSOLVED * scales.acceleration { Ok(()) } else { Err(Unsolved) }
}

/// A point that parts faster than `fastest` bears no load. `length` is that of the substep.
fn add_block(
    constraints: &mut Constraints,
    contact: &Contact,
    manifold: &Manifold,
    (mode, resting): (&Mode, &Resting),
    [fastest, length]: [f64; 2],
) {
    let mut block = constraints.begin(contact.bodies, contact.origin);
    for (index, point) in contact.points.iter().enumerate() {
        let bounds = if point.push(contact.origin).power(mode.slip) > fastest { [0.0; 2] } else { PUSH_ONLY };
        block.normal(point, contact.gap_bias(index), bounds, point.load().clamp(0.0, bounds[1]));
    }
    if mode.grips.is_empty() {
        return;
    }
    let footprint = Footprint::new(contact.points, |point| contact.points[point].load(), manifold.resolution);
    let (arm, mut warm_start) =
        (footprint.centre - contact.origin, ContactPoint::total_friction(contact.points, footprint.centre));
    let load = contact.points.iter().map(ContactPoint::load).sum();
    for (grip, resting) in mode.grips.iter().zip(resting) {
        if resting.is_none()
            && add_pivoting(&mut block, (contact, &footprint), manifold, (mode, grip), (load, warm_start), length)
        {
            continue;
        }
        let mut axes = footprint.axes(
            grip.friction,
            mode.motion_along(grip.friction, grip.way, footprint.normal, arm),
            manifold.size,
        );
        let forces = axes.take(&mut warm_start);
        axes.shift(arm);
        let coefficient = grip.friction.coefficient(&manifold.surface, *resting == Some(true)) / axes.length;
        if resting.is_some() {
            let biases = std::array::from_fn(|row| axes.wrenches.get(row).map_or(0.0, |it| contact.friction_bias(it)));
            block.cone(&axes.wrenches, biases, Limit::Coulomb(coefficient), forces);
        } else {
            block.cone(&axes.wrenches[..1], [1.0; 3], Limit::Sliding(coefficient), forces);
        }
    }
}

/// Gives a manifold the forces of its block, and returns whether they are those that its rows were built for.
fn take_forces(
    island: &Island,
    kinematics: &mut Kinematics,
    (solver, block): (&Solver, usize),
    (mode, resting): (&mut Mode, &mut Resting),
    scales: &Scales,
) -> bool {
    let (manifold, ways) = (&island.manifolds[block], mode.grips.clone());
    let points = &mut kinematics.points[manifold.points.clone()];
    let rows = || points.iter().zip(solver.parts[0].scalars(block));
    let slack = mode.slack.max(rows().map(|it| it.1.impulse).sum::<f64>() * scales.slack() / scales.acceleration);
    let has_shifted = rows().any(|(point, row)| (point.load() - row.impulse).abs() > 0.3 * slack);
    solver.parts[0].share_out(block, points, 1.0);
    let contact = kinematics.contact(island, manifold);
    let has_weakened = let_slip(solver, &contact, manifold, mode, resting, scales);
    let runs_on = !island.joints.is_empty() && let_run(mode, resting, contact.normal(), manifold, scales);
    // A face's friction was placed by the loads and the way from before this solve.
    let has_turned = ways.iter().zip(&mode.grips).any(|(before, now)| (before.way - now.way).amax() > 1e-3);
    let slips = mode.radius > 0.0 && mode.grips.iter().any(|it| it.way != Vec3::zeros());
    !(has_weakened || runs_on || (slips && (has_shifted || has_turned)))
}

/// Notes which of a manifold's resting cones begin to slip, and which way. Returns whether the forces must be found
/// again, as when static friction has given way to a lower one.
fn let_slip(
    solver: &Solver,
    contact: &Contact,
    manifold: &Manifold,
    mode: &mut Mode,
    resting: &mut Resting,
    scales: &Scales,
) -> bool {
    let (mut has_changed, rate) = (false, contact.along_surface(slip_rate(solver, contact)));
    let load: f64 = contact.points.iter().map(ContactPoint::load).sum();
    let force = || ContactPoint::total_friction(contact.points, contact.origin).linear;
    for cone in (0..mode.grips.len()).filter(|_| load > 0.0) {
        let (friction, Some(holds)) = (mode.grips[cone].friction, &mut resting[cone]) else { continue };
        let way = mode.slip_of(friction, rate, contact.normal(), manifold.size).try_normalize(scales.noise());
        (mode.grips[cone].sticks, mode.grips[cone].way) = (way.is_none(), way.unwrap_or(mode.grips[cone].way));
        // A face's cone is exact only along its way. Off that it may hold a little more than Coulomb's law allows.
        let most = friction.coefficient(&manifold.surface, *holds) * load * (1.0 + scales.tolerance);
        if way.is_none() && friction == Friction::Sliding && mode.radius > 0.0 && force().norm() > most {
            (mode.grips[cone].way, has_changed) = (-force().normalize(), true);
        }
        if way.is_some() && std::mem::take(holds) {
            has_changed |=
                friction.coefficient(&manifold.surface, true) > friction.coefficient(&manifold.surface, false);
        }
    }
    has_changed
}

/// A slow slip was taken to stop at once, but joints may drive it on. Lets each that does not stick go its own way, and
/// returns whether there was any.
fn let_run(mode: &mut Mode, resting: &mut Resting, normal: Vec3, manifold: &Manifold, scales: &Scales) -> bool {
    let mut has_changed = false;
    for (cone, resting) in resting.iter_mut().enumerate().take(mode.grips.len()) {
        let own = mode.slip_of(mode.grips[cone].friction, mode.slip, normal, manifold.size);
        if let Some(way) = own.try_normalize(scales.stuck_speed())
            && !mode.grips[cone].sticks
            && resting.take().is_some()
        {
            (mode.grips[cone].way, has_changed) = (way, true);
        }
    }
    has_changed
}

/// Chooses the patch of a manifold: its points that do not accelerate apart. One that the solve happened to give no
/// load has its share too, if it stays closed and gripped without any.
fn close(
    (solver, block): (&Solver, usize),
    contact: &Contact,
    manifold: &Manifold,
    mode: &mut Mode,
    scales: &Scales,
    fastest: f64,
) {
    let (points, load) = (contact.points, contact.points.iter().map(ContactPoint::load).sum::<f64>());
    let is_loaded = load > 1e-4 * mode.slack;
    let fastest = if is_loaded { fastest } else { scales.stuck_speed() };
    let stays = |point: usize| {
        solver.velocity(block, point).abs() <= scales.noise()
            && points[point].push(contact.origin).power(mode.slip) <= fastest
    };
    // Beside a point that bears more, one would lock a tilt that only a boundless moment can hold.
    let is_crowded = |it: &ContactPoint| {
        let is_beside = |other: &ContactPoint| (other.position - it.position).amax() < CROWDED * manifold.size;
        (it.load() == 0.0 || it.rim > 0.0) && points.iter().any(|other| other.load() > it.load() && is_beside(other))
    };
    let presses = |it: usize| ((is_loaded && points[it].load() > 0.0) || stays(it)) && !is_crowded(&points[it]);
    mode.corners = corners_of(points, presses, manifold.resolution);
    // A slow slip that cannot stick goes on its own way until friction has turned it.
    for cone in 0..mode.grips.len() {
        let grip = mode.grips[cone];
        let slip = mode.slip_of(grip.friction, mode.slip, contact.normal(), manifold.size);
        if let Some(own) = slip.try_normalize(scales.stuck_speed()).filter(|_| !(is_loaded && grip.sticks)) {
            let way = if own.dot(&grip.way) > -0.8 { (own + grip.way).normalize() } else { own };
            mode.grips[cone] = Grip { sticks: false, way, ..grip };
        }
    }
    if !is_loaded {
        let rate = |grip: &Grip| {
            mode.slip_of(
                grip.friction,
                contact.along_surface(slip_rate(solver, contact)),
                contact.normal(),
                manifold.size,
            )
        };
        if mode.corners.is_empty() || mode.grips.iter().any(|it| it.sticks && rate(it).amax() > scales.noise()) {
            mode.open();
        }
        return;
    }
    mode.grips.iter_mut().zip(solver.parts[0].cone_impulses(block)).for_each(|(grip, force)| grip.chosen_force = force);
    mode.chosen_loads = [load, 0.0, 0.0];
    if mode.corners.len() > 1 {
        let patch = Patch::new(mode.corners.iter().map(|&corner| &points[corner]));
        let moment: Vec3 = points.iter().map(|point| (point.position - contact.origin) * point.load()).sum();
        mode.press(&patch, contact.origin + moment / load);
    }
    mode.slack = mode.slack.max(load * scales.slack() / scales.acceleration);
    mode.take_chosen();
}
