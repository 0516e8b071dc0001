//! Which bodies have come to rest by the end of a time-stepped slice.

use super::bodies::{Bodies, CHUNK};
use super::contacts::Contacts;
use super::correct::lowest;
use super::joints::JointRows;
use crate::advance::region::Region;
use crate::graph::Islands;
use crate::parallel;
use crate::rules::sleep;
use crate::tuning::STEPPING_REST;

#[derive(Default)]
pub(super) struct Settled {
    /// For each dynamic body, whether it is at rest, and so is all that it touches.
    pub bodies: Vec<bool>,
    /// The members of each island that is wholly at rest.
    pub sleepers: Vec<u32>,
}

impl Settled {
    /// Over the last `duration`. The region must still have the states from before that. Bodies that nearly touch count
    /// as touching here, since the next slice would wake one for the other.
    pub(super) fn find(
        region: &Region,
        bodies: &Bodies,
        (contacts, joints): (&Contacts, &JointRows),
        duration: f64,
    ) -> Self {
        let mut rests = parallel::map(bodies.dynamic, 4 * CHUNK, |index| is_at_rest(region, bodies, index, duration));
        if !rests.contains(&true) {
            return Self { bodies: rests, sleepers: Vec::new() };
        }
        let mut is_touching: Vec<_> = (0..bodies.dynamic).map(|index| index >= bodies.awake).collect();
        let mut pairs = Vec::new();
        for it in contacts.parts.iter().flat_map(|part| &part.candidates).filter(|it| !it.points.is_empty()) {
            let body = it.bodies[0].min(it.bodies[1]) as usize;
            let support_moves = it.of(&bodies.all).iter().any(|it| region.members[it.member as usize].is_restless());
            is_touching[body] = true;
            rests[body] &= sleep::allows_sleep(lowest(it), &it.tolerance, support_moves);
            pairs.extend(it.grounded(bodies).is_none().then_some(it.bodies));
        }
        joints.restless(region).for_each(|member| rests[bodies.places[member as usize] as usize] = false);
        let mut settled = if bodies.is_slender { vec![false; bodies.dynamic] } else { rests.clone() };
        for pair in pairs.iter().filter(|pair| pair.iter().any(|&body| !rests[body as usize])) {
            pair.iter().for_each(|&body| settled[body as usize] = false);
        }
        let joined = (0..).zip(&bodies.all[..bodies.awake]).filter_map(|(index, it)| {
            let first = region.joints.members_of(region.members[it.member as usize].mechanism).first()?;
            Some([index, bodies.places[*first as usize]])
        });
        // Only frozen bodies have points that no candidate has taken.
        let frozen = region.links.iter().filter(|it| !it.points.is_empty());
        let frozen = frozen.map(|it| it.members.map(|member| bodies.places[member as usize]));
        let frozen = frozen.filter(|pair| pair.iter().all(|&it| (it as usize) < bodies.dynamic));
        let mut islands = Islands::default();
        islands.find(bodies.dynamic, pairs.into_iter().chain(joined).chain(frozen));
        let resting = islands
            .iter()
            .filter(|it| it.clone().all(|it| rests[it as usize]) && it.clone().any(|it| is_touching[it as usize]));
        Self { bodies: settled, sleepers: resting.flatten().map(|body| bodies.all[body as usize].member).collect() }
    }
}

fn is_at_rest(region: &Region, bodies: &Bodies, index: usize, duration: f64) -> bool {
    let (store, body, state) = (region.slice.store, bodies.all[index].properties, &bodies.states[index]);
    let it = &region.members[bodies.all[index].member as usize];
    let acceleration = || {
        let [now, before] = [state, &it.state].map(|it| it.angular_velocity(&body.inertia));
        ((state.velocity - it.state.velocity).norm() + (now - before).norm() * body.radius) / duration
    };
    let precision = STEPPING_REST * store.accuracy.roots[0];
    index >= bodies.awake || sleep::is_at_rest(body, state, it.load, store.gravity.norm(), precision, acceleration)
}
