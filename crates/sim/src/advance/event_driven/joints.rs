//! The joints of a cluster at its instant: how far they have drifted, and which lie on a limit.

use carom_dynamics::constraint::FIXED;
use carom_dynamics::impact::{Manifold, PointRole};
use carom_dynamics::joint::{Link, Linkage, Placed};
use carom_dynamics::{Shifted, Surface, Wrench};
use carom_geom::Vec3;

use super::timeline::Timeline;
use crate::advance::region::joints::end_of;
use crate::advance::region::{Region, Status};
use crate::rules::rest;

/// How a joint's limit would take part in an impact.
#[derive(Clone, Copy, Default)]
pub(super) struct LimitRole {
    pub role: PointRole,
    pub was_lasting: bool,
    /// The greatest speed of the joint's bodies, and that at which it may open or close unheeded.
    speed: f64,
    creep_speed: f64,
}

#[derive(Default)]
pub(super) struct ClusterJoints {
    /// Their ends are members.
    pub linkage: Linkage,
    /// For each, its place among the region's joints, and its limit.
    pub sources: Vec<usize>,
    pub stops: Vec<LimitRole>,
}

impl ClusterJoints {
    /// Lists the joints of these members, which are at the present, and marks the limits that they touch.
    #[inline]
    pub(super) fn find(&mut self, region: &Region, timeline: &Timeline, members: &[u32]) {
        self.linkage.links.clear();
        self.sources.clear();
        self.stops.clear();
        if region.joints.all.is_empty() {
            return;
        }
        for mechanism in members.iter().filter_map(|&member| region.joints.led_by(&region.members, member)) {
            region.joints.list(mechanism, &mut self.linkage.links, &mut self.sources, |member| member as usize);
        }
        self.place(region);
        self.linkage.note_positions();
        for ((link, placed), &source) in self.linkage.links.iter_mut().zip(&self.linkage.placed).zip(&self.sources) {
            self.stops.push(touch_stop(region, timeline, source, link, placed));
        }
    }

    fn place(&mut self, region: &Region) {
        self.linkage.place(|member| end_of(region.slice, region.members.get(member), region.now));
    }

    /// Whether the bodies' velocities disagree with a joint by more than the integrator removes by itself.
    pub(super) fn is_strained(&self, region: &Region) -> bool {
        let allowed = region.slice.store.accuracy.slop * self.stops.iter().fold(0f64, |most, it| most.max(it.speed));
        self.linkage.is_strained(allowed)
    }

    /// Whether some joint runs into its limit.
    pub(super) fn approaches(&self) -> bool {
        let all = self.linkage.links.iter().zip(&self.linkage.placed).zip(&self.stops);
        all.into_iter().any(|((link, placed), stop)| link.state.stop * placed.coordinate.speed < -stop.creep_speed)
    }

    /// The least speed at which a limit may be left closing.
    pub(super) fn creep_speed(&self) -> f64 {
        self.stops.iter().map(|it| it.creep_speed).fold(f64::INFINITY, f64::min)
    }

    /// What stands for a joint in an impact. A gear's bodies only connect its two joints.
    pub(super) fn manifold(&self, region: &Region, timeline: &Timeline, index: usize) -> Manifold {
        let (links, tolerance) = (&self.linkage.links, region.joints.all[self.sources[index]].tolerance);
        let slots = |link: &Link| link.ends.map(|member| timeline.tracks.get(member).map_or(FIXED, |track| track.slot));
        let link = &links[index];
        let bodies = if link.is_gear() {
            link.ends.map(|it| slots(&links[it])[0].min(slots(&links[it])[1]))
        } else {
            slots(link)
        };
        let ground = bodies.iter().position(|&it| it == FIXED).map(|side| {
            *end_of(region.slice, region.members.get(link.ends[side]), region.now).image(link.shift * side as f64)
        });
        let drive = ground
            .map_or([Vec3::zeros(); 2], |it| [it.velocity_at(self.linkage.placed[index].origin), it.angular_velocity]);
        let mut surface = Surface::default();
        surface.restitution = link.joint.drive.restitution;
        Manifold { bodies, surface, drive, shift: link.shift, size: link.joint.lever, resolution: tolerance.slop }
    }

    /// Leaves the region's joints on the limits that last.
    pub(super) fn keep_lasting(&mut self, region: &mut Region) {
        if self.linkage.links.iter().any(|link| link.state.stop != 0.0) {
            self.place(region);
        }
        for ((link, placed), stop) in self.linkage.links.iter_mut().zip(&self.linkage.placed).zip(&self.stops) {
            if link.state.stop * placed.coordinate.speed
                > rest::lasting_speed(stop.role.rest_speed, stop.creep_speed, stop.speed)
            {
                link.state.stop = 0.0;
            }
        }
        region.joints.keep(&self.linkage.links, &self.sources);
    }
}

/// Notes in a link the limit that it touches, if any, and judges that as a point of contact is judged.
fn touch_stop(region: &Region, timeline: &Timeline, source: usize, link: &mut Link, placed: &Placed) -> LimitRole {
    let (store, joined) = (region.slice.store, &region.joints.all[source]);
    let members = || joined.members().map(|member| &region.members[member as usize]);
    let speed_of = |(end, anchor): (usize, Vec3)| match region.members.get(end).filter(|_| !link.is_gear()) {
        Some(it) if it.is_driven => {
            let motion = end_of(region.slice, Some(it), region.now);
            motion.velocity.norm() + motion.angular_velocity.norm() * (anchor.norm() + link.joint.lever)
        }
        Some(it) if it.status != Status::Fixed => it.properties.top_speed(&it.state),
        _ => 0.0,
    };
    let speed = link.ends.into_iter().zip(link.joint.anchors).map(speed_of).sum();
    let creep_speed = rest::creep_speed(&store.accuracy, speed, store.gravity.norm(), joined.tolerance.size);
    let (axis, earlier) = (&placed.coordinate, std::mem::take(&mut link.state.stop));
    let nearest = link.joint.row_drive().and_then(|drive| drive.nearest_stop(axis.gap));
    let touches = |&(way, gap): &(f64, f64)| {
        gap <= if way == earlier { joined.tolerance.slop } else { joined.tolerance.together() }
    };
    let Some((way, _)) = nearest.filter(touches) else {
        return LimitRole { speed, creep_speed, ..LimitRole::default() };
    };
    link.state.stop = way;
    let acceleration = |side: usize| {
        let Some(body) = timeline.tracks.get(link.ends[side]).map(|track| &track.body) else { return 0.0 };
        let (state, [linear, torque]) =
            (body.trajectory.at(region.now), body.trajectory.acceleration_and_torque(region.now));
        let push: Wrench = axis.wrench.shifted(placed.origin - link.shift * side as f64 - state.centre);
        let inertia = &body.properties.inertia;
        let gyroscopic = state.angular_momentum.cross(&state.angular_velocity(inertia));
        push.power([linear, inertia.angular_velocity(&state.orientation, torque + gyroscopic)])
    };
    let mobility: f64 = members().map(|it| it.properties.inertia.inverse_mass()).sum();
    let pressed = if way == earlier { link.state.stop_load * mobility } else { 0.0 };
    let closing = (way * (acceleration(0) - acceleration(1) - axis.bias)).max(pressed);
    let role = PointRole {
        rest_speed: rest::rest_speed(closing, &joined.tolerance, 0.0),
        supports: rest::is_support(store, pressed, speed, &joined.tolerance),
    };
    LimitRole { role, was_lasting: way == earlier, speed, creep_speed }
}
