//! `ray`, `drop` and `contacts`, and the files that shapes are read from.

use super::*;

/// A crate sunk 0.1 m into a floor, and a ball high above the crate's middle.
fn yard() -> Sandbox {
    Sandbox::with(&json!({ "bodies": [
        { "name": "floor", "shape": { "type": "plane" } },
        { "name": "crate", "shape": { "type": "box", "size": [2, 2, 2] }, "position": [-3, 0, 0.9] },
        { "name": "ball", "shape": { "type": "sphere", "radius": 0.5 }, "position": [-3, 0, 7] },
    ] }))
}

fn vector(value: &Value) -> [f64; 3] {
    serde_json::from_value(value.clone()).unwrap()
}

#[test]
fn a_ray_names_what_it_hits() {
    let ray = |flags: &str| yard().carom(&format!("ray scene.json {flags}"));
    let hit = json!({ "body": "crate", "distance": 6.0, "point": [-4.0, 0.0, 1.0], "normal": [-1.0, 0.0, 0.0] });
    assert_eq!(ray("--from -10,0,1 --direction 5,0,0 --json").json(), json!({ "hit": hit }));
    assert_eq!(ray("--from -10,0,1 --direction -1,0,0 --json").json(), json!({ "hit": null }));
    assert!(ray("--from [-3,0,9] --direction 0,0,-1").ok().starts_with("The ray hits ball.\n  distance  1.5 m"));
    ray("--from 0,0,1 --direction 0,0,0").fails(2, "--direction must not be");
    ray("--from 0,nan,1 --direction 0,0,1").fails(2, "three finite numbers");
}

#[test]
fn a_drop_starts_above_everything() {
    let drop = |flags: &str| yard().carom(&format!("drop scene.json {flags}"));
    let hit = &drop("--body crate --json").json()["hit"];
    assert_eq!(hit["body"], "ball");
    assert_near(&[vector(&hit["position"]), vector(&hit["point"])].concat(), &[-3.0, 0.0, 8.5, -3.0, 0.0, 7.5]);
    assert!(drop("--body ball").ok().starts_with("ball lands on crate.\n  position    [-3, 0, 2.4]"));
    drop("--body floor").fails(2, "is a plane");
    drop("--body Ball").fails(2, "no body is named `Ball`; the scene has `floor`, `crate`, `ball`");
}

#[test]
fn a_drop_passes_through_a_sensor_and_what_it_ignores() {
    let gate = Sandbox::with(&json!({ "bodies": [
        { "name": "floor", "shape": { "type": "plane" } },
        { "name": "gate", "shape": { "type": "box", "size": [2, 2, 2] }, "position": [0, 0, 3], "sensor": true },
        { "shape": { "type": "rectangle", "size": [2, 2] }, "position": [0, 0, 1], "groups": ["curtain"] },
        { "name": "ball", "shape": { "type": "sphere", "radius": 0.5 }, "position": [0, 0, 7], "ignores": ["curtain"] },
    ] }));
    assert_eq!(gate.carom("drop scene.json --body ball --json").json()["hit"]["body"], "floor");
}

#[test]
fn contacts_give_each_pair_once() {
    let listed = yard().carom("contacts scene.json --json").json();
    let [pair] = &listed["contacts"].as_array().unwrap()[..] else { panic!("{listed}") };
    assert_eq!([&pair["a"], &pair["b"]], ["floor", "crate"]);
    assert_near(&vector(&pair["normal"]), &[0.0, 0.0, 1.0]);
    let heights = [&pair["point_a"][2], &pair["point_b"][2], &pair["depth"]].map(|value| value.as_f64().unwrap());
    assert_near(&heights, &[0.0, -0.1, 0.1]);
    assert_eq!(Sandbox::with(&bounce()).carom("contacts scene.json").ok(), "No bodies touch.\n");
}

fn ray_down_onto(mut shape: Value, name: &str, contents: &str) -> Finished {
    shape["file"] = json!(name);
    let sandbox = Sandbox::new();
    sandbox.write("site/scene.json", json!({ "bodies": [{ "shape": shape }] }).to_string());
    sandbox.write(&format!("site/{name}"), contents);
    sandbox.carom("ray site/scene.json --from 0.25,0.5,9 --direction 0,0,-1 --json")
}

#[test]
fn files_are_found_beside_the_scene_and_faults_name_them() {
    let (mesh, hull) = (json!({ "type": "mesh", "scale": 2 }), json!({ "type": "hull" }));
    let field = json!({ "type": "heightfield", "cell": [1, 1] });
    let square = "v 0 0 1\nv 1 0 1\nv 1 1 1\nv 0 1 1\n";
    let height = |finished: Finished| finished.json()["hit"]["point"][2].as_f64().unwrap();
    assert_eq!(height(ray_down_onto(mesh.clone(), "a.obj", &format!("{square}f 1 2 3 4"))), 2.0);
    assert_eq!(height(ray_down_onto(field.clone(), "a.csv", "0;0\n2,5;2,5\n")), 1.25);

    for (shape, name, contents, fault) in [
        (&hull, "flat.obj", square, "flat"),
        (&mesh, "index.obj", &format!("{square}f 1 2 5"), "line 5: vertex index 5 is out of range"),
        (&mesh, "line.obj", &format!("{square}f 1 2 2"), "no triangle with any area"),
        (&field, "ragged.csv", "1,2\n3", "line 2: ragged rows"),
        (&field, "row.csv", "1,2", "at least 2 full rows"),
    ] {
        let refused = ray_down_onto(shape.clone(), name, contents);
        assert!(refused.stderr.replacen(name, "", 1).contains(fault), "{}", refused.stderr);
        refused.fails(2, name);
    }
}
