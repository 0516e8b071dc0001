//! A flat disc stands on six feet. One is put where the disc would tip, so that it tips on its true rim, however it is
//! turned about its axis.

use carom_dynamics::constraint::ContactPoint;
use carom_geom::Vec3;

use super::seams::SAME_NORMAL;
use super::{Found, Near};
use crate::bodies::Properties;
use crate::space::Encounter;
use crate::tolerance::Tolerance;

const FEET: usize = 6;

/// A disc whose load is this many radii off its centre is about to tip that way. Its feet bear it up to 0.87.
const TIPPING: f64 = 0.8;
/// It goes on tipping that way while the cosine to the way that it turns is above this.
const SAME_WAY: f64 = 0.95;

/// Sets the feet of each disc that lies flat in one of a pair's couples. The way to tip is the way that it already
/// turns, or else that it slips, or else that the acceleration `pull` draws it. A speed below `still` is none.
///
/// If the pair's `last` points, which were placed `age` seconds ago, bore it near its rim, a foot stays there. At so
/// slight a tilt, a foot that followed the turning would be thrown from side to side by it.
#[inline]
pub(crate) fn set_feet(
    near: &mut [Near],
    encounter: &Encounter,
    (last, age): (&[ContactPoint], f64),
    pull: Vec3,
    still: impl Fn() -> f64,
) {
    for Near { pieces, ids, axis, .. } in near {
        for (side, outward) in [axis.normal, -axis.normal].into_iter().enumerate() {
            let Some((centre, radius)) = pieces[side].level_cap(outward) else { continue };
            let [a, b] = [0, 1].map(|side| {
                let (body, motion) = (encounter.properties[side], encounter.motions[side]);
                [motion.velocity_at(centre) + body.belt_across(&motion.frame, outward), motion.angular_velocity]
            });
            let along = |vector: Vec3| vector - outward * vector.dot(&outward);
            let dip = (b[1] - a[1]).cross(&outward) * encounter.properties[side].radius;
            let earlier = centre - encounter.motions[side].velocity_at(centre) * age;
            let own = last.iter().filter(|it| it.pieces[side] == ids[side] && along(it.normal).norm() < 0.1);
            let (load, moment) = own.fold((0.0, Vec3::zeros()), |(load, moment), it| {
                (load + it.load(), moment + along(it.position - earlier) * it.load())
            });
            let borne = moment
                .try_normalize(TIPPING * radius * load)
                .filter(|way| dip.norm() <= still() || way.dot(&dip) > SAME_WAY * dip.norm());
            let motion = borne.or_else(|| [dip, along(b[0] - a[0])].into_iter().find(|way| way.norm() > still()));
            // A disc cannot tip on a slope that is so slight that its direction is rounding.
            if let Some(way) = motion.or_else(|| along(pull).try_normalize(1e-6 * pull.norm())) {
                pieces[side].set_foot_towards(way);
            }
        }
    }
}

#[inline]
fn is_foot(it: &Found) -> bool {
    it.point.rim > 0.0 && !it.point.is_idle && !it.contact.is_crossing()
}

/// Leaves a disc on several pieces with the points that it would have on a plane. The points must be sorted by
/// manifold.
pub(super) fn keep_to_feet(found: &mut [Found], properties: [&Properties; 2], tolerance: &Tolerance) {
    let mut start = 0;
    while let Some(first) = found.get(start).map(|it| it.point.manifold) {
        let run = start..start + found[start..].iter().take_while(|it| it.point.manifold == first).count();
        start = run.end;
        let feet = || found[run.clone()].iter().filter(|it| is_foot(it)).map(|it| &it.point);
        let Some(&foot) = feet().min_by(|a, b| a.gap.total_cmp(&b.gap)) else { continue };
        let is_disc = |&side: &usize| {
            properties[side].is_curved(foot.pieces[side]) && feet().all(|it| it.pieces[side] == foot.pieces[side])
        };
        let Some(side) = (0..2).find(is_disc) else { continue };
        let is_whole = feet().count() >= FEET && !found[run.clone()].iter().any(|it| it.point.is_crossing);
        for (index, it) in found.iter_mut().enumerate() {
            let is_under = it.point.pieces[side] == foot.pieces[side]
                && (it.point.normal - foot.normal).amax() <= SAME_NORMAL
                && !(is_foot(it) && run.contains(&index));
            // A whole disc needs nothing else that is no higher. Of a tilted one, a seam crosses above the lowest foot.
            let is_seam = it.point.rim > 0.0 && it.contact.is_crossing() && !it.point.is_crossing;
            let is_spare = match is_whole {
                true => it.point.gap >= foot.gap - tolerance.drift(),
                false => is_seam && it.point.gap > foot.gap + tolerance.touch,
            };
            it.point.is_idle |= is_under && is_spare;
        }
    }
}
