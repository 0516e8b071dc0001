//! A *region*: bodies that may meet each other within a slice, and cannot meet any others.
//!
//! It works on its own copy of them, so regions run side by side. Nothing is written to the world until no region is
//! found to have met another.

mod foresight;
pub(super) mod joints;
mod mechanisms;
mod member;
mod outcome;
mod regions;
mod sensors;

use std::borrow::Cow;
use std::collections::BTreeMap;

use carom_dynamics::joint::JointKind;
use carom_dynamics::{RestitutionCurve, State, Surface, Wrench, virial};
use carom_geom::{Mat3, Vec3};
use joints::{Joined, Joints};
pub(super) use member::{Link, Member, Status};
pub(crate) use outcome::Outcome;
pub(crate) use regions::Regions;

use super::pace::{Budget, Means};
use super::{Features, Slice};
use crate::broad_phase::SweptBound;
use crate::graph::total_force;

use crate::joints::next_joined;
use crate::periodic::Image;
use crate::rules::journal::Journal;
use crate::space::Pair;
use crate::tolerance::Tolerance;
use crate::tuning::{CHAIN_SAG, FEW_BODIES, SAG, SHAKE_PHASE, SPRING_PHASE, TRAVEL};

/// No place. A body with no slot in a cluster is therefore fixed for the solver.
pub(super) const NONE: u32 = carom_dynamics::constraint::FIXED;

pub(super) struct Region<'a> {
    pub slice: &'a Slice<'a>,
    pub now: f64,
    /// First the bodies that it began with, in order, and then those that it has taken in.
    pub members: Vec<Member<'a>>,
    /// One for each two members that are near each other.
    pub links: Vec<Link<'a>>,
    pub joints: Joints<'a>,
    /// For each member and each sensor near it, whether they touch.
    pub sensed: BTreeMap<[u32; 2], bool>,
    pub journal: Journal,
    pub budget: Budget,
    /// The bodies that it began with, and each body's place among those of its own region.
    first: (&'a [u32], &'a [u32]),
    /// The places of the members that it has taken in.
    others: BTreeMap<u32, u32>,
    /// The members that have woken or left their swept bounds.
    escaped: Vec<u32>,
    scratch: Vec<u32>,
}

impl<'a> Region<'a> {
    pub(super) fn new(slice: &'a Slice<'a>) -> Self {
        let (members, links, joints, sensed, journal, budget, first, others, escaped, scratch) = Default::default();
        Self { slice, now: 0.0, members, links, joints, sensed, journal, budget, first, others, escaped, scratch }
    }

    /// Starts with the awake `bodies`, which are sorted. `ranks` gives each one's place among them, and `near` the
    /// bodies near one, in any order.
    pub(super) fn load<I: Iterator<Item = u32>>(
        &mut self,
        bodies: &'a [u32],
        ranks: &'a [u32],
        near: impl Fn(u32) -> I,
    ) {
        (self.now, self.first) = (0.0, (bodies, ranks));
        self.members.clear();
        self.links.clear();
        self.joints.clear();
        self.sensed.clear();
        self.others.clear();
        self.escaped.clear();
        self.members.extend(bodies.iter().map(|&body| Member::new(self.slice, body)));
        for (member, &body) in (0..).zip(bodies) {
            let mut others = std::mem::take(&mut self.scratch);
            others
                .extend(near(body).filter(|&other| other > body || !self.slice.store.modes[other as usize].is_awake()));
            others.sort_unstable();
            others.dedup();
            others.drain(..).for_each(|other| self.link(member, other));
            self.scratch = others;
            self.take_in_mechanism(member);
        }
        let paces = bodies.iter().map(|&body| self.slice.paces[body as usize]);
        let [falling, moving] = self.substeps_allowed().map(|it| self.slice.length / it);
        let mut means = Means::of(bodies.len(), falling.max(moving));
        if self.is_machine() {
            means = means.for_machine(falling);
        }
        self.budget = Budget::new(&self.slice.store.accuracy, paces, means);
        if !self.budget.is_spent() {
            self.members.iter_mut().for_each(|it| it.ignored = None);
        }
    }

    /// Whether it is a few bodies, and some joint carries torque. Contacts are then redundant, as a cart's wheels are,
    /// and the motion depends on how they share their load.
    pub(super) fn is_machine(&self) -> bool {
        use JointKind::{Fixed, Hinge, Slider, Universal};
        self.joints.all.iter().any(|it| matches!(it.link.joint.kind, Hinge | Slider | Universal | Fixed))
            && self.members.iter().filter(|it| it.status != Status::Fixed).count() <= FEW_BODIES
    }

    /// Whether its bodies all hang together by plain ball joints and rods. Those are solved exactly, and such links make
    /// no tower that would magnify an error in their contacts.
    pub(super) fn is_chain(&self) -> bool {
        self.members.iter().all(|it| it.status != Status::Awake || it.mechanism != NONE)
            && self.joints.all.iter().all(|it| it.link.is_pin())
    }

    /// Whether gravity acts on it, and no joint holds on to the world or a fixed body. All of it will then land.
    pub(super) fn is_falling(&self) -> bool {
        let hangs = |it: &Joined| !it.is_broken && it.supports(&self.members).next().is_some();
        self.slice.store.gravity != Vec3::zeros() && !self.joints.all.iter().any(hangs)
    }

    pub(super) fn features(&self) -> Features {
        self.first
            .0
            .iter()
            .fold(Features::NONE, |all, &body| all | Features::with_joints(self.slice.store, self.slice.graph, body))
    }

    /// The substep that time-stepping needs at the world's accuracy. It is infinite if nothing moves or falls.
    pub(super) fn stepping_substep(&self) -> f64 {
        let [falling, moving] = self.substeps_allowed();
        (falling * if self.members.len() <= FEW_BODIES && self.is_chain() { CHAIN_SAG.sqrt() } else { 1.0 }).min(moving)
    }

    /// The substep that the bodies' fall allows, and that which their travel, shakes, springs and drag do.
    fn substeps_allowed(&self) -> [f64; 2] {
        let (mut sagging, mut squares, mut count, mut driving) = (0f64, 0.0, 0.0, 0f64);
        for it in &self.members {
            if it.status == Status::Awake {
                let turning =
                    if it.properties.is_round { 0.0 } else { it.state.squared_turning(&it.properties.inertia) };
                squares += it.state.velocity.norm_squared() / (it.properties.radius * it.properties.radius) + turning;
                driving = driving.max(it.properties.drag_rate(it.state.velocity) * SHAKE_PHASE / SPRING_PHASE);
                (sagging, count) = (sagging.max(it.acceleration.norm() / it.properties.thickness), count + 1.0);
            } else if it.is_driven {
                driving = driving.max(self.slice.store.driven_trajectory(it.body, 0.0).frequency());
            }
        }
        let springs = self.joints.all.iter().flat_map(|it| it.entry.rates(self.slice.store));
        driving = springs.fold(driving, |most, rate| most.max(rate * SHAKE_PHASE / SPRING_PHASE));
        let share = self.slice.store.accuracy.roots[1];
        [(2.0 * SAG * share / sagging).sqrt(), share * (TRAVEL / (squares / count).sqrt()).min(SHAKE_PHASE / driving)]
    }

    /// The error that a substep of one of its islands may make.
    pub(super) fn substep_error(&self, has_contact: bool) -> f64 {
        let accuracy = &self.slice.store.accuracy;
        match has_contact {
            true => accuracy.substep_error,
            false if self.budget.is_in_debt() => accuracy.rattling_error,
            false => accuracy.smooth_error,
        }
    }

    /// The shortest length that these members' last substeps have suggested for the next.
    pub(super) fn suggestion(&self, members: impl Iterator<Item = u32>) -> f64 {
        let lengths = members.map(|member| self.members[member as usize].substep).filter(|&it| it > 0.0);
        lengths.fold(f32::INFINITY, f32::min).into()
    }

    /// Skips to the end of the slice if no member is awake, and returns whether it has.
    pub(super) fn end_if_idle(&mut self) -> bool {
        let is_idle = self.members.iter().all(|it| it.status != Status::Awake);
        self.now = if is_idle { self.slice.length } else { self.now };
        is_idle
    }

    fn place_of(&self, body: u32) -> Option<u32> {
        let rank = self.first.1[body as usize];
        if self.first.0.get(rank as usize) == Some(&body) { Some(rank) } else { self.others.get(&body).copied() }
    }

    /// The member that a body is. It joins the region if it must.
    fn take_in(&mut self, body: u32) -> u32 {
        self.place_of(body).unwrap_or_else(|| {
            self.members.push(Member::new(self.slice, body));
            *self.others.entry(body).or_insert(self.members.len() as u32 - 1)
        })
    }

    /// Links a member with another body, if they collide.
    fn link(&mut self, member: u32, body: u32) {
        let (graph, pair) = (self.slice.graph, Pair::new(self.members[member as usize].body, body));
        if self.slice.store.avoid(pair.bodies())
            || graph.joints.muting(pair).any(|joint| !self.joints.freed.contains(&joint))
        {
            return;
        }
        let other = self.take_in(body);
        if self.slice.store.is_sensor(body) {
            self.sensed
                .entry([member, other])
                .or_insert_with(|| graph.sensed.contains(&[self.members[member as usize].body, body]));
            return;
        }
        if self.members[other as usize].status == Status::Removed {
            return;
        }
        let (members, sign) =
            if self.members[member as usize].body < body { ([member, other], 1) } else { ([other, member], -1) };
        if !self.slice.store.space.is_periodic() {
            return self.add_link(members, Image::zeros());
        }
        let (slice, [own, theirs]) = (self.slice, [member, other].map(|it| self.members[it as usize].bound));
        for image in slice.broad_phase.images_near(slice.store, body, &theirs, &own).map(|image| image * sign) {
            if !self.links_of(member).any(|(link, known)| known == other && self.links[link as usize].image == image) {
                self.add_link(members, image);
            }
        }
    }

    #[inline]
    fn add_link(&mut self, members: [u32; 2], image: Image) {
        let ([a, b], store) = (members.map(|it| &self.members[it as usize]), self.slice.store);
        self.links.push(Link {
            members,
            next: [a.first_link, b.first_link],
            image,
            tolerance: Tolerance::of(&store.accuracy, [a.properties, b.properties], [a.state.centre, b.state.centre]),
            points: Cow::Borrowed(self.slice.graph.points(store, Pair::new(a.body, b.body), image)),
        });
        members.into_iter().for_each(|it| self.members[it as usize].first_link = self.links.len() as u32 - 1);
    }

    /// The link of a member that comes after `link`, and the other member in `link`.
    #[inline]
    pub(super) fn follow(&self, member: u32, link: u32) -> Option<(u32, u32)> {
        let link = self.links.get(link as usize)?;
        let side = usize::from(link.members[1] == member);
        Some((link.next[side], link.members[1 - side]))
    }

    /// Each of a member's links, with the other member in it.
    #[inline]
    pub(super) fn links_of(&self, member: u32) -> impl Iterator<Item = (u32, u32)> {
        let mut link = self.members[member as usize].first_link;
        std::iter::from_fn(move || {
            self.follow(member, link).map(|(next, other)| (std::mem::replace(&mut link, next), other))
        })
    }

    #[inline]
    pub(super) fn members_of(&self, link: u32) -> [&Member<'a>; 2] {
        self.links[link as usize].members.map(|member| &self.members[member as usize])
    }

    #[inline]
    pub(super) fn pair(&self, link: u32) -> Pair {
        let [a, b] = self.members_of(link);
        Pair::new(a.body, b.body)
    }

    #[inline]
    pub(super) fn surface(&self, link: u32, pieces: [u32; 2]) -> Surface {
        let [a, b] = self.members_of(link);
        self.slice.store.pair_rules.surface(a.properties.material_of(pieces[0]), b.properties.material_of(pieces[1]))
    }

    /// From the second member of a link to the image of it that the first meets.
    #[inline]
    pub(super) fn shift(&self, link: u32) -> Vec3 {
        self.slice.store.space.shift(self.links[link as usize].image)
    }

    /// `None` unless the restitution between two pieces follows the speed.
    #[inline]
    pub(super) fn curve(&self, link: u32, pieces: [u32; 2]) -> Option<RestitutionCurve<'a>> {
        let [a, b] = self.slice.store.has_traits.then(|| self.members_of(link))?.map(|it| it.properties);
        self.slice.store.pair_rules.curve(a.material_of(pieces[0]), b.material_of(pieces[1]))
    }

    /// Makes sure that a member has a link with every body of the region, and every sleeping or fixed one, that is near
    /// `bound`. Other regions are checked for when this one has finished.
    #[inline]
    pub(super) fn cover(&mut self, member: u32, bound: &SweptBound) {
        let it = &mut self.members[member as usize];
        if let Some(bound) = it.bound.widened(bound, it.properties.radius) {
            it.bound = bound;
            self.look_around(member);
        }
    }

    fn look_around(&mut self, member: u32) {
        let (store, it) = (self.slice.store, &mut self.members[member as usize]);
        let (body, bound) = (it.body, it.bound);
        if !std::mem::replace(&mut it.has_escaped, true) {
            self.escaped.push(member);
        }
        let mut found = std::mem::take(&mut self.scratch);
        self.slice.broad_phase.near(store, &bound, |other| {
            found.extend((!store.modes[other as usize].is_awake() || self.place_of(other).is_some()).then_some(other));
        });
        found.extend(
            self.escaped
                .iter()
                .map(|&it| &self.members[it as usize])
                .filter(|it| {
                    if store.space.is_periodic() {
                        self.slice.broad_phase.images_near(store, it.body, &it.bound, &bound).next().is_some()
                    } else {
                        it.bound.meets(&bound)
                    }
                })
                .map(|it| it.body),
        );
        found.sort_unstable();
        found.dedup();
        // In a periodic box, a body that has a link may need another with a new image.
        let linked = self.links_of(member).filter(|_| !store.space.is_periodic());
        for known in linked.map(|(_, other)| self.members[other as usize].body).chain([body]) {
            found.binary_search(&known).into_iter().for_each(|place| {
                found.remove(place);
            });
        }
        found.drain(..).for_each(|other| self.link(member, other));
        self.scratch = found;
    }

    /// Wakes a sleeping member and its whole island, and takes in the bodies around them.
    pub(super) fn wake(&mut self, member: u32) {
        let mut waking = vec![member];
        while let Some(member) = waking.pop() {
            let it = &mut self.members[member as usize];
            let Status::Asleep { since } = it.status else { continue };
            it.status = Status::Awake;
            if !std::mem::replace(&mut it.is_owned, true) {
                self.look_around(member);
            }
            self.take_in_mechanism(member);
            self.book_sleep(member, self.now - since);
            waking.extend(next_joined(self.joints.members_of(self.members[member as usize].mechanism), member));
            waking
                .extend(self.links_of(member).filter(|it| !self.links[it.0 as usize].points.is_empty()).map(|it| it.1));
        }
    }

    /// Stops a member where it is. Its whole island must be put to sleep at the same time.
    pub(super) fn put_to_sleep(&mut self, member: u32) {
        let it = &mut self.members[member as usize];
        it.state = State { velocity: Vec3::zeros(), angular_momentum: Vec3::zeros(), ..it.state };
        (it.status, it.substep, it.ignored) = (Status::Asleep { since: self.now }, 0.0, None);
    }

    /// Books the load that a member has put on its supports in `duration` of sleep.
    pub(super) fn book_sleep(&mut self, member: u32, duration: f64) {
        self.book_sleeping_joints(member, duration);
        let mut link = self.members[member as usize].first_link;
        while let Some((next, other)) = self.follow(member, link) {
            let (it, support) = (&self.links[link as usize], &self.members[other as usize]);
            let (centre, sign) =
                (self.members[member as usize].state.centre, if it.members[1] == other { -duration } else { duration });
            let centre = if it.members[1] == other { centre } else { centre + self.shift(link) };
            let stressed = it.points.iter().filter(|_| self.slice.store.space.is_periodic());
            self.journal.tally.virial +=
                stressed.map(|point| virial(centre, point.position, point.force.linear * sign)).sum::<Mat3>();
            let force = if support.status == Status::Fixed {
                total_force(&it.points, Vec3::zeros())
            } else {
                Wrench::default()
            };
            if force != Wrench::default() {
                self.journal.react(support.body, force * if it.members[1] == other { duration } else { -duration });
            }
            link = next;
        }
    }

    /// The world's time.
    pub(super) fn time(&self) -> f64 {
        self.slice.store.clock.time() + self.now
    }
}
