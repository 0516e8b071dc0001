//! Which bodies and joints a sweep reports on.

use carom_sim::{Motion, World};

use super::{Plan, SweepError};
use crate::Scene;

/// Unless the plan names some, a scene with up to this many moving bodies, or joints, gets columns for them all.
const MOST_SUBJECTS: usize = 8;
/// In bodies.
const QUICK_TO_LOAD: usize = 100;

/// Fills in what the plan reports on. A swept value may add a body or set it moving, so the `others` of its scenes are
/// looked at too, unless they are slow to load.
pub(super) fn choose(
    first: &Scene,
    mut others: impl Iterator<Item = Scene>,
    plan: &mut Plan,
) -> Result<(), SweepError> {
    let (mut bodies, mut joints) = (Subjects::new(&plan.bodies), Subjects::new(&plan.joints));
    plan.periodic_axes = first.world_ref().periodic().iter().flatten().count();
    let mut look_at = |world: &World| {
        let moving = world.bodies().filter(|body| body.motion() != Motion::Static);
        bodies.note(moving.map(|body| body.name()), |name| world.may_have(name));
        joints.note(world.joints().map(|joint| joint.name()), |name| world.find_joint(name).is_some());
        plan.has_streams |= !world.streams().is_empty();
        world.bodies().count() <= QUICK_TO_LOAD || !(bodies.missing.is_empty() && joints.missing.is_empty())
    };
    let mut goes_on = look_at(first.world_ref());
    while goes_on && let Some(scene) = others.next() {
        goes_on = look_at(scene.world_ref());
    }
    (plan.bodies, plan.joints) =
        (bodies.finish().map_err(SweepError::UnknownBody)?, joints.finish().map_err(SweepError::UnknownJoint)?);
    Ok(())
}

/// The bodies or the joints to report on.
struct Subjects {
    names: Vec<String>,
    are_named: bool,
    /// Those that the plan names, and no scene has had yet.
    missing: Vec<String>,
}

impl Subjects {
    fn new(named: &[String]) -> Self {
        Self { names: named.to_vec(), are_named: !named.is_empty(), missing: named.to_vec() }
    }

    /// Takes in one scene, which `has` some names, and would report on `usual` ones.
    fn note<'a>(&mut self, usual: impl Iterator<Item = &'a str> + Clone, has: impl Fn(&str) -> bool) {
        self.missing.retain(|name| !has(name));
        if !self.are_named && usual.clone().count() <= MOST_SUBJECTS {
            let new: Vec<_> = usual.map(str::to_owned).filter(|name| !self.names.contains(name)).collect();
            self.names.extend(new);
        }
    }

    /// Or else a name that no scene has.
    fn finish(self) -> Result<Vec<String>, String> {
        self.missing.into_iter().next().map_or(Ok(self.names), Err)
    }
}
