//! The rest of a slice in equal substeps, for a region whose events cost too much.
//!
//! Between substeps the contacts give all bodies one *kick* together, and within them every body is in exact free
//! flight, so the ledger holds each joule. Contacts are speculative: one that is still open may close by its gap and no
//! more. Continuous collision detection along the solved trajectories then makes sure that nothing tunnels.

mod blocks;
mod bodies;
mod contacts;
mod continuous;
mod correct;
mod ends;
mod freeze;
mod impulses;
mod jam;
mod joints;
mod kick;
mod rebound;
mod settle;
mod solve;
mod travel;

use bodies::Bodies;
use carom_dynamics::solver::Solver;
use contacts::Contacts;
use freeze::Frozen;
use impulses::Losses;
use joints::JointRows;
use kick::Kick;
use settle::Settled;

use super::region::Region;
use super::{Features, Scheduler, Stop};
use crate::tuning::MOST_SUBSTEPS;
use crate::{StepError, parallel};

#[derive(Default)]
pub(super) struct TimeStepping<'a> {
    bodies: Bodies<'a>,
    contacts: Contacts<'a>,
    joints: JointRows,
    frozen: Frozen,
    solver: Solver,
    losses: Losses,
}

impl<'a> Scheduler<'a> for TimeStepping<'a> {
    const SUPPORTS: Features =
        Features::TUMBLING.and(Features::CONTACT).and(Features::LOAD).and(Features::JOINT).and(Features::DRAG);

    fn advance(&mut self, region: &mut Region<'a>) -> Result<(), Stop> {
        let tally = &mut region.journal.tally;
        (tally.fallbacks, tally.approximate) = (tally.fallbacks + 1, true);
        // From outside the pool, each of the many short parallel passes would wait for a thread to wake.
        if region.members.len() > parallel::MEDIUM {
            rayon::scope(|_| self.finish_slice(region))
        } else {
            self.finish_slice(region)
        }
    }
}

impl<'a> TimeStepping<'a> {
    fn finish_slice(&mut self, region: &mut Region<'a>) -> Result<(), Stop> {
        let (length, start) = (region.slice.length, region.now);
        let longest = region.stepping_substep().max(length / MOST_SUBSTEPS).min(length);
        let (mut last, mut cuts) = (0.0, continuous::cuts_for(region));
        (self.losses, self.joints.usual_substep) = (Losses::default(), longest);
        self.frozen.begin(region);
        self.load(region, last);
        while region.now < length {
            let longest = longest.min(self.joints.time_to_turn(region, &self.bodies));
            let mut kick = Kick::before_substep(region, &self.bodies, last, longest);
            self.bodies.drag(region, &kick);
            self.find_contacts(region, &kick);
            if rebound::rebound(region, &mut self.bodies, &mut self.contacts, &kick)? {
                self.find_contacts(region, &kick);
            }
            if cuts > 0
                && !self.bodies.is_draft
                && let Some(delay) = rebound::lone_arrival(region, &self.bodies, &self.contacts, &kick)
            {
                (kick.next, cuts) = (delay, cuts - 1);
                self.bodies.aim(region, &kick);
            }
            self.kick(region, &mut kick)?;
            let is_last = kick.next >= length - region.now;
            let end = if is_last { length } else { (region.now + kick.next).max(region.now.next_up()) };
            let (end, drained) = continuous::fly(region, &mut self.bodies, &mut self.contacts, end, &mut cuts)?;
            (last, region.now) = (end - region.now, end);
            if !drained.is_empty() {
                self.unload(region, last, false);
                drained.into_iter().for_each(|member| region.remove(member));
                if region.end_if_idle() {
                    self.losses.book(&mut region.journal);
                    return Ok(());
                }
                self.load(region, last);
            }
        }
        let mut kick = Kick::new(region, &self.bodies, [last, 0.0], longest);
        self.bodies.drag(region, &kick);
        self.bodies.aim(region, &kick);
        let residual = self.kick(region, &mut kick)?;
        let Self { bodies, contacts, joints, solver, .. } = self;
        correct::remove_overlaps(region, bodies, (contacts, joints), solver, &kick, residual)?;
        self.losses.book(&mut region.journal);
        let settled = Settled::find(region, bodies, (contacts, joints), length - start);
        self.unload(region, 0.0, true);
        settled.sleepers.into_iter().for_each(|member| region.put_to_sleep(member));
        freeze::freeze(region, &self.bodies, &settled.bodies);
        Ok(())
    }

    /// Gives the bodies the impulses of their contacts and joints, and returns the error that the solve left. It may
    /// shorten the next substep.
    fn kick(&mut self, region: &mut Region<'a>, kick: &mut Kick) -> Result<f64, Box<StepError>> {
        let planned = *kick;
        loop {
            let Self { bodies, contacts, joints, frozen, solver, losses } = self;
            blocks::build(region, bodies, contacts, solver, kick);
            joints.build(region, bodies, solver, kick);
            // A machine has all its rows solved directly anyway.
            if !(joints.linkage.is_empty() || bodies.is_machine) {
                bodies.is_chain &= solver.solve_pins_directly() == joints.linkage.links.len();
            }
            bodies.began_cold |= kick.is_quiet && solver.is_cold();
            let residual = match solve::find(region, bodies, (contacts, joints), solver, kick) {
                Ok(residual) => residual,
                Err(retry) => {
                    retry.prepare(region, bodies, kick);
                    continue;
                }
            };
            if !frozen.bear(region, bodies, (contacts, solver), kick) {
                self.unload(region, kick.last, false);
                self.load(region, kick.last);
                self.find_contacts(region, kick);
                continue;
            }
            let weakest = (kick.next > 0.0)
                .then(|| joints.weakest(region, bodies, kick, || impulses::struck(bodies, contacts, solver)));
            let joint = match weakest.flatten() {
                Some(joint) => joint,
                None => match impulses::apply(region, bodies, (contacts, joints), (solver, residual), kick, losses) {
                    // A jam looks like one blow after another, but it is a lasting load.
                    Err(error) if matches!(*error, StepError::Torn { .. } | StepError::Crushed { .. }) => {
                        joints.most_strained().ok_or(error)?
                    }
                    Ok(Some(retry)) => {
                        retry.prepare(region, bodies, kick);
                        continue;
                    }
                    result => return result.map(|_| residual),
                },
            };
            bodies.unload(region);
            joints.unload(region);
            region.break_joint(joint);
            joints.load(region, bodies);
            // A jam's loads have no bound. They must neither start the next solve nor keep its substep short.
            joints.forget_loads();
            *kick = planned;
            bodies.aim(region, kick);
        }
    }

    /// `last` is the length of the substep that has just ended, if its kick is still to come.
    fn load(&mut self, region: &mut Region<'a>, last: f64) {
        Frozen::review(region, last, &mut self.losses);
        self.bodies.load(region);
        self.contacts.load(region, &mut self.bodies);
        self.joints.load(region, &self.bodies);
        self.frozen.load(region, &self.bodies);
    }

    fn unload(&mut self, region: &mut Region<'a>, last: f64, lasting_only: bool) {
        self.bodies.unload(region);
        self.joints.unload(region);
        self.contacts.unload(region, lasting_only);
        self.frozen.unload(region, &self.bodies, region.now - last / 2.0);
    }

    /// Finds the contacts that may close in the next substep, and wakes what they touch.
    fn find_contacts(&mut self, region: &mut Region<'a>, kick: &Kick) {
        loop {
            self.bodies.aim(region, kick);
            let touched = self.contacts.update(region, &self.bodies, kick.horizon);
            if touched.is_empty() {
                return;
            }
            self.unload(region, kick.last, false);
            touched.into_iter().for_each(|member| region.wake(member));
            self.load(region, kick.last);
        }
    }
}
