//! The region's members, in the form and the order that the passes of a substep want.

use std::collections::BTreeMap;
use std::ops::Range;

use carom_dynamics::constraint::{FIXED, SolverBody};
use carom_dynamics::joint::WORLD;
use carom_dynamics::solver::{Goal, halves};
use carom_dynamics::{Shifted, State, Trajectory, drag_impulse, virial};
use carom_geom::Pieces;
use carom_geom::toi::MotionSample;
use carom_geom::{Frame, Mat3, Piece, Vec3};

use super::kick::Kick;
use super::travel::Travel;
use crate::advance::region::{Member, Region, Status};
use crate::bodies::{MovingBody, Properties, sample, surface_frame};
use crate::broad_phase::sort_by_halves;
use crate::parallel;
use crate::periodic::Image;
use crate::tuning::{JOINT_PRECISION, KICK_NEWTON_STEPS, TOWER_PRECISION, TOWER_WORK};

/// Bodies in a chunk of a pass over them.
pub(super) const CHUNK: usize = 2 * parallel::MEDIUM;

#[derive(Clone, Copy)]
pub(super) struct Body<'a> {
    pub member: u32,
    pub properties: &'a Properties,
    pub is_driven: bool,
    /// At the present. Only a driven body has its velocities here.
    pub motion: MotionSample,
    /// Its shape there, if that is convex.
    pub piece: Option<Piece<'a>>,
}

/// The awake bodies come first, with neighbours in space near in the list, and then the frozen ones.
/// All lists share their indices.
#[derive(Default)]
pub(super) struct Bodies<'a> {
    /// How many the solver moves, and how many with the frozen ones.
    pub awake: usize,
    pub dynamic: usize,
    pub all: Vec<Body<'a>>,
    pub states: Vec<State>,
    /// Their velocities are the means over the next substep, as they would be without a kick.
    pub solver: Vec<SolverBody>,
    pub travels: Vec<Travel>,
    /// The index of each periodic image that a contact is with, by its body's index and itself. Images are in the lists
    /// among the bodies that are not awake.
    images: BTreeMap<(u32, [i32; 3]), u32>,
    /// Each member's index here.
    pub places: Vec<u32>,
    /// The greatest acceleration of any body without contact, and that of the driven ones.
    pub pull: f64,
    pub shake: f64,
    /// In this slice they have been quiet with no warm start, as a pile is when it has just been loaded.
    pub began_cold: bool,
    /// They stand in a tower, which magnifies any error of a solve.
    pub is_slender: bool,
    /// See [`Region::is_machine`].
    pub is_machine: bool,
    /// See [`Region::is_chain`], unless their joints could not be solved directly.
    pub is_chain: bool,
    /// See [`Accuracy::is_draft`](crate::bodies::Accuracy::is_draft).
    pub is_draft: bool,
    /// Some have joints, which sweeps alone close too slowly.
    has_joints: bool,
    has_drag: bool,
}

impl<'a> Bodies<'a> {
    pub(super) fn load(&mut self, region: &Region<'a>) {
        let (members, origin) = (&region.members, region.members[0].state.centre);
        let awake = (0..).zip(members).filter(|it| it.1.is_moving());
        let mut order: Vec<([f32; 3], u32)> = Vec::with_capacity(members.len());
        order.extend(awake.map(|(index, it)| ((it.state.centre - origin).cast().into(), index)));
        sort_by_halves(&mut order, |count| count / 2, 64);
        // Sweeps that go upwards carry the support of the floor through a heap in fewer passes.
        let down: [f32; 3] = region.slice.store.gravity.cast().into();
        let height = |it: &([f32; 3], u32)| -(0..3).map(|axis| it.0[axis] * down[axis]).sum::<f32>();
        let parts = halves::smallest(&mut order);
        parallel::each(parts.into_iter(), |part| part.sort_by(|a, b| height(a).total_cmp(&height(b))));
        self.awake = order.len();
        let frozen = (0..).zip(members).filter(|it| it.1.status == Status::Awake && !it.1.is_moving());
        order.extend(frozen.map(|it| ([0.0; 3], it.0)));
        self.dynamic = order.len();
        order.extend((0..).zip(members).filter(|it| it.1.status != Status::Awake).map(|it| ([0.0; 3], it.0)));
        self.images.clear();
        self.places.resize(members.len(), 0);
        (0..).zip(&order).for_each(|(place, it)| self.places[it.1 as usize] = place);
        self.states.clear();
        self.states.extend(order.iter().map(|it| members[it.1 as usize].state));
        let Self { all, states, solver, awake, .. } = self;
        all.resize_with(order.len(), || Body::of(region, 0));
        parallel::chunks(all, CHUNK, |first, all| {
            (first..).zip(all).for_each(|(index, it)| it.renew(region, order[index].1, &states[index]));
        });
        parallel::map_into(solver, order.len(), 2 * CHUNK, |index| {
            all[index].for_solver(if index < *awake { index as u32 } else { FIXED }, &states[index])
        });
        (self.is_machine, self.is_chain) = (region.is_machine(), region.is_chain());
        self.is_draft = region.slice.store.accuracy.is_draft();
        self.is_slender = !self.is_chain && is_slender(&self.all[..self.dynamic], region.slice.store.gravity);
        (self.has_joints, self.began_cold) = (!region.joints.all.is_empty(), false);
        self.has_drag = self.all[..self.awake].iter().any(|it| !it.properties.drag.is_none());
        self.pull = members
            .iter()
            .filter(|it| it.status == Status::Awake)
            .map(|it| it.acceleration.norm_squared())
            .fold(0.0, f64::max)
            .sqrt();
        self.shake =
            members.iter().filter(|it| it.is_driven).map(|it| driven(region, it).limits().shake).fold(0.0, f64::max);
    }

    #[inline]
    pub(super) fn frozen(&self) -> Range<usize> {
        self.awake..self.dynamic
    }

    /// A goal for a solve that may spend this much work on sweeps.
    pub(super) fn goal(&self, tolerance: f64, sweeping: usize) -> Goal {
        let usual = Goal { steps: KICK_NEWTON_STEPS, ..Goal::new(tolerance, sweeping) };
        match self.is_slender || self.is_machine {
            true => Goal {
                tolerance: tolerance * TOWER_PRECISION,
                work: sweeping.max(TOWER_WORK),
                sweeping,
                is_damped: true,
                steps: 1,
            },
            false if self.is_chain => Goal { work: sweeping.max(TOWER_WORK), is_damped: true, ..usual },
            false if self.has_joints => {
                Goal { tolerance: tolerance * JOINT_PRECISION, work: sweeping.max(TOWER_WORK), ..usual }
            }
            false => usual,
        }
    }

    /// Adds the members that the region has taken in, none of which is awake.
    pub(super) fn catch_up(&mut self, region: &Region<'a>) {
        for (member, it) in (0..).zip(&region.members).skip(self.places.len()) {
            let mut body = Body::of(region, member);
            body.place(region, &it.state, region.now);
            self.places.push(self.all.len() as u32);
            self.all.push(body);
            self.states.push(it.state);
            self.solver.push(body.for_solver(FIXED, &it.state));
        }
    }

    /// The index of an image of a body, which is added if it must be.
    #[inline]
    pub(super) fn image_of(&mut self, region: &Region<'a>, index: u32, image: Image) -> u32 {
        if image == Image::zeros() {
            return index;
        }
        *self.images.entry((index, image.into())).or_insert_with(|| {
            let (index, shift) = (index as usize, region.slice.store.space.shift(image));
            self.all.push(*self.all[index].image(shift));
            self.states.push(*self.states[index].image(shift));
            self.solver.push(*self.solver[index].image(shift));
            self.all.len() as u32 - 1
        })
    }

    /// Brings the images in one of the lists up to date.
    pub(super) fn repeat<T: Shifted>(&self, region: &Region, list: &mut [T]) {
        for (&(body, image), &index) in &self.images {
            list[index as usize] = list[body as usize].image(region.slice.store.space.shift(image.into())).into_owned();
        }
    }

    /// The same for one of its own lists.
    pub(super) fn repeat_own<T: Shifted>(&mut self, region: &Region, list: fn(&mut Self) -> &mut Vec<T>) {
        let mut taken = std::mem::take(list(self));
        self.repeat(region, &mut taken);
        *list(self) = taken;
    }

    pub(super) fn unload(&self, region: &mut Region) {
        self.all[..self.awake]
            .iter()
            .zip(&self.states)
            .for_each(|(it, state)| region.members[it.member as usize].state = *state);
    }

    /// Gives the bodies the impulses of their drag over the time of a kick.
    pub(super) fn drag(&mut self, region: &mut Region, kick: &Kick) {
        let bodies = self.all[..if self.has_drag { self.awake } else { 0 }].iter().zip(&mut self.states);
        for (Properties { drag, inertia, .. }, state) in
            bodies.map(|it| (it.0.properties, it.1)).filter(|it| !it.0.drag.is_none())
        {
            let (impulse, before) = (drag_impulse(drag, state, inertia, kick.weight()), state.kinetic_energy(inertia));
            state.strike(inertia, impulse);
            region.journal.tally.friction_loss += before - state.kinetic_energy(inertia);
            region.journal.tally.supplied += impulse.shifted(state.centre);
        }
    }

    /// Sets the solver's velocities and the travels for a kick.
    pub(super) fn aim(&mut self, region: &Region<'a>, kick: &Kick) {
        let Self { all, states, solver, travels, awake, .. } = self;
        travels.resize(all.len(), Travel::default());
        parallel::zip_chunks(solver, travels, 2 * CHUNK, |first, solver, travels| {
            for (index, (body, travel)) in (first..).zip(solver.iter_mut().zip(travels)) {
                let (it, state) = (&region.members[all[index].member as usize], &states[index]);
                if index < *awake {
                    body.velocity = state.velocity + it.acceleration * (kick.next / 2.0);
                    body.angular_velocity = body.turning(state.angular_momentum + it.load.angular * (kick.next / 2.0));
                } else if it.is_driven {
                    let trajectory = driven(region, it);
                    let [now, middle] = [0.0, 0.5].map(|share| trajectory.at(region.now + share * kick.next));
                    let mean = (trajectory.at(region.now + kick.next).centre - now.centre) / kick.next;
                    (body.velocity, body.angular_velocity) =
                        (if kick.next > 0.0 { mean } else { now.velocity }, middle.angular_momentum);
                }
                *travel = Travel::steady(it.properties, body, kick.horizon);
            }
        });
        self.repeat_own(region, |it| &mut it.solver);
        self.repeat_own(region, |it| &mut it.travels);
    }

    /// That of the awake bodies.
    pub(super) fn kinetic_energy(&self) -> f64 {
        let energy = |((body, solver), state): ((&Body, &SolverBody), &State)| {
            let turning = state.angular_momentum.dot(&solver.turning(state.angular_momentum));
            (body.properties.inertia.mass() * state.velocity.norm_squared() + turning) / 2.0
        };
        self.all[..self.awake].iter().zip(&self.solver).zip(&self.states).map(energy).sum()
    }

    /// A body's motion from the present until `end`, which may end early.
    pub(super) fn moving(&self, region: &Region<'a>, index: usize, end: f64) -> MovingBody<'a> {
        let it = &region.members[self.all[index].member as usize];
        match it.status {
            Status::Awake if it.is_moving() => MovingBody::forced(
                it.properties,
                [region.now, end],
                self.states[self.places[self.all[index].member as usize] as usize],
                it.pull(),
            ),
            Status::Awake | Status::Asleep { .. } | Status::Removed => {
                MovingBody::forced(it.properties, [0.0, region.slice.length], it.state, [Vec3::zeros(); 2])
            }
            Status::Fixed => MovingBody::new(it.properties, driven(region, it)),
        }
    }
}

impl<'a> Body<'a> {
    /// It has yet to be placed.
    #[inline]
    fn of(region: &Region<'a>, member: u32) -> Self {
        let Member { properties, is_driven, .. } = region.members[member as usize];
        Self { member, properties, is_driven, motion: WORLD, piece: None }
    }

    /// Makes it another member, in `state`. That is quicker than copying a new one over it.
    #[inline(always)]
    fn renew(&mut self, region: &Region<'a>, member: u32, state: &State) {
        let it = &region.members[member as usize];
        (self.member, self.properties, self.is_driven) = (member, it.properties, it.is_driven);
        (self.motion.velocity, self.motion.angular_velocity) = (Vec3::zeros(), Vec3::zeros());
        self.place(region, state, region.now);
    }

    /// Moves it to `state` at `time`. A driven one is wherever its script says.
    #[inline(always)]
    pub(super) fn place(&mut self, region: &Region, state: &State, time: f64) {
        let Self { properties, motion, .. } = self;
        if self.is_driven {
            *motion = sample(properties, &driven(region, &region.members[self.member as usize]).at(time));
        } else {
            (motion.frame, motion.centre) = (surface_frame(properties, state), state.centre);
        }
        self.piece = properties.shape.is_convex().then(|| properties.shape.piece(0, &motion.frame));
    }

    /// It under this index in the solver, once it has been placed in `state`.
    #[inline(always)]
    pub(super) fn for_solver(&self, index: u32, state: &State) -> SolverBody {
        let (Properties { inertia, is_round, .. }, motion) = (self.properties, &self.motion);
        match index {
            FIXED => SolverBody::fixed(motion.centre, [motion.velocity, motion.angular_velocity]),
            _ if *is_round && !inertia.is_isotropic() => {
                SolverBody::dynamic(index, inertia, state.centre, &Frame::new(state.centre, state.orientation).axes)
            }
            _ => SolverBody::dynamic(index, inertia, state.centre, &motion.frame.axes),
        }
    }
}

impl Shifted for Body<'_> {
    fn shift(&mut self, by: Vec3) {
        self.motion.shift(by);
        self.piece = self.piece.map(|_| self.properties.shape.piece(0, &self.motion.frame));
    }
}

/// Whether bodies stand at least ten layers high, with at most a few in each layer.
fn is_slender(bodies: &[Body], gravity: Vec3) -> bool {
    let heights = bodies.iter().map(|it| it.motion.centre.dot(&gravity));
    let height = (heights.clone().fold(f64::MIN, f64::max) - heights.fold(f64::MAX, f64::min)) / gravity.norm();
    let layers = height / (2.0 * bodies.iter().map(|it| it.properties.thickness).sum::<f64>() / bodies.len() as f64);
    layers >= 10.0 && bodies.len() as f64 <= 4.0 * layers
}

fn driven(region: &Region, member: &Member) -> Trajectory {
    region.slice.store.driven_trajectory(member.body, region.slice.length)
}

/// The virial of an impulse at a point, on the second of two bodies.
#[inline]
pub(super) fn virial_between(bodies: [&SolverBody; 2], point: Vec3, impulse: Vec3) -> Mat3 {
    let [a, b] = bodies.map(|it| if it.index == FIXED { point } else { it.centre });
    virial(b, a, impulse)
}
