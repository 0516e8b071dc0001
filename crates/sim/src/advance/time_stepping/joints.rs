//! Joints in a kick. Each locked row is aimed to be closed at the end of the next substep, as in RATTLE (Andersen
//! 1983), and springs and dampers give their forces at this instant, as in Verlet's method.

use carom_dynamics::constraint::{BlockBuilder, FIXED, PUSH_ONLY, Row, SolverBody, relative_motion};
use carom_dynamics::impact::Blow;
use carom_dynamics::joint::{Axis, Link, Linkage, Placed, Strength};
use carom_dynamics::solver::{Solver, halves};
use carom_geom::Vec3;

use super::bodies::{Bodies, virial_between};
use super::ends::Ends;
use super::kick::Kick;
use crate::StepError;
use crate::advance::region::joints::Joined;
use crate::advance::region::{NONE, Region, Status};
use crate::rules::journal::{Journal, is_impact};
use crate::rules::{rest, sleep};
use crate::tolerance::Tolerance;
use crate::tuning::{AIM_LOAN, AIMED_TURN, JOINT_CLOSING, JOINT_LOAN, JOINT_TURN, MOST_SUBSTEPS, SWING_PHASE, TORN};
use carom_dynamics::Shifted;

/// The rows along a coordinate, in their order.
const PASSIVE: usize = 0;
const FRICTION: usize = 1;
const MOTOR: usize = 2;
const LIMIT: usize = 3;

/// The joints of the awake bodies.
#[derive(Default)]
pub(super) struct JointRows {
    /// Their ends are indices of [`Bodies`].
    pub linkage: Linkage,
    /// For each: its place among the region's joints, and the solver's part and block.
    sources: Vec<usize>,
    blocks: Vec<[usize; 2]>,
    /// For each, the square of the rate at which a unit force swings its bodies.
    swings: Vec<f64>,
    ends: Ends,
    /// Their rows with the velocities that the solver has found, and what the locked ones were last aimed by.
    ahead: Vec<Placed>,
    aims: Vec<[f64; 6]>,
    /// When they were last placed, if they have been since they were loaded.
    placed_at: Option<f64>,
    /// The region's substep while no joint shortens it.
    pub usual_substep: f64,
    /// The speed at which a joint closes in this kick, for each metre of its gap.
    closing: f64,
}

/// What the joints do in a kick.
#[derive(Default)]
pub(super) struct JointWork {
    /// The work that is no loss of a blow: that of supports and drives.
    pub exempt: f64,
    /// At most the energy that the aims and the closing of gaps hand the bodies, which later kicks take back.
    pub lent: f64,
    /// The most work that a kinematic body does through one joint, its speed, and that joint's place in the region.
    pub pulled: (f64, f64, usize),
    pub journal: Journal,
    /// The most that they can hold on loan from all kicks together, unless there are no joints.
    credit: Option<f64>,
}

impl JointWork {
    /// Whether a kick `gains` more than its joints can have lent.
    pub(super) fn exceeds_loan(&self, gains: f64) -> bool {
        self.credit.is_some() && gains > self.lent
    }

    /// The same along with the slice's earlier kicks, which have `lost` this much.
    pub(super) fn is_overdrawn(&self, gains: f64, lost: f64) -> bool {
        self.credit.is_some_and(|credit| gains - lost > credit)
    }
}

/// The most that a body with a joint may turn in a substep, in radians.
fn joint_turn(region: &Region) -> f64 {
    (JOINT_TURN * region.slice.store.accuracy.roots[1]).min(2.0 * AIMED_TURN)
}

/// A force F on an arm r swings a body at the rate √(F r / I), and on a rod or a rope of length l at √(F / l m). This is
/// the greater square of that for a unit force.
fn swing(bodies: &Bodies, link: &Link) -> f64 {
    let length = link.joint.taut_length().unwrap_or(f64::INFINITY);
    let ends = link.ends.into_iter().zip(link.joint.anchors).filter(|it| !link.is_gear() && it.0 < bodies.awake);
    ends.fold(0.0, |most, (end, arm)| {
        let inertia = &bodies.all[end].properties.inertia;
        most.max(inertia.mobility_across(arm) + 2.0 * inertia.inverse_mass() / length)
    })
}

fn ground() -> SolverBody {
    SolverBody::fixed(Vec3::zeros(), [Vec3::zeros(); 2])
}

impl JointRows {
    pub(super) fn load(&mut self, region: &Region, bodies: &Bodies) {
        self.linkage.links.clear();
        self.sources.clear();
        self.blocks.clear();
        self.placed_at = None;
        for body in bodies.all[..bodies.awake].iter().filter(|_| !region.joints.all.is_empty()) {
            if let Some(mechanism) = region.joints.led_by(&region.members, body.member) {
                let place = |member: u32| bodies.places.get(member as usize).map_or(NONE, |it| *it) as usize;
                region.joints.list(mechanism, &mut self.linkage.links, &mut self.sources, place);
            }
        }
        self.ends.load(bodies, &self.linkage.links);
        self.swings.clear();
        self.swings.extend(self.linkage.links.iter().map(|link| swing(bodies, link)));
    }

    pub(super) fn unload(&self, region: &mut Region) {
        region.joints.keep(&self.linkage.links, &self.sources);
    }

    pub(super) fn forget_loads(&mut self) {
        self.linkage.links.iter_mut().for_each(|link| (link.state.loads, link.state.stop_load) = Default::default());
    }

    /// The substep in which no body with a joint turns too far for its rows to be aimed.
    pub(super) fn time_to_turn(&self, region: &Region, bodies: &Bodies) -> f64 {
        self.substep_at(region, self.ends.fastest_of(bodies))
    }

    /// The same once the bodies have the solver's impulses. Notes how they then turn.
    pub(super) fn look_ahead(&mut self, region: &Region, bodies: &Bodies, solver: &Solver) -> f64 {
        self.ends.strike(bodies, solver);
        self.substep_at(region, self.ends.fastest)
    }

    /// How far the fastest of those turns in the next substep.
    pub(super) fn turn(&self, kick: &Kick) -> f64 {
        kick.next * self.ends.fastest
    }

    /// For bodies that turn at up to this rate. Their swinging under load is not solved for, so the substep must be
    /// short beside that too, or a light link that bears a heavy load would swing ever wider.
    fn substep_at(&self, region: &Region, turning: f64) -> f64 {
        let swinging = self.linkage.links.iter().zip(&self.swings).fold(0f64, |most, (link, swing)| {
            let loads = &link.state.loads;
            most.max(swing * loads.locked.iter().fold(loads.effort.abs(), |most, it| most.max(it.abs())))
        });
        let phase = SWING_PHASE[usize::from(region.slice.store.accuracy.is_draft())];
        (joint_turn(region) / turning).min(phase / swinging.sqrt()).max(region.slice.length / MOST_SUBSTEPS)
    }

    /// Places the joints at the time `now`, with the velocities before the kick.
    fn place(&mut self, bodies: &Bodies, now: f64) {
        // A hinge may have turned by more than half a turn since it was last placed.
        if let Some(then) = self.placed_at.replace(now) {
            for (link, placed) in self.linkage.links.iter_mut().zip(&self.linkage.placed) {
                link.state.position += placed.coordinate.speed * (now - then) / link.joint.unit();
            }
        }
        self.ends.place(bodies);
        self.linkage.place(|index| self.ends.motion(bodies, index));
        self.linkage.note_positions();
    }

    /// Adds a block for each joint, after those of the contacts.
    pub(super) fn build(&mut self, region: &Region, bodies: &Bodies, solver: &mut Solver, kick: &Kick) {
        if self.linkage.is_empty() {
            return;
        }
        self.place(bodies, region.now);
        // A load that shortens the substep must not hasten the closing, which would raise the load again.
        let unloaded = self.usual_substep.min(joint_turn(region) / self.ends.fastest);
        self.closing =
            if kick.next > 0.0 && !kick.is_plastic() { JOINT_CLOSING / kick.horizon.max(unloaded / 2.0) } else { 0.0 };
        self.blocks.clear();
        self.aims.clear();
        let (linkage, ground) = (&self.linkage, ground());
        let sides = |joint: usize| linkage.links[joint].ends.map(|index| bodies.solver.get(index).unwrap_or(&ground));
        for (index, (link, placed)) in linkage.links.iter().zip(&linkage.placed).enumerate() {
            let part = if solver.parts.len() == 1 {
                0
            } else {
                let joints = if link.is_gear() { link.ends } else { [index; 2] };
                let slots = joints.into_iter().flat_map(sides).map(|body| body.index).filter(|&it| it != FIXED);
                let range = [slots.clone().min(), slots.max()].map(Option::unwrap_or_default);
                halves::locate(bodies.awake, solver.parts.len(), range)
            };
            let aims = self.ends.aims(link, placed, kick);
            self.aims.push(aims.locked);
            let tolerance = &region.joints.all[self.sources[index]].tolerance;
            let along = |block: &mut BlockBuilder, axis: &Axis| {
                let Some(drive) = link.joint.row_drive() else { return };
                let passive = drive.passive(axis.gap, axis.speed).iter().sum::<f64>() * kick.weight();
                block.row(axis.wrench, 0.0, [passive; 2], passive);
                for motor in drive.motors() {
                    let most = motor.max_effort * kick.weight();
                    block.row(axis.wrench, aims.coordinate - motor.speed, [-most, most], 0.0);
                }
                let Some((way, gap)) = drive.nearest_stop(axis.gap) else { return };
                let speed = -way * axis.speed;
                let drift = way * axis.wrench.power(block.motion_at(placed.origin)) + speed;
                let plastic =
                    kick.closing(gap, 0.0, tolerance).max(gap.min(0.0) * self.closing) + way * aims.coordinate;
                let (closing, bounds) = kick
                    .aim_point(
                        gap,
                        [speed, drift],
                        [drive.restitution, stop_rest_speed(bodies, kick, tolerance)],
                        tolerance,
                    )
                    .unwrap_or((plastic, PUSH_ONLY));
                let warm_start = if way == link.state.stop { link.state.stop_load * kick.warmth() } else { 0.0 };
                block.row(axis.wrench * way, closing, bounds, warm_start.min(bounds[1]));
            };
            // In a quiet region, closing a gap that allows sleep would only drag the bodies against their friction.
            let left = if kick.is_quiet { tolerance.slop / 2.0 } else { 0.0 };
            let locked = |axis: &Axis, load: f64| {
                [(axis.gap - axis.gap.clamp(-left, left)) * self.closing, load * kick.warmth()]
            };
            self.blocks.push([part, linkage.add_block(index, &mut solver.parts[part], sides, along, locked)]);
            locked_rows(solver, self.blocks[index], placed)
                .iter_mut()
                .zip(self.aims[index])
                .for_each(|(row, aim)| row.offset += aim);
        }
    }

    /// A blow changes how fast the bodies turn, and so where their anchors will be. Aims the rows anew after
    /// [`Self::look_ahead`], and returns whether that moves any anchor by more than is left alone.
    pub(super) fn aim_again(&mut self, region: &Region, bodies: &Bodies, solver: &mut Solver, kick: &Kick) -> bool {
        if self.linkage.is_empty() || kick.aim() == 0.0 {
            return false;
        }
        let mut has_moved = false;
        self.linkage.place_into(&mut self.ahead, |index| self.ends.motion(bodies, index));
        for (index, (link, placed)) in self.linkage.links.iter().zip(&self.ahead).enumerate() {
            let new = self.ends.aims(link, placed, kick).locked;
            let allowed = region.joints.all[self.sources[index]].tolerance.overlap();
            let old = std::mem::replace(&mut self.aims[index], new);
            for (row, (new, old)) in
                locked_rows(solver, self.blocks[index], placed).iter_mut().zip(new.into_iter().zip(old))
            {
                (row.offset, has_moved) =
                    (row.offset + new - old, has_moved || (new - old).abs() * kick.next > allowed);
            }
        }
        has_moved
    }

    /// Leaves the solver's forces in the joints.
    pub(super) fn read(&mut self, solver: &Solver, kick: &Kick) {
        let linkage = &mut self.linkage;
        for (index, &[part, block]) in self.blocks.iter().enumerate() {
            linkage.read(index, &solver.parts[part], block, kick.weight().recip());
            let (rows, link) = (solver.parts[part].scalars(block), &mut linkage.links[index]);
            let stop = link.joint.row_drive().and_then(|it| it.nearest_stop(linkage.placed[index].coordinate.gap));
            let (way, load) = stop.map_or((0.0, 0.0), |it| (it.0, rows[LIMIT].impulse / kick.weight()));
            // The limit's row points its own way.
            link.state.loads.effort += (way - 1.0) * load;
            (link.state.stop, link.state.stop_load) = (if load > 0.0 { way } else { 0.0 }, load);
        }
        linkage.share_gears();
    }

    /// The accounts of those forces. `means` are the bodies' mean motions in the kick.
    pub(super) fn book(
        &self,
        region: &Region,
        bodies: &Bodies,
        solver: &Solver,
        kick: &Kick,
        means: &[SolverBody],
    ) -> JointWork {
        let (linkage, ground, mut work) = (&self.linkage, ground(), JointWork::default());
        // An aim adds a speed across the motion, in proportion to the turn of a substep.
        let turn = self.turn(kick);
        work.credit = (!linkage.is_empty()).then(|| bodies.kinetic_energy() * (AIM_LOAN + turn * turn).min(JOINT_LOAN));
        for ((link, placed), aims) in linkage.links.iter().zip(&linkage.placed).zip(&self.aims) {
            for ((axis, load), aim) in placed.locked().iter().zip(link.state.loads.locked).zip(aims) {
                work.lent +=
                    (load * kick.weight()).abs() * (aim.abs() + axis.speed.abs() + axis.gap.abs() * self.closing);
            }
        }
        let has_stress = region.slice.store.space.volume().is_some();
        let is_inner = |link: &Link| link.ends[0].max(link.ends[1]) < bodies.awake && link.is_plain();
        for (index, link, placed) in linkage.between_bodies().filter(|it| has_stress || !is_inner(it.1)) {
            let (joined, impulse) = (&region.joints.all[self.sources[index]], linkage.wrench(index) * kick.weight());
            let [first, second] = link.ends.map(|index| means.get(index).unwrap_or(&ground));
            let sides = [first, &*second.image(link.shift)];
            work.journal.tally.virial += virial_between(sides, placed.origin, impulse.linear);
            joined.book_support(&region.members, impulse.shifted(placed.origin), &mut work.journal);
            for (side, sign) in sides.into_iter().zip([1.0, -1.0]).filter(|it| it.0.index == FIXED) {
                let given = sign * impulse.power(side.motion_at(placed.origin));
                (work.journal.tally.work_in, work.exempt) = (work.journal.tally.work_in + given, work.exempt + given);
                work.pulled = if given.abs() > work.pulled.0 {
                    (given.abs(), side.motion_at(placed.origin)[0].norm(), self.sources[index])
                } else {
                    work.pulled
                };
            }
            let Some(drive) = link.joint.row_drive() else { continue };
            let (axis, [part, block]) = (&placed.coordinate, self.blocks[index]);
            let (rows, mean) =
                (solver.parts[part].scalars(block), axis.wrench.power(relative_motion(sides, placed.origin)));
            let damper = rows[PASSIVE].impulse - drive.passive(axis.gap, 0.0)[0] * kick.weight();
            work.journal.tally.friction_loss -= (damper + rows[FRICTION].impulse) * mean;
            work.journal.tally.work_in += rows[MOTOR].impulse * mean;
            let normal_impulse = link.state.stop_load * kick.weight();
            let (loss, rest_speed) =
                (-normal_impulse * link.state.stop * mean, stop_rest_speed(bodies, kick, &joined.tolerance));
            work.exempt += rows[..LIMIT].iter().map(|row| row.impulse).sum::<f64>() * mean;
            // The works of a motor and a spring may cancel, but for their rounding.
            work.lent += 1e-12 * rows[..LIMIT].iter().map(|row| (row.impulse * mean).abs()).sum::<f64>();
            let blow = Blow {
                impulse,
                normal_impulse,
                approach_speed: -link.state.stop * axis.speed,
                rest_speed,
                loss,
                ..Blow::default()
            };
            if is_impact(&blow, &joined.tolerance, true) {
                work.journal.note_limit(region.time(), (joined.index, joined.entry), (placed, link.state.stop), &blow);
            }
        }
        // Wedged joints strain against each other, and lend far less than their loads suggest.
        work.lent = work.lent.min(work.credit.unwrap_or(0.0));
        work
    }

    /// The place in the region of the joint that the solver loads farthest past its strength, if any. For a mechanism
    /// that takes a blow in this kick it is the impulse that counts, and otherwise the force.
    pub(super) fn weakest(
        &self,
        region: &Region,
        bodies: &Bodies,
        kick: &Kick,
        struck: impl FnOnce() -> Vec<u32>,
    ) -> Option<usize> {
        let links = &self.linkage.links;
        links.iter().any(|link| link.joint.strength != Strength::default()).then_some(())?;
        let mechanism =
            |body: usize| bodies.all.get(body).map_or(NONE, |it| region.members[it.member as usize].mechanism);
        let of_link = |link: &Link| {
            if link.is_gear() { links[link.ends[1]].ends } else { link.ends }.map(mechanism).into_iter().min()
        };
        let mut struck: Vec<_> = struck().into_iter().map(|body| Some(mechanism(body as usize))).collect();
        for ((link, placed), &source) in links.iter().zip(&self.linkage.placed).zip(&self.sources) {
            let speed = placed
                .locked()
                .iter()
                .fold(-link.state.stop * placed.coordinate.speed, |most, axis| most.max(axis.speed.abs()));
            struck.extend(
                (speed > stop_rest_speed(bodies, kick, &region.joints.all[source].tolerance)).then(|| of_link(link)),
            );
        }
        let index = self.linkage.weakest(|index, link| match (&link.joint.strength, self.linkage.load(index)) {
            (strength, force) if struck.contains(&of_link(link)) => strength.shock(&(force * kick.weight())),
            (strength, force) => strength.strain(&force),
        })?;
        Some(self.sources[index])
    }

    /// The same if every load counts as a force.
    pub(super) fn most_strained(&self) -> Option<usize> {
        let index = self.linkage.weakest(|index, link| link.joint.strength.strain(&self.linkage.load(index)))?;
        Some(self.sources[index])
    }

    /// The widest gap of any joint that is wider than is left alone, in metres, or else zero.
    ///
    /// # Errors
    /// If a joint is so far apart that its bodies cannot be following it.
    pub(super) fn widest_gap(&self, region: &Region) -> Result<f64, Box<StepError>> {
        (0..).zip(&self.sources).try_fold(0.0, |widest: f64, (index, &source)| {
            let (gap, joined) = (self.linkage.gap(index), &region.joints.all[source]);
            if gap > TORN * joined.link.joint.lever {
                return Err(torn(region, source));
            }
            Ok(if gap > joined.tolerance.slop { widest.max(gap) } else { widest })
        })
    }

    /// Turns the rows of the last kick into those of a position correction.
    pub(super) fn correct(&self, solver: &mut Solver) {
        for ((link, placed), &[part, block]) in self.linkage.links.iter().zip(&self.linkage.placed).zip(&self.blocks) {
            let rows = solver.parts[part].rows_mut(block);
            let (along, locked) = rows.split_at_mut(rows.len() - placed.locked().len());
            locked.iter_mut().zip(placed.locked()).for_each(|(row, axis)| (row.offset, row.impulse) = (axis.gap, 0.0));
            along.iter_mut().for_each(|row| (row.bounds, row.impulse) = ([0.0; 2], 0.0));
            if let Some((_, gap)) = link.joint.row_drive().and_then(|it| it.nearest_stop(placed.coordinate.gap)) {
                (along[LIMIT].offset, along[LIMIT].bounds) = (gap, PUSH_ONLY);
            }
        }
    }

    /// The members that a joint keeps awake.
    pub(super) fn restless<'s>(&'s self, region: &'s Region) -> impl Iterator<Item = u32> {
        let is_restless = |&(index, joined): &(usize, &Joined)| {
            self.linkage.gap(index) > joined.tolerance.slop
                || !sleep::joint_allows_sleep(&self.linkage.links[index], joined.is_driven(&region.members))
        };
        let members = self
            .sources
            .iter()
            .map(|&it| &region.joints.all[it])
            .enumerate()
            .filter(is_restless)
            .flat_map(|it| it.1.members());
        members.filter(|&member| region.members[member as usize].status == Status::Awake)
    }
}

pub(super) fn torn(region: &Region, source: usize) -> Box<StepError> {
    Box::new(StepError::Torn { time: region.time(), joint: region.joints.all[source].entry.name.to_string() })
}

fn stop_rest_speed(bodies: &Bodies, kick: &Kick, tolerance: &Tolerance) -> f64 {
    rest::rest_speed(bodies.pull, tolerance, kick.horizon).max(tolerance.slop / kick.horizon)
}

fn locked_rows<'s>(solver: &'s mut Solver, [part, block]: [usize; 2], placed: &Placed) -> &'s mut [Row] {
    let rows = solver.parts[part].rows_mut(block);
    let first = rows.len() - placed.locked().len();
    &mut rows[first..]
}
