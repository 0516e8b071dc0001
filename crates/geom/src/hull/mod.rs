//! Convex polyhedra.

mod exact;
mod graph;
mod merge;
mod quickhull;

use std::collections::BTreeMap;

use serde::{Deserialize, Serialize, Serializer};

use graph::Graph;
pub(crate) use graph::{Link, RISE};
use merge::{Polygon, Surface};

use crate::shape::check_finite;
use crate::{MassProperties, ShapeError, Vec3};

/// A convex polyhedron; see [`Shape::hull`](crate::Shape::hull).
///
/// ```
/// use carom_geom::{Shape, Vec3};
///
/// let points = [Vec3::zeros(), Vec3::x(), Vec3::y(), Vec3::z(), Vec3::repeat(0.1)];
/// let Ok(Shape::Hull(hull)) = Shape::hull(&points) else { unreachable!() };
/// assert_eq!((hull.vertices().len(), hull.triangles().len()), (4, 4));
/// ```
#[derive(Debug, Deserialize)]
#[serde(try_from = "Vec<Vec3>")]
pub struct Hull {
    vertices: Vec<Vec3>,
    triangles: Vec<[u32; 3]>,
    faces: Vec<Face>,
    edges: Vec<Edge>,
    graph: Graph,
    /// At unit density.
    mass: MassProperties,
    /// The distances from the centre of mass to the farthest vertex and to the nearest face.
    radius: f64,
    thickness: f64,
}

#[derive(Debug)]
pub(crate) struct Face {
    /// Outward, and of unit length.
    pub normal: Vec3,
    /// The face's height along its normal.
    pub offset: f64,
    /// Each vertex, anticlockwise from outside, with the edge that leads to the next.
    pub corners: Box<[(u32, u32)]>,
}

#[derive(Clone, Copy, Debug)]
pub(crate) struct Edge {
    /// To its left and to its right, on the way from its lower vertex to its higher.
    pub faces: [u32; 2],
}

impl Hull {
    pub(crate) fn new(points: &[Vec3]) -> Result<Self, ShapeError> {
        check_finite("hull", points)?;
        let surface = Surface::of(points.to_vec()).ok_or(ShapeError::FlatHull)?;
        let (mut edges, mut edge_ids) = (Vec::new(), BTreeMap::new());
        let mut faces = Vec::new();
        for (face, Polygon { normal, corners }) in (0..).zip(surface.polygons()) {
            let offset = corners.iter().map(|&i| surface.points[i].dot(&normal)).fold(f64::NEG_INFINITY, f64::max);
            let with_edge = |(&start, &end): (&usize, &usize)| {
                let edge = *edge_ids.entry((start.min(end), start.max(end))).or_insert_with(|| {
                    edges.push(Edge { faces: [face; 2] });
                    edges.len() as u32 - 1
                });
                edges[edge as usize].faces[usize::from(end < start)] = face;
                (start as u32, edge)
            };
            let corners = corners.iter().zip(corners.iter().cycle().skip(1)).map(with_edge).collect();
            faces.push(Face { normal, offset, corners });
        }
        let graph = Graph::new(&surface, |start, end| edge_ids.get(&(start.min(end), start.max(end))).copied());

        let Surface { points: vertices, facets, .. } = surface;
        let inside = vertices.iter().sum::<Vec3>() / vertices.len() as f64;
        let mass = MassProperties::of_polyhedron(inside, facets.iter().map(|facet| facet.corners.map(|i| vertices[i])));
        if !(mass.mass > 0.0 && mass.inertia.iter().all(|x| x.is_finite())) {
            return Err(ShapeError::BadDimension { shape: "hull", dimension: "volume", value: mass.mass });
        }
        let radius = vertices.iter().map(|vertex| (vertex - mass.center).norm()).fold(0.0, f64::max);
        let thickness = faces.iter().map(|face| face.offset - face.normal.dot(&mass.center)).fold(radius, f64::min);
        let triangles = facets.iter().map(|facet| facet.corners.map(|i| i as u32)).collect();
        Ok(Self { vertices, triangles, faces, edges, graph, mass, radius, thickness })
    }

    /// The corners, in the order that they were given. Other points are dropped.
    pub fn vertices(&self) -> &[Vec3] {
        &self.vertices
    }

    /// The surface as indices of vertices, anticlockwise from outside.
    pub fn triangles(&self) -> &[[u32; 3]] {
        &self.triangles
    }

    /// Each face's outward unit normal n and offset d. Inside, n·x ≤ d.
    pub(crate) fn planes(&self) -> impl Iterator<Item = (Vec3, f64)> {
        self.faces.iter().map(|face| (face.normal, face.offset))
    }

    #[inline]
    pub(crate) fn vertex(&self, index: u32) -> Vec3 {
        self.vertices[index as usize]
    }

    #[inline]
    pub(crate) fn face(&self, index: u32) -> &Face {
        &self.faces[index as usize]
    }

    #[inline]
    pub(crate) fn edge(&self, index: u32) -> Edge {
        self.edges[index as usize]
    }

    pub(crate) fn thickness(&self) -> f64 {
        self.thickness
    }

    pub(crate) fn unit_mass_properties(&self) -> MassProperties {
        self.mass
    }

    #[inline]
    pub(crate) fn centre(&self) -> Vec3 {
        self.mass.center
    }

    /// No vertex is farther than this from the point.
    #[inline]
    pub(crate) fn radius_bound_about(&self, local: Vec3) -> f64 {
        self.radius + (local - self.mass.center).norm()
    }
}

impl TryFrom<Vec<Vec3>> for Hull {
    type Error = ShapeError;

    fn try_from(points: Vec<Vec3>) -> Result<Self, ShapeError> {
        Self::new(&points)
    }
}

impl Serialize for Hull {
    fn serialize<S: Serializer>(&self, serializer: S) -> Result<S::Ok, S::Error> {
        self.vertices.serialize(serializer)
    }
}
