//! Springs, motors, dry friction and drag.

use carom_sim::Drag;

use super::*;

/// What is left of an offset from rest, for this natural rate and share of critical damping.
fn left_of_a_swing(rate: f64, share: f64, time: f64) -> f64 {
    let damped = rate * (1.0 - share * share).sqrt();
    (-share * rate * time).exp() * ((damped * time).cos() + share * rate / damped * (damped * time).sin())
}

#[test]
fn a_spring_keeps_its_rate_even_when_it_swings_five_times_in_a_step() {
    for (rate, share, time) in [(7.0, 0.05, 3.0), (1900.0, 0.0, 0.1)] {
        let spring =
            Joint::spring([ORIGIN, -Z], rate * rate).length(0.99 - G / (rate * rate)).damping(2.0 * share * rate);
        let run = on_earth(0.0, 0.0).with([bob(-Z)]).hung(0, spring).after(time).balanced(1e-6);
        near(run.body(0).position(), -Z * (0.99 + 0.01 * left_of_a_swing(rate, share, time)), 1e-6);
    }
}

#[test]
fn springs_along_hinges_and_sliders_swing_about_their_targets() {
    // The hinge's is wound by more than a turn.
    for (joint, inertia, target) in [(Joint::hinge(ORIGIN, Y), 0.001, 9.0), (Joint::slider(Y), 1.0, -0.3)] {
        let joint = joint.stiffness(25.0 * inertia).damping(inertia).target(target);
        let run = on_earth(0.0, 0.0).with([bob(ORIGIN)]).hung(0, joint).after(2.0).balanced(1e-6);
        let (left, energy) = (left_of_a_swing(5.0, 0.1, 2.0), run.world.energy());
        close(run.joint(0).position() / target, 1.0 - left, 1e-6);
        close(energy.initial, 12.5 * inertia * target * target, 1e-12);
        close(energy.elastic / energy.initial, left * left, 1e-6);
    }
}

#[test]
fn a_motor_spins_a_wheel_up_at_its_greatest_torque_and_then_holds_its_speed() {
    let wheel = Body::new(Shape::cylinder(0.2, 0.05)).mass(10.0);
    let run = on_earth(0.0, 0.0).with([wheel]).hung(0, Joint::hinge(ORIGIN, Z).motor(30.0, 5.0)).after(1.0);
    close(run.joint(0).speed(), 25.0, 1e-6);
    near(run.joint(0).torque(), Z * 5.0, 1e-6);
    let run = run.after(2.0).balanced(SMOOTH);
    close(run.joint(0).position(), 30.0 * (3.0 - 0.6), 1e-6);
    close(run.world.energy().work_in, 90.0, 1e-5);
}

/// The motion is steady, so only the load shows that a long substep is too long.
#[test]
fn a_motor_that_holds_its_speed_past_a_spring_does_the_springs_work() {
    let run = in_space(0.0, 0.0).dt(1.0).with([bob(ORIGIN).velocity(X)]).hung(0, Joint::slider(X).motor(1.0, 1e3));
    let run = run.hung(0, Joint::spring([v(0.3, 0.05, 0.0), ORIGIN], 100.0).length(0.3)).after(1.0);
    let stretch = |x: f64| (x - 0.3).hypot(0.05) - 0.3;
    close(run.world.energy().work_in, 50.0 * (stretch(1.0).powf(2.0) - stretch(0.0).powf(2.0)), 1e-5);
}

/// The ram knocks the block ahead ever less, and then pushes it at its own speed.
#[test]
fn a_motor_far_stronger_than_it_need_be_keeps_the_accuracy() {
    for effort in [1e2, 1e6, 1e12] {
        let (ram, load) = (block([0.2; 3], v(0.0, 0.0, 0.15)), block([0.2; 3], v(0.25, 0.0, 0.1)));
        let run = on_earth(0.3, 0.0).with([floor(), ram, load.drag(Drag::default().with_linear(20.0))]);
        let run = run.hung(1, Joint::slider(X).motor(0.3, effort)).after(1.0).balanced(1e-6);
        near(run.body(2).velocity(), X * 0.3, 1e-6);
        close(run.joint(0).force().x, 20.0 * 0.3, 1e-5);
    }
}

#[test]
fn a_motor_that_is_too_weak_is_driven_backward() {
    let run = on_earth(0.0, 0.0).with([bob(ORIGIN)]).hung(0, Joint::slider(Z).motor(1.0, 4.0)).after(1.0);
    close(run.joint(0).position(), (4.0 - G) / 2.0, 1e-7);
    close(run.balanced(SMOOTH).world.energy().work_in, 2.0 * (4.0 - G), 1e-6);
}

#[test]
fn dry_friction_stops_a_slider_and_holds_it() {
    let (up, pull) = (v(0.8, 0.0, 0.6), 0.6 * G);
    let run = on_earth(0.0, 0.0).with([bob(ORIGIN).velocity(up * 3.0)]).hung(0, Joint::slider(up).friction(1.3 * pull));
    let (run, distance) = (run.after(2.0).balanced(SMOOTH), 9.0 / (2.0 * 2.3 * pull));
    assert!(run.world.is_at_rest());
    near(run.body(0).position(), up * distance, 1e-6);
    close(run.world.energy().friction_loss, 1.3 * pull * distance, 1e-6);
}

#[test]
fn quadratic_drag_sets_a_terminal_speed_and_angular_drag_slows_a_spin() {
    let body = bob(ORIGIN).angular_velocity(X * 10.0).drag(Drag::default().with_quadratic(G / 64.0).with_angular(5e-4));
    let (run, phase) = (on_earth(0.0, 0.0).dt(0.1).with([body]).after(3.0).balanced(SMOOTH), G * 3.0 / 8.0);
    near(run.body(0).position(), -Z * 64.0 / G * phase.cosh().ln(), 1e-6);
    near(run.body(0).velocity(), -Z * 8.0 * phase.tanh(), 1e-6);
    near(run.body(0).angular_velocity(), X * 10.0 * (-1.5f64).exp(), 1e-5);
}

#[test]
fn a_ball_that_drag_slows_meets_a_wall_on_time() {
    // With 1 kg/s on 1 kg, it loses 1 m/s in each metre.
    let body = bob(ORIGIN).velocity(X * 6.0).drag(Drag::default().with_linear(1.0));
    let run = in_space(0.7, 0.0).dt(0.25).with([body, fixed(Shape::plane(-X), X * 2.05)]).after(2.0).balanced(SMOOTH);
    let arrival = 1.5f64.ln();
    close(run.impacts[0].time, arrival, 1e-7);
    near(run.body(0).position(), X * (2.0 - 2.8 * (1.0 - (arrival - 2.0).exp())), 1e-6);
}

#[test]
fn a_wheel_that_spins_up_within_one_step_counts_all_its_turns() {
    // It reaches its speed after 0.1 s and 50 rad.
    let run = in_space(0.0, 0.0).dt(0.1).with([bob(ORIGIN)]).hung(0, Joint::hinge(ORIGIN, Z).motor(1000.0, 10.0));
    close(run.after(0.2).joint(0).position(), 150.0, 1e-5);
}

#[test]
fn a_motor_slower_than_the_sleep_speed_keeps_turning() {
    let run = on_earth(0.0, 0.0).dt(0.1).accuracy(0.01).with([bob(ORIGIN)]);
    close(run.hung(0, Joint::hinge(ORIGIN, Z).motor(0.001, 10.0)).after(10.0).joint(0).position(), 0.01, 1e-6);
}

/// Each landing knocks the platform off its stop by less than a micron, and the stalled motor brings it back.
#[test]
fn a_load_comes_to_rest_on_a_lift_whose_strong_motor_has_stalled() {
    let (platform, load) = (Body::new(Shape::cuboid([1.0, 1.0, 0.1])).mass(2.0), ball(0.1, Z * 0.15).mass(50.0));
    let run = on_earth(0.3, 0.5).with([platform, load]);
    let run = run.hung(0, Joint::slider(Z).limits(0.0, 0.05).motor(0.05, 3e4)).after(3.0);
    assert!(run.body(1).is_at_rest());
    close(run.world.energy().work_in, 52.0 * (G * 0.05 + 0.05 * 0.05 / 2.0), 1e-3);
}

#[test]
fn friction_stops_a_weightless_wheel_for_good() {
    for (spin, friction) in [(3.0, 0.02), (7.0, 0.031), (11.0, 0.05)] {
        let (axis, inertia) = (v(0.2, 0.8, -0.6).normalize(), 0.4 * 0.05 * 0.05);
        let hinge = Joint::hinge(ORIGIN, axis).friction(friction);
        let run = in_space(0.0, 0.0).with([bob(ORIGIN).angular_velocity(axis * spin)]).hung(0, hinge).after(1.0);
        close(run.joint(0).position(), inertia * spin * spin / (2.0 * friction), 1e-7);
        assert_eq!(run.world.fallbacks(), 0);
    }
}
