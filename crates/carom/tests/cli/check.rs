//! `carom check`.

use super::*;

fn expecting(z: f64) -> String {
    let mut scene = bounce();
    scene["expect"] = json!([{ "body": "ball", "position": [0, 0, z], "within": 1e-6 }]);
    scene.to_string()
}

#[test]
fn a_folder_gets_a_line_a_scene_and_a_diff_for_a_miss() {
    let sandbox = Sandbox::new();
    sandbox.write("all/good.json", expecting(0.9));
    sandbox.write("all/notes.txt", "not a scene");
    sandbox.write("all/carom.schema.json", "not a scene");
    assert_eq!(sandbox.carom("check all").ok().lines().count(), 2);

    sandbox.write("all/deeper/bad.json", expecting(1.0));
    let said = sandbox.carom("check all").fails(1, "1 of 2 scenes failed");
    for words in
        ["FAIL  all", "expect[0].position of `ball` at 0.9 s", "[0, 0, 1] within 1e-6", "off by    0.1\n", "ok    all"]
    {
        assert!(said.contains(words), "{said}");
    }
    let report: Value = serde_json::from_str(&sandbox.carom("check all --json").fails(1, "")).unwrap();
    assert_eq!([&report["passed"], &report["failed"]], [1, 1]);
    assert_near(&[report["scenes"][0]["misses"][0]["off_by"].as_f64().unwrap()], &[0.1]);
}

#[test]
fn one_bad_scene_does_not_stop_the_rest() {
    let sandbox = Sandbox::with(&press());
    sandbox.write("good.json", expecting(0.9));
    sandbox.write("broken.json", "{");
    sandbox.write("empty/notes.txt", "");
    assert!(sandbox.carom("check scene.json good.json").fails(3, "").contains("ok    good.json"));
    assert!(sandbox.carom("check broken.json good.json").fails(2, "broken.json:1:").contains("ok    good.json"));
    sandbox.carom("check empty").fails(2, "no .json files");
}
