//! A ray against a triangle, with no leaks at edges or corners.
//!
//! The test is Möller and Trumbore's three barycentric determinants, taken after a shear that turns the ray into an
//! axis, as Woop, Benthin and Wald do. Neighbours then compute the same value for the edge that they share.

use super::LocalRay;
use crate::Vec3;
use crate::heightfield::range_of;

/// The view along a ray, in which the ray is the z axis and z is the distance along it.
pub(super) struct Sight {
    origin: Vec3,
    /// The axis that the ray follows most closely comes last.
    axes: [usize; 3],
    shear: Vec3,
    slack: f64,
}

impl Sight {
    #[inline]
    pub(super) fn new(LocalRay { ray, slack }: &LocalRay) -> Self {
        let axes = [[1, 2, 0], [2, 0, 1], [0, 1, 2]][ray.direction.iamax()];
        let [x, y, z] = axes.map(|axis| ray.direction[axis]);
        Self { origin: ray.origin, axes, shear: Vec3::new(x, y, 1.0) * z.recip(), slack: *slack }
    }

    #[inline]
    fn project(&self, point: Vec3) -> Vec3 {
        let offset = point - self.origin;
        let [x, y, z] = self.axes.map(|axis| offset[axis]);
        Vec3::new(x - self.shear.x * z, y - self.shear.y * z, self.shear.z * z)
    }

    /// The distance along the ray to a triangle, which may have no area.
    #[inline]
    pub(super) fn distance_to(&self, [a, b, c]: [Vec3; 3]) -> Option<f64> {
        let [a, b, c] = [self.project(a), self.project(b), self.project(c)];
        let area = |p: Vec3, q: Vec3| p.x * q.y - p.y * q.x;
        let [u, v, w] = [area(b, c), area(c, a), area(a, b)];
        let [least, greatest] = range_of([[u, v], [w, w]]);
        // An area is an edge's length times its distance from the ray, and no edge is longer than `size`.
        let size = (a.xy().abs() + b.xy().abs() + c.xy().abs()).sum();
        let doubt = self.slack * size;
        if least < -doubt && greatest > doubt {
            return None;
        }
        let through_face = (least > 0.0 || greatest < 0.0).then(|| (u * a.z + v * b.z + w * c.z) / (u + v + w));
        let distance = match least > doubt || greatest < -doubt {
            true => through_face,
            false => self.distance_to_edges([a, b, c]).or(through_face),
        }?;
        (distance >= -self.slack).then(|| distance.max(0.0))
    }

    /// The distance to the nearest edge ahead that passes within the slack of the ray. This also finds where a ray in
    /// the triangle's plane enters it.
    #[cold]
    fn distance_to_edges(&self, [a, b, c]: [Vec3; 3]) -> Option<f64> {
        let grazed = |(from, to): (Vec3, Vec3)| {
            let edge = (to - from).xy();
            let on_ray = |point: &Vec3| point.xy().norm() <= self.slack;
            if on_ray(&from) && on_ray(&to) {
                // The ray runs along the edge.
                return Some(0f64.clamp(from.z.min(to.z), from.z.max(to.z)));
            }
            let share = (-from.xy().dot(&edge) / edge.norm_squared()).clamp(0.0, 1.0);
            Some(from + (to - from) * share).filter(on_ray).map(|point| point.z)
        };
        let distances = [(a, b), (b, c), (c, a)].into_iter().filter_map(grazed);
        distances.filter(|&distance| distance >= -self.slack).reduce(f64::min)
    }
}

/// A normal of any length. For a segment, it is the one that comes nearest to `direction`; for a point, zero.
#[inline]
pub(super) fn normal([a, b, c]: [Vec3; 3], direction: Vec3) -> Vec3 {
    let normal = (b - a).cross(&(c - a));
    if normal != Vec3::zeros() {
        return normal;
    }
    let edge = if a == b { c - a } else { b - a };
    edge.cross(&direction).cross(&edge)
}
