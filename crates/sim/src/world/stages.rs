//! Changes to the materials and scripts of a running world, as between the stages of an experiment.

use std::collections::HashMap;
use std::sync::Arc;

use carom_dynamics::{Material, PairRule};
use carom_geom::{Quat, Vec3};

use super::check_pace;
use crate::bodies::{Mode, PairRules, Properties, Scripted, turn_between};
use crate::{BodyId, BodyRef, InputError, Motion, Script, Stream, World, limits};

/// A script may begin this far from its body, in radians or as a share of the lengths in play.
const JUMP: f64 = 1e-9;

/// Whose materials [`World::materials`] lists, or [`World::change_materials`] asks about.
#[derive(Clone, Copy, Debug)]
pub enum Owner<'a> {
    /// A body of the world.
    Body(BodyRef<'a>),
    /// The later copies of the stream at this place in [`World::streams`].
    Stream(usize),
}

impl World {
    /// The materials that each body or stream touches with: those of its parts if they have any, or else its own.
    pub fn materials(&self) -> impl Iterator<Item = (Owner<'_>, &[Material])> {
        let bodies = self.bodies().map(|body| {
            let properties = &self.store.properties[body.index];
            (Owner::Body(body), &properties.material, &properties.part_materials)
        });
        let copies = self.streams.iter().map(|it| &it.generator.body).enumerate();
        let all = bodies.chain(copies.map(|(number, it)| (Owner::Stream(number), &it.material, &it.part_materials)));
        all.map(|(owner, own, parts)| (owner, if parts.is_empty() { std::slice::from_ref(own) } else { parts }))
    }

    /// Lets `change` edit the materials of every body and stream: its own first, and then those of its parts, if they
    /// have any. Masses stay as they are. If anything changes, every body wakes.
    ///
    /// # Errors
    /// If a value is out of range. Nothing has then changed.
    pub fn change_materials(&mut self, mut change: impl FnMut(Owner, &mut [Material])) -> Result<(), InputError> {
        let mut edit = |owner: Owner, own: &Material, parts: &[Material]| {
            let mut all: Vec<_> = [own].into_iter().chain(parts).cloned().collect();
            change(owner, &mut all);
            all.iter().try_for_each(limits::material)?;
            let (material, part_materials) = (all.remove(0), all);
            Ok::<_, InputError>(Some((material, part_materials)).filter(|it| (&it.0, &it.1[..]) != (own, parts)))
        };
        // Bodies that shared their properties go on doing so.
        let (mut changed, mut latest) = (Vec::new(), HashMap::<usize, Arc<Properties>>::new());
        for body in self.bodies() {
            let old = &self.store.properties[body.index];
            let Some((material, part_materials)) = edit(Owner::Body(body), &old.material, &old.part_materials)? else {
                continue;
            };
            let (new, address) = (Properties { material, part_materials, ..(**old).clone() }, Arc::as_ptr(old).addr());
            let known = latest.get(&address).filter(|known| known.is_like(&new)).cloned();
            let new = known.unwrap_or_else(|| Arc::new(new));
            latest.insert(address, new.clone());
            changed.push((body.index, new));
        }
        let mut streams = self.streams.clone();
        for (number, Stream { generator, .. }) in streams.iter_mut().enumerate() {
            let body = &mut generator.body;
            if let Some(new) = edit(Owner::Stream(number), &body.material, &body.part_materials)? {
                (body.material, body.part_materials) = new;
            }
        }
        self.streams = streams;
        if !changed.is_empty() {
            self.wake_all();
        }
        for (body, new) in changed {
            self.store.has_traits |= new.has_traits();
            self.store.properties[body] = new;
        }
        Ok(())
    }

    /// Replaces all that [`WorldBuilder::pair`](crate::WorldBuilder::pair) set. If that is a change, every body wakes.
    ///
    /// # Errors
    /// If a value is out of range.
    pub fn set_pairs<'a>(
        &mut self,
        pairs: impl IntoIterator<Item = ([&'a str; 2], PairRule)>,
    ) -> Result<(), InputError> {
        let mut rules = PairRules::default();
        for (names, rule) in pairs {
            limits::rule(&rule)?;
            rules.insert(names, rule);
        }
        if rules.0 != self.store.pair_rules.0 {
            self.store.pair_rules = rules;
            self.wake_all();
        }
        Ok(())
    }

    /// Has a script move a static or kinematic body from here on. A sinusoid shakes about the pose that is given here.
    ///
    /// # Errors
    /// If the body is dynamic, a value is out of range, or the script does not have the body now where it is.
    pub fn set_script(
        &mut self,
        id: BodyId,
        script: Script,
        position: impl Into<Vec3>,
        orientation: Quat,
    ) -> Result<(), InputError> {
        let (index, position) = (self.index_of(id)?, position.into());
        let (old, now, name) = (&self.store.properties[index], self.store.states[index], &self.store.names[index]);
        if old.is_dynamic() {
            return Err(InputError::at("script", format_args!("cannot move {name:?}, which is dynamic")));
        }
        limits::vector("position", position, limits::DISTANCE)?;
        limits::orientation(&orientation)?;
        let scripted = Scripted::new(script, position, orientation)?;
        let state = scripted.stretch(&self.store.clock).state;
        let (jump, turn) =
            ((state.centre - now.centre).norm(), turn_between(&now.orientation, &state.orientation).norm());
        let lengths = now.centre.norm() + (state.velocity.norm() + now.velocity.norm()) * self.time();
        if jump > JUMP * lengths || turn > JUMP {
            let problem = format!(
                "must have {name:?} where it is at {} s, but is {jump:.3e} m and {turn:.3e} rad from there",
                self.time()
            );
            return Err(InputError::at("script", problem));
        }
        let new = Properties { motion: Motion::Kinematic, script: Some(Box::new(scripted)), ..(**old).clone() };
        check_pace(&new, self.dt())?;
        self.wake_all();
        let store = &mut self.store;
        (store.properties[index], store.states[index], store.modes[index]) = (Arc::new(new), state, Mode::Kinematic);
        if let Err(place) = store.kinematic.binary_search(&id.index) {
            store.kinematic.insert(place, id.index);
        }
        store.destinations.remove(&id.index);
        self.workspace.forget_bodies();
        Ok(())
    }

    pub(super) fn wake_all(&mut self) {
        for body in 0..self.store.len() as u32 {
            if self.store.modes[body as usize] == Mode::Asleep {
                self.wake(body);
            }
        }
        self.paces.iter_mut().for_each(|pace| pace.ignored = None);
        (self.workspace.gas, self.views) = Default::default();
    }
}
