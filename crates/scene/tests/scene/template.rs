//! Setting keys of a scene by their paths.

use carom_scene::Template;

use super::*;

fn template() -> Template {
    let die = json!({ "body": { "name": "die", "shape": sphere(0.1), "position": [3, 0, 1] } });
    Template::from_json(&format!("{:#}", with(bounce(), json!({ "generators": [die], "materials": { "clay": {} } }))))
        .unwrap()
}

#[test]
fn keys_are_replaced_or_added() {
    let values = [
        ("gravity[2]", "-1"),
        ("bodies.ball.position", "[1,\n2, 3]"),
        ("bodies.1.position.y", "7"),
        ("materials.clay.friction", "0.25"),
        ("bodies.ball.material", "clay"),
        ("generators.die.body.material.friction", "0.125"),
    ];
    let world = template().with(values).unwrap().into_world();
    let (ball, die) = (world.find("ball").unwrap(), world.find("die").unwrap());
    assert_eq!((world.gravity().z, ball.position()), (-1.0, [1.0, 7.0, 3.0].into()));
    assert_eq!((ball.material().friction, die.material().friction), (0.25, 0.125));
}

#[test]
fn a_bad_key_or_value_is_refused() {
    for (key, value, words) in [
        ("bodies.bal.mass", "1", "did you mean `ball`?"),
        ("bodies.ball.mas", "1", "did you mean `mass`?"),
        ("bodies.ball.mass", "-1", "positive"),
        ("bodies.ball.mass", "1, \"name\": \"x\"", "found string"),
        ("bodies.ball.center_of_mass.x", "1", "the whole of it"),
        ("gravity[3]", "1", "only 3 entries"),
        ("dt.x", "1", "no `x`"),
    ] {
        let error = template().with([(key, value)]).unwrap_err();
        assert!(error.message().contains(words), "{error}");
    }
}

#[test]
fn names_may_be_the_default_ones_or_have_dots() {
    let ball = |x: f64| json!({ "shape": sphere(0.1), "position": [x, 0, 0], "material": "Al 6061.T6" });
    let bodies = [ball(0.0), with(ball(1.0), json!({ "name": "m1" })), with(ball(2.0), json!({ "name": "m1.5" }))];
    let rail = json!({ "type": "slider", "bodies": ["body0"], "axis": [1, 0, 0] });
    let scene = json!({ "materials": { "Al 6061.T6": {} }, "bodies": bodies, "joints": [rail] });
    let values = [
        ("bodies.body0.position.z", "0"),
        ("bodies.m1.5.position.y", "7"),
        ("materials.Al 6061.T6.friction", "0.25"),
        ("joints.joint0.motor", r#"{ "speed": 1, "max_effort": 2 }"#),
    ];
    for text in [scene.to_string(), saved_text(&load(&scene).unwrap())] {
        let scene = Template::from_json(&text).unwrap().with(values).unwrap();
        let (world, body) = (scene.world_ref(), scene.world_ref().find("m1.5").unwrap());
        assert_eq!((body.position().y, body.material().friction), (7.0, 0.25));
        assert_eq!((world.find_joint("joint0").unwrap().motor(), scene.warnings()), (Some((1.0, 2.0)), Vec::new()));
    }
}

#[test]
fn setting_a_material_that_no_body_has_gets_a_warning() {
    let warnings = |values: &[_]| template().with(values.iter().copied()).unwrap().warnings();
    let idle = [("materials.caly.friction", "0.1"), ("materials.caly.restitution", "0.1")];
    assert_eq!(warnings(&idle), [carom_scene::Warning::IdleMaterial("caly".into())]);
    for user in ["material", "bodies.ball.material", "generators.die.body.material"] {
        assert_eq!(warnings(&[idle[0], (user, "caly")]), []);
    }
}

#[test]
fn one_entry_of_a_default_vector_can_be_set() {
    let template = Template::from_json(&json!({ "bodies": [{ "shape": sphere(0.1) }] }).to_string()).unwrap();
    let world = template.with([("gravity[0]", "1"), ("bodies.0.velocity.y", "2")]).unwrap().into_world();
    assert_eq!(
        (world.gravity(), world.find("body0").unwrap().velocity()),
        ([1.0, 0.0, -9.81].into(), [0.0, 2.0, 0.0].into())
    );
}
