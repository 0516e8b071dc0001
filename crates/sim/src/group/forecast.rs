//! One pair's next impact.

use arrayvec::ArrayVec;
use carom_geom::toi::{Couple, Moving, STILL, Search, time_of_impact, time_to_close, time_to_meet};
use carom_geom::{Carrier, Frame, Shape, Vec3};

use super::trail::Trail;
use super::{Member, Pair, Role};
use crate::clearance::{Clearance, triangle_of};
use crate::outline::Outline;
use crate::touch::Meeting;

#[derive(Clone, Copy, Default)]
pub(super) struct Forecast {
    pub time: Option<f64>,
    pub samples: usize,
}

/// A pair's next impact before either path ends.
pub(super) fn forecast(pair: &Pair, members: &[Member], now: f64, length: f64) -> Forecast {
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
    let (outlines, tolerance) = ([Outline::new(&a.flight), Outline::new(&b.flight)], pair.tolerance);
    let (bodies, mut forecast) = (outlines.each_ref(), Forecast::default());
    let is_lasting = |pieces: [u32; 2]| pair.holds.iter().any(|hold| hold.pieces == pieces);
    let mut look = |pieces: [u32; 2], clear_until: f64| {
        let (lasting, span) = (is_lasting(pieces), [clear_until, forecast.time.unwrap_or(end)]);
        if span[0] <= span[1] {
            let search = Search { span, touch: tolerance.touch, slop: tolerance.slop, lasting, seams: &seams };
            let found = time_of_impact(&Couple { bodies, pieces }, &search);
            forecast = Forecast { time: found.toi.time().or(forecast.time), samples: forecast.samples + found.samples };
        }
    };
    if bodies.iter().all(|body| body.shape().is_convex()) {
        look([0, 0], now);
        return forecast;
    }
    let meeting = Meeting { forms: [a.flight.form, b.flight.form], moments: [&bodies[0].at(now), &bodies[1].at(now)] };
    let (limits, horizon) = (bodies.map(Moving::limits), end - now);
    let Some(side) = meeting.terrain().filter(|side| bodies[1 - side].shape().is_convex()) else {
        let mut clearance = Clearance::new(&meeting, tolerance.slop, horizon, &limits);
        meeting.couples_ahead(tolerance.slop, horizon, &limits, |pieces| {
            if !clearance.as_mut().is_some_and(|it| it.stays_off(pieces)) {
                look(pieces, now);
            }
        });
        return forecast;
    };
    let ground = bodies[side].shape();
    let mut trail = Trail::new([now, end], tolerance);
    meeting.couples_ahead(tolerance.slop, horizon, &limits, |pieces| {
        trail.lay(bodies[1 - side], &[a, b][1 - side].seams, &meeting.moments[side].frame);
        let placed = || ground.piece(pieces[side], &Frame::IDENTITY);
        let doubt =
            triangle_of(ground, pieces[side]).filter(|corners| !trail.passes_over(corners)).and_then(|corners| {
                if is_lasting(pieces) {
                    (!trail.rests_on(&placed())).then_some(now)
                } else {
                    trail.first_doubt(corners, placed)
                }
            });
        if let Some(time) = doubt {
            look(pieces, time);
        }
    });
    forecast
}
