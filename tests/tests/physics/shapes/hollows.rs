//! Bowls, pipes, funnels and drums.

use std::f64::consts::{FRAC_PI_2, SQRT_2};

use carom_geom::End::{self, Bottom, Top};

use super::solids;
use crate::kit::*;

fn hollow(solid: Shape, open: &[End]) -> Body {
    Body::new(solid.hollow(open).unwrap())
}

/// The angle of a pendulum that was let go at `start`, by Runge and Kutta's rule.
fn pendulum(start: f64, rate_squared: f64, time: f64) -> f64 {
    let (rate, h) = (|it: Vec3| v(it.y, -rate_squared * it.x.sin(), 0.0), time / 1e4);
    let step = |it: Vec3, _| {
        let (a, b) = (rate(it), rate(it + rate(it) * (h / 2.0)));
        let c = rate(it + b * (h / 2.0));
        it + (a + (b + c) * 2.0 + rate(it + c * h)) * (h / 6.0)
    };
    (0..10_000).fold(v(start, 0.0, 0.0), step).x
}

#[test]
fn a_ball_in_a_bowl_and_a_can_in_a_drum_swing_like_pendulums() {
    let (place, lying) = (|angle: f64| v(angle.sin(), 0.0, -angle.cos()) * 0.28, turn(Vec3::x(), FRAC_PI_2));
    let cases = [
        (hollow(Shape::sphere(0.3), &[Top]), Shape::sphere(0.02), 5.0 / 7.0),
        (hollow(Shape::cylinder(0.3, 1.0), &[]).orientation(lying), Shape::cylinder(0.02, 0.1), 2.0 / 3.0),
    ];
    for (wall, shape, share) in cases {
        let run = on_earth(0.5, 1.0)
            .with([wall, Body::new(shape).position(place(0.6)).orientation(lying)])
            .after(5.0)
            .balanced(1e-5);
        near(run.body(1).position(), place(pendulum(0.6, share * G / 0.28, 5.0)), 1e-4);
    }
}

/// The golfer's dilemma: it rises and falls at √(2/7) of the rate at which it circles.
#[test]
fn a_ball_climbs_back_out_of_a_pipe() {
    let ball = ball(0.02, v(0.5, 0.0, 0.0)).velocity([0.0, 4.5, 0.0]).angular_velocity([0.0, 0.0, -225.0]);
    let run =
        on_earth(0.5, 1.0).with([hollow(Shape::cylinder(0.52, 4.0), &[Top, Bottom]), ball]).after(2.0).balanced(1e-5);
    let depth = 2.5 * G / 81.0 * (1.0 - ((2.0f64 / 7.0).sqrt() * 18.0).cos());
    near(run.body(1).position(), turn(Vec3::z(), 18.0) * v(0.5, 0.0, -depth), 1e-4);
}

#[test]
fn a_bead_orbits_in_a_funnel_and_a_box_drops_through() {
    let reach = 0.6 - 0.02 * SQRT_2;
    let bead = ball(0.02, v(reach, 0.0, 0.0)).velocity([0.0, (G * reach).sqrt(), 0.0]);
    let bodies = [hollow(Shape::cone(0.1, 1.0, 1.1), &[Top, Bottom]), bead, block([0.1; 3], Vec3::zeros())];
    let run = on_earth(0.5, 0.0).with(bodies).after(3.0).balanced(1e-5);
    near(run.body(1).position(), turn(Vec3::z(), (G / reach).sqrt() * 3.0) * v(reach, 0.0, 0.0), 1e-4);
    near(run.body(2).velocity(), v(0.0, 0.0, -3.0 * G), 1e-8);
}

#[test]
fn things_rest_where_they_fit() {
    let pipe = || hollow(Shape::cylinder(0.06, 0.2), &[Top, Bottom]);
    let table = [
        (hollow(Shape::sphere(0.1), &[Top]), Shape::cuboid([0.096, 0.072, 0.02]), -0.07),
        (hollow(Shape::sphere(0.1), &[Top]), Shape::cylinder(0.06, 0.02), -0.07),
        (hollow(Shape::sphere(0.1), &[Top]), Shape::cuboid([0.3, 0.05, 0.02]), 0.01),
        (hollow(Shape::cone(0.01, 0.1, 0.11), &[Top, Bottom]), Shape::sphere(0.03), 0.03 * SQRT_2 - 0.06),
        (pipe(), Shape::sphere(0.1), 0.18),
        (pipe(), Shape::cylinder(0.08, 0.02), 0.11),
        (pipe(), Shape::cylinder(0.062, 0.06), 0.13),
        (pipe(), Shape::cuboid([0.124, 0.124, 0.06]), 0.13),
    ];
    for (wall, shape, height) in table {
        println!("{shape:?}");
        let run = on_earth(0.3, 0.5)
            .with([wall, Body::new(shape).position([0.0, 0.0, height + 0.05])])
            .after(0.5)
            .balanced(1e-5);
        close(run.impacts[0].time, (0.1 / G).sqrt(), 1e-8);
        near(run.body(1).position(), v(0.0, 0.0, height), 1e-5);
        assert!(run.body(1).is_at_rest());
    }
}

/// Each is about as wide as the opening, so the two rims meet at fine angles and in several places.
#[test]
fn round_things_tumble_on_a_rim_and_do_not_sink_into_it() {
    let sunk = |solid: Shape| hollow(solid, &[Top]).position([0.0, 0.0, -0.5]);
    let (jar, funnel) = (|| sunk(Shape::cylinder(1.0, 1.0)), || sunk(Shape::cone(0.4, 1.0, 1.0)));
    let bowl = || hollow(Shape::sphere(1.0), &[Top]);
    // The restitution and friction, the turn about x and y, and the place along x and z.
    let table = [
        (jar(), Shape::cylinder(0.9, 1.0), [0.3, 0.1], [0.0, 0.0], [0.3, 0.55]),
        (bowl(), Shape::cone(0.576, 0.2, 0.864), [0.0, 0.1], [0.99576, -0.092], [0.3, 1.24055]),
        (bowl(), Shape::cylinder(0.97, 0.05), [0.3, 0.5], [-0.01996, -0.00127], [0.05, 0.10992]),
        (funnel(), Shape::cylinder(1.01, 0.5), [0.0, 0.1], [0.01008, -0.01727], [0.05, 0.33636]),
        (funnel(), Shape::ellipsoid([1.236, 1.03, 0.025]), [0.7, 0.5], [0.13327, -0.26877], [0.3, 0.62289]),
    ];
    for (wall, shape, [restitution, friction], [about_x, about_y], [x, z]) in table {
        println!("{shape:?}");
        let body = Body::new(shape).position([x, 0.0, z]).orientation(carom_geom::rotation(v(about_x, about_y, 0.0)));
        let run = on_earth(restitution, friction).with([wall, body]).after(1.7).balanced(1e-4);
        assert!(run.world.max_penetration() < 5e-4, "{}", run.world.max_penetration());
    }
}

#[test]
fn a_ball_glances_off_a_rim_as_off_a_point() {
    let ball = ball(0.05, v(0.33, 0.0, 0.24)).velocity([0.0, 0.0, -1.0]);
    let run = in_space(1.0, 0.0).with([hollow(Shape::sphere(0.3), &[Top]), ball]).after(0.3).balanced(1e-9);
    close(run.impacts[0].time, 0.2, 1e-9);
    near(run.body(1).velocity(), v(0.96, 0.0, 0.28), 1e-8);
}

#[test]
fn a_turning_drum_carries_a_box_up_to_the_angle_of_friction() {
    let drum = hollow(Shape::cylinder(1.0, 1.0), &[])
        .orientation(turn(Vec3::x(), FRAC_PI_2))
        .motion(Motion::Kinematic)
        .angular_velocity([0.0, -0.2, 0.0]);
    let chip = block([0.02, 0.02, 0.002], v(0.0, 0.0, 0.001 - 0.9999f64.sqrt()));
    let run = on_earth(0.0, 0.3).with([drum, chip]).after(1.0);
    // It slips for 0.2 / (0.3 g) seconds, and is then carried along.
    let place = run.body(1).position();
    close(place.x.atan2(-place.z), 0.2 - 0.02 / (0.3 * G), 2e-4);
}

#[test]
fn nothing_escapes_a_closed_shell() {
    let random = &mut Random::new(3);
    for shell in [Shape::sphere(3.0), Shape::cylinder(3.0, 4.0), Shape::cone(5.0, 6.0, 0.0), Shape::cuboid([4.0; 3])] {
        for shape in
            solids().into_iter().map(|it| it.0).chain([Shape::cone(0.5, 1.0, 0.0), Shape::ellipsoid([0.6, 0.4, 0.3])])
        {
            let body = Body::new(shape).orientation(random.orientation()).velocity(random.direction() * 200.0);
            let run = in_space(1.0, 0.0).with([hollow(shell.clone(), &[]), body]).after(0.2).balanced(1e-9);
            let [shell, body] = [0, 1].map(|index| run.body(index));
            assert!(run.impacts.len() > 3 && shell.shape().at(shell.pose()).encloses(&body.shape().at(body.pose())));
            assert!(run.world.energy().impact_loss < 1e-9 * run.world.energy().initial);
        }
    }
}

#[test]
fn a_pile_stays_in_a_hopper() {
    let random = &mut Random::new(4);
    let balls = lattice(4, 0.035).map(|at| ball(0.015, at - v(0.07, 0.07, 0.0) + random.direction() * 1e-3));
    let run = on_earth(0.3, 0.4)
        .with([hollow(Shape::cone(0.04, 0.3, 0.25), &[Top])].into_iter().chain(balls))
        .after(1.5)
        .balanced(1e-2);
    let (hopper, core) = (run.body(0), Shape::sphere(0.0149));
    assert!((1..=64).all(|index| hopper.shape().at(hopper.pose()).encloses(&core.at(run.body(index).pose()))));
}

#[test]
fn hollow_shapes_and_solid_meshes_are_saved_and_go_on_alike() {
    let part = Body::new(super::spool().scaled(0.1).unwrap())
        .position([0.05, 0.0, 0.0])
        .orientation(turn(v(1.0, 2.0, 3.0), 1.0));
    let run = on_earth(0.5, 0.4).with([hollow(Shape::sphere(0.3), &[Top]), part]).after(0.25);
    let saved = serde_json::to_string(&run.world.snapshot()).unwrap();
    let world = World::restore(serde_json::from_str(&saved).unwrap()).unwrap();
    let [restored, run] =
        [Run { world, impacts: Vec::new(), events: Vec::new(), rise: 0.0, gap: 0.0 }, run].map(|it| it.after(0.5));
    assert!(!restored.impacts.is_empty());
    assert_eq!(restored.body(1).pose(), run.body(1).pose());
}
