//! A region's copy of the joints of its mechanisms.

use std::ops::Range;

use carom_dynamics::joint::{self, Link, Linkage, WORLD};
use carom_dynamics::{Shifted, Wrench};
use carom_geom::toi::MotionSample;

use super::{Member, NONE, Status};
use crate::advance::Slice;
use crate::joints::Entry;
use crate::rules::journal::Journal;
use crate::tolerance::Tolerance;
use crate::tuning::ACCURACY;

pub(in crate::advance) struct Joined<'a> {
    /// Its place in the graph, and what that has.
    pub index: u32,
    pub entry: &'a Entry,
    /// Its ends are members or [`NONE`], and a gear's are places among the region's joints.
    pub link: Link,
    pub tolerance: Tolerance,
    pub is_broken: bool,
}

impl Joined<'_> {
    /// The members at its ends. A gear has none.
    pub(in crate::advance) fn members(&self) -> impl Iterator<Item = u32> + use<> {
        let ends = (!self.link.is_gear()).then_some(self.link.ends);
        ends.into_iter().flatten().map(|end| end as u32).filter(|&end| end != NONE)
    }

    /// Whether it holds on to a kinematic body that moves.
    pub(in crate::advance) fn is_driven(&self, members: &[Member]) -> bool {
        self.members().any(|member| members[member as usize].is_driven)
    }

    /// What its spring holds at `time`, when the members have their states.
    fn energy(&self, slice: &Slice, members: &[Member], time: f64) -> f64 {
        if self.is_broken || self.link.joint.drive.stiffness == 0.0 {
            return 0.0;
        }
        let [a, b] = self.link.ends.map(|end| end_of(slice, members.get(end), time));
        self.link.joint.energy([&a, &b.image(self.link.shift)], self.link.state.position)
    }

    /// Books what it gives its second body, about the world's origin, as given by whichever end is not dynamic.
    pub(in crate::advance) fn book_support(&self, members: &[Member], impulse: Wrench, journal: &mut Journal) {
        self.supports(members).for_each(|side| journal.supply(self.entry.ends[side], impulse * [1.0, -1.0][side]));
    }

    /// The sides at which it holds on to the world or a fixed body. A gear has none.
    pub(super) fn supports(&self, members: &[Member]) -> impl Iterator<Item = usize> {
        let is_fixed = |side: usize| members.get(self.link.ends[side]).is_none_or(|it| it.status == Status::Fixed);
        (0..2).filter(move |&side| !self.link.is_gear() && is_fixed(side))
    }
}

#[derive(Default)]
pub(in crate::advance) struct Joints<'a> {
    pub all: Vec<Joined<'a>>,
    /// For each mechanism, its part of `members` and of `all`.
    mechanisms: Vec<(Range<usize>, Range<usize>)>,
    members: Vec<u32>,
    /// The places in the graph of those that have broken, and whose bodies collide from then on.
    pub(super) freed: Vec<u32>,
}

impl<'a> Joints<'a> {
    pub(super) fn clear(&mut self) {
        self.all.clear();
        self.mechanisms.clear();
        self.members.clear();
        self.freed.clear();
    }

    /// Adds a mechanism, given its members and the ends of each of its joints, and returns its number.
    pub(super) fn add(
        &mut self,
        slice: &'a Slice,
        members: &[Member],
        own: Vec<u32>,
        joints: Vec<(u32, [u32; 2])>,
    ) -> u32 {
        let (first_member, first) = (self.members.len(), self.all.len());
        let looped = slice.graph.joints.mechanism(members[own[0] as usize].body).map_or(&[][..], |it| &it.looped);
        let (loop_mass, overhang) = if looped.is_empty() {
            (0.0, 0.0)
        } else {
            (loop_mass(slice, members, &own), overhang(slice, members, &joints))
        };
        self.members.extend(own);
        for &(index, ends) in &joints {
            let entry = &slice.graph.joints.all[index as usize];
            let (ends, tolerance) = if entry.is_gear() {
                let ends = entry.ends.map(|end| first + joints.partition_point(|it| it.0 < end));
                (ends, self.all[ends[1]].tolerance)
            } else {
                let [a, b] = [ends[usize::from(ends[0] == NONE)], ends[1]].map(|it| &members[it as usize]);
                (
                    ends.map(|it| it as usize),
                    Tolerance::of(
                        &slice.store.accuracy,
                        [a.properties, b.properties],
                        [a.state.centre, b.state.centre],
                    ),
                )
            };
            let tolerance = tolerance.spanning(entry.joint.anchors[0].amax() + entry.joint.anchors[1].amax());
            let leverage = 1.0 + overhang / entry.joint.lever;
            let link = Link {
                joint: entry.joint.clone(),
                ends,
                state: entry.state,
                shift: entry.shift(slice.store),
                loop_mass: if looped.binary_search(&index).is_ok() { loop_mass * leverage * leverage } else { 0.0 },
                touch: tolerance.touch,
                drift: tolerance.drift(),
            };
            self.all.push(Joined { index, entry, link, tolerance, is_broken: false });
        }
        self.mechanisms.push((first_member..self.members.len(), first..self.all.len()));
        self.mechanisms.len() as u32 - 1
    }

    /// Of a mechanism. [`NONE`] has none.
    #[inline]
    pub(in crate::advance) fn members_of(&self, mechanism: u32) -> &[u32] {
        self.mechanisms.get(mechanism as usize).map_or(&[], |it| &self.members[it.0.clone()])
    }

    /// The mechanism that a member is the first of, if any. Going by these lists each mechanism once.
    #[inline]
    pub(in crate::advance) fn led_by(&self, members: &[Member], member: u32) -> Option<u32> {
        Some(members[member as usize].mechanism).filter(|&it| self.members_of(it).first() == Some(&member))
    }

    /// The places of a mechanism's joints that are whole.
    pub(in crate::advance) fn of(&self, mechanism: u32) -> impl Iterator<Item = usize> {
        self.mechanisms[mechanism as usize].1.clone().filter(|&it| !self.all[it].is_broken)
    }

    /// Adds a mechanism's joints to a list, and their places to `sources`. `end` renames a member or [`NONE`].
    pub(in crate::advance) fn list(
        &self,
        mechanism: u32,
        links: &mut Vec<Link>,
        sources: &mut Vec<usize>,
        mut end: impl FnMut(u32) -> usize,
    ) {
        let first = sources.len();
        for source in self.of(mechanism) {
            let mut link = self.all[source].link.clone();
            link.ends = match link.is_gear() {
                true => link.ends.map(|joint| first + sources[first..].partition_point(|&it| it < joint)),
                false => link.ends.map(|member| end(member as u32)),
            };
            links.push(link);
            sources.push(source);
        }
    }

    /// Takes back the states of a list.
    pub(in crate::advance) fn keep(&mut self, links: &[Link], sources: &[usize]) {
        links.iter().zip(sources).for_each(|(link, &source)| self.all[source].link.state = link.state);
    }

    /// Ends a joint and the gears on it at `time` of the slice. Returns their places in the graph, and what its spring
    /// held.
    pub(super) fn end(&mut self, slice: &Slice, members: &[Member], source: usize, time: f64) -> (Vec<u32>, f64) {
        let energy = self.all[source].energy(slice, members, time);
        let later = self.all.iter_mut().enumerate().skip(source).filter(|it| !it.1.is_broken);
        let ended =
            later.filter(|(place, it)| *place == source || (it.link.is_gear() && it.link.ends.contains(&source)));
        let ended = ended.map(|(_, it)| {
            it.is_broken = true;
            it.index
        });
        (ended.collect(), energy)
    }

    /// Takes a member, whose joints have ended, out of its mechanism.
    pub(super) fn leave(&mut self, mechanism: u32, member: u32) {
        let range = &mut self.mechanisms[mechanism as usize].0;
        self.members[range.clone()].sort_by_key(|&it| it == member);
        range.end -= 1;
    }

    /// The whole joints of a mechanism as they are at `time`, when the members have their states.
    pub(super) fn place(&self, slice: &Slice, members: &[Member], mechanism: u32, time: f64) -> (Linkage, Vec<usize>) {
        let (mut linkage, mut sources) = (Linkage::default(), Vec::new());
        self.list(mechanism, &mut linkage.links, &mut sources, |member| member as usize);
        linkage.place(|member| end_of(slice, members.get(member), time));
        (linkage, sources)
    }

    /// What the springs hold at the start of the slice and at its end.
    pub(super) fn energies(&self, slice: &Slice, members: &[Member]) -> [f64; 2] {
        let sum = |energy: &dyn Fn(&Joined) -> f64| self.all.iter().map(energy).sum();
        [sum(&|it| it.entry.energy(slice.store)), sum(&|it| it.energy(slice, members, slice.length))]
    }
}

/// See [`Link::loop_mass`]. A loop must give way to its drift at a dead point, so its stiffness follows the accuracy.
fn loop_mass(slice: &Slice, members: &[Member], own: &[u32]) -> f64 {
    let mass = own.iter().map(|&it| members[it as usize].properties.inertia.mass()).sum::<f64>();
    mass * own.len() as f64 * ACCURACY.sqrt() / slice.store.accuracy.roots[0]
}

/// The length by which these joints' anchors lie outside their dynamic bodies, in all.
fn overhang(slice: &Slice, members: &[Member], joints: &[(u32, [u32; 2])]) -> f64 {
    let beyond = |&(index, ends): &(u32, [u32; 2])| -> f64 {
        let anchors = slice.graph.joints.all[index as usize].joint.anchors;
        let ends = ends.into_iter().zip(anchors).filter_map(|(end, anchor)| Some((members.get(end as usize)?, anchor)));
        let dynamic = ends.filter(|it| it.0.status != Status::Fixed);
        dynamic.map(|(member, anchor)| (anchor.norm() - member.properties.radius).max(0.0)).sum()
    };
    joints.iter().map(beyond).sum()
}

/// A member as the end of a joint at `time`, which for a dynamic one is the time of its state.
pub(in crate::advance) fn end_of(slice: &Slice, member: Option<&Member>, time: f64) -> MotionSample {
    member.map_or(WORLD, |it| {
        let state = if it.is_driven { slice.store.driven_trajectory(it.body, slice.length).at(time) } else { it.state };
        joint::end_of(&state, &it.properties.inertia)
    })
}
