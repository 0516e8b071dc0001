//! A ray down a mesh's tree, nearer boxes first.

use arrayvec::ArrayVec;

use super::triangle::{self, Sight};
use super::{Crossing, LocalRay, Slabs};
use crate::Mesh;
use crate::mesh::tree::{Content, Tree};

pub(super) fn cast(mesh: &Mesh, local: &LocalRay) -> Option<Crossing> {
    let (tree, slabs) = (mesh.tree(), Slabs::new(local));
    let entry = |node, limit| slabs.clip(&tree.node(node).bounds, limit).map(|[enter, _]| (enter, node));
    let (mut distance, mut nearest) = (local.ray.max_distance, None);
    // Each level of the tree leaves at most one node waiting.
    let mut waiting = ArrayVec::<(f64, u32), 34>::new();
    waiting.push(entry(Tree::ROOT, distance)?);
    let sight = Sight::new(local);
    while let Some((enter, node)) = waiting.pop() {
        if enter > distance {
            continue;
        }
        match tree.content(node) {
            Content::Children([first, second]) => match (entry(first, distance), entry(second, distance)) {
                (Some(a), Some(b)) => waiting.extend(if a.0 <= b.0 { [b, a] } else { [a, b] }),
                (Some(only), None) | (None, Some(only)) => waiting.push(only),
                (None, None) => {}
            },
            Content::Items(ids) => {
                for &id in ids {
                    if let Some(found) = sight.distance_to(mesh.triangle(id)).filter(|&found| found <= distance) {
                        (distance, nearest) = (found, Some(id));
                    }
                }
            }
        }
    }
    nearest.map(|piece| Crossing {
        distance,
        normal: triangle::normal(mesh.triangle(piece), local.ray.direction),
        piece,
    })
}
