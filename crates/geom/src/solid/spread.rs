//! Cones that hold the outward normals of a facet, or of a node's facets. Surfaces touch only where they face each
//! other, which rules out most of the couples that are merely near.

use std::f64::consts::PI;

use super::area_vector;
use crate::mesh::tree::{Content, Tree};
use crate::vector::unit;
use crate::{Mesh, Vec3};

/// All the directions within an angle of a unit axis.
#[derive(Clone, Copy)]
pub(crate) struct Spread {
    pub axis: Vec3,
    pub angle: f64,
}

impl Spread {
    const ALL: Self = Self { axis: Vec3::new(0.0, 0.0, 1.0), angle: PI };

    /// Holds these and every direction between them.
    fn around(parts: impl Iterator<Item = Self> + Clone) -> Self {
        let Some(axis) = unit(parts.clone().map(|it| it.axis).sum()) else { return Self::ALL };
        // The chord's angle keeps its digits where the cosine's would not.
        let angle =
            parts.map(|it| it.angle + 2.0 * libm::asin(((it.axis - axis).norm() / 2.0).min(1.0))).fold(0.0, f64::max);
        if angle < PI / 2.0 { Self { axis, angle } } else { Self::ALL }
    }

    /// Whether it comes within `slack` radians of another.
    #[inline]
    pub(crate) fn meets(&self, other: &Self, slack: f64) -> bool {
        let angle = self.angle + other.angle + slack;
        // The series stays under the cosine.
        let squared = angle * angle;
        angle >= PI || self.axis.dot(&other.axis) >= 1.0 - squared * (0.5 - squared * (1.0 / 24.0 - squared / 720.0))
    }
}

pub(super) struct Spreads {
    /// Each includes the normals at the facet's edges and vertices.
    pub facets: Vec<Spread>,
    pub nodes: Vec<Spread>,
}

impl Spreads {
    pub(super) fn new(mesh: &Mesh) -> Self {
        let normals = (0..mesh.triangles().len() as u32).map(|id| unit(area_vector(mesh.triangle(id))));
        let mut corners: Vec<(u32, Vec3)> = Vec::new();
        for (triangle, normal) in mesh.triangles().iter().zip(normals) {
            corners.extend(normal.into_iter().flat_map(|normal| triangle.map(|vertex| (vertex, normal))));
        }
        corners.sort_by_key(|corner| corner.0);
        let mut vertices = vec![Spread::ALL; mesh.vertices().len()];
        for ring in corners.chunk_by(|a, b| a.0 == b.0) {
            vertices[ring[0].0 as usize] = Spread::around(ring.iter().map(|it| Spread { axis: it.1, angle: 0.0 }));
        }
        let facets =
            mesh.triangles().iter().map(|it| Spread::around(it.iter().map(|&vertex| vertices[vertex as usize])));
        let mut spreads = Self { facets: facets.collect(), nodes: Vec::new() };
        spreads.add_node(mesh.tree(), Tree::ROOT);
        spreads
    }

    fn add_node(&mut self, tree: &Tree, node: u32) -> Spread {
        self.nodes.push(Spread::ALL);
        self.nodes[node as usize] = match tree.content(node) {
            Content::Children(children) => Spread::around(children.map(|child| self.add_node(tree, child)).into_iter()),
            Content::Items(ids) => Spread::around(ids.iter().map(|&id| self.facets[id as usize])),
        };
        self.nodes[node as usize]
    }
}
