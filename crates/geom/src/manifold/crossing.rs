//! Two boxes whose edges cross. If nothing else comes within the margin, that point needs no clipping.

use super::Manifold;
use crate::contact::{Feature, Label, pair_id};
use crate::piece::Cuboid;
use crate::support::Core;
use crate::vector::largest;
use crate::{Contact, Separation, Vec3};

/// Edges that cross at a smaller sine, or faces that rise from them at less, are left to the clipping.
const CLEARLY: f64 = 1e-3;

/// The edge that a box turns in some direction.
struct Ridge {
    /// Less the box's centre.
    middle: Vec3,
    direction: Vec3,
    half_length: f64,
    label: Label,
    /// How far to its side the faces stay within the headroom.
    width: f64,
}

impl Ridge {
    #[inline]
    fn new(cuboid: &Cuboid, edge: Vec3, toward: Vec3, headroom: f64) -> Option<Self> {
        let (i, local) = (largest(cuboid.frame.local_vector(edge)), cuboid.frame.local_vector(toward));
        let (j, k) = ((i + 1) % 3, (i + 2) % 3);
        let (half, slopes) = (cuboid.half, local.abs());
        let slope = slopes[j].min(slopes[k]);
        let corner = u32::from(local[j] > 0.0) << j | u32::from(local[k] > 0.0) << k;
        (slope > CLEARLY && headroom < (half[j] * slopes[j]).min(half[k] * slopes[k])).then(|| Self {
            middle: cuboid.frame.axis(j) * half[j].copysign(local[j])
                + cuboid.frame.axis(k) * half[k].copysign(local[k]),
            direction: cuboid.frame.axis(i),
            half_length: half[i],
            label: Label::edge(8 * i as u32 + corner),
            width: headroom / slope,
        })
    }
}

/// `along` is square to `edges`.
pub(super) fn edges(
    [a, b]: [&Cuboid; 2],
    edges: [Vec3; 2],
    along: &Separation,
    margin: f64,
    out: &mut Manifold,
) -> Option<()> {
    let (Separation { normal, gap, .. }, headroom) = (*along, margin - along.gap);
    let (first, second) = (Ridge::new(a, edges[0], normal, headroom)?, Ridge::new(b, edges[1], -normal, headroom)?);
    let (offset, sine) = (
        b.origin() - a.origin() + (second.middle - first.middle),
        first.direction.cross(&second.direction).dot(&normal),
    );
    let [s, t] = [second.direction, first.direction].map(|other| offset.cross(&other).dot(&normal) / sine);
    // Any other corner of the overlap lies at an end of one edge, which is too far from the other.
    let room = (first.half_length - s.abs()).min(second.half_length - t.abs())
        - CLEARLY * first.half_length.min(second.half_length);
    (sine.abs() > CLEARLY && room * sine.abs() > first.width + second.width).then(|| {
        out.push(Contact {
            point_a: a.origin() + (first.middle + first.direction * s),
            point_b: b.origin() + (second.middle + second.direction * t),
            normal,
            gap,
            id: pair_id(first.label, second.label),
            features: [Feature::line(first.direction, Vec3::zeros()), Feature::line(second.direction, Vec3::zeros())],
            b_carries: false,
        });
    })
}
