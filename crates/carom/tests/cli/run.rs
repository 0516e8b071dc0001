//! `carom run`: its report, its records and resuming.

use super::*;

fn numbers(value: &Value) -> Vec<f64> {
    value.as_array().unwrap().iter().map(|number| number.as_f64().unwrap()).collect()
}

#[test]
fn the_report_has_the_state_and_the_ledger() {
    let sandbox = Sandbox::with(&bounce());
    let report = sandbox.carom("run scene.json --json --check").json();
    assert_eq!([&report["steps"], &report["impacts"], &report["fallbacks"]], [6, 1, 0]);
    let ledger = ["initial", "final", "impact_loss", "friction_loss", "work_in", "numerical"];
    assert_near(&ledger.map(|key| report["energy"][key].as_f64().unwrap()), &[27.0, 18.0, 9.0, 0.0, 0.0, 0.0]);
    let [ball] = &report["bodies"].as_array().unwrap()[..] else { panic!("static bodies are left out") };
    assert_near(&numbers(&ball["position"]), &[0.0, 0.0, 0.9]);
    assert_eq!(
        (&ball["name"], &ball["at_rest"], &report["step_seconds"]),
        (&json!("ball"), &json!(false), &Value::Null)
    );

    let short = sandbox.carom("run scene.json --json --timing --dt 0.1 --duration 0.2").json();
    assert_near(&numbers(&short["momentum"]["linear"]), &[0.0, 0.0, -4.0]);
    assert!(short["steps"] == 2 && short["step_seconds"].is_f64());
    let summary = sandbox.carom("run scene.json").ok();
    assert!(
        summary.contains("0.9 s in 6 steps, with 1 impact") && summary.contains("lost in impacts   9\n"),
        "{summary}"
    );
}

#[test]
fn the_records_follow_the_run() {
    let sandbox = Sandbox::with(&bounce());
    sandbox.carom("run scene.json --trajectory t.csv --events e.jsonl --ledger l.csv --every 2").ok();
    assert!(sandbox.read("t.csv").starts_with("time,body,x,y,z,qw,qx,qy,qz,vx,vy,vz,wx,wy,wz\n"));
    assert_near(&sandbox.numbers("t.csv", "time"), &[0.0, 0.3, 0.6, 0.9]);
    assert_near(&sandbox.numbers("t.csv", "z"), &[1.35, 0.9, 0.45, 0.9]);
    assert_near(&sandbox.numbers("l.csv", "kinetic"), &[0.0, 9.0, 9.0, 0.0]);
    assert_near(&sandbox.numbers("l.csv", "impact_loss"), &[0.0, 0.0, 9.0, 9.0]);
    assert_near(&sandbox.numbers("l.csv", "pz"), &[0.0, -6.0, 6.0, 0.0]);
    let event: Value = serde_json::from_str(&sandbox.read("e.jsonl")).unwrap();
    assert_eq!([&event["a"], &event["b"]], ["floor", "ball"]);
    assert_near(&["time", "approach_speed", "energy_loss"].map(|key| event[key].as_f64().unwrap()), &[0.5, 5.0, 9.0]);
    assert_near(&[numbers(&event["normal"]), numbers(&event["impulse"])].concat(), &[0.0, 0.0, 1.0, 0.0, 0.0, 18.0]);
}

#[test]
fn the_forces_under_a_stack_sum_to_its_weight() {
    let cube =
        json!({ "name": "cube", "shape": { "type": "box", "size": [1, 1, 1] }, "mass": 2, "position": [0, 0, 0.5] });
    let mut scene = bounce();
    scene["bodies"].as_array_mut().unwrap().pop();
    scene["generators"] = json!([{ "body": cube, "grid": { "count": [1, 1, 3], "spacing": 1 } }]);
    let sandbox = Sandbox::with(&scene);
    sandbox.carom("run scene.json --forces f.csv --every 6").ok();
    let rows = sandbox.column("f.csv", "a").into_iter().zip(sandbox.numbers("f.csv", "fz"));
    let load: f64 = rows.filter(|(a, _)| a == "floor").map(|(_, force)| force).sum();
    assert!((load - 60.0).abs() < 1e-4, "{load}");
}

#[test]
fn until_rest_stops_when_the_bouncing_does() {
    let sandbox = Sandbox::with(&bounce());
    let report = sandbox.carom("run scene.json --json --until-rest --duration 100").json();
    assert!((4.4..5.5).contains(&report["time"].as_f64().unwrap()) && report["bodies"][0]["at_rest"] == true);
    sandbox.carom("run scene.json --until-rest").fails(0, "still move");
}

#[test]
fn threads_and_resuming_change_no_byte() {
    let body = json!({ "shape": { "type": "box", "size": [0.2, 0.15, 0.1] } });
    let fill = json!({ "count": 40, "min": [1, 1, 0], "max": [2, 2, 1] });
    let mut scene = bounce();
    scene["generators"] = json!([{ "body": body, "fill": fill, "random": { "orientation": true, "velocity": 1 } }]);
    scene["dt"] = json!(0.02);
    let sandbox = Sandbox::with(&scene);
    let whole = sandbox.carom("run scene.json --json --duration 0.6 --threads 3").ok();
    sandbox.carom("run scene.json --duration 0.2 --save state.json --threads 1").ok();
    fs::remove_file(sandbox.path("scene.json")).unwrap();
    sandbox.carom("run state.json --save state.json").ok();
    assert_eq!(sandbox.carom("run state.json --json --duration 0.2").ok(), whole);
}

#[test]
#[cfg(unix)]
fn ctrl_c_flushes_and_saves_what_is_left_to_do() {
    let sandbox = Sandbox::with(&bounce());
    let line = "run scene.json --json --dt 1 --duration 1e9 --ledger l.csv --save state.json";
    let stdout = interrupt(&sandbox, line, || sandbox.listing().len() == 3).fails(130, "carom run state.json");
    let steps = serde_json::from_str::<Value>(&stdout).unwrap()["steps"].as_u64().unwrap();
    assert_eq!(sandbox.numbers("l.csv", "time").len() as u64, steps + 1);
    assert_eq!(sandbox.carom("info state.json --json").json()["steps"], 1_000_000_000 - steps);
    assert_eq!(sandbox.listing(), ["l.csv", "scene.json", "state.json"]);
}

#[test]
fn a_crush_ends_in_3_with_the_records_so_far() {
    let sandbox = Sandbox::with(&press());
    sandbox.write("state.json", "earlier");
    sandbox.carom("run scene.json --ledger l.csv --save state.json").fails(3, "\"press\" crushes \"ball\"");
    assert_near(&sandbox.numbers("l.csv", "time"), &[0.0, 0.15, 0.3]);
    assert_eq!(sandbox.read("state.json"), "earlier");
}

#[test]
fn bad_input_ends_in_2() {
    let sandbox = Sandbox::with(&bounce());
    sandbox.write("bad.json", "{\"bodies\": [\n{\"shape\": {\"type\": \"sphere\", \"radus\": 1}}]}");
    for (line, words) in [
        ("run bad.json", "bad.json:2:39: bodies[0].shape.radus: unknown key `radus`; did you mean `radius`?"),
        ("run absent.json", "absent.json: cannot read"),
        ("run scene.json --dt -1", "--dt: expected a positive number"),
        ("run scene.json --duration nan", "--duration: expected"),
        ("run scene.json --dt 1e-12 --duration 1e6", "limit"),
        ("run scene.json --threads 0", "--threads"),
        ("run scene.json --every 0", "--every"),
    ] {
        assert_eq!(sandbox.carom(line).fails(2, words), "");
    }
}

#[test]
fn an_overlap_at_the_start_gets_a_warning() {
    let mut scene = bounce();
    scene["bodies"][1]["position"][2] = json!(0.07);
    Sandbox::with(&scene).carom("run scene.json").fails(0, "`floor` and `ball` start out overlapping by 0.03 m");
}
