//! The nearest point of a box or a rectangle, found in its own frame.

use super::{Near, Nearest};
use crate::Vec3;
use crate::contact::{Feature, Label};
use crate::piece::Cuboid;
use crate::tolerance::NOISE;
use crate::vector::sign;

impl Near for Cuboid {
    #[inline]
    fn nearest(&self, point: Vec3) -> Nearest {
        let local = self.frame.local_vector(point);
        let excess = local.abs() - self.half;
        // A point that is past a face by rounding alone is not past it, so a tie goes to a face.
        let past = [0, 1, 2].map(|i| excess[i] > NOISE * self.half[i]);
        let past_count = u32::from(past[0]) + u32::from(past[1]) + u32::from(past[2]);
        if past_count <= 1 {
            let outermost = if excess.z >= excess.x.max(excess.y) { 2 } else { usize::from(excess.y > excess.x) };
            let axis = past.iter().position(|&is_past| is_past).unwrap_or(outermost);
            let index = 2 * axis as u32 + u32::from(local[axis] > 0.0);
            return Nearest::on_face(self.frame.axis(axis) * sign(local[axis]), excess[axis], index);
        }
        let outside = Vec3::from([0, 1, 2].map(|i| if past[i] { excess[i].copysign(local[i]) } else { 0.0 }));
        let distance = outside.norm();
        let corner = (0..3).map(|i| u32::from(outside[i] > 0.0) << i).sum::<u32>();
        let (feature, label) = match past.iter().position(|&is_past| !is_past) {
            Some(i) => (Feature::line(self.frame.axis(i), Vec3::zeros()), Label::edge(8 * i as u32 + corner)),
            None => (Feature::point(Vec3::zeros()), Label::vertex(corner)),
        };
        Nearest { normal: self.frame.vector(outside / distance), distance, feature, label }
    }
}
