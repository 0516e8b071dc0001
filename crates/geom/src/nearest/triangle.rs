//! The nearest point of a triangle, by the region that the point is in.

use super::{Near, Nearest};
use crate::Vec3;
use crate::contact::{Feature, Label};
use crate::piece::Triangle;
use crate::support::Core;
use crate::tolerance::NOISE;
use crate::vector::sign;

impl Near for Triangle {
    #[inline]
    fn nearest(&self, point: Vec3) -> Nearest {
        let corners = self.offsets();
        let height = self.normal.dot(&point);
        let on_face = Nearest::on_face(self.normal * sign(height), height.abs(), 0);
        // Nearer than rounding, the direction to an edge or a corner means nothing, and the face's normal serves.
        let or_face = |offset: Vec3, feature, label| match offset.norm() {
            distance if distance <= NOISE * self.extent() => on_face,
            distance => Nearest { normal: offset / distance, distance, feature, label },
        };
        let from = corners.map(|corner| point - corner);
        let sides = [0, 1, 2].map(|i| corners[(i + 1) % 3] - corners[i]);
        let after_start = [0, 1, 2].map(|i| from[i].dot(&sides[i]) > 0.0);
        let before_end = [0, 1, 2].map(|i| from[(i + 1) % 3].dot(&sides[i]) < 0.0);
        for i in 0..3 {
            if !after_start[i] && !before_end[(i + 2) % 3] {
                return or_face(from[i], Feature::point(Vec3::zeros()), Label::vertex(i as u32));
            }
            let outward = sides[i].cross(&self.normal);
            if after_start[i] && before_end[i] && outward.dot(&from[i]) > 0.0 {
                let offset = outward * (outward.dot(&from[i]) / outward.norm_squared()) + self.normal * height;
                return or_face(offset, Feature::line(sides[i].normalize(), Vec3::zeros()), Label::edge(i as u32));
            }
        }
        on_face
    }
}
