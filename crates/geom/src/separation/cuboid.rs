//! A box or a rectangle against another, or against a triangle: the separating axis test, in the box's frame.

use super::search::Search;
use super::{Carrier, Separation};
use crate::Vec3;
use crate::piece::{Cuboid, Triangle};
use crate::support::Core;
use crate::tolerance::PARALLEL;
use crate::vector::{sign, taxicab};

pub(super) fn cuboid_cuboid(a: &Cuboid, b: &Cuboid) -> Separation {
    let mut search = Search::new(a, b);
    let centre = a.frame.local_vector(search.offset);
    let axes = [0, 1, 2].map(|j| a.frame.local_vector(b.frame.axis(j)));
    let arms = [0, 1, 2].map(|j| axes[j] * b.half[j]);

    // From z down, so that a rectangle's face wins ties with its sides.
    let gaps = centre.abs() - a.half - (arms[0].abs() + arms[1].abs() + arms[2].abs());
    for i in [2, 1, 0] {
        search.offer_measured(a.frame.axis(i) * sign(centre[i]), gaps[i], Carrier::A);
    }
    for j in [2, 1, 0] {
        let along = centre.dot(&axes[j]);
        let gap = along.abs() - b.half[j] - taxicab(axes[j].component_mul(&a.half));
        search.offer_measured(b.frame.axis(j) * sign(along), gap, Carrier::B);
    }
    for j in 0..3 {
        let crosses = Crosses(axes[j]);
        let radii = crosses.project(arms[(j + 1) % 3]).abs() + crosses.project(arms[(j + 2) % 3]).abs();
        crosses.offer(&mut search, crosses.project(centre), radii);
    }
    search.finish()
}

pub(super) fn cuboid_triangle(a: &Cuboid, b: &Triangle) -> Separation {
    let mut search = Search::new(a, b);
    search.offer_face_of_b((b.normal * -sign(search.offset.dot(&b.normal)), 0.0));

    let first = a.frame.local_vector(search.offset);
    let [u, v] = b.spokes.map(|spoke| a.frame.local_vector(spoke));
    let corners = [first, first + u, first + v];
    for i in [2, 1, 0] {
        let [p, q, r] = corners.map(|corner| corner[i]);
        let (ahead, behind) = (p.min(q).min(r), -p.max(q).max(r));
        search.offer_measured(a.frame.axis(i) * sign(ahead - behind), ahead.max(behind) - a.half[i], Carrier::A);
    }
    for (side, start, to_apex) in [(u, first, v), (v, first, u), (v - u, corners[1], -u)] {
        let crosses = Crosses(side);
        let half_span = crosses.project(to_apex) * 0.5;
        crosses.offer(&mut search, crosses.project(start) + half_span, half_span.abs());
    }
    search.finish()
}

/// The cross products of the box's three axes with an edge that is given in the box's frame. Their components are
/// those of the edge, with no rounding, so the gaps along them are accurate however nearly parallel the edges are.
pub(super) struct Crosses(pub Vec3);

impl Crosses {
    /// A vector's dot product with each of the three.
    #[inline]
    pub(super) fn project(&self, vector: Vec3) -> Vec3 {
        self.0.cross(&vector)
    }

    /// Offers the three, given the middle and the half width of the other piece's projection on each.
    #[inline]
    pub(super) fn offer<B: Core>(&self, search: &mut Search<Cuboid, B>, middles: Vec3, radii: Vec3) {
        let (Cuboid { frame, half }, edge) = (search.a, self.0);
        let parallel = PARALLEL * PARALLEL * edge.norm_squared();
        for (i, j, k) in [(0, 1, 2), (1, 2, 0), (2, 0, 1)] {
            let length_squared = edge[j] * edge[j] + edge[k] * edge[k];
            let scaled_gap = middles[i].abs() - radii[i] - half[j] * edge[k].abs() - half[k] * edge[j].abs();
            // Signed squares compare as the gaps do, and spare the losers a square root.
            let to_beat = search.best.gap + search.noise;
            if scaled_gap * scaled_gap.abs() > to_beat * to_beat.abs() * length_squared && length_squared > parallel {
                let scale = 1.0 / length_squared.sqrt();
                let normal = (frame.axis(k) * edge[j] - frame.axis(j) * edge[k]) * scale.copysign(middles[i]);
                let carrier = Carrier::Edges(frame.axis(i), frame.vector(edge).normalize());
                search.best = Separation { normal, gap: scaled_gap * scale, carrier };
            }
        }
    }
}
