//! The forces at one stage, under modes that are known, and how near each mode is to its end.

use carom_geom::Vec3;

use super::centres::Centres;
use super::kinematics::Contact;
use super::modes::{Grip, Mode};
use super::scales::Scales;
use super::{Island, Manifold, Stage, Unsolved, joints, moved, stiffness};
use crate::Wrench;
use crate::constraint::{Axes, BlockBuilder, Footprint, Friction, Limit, Modes, Patch, UNBOUNDED};
use crate::solver::{Goal, Solver};
use crate::tuning::{ACROSS_EDGES, BESIDE_JOINTS, PIVOTING, POINT_WIDTH, PRESSURE_ROUNDS, SLIP_RESPONSE};

/// The patch of a manifold that presses along a line or on a face.
pub(super) struct Face {
    patch: Patch,
    modes: Modes,
}

impl Face {
    #[inline]
    pub(super) fn of(contact: &Contact, mode: &Mode) -> Option<Self> {
        (mode.corners.len() > 1).then(|| {
            let patch = Patch::new(mode.corners.iter().map(|&corner| &contact.points[corner]));
            Self { modes: patch.modes(), patch }
        })
    }

    fn centre(&self, mode: &Mode) -> Vec3 {
        self.patch.centre_of(&self.modes, mode.loads)
    }
}

/// Where a manifold presses under its latest loads.
#[inline]
fn footprint(contact: &Contact, mode: &Mode, face: Option<&Face>) -> Footprint {
    match face {
        Some(face) => Footprint::on(&face.patch, face.centre(mode)),
        None => Footprint::at(contact.points[mode.corners[0]].position, contact.normal()),
    }
}

/// The same, for a caller that has no face at hand.
pub(super) fn footprint_of(contact: &Contact, mode: &Mode) -> Footprint {
    footprint(contact, mode, Face::of(contact, mode).as_ref())
}

/// Leaves the forces in the modes and in the solver, which has a block for each manifold that bears a load. `length`
/// is that of the substep. Returns the work spent.
pub(super) fn solve(stage: &mut Stage, island: &Island, length: f64, most_work: usize) -> Result<usize, Unsolved> {
    let Stage { kinematics, modes, joint_modes, scales, solver, tree, keeps_shares, stiffness, .. } = stage;
    if tree.is_planned() && tree.find_forces(&mut kinematics.joints, &kinematics.bodies) {
        return Ok(8 * island.joints.len());
    }
    tree.forget();
    let precision = scales.precision(length);
    let (goal, mut work) = (Goal::new(precision * scales.acceleration, most_work), 0);
    let mut centres = Centres::default();
    for round in 1..=PRESSURE_ROUNDS {
        let constraints = solver.refill();
        for (manifold, mode) in island.manifolds.iter().zip(&*modes).filter(|it| !it.1.corners.is_empty()) {
            let contact = kinematics.contact(island, manifold);
            let (face, mut block) = (Face::of(&contact, mode), constraints.begin(contact.bodies, contact.origin));
            add_loads(&mut block, &contact, mode, face.as_ref(), |point| contact.gap_bias(point));
            block.soften(softness(island, manifold, face.as_ref()));
            for grip in &mode.grips {
                if grip.sticks {
                    add_stuck(&mut block, &contact, manifold, (mode, grip), face.as_ref(), |it| {
                        contact.friction_bias(it)
                    });
                } else {
                    add_sliding(&mut block, &contact, manifold, (mode, grip), face.as_ref(), (length, scales));
                }
            }
        }
        let first_joint = constraints.blocks.len();
        joints::add_forces(constraints, &kinematics.joints, &kinematics.bodies, joint_modes, true);
        stiffness::apply(constraints, stiffness);
        work += solver.solve_smooth(goal, *keeps_shares).ok_or(Unsolved)? + 32 * island.points.len();
        kinematics.joints.read_all(&solver.parts[0], first_joint);
        let shift = read(solver, modes, &mut centres);
        if shift <= precision || round == PRESSURE_ROUNDS {
            break;
        }
        centres.extrapolate(modes);
    }
    Ok(work)
}

/// Copies the solver's forces into the modes. Returns the most that the centre of pressure of a sliding face has
/// moved, in radii of the face, since its friction was put at the old one.
fn read(solver: &Solver, modes: &mut [Mode], centres: &mut Centres) -> f64 {
    centres.begin_round();
    for (block, (number, mode)) in modes.iter_mut().enumerate().filter(|it| !it.1.corners.is_empty()).enumerate() {
        let before = mode.loads;
        mode.loads.iter_mut().zip(solver.parts[0].scalars(block)).for_each(|(load, row)| *load = row.impulse);
        mode.grips.iter_mut().zip(solver.parts[0].cone_impulses(block)).for_each(|(grip, force)| grip.force = force);
        if mode.corners.len() > 1 && mode.grips.iter().any(|grip| !grip.sticks && grip.friction == Friction::Sliding) {
            centres.note(number, before, mode);
        }
    }
    centres.greatest_shift()
}

/// An even layer gives way less, the larger its area.
fn softness(island: &Island, manifold: &Manifold, face: Option<&Face>) -> f64 {
    let members = manifold.sides.into_iter().filter_map(|side| island.members.get(island.place(side)));
    let width = POINT_WIDTH * members.map(|it| it.radius).fold(f64::INFINITY, f64::min);
    let softness = face.map_or(1.0, |face| width * width / face.patch.area(width));
    match (island.has_side_on_edge, island.joints.is_empty()) {
        (true, _) => softness * ACROSS_EDGES,
        (false, false) => softness * BESIDE_JOINTS,
        (false, true) => softness,
    }
}

/// A row for each way in which the patch can press. `bias` is asked about each corner.
#[inline]
pub(super) fn add_loads(
    block: &mut BlockBuilder,
    contact: &Contact,
    mode: &Mode,
    face: Option<&Face>,
    bias: impl Fn(usize) -> f64,
) {
    let Some(Face { modes, .. }) = face else {
        return block.normal(&contact.points[mode.corners[0]], bias(mode.corners[0]), UNBOUNDED, mode.loads[0]);
    };
    let mut rows = [(Wrench::default(), 0.0); 3];
    for (&corner, weights) in mode.corners.iter().zip(&modes.weights) {
        let (push, bias) = (contact.points[corner].push(contact.origin), bias(corner));
        rows.iter_mut().zip(weights).for_each(|(row, weight)| *row = (row.0 + push * *weight, row.1 + bias * weight));
    }
    block.load_row(rows[0].0, rows[0].1, UNBOUNDED, mode.loads[0]);
    (1..modes.count()).for_each(|tilt| block.row(rows[tilt].0, rows[tilt].1, UNBOUNDED, mode.loads[tilt]));
}

/// A friction that sticks acts at the patch's centroid, where its three rows are independent.
#[inline]
pub(super) fn add_stuck(
    block: &mut BlockBuilder,
    contact: &Contact,
    manifold: &Manifold,
    (mode, grip): (&Mode, &Grip),
    face: Option<&Face>,
    bias: impl Fn(&Wrench) -> f64,
) {
    let centre = face.map_or(contact.points[mode.corners[0]].position, |face| face.patch.centroid());
    let mut axes = Footprint::at(centre, contact.normal()).axes(grip.friction, None, manifold.size);
    if let (Some(face), Friction::Sliding) = (face, grip.friction) {
        axes.add_torque(contact.normal(), face.patch.radius());
    }
    let forces = axes.coordinates(&grip.force.shifted(contact.origin - centre));
    axes.shift(centre - contact.origin);
    let biases = std::array::from_fn(|row| axes.wrenches.get(row).map_or(0.0, &bias));
    block.cone(&axes.wrenches, biases, Limit::Fixed(f64::INFINITY), forces);
}

/// Friction would swing a slow slip round faster than the stages of a substep of this `length` can follow. Returns the
/// speed that a slip lacks for that, and the time by which its friction must then lead it.
#[inline]
pub(super) fn creep(
    manifold: &Manifold,
    (mode, grip): (&Mode, &Grip),
    speed: f64,
    (length, scales): (f64, &Scales),
) -> (f64, f64) {
    let free = SLIP_RESPONSE * length * mode.braking(grip.friction, manifold, mode.loads[0]);
    // However little freedom it has, the direction of a slip that has only just begun is noise.
    let slowest = (free * grip.freedom).max(free.min(10.0 * scales.stuck_speed()));
    let shortfall = if grip.friction == Friction::Spinning { 0.0 } else { (slowest - speed).max(0.0) };
    (shortfall, SLIP_RESPONSE * length * shortfall / slowest)
}

/// A patch may twist about a spot that bears nearly all its load. The slip there is slow however fast the rest is, and
/// the friction opposes it as it will be a little later. Adds that friction, and returns whether this is such a patch.
#[inline]
pub(super) fn add_pivoting(
    block: &mut BlockBuilder,
    (contact, footprint): (&Contact, &Footprint),
    manifold: &Manifold,
    (mode, grip): (&Mode, &Grip),
    (load, warm_start): (f64, Wrench),
    length: f64,
) -> bool {
    if grip.friction != Friction::Sliding || mode.radius == 0.0 {
        return false;
    }
    let (arm, normal) = (footprint.centre - contact.origin, footprint.normal);
    let (slip, whole) = (moved(mode.slip, arm), mode.slip_of(grip.friction, mode.slip, normal, manifold.size).norm());
    let across = slip[0].cross(&normal).norm();
    let slow = PIVOTING[usize::from(footprint.is_line())] * whole;
    if across > slow {
        return false;
    }
    let speed = across + slip[1].dot(&normal).abs() * footprint.mean_radius();
    let lead = SLIP_RESPONSE * length - speed / mode.braking(grip.friction, manifold, load);
    if !(speed <= slow && lead > 0.0) {
        return false;
    }
    let mut axes = footprint.axes(grip.friction, Some(slip), manifold.size);
    let forces = axes.coordinates(&warm_start);
    axes.shift(arm);
    let bias = |it: &Wrench| contact.friction_bias(it) + it.power(mode.slip) / lead;
    let biases = std::array::from_fn(|row| axes.wrenches.get(row).map_or(0.0, bias));
    block.cone(&axes.wrenches, biases, Limit::Coulomb(manifold.surface.friction), forces);
    true
}

/// A friction that slides opposes its slip. For a slow slip, the part across it opposes the slip as that will be a
/// little later, which makes the direction an unknown of the solve.
#[inline]
fn add_sliding(
    block: &mut BlockBuilder,
    contact: &Contact,
    manifold: &Manifold,
    (mode, grip): (&Mode, &Grip),
    face: Option<&Face>,
    (length, scales): (f64, &Scales),
) {
    let (footprint, slip) =
        (footprint(contact, mode, face), mode.slip_of(grip.friction, mode.slip, contact.normal(), manifold.size));
    let (arm, (shortfall, lead)) =
        (footprint.centre - contact.origin, creep(manifold, (mode, grip), slip.norm(), (length, scales)));
    if add_pivoting(
        block,
        (contact, &footprint),
        manifold,
        (mode, grip),
        (mode.loads[0], grip.force.shifted(-arm)),
        length,
    ) {
        return;
    }
    // Past its stop the slip runs backwards, and the friction goes on smoothly as it was.
    let way = slip * 1f64.copysign(slip.dot(&grip.way)) + grip.way * (shortfall + f64::MIN_POSITIVE.sqrt());
    let mut axes = footprint.axes(
        grip.friction,
        mode.motion_along(grip.friction, way.normalize(), footprint.normal, arm),
        manifold.size,
    );
    let (forces, limit) = (axes.coordinates(&grip.force.shifted(-arm)), sliding_limit(grip, manifold, &axes));
    let slips: [f64; 3] =
        std::array::from_fn(|row| axes.wrenches.get(row).map_or(0.0, |it| it.power(moved(mode.slip, arm))));
    axes.shift(arm);
    if shortfall == 0.0 {
        return block.cone(&axes.wrenches[..1], [1.0; 3], limit, forces);
    }
    let bias = |row: usize| axes.wrenches.get(row).map_or(0.0, |it| contact.friction_bias(it)) + slips[row] / lead;
    block.cone(&axes.wrenches, [slips[0].abs() / lead, bias(1), bias(2)], limit, forces);
}

fn sliding_limit(grip: &Grip, manifold: &Manifold, axes: &Axes) -> Limit {
    Limit::Sliding(grip.friction.coefficient(&manifold.surface, false) / axes.length)
}

/// How near a mode is to its end, in units of how far it may overrun.
#[derive(Clone, Copy, Debug)]
pub(super) struct Margin {
    pub value: f64,
    pub measure: Measure,
}

#[derive(Clone, Copy, Debug, PartialEq)]
pub(super) enum Measure {
    /// A force or an acceleration. A brief overrun makes little error.
    Force,
    /// A joint's load beside its strength. Any overrun breaks it.
    Strength,
    /// The speed of a slip. Any overrun is an error.
    Slip,
}

impl Margin {
    #[inline]
    pub(super) fn of_force(value: f64) -> Self {
        Self { value, measure: Measure::Force }
    }

    #[inline]
    pub(super) fn of_slip(speed: f64, scales: &Scales) -> Self {
        Self { value: speed / (0.3 * scales.stuck_speed()), measure: Measure::Slip }
    }
}

/// Lists a manifold's margins. They come in the same order at every stage.
#[inline]
pub(super) fn margins(
    solver: &Solver,
    contact: &Contact,
    manifold: &Manifold,
    mode: &Mode,
    scales: &Scales,
    margins: &mut Vec<Margin>,
) {
    let mut visit = |value: f64| margins.push(Margin::of_force(value));
    if mode.corners.len() < contact.points.len() {
        let [a, b] = contact.bodies.map(|it| moved(solver.change(it), contact.origin - it.centre));
        let free = crate::constraint::relative_motion(contact.bodies, contact.origin);
        let acceleration = [free[0] + b[0] - a[0], free[1] + b[1] - a[1]];
        for (index, point) in contact.points.iter().enumerate().filter(|it| !mode.corners.contains(&it.0)) {
            visit((point.push(contact.origin).power(acceleration) + contact.gap_bias(index)) / scales.slack());
        }
    }
    let face = Face::of(contact, mode);
    match &face {
        Some(face) => face.patch.margins(&face.modes, mode.loads).for_each(|margin| visit(margin / mode.slack)),
        None if mode.corners.is_empty() => {}
        None => visit(mode.loads[0] / mode.slack),
    }
    for grip in mode.grips.iter().filter(|grip| grip.sticks) {
        visit(spare_grip(contact, manifold, (mode, grip), face.as_ref()) / mode.slack);
    }
    for grip in mode.grips.iter().filter(|grip| !grip.sticks) {
        let speed = mode.slip_of(grip.friction, mode.slip, contact.normal(), manifold.size).dot(&grip.way);
        margins.push(Margin::of_slip(speed, scales));
    }
}

/// How much more a friction that sticks could give.
#[inline]
fn spare_grip(contact: &Contact, manifold: &Manifold, (mode, grip): (&Mode, &Grip), face: Option<&Face>) -> f64 {
    let centre = face.map_or(contact.points[mode.corners[0]].position, |face| face.centre(mode));
    let force = grip.force.shifted(contact.origin - centre);
    // A face that is not twisted grips as a point does.
    let is_twisted = grip.friction == Friction::Sliding && force.angular.amax() > 1e-3 * mode.slack * mode.radius;
    let footprint = if is_twisted { footprint(contact, mode, face) } else { Footprint::at(centre, contact.normal()) };
    let axes = footprint.axes(
        grip.friction,
        mode.motion_along(grip.friction, grip.way, footprint.normal, centre - contact.origin),
        manifold.size,
    );
    grip.friction.coefficient(&manifold.surface, true) / axes.length * mode.loads[0]
        - Vec3::from(axes.coordinates(&force)).norm()
}

/// Gives the island's points and joints the places and forces of the latest stage.
pub(super) fn share_out(stage: &Stage, island: &mut Island) {
    island.points.copy_from_slice(&stage.kinematics.points);
    joints::share_out(&stage.kinematics.joints, &stage.joint_modes, &mut island.joints);
    for (number, mode) in stage.modes.iter().enumerate() {
        let contact = stage.kinematics.contact(island, &island.manifolds[number]);
        let points = &mut island.points[island.manifolds[number].points.clone()];
        points.iter_mut().for_each(|point| point.force = Wrench::default());
        if mode.corners.is_empty() || mode.loads[0] <= 0.0 {
            continue;
        }
        let face = Face::of(&contact, mode);
        let centre = face.as_ref().map_or(points[mode.corners[0]].position, |face| face.centre(mode));
        let friction = mode
            .grips
            .iter()
            .fold(Wrench::default(), |total, grip| total + grip.force)
            .shifted(contact.origin - centre);
        let shares = face.map_or([1.0][..].into(), |face| face.patch.shares(centre));
        for (&corner, share) in mode.corners.iter().zip(shares) {
            points[corner].force =
                Wrench { linear: friction.linear + points[corner].normal * mode.loads[0], ..friction } * share;
        }
    }
}
