//! Each kind of expectation can pass and can fail.

use carom_scene::Verdict;

use super::*;

fn verdict(entry: &Value) -> Verdict {
    load(&with(bounce(), json!({ "expect": [entry] }))).unwrap().check()
}

#[test]
fn each_key_tells_right_from_wrong() {
    let ball = json!({ "body": "ball" });
    let early = json!({ "body": "ball", "time": 0.3 });
    for (about, key, right, wrong) in [
        (&ball, "position", json!([0, 0, 0.9]), json!([0, 0, 0.90001])),
        (&early, "velocity", json!([0, 0, -3]), json!([0, 0, 0])),
        (&ball, "angular_velocity", json!([0, 0, 0]), json!([0, 1, 0])),
        (&ball, "orientation", json!({ "w": -1 }), json!({ "axis": [1, 0, 0], "degrees": 1 })),
        (&ball, "x", json!(0), json!(0.9)),
        (&ball, "y", json!({ "max": 0 }), json!({ "min": 0.1 })),
        (&json!({ "body": "ball", "time": 0 }), "z", json!(1.35), json!(0.9)),
        (&early, "speed", json!({ "min": 2.9, "max": 3.1 }), json!({ "max": 2.9 })),
        (&ball, "at_rest", json!(false), json!(true)),
        (&json!({}), "at_rest", json!(false), json!(true)),
        (&early, "impacts", json!(0), json!(1)),
        (&json!({ "body": "ball", "with": "floor" }), "impacts", json!(1), json!(0)),
        (&json!({ "within": 5 }), "impacts", json!(1), json!(2)),
        (&json!({}), "fallbacks", json!(0), json!({ "min": 1 })),
        (&json!({}), "energy", json!({ "impact_loss": 9 }), json!({ "impact_loss": 9.001 })),
        (&json!({}), "energy", json!({ "final": 18 }), json!({ "initial": 18 })),
    ] {
        let passing = verdict(&with(about.clone(), json!({ key: right })));
        assert!(passing.passed() && passing.met == 1, "{key}: {passing:?}");
        let failing = verdict(&with(about.clone(), json!({ key: wrong })));
        assert!(!failing.passed() && failing.misses[0].key.starts_with(&format!("expect[0].{key}")), "{failing:?}");
    }
}

#[test]
fn a_miss_says_when_which_body_and_by_how_much() {
    let miss = verdict(&json!({ "time": 0.2, "body": "ball", "z": 1, "within": 0.01 })).misses.remove(0);
    assert!(
        miss.to_string().starts_with("expect[0].z of `ball` at 0.2 s: expected 1 within 0.01, found 1.1"),
        "{miss}"
    );
    assert!((miss.off_by.unwrap() - 0.15).abs() < 1e-12);
}

#[test]
fn an_expectation_that_the_run_never_reaches_is_a_miss() {
    let mut scene = load(&with(bounce(), json!({ "expect": [{ "time": 0.8, "impacts": 1 }] }))).unwrap();
    scene.set_timing(None, Some(0.6)).unwrap();
    assert!(!scene.check().passed());
}

/// The ball of `bounce` on a rail that ends where the floor was, under a gravity that also presses it sideways.
fn on_a_rail(entry: Value) -> Result<Scene, SceneError> {
    let rail = json!({ "name": "rail", "type": "slider", "bodies": ["ball"], "axis": [0, 0, 1], "limits": [-1.25, 1], "restitution": 0.8 });
    let ball = json!({ "name": "ball", "shape": sphere(0.1), "mass": 2 });
    load(&with(bounce(), json!({ "gravity": [3, 4, -10], "bodies": [ball], "joints": [rail], "expect": [entry] })))
}

#[test]
fn each_key_of_a_joint_tells_right_from_wrong() {
    for (key, right, wrong) in [
        ("position", json!(-0.9), json!(0.9)),
        ("position", json!({ "max": 0 }), json!({ "min": 0 })),
        ("speed", json!(3), json!(-3)),
        ("force", json!([-6, -8, 0]), json!([6, 8, 0])),
        ("force", json!(10), json!({ "max": 9 })),
        ("torque", json!({ "max": 1e-9 }), json!([0, 0, 1])),
        ("broken", json!(false), json!(true)),
        ("impacts", json!(1), json!(0)),
    ] {
        let verdict = |value| on_a_rail(json!({ "joint": "rail", "time": 0.6, key: value })).unwrap().check();
        let (passing, failing) = (verdict(right), verdict(wrong));
        assert!(passing.passed() && passing.met == 1, "{key}: {passing:?}");
        assert!(failing.misses[0].to_string().starts_with(&format!("expect[0].{key} of `rail`")), "{failing:?}");
    }
}

#[test]
fn keys_of_bodies_and_of_joints_do_not_mix() {
    for (entry, key, cause) in [
        (json!({ "joint": "rails", "speed": 0 }), "expect[0].joint", "did you mean `rail`"),
        (json!({ "joint": "rail" }), "expect[0]", "expects nothing"),
        (json!({ "joint": "rail", "position": [0, 0, 0] }), "expect[0].position", "one number"),
        (json!({ "joint": "rail", "z": 0 }), "expect[0].z", "cannot go with `joint`"),
        (json!({ "body": "ball", "position": 0 }), "expect[0].position", "a list of 3"),
        (json!({ "body": "ball", "force": 0 }), "expect[0].force", "needs a `joint`"),
    ] {
        let error = on_a_rail(entry).unwrap_err();
        assert!(error.key() == Some(key) && error.message().contains(cause), "{error}");
    }
}

#[test]
fn an_expectation_may_name_a_copy_that_is_still_to_come() {
    let drop = json!({ "name": "drop", "shape": { "type": "sphere", "radius": 0.01 }, "velocity": [1, 0, 0] });
    let scene = json!({
        "gravity": [0, 0, 0], "dt": 0.1, "duration": 0.5, "generators": [{ "body": drop, "rate": 10 }],
        "expect": [{ "body": "drop3", "x": 0.2, "impacts": 0 }, { "body": "drop3", "time": 0.2, "impacts": 0 }],
    });
    let verdict = load(&scene).unwrap().check();
    assert_eq!((verdict.met, verdict.misses.len()), (2, 1));
    assert_eq!(verdict.misses[0].actual, "that `drop3` had not entered");
}
