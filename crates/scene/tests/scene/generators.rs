//! Grids, fills and random draws.

use approx::assert_abs_diff_eq;
use carom_geom::Vec3;
use carom_sim::{BodyRef, Motion};

use super::*;

fn positions(scene: &Value) -> Vec<Vec3> {
    world(scene).bodies().map(|body| body.position()).collect()
}

#[test]
fn a_grid_starts_at_the_body_and_follows_the_listed_ones() {
    let body = json!({ "name": "ball", "shape": sphere(0.1), "position": [10, 20, 30], "color": "#102030" });
    let generator = json!({ "body": body, "grid": { "count": [2, 3, 4], "spacing": [1, 2, -3] } });
    let scene = load(&json!({ "bodies": [floor()], "generators": [generator] })).unwrap();
    let world = scene.world_ref();
    assert_eq!(world.bodies().count(), 25);
    assert_eq!(world.find("ball1").unwrap().position(), Vec3::new(11.0, 20.0, 30.0));
    assert_eq!(world.find("ball23").unwrap().position(), Vec3::new(11.0, 24.0, 21.0));
    assert_eq!((scene.color(0), scene.color(24)), (None, Some([16, 32, 48])));
}

#[test]
fn a_fill_is_inside_its_box_and_clear_of_every_earlier_body() {
    let fill = |radius, count| json!({ "body": { "shape": sphere(radius) }, "fill": { "count": count, "min": [0, 0, -1], "max": [2, 2, 2] } });
    let rock = json!({ "shape": sphere(0.7), "position": [1, 1, 1], "motion": "static" });
    let world =
        world(&json!({ "bodies": [floor(), rock], "generators": [fill(0.17, 20), fill(0.06, 900), fill(0.1, 5)] }));
    let balls: Vec<_> = world.bodies().skip(1).map(|body| (body.position(), body.shape().thickness())).collect();
    assert_eq!(balls.len(), 926);
    for (index, (center, radius)) in balls.iter().enumerate() {
        assert!(center.min() >= *radius && center.max() <= 2.0 - radius);
        assert!(balls[..index].iter().all(|(other, size)| (center - other).norm() >= radius + size));
    }
}

#[test]
fn a_fill_packs_rods_closer_than_their_bounding_balls() {
    let rod = json!({ "shape": { "type": "box", "size": [0.8, 0.05, 0.05] } });
    let fill = json!({ "count": 100, "min": [0, 0, 0], "max": [2, 2, 2] });
    let world = world(&json!({ "generators": [{ "body": rod, "fill": fill, "random": { "orientation": true } }] }));
    assert_eq!(world.bodies().filter(|body| body.motion() == Motion::Dynamic).count(), 100);
    assert!(world.overlaps().is_empty());
}

#[test]
fn a_seed_decides_everything() {
    let generator = json!({ "body": { "shape": sphere(0.1) }, "random": { "position": 1 } });
    let scene = |seed| json!({ "seed": seed, "generators": [generator, generator] });
    assert_eq!(positions(&scene(1)), positions(&scene(1)));
    let all = [positions(&scene(0)), positions(&scene(1))].concat();
    assert!((0..4).all(|index| !all[..index].contains(&all[index])));
}

/// Each mean is held to five standard errors.
#[test]
fn draws_have_the_stated_distributions() {
    let drawn = |random| {
        let body = json!({ "shape": sphere(0.1), "velocity": [3, 0, 0] });
        world(
            &json!({ "generators": [{ "body": body, "grid": { "count": [10000, 1, 1], "spacing": 9 }, "random": random }] }),
        )
    };
    let mean = |world: &World, of: fn(BodyRef) -> f64| world.bodies().map(of).sum::<f64>() / 10000.0;
    let gas =
        drawn(json!({ "orientation": true, "position": [0, 3, 0], "velocity": [1, 2, 0], "angular_velocity": 1 }));
    assert_abs_diff_eq!(mean(&gas, |body| body.velocity().x), 3.0, epsilon = 0.05);
    assert_abs_diff_eq!(mean(&gas, |body| body.velocity().y.powf(2.0)), 4.0, epsilon = 0.29);
    assert_abs_diff_eq!(mean(&gas, |body| body.angular_velocity().z.powf(4.0)), 3.0, epsilon = 0.49);
    assert_abs_diff_eq!(mean(&gas, |body| body.position().y.powf(2.0)), 3.0, epsilon = 0.14);
    // The trace of a uniform rotation has mean 0 and variance 1.
    assert_abs_diff_eq!(mean(&gas, |body| 4.0 * body.orientation().w.powf(2.0) - 1.0), 0.0, epsilon = 0.05);
    assert_abs_diff_eq!(mean(&gas, |body| (body.orientation() * Vec3::z()).z.powf(2.0)), 1.0 / 3.0, epsilon = 0.015);
    let burst = drawn(json!({ "speed": 2 }));
    assert_abs_diff_eq!(
        mean(&burst, |body| ((body.velocity() - 3.0 * Vec3::x()).norm() - 2.0).abs()),
        0.0,
        epsilon = 1e-14
    );
    assert_abs_diff_eq!(mean(&burst, |body| body.velocity().z.powf(2.0)), 4.0 / 3.0, epsilon = 0.06);
}

fn radii(world: &World) -> Vec<f64> {
    world.bodies().filter(|body| body.motion() == Motion::Dynamic).map(|body| body.shape().thickness()).collect()
}

/// Each mean is held to five standard errors.
#[test]
fn sizes_follow_a_range_or_a_table() {
    let drawn = |scale, body| {
        let fill = json!({ "count": 4000, "min": [0, 0, 0], "max": [50, 50, 50] });
        world(&json!({ "generators": [{ "body": body, "fill": fill, "random": { "scale": scale } }] }))
    };
    let even = drawn(json!([0.5, 1.5]), json!({ "shape": sphere(1.0) }));
    assert_abs_diff_eq!(radii(&even).iter().sum::<f64>() / 4000.0, 1.0, epsilon = 5.0 / (12.0 * 4000f64).sqrt());
    assert!(radii(&even).iter().all(|radius| (0.5..=1.5).contains(radius)) && even.overlaps().is_empty());
    for body in even.bodies() {
        let volume = 4.0 / 3.0 * std::f64::consts::PI * body.shape().thickness().powf(3.0);
        assert_abs_diff_eq!(body.mass(), 1000.0 * volume, epsilon = 1e-9);
    }
    let table = json!({ "values": [0.25, 9, 2], "weights": [9, 0, 1] });
    let mixed = drawn(table, json!({ "shape": sphere(1.0), "mass": 3, "inertia": [1, 1, 1] }));
    let count = |radius: f64| radii(&mixed).into_iter().filter(|&it| it == radius).count() as f64;
    assert_abs_diff_eq!(count(2.0), 400.0, epsilon = 95.0);
    assert!(count(0.25) + count(2.0) == 4000.0 && mixed.overlaps().is_empty());
    assert!(mixed.bodies().all(|body| body.mass() == 3.0 && body.inertia().m11 == body.shape().thickness().powf(2.0)));
}

#[test]
fn a_fill_stays_inside_a_tilted_tube_that_is_open() {
    let shape = json!({ "type": "cylinder", "radius": 1, "length": 6, "hollow": true, "open": ["top", "bottom"] });
    let orientation = json!({ "axis": [0, 1, 0], "degrees": 40 });
    let tube = json!({ "name": "tube", "shape": shape, "position": [5, 0, 0], "orientation": orientation });
    let beads = json!({ "body": { "shape": sphere(0.1) }, "fill": { "count": 1000, "inside": "tube" } });
    let world = world(&json!({ "bodies": [tube], "generators": [beads] }));
    let pose = world.find("tube").unwrap().pose();
    let local: Vec<_> =
        world.bodies().skip(1).map(|body| pose.inverse_transform_point(&body.position().into())).collect();
    assert!(local.iter().all(|at| at.coords.xy().norm() <= 0.9 + 1e-12 && at.z.abs() <= 2.9 + 1e-12));
    assert_abs_diff_eq!(local.iter().filter(|at| at.z > 0.0).count() as f64, 500.0, epsilon = 80.0);
    assert!(world.overlaps().is_empty());
}

#[test]
fn a_fill_that_finds_no_room_names_the_cause() {
    let cause = |bodies: Value, radius: f64, fill: Value| {
        let generator = json!({ "body": { "shape": sphere(radius) }, "fill": fill });
        load(&json!({ "bodies": bodies, "generators": [generator] })).unwrap_err().to_string()
    };
    let cube = |count: u32, height: f64| json!({ "count": count, "min": [0, 0, -height], "max": [1, 1, 0] });
    let inside = |name: &str| json!({ "count": 1, "inside": name });
    let jar = json!([{ "name": "jar", "shape": { "type": "sphere", "radius": 1, "hollow": true } }]);
    let causes = [
        (cause(json!([]), 0.6, cube(1, 1.0)), "cannot fit a body of 1.2 × 1.2 × 1.2 m into the box, of 1 × 1 × 1 m"),
        (cause(json!([floor()]), 0.1, cube(1, 1.0)), "`floor` is in the way in 100% of the box"),
        (cause(json!([]), 0.1, cube(200, 1.0)), "would take up 84% of the box"),
        (cause(json!([]), 0.02, cube(13_000, 1.0)), "would take up 44% of the box"),
        // It gives up at the end of a batch, before its tries have run out.
        (cause(json!([]), 0.0215, cube(9500, 1.0)), "000 of 9500 bodies"),
        (cause(json!([]), 0.1, cube(120, 1.0)), "a random fill reaches about 30%"),
        (cause(json!([]), 0.1, cube(25, 0.2)), "at 1.0 bodies across is too narrow"),
        (cause(jar.clone(), 1.5, inside("jar")), "into `jar`"),
        (cause(jar, 0.1, inside("jug")), "none is called `jug`"),
        (cause(json!([floor()]), 0.1, inside("floor")), "must name a hollow body"),
    ];
    causes.iter().for_each(|(found, expected)| assert!(found.contains(expected), "{found}"));
}

#[test]
fn a_large_fill_that_is_hopeless_is_refused_after_a_trial() {
    let cube = |edge: f64| json!({ "type": "box", "size": [edge, edge, edge] });
    let cause = |bodies: Value, shape: Value, random: Value, height: f64| {
        let fill = json!({ "count": 1_000_000, "min": [0, 0, 0], "max": [100, 100, height] });
        let generator = json!({ "body": { "shape": shape }, "fill": fill, "random": random });
        load(&json!({ "bodies": bodies, "generators": [generator] })).unwrap_err().to_string()
    };
    let (mixed, floor_at) =
        (json!({ "scale": [0.8, 1.2] }), |z: f64| json!([with(floor(), json!({ "position": [0, 0, z] }))]));
    // At random, aligned cubes jam at 43%, and these would take up 51%. The spheres would take up 54%, and 28% of the
    // box but 56% of what the floor leaves. Squares in a plane jam at 56%, and these would cover 58%.
    let causes = [
        (cause(json!([]), cube(0.8), json!({}), 100.0), "a random fill of this shape gets no denser"),
        (cause(json!([]), sphere(0.5), mixed.clone(), 100.0), "a random fill reaches about 30%"),
        (cause(floor_at(50.0), sphere(0.4), mixed.clone(), 100.0), "`floor` is in the way"),
        (cause(floor_at(100.0), sphere(0.01), mixed, 100.0), "`floor` is in the way in 100% of the box"),
        (cause(json!([]), cube(0.076), json!({}), 0.076), "too narrow"),
    ];
    for (found, expected) in causes {
        assert!(found.contains("a trial finds room for only about") && found.contains(expected), "{found}");
    }
}

/// Aligned cubes jam at 43% in space, but at 56% in a single layer.
#[test]
fn a_trial_allows_for_layers_packing_closer() {
    let placed = |shelves: Vec<Value>, edge: f64, max: [f64; 3]| {
        let body = json!({ "shape": { "type": "box", "size": [edge, edge, edge] } });
        let generator = json!({ "body": body, "fill": { "count": 10_000, "min": [0, 0, 0], "max": max } });
        world(&json!({ "bodies": shelves, "generators": [generator] })).moving_bodies().len()
    };
    let shelf = |z: f64| json!({ "shape": { "type": "rectangle", "size": [99, 99] }, "position": [15, 15, 1.25 * z] });
    assert_eq!(placed(vec![], 1.0, [147.0, 147.0, 1.0]), 10_000);
    assert_eq!(placed((1..24).map(f64::from).map(shelf).collect(), 0.994, [30.0; 3]), 10_000);
}

#[test]
fn too_many_streams_are_refused_before_any_body_is_made() {
    let mut generators = vec![json!({ "body": { "shape": sphere(1.0) }, "rate": 1 }); 1002];
    generators[0] = json!({ "body": { "shape": sphere(1.0) }, "fill": { "count": 1, "inside": "nothing" } });
    let error = load(&json!({ "generators": generators })).unwrap_err();
    assert_eq!(error.key(), Some("generators[1001].rate"));
    assert!(error.message().contains("limit of 1000 streams"), "{error}");
}

#[test]
fn bad_streams_and_scales_are_refused_by_key() {
    let faults = [
        (json!({ "start": 1 }), "start"),
        (json!({ "rate": 1, "start": 2, "stop": 1 }), "stop"),
        (json!({ "rate": 1, "body": { "shape": sphere(1.0), "motion": "static" } }), "rate"),
        (json!({ "rate": 1, "fill": { "min": [0, 0, 0], "max": [1, 1, 1] } }), "fill"),
        (json!({ "fill": { "min": [0, 0, 0], "max": [9, 9, 9] } }), "fill"),
        (json!({ "random": { "scale": [2, 1] } }), "random.scale"),
        (json!({ "random": { "scale": 2 } }), "random.scale"),
        (json!({ "random": { "scale": { "values": [1], "weights": [0] } } }), "random.scale"),
        (json!({ "random": { "scale": { "values": [1, 2], "weights": [1] } } }), "random.scale.weights"),
    ];
    for (keys, key) in faults {
        let error =
            load(&json!({ "generators": [with(json!({ "body": { "shape": sphere(1.0) } }), keys)] })).unwrap_err();
        assert_eq!(error.key(), Some(format!("generators[0].{key}").as_str()), "{error}");
    }
}

#[test]
fn a_fill_of_a_periodic_box_crosses_its_faces_and_is_clear_of_images() {
    let rock = json!({ "shape": sphere(1.0), "position": [0, 0, 4], "motion": "static" });
    let beads = json!({ "body": { "shape": sphere(0.2) }, "fill": { "count": 500 } });
    let periodic = json!({ "x": [0, 4], "y": [0, 4], "z": [0, 4] });
    let world = world(&json!({ "periodic": periodic, "bodies": [rock], "generators": [beads] }));
    let balls: Vec<_> = world.bodies().map(|body| (body.position(), body.shape().thickness())).collect();
    for (index, (center, radius)) in balls.iter().enumerate() {
        let distance = |other: &Vec3| (center - other).map(|it| it - 4.0 * (it / 4.0).round()).norm();
        assert!(balls[..index].iter().all(|(other, size)| distance(other) >= radius + size));
    }
    // A tenth of the box is within a radius of two opposite faces, but the rock takes some of that.
    let crossing = balls.iter().filter(|ball| (ball.0.x - 2.0).abs() > 1.8).count();
    assert!((20..80).contains(&crossing), "{crossing}");
}
