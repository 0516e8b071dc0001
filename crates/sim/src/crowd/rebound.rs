//! Rebounds: the impact law, pair by pair, for contacts that would close faster than resting ones do.

use carom_dynamics::State;
use carom_dynamics::impact::{Party, Point};
use carom_geom::Vec3;

use super::block::{self, Block, Patch};
use super::member::Cast;
use super::solve::ROUGH;
use super::{CHUNK, Crowd, Fallible};
use crate::group::{NONE, Setting};
use crate::journal::Journal;
use crate::step::parallel;
use crate::store::Hold;
use crate::{StepError, Violation};

/// Passes over the pairs, each of which carries a blow at least one body farther.
const PASSES: u8 = 8;
/// They stop when a pass has fewer rebounds than one for this many bodies.
const FEW: usize = 100;
/// A contact rests if it closes no faster than this many substeps of falling would make it.
const RESTING: f64 = 3.0;
/// Points that arrive within this share of a substep strike together.
const TOGETHER: f64 = 1e-3;
/// Row updates for one pair's rebound.
const WORK: usize = 24;

/// A member as the passes change it.
struct Runner {
    state: State,
    angular_velocity: Vec3,
    /// The last pass in which its pairs are worth looking at.
    live_until: u8,
}

/// What a pass goes by.
struct Pass<'s, 'a> {
    setting: &'a Setting<'a>,
    cast: Cast<'s, 'a>,
    number: u8,
    time: f64,
    horizon: f64,
    resting: f64,
}

impl Crowd<'_> {
    /// Returns whether there were any.
    pub(super) fn rebound(&mut self, horizon: f64) -> Fallible<bool> {
        let (setting, members, states, movers) = (self.setting, &self.members, &self.states, &self.movers);
        let (cast, time) = (Cast { members, places: &self.places }, self.time());
        let resting = RESTING * setting.store.gravity.norm() * horizon;
        let mut runners = parallel::map(members.len(), 4 * CHUNK, |index| {
            let (it, state) = (&members[index], states[index]);
            let angular_velocity = if it.round { Vec3::zeros() } else { movers[index].turning(state.spin) };
            let is_fast = it.owned && state.velocity.norm() + angular_velocity.norm() * it.radius > resting / 2.0;
            Runner { state, angular_velocity, live_until: u8::from(is_fast) }
        });
        let mut struck = false;
        for number in 1..=PASSES {
            let pass = Pass { setting, cast, number, time, horizon, resting };
            let merge = |a: Fallible<Journal>, b: Fallible<Journal>| Ok(a?.followed_by(b?));
            let journal = block::in_turn(&mut self.blocks, &mut runners, &|block, own| pass.over(block, own), merge)?;
            let count = journal.impacts.len();
            self.journal = std::mem::take(&mut self.journal).followed_by(journal);
            if count * FEW <= self.awake {
                break;
            }
        }
        for (state, runner) in self.states.iter_mut().zip(runners).filter(|it| it.1.live_until > 1) {
            (*state, struck) = (runner.state, true);
        }
        Ok(struck)
    }
}

impl<'a> Pass<'_, 'a> {
    fn over(&self, block: &mut Block<'a>, runners: &mut [Runner]) -> Fallible<Journal> {
        let Block { range, patches, holds, surfaces, collision, .. } = block;
        let mut journal = Journal::default();
        for patch in patches.iter().filter(|patch| !patch.holds.is_empty()) {
            let place = |side: usize| patch.slots[side].wrapping_sub(range.start) as usize;
            let (places, own) = ([place(0), place(1)], [runners.get(place(0)), runners.get(place(1))]);
            let is_live = |side: usize| match own[side] {
                Some(runner) => runner.live_until >= self.number,
                None => patch.plain == NONE,
            };
            if !(is_live(0) || is_live(1))
                || surfaces.get(patch.plain as usize).is_some_and(|surface| surface.restitution == 0.0)
            {
                continue;
            }
            // The first point to arrive strikes alone. Taking all together would land every box flat.
            let arrivals =
                || holds[patch.range()].iter().filter_map(|hold| Some((hold, self.delay(patch, own, hold)?)));
            let Some(first) = arrivals().map(|it| it.1).reduce(f64::min) else { continue };
            let members = patch.of(self.cast.members);
            let bodies = [own[0].map_or(NONE, |_| 0), own[1].map_or(NONE, |_| u32::from(own[0].is_some()))];
            collision.points.clear();
            collision.points.extend(arrivals().filter(|it| it.1 <= first + TOGETHER * self.horizon).map(
                |(hold, _)| {
                    let surface = patch.surface(surfaces, self.cast.members, &self.setting.store.rules, hold);
                    let drive = self.cast.drive(patch.members, hold.point);
                    Point { bodies, position: hold.point, normal: hold.normal, surface, rest_speed: 0.0, drive }
                },
            ));
            if collision.points.iter().all(|point| point.surface.restitution == 0.0) {
                continue;
            }
            let sides = || (0..2).filter(|&side| patch.slots[side] != NONE);
            collision.parties.clear();
            collision.parties.extend(sides().map(|side| Party {
                state: runners[places[side]].state,
                inertia: &members[side].form.inertia,
                round: members[side].round,
            }));
            let outcome = collision.resolve(WORK, self.setting.checks).map_err(|breach| {
                let bodies = members.map(|it| self.setting.store.names[it.body as usize].to_string());
                Box::new(StepError::Violation(Violation::new(self.time, bodies.into(), breach)))
            })?;
            journal.book(collision, &outcome);
            journal.log(self.time, members.map(|it| it.body), collision, 0..collision.points.len(), |_| 0.0);
            for (side, Party { state, inertia, .. }) in sides().zip(&collision.parties) {
                let (it, runner) = (members[side], &mut runners[places[side]]);
                if self.setting.tracing {
                    journal.trace(self.time, it.body, it.form, [&runner.state, state]);
                }
                let angular_velocity = state.angular_velocity(inertia);
                *runner = Runner { state: *state, angular_velocity, live_until: self.number + 1 };
            }
        }
        Ok(journal)
    }

    /// When a point arrives, if it does so within the substep and does not rest.
    #[inline]
    fn delay(&self, patch: &Patch, runners: [Option<&Runner>; 2], hold: &Hold) -> Option<f64> {
        let velocity = |side: usize| match runners[side] {
            Some(it) => it.state.velocity + it.angular_velocity.cross(&(hold.point - it.state.centre)),
            None => self.cast.places[patch.members[side] as usize].moment.velocity_at(hold.point),
        };
        let speed = (velocity(0) - velocity(1)).dot(&hold.normal);
        (speed > self.resting && speed * self.horizon > hold.gap.max(ROUGH * patch.slop))
            .then(|| hold.gap.max(0.0) / speed)
    }
}
