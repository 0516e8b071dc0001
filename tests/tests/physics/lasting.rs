//! Rolling, sliding and rocking at the default settings, against closed forms and equations integrated here.

use std::f64::consts::{FRAC_PI_2, TAU};

use carom_geom::Mat3;
use carom_sim::{Script, Sinusoid};

use crate::kit::*;

/// How far from its true place a ball ends that rocks because its centre of mass is off its centre.
fn error_of_a_rocking_ball(setup: Setup, time: f64) -> f64 {
    let (radius, offset, inertia) = (0.1, 0.025, 0.004);
    let rate = |[angle, speed]: [f64; 2]| {
        let about_contact = inertia + radius * radius + offset * offset - 2.0 * radius * offset * angle.cos();
        [speed, -offset * angle.sin() * (G + radius * speed * speed) / about_contact]
    };
    let [angle, _] = integrate(rate, [FRAC_PI_2, 0.0], time, 20_000);
    let loaded =
        ball(radius, v(0.0, 0.0, radius)).center_of_mass([-offset, 0.0, 0.0]).inertia(Mat3::identity() * inertia);
    let run = setup.with([floor(), loaded]).after(time);
    assert_eq!(run.impacts, []);
    (run.body(1).position() - v(radius * (angle - FRAC_PI_2), 0.0, radius)).norm()
}

#[test]
fn a_loaded_ball_rocks_alike_at_any_step() {
    for dt in [1.0, 1.0 / 60.0, 1.0 / 240.0] {
        assert!(error_of_a_rocking_ball(on_earth(0.5, 2.0).dt(dt), 10.0) < 1e-5);
    }
}

#[test]
fn the_error_follows_the_accuracy() {
    let errors = [1e-4, 1e-6, 1e-8].map(|it| error_of_a_rocking_ball(on_earth(0.5, 2.0).dt(1.0).accuracy(it), 5.0));
    assert!(errors[1] < errors[0] / 10.0 && errors[2] < errors[1] / 10.0, "{errors:?}");
}

#[test]
fn flat_faces_spin_down_under_even_pressure() {
    // Each with its mean distance from its centre, and its moment of inertia for a unit mass.
    let square = (Shape::cuboid([0.2, 0.2, 0.02]), 0.2 * (2f64.sqrt() + 1f64.asinh()) / 6.0, 0.04 / 6.0);
    for (shape, mean, inertia) in [square, (Shape::cylinder(0.1, 0.02), 0.2 / 3.0, 0.005)] {
        let top = Body::new(shape).position([0.0, 0.0, 0.01]).angular_velocity([0.0, 0.0, 30.0]);
        let run = on_earth(0.5, 0.3).with([floor(), top]).after(0.5).balanced(1e-6);
        close((30.0 - run.body(1).angular_velocity().z) / (0.3 * G * mean / inertia * 0.5), 1.0, 1e-3);
        near(run.body(1).position(), v(0.0, 0.0, 0.01), 1e-7);
    }
}

#[test]
fn a_plank_swings_on_two_rollers_without_yawing() {
    let roller = |side: f64| {
        let roller = Body::new(Shape::cylinder(0.03, 0.5)).position([0.2 * side, 0.0, -0.03]).motion(Motion::Kinematic);
        roller.orientation(turn(Vec3::x(), FRAC_PI_2)).angular_velocity([0.0, -50.0 * side, 0.0])
    };
    let run = on_earth(0.5, 0.4).with([roller(-1.0), roller(1.0), block([0.8, 0.1, 0.02], v(0.05, 0.0, 0.01))]);
    let (run, rate) = (run.after(3.0).balanced(1e-5), (2.0 * 0.4 * G / (0.4 - 0.4 * 0.02)).sqrt());
    near(run.body(2).position(), v(0.05 * (3.0 * rate).cos(), 0.0, 0.01), 1e-6);
    near(run.body(2).angular_velocity(), Vec3::zeros(), 1e-5);
}

#[test]
fn a_table_stands_evenly_on_its_four_legs() {
    let legs =
        [[1.0, 1.0], [1.0, -1.0], [-1.0, 1.0], [-1.0, -1.0]].map(|[x, y]| fixed(Shape::sphere(0.1), v(x, y, -0.1)));
    let run = on_earth(0.5, 0.5).with(legs.into_iter().chain([block([3.0, 3.0, 0.2], v(0.4, 0.2, 0.1))])).after(0.1);
    let forces = run.world.contact_forces();
    assert_eq!(forces.len(), 4);
    for leg in forces {
        near(leg.force, v(0.0, 0.0, G * (1.0 + 0.4 * leg.point.x + 0.2 * leg.point.y) / 4.0), 1e-5);
    }
}

#[test]
fn a_block_built_at_rest_stands_only_if_it_can() {
    for excess in [-1e-4, 1e-4] {
        let (slope, friction) = (0.4f64, 0.4f64.tan() * (1.0 - excess));
        let tilt = turn(Vec3::y(), slope);
        let slab = block([1.0, 1.0, 0.1], tilt * v(0.0, 0.0, 0.05)).orientation(tilt);
        let run = on_earth(0.0, friction).with([floor().orientation(tilt), slab]).after(1.0);
        close(run.body(1).velocity().norm(), G * slope.sin() * excess.max(0.0), 1e-7);

        let table = fixed(Shape::cuboid([2.0, 2.0, 2.0]), v(-1.0, 0.0, -1.0));
        let run = on_earth(0.0, 0.5).with([table, block([1.0, 1.0, 0.1], v(excess, 0.0, 0.05))]).after(0.1);
        assert_eq!(run.world.is_at_rest(), excess < 0.0);
    }
}

/// With its centre s past the edge, a thin plate tips by k² θ'' = s (g − 2 v θ' − s θ''), while θ is small.
#[test]
fn a_plate_that_slides_off_a_table_tips_once_its_centre_passes_the_edge() {
    let (speed, past, gyration) = (20.0, 0.2f64, 1.0 / 12.0);
    for dt in [0.5, 0.01] {
        let table = fixed(Shape::cuboid([20.0, 2.0, 2.0]), v(-10.0, 0.0, -1.0));
        let plate = block([1.0, 1.0, 0.001], v(past - 0.5 * speed, 0.0, 0.0005)).velocity([speed, 0.0, 0.0]);
        let run = on_earth(0.0, 0.0).dt(dt).with([table, plate]).after(0.5);
        let expected = G / (2.0 * speed) * past * past / (gyration + past * past);
        // The accuracy is a share of the speed, here at the plate's end.
        close(0.5 * run.body(1).angular_velocity().y, 0.5 * expected, run.world.accuracy() * speed);
    }
}

/// Pressure is linear along the whole base, and leans forward by the moment of the friction.
/// Their edges cross at a point that races along them.
#[test]
fn a_block_slides_on_one_that_is_nearly_in_line_with_it() {
    for yaw in [1e-5, 1e-3, 0.01, 0.04] {
        let block = Body::new(Shape::cuboid([0.3, 0.2, 0.06])).position([0.0, 0.0, 0.03]).velocity([0.3, 0.4, 0.0]);
        let base = fixed(Shape::cuboid([0.3, 0.2, 1.0]), v(0.0, 0.0, -0.5));
        let run = on_earth(0.3, 0.2).with([block.orientation(turn(Vec3::z(), yaw)), base]).after(0.4);
        near(run.body(0).position(), v(0.6, 0.8, 0.0) * (0.25 / (0.4 * G)) + v(0.0, 0.0, 0.03), 1e-6);
        assert_eq!(run.world.fallbacks(), 0);
    }
}

#[test]
fn a_block_that_slides_onto_a_rough_tile_brakes_by_the_load_on_that() {
    let (half, height, friction) = (0.1, 0.025, 0.8);
    let braking = |front: f64| {
        let seam = (1.0 - front / half).clamp(-1.0, 1.0);
        let (even, leaning) = ((1.0 - seam) / 2.0, 0.75 * (1.0 - seam * seam) * friction * height / half);
        friction * G * even / (1.0 - leaning)
    };
    let [front, speed] = integrate(|[front, speed]| [speed, -braking(front)], [-0.1, 2.0], 0.25, 100_000);
    for dt in [0.25, 0.01] {
        let tile = |x: f64| fixed(Shape::cuboid([2.0, 1.0, 0.1]), v(x, 0.0, -0.05));
        let mut run = on_earth(0.0, friction)
            .dt(dt)
            .with([tile(1.0), block([0.2, 0.1, 0.05], v(-0.2, 0.0, height)).velocity([2.0, 0.0, 0.0])]);
        run.world.add(tile(-1.0).material(Material::default().with_friction(0.0))).unwrap();
        let run = run.after(0.25);
        near(run.body(1).position(), v(front - half, 0.0, height), 1e-5);
        close(run.body(1).velocity().x, speed, 1e-4);
    }
}

#[test]
fn a_drawer_that_fits_exactly_presses_only_on_its_floor() {
    let duct = fixed(Shape::cuboid([3.0, 0.1, 0.1]).hollow(&[]).unwrap(), Vec3::zeros());
    let run =
        on_earth(0.5, 0.3).with([block([0.2, 0.1, 0.1], Vec3::zeros()).velocity([2.0, 0.0, 0.0]), duct]).after(0.3);
    close(run.body(0).velocity().x, 2.0 - 0.3 * G * 0.3, 1e-5);
}

#[test]
fn a_block_does_not_creep_on_a_turntable() {
    let table = Body::new(Shape::cylinder(0.2, 0.02)).position([0.0, 0.0, -0.01]).motion(Motion::Kinematic);
    let rider = block([0.02, 0.02, 0.01], v(0.06, 0.0, 0.005)).velocity([0.0, 0.42, 0.0]);
    let run = on_earth(0.5, 0.5).with([table, rider].map(|it| it.angular_velocity([0.0, 0.0, 7.0]))).after(10.0);
    near(run.balanced(1e-5).body(1).position(), turn(Vec3::z(), 70.0) * v(0.06, 0.0, 0.005), 1e-6);
}

#[test]
fn a_cup_circles_on_its_rim_at_a_steady_tilt() {
    // Its centre stays still, so it turns about the line from the contact to the centre.
    let (radius, half, tilt) = (0.05, 0.02, 0.3f64);
    let (across, along) = (radius * radius / 4.0 + half * half / 3.0, radius * radius / 2.0);
    let (lever, height) = (radius * tilt.cos() - half * tilt.sin(), radius * tilt.sin() + half * tilt.cos());
    let precession = (G * lever / (tilt.sin() * (across * tilt.cos() - along * half * tilt.sin() / radius))).sqrt();
    let cup =
        Body::new(Shape::cylinder(radius, 2.0 * half)).position([0.0, 0.0, height]).orientation(turn(Vec3::y(), tilt));
    let cup = cup.angular_velocity(v(-lever, 0.0, height) * (precession * tilt.sin() / radius));
    let run = on_earth(0.5, 1.0).with([floor(), cup]).after(5.0).balanced(1e-5);
    close((run.body(1).orientation() * Vec3::z()).z.acos(), tilt, 1e-4);
    assert_eq!(run.impacts, []);
}

#[test]
fn a_feeder_conveys_at_its_true_rate() {
    let (rate, stroke, tick) = (TAU * 40.0, v(3e-4, 0.0, 1e-4), 2e-7);
    let (mut place, mut slip) = (0.0, 0.0);
    for index in 0..1_250_000 {
        let pull = stroke * (rate * rate * (rate * (f64::from(index) + 0.5) * tick).sin());
        let free = slip + pull.x * tick;
        let after = (free.abs() - 0.4 * (G - pull.z) * tick).max(0.0).copysign(free);
        (place, slip) = (place + (slip + after) / 2.0 * tick, after);
    }
    for dt in [0.05, 1e-3] {
        let tray = Body::new(Shape::plane(Vec3::z())).script(Script::sinusoid(Sinusoid::new(40.0).amplitude(stroke)));
        let part = block([0.02, 0.01, 0.004], v(0.0, 0.0, 0.002)).velocity(stroke * rate);
        close(on_earth(0.2, 0.4).dt(dt).with([tray, part]).after(0.25).body(1).position().x / place, 1.0, 1e-3);
    }
}

#[test]
fn a_box_on_nearly_flat_ground_comes_to_rest() {
    let random = &mut Random::new(5);
    for _ in 0..6 {
        let heights = (0..81).map(|_| random.between(-1e-4, 1e-4)).collect();
        let ground = Body::new(Shape::heightfield(heights, 9, [0.25; 2], carom_geom::Diagonal::Falling).unwrap());
        let run = on_earth(0.5, 0.5).with([ground, block([1.0, 1.0, 0.2], v(1.0, 1.0, 0.101))]).after(10.0);
        assert!(run.balanced(1e-4).world.is_at_rest());
    }
}

#[test]
fn reactions_give_the_mean_load_of_a_bead_that_hops() {
    let tray =
        Body::new(Shape::plane(Vec3::z())).script(Script::sinusoid(Sinusoid::new(30.0).amplitude([0.0, 0.0, 6e-4])));
    let run = on_earth(0.3, 0.0).with([tray, ball(0.002, v(0.0, 0.0, 0.0021))]).after(1.0);
    assert!(run.impacts.len() > 10);
    near(run.world.reactions()[0].impulse, v(0.0, 0.0, -G - run.body(1).velocity().z), 1e-7);
}

#[test]
fn reactions_go_on_while_a_body_sleeps() {
    let run = on_earth(0.5, 0.5).with([floor(), block([0.2; 3], v(2.0, 0.0, 0.1))]).after(3.0);
    assert!(run.world.is_at_rest());
    near(run.world.reactions()[0].impulse, v(0.0, 0.0, -3.0 * G), 1e-6);
    near(run.world.reactions()[0].angular_impulse, v(0.0, 6.0 * G, 0.0), 1e-6);
}
