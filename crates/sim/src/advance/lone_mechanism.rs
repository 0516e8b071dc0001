//! A mechanism that nothing is near. With no impact to search for, it needs no trajectories.

use carom_dynamics::Wrench;
use carom_dynamics::integrator::{Integrator, Island, Passage, Request};

use super::region::{NONE, Region};
use super::{Features, Scheduler, Stop};
use crate::broad_phase::SweptBound;
use crate::rules::journal::Journal;
use crate::rules::{overlap, sleep};
use crate::tuning::BETWEEN_STAGES;

#[derive(Default)]
pub(super) struct LoneMechanism<'a> {
    island: Island<'a>,
    /// For each of its joints, the place among the region's.
    joints: Vec<usize>,
    integrator: Integrator,
}

impl<'a> Scheduler<'a> for LoneMechanism<'a> {
    const SUPPORTS: Features = Features::TUMBLING.and(Features::CONTACT).and(Features::JOINT).and(Features::DRAG);

    /// Takes the whole slice or none of it.
    fn advance(&mut self, region: &mut Region<'a>) -> Result<(), Stop> {
        if !is_fit(region) {
            return Err(Stop::Declined);
        }
        self.describe(region);
        let (slice, mut journal) = (region.slice, Journal::default());
        let mut request = Request {
            span: [0.0, slice.length],
            tolerance: slice.store.accuracy.smooth_error,
            suggestion: region.suggestion(0..self.island.members.len() as u32),
            work: region.budget.allowance(),
        };
        while request.span[0] < slice.length {
            self.integrator.find_modes(&mut self.island, &request).or(Err(Stop::Declined))?;
            if request.span[0] == 0.0 && self.needs_review(region) {
                return Err(Stop::Declined);
            }
            let starts: smallvec::SmallVec<[_; 16]> = self.island.members.iter().map(|it| it.state.centre).collect();
            let Passage { substep, paths } =
                self.integrator.pass(&mut self.island, &request).or(Err(Stop::Declined))?;
            let duration = substep.end - request.span[0];
            for (member, ((it, path), start)) in (0..).zip(self.island.members.iter().zip(paths).zip(starts)) {
                let (properties, chord) =
                    (region.members[member as usize].properties, [start, it.state.centre - start]);
                let acceleration = BETWEEN_STAGES * path.acceleration;
                region.cover(
                    member,
                    &SweptBound::along(&slice.store.accuracy, properties, chord, acceleration, duration),
                );
                journal.tally.supplied += Wrench::at(path.mean, slice.store.gravity * (it.inertia.mass() * duration));
            }
            if !region.is_isolated() {
                return Err(Stop::Declined);
            }
            journal.enter(&substep.accounts, substep.end);
            (request.span[0], request.suggestion) = (substep.end, substep.suggestion);
        }
        for (member, it) in region.members.iter_mut().zip(&self.island.members) {
            member.state = it.state;
            member.suggest(request.suggestion);
        }
        region.joints.keep(&self.island.joints, &self.joints);
        (region.now, journal.tally.approximate) = (slice.length, true);
        region.journal.append(&mut journal);
        Ok(())
    }
}

/// Whether a region is one mechanism whose joints only hold it together, and on to nothing that moves.
fn is_fit(region: &Region) -> bool {
    let (store, members) = (region.slice.store, region.joints.members_of(0));
    let is_still = |&member: &u32| {
        let it = &region.members[member as usize];
        sleep::is_at_rest(it.properties, &it.state, it.load, store.gravity.norm(), store.accuracy.rest(), || 0.0)
    };
    region.is_isolated()
        && !store.space.is_periodic()
        && region.members.iter().all(|it| !it.is_driven && it.mechanism == if it.is_moving() { 0 } else { NONE })
        && region.joints.all.iter().all(|it| it.link.is_plain() && !it.link.joint.strength.is_finite())
        && !members.iter().all(is_still)
}

impl<'a> LoneMechanism<'a> {
    /// The island has the region's members at their own places, and then the world.
    fn describe(&mut self, region: &Region<'a>) {
        let (island, slice) = (&mut self.island, region.slice);
        let (moving, fixed) = region.members.split_at(region.joints.members_of(0).len());
        island.clear();
        island.members.extend(moving.iter().map(|it| it.for_integrator()));
        island.supports.extend(fixed.iter().map(|it| (it.body, slice.store.driven_trajectory(it.body, slice.length))));
        island.add_world(crate::joints::NO_BODY, slice.length);
        self.joints.clear();
        region
            .joints
            .list(0, &mut island.joints, &mut self.joints, |member| (member as usize).min(region.members.len()));
    }

    /// Whether a joint must be closed again, or has been struck.
    fn needs_review(&self, region: &Region) -> bool {
        let (accuracy, linkage) = (&region.slice.store.accuracy, self.integrator.joints());
        let speed = self.island.members.iter().fold(0f64, |most, it| most.max(it.state.velocity.amax()));
        linkage.is_strained(accuracy.slop * speed)
            || region.joints.all.iter().enumerate().any(|(index, it)| {
                linkage.gap(index) > overlap::joint_gap(accuracy.smooth_error, it.link.joint.lever, &it.tolerance)
            })
    }
}
