//! Which points a wave has reached. Only the contacts of bodies that the last wave moved are looked at, so a blow
//! crosses a row of n balls in a time proportional to n.

use super::wave::{Part, Wave, sides};
use super::{Collision, rebounds};
use crate::constraint::{FIXED, SolverBody, relative_motion};
use crate::tuning::LAGGING;

#[derive(Debug, Default)]
pub(super) struct Front {
    /// Each body with each of its manifolds, sorted, and where each body's entries start.
    links: Vec<[u32; 2]>,
    starts: Vec<u32>,
    /// The manifolds to look at next, and those that approach now.
    moved: Vec<u32>,
    approaching: Vec<u32>,
    /// Points that close no faster than this wait for a later generation.
    slowest: f64,
    /// Counts generations of waves. For each manifold, the last that it was in, and the same for each body.
    generation: u32,
    manifold_marks: Vec<u32>,
    body_marks: Vec<u32>,
}

impl Front {
    pub(super) fn reset(&mut self, collision: &Collision) {
        self.links.clear();
        for (index, (manifold, _)) in (0..).zip(&collision.manifolds) {
            self.links.extend(manifold.bodies.into_iter().filter(|&body| body != FIXED).map(|body| [body, index]));
        }
        self.links.sort_unstable();
        self.starts.clear();
        let bodies = 0..=collision.bodies.len() as u32;
        self.starts.extend(bodies.map(|body| self.links.partition_point(|link| link[0] < body) as u32));
        self.moved.clear();
        self.moved.extend(0..collision.manifolds.len() as u32);
        self.generation = 0;
        for (marks, count) in
            [(&mut self.manifold_marks, collision.manifolds.len()), (&mut self.body_marks, collision.bodies.len())]
        {
            marks.clear();
            marks.resize(count, 0);
        }
    }

    /// Lists the manifolds with a point that closes faster than `still`. Returns the greatest such speed, and whether
    /// any of those points would rebound.
    pub(super) fn advance(
        &mut self,
        collision: &mut Collision,
        bodies: &[SolverBody],
        still: f64,
    ) -> Option<(f64, bool)> {
        let (mut fastest, mut any_rebounds) = (0f64, false);
        collision.follow_rims(bodies);
        self.generation += 1;
        self.approaching.clear();
        self.moved.sort_unstable();
        self.moved.dedup();
        for index in self.moved.drain(..).rev() {
            let mut blow = collision.blows[index as usize];
            for (point, speed) in approach_speeds(collision, bodies, index).filter(|it| it.1 > still) {
                let (restitution, rest_speed) =
                    (collision.restitution(index, speed), collision.roles[point].rest_speed);
                (fastest, any_rebounds) =
                    (fastest.max(speed), any_rebounds || rebounds(restitution, speed, rest_speed));
                if speed > blow.approach_speed {
                    (blow.approach_speed, blow.rest_speed) = (speed, rest_speed);
                }
                if self.approaching.last() != Some(&index) {
                    self.approaching.push(index);
                }
            }
            collision.blows[index as usize] = blow;
            collision.outcome.work += 2;
        }
        self.slowest = still.max(LAGGING * fastest);
        (fastest > 0.0).then_some((fastest, any_rebounds))
    }

    /// Gives the wave the next set of approaching points and supports that their bodies couple. False if none is left.
    pub(super) fn next_wave(&mut self, collision: &Collision, wave: &mut Wave, still: f64) -> bool {
        let seed = loop {
            let Some(index) = self.approaching.pop() else { return false };
            if self.manifold_marks[index as usize] < self.generation {
                if approach_speeds(collision, &wave.bodies, index).any(|it| it.1 > self.slowest) {
                    break index;
                }
                self.moved.push(index);
            }
        };
        wave.clear();
        self.take_in(collision, wave, seed, still);
        let mut next = 0;
        while let Some(&body) = wave.members.get(next) {
            for link in self.starts[body as usize]..self.starts[body as usize + 1] {
                let index = self.links[link as usize][1];
                self.moved.push(index);
                if self.manifold_marks[index as usize] < self.generation {
                    self.take_in(collision, wave, index, still);
                }
            }
            next += 1;
        }
        true
    }

    fn take_in(&mut self, collision: &Collision, wave: &mut Wave, index: u32, still: f64) {
        let bodies = collision.manifolds[index as usize].0.bodies;
        // A body that another wave of this generation has moved waits for the next.
        let is_taken =
            |&body: &u32| body != FIXED && self.body_marks[body as usize] == self.generation && !wave.has(body);
        if bodies.iter().any(is_taken) {
            return;
        }
        self.manifold_marks[index as usize] = self.generation;
        let first = wave.points.len();
        for (point, speed) in approach_speeds(collision, &wave.bodies, index) {
            if speed > self.slowest || (collision.roles[point].supports && speed >= -still) {
                wave.points.push((point, if speed > self.slowest { Part::Struck } else { Part::Support }));
            }
        }
        if wave.points.len() > first || collision.joint_of(index).is_some() {
            wave.add(index, bodies, first);
            bodies
                .into_iter()
                .filter(|&body| body != FIXED)
                .for_each(|body| self.body_marks[body as usize] = self.generation);
        }
    }
}

/// Each point of a manifold, with the speed at which it closes.
fn approach_speeds<'a>(
    collision: &'a Collision,
    bodies: &[SolverBody],
    index: u32,
) -> impl Iterator<Item = (usize, f64)> + use<'a> {
    let (points, first) = (&collision.points, collision.manifold(index as usize).1.position);
    let motion = relative_motion(sides(collision, bodies, index).each_ref(), first);
    collision.manifolds[index as usize]
        .1
        .clone()
        .map(move |point| (point, -collision.push(index, &points[point]).power(motion)))
}
