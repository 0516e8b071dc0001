//! Periodic boxes and bulk measures in every output.

use std::f64::consts::PI;

use super::*;

/// In a box of 64 m³, `a` strikes `b` across a face at 0.25 s, and `c` leaves through the bottom at 0.4 s.
fn three_balls() -> Value {
    let ball = |name, position: [f64; 3], velocity: [f64; 3]| json!({ "name": name, "shape": { "type": "sphere", "radius": 0.5 }, "mass": 1, "position": position, "velocity": velocity });
    json!({
        "gravity": [0, 0, 0], "dt": 0.5, "duration": 1, "material": { "restitution": 1 },
        "periodic": { "x": [0, 4], "y": [0, 4], "z": [0, 4] },
        "bodies": [
            ball("a", [3.0, 2.0, 2.0], [2.0, 0.0, 0.0]), ball("b", [0.5, 2.0, 2.0], [0.0; 3]), ball("c", [2.0, 0.5, 0.4], [0.0, 0.0, -1.0]),
        ],
    })
}

#[test]
fn the_report_and_the_trajectory_count_crossings() {
    let sandbox = Sandbox::with(&three_balls());
    let report = sandbox.carom("run scene.json --json --trajectory t.csv --body c").json();
    assert_eq!(report["bodies"][2]["image"], json!([0, 0, -1]));
    assert_near(&sandbox.numbers("t.csv", "z"), &[0.4, 3.9, 3.4]);
    assert_eq!(sandbox.column("t.csv", "iz"), ["0", "-1", "-1"]);
    // Twice the kinetic energy along each axis, and 2 N·s across 1 m.
    let stress = floats(report["stress"].as_array().unwrap().iter().flat_map(|row| row.as_array().unwrap()));
    assert_near(&stress, &[4.0 + 2.0, 0.0, 0.0, 0.0, 0.0, 0.0, 0.0, 0.0, 1.0].map(|it| it / 64.0));
    assert_eq!(sandbox.carom("info scene.json --json").json()["periodic"]["y"], json!([0.0, 4.0]));

    let open = Sandbox::with(&bounce()).carom("run scene.json --json").json();
    assert!(open.get("stress").is_none() && open["bodies"][0].get("image").is_none());
}

#[test]
fn measures_are_means_since_the_row_before() {
    let sandbox = Sandbox::with(&three_balls());
    sandbox.carom("run scene.json --measures m.csv").ok();
    assert_near(&sandbox.numbers("m.csv", "sxx"), &[4.0, 8.0, 4.0].map(|it| it / 64.0));
    assert_near(&sandbox.numbers("m.csv", "pressure"), &[5.0, 9.0, 5.0].map(|it| it / 192.0));
    assert_eq!(sandbox.column("m.csv", "impact_rate"), ["", "2.0", "0.0"]);
    // Of the 5 J that are twice the kinetic energy, 5/3 are in the drift.
    assert_near(&sandbox.numbers("m.csv", "temperature"), &[10.0 / 27.0; 3]);
    assert_near(&sandbox.numbers("m.csv", "packing_fraction"), &[PI / 128.0; 3]);

    sandbox.carom("sweep scene.json -o s.csv").ok();
    let row = ["pressure", "temperature", "packing_fraction", "c.iz"].map(|column| sandbox.numbers("s.csv", column)[0]);
    assert_near(&row, &[7.0 / 192.0, 10.0 / 27.0, PI / 128.0, -1.0]);
}

#[test]
fn a_region_chooses_the_sample() {
    let cube = |z| json!({ "shape": { "type": "box", "size": [1, 1, 1] }, "position": [0, 0, z] });
    let top = json!({ "shape": { "type": "sphere", "radius": 1 }, "mass": 5, "position": [9, 0, 9], "angular_velocity": [0, 3, 0] });
    let bodies = json!([{ "shape": { "type": "plane" } }, cube(0.5), cube(1.5), top]);
    let sandbox = Sandbox::with(&json!({ "dt": 0.1, "duration": 0.1, "bodies": bodies }));
    let last = |flags: &str, columns: [&str; 3]| {
        sandbox.carom(&format!("run scene.json --measures m.csv {flags}")).ok();
        columns.map(|column| sandbox.column("m.csv", column).pop().unwrap())
    };
    assert_eq!(last("", ["contacts_per_body", "packing_fraction", "pressure"]), ["1.0", "", ""]);
    assert_near(&sandbox.numbers("m.csv", "rotational_temperature"), &[2.0 * 9.0 / 9.0; 2]);
    let columns = ["bodies", "contacts_per_body", "packing_fraction"];
    assert_eq!(last("--region -1,-1,0:1,1,1", columns), ["1", "2.0", "0.25"]);
    assert_eq!(last("--region 3,3,3:4,4,4", columns), ["0", "", "0.0"]);
    sandbox
        .carom("run scene.json --measures m.csv --region 0,0,0:1,1,0")
        .fails(2, "--region: expected the lowest corner");
}

#[test]
fn a_periodic_box_passes_its_audit_though_it_changes_the_angular_momentum() {
    let mut scene = three_balls();
    scene["bodies"][1]["position"][1] = json!(2.5);
    let all_axes = scene["periodic"].clone();
    for axes in [all_axes, json!({ "x": [0, 4] })] {
        scene["periodic"] = axes;
        let sandbox = Sandbox::with(&scene);
        sandbox.carom("run scene.json --ledger l.csv").ok();
        let turning = sandbox.numbers("l.csv", "lz");
        assert!((turning[2] - turning[0]).abs() > 1.0, "{turning:?}");
        sandbox.carom("check scene.json").ok();
    }
}

#[test]
fn a_copy_that_is_still_to_come_can_be_selected() {
    let drop = json!({ "body": { "name": "drop", "shape": { "type": "sphere", "radius": 0.01 } }, "rate": 10 });
    let sandbox = Sandbox::with(&json!({ "dt": 0.1, "duration": 0.5, "generators": [drop] }));
    sandbox.carom("run scene.json --body drop03 --trajectory t.csv").fails(2, "no body `drop03`");
    sandbox.carom("run scene.json --json --body drop3 --trajectory t.csv").json();
    let rows = sandbox.read("t.csv");
    assert_eq!(rows.lines().skip(1).map(|row| row.contains(",drop3,")).collect::<Vec<_>>(), [true; 2]);
    let late = sandbox.carom("run scene.json --body drop3 --body drop9 --trajectory t.csv");
    assert!(late.stderr.contains("`drop9` never entered") && !late.stderr.contains("drop3"));
}

#[test]
fn a_stream_shows_in_the_summary_in_a_sweep_and_in_info() {
    let ball = json!({ "type": "sphere", "radius": 0.01 });
    let drop = json!({ "body": { "name": "drop", "shape": ball, "material": "sand" }, "rate": 10 });
    let parts = json!({ "type": "compound", "parts": [{ "shape": ball, "material": "rubber" }] });
    let sandbox = Sandbox::with(&json!({
        "gravity": [0, 0, 0], "dt": 0.1, "duration": 0.5, "materials": { "sand": {}, "rubber": {}, "ice": {} },
        "bodies": [{ "shape": parts, "position": [1, 0, 0], "material": "ice" }], "generators": [drop],
    }));
    assert!(sandbox.carom("run scene.json").ok().contains("Copies of drop: 1 entered, and 4 wait for room"));
    sandbox.carom("sweep scene.json --set generators.drop.body.velocity.y=0,1 --body drop3 -o s.csv").ok();
    let columns = ["entered", "waiting", "drop3.impacts"].map(|name| sandbox.column("s.csv", name));
    assert_eq!(columns, [["1", "5"], ["4", "0"], ["", "0"]]);
    let info = sandbox.carom("info scene.json --json").json();
    let pairs: Vec<_> = info["pairs"].as_array().unwrap().iter().map(|pair| &pair["materials"]).collect();
    assert_eq!(json!([pairs, info["streams"][0]["rate"]]), json!([[["rubber", "sand"], ["sand", "sand"]], 10.0]));
}
