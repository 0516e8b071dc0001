//! A heightfield with holes answers as the mesh of its remaining triangles does.

use carom_geom::Pieces;
use carom_geom::{Diagonal, Frame, Heightfield, Quat, Ray, Shape, ShapeError, Vec3};
use fastrand::Rng;

const CELL: [f64; 2] = [0.3, 0.7];

/// Some samples are missing here and there, and so is a whole strip.
fn terrain(rng: &mut Rng) -> Shape {
    let (columns, rows) = (rng.usize(6..20), rng.usize(6..20));
    let height = |k: usize| if k % columns > columns * 2 / 3 || rng.f64() < 0.1 { f64::NAN } else { 5.0 + rng.f64() };
    let heights = (0..columns * rows).map(height).collect();
    let diagonal = [Diagonal::Falling, Diagonal::Rising, Diagonal::Alternating][rng.usize(..3)];
    Shape::heightfield(heights, columns, CELL, diagonal).unwrap()
}

fn field(shape: &Shape) -> &Heightfield {
    let Shape::Heightfield(field) = shape else { unreachable!() };
    field
}

/// Made from the samples, and from the triangles of a full grid.
fn twin(field: &Heightfield) -> Shape {
    let samples = field.columns() * field.rows();
    let full = Shape::heightfield(vec![0.0; samples], field.columns(), CELL, field.diagonal()).unwrap();
    let lift =
        |p: Vec3| p + Vec3::z() * field.height((p.x / CELL[0]).round() as usize, (p.y / CELL[1]).round() as usize);
    let triangles = self::field(&full).triangles().map(|corners| corners.map(lift));
    let corners: Vec<Vec3> = triangles.filter(|corners| corners.iter().all(|p| !p.z.is_nan())).flatten().collect();
    assert_eq!(corners, field.triangles().flatten().collect::<Vec<_>>());
    assert_eq!(corners.len(), 3 * field.triangle_count());
    let indices = (0..corners.len() as u32 / 3).map(|k| [3 * k, 3 * k + 1, 3 * k + 2]).collect();
    Shape::mesh(corners, indices).unwrap()
}

#[track_caller]
fn agree(found: Option<f64>, expected: Option<f64>) -> bool {
    let close = found.zip(expected).is_none_or(|(a, b)| (a - b).abs() < 1e-8);
    assert!(close && found.is_some() == expected.is_some(), "{found:?} against {expected:?}");
    found.is_some()
}

#[test]
fn rays_casts_and_contacts_see_only_what_is_there() {
    let (rng, ball, mut hits) = (&mut Rng::with_seed(0), Shape::sphere(0.1), [0; 4]);
    for _ in 0..20 {
        let land = terrain(rng);
        let shapes = [&land, &twin(field(&land))];
        for _ in 0..100 {
            let start = Vec3::new(4.0 * rng.f64(), 8.0 * rng.f64(), 5.0 + rng.f64());
            let (above, slant) = (start + 2.0 * Vec3::z(), Vec3::new(rng.f64() - 0.5, rng.f64() - 0.5, -rng.f64()));
            let [found, expected] = shapes.map(|shape| {
                let placed = shape.at(Frame::IDENTITY);
                let [down, slanted] = [-Vec3::z(), slant].map(|way| placed.cast_ray(&Ray::new(above, way)));
                let cast = ball.at(Frame::new(above, Quat::identity())).cast(slant, 99.0, &placed);
                let mut touching = 0;
                shape.pieces_near(start, 0.2, |id| {
                    touching += u32::from(shape.piece(id, &Frame::IDENTITY).gap_to(start) <= 0.2);
                });
                let touching = (touching > 0).then_some(touching.into());
                [down.map(|hit| hit.distance), slanted.map(|hit| hit.distance), cast.map(|hit| hit.distance), touching]
            });
            (0..4).for_each(|kind| hits[kind] += u32::from(agree(found[kind], expected[kind])));
        }
    }
    assert!(hits.iter().all(|count| (100..1900).contains(count)), "{hits:?}");
}

#[test]
fn the_rim_of_a_hole_is_solid() {
    let land = terrain(&mut Rng::with_seed(1));
    for [a, b, c] in field(&land).triangles() {
        for point in [a, b, c, (a + b) / 2.0, (b + c) / 2.0, (c + a) / 2.0] {
            let hit = land.cast_ray(&Frame::IDENTITY, &Ray::new(point + Vec3::z(), -Vec3::z()));
            agree(hit.map(|hit| hit.distance), Some(1.0));
        }
    }
}

#[test]
fn the_bounds_leave_out_the_missing_samples() {
    let (nan, build) = (f64::NAN, |heights: [f64; 6]| Shape::heightfield(heights.into(), 3, CELL, Diagonal::Falling));
    let bounds = build([1.0, 2.0, 9.0, 3.0, nan, nan]).unwrap().bounds(&Frame::IDENTITY).unwrap();
    assert_eq!([bounds.min.z, bounds.max.z], [1.0, 3.0]);
    assert_eq!(build([1.0, nan, 1.0, 1.0, 1.0, nan]).unwrap_err(), ShapeError::OnlyHoles);
}
