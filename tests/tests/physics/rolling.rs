//! Balls that slide and roll on planes, and bodies that travel over triangles.

use carom_geom::Diagonal;

use crate::friction::incline;
use crate::kit::*;

/// A flat square of triangles, 40 m wide, about the origin.
fn tiles(lean: Quat) -> Body {
    let shape = Shape::heightfield(vec![0.0; 81 * 81], 81, [0.5, 0.5], Diagonal::Alternating).unwrap();
    Body::new(shape).position(lean * v(-20.0, -20.0, 0.0)).orientation(lean)
}

#[test]
fn a_ball_slides_and_then_rolls_alike_at_any_step() {
    let (way, slides) = (v(0.6, 0.8, 0.0), 2.0 / 7.0 * 2.0 / (0.2 * G));
    for (dt, index) in [(0.5, 0), (1.0 / 60.0, 1)] {
        let mut bodies = vec![floor()];
        bodies.insert(index, ball(0.03, v(0.0, 0.0, 0.03)).velocity(way * 2.0));
        let run = on_earth(0.5, 0.2).dt(dt).with(bodies).after(2.0).balanced(1e-12);
        let end = way * (20.0 / 7.0 + 2.0 / 7.0 * slides);
        near(run.body(index).position(), end + v(0.0, 0.0, 0.03), 1e-12);
        near(run.body(index).angular_velocity(), Vec3::z().cross(&way) * (10.0 / 7.0 / 0.03), 1e-10);
        close(run.world.energy().friction_loss, 2.0 * 2.0 / 7.0, 1e-12);
        let [contact] = &run.world.contact_forces()[..] else { panic!("not one contact") };
        near(contact.point, end, 1e-12);
        near(contact.force, v(0.0, 0.0, if index == 1 { G } else { -G }), 1e-10);
    }
}

#[test]
fn a_ball_thrown_uphill_slides_and_then_rolls_back() {
    let (slope, (sine, cosine)) = (turn(v(1.0, 2.0, 0.0), 0.3), 0.3f64.sin_cos());
    let (uphill, start) = (slope * v(-2.0, 1.0, 0.0).normalize(), slope * v(0.0, 0.0, 0.1));
    let run = on_earth(0.5, 0.3).with([incline(slope), ball(0.1, start).velocity(uphill * 4.0)]).after(3.0);
    let (braking, slides) = (G * (sine + 0.3 * cosine), 4.0 / (G * (sine + 3.5 * 0.3 * cosine)));
    let (speed, rolls) = (4.0 - braking * slides, 3.0 - slides);
    let distance = (4.0 + speed) / 2.0 * slides + (speed - 5.0 / 14.0 * G * sine * rolls) * rolls;
    near(run.balanced(1e-9).body(1).position(), start + uphill * distance, 1e-7);
}

#[test]
fn a_sliding_ball_strikes_at_its_time() {
    let resting = ball(0.03, v(0.56, 0.0, 0.03));
    let rail = fixed(Shape::cuboid([0.2, 1.0, 0.2]), v(0.63, 0.0, 0.0));
    for target in [resting, rail] {
        let cue = ball(0.03, v(0.0, 0.0, 0.03)).velocity([3.0, 0.0, 0.0]);
        let run = on_earth(0.9, 0.2).with([floor(), cue, target]).after(0.3).balanced(1e-6);
        let speed = (9.0 - 2.0 * 0.2 * G * 0.5).sqrt();
        let first = run.impacts.iter().find(|it| it.b.index() == 2).unwrap();
        close(first.time, (3.0 - speed) / (0.2 * G), 1e-10);
        close(first.approach_speed, speed, 1e-9);
    }
}

#[test]
fn rolling_balls_meet_at_their_time() {
    let rolling = |x: f64, speed: f64| {
        ball(0.05, v(x, 0.0, 0.05)).velocity([speed, 0.0, 0.0]).angular_velocity([0.0, speed / 0.05, 0.0])
    };
    let run = on_earth(0.9, 0.2).with([floor(), rolling(0.0, 1.0), rolling(1.0, -0.3)]).after(1.0);
    close(run.impacts[0].time, 0.9 / 1.3, 1e-10);
}

#[test]
fn a_tumbling_body_meets_triangles_when_it_would_meet_their_plane() {
    let (mut random, lean) = (Random::new(3), turn(v(1.0, 1.0, 0.0), 0.2));
    for shape in [Shape::cuboid([0.3, 0.5, 0.7]), Shape::capsule(0.1, 0.6), Shape::cylinder(0.2, 0.5)] {
        for _ in 0..8 {
            let thrown = Body::new(shape.clone()).position(v(0.1, 0.2, 1.0)).orientation(random.orientation());
            let thrown = thrown.velocity(random.direction() * 2.0).angular_velocity(random.direction() * 20.0);
            let [plane, triangles] =
                [incline(lean), tiles(lean)].map(|ground| on_earth(0.9, 0.0).with([ground, thrown.clone()]).after(2.5));
            (0..2).for_each(|hit| close(triangles.impacts[hit].time, plane.impacts[hit].time, 1e-7));
        }
    }
}

#[test]
fn a_capsule_rolls_down_triangles_as_its_inertia_says() {
    // A cylinder of length 2 r has three fifths of the mass, so I/m r² = 3/5 · 1/2 + 2/5 · 2/5.
    let (slope, lying) = (turn(Vec3::y(), 0.3), turn(Vec3::x(), std::f64::consts::FRAC_PI_2));
    let start = slope * v(0.1, 0.2, 0.2);
    let capsule = Body::new(Shape::capsule(0.2, 0.4)).position(start).orientation(slope * lying);
    let run = on_earth(0.3, 0.8).with([tiles(slope), capsule]).after(3.0).balanced(1e-5);
    close((slope.inverse() * (run.body(1).position() - start)).x, 4.5 * G * 0.3f64.sin() / 1.46, 1e-5);
}

#[test]
fn a_ridge_between_two_triangles_is_one_support() {
    let ridges = Shape::heightfield([0.0, 1.0, 0.0, 1.0, 0.0].repeat(2), 5, [0.5, 1.0], Diagonal::Falling).unwrap();
    let beam = Body::new(Shape::capsule(0.1, 2.0)).position(v(0.9, 0.4, 1.1)).mass(1.0);
    let lying = turn(Vec3::y(), std::f64::consts::FRAC_PI_2);
    let run = on_earth(0.3, 0.5).with([Body::new(ridges), beam.orientation(lying)]).after(0.5);
    let [first, second] = &run.world.contact_forces()[..] else { panic!("not two supports") };
    close(first.force.z, 0.6 * G, 1e-6);
    close(second.force.z, 0.4 * G, 1e-6);
}

/// Rollers that are not quite parallel cannot both roll, so one slips. That drags by at most μ g times the skew.
#[test]
fn a_plank_rolls_on_rollers_that_are_slightly_askew() {
    for (skew, slope, speed) in [(1e-4, 0.0, 0.2), (1e-3, 0.0, 0.2), (3e-3, 0.3, 0.0), (0.01, 0.3, 0.0)] {
        let roller = |x: f64, skew: f64| {
            let lying = turn(Vec3::z(), skew) * turn(Vec3::x(), std::f64::consts::FRAC_PI_2);
            let body = Body::new(Shape::cylinder(0.05, 0.4)).mass(3.0).position([x, 0.0, 0.05]).orientation(lying);
            body.velocity([speed / 2.0, 0.0, 0.0]).angular_velocity([0.0, speed * 10.0, 0.0])
        };
        let plank = block([1.0, 0.3, 0.04], v(0.0, 0.0, 0.12)).mass(12.0).velocity([speed, 0.0, 0.0]);
        let mut run = on_earth(0.3, 0.5).with([plank, roller(-0.2, 0.0), roller(0.2, skew), floor()]);
        run.world.set_gravity([slope, 0.0, -G]).unwrap();
        let expected = speed * 0.5 + slope * 15.0 / 14.25 / 8.0;
        assert!((run.after(0.5).body(0).position().x - expected).abs() < 1e-4 + 0.5 * G * skew / 8.0, "skew {skew}");
    }
}
