//! Joints on static and kinematic bodies, and sleep.

use std::f64::consts::TAU;

use carom_sim::{Script, Sinusoid, StepError};

use super::*;

fn post(position: Vec3) -> Body {
    fixed(Shape::sphere(0.02), position)
}

#[test]
fn a_post_bears_what_is_welded_to_it_awake_or_asleep() {
    for pair in [[0, 1], [1, 0]] {
        let run =
            on_earth(0.0, 0.0).with([post(Z), bob(Z + X * 2.0).mass(3.0)]).joined(pair, Joint::fixed()).after(2.0);
        assert!(run.world.is_at_rest());
        let reaction = run.world.reactions()[0];
        near(reaction.impulse, -Z * 6.0 * G, 1e-7);
        near(reaction.angular_impulse, Y * 12.0 * G, 1e-7);
        near(run.joint(0).force(), Z * 3.0 * G * if pair == [0, 1] { 1.0 } else { -1.0 }, 1e-7);
    }
}

#[test]
fn a_post_takes_all_the_momentum_that_its_pendulum_loses_in_swings_and_jerks() {
    let rope = Joint::rope([ORIGIN, X * 0.6]).length(1.0).restitution(0.5);
    let run = on_earth(0.0, 0.0).with([post(ORIGIN), bob(X * 0.6)]).joined([0, 1], rope).after(2.0).balanced(1e-5);
    assert!(run.impacts.len() > 2);
    let reaction = run.world.reactions()[0];
    near(reaction.impulse, -Z * 2.0 * G - run.body(1).velocity(), 1e-5);
    near(reaction.angular_impulse, ORIGIN, 1e-5);
}

#[test]
fn a_crane_jerks_its_load_off_the_floor_and_does_the_work() {
    let hook = post(Z).motion(Motion::Kinematic).velocity(Z * 2.0);
    let rope = Joint::rope([Z, Z * 0.05]).length(1.45);
    let run = on_earth(0.0, 0.5).dt(0.1).with([hook, bob(Z * 0.05), floor()]).joined([0, 1], rope);
    let run = run.after(1.0).balanced(SMOOTH);
    close(run.impacts[0].time, 0.25, 1e-8);
    near(run.body(1).position(), Z * 1.55, 1e-7);
    close(run.world.energy().work_in, 4.0 + 1.5 * G, 1e-6);
    near(run.world.reactions()[0].impulse, -Z * (2.0 + 0.75 * G), 1e-6);
    near(run.world.reactions()[1].impulse, -Z * 0.25 * G, 1e-6);
}

#[test]
fn a_bead_flies_out_along_a_turning_wire() {
    let hub = post(ORIGIN).motion(Motion::Kinematic).angular_velocity(Z * 2.0);
    let run = on_earth(0.0, 0.0).with([hub, turning(bob(ORIGIN), X * 0.3, Z * 2.0)]).joined([0, 1], Joint::slider(X));
    let (run, radius) = (run.after(1.0).balanced(1e-6), 0.3 * 2f64.cosh());
    near(run.body(1).position(), turn(Z, 2.0) * X * radius, 1e-6);
    close(run.world.reactions()[0].angular_impulse.z, -2.0 * (radius * radius - 0.09), 1e-5);
}

#[test]
fn a_shaken_pivot_holds_a_pendulum_upside_down() {
    let (amplitude, rate, length) = (0.02, TAU * 30.0, 0.3);
    let script = Script::sinusoid(Sinusoid::new(30.0).amplitude(Z * amplitude).phase(TAU / 4.0));
    let (top, place) = (Z * amplitude, |lean: f64| turn(Y, lean) * Z * length);
    let run = on_earth(0.0, 0.0).with([post(ORIGIN).motion(Motion::Kinematic).script(script), bob(top + place(0.2))]);
    let run = run.joined([0, 1], Joint::rod([top, top + place(0.2)])).after(1.0).balanced(1e-5);
    let kapitza = |[time, lean, speed]: [f64; 3]| {
        [1.0, speed, (G - amplitude * rate * rate * (rate * time).cos()) / length * lean.sin()]
    };
    let [_, lean, _] = integrate(kapitza, [0.0, 0.2, 0.0], 1.0, 20_000);
    assert!(lean.abs() < 0.25);
    near(run.body(1).position(), top + place(lean), 1e-5);
}

#[test]
fn a_kinematic_body_breaks_the_weakest_joint_in_its_way_and_no_other() {
    let mover = |at: Vec3| fixed(Shape::cuboid([0.1; 3]), at).motion(Motion::Kinematic).velocity(X * 0.1);
    let rammed = on_earth(0.0, 0.5).with([floor(), block([0.1; 3], Z * 0.05), mover(v(-0.15, 0.0, 0.06))]);
    close(rammed.hung(1, Joint::fixed().break_force(100.0)).after(1.0).body(1).position().x, 0.05, 1e-4);

    let rope = |x: f64| Joint::rope([v(x, 0.0, 0.05), Z * 0.05]).length(x.abs() + 0.02);
    let tugged = on_earth(0.0, 0.5).with([floor(), block([0.1; 3], Z * 0.05), mover(v(0.5, 0.0, 0.06))]);
    let tugged = tugged.joined([2, 1], rope(0.5).break_force(100.0)).hung(1, rope(-1.0).break_force(200.0)).after(1.0);
    assert_eq!(tugged.events.iter().filter(|it| matches!(it, Event::Break { .. })).count(), 1);
    close(tugged.body(1).position().x, 0.02, 1e-5);
}

#[test]
fn a_joint_that_a_kinematic_body_pulls_apart_stops_the_run_unless_it_can_break() {
    let rig = |tow: Joint| {
        let tug = post(X * 2.0).motion(Motion::Kinematic).velocity(X);
        in_space(0.0, 0.0).with([bob(X), tug]).hung(0, Joint::ball(X).name("anchor")).joined([0, 1], tow.name("tow"))
    };
    let tow = || Joint::rope([X, X * 2.0]).length(1.25);
    let mut world = rig(tow()).world;
    let error = (0..60).try_for_each(|_| world.step()).unwrap_err();
    let StepError::Torn { time, joint, .. } = &error else { panic!("{error}") };
    assert!((0.25..0.35).contains(time) && ["anchor", "tow"].contains(&joint.as_str()), "{error}");

    let run = rig(tow().break_force(1000.0)).after(1.0);
    assert!(run.joint(1).is_broken());
    near(run.body(0).position(), X, 1e-5);
}

#[test]
fn a_hanging_chain_sleeps_and_wakes_as_a_whole() {
    let run = on_earth(1.0, 0.0).with([bob(-Z), bob(-Z * 2.0)]).hung(0, Joint::rod([ORIGIN, -Z]));
    let mut run = run.joined([0, 1], Joint::rod([-Z, -Z * 2.0])).after(0.5);
    assert!(run.world.is_at_rest());
    near(run.joint(0).force(), Z * 2.0 * G, 1e-7);
    run.world.apply_impulse(run.id(1), X * 2.0).unwrap();
    let run = run.after(0.25).balanced(SMOOTH);
    assert!(run.body(0).velocity().x > 0.1);
}

#[test]
fn a_blow_wakes_a_sleeping_mechanism() {
    // The ball lands on a lever of two equal masses, which turns with a mass of 2.002 kg there.
    let run = on_earth(1.0, 0.0).with([bob(X), bob(-X), bob(X + Z * (0.1 + G / 8.0))]).joined([0, 1], Joint::fixed());
    let run = run.hung(0, Joint::hinge(ORIGIN, Y)).after(0.45);
    assert!(run.body(0).is_at_rest() && run.body(1).is_at_rest());
    let run = run.after(0.1).balanced(SMOOTH);
    close(run.joint(1).speed(), G / (1.0 + 2.002), 1e-6);
}

#[test]
fn a_slow_pendulum_does_not_fall_asleep_at_the_end_of_its_swing() {
    let start = hanging(1e-3);
    let run = on_earth(0.0, 0.0).with([bob(start)]).hung(0, Joint::rod([ORIGIN, start])).after(5.0);
    near(run.body(0).position(), hanging(swung(G, [1e-3, 0.0], 5.0)[0]), 1e-7);
}

#[test]
fn a_wedge_lifts_off_as_soon_as_it_is_pulled() {
    // A second bob swings on a spring along the wedge's rail, and pulls it with 10 sin 10t less their weight.
    let (rail, weight) = (v(0.96, 0.0, 0.28), 0.28 * G);
    let release = (2.0 * weight / 10.0).asin() / 10.0;
    let rates = |[a, b, u, w]: [f64; 4]| [u, w, 100.0 * (b - a) - 2.0 * weight, -100.0 * (b - a)];
    let start = [0.0, 0.1 * (10.0 * release).sin(), 0.0, (10.0 * release).cos()];
    let travel = integrate(rates, start, 0.25 - release, 2000)[0];
    for dt in [0.25, 0.05, 0.01] {
        let run = on_earth(0.0, 0.8).dt(dt).with([bob(Z * 0.05), bob(Z * 0.05 + rail).velocity(rail), floor()]);
        let spring = Joint::slider(rail).stiffness(100.0).target(weight / 100.0);
        let run = run.hung(0, Joint::slider(rail)).joined([0, 1], spring).after(0.25);
        close(run.joint(0).position(), travel, 1e-6);
    }
}
