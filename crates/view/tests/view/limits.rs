use carom_geom::{Diagonal, Vec3};
use carom_sim::Material;

use super::*;

/// Writes both kinds of file under a limit of 1 MB, and returns what the page says about that.
fn thinned(world: World, steps: u32) -> String {
    let recording = run(Recorder::with_limit(world, Style::default(), 1.0).unwrap(), steps);
    let (mut page, mut model) = (Vec::new(), Vec::new());
    let thinning = recording.write_html(&mut page).unwrap().expect("it does not fit");
    recording.write_glb(&mut model).unwrap();
    assert!(page.len() <= 1_000_000 && model.len() <= 1_500_000, "{} and {} bytes", page.len(), model.len());
    assert!(String::from_utf8(page).unwrap().contains(&thinning));
    thinning
}

#[test]
fn too_many_impacts_are_thinned() {
    let elastic = || Material::default().with_restitution(1.0).with_friction(0.0);
    let walls = [1.0, -1.0].map(|side| Body::new(Shape::plane([-side, 0.0, 0.0])).position([side, 0.0, 0.0]));
    let balls = (0..10)
        .map(|i| Body::new(Shape::sphere(0.5)).position([0.0, 2.0 * f64::from(i), 0.0]).velocity([10.0, 0.0, 0.0]));
    let world = world_of(0.0, 0.025, walls.into_iter().chain(balls).map(|body| body.material(elastic())));
    // Each ball crosses 1 m ten times a second, for 100 s.
    let thinning = thinned(world, 4000);
    assert!(thinning.contains("of 10000 impacts are marked") && thinning.contains("may skip impacts"), "{thinning}");
}

#[test]
fn too_many_bodies_are_thinned() {
    let balls = (0..5000).map(|i| Body::new(Shape::sphere(0.1)).position([f64::from(i % 70), f64::from(i / 70), 1.0]));
    assert!(thinned(world_of(9.81, 0.1, balls.chain([floor()])), 1).contains("of 5001 bodies are shown"));
}

#[test]
fn too_many_triangles_are_thinned() {
    let heights = (0..201 * 201).map(|i| f64::from(i % 7)).collect();
    let terrain = Body::new(Shape::heightfield(heights, 201, [1.0, 1.0], Diagonal::Falling).unwrap());
    assert!(thinned(world_of(9.81, 0.1, [terrain]), 0).contains("of their 80000 triangles"));
}

#[test]
fn free_flight_needs_no_thinning_however_many_steps_it_takes() {
    let balls = (0..100)
        .map(|i| Body::new(Shape::sphere(0.1)).position(Vec3::x() * f64::from(i)).angular_velocity([0.0, 9.0, 0.0]));
    let recording = run(Recorder::with_limit(world_of(9.81, 0.01, balls), Style::default(), 1.0).unwrap(), 500);
    assert_eq!(recording.thinning(), None);
}
