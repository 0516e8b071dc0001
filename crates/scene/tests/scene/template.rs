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
        ("bodies.ball.velocity.x", "1", "the whole of it"),
        ("gravity[3]", "1", "only 3 entries"),
        ("dt.x", "1", "no `x`"),
    ] {
        let error = template().with([(key, value)]).unwrap_err();
        assert!(error.message().contains(words), "{error}");
    }
}
