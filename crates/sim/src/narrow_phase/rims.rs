//! Joined rims: where a hollow shape's wall meets its own cap, the next pipe or the floor.
//!
//! A bare rim may be touched along any normal that leads away from its wall. A neighbour that holds the same point
//! takes some of those away: a step along them does not lead straight away from the neighbour.

use carom_geom::{Carrier, Contact, Frame, Piece, Pieces, Separation, Shape, Vec3, separation, wall_manifold};

use super::Near;
use super::creases::ground_beside;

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
        let (mut found, sense) = (wall_manifold(a, b, this.margin), if side == 1 { 1.0 } else { -1.0 });
        // Deeper ones are those behind a facet.
        found.retain(|it| it.gap >= this.axis.gap - slop);
        let on_rim = || found.iter().filter(|it| it.leans_from_wall([a, b], 0.0));
        let is_hidden = |it: &&Contact| neighbours().any(|ground| hides(&ground, seen(it), slop));
        let Some((point, _)) = on_rim().find(is_hidden).map(seen) else { continue };
        let is_bare = |it: &Contact| !is_hidden(&it) && !hides(&this.pieces[1 - side], seen(it), slop);
        if on_rim().any(|it| it.leans_from_wall([a, b], UNCLEAR) && is_bare(it)) {
            continue;
        }
        let nearest = found.iter().filter(|it| !it.leans_from_wall([a, b], 0.0)).min_by(|a, b| a.gap.total_cmp(&b.gap));
        let (normal, gap) = nearest.map_or_else(
            || {
                let outward = this.pieces[1 - side].side_normal(point).unwrap_or_default();
                (outward * sense * outward.dot(&(this.centres[side] - point)).signum(), this.axis.gap)
            },
            |it| (it.normal, it.gap),
        );
        let axis = Separation { normal, gap, carrier: [Carrier::B, Carrier::A][side] };
        (near[index].axis, near[index].is_joined) = (axis, true);
    }
}

/// Whether a piece holds a point of the rim, and stands out through the plane that has this normal there.
fn hides(ground: &Piece, (point, normal): (Vec3, Vec3), slop: f64) -> bool {
    let gap = |origin: Vec3| separation(ground, &Shape::Point.piece(0, &Frame { origin, ..Frame::IDENTITY })).gap;
    let apart = gap(point);
    apart <= slop && gap(point + normal * (STEP * slop)) < (1.0 - SHORT) * STEP * slop - apart.max(0.0)
}
