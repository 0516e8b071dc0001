//! The forces in joints that close no loop and have no drive, in linear time (Baraff 1996).
//!
//! The rows are eliminated three at a time, from the leaves to the root, which fills in no new entries. The order is
//! found once, and serves every stage of a substep. The general solver gives the same forces, at several times the
//! cost.

use std::ops::Range;

use carom_geom::{Mat3, Vec3};
use nalgebra::ArrayStorage;

use super::{Axis, JointKind, Link, Linkage};
use crate::Wrench;
use crate::constraint::{SolverBody, adjugate};
use crate::tuning::{TREE_BRANCHES, TREE_PIVOT};

const NONE: usize = usize::MAX;

/// Up to three rows of one joint, and their entry on the diagonal.
#[derive(Clone, Debug, Default)]
struct Tile {
    joint: usize,
    rows: Range<usize>,
    /// The body that is farther from the root, and the other one, which may be a support.
    ends: [usize; 2],
    /// The rows act on the joint's second body, and this makes them act on the first of `ends`.
    sign: f64,
    /// Its rows are forces along the world's axes.
    is_pin: bool,
    /// Its part of the couplings.
    later: Range<usize>,
    /// A column for each row: its force, and its scaled moment about each end.
    forces: Mat3,
    moments: [Mat3; 2],
    diagonal: Mat3,
    /// The determinant below which it is too near to singular.
    least: f64,
    /// The right-hand side, and then the solution.
    value: Vec3,
}

/// The entry of a tile and a later one that shares a body with it.
#[derive(Clone, Debug)]
struct Coupling {
    tile: usize,
    /// After the elimination, the earlier tile's inverse times it.
    entry: Mat3,
}

/// A mechanism whose joints form a tree.
#[derive(Debug, Default)]
pub(crate) struct Tree {
    /// Those of the joints that hang from one body follow each other, and come before those of the body's own joint.
    tiles: Vec<Tile>,
    couplings: Vec<Coupling>,
    /// For each body, and then for each end of each joint, the next such end on the same body.
    next: Vec<usize>,
    /// For each body, the tiles of the joint that it hangs by, counted from the root.
    hangers: Vec<Range<usize>>,
}

impl Tree {
    /// Whether there is an order to solve in.
    #[inline]
    pub(crate) fn is_planned(&self) -> bool {
        !self.tiles.is_empty()
    }

    pub(crate) fn forget(&mut self) {
        self.tiles.clear();
    }

    /// Finds the order for joints that have been placed between this many dynamic bodies, if they form one tree.
    pub(crate) fn plan(&mut self, linkage: &mut Linkage, bodies: usize) {
        let is_grounded = |link: &Link| link.ends.iter().any(|&end| end >= bodies);
        let grounded = linkage.links.iter().filter(|link| is_grounded(link)).count();
        self.forget();
        let may_be_tree = grounded <= 1 && linkage.links.len() + 1 == bodies + grounded;
        if !(may_be_tree
            && linkage.links.iter().all(Link::is_plain)
            && self.order(linkage, bodies)
            && self.couple(bodies))
        {
            return self.forget();
        }
        // They may have had a drive or a gear until now.
        linkage.links.iter_mut().for_each(|link| (link.state.loads.effort, link.state.loads.geared) = (0.0, 0.0));
    }

    /// Lists the tiles, breadth first from the root and then reversed. Returns whether they reach each body once.
    fn order(&mut self, linkage: &Linkage, bodies: usize) -> bool {
        let Self { tiles, next, hangers, .. } = self;
        next.clear();
        next.resize(bodies + 1 + 2 * linkage.links.len(), NONE);
        for (end, &body) in linkage.links.iter().flat_map(|link| &link.ends).enumerate() {
            next[bodies + 1 + end] = std::mem::replace(&mut next[body.min(bodies)], end);
        }
        hangers.clear();
        hangers.resize(bodies, 0..0);
        let (mut body, mut hanger, mut visited, mut reached) =
            (if next[bodies] == NONE { 0 } else { bodies }, NONE, 0, 0);
        loop {
            let ends = std::iter::successors(Some(next[body]), |end| next.get(end.checked_add(bodies + 1)?).copied());
            for end in ends.take_while(|&end| end != NONE).filter(|end| end / 2 != hanger) {
                let (joint, first, sign) = (end / 2, tiles.len(), [1.0, -1.0][end % 2]);
                let (link, count) = (&linkage.links[joint], linkage.placed[joint].locked().len());
                let ends = [link.ends[1 - end % 2], link.ends[end % 2]];
                if hangers.get(ends[0]).is_none_or(|it| !it.is_empty()) {
                    return false;
                }
                let is_pin = |row: usize| row == 0 && count >= 3 && link.joint.kind != JointKind::Slider;
                tiles.extend((0..count).step_by(3).map(|row| Tile {
                    joint,
                    rows: row..count.min(row + 3),
                    ends,
                    sign,
                    is_pin: is_pin(row),
                    forces: Mat3::identity(),
                    ..Tile::default()
                }));
                (hangers[ends[0]], reached) = (first..tiles.len(), reached + 1);
            }
            let Some(tile) = tiles.get(visited) else { break };
            (body, hanger, visited) = (tile.ends[0], tile.joint, hangers[tile.ends[0]].end);
        }
        tiles.reverse();
        reached == linkage.links.len()
    }

    /// Lists each tile's couplings. Those after any one of them are then the first couplings of that one's tile.
    /// Returns whether they are few enough.
    fn couple(&mut self, bodies: usize) -> bool {
        let Self { tiles, couplings, hangers, .. } = self;
        couplings.clear();
        for index in 0..tiles.len() {
            let (parent, first, count) = (tiles[index].ends[1], couplings.len(), tiles.len());
            let siblings = (index + 1..count).take_while(|&it| tiles[it].ends[1] == parent);
            let above = if parent < bodies { count - hangers[parent].end..count - hangers[parent].start } else { 0..0 };
            couplings.extend(siblings.chain(above).map(|tile| Coupling { tile, entry: Mat3::zeros() }));
            tiles[index].later = first..couplings.len();
            if couplings.len() - first > TREE_BRANCHES {
                return false;
            }
        }
        true
    }

    /// Leaves in the joints the forces that keep their rows from accelerating. The bodies' "velocities" are their
    /// accelerations without those. Returns false, and changes nothing, if some rows nearly depend on each other.
    pub(crate) fn find_forces(&mut self, linkage: &mut Linkage, bodies: &[SolverBody]) -> bool {
        self.assemble(linkage, bodies);
        if !self.eliminate() {
            return false;
        }
        for index in (0..self.tiles.len()).rev() {
            let (tile, couplings) = (&self.tiles[index], &self.couplings[self.tiles[index].later.clone()]);
            let value = couplings.iter().fold(tile.value, |rest, it| rest - it.entry * self.tiles[it.tile].value);
            let loads = &mut linkage.links[tile.joint].state.loads;
            loads.locked[tile.rows.start..][..3].copy_from_slice((value * tile.sign).as_slice());
            self.tiles[index].value = value;
        }
        true
    }

    fn assemble(&mut self, linkage: &Linkage, bodies: &[SolverBody]) {
        let Self { tiles, couplings, .. } = self;
        for index in (0..tiles.len()).rev() {
            let (tile, later) = tiles[index..].split_first_mut().expect("a tile at its index");
            tile.write(linkage, bodies);
            for it in &mut couplings[tile.later.clone()] {
                let other = &later[it.tile - index - 1];
                it.entry = if other.ends[1] != tile.ends[1] {
                    -tile.response(other, [1, 0], bodies)
                } else if other.joint == tile.joint {
                    tile.response(other, [0, 0], bodies) + tile.response(other, [1, 1], bodies)
                } else {
                    tile.response(other, [1, 1], bodies)
                };
            }
        }
    }

    /// Also carries the right-hand side forward.
    fn eliminate(&mut self) -> bool {
        let Self { tiles, couplings, .. } = self;
        for index in 0..tiles.len() {
            let tile = &mut tiles[index];
            let Some(inverse) = inverse_of(&tile.diagonal, tile.least) else { return false };
            tile.value = inverse * tile.value;
            let (value, later) = (tile.value, tile.later.clone());
            for own in later.clone() {
                let Coupling { tile: other, entry } = couplings[own];
                let (other, solved) = (&mut tiles[other], inverse * entry);
                (other.diagonal, other.value) =
                    (other.diagonal - products(&solved, &entry), other.value - entry.tr_mul(&value));
                for (ours, theirs) in (own + 1..later.end).zip(other.later.start..) {
                    let change = products(&solved, &couplings[ours].entry);
                    couplings[theirs].entry -= change;
                }
                couplings[own].entry = solved;
            }
        }
        true
    }
}

impl Tile {
    #[inline(always)]
    fn write(&mut self, linkage: &Linkage, bodies: &[SolverBody]) {
        let (placed, ends) = (&linkage.placed[self.joint], [&bodies[self.ends[0]], &bodies[self.ends[1]]]);
        let rows = &placed.locked()[self.rows.clone()];
        let arms = [placed.origin - ends[0].centre, placed.origin - ends[1].centre];
        let (near, far) = (ends[0].motion_at(placed.origin), ends[1].motion_at(placed.origin));
        let motion = [near[0] - far[0], near[1] - far[1]];
        if self.is_pin {
            self.moments = [ends[0].scaled_levers(arms[0]), ends[1].scaled_levers(arms[1])];
            self.value = -motion[0] - Vec3::new(rows[0].bias, rows[1].bias, rows[2].bias) * self.sign;
        } else {
            for column in 0..3 {
                let Axis { wrench, bias, .. } = rows.get(column).copied().unwrap_or_default();
                let moment = |side: usize| ends[side].scaled_moment(Wrench::shifted(wrench, arms[side]).angular);
                self.forces.set_column(column, &wrench.linear);
                (0..2).for_each(|side| self.moments[side].set_column(column, &moment(side)));
                self.value[column] = -wrench.power(motion) - bias * self.sign;
            }
        }
        self.diagonal = self.response(self, [0, 0], bodies) + self.response(self, [1, 1], bodies);
        // Rows that only fill up the tile stand alone.
        (rows.len()..3).for_each(|row| self.diagonal[(row, row)] = self.diagonal.m11);
        self.least = TREE_PIVOT * self.diagonal.m11 * self.diagonal.m22 * self.diagonal.m33;
    }

    /// How its rows accelerate under unit loads in another's, through the body that is at these sides of the two.
    #[inline(always)]
    fn response(&self, other: &Self, [ours, theirs]: [usize; 2], bodies: &[SolverBody]) -> Mat3 {
        let (mut turning, inverse_mass) =
            (products(&self.moments[ours], &other.moments[theirs]), bodies[self.ends[ours]].inverse_mass());
        if self.is_pin && other.is_pin {
            (0..3).for_each(|row| turning[(row, row)] += inverse_mass);
            turning
        } else {
            turning + products(&self.forces, &other.forces) * inverse_mass
        }
    }
}

/// The transpose of the first times the second.
#[inline(always)]
fn products(a: &Mat3, b: &Mat3) -> Mat3 {
    let (a, b) = (&a.data.0, &b.data.0);
    let entry = |i: usize, j: usize| a[i][0] * b[j][0] + a[i][1] * b[j][1] + a[i][2] * b[j][2];
    let column = |j: usize| [entry(0, j), entry(1, j), entry(2, j)];
    Mat3::from_data(ArrayStorage([column(0), column(1), column(2)]))
}

/// The inverse of a symmetric matrix, unless its determinant is below `least`.
#[inline(always)]
fn inverse_of(it: &Mat3, least: f64) -> Option<Mat3> {
    let ([a, b, c, d, e, f], determinant) = adjugate([it.m11, it.m21, it.m22, it.m31, it.m32, it.m33]);
    let scale = determinant.recip();
    (determinant > least && scale < f64::MAX).then(|| Mat3::new(a, b, d, b, c, e, d, e, f) * scale)
}
