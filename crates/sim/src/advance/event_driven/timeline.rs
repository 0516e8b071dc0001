//! Each member's trajectory, and the queue of what will next happen to them.

use std::borrow::Cow;
use std::cmp::Reverse;
use std::collections::BinaryHeap;

use carom_dynamics::integrator::Accounts;
use carom_dynamics::rolling::Stretch;
use carom_dynamics::{Shifted, State};
use carom_geom::Vec3;
use carom_geom::toi::MotionSample;

use crate::advance::region::{NONE, Region, Status};
use crate::bodies::{Mode, MovingBody, Properties};
use crate::broad_phase::SweptBound;
use crate::narrow_phase::{Outlook, SupportNormals, time_of_impact};
use crate::parallel;
use crate::space::Encounter;

/// Row updates that take as long as one prediction, and as one instant that its search examines.
const PREDICTION_WORK: [usize; 2] = [10, 60];

#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub(super) enum Event {
    /// The members of this link may touch.
    Impact(u32),
    /// This member's trajectory ends.
    End(u32),
    /// This member enters or leaves this sensor.
    Crossing([u32; 2]),
}

/// What holds a member up along its trajectory, and so must be booked when that stops.
#[derive(Clone, Copy)]
pub(super) enum Bearing {
    Nothing,
    /// It is asleep, static or kinematic, and nothing is booked.
    Idle,
    /// The contacts of its island, by their place in [`Timeline::accounts`].
    Island(usize),
    /// The static plane of this body.
    Plane(u32, Stretch),
}

pub(super) struct Track<'a> {
    pub body: MovingBody<'a>,
    pub bearing: Bearing,
    pub supports: SupportNormals,
    /// Counts its reviews, to tell stale events.
    pub version: u32,
    /// Its place in the cluster at hand, or [`NONE`].
    pub slot: u32,
    /// When it was last reviewed, and how often at that instant.
    pub reviewed: (f64, u32),
    /// Counts its brief substeps, and is halved by any other.
    pub stalls: u32,
}

/// The bodies of a link at the present, the second as its image.
pub(super) struct Meeting<'a, 'm> {
    properties: [&'a Properties; 2],
    first: &'m MotionSample,
    second: Cow<'m, MotionSample>,
}

impl<'a> Meeting<'a, '_> {
    #[inline]
    pub(super) fn encounter(&self) -> Encounter<'a, '_> {
        Encounter { properties: self.properties, motions: [self.first, &self.second] }
    }
}

/// What is kept about one link.
#[derive(Clone, Copy, Default)]
pub(super) struct Watch {
    /// Counts its predictions, to tell stale events.
    version: u32,
    /// The last pass that saw it.
    seen: u32,
    /// How many impacts it has had, and when the first was.
    pub impacts: (u32, f64),
    /// The time at which its lasting points were placed.
    pub placed_at: f64,
}

#[derive(Default)]
pub(super) struct Timeline<'a> {
    /// One for each member and each link of the region.
    pub tracks: Vec<Track<'a>>,
    pub watches: Vec<Watch>,
    /// `None` once it has been booked, and its place is then in `free`.
    accounts: Vec<Option<Accounts>>,
    free: Vec<usize>,
    /// Times as bits, which sort as the times do since none is negative; the event; and the version it was made for.
    queue: BinaryHeap<Reverse<(u64, Event, u32)>>,
    pass: u32,
}

impl<'a> Timeline<'a> {
    pub(super) fn reset(&mut self, region: &Region<'a>) {
        self.tracks.clear();
        self.watches.clear();
        self.accounts.clear();
        self.free.clear();
        self.queue.clear();
        self.catch_up(region);
    }

    /// Adds the members and links that the region has gained.
    #[inline]
    pub(super) fn catch_up(&mut self, region: &Region<'a>) {
        let (store, span) = (region.slice.store, [0.0, region.slice.length]);
        for it in &region.members[self.tracks.len()..] {
            let (body, bearing) = match store.modes[it.body as usize] {
                Mode::Free => (MovingBody::forced(it.properties, span, it.state, it.pull()), Bearing::Nothing),
                Mode::Busy => (MovingBody::forced(it.properties, [0.0; 2], it.state, it.pull()), Bearing::Nothing),
                Mode::Asleep => (MovingBody::forced(it.properties, span, it.state, [Vec3::zeros(); 2]), Bearing::Idle),
                _ => (MovingBody::new(it.properties, store.driven_trajectory(it.body, span[1])), Bearing::Idle),
            };
            let supports = SupportNormals::default();
            self.tracks.push(Track { body, bearing, supports, version: 0, slot: NONE, reviewed: (0.0, 0), stalls: 0 });
        }
        for link in self.watches.len()..region.links.len() {
            self.watches.push(Watch::default());
            region.links[link].points.iter().for_each(|point| self.note_support(region, link as u32, point.normal));
        }
    }

    /// Remembers that each dynamic member of a link is supported along this normal.
    #[inline]
    pub(super) fn note_support(&mut self, region: &Region, link: u32, normal: Vec3) {
        for (member, inward) in region.links[link as usize].members.into_iter().zip([-normal, normal]) {
            if region.members[member as usize].status != Status::Fixed {
                self.tracks[member as usize].supports.add(inward);
            }
        }
    }

    #[inline]
    pub(super) fn tracks_of(&self, region: &Region, link: u32) -> [&Track<'a>; 2] {
        region.links[link as usize].members.map(|member| &self.tracks[member as usize])
    }

    /// The bodies of a link, the second as its image.
    #[inline]
    pub(super) fn bodies_of(&self, region: &Region, link: u32) -> [Cow<'_, MovingBody<'a>>; 2] {
        let [a, b] = self.tracks_of(region, link);
        [Cow::Borrowed(&a.body), b.body.image(region.shift(link))]
    }

    /// Of a link whose members have been looked at now.
    #[inline]
    pub(super) fn meeting(&self, region: &Region, link: u32) -> Meeting<'a, '_> {
        let [a, b] = self.tracks_of(region, link).map(|track| &track.body);
        Meeting {
            properties: [a.properties, b.properties],
            first: a.seen(region.now),
            second: b.seen(region.now).image(region.shift(link)),
        }
    }

    /// Begins a pass over links, in which [`Self::is_new`] holds once for each.
    pub(super) fn begin_pass(&mut self) {
        self.pass += 1;
    }

    #[inline]
    pub(super) fn is_new(&mut self, link: u32) -> bool {
        std::mem::replace(&mut self.watches[link as usize].seen, self.pass) != self.pass
    }

    pub(super) fn keep_accounts(&mut self, accounts: Accounts) -> Bearing {
        let place = self.free.pop().unwrap_or_else(|| {
            self.accounts.push(None);
            self.accounts.len() - 1
        });
        self.accounts[place] = Some(accounts);
        Bearing::Island(place)
    }

    /// Moves a dynamic member to the present, books what acted on it meanwhile, and leaves it with no time ahead.
    pub(super) fn stop(&mut self, region: &mut Region<'a>, member: u32) {
        let pull = self.book(region, member);
        let it = &region.members[member as usize];
        self.tracks[member as usize].body = MovingBody::forced(it.properties, [region.now; 2], it.state, pull);
    }

    /// Returns the acceleration and the torque that the member had.
    #[inline]
    fn book(&mut self, region: &mut Region<'a>, member: u32) -> [Vec3; 2] {
        let (track, it, journal) =
            (&mut self.tracks[member as usize], &mut region.members[member as usize], &mut region.journal);
        let (trajectory, time) = (&track.body.trajectory, region.now.min(track.body.trajectory.end()));
        match std::mem::replace(&mut track.bearing, Bearing::Nothing) {
            Bearing::Idle => return [Vec3::zeros(); 2],
            Bearing::Nothing => {}
            Bearing::Plane(plane, stretch) => {
                let (friction_loss, given) = stretch.accounts(trajectory, time);
                journal.tally.friction_loss += friction_loss;
                journal.supply(plane, given);
            }
            // The first member of an island to stop books for all, and the others stop at the same instant.
            Bearing::Island(place) => {
                if let Some(accounts) = self.accounts[place].take() {
                    self.free.push(place);
                    journal.enter(&accounts, time);
                }
            }
        }
        if time > trajectory.start() {
            journal.follow(trajectory, &it.properties.inertia, time, region.slice.store.gravity, it.load);
            it.state = trajectory.at(time);
            if region.slice.store.space.volume().is_some() {
                journal.tally.virial += trajectory.flux(time) * it.properties.inertia.mass();
            }
        } else {
            it.state = *trajectory.initial();
        }
        trajectory.acceleration_and_torque(time)
    }

    pub(super) fn stop_all(&mut self, region: &mut Region<'a>) {
        self.catch_up(region);
        for member in 0..self.tracks.len() as u32 {
            self.book(region, member);
        }
    }

    /// Gives a member that has been stopped another state.
    #[inline]
    pub(super) fn set_state(&mut self, region: &mut Region<'a>, member: u32, state: State) {
        let body = &mut self.tracks[member as usize].body;
        *body = MovingBody::forced(
            body.properties,
            [region.now; 2],
            state,
            body.trajectory.acceleration_and_torque(region.now),
        );
        region.members[member as usize].state = state;
    }

    /// The earliest event that is not stale.
    pub(super) fn next_event(&mut self) -> Option<(f64, Event)> {
        std::iter::from_fn(|| self.queue.pop()).find_map(|Reverse((time, event, version))| {
            let current = match event {
                Event::Impact(link) => self.watches[link as usize].version,
                Event::End(member) | Event::Crossing([member, _]) => self.tracks[member as usize].version,
            };
            (version == current).then_some((f64::from_bits(time), event))
        })
    }

    pub(super) fn schedule_crossing(&mut self, region: &Region, pair: [u32; 2]) {
        let [track, sensor] = pair.map(|member| &self.tracks[member as usize]);
        let span = [region.now, track.body.trajectory.end()];
        if let Some(time) = region.next_crossing(pair, [&track.body, &sensor.body], span) {
            self.queue.push(Reverse(((time + 0.0).to_bits(), Event::Crossing(pair), track.version)));
        }
    }

    /// Takes a member that has been stopped out of the region.
    pub(super) fn remove(&mut self, region: &mut Region<'a>, member: u32) {
        region.links_of(member).for_each(|(link, _)| self.watches[link as usize].version += 1);
        region.remove(member);
        self.tracks[member as usize].bearing = Bearing::Idle;
    }

    /// Queues what depends on a member's trajectory alone: its end, and its crossings of sensors.
    pub(super) fn schedule_end(&mut self, region: &Region, member: u32) {
        region.sensors_of(member).for_each(|sensor| self.schedule_crossing(region, [member, sensor]));
        let track = &self.tracks[member as usize];
        if track.body.trajectory.end() < region.slice.length {
            self.queue.push(Reverse((track.body.trajectory.end().to_bits(), Event::End(member), track.version)));
        }
    }

    /// Makes sure that the region has every body that a member may meet on its trajectory.
    #[inline]
    pub(super) fn cover(&mut self, region: &mut Region<'a>, member: u32) {
        region.cover(member, &SweptBound::of(&region.slice.store.accuracy, &self.tracks[member as usize].body));
        self.catch_up(region);
    }

    /// Renews the events of members whose trajectories have changed, and returns the work.
    pub(super) fn predict(&mut self, region: &mut Region<'a>, members: &[u32]) -> usize {
        for &member in members {
            self.cover(region, member);
            self.schedule_end(region, member);
        }
        self.begin_pass();
        let mut work = 0;
        for (link, _) in members.iter().flat_map(|&member| region.links_of(member)) {
            if self.is_new(link) {
                let (time, samples) = self.next_impact(region, link);
                self.schedule(region, link, time);
                work += PREDICTION_WORK[0] + PREDICTION_WORK[1] * samples;
            }
        }
        work
    }

    /// Predicts for every link that no review has.
    pub(super) fn predict_the_rest(&mut self, region: &Region<'a>) {
        let times = parallel::gather(region.links.len(), parallel::MEDIUM, |link, times| {
            if self.watches[link].version == 0 {
                times.extend(self.next_impact(region, link as u32).0.map(|time| (link as u32, time)));
            }
        });
        times.into_iter().for_each(|(link, time)| self.schedule(region, link, Some(time)));
    }

    #[inline]
    fn next_impact(&self, region: &Region, link: u32) -> (Option<f64>, usize) {
        let ([a, b], it) = (self.tracks_of(region, link), &region.links[link as usize]);
        let end = a.body.trajectory.end().min(b.body.trajectory.end());
        if end <= region.now
            || [a, b].iter().all(|track| matches!(track.bearing, Bearing::Idle) && track.body.is_still())
        {
            return (None, 0);
        }
        let second = b.body.image(region.shift(link));
        let outlook = Outlook {
            bodies: [&a.body, &second],
            supports: [&a.supports, &b.supports],
            points: &it.points,
            tolerance: it.tolerance,
        };
        time_of_impact(&outlook, [region.now, end])
    }

    fn schedule(&mut self, region: &Region, link: u32, time: Option<f64>) {
        let watch = &mut self.watches[link as usize];
        watch.version += 1;
        if let Some(time) = time.filter(|&time| time < region.slice.length) {
            self.queue.push(Reverse(((time + 0.0).to_bits(), Event::Impact(link), watch.version)));
        }
    }
}
