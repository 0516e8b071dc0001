//! Flat, round bases that tip, overhang and cross seams.

use crate::kit::*;

/// From tan α = r / h on, it turns about its rim by (k² + l²) θ″ = g l sin(θ − α).
#[test]
fn a_can_on_a_tilting_table_tips_in_its_plane_of_symmetry() {
    let (radius, half, rate) = (0.033f64, 0.06f64, 0.1);
    let table = floor().motion(Motion::Kinematic).angular_velocity([0.0, rate, 0.0]);
    let run =
        on_earth(0.5, 0.7).with([Body::new(Shape::cylinder(radius, 2.0 * half)).position([0.0, 0.0, half]), table]);
    let run = run.after(5.4);
    let (arm, lean) = (radius.hypot(half), (radius / half).atan());
    let inertia = radius * radius / 4.0 + half * half / 3.0 + arm * arm;
    // The rim's own centripetal acceleration, towards the table's axis, adds to gravity.
    let turning = |table: f64, angle: f64| {
        arm * (G * (angle - lean).sin() + rate * rate * radius * (angle - table - lean).cos()) / inertia
    };
    let start = lean - (rate * rate * radius * lean.cos() / G).asin();
    let rates = |[table, angle, speed]: [f64; 3]| [rate, speed, turning(table, angle)];
    let [.., speed] = integrate(rates, [start, start, rate], 5.4 - start / rate, 2000);
    near(run.body(0).angular_velocity(), v(0.0, speed, 0.0), 1e-4);
    assert_eq!(run.world.fallbacks(), 0);
}

/// With its centre s past the edge and h above it, the edge pushes by k² θ″ / s, and h stays the same.
#[test]
fn a_puck_tips_off_a_smooth_table_about_its_edge() {
    let (radius, half, speed) = (0.04, 0.01, 1.0);
    let table = fixed(Shape::cuboid([1.0; 3]), v(-0.5, 0.0, -0.5));
    let puck = Body::new(Shape::cylinder(radius, 2.0 * half)).position([-0.1, 0.0, half]).velocity([speed, 0.0, 0.0]);
    let run = on_earth(0.3, 0.0).dt(0.065).with([puck, table]).after(0.13);
    let gyration = radius * radius / 4.0 + half * half / 3.0;
    let rates = |[past, sliding, angle, spin]: [f64; 4]| {
        let turning = past * (G * angle.cos() - 2.0 * sliding * spin - half * spin * spin) / (gyration + past * past);
        [sliding, G * angle.sin() + past * spin * spin - half * turning, spin, turning]
    };
    let [.., spin] = integrate(rates, [0.0, speed, 0.0, 0.0], 0.03, 2000);
    near(run.body(0).angular_velocity(), v(0.0, spin, 0.0), 1e-4);
    assert_eq!(run.world.fallbacks(), 0);
}

#[test]
fn a_puck_slides_over_the_corner_where_four_tiles_meet() {
    let tiles =
        [-0.5, 0.5].into_iter().flat_map(|x| [-0.5, 0.5].map(|y| fixed(Shape::cuboid([1.0; 3]), v(x, y, -0.5))));
    let puck = Body::new(Shape::cylinder(0.04, 0.02)).position([-0.2, 0.02, 0.01]).velocity([2.0, 0.0, 0.0]);
    let run = on_earth(0.5, 0.2).with([puck].into_iter().chain(tiles)).after(0.25);
    near(run.body(0).position(), v(0.3 - 0.1 * G / 16.0, 0.02, 0.01), 1e-6);
    assert_eq!(run.world.fallbacks(), 0);
}

#[test]
fn a_slug_slides_down_a_pipe_that_fits_it_closely() {
    let along = turn(Vec3::y(), std::f64::consts::FRAC_PI_2 + 0.2);
    let pipe = Shape::cylinder(0.05, 10.0).hollow(&[]).unwrap();
    for clearance in [1e-4, 3e-5, 1e-6] {
        let start = along * v(clearance, 0.0, 0.0);
        let slug = Body::new(Shape::cylinder(0.05 - clearance, 0.1)).position(start).orientation(along);
        let run = on_earth(0.5, 0.1).with([slug, fixed(pipe.clone(), Vec3::zeros()).orientation(along)]).after(1.0);
        near(run.body(0).position(), start + along * v(0.0, 0.0, G * (0.2f64.sin() - 0.1 * 0.2f64.cos()) / 2.0), 1e-5);
    }
}

/// It slides as one with a hair of play does.
#[test]
fn a_slug_that_fits_exactly_is_not_wedged() {
    let along = turn(Vec3::y(), std::f64::consts::FRAC_PI_2 + 0.2);
    let [slug, pipe] =
        [Body::new(Shape::cylinder(0.05, 0.1)), fixed(Shape::cylinder(0.05, 10.0).hollow(&[]).unwrap(), Vec3::zeros())];
    let run = on_earth(0.5, 0.1).with([slug.orientation(along), pipe.orientation(along)]).after(1.0);
    close(run.body(0).position().norm(), G * (0.2f64.sin() - 0.1 * 0.2f64.cos()) / 2.0, 1e-3);
}

/// Friction puts the load 0.95 radii from the centre, which only a foot in that very direction bears.
#[test]
fn a_can_that_nearly_tips_slides_straight_over_the_seams_of_a_belt() {
    let tile = |y: f64| (carom_geom::Pose::translation(0.0, y, -0.5), Shape::cuboid([1.0; 3]));
    let belt = fixed(Shape::compound([0.0, 1.0, 2.0].map(tile).into()).unwrap(), Vec3::zeros());
    let can = Body::new(Shape::cylinder(0.1, 0.2)).position([0.3, 0.1, 0.1]).velocity([0.0, 8.0, 0.0]);
    let run = on_earth(0.3, 0.95).dt(0.05).with([can, belt.surface_velocity([-6.0, 0.0, 0.0])]).after(0.25);
    near(run.body(0).position(), v(0.3, 2.1, 0.1) - v(0.6, 0.8, 0.0) * (0.95 * G / 32.0), 1e-9);
}

/// Their rims cross at a slight angle, and those crossings race round them.
#[test]
fn a_coin_slides_on_one_that_is_nearly_the_same() {
    for (aside, radius) in [(5e-5, 0.05), (5e-4, 0.05), (0.0, 0.0505), (0.0, 0.049)] {
        let coin = Body::new(Shape::cylinder(radius, 0.01)).position([0.0, aside, 0.005]).velocity([0.24, 0.0, 0.0]);
        let run = on_earth(0.3, 0.3).with([coin, fixed(Shape::cylinder(0.05, 0.02), v(0.0, 0.0, -0.01))]).after(0.2);
        near(run.body(0).position(), v(0.24 * 0.24 / (0.6 * G), aside, 0.005), 1e-6);
        assert_eq!(run.world.fallbacks(), 0);
    }
}
