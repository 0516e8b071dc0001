//! Saved states.

use std::path::Path;

use approx::assert_abs_diff_eq;
use carom_geom::Vec3;

use super::*;

const FIXTURE: &str = "tests/fixtures/state_v1.json";

/// The bounce, 0.6 s in, among one body of every other kind.
fn saved_scene() -> Scene {
    let corners = json!([[0, 0, 0], [1, 0, 0], [0, 1, 0]]);
    let shapes = [
        json!({ "type": "rectangle", "size": [1, 2] }),
        json!({ "type": "capsule", "radius": 0.2, "length": 1 }),
        json!({ "type": "cylinder", "radius": 0.2, "length": 1 }),
        json!({ "type": "hull", "points": [[0, 0, 0], [1, 0, 0], [0, 1, 0], [0, 0, 1]] }),
        json!({ "type": "compound", "parts": [{ "shape": sphere(0.2), "material": { "density": 5 } }] }),
        json!({ "type": "mesh", "vertices": corners, "triangles": [[0, 1, 2]] }),
        json!({ "type": "heightfield", "cell": [1, 1], "heights": [[0, 0.5], [0.25, 0]] }),
        json!({ "type": "point" }),
        json!({ "type": "segment", "points": [[0, 0, 0], [1, 0, 0]] }),
        json!({ "type": "triangle", "points": corners }),
    ];
    let wave = json!({ "type": "sinusoid", "frequency": 2.5, "amplitude": [0, 0, 0.5] });
    let mut scene = with(bounce(), json!({ "name": "Saved", "description": "Mid-flight.", "duration": 0.3 }));
    scene["camera"] = json!({ "position": [1, 2, 3], "look_at": [0, 0, 0] });
    scene["bodies"][1]["color"] = json!("#d94f30");
    let bodies = scene["bodies"].as_array_mut().unwrap();
    bodies.push(json!({ "name": "shaker", "shape": sphere(0.1), "position": [0, 5, 2], "script": wave }));
    bodies.push(json!({ "name": "crate", "shape": { "type": "box", "size": [1, 1, 1] }, "position": [0, -5, 0.5] }));
    bodies.extend((1..).zip(shapes).map(|(x, shape)| json!({ "shape": shape, "position": [3 * x, 0, 20] })));
    let mut scene = load(&scene).unwrap();
    (0..6).for_each(|_| scene.world_mut().step().unwrap());
    scene
}

/// The fixture stands for the files that users have, so it is written once for each version of the format:
/// `cargo test -p carom-scene -- --ignored write_the_fixture`
#[test]
#[ignore = "overwrites the fixture"]
fn write_the_fixture() {
    std::fs::write(FIXTURE, saved_text(&saved_scene())).unwrap();
}

#[test]
fn a_file_of_version_1_opens_whole_and_goes_on() {
    let scene = Scene::load(Path::new(FIXTURE)).unwrap();
    assert!(scene.is_saved_state());
    assert_eq!((scene.name(), scene.description(), scene.duration()), (Some("Saved"), Some("Mid-flight."), 0.3));
    assert_eq!(scene.camera().unwrap().position, Vec3::new(1.0, 2.0, 3.0));
    assert_eq!([0, 1, 2].map(|index| scene.color(index)), [None, Some([0xd9, 0x4f, 0x30]), None]);
    let cast = |world: &World| -> Vec<_> {
        world.bodies().map(|body| (body.name().to_owned(), body.shape().type_name(), body.motion())).collect()
    };
    assert_eq!(cast(scene.world_ref()), cast(saved_scene().world_ref()));

    let world = run(scene);
    assert_eq!((world.steps(), world.impact_count()), (9, 1));
    for (name, z) in [("ball", 0.9), ("shaker", 2.5), ("crate", 0.5), ("body5", 20.0 - 5.0 * 0.81), ("body4", 20.0)] {
        assert_abs_diff_eq!(world.find(name).unwrap().position().z, z, epsilon = 1e-9);
    }
    assert_abs_diff_eq!(world.energy().impact_loss, 9.0, epsilon = 1e-9);
}

#[test]
fn a_resumed_world_goes_on_bit_for_bit() {
    let mut scenes = [saved_scene(), Scene::from_json(&saved_text(&saved_scene())).unwrap()];
    for scene in &mut scenes {
        (0..20).for_each(|_| scene.world_mut().step().unwrap());
    }
    assert_eq!(saved_text(&scenes[0]), saved_text(&scenes[1]));
}

#[test]
fn a_newer_or_damaged_state_is_refused() {
    let text = saved_text(&saved_scene());
    let newer = Scene::from_json(&text.replacen("\"version\":1", "\"version\":2", 1)).unwrap_err();
    assert!(newer.message().contains("version 2"), "{newer}");
    assert!(Scene::from_json(&text[..text.len() / 2]).unwrap_err().message().contains("cut short"));
}
