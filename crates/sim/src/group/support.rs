//! Lasting contact: which contacts last, the paths that their forces give, and sleep.

use carom_dynamics::solver::{Mover, Row};
use carom_dynamics::{Partition, Wrench};
use carom_geom::toi::{Moment, Moving, STILL};
use carom_geom::{Anchor, Vec3};

use super::book::Stance;
use super::cluster::Spot;

use super::{Group, Member, NONE, Role, Stop};
use crate::flight::Flight;
use crate::store::Hold;
use crate::tolerance;

/// A gap that opens at less than this share of the bodies' speeds lasts. Above the search's own threshold, so that
/// whatever is let go is seen to open.
const BARELY_OPENING: f64 = 10.0 * STILL;
/// A contact that parts at more than this share of its rest speed makes its small hop, and lands plastically.
/// A force held under it would do work.
const PARTING: f64 = 0.1;

/// A lasting contact point while its force is being found.
pub(super) struct Bond {
    pub spot: Spot,
    pub anchor: Anchor,
    /// The relative velocity now.
    pub velocity: Vec3,
    /// Halfway through the substep.
    pub normal: Vec3,
    pub arms: [Vec3; 2],
    /// The arms now.
    pub first_arms: [Vec3; 2],
    /// Static friction applies.
    pub stuck: bool,
    /// It joins faces that neither tilt nor turn.
    pub flush: bool,
}

/// Bodies joined by lasting contacts. Each one's slot is its index in `members`.
#[derive(Default)]
pub(super) struct Island {
    pub members: Vec<u32>,
    pub bonds: Vec<Bond>,
    /// For each member: the total of its contact forces, and where it is halfway through the substep.
    pub forces: Vec<Wrench>,
    pub moments: Vec<Moment>,
    /// For each member, the most that it would be owed if the substep were cut short.
    pub doubts: Vec<Wrench>,
    pub movers: Vec<Mover>,
    pub rows: Vec<Row>,
    sets: Partition,
    /// The cluster's lasting spots and its members, each after the name of its island.
    spots: Vec<(u32, usize)>,
    bodies: Vec<(u32, u32)>,
    /// The lasting spots that are given no load.
    idle: Vec<usize>,
}

impl Group<'_> {
    /// Gives each body of the cluster its next path.
    pub(super) fn support(&mut self) -> Result<(), Stop> {
        let mut island = std::mem::take(&mut self.island);
        self.choose_lasting(&mut island);
        let result = self.support_islands(&mut island);
        self.island = island;
        result
    }

    fn choose_lasting(&mut self, island: &mut Island) {
        island.spots.clear();
        self.cluster.members.iter().for_each(|&member| self.members[member as usize].seams.clear());
        for (index, spot) in self.cluster.spots.iter().enumerate() {
            let (pair, meeting) = (&self.pairs[spot.pair as usize], self.meeting(spot.pair));
            let still = BARELY_OPENING * (meeting.moments[0].velocity.amax() + meeting.moments[1].velocity.amax());
            let creep = self.creep(spot.pair);
            if meeting.parting_speed(&spot.hold) <= (PARTING * spot.rest_speed).max(still).max(creep) {
                island.spots.push((0, index));
                note_seam(&mut self.members, pair.members, spot.hold.normal);
            }
        }
        for (pair, normal) in self.cluster.smoothed() {
            note_seam(&mut self.members, self.pairs[pair as usize].members, normal);
        }
        self.cluster.pairs.iter().for_each(|&pair| self.pairs[pair as usize].holds.clear());
    }

    fn support_islands(&mut self, island: &mut Island) -> Result<(), Stop> {
        if island.spots.is_empty() {
            (0..self.cluster.members.len()).for_each(|slot| self.let_fly(self.cluster.members[slot]));
            return Ok(());
        }
        island.sets.reset(self.cluster.members.len());
        let slots = |index: usize| self.members_of(self.cluster.spots[index].pair).map(|member| member.slot);
        for [a, b] in island.spots.iter().map(|spot| slots(spot.1)).filter(|slots| !slots.contains(&NONE)) {
            island.sets.join(a, b);
        }
        island.spots.iter_mut().for_each(|spot| spot.0 = island.sets.root(slots(spot.1)[0].min(slots(spot.1)[1])));
        island.spots.sort_unstable();
        self.thin_out(&mut island.spots, &mut island.idle);
        island.bodies.clear();
        island.bodies.extend((0..).zip(&self.cluster.members).map(|(slot, &member)| (island.sets.root(slot), member)));
        island.bodies.sort_by_key(|body| body.0);

        let (mut next_body, mut next_spot, mut result) = (0, 0, Ok(()));
        while let Some(&(name, first)) = island.bodies.get(next_body) {
            island.members.clear();
            island.members.extend(island.bodies[next_body..].iter().take_while(|it| it.0 == name).map(|it| it.1));
            let spots = &island.spots[next_spot..];
            let spots = &spots[..spots.iter().take_while(|it| it.0 == name).count()];
            (next_body, next_spot) = (next_body + island.members.len(), next_spot + spots.len());
            match spots {
                [] => self.let_fly(first),
                [(_, spot)] if island.members.len() == 1 && self.roll_on_spot(first, *spot) => {}
                _ => {
                    island.bonds.clear();
                    island.bonds.extend(spots.iter().map(|it| self.bond(it.1)));
                    result = result.and_then(|()| self.hold_island(island));
                    island.bonds.iter().for_each(|bond| self.pairs[bond.spot.pair as usize].holds.push(bond.spot.hold));
                }
            }
        }
        for spot in island.idle.iter().map(|&index| &self.cluster.spots[index]) {
            self.pairs[spot.pair as usize].holds.push(Hold { force: Wrench::default(), ..spot.hold });
        }
        result
    }

    fn bond(&self, index: usize) -> Bond {
        let spot = &self.cluster.spots[index];
        let ([a, b], members) = (self.meeting(spot.pair).moments, self.members_of(spot.pair));
        // A moment leaves out a sphere's turning.
        let speed = |member: &Member, moment: &Moment, point: Vec3| {
            if member.role == Role::Fixed || !member.flight.form.round {
                return moment.velocity_at(point);
            }
            let turning = member.state().angular_velocity(&member.flight.form.inertia);
            moment.velocity + turning.cross(&(point - moment.centre))
        };
        let velocity = speed(members[1], b, spot.contact.point_b) - speed(members[0], a, spot.contact.point_a);
        let arms = [spot.contact.point_a - a.centre, spot.contact.point_b - b.centre];
        let slip = (velocity - spot.hold.normal * velocity.dot(&spot.hold.normal)).norm();
        let stuck = slip * self.setting.length < self.pairs[spot.pair as usize].tolerance.slop;
        Bond {
            spot: *spot,
            anchor: spot.contact.anchor(&a.frame, &b.frame),
            velocity,
            normal: spot.contact.normal,
            arms,
            first_arms: arms,
            stuck,
            flush: false,
        }
    }

    fn let_fly(&mut self, member: u32) {
        let (it, span) = (&mut self.members[member as usize], [self.now, self.setting.length]);
        it.flight =
            Flight::launch(it.flight.form, span, *it.state(), it.falling(self.setting.store.gravity), it.load.angular);
    }

    /// Finds an island's forces, and gives its members the paths that they cause or puts them to sleep.
    fn hold_island(&mut self, island: &mut Island) -> Result<(), Stop> {
        (0..).zip(&island.members).for_each(|(slot, &member)| self.members[member as usize].slot = slot);
        let substep = self.find_forces(island)?;
        let (gravity, length) = (self.setting.store.gravity, self.setting.length);
        let mut end = if substep < length - self.now { (self.now + substep).max(self.now.next_up()) } else { length };
        for (&member, force) in island.members.iter().zip(&island.forces) {
            let it = &mut self.members[member as usize];
            let pushed = force.linear * it.flight.form.inertia.inverse_mass();
            self.journal.tally.approximate |= pushed.amax() * length * length > 1e-12 * it.flight.form.thickness
                || it.flight.at(self.now).angular_velocity.amax() * length > 1e-9;
            let (acceleration, torque) = (it.falling(gravity) + pushed, it.load.angular + force.angular);
            it.flight = Flight::launch(it.flight.form, [self.now, end], *it.state(), acceleration, torque);
            end = it.flight.path.end;
        }
        if self.is_in_equilibrium(island) {
            island.members.iter().for_each(|&member| self.members[member as usize].lull([self.now, length]));
            return Ok(());
        }
        for bond in &island.bonds {
            end = self.time_on_feature(bond, end);
            let (first_normal, first_arms) = (bond.spot.contact.normal, bond.first_arms);
            self.pairs[bond.spot.pair as usize].stances.push(Stance {
                substep,
                first_normal,
                first_arms,
                arms: bond.arms,
            });
        }
        island.members.iter().for_each(|&member| self.members[member as usize].flight.path.end = end);
        Ok(())
    }

    fn is_in_equilibrium(&self, island: &Island) -> bool {
        let unsteady = |it: &Member| it.role == Role::Fixed && !it.flight.is_still();
        let steady = |&member: &u32| {
            let (it, least) =
                (&self.members[member as usize], tolerance::EQUILIBRIUM * self.setting.store.gravity.norm());
            let (path, form) = (&it.flight.path, it.flight.form);
            let turning = || form.inertia.angular_velocity(&path.state.orientation, path.torque).norm();
            self.is_calm(it, tolerance::EQUILIBRIUM) && path.acceleration.norm() + turning() * form.radius <= least
        };
        island.members.iter().all(steady)
            && !island.bonds.iter().any(|bond| self.members_of(bond.spot.pair).into_iter().any(unsteady))
    }

    /// Whether a member bears no load, and all but rests.
    pub(super) fn is_calm(&self, member: &Member, share: f64) -> bool {
        self.setting.store.is_calm(member.flight.form, member.state(), share) && member.load == Wrench::default()
    }
}

/// Remembers that each dynamic body of a pair is supported along this normal.
pub(super) fn note_seam(members: &mut [Member], pair: [u32; 2], normal: Vec3) {
    for (member, inward) in pair.into_iter().zip([-normal, normal]) {
        let it = &mut members[member as usize];
        if it.role != Role::Fixed && !it.seams.is_full() && it.seams.iter().all(|seam| seam.dot(&inward) < 1.0 - 1e-12)
        {
            it.seams.push(inward);
        }
    }
}
