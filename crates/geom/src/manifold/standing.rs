//! A box or a capsule on a face. If all that is within the margin lies over the face, the contacts are corners or
//! ends, and need no clipping.

use super::Manifold;
use super::collector::FLUSH;
use super::direct::is_same;
use crate::contact::{Feature, Label, pair_id};
use crate::piece::{Capsule, Cuboid, HalfSpace, Triangle};
use crate::support::Core;
use crate::tolerance::NOISE;
use crate::vector::{largest, sign};
use crate::{Contact, Separation, Vec3};

/// A face that is square to the normal, and a test of whether a point of the other piece, less its origin, is over it.
pub(super) struct Floor<F>(Label, F);

pub(super) fn half_space(a: &HalfSpace, normal: Vec3) -> Option<Floor<impl Fn(Vec3) -> bool>> {
    is_same(a.normal, normal).then_some(Floor(Label::face(0), |_| true))
}

#[inline]
pub(super) fn cuboid_face(a: &Cuboid, b: &impl Core, normal: Vec3) -> Option<Floor<impl Fn(Vec3) -> bool>> {
    let local = a.frame.local_vector(normal);
    let i = largest(local);
    let (offset, slack) = (b.origin() - a.origin(), FLUSH * a.extent().min(b.extent()));
    let is_within = move |point: Vec3, i: usize| (offset + point).dot(&a.frame.axis(i)).abs() <= a.half[i] + slack;
    let is_over = move |point| is_within(point, (i + 1) % 3) && is_within(point, (i + 2) % 3);
    let face = Label::face(2 * i as u32 + u32::from(local[i] > 0.0));
    is_same(a.frame.axis(i) * sign(local[i]), normal).then_some(Floor(face, is_over))
}

#[inline]
pub(super) fn triangle(a: &Triangle, b: &impl Core, normal: Vec3) -> Option<Floor<impl Fn(Vec3) -> bool>> {
    is_same(a.normal * sign(a.normal.dot(&normal)), normal).then(|| {
        let (corners, offset) = (a.offsets(), b.origin() - a.origin);
        let outwards = [0, 1, 2].map(|i| (corners[(i + 1) % 3] - corners[i]).cross(&a.normal));
        Floor(Label::face(0), move |point: Vec3| (0..3).all(|i| (offset + point - corners[i]).dot(&outwards[i]) <= 0.0))
    })
}

impl<F: Fn(Vec3) -> bool> Floor<F> {
    #[inline]
    pub(super) fn under_cuboid(&self, b: &Cuboid, along: &Separation, margin: f64, out: &mut Manifold) -> bool {
        b.half.z > 0.0 && self.under(b, b.leading_face(-along.normal).1, along, margin, out)
    }

    pub(super) fn under_capsule(&self, b: &Capsule, along: &Separation, margin: f64, out: &mut Manifold) -> bool {
        let [start, end] = b.ends();
        // The upper end of a capsule that stands is no contact, however wide the margin.
        let stands = margin - along.gap >= b.half_length;
        !stands && self.under(b, [(start, 0), (end, 1)], along, margin, out)
    }

    /// `ring` goes round the corners that `b` turns to the face, with their indices.
    #[inline]
    fn under<const N: usize>(
        &self,
        b: &impl Core,
        ring: [(Vec3, u32); N],
        along: &Separation,
        margin: f64,
        out: &mut Manifold,
    ) -> bool {
        let (Self(face, is_over), normal) = (self, along.normal);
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
                (pair_id(*face, Label::vertex(ring[i].1)), [Feature::plane(normal), Feature::point(arm)]);
            out.push(Contact { point_a: point_b - normal * gap, point_b, normal, gap, id, features, b_carries: false });
        }
        true
    }
}
