//! Lasting contact and joints: which points last, the trajectories that their forces give, and sleep.

use carom_dynamics::Trajectory;
use carom_dynamics::constraint::{ContactPoint, manifolds};
use carom_dynamics::integrator::{self, Integrator, Island, Request, Side, Unsolved};
use carom_geom::{Anchor, Vec3};

use super::cluster::Cluster;
use super::launch::{forced, launch, put_to_sleep, roll_on};
use super::timeline::{Bearing, Timeline};
use crate::advance::Stop;
use crate::advance::region::{NONE, Region};
use crate::graph::Islands;
use crate::joints::NO_BODY;
use crate::narrow_phase::{Found, SupportNormals, time_on_feature};
use crate::periodic::Image;
use crate::rules::{rest, sleep};
use crate::tuning::MOST_STALLS;

/// A pair with lasting points.
#[derive(Clone, Copy)]
struct Lasting {
    /// The lowest slot of its island.
    island: u32,
    link: u32,
    /// Where its points start in [`Supporter::sources`].
    first: usize,
}

#[derive(Default)]
pub(super) struct Supporter<'a> {
    /// The last review needed the integrator.
    pub has_solved: bool,
    lasting: Vec<Lasting>,
    /// The time in which the bodies that leave seams have risen clear of them.
    departure: f64,
    /// Each lasting point's place among the cluster's.
    sources: Vec<usize>,
    islands: Islands,
    /// The island at hand, its members, and for each of its points the link and the place there.
    island: Island<'a>,
    members: Vec<u32>,
    places: Vec<(u32, usize)>,
    /// For each of its joints, the place among the region's.
    joints: Vec<usize>,
    /// The points of the island's loaded manifolds whose features may end, with their links and anchors.
    watched: Vec<(u32, usize, Anchor)>,
    /// The points at the end of the slice, with their links and their places there.
    last_points: Vec<((u32, usize), ContactPoint)>,
    integrator: Integrator,
}

impl<'a> Supporter<'a> {
    /// Gives each body of the cluster its next trajectory, or puts it to sleep. Returns the work.
    pub(super) fn support(
        &mut self,
        region: &mut Region<'a>,
        timeline: &mut Timeline<'a>,
        cluster: &Cluster<'a>,
    ) -> Result<usize, Stop> {
        (self.has_solved, self.integrator.work) = (false, 0);
        self.last_points.clear();
        self.choose_lasting(region, timeline, cluster);
        if self.lasting.is_empty() && !cluster.members.iter().any(|&it| region.members[it as usize].is_never_free()) {
            cluster.members.iter().for_each(|&member| self.let_fly(region, timeline, member));
            return Ok(0);
        }
        let (mut islands, lasting) = (std::mem::take(&mut self.islands), &mut self.lasting);
        let slots = |it: &Lasting| timeline.tracks_of(region, it.link).map(|track| track.slot);
        let slot_of_first = |member: u32| {
            Some(
                timeline.tracks[*region.joints.members_of(region.members[member as usize].mechanism).first()? as usize]
                    .slot,
            )
        };
        let joined = (0..).zip(&cluster.members).filter_map(|(slot, &member)| Some([slot, slot_of_first(member)?]));
        islands.find(
            cluster.members.len(),
            lasting.iter().map(slots).filter(|slots| !slots.contains(&NONE)).chain(joined),
        );
        lasting.iter_mut().for_each(|it| it.island = islands.first_of(slots(it)[0].min(slots(it)[1])));
        lasting.sort_by_key(|it| it.island);
        let (mut next, mut result) = (0, Ok(()));
        for slots in islands.iter() {
            self.members.clear();
            self.members.extend(slots.clone().map(|slot| cluster.members[slot as usize]));
            let name = slots.min();
            let pairs = next..next + self.lasting[next..].iter().take_while(|it| Some(it.island) == name).count();
            next = pairs.end;
            if pairs.is_empty() && !region.members[self.members[0] as usize].is_never_free() {
                self.let_fly(region, timeline, self.members[0]);
            } else if result.is_ok() && !(self.members.len() == 1 && roll_on(region, timeline, self.members[0])) {
                result = self.advance_island(region, timeline, cluster, pairs);
            }
        }
        self.islands = islands;
        if result.is_err() {
            region.budget.spend(self.integrator.work as f64);
        }
        result.map(|()| self.integrator.work).or(Err(Stop::Declined))
    }

    /// Leaves in each link the points that last.
    fn choose_lasting(&mut self, region: &mut Region<'a>, timeline: &mut Timeline<'a>, cluster: &Cluster) {
        self.lasting.clear();
        self.sources.clear();
        cluster
            .members
            .iter()
            .for_each(|&member| timeline.tracks[member as usize].supports = SupportNormals::default());
        for pair in &cluster.pairs {
            let first = self.sources.len();
            if !pair.points.is_empty() {
                let meeting = timeline.meeting(region, pair.link);
                let encounter = meeting.encounter();
                let speed = |place: Vec3| {
                    encounter.motions.iter().map(|it| it.velocity.amax().max(it.velocity_at(place).amax())).sum()
                };
                self.sources.extend(pair.points.clone().filter(|&index| {
                    let (point, rest_speed) = (&cluster.found[index].point, cluster.roles[index].rest_speed);
                    encounter.parting_speed(point.position, point.normal)
                        <= rest::lasting_speed(rest_speed, pair.creep_speed, speed(point.position))
                }));
            }
            let points = self.sources[first..].iter().map(|&index| cluster.found[index].point);
            if pair.was_lasting || self.sources.len() > first {
                region.links[pair.link as usize].renew().extend(points.clone());
                timeline.watches[pair.link as usize].placed_at = region.now;
            }
            points.for_each(|point| timeline.note_support(region, pair.link, point.normal));
            self.lasting.extend((self.sources.len() > first).then_some(Lasting { island: 0, link: pair.link, first }));
        }
        self.note_seams(region, timeline, cluster);
    }

    /// Lets bodies pass the seams that they lie on, or are just leaving.
    fn note_seams(&mut self, region: &Region<'a>, timeline: &mut Timeline<'a>, cluster: &Cluster) {
        let mut has_seams = false;
        for near in cluster.near.iter().filter(|near| near.is_smoothed) {
            let is_supported = timeline.tracks_of(region, near.pair).iter().any(|it| !it.supports.all().is_empty());
            if is_supported || near.axis.gap <= region.links[near.pair as usize].tolerance.together() {
                timeline.note_support(region, near.pair, near.axis.normal);
                has_seams = true;
            }
        }
        let delays = cluster.pairs.iter().filter(|pair| has_seams && !pair.points.is_empty()).flat_map(|pair| {
            let (meeting, tolerance) =
                (timeline.meeting(region, pair.link), region.links[pair.link as usize].tolerance);
            let points = cluster.found[pair.points.clone()].iter().map(|it| &it.point);
            points.map(move |it| {
                (4.0 * tolerance.together() - it.gap) / meeting.encounter().parting_speed(it.position, it.normal)
            })
        });
        self.departure = delays.filter(|&delay| delay > 0.0).reduce(f64::max).unwrap_or(f64::INFINITY);
    }

    /// Bodies that leave a seam are looked at again as soon as they are clear, so that they land on time.
    fn end_of_flight(&self, region: &Region, timeline: &Timeline, members: &[u32]) -> f64 {
        let leaves_seam = members.iter().any(|&member| !timeline.tracks[member as usize].supports.all().is_empty());
        let end = if leaves_seam { (region.now + self.departure).max(region.now.next_up()) } else { f64::INFINITY };
        end.min(region.slice.length)
    }

    fn let_fly(&self, region: &Region, timeline: &mut Timeline, member: u32) {
        let trajectory = forced(
            region,
            member,
            self.end_of_flight(region, timeline, &[member]),
            region.members[member as usize].pull(),
        );
        launch(timeline, member, trajectory, Bearing::Nothing);
    }

    /// Finds an island's forces, and gives its members the trajectories that they cause or puts them to sleep.
    fn advance_island(
        &mut self,
        region: &mut Region<'a>,
        timeline: &mut Timeline<'a>,
        cluster: &Cluster,
        pairs: std::ops::Range<usize>,
    ) -> Result<(), Unsolved> {
        self.has_solved = true;
        let request = Request {
            span: [
                region.now,
                if pairs.is_empty() {
                    self.end_of_flight(region, timeline, &self.members)
                } else {
                    region.slice.length
                },
            ],
            tolerance: region.substep_error(!pairs.is_empty()),
            suggestion: region.suggestion(self.members.iter().copied()),
            work: region.budget.allowance(),
        };
        self.describe(region, timeline, cluster, pairs.clone());
        let stands = self.stands_as_built(region, &request);
        while !stands && let Some(joint) = self.find_modes(&request)? {
            region.break_joint(self.joints[joint]);
            timeline.catch_up(region);
            self.describe(region, timeline, cluster, pairs.clone());
        }
        region.journal.tally.approximate |=
            self.island.world.is_some() || self.island.points.iter().any(|point| point.load() > 0.0);
        if stands || self.comes_to_rest(region, &request) {
            self.keep_points(region);
            self.members.iter().for_each(|&member| put_to_sleep(region, timeline, member));
            return Ok(());
        }
        self.keep_points(region);
        self.watch_features(region, timeline, cluster, pairs);
        let substep = self.integrator.advance(&mut self.island, &request)?;
        let stalls = &mut timeline.tracks[self.members[0] as usize].stalls;
        *stalls = if substep.is_brief { *stalls + 1 } else { *stalls / 2 };
        if *stalls > MOST_STALLS {
            return Err(Unsolved);
        }
        let bearing = timeline.keep_accounts(substep.accounts);
        for (&member, trajectory) in self.members.iter().zip(self.integrator.trajectories.drain(..)) {
            region.members[member as usize].suggest(substep.suggestion);
            launch(timeline, member, trajectory, bearing);
        }
        let end = self.watched.iter().fold(substep.end, |end, (link, source, anchor)| {
            let (bodies, tolerance) = (timeline.bodies_of(region, *link), &region.links[*link as usize].tolerance);
            time_on_feature([&bodies[0], &bodies[1]], &cluster.found[*source], anchor, [region.now, end], tolerance)
        });
        self.members.iter().for_each(|&member| timeline.tracks[member as usize].body.trajectory.cut(end));
        // Forces from beyond the end of a substep would not tell an impact within it which limits are supports.
        if end == request.span[1] {
            region.joints.keep(&self.island.joints, &self.joints);
            self.last_points.extend(self.places.iter().copied().zip(self.island.points.iter().copied()));
        }
        Ok(())
    }

    /// Gives the links whose bodies will last out the slice their points at its end, for the next slice. Until the
    /// impacts have been predicted, they must have those of the present.
    pub(super) fn keep_last_points(&mut self, region: &mut Region, timeline: &mut Timeline) {
        for ((link, place), point) in self.last_points.drain(..) {
            region.links[link as usize].points.to_mut()[place] = point;
            timeline.watches[link as usize].placed_at = region.slice.length;
        }
    }

    /// Returns a joint that the forces break, if there is one.
    fn find_modes(&mut self, request: &Request) -> Result<Option<usize>, Unsolved> {
        self.integrator.find_modes(&mut self.island, request)?;
        Ok(self.integrator.broken_joint(&mut self.island, request))
    }

    /// Puts the island to the integrator.
    fn describe(
        &mut self,
        region: &Region<'a>,
        timeline: &Timeline<'a>,
        cluster: &Cluster,
        pairs: std::ops::Range<usize>,
    ) {
        let Self { island, members, places, joints, lasting, sources, .. } = self;
        island.clear();
        island.has_virial = region.slice.store.space.volume().is_some();
        places.clear();
        island.members.extend(members.iter().map(|&member| region.members[member as usize].for_integrator()));
        for pair in &lasting[pairs] {
            let link = &region.links[pair.link as usize];
            let sides = link.members.map(|member| side_of(region, timeline, members, &mut island.supports, member));
            let image = (link.image != Image::zeros()).then_some(island.images.len());
            island.images.extend(image.map(|_| (sides[1], region.shift(pair.link))));
            for range in manifolds(&link.points) {
                let (surface, first) =
                    (region.surface(pair.link, link.points[range.start].pieces), island.points.len());
                for place in range.clone() {
                    let found = &cluster.found[sources[pair.first + place]];
                    island.has_side_on_edge |= range.len() == 2 && found.is_side_on_edge();
                    island.points.push(link.points[place]);
                    island.anchors.push(anchor_of(region, timeline, pair.link, found));
                    places.push((pair.link, place));
                }
                let (points, size, resolution) = (first..island.points.len(), link.tolerance.size, link.tolerance.slop);
                let belts = region.members_of(pair.link).map(|it| it.properties.belt());
                island.manifolds.push(integrator::Manifold {
                    sides,
                    points,
                    surface,
                    size,
                    resolution,
                    belt: belts[0].or(belts[1]),
                    image,
                });
            }
        }
        joints.clear();
        if members.iter().any(|&member| region.members[member as usize].is_never_free()) {
            island.add_world(NO_BODY, region.slice.length);
            let world = members.len() + island.supports.len() - 1;
            let mut place = |member: u32| match (member != NONE)
                .then(|| side_of(region, timeline, members, &mut island.supports, member))
            {
                Some(Side::Member(index)) => index,
                Some(Side::Support(index)) => members.len() + index,
                None => world,
            };
            for mechanism in members.iter().filter_map(|&member| region.joints.led_by(&region.members, member)) {
                region.joints.list(mechanism, &mut island.joints, joints, &mut place);
            }
        }
    }

    fn watch_features(
        &mut self,
        region: &Region,
        timeline: &Timeline,
        cluster: &Cluster,
        pairs: std::ops::Range<usize>,
    ) {
        self.watched.clear();
        let mut anchors = self.island.anchors.iter();
        for pair in &self.lasting[pairs] {
            let (points, properties) =
                (&region.links[pair.link as usize].points, region.members_of(pair.link).map(|it| it.properties));
            let mut sources = self.sources[pair.first..].iter();
            for run in points.chunk_by(|a, b| a.manifold == b.manifold) {
                let is_loaded = run.iter().any(|point| point.load() > 0.0);
                for (point, &source) in run.iter().zip(&mut sources) {
                    // An idle point matters only where a round body may roll from it onto a face.
                    let is_round = || (0..2).any(|side| properties[side].is_curved(point.pieces[side]));
                    let anchor = match point.is_idle {
                        false => anchors.next().copied(),
                        true => (is_loaded && is_round())
                            .then(|| anchor_of(region, timeline, pair.link, &cluster.found[source])),
                    };
                    self.watched.extend(anchor.filter(|_| is_loaded).map(|anchor| (pair.link, source, anchor)));
                }
            }
        }
    }

    fn keep_points(&self, region: &mut Region) {
        region.joints.keep(&self.island.joints, &self.joints);
        for (&(link, place), point) in self.places.iter().zip(&self.island.points) {
            region.links[link as usize].points.to_mut()[place] = *point;
        }
    }

    /// Most islands that are built at rest stay so. Their search for modes would have no warm start, and is spared.
    fn stands_as_built(&mut self, region: &Region, request: &Request) -> bool {
        self.island.joints.is_empty()
            && self.island.points.iter().all(|point| point.load() == 0.0)
            && self.island.members.iter().all(|it| [it.state.velocity, it.state.angular_momentum] == [Vec3::zeros(); 2])
            && self.is_at_rest(region, |_| 0.0)
            && self.integrator.try_standing(&mut self.island, request)
            && self.is_balanced(region)
    }

    fn is_balanced(&self, region: &Region) -> bool {
        self.is_at_rest(region, |member| self.integrator.acceleration(&self.island, member))
    }

    /// The forces that chose the modes may show that, or else the more exact ones that share the load.
    fn comes_to_rest(&mut self, region: &Region, request: &Request) -> bool {
        if !self.is_at_rest(region, |_| 0.0) {
            return false;
        }
        let was_balanced = self.is_balanced(region);
        let holds = self.integrator.share_load(&mut self.island, request) && self.integrator.holds();
        (holds && self.is_balanced(region)) || was_balanced
    }

    fn is_at_rest(&self, region: &Region, acceleration: impl Fn(usize) -> f64) -> bool {
        let store = region.slice.store;
        let is_still = |(index, &member): (usize, &u32)| {
            let (it, acceleration) = (&region.members[member as usize], || acceleration(index));
            sleep::is_at_rest(
                it.properties,
                &it.state,
                it.load,
                store.gravity.norm(),
                store.accuracy.rest(),
                acceleration,
            )
        };
        let allows_sleep = |(&(link, _), point): (&(u32, usize), &ContactPoint)| {
            let support_moves = region.members_of(link).iter().any(|it| it.is_restless());
            sleep::allows_sleep(point.gap, &region.links[link as usize].tolerance, support_moves)
        };
        let joint_allows_sleep = |(link, &source): (_, &usize)| {
            sleep::joint_allows_sleep(link, region.joints.all[source].is_driven(&region.members))
        };
        self.members.iter().enumerate().all(is_still)
            && self.island.joints.iter().zip(&self.joints).all(joint_allows_sleep)
            && self.places.iter().zip(&self.island.points).all(allows_sleep)
    }
}

#[inline]
fn anchor_of(region: &Region, timeline: &Timeline, link: u32, found: &Found) -> Anchor {
    let meeting = timeline.meeting(region, link);
    let [a, b] = meeting.encounter().motions;
    Anchor::new(&found.contact, &a.frame, &b.frame)
}

/// What a member is to an island of these members. One that is not dynamic becomes a support.
#[inline]
fn side_of(
    region: &Region,
    timeline: &Timeline,
    members: &[u32],
    supports: &mut Vec<(u32, Trajectory)>,
    member: u32,
) -> Side {
    let (track, body) = (&timeline.tracks[member as usize], region.members[member as usize].body);
    if track.slot != NONE {
        return Side::Member(members.partition_point(|&it| timeline.tracks[it as usize].slot < track.slot));
    }
    Side::Support(supports.iter().rposition(|it| it.0 == body).unwrap_or_else(|| {
        supports.push((body, track.body.trajectory.clone()));
        supports.len() - 1
    }))
}
