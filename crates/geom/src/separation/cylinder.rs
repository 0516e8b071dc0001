//! A cylinder against a flat-sided core or another cylinder, feature by feature: caps, side and rims.

use super::gjk::Guide;
use super::polytope::{Edge, Polytope};
use super::rim::{line_normals, rim_rim};
use super::search::Search;
use super::{Carrier, Separation};
use crate::Vec3;
use crate::nearest::Near;
use crate::piece::Cylinder;
use crate::support::Core;
use crate::vector::cross_units;

/// Below this sine, where two axes pass each other is too sensitive to be a useful probe.
const SKEW: f64 = 1e-6;

pub(super) fn polytope_cylinder<A: Polytope>(a: &A, b: &Cylinder) -> Separation {
    let mut search = Search::new(a, b);
    search.offer_facing_faces();
    b.caps().into_iter().for_each(|cap| search.offer_face_of_b(cap));
    // No gap exceeds the distance from one piece to any point of the other.
    let ceiling = a.distance_bound(search.tip_of_b()).min(b.nearest(search.tip_of_a()).distance);
    if !search.is_beaten_by(ceiling) {
        return search.finish();
    }
    let guide = if A::IS_LARGE { search.guide() } else { Guide { along: search.best, ceiling } };
    let (normal, depth) = (guide.along.normal, guide.depth(search.noise));
    a.faces_near(normal, depth).into_iter().for_each(|face| search.offer_face_of_a(face));

    let corners = a.corners_near(normal, depth);
    for corner in &corners {
        search.offer(-b.spoke_towards(corner - search.offset).0, Carrier::B);
    }
    let mut edges = a.edges_near(normal, depth);
    edges.retain(|edge| may_lead(&search, edge));
    edges.iter().for_each(|edge| search.offer_edges(edge.direction, b.axis()));
    for edge in &edges {
        for (outward, tangent) in line_normals(b, edge.point - search.offset, edge.direction) {
            search.offer(-outward, Carrier::Edges(edge.direction, tangent));
        }
    }
    corners.into_iter().for_each(|corner| search.offer_point_of_a(corner));
    search.finish()
}

/// False if the cylinder's centre alone spoils every normal along which the edge leads.
fn may_lead<A: Core>(search: &Search<A, Cylinder>, edge: &Edge) -> bool {
    edge.normals.iter().any(|normal| (search.offset - edge.point).dot(normal) > search.best.gap.min(0.0))
}

/// `a` is the wider.
pub(super) fn cylinder_cylinder(a: &Cylinder, b: &Cylinder) -> Separation {
    let mut search = Search::new(a, b);
    a.caps().into_iter().for_each(|cap| search.offer_face_of_a(cap));
    b.caps().into_iter().for_each(|cap| search.offer_face_of_b(cap));
    search.offer(a.spoke_towards(search.offset).0, Carrier::A);
    search.offer_edges(a.axis(), b.axis());
    if !search.is_beaten_by(ceiling(&search)) {
        return search.finish();
    }
    for (outward, tangent) in line_normals(a, search.offset, b.axis()) {
        search.offer(outward, Carrier::Edges(tangent, b.axis()));
    }
    for (outward, tangent) in line_normals(b, -search.offset, a.axis()) {
        search.offer(-outward, Carrier::Edges(a.axis(), tangent));
    }
    let guide = Guide { along: search.best, ceiling: ceiling(&search) };
    if search.is_beaten_by(guide.ceiling) {
        let (normal, depth) = (guide.along.normal, guide.depth(search.noise));
        for rim_a in a.rims_near(normal, depth) {
            for rim_b in b.rims_near(-normal, depth) {
                rim_rim(&mut search, rim_a, rim_b, depth + guide.along.gap);
            }
        }
    }
    search.finish()
}

/// An upper bound on the gap, from the points that are nearest if the best normal so far is the best of all.
fn ceiling(search: &Search<Cylinder, Cylinder>) -> f64 {
    let Search { a, b, offset, .. } = *search;
    let skew = cross_units(a.axis(), b.axis());
    let passing = match skew.norm_squared() {
        sine_squared if sine_squared > SKEW * SKEW => offset.cross(&a.axis()).dot(&skew) / sine_squared,
        _ => -offset.dot(&b.axis()),
    };
    let abreast = b.axis() * passing.clamp(-b.half_length, b.half_length);
    let on_side = abreast + b.spoke_towards(-search.best.normal).0 * b.radius;
    let on_cap = b.axis() * b.half_length.copysign(-search.best.normal.dot(&b.axis()));
    let probes = [search.tip_of_b(), offset + on_side, offset + on_cap];
    probes.into_iter().map(|probe| a.nearest(probe).distance).fold(b.nearest(search.tip_of_a()).distance, f64::min)
}

impl Cylinder {
    fn caps(&self) -> [(Vec3, f64); 2] {
        [(self.axis(), self.half_length), (-self.axis(), self.half_length)]
    }

    /// The centres of the rims that come within `depth` of the farthest point along a unit direction.
    fn rims_near(&self, direction: Vec3, depth: f64) -> impl Iterator<Item = Vec3> {
        let rise = self.axis().dot(&direction) * self.half_length;
        let leading = self.axis() * self.half_length.copysign(rise);
        [leading, -leading].into_iter().take(if 2.0 * rise.abs() <= depth { 2 } else { 1 })
    }
}
