//! When a body first and last touches a sensor.

use carom_geom::toi::{MotionSample, Moving};

use crate::bodies::{MovingBody, Properties, Store, sample};
use crate::narrow_phase::least_gap;
use crate::periodic::Space;
use crate::space::Encounter;
use crate::tolerance::Tolerance;
use crate::tuning::GRAZE;
use crate::{BodyId, Event};
use carom_dynamics::Shifted;

pub(crate) fn removes(sensor: &Properties) -> bool {
    sensor.traits.as_ref().is_some_and(|it| it.removes)
}

pub(crate) fn event(time: f64, pair: [u32; 2], enters: bool) -> Event {
    let [body, sensor] = pair.map(BodyId::unmarked);
    if enters { Event::Enter { time, sensor, body } } else { Event::Leave { time, sensor, body } }
}

/// Negative in an overlap. Beyond the first body's radius it may be less than the truth.
fn gap(space: &Space, properties: [&Properties; 2], [body, sensor]: [MotionSample; 2]) -> f64 {
    let (range, reach) = (properties[0].radius, 2.0 * properties[0].radius + properties[1].radius);
    let gaps = space.images_within(sensor.centre - body.centre, reach).map(|image| {
        let encounter = Encounter { properties, motions: [&body, &sensor.image(space.shift(image))] };
        least_gap(&encounter, range)
    });
    gaps.fold(if space.is_periodic() { range } else { f64::INFINITY }, f64::min)
}

/// Whether a body touches a sensor as they stand.
pub(crate) fn touches_now(store: &Store, pair: [u32; 2]) -> bool {
    let properties = pair.map(|body| &*store.properties[body as usize]);
    let motions = [0, 1].map(|side| sample(properties[side], &store.states[pair[side] as usize]));
    gap(&store.space, properties, motions)
        <= Tolerance::of(&store.accuracy, properties, motions.map(|it| it.centre)).touch
}

/// When, within `span`, a body that is `inside` a sensor leaves it, or one that is not enters.
///
/// It advances by as much as the gap cannot close in, or by a graze, and then halves the stride in which the sign
/// changed.
pub(crate) fn next_crossing(
    space: &Space,
    bodies @ [body, sensor]: [&MovingBody; 2],
    inside: bool,
    [mut time, end]: [f64; 2],
    tolerance: &Tolerance,
) -> Option<f64> {
    let properties = bodies.map(|it| it.properties);
    // The gap must pass zero by a touch, so that a body which lies flush with the sensor does not flicker.
    let room = |time: f64| {
        gap(space, properties, bodies.map(|it| it.at(time))) * if inside { -1.0 } else { 1.0 } + tolerance.touch
    };
    let ([a, b], [first, second]) = (bodies.map(Moving::limits), bodies.map(|it| it.centre_at(time)));
    let swerve = ((a.acceleration - b.acceleration).norm() + a.shake + b.shake) * (end - time);
    let travel = (first.1 - second.1).norm() + swerve;
    let arm =
        sensor.properties.radius.min((first.0 - second.0).norm() + body.properties.radius + travel * (end - time));
    let (speed, mut here) = (travel + a.angular_speed * body.properties.radius + b.angular_speed * arm, room(time));
    let mut before = time;
    while here >= 0.0 {
        if time >= end || here >= speed * (end - time) {
            return None;
        }
        (before, time) = (time, (time + here.max(GRAZE * tolerance.size) / speed).max(time.next_up()).min(end));
        here = room(time);
    }
    while before < before.midpoint(time) && (time - before) * speed > tolerance.touch && before.midpoint(time) < time {
        let middle = before.midpoint(time);
        *(if room(middle) < 0.0 { &mut time } else { &mut before }) = middle;
    }
    Some(time)
}
