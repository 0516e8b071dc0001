//! Coulomb friction, in impacts and in lasting contact.

use carom_sim::PairRule;

use crate::kit::*;

/// Lets a body go on a slope that faces no axis, and returns how far it has gone downhill after three seconds.
pub fn descent(setup: &Setup, angle: f64, shape: Shape, lift: f64, lean: Quat, ground: impl Fn(Quat) -> Body) -> f64 {
    let slope = turn(Vec3::z(), 2.2) * turn(Vec3::y(), angle);
    let start = slope * v(0.0, 0.0, lift);
    let run = setup
        .with([ground(slope), Body::new(shape).position(start).orientation(slope * lean)])
        .after(3.0)
        .balanced(1e-7);
    let moved = slope.inverse() * (run.body(1).position() - start);
    near(moved, v(moved.x, 0.0, 0.0), 1e-6);
    moved.x
}

pub fn incline(slope: Quat) -> Body {
    Body::new(Shape::plane(slope * Vec3::z()))
}

fn crate_descent(setup: &Setup, angle: f64) -> f64 {
    descent(setup, angle, Shape::cuboid([1.0, 1.0, 0.4]), 0.2, Quat::identity(), incline)
}

#[test]
fn a_box_holds_or_slides_as_coulomb_says() {
    let angle = 0.4f64;
    close(crate_descent(&on_earth(0.3, 1.01 * angle.tan()), angle), 0.0, 1e-8);
    close(crate_descent(&on_earth(0.3, 0.99 * angle.tan()), angle), 4.5 * 0.01 * G * angle.sin(), 1e-6);
}

#[test]
fn static_friction_holds_what_sliding_friction_would_not() {
    let mut setup = on_earth(0.3, 0.2);
    setup.material = setup.material.with_static_friction(0.5);
    close(crate_descent(&setup, 0.4), 0.0, 1e-8);
    close(crate_descent(&setup, 0.5), 4.5 * G * (0.5f64.sin() - 0.2 * 0.5f64.cos()), 1e-6);
}

#[test]
fn a_ball_rolls_at_five_sevenths() {
    let distance = descent(&on_earth(0.3, 0.8), 0.3, Shape::sphere(0.2), 0.2, Quat::identity(), incline);
    close(distance, 4.5 * 5.0 / 7.0 * G * 0.3f64.sin(), 1e-7);
}

#[test]
fn a_rough_bounce_slides_or_grips() {
    for (friction, grip) in [(0.05, 0.05 * 1.7 * 2.0), (0.9, 2.0 / 7.0 * 5.0)] {
        let run = in_space(0.7, friction)
            .with([floor(), ball(0.1, v(0.0, 0.0, 0.3)).velocity([3.0, 4.0, -2.0])])
            .after(0.3)
            .balanced(1e-12);
        near(run.body(1).velocity(), v(0.6, 0.8, 0.0) * (5.0 - grip) + v(0.0, 0.0, 1.4), 1e-10);
    }
}

#[test]
fn a_box_skids_straight_to_a_stop_at_any_step() {
    for dt in [0.5, 1.0 / 60.0] {
        let skidding = block([1.0, 1.0, 0.4], v(0.0, 0.0, 0.2)).velocity([2.4, 3.2, 0.0]);
        let run = on_earth(0.3, 0.4).dt(dt).with([floor(), skidding]).after(3.0).balanced(1e-8);
        near(run.body(1).position(), v(0.6, 0.8, 0.0) * (8.0 / (0.4 * G)) + v(0.0, 0.0, 0.2), 1e-4);
        assert!(run.world.is_at_rest());
    }
}

#[test]
fn sliding_turns_into_rolling() {
    let run = on_earth(0.5, 0.2)
        .with([floor(), ball(0.03, v(0.0, 0.0, 0.03)).velocity([2.0, 0.0, 0.0])])
        .after(2.0)
        .balanced(1e-9);
    near(run.body(1).velocity(), v(10.0 / 7.0, 0.0, 0.0), 1e-9);
    close(run.body(1).position().x, 20.0 / 7.0 + 2.0 / 7.0 * 4.0 / (7.0 * 0.2 * G), 1e-5);
}

#[test]
fn rolling_and_spinning_friction_stop_a_ball() {
    let mut setup = on_earth(0.5, 0.2);
    setup.material = setup.material.with_rolling_friction(6e-4).with_spinning_friction(1e-3);
    let rolling = ball(0.03, v(0.0, 0.0, 0.03)).velocity([0.6, 0.0, 0.0]).angular_velocity([0.0, 20.0, 30.0]);
    let run = setup.with([floor(), rolling]).after(0.5);
    close(run.body(1).angular_velocity().z, 30.0 - 0.5 * 1e-3 * G / (0.4 * 9e-4), 1e-6);
    let run = run.after(5.0).balanced(1e-7);
    close(run.body(1).position().x, 0.18 / (5.0 / 7.0 * G * 0.02), 1e-4);
    assert!(run.world.is_at_rest());
}

#[test]
fn kanes_rod_gains_no_energy() {
    // With Newton's restitution and friction solved together, this impact gains 16.5%.
    let lean = turn(Vec3::y(), std::f64::consts::FRAC_PI_4);
    for along in [0.6, -0.6] {
        let rod = block([1e-3, 1e-3, 2.0], v(0.0, 0.0, 0.72)).orientation(lean).velocity([along, 0.0, -1.0]);
        let run = in_space(1.0, 0.5).with([floor(), rod]).after(0.1).balanced(1e-9);
        assert!(!run.impacts.is_empty() && run.rise < 1e-10);
    }
}

#[test]
fn rough_elastic_boxes_only_ever_lose_energy() {
    let run = in_space(1.0, 1.0).with(tumblers(&mut Random::new(5), 2, 1.6)).after(10.0).balanced(1e-5);
    assert!(run.rise < 1e-5 && run.world.energy().current < 0.3 * run.world.energy().initial);
}

#[test]
fn a_pair_rule_beats_the_geometric_mean() {
    let mut world = World::builder().pair("ice", "felt", PairRule::default().with_friction(0.01)).build().unwrap();
    let mut add = |name: &str, restitution| {
        world.add(floor().name(name).material(Material::default().named(name).with_restitution(restitution)))
    };
    let (felt, ice) = (add("felt", 0.16).unwrap(), add("ice", 1.0).unwrap());
    let surface = world.surface(felt, ice).unwrap();
    assert_eq!((surface.restitution, surface.friction, surface.static_friction), (0.4, 0.01, 0.01));
}

/// The scene is its own mirror image in the plane of the throw, however the can is turned about its axis.
#[test]
fn a_can_that_lands_flat_and_tips_keeps_its_heading() {
    for (restitution, angle) in [(0.0, 0.2), (0.0, 0.45), (0.4, 0.2), (1.0, 0.7)] {
        let can = Body::new(Shape::cylinder(0.5, 1.0)).position([0.0, 0.0, 0.6]).orientation(turn(Vec3::z(), angle));
        let run = in_space(restitution, 1.2).with([floor(), can.velocity([16.0, 0.0, -8.0])]).after(1.0 / 60.0);
        let (velocity, turning) = (run.body(1).velocity(), run.body(1).angular_velocity());
        assert!(turning.y > 1.0, "{turning}");
        // Eight halvings of the 60° between two feet leave 0.004 rad.
        near(v(turning.x, velocity.y, turning.z), Vec3::zeros(), 4e-3 * turning.y);
    }
}

/// Friction's moment about the centre is μ N h / 2, and the rim's is at most N r. So this can tips only above μ = 1.
#[test]
fn a_sliding_can_tips_on_its_true_rim_however_it_is_turned() {
    for angle in [0.0, 0.2, 0.52] {
        let slide = |friction: f64| {
            let can =
                Body::new(Shape::cylinder(0.5, 1.0)).position([0.0, 0.0, 0.5]).orientation(turn(Vec3::z(), angle));
            on_earth(0.0, friction).with([floor(), can.velocity([4.0, 0.0, 0.0])]).after(0.25)
        };
        let upright = slide(0.98);
        near(upright.body(1).velocity(), v(4.0 - 0.98 * G * 0.25, 0.0, 0.0), 1e-6);
        near(upright.body(1).angular_velocity(), Vec3::zeros(), 1e-6);
        let tipped = slide(1.05);
        let (velocity, turning) = (tipped.body(1).velocity(), tipped.body(1).angular_velocity());
        assert!(turning.y > 0.1, "{turning}");
        near(v(turning.x, velocity.y, turning.z), Vec3::zeros(), 1e-6);
    }
}

/// Friction is at most μ N however the pressure lies.
#[test]
fn a_lopsided_block_slides_just_past_the_angle_of_friction() {
    for (excess, yaw) in [(1e-4, 0.3), (1e-3, 0.8), (3e-3, 0.8)] {
        let block = block([0.3, 0.2, 0.1], v(0.0, 0.0, 0.05)).center_of_mass([0.0, 0.05, 0.0]);
        let mut run = on_earth(0.3, 0.4).with([block.orientation(turn(Vec3::z(), yaw)), floor()]);
        run.world.set_gravity([0.4 * (1.0 + excess) * G, 0.0, -G]).unwrap();
        close(run.after(1.0).body(0).velocity().x / (0.4 * excess * G), 1.0, 1e-2);
    }
}

#[test]
fn rolling_friction_changes_nothing_for_a_face_that_stays_flat() {
    let slide = |rolling: f64| {
        let mut setup = on_earth(0.0, 0.3);
        setup.material = setup.material.with_rolling_friction(rolling);
        let slab =
            block([0.4, 0.2, 0.1], v(0.0, 0.0, 0.05)).velocity([1.5, 0.5, 0.0]).angular_velocity([0.0, 0.0, 9.0]);
        setup.with([slab, floor()]).after(1.0)
    };
    let (plain, rough) = (slide(0.0), slide(0.004));
    near(rough.body(0).position(), plain.body(0).position(), 1e-6);
    assert_eq!(rough.world.fallbacks(), 0);
}
