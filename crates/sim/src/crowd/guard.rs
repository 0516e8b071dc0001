//! Flying through a substep, with a sweep of the paths so that nothing tunnels.
//!
//! Where a pair would sink too deep, the substep ends there for everyone. If that has happened too often, the two
//! bodies alone stop short on their paths, which keeps their energy and costs them the rest of the substep.

use std::borrow::Cow;
use std::sync::OnceLock;

use carom_geom::Vec3;
use carom_geom::toi::{Couple, Moving, Toi, time_to_sink};

use super::block::{self, Block};
use super::pace::Pace;
use super::{CHUNK, Crowd, Fallible};
use crate::flight::Flight;
use crate::ledger::Tally;
use crate::step::parallel;
use crate::tolerance;
use crate::touch::Meeting;

/// Rounds in which held-back bodies keep part of their travel. After them, they keep none.
const GENTLE_ROUNDS: usize = 3;

/// A flight that goes `share` as far in the same time, along the same curve.
fn slowed<'a>(flight: &Flight<'a>, span: [f64; 2], share: f64) -> Flight<'a> {
    let (mut state, path) = (flight.path.state, &flight.path);
    (state.velocity, state.spin) = (state.velocity * share, state.spin * share);
    Flight::launch(flight.form, span, state, path.acceleration * (share * share), path.torque * (share * share))
}

/// Carries a flight whose rotation goes in pieces on to its next piece.
fn renew(flight: &mut Flight, end: f64) {
    let (path, time) = (&flight.path, flight.path.end);
    *flight = Flight::launch(flight.form, [time, end], path.at(time), path.acceleration, path.torque);
}

impl Crowd<'_> {
    /// Flies the bodies until `end`, or an earlier time, which it returns.
    pub(super) fn guard(&mut self, mut end: f64, cuts: &mut usize) -> Fallible<f64> {
        let paces = self.pace_all(end);
        let mut shares = vec![1.0; self.members.len()];
        let mut breaches = self.sweep(&paces, end, &shares);
        let disturbed = !breaches.is_empty();
        if let Some(first) = breaches.iter().map(|breach| breach.1).min_by(f64::total_cmp).filter(|_| *cuts > 0) {
            (end, *cuts) = (first.max(self.now.next_up()), *cuts - 1);
            breaches.clear();
        }
        for round in 0.. {
            if breaches.is_empty() {
                break;
            }
            let earlier = shares.clone();
            for &(pair, time) in &breaches {
                let kept = if round < GENTLE_ROUNDS { 0.8 * (time - self.now) / (end - self.now) } else { 0.0 };
                for member in pair.map(|member| member as usize).into_iter().filter(|&it| self.members[it].owned) {
                    shares[member] = f64::min(shares[member], earlier[member] * kept);
                }
                // A kinematic body cannot be held back, so a body that it would pass into has nowhere to go.
                if let Some(side) = pair.iter().position(|&member| self.members[member as usize].driven) {
                    return Err(self.crushed([pair[side], pair[1 - side]], time - self.now));
                }
            }
            if shares == earlier {
                break;
            }
            breaches = self.sweep(&paces, end, &shares);
        }
        if disturbed {
            let cut = shares.iter().all(|&share| share == 1.0);
            block::each(&mut self.blocks, |block| {
                for patch in block.patches.iter_mut().filter(|it| cut || it.of(&shares) != [&1.0; 2]) {
                    (patch.clearance, patch.surveyed) = (f64::NEG_INFINITY, f64::NEG_INFINITY);
                }
            });
        }
        self.fly_all(end, &shares);
        Ok(end)
    }

    /// Each member's pace in flight, with those that the flights bring near among them.
    fn pace_all(&mut self, end: f64) -> Vec<Pace> {
        let substep = end - self.now;
        let mut paces = parallel::map(self.members.len(), 2 * CHUNK, |member| self.pace(member, end));
        let strays = parallel::gather(paces.len(), 2 * CHUNK, |member, strays| {
            let it = &self.members[member];
            let reach = it.owned.then(|| it.reach.widened(&paces[member].sweep(it, substep), it.radius)).flatten();
            strays.extend(reach.map(|reach| (member as u32, reach)));
        });
        self.stray(&strays);
        paces.extend((paces.len()..self.members.len()).map(|member| self.pace(member, end)));
        paces
    }

    #[inline]
    fn pace(&self, member: usize, end: f64) -> Pace {
        let (it, state, substep) = (&self.members[member], &self.states[member], end - self.now);
        if it.owned && it.load().angular == Vec3::zeros() {
            Pace::falling(it, state, &self.movers[member], it.falling(self.setting.store.gravity), substep)
        } else {
            Pace::in_flight(&it.flight(self.setting, state, [self.now, end]), self.now, substep)
        }
    }

    /// The pairs that sink too deep, and when. Also lowers each clearance by as much as the bodies may move.
    fn sweep(&mut self, paces: &[Pace], end: f64, shares: &[f64]) -> Vec<([u32; 2], f64)> {
        let (setting, members, states, now, substep) =
            (self.setting, &self.members, &self.states, self.now, end - self.now);
        // Few members need one, but those that do are in many pairs.
        let flights = vec![OnceLock::new(); members.len()];
        let held_back = shares.iter().any(|&share| share < 1.0);
        let found = block::each(&mut self.blocks, |Block { patches, holds, .. }| {
            let mut breaches = Vec::new();
            for patch in patches.iter_mut().filter(|patch| !held_back || patch.of(shares) != [&1.0; 2]) {
                let ([a, b], depth) = (patch.of(paces), tolerance::DEEPEST * patch.slop);
                let closing = a.closing(b, substep);
                patch.clearance = if held_back { f64::NEG_INFINITY } else { patch.clearance - closing };
                patch.carry(holds, [a, b], closing, substep);
                if patch.clearance - a.bulge(b, substep) > -depth {
                    continue;
                }
                let pair = patch.members.map(|member| member as usize).map(|member| {
                    let launch = || Box::new(members[member].flight(setting, &states[member], [now, end]));
                    match (&**flights[member].get_or_init(launch), shares[member]) {
                        (flight, share) if share < 1.0 => Cow::Owned(slowed(flight, [now, end], share)),
                        (flight, _) => Cow::Borrowed(flight),
                    }
                });
                breaches.extend(first_breach(pair, [now, end], depth).map(|time| (patch.members, time)));
            }
            breaches
        });
        found.concat()
    }

    /// Moves the members, and brings their places and movers up to date.
    fn fly_all(&mut self, end: f64, shares: &[f64]) {
        let (setting, now, gravity) = (self.setting, self.now, self.setting.store.gravity);
        let bodies = self.members.chunks_mut(CHUNK).zip(self.states.chunks_mut(CHUNK)).zip(shares.chunks(CHUNK));
        let views = self.places.chunks_mut(CHUNK).zip(self.movers.chunks_mut(CHUNK));
        let tallies = parallel::each(bodies.zip(views), |(((members, states), shares), (places, movers))| {
            let mut tally = Tally::default();
            for (index, (it, state)) in members.iter_mut().zip(states).enumerate() {
                if it.owned {
                    let stop = if shares[index] < 1.0 { now + (end - now) * shares[index] } else { end };
                    let mut flight = it.flight(setting, state, [now, stop]);
                    while flight.path.end < stop {
                        tally.follow(&flight, flight.path.end, gravity, it.load());
                        renew(&mut flight, stop);
                    }
                    tally.follow(&flight, stop, gravity, it.load());
                    *state = flight.path.at(stop);
                    it.centre = state.centre;
                }
                if it.owned || it.driven {
                    (places[index], movers[index]) = it.place(setting, state, end);
                }
            }
            tally
        });
        tallies.into_iter().for_each(|tally| self.journal.tally += tally);
    }
}

/// When two bodies first overlap by `depth` within `span`.
fn first_breach(mut flights: [Cow<Flight>; 2], [mut time, end]: [f64; 2], depth: f64) -> Option<f64> {
    while time < end {
        flights.iter_mut().filter(|flight| flight.path.end <= time).for_each(|flight| renew(flight.to_mut(), end));
        let (bodies, until) = ([&*flights[0], &*flights[1]], end.min(flights[0].path.end).min(flights[1].path.end));
        let meeting = Meeting { forms: bodies.map(|it| it.form), moments: [&bodies[0].at(time), &bodies[1].at(time)] };
        let mut first = None;
        meeting.couples_ahead(0.0, until - time, &bodies.map(Moving::limits), |pieces| {
            let (mut from, to) = (time, first.unwrap_or(until));
            for _ in 0..64 {
                match time_to_sink(&Couple { bodies, pieces }, [from, to], depth).toi {
                    Toi::Clear => return,
                    Toi::Hit(when) => return first = Some(when),
                    Toi::LookAgain(when) => from = when,
                }
            }
            first = Some(from);
        });
        if first.is_some() {
            return first;
        }
        time = until;
    }
    None
}
