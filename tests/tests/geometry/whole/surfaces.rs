//! Building, saving and loading meshes and heightfields.

use carom_geom::{Diagonal, Frame, Ray, Shape, ShapeError, Vec3};
use fastrand::Rng;

use crate::samples::{DIAGONALS, assert_same, soup, terrain, triangles};

#[test]
fn each_diagonal_joins_the_documented_corners() {
    // Samples with an even i + j are high, so a cell's centre is high just when its diagonal joins two of them.
    let heights: Vec<f64> = (0..9).map(|k| f64::from(1 - k % 2)).collect();
    for (diagonal, centres) in DIAGONALS.into_iter().zip([[0.0, 1.0, 1.0, 0.0], [1.0, 0.0, 0.0, 1.0], [1.0; 4]]) {
        let shape = Shape::heightfield(heights.clone(), 3, [2.0, 4.0], diagonal).unwrap();
        let Shape::Heightfield(field) = &shape else { unreachable!() };
        for ([x, y], height) in [[1.0, 2.0], [3.0, 2.0], [1.0, 6.0], [3.0, 6.0]].into_iter().zip(centres) {
            let hit = shape.cast_ray(&Frame::IDENTITY, &Ray::new([x, y, 5.0], -Vec3::z())).unwrap();
            assert_eq!((hit.point.z, field.height_at(x, y)), (height, Some(height)), "{diagonal:?} at {x}, {y}");
        }
        assert!(triangles(&shape).iter().all(|[a, b, c]| (b - a).cross(&(c - a)).z == 8.0));
    }
}

#[test]
fn the_height_at_a_point_is_where_a_ray_lands() {
    let rng = &mut Rng::with_seed(0);
    for _ in 0..500 {
        let (shape, x, y) = (terrain(rng, 6), 2.5 * rng.f64() - 0.2, 2.5 * rng.f64() - 0.2);
        let Shape::Heightfield(field) = &shape else { unreachable!() };
        let ray = Ray::new([x, y, 5.0], -Vec3::z());
        let mut each = triangles(&shape).into_iter().map(|[a, b, c]| Shape::triangle(a, b, c));
        let hit = each.find_map(|triangle| triangle.cast_ray(&Frame::IDENTITY, &ray));
        assert_same(field.height_at(x, y), hit.map(|hit| hit.point.z), 1e-12, (x, y));
    }
}

#[test]
fn a_heightfield_takes_under_16_bytes_a_sample_whatever_its_outline() {
    for (columns, rows) in [(257, 257), (300, 7), (2, 5000)] {
        let shape = Shape::heightfield(vec![0.0; columns * rows], columns, [1.0; 2], Diagonal::Falling).unwrap();
        let Shape::Heightfield(field) = shape else { unreachable!() };
        assert!((8 * columns * rows..16 * columns * rows).contains(&field.size_in_bytes()));
    }
}

#[test]
fn a_mesh_is_welded_and_loses_only_what_has_no_area() {
    let corners = [[0.0, 0.0], [1.0, 0.0], [9.0, 9.0], [0.0, 1.0], [-0.0, 1.0], [1.0, 1.0], [2.0, 0.0], [2.0, 1e-9]];
    let given = vec![[0, 1, 3], [1, 5, 4], [4, 1, 0], [0, 1, 6], [3, 4, 5], [0, 1, 7]];
    let shape = Shape::mesh(corners.map(|[x, y]| Vec3::new(x, y, 0.0)).into(), given).unwrap();
    let Shape::Mesh(mesh) = shape else { unreachable!() };
    assert_eq!(mesh.triangles(), [[0, 1, 2], [1, 3, 2], [0, 1, 4]]);
    assert_eq!(mesh.vertices(), [0, 1, 3, 5, 7].map(|k| Vec3::new(corners[k][0], corners[k][1], 0.0)));
}

#[test]
fn saving_and_loading_keeps_every_bit_and_id() {
    let rng = &mut Rng::with_seed(0);
    for _ in 0..10 {
        for shape in [terrain(rng, 20), soup(rng, 50)] {
            let loaded: Shape = serde_json::from_str(&serde_json::to_string(&shape).unwrap()).unwrap();
            assert_eq!(triangles(&loaded), triangles(&shape));
        }
    }
    for damaged in [
        r#"{"mesh": {"vertices": [[0, 0, 0]], "triangles": [[0, 1, 2]]}}"#,
        r#"{"heightfield": {"heights": [0, 0, 0, 0], "columns": 0, "cell": [1, 1], "diagonal": "rising"}}"#,
    ] {
        let message = serde_json::from_str::<Shape>(damaged).unwrap_err().to_string();
        assert!(message.contains("out of range") || message.contains("2 full rows"), "{message}");
    }
}

#[test]
fn faulty_definitions_are_refused() {
    let mesh = |z: f64, triangle| Shape::mesh(vec![Vec3::x(), Vec3::y(), Vec3::z() * z], vec![triangle]).unwrap_err();
    assert_eq!(mesh(1.0, [0, 1, 3]), ShapeError::BadIndex { triangle: 0, index: 3, vertices: 3 });
    assert_eq!(mesh(1.0, [0, 1, 1]), ShapeError::EmptyMesh);
    assert_eq!(mesh(f64::NAN, [0, 1, 2]), ShapeError::BadPoint { shape: "mesh", index: 2 });
    assert_eq!(mesh(1e200, [0, 1, 2]), ShapeError::TooLarge { shape: "mesh" });

    let field = |heights: &[f64], dx| Shape::heightfield(heights.into(), 2, [dx, 1.0], Diagonal::Rising).unwrap_err();
    assert_eq!(field(&[0.0; 5], 1.0), ShapeError::BadGrid { samples: 5, columns: 2 });
    assert_eq!(field(&[0.0; 2], 1.0), ShapeError::BadGrid { samples: 2, columns: 2 });
    assert_eq!(field(&[0.0, 0.0, f64::INFINITY, 0.0], 1.0), ShapeError::BadHeight { i: 0, j: 1 });
    assert!(matches!(field(&[0.0; 4], 0.0), ShapeError::BadDimension { dimension: "cell", .. }));
}
