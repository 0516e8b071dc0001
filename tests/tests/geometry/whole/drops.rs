//! The drop test against closed forms.

use carom_geom::{Pose, Shape, Vec3, rotation};
use fastrand::Rng;

use crate::samples::{assert_same, between, point, terrain, triangles};

/// Checks the height at which `falling` stops on `target`, and the same the other way round. Turning both about the
/// vertical and moving them sideways must change neither.
#[track_caller]
fn assert_drop(falling: &Shape, target: &Shape, height: Option<f64>, height_reversed: Option<f64>) {
    let rng = &mut Rng::with_seed(0);
    for k in 0..20 {
        let scale = f64::from(k.min(1));
        let (offset, turn) = (point(rng, 20.0) * scale, rotation(Vec3::z() * 6.0 * rng.f64() * scale));
        let at = |z| Pose::from_parts(Vec3::new(offset.x, offset.y, z).into(), turn);
        let drop = |a: &Shape, b: &Shape| a.at(at(offset.z)).drop_onto(&b.at(at(0.0))).map(|hit| hit.position.z);
        assert_same(drop(falling, target), height, 1e-11, (k, falling, target));
        assert_same(drop(target, falling), height_reversed, 1e-11, (k, target, falling));
    }
}

fn ball_at(x: f64, radius: f64) -> Shape {
    Shape::compound(vec![(Pose::translation(x, 0.0, 0.0), Shape::sphere(radius))]).unwrap()
}

#[test]
fn the_ten_primitive_cases_are_exact() {
    let rng = &mut Rng::with_seed(0);
    for _ in 0..10 {
        let (r, slope) = (between(rng, 0.3, 0.8), between(rng, -1.0, 1.0));
        let d = r * between(rng, -0.95, 0.95);
        let (dome, secant) = ((r * r - d * d).sqrt(), (1.0 + slope * slope).sqrt());
        let on_ramp = |x: f64, y: f64| [x, y, 1.0 + slope * x];
        let ramp = Shape::triangle(on_ramp(-4.0, -4.0), on_ramp(-4.0, 4.0), on_ramp(4.0, 0.0));
        let rail = Shape::segment(on_ramp(-3.0, d), on_ramp(3.0, d));
        let (ball, bar) = (Shape::sphere(r), Shape::segment([d, -2.0, 0.0], [d, 2.0, 0.0]));
        let reach = ((r + 1.0) * (r + 1.0) - d * d).sqrt();

        assert_drop(&Shape::Point, &ramp, Some(1.0), Some(-1.0));
        assert_drop(&bar, &rail, Some(1.0 + slope * d), Some(-1.0 - slope * d));
        assert_drop(&Shape::Point, &ball_at(d, r), Some(dome), Some(dome));
        assert_drop(&ball, &rail, Some(1.0 + dome * secant), Some(dome * secant - 1.0));
        assert_drop(&ball, &ramp, Some(1.0 + r * secant), Some(r * secant - 1.0));
        assert_drop(&ball, &ball_at(d, 1.0), Some(reach), Some(reach));
    }
}

#[test]
fn parallel_and_upright_primitives_meet() {
    let flat = Shape::triangle([-1.0, -1.0, 0.0], [-1.0, 1.0, 0.0], [1.0, 0.0, 0.0]);
    let upright = Shape::triangle([-1.0, 0.0, 0.0], [1.0, 0.0, 0.0], [0.0, 0.0, 2.0]);
    let post = Shape::segment([0.0, 0.0, 1.0], [0.0, 0.0, 2.0]);
    let bar = Shape::segment([-1.0, 0.0, 0.0], [1.0, 0.0, 0.0]);
    let slant = Shape::segment([0.5, 0.0, 0.0], [2.5, 0.0, 1.0]);
    for (falling, target, height, reversed) in [
        (&post, &flat, -1.0, 2.0),
        (&post, &post, 1.0, 1.0),
        (&post, &bar, -1.0, 2.0),
        (&post, &upright, 1.0, 2.0),
        (&bar, &bar, 0.0, 0.0),
        (&bar, &slant, 0.25, 0.0),
        (&slant, &slant, 0.0, 0.0),
        (&slant, &upright, 1.0, 0.25),
        (&flat, &flat, 0.0, 0.0),
        (&upright, &upright, 2.0, 2.0),
        (&upright, &flat, 0.0, 2.0),
        (&Shape::Point, &Shape::Point, 0.0, 0.0),
        (&Shape::Point, &post, 2.0, -1.0),
        (&Shape::Point, &bar, 0.0, 0.0),
        (&Shape::Point, &upright, 2.0, 0.0),
        (&Shape::sphere(0.5), &upright, 2.5, 0.5),
        (&Shape::sphere(0.5), &post, 2.5, -0.5),
    ] {
        assert_drop(falling, target, Some(height), Some(reversed));
    }
}

#[test]
fn a_near_miss_is_a_miss() {
    let beside = Shape::segment([0.5 + 1e-9, 0.0, 0.0], [0.5 + 1e-9, 0.0, 2.0]);
    let flat = Shape::triangle([-1.0, -1.0, 0.0], [-1.0, 1.0, 0.0], [0.5, 0.0, 0.0]);
    for shape in [Shape::Point, Shape::sphere(0.5), Shape::cuboid([1.0; 3]), Shape::cylinder(0.5, 1.0), flat] {
        assert_drop(&shape, &beside, None, None);
    }
}

#[test]
fn only_planes_that_face_upward_are_landed_on() {
    let ball = Shape::sphere(1.0);
    assert_drop(&ball, &Shape::plane([3.0, 0.0, 4.0]), Some(1.25), None);
    assert_drop(&ball, &Shape::plane([3.0, 0.0, -4.0]), None, None);
    // A floor turned into a wall leans by a rounding error.
    let wall = Pose::from_parts(Vec3::zeros().into(), rotation(Vec3::x() * std::f64::consts::FRAC_PI_2));
    assert_eq!(ball.at(Pose::identity()).drop_onto(&Shape::plane(Vec3::z()).at(wall)), None);
}

#[test]
fn a_point_does_not_fall_through_the_seams_of_terrain() {
    let rng = &mut Rng::with_seed(0);
    for _ in 0..20 {
        let (ground, at) = (terrain(rng, 6), Pose::new(point(rng, 100.0), Vec3::z() * rng.f64()));
        for [a, b, c] in triangles(&ground) {
            for target in [a, a.lerp(&b, rng.f64()), b.lerp(&c, rng.f64())] {
                let target = at.translation.vector + at.rotation * target;
                let hit = Shape::Point.at(Pose::translation(target.x, target.y, 0.0)).drop_onto(&ground.at(at));
                assert_same(hit.map(|hit| hit.position.z), Some(target.z), 1e-10, target);
            }
        }
    }
}

/// A convex shape with its features on a coarse lattice, where they are often parallel, flush or tangent.
fn on_lattice(rng: &mut Rng, scale: f64) -> (Shape, Pose) {
    let kind = rng.u8(..8);
    let turn = rotation(Vec3::ith(rng.usize(..3), std::f64::consts::FRAC_PI_2 * f64::from(rng.u8(..3))));
    let [a, b, c, at] = [0; 4].map(|_| Vec3::from_fn(|_, _| scale * f64::from(rng.i8(-1..=1))));
    let shape = match kind {
        0 => Shape::Point,
        1 => Shape::segment(a, b),
        2 => Shape::triangle(a, b, c),
        3 => Shape::rectangle(2.0 * scale, 2.0 * scale),
        4 => Shape::sphere(scale),
        5 => Shape::capsule(scale, 2.0 * scale),
        6 => Shape::cylinder(scale, 2.0 * scale),
        _ => Shape::cuboid([2.0 * scale; 3]),
    };
    (shape, Pose::from_parts(at.into(), turn))
}

#[test]
fn aligned_shapes_of_any_size_stop_at_the_highest_touch() {
    for seed in 0..3000 {
        let rng = &mut Rng::with_seed(seed);
        let scale = [1e-4, 1.0, 1e3][rng.usize(..3)];
        let ((a, at_a), (b, at_b)) = (on_lattice(rng, scale), on_lattice(rng, scale));
        let gap_after = |fall: f64| {
            let fallen = Pose::translation(0.0, 0.0, -fall * scale) * at_a;
            a.at(fallen).closest(&b.at(at_b)).unwrap().gap / scale
        };
        let case = (seed, a.type_name(), b.type_name());
        if let Some(hit) = a.at(at_a).drop_onto(&b.at(at_b)) {
            let fall = hit.distance / scale;
            // Where a ball grazes a rim of its own radius, the gap grows only as the fourth power of the height.
            assert!(gap_after(fall).abs() < 1e-9 && gap_after(fall - 0.03) > 1e-8, "{case:?}");
        } else {
            // The gap is convex in the fall, so a search by thirds finds its least.
            let narrow = |[low, high]: [f64; 2], _| {
                let [first, second] = [(2.0 * low + high) / 3.0, (low + 2.0 * high) / 3.0];
                if gap_after(first) < gap_after(second) { [low, second] } else { [first, high] }
            };
            assert!(gap_after((0..40).fold([-7.0, 7.0], narrow)[0]) > 1e-4, "{case:?}");
        }
    }
}
