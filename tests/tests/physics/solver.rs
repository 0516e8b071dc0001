//! Solves on which sweeps alone would take thousands of passes.

use carom_dynamics::constraint::{ContactPoint, Footprint, Limit, PUSH_ONLY, SolverBody};
use carom_dynamics::solver::{Goal, Solver};
use carom_dynamics::{Inertia, Surface, Wrench};
use carom_geom::Mat3;

use crate::kit::*;

const GOAL: Goal = Goal { tolerance: 1e-11, work: 3000, sweeping: 3000, is_damped: false, steps: 1 };

fn falling(index: u32, mass: f64) -> SolverBody {
    let inertia = Inertia::new(mass, Mat3::identity() * mass).unwrap();
    let mut body = SolverBody::dynamic(index, &inertia, Vec3::zeros(), &Mat3::identity());
    body.velocity = -Vec3::z();
    body
}

fn ground(velocity: Vec3) -> SolverBody {
    SolverBody::fixed(Vec3::zeros(), [velocity, Vec3::zeros()])
}

/// Solves for contacts with upward normals, each given as its bodies, its place and its friction.
fn impulses<const N: usize>(bodies: usize, contacts: [([SolverBody; 2], Vec3, f64); N]) -> [Vec3; N] {
    let mut solver = Solver::default();
    let constraints = solver.restart(bodies);
    for (pair, position, friction) in &contacts {
        let point = ContactPoint { position: *position, normal: Vec3::z(), ..ContactPoint::default() };
        let (mut block, mut surface) = (constraints.begin(pair.each_ref(), *position), Surface::default());
        (surface.friction, surface.static_friction) = (*friction, *friction);
        block.normal(&point, 0.0, PUSH_ONLY, 0.0);
        block.friction(&Footprint::new(&[point], |_| 0.0, 0.0), &surface, 1.0, Limit::Coulomb, Wrench::default());
    }
    assert!(solver.solve(GOAL).residual <= GOAL.tolerance);
    std::array::from_fn(|block| solver.parts[0].impulses(block, Vec3::zeros()).iter().map(|it| it.linear).sum())
}

#[test]
fn close_feet_share_a_load_by_the_lever_rule() {
    let feet = [-0.01, 0.03].map(|x| ([ground(Vec3::zeros()), falling(0, 1.0)], v(x, 0.0, 0.0), 0.0));
    let [near_foot, far_foot] = impulses(1, feet);
    close(near_foot.z, 0.75, 1e-7);
    close(far_foot.z, 0.25, 1e-7);
}

#[test]
fn of_two_feet_that_are_drawn_apart_the_lighter_slides() {
    let feet = [(-1.0, 0.0), (3.0, -1e-6)];
    let [heavy, light] =
        impulses(1, feet.map(|(x, u)| ([ground(v(u, 0.0, 0.0)), falling(0, 1.0)], v(x, 0.0, 0.0), 0.5)));
    near(heavy, v(0.125, 0.0, 0.75), 1e-9);
    near(light, v(-0.125, 0.0, 0.25), 1e-9);
}

#[test]
fn a_lone_point_off_centre_sticks_or_slides() {
    // With the arm (−1, 0, −1), an impulse (t, 0, p) changes the point's velocity by (2 t − p, 0, 2 p − t).
    for (friction, expected) in [(0.6, v(1.0, 0.0, 2.0) / 3.0), (0.4, v(0.25, 0.0, 0.625))] {
        let [impulse] = impulses(1, [([ground(Vec3::zeros()), falling(0, 1.0)], v(-1.0, 0.0, -1.0), friction)]);
        near(impulse, expected, 1e-10);
    }
}

#[test]
fn a_light_body_bears_a_heavy_one() {
    let (light, heavy) = (falling(0, 1.0), falling(1, 1e4));
    let [lower, _] =
        impulses(2, [([ground(Vec3::zeros()), light], Vec3::zeros(), 0.5), ([light, heavy], Vec3::zeros(), 0.0)]);
    close(lower.z, 10_001.0, 1e-4);
}
