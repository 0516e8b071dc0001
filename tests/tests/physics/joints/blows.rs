//! Impacts through joints, on limits and on ropes.

use super::*;

#[test]
fn a_hinged_blade_strikes_a_ball_with_its_inertia_about_the_hinge() {
    let (restitution, spin, reach, bearing) = (0.8, 300.0, 0.9, 4.0);
    let (inertia, short) = (2.0 * (1.0 / 3.0 + 0.02 * 0.02 / 12.0), f64::asin(0.03 / reach));
    let (lever, normal) = (reach * short.cos(), turn(Z, bearing - short) * Y);
    let impulse = (1.0 + restitution) * spin * lever / (1.0 / 0.05 + lever * lever / inertia);
    let blade = turning(block([1.0, 0.02, 0.1], ORIGIN).mass(2.0), X / 2.0, Z * spin);
    let run = in_space(restitution, 0.0).with([blade, ball(0.02, turn(Z, bearing) * X * reach).mass(0.05)]);
    let run = run.hung(0, Joint::hinge(ORIGIN, Z)).after(0.05).balanced(SMOOTH);
    close(run.impacts[0].time, (bearing - short) / spin, 1e-8);
    near(run.body(1).velocity(), normal * impulse / 0.05, 1e-6 * spin);
    close(run.joint(0).speed(), spin - impulse * lever / inertia, 1e-6 * spin);
}

#[test]
fn a_cradle_on_strings_passes_its_swing_to_the_last_ball() {
    let place = |ball: usize, angle: f64| X * (0.1 * ball as f64) + hanging(angle) * 0.5;
    let start = |ball: usize| place(ball, if ball == 0 { -0.7 } else { 0.0 });
    let run = on_earth(1.0, 0.0).with((0..5).map(|ball| bob(start(ball))));
    let run = (0..5).fold(run, |run, i| run.hung(i, Joint::rope([place(i, 0.0) + Z * 0.5, start(i)])));
    let (run, [angle, _]) = (run.after(3.7).balanced(SMOOTH), swung(G / 0.5, [-0.7, 0.0], 3.7));
    assert!(angle > 0.3);
    for ball in 0..5 {
        near(run.body(ball).position(), place(ball, if ball == 4 { angle } else { 0.0 }), 1e-5);
    }
}

#[test]
fn two_welded_balls_take_a_blow_as_one_body() {
    let inertia = 2.0 * (0.25 + 0.001);
    let impulse = 1.7 * 3.0 / (1.0 / 0.2 + 1.0 / 2.0 + 0.25 / inertia);
    let bodies = [bob(X / 2.0), bob(-X / 2.0), bob(v(0.5, -0.43, 0.0)).mass(0.2).velocity(Y * 3.0)];
    let run = in_space(0.7, 0.0).with(bodies).joined([0, 1], Joint::fixed()).after(0.5).balanced(SMOOTH);
    let (since, spin) = (0.5 - 0.11, impulse * 0.5 / inertia);
    near(run.body(2).velocity(), Y * (3.0 - impulse / 0.2), 1e-6);
    near(run.body(1).position(), Y * (impulse / 2.0 * since) - turn(Z, spin * since) * X / 2.0, 1e-6);
}

#[test]
fn a_door_rebounds_from_both_its_stops_at_their_true_times() {
    let door = turning(block([1.0, 0.04, 2.0], ORIGIN).mass(20.0), X / 2.0, Z * 6.0);
    let hinge = Joint::hinge(ORIGIN, Z).limits(-0.3, 1.2).restitution(0.8);
    let run = in_space(0.0, 0.0).dt(0.5).with([door]).hung(0, hinge).after(1.0).balanced(SMOOTH);
    let blows = [(0.2, 6.0), (0.2 + 1.5 / 4.8, 4.8), (0.2 + 1.5 / 4.8 + 1.5 / 3.84, 3.84)];
    assert_eq!(run.impacts.len(), 3);
    for (impact, (time, speed)) in run.impacts.iter().zip(blows) {
        assert_eq!(impact.joint, Some(run.joint(0).id()));
        close(impact.time, time, 1e-6);
        close(impact.approach_speed, speed, 1e-6);
    }
    close(run.joint(0).position(), 1.2 - 3.072 * (1.0 - blows[2].0), 1e-6);
}

#[test]
fn a_limit_may_be_many_turns_away() {
    let hinge = Joint::hinge(ORIGIN, Z).limits(-1.0, 20.0);
    let run = in_space(0.0, 0.0).dt(1.0).with([bob(ORIGIN).angular_velocity(Z * 50.0)]).hung(0, hinge).after(1.0);
    close(run.impacts[0].time, 0.4, 1e-7);
    close(run.balanced(SMOOTH).joint(0).position(), 20.0, 1e-5);
}

#[test]
fn a_rope_that_snaps_taut_is_a_floor_to_its_ball() {
    let rope = Joint::rope([ORIGIN, -Z / 2.0]).length(1.0).restitution(0.8);
    let run = on_earth(0.0, 0.0).with([bob(-Z / 2.0)]).hung(0, rope).after(1.2).balanced(SMOOTH);
    let (height, speed) = bounced(0.5, 0.8, 1.2);
    close(run.impacts[0].time, G.sqrt().recip(), 1e-8);
    near(run.body(0).position(), Z * (height - 1.0), 1e-6);
    near(run.body(0).velocity(), Z * speed, 1e-6);
}

#[test]
fn a_rope_goes_slack_where_it_would_have_to_push() {
    // From the bottom at v² = 3.5 g l, it goes slack at 120°, and its parabola passes through the bottom.
    let start = [0.0, (3.5 * G).sqrt()];
    let (mut early, mut late) = (0.0, 0.6);
    for _ in 0..36 {
        let middle = f64::midpoint(early, late);
        let [angle, _] = integrate(|[angle, rate]| [rate, -G * angle.sin()], start, middle, 500);
        *(if angle.cos() > -0.5 { &mut early } else { &mut late }) = middle;
    }
    let run = on_earth(0.0, 0.0).dt(0.1).with([bob(-Z).velocity(X * start[1])]).hung(0, Joint::rope([ORIGIN, -Z]));
    let run = run.after(1.4).balanced(SMOOTH);
    close(run.impacts[0].time, late + (6.0 / G).sqrt(), 1e-5);
    near(run.impacts[0].point, -Z, 1e-5);
}

#[test]
fn a_cone_turns_a_swing_back() {
    let joint = Joint::ball(ORIGIN).cone(-Z, 0.5).restitution(0.6);
    let run = in_space(0.0, 0.0).dt(0.25).with([turning(bob(ORIGIN), -Z, -Y * 2.0)]).hung(0, joint);
    let run = run.after(1.0).balanced(SMOOTH);
    assert_eq!(run.impacts.len(), 1);
    close(run.impacts[0].time, 0.25, 1e-6);
    near(run.body(0).position(), hanging(0.5 - 1.2 * 0.75), 1e-6);
    close(run.joint(0).position(), 0.4, 1e-6);
}

#[test]
fn a_cone_bears_a_leaning_pole() {
    let start = turn(Y, 0.01) * Z;
    let run = on_earth(0.0, 0.0).with([bob(start)]).hung(0, Joint::ball(ORIGIN).cone(start, 0.5)).after(3.0);
    assert!(run.world.is_at_rest());
    near(run.body(0).position(), turn(Y, 0.51) * Z, 1e-5);
    near(run.balanced(1e-6).joint(0).torque(), -Y * G * 0.51f64.sin(), 1e-4);
}

#[test]
fn only_bodies_on_a_rod_rope_or_spring_collide_unless_the_joint_says_otherwise() {
    let (slider, rope) = (|| Joint::slider(X), || Joint::rope([ORIGIN, X]).length(5.0));
    for (joint, collides) in
        [(slider(), false), (slider().collide(true), true), (rope(), true), (rope().collide(false), false)]
    {
        let run = in_space(1.0, 0.0).with([bob(ORIGIN).velocity(X), bob(X)]).joined([0, 1], joint).after(2.0);
        near(run.body(1).velocity(), X * f64::from(collides), 1e-7);
    }
}

#[test]
fn a_thousand_elastic_hops_on_a_limit_gain_no_energy() {
    let run = on_earth(0.5, 0.0).with([bob(ORIGIN)]).hung(0, Joint::slider(Z).limits(-2e-5, 1.0).restitution(1.0));
    let run = run.after(5.0);
    assert_eq!(run.world.impact_count() as f64, (2.5 / (4e-5 / G).sqrt()).round());
    assert!(run.world.energy().numerical.abs() < 1e-10, "{:?}", run.world.energy());
}

#[test]
fn a_time_stepped_slider_stays_on_its_limit_as_it_tumbles() {
    let (spin, place) = (v(600.0, -100.0, 800.0), v(-4.3, 4.5, -2.4));
    let bodies = [block([1.4, 1.2, 1.7], ORIGIN).mass(3.0), bob(place).velocity(spin.cross(&place))];
    let run = in_space(0.0, 0.0).with(bodies.map(|it| it.angular_velocity(spin)));
    let run = run.joined([0, 1], Joint::slider(Z).limits(0.0, 0.15)).time_stepped().after(1.0 / 60.0);
    assert_eq!(run.world.fallbacks(), 1);
    close(run.joint(0).position(), 0.0, 1e-9);
}
