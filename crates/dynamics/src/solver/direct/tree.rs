//! Pins that close no loop, eliminated from the leaves inwards as in Featherstone's articulated-body method.
//!
//! A body that others hang from answers an impulse by a matrix P, which starts as the identity. A joint with the
//! Jacobians C on its child and J on its parent has the response D = C P Cᵀ + J P Jᵀ, and eliminating it takes
//! (P Jᵀ) D⁻¹ (P Jᵀ)ᵀ from the parent's P.

use std::array::from_fn;

use super::{Pin, Pins};
use crate::constraint::{Constraints, Row, Scaled, add_scaled, adjugate, dot, dot_both};
use crate::tuning::TREE_PIVOT;

/// One vector for each of a joint's rows. A rod's last two are zero.
type Three = [Scaled; 3];

/// A joint after its elimination.
#[derive(Clone, Debug, Default)]
struct Eliminated {
    /// Its bodies are its child and then its parent.
    pin: Pin,
    /// On the child and on the parent.
    jacobians: [Three; 2],
    /// D⁻¹, and P Jᵀ D⁻¹.
    mass: [[f64; 3]; 3],
    passed: Three,
    /// The velocities that its rows lack once its child's joints are met, and then their impulses.
    values: [f64; 3],
}

/// A body's P.
#[derive(Clone, Debug, Default)]
struct Response {
    /// The columns are then stale.
    is_identity: bool,
    columns: [Scaled; 6],
}

#[derive(Debug, Default)]
pub(super) struct Tree {
    /// The first `count` are in use. Children come before their parents.
    links: Vec<Eliminated>,
    count: usize,
    leaves: Vec<usize>,
    responses: Vec<Response>,
    /// Each body's change while the solve goes inwards, and what the joints give it on the way back.
    inward: Vec<Scaled>,
    given: Vec<Scaled>,
}

impl Tree {
    /// `None` if it has no leaf, or some pins nearly depend on others. Both ends of a limb are leaves at once, which lets
    /// the processor overlap their work.
    pub(super) fn eliminate(
        &mut self,
        Pins { all: pins, of_body: left }: &mut Pins,
        parts: &[Constraints],
    ) -> Option<()> {
        let (Self { links, leaves, responses, .. }, bodies) = (&mut *self, left.len() - 1);
        links.resize_with(links.len().max(pins.len()), Eliminated::default);
        leaves.clear();
        leaves.extend((0..bodies).filter(|&body| left[body][0] == 1));
        responses.resize_with(bodies + 1, Response::default);
        responses.iter_mut().for_each(|it| it.is_identity = true);
        let (mut next, mut count) = (0, 0);
        while let Some(&child) = leaves.get(next) {
            next += 1;
            let [1, place] = left[child] else { continue };
            let (pin, side) = (&pins[place], usize::from(pins[place].bodies[0] != child));
            let (parent, part, link) = (pin.bodies[1 - side], &parts[pin.part], &mut links[count]);
            left[parent] = [left[parent][0] - 1, left[parent][1] ^ place];
            leaves.extend((parent < bodies && left[parent][0] == 1).then_some(parent));
            (link.pin, count) = (Pin { bodies: [child, parent], ..pin.clone() }, count + 1);
            link.take_jacobians(parts, side);
            link.eliminate(&part.rows[pin.rows.clone()], responses)?;
        }
        self.count = count;
        (count > 0).then_some(())
    }

    /// Its pins, with the impulses that were last found for them.
    #[inline]
    pub(super) fn impulses(&self) -> impl Iterator<Item = (&Pin, [f64; 3])> {
        self.links[..self.count].iter().map(|it| (&it.pin, it.values))
    }

    /// Adds what the pins do to `changes`.
    pub(super) fn find(&mut self, parts: &[Constraints], changes: &mut [Scaled], with_offsets: bool) {
        self.go_inwards(parts, changes, with_offsets);
        self.go_outwards();
        changes.iter_mut().zip(&self.given).for_each(|(change, given)| add_scaled(change, given, 1.0));
    }

    fn go_inwards(&mut self, parts: &[Constraints], changes: &[Scaled], with_offsets: bool) {
        let Self { links, count, inward, .. } = self;
        changes.clone_into(inward);
        inward.push([0.0; 6]);
        for Eliminated { pin, jacobians, passed, values, .. } in &mut links[..*count] {
            let (rows, [child, mut parent]) =
                (&parts[pin.part].rows[pin.rows.clone()], pin.bodies.map(|it| inward[it]));
            let offsets = match rows {
                [a, b, c] if with_offsets => [a.offset, b.offset, c.offset],
                _ => from_fn(|row| rows.get(row).filter(|_| with_offsets).map_or(0.0, |it| it.offset)),
            };
            *values =
                from_fn(|row| -offsets[row] - dot_both([&jacobians[0][row], &jacobians[1][row]], [&child, &parent]));
            add_all(&mut parent, passed, *values);
            inward[pin.bodies[1]] = parent;
        }
    }

    fn go_outwards(&mut self) {
        let Self { links, count, inward, given, .. } = self;
        given.clear();
        given.resize(inward.len(), [0.0; 6]);
        for Eliminated { pin, jacobians, mass, passed, values } in links[..*count].iter_mut().rev() {
            let ([child, parent], [x, y, z]) = (pin.bodies, *values);
            let impulses = from_fn(|row| {
                mass[row][0] * x + mass[row][1] * y + mass[row][2] * z - dot(&passed[row], &given[parent])
            });
            add_all(&mut given[child], &jacobians[0], impulses);
            add_all(&mut given[parent], &jacobians[1], impulses);
            *values = impulses;
        }
    }
}

impl Eliminated {
    /// The child is on this side of its block. A fixed body has no Jacobian.
    #[inline(always)]
    fn take_jacobians(&mut self, parts: &[Constraints], child: usize) {
        let ((all, sides), rows) = (self.pin.jacobians(parts), &self.pin.rows);
        for (jacobians, side) in self.jacobians.iter_mut().zip([child, 1 - child]) {
            for (row, jacobian) in jacobians.iter_mut().enumerate() {
                *jacobian = if row < rows.len() && side < sides { all[row * sides + side] } else { [0.0; 6] };
            }
        }
    }

    /// Passes its child's response on to its parent's, unless its `rows` nearly depend on those before.
    #[inline(always)]
    fn eliminate(&mut self, rows: &[Row], responses: &mut [Response]) -> Option<()> {
        let ([child, parent], [ours, theirs]) = (self.pin.bodies, &self.jacobians);
        let (own, passed) = (responses[child].answer(ours), responses[parent].answer(theirs));
        self.mass = invert(|i, j| dot_both([&ours[i], &theirs[i]], [&own[j], &passed[j]]), rows)?;
        self.passed = [[0.0; 6]; 3];
        (0..3).for_each(|row| add_all(&mut self.passed[row], &passed, self.mass[row]));
        let Response { is_identity, columns } = &mut responses[parent];
        for axis in 0..6 {
            let mut column = if *is_identity { IDENTITY[axis] } else { columns[axis] };
            add_all(&mut column, &self.passed, [-passed[0][axis], -passed[1][axis], -passed[2][axis]]);
            columns[axis] = column;
        }
        *is_identity = false;
        Some(())
    }
}

const IDENTITY: [Scaled; 6] = {
    let (mut columns, mut axis) = ([[0.0; 6]; 6], 0);
    while axis < 6 {
        columns[axis][axis] = 1.0;
        axis += 1;
    }
    columns
};

/// Adds these vectors, each times its factor.
#[inline(always)]
fn add_all<const N: usize>(total: &mut Scaled, vectors: &[Scaled; N], factors: [f64; N]) {
    let mut sum = *total;
    (0..N).for_each(|index| add_scaled(&mut sum, &vectors[index], factors[index]));
    *total = sum;
}

impl Response {
    #[inline(always)]
    fn answer(&self, impulses: &Three) -> Three {
        if self.is_identity {
            return *impulses;
        }
        let mut changes = [[0.0; 6]; 3];
        (0..3).for_each(|row| add_all(&mut changes[row], &self.columns, impulses[row]));
        changes
    }
}

/// The inverse of these rows' symmetric response, unless it is nearly singular beside their own masses.
#[inline(always)]
fn invert(response: impl Fn(usize, usize) -> f64, rows: &[Row]) -> Option<[[f64; 3]; 3]> {
    // The first mass keeps the determinant in range.
    let unit = rows[0].mass;
    let entry = |i: usize, j: usize| if j < rows.len() { response(i, j) * unit } else { f64::from(i == j) };
    let (adjugate, determinant) =
        adjugate([entry(0, 0), entry(0, 1), entry(1, 1), entry(0, 2), entry(1, 2), entry(2, 2)]);
    let (scale, share) = (unit / determinant, rows.iter().fold(determinant, |share, row| share * (row.mass / unit)));
    let [a, b, c, d, e, f] = adjugate.map(|it| it * scale);
    (share > TREE_PIVOT).then_some([[a, b, d], [b, c, e], [d, e, f]])
}
