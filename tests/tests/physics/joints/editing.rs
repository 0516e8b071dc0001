//! Adding, removing and driving joints between steps, and what is refused.

use carom_sim::InputError;

use super::*;

#[test]
fn a_joint_added_in_flight_catches_its_body_with_one_plastic_impulse() {
    let run = on_earth(1.0, 0.0).with([bob(ORIGIN).velocity(X)]).after(0.5);
    let caught = run.body(0).position();
    let run = run.hung(0, Joint::slider(X)).after(0.5).balanced(SMOOTH);
    near(run.body(0).position(), caught + X / 2.0, 1e-7);
    close(run.world.energy().impact_loss, G * G / 8.0, 1e-7);
}

#[test]
fn a_spring_brings_its_energy_and_takes_it_away() {
    let run = in_space(0.0, 0.0).with([bob(X)]).after(0.1).hung(0, Joint::spring([ORIGIN, X], 4.0).length(0.5));
    close(run.world.energy().work_in, 0.5, 1e-12);
    let mut run = run.after(0.5);
    run.world.remove_joint(run.joint(0).id()).unwrap();
    let run = run.after(0.25).balanced(1e-6);
    near(run.body(0).velocity(), -X * 1f64.sin(), 1e-6);
    close(run.world.energy().work_in, 0.5 * 1f64.sin() * 1f64.sin(), 1e-6);
}

#[test]
fn a_sleeping_body_falls_when_its_joint_or_what_it_hangs_from_is_removed() {
    for removed in [None, Some(0), Some(1)] {
        let run = on_earth(0.0, 0.0).with([fixed(Shape::sphere(0.1), Z), bob(ORIGIN), bob(-Z)]);
        let mut run = run.joined([0, 1], Joint::rod([Z, ORIGIN])).joined([1, 2], Joint::rope([ORIGIN, -Z])).after(0.5);
        assert!(run.world.is_at_rest());
        let rod = run.joint(0).id();
        match removed {
            Some(body) => run.world.remove(run.id(body)).unwrap(),
            None => run.world.remove_joint(rod).unwrap(),
        }
        assert!(run.world.joint(rod).is_none() && run.world.remove_joint(rod).is_err());
        assert_eq!(run.world.joints().count(), usize::from(removed != Some(1)));
        near(run.after(0.5).balanced(SMOOTH).body(2).velocity(), -Z * G / 2.0, 1e-7);
    }
}

#[test]
fn a_gear_goes_with_its_joint() {
    let run = in_space(0.0, 0.0).with([bob(ORIGIN), bob(Y)]);
    let mut run = run.hung(0, Joint::slider(X).motor(1.0, 10.0)).hung(1, Joint::slider(X));
    run.world.add_joint(Joint::gear([0, 1].map(|index| run.joint(index).id()), 2.0)).unwrap();
    let mut run = run.after(1.0);
    run.world.remove(run.id(0)).unwrap();
    assert_eq!(run.world.joints().count(), 1);
    // The motor had 5 kg to move, and so took half a second.
    close(run.after(1.0).balanced(SMOOTH).joint(1).position(), 2.0 * 1.75, 1e-7);
}

#[test]
fn a_motor_is_started_reversed_and_let_go_between_steps() {
    let mut run = on_earth(0.0, 0.0).with([bob(ORIGIN)]).hung(0, Joint::slider(X)).after(0.5);
    assert!(run.world.is_at_rest());
    for (speed, effort, position) in [(1.0, 2.0, 0.75), (-1.0, 4.0, 0.25), (5.0, 0.0, -0.75)] {
        run.world.set_motor(run.joint(0).id(), speed, effort).unwrap();
        run = run.after(1.0).balanced(SMOOTH);
        close(run.joint(0).position(), position, 1e-7);
    }
}

#[test]
fn a_weight_falls_freely_once_the_motor_or_the_gear_that_bears_it_is_gone() {
    let hoist = || on_earth(0.0, 0.0).with([bob(ORIGIN), bob(X)]).hung(0, Joint::slider(Z).motor(1.0, 1e3));
    let mut switched_off = hoist().after(0.5);
    switched_off.world.set_motor(switched_off.joint(0).id(), 1.0, 0.0).unwrap();
    close(switched_off.after(0.5).balanced(SMOOTH).joint(0).speed(), 1.0 - 0.5 * G, 1e-9);

    let mut geared = hoist().hung(1, Joint::slider(Z));
    let gear = geared.world.add_joint(Joint::gear([0, 1].map(|it| geared.joint(it).id()), 1.0)).unwrap();
    let mut geared = geared.after(0.5);
    near(geared.joint(0).force(), Z * 2.0 * G, 1e-6);
    near(geared.joint(1).force(), ORIGIN, 1e-6);
    near(geared.joint(2).force(), Z * G, 1e-6);
    geared.world.remove_joint(gear).unwrap();
    close(geared.after(0.5).balanced(SMOOTH).joint(1).speed(), 1.0 - 0.5 * G, 1e-9);
}

#[test]
fn moving_a_target_wakes_the_joint_and_books_the_springs_energy() {
    for (joint, target) in [(Joint::slider(X).stiffness(9.0), 0.2), (Joint::spring([ORIGIN, X], 9.0), 1.2)] {
        let mut run = in_space(0.0, 0.0).with([bob(X)]).hung(0, joint).after(0.5);
        assert!(run.world.is_at_rest());
        assert_eq!(run.world.clone().set_target(run.joint(0).id(), -1.0).is_err(), run.joint(0).length().is_some());
        run.world.set_target(run.joint(0).id(), target).unwrap();
        let run = run.after(1.0).balanced(1e-6);
        close(run.world.energy().work_in, 0.18, 1e-12);
        near(run.body(0).position(), X * (1.2 - 0.2 * 3f64.cos()), 1e-6);
    }
}

#[track_caller]
fn refused<T: std::fmt::Debug>(result: Result<T, InputError>, key: &str) {
    let error = result.unwrap_err();
    assert_eq!(error.key(), Some(key), "{error}");
}

#[test]
fn a_bad_joint_is_refused_by_its_key_and_changes_nothing() {
    let mut run = on_earth(0.0, 0.0).with([bob(X), floor()]).hung(0, Joint::rod([ORIGIN, X]).name("arm"));
    let ([body, ground], arm, hinge) = ([run.id(0), run.id(1)], run.joint(0).id(), || Joint::hinge(ORIGIN, Y));
    let faults = [
        (Joint::hinge(ORIGIN, ORIGIN), "axis"),
        (Joint::ball([f64::NAN; 3]), "anchor"),
        (Joint::universal(ORIGIN, [X, X + Y]), "axes"),
        (hinge().name("arm"), "name"),
        (hinge().limits(1.0, -1.0), "limits"),
        (hinge().limits(0.5, 1.0), "limits"),
        (hinge().limits(f64::NAN, 1.0), "limits"),
        (hinge().limits(-1.0, 1.0).restitution(1.5), "restitution"),
        (hinge().restitution(0.5), "restitution"),
        (hinge().friction(-1.0), "friction"),
        (hinge().motor(f64::INFINITY, 1.0), "motor"),
        (hinge().stiffness(1e30), "stiffness"),
        (hinge().break_force(0.0), "break_force"),
        (Joint::ball(ORIGIN).cone(X, 4.0), "cone"),
        (Joint::fixed().motor(1.0, 1.0), "motor"),
        (Joint::rod([ORIGIN, X]).length(1.1), "length"),
        (Joint::rope([ORIGIN, X]).length(0.9), "length"),
        (Joint::rod([X, X]), "length"),
    ];
    faults.into_iter().for_each(|(joint, key)| refused(run.world.add_joint(joint.body(body)), key));
    for joint in [hinge(), hinge().bodies(body, body), hinge().body(ground)] {
        refused(run.world.add_joint(joint), "bodies");
    }
    refused(run.world.add_joint(Joint::gear([arm, arm], 1.0)), "joints");
    refused(run.world.set_motor(arm, 1.0, 1.0), "motor");
    refused(run.world.set_target(arm, 1.0), "target");
    assert_eq!(run.world.joints().count(), 1);

    let mut other = on_earth(0.0, 0.0).with([bob(X)]).hung(0, hinge());
    assert!(other.world.remove_joint(arm).is_err() && other.world.add_joint(hinge().body(body)).is_err());
}
