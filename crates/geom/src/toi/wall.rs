//! How far to go when one piece is a hollow shape's wall, from which no plane parts the other.
//!
//! While they are well apart, the gap and the greatest speed give a sure step. Closer in, each contact is followed to
//! second order for a short stride, and the search looks at where the stride ends.

use super::bound::safe_time;
use super::{Glimpse, Limits, time_to_close};
use crate::contact::Kind;
use crate::piece::Form;
use crate::vector::{across, unit};
use crate::{Contact, Piece, Separation, Vec3, gap_along, hollow};

/// A stride is at most this share of the smaller of the two radii. A contact that comes and goes within one, and is
/// near none that was there before, is missed.
const STRIDE: f64 = 0.25;

/// The farthest that two pieces, of which one is a wall, may move on each other between two looks.
pub(crate) fn stride(pieces: [&Piece; 2]) -> f64 {
    let radii = pieces.map(|it| if let Form::Wall(wall) = &it.form { wall.radius() } else { it.bounding_ball().1 });
    STRIDE * radii.into_iter().filter(|&radius| radius > 0.0).fold(f64::INFINITY, f64::min)
}

/// How fast the wall's curve may make a contact's gap fall away from its tangent, at this relative velocity.
pub(crate) fn bend(contact: &Contact, pieces: [&Piece; 2], velocity: Vec3) -> f64 {
    let side = usize::from(pieces[0].is_convex());
    let (feature, least) = (contact.features[side], 0.1 * stride(pieces));
    let around = unit(feature.direction.cross(&feature.arm)).filter(|_| matches!(feature.kind, Kind::Cone | Kind::Rim));
    let speed = around.map_or_else(|| across(velocity, contact.normal).norm(), |around| velocity.dot(&around));
    let from_axis = across(feature.arm, feature.direction).norm();
    let radius = if around.is_some() { from_axis } else { feature.arm.norm() };
    2.0 * speed * speed / (radius - contact.gap.max(0.0) - pieces[1 - side].rounding()).max(least)
}

/// An upper bound on the speed of a piece's points as the other body sees them, and on their acceleration.
pub(crate) fn pace(glimpse: &Glimpse, limits: &[Limits; 2], side: usize, horizon: f64) -> [f64; 2] {
    let ([own, other], [mine, theirs]) =
        ([side, 1 - side].map(|it| &glimpse.motions[it]), [limits[side], limits[1 - side]]);
    let radius = glimpse.pieces[side].core_radius_about(own.centre);
    let pull = (mine.acceleration - theirs.acceleration).norm() + mine.shake + theirs.shake;
    let speed = (own.velocity - other.velocity).norm() + pull * horizon + mine.angular_speed * radius;
    let distance = (own.centre - other.centre).norm() + radius + speed * horizon;
    let whirl = |it: Limits| it.angular_speed * it.angular_speed + it.angular_acceleration;
    let acceleration = pull + whirl(mine) * radius + whirl(theirs) * distance + 2.0 * theirs.angular_speed * speed;
    [speed + theirs.angular_speed * distance, acceleration]
}

/// How long the gap, which is at least that of `axis` now, stays above `floor`, up to `horizon`, and whether that is
/// sure.
pub(super) fn step(
    glimpse: &Glimpse,
    limits: &[Limits; 2],
    axis: &Separation,
    floor: f64,
    horizon: f64,
) -> (f64, bool) {
    let (pieces @ [a, b], [on_a, on_b]) = (glimpse.pieces.each_ref(), &glimpse.motions);
    let [speed, acceleration] = pace(glimpse, limits, usize::from(b.is_convex()), horizon);
    let (room, stride) = ((axis.gap - floor).max(0.0), stride(pieces));
    if room >= speed * horizon {
        return (horizon, true);
    } else if room >= stride {
        return (room / speed, true);
    }
    // Outside the wall's hull, a plane does part them.
    let plane = Separation { gap: gap_along(a, b, axis.normal), ..*axis };
    if plane.gap - floor > 0.5 * room {
        return (safe_time(glimpse, limits, &plane, floor, horizon).max(room / speed), true);
    }
    let longest = ((room + stride) / speed).min(horizon);
    let time = hollow::contacts(a, b, floor + speed * longest).iter().fold(longest, |time, it| {
        let velocity = on_b.velocity_at(it.point_b) - on_a.velocity_at(it.point_a);
        let fall = acceleration + bend(it, pieces, velocity);
        time_to_close(it.gap - floor, velocity.dot(&it.normal), -fall).map_or(time, |root| root.min(time))
    });
    (time.max(room / speed), false)
}
