//! The bodies that the records are limited to.

use std::collections::BTreeSet;

use carom::{BodyId, BodyRef, JointId, World};

use super::moving;
use crate::cli::support::{Failure, Outcome, name_of};

pub(super) struct Selection {
    /// Empty if the user named none.
    names: BTreeSet<String>,
    /// Those that hold a named body.
    joints: BTreeSet<JointId>,
    /// The names of streams' copies that have not entered.
    pub awaited: Vec<String>,
}

impl Selection {
    pub(super) fn new(world: &World, names: &[String]) -> Outcome<Self> {
        if let Some(name) = names.iter().find(|name| !world.may_have(name)) {
            return Err(Failure::input(format!("--body: the scene has no body `{name}`; `carom info` lists them")));
        }
        let awaited = names.iter().filter(|name| world.find(name).is_none()).cloned().collect();
        let mut selection = Self { names: names.iter().cloned().collect(), joints: BTreeSet::new(), awaited };
        for joint in world.joints() {
            let (first, last) = joint.bodies();
            if selection.has_either(world, first.unwrap_or(last), last) {
                selection.joints.insert(joint.id());
            }
        }
        Ok(selection)
    }

    /// The named bodies that are in the world now, or else those that can move, in the world's order.
    pub(super) fn bodies<'a>(&'a self, world: &'a World) -> impl Iterator<Item = BodyRef<'a>> {
        let mut named: Vec<_> = self.names.iter().filter_map(|name| world.find(name)).collect();
        named.sort_by_key(BodyRef::id);
        named.into_iter().chain(self.names.is_empty().then(|| moving(world)).into_iter().flatten())
    }

    pub(super) fn has_either(&self, world: &World, a: BodyId, b: BodyId) -> bool {
        self.names.is_empty() || [a, b].into_iter().any(|id| self.names.contains(name_of(world, id)))
    }

    pub(super) fn has_joint(&self, joint: JointId) -> bool {
        self.joints.contains(&joint)
    }
}
