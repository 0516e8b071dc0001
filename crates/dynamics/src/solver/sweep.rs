//! One Gauss-Seidel pass: each row or cone is solved in turn, with the others held.

use crate::constraint::{Block, Cone, Constraints, Limit, Row, Scaled, add_scaled, dot};

/// How much a sweep changed.
#[derive(Clone, Copy, Debug, Default)]
pub(super) struct Progress {
    /// The greatest correction to a row's velocity.
    pub residual: f64,
    /// The sum of each correction to an impulse times that to its velocity.
    pub energy: f64,
}

impl Progress {
    pub(super) fn merged(self, other: Self) -> Self {
        Self { residual: self.residual.max(other.residual), energy: self.energy + other.energy }
    }

    #[inline(always)]
    fn note(&mut self, change: f64, mass: f64) {
        let speed = change.abs() / mass;
        self.residual = if speed > self.residual { speed } else { self.residual };
        self.energy += speed * change.abs();
    }
}

/// Adds the effect of every row's impulse to `changes`, which start at the body `first`. Rows that are left to a direct
/// solve need no warm start, and are given none.
pub(super) fn apply_impulses(part: &mut Constraints, changes: &mut [Scaled], first: u32) {
    for block in &part.blocks {
        let (swept, direct) = part.rows[block.rows()].split_at_mut(usize::from(block.rows - block.direct));
        direct.iter_mut().for_each(|row| row.impulse = 0.0);
        for (index, row) in swept.iter_mut().enumerate() {
            row.previous = row.impulse;
            if row.impulse != 0.0 {
                for (body, jacobian) in block.bodies().iter().zip(&part.jacobians[block.jacobian(index)]) {
                    add_scaled(&mut changes[(body - first) as usize], jacobian, row.impulse);
                }
            }
        }
    }
}

/// Each impulse first moves on by `momentum` times its last change. The caller has done the same to `changes`.
pub(super) fn sweep(part: &mut Constraints, changes: &mut [Scaled], first: u32, momentum: f64) -> Progress {
    let Constraints { blocks, rows, jacobians, cones, .. } = part;
    let mut progress = Progress::default();
    for block in blocks.iter().filter(|it| it.rows > it.direct) {
        let (rows, jacobians) = (&mut rows[block.rows()], &jacobians[block.first_jacobian as usize..]);
        let mut pass = Pass { rows, momentum, progress };
        match block.sides {
            1 => pass.relax::<1>(block, jacobians.as_chunks().0, cones, changes, first),
            2 => pass.relax::<2>(block, jacobians.as_chunks().0, cones, changes, first),
            _ => pass = pass.relax_gear(block, jacobians, changes, first),
        }
        progress = pass.progress;
    }
    progress
}

/// The pass over one block.
struct Pass<'a> {
    rows: &'a mut [Row],
    momentum: f64,
    progress: Progress,
}

impl Pass<'_> {
    #[cold]
    fn relax_gear(mut self, block: &Block, jacobians: &[Scaled], changes: &mut [Scaled], first: u32) -> Self {
        match block.sides {
            3 => self.relax::<3>(block, jacobians.as_chunks().0, &[], changes, first),
            _ => self.relax::<4>(block, jacobians.as_chunks().0, &[], changes, first),
        }
        self
    }

    #[inline(always)]
    fn relax<const SIDES: usize>(
        &mut self,
        block: &Block,
        jacobians: &[[Scaled; SIDES]],
        cones: &[Cone],
        changes: &mut [Scaled],
        first: u32,
    ) {
        let places: [usize; SIDES] = std::array::from_fn(|side| (block.bodies[side] - first) as usize);
        let mut own = places.map(|place| changes[place]);
        let (mut load, mut is_idle) = (0.0, !block.always_grips);
        for (index, (row, jacobian)) in
            self.rows[..usize::from(block.scalars - block.direct)].iter_mut().zip(jacobians).enumerate()
        {
            is_idle &= row.previous == 0.0 && row.impulse == 0.0;
            let start = coast(row, self.momentum);
            let wanted = start - velocity(row, jacobian, &own) * row.mass;
            row.impulse = if wanted < row.bounds[0] {
                row.bounds[0]
            } else if wanted > row.bounds[1] {
                row.bounds[1]
            } else {
                wanted
            };
            if row.impulse != start {
                is_idle = false;
                push(&mut own, jacobian, row.impulse - start);
                self.progress.note(row.impulse - start, row.mass);
            }
            load += if index < block.loads.into() { row.impulse } else { 0.0 };
        }
        if is_idle {
            return;
        }
        let mut next = usize::from(block.scalars);
        for cone in cones.get(block.cones()).unwrap_or_default() {
            match cone.rows {
                2 => self.relax_cone::<SIDES, 2>(cone, next, jacobians, load, &mut own),
                3 => self.relax_cone::<SIDES, 3>(cone, next, jacobians, load, &mut own),
                _ => self.relax_cone::<SIDES, 1>(cone, next, jacobians, load, &mut own),
            }
            next += cone.rows;
        }
        places.into_iter().zip(own).for_each(|(place, change)| changes[place] = change);
    }

    #[inline(always)]
    fn relax_cone<const SIDES: usize, const ROWS: usize>(
        &mut self,
        cone: &Cone,
        first: usize,
        jacobians: &[[Scaled; SIDES]],
        load: f64,
        own: &mut [Scaled; SIDES],
    ) {
        let (rows, jacobians) = (&mut self.rows[first..first + ROWS], &jacobians[first..first + ROWS]);
        let (mut start, mut slip, radius) = ([0.0; 3], [0.0; 3], cone.radius(load));
        for index in 0..ROWS {
            start[index] = coast(&mut rows[index], self.momentum);
            slip[index] = velocity(&rows[index], &jacobians[index], own);
        }
        let [a, b, c, d, e, f] = cone.mass;
        let mut impulse = match ROWS {
            3 => [
                start[0] - a * slip[0] - b * slip[1] - d * slip[2],
                start[1] - b * slip[0] - c * slip[1] - e * slip[2],
                start[2] - d * slip[0] - e * slip[1] - f * slip[2],
            ],
            _ => [start[0] - a * slip[0] - b * slip[1], start[1] - b * slip[0] - c * slip[1], 0.0],
        };
        let squared = |vector: &[f64; 3]| vector[..ROWS].iter().map(|it| it * it).sum::<f64>();
        let is_sliding = matches!(cone.limit, Limit::Sliding(_));
        // A cone that cannot stick takes the same step in every direction, so that it ends up against its slip.
        if is_sliding || squared(&impulse) > radius * radius {
            impulse = trial(cone, start, slip, rows[0].offset);
            let length = squared(&impulse).sqrt();
            if is_sliding || length > radius {
                let share = radius / length;
                impulse = impulse.map(|it| it * share);
            }
        }
        for index in 0..ROWS {
            rows[index].impulse = impulse[index];
            push(own, &jacobians[index], impulse[index] - start[index]);
            self.progress.note(impulse[index] - start[index], rows[index].mass);
        }
    }
}

/// A cone's impulse after a step against its slip. At the solution the true impulse is the nearest point of the ball
/// to this. `offset` is that of the cone's first row.
#[inline(always)]
pub(super) fn trial(cone: &Cone, impulse: [f64; 3], slip: [f64; 3], offset: f64) -> [f64; 3] {
    let mut trial = [0, 1, 2].map(|row| impulse[row] - slip[row] * cone.step);
    if let Limit::Sliding(_) = cone.limit {
        trial[0] = -(impulse[0].abs() + offset * cone.step).max(1e-150);
    }
    trial
}

/// The impulse that a row starts this sweep from.
#[inline(always)]
pub(super) fn coast(row: &mut Row, momentum: f64) -> f64 {
    row.impulse + momentum * (row.impulse - std::mem::replace(&mut row.previous, row.impulse))
}

#[inline(always)]
fn velocity<const SIDES: usize>(row: &Row, jacobian: &[Scaled; SIDES], changes: &[Scaled; SIDES]) -> f64 {
    (0..SIDES).fold(row.offset, |sum, side| sum + dot(&jacobian[side], &changes[side]))
}

#[inline(always)]
fn push<const SIDES: usize>(changes: &mut [Scaled; SIDES], jacobian: &[Scaled; SIDES], impulse: f64) {
    (0..SIDES).for_each(|side| add_scaled(&mut changes[side], &jacobian[side], impulse));
}
