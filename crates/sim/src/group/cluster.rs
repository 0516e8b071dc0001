//! Finding everything that touches at one instant.

use carom_dynamics::Surface;
use carom_geom::{Contact, Manifold, Vec3, fill_manifold};

use super::{Group, NONE, Pair, Role, Stop, budget};
use crate::store::Hold;
use crate::tolerance;
use crate::touch::{Near, smooth_seams};

/// Waves settle an instant in one review. A body that is reviewed this often at one instant is getting nowhere.
const REVIEWS_AT_ONE_INSTANT: u32 = 12;
/// After this many impacts in a slice, their frequency tells how hard a pair is pressed together.
const CHATTER: u32 = 8;

/// Normals closer than this in cosine belong to one surface.
const LEVEL: f64 = 1.0 - 1e-8;
/// Twins are looked for among this many spots, and their normals differ by no more than this.
const TWIN_RANGE: usize = 16;
const TWIN_ANGLE: f64 = 1e-10;

/// A point of contact in a cluster.
#[derive(Clone, Copy)]
pub(super) struct Spot {
    pub pair: u32,
    pub contact: Contact,
    pub hold: Hold,
    pub surface: Surface,
    /// Its normal was taken from another contact.
    pub smoothed: bool,
    /// It was not among its pair's lasting contacts.
    pub is_new: bool,
    /// An earlier spot is the same point, on a neighbouring piece, and bears the load of both.
    pub is_twin: bool,
    /// Parting more slowly than this, it would hop too little to count.
    pub rest_speed: f64,
}

#[derive(Default)]
pub(super) struct Cluster<'a> {
    /// The dynamic bodies. Each one's slot is its index here.
    pub members: Vec<u32>,
    /// Each pair that touches or did.
    pub pairs: Vec<u32>,
    /// In runs by pair.
    pub spots: Vec<Spot>,
    /// Marks the pairs that the pass at hand has seen.
    pub pass: u32,
    /// Some pair had lasting contacts.
    pub held: bool,
    near: Vec<Near<'a>>,
    /// A slot, an entry of `near`, and the side of it that the slot's body is on.
    sides: Vec<(u32, usize, usize)>,
    contacts: Vec<(usize, usize)>,
}

impl Cluster<'_> {
    /// The pairs that took another contact's normal, and those normals.
    pub(super) fn smoothed(&self) -> impl Iterator<Item = (u32, Vec3)> {
        self.near.iter().filter(|near| near.smoothed).map(|near| (near.pair, near.axis.normal))
    }
}

impl Group<'_> {
    /// Brings `seeds`, and every dynamic body in a chain of contact with them, to the present, and lists the contacts.
    pub(super) fn gather(&mut self, seeds: &[u32]) -> Result<(), Stop> {
        for member in self.cluster.members.drain(..) {
            self.members[member as usize].slot = NONE;
        }
        seeds.iter().for_each(|&seed| self.enlist(seed));
        self.find_contacts();
        let stalled =
            self.cluster.members.iter().any(|&it| self.members[it as usize].reviewed.1 > REVIEWS_AT_ONE_INSTANT);
        if stalled { Err(Stop::Crowded) } else { Ok(()) }
    }

    fn enlist(&mut self, member: u32) {
        match &self.members[member as usize] {
            it if it.role == Role::Fixed || it.slot != NONE => return,
            it if it.role == Role::Asleep => self.wake(member),
            _ => self.advance(member, self.now),
        }
        let it = &mut self.members[member as usize];
        it.slot = self.cluster.members.len() as u32;
        it.version += 1;
        it.reviewed = (self.now, if it.reviewed.0 == self.now { it.reviewed.1 + 1 } else { 1 });
        self.cluster.members.push(member);
    }

    /// Lists the contacts of the cluster's members, and enlists whatever they touch.
    pub(super) fn find_contacts(&mut self) {
        self.cluster.pass += 1;
        self.cluster.pairs.clear();
        self.cluster.near.clear();
        let mut next = 0;
        while let Some(&member) = self.cluster.members.get(next) {
            self.for_pairs_of(member, |group, pair, other| {
                let seen = std::mem::replace(&mut group.pairs[pair as usize].seen, group.cluster.pass);
                if seen != group.cluster.pass && group.touches(pair) {
                    group.cluster.pairs.push(pair);
                    group.enlist(other);
                }
            });
            next += 1;
        }
        if self.cluster.near.len() > 1 {
            self.smooth_cluster();
        }
        self.cluster.held = self.cluster.pairs.iter().any(|&pair| !self.pairs[pair as usize].holds.is_empty());
        self.list_spots();
        let bodies = self.cluster.members.len();
        self.budget.spend(budget::REVIEW * bodies / 2 + budget::CONTACT * (1 + self.cluster.spots.len()), bodies);
    }

    /// Notes the pieces of a pair that touch. True if any do, or if the pair was held.
    fn touches(&mut self, index: u32) -> bool {
        let (pair, [a, b]) = (&self.pairs[index as usize], self.members_of(index));
        let held = !pair.holds.is_empty();
        let (supported, together) = (!a.seams.is_empty() || !b.seams.is_empty(), pair.tolerance.together);
        let margin = if held || supported { pair.tolerance.slop } else { together };
        let offset = b.flight.centre_at(self.now).0 - a.flight.centre_at(self.now).0;
        if offset.norm_squared() > (a.flight.form.radius + b.flight.form.radius + margin).powi(2) {
            return held;
        }
        pair.members.into_iter().for_each(|member| self.members[member as usize].flight.look_at(self.now));
        let (known, mut near) = (self.cluster.near.len(), std::mem::take(&mut self.cluster.near));
        self.meeting(index).find_near(index, margin, margin, &mut near);
        self.cluster.near = near;
        if !held && supported {
            // A body may hover within the slop above its support, and then as far above the next tile of it.
            let [a, b] = self.pairs[index as usize].members.map(|member| &self.members[member as usize].seams);
            let is_ground = |normal: Vec3| {
                a.iter().map(|seam| -seam).chain(b.iter().copied()).any(|seam| seam.dot(&normal) > LEVEL)
            };
            self.cluster.near[known..]
                .iter_mut()
                .filter(|near| !is_ground(near.axis.normal))
                .for_each(|near| near.margin = together);
            self.cluster.near.extract_if(known.., |near| near.axis.gap > near.margin).for_each(drop);
        }
        held || self.cluster.near.len() > known
    }

    fn smooth_cluster(&mut self) {
        let Cluster { near, sides, contacts, .. } = &mut self.cluster;
        sides.clear();
        for (index, it) in near.iter().enumerate() {
            let slots = self.pairs[it.pair as usize].members.map(|member| self.members[member as usize].slot);
            sides.extend((0..2).filter(|&side| slots[side] != NONE).map(|side| (slots[side], index, side)));
        }
        sides.sort_unstable();
        for run in sides.chunk_by(|a, b| a.0 == b.0).filter(|run| run.len() > 1) {
            contacts.clear();
            contacts.extend(run.iter().map(|entry| (entry.1, entry.2)));
            let slops = run.iter().map(|entry| self.pairs[near[entry.1].pair as usize].tolerance.slop);
            let slop = slops.fold(f64::INFINITY, f64::min);
            smooth_seams(near, contacts, slop);
        }
    }

    fn list_spots(&mut self) {
        let (mut spots, mut contacts) = (std::mem::take(&mut self.cluster.spots), Manifold::new());
        spots.clear();
        for near in &self.cluster.near {
            let (pair, smoothed, surface) = (near.pair, near.smoothed, self.surface(near.pair, near.ids));
            let Pair { holds, tolerance, .. } = &self.pairs[pair as usize];
            fill_manifold(&near.pieces[0], &near.pieces[1], &near.axis, near.margin, &mut contacts);
            for contact in &contacts {
                let mut hold = Hold::new(near.ids, contact, holds);
                let twin = spots.iter_mut().rev().take(TWIN_RANGE).take_while(|it| it.pair == pair).find(|it| {
                    (it.hold.point - hold.point).amax() <= tolerance.together
                        && (it.hold.normal - hold.normal).amax() <= TWIN_ANGLE
                        && (it.surface, it.is_twin) == (surface, false)
                });
                let is_twin = twin.map(|it| it.hold.force += std::mem::take(&mut hold.force)).is_some();
                let is_new = !holds.iter().any(|it| (it.pieces, it.feature) == (hold.pieces, hold.feature));
                let rest_speed = self.rest_speed(pair, &hold, &surface);
                spots.push(Spot { pair, contact: *contact, hold, surface, smoothed, is_new, is_twin, rest_speed });
            }
        }
        self.cluster.spots = spots;
    }

    /// The parting speed whose hop, under the acceleration that closes this contact, is negligible.
    fn rest_speed(&self, index: u32, hold: &Hold, surface: &Surface) -> f64 {
        let (pair, [a, b]) = (&self.pairs[index as usize], self.members_of(index));
        let along_normal = |member: &super::Member| {
            let (path, form) = (&member.flight.path, member.flight.form);
            if form.round || path.torque == Vec3::zeros() {
                return path.acceleration.dot(&hold.normal);
            }
            let turning = form.inertia.angular_velocity(&path.state.orientation, path.torque);
            (path.acceleration + turning.cross(&(hold.point - path.state.centre))).dot(&hold.normal)
        };
        let mut closing = along_normal(a) - along_normal(b);
        if !pair.holds.is_empty() {
            // The paths include the contact's own force, so judge by what would act without it.
            let pressed: f64 = pair.holds.iter().map(|it| it.force.linear.dot(&it.normal)).sum();
            let mobility = a.flight.form.inertia.inverse_mass() + b.flight.form.inertia.inverse_mass();
            closing = closing.max(pressed * mobility);
        }
        if pair.hits.0 >= CHATTER && surface.restitution < 1.0 && self.now > pair.hits.1 {
            let interval = (self.now - pair.hits.1) / f64::from(pair.hits.0);
            closing = closing.max(2.0 * self.meeting(index).parting_speed(hold).abs() / interval);
        }
        (2.0 * closing.max(0.0) * tolerance::HOP * pair.tolerance.slop).sqrt()
    }
}
