//! A whole world as plain data.

use std::collections::BTreeMap;
use std::sync::Arc;

use carom_dynamics::{Material, State, Wrench};
use carom_geom::{Mat3, Shape, Vec3};
use serde::{Deserialize, Serialize};

use crate::form::{Form, shared_data};
use crate::ledger::Tally;
use crate::script::Scripted;
use crate::store::{Clock, Hold, Mode, Rules};
use crate::swarm::Backoff;
use crate::world::Opening;
use crate::{Body, InputError, Motion, World, limits};

const VERSION: u32 = 1;
/// A run may carry a body far past where one may be added. These bounds only keep products finite.
const FAR: f64 = 1e60;

/// Everything that a [`World`] needs to go on, bit for bit. Its serialised form is versioned, and later releases
/// read it. In JSON, that needs serde_json's `float_roundtrip` feature.
#[derive(Clone, Debug, Serialize, Deserialize)]
#[serde(deny_unknown_fields)]
pub struct Snapshot {
    version: u32,
    gravity: Vec3,
    clock: Clock,
    pairs: Rules,
    opening: Option<Opening>,
    tally: Tally,
    newcomers: bool,
    #[serde(default)]
    backoff: Backoff,
    shapes: Vec<Shape>,
    forms: Vec<SavedForm>,
    bodies: Vec<SavedBody>,
}

#[derive(Clone, Debug, Serialize, Deserialize)]
#[serde(deny_unknown_fields)]
struct SavedForm {
    shape: usize,
    motion: Motion,
    /// Mass, centre of mass and inertia tensor.
    mass: Option<(f64, Vec3, Mat3)>,
    material: Material,
    part_materials: Vec<Material>,
    script: Option<Box<Scripted>>,
}

#[derive(Clone, Debug, Serialize, Deserialize)]
#[serde(deny_unknown_fields)]
struct SavedBody {
    name: Arc<str>,
    form: usize,
    mode: Mode,
    state: State,
    crowded: u8,
    holds: Vec<(u32, Hold)>,
    load: Option<Box<Wrench>>,
}

impl World {
    /// Captures the world, with its ledger.
    pub fn snapshot(&self) -> Snapshot {
        let store = &self.store;
        let (mut shapes, mut forms) = (Vec::new(), Vec::new());
        let (mut shape_numbers, mut form_numbers) = (BTreeMap::new(), BTreeMap::new());
        let mut number_of = |form: &Arc<Form>| {
            let address = Arc::as_ptr(form).addr();
            *form_numbers.entry(address).or_insert_with(|| {
                let shape = *shape_numbers.entry(shared_data(&form.shape).ok_or(address)).or_insert_with(|| {
                    shapes.push(form.shape.clone());
                    shapes.len() - 1
                });
                forms.push(SavedForm::new(form, shape));
                forms.len() - 1
            })
        };
        let bodies = (0..store.len()).map(|body| SavedBody {
            name: store.names[body].clone(),
            form: number_of(&store.forms[body]),
            mode: store.modes[body],
            state: store.states[body],
            crowded: store.crowded[body],
            holds: store.holds[body].clone(),
            load: store.loads.get(&(body as u32)).copied().map(Box::new),
        });
        let bodies = bodies.collect();
        let Self { opening, tally, newcomers, .. } = *self;
        let (gravity, clock, pairs, backoff) = (store.gravity, store.clock, store.rules.clone(), store.backoff);
        Snapshot { version: VERSION, gravity, clock, pairs, opening, tally, newcomers, backoff, shapes, forms, bodies }
    }

    /// The world that a snapshot captured, with checks and tracing off. Handles to its bodies still hold.
    ///
    /// # Errors
    /// If the snapshot is from a later release, or is damaged.
    pub fn restore(snapshot: Snapshot) -> Result<Self, InputError> {
        let Snapshot { version, gravity, clock, pairs, opening, tally, newcomers, backoff, shapes, forms, bodies } =
            snapshot;
        if version != VERSION {
            return Err(InputError::at(
                "version",
                format_args!("of the saved state is {version}; this release reads {VERSION}"),
            ));
        }
        let counts_are_sane = [clock.steps, tally.impacts, tally.fallbacks].iter().all(|&count| count < 1 << 62);
        require(counts_are_sane && clock.epoch.0 <= clock.steps, "its counts are impossible")?;
        require(
            (0.0..FAR).contains(&clock.epoch.1) && (0.0..clock.dt).contains(&clock.into_step),
            "its time is impossible",
        )?;
        let mut world = Self { opening, tally, newcomers, ..Self::empty(gravity, clock, pairs)? };
        world.store.backoff = backoff;
        let forms = forms.into_iter().map(|form| form.restore(&shapes)).collect::<Result<Vec<_>, _>>()?;
        let modes: Vec<Mode> = bodies.iter().map(|body| body.mode).collect();
        for (index, body) in bodies.into_iter().enumerate() {
            let form = forms.get(body.form).ok_or_else(|| damaged("a body has no form"))?;
            body.check(index, form, &modes)?;
            world.insert(body.name, form.clone(), body.state, body.mode)?;
            (world.store.crowded[index], world.store.holds[index]) = (body.crowded, body.holds);
            world.store.loads.extend(body.load.map(|load| (index as u32, *load)));
        }
        Ok(world)
    }
}

fn damaged(how: &str) -> InputError {
    InputError::new(format!("the saved state is damaged: {how}"))
}

fn require(condition: bool, otherwise: &str) -> Result<(), InputError> {
    if condition { Ok(()) } else { Err(damaged(otherwise)) }
}

impl SavedForm {
    fn new(form: &Form, shape: usize) -> Self {
        Self {
            shape,
            motion: form.motion,
            mass: form.is_dynamic().then(|| (form.inertia.mass(), form.centre, *form.inertia.tensor())),
            material: form.material.clone(),
            part_materials: form.part_materials.clone(),
            script: form.script.clone(),
        }
    }

    fn restore(self, shapes: &[Shape]) -> Result<Arc<Form>, InputError> {
        let shape = shapes.get(self.shape).ok_or_else(|| damaged("a body has no shape"))?;
        let mut body =
            Body::new(shape.clone()).motion(self.motion).material(self.material).part_materials(self.part_materials);
        if let Some((mass, centre, tensor)) = self.mass {
            body = body.mass(mass).center_of_mass(centre).inertia(tensor);
        }
        if let Some(scripted) = self.script {
            limits::vector("position", scripted.position, limits::DISTANCE)?;
            limits::orientation(&scripted.orientation)?;
            body = body.position(scripted.position).orientation(scripted.orientation).script(scripted.script);
        }
        Form::new(body).map(Arc::new)
    }
}

impl SavedBody {
    fn check(&self, index: usize, form: &Form, modes: &[Mode]) -> Result<(), InputError> {
        let (state, dynamic, zero) = (&self.state, self.mode.is_dynamic(), Vec3::zeros());
        let fits = self.mode == Mode::Removed
            || if dynamic { form.is_dynamic() } else { self.mode == Mode::first(form.motion) };
        let still = state.velocity == zero && state.spin == zero;
        require(fits && (still || !matches!(self.mode, Mode::Static | Mode::Asleep)), "a body's mode does not fit it")?;
        require(dynamic || (self.holds.is_empty() && self.load.is_none()), "a body that is not dynamic bears forces")?;
        limits::orientation(&state.orientation)?;
        let finite = |vectors: &[Vec3]| vectors.iter().flatten().all(|number| number.abs() < FAR);
        let load = self.load.as_deref().copied().unwrap_or_default();
        require(
            finite(&[state.centre, state.velocity, state.spin, load.linear, load.angular]),
            "a number is out of range",
        )?;
        let sound = |(other, hold): &(u32, Hold)| {
            let other = *other as usize;
            other != index
                && modes.get(other).is_some_and(|&mode| mode != Mode::Removed)
                && (hold.normal.norm() - 1.0).abs() < 1e-6
                && finite(&[hold.point, hold.force.linear, hold.force.angular, Vec3::repeat(hold.gap)])
        };
        require(self.holds.iter().all(sound) && self.holds.is_sorted_by_key(|hold| hold.0), "a contact is impossible")
    }
}
