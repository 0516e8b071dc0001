//! Joined rims: where a hollow shape's wall meets its own cap, the next pipe or the floor.
//!
//! A bare rim may be touched along any normal that leads away from its wall. A neighbour that holds the same point
//! takes some of those away: a step along them does not lead straight away from the neighbour.

use carom_geom::{Contact, Piece, Vec3, wall_manifold};

use super::Near;
use super::creases::ground_beside;
use super::seams::axis_along;

/// The step is this many slops long.
const STEP: f64 = 1e3;
/// A normal that leans from the wall's by a smaller sine cannot be told from rounding by that step.
const UNCLEAR: f64 = 2e-3;
/// So the step may fall short by this share, which is that of half such a lean.
const SHORT: f64 = UNCLEAR * UNCLEAR / 8.0;

/// Marks those of one body's `contacts` that are with a wall, and touch its rim only along normals that are hidden.
pub(super) fn join_rims(near: &mut [Near], contacts: &[(usize, usize)], slop: f64) {
    for &(index, side) in contacts {
        let this @ Near { pieces: [a, b], .. } = &near[index];
        if this.pieces[1 - side].is_convex() || !this.pieces[side].is_convex() {
            continue;
        }
        let neighbours = || contacts.iter().filter_map(|&(other, its)| ground_beside(this, side, (&near[other], its)));
        if neighbours().next().is_none() {
            continue;
        }
        let seen = |it: &Contact| if side == 1 { (it.point_a, it.normal) } else { (it.point_b, -it.normal) };
        let mut found = wall_manifold(a, b, this.margin);
        // Deeper ones are those behind a facet.
        found.retain(|it| it.gap >= this.axis.gap - slop);
        let (mut joint, mut is_bare, wall) = (None, false, &this.pieces[1 - side]);
        for it in found.iter().filter(|it| it.leans_from_wall([a, b], 0.0)) {
            if neighbours().any(|ground| hides(&ground, seen(it), slop)) {
                joint = joint.or(Some(seen(it).0));
            } else {
                is_bare |= it.leans_from_wall([a, b], UNCLEAR) && !hides(wall, seen(it), slop);
            }
        }
        let Some(point) = joint.filter(|_| !is_bare) else { continue };
        let on_side = found.iter().filter(|it| !it.leans_from_wall([a, b], 0.0)).min_by(|a, b| a.gap.total_cmp(&b.gap));
        let axis = on_side.map_or_else(
            || {
                let outward = wall.side_normal(point).unwrap_or_default();
                axis_along(side, outward * outward.dot(&(this.centres[side] - point)).signum(), this.axis.gap)
            },
            |it| axis_along(side, seen(it).1, it.gap),
        );
        (near[index].axis, near[index].is_joined) = (axis, true);
    }
}

/// Whether a piece holds a point of the rim, and stands out through the plane that has this normal there.
fn hides(ground: &Piece, (point, normal): (Vec3, Vec3), slop: f64) -> bool {
    let apart = ground.gap_to(point);
    apart <= slop && ground.gap_to(point + normal * (STEP * slop)) < (1.0 - SHORT) * STEP * slop - apart.max(0.0)
}
