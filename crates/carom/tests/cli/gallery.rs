//! Every scene in `scenes/`.

use super::*;

#[test]
fn every_scene_has_expectations_and_meets_them() {
    let output = Command::new(PROGRAM).args(["check", "--json", "scenes"]).current_dir(repository()).output();
    let report = Finished::from(output.unwrap()).json();
    for scene in report["scenes"].as_array().unwrap() {
        assert!(scene["expectations_met"].as_u64().unwrap() > 0, "{} expects nothing", scene["file"]);
    }
}
