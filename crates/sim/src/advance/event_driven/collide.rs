//! Applying the impact law to a cluster, and logging what it did.

use carom_dynamics::audit::Breach;
use carom_dynamics::constraint::FIXED;
use carom_dynamics::impact::{Allowance, Collision, ImpactLaw, Manifold, Participant, Resolution};
use carom_geom::Vec3;

use super::cluster::Cluster;
use super::timeline::Timeline;
use crate::advance::Stop;
use crate::advance::region::Region;
use crate::rules::assertions;
use crate::rules::journal::is_impact;

#[derive(Default)]
pub(super) struct Collider<'a> {
    collision: Collision<'a>,
    law: ImpactLaw,
    /// For each pair of the cluster, where its manifolds end.
    ends: Vec<usize>,
}

impl<'a> Collider<'a> {
    /// Resolves the cluster's impact, if any point approaches. Returns the work.
    pub(super) fn collide(
        &mut self,
        region: &mut Region<'a>,
        timeline: &mut Timeline<'a>,
        cluster: &mut Cluster<'a>,
    ) -> Result<usize, Stop> {
        let mut work = 0;
        loop {
            let Some(outcome) = self.resolve(region, timeline, cluster)? else { return Ok(work) };
            work += outcome.work;
            // A joint that this blow would break takes no part in it.
            if let Some(index) = self.collision.broken_joint() {
                region.break_joint(cluster.joints.sources[index]);
                timeline.catch_up(region);
                cluster.find_contacts(region, timeline);
                continue;
            }
            region.journal.book(&outcome);
            self.hand_back(region, timeline, cluster);
            if outcome.unsolved {
                region.budget.spend(work as f64);
                return Err(Stop::Declined);
            }
            return Ok(work);
        }
    }

    #[inline]
    fn resolve(
        &mut self,
        region: &Region<'a>,
        timeline: &Timeline<'a>,
        cluster: &Cluster<'a>,
    ) -> Result<Option<Resolution>, Stop> {
        let touching = || cluster.pairs.iter().filter(|pair| !pair.points.is_empty());
        let approaches = touching().any(|pair| {
            let (meeting, points) = (timeline.meeting(region, pair.link), &cluster.found[pair.points.clone()]);
            let encounter = meeting.encounter();
            points.iter().any(|it| encounter.parting_speed(it.point.position, it.point.normal) < -pair.creep_speed)
        });
        let is_strained = cluster.joints.is_strained(region);
        if !(approaches || is_strained || cluster.joints.approaches()) {
            return Ok(None);
        }
        let slice = region.slice;
        let violation = |region: &Region, breach: Breach| {
            let mut bodies: Vec<_> = touching().flat_map(|pair| region.pair(pair.link).bodies()).collect();
            bodies.extend(cluster.members.iter().map(|&member| region.members[member as usize].body));
            bodies.sort_unstable();
            bodies.dedup();
            assertions::violation(slice.store, region.now, bodies, breach)
        };
        if slice.checks {
            check_normals(region, timeline, cluster).map_err(|breach| violation(region, breach))?;
        }
        self.load(region, timeline, cluster);
        let unheeded = touching().map(|pair| pair.creep_speed).fold(cluster.joints.creep_speed(), f64::min);
        self.collision.is_strained = is_strained;
        let limits = Allowance { work: region.budget.allowance() / 2, unheeded, checks: slice.checks };
        Ok(Some(self.law.resolve(&mut self.collision, limits).map_err(|breach| violation(region, breach))?))
    }

    fn load(&mut self, region: &Region<'a>, timeline: &Timeline<'a>, cluster: &Cluster) {
        self.collision.clear();
        self.ends.clear();
        for it in cluster.members.iter().map(|&member| &region.members[member as usize]) {
            self.collision.bodies.push(Participant {
                state: it.state,
                inertia: &it.properties.inertia,
                is_round: it.properties.is_round,
            });
        }
        for pair in &cluster.pairs {
            let (tracks, tolerance) =
                (timeline.tracks_of(region, pair.link), &region.links[pair.link as usize].tolerance);
            let (mut next, shift) = (pair.points.start, region.shift(pair.link));
            for run in cluster.found[pair.points.clone()].chunk_by(|a, b| a.point.manifold == b.point.manifold) {
                let first = &run[0].point;
                let drive = tracks.iter().position(|track| track.slot == FIXED).map_or([Vec3::zeros(); 2], |side| {
                    let (body, place) =
                        (&tracks[side].body, if side == 1 { first.position - shift } else { first.position });
                    let it = body.seen(region.now);
                    [it.velocity_at(place) + body.properties.belt_across(&it.frame, first.normal), it.angular_velocity]
                });
                let manifold = Manifold {
                    bodies: tracks.map(|track| track.slot),
                    surface: region.surface(pair.link, first.pieces),
                    drive,
                    shift,
                    size: tolerance.size,
                    resolution: tolerance.slop,
                };
                let points = run.iter().map(|it| it.point).zip(cluster.roles[next..].iter().copied());
                let known = self.collision.blows.len();
                self.collision.add(manifold, points.filter(|it| !it.0.is_idle));
                self.collision.set_curve(known, region.curve(pair.link, first.pieces));
                next += run.len();
            }
            self.ends.push(self.collision.blows.len());
        }
        if !cluster.joints.linkage.is_empty() {
            self.collision.joints.clone_from(&cluster.joints.linkage);
        }
        for (index, stop) in cluster.joints.stops.iter().enumerate() {
            self.collision.add_joint(index, cluster.joints.manifold(region, timeline, index), stop.role);
        }
    }

    fn hand_back(&self, region: &mut Region<'a>, timeline: &mut Timeline<'a>, cluster: &Cluster) {
        let (time, mut first) = (region.time(), 0);
        for (&member, after) in cluster.members.iter().zip(&self.collision.bodies) {
            let it = &region.members[member as usize];
            if region.slice.tracing {
                region.journal.trace(time, it.body, it.properties, [&it.state, &after.state]);
            }
            timeline.set_state(region, member, after.state);
        }
        for (pair, &end) in cluster.pairs.iter().zip(&self.ends) {
            let (bodies, tolerance) = (region.pair(pair.link), &region.links[pair.link as usize].tolerance);
            if end > first && region.journal.log(time, bodies, &self.collision, first..end, tolerance, pair.was_lasting)
            {
                let (count, since) = &mut timeline.watches[pair.link as usize].impacts;
                (*count, *since) = (*count + 1, if *count == 0 { region.now } else { *since });
            }
            first = end;
        }
        for (index, link, placed) in cluster.joints.linkage.between_bodies() {
            let (joined, blow) =
                (&region.joints.all[cluster.joints.sources[index]], &self.collision.blows[first + index]);
            region.journal.tally.virial += self.collision.virial(first + index);
            joined.book_support(&region.members, blow.impulse.shifted(placed.origin), &mut region.journal);
            if is_impact(blow, &joined.tolerance, cluster.joints.stops[index].was_lasting) {
                region.journal.note_limit(time, (joined.index, joined.entry), (placed, link.state.stop), blow);
            }
        }
    }
}

#[cold]
fn check_normals(region: &Region, timeline: &Timeline, cluster: &Cluster) -> Result<(), Breach> {
    cluster.pairs.iter().try_for_each(|pair| {
        cluster.found[pair.points.clone()].iter().try_for_each(|it| {
            let pieces = timeline.meeting(region, pair.link).encounter().pieces(it.point.pieces);
            assertions::check_contact(&pieces, &it.contact, &region.links[pair.link as usize].tolerance, it.is_smoothed)
        })
    })
}
