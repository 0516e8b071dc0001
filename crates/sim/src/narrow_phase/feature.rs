//! When a lasting contact leaves the features that it is followed on.

use carom_geom::{Anchor, Pieces, Shape};

use super::Found;
use crate::bodies::MovingBody;
use crate::tolerance::Tolerance;

/// Until when, within `span`, a contact stays on its features. It may overrun them by the drift.
///
/// It has left one when its point is off the piece. A round body has also left an edge or a corner when the piece
/// stands out through the contact's plane, since it then lies on a neighbouring face.
pub(crate) fn time_on_feature(
    bodies: [&MovingBody; 2],
    found: &Found,
    anchor: &Anchor,
    [start, end]: [f64; 2],
    tolerance: &Tolerance,
) -> f64 {
    let has_features = |side: usize| !bodies[side].properties.is_round;
    let is_plane = |body: &&MovingBody| matches!(body.properties.shape, Shape::Plane { .. });
    if bodies.iter().any(is_plane) || !(has_features(0) || has_features(1)) {
        return end;
    }
    let ids = found.point.pieces;
    let overruns = |time: f64| {
        let frames = [bodies[0].frame_at(time), bodies[1].frame_at(time)];
        let contact = anchor.at(&frames[0], &frames[1]);
        let sides = [(contact.point_a, contact.normal), (contact.point_b, -contact.normal)];
        (0..2).filter(|&side| has_features(side)).fold([0f64; 2], |most, side| {
            let ((point, outward), piece) =
                (sides[side], bodies[side].properties.shape.piece(ids[side], &frames[side]));
            let off = piece.gap_to(point);
            let can_roll =
                !found.is_smoothed && piece.is_convex() && bodies[1 - side].properties.is_curved(ids[1 - side]);
            let standing_out =
                if can_roll { (piece.support(outward) - point).dot(&outward) + piece.rounding() } else { 0.0 };
            [most[0].max(if found.point.is_idle { 0.0 } else { off }), most[1].max(standing_out)]
        })
    };
    let (last, allowed) = (overruns(end), tolerance.drift());
    if last[0].max(last[1]) <= allowed {
        return end;
    }
    // A point that hovers over an edge, beside the one that lies on the face, has no face to roll onto.
    let first = overruns(start);
    let greater = |[off, standing_out]: [f64; 2]| if first[1] > tolerance.slop { off } else { off.max(standing_out) };
    let overrun = |time: f64| greater(overruns(time));
    let (limit, mut on, mut off, mut farther) = (greater(first) + allowed, start, (end, greater(last)), None);
    for _ in 0..48 {
        if off.1 <= limit + allowed {
            break;
        }
        // The overrun is zero until it begins and then grows steadily, so two samples beyond it point at the time.
        let aimed = farther.map(|(time, value): (f64, f64)| {
            off.0 + (time - off.0) * (limit + allowed / 2.0 - off.1) / (value - off.1)
        });
        let time = aimed.filter(|&time| on < time && time < off.0).unwrap_or(on.midpoint(off.0));
        match overrun(time) {
            value if value > limit => farther = Some(std::mem::replace(&mut off, (time, value))),
            _ => (on, farther) = (time, None),
        }
    }
    off.0.max(start.next_up())
}
