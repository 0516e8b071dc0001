//! Rebounds between bodies that nothing holds up: the impact law pair by pair, so that a blow travels in waves.
//!
//! A blow on a body that has joints, or lies still on its supports, is left to the kick, which meets those as rigid.

use carom_dynamics::State;
use carom_dynamics::constraint::{ContactPoint, FIXED, manifolds};
use carom_dynamics::impact::{self, Allowance, Manifold, Participant};
use carom_dynamics::solver::halves;
use carom_geom::Pieces;
use carom_geom::{Vec3, closest};

use super::blocks::approach_speed;
use super::bodies::{Bodies, CHUNK};
use super::contacts::{Candidate, Contacts, Part};
use super::kick::Kick;
use crate::advance::region::{NONE, Region};
use crate::rules::assertions;
use crate::rules::journal::Journal;
use crate::tuning::{LONE_BLOW, REBOUND_PASSES, SIMULTANEOUS};
use crate::{StepError, parallel};

/// Row updates for one pair's rebound.
const WORK: usize = 2000;

/// An awake body as the passes change it.
struct Striker {
    state: State,
    angular_velocity: Vec3,
    /// The last pass in which its pairs are worth looking at.
    live_until: u8,
    is_supported: bool,
}

/// Returns whether there were any rebounds.
pub(super) fn rebound<'a>(
    region: &mut Region<'a>,
    bodies: &mut Bodies<'a>,
    contacts: &mut Contacts<'a>,
    kick: &Kick,
) -> Result<bool, Box<StepError>> {
    // Every body of a chain has joints.
    if bodies.is_chain {
        return Ok(false);
    }
    let slowest = bodies.pull * kick.horizon;
    let mut strikers = parallel::map(bodies.awake, 4 * CHUNK, |index| {
        let (body, state) = (bodies.all[index].properties, bodies.states[index]);
        let angular_velocity =
            if body.is_round { Vec3::zeros() } else { bodies.solver[index].turning(state.angular_momentum) };
        let is_fast = state.velocity.norm() + angular_velocity.norm() * body.radius > slowest / 4.0;
        Striker {
            state,
            angular_velocity,
            live_until: u8::from(is_fast),
            is_supported: region.members[bodies.all[index].member as usize].mechanism != NONE,
        }
    });
    halves::in_turn(&mut contacts.parts, &mut strikers, 0, &find_supported, |(), ()| ());
    let mut has_struck = false;
    for number in 1..=REBOUND_PASSES {
        let pass = Pass { region, bodies, kick, number };
        let merge = |a: Result<Journal, _>, b: Result<Journal, _>| {
            let mut all = a?;
            all.append(&mut b?);
            Ok(all)
        };
        let mut journal = halves::in_turn(
            &mut contacts.parts,
            &mut strikers,
            0,
            &|part, own, first| pass.over(part, own, first),
            merge,
        )?;
        let count = journal.impacts.len();
        region.journal.append(&mut journal);
        has_struck |= count > 0;
        // The kick takes the last few.
        if count * 256 <= bodies.awake {
            break;
        }
    }
    bodies
        .states
        .iter_mut()
        .zip(strikers)
        .filter(|it| it.1.live_until > 1)
        .for_each(|(state, striker)| *state = striker.state);
    Ok(has_struck)
}

/// If just one pair would sink far in the next substep before it rebounds, the time until it touches.
pub(super) fn lone_arrival(region: &Region, bodies: &Bodies, contacts: &Contacts, kick: &Kick) -> Option<f64> {
    let arrival = |it: &Candidate| {
        let delays = it.points.iter().filter(|point| point.gap > it.tolerance.slop).filter_map(|point| {
            let speed = approach_speed(bodies, it, std::slice::from_ref(point));
            (speed * kick.next - point.gap > LONE_BLOW * it.tolerance.size
                && !kick.is_due(point.gap, speed, &it.tolerance)
                && impact::rebounds(it.surface(region, point.pieces).restitution, speed, kick.rest_speed(bodies, it)))
            .then(|| point.gap / speed)
        });
        delays.reduce(f64::min)
    };
    let mut arrivals = contacts.parts.iter().flat_map(|part| &part.candidates).filter_map(arrival);
    arrivals.next().filter(|_| arrivals.next().is_none())
}

/// Marks the slow bodies that have a contact under load.
fn find_supported(part: &mut Part, strikers: &mut [Striker], first: u32) {
    for it in part.candidates.iter().filter(|it| it.points.iter().any(|point| point.force.linear != Vec3::zeros())) {
        for body in it.bodies {
            if let Some(striker) = strikers.get_mut(body.wrapping_sub(first) as usize) {
                striker.is_supported |= striker.live_until == 0;
            }
        }
    }
}

/// What a pass goes by.
struct Pass<'s, 'a> {
    region: &'s Region<'a>,
    bodies: &'s Bodies<'a>,
    kick: &'s Kick,
    number: u8,
}

impl<'a> Pass<'_, 'a> {
    fn over(&self, part: &mut Part<'a>, strikers: &mut [Striker], first: u32) -> Result<Journal, Box<StepError>> {
        let (Part { candidates, collision, law, .. }, mut journal) = (part, Journal::default());
        let (slice, time) = (self.region.slice, self.region.time());
        for it in candidates.iter().filter(|it| !it.points.is_empty()) {
            let places = it.bodies.map(|body| body.wrapping_sub(first) as usize);
            let own = [strikers.get(places[0]), strikers.get(places[1])];
            let is_live = |side: usize| {
                own[side].map_or_else(
                    || self.number == 1 && it.of(&self.bodies.all)[side].is_driven,
                    |it| it.live_until >= self.number,
                )
            };
            let is_supported = |side: usize| {
                own[side].map_or((it.bodies[side] as usize) < self.bodies.dynamic, |striker| striker.is_supported)
            };
            if !(is_live(0) || is_live(1)) || is_supported(0) || is_supported(1) {
                continue;
            }
            collision.clear();
            self.add_first_points(it, own, collision);
            if collision.blows.is_empty() {
                continue;
            }
            let sides = || (0..2).filter(|&side| (it.bodies[side] as usize) < self.bodies.awake);
            collision.bodies.extend(sides().map(|side| {
                let body = it.of(&self.bodies.all)[side].properties;
                Participant { state: strikers[places[side]].state, inertia: &body.inertia, is_round: body.is_round }
            }));
            let pair = self.region.pair(it.link);
            let checked = if slice.checks { self.check_normal(it, collision.manifold(0).1) } else { Ok(()) };
            let outcome = checked
                .and_then(|()| law.resolve(collision, Allowance { work: WORK, unheeded: 0.0, checks: slice.checks }));
            let outcome =
                outcome.map_err(|breach| assertions::violation(slice.store, self.region.now, pair.bodies(), breach))?;
            journal.book(&outcome);
            journal.log(time, pair, collision, 0..collision.blows.len(), &it.tolerance, false);
            for (side, Participant { state, inertia, .. }) in sides().zip(&collision.bodies) {
                let striker = &mut strikers[places[side]];
                if slice.tracing {
                    journal.trace(
                        time,
                        pair.bodies()[side],
                        it.of(&self.bodies.all)[side].properties,
                        [&striker.state, state],
                    );
                }
                *striker = Striker {
                    state: *state,
                    angular_velocity: state.angular_velocity(inertia),
                    live_until: self.number + 1,
                    is_supported: false,
                };
            }
        }
        Ok(journal)
    }

    /// Adds the points that would arrive first and rebound. Taking all together would land every box flat.
    #[inline]
    fn add_first_points(&self, it: &Candidate, own: [Option<&Striker>; 2], collision: &mut impact::Collision<'a>) {
        let (horizon, slowest) = (self.kick.horizon, self.kick.rest_speed(self.bodies, it));
        let shift = it.shift(self.region);
        let approach = |point: &ContactPoint| {
            let velocity = |side: usize| match own[side] {
                Some(striker) => {
                    striker.state.velocity
                        + striker.angular_velocity.cross(&(point.position - shift * side as f64 - striker.state.centre))
                }
                None => it.of(&self.bodies.all)[side].motion.velocity_at(point.position),
            };
            (velocity(0) - velocity(1)).dot(&point.normal)
        };
        let delay = |point: &ContactPoint| {
            let speed = Some(approach(point))
                .filter(|&speed| speed > slowest && self.kick.is_due(point.gap, speed, &it.tolerance))?;
            let steady = || it.surface(self.region, point.pieces).restitution;
            impact::rebounds(
                self.region.curve(it.link, point.pieces).map_or_else(steady, |curve| curve.at(speed)),
                speed,
                slowest,
            )
            .then(|| point.gap.max(0.0) / speed)
        };
        let Some(first) = it.points.iter().filter_map(delay).reduce(f64::min) else { return };
        let bodies = [own[0].map_or(FIXED, |_| 0), own[1].map_or(FIXED, |_| u32::from(own[0].is_some()))];
        for points in manifolds(&it.points).map(|range| &it.points[range]) {
            let mut arriving = points
                .iter()
                .filter(|point| delay(point).is_some_and(|delay| delay <= first + SIMULTANEOUS * horizon))
                .peekable();
            let Some(point) = arriving.peek() else { continue };
            let ground = own.iter().position(Option::is_none).map(|side| it.of(&self.bodies.all)[side]);
            let drive = ground.map_or([Vec3::zeros(); 2], |it| {
                [
                    it.motion.velocity_at(point.position) + it.properties.belt_across(&it.motion.frame, point.normal),
                    it.motion.angular_velocity,
                ]
            });
            let (known, curve) = (collision.blows.len(), self.region.curve(it.link, point.pieces));
            let (surface, size, resolution) =
                (it.surface(self.region, point.pieces), it.tolerance.size, it.tolerance.slop);
            let role = impact::PointRole { rest_speed: slowest, supports: false };
            collision.add(
                Manifold { bodies, surface, drive, shift, size, resolution },
                arriving.map(|point| (*point, role)),
            );
            collision.set_curve(known, curve);
        }
    }

    /// A point's normal may have been carried through a substep or taken from a seam, so the assertion is made on the
    /// closest points of its pieces.
    #[cold]
    fn check_normal(&self, it: &Candidate, point: &ContactPoint) -> Result<(), carom_dynamics::audit::Breach> {
        let [a, b] = it.of(&self.bodies.all);
        let pieces = [
            a.properties.shape.piece(point.pieces[0], &a.motion.frame),
            b.properties.shape.piece(point.pieces[1], &b.motion.frame),
        ];
        assertions::check_contact(&pieces, &closest(&pieces[0], &pieces[1]), &it.tolerance, true)
    }
}
