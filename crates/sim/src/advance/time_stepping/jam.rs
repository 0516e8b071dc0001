//! Telling that kinematic bodies or belts leave the bodies no way to go.
//!
//! A kick then has no answer. Its impulses grow for as long as it is solved, and do far more work than the bodies take
//! up.

use super::bodies::{Bodies, Body};
use super::contacts::{Candidate, Contacts};
use super::correct::lowest;
use super::kick::Kick;
use crate::StepError;
use crate::advance::region::Region;
use crate::tuning::{JAM_RESIDUAL, JAM_WORK};

/// The work of the latest kicks that have looked like a jam, without a break.
#[derive(Clone, Copy, Default)]
pub(super) struct Jam(f64);

impl Jam {
    /// Takes in the work that something at this speed does in a kick, and returns whether that proves a jam.
    pub(super) fn is_proved(&mut self, bodies: &Bodies, [work, speed]: [f64; 2], residual: f64, kick: &Kick) -> bool {
        let earlier = std::mem::take(&mut self.0);
        if work == 0.0 {
            return false;
        }
        let pushed = speed + (bodies.pull + bodies.shake) * kick.horizon;
        let mass: f64 = bodies.all[..bodies.awake].iter().map(|it| it.properties.inertia.mass()).sum();
        let (work, energy) = (work.abs(), 3.0 * bodies.kinetic_energy() + mass * pushed * pushed);
        if work > energy && residual > JAM_RESIDUAL[0] * speed {
            self.0 = earlier + work;
        }
        // A solve that is far from done needs less proof.
        work.max(self.0) > energy * JAM_WORK[usize::from(residual > JAM_RESIDUAL[1] * speed)]
    }

    /// Fails if the work that is done through the contacts proves a jam.
    pub(super) fn check_contacts(
        &mut self,
        region: &Region,
        bodies: &Bodies,
        contacts: &Contacts,
        [work_in, residual]: [f64; 2],
        kick: &Kick,
    ) -> Result<(), Box<StepError>> {
        let speeds = driven_contacts(bodies, contacts).flat_map(|(pair, it)| {
            let Body { motion, properties, .. } = &bodies.all[pair[0] as usize];
            let belt = properties.belt().unwrap_or_default().norm();
            it.points.iter().map(move |point| motion.velocity_at(point.position).norm() + belt)
        });
        let speed = if work_in == 0.0 { 0.0 } else { speeds.fold(0.0, f64::max) };
        let is_jammed = self.is_proved(bodies, [work_in, speed], residual, kick);
        let pair = is_jammed.then(|| hardest_push(bodies, contacts)).flatten();
        pair.map_or(Ok(()), |pair| Err(crushed(region, bodies, pair, 0.0)))
    }
}

/// Each candidate with points on a moving kinematic body or a belt, after that body and the other.
fn driven_contacts<'c>(
    bodies: &'c Bodies,
    contacts: &'c Contacts<'c>,
) -> impl Iterator<Item = ([u32; 2], &'c Candidate<'c>)> {
    contacts.parts.iter().flat_map(|part| &part.candidates).filter(|it| !it.points.is_empty()).filter_map(|it| {
        let side = it.of(&bodies.all).iter().position(|body| body.is_driven || body.properties.belt().is_some())?;
        Some(([it.bodies[side], it.bodies[1 - side]], it))
    })
}

/// The moving kinematic body or belt that pushes hardest or deepest, and whom.
pub(super) fn hardest_push(bodies: &Bodies, contacts: &Contacts) -> Option<[u32; 2]> {
    let push = |it: &Candidate| (it.points.iter().map(|point| point.load()).sum::<f64>(), -lowest(it));
    let order = |a: &Candidate, b: &Candidate| push(a).0.total_cmp(&push(b).0).then(push(a).1.total_cmp(&push(b).1));
    driven_contacts(bodies, contacts).max_by(|a, b| order(a.1, b.1)).map(|it| it.0)
}

pub(super) fn crushed(region: &Region, bodies: &Bodies, pair: [u32; 2], delay: f64) -> Box<StepError> {
    let [kinematic, body] = pair.map(|index| {
        let member = &region.members[bodies.all[index as usize].member as usize];
        region.slice.store.names[member.body as usize].to_string()
    });
    Box::new(StepError::Crushed { time: region.time() + delay, kinematic, body })
}
