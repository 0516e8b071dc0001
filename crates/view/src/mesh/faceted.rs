//! Meshes of the shapes that are made of triangles already, simplified when they have too many.

use std::collections::{HashMap, HashSet};

use carom_geom::{Aabb, Heightfield, Shape, Vec3};

use super::{Mesh, single};

/// A mesh of at most `most` triangles.
pub(super) fn mesh(shape: &Shape, most: usize) -> Mesh {
    match shape {
        Shape::Hull(hull) => simplified(hull.vertices(), hull.triangles(), most),
        Shape::Mesh(mesh) => simplified(mesh.vertices(), mesh.triangles(), most),
        Shape::SolidMesh(solid) => simplified(solid.mesh().vertices(), solid.mesh().triangles(), most),
        Shape::Heightfield(field) if field.triangle_count() > most => coarse_terrain(field, most),
        Shape::Heightfield(field) => welded(field.triangles()),
        Shape::Triangle(corners) => welded([**corners].into_iter()),
        _ => Mesh::default(),
    }
}

/// Lists each corner once, and drops triangles that repeat a corner or another triangle.
fn welded(triangles: impl Iterator<Item = [Vec3; 3]>) -> Mesh {
    let (mut mesh, mut index_of, mut seen) = (Mesh::default(), HashMap::new(), HashSet::new());
    for corners in triangles.map(|corners| corners.map(single)).filter(|[a, b, c]| a != b && b != c && c != a) {
        let triangle = corners.map(|corner| {
            *index_of.entry(corner.map(f32::to_bits)).or_insert_with(|| {
                mesh.positions.push(corner);
                mesh.positions.len() as u32 - 1
            })
        });
        let mut sorted = triangle;
        sorted.sort_unstable();
        mesh.triangles.extend(seen.insert(sorted).then_some(triangle));
    }
    mesh
}

/// Merges the vertices in each cell of a grid, which grows coarser until few enough triangles are left.
fn simplified(vertices: &[Vec3], triangles: &[[u32; 3]], most: usize) -> Mesh {
    let mesh_with = |vertices: &[Vec3]| welded(triangles.iter().map(|corners| corners.map(|i| vertices[i as usize])));
    // A closed surface has half as many vertices as triangles, and the budget counts on that.
    let fits = |mesh: &Mesh| mesh.triangles.len() + mesh.positions.len() <= most + most / 2 + 2;
    let bounds = Aabb::of_points(vertices.iter().copied());
    let mut cell = (bounds.max - bounds.min).max() / (most as f64).sqrt();
    let mut mesh = mesh_with(vertices);
    while mesh.triangles.len() > most || (triangles.len() >= most && !fits(&mesh)) {
        let mut first_in = HashMap::new();
        let merged = vertices
            .iter()
            .map(|&vertex| *first_in.entry(((vertex - bounds.min) / cell).map(|index| index as u32)).or_insert(vertex));
        mesh = mesh_with(&merged.collect::<Vec<_>>());
        cell *= 1.4;
    }
    mesh
}

/// Takes rows and columns at even intervals, the first and last among them.
fn coarse_terrain(field: &Heightfield, most: usize) -> Mesh {
    let (wide, long) = (field.columns() - 1, field.rows() - 1);
    let stride = (2.0 * (wide * long) as f64 / most as f64).sqrt();
    let across = ((wide as f64 / stride) as usize).clamp(1, most / 2);
    let along = (most / 2 / across).min(long);
    let corner = |i: usize, j: usize| {
        let (i, j) = (i * wide / across, j * long / along);
        Vec3::new(i as f64 * field.cell()[0], j as f64 * field.cell()[1], field.height(i, j))
    };
    welded((0..along).flat_map(|j| (0..across).map(move |i| (i, j))).flat_map(|(i, j)| {
        let [a, b, c, d] = [corner(i, j), corner(i + 1, j), corner(i + 1, j + 1), corner(i, j + 1)];
        [[a, b, d], [b, c, d]].into_iter().filter(|corners| !corners.iter().any(|corner| corner.z.is_nan()))
    }))
}

#[cfg(test)]
mod tests {
    use carom_geom::Diagonal;

    use super::*;

    fn bounds(mesh: &Mesh) -> Aabb {
        Aabb::of_points(mesh.positions.iter().map(|corner| Vec3::from(corner.map(f64::from))))
    }

    #[test]
    fn simplified_terrain_keeps_its_extent() {
        for (columns, rows) in [(101, 101), (2, 5001), (5001, 2)] {
            let field = Shape::heightfield(vec![1.0; columns * rows], columns, [1.0, 2.0], Diagonal::Rising).unwrap();
            assert_eq!(mesh(&field, usize::MAX).triangles.len(), 2 * (columns - 1) * (rows - 1));
            let coarse = mesh(&field, 1000);
            assert!((800..=1000).contains(&coarse.triangles.len()));
            assert_eq!(bounds(&coarse).max, Vec3::new(columns as f64 - 1.0, 2.0 * (rows as f64 - 1.0), 1.0));
        }
    }

    #[test]
    fn terrain_keeps_its_holes() {
        let heights = (0..101 * 101).map(|k| if k % 101 > 50 { f64::NAN } else { 1.0 }).collect();
        let field = Shape::heightfield(heights, 101, [1.0; 2], Diagonal::Falling).unwrap();
        for most in [usize::MAX, 1000] {
            let mesh = mesh(&field, most);
            assert!(mesh.positions.iter().all(|corner| corner[2] == 1.0));
            assert!((45.0..=50.0).contains(&bounds(&mesh).max.x));
        }
    }

    #[test]
    fn a_simplified_ball_is_still_a_ball() {
        let fine = super::super::primitives::sphere(200);
        let vertices = fine.positions.iter().map(|corner| Vec3::from(corner.map(f64::from))).collect();
        let coarse = mesh(&Shape::mesh(vertices, fine.triangles).unwrap(), 2000);
        assert!((500..=2000).contains(&coarse.triangles.len()));
        assert!(bounds(&coarse).contains(&Aabb::around(Vec3::zeros(), 0.95)));
    }
}
