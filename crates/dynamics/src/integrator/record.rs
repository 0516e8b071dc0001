//! What the stages of a substep have found, and what follows from them together: the motion, its error, the first
//! event, and the accounts.

use arrayvec::ArrayVec;
use carom_geom::toi::MotionSample;
use carom_geom::{Mat3, Vec3};

use super::accounts::{Accounts, Exchange};
use super::drift::Drift;
use super::forces::{Margin, Measure};
use super::modes::{Mode, slip_rate};
use super::scales::Scales;
use super::scheme::{DEGREE, MOST_STAGES, Scheme, integral};
use super::{Island, Motion, Stage, forces, joints};
use crate::trajectory::{Change, Polynomial};
use crate::tuning::{MARGIN_SAFETY, SLIP_LEAD, SLIP_RESPONSE};
use crate::{Wrench, virial};

/// One stage's findings.
#[derive(Debug, Default)]
struct Findings {
    /// For each member.
    rates: Vec<Change>,
    /// For each manifold.
    slip_rates: Vec<Motion>,
    margins: Vec<Margin>,
    /// For each support.
    exchanges: Vec<Exchange>,
    friction_power: f64,
    virial: Mat3,
}

impl Findings {
    /// Adds a force on the body at the second place, about `origin`, and its reaction on the first.
    #[inline(always)]
    fn exert(
        &mut self,
        island: &Island,
        motions: &[MotionSample],
        (places, shift): ([usize; 2], Vec3),
        origin: Vec3,
        force: Wrench,
    ) {
        for (place, origin, force) in [(places[0], origin, -force), (places[1], origin - shift, force)] {
            match island.members.get(place) {
                Some(member) => {
                    self.rates[place].velocity += force.linear * member.inertia.inverse_mass();
                    self.rates[place].angular_momentum += force.shifted(origin - motions[place].centre).angular;
                    if island.has_virial {
                        self.virial += virial(motions[place].centre, origin, force.linear);
                    }
                }
                None => self.exchanges[place - island.members.len()].add(-force, origin, &motions[place]),
            }
        }
    }
}

/// The rates of each stage that has a weight, and that weight times `length`.
#[inline]
fn terms<'a>(stages: &'a [Findings], weights: &[f64], length: f64) -> ArrayVec<(&'a [Change], f64), MOST_STAGES> {
    let weighted = stages.iter().zip(weights).filter(|it| *it.1 != 0.0);
    weighted.map(|(stage, weight)| (&stage.rates[..], weight * length)).collect()
}

#[inline(always)]
fn sum(terms: &[(&[Change], f64)], member: usize) -> Change {
    let mut total = Change::default();
    terms.iter().for_each(|(rates, time)| total.add(&rates[member], *time));
    total
}

#[derive(Debug, Default)]
pub(super) struct Record {
    stages: [Findings; MOST_STAGES],
    /// Each member's change since the start, at the stage at hand.
    pub changes: Vec<Change>,
    /// The speed of each slip that slides, and its rate, at the start.
    stops: Vec<[f64; 2]>,
    /// Of the substep that the first stage was found for.
    length: f64,
}

impl Record {
    pub(super) fn clear(&mut self, island: &Island) {
        self.changes.clear();
        self.changes.resize(island.members.len(), Change::default());
    }

    pub(super) fn rates(&self, stage: usize) -> &[Change] {
        &self.stages[stage].rates
    }

    /// Keeps what the solver has found as the stage `number`.
    pub(super) fn note(&mut self, number: usize, island: &Island, stage: &Stage, length: f64) {
        self.length = if number == 0 { length } else { self.length };
        let (Stage { kinematics, modes, scales, solver, .. }, found) = (stage, &mut self.stages[number]);
        found.rates.clear();
        found.rates.extend(island.members.iter().zip(&kinematics.motions).zip(&self.changes).map(
            |((member, motion), change)| Change {
                travel: motion.velocity,
                velocity: member.acceleration,
                turn: change.turn_rate(motion.angular_velocity),
                angular_momentum: member.torque,
            },
        ));
        found.exchanges.clear();
        found.exchanges.resize(island.supports.len(), Exchange::default());
        found.slip_rates.clear();
        found.margins.clear();
        (found.friction_power, found.virial) = (0.0, Mat3::zeros());
        self.stops.truncate(if number == 0 { 0 } else { usize::MAX });
        let mut block = 0;
        for (manifold, mode) in island.manifolds.iter().zip(modes) {
            let contact = kinematics.contact(island, manifold);
            forces::margins(solver, &contact, manifold, mode, scales, &mut found.margins);
            let slides = mode.grips.iter().any(|grip| !grip.sticks);
            let rate = if slides { slip_rate(solver, &contact) } else { Motion::default() };
            found.slip_rates.push(rate);
            for grip in mode.grips.iter().filter(|grip| number == 0 && !grip.sticks) {
                self.stops.push(
                    [mode.slip, rate]
                        .map(|it| mode.slip_of(grip.friction, it, contact.normal(), manifold.size).dot(&grip.way)),
                );
            }
            if mode.corners.is_empty() {
                continue;
            }
            let [normal, friction] = solver.parts[0].impulses(block, contact.origin);
            block += 1;
            // A friction that sticks may strain against the face, and only seems to work on a stage's error.
            let slipping = mode.grips.iter().filter(|grip| !grip.sticks);
            found.friction_power -= slipping.map(|grip| grip.force.power(contact.slip())).sum::<f64>();
            if let Some(support) = manifold.belt_support() {
                found.exchanges[support].work -= friction.linear.dot(&contact.belt());
            }
            found.exert(island, &kinematics.motions, island.ends(manifold), contact.origin, normal + friction);
        }
        let Some(world) = island.world else { return };
        for (index, link, placed) in kinematics.joints.between_bodies() {
            found.exert(
                island,
                &kinematics.motions,
                (link.ends, link.shift),
                placed.origin,
                kinematics.joints.wrench(index),
            );
        }
        let stops = (number == 0).then_some(&mut self.stops);
        let [lost, given] =
            joints::note((&kinematics.joints, &stage.joint_modes), (solver, block), scales, &mut found.margins, stops);
        (found.friction_power, found.exchanges[world].work) =
            (found.friction_power + lost, found.exchanges[world].work + given);
        for (index, (member, motion)) in
            island.members.iter().zip(&kinematics.motions).enumerate().filter(|it| !it.1.0.drag.is_none())
        {
            let drag = member.drag.on(motion.velocity, motion.angular_velocity);
            found.exert(
                island,
                &kinematics.motions,
                ([island.members.len() + world, index], Vec3::zeros()),
                motion.centre,
                drag,
            );
            found.friction_power -= drag.power([motion.velocity, motion.angular_velocity]);
        }
    }

    /// Whether some margin has overrun by more than this at the first stage.
    pub(super) fn starts_outside(&self, overrun: f64) -> bool {
        self.stages[0].margins.iter().any(|margin| margin.value < -overrun)
    }

    /// Whether some force is past its bound at the first stage by more than all that are in play.
    pub(super) fn starts_absurd(&self, scales: &Scales) -> bool {
        let floor = -10.0 * scales.acceleration / scales.slack();
        self.stages[0].margins.iter().any(|margin| margin.measure == Measure::Force && margin.value < floor)
    }

    /// Whether the first stage must be found again for a substep of this length, since some friction slides.
    pub(super) fn depends_on_length(&self, length: f64) -> bool {
        !self.stops.is_empty() && length != self.length
    }

    /// When the first slip would stop, at its first rate.
    pub(super) fn time_to_stop(&self, scales: &Scales) -> f64 {
        let slowing = self.stops.iter().filter(|[slip, rate]| *slip > scales.stuck_speed() && *rate < 0.0);
        slowing.map(|[slip, rate]| slip / -rate).fold(f64::INFINITY, f64::min)
    }

    /// The longest substep, up to `length`, in which no friction leads its slip by more than a negligible speed.
    pub(super) fn time_to_veer(&self, island: &Island, stage: &Stage, length: f64) -> f64 {
        let (mut longest, allowed) = (length, SLIP_LEAD * stage.scales.tolerance * stage.scales.speed);
        for ((manifold, mode), rate) in island.manifolds.iter().zip(&stage.modes).zip(&self.stages[0].slip_rates) {
            for grip in mode.grips.iter().filter(|grip| !grip.sticks) {
                let normal = stage.kinematics.points[manifold.points.start].normal;
                let [slip, rate] = [mode.slip, *rate].map(|it| mode.slip_of(grip.friction, it, normal, manifold.size));
                let lead = forces::creep(manifold, (mode, grip), slip.norm(), (length, &stage.scales)).1;
                let excess = lead - allowed / rate.cross(&grip.way).norm();
                longest = longest.min(length - excess.max(0.0) / SLIP_RESPONSE);
            }
        }
        // Where friction jams, the rates have no bound, and no time would be short enough.
        longest.max(length.min(stage.scales.grace()))
    }

    /// Sets the changes to the earlier stages' rates times these weights and `length`.
    pub(super) fn extrapolate(&mut self, weights: &[f64], length: f64) {
        let terms = terms(&self.stages, weights, length);
        self.changes.iter_mut().enumerate().for_each(|(member, change)| *change = sum(&terms, member));
    }

    /// The same for the slips.
    pub(super) fn extrapolate_slips(&self, weights: &[f64], length: f64, modes: &mut [Mode]) {
        for (index, mode) in modes.iter_mut().enumerate().filter(|it| it.1.grips.iter().any(|grip| !grip.sticks)) {
            mode.slip = self.stages.iter().zip(weights).fold(mode.first_slip, |[linear, angular], (stage, weight)| {
                [
                    linear + stage.slip_rates[index][0] * (weight * length),
                    angular + stage.slip_rates[index][1] * (weight * length),
                ]
            });
        }
    }

    /// Whether each member's force and torque at a stage are those of the first.
    pub(super) fn is_steady(&self, stage: usize, island: &Island, scales: &Scales) -> bool {
        let allowed = 0.01 * scales.tolerance * scales.acceleration;
        island.members.iter().zip(self.rates(0).iter().zip(self.rates(stage))).all(|(member, (first, later))| {
            let turning = member
                .inertia
                .angular_velocity(&member.state.orientation, later.angular_momentum - first.angular_momentum);
            (later.velocity - first.velocity).amax() + turning.amax() * member.radius <= allowed
        })
    }

    /// The substep's error, in tolerances.
    pub(super) fn error(&self, scheme: &Scheme, island: &Island, scales: &Scales, length: f64) -> f64 {
        let motion = scheme.error(|weights| self.estimate(weights, island, scales, length)) / scales.tolerance;
        // The loads jump at the stage where a slip stops, however short the substep is.
        let stops = length >= self.time_to_stop(scales);
        let loads = if stops { 0.0 } else { self.error_in_loads(scheme, island, scales, length) };
        if loads > motion { loads } else { motion }
    }

    /// The motion may be simple while its loads are not, as when a motor holds its speed against a spring, or a block
    /// slides over an edge. This is the error in their work and their margins, over what is allowed.
    pub(super) fn error_in_loads(&self, scheme: &Scheme, island: &Island, scales: &Scales, length: f64) -> f64 {
        // Rounding in the forces would shorten a substep without end.
        if length <= scales.grace() {
            return 0.0;
        }
        let stages = &self.stages[..=scheme.last];
        let error = |value: &dyn Fn(&Findings) -> f64| {
            stages.iter().zip(scheme.errors[0]).map(|(stage, weight)| value(stage) * weight).sum::<f64>().abs()
        };
        let of_margin = |index: usize| {
            let least = stages.iter().map(|it| it.margins[index].value).fold(f64::INFINITY, f64::min);
            error(&|it| it.margins[index].value) / (least / MARGIN_SAFETY).max(1.0)
        };
        let work = error(&|it| it.exchanges.iter().map(|it| it.work).sum()) * length;
        let loads = (0..).zip(&stages[0].margins).filter(|it| it.1.measure != Measure::Slip);
        loads.map(|it| of_margin(it.0)).fold(work / scales.negligible_energy(island), f64::max)
    }

    /// The greatest error of any member by these weights, as a share of its size or speed.
    fn estimate(&self, weights: &[f64], island: &Island, scales: &Scales, length: f64) -> f64 {
        let (mut greatest, terms) = (0.0, terms(&self.stages, weights, length));
        for (index, member) in island.members.iter().enumerate() {
            let error = sum(&terms, index);
            let turning = member.inertia.angular_velocity(&member.state.orientation, error.angular_momentum);
            let of_place = (error.travel.norm() + error.turn.norm() * member.radius) / member.size;
            let share = of_place + (error.velocity.norm() + turning.norm() * member.radius) / scales.speed;
            // Written so that an error that is not a number wins.
            greatest = if share <= greatest { greatest } else { share.min(f64::MAX) };
        }
        greatest
    }

    /// One for each member.
    pub(super) fn polynomials(&self, scheme: &Scheme, length: f64) -> impl Iterator<Item = Polynomial> {
        let of_power = |power: usize| {
            let weights: ArrayVec<_, MOST_STAGES> =
                scheme.weights.iter().map(|it| *it.get(power).unwrap_or(&0.0)).collect();
            terms(&self.stages, &weights, length)
        };
        let powers: ArrayVec<_, DEGREE> = (0..scheme.degree()).map(of_power).collect();
        (0..self.changes.len()).map(move |member| Polynomial {
            terms: std::array::from_fn(|power| sum(&powers[power], member)),
            higher: powers[4..].iter().map(|terms| sum(terms, member)).collect(),
            duration: length,
        })
    }

    /// The share of the substep after which the first margin has overrun, or else one. Within the share `grace`, a
    /// force may overrun by as much more as its time is shorter.
    pub(super) fn first_event(&self, scheme: &Scheme, grace: f64) -> f64 {
        let (mut first, stages) = (1.0, &self.stages[..scheme.nodes.len()]);
        for (index, start) in stages[0].margins.iter().enumerate() {
            let floor = |share: f64| {
                start.value.min(0.0) - if start.measure == Measure::Force { (grace / share).max(1.0) } else { 1.0 }
            };
            if stages.iter().all(|stage| stage.margins[index].value >= floor(1.0)) {
                continue;
            }
            let curve = scheme.curve(|stage| stages[stage].margins[index].value);
            let has_overrun = |share: f64| curve(share) < floor(share);
            let Some(mut after) = (1..=8).map(|eighths| first * f64::from(eighths) / 8.0).find(|&it| has_overrun(it))
            else {
                continue;
            };
            let mut before = after - first / 8.0;
            for _ in 0..40 {
                let middle = before.midpoint(after);
                *(if has_overrun(middle) { &mut after } else { &mut before }) = middle;
            }
            first = after;
        }
        first
    }

    pub(super) fn accounts(
        &self,
        scheme: &Scheme,
        island: &Island,
        [start, length]: [f64; 2],
        drift: &Drift,
    ) -> Accounts {
        let (stages, weights) = (&self.stages, scheme.weights);
        let given = |support: usize| {
            integral(weights, length, |term: &mut Exchange, stage, weight| {
                term.add_scaled(&stages[stage].exchanges[support], weight)
            })
        };
        let supports = island
            .supports
            .iter()
            .zip(&drift.given)
            .enumerate()
            .map(|(index, (it, first))| (it.0, *first, given(index)));
        let friction =
            integral(weights, length, |term: &mut f64, stage, weight| *term += stages[stage].friction_power * weight);
        let virial = island.has_virial.then(|| {
            Box::new(integral(weights, length, |term: &mut Mat3, stage, weight| *term += stages[stage].virial * weight))
        });
        Accounts { impact_loss: drift.loss.max(0.0), start, length, friction, virial, supports: supports.collect() }
    }
}
