//! The ball joints and rods that close no loop, solved together and exactly after each sweep.
//!
//! Row by row, a sweep carries a force along a chain by about one link. These *pins* are instead eliminated: as a
//! [`chain`] if they make one row of ball joints, which takes half as long, and else as a [`tree`].

mod chain;
mod tree;

use std::array::from_fn;
use std::ops::Range;

use chain::Chain;
use tree::Tree;

use super::sweep::coast;
use crate::constraint::{Constraints, Row, Scaled};

/// The locked rows of one joint.
#[derive(Clone, Debug, Default)]
struct Pin {
    part: usize,
    block: usize,
    rows: Range<usize>,
    /// As in its block. The place after the last body stands for all fixed ones.
    bodies: [usize; 2],
}

impl Pin {
    /// Those of its rows on each of its dynamic bodies in turn, and how many such bodies it has.
    #[inline(always)]
    fn jacobians<'a>(&self, parts: &'a [Constraints]) -> (&'a [Scaled], usize) {
        let (part, block) = (&parts[self.part], &parts[self.part].blocks[self.block]);
        (&part.jacobians[block.jacobian(self.rows.start - block.first_row as usize).start..], block.sides.into())
    }
}

/// The pins, and the bodies that they join.
#[derive(Debug, Default)]
struct Pins {
    all: Vec<Pin>,
    /// For each body, how many pins it has and the exclusive or of their places. That leads from one to the other.
    of_body: Vec<[usize; 2]>,
}

impl Pins {
    fn list(&mut self, parts: &[Constraints], bodies: usize) {
        let Self { all, of_body } = self;
        all.clear();
        of_body.clear();
        of_body.resize(bodies + 1, [0; 2]);
        for (part, constraints) in parts.iter().enumerate() {
            for (number, block) in constraints.blocks.iter().enumerate() {
                let (end, count) = (block.rows().end, constraints.pin_rows(number));
                if count > 0 {
                    let ends = from_fn(|side| block.bodies().get(side).map_or(bodies, |&it| it as usize));
                    ends.into_iter().for_each(|it| of_body[it] = [of_body[it][0] + 1, of_body[it][1] ^ all.len()]);
                    all.push(Pin { part, block: number, rows: end - count..end, bodies: ends });
                }
            }
        }
    }
}

#[derive(Clone, Copy, Debug, Default, PartialEq)]
enum Method {
    #[default]
    None,
    Chain,
    Tree,
}

#[derive(Debug, Default)]
pub(super) struct Direct {
    pins: Pins,
    method: Method,
    chain: Chain,
    tree: Tree,
}

impl Direct {
    pub(super) fn forget(&mut self) {
        self.method = Method::None;
    }

    /// Takes the rows of these joints out of the sweeps, unless some nearly depend on each other. Returns how many
    /// joints it has.
    pub(super) fn take_over(&mut self, parts: &mut [Constraints], bodies: usize) -> usize {
        self.pins.list(parts, bodies);
        self.method = match self.chain.eliminate(&self.pins, parts) {
            Some(()) => Method::Chain,
            None => self.tree.eliminate(&mut self.pins, parts).map_or(Method::None, |()| Method::Tree),
        };
        let mut count = 0;
        self.each_pin(|pin| {
            parts[pin.part].blocks[pin.block].direct = pin.rows.len() as u8;
            count += 1;
        });
        count
    }

    #[inline]
    fn each_pin(&self, visit: impl FnMut(&Pin)) {
        match self.method {
            Method::None => {}
            Method::Chain => self.pins.all.iter().for_each(visit),
            Method::Tree => self.tree.impulses().map(|it| it.0).for_each(visit),
        }
    }

    #[inline]
    pub(super) fn is_empty(&self) -> bool {
        self.method == Method::None
    }

    /// Hands its rows back to the sweeps.
    pub(super) fn release(&mut self, parts: &mut [Constraints]) {
        self.each_pin(|pin| parts[pin.part].blocks[pin.block].direct = 0);
        self.forget();
    }

    /// Leaves its rows with no velocity. As in a sweep, each impulse first moves on by `momentum` times its last change.
    #[inline]
    pub(super) fn relax(&mut self, parts: &mut [Constraints], changes: &mut [Scaled], momentum: f64) {
        self.find(parts, changes, true);
        let add = |row: &mut Row, impulse: f64| row.impulse = coast(row, momentum) + impulse;
        match self.method {
            Method::None => {}
            Method::Chain => self.chain.give(&mut parts[0].rows, add),
            Method::Tree => {
                for (pin, impulses) in self.tree.impulses() {
                    parts[pin.part].rows[pin.rows.clone()].iter_mut().zip(impulses).for_each(|(row, it)| add(row, it));
                }
            }
        }
    }

    /// Adds to `changes` what its rows would do to be left with no velocity, with their offsets or without.
    #[inline]
    pub(super) fn find(&mut self, parts: &[Constraints], changes: &mut [Scaled], with_offsets: bool) {
        match self.method {
            Method::None => {}
            Method::Chain => self.chain.find(if with_offsets { &parts[0].rows } else { &[] }, changes),
            Method::Tree => self.tree.find(parts, changes, with_offsets),
        }
    }
}

#[cfg(test)]
mod tests {
    use carom_geom::{Frame, Mat3, Vec3, rotation};

    use super::*;
    use crate::Inertia;
    use crate::constraint::{SolverBody, add_scaled};

    fn scattered(seed: usize) -> Vec3 {
        Vec3::from_fn(|axis, _| libm::sin((seed * seed + 7 * axis * seed + axis) as f64))
    }

    /// Ball joints between unlike links that move anyhow. They point either way, and are listed from the last.
    fn row_of(count: usize, hangs: bool) -> Constraints {
        let body = |index: usize| {
            let mass = [1.0, 30.0, 0.5][index % 3];
            let inertia = Inertia::new(mass, Mat3::from_diagonal(&Vec3::new(0.2, 0.3, 0.4)) * mass).unwrap();
            let frame = Frame::new(Vec3::x() * index as f64, rotation(scattered(index)));
            let mut body = SolverBody::dynamic(((index + 1) % count) as u32, &inertia, frame.origin, &frame.axes);
            (body.velocity, body.angular_velocity) = (scattered(index + 20), scattered(index + 40));
            body
        };
        let mut part = Constraints::default();
        for index in (usize::from(!hangs)..count).rev() {
            let ends =
                [index.checked_sub(1).map_or(SolverBody::fixed(Vec3::zeros(), [Vec3::y(); 2]), body), body(index)];
            let origin = Vec3::x() * (index as f64 - 0.5) + scattered(index + 60) * 0.3;
            let mut block = part.begin([&ends[index % 2], &ends[1 - index % 2]], origin);
            block.soften(0.0);
            block.pin([[0.0; 2]; 3]);
        }
        part
    }

    #[test]
    fn a_chain_of_any_length_is_left_with_no_velocity_in_its_rows() {
        for (count, hangs) in (2..9).flat_map(|count| [(count, false), (count - 1, true)]) {
            let (mut parts, mut direct) = ([row_of(count, hangs)], Direct::default());
            assert_eq!(direct.take_over(&mut parts, count), parts[0].blocks.len());
            assert_eq!(direct.method, Method::Chain);
            let mut changes = vec![[0.0; 6]; count];
            direct.relax(&mut parts, &mut changes, 0.0);
            let (part, mut unexplained) = (&parts[0], changes.clone());
            for (block, row) in part.blocks.iter().flat_map(|block| (0..3).map(move |row| (block, row))) {
                assert!(part.velocity(block, row, &changes).abs() < 1e-12);
                for (&body, jacobian) in block.bodies().iter().zip(&part.jacobians[block.jacobian(row)]) {
                    add_scaled(&mut unexplained[body as usize], jacobian, -part.rows[block.rows()][row].impulse);
                }
            }
            assert!(unexplained.as_flattened().iter().all(|it| it.abs() < 1e-12));
        }
    }
}
