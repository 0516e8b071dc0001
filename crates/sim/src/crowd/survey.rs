//! Finding the contacts that may close in the next substep.

use carom_geom::{Manifold, Piece, Separation, fill_manifold, separation};

use super::block::{self, Patch};
use super::member::{Member, Place};
use super::pace::Pace;
use super::{CHUNK, Crowd};
use crate::group::NONE;
use crate::step::parallel;
use crate::store::Hold;
use crate::touch::{Meeting, Near, smooth_seams};

/// Contacts are taken in this much farther out than present speeds could close,
const HEADROOM: f64 = 1.3;
/// and this many slops beyond that, since the solve will change the speeds.
const MARGIN: f64 = 60.0;
/// A contact that the solve lacked is worth solving again for if it would sink by this many slops.
const URGENT: f64 = 500.0;
/// A pair with no contacts looks for triangles this many slops farther still, so that it stays clear for a while.
const RANGE: f64 = 1000.0;

impl Patch {
    /// Follows the contacts through a substep to first order, which spares a survey while the bodies barely move.
    #[inline]
    pub(super) fn carry(&mut self, holds: &mut [Hold], paces: [&Pace; 2], closing: f64, substep: f64) {
        self.surveyed -= closing;
        if closing > MARGIN / 2.0 * self.slop {
            self.surveyed = f64::NEG_INFINITY;
            return;
        }
        let thinner = paces[usize::from(paces[1].radius < paces[0].radius)];
        for hold in &mut holds[self.range()] {
            hold.gap += parting_speed(paces, hold) * substep;
            hold.point += thinner.velocity * substep;
        }
    }
}

#[inline]
fn parting_speed([a, b]: [&Pace; 2], hold: &Hold) -> f64 {
    (b.velocity_at(hold.point) - a.velocity_at(hold.point)).dot(&hold.normal)
}

impl Crowd<'_> {
    /// Brings the patches up to date for the movers' velocities. With `urgent_only`, it looks only where a contact
    /// that they lack could sink deep, and returns whether it found one that would.
    pub(super) fn survey(&mut self, substep: f64, urgent_only: bool) -> bool {
        let (setting, members, states, movers, now) =
            (self.setting, &self.members, &self.states, &self.movers, self.now);
        let paces = parallel::map(members.len(), 4 * CHUNK, |index| match &members[index] {
            it if it.driven => Pace::in_flight(&it.flight(setting, &states[index], [now; 2]), now, substep),
            it if it.owned => Pace::of_mover(it, &movers[index], substep),
            it => Pace::at_rest(it),
        });
        let survey = Survey { members, places: &self.places, paces: &paces, substep, urgent_only };
        let found = block::each(&mut self.blocks, |block| {
            let (mut urgent, mut finds) = (false, Finds::default());
            for patches in block.patches.chunk_by_mut(Patch::shares_ground) {
                urgent |= survey.finds_stale(patches) && survey.renew(patches, &mut block.holds, &mut finds);
            }
            urgent
        });
        found.contains(&true)
    }
}

/// What a survey goes by.
struct Survey<'s, 'a> {
    members: &'s [Member<'a>],
    places: &'s [Place<'a>],
    paces: &'s [Pace],
    substep: f64,
    urgent_only: bool,
}

impl<'a> Survey<'_, 'a> {
    /// Whether any of the patches may lack a contact. Those that are clear lose their holds.
    #[inline]
    fn finds_stale(&self, patches: &mut [Patch]) -> bool {
        let mut stale = false;
        for patch in patches {
            let [a, b] = patch.of(self.paces);
            let needed =
                a.closing(b, self.substep) + patch.slop * if self.urgent_only { -URGENT } else { MARGIN / 2.0 };
            if patch.surveyed >= needed {
                continue;
            }
            if patch.clearance < needed {
                patch.clearance = patch.clearance.max(a.gap(b));
            }
            if patch.clearance < needed {
                stale = true;
            } else if !self.urgent_only {
                (patch.holds.end, patch.surveyed) = (patch.holds.start, f64::NEG_INFINITY);
            }
        }
        stale
    }

    /// Returns whether a contact that is new would sink deep.
    fn renew(&self, patches: &mut [Patch], holds: &mut Vec<Hold>, finds: &mut Finds<'a>) -> bool {
        let covered = patches.iter().map(|patch| patch.surveyed.max(patch.clearance)).fold(f64::INFINITY, f64::min);
        for patch in patches.iter_mut() {
            let [a, b] = patch.of(self.paces);
            patch.surveyed = HEADROOM * a.closing(b, self.substep) + MARGIN * patch.slop;
        }
        // Most pairs are two convex bodies, which have no pieces to choose among and no seams.
        if let [patch] = patches
            && let [Place { piece: Some(a), .. }, Place { piece: Some(b), .. }] = patch.of(self.places)
        {
            let axis = separation(a, b);
            patch.clearance = axis.gap;
            finds.add([a, b], [0; 2], &axis, patch.surveyed, &holds[patch.range()]);
            return self.keep(patch, holds, &mut finds.holds, covered);
        }
        let (mut near, mut urgent) = (std::mem::take(&mut finds.near), false);
        self.find_near(patches, &mut near);
        for (number, patch) in (0..).zip(patches) {
            for it in near.iter().filter(|it| it.pair == number) {
                finds.add(it.pieces.each_ref(), it.ids, &it.axis, it.margin, &holds[patch.range()]);
            }
            urgent |= self.keep(patch, holds, &mut finds.holds, covered);
        }
        finds.near = near;
        urgent
    }

    fn find_near(&self, patches: &mut [Patch], near: &mut Vec<Near<'a>>) {
        near.clear();
        for (number, patch) in (0..).zip(patches.iter_mut()).filter(|it| it.1.clearance <= it.1.surveyed) {
            let (forms, moments) =
                (patch.of(self.members).map(|it| it.form), patch.of(self.places).map(|it| &it.moment));
            let meeting = Meeting { forms, moments };
            let range = if patch.holds.is_empty() { RANGE * patch.slop } else { 0.0 };
            patch.clearance = meeting.find_near(number, patch.surveyed, patch.surveyed + range, near);
        }
        if near.len() > 1 && patches[0].is_grounded() {
            let side = |it: &Near| usize::from(patches[it.pair as usize].slots[0] == NONE);
            let mut contacts: Vec<_> = near.iter().enumerate().map(|(index, it)| (index, side(it))).collect();
            smooth_seams(near, &mut contacts, patches[0].slop);
        }
    }

    /// Moves `found` into a patch. Returns whether one that lay beyond `covered` would sink deep.
    #[inline]
    fn keep(&self, patch: &mut Patch, holds: &mut Vec<Hold>, found: &mut Vec<Hold>, covered: f64) -> bool {
        let sinks = |hold: &Hold| {
            let after = hold.gap + parting_speed(patch.of(self.paces), hold) * self.substep;
            hold.gap >= covered && after < -URGENT * patch.slop
        };
        let urgent = self.urgent_only && found.iter().any(sinks);
        patch.keep(holds, found);
        found.clear();
        urgent
    }
}

/// Room for what is found of one patch.
#[derive(Default)]
struct Finds<'a> {
    near: Vec<Near<'a>>,
    contacts: Manifold,
    holds: Vec<Hold>,
}

impl Finds<'_> {
    #[inline]
    fn add(&mut self, [a, b]: [&Piece; 2], ids: [u32; 2], axis: &Separation, margin: f64, earlier: &[Hold]) {
        fill_manifold(a, b, axis, margin, &mut self.contacts);
        self.holds.extend(self.contacts.iter().map(|contact| Hold::new(ids, contact, earlier)));
    }
}
