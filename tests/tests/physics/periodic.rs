//! Periodic boxes: what happens across a face is what would happen without one.

use carom::approx::assert_abs_diff_eq;
use carom::{Body, BodyRef, Joint, Material, Pose, Ray, Shape, Vec3, World, WorldBuilder, rotation};

const EDGE: f64 = 2.0;

fn boxed(axes: usize) -> WorldBuilder {
    World::builder().periodic(std::array::from_fn(|axis| (axis < axes).then_some([0.0, EDGE])))
}

fn unwrapped(body: &BodyRef) -> Vec3 {
    body.position() + Vec3::from(body.image().map(f64::from)) * EDGE
}

fn run(world: &mut World, steps: usize) {
    (0..steps).for_each(|_| world.step().unwrap());
}

/// Builds a scene that is small beside the box at its corner, and again in open space, and compares the two.
fn agrees_with_open_space(accuracy: f64, tolerance: f64, build: impl Fn(&mut World)) {
    let [wrapped, open] = [2, 0].map(|axes| {
        let mut world = boxed(axes).accuracy(accuracy).build().unwrap();
        world.add(Body::new(Shape::plane([0.0, 0.0, 1.0]))).unwrap();
        build(&mut world);
        run(&mut world, 30);
        world
    });
    assert!(wrapped.bodies().any(|body| body.image() != [0; 3]));
    for (here, there) in wrapped.bodies().zip(open.bodies()) {
        assert!((0.0..=EDGE).contains(&here.position().x) && (0.0..=EDGE).contains(&here.position().y));
        assert_abs_diff_eq!(unwrapped(&here), there.position(), epsilon = tolerance);
    }
}

#[test]
fn a_box_topples_off_another_across_the_corner() {
    agrees_with_open_space(1e-6, 1e-6, |world| {
        let cube = Body::new(Shape::cuboid([0.2; 3]));
        world.add(cube.clone().position([-0.02, 0.01, 0.1])).unwrap();
        world.add(cube.position([0.1, -0.03, 0.35]).orientation(rotation(Vec3::z() * 0.3))).unwrap();
    });
}

#[test]
fn a_time_stepped_block_of_cubes_skids_across_the_corner() {
    agrees_with_open_space(1e-2, 2e-3, |world| {
        let cube =
            Body::new(Shape::cuboid([0.1; 3])).material(Material::default().with_restitution(0.0).with_friction(0.8));
        for [i, j, k] in (0..108).map(|n| [n % 6, n / 6 % 6, n / 36].map(f64::from)) {
            let place = [0.1 * i - 0.27, 0.1 * j - 0.27, 0.05 + 0.101 * k];
            world.add(cube.clone().position(place).velocity([0.2, 0.1, 0.0])).unwrap();
        }
    });
}

#[test]
fn a_double_pendulum_swings_across_a_face() {
    agrees_with_open_space(1e-6, 1e-7, |world| {
        let [top, elbow, end] = [[0.05, 1.0, 2.0], [0.35, 1.0, 2.0], [0.4, 1.1, 1.7]];
        let [upper, lower] = [elbow, end].map(|at| world.add(Body::new(Shape::sphere(0.03)).position(at)).unwrap());
        world.add_joint(Joint::ball(top).body(upper)).unwrap();
        world.add_joint(Joint::rope([elbow, end]).bodies(upper, lower)).unwrap();
    });
}

#[test]
fn a_ball_rolls_for_ever_on_one_tile() {
    let mut world = boxed(2).build().unwrap();
    let tile = Body::new(Shape::cuboid([EDGE, EDGE, 0.2])).position([1.0, 1.0, -0.1]).motion(carom::Motion::Static);
    world.add(tile).unwrap();
    let ball = Body::new(Shape::sphere(0.1)).position([1.0, 1.0, 0.1]).velocity([3.0, 1.0, 0.0]);
    let ball = world.add(ball.angular_velocity([-10.0, 30.0, 0.0])).unwrap();
    run(&mut world, 120);
    assert_abs_diff_eq!(unwrapped(&world.body(ball).unwrap()), Vec3::new(7.0, 3.0, 0.1), epsilon = 1e-7);
    assert_eq!(world.impact_count(), 0);
}

#[test]
fn a_fall_through_the_box_is_booked_as_work() {
    let mut world = boxed(3).build().unwrap();
    let ball = world.add(Body::new(Shape::sphere(0.1)).position([1.0; 3]).mass(1.0)).unwrap();
    run(&mut world, 60);
    assert_eq!(world.body(ball).unwrap().image(), [0, 0, -2]);
    assert_abs_diff_eq!(world.energy().work_in, 9.81 * 2.0 * EDGE, epsilon = 1e-12);
    assert_abs_diff_eq!(world.energy().numerical, 0.0, epsilon = 1e-12);
}

/// Two rods on a ring are a Tonks gas: the force along it is 2 K over the free length.
#[test]
fn two_balls_in_a_row_press_as_tonks_says() {
    let mut world = boxed(3).gravity([0.0; 3]).build().unwrap();
    let ball = Body::new(Shape::sphere(0.25)).mass(3.0).material(Material::default().with_restitution(1.0));
    world.add(ball.clone().position([0.5, 1.0, 1.0]).velocity([1.0, 0.0, 0.0])).unwrap();
    world.add(ball.position([1.5, 1.0, 1.0]).velocity([-1.0, 0.0, 0.0])).unwrap();
    run(&mut world, 120);
    let stress = world.stress().unwrap();
    assert_abs_diff_eq!(stress.m11 * EDGE * EDGE, 6.0 / (EDGE - 1.0), epsilon = 1e-12);
    assert_abs_diff_eq!(stress.abs().sum(), stress.m11, epsilon = 1e-12);
}

#[test]
fn queries_meet_images() {
    let mut world = boxed(3).build().unwrap();
    let ball = world.add(Body::new(Shape::sphere(0.1)).position([0.05, 1.0, 1.0])).unwrap();
    let (_, hit) = world.query().cast_ray(&Ray::new([1.0; 3], [1.0, 0.0, 0.0])).unwrap();
    assert_abs_diff_eq!(hit.distance, 0.95, epsilon = 1e-12);
    assert!(world.query().cast_ray(&Ray::new([1.0, 0.5, 1.0], [1.0, 0.0, 0.0])).is_none());
    let probe = Shape::sphere(0.1);
    assert_eq!(world.query().overlapping(&probe.at(Pose::translation(1.9, 1.0, 1.0))), [ball]);
    assert_abs_diff_eq!(
        world.query().closest(&probe.at(Pose::translation(1.5, 1.0, 1.0))).unwrap().1.gap,
        0.35,
        epsilon = 1e-12
    );
}

#[test]
fn what_does_not_suit_the_box_is_refused() {
    let refusal = |body: Body| boxed(1).build().unwrap().add(body).unwrap_err().to_string();
    assert!(refusal(Body::new(Shape::sphere(1.0))).contains("could touch itself"));
    assert!(refusal(Body::new(Shape::plane([1.0, 0.0, 1.0]))).contains("cuts across the periodic axis x"));
    assert!(
        refusal(Body::new(Shape::sphere(0.1)).position([-1e12, 0.0, 0.0])).contains("periods from the box along x")
    );
}

#[test]
fn a_sleeping_ring_of_springs_bears_its_tension() {
    let mut world = boxed(3).gravity([0.0; 3]).build().unwrap();
    let at = |x| Vec3::new(x, 1.0, 1.0);
    let [a, b] = [0.5, 1.5].map(|x| world.add(Body::new(Shape::sphere(0.1)).position(at(x))).unwrap());
    world.add_joint(Joint::spring([at(0.5), at(1.5)], 100.0).length(0.5).bodies(a, b)).unwrap();
    world.add_joint(Joint::spring([at(1.5), at(2.5)], 100.0).length(0.5).bodies(b, a)).unwrap();
    run(&mut world, 120);
    assert!(world.is_at_rest());
    assert_abs_diff_eq!(world.stress().unwrap().m11 * EDGE * EDGE, -50.0, epsilon = 1e-6);
}

#[test]
fn a_saved_world_keeps_the_image_that_a_spring_reaches_into() {
    let mut world = boxed(3).gravity([0.0; 3]).build().unwrap();
    let ball = Body::new(Shape::sphere(0.1)).position([1.0; 3]).velocity([3.0, 0.0, 0.0]).mass(1.0);
    let ball = world.add(ball).unwrap();
    world.add_joint(Joint::spring([[0.5, 1.0, 1.0], [1.0; 3]], 1.0).body(ball)).unwrap();
    run(&mut world, 30);
    let mut world = World::restore(world.snapshot()).unwrap();
    assert_eq!(world.body(ball).unwrap().image(), [1, 0, 0]);
    run(&mut world, 30);
    assert_abs_diff_eq!(unwrapped(&world.body(ball).unwrap()).x, 1.0 + 3.0 * 1f64.sin(), epsilon = 1e-7);
}

#[test]
fn a_body_too_fast_for_the_box_is_refused() {
    let error = boxed(1).build().unwrap().add(Body::new(Shape::sphere(0.1)).velocity([1e8, 0.0, 0.0])).unwrap_err();
    assert!(error.to_string().contains("cross the periodic box"), "{error}");
}
