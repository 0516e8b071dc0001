//! A chain that nothing is near. With no impact to search for, it needs no trajectories.

use carom_dynamics::integrator::{self, Chain, Path, Pin, Request};
use carom_dynamics::joint::JointKind;

use super::region::{NONE, Region};
use super::{Features, Scheduler, Stop};
use crate::broad_phase::SweptBound;
use crate::rules::journal::Journal;
use crate::rules::{overlap, sleep};
use crate::tuning::BETWEEN_STAGES;

#[derive(Default)]
pub(super) struct LoneChain<'a> {
    /// The region's moving members and its joints, at their own places.
    members: Vec<integrator::Member<'a>>,
    pins: Vec<Pin>,
    chain: Chain,
}

impl<'a> Scheduler<'a> for LoneChain<'a> {
    const SUPPORTS: Features = Features::TUMBLING.and(Features::CONTACT).and(Features::JOINT);

    /// Takes the whole slice or none of it.
    fn advance(&mut self, region: &mut Region<'a>) -> Result<(), Stop> {
        if !is_fit(region) {
            return Err(Stop::Declined);
        }
        self.describe(region);
        let (slice, accuracy, mut journal) = (region.slice, &region.slice.store.accuracy, Journal::default());
        let mut request = Request {
            span: [0.0, slice.length],
            tolerance: accuracy.smooth_error,
            suggestion: region.suggestion(0..self.members.len() as u32),
            work: region.budget.allowance(),
        };
        self.chain.begin(&self.members, &self.pins, slice.store.gravity, request.tolerance).or(Err(Stop::Declined))?;
        while request.span[0] < slice.length {
            let swing = self.chain.advance(&request).or(Err(Stop::Declined))?;
            for Path { member, chord, acceleration } in self.chain.paths() {
                let (properties, duration) = (region.members[member].properties, swing.end - request.span[0]);
                region.cover(
                    member as u32,
                    &SweptBound::along(accuracy, properties, chord, BETWEEN_STAGES * acceleration, duration),
                );
            }
            if !region.is_isolated() {
                return Err(Stop::Declined);
            }
            let [gravity, held] = swing.impulses;
            journal.tally.supplied += gravity;
            if let Some([pin, side]) = self.chain.hanger() {
                journal.supply(region.joints.all[pin].entry.ends[side], held);
            }
            (request.span[0], request.suggestion) = (swing.end, swing.suggestion);
        }
        for (member, state) in self.chain.states() {
            region.members[member].state = state;
            region.members[member].suggest(request.suggestion);
        }
        for (pin, force) in self.chain.loads() {
            region.joints.all[pin].link.state.loads.locked[..3].copy_from_slice(force.as_slice());
        }
        (region.now, journal.tally.approximate) = (slice.length, true);
        region.journal.append(&mut journal);
        Ok(())
    }
}

/// Whether a region is one mechanism of ball joints that only hold it together, and on to nothing that moves.
fn is_fit(region: &Region) -> bool {
    let (store, members) = (region.slice.store, region.joints.members_of(0));
    let is_still = |&member: &u32| {
        let it = &region.members[member as usize];
        sleep::is_at_rest(it.properties, &it.state, it.load, store.gravity.norm(), store.accuracy.rest(), || 0.0)
    };
    region.is_isolated()
        && !store.space.is_periodic()
        && region.members.iter().all(|it| !it.is_driven && it.mechanism == if it.is_moving() { 0 } else { NONE })
        && region
            .joints
            .all
            .iter()
            .map(|it| &it.link)
            .all(|link| link.joint.kind == JointKind::Ball && link.is_plain() && !link.joint.strength.is_finite())
        && !members.iter().all(is_still)
}

impl<'a> LoneChain<'a> {
    fn describe(&mut self, region: &Region<'a>) {
        let (moving, error) = (region.joints.members_of(0).len(), region.slice.store.accuracy.smooth_error);
        self.members.clear();
        self.members.extend(region.members[..moving].iter().map(|it| it.for_integrator()));
        self.pins.clear();
        self.pins.extend(region.joints.all.iter().map(|it| {
            let (ends, joint) = (it.link.ends, &it.link.joint);
            let anchor = |side: usize| match region.members.get(ends[side]).filter(|_| ends[side] >= moving) {
                Some(support) => support.state.centre + support.state.orientation * joint.anchors[side],
                None => joint.anchors[side],
            };
            Pin { ends, anchors: [anchor(0), anchor(1)], gap: overlap::joint_gap(error, joint.lever, &it.tolerance) }
        }));
    }
}
