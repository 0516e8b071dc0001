//! Finding the contacts that may close in the next substep.

use carom_dynamics::Surface;
use carom_dynamics::solver::Mover;
use carom_geom::Vec3;
use carom_geom::toi::{Moment, Moving};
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
/// A contact that the solve lacked is worth solving again for if it would sink by this many slops.
const URGENT: f64 = 500.0;
/// Triangles are looked for this many slops farther still, so that a clear pair stays clear for a while.
const RANGE: f64 = 1000.0;

/// A pair in the fallback.
pub(super) struct Patch {
    pub pair: u32,
    /// Copies of what every pass needs from the pair, which lies elsewhere in memory.
    pub members: [u32; 2],
    pub slots: [u32; 2],
    pub slop: f64,
    /// The values at every point, unless a compound's parts differ or a kinematic body moves.
    pub plain: Option<Surface>,
    /// At most the gap now.
    pub clearance: f64,
    /// `holds` has every contact within this gap.
    pub surveyed: f64,
    pub holds: Vec<Hold>,
}

impl Patch {
    pub(super) fn new(group: &mut Group, pair: u32) -> Self {
        let is_plain =
            |it: &&Member| it.flight.form.part_materials.is_empty() && (it.role != Role::Fixed || it.flight.is_still());
        let plain = group.members_of(pair).iter().all(is_plain).then(|| group.surface(pair, [0; 2]));
        let it = &mut group.pairs[pair as usize];
        let (members, slop, holds) = (it.members, it.tolerance.slop, std::mem::take(&mut it.holds).into_vec());
        Self {
            pair,
            members,
            slots: [NONE; 2],
            slop,
            plain,
            clearance: f64::NEG_INFINITY,
            surveyed: f64::NEG_INFINITY,
            holds,
        }
    }

    /// Follows the contacts through a substep to first order, which spares a survey while the bodies barely move.
    pub(super) fn carry(&mut self, paces: [&Pace; 2], closing: f64, substep: f64) {
        self.surveyed -= closing;
        if closing > MARGIN / 2.0 * self.slop {
            self.surveyed = f64::NEG_INFINITY;
            return;
        }
        let thinner = paces[usize::from(paces[1].radius < paces[0].radius)];
        for hold in &mut self.holds {
            let [a, b] = paces.map(|it| it.velocity_at(hold.point));
            hold.gap += (b - a).dot(&hold.normal) * substep;
            hold.point += thinner.velocity * substep;
        }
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
    angular_velocity: Vec3,
    acceleration: Vec3,
    /// The most that a shake moves it off its parabola, and that it turns.
    swerve: f64,
    turn: f64,
}

impl Pace {
    /// Of a member on its present path.
    pub(super) fn on_path(member: &Member, now: f64, substep: f64) -> Self {
        let (flight, limits) = (&member.flight, member.flight.limits());
        let lasts = flight.is_still() || flight.path.end - now >= substep;
        let Moment { centre, velocity, angular_velocity, .. } = flight.at(now);
        Self {
            centre,
            radius: flight.form.radius,
            velocity: velocity + limits.acceleration * (substep / 2.0),
            angular_velocity,
            acceleration: limits.acceleration,
            swerve: limits.shake / 2.0 * substep * substep,
            turn: if lasts { (limits.angular_speed * substep).min(2.0) } else { 2.0 },
        }
    }

    fn of_mover(member: &Member, mover: &Mover, substep: f64) -> Self {
        let form = member.flight.form;
        let turn = if form.round { 0.0 } else { (mover.angular_velocity.norm() * substep).min(2.0) };
        Self {
            centre: member.state().centre,
            radius: form.radius,
            velocity: mover.velocity,
            angular_velocity: mover.angular_velocity,
            acceleration: Vec3::zeros(),
            swerve: 0.0,
            turn,
        }
    }

    #[inline]
    fn velocity_at(&self, point: Vec3) -> Vec3 {
        self.velocity + self.angular_velocity.cross(&(point - self.centre))
    }

    /// The most that the gap between two bodies has closed by the end of the substep.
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

    /// The most that two parabolas come nearer in mid-flight than their chords do.
    #[inline]
    pub(super) fn bulge(&self, other: &Self, substep: f64) -> f64 {
        (self.acceleration - other.acceleration).norm() * substep * substep / 8.0
    }

    /// At most the gap between two bodies.
    #[inline]
    pub(super) fn gap(&self, other: &Self) -> f64 {
        (self.centre - other.centre).norm() - self.radius - other.radius
    }
}

/// What a survey goes by.
struct Survey<'a> {
    paces: &'a [Pace],
    substep: f64,
    urgent_only: bool,
}

impl Survey<'_> {
    #[inline]
    fn closing(&self, patch: &Patch) -> f64 {
        self.paces[patch.members[0] as usize].closing(&self.paces[patch.members[1] as usize], self.substep)
    }

    fn gap_after(&self, patch: &Patch, hold: &Hold) -> f64 {
        let [a, b] = patch.members.map(|member| self.paces[member as usize].velocity_at(hold.point));
        hold.gap + (b - a).dot(&hold.normal) * self.substep
    }

    /// Whether any of the patches may lack a contact. Those that are clear lose their holds.
    #[inline]
    fn finds_stale(&self, patches: &mut [Patch]) -> bool {
        let mut stale = false;
        for patch in patches {
            let [a, b] = patch.members.map(|member| &self.paces[member as usize]);
            let needed = self.closing(patch) + patch.slop * if self.urgent_only { -URGENT } else { MARGIN / 2.0 };
            if patch.clearance < needed {
                patch.clearance = patch.clearance.max(a.gap(b));
            }
            if patch.clearance < needed {
                stale |= patch.surveyed < needed;
            } else if !self.urgent_only && patch.surveyed < needed {
                patch.holds.clear();
                patch.surveyed = f64::NEG_INFINITY;
            }
        }
        stale
    }
}

impl<'a> Group<'a> {
    /// Brings the patches up to date for the movers' velocities. With `urgent_only`, it looks only where a contact
    /// that they lack could sink deep, and returns whether it found one that would.
    pub(super) fn survey(&self, crowd: &mut Crowd, substep: f64, urgent_only: bool) -> bool {
        let (members, movers, now) = (&self.members, &crowd.movers, self.now);
        let paces = parallel::map(members.len(), 4 * parallel::MEDIUM, |index| {
            match movers.get(members[index].slot as usize) {
                Some(mover) => Pace::of_mover(&members[index], mover, substep),
                None => Pace::on_path(&members[index], now, substep),
            }
        });
        let survey = Survey { paces: &paces, substep, urgent_only };
        let visit = |near: &mut Vec<Near<'a>>, patches: &mut [Patch]| {
            survey.finds_stale(patches) && self.renew_patches(patches, &survey, near)
        };
        if crowd.patches.len() <= 2 * parallel::MEDIUM {
            let mut near = Vec::new();
            return crowd
                .patches
                .chunk_by_mut(Patch::shares_ground)
                .map(|patches| visit(&mut near, patches))
                .filter(|&urgent| urgent)
                .count()
                > 0;
        }
        crowd.patches.par_chunk_by_mut(Patch::shares_ground).map_init(Vec::new, visit).reduce(|| false, |a, b| a | b)
    }

    /// Returns whether a contact that is new would sink deep.
    fn renew_patches(&self, patches: &mut [Patch], survey: &Survey, near: &mut Vec<Near<'a>>) -> bool {
        near.clear();
        let covered = patches.iter().map(|patch| patch.surveyed.max(patch.clearance)).fold(f64::INFINITY, f64::min);
        for (number, patch) in (0..).zip(patches.iter_mut()) {
            patch.surveyed = HEADROOM * survey.closing(patch) + MARGIN * patch.slop;
            if patch.clearance <= patch.surveyed {
                patch.clearance = self.meeting(patch.pair).find_near(
                    number,
                    patch.surveyed,
                    patch.surveyed + RANGE * patch.slop,
                    near,
                );
            }
        }
        if near.len() > 1 && patches[0].slots.contains(&NONE) {
            let side = |it: &Near| usize::from(patches[it.pair as usize].slots[0] == NONE);
            let mut contacts: Vec<_> = near.iter().enumerate().map(|(index, it)| (index, side(it))).collect();
            smooth_seams(near, &mut contacts, patches[0].slop);
        }
        let mut urgent = false;
        for (number, patch) in (0..).zip(patches) {
            let earlier = patch.holds.len();
            for it in near.iter().filter(|it| it.pair == number) {
                for contact in &it.points() {
                    let hold = it.hold(contact, &patch.holds[..earlier]);
                    urgent |= survey.urgent_only
                        && hold.gap >= covered
                        && survey.gap_after(patch, &hold) < -URGENT * patch.slop;
                    patch.holds.push(hold);
                }
            }
            patch.holds.drain(..earlier);
        }
        urgent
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
