//! Giving the bodies what a solve has found, and booking its work on the mean of their motions before and after.

use carom_geom::Vec3;

use super::Collision;
use super::spread::Rows;
use super::wave::{Part, sides};
use crate::Wrench;
use crate::constraint::{ContactPoint, SolverBody, relative_motion};
use crate::joint::Loads;
use crate::solver::Solver;

/// What a solve is for.
#[derive(Clone, Copy, PartialEq)]
pub(super) enum Stage {
    /// Normal impulses, which must take this much energy.
    Rebound(f64),
    Friction,
    Plastic,
}

/// One manifold in a stage.
#[derive(Clone, Copy, Debug)]
struct Entry {
    manifold: u32,
    /// Its first point, which the moments are about, and the relative motion there before the stage.
    origin: Vec3,
    before: [Vec3; 2],
    /// Of its plain rows, and of its friction.
    impulses: [Wrench; 2],
    /// Of a joint's limit, or of a gear. Both are already among the impulses of joints.
    own: Option<Wrench>,
    is_gear: bool,
}

/// What a stage has exchanged with all that is not dynamic, and the size of its impulses.
#[derive(Clone, Copy, Debug, Default)]
pub(super) struct Given {
    pub work_in: f64,
    pub supplied: Wrench,
    pub exchanged: f64,
}

/// An entry for each of the solver's blocks.
#[derive(Debug, Default)]
pub(super) struct Booking(Vec<Entry>);

impl Booking {
    pub(super) fn read(&mut self, collision: &mut Collision, rows: &Rows, bodies: &[SolverBody], solver: &Solver) {
        let constraints = &solver.parts[0];
        collision.joints.links.iter_mut().for_each(|link| link.state.loads = Loads::default());
        for (block, (index, _)) in rows.manifolds.iter().enumerate() {
            if let Some(joint) = collision.joint_of(*index) {
                collision.joints.read(joint, constraints, block, 1.0);
                // The limit's row points its own way.
                let state = &mut collision.joints.links[joint].state;
                state.loads.effort *= state.stop;
            }
        }
        collision.joints.share_gears();
        self.0.clear();
        for (block, &(manifold, _)) in rows.manifolds.iter().enumerate() {
            let origin = collision.manifold(manifold as usize).1.position;
            let (joints, nothing) = (&collision.joints, Wrench::default());
            let joint = collision.joint_of(manifold);
            let is_gear = joint.is_some_and(|it| joints.links[it].is_gear());
            let (impulses, own) = match joint {
                Some(gear) if is_gear => ([nothing; 2], Some(joints.wrench(gear))),
                Some(joint) => {
                    let limit = joints.placed[joint].coordinate.wrench * joints.links[joint].state.loads.effort;
                    ([joints.wrench(joint), nothing], Some(limit))
                }
                None => (constraints.impulses(block, origin), None),
            };
            let before = relative_motion(sides(collision, bodies, manifold).each_ref(), origin);
            self.0.push(Entry { manifold, origin, before, impulses, own, is_gear });
        }
    }

    /// An exact solution cannot add energy at the `wanted` share, which is at most two. An inexact one that would is
    /// cut back.
    pub(super) fn harmless_share(
        &self,
        collision: &Collision,
        bodies: &[SolverBody],
        solver: &Solver,
        wanted: f64,
    ) -> f64 {
        let (mut closing, mut response) = (0.0, 0.0);
        for &Entry { manifold, origin, before, impulses: [normal, friction], .. } in &self.0 {
            let changes =
                sides(collision, bodies, manifold).map(|body| SolverBody::fixed(body.centre, solver.change(&body)));
            closing -= (normal + friction).power(before);
            response += (normal + friction).power(relative_motion(changes.each_ref(), origin));
        }
        if response > 0.0 && wanted * response > 2.0 * closing {
            (wanted * closing / response).max(0.0)
        } else {
            wanted
        }
    }

    /// Strikes the bodies with the impulses times `factor`. Moments that are supplied are about `centre`.
    pub(super) fn give(&mut self, collision: &mut Collision, factor: f64, centre: Vec3) -> Given {
        let mut given = Given::default();
        for entry in &mut self.0 {
            (entry.impulses, entry.own) = (entry.impulses.map(|part| part * factor), entry.own.map(|it| it * factor));
            let (manifold, origin, [plain, friction]) =
                (*collision.manifold(entry.manifold as usize).0, entry.origin, entry.impulses);
            let ends = manifold.bodies.into_iter().zip(manifold.places(origin));
            for ((body, place), impulse) in ends.zip([-(plain + friction), plain + friction]) {
                if let Some(it) = collision.bodies.get_mut(body as usize) {
                    it.state.strike(it.inertia, impulse.shifted(place - it.state.centre));
                    // A periodic box does not keep the angular momentum.
                    given.supplied.angular += (place - origin).cross(&impulse.linear);
                } else {
                    given.work_in -= impulse.power(manifold.drive);
                    given.supplied = given.supplied - impulse.shifted(origin - centre);
                }
            }
            collision.blows[entry.manifold as usize].impulse +=
                entry.own.filter(|_| entry.is_gear).unwrap_or(plain + friction);
            given.exchanged += friction.linear.norm();
            if collision.joint_of(entry.manifold).is_some() {
                given.exchanged += plain.linear.norm() + plain.angular.norm() / manifold.size;
            }
        }
        given
    }

    /// Notes where the blows have fallen, and returns the size of the points' impulses.
    pub(super) fn note_points(
        &self,
        collision: &mut Collision,
        rows: &Rows,
        solver: &Solver,
        stage: Stage,
        factor: f64,
    ) -> f64 {
        let mut exchanged = 0.0;
        for (block, (entry, (_, range))) in self.0.iter().zip(rows.manifolds).enumerate() {
            let has_row = |it: &(&ContactPoint, &(usize, Part))| stage != Stage::Friction || it.1.1 == Part::Support;
            let points = rows.points[range.clone()].iter().zip(&rows.parts[range.clone()]).filter(has_row);
            let blow = &mut collision.blows[entry.manifold as usize];
            for ((point, _), row) in points.zip(solver.parts[0].scalars(block)) {
                blow.normal_impulse += row.impulse * factor;
                blow.spread += (point.position - entry.origin) * (row.impulse * factor);
                exchanged += row.impulse.abs() * factor;
            }
        }
        exchanged
    }

    /// Once the `bodies` have their new motions. Returns the whole loss.
    pub(super) fn book_losses(&self, collision: &mut Collision, bodies: &[SolverBody], stage: Stage) -> f64 {
        let (mut loss, mut rubbed) = (0.0, 0.0);
        for &Entry { manifold, origin, before, impulses, own, .. } in &self.0 {
            let after = relative_motion(sides(collision, bodies, manifold).each_ref(), origin);
            let taken = |part: Wrench| -(part.power(before) + part.power(after)) / 2.0;
            let [normal, friction] = impulses.map(taken);
            collision.blows[manifold as usize].loss += own.map_or(normal + friction, taken);
            (loss, rubbed) = (loss + normal + friction, rubbed + friction);
        }
        // Solved together, one of the two kinds can hand energy to the other. Only their sum is sure to be a loss.
        let friction_loss = if stage == Stage::Friction { loss } else { rubbed.min(loss) }.max(0.0);
        collision.outcome.impact_loss += (loss - friction_loss).max(0.0);
        collision.outcome.friction_loss += friction_loss;
        loss
    }
}
