//! Saved states.

use std::path::Path;

use approx::assert_abs_diff_eq;
use carom_geom::Vec3;

use super::*;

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

/// These files stand for those that users have. Each has the report that its own release gave for it.
#[test]
fn released_states_open_whole_and_go_on() {
    for name in ["asleep", "gas", "pile", "shaker", "shapes"] {
        let path = |kind: &str| Path::new("tests/fixtures/states").join(format!("{name}.{kind}.json"));
        let report: serde_json::Value = serde_json::from_slice(&std::fs::read(path("report")).unwrap()).unwrap();
        let mut world = Scene::load(path("state")).unwrap().into_world();
        assert_eq!(
            json!([world.time(), world.steps(), world.impact_count()]),
            json!([report["time"], report["steps"], report["impacts"]])
        );
        for then in report["bodies"].as_array().unwrap() {
            let now = world.find(then["name"].as_str().unwrap()).unwrap();
            assert_eq!(
                json!([now.position(), now.velocity(), now.angular_velocity(), now.is_at_rest()]),
                json!([then["position"], then["velocity"], then["angular_velocity"], then["at_rest"]])
            );
            assert_eq!(
                json!(now.orientation().coords),
                json!(["x", "y", "z", "w"].map(|key| &then["orientation"][key]))
            );
        }
        let before = world.energy();
        assert_abs_diff_eq!(
            before.numerical,
            report["energy"]["numerical"].as_f64().unwrap(),
            epsilon = 1e-12 * before.initial.abs()
        );
        (0..12).for_each(|_| world.step().unwrap());
        assert_abs_diff_eq!(world.energy().numerical, before.numerical, epsilon = 1e-3 * before.initial.abs());
    }
}

#[test]
fn a_saved_state_opens_whole_and_goes_on() {
    let scene = Scene::from_json(&saved_text(&saved_scene())).unwrap();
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
