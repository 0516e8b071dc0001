//! Finding everything that touches at one instant.

use std::ops::Range;

use carom_dynamics::constraint::ContactPoint;
use carom_dynamics::impact;
use carom_geom::closest;

use super::joints::ClusterJoints;
use super::roles::{hover, landing_gap, role_of};
use super::timeline::Timeline;
use crate::advance::Stop;
use crate::advance::region::{NONE, Region, Status};
use crate::joints::next_joined;
use crate::narrow_phase::{Found, Near, PointFinder, carry_forces, find_near, set_feet, smooth_seams};
use crate::rules::rest;
use crate::space;
use crate::tuning::{INSTANT, REVIEWS_AT_ONE_INSTANT};

/// Row updates that take as long as bringing one body to the present, and as finding one point.
const WORK: [usize; 2] = [150, 80];

/// One pair of a cluster.
pub(super) struct Touching {
    pub link: u32,
    /// Its part of the cluster's points.
    pub points: Range<usize>,
    /// It had lasting contacts before this review.
    pub was_lasting: bool,
    /// The speed at which its lasting contacts may open or close unheeded.
    pub creep_speed: f64,
}

#[derive(Default)]
pub(super) struct Cluster<'a> {
    /// The dynamic bodies. Each one's slot is its index here.
    pub members: Vec<u32>,
    /// Each pair that touches or did.
    pub pairs: Vec<Touching>,
    /// Their points, and how each would take part in an impact.
    pub found: Vec<Found>,
    pub roles: Vec<impact::PointRole>,
    /// Some pair had lasting contacts, or there are joints.
    pub has_lasting: bool,
    /// The couples of the pairs, in the same order.
    pub near: Vec<Near<'a>>,
    pub joints: ClusterJoints,
    finder: PointFinder,
    /// A slot, an entry of `near`, and the side of it that the slot's body is on.
    sides: Vec<(u32, usize, usize)>,
    contacts: Vec<(usize, usize)>,
}

impl<'a> Cluster<'a> {
    pub(super) fn reset(&mut self) {
        self.members.clear();
    }

    /// What a plain review of this cluster costs.
    pub(super) fn usual_work(&self) -> usize {
        16 * self.work()
    }

    fn work(&self) -> usize {
        WORK[0] * self.members.len() + WORK[1] * self.found.len()
    }

    /// Brings `seeds`, and every dynamic body in a chain of contacts and joints with them, to the present, and lists
    /// the contacts.
    pub(super) fn gather(
        &mut self,
        region: &mut Region<'a>,
        timeline: &mut Timeline<'a>,
        seeds: &[u32],
    ) -> Result<usize, Stop> {
        self.members.drain(..).for_each(|member| timeline.tracks[member as usize].slot = NONE);
        seeds.iter().for_each(|&seed| self.enlist(region, timeline, seed));
        self.find_contacts(region, timeline);
        let is_stalled =
            self.members.iter().any(|&it| timeline.tracks[it as usize].reviewed.1 > REVIEWS_AT_ONE_INSTANT);
        if is_stalled { Err(Stop::Declined) } else { Ok(self.work()) }
    }

    fn enlist(&mut self, region: &mut Region<'a>, timeline: &mut Timeline<'a>, member: u32) {
        match region.members[member as usize].status {
            Status::Fixed | Status::Removed => return,
            _ if timeline.tracks[member as usize].slot != NONE => return,
            Status::Asleep { .. } => {
                region.wake(member);
                timeline.catch_up(region);
            }
            Status::Awake => {}
        }
        timeline.stop(region, member);
        let track = &mut timeline.tracks[member as usize];
        (track.slot, track.version) = (self.members.len() as u32, track.version + 1);
        let (when, count) = track.reviewed;
        track.reviewed = if region.now - when <= INSTANT * region.now { (when, count + 1) } else { (region.now, 1) };
        self.members.push(member);
    }

    /// Lists the contacts of the members, and enlists whatever they touch.
    pub(super) fn find_contacts(&mut self, region: &mut Region<'a>, timeline: &mut Timeline<'a>) {
        self.pairs.clear();
        self.near.clear();
        timeline.begin_pass();
        let mut next = 0;
        while let Some(&member) = self.members.get(next) {
            let mechanism = region.members[member as usize].mechanism;
            let count = next_joined(region.joints.members_of(mechanism), member).len();
            (0..count).for_each(|index| self.enlist(region, timeline, region.joints.members_of(mechanism)[index]));
            let mut link = region.members[member as usize].first_link;
            while let Some((later, other)) = region.follow(member, link) {
                let (known, was_lasting) = (self.near.len(), !region.links[link as usize].points.is_empty());
                if timeline.is_new(link) && (self.find_couples(region, timeline, link) || was_lasting) {
                    self.pairs.push(Touching { link, points: known..self.near.len(), was_lasting, creep_speed: 0.0 });
                    self.enlist(region, timeline, other);
                }
                link = later;
            }
            next += 1;
        }
        self.joints.find(region, timeline, &self.members);
        self.has_lasting = !self.joints.linkage.is_empty() || self.pairs.iter().any(|pair| pair.was_lasting);
        if self.near.len() > 1 {
            self.smooth(region, timeline);
        }
        self.list_points(region, timeline);
    }

    /// Notes the couples of a link that touch, and returns whether any do.
    fn find_couples(&mut self, region: &Region<'a>, timeline: &mut Timeline<'a>, index: u32) -> bool {
        let (link, [a, b]) = (&region.links[index as usize], timeline.tracks_of(region, index));
        let is_supported = !(a.supports.all().is_empty() && b.supports.all().is_empty());
        let margin = if is_supported { link.tolerance.slop } else { link.tolerance.flat() };
        let distance = a.body.properties.radius + b.body.properties.radius + margin;
        if space::offset(a.body.centre_at(region.now).0, b.body.centre_at(region.now).0 + region.shift(index))
            .norm_squared()
            > distance * distance
        {
            return false;
        }
        link.members.into_iter().for_each(|member| timeline.tracks[member as usize].body.look_at(region.now));
        let known = self.near.len();
        find_near(&timeline.meeting(region, index).encounter(), index, [margin; 2], &mut self.near);
        if !is_supported || link.points.is_empty() {
            // A body may hover within the slop above its support, and then as far above the next tile of it.
            let [a, b] = timeline.tracks_of(region, index);
            let is_ground = |near: &Near| a.supports.has(-near.axis.normal) || b.supports.has(near.axis.normal);
            let together = link.tolerance.together();
            let lands = self.near[known..].iter().any(|near| near.axis.gap <= together);
            let margin = landing_gap(region, index, lands);
            self.near[known..].iter_mut().filter(|near| !is_ground(near)).for_each(|near| near.margin = margin);
            self.near.extract_if(known.., |near| near.axis.gap > near.margin).for_each(drop);
        }
        self.near.len() > known
    }

    fn smooth(&mut self, region: &Region, timeline: &Timeline) {
        let Self { near, sides, contacts, .. } = self;
        sides.clear();
        for (index, it) in near.iter().enumerate() {
            let slots = timeline.tracks_of(region, it.pair).map(|track| track.slot);
            sides.extend((0..2).filter(|&side| slots[side] != NONE).map(|side| (slots[side], index, side)));
        }
        sides.sort_unstable();
        for run in sides.chunk_by(|a, b| a.0 == b.0).filter(|run| run.len() > 1) {
            contacts.clear();
            contacts.extend(run.iter().map(|entry| (entry.1, entry.2)));
            let slops = run.iter().map(|entry| region.links[near[entry.1].pair as usize].tolerance.slop);
            let slop = slops.fold(f64::INFINITY, f64::min);
            // Where two dynamic bodies meet corner to corner, each may see a seam. They pass if either normal lets them.
            let is_seen = |it: &Near| it.is_dynamic == [true; 2] && (it.is_smoothed || it.flush_side.is_some());
            let seen: Vec<_> = run.iter().map(|entry| (entry.1, near[entry.1])).filter(|it| is_seen(&it.1)).collect();
            smooth_seams(near, contacts, slop);
            for (index, first) in seen {
                if near[index].axis == first.axis {
                    continue;
                }
                let (meeting, point) =
                    (timeline.meeting(region, first.pair), closest(&first.pieces[0], &first.pieces[1]).point_a);
                let parting = |it: &Near| meeting.encounter().parting_speed(point, it.axis.normal);
                if parting(&first) > parting(&near[index]) {
                    near[index] = first;
                }
            }
        }
    }

    /// Turns each pair's range of couples into its range of points.
    fn list_points(&mut self, region: &Region, timeline: &Timeline) {
        let (store, Self { pairs, found, roles, near, finder, has_lasting, .. }) = (region.slice.store, self);
        found.clear();
        roles.clear();
        for pair in pairs {
            let (link, first) = (&region.links[pair.link as usize], found.len());
            if pair.points.is_empty() {
                pair.points = first..first;
                continue;
            }
            let meeting = timeline.meeting(region, pair.link);
            let encounter = meeting.encounter();
            let hover = hover(region, timeline, pair.link);
            near[pair.points.clone()].iter_mut().for_each(|near| near.margin = near.margin.min(hover));
            let dynamic = || region.members_of(pair.link).into_iter().filter(|it| it.status != Status::Fixed);
            let creep_speed = || {
                let speed = dynamic().map(|it| it.properties.top_speed(&it.state)).sum();
                rest::creep_speed(&store.accuracy, speed, store.gravity.norm(), link.tolerance.size)
            };
            let pull = dynamic().map(|it| it.acceleration).sum();
            let age = region.now - timeline.watches[pair.link as usize].placed_at;
            set_feet(&mut near[pair.points.clone()], &encounter, (&link.points, age), pull, creep_speed);
            finder.find(&near[pair.points.clone()], encounter.properties, &link.tolerance, found);
            carry_forces(&link.points, &mut found[first..], link.tolerance.size, |it| &mut it.point);
            if *has_lasting {
                pair.creep_speed = creep_speed();
            }

            let together = link.tolerance.together();
            let is_known = |point: &ContactPoint| {
                link.points.iter().any(|it| (it.pieces, it.feature) == (point.pieces, point.feature))
            };
            let lands = found[first..].iter().any(|it| it.point.gap <= together && !is_known(&it.point));
            let (landing, mut kept) = (landing_gap(region, pair.link, lands), first);
            for index in first..found.len() {
                let point = &found[index].point;
                let speed = encounter.parting_speed(point.position, point.normal);
                let role = role_of(region, timeline, pair.link, point, speed);
                // A point that is still on its way lands at its own time.
                let is_slow = speed.abs() <= rest::lasting_speed(role.rest_speed, pair.creep_speed, 0.0);
                if point.gap <= landing || is_slow || is_known(point) {
                    found.swap(kept, index);
                    roles.push(role);
                    kept += 1;
                }
            }
            found.truncate(kept);
            pair.points = first..kept;
        }
    }
}
