//! How a size limit is shared out. Costs are bytes in the replay page, before Base64.

use std::collections::HashSet;
use std::sync::Arc;

use carom_geom::Shape;
use carom_sim::{BodyRef, JointRef, Motion, World};

/// The script, the plot's samples and the round meshes.
const FIXED_BYTES: f64 = 0.5e6;
const KEY_BYTES: f64 = 60.0;
const IMPACT_BYTES: f64 = 56.0;
const TRIANGLE_BYTES: f64 = 18.0;
const BODY_BYTES: usize = 64;
/// Three strands, and the names of its fields.
const JOINT_BYTES: usize = 240;
const PART_BYTES: usize = 72;
/// Beside its triangles, for the names of its fields.
const MESH_BYTES: usize = 72;
/// Meshes up to this size count as part of their body. Larger ones share the budget for triangles.
pub(crate) const SMALL_MESH: usize = 500;

#[derive(Clone, Copy, Debug)]
pub(crate) struct Budget {
    pub megabytes: f64,
}

impl Budget {
    fn share(self, share: f64) -> f64 {
        0.75 * (self.megabytes * 1e6 - FIXED_BYTES) * share
    }

    pub(crate) fn keys(self) -> usize {
        (self.share(0.55) / KEY_BYTES) as usize
    }

    pub(crate) fn impacts(self) -> usize {
        (self.share(0.15) / IMPACT_BYTES) as usize
    }

    pub(crate) fn triangles(self) -> usize {
        (self.share(0.15) / TRIANGLE_BYTES) as usize
    }

    /// For each body of the world, whether it fits. If not all do, an even sample is taken; but scenery and
    /// kinematic bodies all stay while they need at most half of the room. The room that is left is for joints, and for
    /// bodies that come later.
    pub(super) fn choose_bodies(self, world: &World) -> (Vec<bool>, Room) {
        let mut seen = HashSet::new();
        let (mut dynamic, mut scenery) = (0.0, 0.0);
        for body in world.bodies() {
            let cost = body_bytes(&body, &mut seen) as f64;
            *(if body.motion() == Motion::Dynamic { &mut dynamic } else { &mut scenery }) += cost;
        }
        let room = self.share(0.15);
        let scenery_room = scenery.min((0.5 * room).max(room - dynamic));
        let rates = [scenery_room / scenery, (room - scenery_room) / dynamic];
        let mut credit = [0.0; 2];
        let fits = world.bodies().map(|body| {
            let kind = usize::from(body.motion() == Motion::Dynamic);
            let fits = credit[kind] >= 0.0;
            credit[kind] += rates[kind].min(1.0) - f64::from(fits);
            fits
        });
        (fits.collect(), Room { bytes: (room - scenery - dynamic) as usize, seen })
    }
}

/// What is left of the bodies' share.
pub(super) struct Room {
    bytes: usize,
    /// The addresses of the meshes that are paid for.
    seen: HashSet<usize>,
}

impl Room {
    pub(super) fn take_body(&mut self, body: &BodyRef) -> bool {
        self.bytes > 0 && {
            let bytes = body_bytes(body, &mut self.seen);
            self.take(bytes)
        }
    }

    pub(super) fn take_joint(&mut self, joint: &JointRef) -> bool {
        self.take(JOINT_BYTES + joint.name().len())
    }

    /// The first thing that does not fit uses up the room.
    fn take(&mut self, bytes: usize) -> bool {
        self.bytes = self.bytes.saturating_sub(bytes);
        self.bytes > 0
    }
}

fn body_bytes(body: &BodyRef, seen: &mut HashSet<usize>) -> usize {
    BODY_BYTES + body.name().len() + shape_bytes(body.shape(), seen)
}

/// A mesh that has been seen before is shared, and costs nothing more.
fn shape_bytes(shape: &Shape, seen: &mut HashSet<usize>) -> usize {
    let mut mesh_bytes = |address: usize| match seen.insert(address) {
        true => PART_BYTES + MESH_BYTES + TRIANGLE_BYTES as usize * (2 + shape.triangle_count().min(SMALL_MESH)),
        false => PART_BYTES,
    };
    match shape {
        Shape::Compound(compound) => compound.parts().iter().map(|(_, part)| shape_bytes(part, seen)).sum(),
        Shape::Hull(hull) => mesh_bytes(Arc::as_ptr(hull).addr()),
        Shape::Mesh(mesh) => mesh_bytes(Arc::as_ptr(mesh).addr()),
        Shape::SolidMesh(solid) => mesh_bytes(Arc::as_ptr(solid).addr()),
        Shape::Hollow(_) => 6 * PART_BYTES + MESH_BYTES,
        Shape::Heightfield(field) => mesh_bytes(Arc::as_ptr(field).addr()),
        Shape::Triangle(corners) => mesh_bytes(Arc::as_ptr(corners).addr()),
        Shape::Capsule { .. } | Shape::Segment(_) => 3 * PART_BYTES,
        _ => PART_BYTES,
    }
}
