//! Carts and grippers, in which joints and contacts are redundant or motors stall.

use std::f64::consts::FRAC_PI_2;

use super::*;

const RADIUS: f64 = 0.1;

/// A cart of 10 kg on four wheels of 1 kg, at the corners of a square of 0.4 m. It rolls along x at `speed`.
/// `axle` finishes the hinge of a wheel on the side y = ±1.
fn cart(wheel: &Shape, speed: f64, axle: impl Fn(Joint, f64) -> Joint) -> Run {
    let corners = [[1.0, 1.0], [1.0, -1.0], [-1.0, 1.0], [-1.0, -1.0]].map(|[x, y]| v(0.2 * x, 0.2 * y, RADIUS));
    let wheels = corners.map(|at| {
        let wheel = Body::new(wheel.clone()).mass(1.0).position(at).orientation(turn(X, FRAC_PI_2));
        wheel.velocity(X * speed).angular_velocity(Y * speed / RADIUS)
    });
    let chassis = block([0.6, 0.3, 0.1], Z * 0.15).mass(10.0).velocity(X * speed);
    let run = on_earth(0.5, 0.8).with([chassis].into_iter().chain(wheels).chain([floor()]));
    (1..).zip(corners).fold(run, |run, (index, at)| run.joined([0, index], axle(Joint::hinge(at, Y), at.y.signum())))
}

#[test]
fn a_cart_on_wide_wheels_coasts_straight_on() {
    let run = cart(&Shape::cylinder(RADIUS, 0.05), 8.0, |hinge, _| hinge).after(3.0).balanced(1e-8);
    assert_eq!(run.world.fallbacks(), 0);
    near(run.body(0).position(), v(24.0, 0.0, 0.15), 1e-6);
}

#[test]
fn a_cart_with_four_driven_wheels_reaches_their_speed() {
    for effort in [3.0, 1e6] {
        let run = cart(&Shape::cylinder(RADIUS, 0.05), 0.0, |hinge, _| hinge.motor(10.0, effort)).after(1.5);
        let run = run.balanced(1e-6);
        assert_eq!(run.world.fallbacks(), 0);
        near(run.body(0).velocity(), X, 1e-6);
        close(run.body(0).position().y, 0.0, 1e-6);
    }
}

/// The moments of the friction cancel once each wheel slips as fast along as across: 0.5 − 0.2 Ω = 0.2 Ω.
#[test]
fn a_cart_whose_sides_drive_opposite_ways_turns_on_the_spot() {
    let run = cart(&Shape::sphere(RADIUS), 0.0, |hinge, side| hinge.motor(5.0 * side, 2.0)).after(2.0).balanced(1e-6);
    near(run.body(0).angular_velocity(), -Z * 1.25, 1e-5);
    near(run.body(0).position(), Z * 0.15, 1e-6);
}

/// The rear wheels come down at one instant, though each has its own rounding.
#[test]
fn a_cart_that_runs_square_over_a_bump_goes_straight_on() {
    let mut run = cart(&Shape::cylinder(RADIUS, 0.05), 2.0, |hinge, _| hinge);
    run.world.add(fixed(Shape::cylinder(0.05, 2.0), v(0.8, 0.0, -0.03)).orientation(turn(X, FRAC_PI_2))).unwrap();
    let run = run.after(1.5);
    assert!(run.body(0).position().x > 2.0);
    close(run.body(0).position().y, 0.0, 1e-3);
}

/// Each wheel twists by the friction of its width, which a narrow one hardly has.
#[test]
fn two_wheels_on_one_axle_roll_round_their_circle() {
    let wheel = |side: f64, speed: f64| {
        let wheel = Body::new(Shape::cylinder(RADIUS, 0.002)).mass(1.0).position(v(0.0, 0.2 * side, RADIUS));
        wheel.orientation(turn(X, FRAC_PI_2)).velocity(X * speed).angular_velocity(v(0.0, speed / RADIUS, 1.0))
    };
    let run = on_earth(0.5, 1.0).with([wheel(1.0, 0.8), wheel(-1.0, 1.2), floor()]);
    let run = run.joined([0, 1], Joint::hinge(Z * RADIUS, Y)).after(0.25).balanced(1e-6);
    // The torque of 2 μ m g w / 4 slows a moment of inertia of 0.125 kg·m².
    close(run.body(0).angular_velocity().z, 1.0 - 0.25 * G * 0.001 / 0.125, 1e-3);
}

#[test]
fn a_ram_drags_a_hard_pressed_plate_against_its_full_friction() {
    let (plate, ram) = (block([0.2, 0.1, 0.05], Z * 0.025), block([0.05; 3], Z * 0.1));
    let run = on_earth(0.5, 0.5).with([floor(), plate, ram, block([0.05; 3], Z * 0.3)]);
    let run = run.hung(3, Joint::slider(X).motor(0.02, 1e7)).joined([3, 2], Joint::slider(Z).motor(-0.1, 1e6));
    // The ram lands after 0.25 s.
    close(run.after(1.0).world.energy().friction_loss / (0.5 * 1e6 * 0.02 * 0.75), 1.0, 1e-4);
}

#[test]
fn a_gripper_turns_its_load_alike_however_hard_it_squeezes() {
    for effort in [100.0, 1e6] {
        let finger = |side: f64| block([0.01, 0.04, 0.08], v(0.035 * side, 0.0, -0.08)).mass(0.1);
        let parts = [block([0.2, 0.05, 0.02], ORIGIN), finger(1.0), finger(-1.0), block([0.06; 3], -Z * 0.1).mass(0.5)];
        let run = on_earth(0.5, 0.5).with(parts).hung(0, Joint::hinge(ORIGIN, Y).motor(1.0, 1e6));
        let run = run.joined([0, 1], Joint::fixed()).joined([0, 2], Joint::slider(X).motor(0.05, effort));
        let run = run.after(2.0).balanced(1e-4);
        near(run.body(3).position(), hanging(-2.0) * 0.1, 1e-5);
        assert!(run.impacts.is_empty());
    }
}

/// The bearings take the moment of the disc's weight, so it presses evenly and meets the torque ⅔ μ N R.
#[test]
fn a_brake_disc_on_bearings_presses_evenly() {
    let across = turn(Y, std::f64::consts::FRAC_PI_2);
    let part = |radius: f64, x: f64| Body::new(Shape::cylinder(radius, 0.02)).position(X * x).orientation(across);
    let (disc, carrier) = (part(0.1, 0.02).mass(5.0).angular_velocity(X * 100.0), part(0.02, 0.2).mass(0.2));
    let run = on_earth(0.5, 0.3).with([disc, carrier, fixed(Shape::cuboid([0.02, 1.0, 1.0]), Vec3::zeros())]);
    let run = run.hung(1, Joint::slider(X).stiffness(2000.0).target(-0.01)).joined([1, 0], Joint::hinge(X * 0.2, X));
    let run = run.after(0.5);
    close(100.0 - run.body(0).angular_velocity().x, 2.0 / 3.0 * 0.3 * 20.0 * 0.1 / 0.025 * 0.5, 1e-2);
    assert_eq!(run.world.fallbacks(), 0);
}
