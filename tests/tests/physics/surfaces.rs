//! Belts, tangential restitution, restitution tables and collision groups.

use crate::kit::*;

fn belt(velocity: Vec3) -> Body {
    fixed(Shape::cuboid([10.0, 10.0, 0.1]), v(0.0, 0.0, -0.05)).surface_velocity(velocity)
}

#[test]
fn a_belt_brings_a_box_up_to_speed_and_half_its_work_is_heat() {
    // The belt's own x is the world's y, and the part of its velocity along the normal does nothing.
    let belt = belt(v(1.2, 0.0, 5.0)).orientation(turn(Vec3::z(), std::f64::consts::FRAC_PI_2));
    let run = on_earth(0.5, 0.4).with([belt, block([0.3, 0.3, 0.1], v(0.0, 0.0, 0.05))]).after(2.0).balanced(1e-6);
    near(run.body(1).position(), v(0.0, 2.4 - 1.44 / (0.8 * G), 0.05), 1e-6);
    close(run.world.energy().work_in, 1.44, 1e-6);
    close(run.world.energy().friction_loss, 0.72, 1e-6);
    near(run.world.reactions()[0].impulse, v(0.0, -1.2, -2.0 * G), 1e-6);
}

#[test]
fn a_ball_that_lies_or_lands_on_a_belt_rolls_at_two_sevenths_of_its_speed() {
    for height in [0.0, 0.3] {
        let run = on_earth(0.5, 0.6).with([belt(Vec3::x()), ball(0.1, v(0.0, 0.0, 0.1 + height))]).after(2.0);
        near(run.body(1).velocity(), Vec3::x() * 2.0 / 7.0, 1e-6);
        near(run.balanced(1e-5).body(1).angular_velocity(), -Vec3::y() * 50.0 / 7.0, 1e-5);
    }
}

#[test]
fn a_box_that_a_stop_holds_on_a_belt_goes_on_taking_work() {
    let stop = fixed(Shape::plane(-Vec3::x()), v(0.15, 0.0, 0.0));
    let mut run = on_earth(0.0, 0.4).with([belt(Vec3::x()), block([0.3, 0.3, 0.1], v(0.0, 0.0, 0.05)), stop]);
    run.world.set_material(run.id(2), Material::default().with_friction(0.0)).unwrap();
    close(run.after(2.0).balanced(1e-6).world.energy().work_in, 0.8 * G, 1e-5);
}

/// Floor, table, floor. With perfect grip it comes back at 333/343 of its speed (Garwin 1969).
#[test]
fn a_superball_comes_back_from_under_a_table() {
    for grip in [1.0, 0.6] {
        let mut setup = in_space(1.0, 2.0);
        setup.material = setup.material.with_tangential_restitution(grip);
        let table = fixed(Shape::plane(-Vec3::z()), v(0.0, 0.0, 1.1));
        let run = setup.with([ball(0.05, v(0.0, 0.0, 0.55)).velocity([1.0, 0.0, -2.0]), floor(), table]).after(1.5);
        let (speed, rim) = [1.0, -1.0, 1.0].into_iter().fold((1.0, 0.0), |(speed, rim), side| {
            let change = (1.0 + grip) * (speed - side * rim);
            (speed - 2.0 / 7.0 * change, rim + side * 5.0 / 7.0 * change)
        });
        assert!(grip < 1.0 || (speed + 333.0 / 343.0f64).abs() < 1e-12);
        near(run.body(0).velocity(), v(speed, 0.0, 2.0), 1e-9);
        near(run.balanced(1e-12).body(0).angular_velocity(), Vec3::y() * rim / 0.05, 1e-8);
    }
}

#[test]
fn grip_is_bounded_by_friction() {
    let mut setup = in_space(1.0, 0.1);
    setup.material = setup.material.with_tangential_restitution(1.0);
    let run = setup.with([ball(0.05, v(0.0, 0.0, 0.55)).velocity([1.0, 0.0, -2.0]), floor()]).after(0.5);
    near(run.body(0).velocity(), v(0.6, 0.0, 2.0), 1e-9);
}

#[test]
fn grip_adds_no_energy_to_tumbling_boxes() {
    let mut setup = in_space(1.0, 3.0);
    setup.material = setup.material.with_tangential_restitution(1.0);
    let run = setup.with(tumblers(&mut Random::new(4), 3, 1.6)).after(2.0).balanced(1e-9);
    assert!(run.impacts.len() > 30 && run.rise < 1e-9 * run.world.energy().initial, "{}", run.rise);
}

#[test]
fn a_table_gives_the_restitution_for_each_approach_speed() {
    let mut setup = in_space(0.0, 0.0);
    setup.material = setup.material.with_restitution_table([[1.0, 0.9], [3.0, 0.5]]);
    for (speed, restitution) in [(0.5, 0.9), (1.5, 0.8), (3.0, 0.5), (20.0, 0.5)] {
        // A ball lands on one point, and a box on four.
        for body in [ball(0.1, v(0.0, 0.0, 0.2)), block([0.2; 3], v(0.0, 0.0, 0.2))] {
            let run = setup.with([body.velocity([0.0, 0.0, -speed]), floor()]).after(0.5).balanced(1e-9);
            near(run.body(0).velocity(), Vec3::z() * restitution * speed, 1e-8);
        }
    }
}

#[test]
fn a_table_holds_in_a_gas_of_spheres() {
    let mut setup = in_space(0.0, 0.0);
    setup.material = setup.material.with_restitution_table([[0.0, 1.0], [10.0, 0.5]]);
    let run = setup.with(gas(&mut Random::new(2), 4, 1.5)).after(2.0).balanced(1e-12);
    assert!(run.impacts.len() > 100);
    for impact in run.impacts.iter().filter(|impact| impact.b.index() < 64) {
        close(impact.impulse.norm(), (2.0 - 0.05 * impact.approach_speed) * impact.approach_speed / 2.0, 1e-9);
    }
}

#[test]
fn two_bodies_pass_through_each_other_if_either_ignores_a_group_of_the_other() {
    let cases = [(["red"], ["none"], 0.0), (["none"], ["blue"], 0.0), (["blue"], ["red"], 1.0)];
    for (first, second, passed_on) in cases {
        let cue = ball(0.1, Vec3::zeros()).velocity(Vec3::x()).groups(["blue"]).ignores(first);
        let run =
            in_space(1.0, 0.0).with([cue, ball(0.1, Vec3::x()).groups(["big", "red"]).ignores(second)]).after(2.0);
        near(run.body(1).velocity(), Vec3::x() * passed_on, 1e-12);
    }
}

#[test]
fn a_gas_whose_spheres_ignore_each_other_meets_only_its_walls() {
    let bodies = (0..).zip(gas(&mut Random::new(2), 4, 1.5));
    let ghosts = bodies.map(|(index, body)| if index < 64 { body.groups(["gas"]).ignores(["gas"]) } else { body });
    let run = in_space(1.0, 0.0).with(ghosts).after(2.0).balanced(1e-12);
    assert!(run.impacts.len() > 20 && run.impacts.iter().all(|impact| impact.b.index() >= 64));
    assert_eq!(run.world.max_penetration(), 0.0);
}

#[test]
fn a_roller_skids_from_one_tile_to_the_next_as_on_a_plane() {
    let tile = |x: f64| fixed(Shape::cuboid([4.0, 8.0, 0.2]), v(x, 0.0, -0.1));
    for (shape, heading) in
        [(Shape::cylinder(0.1, 0.3), 0.6), (Shape::cylinder(0.1, 0.3), 2.0), (Shape::capsule(0.1, 0.3), 2.6)]
    {
        let roller =
            Body::new(shape).position([0.0, 0.0, 0.1]).velocity([1.2, 0.3, 0.0]).angular_velocity([0.0, 0.0, -2.0]);
        let roller = roller.orientation(turn(Vec3::z(), heading) * turn(Vec3::x(), std::f64::consts::FRAC_PI_2));
        let plain = on_earth(0.3, 0.06).with([roller.clone(), floor()]).after(0.8);
        let tiled = on_earth(0.3, 0.06).with([roller, tile(-1.7), tile(2.3)]).after(0.8);
        near(tiled.body(0).position(), plain.body(0).position(), 1e-5);
        assert_eq!(tiled.world.fallbacks(), 0);
    }
}
