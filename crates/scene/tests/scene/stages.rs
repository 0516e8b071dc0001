//! Saved states that go on with other values.

use approx::assert_abs_diff_eq;
use carom_geom::Vec3;
use carom_scene::Template;
use carom_scene::sweep::{Cell, Plan, Sweep};
use carom_sim::Motion;

use super::*;

fn finished(mut scene: Scene) -> Template {
    (0..scene.steps()).for_each(|_| scene.world_mut().step().unwrap());
    Template::from_json(&saved_text(&scene)).unwrap()
}

/// A box that has lain on the floor for a second.
fn settled() -> Template {
    let block =
        json!({ "name": "box", "shape": { "type": "box", "size": [1, 1, 1] }, "position": [2, 0, 0.5], "mass": 1 });
    finished(load(&json!({ "gravity": [0, 0, -10], "duration": 1, "bodies": [floor(), block] })).unwrap())
}

#[test]
fn a_sleeping_box_slides_under_new_gravity_and_friction() {
    let world = run(settled().with([("gravity.x", "3"), ("material.friction", "0.1")]).unwrap());
    assert_abs_diff_eq!(world.find("box").unwrap().velocity(), Vec3::x() * 2.0, epsilon = 1e-7);
    assert_abs_diff_eq!(world.energy().work_in, -3.0 * 2.0, epsilon = 1e-12);
    assert_abs_diff_eq!(world.energy().numerical, 0.0, epsilon = 1e-6);
}

#[test]
fn a_stage_that_changes_nothing_goes_on_bit_for_bit() {
    let same = [("gravity", "[0, 0, -10]"), ("material.friction", "0.5"), ("expect", "[]"), ("pairs", "[]")];
    assert_eq!(run(settled().with(same).unwrap()).energy(), run(settled().with([]).unwrap()).energy());
    assert!(settled().with(same).unwrap().world_ref().is_at_rest());
}

#[test]
fn materials_change_as_they_would_have_in_the_scene() {
    let ball = |name: &str, x: f64| json!({ "name": name, "shape": sphere(0.1), "position": [x, 0, 0] });
    let made_of = |name, x, material| with(ball(name, x), json!({ "material": material }));
    let scene = json!({
        "duration": 0.1, "material": { "friction": 0.3 }, "materials": { "ice": { "friction": 0.3 }, "wood": {} },
        "bodies": [ball("plain", 0.0), made_of("own", 1.0, json!({ "friction": 0.3 })), made_of("cube", 2.0, json!("ice")), made_of("log", 3.0, json!("wood"))],
        "generators": [
            { "body": ball("grain", 4.0), "grid": { "count": [2, 1, 1], "spacing": 1 } },
            { "body": made_of("drop", 9.0, json!("wood")), "rate": 5 },
        ],
    });
    let changes = [
        ("material.friction", "0.7"),
        ("materials.ice.restitution", "0.1"),
        ("bodies.plain.material", "ice"),
        ("generators.grain.body.material.rolling_friction", "0.01"),
        ("pairs", r#"[{ "materials": ["ice", "wood"], "friction": 0.05 }]"#),
    ];
    let saved = finished(load(&scene).unwrap());
    // Two stages must come to the same as one.
    let later = Template::from_json(&saved_text(&saved.with(changes[2..].iter().copied()).unwrap())).unwrap();
    let fresh = Template::from_json(&scene.to_string()).unwrap().with(changes.into_iter().chain([("duration", "0.5")]));
    let fresh = run(fresh.unwrap());
    for staged in [saved.with(changes), later.with(changes[..2].iter().copied())] {
        let mut staged = staged.unwrap();
        staged.set_timing(None, Some(0.4)).unwrap();
        let staged = run(staged);
        assert_eq!(staged.bodies().count(), 9);
        staged
            .bodies()
            .zip(fresh.bodies())
            .for_each(|(a, b)| assert_eq!((a.name(), a.material()), (b.name(), b.material())));
        let [cube, log] = ["cube", "log"].map(|name| staged.find(name).unwrap().id());
        assert_eq!(staged.surface(cube, log).unwrap().friction, 0.05);
    }
}

#[test]
fn a_still_floor_starts_to_shake_from_where_it_is() {
    let shake = r#"{ "type": "sinusoid", "frequency": 1.25, "amplitude": [0, 0, 0.1] }"#;
    let first = settled().with([("bodies.floor.script", shake), ("duration", "0.8")]).unwrap();
    assert_eq!(first.world_ref().find("floor").unwrap().motion(), Motion::Kinematic);
    let second = finished(first).with([("bodies.floor.script.amplitude.z", "0.05"), ("duration", "0.2")]).unwrap();
    assert_abs_diff_eq!(run(second.clone()).find("floor").unwrap().position().z, 0.05, epsilon = 1e-12);
    let jump = finished(second).with([("bodies.floor.script.amplitude.z", "0.2")]).unwrap_err();
    assert_eq!(jump.key(), Some("bodies.floor.script"), "{jump}");
}

#[test]
fn a_stream_takes_another_rate_and_seed() {
    let stream = json!({ "body": { "name": "drop", "shape": sphere(0.001) }, "rate": 10, "random": { "position": 1 } });
    let saved = finished(load(&json!({ "duration": 1, "generators": [stream] })).unwrap());
    let count = |key, value| run(saved.with([(key, value)]).unwrap()).bodies().count();
    assert_eq!(
        [count("generators.drop.rate", "30"), count("generators.0.stop", "1.5"), count("seed", "1")],
        [40, 15, 20]
    );
    let place = |seed| run(saved.with([("seed", seed)]).unwrap()).find("drop10").unwrap().position();
    assert!(place("1") == place("1") && place("1") != place("2"));
}

#[test]
fn a_motor_takes_another_speed() {
    let hinge = json!({ "name": "axle", "type": "hinge", "bodies": ["wheel"], "anchor": [0, 0, 0], "axis": [0, 0, 1], "motor": { "speed": 1, "max_effort": 1e4 } });
    let scene = json!({ "duration": 1, "bodies": [{ "name": "wheel", "shape": sphere(0.5) }], "joints": [hinge] });
    let world = run(finished(load(&scene).unwrap()).with([("joints.axle.motor.speed", "-3")]).unwrap());
    assert_abs_diff_eq!(world.find_joint("axle").unwrap().speed(), -3.0, epsilon = 1e-6);
}

#[test]
fn what_cannot_change_in_a_running_world_is_refused_by_name() {
    let keys = [
        "bodies.box.mass",
        "bodies.box.shape.size",
        "bodies.bx.velocity",
        "material.density",
        "bodies",
        "generators.0.rate",
        "gravty",
        "periodic.x",
    ];
    for key in keys {
        let error = settled().with([(key, "1")]).unwrap_err().to_string();
        assert!(error.contains(&format!("cannot set `{key}` on a saved state")), "{error}");
    }
    let key = |key, value| settled().with([(key, value)]).unwrap_err().key().map(str::to_owned).unwrap();
    assert_eq!(key("material.friction", "-1"), "material.friction");
    assert_eq!(key("material", r#"{ "density": 5 }"#), "material");
    assert_eq!(key("bodies.box.material", "glass"), "bodies.box.material");
    assert_eq!(key("bodies.floor.velocity.x", "1"), "bodies.floor.velocity");
}

#[test]
fn a_sweep_starts_every_run_from_the_saved_state() {
    let sweep = Sweep::new(settled(), Plan::default().set("gravity.x", [4, 6, 9])).unwrap();
    let (sweep, column) =
        (Sweep::from_bytes(&sweep.to_bytes()).unwrap(), sweep.columns().iter().position(|it| it == "box.vx").unwrap());
    for (run, expected) in [(0, 0.0), (1, 1.0), (2, 4.0)] {
        let Cell::Number(speed) = sweep.run(run, || false).unwrap().cells[column] else { panic!("no speed") };
        assert_abs_diff_eq!(speed, expected, epsilon = 1e-6);
    }
}

#[test]
fn a_state_of_the_first_release_takes_new_materials() {
    let path = concat!(env!("CARGO_MANIFEST_DIR"), "/tests/fixtures/states/pile.state.json");
    let scene = Template::load(path).unwrap().with([("material.friction", "0.125")]).unwrap();
    assert!(scene.world_ref().bodies().all(|body| body.material().friction == 0.125));
}

#[test]
fn a_move_that_opens_a_joint_gets_a_warning() {
    let rope = json!({ "name": "cord", "type": "rope", "bodies": ["bob"], "anchors": [[0, 0, 1], [0, 0, 0]] });
    let scene = json!({ "duration": 0.1, "bodies": [{ "name": "bob", "shape": sphere(0.1) }], "joints": [rope] });
    let saved = finished(load(&scene).unwrap());
    let warnings = |position| saved.with([("bodies.bob.position", position)]).unwrap().warnings();
    assert_eq!(warnings("[0.7071, 0, 0.2928]"), []);
    assert!(warnings("[3, 0, 1]")[0].to_string().contains("`cord` open by 2.0 m"));
}
