//! The log of impacts, of joints that break, and of what sensors notice.

use std::io;

use carom::{Event, Impact, JointId, Vec3, World};
use serde::Serialize;

use super::selection::Selection;
use crate::cli::support::{Output, name_of, write_json};

#[derive(Serialize)]
#[serde(untagged)]
enum Line<'a> {
    Impact {
        time: f64,
        /// `None` is the world, at the end of a joint.
        a: Option<&'a str>,
        b: &'a str,
        point: Vec3,
        normal: Vec3,
        approach_speed: f64,
        impulse: Vec3,
        energy_loss: f64,
        #[serde(flatten)]
        limit: Option<OfLimit<'a>>,
    },
    Break {
        time: f64,
        #[serde(flatten)]
        joint: OfJoint<'a>,
    },
    Sensed {
        time: f64,
        sensor: &'a str,
        body: &'a str,
        kind: &'static str,
    },
}

#[derive(Serialize)]
struct OfJoint<'a> {
    joint: &'a str,
    kind: &'static str,
}

#[derive(Serialize)]
struct OfLimit<'a> {
    angular_impulse: Vec3,
    #[serde(flatten)]
    joint: OfJoint<'a>,
}

/// Writes the lines of the last step, in order of time. An impact comes before what it causes.
pub(super) fn write(out: &mut Output, world: &World, selection: &Selection) -> io::Result<()> {
    let mut events = world.events().iter().peekable();
    let mut put = |line: Option<Line>| line.map_or(Ok(()), |line| write_json(out, &line));
    for impact in world.impacts() {
        while let Some(event) = events.next_if(|event| event.time() < impact.time) {
            put(event_line(event, world, selection))?;
        }
        put(impact_line(impact, world, selection))?;
    }
    events.try_for_each(|event| put(event_line(event, world, selection)))
}

fn of_joint<'a>(world: &'a World, id: JointId, kind: &'static str) -> OfJoint<'a> {
    OfJoint { joint: world.name_of_joint(id).unwrap_or_default(), kind }
}

fn impact_line<'a>(impact: &Impact, world: &'a World, selection: &Selection) -> Option<Line<'a>> {
    let Impact { time, a, b, point, normal, approach_speed, impulse, angular_impulse, energy_loss, .. } = *impact;
    selection.has_either(world, a, b).then(|| {
        let (a, b) = ((a != b).then(|| name_of(world, a)), name_of(world, b));
        let limit = impact.joint.map(|id| OfLimit { angular_impulse, joint: of_joint(world, id, "limit") });
        Line::Impact { time, a, b, point, normal, approach_speed, impulse, energy_loss, limit }
    })
}

fn event_line<'a>(event: &Event, world: &'a World, selection: &Selection) -> Option<Line<'a>> {
    let time = event.time();
    let (sensor, body, kind) = match *event {
        Event::Break { joint, .. } => {
            return selection.has_joint(joint).then(|| Line::Break { time, joint: of_joint(world, joint, "break") });
        }
        Event::Enter { sensor, body, .. } => (sensor, body, "enter"),
        Event::Leave { sensor, body, .. } => (sensor, body, "leave"),
        _ => return None,
    };
    let [sensor_name, name] = [sensor, body].map(|id| name_of(world, id));
    selection.has_either(world, sensor, body).then_some(Line::Sensed { time, sensor: sensor_name, body: name, kind })
}
