//! A flat-sided core against a cylinder, a cone or an ellipsoid, feature by feature.

use super::Separation;
use super::gjk::{Guide, Start};
use super::polytope::{Edge, Polytope};
use super::search::Search;
use crate::Vec3;
use crate::nearest::Near;
use crate::support::Core;

/// A curved core. As the second of a search, it offers the normals that it makes with the first one's features.
pub(super) trait Round: Near + Sized {
    /// The outward normal of each flat end, and its height.
    fn caps(&self) -> impl Iterator<Item = (Vec3, f64)>;

    /// Offers what its curved face makes with a corner.
    fn offer_corner<A: Core>(search: &mut Search<A, Self>, corner: Vec3);

    /// Offers what its curved face makes with an edge.
    fn offer_edge<A: Core>(search: &mut Search<A, Self>, edge: &Edge);

    /// Offers what its rims make with an edge.
    fn offer_rims<A: Core>(_search: &mut Search<A, Self>, _edge: &Edge) {}
}

pub(super) fn polytope_round<A: Polytope, B: Round>(a: &A, b: &B) -> Separation {
    let mut search = Search::new(a, b);
    search.offer_facing_faces();
    b.caps().for_each(|cap| search.offer_face_of_b(cap));
    // No gap exceeds the distance from one piece to any point of the other.
    let ceiling = a.distance_bound(search.tip_of_b()).min(b.nearest(search.tip_of_a()).distance);
    if !search.is_beaten_by(ceiling) {
        return search.finish();
    }
    let is_rough = A::IS_LARGE || search.best.gap == f64::NEG_INFINITY;
    let guide = if is_rough { search.guide(Start::COLD) } else { Guide { along: search.best, ceiling } };
    let (normal, depth) = (guide.along.normal, guide.depth(search.noise));
    a.faces_near(normal, depth).into_iter().for_each(|face| search.offer_face_of_a(face));

    let (corners, mut edges) = (a.corners_near(normal, depth), a.edges_near(normal, depth));
    corners.iter().for_each(|&corner| B::offer_corner(&mut search, corner));
    edges.retain(|edge| may_lead(&search, edge));
    edges.iter().for_each(|edge| B::offer_edge(&mut search, edge));
    edges.iter().for_each(|edge| B::offer_rims(&mut search, edge));
    corners.into_iter().for_each(|corner| search.offer_point_of_a(corner));
    search.finish()
}

/// False if the round core's centre alone spoils every normal along which the edge leads.
fn may_lead<A: Core, B: Core>(search: &Search<A, B>, edge: &Edge) -> bool {
    edge.normals.iter().any(|normal| (search.offset - edge.point).dot(normal) > search.best.gap.min(0.0))
}
