//! Finding the contacts that may close in the next substep.

use carom_dynamics::solver::Mover;
use carom_geom::Vec3;
use carom_geom::toi::Moving;
use rayon::prelude::*;

use super::Crowd;
use crate::group::{Group, Member, NONE, Role};
use crate::step::parallel;
use crate::store::Hold;
use crate::touch::{Near, smooth_seams};

/// Contacts are taken in this much farther out than present speeds could close,
const HEADROOM: f64 = 1.3;
/// and this many slops beyond that, since the solve will change the speeds.
const MARGIN: f64 = 60.0;
/// Triangles are looked for this many slops farther still, so that a clear pair stays clear for a while.
const RANGE: f64 = 1000.0;

/// A pair in the fallback.
pub(super) struct Patch {
    pub pair: u32,
    pub slots: [u32; 2],
    /// At most the gap now.
    pub clearance: f64,
    /// `holds` has every contact within this gap; negative once the bodies have moved.
    pub surveyed: f64,
    pub holds: Vec<Hold>,
}

impl Patch {
    pub(super) fn new(pair: u32, holds: Vec<Hold>) -> Self {
        Self { pair, slots: [NONE; 2], clearance: f64::NEG_INFINITY, surveyed: -1.0, holds }
    }

    /// Whether both join one body to fixed ones, among which there may be seams.
    fn shares_ground(&self, other: &Self) -> bool {
        self.slots.contains(&NONE)
            && other.slots.contains(&NONE)
            && self.slots[0].min(self.slots[1]) == other.slots[0].min(other.slots[1])
    }
}

/// How a body moves over a substep.
#[derive(Clone, Copy)]
pub(super) struct Pace {
    centre: Vec3,
    radius: f64,
    /// The mean.
    velocity: Vec3,
    /// The most that its path strays from that, and that it turns.
    swerve: f64,
    turn: f64,
}

impl Pace {
    /// Of a member on its present path.
    pub(super) fn on_path(member: &Member, now: f64, substep: f64) -> Self {
        let (flight, limits) = (&member.flight, member.flight.limits());
        let (centre, velocity) = flight.centre_at(now);
        Self {
            centre,
            radius: flight.form.radius,
            velocity: velocity + limits.acceleration * (substep / 2.0),
            swerve: (limits.acceleration.norm() / 8.0 + limits.shake / 2.0) * substep * substep,
            turn: (limits.angular_speed * substep).min(2.0),
        }
    }

    fn of_mover(member: &Member, mover: &Mover, substep: f64) -> Self {
        let form = member.flight.form;
        let turn = if form.round { 0.0 } else { (mover.angular_velocity.norm() * substep).min(2.0) };
        Self { centre: member.state().centre, radius: form.radius, velocity: mover.velocity, swerve: 0.0, turn }
    }

    /// The most that the gap between two bodies closes.
    #[inline]
    pub(super) fn closing(&self, other: &Self, substep: f64) -> f64 {
        let travel = (self.velocity - other.velocity).norm() * substep + self.swerve + other.swerve;
        let swept = |it: &Self, rest: &Self| match it.turn {
            0.0 => 0.0,
            turn if it.radius < 4.0 * rest.radius => turn * it.radius,
            turn => turn * it.radius.min((it.centre - rest.centre).norm() + rest.radius + travel),
        };
        travel + swept(self, other) + swept(other, self)
    }

    /// At most the gap between two bodies.
    #[inline]
    pub(super) fn gap(&self, other: &Self) -> f64 {
        (self.centre - other.centre).norm() - self.radius - other.radius
    }
}

impl<'a> Group<'a> {
    /// Brings the patches up to date for the movers' velocities. Returns how many bodies or pairs gained contacts.
    pub(super) fn survey(&self, crowd: &mut Crowd, substep: f64) -> usize {
        let pace = |member: &Member| match crowd.movers.get(member.slot as usize) {
            Some(mover) => Pace::of_mover(member, mover, substep),
            None => Pace::on_path(member, self.now, substep),
        };
        let paces: Vec<Pace> = self.members.iter().map(pace).collect();
        let visit =
            |near: &mut Vec<Near<'a>>, patches: &mut [Patch]| self.survey_patches(patches, &paces, substep, near);
        if crowd.patches.len() <= parallel::MEDIUM {
            let mut near = Vec::new();
            return crowd.patches.chunk_by_mut(Patch::shares_ground).map(|patches| visit(&mut near, patches)).sum();
        }
        crowd.patches.par_chunk_by_mut(Patch::shares_ground).map_init(Vec::new, visit).sum()
    }

    fn survey_patches(&self, patches: &mut [Patch], paces: &[Pace], substep: f64, near: &mut Vec<Near<'a>>) -> usize {
        let margins = |patch: &Patch| {
            let pair = &self.pairs[patch.pair as usize];
            let [a, b] = pair.members.map(|member| &paces[member as usize]);
            let closing = a.closing(b, substep);
            (closing, HEADROOM * closing + MARGIN * pair.tolerance.slop, a.gap(b))
        };
        let mut stale = false;
        for patch in patches.iter_mut() {
            let (closing, margin, gap) = margins(patch);
            if patch.surveyed < 0.0 {
                patch.clearance = patch.clearance.max(gap);
                stale |= patch.clearance <= margin;
            } else {
                stale |= patch.clearance.max(patch.surveyed) < closing;
            }
        }
        if !stale {
            for patch in patches.iter_mut().filter(|patch| patch.surveyed < 0.0) {
                patch.holds.clear();
                patch.surveyed = 0.0;
            }
            return 0;
        }
        near.clear();
        let mut slop = f64::INFINITY;
        let covered: f64 = patches.iter().map(|patch| patch.surveyed).fold(f64::INFINITY, f64::min);
        for (number, patch) in (0..).zip(patches.iter_mut()) {
            let (margin, own_slop) =
                (margins(patch).1.max(patch.surveyed), self.pairs[patch.pair as usize].tolerance.slop);
            if patch.clearance <= margin {
                patch.clearance = self.meeting(patch.pair).find_near(number, margin, margin + RANGE * own_slop, near);
            }
            (patch.surveyed, slop) = (margin, slop.min(own_slop));
        }
        if near.len() > 1 && patches[0].slots.contains(&NONE) {
            let side = |it: &Near| usize::from(patches[it.pair as usize].slots[0] == NONE);
            let mut contacts: Vec<_> = near.iter().enumerate().map(|(index, it)| (index, side(it))).collect();
            smooth_seams(near, &mut contacts, slop);
        }
        let mut gained = 0;
        for (number, patch) in (0..).zip(patches) {
            let earlier = patch.holds.len();
            for it in near.iter().filter(|it| it.pair == number) {
                for contact in it.points() {
                    gained += usize::from(contact.gap > covered);
                    patch.holds.push(it.hold(&contact, &patch.holds[..earlier]));
                }
            }
            patch.holds.drain(..earlier);
        }
        gained.min(1)
    }

    /// Wakes the sleeping members that a contact touches or is about to. Returns whether there were any.
    pub(super) fn wake_touched(&mut self, crowd: &Crowd) -> bool {
        let mut woke = false;
        for patch in crowd.patches.iter().filter(|patch| patch.slots.contains(&NONE) && !patch.holds.is_empty()) {
            let pair = &self.pairs[patch.pair as usize];
            let Some(sleeper) = pair.members.into_iter().find(|&it| self.members[it as usize].role == Role::Asleep)
            else {
                continue;
            };
            self.wake(sleeper);
            woke = true;
        }
        woke
    }
}
