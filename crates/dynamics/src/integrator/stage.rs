//! An island at one instant of a substep.

use super::joints::JointMode;
use super::kinematics::Kinematics;
use super::modes::Mode;
use super::scales::Scales;
use super::stiffness::Stiffness;
use super::{Island, Manifold, Request};
use crate::joint::Tree;
use crate::solver::Solver;
use crate::tuning::NOISE;

/// Its motion, its modes and its forces.
#[derive(Debug, Default)]
pub(super) struct Stage {
    pub kinematics: Kinematics,
    pub modes: Vec<Mode>,
    pub joint_modes: Vec<JointMode>,
    /// The modes took a solve, whose forces the solver has.
    pub is_solved: bool,
    pub scales: Scales,
    pub solver: Solver,
    /// Takes the solver's place while it is planned.
    pub tree: Tree,
    /// The least forces would break a bound, so redundant contacts keep the shares that chose the modes.
    pub keeps_shares: bool,
    pub stiffness: Stiffness,
}

impl Stage {
    pub(super) fn begin(&mut self, island: &Island, request: &Request) {
        self.tree.forget();
        self.kinematics.joints.links.clone_from(&island.joints);
        self.kinematics.place(island, request.span[0], |member| island.members[member].state);
        (self.scales, self.stiffness) = (Scales::of(island, &self.kinematics, request), Stiffness::default());
    }

    /// The manifolds that stick only with all the friction that they have, if there are joints to press them harder.
    pub(super) fn wedges(&self, island: &Island) -> impl Iterator<Item = usize> {
        (0..if island.joints.is_empty() { 0 } else { self.modes.len() }).filter(|&index| {
            let mode = &self.modes[index];
            let most = island.manifolds[index].surface.static_friction * mode.chosen_loads[0] - mode.slack;
            most > 0.0 && mode.grips.first().is_some_and(|it| it.sticks && it.chosen_force.linear.norm() >= most)
        })
    }

    /// When the first sliver of a face will have grown into a patch.
    pub(super) fn time_to_widen(&self, island: &Island) -> f64 {
        let is_sliver = |(manifold, mode): &(&Manifold, &Mode)| {
            matches!(mode.corners.len(), 1 | 2) && mode.corners.len() < manifold.points.len()
        };
        let slivers = island.manifolds.iter().zip(&self.modes).filter(is_sliver);
        let times =
            slivers.map(|(it, mode)| self.kinematics.contact(island, it).time_to_widen(&mode.corners, it.resolution));
        times.fold(f64::INFINITY, f64::min)
    }

    /// See [`super::Integrator::acceleration`].
    pub(super) fn acceleration(&self, island: &Island, member: usize) -> f64 {
        if !self.is_solved {
            return f64::INFINITY;
        }
        let body = &self.kinematics.bodies[member];
        let [linear, angular] = self.solver.change(body);
        let found =
            (body.velocity + linear).norm() + (body.angular_velocity + angular).norm() * island.members[member].radius;
        // What a stalled motor presses with leaves its rounding in every acceleration.
        let efforts = self.kinematics.joints.links.iter().map(|link| link.state.loads.effort.abs());
        (found - NOISE * efforts.fold(0.0, f64::max) * body.inverse_mass()).max(0.0)
    }
}
