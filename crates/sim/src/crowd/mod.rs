//! The fallback: the rest of a slice for a group that has too many events to resolve one by one.
//!
//! The time is cut into equal substeps. Between them the contacts give all bodies one impulse together, and within
//! them every body is in exact free flight, so the ledger holds each joule. Contacts are speculative: one that is
//! still open may close by its gap and no more. A sweep of the solved paths then makes sure that nothing tunnels.

mod account;
mod guard;
mod kick;
mod rest;
mod survey;

use carom_dynamics::solver::{Mover, Row, Split};
use carom_geom::toi::Moving;
use survey::Patch;

use crate::broad::sort_by_halves;
use crate::group::{Group, NONE, Role, Stop};

/// In a substep, a body falls from rest by at most this share of its thickness,
const SAG: f64 = 1.5e-2;
/// and the slice has at most this many,
const MOST_SUBSTEPS: f64 = 256.0;
/// or, for the sake of speed and spin alone, this many in a large group and in a small one,
const MOST_FOR_SPEED: [f64; 2] = [4.0, 32.0];
/// in each of which a small group's fastest body, or a large one's mean, moves by this many radii.
const TRAVEL: f64 = 0.15;
/// A group counts as small while its bodies times its substeps are fewer than this.
const SMALL: f64 = 6000.0;
/// A group is slow below this many times the speed of a substep's fall. Up to a handful of bodies are then always
/// solved thoroughly.
const SLOW: f64 = 2.0;
const HANDFUL: usize = 12;
/// Times that the guard may cut a substep short: this work over the number of bodies.
const CUTS: usize = 1024;

/// The state of the fallback.
struct Crowd {
    /// The awake members, with neighbours in space near in the list. Each one's slot is its index here.
    members: Vec<u32>,
    /// One for each pair with an awake member, in the solver's order.
    patches: Vec<Patch>,
    /// How many of the group's pairs have been sorted into patches.
    known_pairs: usize,
    split: Split,
    movers: Vec<Mover>,
    rows: Vec<Row>,
    /// For each row, its patch and its hold there.
    sources: Vec<[u32; 2]>,
    /// What the kicks have taken from the bodies, in all and by friction.
    loss: f64,
    rubbed: f64,
    /// The error that the last solve left, in m/s.
    residual: f64,
    /// While the mean speed is below this, solves that sweeps leave unfinished go on by the interior-point method.
    slow: f64,
}

impl Crowd {
    fn least_slop(&self) -> f64 {
        self.patches
            .iter()
            .filter(|patch| !patch.holds.is_empty())
            .map(|patch| patch.slop)
            .fold(f64::INFINITY, f64::min)
    }
}

impl Group<'_> {
    /// Takes the group, whose awake members are all at the present, to the end of the slice. With `thorough`, it
    /// spends extra work on bringing a slow group to rest.
    pub(crate) fn resolve_together(&mut self, thorough: bool) -> Result<(), Stop> {
        let (members, patches, movers, rows, sources, loss, rubbed, residual) = Default::default();
        let mut crowd = Crowd {
            members,
            patches,
            known_pairs: 0,
            split: Split::new(0),
            movers,
            rows,
            sources,
            loss,
            rubbed,
            residual,
            slow: 0.0,
        };
        self.arrange(&mut crowd);
        let (was_calm, watched) = (self.calm_members(), self.setting.length - self.now);
        let (length, regular) = (self.setting.length, self.regular_substep(&crowd));
        if thorough || crowd.members.len() <= HANDFUL {
            crowd.slow = SLOW * self.setting.store.gravity.norm() * regular;
        }
        let (mut last, mut cuts) = (0.0, CUTS / crowd.members.len().max(1));
        while self.now < length {
            let substep = (length - self.now) / ((length - self.now) / regular - 1e-6).ceil().max(1.0);
            let end = if substep < length - self.now { (self.now + substep).max(self.now.next_up()) } else { length };
            self.kick(&mut crowd, last, substep, substep)?;
            let end = self.guard(&mut crowd, end, &mut cuts)?;
            (last, self.now) = (end - self.now, end);
        }
        self.kick(&mut crowd, last, 0.0, regular)?;
        self.recover_overlaps(&mut crowd, regular)?;
        self.close(crowd, &was_calm, watched);
        Ok(())
    }

    fn regular_substep(&self, crowd: &Crowd) -> f64 {
        let (mut thinnest, mut pace, mut fastest, count) = (f64::INFINITY, 0.0, 0f64, crowd.members.len() as f64);
        for it in crowd.members.iter().map(|&member| &self.members[member as usize]) {
            let (form, moment) = (it.flight.form, it.flight.at(self.now));
            let own = moment.velocity.norm() / form.radius + moment.angular_velocity.norm();
            thinnest = thinnest.min(form.thickness / it.falling(self.setting.store.gravity).norm());
            (pace, fastest) = (pace + own / count, fastest.max(own));
        }
        let affordable = (SMALL / count).clamp(MOST_FOR_SPEED[0], MOST_FOR_SPEED[1]);
        let pace = if affordable > MOST_FOR_SPEED[0] { fastest } else { pace };
        let shaking =
            self.members.iter().filter_map(|it| it.flight.path.wave()).fold(0f64, |most, wave| most.max(wave.rate));
        let length = self.setting.length;
        let for_weight = (length / (2.0 * SAG * thinnest).sqrt()).max(shaking * length / TRAVEL).min(MOST_SUBSTEPS);
        length / for_weight.max((pace * length / TRAVEL).min(affordable)).ceil().max(1.0)
    }

    /// Gives slots to the awake members and patches to their pairs, if any of either are new.
    fn arrange(&mut self, crowd: &mut Crowd) {
        self.wake_held();
        let awake = || (0u32..).zip(&self.members).filter(|(_, it)| it.role == Role::Awake);
        let woken = awake().count() != crowd.members.len();
        if !woken && crowd.known_pairs == self.pairs.len() {
            return;
        }
        if woken {
            let origin = self.members[0].state().centre;
            let mut places: Vec<_> =
                awake().map(|(member, it)| ((it.state().centre - origin).cast().into(), member)).collect();
            sort_by_halves(&mut places, |count| count / 2, 16);
            crowd.members = places.into_iter().map(|place| place.1).collect();
            (0..).zip(&crowd.members).for_each(|(slot, &member)| self.members[member as usize].slot = slot);
            crowd.split = Split::new(crowd.members.len());
        }
        let (mut listed, sorted) = (vec![false; self.pairs.len()], crowd.patches.len());
        crowd.patches.reserve(self.pairs.capacity() - sorted);
        crowd.patches.iter().for_each(|patch| listed[patch.pair as usize] = true);
        for pair in (0..self.pairs.len() as u32).filter(|&pair| !listed[pair as usize]) {
            if self.members_of(pair).iter().any(|it| it.role == Role::Awake) {
                crowd.patches.push(Patch::new(self, pair));
            }
        }
        crowd.known_pairs = self.pairs.len();
        let slots: Vec<u32> = self.members.iter().map(|it| it.slot).collect();
        crowd.patches.iter_mut().for_each(|patch| patch.slots = patch.members.map(|member| slots[member as usize]));
        let order = |patch: &Patch| {
            let [a, b] = patch.slots;
            (crowd.split.rank(patch.slots), a.min(b), a.max(b) != NONE, patch.pair)
        };
        let sorted = if woken { 0 } else { sorted };
        let mut added = crowd.patches.split_off(sorted);
        added.sort_by_cached_key(order);
        if sorted == 0 {
            crowd.patches = added;
            return;
        }
        let mut known = std::mem::take(&mut crowd.patches).into_iter();
        crowd.patches.reserve(sorted + added.len());
        for patch in added {
            let earlier = known.as_slice().partition_point(|it| order(it) < order(&patch));
            crowd.patches.extend(known.by_ref().take(earlier).chain([patch]));
        }
        crowd.patches.extend(known);
    }

    /// Wakes every sleeping member that is held to one that has just woken.
    fn wake_held(&mut self) {
        let mut waiting: Vec<u32> = (0..)
            .zip(&self.members)
            .filter(|it| it.1.role == Role::Awake && it.1.slot == NONE)
            .map(|it| it.0)
            .collect();
        while let Some(member) = waiting.pop() {
            self.for_pairs_of(member, |group, pair, other| {
                if group.members[other as usize].role == Role::Asleep && !group.pairs[pair as usize].holds.is_empty() {
                    group.wake(other);
                    waiting.push(other);
                }
            });
        }
    }
}
