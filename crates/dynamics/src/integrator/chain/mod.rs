//! A *chain*: a row of bodies on ball joints under gravity alone, which hangs by one end or flies free.
//!
//! Its links' orientations say where all of it is, so only they are integrated, and its joints cannot come apart. The
//! [`super::Integrator`] gives the same motion at several times the cost.

mod forces;
mod layout;

use arrayvec::ArrayVec;

use carom_geom::{Quat, Vec3};
use forces::{Placed, Turning};
pub use layout::Pin;
use layout::{Layout, Seat, refill};
use nalgebra::Quaternion;

use super::scheme::{ATTEMPTS, MOST_STAGES, Scheme, Trial, end_of, even_length};
use super::{Member, Request, Unsolved};
use crate::both::{Both, Vector};
use crate::tuning::{CHAIN_DRIFT, SUBSTEP_TURN};
use crate::{State, Wrench};

/// What a substep of a chain has found.
#[derive(Clone, Copy, Debug)]
pub struct Swing {
    /// When it ends.
    pub end: f64,
    /// For the next request.
    pub suggestion: f64,
    /// The impulse of gravity, and that of the point that it hangs from, with their moments about the world's origin.
    pub impulses: [Wrench; 2],
}

/// Where a link's centre has gone in a substep.
#[derive(Clone, Copy, Debug)]
pub struct Path {
    /// The link's place among the members.
    pub member: usize,
    /// Its start, and from there to its end.
    pub chord: [Vec3; 2],
    /// The greatest at any stage.
    pub acceleration: f64,
}

/// How a link has turned in a substep.
#[derive(Clone, Copy, Debug)]
pub struct Turn {
    /// At the start and at the end.
    pub orientations: [Quat; 2],
    /// The greatest acceleration that this gives a point a metre from the centre, by the stages.
    pub whirl: f64,
}

/// The centres of a link of each half.
#[derive(Clone, Copy, Debug, Default)]
struct Centres {
    /// Their positions and velocities.
    motion: [Vector; 2],
    /// Where the last substep found them, and the greatest square of their accelerations in it.
    start: Vector,
    peak: Both,
    /// The greatest squares of their angular velocities, and of their angular accelerations.
    turning: [Both; 2],
}

/// Each link's rate at a stage, and the force of the ground.
type Stage = (Vec<Turning>, Vec3);

/// Takes chains through substeps. Its buffers serve one after another.
#[derive(Debug, Default)]
pub struct Chain {
    layout: Layout,
    gravity: Vec3,
    /// The position and the velocity of its centre of mass.
    centre: [Vec3; 2],
    /// The speed of a fall by its least size.
    fall: f64,
    /// At the start of the substep, and at the stage at hand. After a substep, the second are those of its start.
    turnings: [Vec<Turning>; 2],
    placed: Vec<Placed>,
    centres: Vec<Centres>,
    stages: [Stage; MOST_STAGES],
}

impl Chain {
    /// Takes on these members and the ball joints between them.
    ///
    /// # Errors
    /// If they are no chain, or a joint is open by more than it allows, or opens faster than the `tolerance` explains.
    pub fn begin(&mut self, members: &[Member], pins: &[Pin], gravity: Vec3, tolerance: f64) -> Result<(), Unsolved> {
        self.layout.find(members, pins, gravity, &mut self.turnings[0]).ok_or(Unsolved)?;
        let size = members.iter().fold(f64::INFINITY, |least, it| least.min(it.size));
        (self.gravity, self.fall) = (gravity, (gravity.amax() * size).sqrt());
        self.centre = members.iter().fold([Vec3::zeros(); 2], |[centre, velocity], it| {
            let share = it.inertia.mass() / self.layout.mass;
            [centre + it.state.centre * share, velocity + it.state.velocity * share]
        });
        let depth = self.layout.links.len();
        self.placed.resize(depth, Placed::default());
        refill(&mut self.centres, depth, Centres::default());
        self.turnings[1].resize(depth, Turning::default());
        self.evaluate(0)?;
        self.trace();
        let (fastest, mut before) = (CHAIN_DRIFT * tolerance * self.speed(), [Vec3::zeros(); 2]);
        for seat in &self.layout.seats {
            let ([centre, velocity], state) = (self.motion_of(seat), &members[seat.member].state);
            let offset = [state.centre - centre, state.velocity - velocity];
            let [gap, speed] = [(offset[0] - before[0]).amax(), (offset[1] - before[1]).amax()];
            seat.pin.is_none_or(|[pin, _]| gap <= pins[pin].gap && speed <= fastest).then_some(()).ok_or(Unsolved)?;
            before = offset;
        }
        Ok(())
    }

    /// Takes one substep.
    ///
    /// # Errors
    /// If its forces cannot be followed.
    pub fn advance(&mut self, request: &Request) -> Result<Swing, Unsolved> {
        let turning = greatest(self.placed.iter().map(|it| it.angular_velocity.dot(it.angular_velocity))).sqrt();
        let length = even_length(request.span, request.suggestion.min(SUBSTEP_TURN / turning));
        let (mut trial, speed) = (Trial::new(length, request.suggestion, request.tolerance, true), self.speed());
        self.centres
            .iter_mut()
            .for_each(|it| (it.start, it.peak, it.turning) = (it.motion[0], Both::ZERO, [Both::ZERO; 2]));
        self.note_accelerations(0);
        for _ in 0..ATTEMPTS {
            let (scheme, length) = (trial.scheme(), trial.length);
            let error = self.attempt(scheme, length, speed)? / request.tolerance;
            let suggestion = trial.suggest(error);
            if error <= 1.0 {
                return Ok(Swing {
                    end: end_of(request.span, length),
                    suggestion,
                    impulses: self.accept(scheme, length),
                });
            }
            trial = trial.shortened(suggestion);
        }
        Err(Unsolved)
    }

    /// Those of the last substep.
    #[inline]
    pub fn paths(&self) -> impl Iterator<Item = Path> {
        self.layout.seats.iter().map(|&Seat { member, depth, half, .. }| {
            let Centres { motion, start, peak, .. } = &self.centres[depth];
            Path {
                member,
                chord: [start.of_half(half), (motion[0] - *start).of_half(half)],
                acceleration: peak.as_array()[half].sqrt(),
            }
        })
    }

    /// Those of the last substep, in the order of the paths.
    #[inline]
    pub fn turns(&self) -> impl Iterator<Item = Turn> {
        self.layout.seats.iter().map(|seat| {
            let [speed, acceleration] = self.centres[seat.depth].turning.map(|it| it.as_array()[seat.half]);
            let orientations = [self.turning_of(1, seat).0, self.turning_of(0, seat).0];
            Turn { orientations, whirl: speed + acceleration.sqrt() }
        })
    }

    /// Each member's place and its state.
    #[inline]
    pub fn states(&self) -> impl Iterator<Item = (usize, State)> {
        self.layout.seats.iter().map(|seat| {
            let ([centre, velocity], (orientation, angular_momentum)) =
                (self.motion_of(seat), self.turning_of(0, seat));
            (seat.member, State { centre, velocity, angular_momentum, orientation })
        })
    }

    /// Each pin's place, and the force that it gives its second body.
    #[inline]
    pub fn loads(&self) -> impl Iterator<Item = (usize, Vec3)> {
        self.layout
            .seats
            .iter()
            .filter_map(|seat| seat.pin.map(|[pin, side]| (pin, self.load_on(seat) * [-1.0, 1.0][side])))
    }

    /// The place of the pin that it hangs from, if any, and the ground's side of that.
    pub fn hanger(&self) -> Option<[usize; 2]> {
        self.layout.seats[0].pin.map(|[pin, side]| [pin, 1 - side])
    }

    /// Finds the stages after the first, and returns the error.
    #[inline]
    fn attempt(&mut self, scheme: &Scheme, length: f64, speed: f64) -> Result<f64, Unsolved> {
        // Links that neither turn nor begin to, as in a fall from rest, are the same at every stage.
        if let [first, others @ ..] = &mut self.stages
            && first.0.as_flattened().iter().all(|&rate| rate == Both::ZERO)
        {
            others.iter_mut().for_each(|stage| stage.1 = first.1);
            others[scheme.last - 1].0.clone_from(&first.0);
            self.extrapolate(&[], length);
            return Ok(0.0);
        }
        for number in 1..=scheme.last {
            self.extrapolate(scheme.stages[number], length);
            self.evaluate(number)?;
            self.note_accelerations(number);
        }
        Ok(scheme.error(|weights| self.estimate(weights, length, speed)))
    }

    /// Makes the stage at hand the start, plus the earlier stages' rates times these weights and `length`.
    #[inline]
    fn extrapolate(&mut self, weights: &[f64], length: f64) {
        let (terms, [starts, turnings]) = (terms(&self.stages, weights, length), &mut self.turnings);
        turnings.iter_mut().zip(starts).enumerate().for_each(|(depth, (it, start))| *it = sum(*start, &terms, depth));
    }

    /// Finds the rates of the stage `number`.
    fn evaluate(&mut self, number: usize) -> Result<(), Unsolved> {
        let (turnings, rates) = (&self.turnings[number.min(1)], &mut self.stages[number].0);
        forces::solve(&self.layout.links, turnings, &mut self.placed).ok_or(Unsolved)?;
        rates.clear();
        rates.extend(self.placed.iter().zip(turnings).map(|(it, turning)| it.rate(turning)));
        self.stages[number].1 = self.load_on(&self.layout.seats[0]);
        Ok(())
    }

    #[inline]
    fn note_accelerations(&mut self, number: usize) {
        let links = self.placed.iter().zip(&self.layout.links).zip(&self.stages[number].0);
        for (centres, ((placed, links), &[.., x, y, z])) in self.centres.iter_mut().zip(links) {
            let (acceleration, spin) = (placed.acceleration(links), placed.angular_velocity);
            let [i, j] = centres.turning;
            let change = placed.angular_acceleration(Vector([x, y, z]));
            centres.peak = centres.peak.max(acceleration.dot(acceleration));
            centres.turning = [i.max(spin.dot(spin)), j.max(change.dot(change))];
        }
    }

    /// The greatest error of any link by these weights, as a share of its size or of the speed.
    fn estimate(&self, weights: &[f64], length: f64, speed: f64) -> f64 {
        let terms = terms(&self.stages, weights, length);
        greatest(self.placed.iter().zip(&self.layout.measures).enumerate().map(|(depth, (placed, measures))| {
            let [i, j, k, w, x, y, z] = sum(Turning::default(), &terms, depth);
            let (half_turn, spin) =
                ((i * i + j * j + k * k + w * w).sqrt(), placed.inverse_inertia.times(Vector([x, y, z])));
            (half_turn + half_turn) * measures.leverage + spin.dot(spin).sqrt() * measures.reach / speed
        }))
    }

    /// Makes the stage at hand the start of the next substep. Returns [`Swing::impulses`].
    fn accept(&mut self, scheme: &Scheme, length: f64) -> [Wrench; 2] {
        // By parts, the centre's velocity, position and mean position take each force times a power of the time left.
        let mut integrals = [Vec3::zeros(); 3];
        for (((_, force), weight), node) in self.stages.iter().zip(scheme.stages[scheme.last]).zip(scheme.nodes) {
            let (impulse, left) = (force * (weight * length), (1.0 - node) * length);
            integrals =
                [integrals[0] + impulse, integrals[1] + impulse * left, integrals[2] + impulse * (left * left / 2.0)];
        }
        let ([start, velocity], fall, mass) = (self.centre, self.gravity * length, self.layout.mass);
        let mean = start + (velocity / 2.0 + fall / 6.0) * length + integrals[2] / (mass * length);
        self.centre =
            [start + (velocity + fall / 2.0) * length + integrals[1] / mass, velocity + fall + integrals[0] / mass];
        self.turnings.swap(0, 1);
        self.stages.swap(0, scheme.last);
        self.trace();
        [Wrench::at(mean, fall * mass), Wrench::at(self.layout.ground.unwrap_or_default(), integrals[0])]
    }

    /// Finds the centres' motions from the middle outwards. Then moves them all so that the chain hangs from its
    /// point, or else has its centre of mass.
    fn trace(&mut self) {
        let (mut joint, mut mean) = ([Vector::default(); 2], [Vector::default(); 2]);
        for ((centres, placed), measures) in self.centres.iter_mut().zip(&self.placed).zip(&self.layout.measures).rev()
        {
            let ([outer, inner], spin) = (placed.arms, placed.angular_velocity);
            let [centre, velocity] = [joint[0] - inner, joint[1] - spin.cross(inner)];
            (centres.motion, joint) = ([centre, velocity], [centre + outer, velocity + spin.cross(outer)]);
            mean = [mean[0] + centre * measures.share, mean[1] + velocity * measures.share];
        }
        let shift = |part: usize| match self.layout.ground {
            Some(point) => Vector::splat([point, Vec3::zeros()][part] - joint[part].of_half(0)),
            None => Vector::splat(self.centre[part] - mean[part].of_half(0) - mean[part].of_half(1)),
        };
        let shift = [shift(0), shift(1)];
        self.centres.iter_mut().for_each(|it| it.motion = [it.motion[0] + shift[0], it.motion[1] + shift[1]]);
    }

    /// The position and the velocity of a link's centre.
    #[inline]
    fn motion_of(&self, seat: &Seat) -> [Vec3; 2] {
        let [centre, velocity] = &self.centres[seat.depth].motion;
        [centre.of_half(seat.half), velocity.of_half(seat.half)]
    }

    /// A link's orientation and angular momentum in one of the lists of turnings.
    #[inline(always)]
    fn turning_of(&self, list: usize, seat: &Seat) -> (Quat, Vec3) {
        let turning = &self.turnings[list][seat.depth];
        let [i, j, k, w, x, y, z] = std::array::from_fn(|part| turning[part].as_array()[seat.half]);
        (Quat::new_normalize(Quaternion::new(w, i, j, k)), Vec3::new(x, y, z))
    }

    /// What the pin before a link gives it.
    #[inline]
    fn load_on(&self, seat: &Seat) -> Vec3 {
        self.placed[seat.depth].forces[seat.half].of_half(seat.half)
    }

    /// The speed that errors are a share of.
    fn speed(&self) -> f64 {
        let speeds =
            self.centres.iter().zip(&self.placed).zip(&self.layout.measures).map(|((centres, placed), measures)| {
                let (velocity, spin) = (centres.motion[1], placed.angular_velocity * measures.reach);
                velocity.dot(velocity) + spin.dot(spin)
            });
        greatest(speeds).sqrt() + self.fall
    }
}

/// One that is not a number wins.
#[inline]
fn greatest(values: impl Iterator<Item = Both>) -> f64 {
    values.flat_map(Both::to_array).fold(0.0, |most, it| if it <= most { most } else { it.min(f64::MAX) })
}

/// The rates of each stage that has a weight, and that weight times `length`.
#[inline]
fn terms<'a>(stages: &'a [Stage], weights: &[f64], length: f64) -> ArrayVec<(&'a [Turning], Both), MOST_STAGES> {
    let weighted = stages.iter().zip(weights).filter(|it| *it.1 != 0.0);
    weighted.map(|(stage, weight)| (&stage.0[..], Both::splat(weight * length))).collect()
}

#[inline(always)]
fn sum(start: Turning, terms: &[(&[Turning], Both)], depth: usize) -> Turning {
    terms
        .iter()
        .fold(start, |total, (rates, time)| std::array::from_fn(|part| total[part] + rates[depth][part] * *time))
}
