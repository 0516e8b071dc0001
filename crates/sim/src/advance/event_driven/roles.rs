//! Which of a pair's points count at one instant, and how each takes part in an impact.

use carom_dynamics::constraint::ContactPoint;
use carom_dynamics::impact;
use carom_geom::Vec3;

use super::timeline::{Timeline, Track};
use crate::advance::region::{Member, NONE, Region, Status};
use crate::rules::rest;
use crate::tuning::{CHATTER, SETTLING};

/// The gap within which a pair's points touch, given whether one of them `lands` now. A pose is only known to the
/// accuracy, and that must not split a flat landing into a clatter. A mechanism's wheels are different pairs, and so
/// are the tiles of a floor. Two balls are no part of a flat landing.
pub(super) fn landing_gap(region: &Region, index: u32, lands: bool) -> f64 {
    let (tolerance, [a, b]) = (&region.links[index as usize].tolerance, region.members_of(index));
    let has_others = |it: &Member, other: &Member| {
        it.mechanism != NONE || (other.status == Status::Fixed && !it.properties.is_round)
    };
    let are_balls = a.properties.is_round && b.properties.is_round;
    if !are_balls && (lands || has_others(a, b) || has_others(b, a)) { tolerance.flat() } else { tolerance.together() }
}

/// The gap within which a pair's points may bear load. It is the slop while the bodies barely move on each other.
pub(super) fn hover(region: &Region, timeline: &Timeline, index: u32) -> f64 {
    let (link, meeting) = (&region.links[index as usize], timeline.meeting(region, index));
    let encounter = meeting.encounter();
    let smaller = usize::from(encounter.properties[1].radius < encounter.properties[0].radius);
    let ([a, b], centre) = (encounter.motions, encounter.motions[smaller].centre);
    let turning = (b.angular_velocity - a.angular_velocity).norm() * encounter.properties[smaller].radius;
    let speed = (b.velocity_at(centre) - a.velocity_at(centre)).norm() + turning;
    if speed <= SETTLING * rest::rest_speed(region.slice.store.gravity.norm(), &link.tolerance, 0.0) {
        return link.tolerance.slop;
    }
    let loaded = link.points.iter().filter(|point| point.load() > 0.0);
    loaded.fold(0f64, |most, point| most.max(point.gap)) + link.tolerance.drift()
}

/// What a pair bears along a normal of its own. All that is not dynamic counts as one body, as a floor's tiles are.
fn load_along(region: &Region, index: u32, normal: Vec3) -> f64 {
    let borne = |link: u32, normal: Vec3| -> f64 {
        region.links[link as usize]
            .points
            .iter()
            .filter(|it| it.normal.dot(&normal) > 0.9)
            .map(ContactPoint::load)
            .sum()
    };
    let (members, is_fixed) =
        (region.links[index as usize].members, |it: u32| region.members[it as usize].status == Status::Fixed);
    let Some(side) = members.into_iter().position(is_fixed) else { return borne(index, normal) };
    let ground = region.links_of(members[1 - side]).filter(|it| is_fixed(it.1));
    ground
        .map(|(link, other)| {
            borne(link, if region.links[link as usize].members[side] == other { normal } else { -normal })
        })
        .sum()
}

/// Judges a point by the acceleration that would close it, were it not for its own pair's contact.
pub(super) fn role_of(
    region: &Region,
    timeline: &Timeline,
    index: u32,
    point: &ContactPoint,
    speed: f64,
) -> impact::PointRole {
    let (link, [a, b]) = (&region.links[index as usize], timeline.tracks_of(region, index));
    let along_normal = |track: &Track, position: Vec3| {
        let (body, [acceleration, torque]) =
            (track.body.properties, track.body.trajectory.acceleration_and_torque(region.now));
        if body.is_round || torque == Vec3::zeros() {
            return acceleration.dot(&point.normal);
        }
        let state = track.body.trajectory.initial();
        (acceleration + body.inertia.angular_velocity(&state.orientation, torque).cross(&(position - state.centre)))
            .dot(&point.normal)
    };
    let load = load_along(region, index, point.normal);
    let pressed = load * (a.body.properties.inertia.inverse_mass() + b.body.properties.inertia.inverse_mass());
    let (mut closing, (count, since)) = (
        (along_normal(a, point.position) - along_normal(b, point.position - region.shift(index))).max(pressed),
        timeline.watches[index as usize].impacts,
    );
    let top_speed = || {
        let dynamic = [&a.body, &b.body].into_iter().filter(|it| it.properties.is_dynamic());
        dynamic.map(|body| body.properties.top_speed(body.trajectory.initial())).sum()
    };
    if count >= CHATTER
        && region.now > since
        && rest::may_collapse(&region.slice.store.accuracy, &region.surface(index, point.pieces), speed, top_speed())
    {
        closing = closing.max(rest::chatter_acceleration(speed, (region.now - since) / f64::from(count)));
    }
    impact::PointRole {
        rest_speed: rest::rest_speed(closing, &link.tolerance, 0.0),
        supports: pressed > 0.0 && rest::is_support(region.slice.store, pressed, top_speed(), &link.tolerance),
    }
}
