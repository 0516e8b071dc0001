//! A box or a capsule on the face of a triangle. If all that is within the margin lies over the face, the contacts
//! are corners or ends, and need no clipping.

use super::Manifold;
use super::direct::is_same;
use crate::contact::{Feature, Label, pair_id};
use crate::piece::{Capsule, Cuboid, Triangle};
use crate::support::Core;
use crate::tolerance::NOISE;
use crate::vector::sign;
use crate::{Contact, Separation, Vec3};

pub(super) fn under_cuboid(a: &Triangle, b: &Cuboid, along: &Separation, margin: f64, out: &mut Manifold) -> bool {
    b.half.z > 0.0 && under(a, b, b.leading_face(-along.normal).1, along, margin, out)
}

pub(super) fn under_capsule(a: &Triangle, b: &Capsule, along: &Separation, margin: f64, out: &mut Manifold) -> bool {
    let [start, end] = b.ends();
    // The upper end of a capsule that stands is no contact, however wide the margin.
    let stands = margin - along.gap >= b.half_length;
    !stands && under(a, b, [(start, 0), (end, 1)], along, margin, out)
}

/// `ring` goes round the corners that `b` turns to the triangle, with their indices.
#[inline]
fn under<const N: usize>(
    a: &Triangle,
    b: &impl Core,
    ring: [(Vec3, u32); N],
    along: &Separation,
    margin: f64,
    out: &mut Manifold,
) -> bool {
    let normal = along.normal;
    if !is_same(a.normal * sign(a.normal.dot(&normal)), normal) {
        return false;
    }
    let (corners, offset) = (a.offsets(), b.origin() - a.origin);
    let outwards = [0, 1, 2].map(|i| (corners[(i + 1) % 3] - corners[i]).cross(&a.normal));
    let is_over = |point: Vec3| (0..3).all(|i| (offset + point - corners[i]).dot(&outwards[i]) <= 0.0);
    let heights = ring.map(|(corner, _)| corner.dot(&normal));
    let lowest = heights.into_iter().fold(f64::INFINITY, f64::min);
    let highest = lowest + (margin - along.gap) + NOISE * b.extent();
    let stays_over = |i: usize, j: usize| {
        heights[j] <= highest
            || is_over(ring[i].0 + (ring[j].0 - ring[i].0) * ((highest - heights[i]) / (heights[j] - heights[i])))
    };
    let low = || (0..N).filter(|&i| heights[i] <= highest);
    if !low().all(|i| is_over(ring[i].0) && stays_over(i, (i + 1) % N) && stays_over(i, (i + N - 1) % N)) {
        return false;
    }
    let arm = normal * -b.rounding();
    for i in low() {
        let (point_b, gap) = (b.origin() + (ring[i].0 + arm), (along.gap + (heights[i] - lowest)).min(margin));
        let (id, features) =
            (pair_id(Label::face(0), Label::vertex(ring[i].1)), [Feature::plane(normal), Feature::point(arm)]);
        out.push(Contact { point_a: point_b - normal * gap, point_b, normal, gap, id, features, b_carries: false });
    }
    true
}
