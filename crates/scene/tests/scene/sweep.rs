//! Sweeps as a library.

use std::fs;

use carom_scene::Template;
use carom_scene::sweep::{Cell, Plan, Row, Status, Sweep, SweepError};

use super::*;

fn sweep(scene: &Value, plan: Plan) -> Result<Sweep, SweepError> {
    Sweep::new(Template::from_json(&scene.to_string()).unwrap(), plan)
}

fn rows(sweep: &Sweep) -> Vec<Row> {
    (0..sweep.runs()).map(|run| sweep.run(run, || false).unwrap()).collect()
}

fn number(sweep: &Sweep, row: &Row, column: &str) -> f64 {
    let cell = &row.cells[sweep.columns().iter().position(|name| name == column).unwrap()];
    let &Cell::Number(number) = cell else { panic!("{column} is {cell:?}") };
    number
}

#[test]
fn a_body_reports_its_hardest_impact() {
    // The ball lands at 5 m/s and then at 4 m/s, and keeps four fifths of its speed.
    let sweep = sweep(&bounce(), Plan::default().set("duration", [0.4, 1.5]).bodies(["floor", "ball"])).unwrap();
    for (row, expected) in rows(&sweep).iter().zip([[0.0; 2], [2.0 * (5.0 + 4.0), 5.0]]) {
        for body in ["floor", "ball"] {
            let peaks = ["max_impulse", "max_impact_speed"].map(|peak| number(&sweep, row, &format!("{body}.{peak}")));
            approx::assert_abs_diff_eq!(peaks[..], expected[..], epsilon = 1e-9);
        }
    }
}

#[test]
fn a_packed_sweep_needs_no_file_and_gives_the_same_rows() {
    let folder = tempfile::tempdir().unwrap();
    let write = |name: &str, bytes: &[u8]| fs::write(folder.path().join(name), bytes).unwrap();
    let mut scene = bounce();
    scene["bodies"][0]["shape"] = json!({ "type": "mesh", "file": "low.obj" });
    write("scene.json", scene.to_string().as_bytes());
    write("low.obj", b"v -9 -9 0\nv 9 -9 0\nv 0 9 0\nf 1 2 3");
    let model = json!({
        "asset": { "version": "2.0" }, "scenes": [{ "nodes": [0] }], "nodes": [{ "mesh": 0 }],
        "meshes": [{ "primitives": [{ "attributes": { "POSITION": 0 } }] }],
        "accessors": [{ "bufferView": 0, "componentType": 5126, "count": 3, "type": "VEC3" }],
        "bufferViews": [{ "buffer": 0, "byteLength": 36 }], "buffers": [{ "byteLength": 36, "uri": "high.bin" }],
    });
    write("high.gltf", model.to_string().as_bytes());
    let lift =
        |y: f32| write("high.bin", [-9.0, y, 9.0, 9.0, y, 9.0, 0.0, y, -9.0].map(f32::to_le_bytes).as_flattened());
    let files = ["low.obj", "high.gltf", "absent.obj"];
    let shapes = files.map(|file| json!({ "type": "mesh", "file": file }));

    let mut packs = Vec::new();
    for plan in [Plan::default().set("bodies.floor.shape.file", files), Plan::default().set("bodies[0].shape", shapes)]
    {
        let load = || Sweep::new(Template::load(folder.path().join("scene.json")).unwrap(), plan.clone()).unwrap();
        lift(0.5);
        let other = load();
        lift(0.8);
        let here = load();
        assert_ne!(here.fingerprint(), other.fingerprint());
        packs.push((here.to_bytes(), rows(&here)));
    }
    drop(folder);
    for (bytes, expected) in packs {
        let there = Sweep::from_bytes(&bytes).unwrap();
        assert_eq!(rows(&there), expected);
        assert_eq!([0, 1, 2].map(|run| expected[run].status), [Status::Ok, Status::Ok, Status::Invalid]);
        approx::assert_abs_diff_eq!(number(&there, &expected[1], "ball.max_impact_speed"), 3.0, epsilon = 1e-6);
        let older = String::from_utf8(bytes).unwrap().replacen(env!("CARGO_PKG_VERSION"), "0.0.0", 1);
        assert!(matches!(Sweep::from_bytes(older.as_bytes()), Err(SweepError::Foreign)));
    }
}

#[test]
fn a_plan_with_no_runs_is_refused_and_a_run_can_be_stopped() {
    let (first, last) = (2, 1);
    for plan in [Plan::default().set("dt", [0.0; 0]), Plan::default().seeds(first..=last)] {
        assert!(matches!(sweep(&bounce(), plan), Err(SweepError::NoValues(_))));
    }
    let single = sweep(&bounce(), Plan::default()).unwrap();
    assert_eq!((single.run(0, || true), single.run(1, || false)), (None, None));
}

#[test]
fn a_body_that_is_drained_keeps_its_count_of_impacts() {
    let ball = json!({ "name": "ball", "shape": sphere(0.1), "position": [0, 0, 1], "velocity": [4, 0, -2] });
    let drain =
        json!({ "shape": sphere(1.0), "position": [4, 0, 0], "motion": "static", "sensor": true, "removes": true });
    let scene = json!({ "gravity": [0, 0, 0], "duration": 2, "bodies": [floor(), ball, drain] });
    let sweep = Sweep::new(Template::from_json(&scene.to_string()).unwrap(), Plan::default()).unwrap();
    let (cells, columns) = (sweep.run(0, || false).unwrap().cells, sweep.columns());
    let cell = |name: &str| &cells[columns.iter().position(|it| it == name).unwrap()];
    assert_eq!([cell("ball.x"), cell("ball.impacts")], [&Cell::Empty, &Cell::Count(1)]);
}

#[test]
fn the_columns_do_not_depend_on_the_order_of_the_values() {
    let row = json!({ "body": { "name": "q", "shape": sphere(0.1) }, "grid": { "count": [1, 1, 1], "spacing": 1 } });
    let columns = |counts: [u32; 2], bodies: &[&str]| {
        let template = Template::from_json(&json!({ "generators": [row] }).to_string()).unwrap();
        let plan = Plan::default().set("generators.q.grid.count.x", counts).bodies(bodies.iter().copied());
        Sweep::new(template, plan).unwrap().columns()
    };
    for bodies in [&[][..], &["q2"]] {
        assert_eq!(columns([1, 3], bodies), columns([3, 1], bodies));
        assert!(columns([1, 3], bodies).contains(&"q2.z".to_owned()));
    }
}
