//! Quickhull with exact predicates, which gives a closed, convex surface of triangles whatever the input.

use super::exact::{GridPlane, GridPoint, between};

/// Points that are thinner than this fraction of their length are flat: their thickness may well be rounding.
const FLAT: f64 = 1e-9;

/// A triangle of the surface, anticlockwise from outside.
#[derive(Clone, Copy)]
pub(super) struct Facet {
    pub corners: [usize; 3],
    /// The facet across the side that starts at each corner.
    pub neighbours: [usize; 3],
    pub plane: GridPlane,
}

impl Facet {
    /// Each side's start, its end and the facet across it.
    pub(super) fn sides(&self) -> [(usize, usize, usize); 3] {
        [0, 1, 2].map(|i| (self.corners[i], self.corners[(i + 1) % 3], self.neighbours[i]))
    }
}

/// The surface of the points' convex hull; `None` if they are flat.
pub(super) fn surface(points: &[GridPoint]) -> Option<Vec<Facet>> {
    let [a, b, c, d] = tetrahedron(points)?;
    let mut growth = Growth { points, facets: Vec::new(), outside: Vec::new(), buried: Vec::new() };
    growth.add([a, b, c], [1, 2, 3]);
    growth.add([b, a, d], [0, 3, 2]);
    growth.add([c, b, d], [0, 1, 3]);
    growth.add([a, c, d], [0, 2, 1]);
    growth.hand_out(0..points.len(), 0);

    let mut facet_from = vec![0; points.len()];
    let mut next = 0;
    while next < growth.facets.len() {
        let plane = growth.facets[next].plane;
        if let Some(apex) = farthest(growth.outside[next].iter().copied(), |i| plane.height(points[i])) {
            growth.raise(next, apex, &mut facet_from);
        }
        next += 1;
    }
    Some(growth.finish())
}

fn farthest(candidates: impl Iterator<Item = usize>, distance: impl Fn(usize) -> f64) -> Option<usize> {
    candidates.map(|i| (i, distance(i))).max_by(|a, b| a.1.total_cmp(&b.1)).map(|(i, _)| i)
}

/// Four points far apart, the last of them below the triangle of the others.
fn tetrahedron(points: &[GridPoint]) -> Option<[usize; 4]> {
    let all = || 0..points.len();
    let a = farthest(all(), |i| between(points[0], points[i]).norm_squared())?;
    let b = farthest(all(), |i| between(points[a], points[i]).norm_squared())?;
    let base = between(points[a], points[b]);
    let c = farthest(all(), |i| between(points[a], points[i]).cross(&base).norm_squared())?;
    let plane = GridPlane::through([a, b, c].map(|i| points[i]));
    let d = farthest(all(), |i| plane.height(points[i]).abs())?;
    let height = plane.height(points[d]);
    let is_solid = height.abs() > FLAT * base.norm() * plane.normal().norm();
    is_solid.then_some(if height < 0.0 { [a, b, c, d] } else { [b, a, c, d] })
}

struct Growth<'a> {
    points: &'a [GridPoint],
    facets: Vec<Facet>,
    /// For each facet, points above it that wait their turn.
    outside: Vec<Vec<usize>>,
    buried: Vec<bool>,
}

impl Growth<'_> {
    fn add(&mut self, corners: [usize; 3], neighbours: [usize; 3]) {
        self.facets.push(Facet { corners, neighbours, plane: GridPlane::through(corners.map(|i| self.points[i])) });
        self.outside.push(Vec::new());
        self.buried.push(false);
    }

    fn sees(&self, point: usize, facet: usize) -> bool {
        self.facets[facet].plane.height(self.points[point]) > 0.0
    }

    /// Gives each point to a facet from `first` on that it is above. A point above none is inside the hull.
    fn hand_out(&mut self, points: impl IntoIterator<Item = usize>, first: usize) {
        for point in points {
            if let Some(facet) = (first..self.facets.len()).find(|&facet| self.sees(point, facet)) {
                self.outside[facet].push(point);
            }
        }
    }

    /// Replaces the facets that `apex` sees, of which `seen` is one, by a cone from their outline to it.
    fn raise(&mut self, seen: usize, apex: usize, facet_from: &mut [usize]) {
        let first = self.facets.len();
        let (mut pending, mut orphans) = (vec![seen], Vec::new());
        self.buried[seen] = true;
        while let Some(facet) = pending.pop() {
            orphans.extend(std::mem::take(&mut self.outside[facet]));
            for (start, end, beyond) in self.facets[facet].sides() {
                if self.buried[beyond] {
                    continue;
                }
                if self.sees(apex, beyond) {
                    self.buried[beyond] = true;
                    pending.push(beyond);
                } else {
                    facet_from[start] = self.facets.len();
                    self.connect(beyond, end, self.facets.len());
                    self.add([start, end, apex], [beyond; 3]);
                }
            }
        }
        for facet in first..self.facets.len() {
            let next = facet_from[self.facets[facet].corners[1]];
            self.facets[facet].neighbours[1] = next;
            self.facets[next].neighbours[2] = facet;
        }
        self.hand_out(orphans, first);
    }

    fn connect(&mut self, facet: usize, side_start: usize, neighbour: usize) {
        let facet = &mut self.facets[facet];
        for (corner, across) in facet.corners.iter().zip(&mut facet.neighbours) {
            if *corner == side_start {
                *across = neighbour;
            }
        }
    }

    fn finish(self) -> Vec<Facet> {
        let kept: Vec<usize> = (0..self.facets.len()).filter(|&facet| !self.buried[facet]).collect();
        let renumber = |old| kept.partition_point(|&facet| facet < old);
        kept.iter().map(|&i| Facet { neighbours: self.facets[i].neighbours.map(renumber), ..self.facets[i] }).collect()
    }
}
