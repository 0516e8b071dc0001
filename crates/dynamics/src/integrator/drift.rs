//! Taking away the speed at which a loaded contact opens, closes or creeps, or a joint comes apart.
//! The forces keep only its rate at zero.

use carom_geom::Vec3;
use smallvec::SmallVec;

use super::accounts::Exchange;
use super::forces::{Face, add_loads, add_stuck};
use super::kinematics::Kinematics;
use super::{Island, Stage, Unsolved, joints, stiffness};
use crate::constraint::SolverBody;
use crate::solver::{Goal, Solver};
use crate::tuning::{CAPTURE_JOLT, CAPTURE_TIME, IGNORED_DRIFT};
use crate::{State, Wrench};

/// The least impulses that do so.
#[derive(Clone, Debug, Default)]
pub(super) struct Drift {
    /// The members after them. It is empty if the speed is negligible.
    states: SmallVec<[State; 2]>,
    /// What each support gives.
    pub given: SmallVec<[Exchange; 1]>,
    /// The kinetic energy that they take.
    pub loss: f64,
    /// They can be met, friction could soon give them, and they change no member's speed by more than a negligible hop
    /// would.
    pub is_gentle: bool,
}

impl Drift {
    pub(super) fn none(island: &Island) -> Self {
        let given = SmallVec::from_elem(Exchange::default(), island.supports.len());
        Self { given, is_gentle: true, ..Self::default() }
    }

    pub(super) fn find(island: &Island, stage: &Stage, probe: &mut Stage, work: &mut usize) -> Result<Self, Unsolved> {
        let Stage { kinematics, modes, joint_modes, scales, .. } = stage;
        let mut drift = Self::none(island);
        let [mut in_contacts, mut in_joints, in_both] = IGNORED_DRIFT.map(|share| share * scales.stuck_speed());
        if !joint_modes.is_empty() && modes.iter().any(|mode| !mode.corners.is_empty()) {
            (in_contacts, in_joints) = (in_both, in_both);
        }
        if !drifts(island, stage, in_contacts) && !joints::drifts(&kinematics.joints, joint_modes, in_joints) {
            return Ok(drift);
        }
        let (solver, Kinematics { bodies, joints, .. }) = (&mut probe.solver, &mut probe.kinematics);
        bodies.clone_from(&kinematics.bodies);
        for (body, motion) in bodies.iter_mut().zip(&kinematics.motions) {
            (body.velocity, body.angular_velocity) = (motion.velocity, motion.angular_velocity);
        }
        let loaded = island.manifolds.iter().zip(modes).filter(|it| !it.1.corners.is_empty());
        let first_joint = hold(island, stage, bodies, solver);
        stiffness::apply(&mut solver.parts[0], &stage.stiffness);
        *work += solver.solve_smooth(Goal::new(0.0, scales.work), false).ok_or(Unsolved)?;
        drift.is_gentle = joint_modes.is_empty() || solver.greatest_velocity() <= scales.stuck_speed();
        drift.states.extend(island.members.iter().map(|member| member.state));
        for (block, (manifold, mode)) in loaded.enumerate() {
            let (origin, places) = (kinematics.contact(island, manifold).origin, island.ends(manifold));
            let [normal, friction] = solver.parts[0].impulses(block, origin);
            drift.give(island, kinematics, places, origin, normal + friction);
            // Friction may draw on the normal impulse here, and on what the load gives in a short time.
            let pressed = normal.linear.dot(&kinematics.contact(island, manifold).normal()).max(0.0)
                + (mode.chosen_loads[0] + mode.slack) * CAPTURE_TIME * scales.grace();
            drift.is_gentle &= friction.linear.norm() <= manifold.surface.static_friction * pressed;
            if let Some(support) = manifold.belt_support() {
                let work = friction.linear.dot(&kinematics.contact(island, manifold).belt());
                (drift.given[support].work, drift.loss) = (drift.given[support].work - work, drift.loss - work / 2.0);
            }
            for (member, body) in
                places.0.into_iter().filter_map(|place| Some((island.members.get(place)?, &bodies[place])))
            {
                let [linear, angular] = solver.change(body);
                drift.is_gentle &= linear.norm() + angular.norm() * member.radius
                    <= CAPTURE_JOLT * (scales.acceleration * manifold.resolution).sqrt();
            }
        }
        joints.links.clone_from(&kinematics.joints.links);
        joints.placed.clone_from(&kinematics.joints.placed);
        joints.read_all(&solver.parts[0], first_joint);
        joints.between_bodies().for_each(|(index, link, it)| {
            drift.give(island, kinematics, (link.ends, link.shift), it.origin, joints.wrench(index))
        });
        if let Some(world) = island.world {
            let [before, after] = joints::drift_work(joints, joint_modes);
            drift.given[world].work += (before + after) / 2.0;
            drift.loss += before / 2.0;
        }
        Ok(drift)
    }

    /// Notes an impulse on the body at the second place, about `origin`, and its reaction on the first.
    fn give(
        &mut self,
        island: &Island,
        kinematics: &Kinematics,
        (places, shift): ([usize; 2], Vec3),
        origin: Vec3,
        impulse: Wrench,
    ) {
        for (place, origin, impulse) in [(places[0], origin, -impulse), (places[1], origin - shift, impulse)] {
            let motion = &kinematics.motions[place];
            // The impulses take the relative motion to zero, so they work on half of it.
            self.loss -= impulse.power([motion.velocity_at(origin), motion.angular_velocity]) / 2.0;
            match island.members.get(place) {
                Some(member) => self.states[place].strike(member.inertia, impulse.shifted(origin - motion.centre)),
                None => self.given[place - island.members.len()].add(-impulse, origin, motion),
            }
        }
    }

    /// Adds the accounts of impulses that came just before.
    pub(super) fn after(mut self, earlier: &Self) -> Self {
        self.given.iter_mut().zip(&earlier.given).for_each(|(given, earlier)| given.add_scaled(earlier, 1.0));
        Self { loss: self.loss + earlier.loss, ..self }
    }

    /// Gives the members the impulses, at `time`.
    pub(super) fn remove(&self, island: &mut Island, stage: &mut Stage, time: f64) {
        if self.states.is_empty() {
            return;
        }
        island.members.iter_mut().zip(&self.states).for_each(|(member, state)| member.state = *state);
        stage.kinematics.place(island, time, |member| island.members[member].state);
        for (manifold, mode) in island.manifolds.iter().zip(&mut stage.modes) {
            let contact = stage.kinematics.contact(island, manifold);
            mode.first_slip = contact.slip();
            mode.slip = mode.first_slip;
        }
    }
}

/// Gives a solver the rows that the modes keep closed or stuck, between these bodies. Returns the block of the first
/// joint.
pub(super) fn hold(island: &Island, stage: &Stage, bodies: &[SolverBody], solver: &mut Solver) -> usize {
    let Stage { kinematics, modes, joint_modes, .. } = stage;
    let constraints = solver.restart(island.members.len());
    for (manifold, mode) in island.manifolds.iter().zip(modes).filter(|it| !it.1.corners.is_empty()) {
        let contact = kinematics.contact(island, manifold);
        let face = Face::of(&contact, mode);
        let mut block = constraints.begin(island.places(manifold).map(|place| &bodies[place]), contact.origin);
        add_loads(&mut block, &contact, mode, face.as_ref(), |_| 0.0);
        for grip in mode.grips.iter().filter(|grip| grip.sticks) {
            add_stuck(&mut block, &contact, manifold, (mode, grip), face.as_ref(), |it| it.linear.dot(&contact.belt()));
        }
    }
    let first_joint = constraints.blocks.len();
    joints::add_drifts(constraints, &kinematics.joints, bodies, joint_modes);
    constraints.rows.iter_mut().for_each(|row| row.impulse = 0.0);
    first_joint
}

fn drifts(island: &Island, stage: &Stage, allowed: f64) -> bool {
    island.manifolds.iter().zip(&stage.modes).filter(|it| !it.1.corners.is_empty()).any(|(manifold, mode)| {
        let contact = stage.kinematics.contact(island, manifold);
        let parting = mode.corners.iter().map(|&it| contact.points[it].push(contact.origin).power(mode.slip).abs());
        let stuck = mode.grips.iter().filter(|it| it.sticks);
        let creeping = stuck.map(|it| mode.slip_of(it.friction, mode.slip, contact.normal(), manifold.size).amax());
        parting.chain(creeping).any(|speed| speed > allowed)
    })
}
