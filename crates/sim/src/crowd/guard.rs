//! Flying through a substep, with a sweep of the paths so that nothing tunnels.
//!
//! Where a pair would sink too deep, the substep ends there for everyone. If that has happened too often, the two
//! bodies alone stop short on their paths, which keeps their energy and costs them the rest of the substep.

use carom_geom::toi::{Couple, Moving, Toi, time_to_sink};

use super::Crowd;
use super::survey::{Pace, Patch};
use crate::flight::Flight;
use crate::group::{Group, Member, Role, Stop};
use crate::ledger::Tally;
use crate::step::parallel;
use crate::touch::Meeting;
use crate::{StepError, tolerance};

/// Rounds in which held-back bodies keep part of their travel. After them, they keep none.
const GENTLE_ROUNDS: usize = 3;

/// A flight that goes `share` as far in the same time, along the same curve.
fn slowed<'a>(member: &Member<'a>, span: [f64; 2], share: f64) -> Flight<'a> {
    let (mut state, path) = (*member.state(), &member.flight.path);
    (state.velocity, state.spin) = (state.velocity * share, state.spin * share);
    Flight::launch(member.flight.form, span, state, path.acceleration * (share * share), path.torque * (share * share))
}

/// Carries a flight whose rotation goes in pieces on to its next piece.
fn renew(flight: &mut Flight, end: f64) {
    let (path, time) = (&flight.path, flight.path.end);
    *flight = Flight::launch(flight.form, [time, end], path.at(time), path.acceleration, path.torque);
}

impl Group<'_> {
    /// Flies the bodies until `end`, or an earlier time, which it returns.
    pub(super) fn guard(&mut self, crowd: &mut Crowd, mut end: f64, cuts: &mut usize) -> Result<f64, Stop> {
        self.launch_all(crowd, end);
        let mut shares = vec![1.0; self.members.len()];
        let mut breaches = self.sweep(crowd, end, &shares);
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
                for member in self.pairs[pair as usize].members.map(|member| member as usize) {
                    shares[member] = f64::min(shares[member], earlier[member] * kept);
                }
                self.check_room(pair, time)?;
            }
            if shares == earlier {
                break;
            }
            breaches = self.sweep(crowd, end, &shares);
        }
        if disturbed {
            let cut = shares.iter().all(|&share| share == 1.0);
            for patch in crowd
                .patches
                .iter_mut()
                .filter(|it| cut || it.members.iter().any(|&member| shares[member as usize] < 1.0))
            {
                (patch.clearance, patch.surveyed) = (f64::NEG_INFINITY, f64::NEG_INFINITY);
            }
        }
        self.fly_all(end, &shares);
        Ok(end)
    }

    fn launch_all(&mut self, crowd: &mut Crowd, end: f64) {
        let (gravity, span) = (self.setting.store.gravity, [self.now, end]);
        parallel::chunks(&mut self.members, parallel::MEDIUM, |_, members| {
            for it in members.iter_mut().filter(|it| it.role == Role::Awake) {
                it.flight = Flight::launch(it.flight.form, span, *it.state(), it.falling(gravity), it.load.angular);
            }
        });
        for &member in &crowd.members {
            self.reach_for(member, &self.members[member as usize].flight.sweep(end));
        }
        self.arrange(crowd);
    }

    /// The pairs that sink too deep, and when. Also lowers each clearance by as much as the bodies may move.
    fn sweep(&self, crowd: &mut Crowd, end: f64, shares: &[f64]) -> Vec<(u32, f64)> {
        let substep = end - self.now;
        let (members, now) = (&self.members, self.now);
        let paces =
            parallel::map(members.len(), 4 * parallel::MEDIUM, |index| Pace::on_path(&members[index], now, substep));
        let held_back = shares.iter().any(|&share| share < 1.0);
        let check = |patch: &mut Patch| {
            let (members, depth) = (patch.members.map(|it| it as usize), tolerance::DEEPEST * patch.slop);
            if held_back && members.iter().all(|&member| shares[member] == 1.0) {
                return None;
            }
            let [a, b] = members.map(|member| &paces[member]);
            let closing = a.closing(b, substep);
            patch.clearance = if held_back { f64::NEG_INFINITY } else { patch.clearance - closing };
            patch.carry([a, b], closing, substep);
            if patch.clearance - a.bulge(b, substep) > -depth {
                return None;
            }
            let flights = members.map(|member| match &self.members[member] {
                it if it.role == Role::Awake && shares[member] < 1.0 => slowed(it, [self.now, end], shares[member]),
                it => it.flight.clone(),
            });
            Some((patch.pair, first_breach(flights, [self.now, end], depth)?))
        };
        let found = parallel::chunks(&mut crowd.patches, 4 * parallel::MEDIUM, |_, patches| {
            patches.iter_mut().filter_map(check).collect::<Vec<_>>()
        });
        found.concat()
    }

    /// A kinematic body cannot be held back, so a body that it would pass into has nowhere to go.
    fn check_room(&self, pair: u32, time: f64) -> Result<(), Stop> {
        let members = self.pairs[pair as usize].members;
        match self.members_of(pair).iter().position(|it| it.role == Role::Fixed && !it.flight.is_still()) {
            Some(side) => Err(self.crushed(members[side], members[1 - side], time - self.now)),
            None => Ok(()),
        }
    }

    pub(super) fn crushed(&self, kinematic: u32, body: u32, delay: f64) -> Stop {
        let (kinematic, body) = (self.name_of(kinematic), self.name_of(body));
        Stop::Failed(Box::new(StepError::Crushed { time: self.time() + delay, kinematic, body }))
    }

    fn fly_all(&mut self, end: f64, shares: &[f64]) {
        let (now, gravity) = (self.now, self.setting.store.gravity);
        let tallies = parallel::chunks(&mut self.members, parallel::MEDIUM, |first, members| {
            let mut tally = Tally::default();
            for (it, share) in members.iter_mut().zip(&shares[first..]).filter(|it| it.0.role == Role::Awake) {
                let stop = if *share < 1.0 { now + (end - now) * share } else { end };
                while it.flight.path.end < stop {
                    let (time, path) = (it.flight.path.end, &it.flight.path);
                    let (acceleration, torque) = (path.acceleration, path.torque);
                    it.advance(time, gravity, &mut tally);
                    it.flight = Flight::launch(it.flight.form, [time, stop], *it.state(), acceleration, torque);
                }
                it.advance(stop, gravity, &mut tally);
                if stop != end {
                    it.flight.pause(end, *it.state());
                }
            }
            tally
        });
        tallies.into_iter().for_each(|tally| self.journal.tally += tally);
    }
}

/// When two bodies first overlap by `depth` within `span`.
fn first_breach(mut flights: [Flight; 2], [mut time, end]: [f64; 2], depth: f64) -> Option<f64> {
    while time < end {
        flights.iter_mut().filter(|flight| flight.path.end <= time).for_each(|flight| renew(flight, end));
        let (bodies, until) = (flights.each_ref(), end.min(flights[0].path.end).min(flights[1].path.end));
        let meeting = Meeting { forms: bodies.map(|it| it.form), moments: bodies.map(|it| it.at(time)) };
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
