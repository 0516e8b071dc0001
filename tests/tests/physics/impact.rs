//! Frictionless impacts, alone and at one instant.

use std::f64::consts::{FRAC_PI_2, FRAC_PI_4, PI};

use crate::kit::*;

#[test]
fn a_lossy_ball_bounces_alike_at_any_step() {
    for dt in [0.5, 1.0 / 60.0, 0.001] {
        let run = on_earth(0.85, 0.0).dt(dt).with([floor(), ball(0.1, v(0.0, 0.0, 2.6))]).after(4.0).balanced(1e-12);
        let (height, speed) = bounced(2.5, 0.85, 4.0);
        near(run.body(1).position(), v(0.0, 0.0, height + 0.1), 1e-10);
        near(run.body(1).velocity(), v(0.0, 0.0, speed), 1e-10);
        assert!(run.world.is_exact());
    }
}

#[test]
fn a_ball_comes_to_rest_after_its_endless_bounces() {
    let run = on_earth(0.8, 0.0).with([floor(), ball(0.1, v(0.0, 0.0, 2.0))]).after(8.0).balanced(1e-9);
    near(run.body(1).position(), v(0.0, 0.0, 0.1), 1e-9);
    assert!(run.world.is_at_rest());
    // The bounces form a geometric series.
    close(run.impacts.last().unwrap().time, (2.0 * 1.9 / G).sqrt() * 1.8 / 0.2, 0.02);
}

#[test]
fn oblique_spheres_follow_the_textbook_at_every_scale() {
    let mut random = Random::new(1);
    for (size, speed, origin) in
        [(1.0, 1.0, 0.0), (1.0, 1e-3, 0.0), (1e-4, 1e-4, 0.0), (1.0, 1.0, 1e6), (1.0, 900.0, 0.0)]
    {
        let (normal, e, when, origin) = (random.direction(), random.between(0.3, 0.95), 0.41, Vec3::repeat(origin));
        let [a, b] = [1.0, -1.0].map(|sign| (normal * sign + random.direction() * 0.5) * speed);
        let first = ball(0.1 * size, origin - a * when).velocity(a).mass(2.0);
        let second = ball(0.2 * size, origin + normal * (0.3 * size) - b * when).velocity(b).mass(3.0);
        let run = in_space(e, 0.0).with([first, second]).after(1.0).balanced(1e-12);
        let approach = (a - b).dot(&normal);
        near(run.body(1).velocity(), b + normal * ((1.0 + e) * approach * 1.2 / 3.0), 1e-7 * speed);
        assert_eq!(run.impacts.len(), 1);
        close(run.impacts[0].time, when, 1e-7);
        close(run.impacts[0].energy_loss, (1.0 - e * e) / 2.0 * approach * approach * 1.2, 1e-7 * speed * speed);
    }
}

#[test]
fn a_bullet_stays_between_thin_walls() {
    let sheet = |x| fixed(Shape::cuboid([0.001, 2.0, 2.0]), v(x, 0.0, 0.0));
    let run = in_space(1.0, 0.0)
        .with([sheet(-0.5005), sheet(0.5005), ball(0.005, Vec3::zeros()).velocity([990.2, 0.0, 0.0])])
        .after(1.0);
    assert_eq!(run.impacts.len(), 1000);
    near(run.body(2).position(), v(0.2, 0.0, 0.0), 1e-8);
}

#[test]
fn collisions_count_the_digits_of_pi() {
    for (ratio, count) in [(1e2, 31), (1e6, 3141), (1e8, 31415)] {
        let heavy = ball(0.1, v(2.0, 0.0, 0.0)).velocity([-1.0, 0.0, 0.0]).mass(ratio);
        let run = in_space(1.0, 0.0)
            .dt(1.0)
            .with([Body::new(Shape::plane(Vec3::x())), ball(0.1, Vec3::x()), heavy])
            .after(40.0);
        assert_eq!((run.world.impact_count(), run.world.fallbacks()), (count, 0));
    }
}

#[test]
fn a_cube_lands_on_a_corner_an_edge_or_a_spike() {
    let tilted = turn(Vec3::x(), 0.5) * turn(Vec3::y(), 0.6);
    let corner = tilted * (tilted.inverse() * Vec3::z()).map(|it| -0.5 * it.signum());
    let (half, on_edge) = (0.5f64.sqrt(), turn(Vec3::x(), FRAC_PI_4));
    let ridge = fixed(Shape::cuboid([1.0, 4.0, 1.0]), v(0.0, 0.4, -half)).orientation(turn(Vec3::y(), FRAC_PI_4));
    let fence = fixed(Shape::rectangle(2.0, 4.0), v(0.0, 0.4, -1.0)).orientation(turn(Vec3::y(), FRAC_PI_2));
    let spike = fixed(Shape::rectangle(2.0, 2.0), v(0.0, 0.0, -2.0 * half))
        .orientation(turn(Vec3::x(), FRAC_PI_2) * turn(Vec3::z(), FRAC_PI_4));
    for (target, orientation, arm) in [
        (floor(), tilted, corner),
        (ridge, on_edge, v(0.2, 0.0, -half)),
        (fence, on_edge, v(0.2, 0.0, -half)),
        (spike, turn(Vec3::z(), 0.3), v(0.2, 0.1, -0.5)),
    ] {
        let cube = block([1.0; 3], v(0.0, 0.0, 0.18) - arm).orientation(orientation).velocity([0.0, 0.0, -2.0]);
        let run = in_space(0.8, 0.0).with([target, cube]).after(0.1).balanced(1e-12);
        let lever = arm.cross(&Vec3::z());
        let push = 1.8 * 2.0 / (1.0 + 6.0 * lever.norm_squared());
        near(run.body(1).velocity(), v(0.0, 0.0, push - 2.0), 1e-9);
        near(run.body(1).angular_velocity(), lever * (6.0 * push), 1e-9);
    }
}

#[test]
fn a_box_that_lands_flat_bounces_flat() {
    let run = on_earth(0.85, 0.0).with([floor(), block([1.0, 0.6, 0.4], v(0.0, 0.0, 2.7))]).after(3.0).balanced(1e-12);
    near(run.body(1).position(), v(0.0, 0.0, 0.2 + bounced(2.5, 0.85, 3.0).0), 1e-8);
    near(run.body(1).angular_velocity(), Vec3::zeros(), 1e-9);
    assert_eq!(run.impacts.len(), 3);
}

#[test]
fn thin_things_that_land_flat_bounce_flat_again_and_again() {
    let things = [(Shape::cylinder(0.0116, 0.0023), 0.00115), (Shape::cuboid([0.085, 0.054, 0.0008]), 0.0004)];
    for (shape, half) in things {
        let run = on_earth(0.7, 0.5).with([floor(), Body::new(shape).position([0.0, 0.0, 1.22 + half])]).after(2.0);
        near(run.body(1).position(), v(0.0, 0.0, half + bounced(1.22, 0.7, 2.0).0), 1e-7);
    }
}

#[test]
fn a_box_that_has_slid_square_off_a_table_lands_square() {
    let table = fixed(Shape::cuboid([1.0, 1.0, 0.04]), v(-0.5, 0.0, 0.74));
    let book = block([0.2, 0.15, 0.04], v(-0.3, 0.0, 0.78)).velocity([1.5, 0.0, 0.0]);
    let run = on_earth(0.3, 0.2).with([floor(), table, book]).after(1.5);
    assert!(run.body(2).position().z < 0.2);
    close(run.body(2).position().y, 0.0, 1e-5);
}

#[test]
fn a_blade_hits_a_ball_by_turning_alone() {
    let blade = block([2.0, 0.02, 0.2], Vec3::zeros()).mass(500.0).angular_velocity([0.0, 0.0, 250.0]);
    let run = in_space(1.0, 0.0).with([blade, ball(0.02, v(0.0, 0.8, 0.0)).mass(0.1)]).after(1.0 / 60.0);
    close(run.impacts[0].time, (FRAC_PI_2 - (0.03f64 / 0.8).asin()) / 250.0, 1e-12);
    let (arm, inertia) = ((0.64f64 - 0.0009).sqrt(), 500.0 * 4.0004 / 12.0);
    close(run.body(1).velocity().norm(), 2.0 * 250.0 * arm / (10.0 + 0.002 + arm * arm / inertia) / 0.1, 1e-7);
}

#[test]
fn a_moving_wall_does_work() {
    let bat = Body::new(Shape::cuboid([1.0; 3])).motion(Motion::Kinematic).velocity([2.0, 0.0, 0.0]);
    let run = in_space(0.5, 0.0).with([bat, ball(0.1, v(1.3, 0.0, 0.0))]).after(1.0).balanced(1e-12);
    near(run.body(1).velocity(), v(3.0, 0.0, 0.0), 1e-12);
    close(run.world.energy().work_in, 6.0, 1e-12);
}

#[test]
fn a_touching_cradle_sends_out_as_many_as_came_in_in_any_order() {
    for order in [[0, 1, 2, 3, 4], [4, 2, 0, 3, 1]] {
        let balls = order.map(|i| {
            ball(0.5, v(f64::from(i) - if i < 2 { 0.3 } else { 0.0 }, 0.0, 0.0)).velocity([f64::from(i < 2), 0.0, 0.0])
        });
        let run = in_space(1.0, 0.0).with(balls).after(1.0).balanced(1e-12);
        (0..5).for_each(|index| near(run.body(index).velocity(), Vec3::x() * f64::from(order[index] > 2), 1e-12));
    }
}

#[test]
fn a_lossy_cradle_acts_like_one_with_gaps() {
    let balls = (0..5).map(|i| {
        ball(0.5, v(f64::from(i) - 0.3 * f64::from(i == 0), 0.0, 0.0)).velocity([f64::from(i == 0), 0.0, 0.0])
    });
    close(in_space(0.9, 0.0).with(balls).after(1.0).balanced(1e-12).body(4).velocity().x, 0.95f64.powf(4.0), 1e-12);
}

#[test]
fn two_balls_that_drift_together_still_pass_a_blow_on() {
    let balls = [1.0, 1e-4, 0.0]
        .into_iter()
        .zip(0..)
        .map(|(speed, i)| ball(0.5, Vec3::x() * f64::from(i)).velocity([speed, 0.0, 0.0]));
    let run = in_space(1.0, 0.0).with(balls).after(0.1);
    [0.0, 1e-4, 1.0].into_iter().zip(0..).for_each(|(speed, i)| near(run.body(i).velocity(), Vec3::x() * speed, 1e-12));
}

#[test]
fn one_ball_into_two_keeps_the_symmetry() {
    let bodies = [
        ball(0.5, v(0.0, 0.5, 0.0)),
        ball(0.5, v(0.0, -0.5, 0.0)),
        ball(0.5, v(-1.5, 0.0, 0.0)).velocity([1.0, 0.0, 0.0]),
    ];
    let run = in_space(1.0, 0.0).with(bodies).after(1.0);
    near(run.body(2).velocity(), v(-0.2, 0.0, 0.0), 1e-10);
    near(run.body(1).velocity(), v(0.6, -0.2 * 3f64.sqrt(), 0.0), 1e-10);
}

#[test]
fn a_gas_collides_at_enskogs_rate_and_keeps_its_energy() {
    let (packing, count) = (0.2, 1000.0);
    let run = in_space(1.0, 0.0)
        .with(gas(&mut Random::new(2), 10, (PI / 6.0 / packing).powf(1.0 / 3.0)))
        .after(4.0)
        .balanced(1e-12);
    // Carnahan and Starling's contact value. The walls thin the middle and crowd the edges by some percent.
    let (density, temperature) = (packing * 6.0 / PI, run.world.energy().kinetic / (1.5 * count));
    let rate = 2.0 * count * density * (PI * temperature).sqrt() * (1.0 - packing / 2.0) / (1.0 - packing).powf(3.0);
    let between_balls = run.impacts.iter().filter(|impact| impact.b.index() < 1000).count();
    close(between_balls as f64 / 4.0 / rate, 1.0, 0.1);
    assert!(run.deepest_overlap() < 1e-9 && run.world.is_exact());
}

#[test]
fn tumbling_boxes_keep_their_energy_and_a_cloud_its_momentum() {
    let run = in_space(1.0, 0.0).with(tumblers(&mut Random::new(3), 3, 1.6)).after(5.0).balanced(1e-11);
    assert!(run.impacts.len() > 150 && run.world.energy().impact_loss < 1e-10 && run.deepest_overlap() < 1e-9);

    let cloud = tumblers(&mut Random::new(4), 3, 1.6)
        .into_iter()
        .zip(lattice(3, 1.6))
        .map(|(body, at)| body.velocity(Vec3::repeat(2.4) - at));
    let run = in_space(0.9, 0.4).with(cloud);
    let (before, run) = (run.world.momentum(), run.after(3.0).balanced(1e-6));
    assert!(run.impacts.len() > 20);
    near(run.world.momentum().linear, before.linear, 1e-10);
    near(run.world.momentum().angular, before.angular, 1e-6);
}
