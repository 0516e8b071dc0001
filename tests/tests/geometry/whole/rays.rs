//! Rays against Parry, closed forms, and the seams that they must not slip through.

use carom_geom::{Frame, Pose, Ray, Shape, Vec3};
use fastrand::Rng;
use parry3d_f64::query::Ray as PeerRay;

use crate::samples::{assert_same, bounded, frame, peer_pieces, peer_vector, point, pose, solids, terrain, triangles};

fn distance(shape: &Shape, origin: [f64; 3], direction: [f64; 3]) -> Option<f64> {
    shape.cast_ray(&Frame::IDENTITY, &Ray::new(origin, direction)).map(|hit| hit.distance)
}

#[test]
fn rays_from_outside_agree_with_parry() {
    for seed in 0..20 {
        let rng = &mut Rng::with_seed(seed);
        for shape in bounded(rng) {
            let at = pose(rng, 3.0);
            let twins = peer_pieces(&shape, at);
            for _ in 0..20 {
                let away = point(rng, 1.0).normalize();
                let ray = Ray::new(at.translation.vector + point(rng, 0.6) + away * 6.0, -away);
                let peer_ray = PeerRay::new(peer_vector(ray.origin), peer_vector(ray.direction));
                let expected =
                    (twins.iter().filter_map(|(at, twin)| twin.cast_ray_and_get_normal(at, &peer_ray, 99.0, true)))
                        .min_by(|a, b| a.time_of_impact.total_cmp(&b.time_of_impact));
                let hit = shape.cast_ray(&frame(at), &ray);
                assert_same(hit.map(|hit| hit.distance), expected.map(|hit| hit.time_of_impact), 1e-5, (seed, &shape));
                if let Some((hit, expected)) = hit.zip(expected) {
                    // Parry's box with no thickness may give the normal of its far side.
                    assert!(peer_vector(hit.normal).dot(expected.normal).abs() > 0.9999, "seed {seed}: {shape:?}");
                    assert!(hit.normal.dot(&ray.direction) < 0.0, "seed {seed}: {shape:?}");
                }
            }
        }
    }
}

#[test]
fn a_ray_from_inside_leaves_where_the_opposite_ray_enters() {
    let rng = &mut Rng::with_seed(0);
    for _ in 0..100 {
        for shape in solids(rng) {
            let (at, direction) = (frame(pose(rng, 3.0)), point(rng, 1.0).normalize());
            let inside = at.point(shape.mass_properties(|_| 1.0).unwrap().center + point(rng, 0.05));
            let out = shape.cast_ray(&at, &Ray::new(inside, direction)).unwrap();
            let back = shape.cast_ray(&at, &Ray::new(inside + direction * 9.0, -direction)).unwrap();
            assert!((out.point - back.point).norm() < 1e-12 && (out.normal + back.normal).norm() < 1e-12, "{shape:?}");
        }
    }
    assert_eq!(distance(&Shape::plane(Vec3::z()), [0.0, 0.0, -2.0], [0.0, 0.0, 1.0]), Some(2.0));
    assert_eq!(distance(&Shape::plane(Vec3::z()), [0.0, 0.0, -2.0], [1.0, 0.0, -1.0]), None);
}

#[test]
fn a_ray_in_a_compound_passes_the_faces_between_its_parts() {
    let parts = [1.5, 0.0, 4.0, 1.0].map(|x| (Pose::translation(x, 0.0, 0.0), Shape::cuboid([1.0; 3])));
    let bar = Shape::compound(parts.into()).unwrap();
    let rng = &mut Rng::with_seed(0);
    for _ in 0..100 {
        let at = frame(pose(rng, 50.0));
        let hit = bar.cast_ray(&at, &Ray::new(at.origin, at.axis(0))).unwrap();
        assert!((hit.distance - 2.0).abs() < 1e-12 && hit.piece == 0 && (hit.normal + at.axis(0)).norm() < 1e-12);
    }
    assert_eq!(distance(&bar, [2.5, 0.0, 0.0], [1.0, 0.0, 0.0]), Some(1.0));
}

#[test]
fn rays_aimed_at_the_vertices_and_edges_of_terrain_hit_them() {
    for seed in 0..60 {
        let rng = &mut Rng::with_seed(seed);
        let shape = terrain(rng, 12);
        let at = if seed % 2 == 0 { Frame::IDENTITY } else { frame(pose(rng, 1000.0)) };
        for [a, b, c] in triangles(&shape) {
            for target in [a, b, a.lerp(&b, rng.f64()), a.lerp(&c, rng.f64()), b.lerp(&c, rng.f64())] {
                // Steeper than any slope, so that nothing else is in the way.
                let away = (Vec3::z() + point(rng, 0.1) * f64::from(rng.u8(..2))).normalize();
                let hit = shape.cast_ray(&at, &Ray::new(at.point(target + away * 5.0), at.vector(-away)));
                assert_same(hit.map(|hit| hit.distance), Some(5.0), 1e-9, (seed, target));
            }
        }
    }
}

#[test]
fn no_ray_escapes_a_closed_mesh() {
    for seed in 0..40 {
        let rng = &mut Rng::with_seed(seed);
        let points: Vec<Vec3> = (0..60).map(|_| point(rng, 1.0).normalize()).collect();
        let Ok(Shape::Hull(hull)) = Shape::hull(&points) else { panic!("the points enclose a volume") };
        let cage = Shape::mesh(hull.vertices().into(), hull.triangles().into()).unwrap();
        let at = frame(pose(rng, 100.0));
        for [a, b, _] in triangles(&cage) {
            for target in [a, a.lerp(&b, rng.f64())] {
                let origin = point(rng, 0.2);
                let hit = cage.cast_ray(&at, &Ray::new(at.point(origin), at.vector(target - origin)));
                assert_same(hit.map(|hit| hit.distance), Some((target - origin).norm()), 1e-10, seed);
            }
        }
    }
}

#[test]
fn rays_along_axes_edges_and_faces() {
    let (down, east) = ([0.0, 0.0, -1.0], [1.0, 0.0, 0.0]);
    let (segment, triangle) = (Shape::segment([0.0; 3], east), Shape::triangle([0.0; 3], east, Vec3::y()));
    for (shape, origin, direction, expected) in [
        (&Shape::Point, [0.0, 0.0, 3.0], down, Some(3.0)),
        (&Shape::Point, [1e-9, 0.0, 3.0], down, None),
        (&segment, [0.5, 0.0, 3.0], down, Some(3.0)),
        (&segment, [1.5, 0.0, 3.0], down, None),
        (&segment, [-2.0, 0.0, 0.0], east, Some(2.0)),
        (&segment, [2.0, 0.0, 0.0], east, None),
        (&triangle, [-2.0, 0.5, 0.0], east, Some(2.0)),
        (&triangle, [-2.0, 1.5, 0.0], east, None),
        (&Shape::rectangle(2.0, 2.0), [-3.0, 0.5, 0.0], east, Some(2.0)),
        (&Shape::cuboid([2.0; 3]), [1.0, 1.0, 3.0], down, Some(2.0)),
        (&Shape::cylinder(1.0, 2.0), [1.0, 0.0, 3.0], down, Some(2.0)),
        (&Shape::cylinder(1.0, 2.0), [1.1, 0.0, 3.0], down, None),
        (&Shape::capsule(1.0, 2.0), [0.6, 0.0, 3.0], down, Some(1.2)),
        (&Shape::capsule(1.0, 2.0), [0.6, 0.0, 0.0], down, Some(1.8)),
        (&Shape::plane(Vec3::z()), [0.0, 0.0, 1.0], east, None),
        (&Shape::sphere(1e-4), [0.0, 6e-5, 1e3], down, Some(1e3 - 8e-5)),
        (&Shape::sphere(1.0), [0.0, 0.0, 3.0], [0.0, 0.0, -1e-300], Some(2.0)),
        (&Shape::sphere(1.0), [0.0; 3], [0.0; 3], None),
    ] {
        assert_same(distance(shape, origin, direction), expected, 1e-12, (shape, origin));
    }
}
