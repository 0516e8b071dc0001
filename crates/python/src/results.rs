//! What a world reports, as the classes of `carom._results`.

use carom::{BodyId, BodyRef, Energy, Event, Gauge, Measures, World};
use pyo3::prelude::*;

use crate::convert::{Object, array3, call, numbers};
use crate::error::Result;

/// A body that is known to be there.
pub(crate) fn body_of(world: &World, id: BodyId) -> BodyRef<'_> {
    world.body(id).expect("the body has just been looked up")
}

pub(crate) fn name_of(world: &World, id: BodyId) -> &str {
    world.name_of(id).unwrap_or_default()
}

/// In the order of the fields of `Energy`.
pub(crate) fn ledger(energy: &Energy) -> [f64; 10] {
    let Energy { initial, current, kinetic, potential, impact_loss, friction_loss, work_in, numerical, .. } = *energy;
    [
        initial,
        current,
        kinetic,
        potential,
        impact_loss,
        friction_loss,
        work_in,
        numerical,
        energy.excess_loss,
        energy.elastic,
    ]
}

pub(crate) fn energy<'py>(py: Python<'py>, world: &World) -> Result<Object<'py>> {
    call(py, "Energy", pyo3::types::PyTuple::new(py, ledger(&world.energy()))?)
}

pub(crate) fn momentum<'py>(py: Python<'py>, world: &World) -> Result<Object<'py>> {
    let momentum = world.momentum();
    call(py, "Momentum", (array3(py, momentum.linear), array3(py, momentum.angular)))
}

pub(crate) fn impacts<'py>(py: Python<'py>, world: &World) -> Result<Vec<Object<'py>>> {
    let each = world.impacts().iter().map(|it| {
        let (a, b) = ((it.a != it.b).then(|| name_of(world, it.a)), name_of(world, it.b));
        let joint = it.joint.and_then(|id| world.name_of_joint(id));
        let [point, normal, impulse, moment] =
            [it.point, it.normal, it.impulse, it.angular_impulse].map(|vector| array3(py, vector));
        call(py, "Impact", (it.time, a, b, point, normal, it.approach_speed, impulse, moment, it.energy_loss, joint))
    });
    each.collect()
}

/// The fields of an `Event`: the time, the kind, and the names of the joint, the sensor and the body.
pub(crate) type EventFields = (f64, &'static str, Option<String>, Option<String>, Option<String>);

pub(crate) fn event_fields(world: &World, event: &Event) -> Option<EventFields> {
    let name = |id| world.name_of(id).map(str::to_owned);
    match *event {
        Event::Break { time, joint, .. } => {
            Some((time, "break", world.name_of_joint(joint).map(str::to_owned), None, None))
        }
        Event::Enter { time, sensor, body, .. } => Some((time, "enter", None, name(sensor), name(body))),
        Event::Leave { time, sensor, body, .. } => Some((time, "leave", None, name(sensor), name(body))),
        _ => None,
    }
}

pub(crate) fn events<'py>(py: Python<'py>, all: impl IntoIterator<Item = EventFields>) -> Result<Vec<Object<'py>>> {
    all.into_iter().map(|fields| call(py, "Event", fields)).collect()
}

/// `region` is two corners.
pub(crate) fn gauge(world: &World, region: Option<&Object>) -> Result<Gauge> {
    let Some(region) = region else { return Ok(Gauge::default()) };
    let corners = numbers("region", region, &[2, 3])?;
    let [min, max] = [0, 3].map(|first| carom::Vec3::from_row_slice(&corners[first..first + 3]));
    Ok(Gauge::within(world, min, max)?)
}

/// In the order of the fields of `Measures`, with NaN for what does not apply.
pub(crate) fn measures(measures: &Measures) -> [f64; 1 + Measures::COLUMNS.len()] {
    let numbers = measures.numbers();
    std::array::from_fn(|at| if at == 0 { measures.bodies as f64 } else { numbers[at - 1].unwrap_or(f64::NAN) })
}

pub(crate) fn contact_forces<'py>(py: Python<'py>, world: &World) -> Result<Vec<Object<'py>>> {
    let each = world.contact_forces().into_iter().map(|it| {
        let [a, b] = [it.a, it.b].map(|id| name_of(world, id));
        let [point, normal, force, torque] = [it.point, it.normal, it.force, it.torque].map(|it| array3(py, it));
        call(py, "ContactForce", (a, b, point, normal, force, torque))
    });
    each.collect()
}

/// By the name of the body.
pub(crate) fn reactions<'py>(py: Python<'py>, world: &World) -> Result<Bound<'py, pyo3::types::PyDict>> {
    let all = pyo3::types::PyDict::new(py);
    for it in world.reactions() {
        let reaction = call(py, "Reaction", (array3(py, it.impulse), array3(py, it.angular_impulse)))?;
        all.set_item(name_of(world, it.body), reaction)?;
    }
    Ok(all)
}
