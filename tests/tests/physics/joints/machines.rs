//! Carts, grippers, jacks and slots, in which joints and contacts are redundant or motors stall.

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

#[test]
fn a_slow_jack_of_light_links_lifts_a_heavy_load() {
    let (knee, rod) = (v(0.2 * 0.2f64.cos(), 0.0, 0.2 * 0.2f64.sin()), |at: Vec3| ball(0.005, at).mass(0.3));
    let (foot, load) = (X * 2.0 * knee.x, block([0.4, 0.4, 0.2], knee + Z * 0.12).mass(500.0));
    let run = on_earth(0.0, 0.5).with([ball(0.02, knee).mass(0.3), rod((knee + foot) / 2.0), rod(foot), load]);
    let run =
        run.hung(2, Joint::slider(X).motor(-0.005, 1e6)).hung(3, Joint::slider(Z)).hung(0, Joint::hinge(ORIGIN, Y));
    let run = run.joined([0, 1], Joint::hinge(knee, Y)).joined([1, 2], Joint::hinge(foot, Y)).after(0.5).balanced(1e-6);
    let span = knee.x - 0.0025 / 2.0;
    close(run.joint(1).position(), (0.04 - span * span).sqrt() - knee.z, 1e-6);
}

/// Two walls along x, and between them a pin of exactly their distance that a motor turns about the origin.
fn pin_in_a_slot(slot: Body, pin: Vec3, speed: f64) -> Run {
    let pin = Body::new(Shape::cylinder(0.01, 0.03)).mass(0.5).position(pin);
    in_space(0.0, 0.2).with([slot, pin]).hung(1, Joint::hinge(ORIGIN, Z).motor(speed, 100.0))
}

fn slot() -> Body {
    let wall = |side: f64| (carom_geom::Pose::translation(0.0, 0.015 * side, 0.0), Shape::cuboid([0.8, 0.01, 0.02]));
    Body::new(Shape::compound(vec![wall(1.0), wall(-1.0)]).unwrap()).mass(1.0)
}

#[test]
fn a_pin_that_fits_its_slot_exactly_does_not_jam() {
    // As in a Geneva drive, the pin starts along the slot.
    let (pin, pivot) = (Y * 0.1, v(0.15, 0.1, 0.0));
    let drive = pin_in_a_slot(slot().position(pivot), pin, -2.0).hung(0, Joint::hinge(pivot, Z).friction(0.05)).world;
    for (world, is_stepped) in [(drive.clone(), false), (beside_a_rattle(drive, Z * 0.6), true)] {
        let run = Run::of(world).after(0.5);
        let arm = pivot - turn(Z, -1.0) * pin;
        close(run.joint(1).position(), arm.y.atan2(arm.x), 1e-3);
        // The hinge takes 0.036 J, and a jam would take several joules.
        assert!(run.world.energy().friction_loss < 0.1, "{:?}", run.world.energy());
        assert_eq!(run.world.local_errors().any(|it| it.body.index() == 1 && it.has_fallbacks), is_stepped);
    }
}

#[test]
fn a_yoke_rubs_on_whichever_side_bears_the_load() {
    // The pin presses with m ω² r |sin θ| and its inner side slips at ω (r |sin θ| − its radius).
    let mut run = pin_in_a_slot(slot(), X * 0.1, 5.0).hung(0, Joint::slider(Y)).after(0.1);
    let before = run.world.energy().friction_loss;
    run.world.set_dt(std::f64::consts::TAU / 5.0 / 7.0).unwrap();
    let run = run.after(std::f64::consts::TAU / 5.0);
    let rubbed = |angle: f64| 0.2 * 2.5 * angle.sin().abs() * (0.1 * angle.sin().abs() - 0.01).abs();
    let expected: f64 = (0..1000).map(|it| rubbed(f64::from(it) * std::f64::consts::TAU / 1000.0)).sum();
    close(run.world.energy().friction_loss - before, expected * std::f64::consts::TAU / 1000.0, 1e-4);
    assert_eq!(run.world.fallbacks(), 0);
}

#[test]
fn a_screw_that_has_stalled_on_its_work_turns_no_farther() {
    let run = on_earth(0.0, 0.5).with([floor(), block([0.1; 3], Z * 0.05), block([0.06; 3], Z * 0.135), bob(Z)]);
    let mut run = run.hung(3, Joint::hinge(Z, Z).motor(40.0, 14.0)).hung(2, Joint::slider(Z));
    run.world.add_joint(Joint::gear([0, 1].map(|it| run.joint(it).id()), -5e-4)).unwrap();
    close(run.after(4.0).balanced(1e-6).joint(0).position(), 10.0, 1e-6);
}

#[test]
fn a_shaft_in_two_square_bearings_of_its_own_size_is_not_squeezed() {
    let pad = |index: i32| {
        let side = turn(Y, f64::from(index % 4) * FRAC_PI_2);
        let place = side * X * 0.05 + Y * if index < 4 { 0.06 } else { -0.06 };
        fixed(Shape::cuboid([0.02, 0.04, 0.08]), place).orientation(side)
    };
    let shaft = Body::new(Shape::cylinder(0.04, 0.2)).orientation(turn(X, FRAC_PI_2)).angular_velocity(Y * 100.0);
    let run = on_earth(0.0, 0.2).dt(0.1).with((0..8).map(pad).chain([shaft])).after(0.5);
    // It presses on the floor and on one wall, as a cylinder that spins in a corner does.
    close(run.body(8).angular_velocity().y, 100.0 - 0.5 * 2.0 * G / 0.04 * 0.2 * 1.2 / 1.04, 1e-3);
}
