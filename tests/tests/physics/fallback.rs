//! Every run ends.

use carom_sim::StepError;

use crate::kit::*;

#[test]
fn inelastic_collapse_ends_and_a_bystander_loses_no_time() {
    let row =
        (0..20).map(|i| ball(0.5, v(1.01 * f64::from(i), 0.0, 0.0)).velocity([1.5 * f64::from(10 - i), 0.0, 0.0]));
    let run = in_space(0.05, 0.0)
        .with(row.chain([ball(0.5, v(10.0, 1.01, 0.0)).velocity([0.0, 1e-3, 0.0])]))
        .after(2.0)
        .balanced(1e-6);
    close(run.world.momentum().linear.x, 15.0, 1e-9);
    close(run.world.energy().kinetic, 15.0 * 15.0 / 40.0, 0.02 * run.world.energy().initial);
    near(run.body(20).position(), v(10.0, 1.012, 0.0), 1e-12);
    assert!(run.deepest_overlap() < 1e-4);
}

#[test]
fn a_wedged_elastic_ball_is_counted_and_stays_put() {
    let wall = |side: f64| Body::new(Shape::plane([side, 0.0, 0.0])).position([-0.5 * side, 0.0, 0.0]);
    let run = in_space(1.0, 0.0)
        .with([wall(1.0), wall(-1.0), ball(0.5, Vec3::zeros()).velocity([3.0, 1.0, 0.0])])
        .after(1.0)
        .balanced(1e-9);
    near(run.body(2).position(), Vec3::y(), 1e-9);
    assert!(run.world.fallbacks() > 0);
}

#[test]
fn the_fallback_lets_nothing_through_a_thin_wall() {
    // A dense, lossy swarm at 200 m/s piles up against a wall of no thickness.
    let mut random = Random::new(8);
    let swarm = lattice(5, 0.105).enumerate().map(|(i, at)| {
        let body = if i % 2 == 0 { ball(0.05, at) } else { block([0.08; 3], at) };
        body.velocity(v(-200.0, 0.0, 0.0) + random.direction()).mass(if at.x > 0.4 { 300.0 } else { 1.0 })
    });
    let sheet =
        fixed(Shape::rectangle(1e3, 1e3), v(-0.1, 0.0, 0.0)).orientation(turn(Vec3::y(), std::f64::consts::FRAC_PI_2));
    let run = in_space(0.1, 0.8).with(swarm.chain([sheet])).after(0.2).balanced(1e-3);
    assert!(run.world.fallbacks() > 0 && run.rise <= 1e-9 * run.world.energy().initial);
    assert!((0..125).all(|body| run.body(body).position().x > -0.1));
}

#[test]
fn a_pile_settles() {
    let run = on_earth(0.5, 0.5).with(pile(&mut Random::new(9), 3, 90)).after(6.0).balanced(1e-3);
    let mut speeds: Vec<f64> = (0..90).map(|body| run.body(body).velocity().norm()).collect();
    speeds.sort_by(f64::total_cmp);
    assert!(speeds[45] < 1e-2 && run.deepest_overlap() < 5e-4 && run.rise < 1e-4 * run.world.energy().initial);
}

#[test]
fn a_blow_wakes_a_large_sleeping_heap() {
    // Square layers of balls, each in the hollows of the one below, in a pit that the lowest just fills.
    let layer = |level: usize| {
        let (side, inset) = (16 - level % 2, 0.5 + 0.5 * (level % 2) as f64);
        let place =
            move |i: usize| v(inset + (i % side) as f64, inset + (i / side) as f64, 0.5 + level as f64 / 2f64.sqrt());
        (0..side * side).map(move |i| ball(0.5, place(i)))
    };
    let bodies = (0..2).flat_map(layer).chain([ball(0.5, v(8.0, 8.0, 3.5))]).chain(walls(16.0).into_iter().take(5));
    let mut setup = on_earth(0.2, 0.5);
    setup.material = setup.material.with_rolling_friction(0.01);
    let run = setup.with(bodies).after(0.4);
    assert_eq!(run.world.bodies().filter(|body| body.motion() == Motion::Dynamic && !body.is_at_rest()).count(), 1);
    let run = run.after(0.4).balanced(1e-4);
    assert!(run.world.fallbacks() > 0 && run.deepest_overlap() < 2e-3);
    near(run.world.momentum().linear, run.world.expected_momentum().linear, 1e-3);
}

#[test]
fn a_press_crushes_a_ball_by_name() {
    for restitution in [0.0, 0.5, 1.0] {
        let press =
            Body::new(Shape::cuboid([4.0, 4.0, 1.0])).name("press").position([0.0, 0.0, 2.0]).motion(Motion::Kinematic);
        let bodies = [floor(), press.velocity([0.0, 0.0, -1.0]), ball(0.5, v(0.0, 0.0, 0.5)).name("nut")];
        let mut world = on_earth(restitution, 0.5).with(bodies).world;
        let Some(StepError::Crushed { time, kinematic, body, .. }) = (0..120).find_map(|_| world.step().err()) else {
            panic!("nothing was crushed at e = {restitution}");
        };
        assert!((0.48..0.53).contains(&time) && kinematic == "press" && body == "nut", "{time} {kinematic} {body}");
    }
}
