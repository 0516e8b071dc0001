//! The corners, edges and faces of the flat-sided cores, listed only as far as they can matter.

use arrayvec::ArrayVec;
use smallvec::{SmallVec, smallvec};

use super::Separation;
use super::search::Search;
use crate::Vec3;
use crate::nearest::Near;
use crate::piece::{Ball, Capsule, Cuboid, PlacedHull, Triangle};
use crate::support::Core;
use crate::vector::{perpendicular, sign};

pub(super) type Corners = SmallVec<[Vec3; 8]>;
/// Outward unit normals, with the faces' heights along them.
pub(super) type Faces = SmallVec<[(Vec3, f64); 12]>;
pub(super) type Edges = SmallVec<[Edge; 12]>;

pub(super) struct Edge {
    pub point: Vec3,
    /// Of unit length.
    pub direction: Vec3,
    /// The outward normals along which the edge leads: a chain of arcs, each less than a half turn.
    pub normals: ArrayVec<Vec3, 5>,
}

impl Edge {
    fn new(point: Vec3, direction: Vec3, normals: &[Vec3]) -> Self {
        Self { point, direction, normals: normals.iter().copied().collect() }
    }
}

/// The `_near` methods list at least the features that come within `depth` of the farthest point along a unit
/// `direction`.
pub(super) trait Polytope: Core {
    /// Whether it may have too many features to try them all.
    const IS_LARGE: bool = false;

    fn corners_near(&self, direction: Vec3, depth: f64) -> Corners;

    fn edges_near(&self, _direction: Vec3, _depth: f64) -> Edges {
        Edges::new()
    }

    fn faces_near(&self, _direction: Vec3, _depth: f64) -> Faces {
        Faces::new()
    }

    /// Visits the few faces that are worth trying first against something at `point`.
    fn facing_faces(&self, _point: Vec3, _visit: impl FnMut((Vec3, f64))) {}

    /// A cheap upper bound on the signed distance to a point.
    fn distance_bound(&self, _point: Vec3) -> f64 {
        f64::INFINITY
    }
}

impl<A: Polytope, B: Core> Search<'_, A, B> {
    #[inline]
    pub(super) fn offer_facing_faces(&mut self) {
        self.a.facing_faces(self.offset + self.b.middle(), |face| self.offer_face_of_a(face));
    }
}

/// Takes the best of two small polytopes' faces and edge pairs, and widens it to their distance.
pub(super) fn widened<A: Polytope + Near, B: Polytope + Near>(a: &A, b: &B, found: Separation) -> Separation {
    let mut search = Search { best: found, ..Search::new(a, b) };
    b.corners_near(-found.normal, f64::INFINITY).into_iter().for_each(|corner| search.offer_point_of_b(corner));
    a.corners_near(found.normal, f64::INFINITY).into_iter().for_each(|corner| search.offer_point_of_a(corner));
    search.finish()
}

impl Polytope for Ball {
    fn corners_near(&self, _: Vec3, _: f64) -> Corners {
        smallvec![Vec3::zeros()]
    }
}

impl Polytope for Capsule {
    fn corners_near(&self, _: Vec3, _: f64) -> Corners {
        self.ends().into_iter().collect()
    }

    fn edges_near(&self, _: Vec3, _: f64) -> Edges {
        let x = perpendicular(self.axis);
        let y = self.axis.cross(&x);
        smallvec![Edge::new(Vec3::zeros(), self.axis, &[x, y, -x, -y, x])]
    }
}

impl Triangle {
    /// The unit direction from each corner to the next.
    #[inline]
    pub(super) fn edge_directions(&self) -> [Vec3; 3] {
        let [u, v] = self.spokes;
        [u, v - u, -v].map(|side| side.normalize())
    }
}

impl Polytope for Triangle {
    fn corners_near(&self, _: Vec3, _: f64) -> Corners {
        self.offsets().into_iter().collect()
    }

    fn edges_near(&self, _: Vec3, _: f64) -> Edges {
        let edge = |(start, along): (Vec3, Vec3)| {
            Edge::new(start, along, &[self.normal, along.cross(&self.normal), -self.normal])
        };
        self.offsets().into_iter().zip(self.edge_directions()).map(edge).collect()
    }

    fn faces_near(&self, _: Vec3, _: f64) -> Faces {
        smallvec![(self.normal, 0.0), (-self.normal, 0.0)]
    }

    #[inline]
    fn facing_faces(&self, _: Vec3, mut visit: impl FnMut((Vec3, f64))) {
        visit((self.normal, 0.0));
        visit((-self.normal, 0.0));
    }

    fn distance_bound(&self, point: Vec3) -> f64 {
        self.nearest(point).distance
    }
}

impl Cuboid {
    /// The indices of the corners within `depth` of the farthest.
    fn cap(&self, direction: Vec3, depth: f64) -> impl Iterator<Item = u32> {
        let rises = self.frame.local_vector(direction).component_mul(&self.half);
        let drop =
            move |corner: u32, i: usize| rises[i].abs() - if corner >> i & 1 == 1 { rises[i] } else { -rises[i] };
        (0..8).filter(move |&corner| drop(corner, 0) + drop(corner, 1) + drop(corner, 2) <= depth.max(0.0))
    }

    fn outward(&self, corner: u32, axis: usize) -> Vec3 {
        if corner >> axis & 1 == 1 { self.frame.axis(axis) } else { -self.frame.axis(axis) }
    }
}

impl Polytope for Cuboid {
    fn corners_near(&self, direction: Vec3, depth: f64) -> Corners {
        self.cap(direction, depth).map(|corner| self.corner(corner)).collect()
    }

    fn edges_near(&self, direction: Vec3, depth: f64) -> Edges {
        let (mut edges, mut listed) = (Edges::new(), 0u8);
        for corner in self.cap(direction, depth) {
            listed |= 1 << corner;
            for i in (0..3).filter(|i| listed >> (corner ^ 1 << i) & 1 == 0) {
                let (j, k) = ((i + 1) % 3, (i + 2) % 3);
                let normals = [self.outward(corner, j), self.outward(corner, k)];
                let middle = normals[0] * self.half[j] + normals[1] * self.half[k];
                edges.push(Edge::new(middle, self.frame.axis(i), &normals));
            }
        }
        edges
    }

    fn faces_near(&self, _: Vec3, _: f64) -> Faces {
        (0..6).map(|face| (self.outward(7 * (face % 2), face as usize / 2), self.half[face as usize / 2])).collect()
    }

    #[inline]
    fn facing_faces(&self, point: Vec3, mut visit: impl FnMut((Vec3, f64))) {
        for i in [2, 1, 0] {
            let axis = self.frame.axis(i);
            visit((axis * sign(axis.dot(&point)), self.half[i]));
        }
    }

    fn distance_bound(&self, point: Vec3) -> f64 {
        self.nearest(point).distance
    }
}

impl Polytope for PlacedHull<'_> {
    const IS_LARGE: bool = true;

    fn corners_near(&self, direction: Vec3, depth: f64) -> Corners {
        let cap = self.hull.cap(self.frame.local_vector(direction), depth);
        cap.into_iter().map(|vertex| self.frame.vector(self.hull.vertex(vertex))).collect()
    }

    fn edges_near(&self, direction: Vec3, depth: f64) -> Edges {
        let Self { frame, hull } = self;
        let cap = hull.cap(frame.local_vector(direction), depth);
        let mut edges = Edges::new();
        for &vertex in &cap {
            let point = frame.vector(hull.vertex(vertex));
            for link in
                hull.links(vertex).iter().filter(|link| vertex < link.to || cap.binary_search(&link.to).is_err())
            {
                if let Some(edge) = link.edge {
                    let normals = hull.edge(edge).faces.map(|face| frame.vector(hull.face(face).normal));
                    edges.push(Edge::new(point, frame.vector(link.direction), &normals));
                }
            }
        }
        edges
    }

    fn faces_near(&self, direction: Vec3, depth: f64) -> Faces {
        let Self { frame, hull } = self;
        let mut faces = SmallVec::<[u32; 24]>::new();
        for &vertex in &hull.cap(frame.local_vector(direction), depth) {
            for link in hull.links(vertex) {
                link.edge.into_iter().for_each(|edge| faces.push(hull.edge(edge).faces[usize::from(link.to < vertex)]));
            }
        }
        faces.sort_unstable();
        faces.dedup();
        faces.iter().copied().map(|face| hull.face(face)).map(|face| (frame.vector(face.normal), face.offset)).collect()
    }
}
