//! Which points of a contact bear a load, and which of its frictions stick.

use arrayvec::ArrayVec;
use carom_geom::Vec3;
use smallvec::SmallVec;

use super::kinematics::Contact;
use super::scales::Scales;
use super::{Manifold, Motion, moved};
use crate::Wrench;
use crate::constraint::{ContactPoint, Friction, Patch, SolverBody, dot, relative_motion, tangents_of};
use crate::solver::Solver;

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
    pub chosen_force: Wrench,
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
    pub chosen_loads: [f64; 3],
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

    /// Puts the chosen load on a patch, at `centre`. Rolling friction has nothing to resist while a face can take over
    /// its torque.
    pub(super) fn press(&mut self, patch: &Patch, centre: Vec3) {
        let (load, modes) = (self.chosen_loads[0], patch.modes());
        self.chosen_loads = patch.forces_at(&modes, load, centre);
        let is_idle = |it: &Grip| it.friction == Friction::Rolling && it.sticks && self.corners.len() > 2;
        if let Some(cone) = self.grips.iter().position(is_idle) {
            let shift = patch.normal.cross(&self.grips[cone].chosen_force.angular) / load;
            let alone = patch.forces_at(&modes, load, centre + shift);
            if patch.margins(&modes, alone).all(|margin| margin > 0.0) {
                self.chosen_loads = alone;
                self.grips.remove(cone);
            }
        }
    }

    /// Goes back to the forces that chose it. Near a dead point, holding a contact closed that hardly presses could
    /// take any force.
    pub(super) fn restore(&mut self) {
        if self.chosen_loads[0] <= 0.01 * self.slack {
            self.open();
        }
        self.take_chosen();
    }

    pub(super) fn take_chosen(&mut self) {
        self.loads = self.chosen_loads;
        self.grips.iter_mut().for_each(|grip| grip.force = grip.chosen_force);
    }

    pub(super) fn open(&mut self) {
        self.corners.clear();
        self.grips.clear();
    }

    /// Before any solve. Unless a slow slip `may_stop` at once, it goes on.
    pub(super) fn new(contact: &Contact, manifold: &Manifold, scales: &Scales, may_stop: bool) -> (Self, Resting) {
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
pub(super) type Resting = [Option<bool>; 3];

/// The rate of the relative motion at a contact's origin, under the solver's forces.
#[inline]
pub(super) fn slip_rate(solver: &Solver, contact: &Contact) -> Motion {
    let ([a, b], free) = (
        contact.bodies.map(|it| moved(solver.change(it), contact.origin - it.centre)),
        relative_motion(contact.bodies, contact.origin),
    );
    [free[0] + b[0] - a[0] + contact.origin_drift(), free[1] + b[1] - a[1]]
}
