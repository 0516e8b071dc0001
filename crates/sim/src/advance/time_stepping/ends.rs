//! The awake bodies that have joints, as the ends of those in a kick.

use carom_dynamics::joint::{Axis, Link, Placed, WORLD};
use carom_dynamics::solver::Solver;
use carom_geom::toi::MotionSample;
use carom_geom::{Frame, Vec3};

use super::bodies::Bodies;
use super::kick::Kick;

#[derive(Default)]
pub(super) struct Ends {
    /// Their indices in [`Bodies`].
    jointed: Vec<usize>,
    /// For each awake body, though only those with joints are kept up to date: its motion, and the angular acceleration
    /// that Euler's equations give it in flight.
    all: Vec<(MotionSample, Vec3)>,
    /// The greatest angular speed.
    pub fastest: f64,
}

/// What each row's speed must fall short of its mean by, so that its gap is right after the next substep.
#[derive(Clone, Copy, Default)]
pub(super) struct Aims {
    pub locked: [f64; 6],
    pub coordinate: f64,
}

impl Ends {
    pub(super) fn clear(&mut self) {
        self.jointed.clear();
    }

    pub(super) fn add(&mut self, index: usize) {
        self.jointed.push(index);
    }

    /// What [`Self::fastest`] will be once they are placed.
    pub(super) fn fastest_of(&self, bodies: &Bodies) -> f64 {
        let turning = |&it: &usize| bodies.solver[it].turning(bodies.states[it].angular_momentum).norm_squared();
        self.jointed.iter().map(turning).fold(0.0, f64::max).sqrt()
    }

    /// Takes the bodies as they are before a kick.
    pub(super) fn place(&mut self, bodies: &Bodies) {
        self.all.resize(bodies.awake, (WORLD, Vec3::zeros()));
        for &index in &self.jointed {
            let (it, state, motion) = (&bodies.all[index], &bodies.states[index], &mut self.all[index].0);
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
            let ((motion, tumble), momentum) = (&mut self.all[index], state.angular_momentum + angular);
            (motion.velocity, motion.angular_velocity) = (state.velocity + linear, body.turning(momentum));
            *tumble = body.turning(momentum.cross(&motion.angular_velocity));
            fastest = fastest.max(motion.angular_velocity.norm_squared());
        }
        self.fastest = fastest.sqrt();
    }

    /// Of any end of a joint.
    #[inline]
    pub(super) fn motion<'s>(&'s self, bodies: &'s Bodies, index: usize) -> &'s MotionSample {
        self.all.get(index).map_or_else(|| bodies.all.get(index).map_or(&WORLD, |it| &it.motion), |it| &it.0)
    }

    /// Of a joint that has been placed between them.
    #[inline]
    pub(super) fn aims(&self, link: &Link, placed: &Placed, kick: &Kick) -> Aims {
        let ends = link.ends.map(|index| self.all.get(index).filter(|_| !link.is_gear()));
        // The aim is the start of a series in the turn. Past a radian it would call for more speed than the bodies have.
        let is_past = |it: &&(MotionSample, Vec3)| (it.0.angular_velocity * kick.next).norm_squared() > 1.0;
        if kick.aim() == 0.0 || ends.iter().flatten().any(is_past) {
            return Aims::default();
        }
        let tumble_at = |side: usize, point: Vec3| {
            ends[side].map_or([Vec3::zeros(); 2], |(motion, tumble)| [tumble.cross(&(point - motion.centre)), *tumble])
        };
        let (a, b) = (tumble_at(0, placed.origin), tumble_at(1, placed.origin - link.shift));
        let aim = |axis: &Axis| (axis.bias + axis.wrench.power([b[0] - a[0], b[1] - a[1]])) * kick.aim() / 2.0;
        let locked = std::array::from_fn(|row| placed.locked().get(row).map_or(0.0, aim));
        Aims { locked, coordinate: aim(&placed.coordinate) }
    }
}
