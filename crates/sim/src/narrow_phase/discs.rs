//! A flat disc stands on six feet. One is put where the disc would tip, so that it tips on its true rim, however it is
//! turned about its axis.

use carom_geom::Vec3;

use super::Near;
use crate::space::Encounter;

/// Sets the feet of each disc that lies flat in one of a pair's couples. The way to tip is the way that it already
/// turns, or else that it slips, or else that the acceleration `pull` draws it. A speed below `still` is none.
#[inline]
pub(crate) fn set_feet(near: &mut [Near], encounter: &Encounter, pull: Vec3, still: impl Fn() -> f64) {
    for Near { pieces, axis, .. } in near {
        for (side, outward) in [axis.normal, -axis.normal].into_iter().enumerate() {
            let Some(centre) = pieces[side].level_cap(outward) else { continue };
            let [a, b] = [0, 1].map(|side| {
                let (body, motion) = (encounter.properties[side], encounter.motions[side]);
                [motion.velocity_at(centre) + body.belt_across(&motion.frame, outward), motion.angular_velocity]
            });
            let along = |vector: Vec3| vector - outward * vector.dot(&outward);
            let dip = (b[1] - a[1]).cross(&outward) * encounter.properties[side].radius;
            let motion = [dip, along(b[0] - a[0])].into_iter().find(|way| way.norm() > still());
            // A disc cannot tip on a slope that is so slight that its direction is rounding.
            if let Some(way) = motion.or_else(|| along(pull).try_normalize(1e-6 * pull.norm())) {
                pieces[side].set_foot_towards(way);
            }
        }
    }
}
