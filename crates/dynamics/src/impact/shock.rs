//! Which joint a blow breaks.

use carom_geom::Vec3;

use super::Collision;
use super::wave::{sides, solver_body};
use crate::Wrench;
use crate::constraint::{FIXED, SolverBody};
use crate::solver::{Goal, Solver};

impl Collision<'_> {
    /// After an impact, the joint whose impulse is farthest past its strength, if any is.
    pub fn broken_joint(&mut self) -> Option<usize> {
        let first = self.manifolds.len() - self.joints.links.len();
        let is_shared = self.joints.links.iter().any(|it| it.loop_mass > 0.0 && it.joint.strength.is_brittle());
        let is_least = is_shared && self.find_least_impulses(first).is_some();
        self.joints.weakest(|joint, link| {
            let blow = &self.blows[first + joint];
            let impulse = if is_least { self.joints.wrench(joint) } else { blow.impulse };
            link.joint
                .strength
                .shock(&self.joints.placed[joint].with_effort(impulse, link.state.stop * blow.normal_impulse))
        })
    }

    fn limit_impulse(&self, manifold: usize) -> Wrench {
        self.push(manifold as u32, self.manifold(manifold).1) * self.blows[manifold].normal_impulse
    }

    /// Leaves in the joints the least impulses that do what theirs did. How the waves shared those among redundant
    /// joints depends on the order and the axes of their rows. `first` is the first joint's manifold.
    fn find_least_impulses(&mut self, first: usize) -> Option<()> {
        let mut bodies: Vec<_> = (0..).zip(&self.bodies).map(|(index, it)| solver_body(index, it)).collect();
        // Each body gets the opposite of the motion that the joints gave it, which they must then stop.
        for (joint, _, placed) in self.joints.between_bodies() {
            let impulse = self.blows[first + joint].impulse - self.limit_impulse(first + joint);
            let manifold = self.manifold(first + joint).0;
            for (side, place) in manifold.places(placed.origin).into_iter().enumerate() {
                let Some(body) = bodies.get_mut(manifold.bodies[side] as usize) else { continue };
                let Wrench { linear, angular } = impulse.shifted(place - body.centre) * [1.0, -1.0][side];
                body.velocity += linear * body.inverse_mass();
                body.angular_velocity += body.turning(angular);
            }
        }
        let mut solver = Solver::default();
        let constraints = solver.restart(bodies.len());
        let held =
            |it: SolverBody| if it.index == FIXED { SolverBody::fixed(it.centre, [Vec3::zeros(); 2]) } else { it };
        let sides_of = |joint: usize| sides(self, &bodies, (first + joint) as u32).map(held);
        for joint in 0..self.joints.links.len() {
            self.joints.add_block(joint, constraints, sides_of, |_, _| (), |_, _| [0.0; 2]);
        }
        solver.solve_smooth(Goal::new(0.0, usize::MAX), false)?;
        self.joints.read_all(&solver.parts[0], 0);
        Some(())
    }
}
