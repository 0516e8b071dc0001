//! The graph of a hull's vertices, and climbing it to the farthest vertex in a direction.

use std::array::from_fn;
use std::hint::select_unpredictable;

use smallvec::{SmallVec, smallvec};

use super::Hull;
use super::exact::between;
use super::merge::Surface;
use super::quickhull::Facet;
use crate::Vec3;

/// A slope above this, for a direction of unit size, is a true rise and not rounding. A climb therefore ends.
pub(crate) const RISE: f64 = 4.0 * f64::EPSILON;
/// Up to this many vertices, looking at them all is quicker than following links.
const FEW_VERTICES: usize = 24;
/// The most cells along a side of the cube map of starting vertices.
const MAX_CELLS: usize = 32;

/// A side of the surface's triangles, from one vertex. These include the diagonals of faces, with which the graph is
/// exactly convex and has no false summit.
#[derive(Clone, Copy, Debug)]
pub(crate) struct Link {
    /// Of unit length.
    pub direction: Vec3,
    pub to: u32,
    /// The index of the edge, unless this is a diagonal.
    pub edge: Option<u32>,
}

#[derive(Debug)]
pub(super) struct Graph {
    links: Vec<Link>,
    /// Where each vertex's links begin, and where the last one's end.
    first_link: Vec<u32>,
    /// If the vertices are many, the farthest towards the centre of each cell of a cube map.
    starts: Vec<u32>,
    cells: usize,
    /// If the vertices are few, their coordinates in fours. The first vertex fills up the last four.
    fours: Vec<[[f64; 4]; 3]>,
}

impl Graph {
    pub(super) fn new(surface: &Surface, edge_between: impl Fn(usize, usize) -> Option<u32>) -> Self {
        let mut sides: Vec<_> = surface.facets.iter().flat_map(Facet::sides).collect();
        sides.sort_unstable();
        let link = |&(start, end, _): &(usize, usize, usize)| Link {
            direction: between(surface.grid[start], surface.grid[end]).normalize(),
            to: end as u32,
            edge: edge_between(start, end),
        };
        let count = surface.points.len();
        let first_link = (0..=count).map(|vertex| sides.partition_point(|side| side.0 < vertex) as u32).collect();
        let cells = (count / 4).isqrt().clamp(1, MAX_CELLS);
        let four = |points: &[Vec3]| from_fn(|axis| from_fn(|it| points.get(it).unwrap_or(&surface.points[0])[axis]));
        let fours = surface.points.chunks(4).filter(|_| count <= FEW_VERTICES).map(four).collect();
        let mut graph = Self { links: sides.iter().map(link).collect(), first_link, starts: Vec::new(), cells, fours };
        for cell in 0..if count <= FEW_VERTICES { 0 } else { 6 * cells * cells } {
            let start = graph.climb(graph.starts.last().copied().unwrap_or(0), graph.centre_of(cell));
            graph.starts.push(start);
        }
        graph
    }

    fn centre_of(&self, cell: usize) -> Vec3 {
        let side = cell / (self.cells * self.cells);
        let coordinate = |index: usize| (2 * (index % self.cells) + 1) as f64 / self.cells as f64 - 1.0;
        let (axis, mut centre) = (side / 2, Vec3::zeros());
        centre[axis] = [1.0, -1.0][side % 2];
        centre[(axis + 1) % 3] = coordinate(cell / self.cells);
        centre[(axis + 2) % 3] = coordinate(cell);
        centre
    }

    fn cell_of(&self, direction: Vec3) -> usize {
        let axis = direction.iamax();
        let scale = 0.5 / direction[axis].abs();
        let index = |i: usize| (((direction[i % 3] * scale + 0.5) * self.cells as f64) as usize).min(self.cells - 1);
        ((2 * axis + usize::from(direction[axis] < 0.0)) * self.cells + index(axis + 1)) * self.cells + index(axis + 2)
    }

    #[inline]
    fn links(&self, vertex: u32) -> &[Link] {
        &self.links[self.first_link[vertex as usize] as usize..self.first_link[vertex as usize + 1] as usize]
    }

    /// The farthest of few vertices, to the rounding of their heights. It has no branch that could be guessed wrong.
    #[inline]
    fn scan(&self, direction: Vec3) -> u32 {
        let higher = |a: (f64, u32), b: (f64, u32)| {
            (if b.0 > a.0 { b.0 } else { a.0 }, select_unpredictable(b.0 > a.0, b.1, a.1))
        };
        let tops = (0..).zip(&self.fours).map(|(four, [x, y, z])| {
            let heights: [f64; 4] = from_fn(|it| x[it] * direction.x + y[it] * direction.y + z[it] * direction.z);
            let [a, b, c, d] = from_fn(|it| (heights[it], 4 * four + it as u32));
            higher(higher(a, b), higher(c, d))
        });
        tops.fold((f64::NEG_INFINITY, 0), higher).1
    }

    fn climb(&self, mut vertex: u32, direction: Vec3) -> u32 {
        let least_rise = RISE * direction.abs().sum() + f64::MIN_POSITIVE;
        loop {
            let (mut steepest, mut next) = (least_rise, vertex);
            for link in self.links(vertex) {
                let slope = link.direction.dot(&direction);
                if slope > steepest {
                    (steepest, next) = (slope, link.to);
                }
            }
            if next == vertex {
                return vertex;
            }
            vertex = next;
        }
    }
}

impl Hull {
    #[inline]
    pub(crate) fn links(&self, vertex: u32) -> &[Link] {
        self.graph.links(vertex)
    }

    /// The farthest vertex along a direction.
    pub(crate) fn summit(&self, direction: Vec3) -> u32 {
        let graph = &self.graph;
        let start = if graph.fours.is_empty() { graph.starts[graph.cell_of(direction)] } else { graph.scan(direction) };
        graph.climb(start, direction)
    }

    /// A vertex that is farthest along a direction, to rounding.
    #[inline]
    fn leader(&self, direction: Vec3) -> u32 {
        if self.graph.fours.is_empty() { self.summit(direction) } else { self.graph.scan(direction) }
    }

    #[inline]
    pub(crate) fn support(&self, direction: Vec3) -> Vec3 {
        self.vertex(self.leader(direction))
    }

    /// The vertices within `depth` of the farthest along a unit direction, in order.
    pub(crate) fn cap(&self, direction: Vec3, depth: f64) -> SmallVec<[u32; FEW_VERTICES]> {
        let summit = self.leader(direction);
        let floor = self.vertex(summit).dot(&direction) - depth.max(0.0);
        let is_in_cap = |vertex: &u32| self.vertex(*vertex).dot(&direction) >= floor;
        let look_at_all = || (0..self.vertices.len() as u32).filter(is_in_cap).collect();
        if self.vertices.len() <= FEW_VERTICES {
            return look_at_all();
        }
        let (mut cap, mut done): (SmallVec<[u32; FEW_VERTICES]>, _) = (smallvec![summit], 0);
        while let Some(&vertex) = cap.get(done) {
            for next in self.links(vertex).iter().map(|link| link.to).filter(is_in_cap) {
                if cap.len() == FEW_VERTICES {
                    return look_at_all();
                } else if !cap.contains(&next) {
                    cap.push(next);
                }
            }
            done += 1;
        }
        cap.sort_unstable();
        cap
    }
}
