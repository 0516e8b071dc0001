//! Flying through a substep, with continuous collision detection so that nothing tunnels.
//!
//! Where a pair would sink too deep, the substep ends there for the whole region. If that has happened too often, the
//! two bodies alone stop short on their trajectories, with any that are joined to them. That keeps their energy,
//! and costs them the rest of the substep.

use carom_dynamics::{Shifted, State, Trajectory, Wrench};
use carom_geom::toi::{Couple, Moving, Toi, time_to_sink};
use carom_geom::{Vec3, gap_along};

use super::bodies::{Bodies, Body, CHUNK};
use super::contacts::{Candidate, Contacts};
use super::jam::crushed;
use super::travel::Travel;
use crate::advance::region::Region;
use crate::bodies::MovingBody;
use crate::broad_phase::SweptBound;
use crate::narrow_phase::couples_ahead;
use crate::rules::journal::{self, Journal};
use crate::space::Encounter;
use crate::tuning::DEEPEST;
use crate::{StepError, parallel};

/// Rounds in which bodies that are held back keep part of their travel. After them, they keep none.
const GENTLE_ROUNDS: usize = 3;

/// How often a region's substeps may be cut short in one slice. Each cut costs as much as the region has bodies.
pub(super) fn cuts_for(region: &Region) -> usize {
    1024 / region.members.len()
}

/// Flies the bodies until `end`, or an earlier time. Returns that, and the members that have entered a drain.
pub(super) fn fly<'a>(
    region: &mut Region<'a>,
    bodies: &mut Bodies<'a>,
    contacts: &mut Contacts<'a>,
    mut end: f64,
    cuts: &mut usize,
) -> Result<(f64, Vec<u32>), Box<StepError>> {
    find_travels(region, bodies, contacts, end);
    let (now, mut shares) = (region.now, vec![1.0; bodies.all.len()]);
    let mut breaches = sweep(region, bodies, contacts, end, &shares);
    if let Some(first) = breaches.iter().map(|breach| breach.1).min_by(f64::total_cmp).filter(|_| *cuts > 0) {
        (end, *cuts) = (first.max(now.next_up()), *cuts - 1);
        breaches.clear();
    }
    for round in 0.. {
        let earlier = if breaches.is_empty() { break } else { shares.clone() };
        for &(pair, time) in &breaches {
            let kept = if round < GENTLE_ROUNDS { 0.8 * (time - now) / (end - now) } else { 0.0 };
            for body in pair.map(|body| body as usize).into_iter().filter(|&body| body < bodies.awake) {
                shares[body] = f64::min(shares[body], earlier[body] * kept);
            }
            // A kinematic body cannot be held back, so a body that it would pass into has nowhere to go.
            if let Some(side) = pair.iter().position(|&body| bodies.all[body as usize].is_driven) {
                return Err(crushed(region, bodies, [pair[side], pair[1 - side]], time - now));
            }
        }
        hold_back_mechanisms(region, bodies, &mut shares);
        if shares == earlier {
            break;
        }
        breaches = sweep(region, bodies, contacts, end, &shares);
    }
    let drained = cross_sensors(region, bodies, end, &shares);
    move_bodies(region, bodies, end, &shares);
    carry_contacts(bodies, contacts, end - now, &shares);
    Ok((end, drained))
}

/// Gives all bodies of a mechanism the least of their shares, so that its joints stay closed.
fn hold_back_mechanisms(region: &Region, bodies: &Bodies, shares: &mut [f64]) {
    for mechanism in bodies.all[..bodies.awake].iter().filter_map(|it| region.joints.led_by(&region.members, it.member))
    {
        let places = region.joints.members_of(mechanism).iter().map(|&it| bodies.places[it as usize] as usize);
        let least = places.clone().map(|place| shares[place]).fold(1.0, f64::min);
        places.for_each(|place| shares[place] = least);
    }
}

/// Logs the crossings of sensors in a flight, and returns the members that must be removed.
fn cross_sensors<'a>(region: &mut Region<'a>, bodies: &Bodies<'a>, end: f64, shares: &[f64]) -> Vec<u32> {
    let mut drained = Vec::new();
    for pair in region.sensed.keys().copied().collect::<Vec<_>>() {
        let [index, sensor] = pair.map(|member| bodies.places[member as usize] as usize);
        let (mut body, sensor) = (bodies.moving(region, index, end), bodies.moving(region, sensor, end));
        slow(&mut body, [region.now, end], shares[index]);
        let mut time = region.now;
        while time < end && drained.last() != Some(&pair[0]) {
            go_on(&mut body, [time, end]);
            let until = end.min(body.trajectory.end());
            let crossing = region.next_crossing(pair, [&body, &sensor], [time, until]);
            drained.extend(crossing.filter(|&time| region.cross(pair, time)).map(|_| pair[0]));
            time = crossing.unwrap_or(until);
        }
    }
    drained
}

/// Carries a rotation that goes in pieces on to its next piece, if the last has ended.
fn go_on(body: &mut MovingBody, span @ [time, _]: [f64; 2]) {
    if body.trajectory.end() <= time {
        *body = MovingBody::forced(
            body.properties,
            span,
            body.trajectory.at(time),
            body.trajectory.acceleration_and_torque(time),
        );
    }
}

/// Sets each body's travel for the flight, and takes in the bodies that those come near.
fn find_travels<'a>(region: &mut Region<'a>, bodies: &mut Bodies<'a>, contacts: &mut Contacts<'a>, end: f64) {
    let (substep, accuracy) = (end - region.now, &region.slice.store.accuracy);
    let travel = |region: &Region<'a>, bodies: &Bodies<'a>, index: usize| {
        let it = &region.members[bodies.all[index].member as usize];
        if index < bodies.awake && it.load.angular == Vec3::zeros() {
            Travel::falling(it.properties, &bodies.states[index], &bodies.solver[index], it.acceleration, substep)
        } else {
            Travel::of(&bodies.moving(region, index, end), region.now, substep)
        }
    };
    let mut travels = std::mem::take(&mut bodies.travels);
    parallel::map_into(&mut travels, bodies.all.len(), 2 * CHUNK, |index| travel(region, bodies, index));
    bodies.travels = travels;
    let escaped = parallel::gather(bodies.awake, 2 * CHUNK, |index, escaped| {
        let (member, travel) = (bodies.all[index].member, &bodies.travels[index]);
        let it = &region.members[member as usize];
        let bound = SweptBound::along(
            accuracy,
            it.properties,
            [travel.centre, travel.velocity * substep],
            travel.acceleration.norm(),
            substep,
        );
        escaped.extend(it.bound.widened(&bound, it.properties.radius).map(|_| (member, bound)));
    });
    escaped.iter().for_each(|(member, bound)| region.cover(*member, bound));
    bodies.catch_up(region);
    contacts.catch_up(region, bodies);
    for index in bodies.travels.len()..bodies.all.len() {
        bodies.travels.push(travel(region, bodies, index));
    }
    bodies.repeat_own(region, |it| &mut it.travels);
}

/// The pairs that sink too deep, and when. Each body goes only its share of its way.
fn sweep<'a>(
    region: &Region<'a>,
    bodies: &Bodies<'a>,
    contacts: &mut Contacts,
    end: f64,
    shares: &[f64],
) -> Vec<([u32; 2], f64)> {
    let (span, substep) = ([region.now, end], end - region.now);
    let is_first = shares.iter().all(|&share| share == 1.0);
    let found = parallel::chunks(&mut contacts.parts, 1, |_, part| {
        let mut breaches = Vec::new();
        for it in
            part[0].candidates.iter_mut().filter(|it| is_first || it.bodies.map(|it| shares[it as usize]) != [1.0; 2])
        {
            let ([a, b], depth) = (it.of(&bodies.travels), DEEPEST * it.tolerance.size);
            let closing = a.closing(b, substep) + a.bulge(b, substep);
            if it.clearance - closing <= -depth {
                it.clearance = it.clearance.max(a.gap(b));
            }
            if !is_first || (it.clearance - closing <= -depth && !is_parted(it, bodies, substep, depth)) {
                let moving = |side: usize| bodies.moving(region, it.bodies[side] as usize, end);
                let mut pair = [moving(0), moving(1)];
                (0..2).for_each(|side| slow(&mut pair[side], span, shares[it.bodies[side] as usize]));
                pair[1].shift(it.shift(region));
                breaches.extend(first_breach(&mut pair, span, depth).map(|time| (it.bodies, time)));
            }
        }
        breaches
    });
    found.concat()
}

/// Whether the normal of two convex bodies shows that they sink by less than `depth`.
#[inline]
fn is_parted(it: &Candidate, bodies: &Bodies, substep: f64, depth: f64) -> bool {
    let ([Body { piece: Some(a), .. }, Body { piece: Some(b), .. }], [point, ..]) =
        (it.of(&bodies.all), &it.points[..])
    else {
        return false;
    };
    let [first, second] = it.of(&bodies.travels);
    gap_along(a, b, point.normal) - first.closing_along(second, [a, b], point.normal, substep) > -depth
}

fn carry_contacts(bodies: &Bodies, contacts: &mut Contacts, substep: f64, shares: &[f64]) {
    parallel::chunks(&mut contacts.parts, 1, |_, part| {
        for it in &mut part[0].candidates {
            let [a, b] = it.of(&bodies.travels);
            let closing = if it.bodies.map(|it| shares[it as usize]) == [1.0; 2] {
                a.closing(b, substep) + 4.0 * a.bulge(b, substep)
            } else {
                f64::INFINITY
            };
            it.clearance -= closing;
            it.carry(bodies, closing, substep);
        }
    });
}

/// Moves the bodies, and brings their places up to date.
fn move_bodies<'a>(region: &mut Region<'a>, bodies: &mut Bodies<'a>, end: f64, shares: &[f64]) {
    let (now, gravity, awake) = (region.now, region.slice.store.gravity, bodies.awake);
    let has_stress = region.slice.store.space.volume().is_some();
    let chunks = bodies
        .all
        .chunks_mut(CHUNK)
        .zip(bodies.states.chunks_mut(CHUNK))
        .zip(bodies.solver.chunks_mut(CHUNK))
        .enumerate();
    let journals = parallel::each(chunks, |(number, ((all, states), solver))| {
        let mut journal = Journal::default();
        for (index, ((body, state), solver)) in (number * CHUNK..).zip(all.iter_mut().zip(states).zip(solver)) {
            let it = &region.members[body.member as usize];
            let stop = if shares[index] < 1.0 { now + (end - now) * shares[index] } else { end };
            if index < awake && has_stress {
                journal.tally.virial += Trajectory::flux_in_flight(state.velocity, it.acceleration, stop - now)
                    * it.properties.inertia.mass();
            }
            if index < awake && it.load == Wrench::default() {
                journal::fly(state, &it.properties.inertia, gravity, stop - now, &mut journal.tally.supplied);
            } else if index < awake {
                let mut time = now;
                while time < stop {
                    let piece = MovingBody::forced(it.properties, [time, stop], *state, it.pull()).trajectory;
                    journal.follow(&piece, &it.properties.inertia, piece.end(), gravity, it.load);
                    (*state, time) = (piece.at(piece.end()), piece.end());
                }
            }
            if index < awake || it.is_driven {
                body.place(region, state, end);
                *solver = body.for_solver(solver.index, state);
            }
        }
        journal
    });
    journals.into_iter().for_each(|mut journal| region.journal.append(&mut journal));
    bodies.repeat_own(region, |it| &mut it.all);
    bodies.repeat_own(region, |it| &mut it.solver);
}

/// Has a body go `share` as far in the same time, along the same curve.
#[inline]
fn slow(body: &mut MovingBody, span: [f64; 2], share: f64) {
    if share == 1.0 {
        return;
    }
    let (state, pull) = (body.trajectory.initial(), body.trajectory.acceleration_and_torque(span[0]));
    let state = State { velocity: state.velocity * share, angular_momentum: state.angular_momentum * share, ..*state };
    *body = MovingBody::forced(body.properties, span, state, pull.map(|it| it * (share * share)));
}

/// When two bodies first overlap by `depth` within `span`.
fn first_breach(pair: &mut [MovingBody; 2], [mut time, end]: [f64; 2], depth: f64) -> Option<f64> {
    while time < end {
        pair.iter_mut().for_each(|body| go_on(body, [time, end]));
        let (bodies, until) = (pair.each_ref(), end.min(pair[0].trajectory.end()).min(pair[1].trajectory.end()));
        let encounter = Encounter {
            properties: bodies.map(|it| it.properties),
            motions: [&bodies[0].at(time), &bodies[1].at(time)],
        };
        let mut first = None;
        couples_ahead(&encounter, 0.0, until - time, &bodies.map(Moving::limits), |pieces| {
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
