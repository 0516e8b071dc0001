//! The same questions, asked of a world.

use carom::{Body, BodyId, Motion, Pose, Ray, Shape, Vec3, World};

/// A floor, a table whose top is at z = 1, and a ball whose top is at z = 4.
fn room() -> (World, [BodyId; 3]) {
    let mut world = World::builder().dt(0.5).gravity([0.0, 0.0, -8.0]).build().unwrap();
    let bodies = [
        Body::new(Shape::plane(Vec3::z())),
        Body::new(Shape::cuboid([2.0; 3])).motion(Motion::Static),
        Body::new(Shape::sphere(0.5)).position([0.0, 0.0, 3.5]),
    ];
    let ids = bodies.map(|body| world.add(body).unwrap());
    (world, ids)
}

#[test]
fn a_ray_meets_the_nearest_body_where_it_is_now() {
    let (mut world, [floor, table, ball]) = room();
    let down = Ray::new([0.0, 0.0, 9.0], -Vec3::z());
    let found = |query: carom::Query| query.cast_ray(&down).map(|(body, hit)| (body, hit.distance));
    assert_eq!(found(world.query()), Some((ball, 5.0)));
    assert_eq!(found(world.query().filter(|body| body.motion() == Motion::Static)), Some((table, 8.0)));
    assert_eq!(world.query().cast_ray(&down.with_max_distance(4.9)), None);
    world.step().unwrap();
    assert_eq!(found(world.query()), Some((ball, 6.0)));
    world.remove(table).unwrap();
    assert_eq!(found(world.query().without(ball)), Some((floor, 9.0)));
}

#[test]
fn shapes_meet_the_nearest_body() {
    let (world, [floor, table, ball]) = room();
    let (query, probe) = (world.query(), Shape::sphere(0.25));
    let at = |x, z| probe.at(Pose::translation(x, 0.0, z));
    let landing = |x| query.drop_shape(&at(x, -5.0)).map(|(body, hit)| (body, hit.position.z));
    assert_eq!([0.0, 0.9, 2.0].map(landing), [(ball, 4.25), (table, 1.25), (floor, 0.25)].map(Some));
    let (body, hit) = query.cast_shape(&at(5.0, 0.5), -Vec3::x(), 9.0).unwrap();
    assert_eq!((body, hit.distance, hit.normal), (table, 3.75, Vec3::x()));
    assert_eq!(query.closest(&at(0.0, 2.5)).map(|(body, contact)| (body, contact.gap)), Some((ball, 0.25)));
    assert_eq!(query.overlapping(&at(1.1, 0.25)), [floor, table]);
}
