//! The awake bodies that have joints, as the ends of those in a kick.

use carom_dynamics::joint::{Axis, Link, Placed, WORLD};
use carom_dynamics::solver::Solver;
use carom_geom::toi::MotionSample;
use carom_geom::{Frame, Vec3};
use smallvec::{SmallVec, smallvec};

use super::bodies::Bodies;
use super::kick::Kick;

#[derive(Default)]
pub(super) struct Ends {
    /// Their indices in [`Bodies`].
    jointed: Vec<usize>,
    /// For each awake body, though only those with joints are kept up to date.
    all: Vec<End>,
    /// The greatest rate at which any of them turns its joints.
    pub fastest: f64,
}

#[derive(Clone, Copy)]
struct End {
    motion: MotionSample,
    /// The angular acceleration that Euler's equations give it in flight.
    tumble: Vec3,
    /// If it has only pins, and those on an axis that it is symmetric about, its inverse moment across that.
    across: Option<f64>,
    /// The square of the rate at which it turns its joints.
    squared_rate: f64,
}

impl End {
    const FREE: Self = Self { motion: WORLD, tumble: Vec3::new(0.0, 0.0, 0.0), across: None, squared_rate: 0.0 };

    /// An axis of symmetry circles the angular momentum at L / I⊥, however fast the body spins about it.
    #[inline]
    fn squared_rate_at(&self, momentum: Vec3, angular_velocity: Vec3) -> f64 {
        self.across.map_or(angular_velocity, |it| momentum * it).norm_squared()
    }
}

/// What each row's speed must fall short of its mean by, so that its gap is right after the next substep.
#[derive(Clone, Copy, Default)]
pub(super) struct Aims {
    pub locked: [f64; 6],
    pub coordinate: f64,
}

impl Ends {
    /// Takes the bodies that these joints hold.
    pub(super) fn load(&mut self, bodies: &Bodies, links: &[Link]) {
        self.jointed.clear();
        self.all.resize(if links.is_empty() { self.all.len().min(bodies.awake) } else { bodies.awake }, End::FREE);
        let mut is_known: SmallVec<[bool; 64]> = smallvec![false; self.all.len()];
        for link in links.iter().filter(|it| !it.is_gear()) {
            for (index, arm) in link.ends.into_iter().zip(link.joint.anchors).filter(|it| it.0 < bodies.awake) {
                let (end, is_first) = (&mut self.all[index], !std::mem::replace(&mut is_known[index], true));
                let is_axial = link.is_pin() && (is_first || end.across.is_some());
                end.across = bodies.all[index].properties.inertia.inverse_moment_across(arm).filter(|_| is_axial);
                self.jointed.extend(is_first.then_some(index));
            }
        }
    }

    /// What [`Self::fastest`] will be once they are placed.
    pub(super) fn fastest_of(&self, bodies: &Bodies) -> f64 {
        let squared_rate = |&index: &usize| {
            let momentum = bodies.states[index].angular_momentum;
            self.all[index].squared_rate_at(momentum, bodies.solver[index].turning(momentum))
        };
        self.jointed.iter().map(squared_rate).fold(0.0, f64::max).sqrt()
    }

    /// Takes the bodies as they are before a kick.
    pub(super) fn place(&mut self, bodies: &Bodies) {
        for &index in &self.jointed {
            let (it, state, motion) = (&bodies.all[index], &bodies.states[index], &mut self.all[index].motion);
            motion.centre = state.centre;
            motion.frame =
                if it.properties.is_round { Frame::new(state.centre, state.orientation) } else { it.motion.frame };
        }
        self.set_velocities(bodies, |_| [Vec3::zeros(); 2]);
    }

    /// Gives them the velocities that they would have after the solver's impulses.
    pub(super) fn strike(&mut self, bodies: &Bodies, solver: &Solver) {
        self.set_velocities(bodies, |index| solver.momentum_change(&bodies.solver[index]));
    }

    /// `change` gives what is added to a body's velocity and angular momentum.
    #[inline]
    fn set_velocities(&mut self, bodies: &Bodies, change: impl Fn(usize) -> [Vec3; 2]) {
        let mut fastest = 0f64;
        for &index in &self.jointed {
            let (body, state, [linear, angular]) = (&bodies.solver[index], &bodies.states[index], change(index));
            let (end, momentum) = (&mut self.all[index], state.angular_momentum + angular);
            let turning = body.turning(momentum);
            (end.motion.velocity, end.motion.angular_velocity) = (state.velocity + linear, turning);
            (end.tumble, end.squared_rate) =
                (body.turning(momentum.cross(&turning)), end.squared_rate_at(momentum, turning));
            fastest = fastest.max(end.squared_rate);
        }
        self.fastest = fastest.sqrt();
    }

    /// Of any end of a joint.
    #[inline]
    pub(super) fn motion<'s>(&'s self, bodies: &'s Bodies, index: usize) -> &'s MotionSample {
        self.all.get(index).map_or_else(|| bodies.all.get(index).map_or(&WORLD, |it| &it.motion), |it| &it.motion)
    }

    /// Of a joint that has been placed between them.
    #[inline]
    pub(super) fn aims(&self, link: &Link, placed: &Placed, kick: &Kick) -> Aims {
        if kick.aim() == 0.0 {
            return Aims::default();
        }
        let end = |side: usize| self.all.get(link.ends[side]).filter(|_| !link.is_gear());
        let ends = [end(0), end(1)];
        // The aim is the start of a series in the turn. Past a radian it would call for more speed than the bodies have.
        let is_past = |it: &&End| it.squared_rate * kick.next * kick.next > 1.0;
        if ends.iter().flatten().any(is_past) {
            return Aims::default();
        }
        let tumble_at = |side: usize, point: Vec3| {
            ends[side].map_or([Vec3::zeros(); 2], |End { motion, tumble, .. }| {
                [tumble.cross(&(point - motion.centre)), *tumble]
            })
        };
        let (a, b) = (tumble_at(0, placed.origin), tumble_at(1, placed.origin - link.shift));
        let aim = |axis: &Axis| (axis.bias + axis.wrench.power([b[0] - a[0], b[1] - a[1]])) * kick.aim() / 2.0;
        let mut locked = [0.0; 6];
        locked.iter_mut().zip(placed.locked()).for_each(|(value, axis)| *value = aim(axis));
        Aims { locked, coordinate: aim(&placed.coordinate) }
    }
}
