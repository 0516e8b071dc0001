//! Lasting contact, joints and drag, integrated to high order.
//!
//! At the start of a substep one solve finds each contact's *mode*: which points bear a load, and which frictions
//! stick. While the modes last, the island follows smooth equations whose forces come from a linear solve. Dormand and
//! Prince's methods integrate them, and their error estimate sets the substep. Each mode has *margins*, such as a
//! normal force or the speed of a slip, and the substep ends where the first of them runs out.

mod accounts;
mod centres;
mod chain;
mod choice;
mod drift;
mod fits;
mod forces;
mod freedom;
mod island;
mod joints;
mod kinematics;
mod limits;
mod modes;
mod record;
mod redundancy;
mod scales;
mod scheme;
mod stage;
mod stiffness;

pub use accounts::Accounts;
use carom_geom::Vec3;
pub use chain::{Chain, Path, Pin, Swing, Turn};
use drift::Drift;
pub use island::{Island, Manifold, Member, Side};
use modes::Mode;
use record::Record;
use redundancy::Course;
use scheme::{ATTEMPTS, SIMPSON, Scheme, Trial, end_of, even_length};
use stage::Stage;
use stiffness::Stiffness;

use crate::trajectory::Change;
use crate::tuning::{COASTING_GAIN, SUBSTEP_SOLVES, SUBSTEP_TURN};
use crate::{State, Trajectory};

/// What is asked of one substep.
#[derive(Clone, Copy, Debug)]
pub struct Request {
    /// When it starts, and the latest that it may end.
    pub span: [f64; 2],
    /// The error that it may make, as a share of each body's size and speed.
    pub tolerance: f64,
    /// The length that the last substep suggested, which is infinite if the forces were steady.
    pub suggestion: f64,
    /// The most that one solve may spend, in row updates.
    pub work: usize,
}

/// A solve has failed, or would cost more than is allowed.
#[derive(Clone, Copy, Debug)]
pub struct Unsolved;

/// What a substep has found, beside its trajectories.
#[derive(Debug)]
pub struct Substep {
    /// When the trajectories end.
    pub end: f64,
    /// It is so short that many like it in a row would get nowhere.
    pub is_brief: bool,
    /// For the next request.
    pub suggestion: f64,
    /// What the contacts do meanwhile.
    pub accounts: Accounts,
}

/// Takes islands through substeps. Its buffers serve one island after another.
#[derive(Debug, Default)]
pub struct Integrator {
    /// One for each member, after [`Self::advance`].
    pub trajectories: Vec<Trajectory>,
    /// The row updates spent since the caller last cleared this.
    pub work: usize,
    stage: Stage,
    record: Record,
    drift: Drift,
    /// For the solves that must leave the stage as it is.
    probe: Stage,
}

impl Integrator {
    /// Guesses that every contact of an island without joints presses and sticks, which takes one linear solve. If even
    /// pressure then breaks no bound, leaves those forces in the island's points and returns true.
    pub fn try_standing(&mut self, island: &mut Island, request: &Request) -> bool {
        self.stage.begin(island, request);
        choice::assume_standing(island, &mut self.stage);
        let stands = self.first_stage(island, request, 0.0).is_ok() && !self.record.starts_outside(1e-3);
        if stands {
            forces::share_out(&self.stage, island);
        }
        stands
    }

    /// Finds the modes, and leaves the forces in the island's points.
    ///
    /// # Errors
    /// If no forces are found.
    pub fn find_modes(&mut self, island: &mut Island, request: &Request) -> Result<(), Unsolved> {
        let Self { stage, probe, drift, work, .. } = self;
        stage.begin(island, request);
        let scales = stage.scales;
        for captures in [true, false] {
            stage.scales = scales;
            let found = choice::choose(island, stage, captures, work);
            island.points.copy_from_slice(&stage.kinematics.points);
            joints::share_out(&stage.kinematics.joints, &stage.joint_modes, &mut island.joints);
            *drift = found.and_then(|()| Drift::find(island, stage, probe, work))?;
            if drift.is_gentle {
                return Ok(());
            }
        }
        // Contacts that nearly lock each other stop only if the bodies do. They creep on until that counts as a slip.
        if island.joints.is_empty() {
            *drift = Drift::none(island);
        }
        Ok(())
    }

    /// After [`Self::find_modes`], the joint that is loaded farthest past its strength, if any is.
    pub fn broken_joint(&mut self, island: &mut Island, request: &Request) -> Option<usize> {
        (island.joints.iter().any(|it| it.joint.strength.is_finite()) && self.share_load(island, request))
            .then_some(())?;
        let joints = &self.stage.kinematics.joints;
        joints.weakest(|index, link| link.joint.strength.strain(&joints.load(index)))
    }

    /// After [`Self::find_modes`], the greatest acceleration of any point of a member, or infinity if that is not
    /// known.
    pub fn acceleration(&self, island: &Island, member: usize) -> f64 {
        self.stage.acceleration(island, member)
    }

    /// After [`Self::find_modes`], shares the load among the island's points by even pressure, if that is affordable.
    /// Returns whether it was. [`Self::acceleration`] then gives what those forces do.
    pub fn share_load(&mut self, island: &mut Island, request: &Request) -> bool {
        self.first_stage(island, request, 0.0).map(|()| forces::share_out(&self.stage, island)).is_ok()
    }

    /// After [`Self::share_load`], whether those forces keep within their bounds.
    pub fn holds(&self) -> bool {
        !self.record.starts_outside(1.0)
    }

    /// After [`Self::find_modes`], takes one substep. If that reaches the end of the span, the island's points are
    /// left as they are there.
    ///
    /// # Errors
    /// If the forces cannot be followed.
    pub fn advance(&mut self, island: &mut Island, request: &Request) -> Result<Substep, Unsolved> {
        let ([start, latest], length) = (request.span, self.open_substep(island, request)?);
        let Stage { stiffness, kinematics, scales, .. } = &self.stage;
        let is_strained = stiffness.is_raised() && kinematics.joints.is_strained(scales.stuck_speed());
        let steady = if request.suggestion.is_infinite() { self.try_steady(island, request, length) } else { None };
        let (scheme, length, suggestion) = match steady {
            Some(length) => (&SIMPSON, length, f64::INFINITY),
            None => {
                let mut found = self.integrate(island, request, length)?;
                if is_strained && self.stage.stiffness.is_raised() {
                    let length = self.reopen_stiffly(island, request)?;
                    found = self.integrate(island, request, length)?;
                }
                let (scheme, length, suggestion) = found;
                self.interpolate(scheme, island, request, length)?;
                (scheme, length, suggestion)
            }
        };
        let share = self.record.first_event(scheme, self.stage.scales.grace() / length);
        let course = Course { island, stage: &self.stage, trajectories: &self.trajectories, start, length };
        let share = course.lasting_share(share, &mut self.probe, &mut self.work);
        let end = limits::first_limit(island, &self.trajectories, [start, end_of(request.span, share * length)]);
        self.trajectories.iter_mut().for_each(|trajectory| trajectory.cut(end));
        if end == latest && scheme.last + 1 == scheme.nodes.len() {
            forces::share_out(&self.stage, island);
        }
        // A slip that dies away needs many short substeps, but it does end, and contact pays for them from a budget.
        let is_paced = end - start > suggestion / 2.0 && !island.manifolds.is_empty();
        let is_brief = end < latest && end - start < 0.1 * self.stage.scales.grace() && !is_paced;
        let accounts = self.record.accounts(scheme, island, [start, length], &self.drift);
        // Where friction jams, as in Painlevé's paradox, the equations of the modes can make it push.
        if accounts.friction_work(end) > self.stage.scales.negligible_energy(island) {
            return Err(Unsolved);
        }
        Ok(Substep { end, is_brief, suggestion, accounts })
    }

    /// Removes drift and finds the first stage. Returns the longest that the substep may be.
    fn open_substep(&mut self, island: &mut Island, request: &Request) -> Result<f64, Unsolved> {
        self.drift.remove(island, &mut self.stage, request.span[0]);
        self.work += freedom::measure(island, &mut self.stage, &mut self.probe.solver);
        let turning = self.time_to_turn(island, request.suggestion.is_finite());
        let mut length = even_length(request.span, request.suggestion.min(turning));
        if island.manifolds.is_empty() {
            self.stage.tree.plan(&mut self.stage.kinematics.joints, island.members.len());
        }
        self.first_stage(island, request, length)?;
        // The modes contradict each other, as where friction jams.
        if self.record.starts_absurd(&self.stage.scales) {
            return Err(Unsolved);
        }
        // End the substep where a slip stops. The next one then finds that it sticks.
        length = length.min(self.record.time_to_stop(&self.stage.scales));
        length = length.min(self.stage.time_to_widen(island));
        length = self.record.time_to_veer(island, &self.stage, length);
        if !island.joints.is_empty() {
            // A hinge that gains speed must not turn so far that its turns are miscounted.
            let turning = |(member, rate): (&Member, &Change)| {
                member.inertia.angular_velocity(&member.state.orientation, rate.angular_momentum).norm()
            };
            length = length.min(
                (SUBSTEP_TURN / island.members.iter().zip(self.record.rates(0)).map(turning).fold(0.0, f64::max))
                    .sqrt(),
            );
        }
        Ok(length)
    }

    /// Joints that give way leave some of their drift, and stiff ones would work on that. Removes it too, once it is known
    /// that they do not coast, and opens the substep again.
    fn reopen_stiffly(&mut self, island: &mut Island, request: &Request) -> Result<f64, Unsolved> {
        self.restart_with(self.stage.stiffness.for_good(), island, request, 0.0)?;
        self.drift = Drift::find(island, &self.stage, &mut self.probe, &mut self.work)?.after(&self.drift);
        self.open_substep(island, request)
    }

    fn first_stage(&mut self, island: &Island, request: &Request, length: f64) -> Result<(), Unsolved> {
        self.record.clear(island);
        self.stage.solver.restart(island.members.len());
        self.evaluate(island, request, 0, length)?;
        let has_shares = std::mem::replace(&mut self.stage.is_solved, true);
        if has_shares && self.record.starts_outside(1.0) && !self.stage.keeps_shares {
            self.stage.keeps_shares = true;
            self.stage.modes.iter_mut().for_each(Mode::restore);
            joints::restore(&mut self.stage.kinematics.joints, &self.stage.joint_modes);
            self.stage.solver.restart(island.members.len());
            self.evaluate(island, request, 0, length)?;
        }
        while stiffness::stiffen(&mut self.stage, island, &mut self.probe.solver) {
            self.evaluate(island, request, 0, length)?;
        }
        Ok(())
    }

    /// Solves for the forces where the bodies have been placed, and records them as the stage `number`.
    fn evaluate(&mut self, island: &Island, request: &Request, number: usize, length: f64) -> Result<(), Unsolved> {
        // Without contact, time-stepping would be no cheaper.
        if self.work > SUBSTEP_SOLVES * request.work && !island.manifolds.is_empty() {
            return Err(Unsolved);
        }
        self.work += forces::solve(&mut self.stage, island, length, request.work)?;
        self.record.note(number, island, &self.stage, length);
        Ok(())
    }

    /// The time in which some body or contact turns by the most that a substep allows. Without joints, a sphere's
    /// turning counts only if it is `integrated`, and may then go farther.
    fn time_to_turn(&self, island: &Island, integrated: bool) -> f64 {
        let kinematics = &self.stage.kinematics;
        let members = island.members.iter().zip(&kinematics.motions).map(|(member, motion)| {
            motion.angular_velocity.norm()
                * if !member.is_round || !island.joints.is_empty() {
                    1.0
                } else if integrated {
                    0.4
                } else {
                    0.0
                }
        });
        let supports = island.supports.iter().map(|(_, it)| it.frequency().max(it.limits().angular_speed));
        SUBSTEP_TURN
            / members.chain(supports).chain(kinematics.rates.iter().map(|it| it.normal.norm())).fold(0.0, f64::max)
    }

    /// Holds the first stage's forces, and returns for how long, if they are still right halfway and at the end.
    fn try_steady(&mut self, island: &Island, request: &Request, mut length: f64) -> Option<f64> {
        let start = request.span[0];
        self.trajectories.clear();
        for (member, rate) in island.members.iter().zip(self.record.rates(0)) {
            let span = [start, (start + length).max(start.next_up())];
            let trajectory =
                Trajectory::forced(span, member.state, member.inertia, rate.velocity, rate.angular_momentum);
            length = if trajectory.end() < span[1] { trajectory.end() - start } else { length };
            self.trajectories.push(trajectory);
        }
        for (number, time) in [(1, length / 2.0), (2, length)] {
            self.stage.kinematics.place(island, start + time, |member| self.trajectories[member].at(start + time));
            self.record.extrapolate_slips(&[time], 1.0, &mut self.stage.modes);
            self.evaluate(island, request, number, length).ok()?;
            self.record.is_steady(number, island, &self.stage.scales).then_some(())?;
        }
        (self.record.error_in_loads(&SIMPSON, island, &self.stage.scales, length) <= 1.0).then_some(length)
    }

    /// Returns the scheme, the length whose error is within the tolerance, and a suggestion for the next.
    fn integrate(
        &mut self,
        island: &Island,
        request: &Request,
        length: f64,
    ) -> Result<(&'static Scheme, f64, f64), Unsolved> {
        let longest = length.min(self.time_to_turn(island, true));
        let first = Trial::new(longest, request.suggestion, request.tolerance, island.manifolds.is_empty());
        let mut trial = first;
        for _ in 0..ATTEMPTS {
            let error = self.error_of(&trial, island, request);
            let (suggestion, stiff) = (trial.suggest(error), self.stage.stiffness);
            if stiff.may_coast(suggestion, error, request.tolerance) {
                self.restart_with(Stiffness::COASTING, island, request, trial.length)?;
                if self.error_of(&trial, island, request) < error / COASTING_GAIN {
                    trial = first;
                    self.restart_with(Stiffness::COASTING, island, request, longest)?;
                } else {
                    self.restart_with(stiff.for_good(), island, request, trial.length)?;
                }
            } else if error <= 1.0 {
                let is_steady = self.record.is_steady(trial.scheme().last, island, &self.stage.scales);
                return Ok((trial.scheme(), trial.length, if is_steady { f64::INFINITY } else { suggestion }));
            } else {
                trial = trial.shortened(suggestion);
            }
        }
        Err(Unsolved)
    }

    /// Makes an attempt, and returns its error in tolerances.
    fn error_of(&mut self, trial: &Trial, island: &Island, request: &Request) -> f64 {
        let (scheme, length) = (trial.scheme(), trial.length);
        let stages = usize::from(!self.record.depends_on_length(length))..scheme.last + 1;
        let made = self.attempt(scheme, stages, island, request, length);
        made.map_or(f64::INFINITY, |()| self.record.error(scheme, island, &self.stage.scales, length))
    }

    /// Finds the first stage again, with joints of another stiffness.
    fn restart_with(
        &mut self,
        stiffness: Stiffness,
        island: &Island,
        request: &Request,
        length: f64,
    ) -> Result<(), Unsolved> {
        self.stage.stiffness = stiffness;
        self.stage.kinematics.place(island, request.span[0], |member| island.members[member].state);
        self.record.extrapolate_slips(&[], length, &mut self.stage.modes);
        self.first_stage(island, request, length)
    }

    /// Gives the members the trajectories of the substep that has been integrated.
    fn interpolate(
        &mut self,
        scheme: &Scheme,
        island: &mut Island,
        request: &Request,
        length: f64,
    ) -> Result<(), Unsolved> {
        let start = request.span[0];
        if scheme.last + 1 < scheme.nodes.len() {
            forces::share_out(&self.stage, island);
            self.attempt(scheme, scheme.last + 1..scheme.nodes.len(), island, request, length)?;
        }
        self.trajectories.clear();
        let span = [start, (start + length).max(start.next_up())];
        let motions = island.members.iter().zip(self.record.polynomials(scheme, length));
        self.trajectories.extend(motions.map(|(it, motion)| Trajectory::polynomial(span, it.state, motion)));
        Ok(())
    }

    /// Evaluates some of a scheme's stages.
    fn attempt(
        &mut self,
        scheme: &Scheme,
        stages: std::ops::Range<usize>,
        island: &Island,
        request: &Request,
        length: f64,
    ) -> Result<(), Unsolved> {
        for number in stages {
            let (time, weights) = (request.span[0] + length * scheme.nodes[number], scheme.stages[number]);
            self.record.extrapolate(weights, length);
            self.record.extrapolate_slips(weights, length, &mut self.stage.modes);
            let state =
                |member: usize| -> State { self.record.changes[member].applied_to(&island.members[member].state) };
            self.stage.kinematics.place(island, time, state);
            self.evaluate(island, request, number, length)?;
        }
        Ok(())
    }
}

/// A relative velocity at a point and a relative angular velocity, or the rates of both.
type Motion = [Vec3; 2];

/// The same motion at a point `arm` away.
#[inline]
fn moved([linear, angular]: Motion, arm: Vec3) -> Motion {
    [linear + angular.cross(&arm), angular]
}
