//! A kick's contacts as the solver's blocks.

use super::bodies::Bodies;
use super::contacts::{Block, Candidate, Contacts, Part, Rebound};
use super::kick::Kick;
use crate::advance::region::Region;
use crate::parallel;
use crate::tuning::{AIMED_TURN, ROUGH_HOP};
use carom_dynamics::Surface;
use carom_dynamics::constraint::{
    Constraints, ContactPoint, Footprint, Limit, PUSH_ONLY, SolverBody, are_opposed, manifolds, relative_motion,
};
use carom_dynamics::impact::rebounds;
use carom_dynamics::solver::Solver;
use carom_geom::{Anchor, Frame, Vec3, rotation};
use std::ops::Range;

/// A region of more bodies than this gives back its rows' spare room.
const TRIMMED: usize = 4096;

/// Gives the solver a block for each manifold.
pub(super) fn build(region: &Region, bodies: &Bodies, contacts: &mut Contacts, solver: &mut Solver, kick: &Kick) {
    solver.reset(bodies.awake, contacts.parts.len());
    parallel::zip_chunks(&mut contacts.parts, &mut solver.parts, 1, |_, part, constraints| {
        let Part { candidates, blocks, rebounds, .. } = &mut part[0];
        blocks.clear();
        rebounds.clear();
        let runs = candidates.chunk_by(|a, b| a.shares_ground(b, bodies));
        let all = runs.flat_map(|run| run.iter().map(move |it| (it, run)));
        for (number, (it, run)) in (0..).zip(all).filter(|it| !it.1.0.points.is_empty()) {
            // The kick that ends a slice only takes back the fall of the bodies that are supported.
            let is_needed = |range: &Range<usize>| {
                kick.next > 0.0 || it.points[range.clone()].iter().any(|it| it.load() > 0.0 || it.gap < 0.0)
            };
            for range in manifolds(&it.points).filter(is_needed) {
                let (points, surface) = (&it.points[range.clone()], it.surface(region, it.points[range.start].pieces));
                let rest_speed = kick.rest_speed(bodies, it) * if kick.is_rough(bodies) { ROUGH_HOP } else { 1.0 };
                let block = Block {
                    candidate: number,
                    points: range.start as u32..range.end as u32,
                    restitution: region
                        .curve(it.link, points[0].pieces)
                        .map_or(surface.restitution, |curve| curve.at(approach_speed(bodies, it, points))),
                    rest_speed,
                };
                let is_fitted = (run.len() > 1 || it.points.len() > points.len()) && is_opposed(it, range.start, run);
                add_block((&mut constraints[0], rebounds), bodies, (it, &block), (points, is_fitted), surface, kick);
                blocks.push(block);
            }
        }
        // Rows are a third of a large pile's memory. The last kick of a slice has few, and is no measure of the need.
        if bodies.awake > TRIMMED && kick.next > 0.0 {
            constraints[0].trim();
        }
    });
}

/// Whether a point of these candidates lies on the opposite side from one of a candidate's.
fn is_opposed(it: &Candidate, point: usize, run: &[Candidate]) -> bool {
    let mut others = run.iter().flat_map(Candidate::inward_normals);
    it.inward_normals().nth(point).is_some_and(|normal| others.any(|other| are_opposed(&other, &normal)))
}

/// The relative motion of a candidate's bodies at a point, before a kick.
#[inline]
pub(super) fn motion_before(bodies: &Bodies, it: &Candidate, point: Vec3) -> [Vec3; 2] {
    let [a, b] = [0, 1].map(|side| match it.bodies[side] as usize {
        body if body < bodies.awake => {
            let solver = it.of(&bodies.solver)[side];
            [
                bodies.states[body].velocity + solver.angular_velocity.cross(&(point - solver.centre)),
                solver.angular_velocity,
            ]
        }
        _ => [it.of(&bodies.all)[side].motion.velocity_at(point), it.of(&bodies.all)[side].motion.angular_velocity],
    });
    [b[0] - a[0], b[1] - a[1]]
}

pub(super) fn approach_speed(bodies: &Bodies, it: &Candidate, points: &[ContactPoint]) -> f64 {
    points.iter().map(|point| -motion_before(bodies, it, point.position)[0].dot(&point.normal)).fold(0.0, f64::max)
}

/// As [`ContactPoint::swerve`], for a point that wanders over a curved surface: the mean over a substep.
fn rolling_swerve(bodies: &Bodies, it: &Candidate, anchor: &Anchor, substep: f64) -> f64 {
    let (now, movers) = (it.of(&bodies.all), it.of(&bodies.solver));
    let [a, b] = [0, 1].map(|side| {
        let (frame, SolverBody { centre, velocity, angular_velocity, .. }) = (&now[side].motion.frame, *movers[side]);
        let turning = if now[side].properties.is_round { Vec3::zeros() } else { angular_velocity };
        let turn = rotation(turning * substep).to_rotation_matrix().into_inner();
        Frame { origin: centre + velocity * substep + turn * (frame.origin - centre), axes: turn * frame.axes }
    });
    let contact = anchor.at(&now[0].motion.frame, &now[1].motion.frame);
    let parting = relative_motion(movers, contact.point_a)[0].dot(&contact.normal);
    2.0 * ((anchor.at(&a, &b).gap - contact.gap) / substep - parting) / substep
}

impl Block {
    /// Whether one of its points, which closes at `speed`, rebounds in this kick.
    #[inline]
    pub(super) fn is_struck(&self, kick: &Kick, it: &Candidate, point: &ContactPoint, speed: f64) -> bool {
        kick.next > 0.0
            && rebounds(self.restitution, speed, self.rest_speed)
            && kick.is_due(point.gap, speed, &it.tolerance)
    }
}

#[inline(always)]
fn add_block(
    (constraints, rebounds): (&mut Constraints, &mut Vec<Rebound>),
    bodies: &Bodies,
    (it, block): (&Candidate, &Block),
    (points, is_fitted): (&[ContactPoint], bool),
    mut surface: Surface,
    kick: &Kick,
) {
    let (origin, warmth) = (points[0].position, kick.warmth());
    let (mut rows, before) = (constraints.begin(it.of(&bodies.solver), origin), motion_before(bodies, it, origin));
    // The points of a face that is settling press together, or a tall stack would rock on every one of them. So do
    // a machine's wheels, or two would take all the load.
    let is_settling = kick.is_quiet && points.len() > 1 && points.iter().any(|point| point.load() > 0.0);
    let hover = if is_settling || bodies.is_machine { it.tolerance.overlap() } else { 0.0 };
    // The two sides of an exact fit are given some play, or the errors of their aims would squeeze it without bound.
    let (play, hover) = if is_fitted { (it.tolerance.overlap() / 2.0, 0.0) } else { (0.0, hover) };
    // The flight is straight, so a point that turns must be aimed to end on the other surface.
    let turns = it.of(&bodies.travels).map(|it| it.turn > 0.0);
    let is_aimed =
        kick.next > 0.0 && !kick.is_plastic() && it.of(&bodies.travels).iter().all(|it| it.turn <= AIMED_TURN);
    let swerve = |place: usize, point: &ContactPoint| match it.rolling.as_deref() {
        _ if !is_aimed => 0.0,
        Some((rolling, anchor)) if *rolling == place => rolling_swerve(bodies, it, anchor, kick.next),
        _ => point.swerve(it.of(&bodies.solver), turns),
    };
    for (place, point) in (block.points.start as usize..).zip(points) {
        let speed = -point.push(origin).power(before);
        let drift = point.push(origin).power(rows.motion_at(origin)) + speed;
        let plastic = kick.closing(point.gap + play, hover, &it.tolerance) + swerve(place, point) * kick.next / 2.0;
        let aimed = kick.aim_point(point.gap, [speed, drift], [block.restitution, block.rest_speed], &it.tolerance);
        let (closing, bounds) = aimed.unwrap_or((plastic, PUSH_ONLY));
        if block.is_struck(kick, it, point, speed) {
            let row = place - block.points.start as usize;
            rebounds.push(Rebound { block: rows.number(), row, relief: plastic - closing });
        }
        rows.normal(point, closing, bounds, (point.load() * warmth).clamp(0.0, bounds[1]));
    }
    let belt = it.belt(bodies, points[0].normal).inspect(|&belt| rows.add_slip(belt)).unwrap_or_default();
    if surface.static_friction > surface.friction
        && (before[0] + belt).cross(&points[0].normal).norm() < kick.rest_speed(bodies, it)
    {
        surface.friction = surface.static_friction;
    }
    let slop = it.tolerance.slop;
    let footprint = match bodies.is_draft {
        true => Footprint::rough(points, slop),
        false => Footprint::gripping(points, surface.friction, slop)
            .unwrap_or_else(|| Footprint::new(points, |point| points[point].load(), slop)),
    };
    rows.friction(
        &footprint,
        &surface,
        it.tolerance.size,
        Limit::Coulomb,
        ContactPoint::total_friction(points, origin) * warmth,
    );
}
