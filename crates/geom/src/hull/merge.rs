//! Joins a hull's coplanar triangles into faces, and finds the points that are not true corners.

use super::exact::{GridPoint, between, snap};
use super::quickhull::{Facet, surface};
use crate::{Aabb, Vec3};

/// Corners within this fraction of the hull's size of a plane lie in it. It is some hundreds of rounding errors, so
/// that a turned box keeps six faces.
const COPLANAR: f64 = 1e-13;
/// Corners within this fraction of the hull's size of each other are one corner.
const COINCIDENT: f64 = 1e-10;

/// A hull in which every point is a corner.
pub(super) struct Surface {
    pub points: Vec<Vec3>,
    pub grid: Vec<GridPoint>,
    pub facets: Vec<Facet>,
    /// In grid units.
    tolerance: f64,
}

/// A flat, convex face.
pub(super) struct Polygon {
    pub normal: Vec3,
    /// Anticlockwise from outside.
    pub corners: Vec<usize>,
}

impl Surface {
    /// Rebuilds until no point is dropped, so that building from the result's points gives the same result.
    pub(super) fn of(mut points: Vec<Vec3>) -> Option<Self> {
        loop {
            let grid = snap(&points);
            let facets = surface(&grid)?;
            let extent = grid.iter().flatten().map(|x| x.abs()).max()? as f64;
            let bounds = Aabb::of_points(points.iter().copied());
            let remoteness = bounds.min.amax().max(bounds.max.amax()) / (bounds.max * 0.5 - bounds.min * 0.5).max();
            let tolerance = extent * (COPLANAR + 4.0 * f64::EPSILON * remoteness).min(COINCIDENT);
            let built = Self { points, grid, facets, tolerance };
            // One test at a time: together they could drop every point of a cluster.
            let keep = built.distinct_points(COINCIDENT * extent).unwrap_or_else(|| built.true_corners());
            if keep.iter().all(|&kept| kept) {
                return Some(built);
            }
            points = built.points.iter().zip(keep).filter_map(|(point, kept)| kept.then_some(*point)).collect();
        }
    }

    /// Which points to keep so that none is near another; `None` if none is.
    fn distinct_points(&self, distance: f64) -> Option<Vec<bool>> {
        let mut keep = vec![false; self.points.len()];
        self.facets.iter().flat_map(|facet| facet.corners).for_each(|corner| keep[corner] = true);
        let mut found = false;
        for (start, end, _) in self.facets.iter().flat_map(Facet::sides) {
            if start < end && keep[start] && between(self.grid[start], self.grid[end]).norm() <= distance {
                keep[end] = false;
                found = true;
            }
        }
        found.then_some(keep)
    }

    /// Which points have three or more faces around them.
    fn true_corners(&self) -> Vec<bool> {
        let (groups, group_of) = self.coplanar_groups();
        let mut edges = vec![0; self.points.len()];
        groups.iter().flat_map(|group| self.outline(group, &group_of)).for_each(|(start, _)| edges[start] += 1);
        edges.into_iter().map(|count| count >= 3).collect()
    }

    /// Grows groups from the largest facets, whose planes are the most trustworthy. Also gives each facet's group.
    fn coplanar_groups(&self) -> (Vec<Vec<usize>>, Vec<usize>) {
        const NONE: usize = usize::MAX;
        let areas: Vec<Vec3> = self.facets.iter().map(|facet| facet.plane.normal()).collect();
        let mut seeds: Vec<usize> = (0..self.facets.len()).collect();
        seeds.sort_by(|&a, &b| areas[b].norm_squared().total_cmp(&areas[a].norm_squared()));
        let (mut groups, mut group_of) = (Vec::new(), vec![NONE; self.facets.len()]);
        for seed in seeds {
            if group_of[seed] != NONE {
                continue;
            }
            let depth = self.tolerance * areas[seed].norm();
            let in_plane = |&corner: &usize| self.facets[seed].plane.height(self.grid[corner]) >= -depth;
            let (mut group, mut done) = (vec![seed], 0);
            group_of[seed] = groups.len();
            while let Some(&facet) = group.get(done) {
                for next in self.facets[facet].neighbours {
                    let is_free = group_of[next] == NONE && areas[next].dot(&areas[seed]) > 0.0;
                    if is_free && self.facets[next].corners.iter().all(in_plane) {
                        group_of[next] = groups.len();
                        group.push(next);
                    }
                }
                done += 1;
            }
            groups.push(group);
        }
        (groups, group_of)
    }

    /// The sides that bound a group, sorted by their starts.
    fn outline(&self, group: &[usize], group_of: &[usize]) -> Vec<(usize, usize)> {
        let sides = group.iter().flat_map(|&facet| self.facets[facet].sides());
        let mut outline: Vec<_> =
            sides.filter(|side| group_of[side.2] != group_of[group[0]]).map(|(start, end, _)| (start, end)).collect();
        outline.sort_unstable();
        outline
    }

    /// The faces. A group that does not make a convex polygon stays as triangles.
    pub(super) fn polygons(&self) -> Vec<Polygon> {
        let (groups, group_of) = self.coplanar_groups();
        let mut polygons = Vec::new();
        for group in &groups {
            let normal = group.iter().map(|&facet| self.facets[facet].plane.normal()).sum::<Vec3>().normalize();
            match single_loop(&self.outline(group, &group_of)).filter(|corners| self.is_convex(corners, normal)) {
                Some(corners) => polygons.push(Polygon { normal, corners }),
                None => polygons.extend(group.iter().map(|&facet| {
                    let Facet { plane, corners, .. } = self.facets[facet];
                    Polygon { normal: plane.normal().normalize(), corners: corners.to_vec() }
                })),
            }
        }
        polygons
    }

    fn is_convex(&self, corners: &[usize], normal: Vec3) -> bool {
        let side =
            |i: usize| between(self.grid[corners[i % corners.len()]], self.grid[corners[(i + 1) % corners.len()]]);
        (0..corners.len()).all(|i| side(i).cross(&side(i + 1)).dot(&normal) > 0.0)
    }
}

/// The corners in order, if the sorted sides make one loop.
fn single_loop(sides: &[(usize, usize)]) -> Option<Vec<usize>> {
    let &(first, mut corner) = sides.first()?;
    let mut corners = vec![first];
    while corner != first && corners.len() < sides.len() {
        corners.push(corner);
        corner = sides[sides.binary_search_by_key(&corner, |side| side.0).ok()?].1;
    }
    (corner == first && corners.len() == sides.len()).then_some(corners)
}
