//! A flat disc stands on a few points of its rim, but a blow that tips it meets the rim wherever that dips fastest.

use carom_geom::Vec3;

use crate::constraint::{ContactPoint, corners_of};

/// No arc between two of a disc's points has a longer chord than this many radii. A longer one spans a part of the rim
/// that does not touch.
const LONGEST_CHORD: f64 = 1.2;

/// Whether a manifold may have arcs between its points.
#[inline]
pub(super) fn has_arcs(points: &[ContactPoint]) -> bool {
    points.len() > 2 && points.iter().any(|point| point.rim > 0.0)
}

/// The point that closes fastest at this relative angular velocity, if it lies on an arc between two of the points.
pub(super) fn dipping_point(points: &[ContactPoint], turning: Vec3, resolution: f64) -> Option<ContactPoint> {
    let normal = points[0].normal;
    let way = turning.cross(&normal).try_normalize(1e-150)?;
    let corners = corners_of(points, |_| true, resolution);
    (0..corners.len()).filter(|_| corners.len() > 2).find_map(|index| {
        let [start, end] = [index, (index + 1) % corners.len()].map(|it| &points[corners[it]]);
        let (chord, radius) = (end.position - start.position, f64::from(start.rim));
        if !start.has_arc_to(end) || chord.norm() > LONGEST_CHORD * radius {
            return None;
        }
        let (outward, depth) =
            (chord.cross(&normal).normalize(), (radius * radius - chord.norm_squared() / 4.0).sqrt());
        let position = start.position + chord / 2.0 - outward * depth + way * radius;
        (way.dot(&outward) * radius > depth).then_some(ContactPoint {
            position,
            force: Default::default(),
            is_crossing: false,
            ..*start
        })
    })
}
