//! Which points bear a load and which frictions stick: one solve for the forces with every inequality in it.

use arrayvec::ArrayVec;
use carom_geom::Vec3;
use smallvec::SmallVec;

use super::forces::add_pivoting;
use super::kinematics::Contact;
use super::scales::Scales;
use super::{Island, Manifold, Motion, Stage, Unsolved, joints, moved};
use crate::Wrench;
use crate::constraint::{
    Constraints, ContactPoint, Footprint, Friction, Limit, PUSH_ONLY, Patch, SolverBody, corners_of, dot,
    relative_motion, tangents_of,
};
use crate::solver::{Goal, Solver};
use crate::tuning::{BORNE_EFFORT, PRESSURE_ROUNDS, UNSOLVED};

/// The mode of one cone.
#[derive(Clone, Copy, Debug)]
pub(super) struct Grip {
    pub friction: Friction,
    pub sticks: bool,
    /// The direction of the slip as [`Mode::slip_of`] measures it. For a cone that sticks, the way that it would
    /// begin to slip, or zero if it is not near to that.
    pub way: Vec3,
    /// On the second body, with its moment about the contact's origin.
    pub force: Wrench,
    chosen_force: Wrench,
    /// The share of their response across the slip that the bodies keep, when all that holds them is counted.
    pub freedom: f64,
}

/// The mode of one manifold, and its forces at the latest stage.
#[derive(Clone, Debug, Default)]
pub(super) struct Mode {
    /// The corners of the patch that presses, among the manifold's points. It has none if it bears no load.
    pub corners: SmallVec<[usize; 8]>,
    pub grips: ArrayVec<Grip, 3>,
    /// The relative motion at the contact's origin. It is integrated on its own, since the bodies' velocities at a
    /// stage are too rough to give the direction of a slow slip.
    pub slip: Motion,
    pub first_slip: Motion,
    /// The farthest point from the origin, which turns a twist into a speed.
    pub radius: f64,
    /// The acceleration of the slip for a unit friction, at most.
    pub mobility: f64,
    /// The force that counts as none.
    pub slack: f64,
    /// In the modes of [`Patch::modes`].
    pub loads: [f64; 3],
    chosen_loads: [f64; 3],
}

impl Mode {
    /// What one cone resists of a relative motion, as a velocity. A twist lies along the normal.
    #[inline]
    pub(super) fn slip_of(&self, friction: Friction, [linear, angular]: Motion, normal: Vec3, size: f64) -> Vec3 {
        let twist = normal * angular.dot(&normal);
        match friction {
            Friction::Sliding => linear - normal * linear.dot(&normal) + twist * self.radius,
            Friction::Rolling => (angular - twist) * size,
            Friction::Spinning => twist * size,
        }
    }

    /// A relative motion whose slip lies along `way`, at a point `arm` from the origin. `None` for no way.
    #[inline]
    pub(super) fn motion_along(&self, friction: Friction, way: Vec3, normal: Vec3, arm: Vec3) -> Option<Motion> {
        (way != Vec3::zeros()).then(|| match friction {
            Friction::Sliding if self.radius == 0.0 => [way, Vec3::zeros()],
            Friction::Sliding => moved([way, normal * (way.dot(&normal) / self.radius)], arm),
            _ => [Vec3::zeros(), way],
        })
    }

    /// Goes back to the forces that chose it.
    pub(super) fn restore(&mut self) {
        if self.chosen_loads[0] == 0.0 {
            self.open();
        }
        self.loads = self.chosen_loads;
        self.grips.iter_mut().for_each(|grip| grip.force = grip.chosen_force);
    }

    fn open(&mut self) {
        self.corners.clear();
        self.grips.clear();
    }

    fn new(contact: &Contact, manifold: &Manifold, scales: &Scales, may_stop: bool) -> (Self, Resting) {
        let (slip, normal) = (contact.slip(), contact.normal());
        let radius = contact.points.iter().map(|point| (point.position - contact.origin).norm()).fold(0.0, f64::max);
        let response = |body: &SolverBody, tangent: Vec3| {
            let scaled = body.scaled(Wrench::at(contact.origin - body.centre, tangent));
            dot(&scaled, &scaled)
        };
        let mobility = tangents_of(normal).map(|it| response(contact.bodies[0], it) + response(contact.bodies[1], it));
        let slack = scales.slack() / (contact.bodies[0].inverse_mass() + contact.bodies[1].inverse_mass());
        let radius = if radius > manifold.resolution { radius } else { 0.0 };
        let mut mode =
            Self { slip, first_slip: slip, radius, mobility: mobility[0].max(mobility[1]), slack, ..Self::default() };
        let (load, mut resting) = (contact.points.iter().map(ContactPoint::load).sum::<f64>(), Resting::default());
        for (friction, resting) in Friction::on(&manifold.surface).zip(&mut resting) {
            let (slip, force) = (mode.slip_of(friction, slip, normal, manifold.size), Wrench::default());
            // A slip that friction could stop within a negligible distance may stop at once.
            let distance = if may_stop { 0.1 * scales.tolerance * manifold.size } else { 0.0 };
            let slowest = (2.0 * mode.braking(friction, manifold, load) * distance).sqrt();
            let way = slip.try_normalize(scales.stuck_speed().max(slowest));
            *resting = way.is_none().then(|| slip.norm() <= scales.stuck_speed());
            let (sticks, way) = (way.is_none(), way.unwrap_or_default());
            mode.grips.push(Grip { friction, sticks, way, force, chosen_force: force, freedom: 1.0 });
        }
        (mode, resting)
    }

    /// The most that a friction can slow its slip under this load.
    #[inline]
    pub(super) fn braking(&self, friction: Friction, manifold: &Manifold, load: f64) -> f64 {
        let lever = if friction == Friction::Sliding { 1.0 } else { manifold.size };
        friction.coefficient(&manifold.surface, false) / lever * load.max(0.0) * self.mobility
    }
}

/// A cone that has not begun to slip, and whether static friction still holds it.
type Resting = [Option<bool>; 3];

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
/// solver. Unless it `captures` them, a point that parts bears no load, and joints may keep a slow slip going.
pub(super) fn choose(island: &Island, stage: &mut Stage, captures: bool, work: &mut usize) -> Result<(), Unsolved> {
    let before = stage.scales;
    solve(island, stage, captures, work)?;
    if stage.scales.acceleration <= 10.0 * before.acceleration {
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
    let may_stop = captures || island.joints.is_empty();
    for manifold in &island.manifolds {
        let (mode, cones) = Mode::new(&kinematics.contact(island, manifold), manifold, scales, may_stop);
        modes.push(mode);
        resting.push(cones);
    }
    // Joints make the contacts of a cart's wheels redundant, and their drift then leaves them no exact solution.
    let error =
        if island.joints.is_empty() { 0.1 * scales.tolerance * scales.acceleration } else { 0.01 * scales.slack() };
    let (mut goal, mut residual) = (Goal::new(error.min(1e-3 * UNSOLVED * scales.acceleration), scales.work), 0.0);
    // Joints may hold a contact closed by themselves, as they hold geared wheels. One that has borne no load is first
    // tried without any, or it would take a share of theirs.
    let is_new = |manifold: &Manifold| {
        !island.joints.is_empty() && island.points[manifold.points.clone()].iter().all(|it| it.load() == 0.0)
    };
    let mut is_trial = island.manifolds.iter().any(is_new);
    for round in 0..PRESSURE_ROUNDS {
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
        joints::add_forces(constraints, &kinematics.joints, &kinematics.bodies, joint_modes, false);
        let effort = solver.solve(goal);
        // Joints can make a contact's rows redundant, and its friction then depends on their shares. A few sweeps keep
        // those of the warm start.
        let has_strayed = effort.work > 8 * solver.rows();
        if !island.joints.is_empty() && (has_strayed || resting.iter().flatten().any(Option::is_some)) {
            *work += solver.relieve(goal, effort.residual);
        }
        kinematics.joints.read_all(&solver.parts[0], island.manifolds.len());
        (residual, *work) = (effort.residual, *work + effort.work + 32 * island.points.len());
        scales.residual = residual;
        goal.work = goal.work.saturating_sub(effort.work).max(scales.work / 8);
        let closes = |(block, it): (usize, &Manifold)| {
            is_new(it) && (0..it.points.len()).any(|row| solver.velocity(block, row) < -scales.noise())
        };
        let mut is_settled = !(is_trial && island.manifolds.iter().enumerate().any(closes));
        is_trial &= is_settled;
        for (block, (manifold, mode)) in island.manifolds.iter().zip(&mut *modes).enumerate() {
            let (points, ways) = (&mut kinematics.points[manifold.points.clone()], mode.grips.clone());
            let rows = || points.iter().zip(solver.parts[0].scalars(block));
            let slack =
                mode.slack.max(rows().map(|it| it.1.impulse).sum::<f64>() * scales.slack() / scales.acceleration);
            let has_shifted = rows().any(|(point, row)| (point.load() - row.impulse).abs() > 0.3 * slack);
            solver.parts[0].share_out(block, points, 1.0);
            is_settled &=
                !let_slip(solver, &kinematics.contact(island, manifold), manifold, mode, &mut resting[block], scales);
            is_settled &= island.joints.is_empty()
                || !let_run(
                    mode,
                    &mut resting[block],
                    kinematics.points[manifold.points.start].normal,
                    manifold,
                    scales,
                );
            // A face's friction was placed by the loads and the way from before this solve.
            let has_turned = ways.iter().zip(&mode.grips).any(|(before, now)| (before.way - now.way).amax() > 1e-3);
            let slips = mode.radius > 0.0 && mode.grips.iter().any(|it| it.way != Vec3::zeros());
            is_settled &= !(slips && (has_shifted || has_turned));
        }
        if is_settled || (round > 0 && residual > goal.tolerance) {
            break;
        }
    }
    for (block, (manifold, mode)) in island.manifolds.iter().zip(modes).enumerate() {
        close((solver, block), &kinematics.contact(island, manifold), manifold, mode, scales, fastest);
        if is_trial && is_new(manifold) {
            mode.open();
        }
    }
    joints::close(&kinematics.joints, joint_modes, solver, island.manifolds.len(), scales);
    if residual <= UNSOLVED * scales.acceleration { Ok(()) } else { Err(Unsolved) }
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

/// Notes which of a manifold's resting cones begin to slip, and which way. Returns whether static friction has given
/// way to a lower one, so that the forces must be found again.
fn let_slip(
    solver: &Solver,
    contact: &Contact,
    manifold: &Manifold,
    mode: &mut Mode,
    resting: &mut Resting,
    scales: &Scales,
) -> bool {
    let (mut has_changed, rate) = (false, contact.along_surface(slip_rate(solver, contact)));
    let is_loaded = contact.points.iter().any(|point| point.load() > 0.0);
    for cone in (0..mode.grips.len()).filter(|_| is_loaded) {
        let (friction, Some(holds)) = (mode.grips[cone].friction, &mut resting[cone]) else { continue };
        let way = mode.slip_of(friction, rate, contact.normal(), manifold.size).try_normalize(scales.noise());
        (mode.grips[cone].sticks, mode.grips[cone].way) = (way.is_none(), way.unwrap_or(mode.grips[cone].way));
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
    for cone in 0..mode.grips.len() {
        let own = mode.slip_of(mode.grips[cone].friction, mode.slip, normal, manifold.size);
        if let Some(way) = own.try_normalize(scales.stuck_speed())
            && !mode.grips[cone].sticks
            && resting[cone].take().is_some()
        {
            (mode.grips[cone].way, has_changed) = (way, true);
        }
    }
    has_changed
}

/// The rate of the relative motion at a contact's origin, under the solver's forces.
#[inline]
pub(super) fn slip_rate(solver: &Solver, contact: &Contact) -> Motion {
    let ([a, b], free) = (
        contact.bodies.map(|it| moved(solver.change(it), contact.origin - it.centre)),
        relative_motion(contact.bodies, contact.origin),
    );
    [free[0] + b[0] - a[0] + contact.origin_drift(), free[1] + b[1] - a[1]]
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
    mode.corners = corners_of(points, |it| (is_loaded && points[it].load() > 0.0) || stays(it), manifold.resolution);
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
    mode.chosen_loads = [load, 0.0, 0.0];
    if mode.corners.len() > 1 {
        let patch = Patch::new(mode.corners.iter().map(|&corner| &points[corner]));
        let moment: Vec3 = points.iter().map(|point| (point.position - contact.origin) * point.load()).sum();
        mode.chosen_loads = patch.forces_at(&patch.modes(), load, contact.origin + moment / load);
    }
    mode.slack = mode.slack.max(load * scales.slack() / scales.acceleration);
    mode.grips.iter_mut().zip(solver.parts[0].cone_impulses(block)).for_each(|(grip, force)| grip.chosen_force = force);
    mode.restore();
}
