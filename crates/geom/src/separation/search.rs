//! Keeps the best of the normals offered for a pair.

use super::{Carrier, Separation};
use crate::Vec3;
use crate::nearest::Near;
use crate::support::Core;
use crate::tolerance::{NOISE, PARALLEL};
use crate::vector::{cross_units, taxicab, unit};

/// A later normal must be better by more than rounding, so the order of offers settles ties: faces come first.
pub(super) struct Search<'a, A, B> {
    pub a: &'a A,
    pub b: &'a B,
    /// From the origin of `a` to that of `b`.
    pub offset: Vec3,
    /// The rounding error of a gap.
    pub noise: f64,
    /// Its gap is between the cores.
    pub best: Separation,
}

impl<'a, A: Core, B: Core> Search<'a, A, B> {
    #[inline]
    pub(super) fn new(a: &'a A, b: &'a B) -> Self {
        let offset = b.origin() - a.origin();
        let noise = NOISE * (a.extent() + b.extent() + taxicab(offset));
        Self {
            a,
            b,
            offset,
            noise,
            best: Separation { normal: Vec3::z(), gap: f64::NEG_INFINITY, carrier: Carrier::A },
        }
    }

    #[inline]
    pub(super) fn gap_along(&self, normal: Vec3) -> f64 {
        self.offset.dot(&normal) - self.a.reach(normal) - self.b.reach(-normal)
    }

    /// Whether a gap is better than the best by more than rounding.
    #[inline]
    pub(super) fn is_beaten_by(&self, gap: f64) -> bool {
        gap > self.best.gap + self.noise
    }

    #[inline]
    pub(super) fn offer_measured(&mut self, normal: Vec3, gap: f64, carrier: Carrier) {
        if self.is_beaten_by(gap) {
            self.best = Separation { normal, gap, carrier };
        }
    }

    #[inline]
    pub(super) fn offer(&mut self, normal: Vec3, carrier: Carrier) {
        self.offer_measured(normal, self.gap_along(normal), carrier);
    }

    /// Offers a direction of any length, and its opposite.
    #[inline]
    pub(super) fn offer_axis(&mut self, direction: Vec3, carrier: Carrier) {
        if let Some(normal) = unit(direction) {
            let (forward, backward) = (self.gap_along(normal), self.gap_along(-normal));
            self.offer_measured(if forward >= backward { normal } else { -normal }, forward.max(backward), carrier);
        }
    }

    /// Offers a face of `a`, by its outward normal and its height above the origin of `a`.
    #[inline]
    pub(super) fn offer_face_of_a(&mut self, (outward, height): (Vec3, f64)) {
        self.offer_measured(outward, self.offset.dot(&outward) - height - self.b.reach(-outward), Carrier::A);
    }

    /// Offers a face of `b`, likewise.
    #[inline]
    pub(super) fn offer_face_of_b(&mut self, (outward, height): (Vec3, f64)) {
        self.offer_measured(-outward, -self.offset.dot(&outward) - height - self.a.reach(-outward), Carrier::B);
    }

    /// Offers the axis across two unit edge directions.
    #[inline]
    pub(super) fn offer_edges(&mut self, of_a: Vec3, of_b: Vec3) {
        let axis = cross_units(of_a, of_b);
        if axis.norm_squared() > PARALLEL * PARALLEL {
            self.offer_axis(axis, Carrier::Edges(of_a, of_b));
        }
    }

    /// Offers the direction from `a` to a point of `b`, which is measured from the origin of `b`.
    #[inline]
    pub(super) fn offer_point_of_b(&mut self, point: Vec3)
    where
        A: Near,
    {
        self.offer(self.a.nearest(self.offset + point).normal, Carrier::A);
    }

    /// Offers the direction to `b` from a point of `a`, which is measured from the origin of `a`.
    #[inline]
    pub(super) fn offer_point_of_a(&mut self, point: Vec3)
    where
        B: Near,
    {
        self.offer(-self.b.nearest(point - self.offset).normal, Carrier::B);
    }

    /// The point of `a` that leads along the best normal, from the origin of `b`.
    #[inline]
    pub(super) fn tip_of_a(&self) -> Vec3 {
        self.a.farthest(self.best.normal) - self.offset
    }

    /// The point of `b` that leads against the best normal, from the origin of `a`.
    #[inline]
    pub(super) fn tip_of_b(&self) -> Vec3 {
        self.b.farthest(-self.best.normal) + self.offset
    }

    #[inline]
    pub(super) fn finish(&self) -> Separation {
        Separation { gap: self.best.gap - (self.a.rounding() + self.b.rounding()), ..self.best }
    }
}
