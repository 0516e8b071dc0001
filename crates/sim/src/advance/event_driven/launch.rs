//! Giving one member its next trajectory.

use super::timeline::{Bearing, Timeline};
use crate::advance::region::{Region, Status};
use crate::advance::rolling;
use crate::bodies::MovingBody;
use carom_dynamics::{Trajectory, Wrench};
use carom_geom::Vec3;

#[inline]
pub(super) fn launch(timeline: &mut Timeline, member: u32, trajectory: Trajectory, bearing: Bearing) {
    let track = &mut timeline.tracks[member as usize];
    (track.body, track.bearing) = (MovingBody::new(track.body.properties, trajectory), bearing);
}

/// Under a steady acceleration and torque, from now until `end`.
#[inline]
pub(super) fn forced(region: &Region, member: u32, end: f64, [acceleration, torque]: [Vec3; 2]) -> Trajectory {
    let it = &region.members[member as usize];
    Trajectory::forced([region.now, end], it.state, &it.properties.inertia, acceleration, torque)
}

pub(super) fn put_to_sleep(region: &mut Region, timeline: &mut Timeline, member: u32) {
    region.put_to_sleep(member);
    launch(timeline, member, forced(region, member, region.slice.length, [Vec3::zeros(); 2]), Bearing::Idle);
}

/// Gives a member that is at the present its next trajectory, if it is a ball whose one lasting contact is with a
/// static plane. Whatever else it touches is left to the predictions.
pub(super) fn roll_on<'a>(region: &mut Region<'a>, timeline: &mut Timeline<'a>, member: u32) -> bool {
    let it = &region.members[member as usize];
    let mut lasting = region
        .links_of(member)
        .filter(|(link, _)| it.properties.is_round && !region.links[*link as usize].points.is_empty());
    let (Some((link, ground)), None) = (lasting.next(), lasting.next()) else { return false };
    drop(lasting);
    let (plane, left) = (&region.members[ground as usize], region.slice.length - region.now);
    let Some((roller, gap)) =
        rolling::seat(region.slice, it.body, &it.state, plane.body).filter(|_| plane.status == Status::Fixed)
    else {
        return false;
    };
    let Some(stretch) = roller.stretch(&it.state, left) else { return false };
    let end = if stretch.duration < left {
        (region.now + stretch.duration).max(region.now.next_up())
    } else {
        region.slice.length
    };
    let trajectory = forced(region, member, end, stretch.effect);
    let position =
        it.state.centre + trajectory.travel(trajectory.end()).0 - roller.normal * (roller.radius + gap / 2.0);
    let (force, plane) = (
        Wrench { linear: if plane.body < it.body { stretch.force } else { -stretch.force }, ..Wrench::default() },
        plane.body,
    );
    let point = &mut region.links[link as usize].points.to_mut()[0];
    (point.position, point.gap, point.force) = (position, gap, force);
    let tally = &mut region.journal.tally;
    (tally.max_penetration, tally.approximate) = (tally.max_penetration.max(-gap), true);
    launch(timeline, member, trajectory, Bearing::Plane(plane, stretch));
    true
}
