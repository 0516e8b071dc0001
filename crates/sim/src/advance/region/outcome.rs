//! What a region hands back to the world.

use carom_dynamics::joint::JointState;
use carom_dynamics::{State, Wrench};
use smallvec::SmallVec;

use super::{Region, Status};
use crate::StepError;
use crate::advance::Pace;
use crate::bodies::Mode;
use crate::broad_phase::SweptBound;
use crate::graph::{Edge, Edges};
use crate::rules::balance::Balance;
use crate::rules::journal::Journal;

/// A dynamic body at the end of the slice.
#[derive(Clone, Debug)]
pub(crate) struct End {
    pub body: u32,
    pub state: State,
    pub mode: Mode,
    pub pace: Pace,
    pub edges: Edges,
}

#[derive(Clone, Debug, Default)]
pub(crate) struct Outcome {
    pub bodies: SmallVec<[End; 1]>,
    /// Bodies that woke or left their swept bounds, each with a bound that held it throughout.
    pub escaped: Vec<(u32, SweptBound)>,
    /// Each joint's place in the graph, its state, and whether it has broken.
    pub joints: Vec<(u32, JointState, bool)>,
    pub journal: Journal,
    /// Unless all was exact.
    pub balance: Option<Balance>,
    pub failure: Option<Box<StepError>>,
}

impl Region<'_> {
    pub(in crate::advance) fn unload(&mut self) -> Outcome {
        let mut bodies: SmallVec<[End; 1]> = SmallVec::with_capacity(self.members.len());
        for member in 0..self.members.len() as u32 {
            let it = &self.members[member as usize];
            let (body, state, pace) = (it.body, it.state, Pace::default());
            let mode = if it.load != Wrench::default() || it.is_never_free() { Mode::Busy } else { Mode::Free };
            let mode = if let (Status::Asleep { since }, true) = (it.status, it.is_owned) {
                self.book_sleep(member, self.slice.length - since);
                Mode::Asleep
            } else {
                mode
            };
            bodies.push(End { body, state, mode, pace, edges: Edges::new() });
        }
        let mut is_touching: SmallVec<[bool; 16]> = SmallVec::from_elem(false, bodies.len());
        // A loose chain that has bounced clear of the ground is about to land again.
        let is_fixed = |&member: &u32| self.members[member as usize].status == Status::Fixed;
        let rattles = self.budget.is_spent()
            && self.is_chain()
            && self.is_falling()
            && self.links.iter().flat_map(|it| &it.members).any(is_fixed);
        for link in self.links.drain(..).filter(|link| !link.points.is_empty()) {
            let [a, b] = link.members.map(|member| member as usize);
            let (keeper, other) = if self.members[a].status == Status::Fixed { (b, a) } else { (a, b) };
            (is_touching[a], is_touching[b]) = (true, true);
            let image = link.image - self.slice.store.crossings([a, b].map(|it| self.members[it].body));
            bodies[keeper].edges.push(Edge {
                other: self.members[other].body,
                image,
                points: link.points.into_owned(),
            });
        }
        let mut members = self.members.iter().zip(is_touching);
        bodies.retain(|end| {
            let Some((it, is_touching)) = members.next().filter(|it| it.0.is_owned) else { return false };
            end.edges.sort_unstable_by_key(|edge| (edge.other, <[i32; 3]>::from(edge.image)));
            if end.mode != Mode::Asleep {
                (end.mode, end.pace) = (
                    if is_touching { Mode::Busy } else { end.mode },
                    self.budget.pace(is_touching || rattles, it.substep, it.ignored),
                );
            }
            true
        });
        let escaped = self.escaped.iter().map(|&member| &self.members[member as usize]).map(|it| (it.body, it.bound));
        let (escaped, balance) = (escaped.collect(), self.journal.tally.approximate.then(|| self.balance()));
        let joints = self.joints.all.iter().map(|it| (it.index, it.link.state, it.is_broken)).collect();
        Outcome { bodies, escaped, joints, journal: std::mem::take(&mut self.journal), balance, failure: None }
    }

    fn balance(&self) -> Balance {
        let (store, tally) = (self.slice.store, &self.journal.tally);
        let (mut kinetic, mut risen, mut resting) = ([0.0; 2], 0.0, 0.0);
        for it in self.members.iter().filter(|it| it.is_owned) {
            let (first, inertia) = (&store.states[it.body as usize], &it.properties.inertia);
            kinetic = [kinetic[0] + first.kinetic_energy(inertia), kinetic[1] + it.state.kinetic_energy(inertia)];
            risen -= inertia.mass() * store.gravity.dot(&(it.state.centre - first.centre));
            resting += inertia.mass() * it.properties.thickness;
        }
        let springs = self.joints.energies(self.slice, &self.members);
        kinetic = [kinetic[0] + springs[0], kinetic[1] + springs[1]];
        let lost = tally.impact_loss + tally.friction_loss;
        Balance {
            numerical: kinetic[1] - kinetic[0] + risen + lost - tally.work_in,
            held: kinetic[0].max(kinetic[1]) + resting * store.gravity.norm(),
            exchanged: lost + tally.work_in.abs(),
            has_fallbacks: tally.fallbacks > 0,
        }
    }
}
