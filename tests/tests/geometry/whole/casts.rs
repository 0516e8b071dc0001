//! Shape casts and closest points for every pair of shapes.

use carom_geom::{Frame, Pose, Shape, Vec3};
use fastrand::Rng;
use parry3d_f64::math::Vector;
use parry3d_f64::query::{ShapeCastOptions, cast_shapes};

use crate::samples::{assert_same, bounded, peer_pieces, peer_vector, point, pose, solids};

fn peer_cast(a: &Shape, at_a: Pose, direction: Vec3, b: &Shape, at_b: Pose) -> Option<f64> {
    let (in_a, in_b, velocity) = (peer_pieces(a, at_a), peer_pieces(b, at_b), peer_vector(direction));
    let pairs = in_a.iter().flat_map(|a| in_b.iter().map(move |b| (a, b)));
    let hits = pairs.filter_map(|((p, a), (q, b))| {
        cast_shapes(p, velocity, &**a, q, Vector::ZERO, &**b, ShapeCastOptions::default()).unwrap()
    });
    hits.map(|hit| hit.time_of_impact).reduce(f64::min)
}

#[test]
fn casts_of_every_pair_agree_with_parry_and_end_touching() {
    let mut hits = 0;
    for seed in 0..6 {
        let rng = &mut Rng::with_seed(seed);
        let (movers, obstacles) = (bounded(rng), bounded(rng));
        for (a, b) in movers.iter().flat_map(|a| obstacles.iter().map(move |b| (a, b))) {
            let direction = point(rng, 1.0).normalize();
            let at_b = pose(rng, 0.5);
            let at_a = Pose::from_parts((-8.0 * direction).into(), pose(rng, 0.0).rotation);
            let case = (seed, a.type_name(), b.type_name());
            let hit = a.at(at_a).cast(direction * 3.0, f64::INFINITY, &b.at(at_b));
            assert_same(hit.map(|hit| hit.distance), peer_cast(a, at_a, direction, b, at_b), 1e-4, case);

            let Some(hit) = hit else { continue };
            let (moved, obstacle) = (a.at(Pose::from_parts(hit.position.into(), at_a.rotation)), b.at(at_b));
            let spot = Shape::Point.at(Pose::from(hit.point));
            for (first, second) in [(moved, obstacle), (spot, moved), (spot, obstacle)] {
                assert_same(first.closest(&second).map(|contact| contact.gap), Some(0.0), 1e-8, case);
            }
            assert!(hit.normal.dot(&direction) < 0.0, "{case:?}");
            assert!(a.at(at_a).cast(direction, hit.distance - 1e-6, &obstacle).is_none(), "{case:?}");
            hits += 1;
        }
    }
    assert!(hits > 400, "only {hits} casts hit");
}

#[test]
fn a_shape_that_starts_touching_may_slide_or_leave_but_not_sink() {
    let rng = &mut Rng::with_seed(0);
    for floor in [Shape::plane(Vec3::z()), Shape::cuboid([50.0, 50.0, 1.0])] {
        for shape in solids(rng) {
            let (floor, at) = (floor.at(Frame::IDENTITY), pose(rng, 1.0));
            let landed = shape.at(at).drop_onto(&floor).unwrap().position;
            let resting = shape.at(Pose::from_parts(landed.into(), at.rotation));
            assert!(resting.overlaps(&floor), "{shape:?}");
            assert_eq!(resting.cast([1.0, 2.0, 0.0], 5.0, &floor), None, "{shape:?}");
            assert_eq!(resting.cast([1.0, 2.0, 0.1], 5.0, &floor), None, "{shape:?}");
            assert_same(resting.cast([1.0, 2.0, -0.1], 5.0, &floor).map(|hit| hit.distance), Some(0.0), 1e-12, &shape);
        }
    }
}

#[test]
fn planes_overlap_unless_they_face_each_other_across_a_gap() {
    let (up, down, wall) = (Shape::plane(Vec3::z()), Shape::plane(-Vec3::z()), Shape::plane(Vec3::x()));
    let floor = up.at(Frame::IDENTITY);
    assert!(!floor.overlaps(&down.at(Pose::translation(0.0, 0.0, 2.0))));
    assert!(floor.overlaps(&down.at(Pose::translation(0.0, 0.0, -2.0))));
    assert!(floor.overlaps(&wall.at(Pose::translation(-9.0, 0.0, 9.0))));
    assert!(floor.closest(&floor).is_none() && floor.cast(Vec3::z(), 1.0, &floor).is_none());
}
