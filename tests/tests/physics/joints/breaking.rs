//! Joints that break.

use super::*;

/// The times of the breaks, each of which must be of the joint at this index.
fn breaks(run: &Run, index: usize) -> Vec<f64> {
    assert_eq!(run.joint(index).is_broken(), !run.events.is_empty());
    assert!(run.events.iter().all(|it| matches!(*it, Event::Break { joint, .. } if joint.index() == index)));
    run.events.iter().map(Event::time).collect()
}

#[test]
fn a_rope_breaks_at_the_angle_where_its_tension_reaches_its_strength() {
    // From the level, the tension is 3 m g cos θ, and v² = 2 g l cos θ.
    let swing = |strength: f64| {
        let rope = Joint::rope([ORIGIN, X]).break_force(strength * G);
        on_earth(0.0, 0.0).dt(0.25).with([bob(X)]).hung(0, rope).after(1.0)
    };
    assert!(breaks(&swing(3.01), 0).is_empty());
    let run = swing(2.4);
    let [time] = breaks(&run, 0)[..] else { panic!("{:?}", run.events) };
    let (velocity, since) = (v(-0.8, 0.0, -0.6) * (1.6 * G).sqrt(), 1.0 - time);
    near(run.body(0).position(), v(0.6, 0.0, -0.8) + (velocity - Z * G * since / 2.0) * since, 1e-5);
    close(run.world.energy().numerical, 0.0, SMOOTH * G);
    assert_eq!(run.joint(0).force(), ORIGIN);
}

#[test]
fn a_hinge_breaks_when_its_spring_is_wound_to_its_strength() {
    // The torque is 0.1 sin 10t. The spring's energy is lost with it.
    let hinge = Joint::hinge(ORIGIN, Z).stiffness(0.1).break_torque(0.06);
    let run =
        in_space(0.0, 0.0).with([bob(ORIGIN).angular_velocity(Z * 10.0)]).hung(0, hinge).after(0.5).balanced(1e-6);
    close(breaks(&run, 0)[0], 0.6f64.asin() / 10.0, 1e-6);
    near(run.body(0).angular_velocity(), Z * 8.0, 1e-5);
    close(run.world.energy().impact_loss, 0.018, 1e-7);
}

#[test]
fn a_blow_past_a_joints_strength_finds_the_body_free() {
    // Held fast, the target would take 6 N·s.
    for (strength, speeds) in [(6.01, [0.0, -3.0]), (5.99, [3.0, 0.0])] {
        let run = in_space(1.0, 0.0).with([bob(ORIGIN), bob(-X * 0.43).velocity(X * 3.0)]);
        let run = run.hung(0, Joint::fixed().break_impulse(strength)).after(0.25).balanced(SMOOTH);
        assert_eq!(breaks(&run, 0).len(), usize::from(strength < 6.0));
        breaks(&run, 0).into_iter().for_each(|time| close(time, 0.11, 1e-9));
        (0..2).for_each(|body| near(run.body(body).velocity(), X * speeds[body], 1e-7));
    }
}

#[test]
fn of_two_overloaded_joints_in_a_line_only_the_more_strained_breaks() {
    let run = on_earth(0.0, 0.0).with([bob(-Z), bob(-Z * 2.0)]).hung(0, Joint::rod([ORIGIN, -Z]).break_force(1.5 * G));
    let run = run.joined([0, 1], Joint::rod([-Z, -Z * 2.0]).break_force(0.5 * G)).after(0.5).balanced(SMOOTH);
    assert_eq!(breaks(&run, 1), [0.0]);
    near(run.body(0).position(), -Z, 1e-7);
    near(run.body(1).velocity(), -Z * G / 2.0, 1e-7);
}

#[test]
fn bodies_that_overlap_when_their_joint_breaks_part_without_a_jolt() {
    let run = on_earth(0.0, 0.0).with([fixed(Shape::sphere(0.1), ORIGIN), bob(-Z * 0.05)]);
    let run = run.joined([0, 1], Joint::fixed().break_force(0.5 * G)).after(0.5).balanced(SMOOTH);
    near(run.body(1).position(), -Z * (0.05 + G / 8.0), 1e-7);
}

#[test]
fn a_hinges_stop_takes_an_angular_impulse_that_can_break_it() {
    // The stop would take 0.04 N·m·s.
    for (strength, spin) in [(0.0401, 0.0), (0.0399, 40.0)] {
        let hinge = Joint::hinge(ORIGIN, Z).limits(-1.0, 1.0).break_angular_impulse(strength);
        let run = in_space(0.0, 0.0).with([bob(ORIGIN).angular_velocity(Z * 40.0)]).hung(0, hinge).after(0.1);
        near(run.body(0).angular_velocity(), Z * spin, 1e-6);
        near(run.impacts.iter().map(|it| it.angular_impulse).sum(), Z * (spin - 40.0) / 1000.0, 1e-9);
    }
}

#[test]
fn a_gear_passes_a_blow_on_to_a_limit_unless_that_breaks_it() {
    // The pinion counts as 10 kg at the rack, so the gear takes 15 N·s and the limit 16.5.
    for (strength, mass) in [(15.01, 11.0), (14.99, 1.0)] {
        let run = in_space(0.0, 0.0).with([bob(ORIGIN).angular_velocity(Z * 100.0), bob(Y).velocity(X)]);
        let mut run = run.hung(0, Joint::hinge(ORIGIN, Z)).hung(1, Joint::slider(X).limits(-1.0, 0.3).restitution(0.5));
        let gear = Joint::gear([0, 1].map(|it| run.joint(it).id()), 0.01);
        assert!(run.world.add_joint(gear.clone().break_torque(1.0)).unwrap_err().to_string().contains("only a force"));
        run.world.add_joint(gear.break_impulse(strength)).unwrap();
        let run = run.after(0.5).balanced(SMOOTH);
        assert_eq!(breaks(&run, 2).len(), usize::from(strength < 15.0));
        let [impact] = run.impacts[..] else { panic!("{:?}", run.impacts) };
        near(impact.impulse, -X * 1.5 * mass, 1e-6);
        close(impact.energy_loss, 0.375 * mass, 1e-6);
    }
}
