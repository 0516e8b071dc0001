//! Predicting each pair's next impact, and the queue of events.

use std::cmp::Reverse;
use std::collections::BinaryHeap;

use arrayvec::ArrayVec;
use carom_geom::toi::{Couple, Moving, Search, time_of_impact, time_to_close, time_to_meet};
use carom_geom::{Carrier, Shape, Vec3};

use super::{Group, Member, Pair, Role, budget};
use crate::step::parallel;

/// As in the search: a gap that opens at less than this share of the bodies' speeds is not opening.
const STILL: f64 = 1e-12;

#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub(super) enum Event {
    /// This pair may touch.
    Hit(u32),
    /// This member's path ends.
    Expiry(u32),
}

/// Times as bits, which sort as the times do since none is negative; the event; and the version it was made for.
pub(super) type Queue = BinaryHeap<Reverse<(u64, Event, u32)>>;

impl Group<'_> {
    /// The earliest event that is not stale.
    pub(super) fn next_event(&mut self) -> Option<(f64, Event)> {
        loop {
            let Reverse((time, event, version)) = self.queue.pop()?;
            let current = match event {
                Event::Hit(pair) => self.pairs[pair as usize].version,
                Event::Expiry(member) => self.members[member as usize].version,
            };
            if version == current {
                return Some((f64::from_bits(time), event));
            }
        }
    }

    pub(super) fn schedule_expiry(&mut self, member: u32) {
        let it = &self.members[member as usize];
        if it.flight.path.end < self.setting.length {
            self.queue.push(Reverse((it.flight.path.end.to_bits(), Event::Expiry(member), it.version)));
        }
    }

    /// Predicts for every pair that no review has.
    pub(super) fn predict_untouched(&mut self) {
        if self.pairs.len() <= parallel::MEDIUM {
            for pair in 0..self.pairs.len() as u32 {
                if self.pairs[pair as usize].version == 0 {
                    self.schedule(pair, self.forecast(pair));
                }
            }
            return;
        }
        let (pairs, members, now, length) = (&self.pairs, &self.members, self.now, self.setting.length);
        let forecasts = parallel::gather(pairs.len(), parallel::MEDIUM, |index, forecasts| {
            forecasts.extend(
                (pairs[index].version == 0).then(|| (index as u32, forecast(&pairs[index], members, now, length))),
            );
        });
        forecasts.into_iter().for_each(|(pair, forecast)| self.schedule(pair, forecast));
    }

    /// Renews the events of the cluster's members, whose paths have changed.
    pub(super) fn predict_cluster(&mut self) {
        for slot in 0..self.cluster.members.len() {
            let member = self.cluster.members[slot];
            let flight = &self.members[member as usize].flight;
            self.reach_for(member, &flight.sweep(flight.path.end));
            self.schedule_expiry(member);
        }
        self.cluster.pass += 1;
        for slot in 0..self.cluster.members.len() {
            self.for_pairs_of(self.cluster.members[slot], |group, pair, _| {
                if std::mem::replace(&mut group.pairs[pair as usize].seen, group.cluster.pass) != group.cluster.pass {
                    group.schedule(pair, group.forecast(pair));
                }
            });
        }
    }

    fn forecast(&self, pair: u32) -> Forecast {
        forecast(&self.pairs[pair as usize], &self.members, self.now, self.setting.length)
    }

    fn schedule(&mut self, index: u32, Forecast { time, samples }: Forecast) {
        let pair = &mut self.pairs[index as usize];
        pair.version += 1;
        self.budget
            .spend(1 + samples * budget::SAMPLE, if pair.holds.is_empty() { 1 } else { self.cluster.members.len() });
        if let Some(time) = time.filter(|&time| time < self.setting.length) {
            self.queue.push(Reverse(((time + 0.0).to_bits(), Event::Hit(index), pair.version)));
        }
    }
}

#[derive(Clone, Copy, Default)]
struct Forecast {
    time: Option<f64>,
    samples: usize,
}

/// A pair's next impact before either path ends.
fn forecast(pair: &Pair, members: &[Member], now: f64, length: f64) -> Forecast {
    let [a, b] = pair.members.map(|member| &members[member as usize]);
    let end = a.flight.path.end.min(b.flight.path.end).min(length);
    let idle = |it: &Member| it.role != Role::Awake && it.flight.is_still();
    if end <= now || (idle(a) && idle(b)) {
        return Forecast::default();
    }
    if let Some(delay) = closed_form(pair, [a, b], now) {
        return Forecast { time: delay.map(|delay| now + delay).filter(|&time| time <= end), samples: 0 };
    }
    if bounding_balls_miss(pair, [a, b], now, end - now) {
        return Forecast::default();
    }
    search(pair, [a, b], [now, end])
}

/// The delay until the impact, if any, for the pairs that have a formula: spheres that fall alike, and a sphere and
/// a plane that does not turn.
#[inline]
fn closed_form(pair: &Pair, [a, b]: [&Member; 2], now: f64) -> Option<Option<f64>> {
    let (ball, other) = if a.flight.form.round { (&a.flight, &b.flight) } else { (&b.flight, &a.flight) };
    let steady = ball.form.round && ball.path.wave().is_none() && other.path.wave().is_none();
    let spheres = other.form.round && ball.path.acceleration == other.path.acceleration && pair.holds.is_empty();
    let plane = matches!(other.form.shape, Shape::Plane { .. }) && other.path.state.spin == Vec3::zeros();
    if !steady || !(spheres || plane) {
        return None;
    }
    let ((centre, velocity), (other_centre, other_velocity)) = (ball.centre_at(now), other.centre_at(now));
    let (offset, relative) = (centre - other_centre, velocity - other_velocity);
    let still = STILL * (velocity.amax() + other_velocity.amax());
    if spheres {
        let distance = ball.form.radius + other.form.radius;
        let touching = offset.norm_squared() <= (distance + pair.tolerance.touch).powi(2);
        return Some(if touching {
            (offset.dot(&relative) <= still * distance).then_some(0.0)
        } else {
            time_to_meet(offset, relative, distance)
        });
    }
    if !pair.holds.is_empty() {
        // The held force was solved for this very parabola.
        return Some(None);
    }
    let (_, normal) = other.form.shape.piece(0, &other.at(now).frame).half_space()?;
    let (gap, rate) = (offset.dot(&normal) - ball.form.radius, relative.dot(&normal));
    let resting = gap <= pair.tolerance.touch && rate <= still;
    Some(if resting { Some(0.0) } else { time_to_close(gap, rate, ball.path.acceleration.dot(&normal)) })
}

#[inline]
fn bounding_balls_miss(pair: &Pair, [a, b]: [&Member; 2], now: f64, horizon: f64) -> bool {
    let (limits_a, limits_b) = (a.flight.limits(), b.flight.limits());
    let swerve = (limits_b.acceleration - limits_a.acceleration).norm() + limits_a.shake + limits_b.shake;
    let distance = a.flight.form.radius + b.flight.form.radius + pair.tolerance.slop + swerve * horizon * horizon / 2.0;
    let ((centre_a, velocity_a), (centre_b, velocity_b)) = (a.flight.centre_at(now), b.flight.centre_at(now));
    (centre_b - centre_a).norm_squared() > distance * distance
        && time_to_meet(centre_b - centre_a, velocity_b - velocity_a, distance).is_none_or(|delay| delay > horizon)
}

fn search(pair: &Pair, [a, b]: [&Member; 2], [now, end]: [f64; 2]) -> Forecast {
    let mut seams = ArrayVec::<_, 8>::new();
    seams.extend(b.seams.iter().map(|&normal| (normal, Carrier::A)));
    seams.extend(a.seams.iter().map(|&normal| (-normal, Carrier::B)));
    let (flights, tolerance, mut forecast) = ([&a.flight, &b.flight], pair.tolerance, Forecast::default());
    let mut look = |pieces: [u32; 2]| {
        let lasting = pair.holds.iter().any(|hold| hold.pieces == pieces);
        let span = [now, forecast.time.unwrap_or(end)];
        let search = Search { span, touch: tolerance.touch, slop: tolerance.slop, lasting, seams: &seams };
        let found = time_of_impact(&Couple { bodies: flights, pieces }, &search);
        forecast = Forecast { time: found.toi.time().or(forecast.time), samples: forecast.samples + found.samples };
    };
    if flights.iter().all(|flight| flight.form.shape.is_convex()) {
        look([0, 0]);
    } else {
        let meeting = crate::touch::Meeting { forms: flights.map(|it| it.form), moments: flights.map(|it| it.at(now)) };
        let limits = flights.map(Moving::limits);
        meeting.couples_ahead(tolerance.slop, end - now, &limits, |pieces| {
            if !meeting.stays_off_triangle(pieces, tolerance.slop, end - now, &limits) {
                look(pieces);
            }
        });
    }
    forecast
}
