//! A region from one exact event to the next.
//!
//! Each body has its own clock and trajectory. An event concerns only the *cluster* of bodies that touch at that
//! instant, and starts a *review* of them. Only their trajectories and predictions are renewed.

mod cluster;
mod collide;
mod joints;
mod launch;
mod roles;
mod separate;
mod support;
mod timeline;

use cluster::Cluster;
use collide::Collider;
use support::Supporter;
use timeline::{Event, Timeline};

use super::region::{NONE, Region, Status};
use super::{Features, Scheduler, Stop};
use crate::tuning::{LONE_IMPACT_CHARGE, SMALL_CLUSTER};

#[derive(Default)]
pub(super) struct EventDriven<'a> {
    timeline: Timeline<'a>,
    cluster: Cluster<'a>,
    collider: Collider<'a>,
    supporter: Supporter<'a>,
    separator: separate::Separator,
}

impl<'a> Scheduler<'a> for EventDriven<'a> {
    const SUPPORTS: Features =
        Features::TUMBLING.and(Features::CONTACT).and(Features::LOAD).and(Features::JOINT).and(Features::DRAG);

    fn advance(&mut self, region: &mut Region<'a>) -> Result<(), Stop> {
        self.timeline.reset(region);
        self.cluster.reset();
        let result = self.open(region).and_then(|()| self.run(region));
        region.now = if result.is_ok() { region.slice.length } else { region.now };
        self.timeline.stop_all(region);
        result
    }
}

impl<'a> EventDriven<'a> {
    /// Reviews the busy bodies, but for balls that just roll on, and predicts for the rest.
    fn open(&mut self, region: &mut Region<'a>) -> Result<(), Stop> {
        let slice = region.slice;
        let is_waiting = |timeline: &Timeline, region: &Region, member: usize| {
            region.members[member].status == Status::Awake && timeline.tracks[member].version == 0
        };
        for member in 0..region.members.len() {
            let may_roll = !slice.has_newcomers && is_waiting(&self.timeline, region, member);
            if may_roll && launch::roll_on(region, &mut self.timeline, member as u32) {
                self.timeline.cover(region, member as u32);
            }
        }
        for member in 0..region.members.len() {
            if !is_waiting(&self.timeline, region, member) {
                continue;
            }
            if self.timeline.tracks[member].body.trajectory.end() > 0.0 {
                self.timeline.schedule_end(region, member as u32);
                continue;
            }
            // Time-stepping would have to look at these contacts too, so only what goes beyond that is charged.
            let work = self.review(region, &[member as u32])?;
            region.budget.spend(if self.cluster.pairs.is_empty() {
                0.0
            } else {
                work.saturating_sub(self.cluster.usual_work()) as f64
            });
            if region.budget.is_spent() {
                return Err(Stop::Declined);
            }
        }
        self.timeline.predict_the_rest(region);
        Ok(())
    }

    fn run(&mut self, region: &mut Region<'a>) -> Result<(), Stop> {
        while let Some((time, event)) = self.timeline.next_event() {
            region.now = time;
            if region.budget.is_spent() {
                return Err(Stop::Declined);
            }
            let impacts = region.journal.tally.impacts;
            let work = match event {
                Event::Impact(link) => self.review(region, &region.links[link as usize].members.clone())?,
                Event::End(member) => self.review(region, &[member])?,
                Event::Crossing(pair) if region.cross(pair, time) => self.remove(region, pair[0])?,
                Event::Crossing(pair) => {
                    self.timeline.schedule_crossing(region, pair);
                    continue;
                }
            };
            let charge = self.charge(region, region.journal.tally.impacts > impacts);
            region.budget.spend(work as f64 * charge);
        }
        Ok(())
    }

    /// What the last review is charged for each unit of its work.
    fn charge(&self, region: &Region, was_impact: bool) -> f64 {
        let (cluster, has_solved) = (&self.cluster, self.supporter.has_solved);
        let is_plain = was_impact || !(cluster.has_lasting || has_solved);
        if is_plain && cluster.members.len() <= 2 {
            LONE_IMPACT_CHARGE
        } else if !is_plain && has_solved && cluster.pairs.is_empty() {
            // Time-stepping is no way out for a mechanism that touches nothing.
            0.0
        } else if cluster.has_lasting && !region.is_machine() {
            let excess = (cluster.members.len() as f64 / SMALL_CLUSTER - 1.0).max(0.0);
            let is_jointed = excess > 0.0 && !cluster.joints.linkage.is_empty();
            let pairs = if is_jointed { self.rattling_pairs(region) } else { 1.0 };
            1.0 + excess * pairs * pairs * pairs
        } else {
            1.0
        }
    }

    /// How many pairs of a jointed cluster have struck in this slice or are in lasting contact, and at least one. Joints
    /// pass each one's blows on to all the others. If it hangs from nothing, more of it is about to land, which counts
    /// as another.
    fn rattling_pairs(&self, region: &Region) -> f64 {
        let Timeline { tracks, watches, .. } = &self.timeline;
        let links = self.cluster.members.iter().flat_map(|&member| {
            region.links_of(member).filter(move |it| it.1 > member || tracks[it.1 as usize].slot == NONE)
        });
        let rattles = |link: usize| watches[link].impacts.0 > 0 || !region.links[link].points.is_empty();
        (links.filter(|it| rattles(it.0 as usize)).count().max(1) + usize::from(region.is_falling())) as f64
    }

    /// Takes a member out, and reviews all that it touched.
    fn remove(&mut self, region: &mut Region<'a>, member: u32) -> Result<usize, Stop> {
        self.cluster.gather(region, &mut self.timeline, &[member])?;
        self.timeline.remove(region, member);
        // Any number of bodies may leave at one instant, which is no stall.
        self.cluster.members.iter().for_each(|&it| self.timeline.tracks[it as usize].reviewed.1 = 0);
        self.review(region, &self.cluster.members.clone())
    }

    /// Settles everything that touches `seeds` at this instant, and gives those bodies new trajectories. Returns the
    /// work that this took.
    fn review(&mut self, region: &mut Region<'a>, seeds: &[u32]) -> Result<usize, Stop> {
        let Self { timeline, cluster, collider, supporter, separator } = self;
        let mut work = cluster.gather(region, timeline, seeds)?;
        work += separator.remove_overlaps(region, timeline, cluster)?;
        work += collider.collide(region, timeline, cluster)?;
        cluster.joints.keep_lasting(region);
        work += supporter.support(region, timeline, cluster)?;
        work += timeline.predict(region, &cluster.members);
        supporter.keep_last_points(region, timeline);
        Ok(work)
    }
}
