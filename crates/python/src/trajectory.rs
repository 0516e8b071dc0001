//! A run, recorded into arrays.

use std::collections::HashMap;

use carom::sweep::{JOINT_COLUMNS, STATE_COLUMNS, joint_state, state};
use carom::{BodyId, Event, Gauge, JointId, Measures, World};
use numpy::{PyArray1, PyArrayMethods};
use pyo3::prelude::*;

use crate::convert::{Object, call};
use crate::error::Result;
use crate::results::{self, EventFields, ledger, name_of};
use crate::table::{Numbers, Table};

/// The time, then the ledger, then the linear and the angular momentum.
const TOTALS: usize = 17;
/// The time, the point, the normal, the approach speed, the impulse, its moment and the energy loss.
const IMPACT: usize = 15;

#[derive(Clone, Copy, PartialEq, Eq, Hash)]
enum Party {
    Body(BodyId),
    Joint(JointId),
    Nobody,
}

/// Every impact of a run.
#[derive(Default)]
struct Impacts {
    numbers: Numbers,
    /// For each impact, the places in `names` of its two bodies and its joint.
    parties: Vec<[u32; 3]>,
    names: Vec<Option<String>>,
    places: HashMap<Party, u32>,
}

impl Impacts {
    fn push(&mut self, world: &World, it: &carom::Impact) -> Result {
        let [point, normal, impulse, moment] =
            [&it.point, &it.normal, &it.impulse, &it.angular_impulse].map(|vector| vector.as_slice());
        self.numbers.push(&[&[it.time], point, normal, &[it.approach_speed], impulse, moment, &[it.energy_loss]])?;
        let first = if it.a == it.b { Party::Nobody } else { Party::Body(it.a) };
        let parties = [first, Party::Body(it.b), it.joint.map_or(Party::Nobody, Party::Joint)];
        self.parties.push(parties.map(|party| {
            *self.places.entry(party).or_insert_with(|| {
                self.names.push(match party {
                    Party::Body(id) => Some(name_of(world, id).to_owned()),
                    Party::Joint(id) => world.name_of_joint(id).map(str::to_owned),
                    Party::Nobody => None,
                });
                self.names.len() as u32 - 1
            })
        }));
        Ok(())
    }

    fn finish<'py>(self, py: Python<'py>) -> Result<Object<'py>> {
        let shape = [self.parties.len(), 3];
        let parties = PyArray1::from_vec(py, self.parties.into_flattened()).reshape(shape)?;
        call(py, "to_impacts", (self.names, parties, self.numbers.into_rows(py, IMPACT)?))
    }
}

/// What to record.
pub(crate) struct Wanted {
    pub(crate) every: u64,
    /// `None` is all that can move.
    pub(crate) bodies: Option<Vec<BodyId>>,
    pub(crate) impacts: bool,
    pub(crate) gauge: Option<Gauge>,
}

impl Wanted {
    fn has_either(&self, a: BodyId, b: BodyId) -> bool {
        self.bodies.as_ref().is_none_or(|chosen| chosen.contains(&a) || chosen.contains(&b))
    }

    /// One that has gone with its body counts, since its bodies can no longer be told.
    fn has_joint(&self, world: &World, id: JointId) -> bool {
        world
            .joint(id)
            .map(|joint| joint.bodies())
            .is_none_or(|(first, last)| self.has_either(first.unwrap_or(last), last))
    }

    fn has_event(&self, world: &World, event: &Event) -> bool {
        match *event {
            Event::Break { joint, .. } => self.has_joint(world, joint),
            Event::Enter { sensor, body, .. } | Event::Leave { sensor, body, .. } => self.has_either(sensor, body),
            _ => false,
        }
    }
}

pub(crate) struct Recorder {
    wanted: Wanted,
    steps: u64,
    totals: Numbers,
    bodies: Table<BodyId, { STATE_COLUMNS.len() }>,
    /// In a periodic box.
    images: Option<Table<BodyId, 3>>,
    joints: Table<JointId, { JOINT_COLUMNS.len() }>,
    measures: Numbers,
    impacts: Impacts,
    events: Vec<EventFields>,
}

impl Recorder {
    /// Takes the first frame. With the number of `steps` to come, it refuses at once what will not fit.
    pub(crate) fn new(world: &World, wanted: Wanted, steps: Option<u64>) -> Result<Self> {
        let frames = usize::try_from(steps.unwrap_or(0) / wanted.every).unwrap_or(usize::MAX);
        let (bodies, joints) = (Table::new(), Table::new());
        let images = world.periodic().iter().any(Option::is_some).then(Table::new);
        let (steps, totals, measures, impacts, events) = Default::default();
        let mut recorder = Self { wanted, steps, totals, bodies, images, joints, measures, impacts, events };
        recorder.frame(world)?;
        recorder.totals.reserve(frames.saturating_mul(TOTALS))?;
        recorder.bodies.reserve(frames)?;
        recorder.joints.reserve(frames)?;
        Ok(recorder)
    }

    pub(crate) fn step(&mut self, world: &mut World) -> Result {
        let (stepped, wanted) = (world.step(), &self.wanted);
        for impact in world.impacts().iter().filter(|it| wanted.impacts && wanted.has_either(it.a, it.b)) {
            self.impacts.push(world, impact)?;
        }
        let events = world.events().iter().filter(|event| wanted.has_event(world, event));
        self.events.extend(events.filter_map(|event| results::event_fields(world, event)));
        stepped?;
        self.steps += 1;
        if self.steps.is_multiple_of(self.wanted.every) { self.frame(world) } else { Ok(()) }
    }

    fn frame(&mut self, world: &World) -> Result {
        let ids = self.wanted.bodies.as_deref().unwrap_or_else(|| world.moving_bodies());
        let bodies = || ids.iter().filter_map(|&id| world.body(id));
        self.bodies.push(bodies().map(|body| (body.id(), body.name(), state(&body))))?;
        if let Some(images) = &mut self.images {
            images.push(bodies().map(|body| (body.id(), body.name(), body.image().map(f64::from))))?;
        }
        let joints = world.joints().filter(|joint| self.wanted.has_joint(world, joint.id()));
        self.joints.push(joints.map(|joint| (joint.id(), joint.name(), joint_state(&joint))))?;
        if let Some(gauge) = &mut self.wanted.gauge {
            self.measures.push(&[&results::measures(&gauge.read(world))])?;
        }
        let momentum = world.momentum();
        let [linear, angular] = [&momentum.linear, &momentum.angular].map(|vector| vector.as_slice());
        self.totals.push(&[&[world.time()], &ledger(&world.energy()), linear, angular])
    }

    pub(crate) fn finish<'py>(self, py: Python<'py>) -> Result<Object<'py>> {
        let (totals, bodies, joints) =
            (self.totals.into_rows(py, TOTALS)?, self.bodies.finish(py)?, self.joints.finish(py)?);
        let images = self.images.map(|images| images.finish(py)).transpose()?.map(|(_, array)| array);
        let measures =
            self.wanted.gauge.map(|_| self.measures.into_rows(py, 1 + Measures::COLUMNS.len())).transpose()?;
        let (impacts, events) = (self.impacts.finish(py)?, results::events(py, self.events)?);
        call(py, "to_trajectory", (totals, bodies, images, joints, measures, impacts, events))
    }
}
