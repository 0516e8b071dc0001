//! Bodies with corners and rims that slide over ground which is not quite flat, or not of one piece.

use carom_geom::{Diagonal, End};
use carom_tests::meshes;

use crate::kit::*;

/// Each is 0.1 high.
fn sliders() -> [Shape; 4] {
    let cube = meshes::solid(meshes::skin(&[[0, 0, 0], [1, 0, 0], [-1, 0, 0]], 0.1));
    [Shape::cuboid([0.3, 0.2, 0.1]), Shape::cylinder(0.15, 0.1), Shape::cone(0.15, 0.1, 0.1), cube]
}

#[test]
fn a_slight_rise_in_a_mesh_is_no_kerb() {
    for (shape, rise) in sliders().into_iter().flat_map(|it| [1e-6, 0.01].map(|rise| (it.clone(), rise))) {
        let corners = [-1.0, 0.0, 4.0].into_iter().flat_map(|x: f64| [-1.0, 1.0].map(|y| v(x, y, rise * x.max(0.0))));
        let ground = Shape::mesh(corners.collect(), vec![[0, 2, 3], [0, 3, 1], [2, 4, 5], [2, 5, 3]]).unwrap();
        let body = Body::new(shape).motion(Motion::Dynamic).position([-0.4, 0.1, 0.05]).velocity([2.0, 0.0, 0.0]);
        let run = on_earth(0.3, 0.1).with([body, Body::new(ground)]).after(1.0);
        // The rise takes less than g sin θ t² / 2 of the travel, and its two blows less than θ of the speed.
        close(run.body(0).position().x, 1.6 - 0.05 * G, 7.0 * rise + 1e-4);
    }
}

#[test]
fn gentle_terrain_pushes_only_along_its_own_normals() {
    let mut random = Random::new(3);
    for shape in sliders() {
        // No facet is more than 1.7° off the slope.
        let heights = (0..100).map(|it| -0.5 * f64::from(it % 20) * 0.35 + random.between(-0.005, 0.005));
        let ground = Shape::heightfield(heights.collect(), 20, [0.5; 2], Diagonal::Alternating).unwrap();
        let lying = turn(Vec3::y(), 0.35f64.atan());
        let body = Body::new(shape).motion(Motion::Dynamic).position([0.5, 1.1, -0.11]).orientation(lying);
        let run = on_earth(0.3, 0.15).with([Body::new(ground), body]).after(2.0);
        assert!(run.impacts.len() > 10);
        run.impacts.iter().for_each(|impact| near(impact.normal, lying * Vec3::z(), 0.05));
        let on_a_plane = 2.0 * G * (0.35 - 0.15) / (1.0 + 0.35 * 0.35);
        close(run.body(1).position().x - 0.5, on_a_plane, 0.1 * on_a_plane);
    }
}

#[test]
fn a_body_slides_from_one_loose_block_on_to_the_next() {
    // The long row is too much for events.
    for (count, length) in [(2, 0.6), (12, 0.1)] {
        for shape in [Shape::cuboid([0.08, 0.08, 0.04]), Shape::cylinder(0.04, 0.04)] {
            let row = (0..count).map(|it| block([length, 0.3, 0.05], v((f64::from(it) + 0.5) * length, 0.0, 0.025)));
            let slider = Body::new(shape).mass(0.1).position([0.25, 0.0, 0.07]).velocity([1.5, 0.0, 0.0]);
            let run = on_earth(0.5, 0.2).with([slider, floor()].into_iter().chain(row)).after(0.5);
            near(run.body(0).position(), v(1.0 - 0.2 * G / 8.0, 0.0, 0.07), 1e-3);
        }
    }
}

#[test]
fn a_box_topples_and_a_can_rocks_on_a_flat_mesh_as_on_a_plane() {
    let corners = [v(-1.0, -1.0, 0.0), v(1.0, -1.0, 0.0), v(1.0, 1.0, 0.0), v(-1.0, 1.0, 0.0)];
    let mesh = Body::new(Shape::mesh(corners.into(), vec![[0, 1, 2], [0, 2, 3]]).unwrap());
    for (shape, angle) in [(Shape::cuboid([0.1, 0.04, 0.17]), 0.7f64), (Shape::cylinder(0.05, 0.17), 0.45)] {
        // It stands on the line x = 0.0004, beside the seam.
        let lean = turn(Vec3::y(), angle);
        let body = Body::new(shape).position(v(0.0004, 0.0, 0.0) - lean * v(0.05, 0.0, -0.085)).orientation(lean);
        let [plain, seamed] = [floor(), mesh.clone()].map(|it| on_earth(0.5, 0.5).with([body.clone(), it]).after(0.4));
        near(seamed.body(0).position(), plain.body(0).position(), 1e-6);
        close(seamed.body(0).position().y, 0.0, 1e-6);
    }
}

/// Where a body that sets out at `speed` along x is after `time`, on each of two grounds.
fn ends_on(grounds: [Vec<Body>; 2], body: &Body, speed: f64, time: f64) -> [Vec3; 2] {
    let body = body.clone().motion(Motion::Dynamic).velocity([speed, 0.0, 0.0]);
    grounds.map(|it| on_earth(0.3, 0.1).with([body.clone()].into_iter().chain(it)).after(time).body(0).position())
}

fn hollow(solid: Shape, open: &[End], at: Vec3) -> Body {
    Body::new(solid.hollow(open).unwrap()).position(at)
}

#[test]
fn the_joint_of_two_pipes_is_no_kerb() {
    let lying = turn(Vec3::y(), std::f64::consts::FRAC_PI_2);
    let pipe = |x: f64| hollow(Shape::cylinder(0.05, 0.5), &[End::Bottom, End::Top], v(x, 0.0, 0.0)).orientation(lying);
    // The box lies on two edges, whose normals lean by asin 0.6.
    for (shape, height, grip) in
        [(Shape::cuboid([0.04, 0.06, 0.1]), -0.02, 1.25), (Shape::cylinder(0.03, 0.1), -0.02, 1.0)]
    {
        let body = Body::new(shape).position([0.0, 0.0, height]).orientation(lying).velocity([1.5, 0.0, 0.0]);
        let run = on_earth(0.3, 0.1).with([body, pipe(0.0), pipe(0.5)]).after(0.4);
        near(run.body(0).position(), v(0.6 - 0.1 * grip * G * 0.08, 0.0, height), 1e-6);
    }
}

#[test]
fn the_side_of_a_dish_and_the_foot_of_a_cone_are_the_slopes_that_they_would_be_through_a_floor() {
    for shape in sliders() {
        let body = Body::new(shape).position([0.5, 0.1, 0.05]).orientation(turn(Vec3::z(), 0.3));
        let dish = hollow(Shape::cone(1.0, 1.0, 3.0), &[End::Top], v(0.0, 0.0, 0.5));
        let sunk = hollow(Shape::cone(0.2, 1.4, 3.0), &[End::Top], v(0.0, 0.0, 0.3));
        let [capped, plain] = ends_on([vec![dish], vec![sunk, floor()]], &body, 2.5, 0.5);
        near(capped, plain, 1e-3);

        let standing = hollow(Shape::cone(1.1, 0.5, 0.1), &[End::Bottom], v(2.1, 0.0, 0.25));
        let sunk = Body::new(Shape::cone(2.1, 1.0, 0.1)).motion(Motion::Static).position([2.1, 0.0, 0.0]);
        let [on_rim, plain] = ends_on([vec![standing, floor()], vec![sunk, floor()]], &body, 2.5, 0.3);
        near(on_rim, plain, 1e-3);
    }
}
