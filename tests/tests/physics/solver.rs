//! Solves on which sweeps alone would take thousands of passes.

use carom_dynamics::solver::{FIXED, Freedom, Goal, Mover, Row, solve};
use carom_dynamics::{Inertia, State, Surface};
use carom_geom::Mat3;

use crate::kit::*;

/// Far less than the interior-point method needs.
const GOAL: Goal = Goal { tolerance: 1e-12, disagreement: 0.0, work: 400 };

fn falling(mass: f64) -> Mover {
    let state = State { velocity: -Vec3::z(), ..State::default() };
    Mover::new(&state, &Inertia::new(mass, Mat3::identity() * mass).unwrap())
}

fn foot(movers: &[Mover], x: f64, friction: f64) -> Row {
    let mut surface = Surface::default();
    surface.friction = friction;
    Row::new(movers, [FIXED, 0], [Vec3::zeros(), v(x, 0.0, 0.0)], Vec3::z(), &surface)
}

#[test]
fn close_feet_share_a_load_by_the_lever_rule() {
    let mut movers = [falling(1.0)];
    let mut rows = [-0.01, 0.03].map(|x| foot(&movers, x, 0.0));
    assert!(solve(&mut movers, &mut rows, Freedom::Both, GOAL).residual <= GOAL.tolerance);
    close(rows[0].pressure(), 0.75, 1e-8);
    close(rows[1].pressure(), 0.25, 1e-8);
}

#[test]
fn of_two_feet_that_are_drawn_apart_the_lighter_slides() {
    let mut movers = [falling(1.0)];
    let mut rows = [-1.0, 3.0].map(|x| foot(&movers, x, 0.5));
    rows[1].add_velocity(v(1e-6, 0.0, 0.0));
    assert!(solve(&mut movers, &mut rows, Freedom::Both, GOAL).residual <= GOAL.tolerance);
    near(rows[0].impulse().linear, v(0.125, 0.0, 0.75), 1e-9);
    near(rows[1].impulse().linear, v(-0.125, 0.0, 0.25), 1e-9);
}

#[test]
fn a_lone_point_off_centre_sticks_or_slides_in_two_sweeps() {
    // With the arm (−1, 0, −1), an impulse (t, 0, p) changes the point's velocity by (2 t − p, 0, 2 p − t).
    for (friction, impulse) in [(0.6, v(1.0, 0.0, 2.0) / 3.0), (0.4, v(0.25, 0.0, 0.625))] {
        let (mut movers, mut surface) = ([falling(1.0)], Surface::default());
        surface.friction = friction;
        let mut rows = [Row::new(&movers, [FIXED, 0], [Vec3::zeros(), v(-1.0, 0.0, -1.0)], Vec3::z(), &surface)];
        assert_eq!(solve(&mut movers, &mut rows, Freedom::Both, GOAL).work, 2);
        near(rows[0].impulse().linear, impulse, 1e-14);
    }
}

#[test]
fn a_light_body_bears_a_heavy_one() {
    let mut movers = [falling(1.0), falling(1e4)];
    let upper = Row::new(&movers, [0, 1], [Vec3::z(), -Vec3::z()], Vec3::z(), &Surface::default());
    let mut rows = [foot(&movers, 0.0, 0.5), upper];
    assert!(solve(&mut movers, &mut rows, Freedom::Both, Goal { tolerance: 1e-9, ..GOAL }).residual <= 1e-9);
    close(rows[0].pressure(), 10_001.0, 1e-4);
}
