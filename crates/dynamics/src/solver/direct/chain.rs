//! One row of ball joints, eliminated from both ends at once.
//!
//! Each pin's rows feel only those of its two neighbours, so their response is block tridiagonal. If C couples a pin to
//! the one outside it, and that has been left with the response S, eliminating it takes C S⁻¹ Cᵀ from the pin's own.
//! The halves meet at the middle pin.

use std::array::from_fn;

use super::{Pin, Pins};
use crate::both::{Both, Symmetric, Vector, swapped};
use crate::constraint::{Constraints, Row, Scaled};

/// No body or row. The shorter half starts with an empty seat.
const NONE: usize = u32::MAX as usize;

/// A ball joint's Jacobian on one body. Its linear part is a multiple of the identity.
#[derive(Clone, Copy, Debug, Default)]
struct Jacobian {
    linear: Both,
    angular: [Vector; 3],
}

impl Jacobian {
    #[inline(always)]
    fn of([a, b]: [[&Scaled; 3]; 2]) -> Self {
        let entry = |row: usize, column: usize| Both::from([a[row][column], b[row][column]]);
        Self { linear: entry(0, 0), angular: from_fn(|row| Vector(from_fn(|axis| entry(row, 3 + axis)))) }
    }

    #[inline(always)]
    fn velocity(&self, [linear, angular]: [Vector; 2]) -> Vector {
        linear * self.linear + angular.along(&self.angular)
    }

    #[inline(always)]
    fn push(&self, [linear, angular]: [Vector; 2], impulse: Vector) -> [Vector; 2] {
        [linear + impulse * self.linear, angular + impulse.weighing(&self.angular)]
    }

    /// The rows of its product with another's transpose.
    #[inline(always)]
    fn coupling(&self, other: &Self) -> [Vector; 3] {
        let mut rows: [Vector; 3] = from_fn(|row| self.angular[row].along(&other.angular));
        (0..3).for_each(|axis| rows[axis].0[axis] += self.linear * other.linear);
        rows
    }
}

/// A body of each half, and the pin on its inner side.
#[derive(Clone, Debug, Default)]
struct Seat {
    bodies: [usize; 2],
    first_rows: [usize; 2],
    /// On the body: of the pin outside it, and of its own.
    outer: Jacobian,
    inner: Jacobian,
    /// Its own S⁻¹, and the rows of C S⁻¹ for the pin outside.
    mass: Symmetric,
    passed: [Vector; 3],
    /// The body's change before the solve.
    change: [Vector; 2],
    /// The velocities that the pin's rows have once those outside are met, and then their impulses.
    values: Vector,
}

#[derive(Debug, Default)]
pub(super) struct Chain {
    /// From the ends to the middle pin, which both halves have.
    seats: Vec<Seat>,
    /// From one end to the other: each pin's place, and which of its sides comes first.
    order: Vec<[usize; 2]>,
}

impl Chain {
    /// `None` unless the pins are one row of ball joints in one part, and none nearly depends on the others.
    pub(super) fn eliminate(&mut self, pins: &Pins, parts: &[Constraints]) -> Option<()> {
        let [part] = parts else { return None };
        self.find_order(pins, part)?;
        self.take_seats(pins, parts);
        let (mut outside, last) = (Symmetric::default(), self.seats.len() - 1);
        for depth in 0..=last {
            let next = self.seats.get(depth + 1).map(|it| Symmetric::of(it.outer.coupling(&it.outer)));
            let seat = &mut self.seats[depth];
            let (own, mut left) = (Symmetric::of(seat.inner.coupling(&seat.inner)), Symmetric::default());
            if depth > 0 {
                let coupling = seat.inner.coupling(&seat.outer);
                seat.passed = from_fn(|row| outside.times(coupling[row]));
                left = Symmetric::of(from_fn(|row| -seat.passed[row].along(&coupling)));
            }
            let other = |it: Symmetric| Symmetric(it.0.map(swapped));
            let (whole, left) = next.map_or_else(|| (own + other(own), left + other(left)), |it| (own + it, left));
            let whole = whole.shifted(Both::from(seat.first_rows.map(|it| f64::from(it == NONE))));
            outside = (whole + left).inverse_beside(&whole, Both::ONE)?;
            seat.mass = outside;
        }
        Some(())
    }

    fn find_order(&mut self, Pins { all, of_body }: &Pins, part: &Constraints) -> Option<()> {
        let fixed = of_body.len() - 1;
        let mut body = of_body[..fixed].iter().position(|it| it[0] == 1)?;
        let mut place = of_body[body][1];
        self.order.clear();
        loop {
            let (pin, side) = (&all[place], usize::from(all[place].bodies[0] != body));
            (pin.rows.len() == 3 && part.blocks[pin.block].shares_a_point).then_some(())?;
            self.order.push([place, side]);
            body = pin.bodies[1 - side];
            match of_body[body] {
                [2, both] if body != fixed => place ^= both,
                _ => return (self.order.len() == all.len()).then_some(()),
            }
        }
    }

    fn take_seats(&mut self, pins: &Pins, parts: &[Constraints]) {
        let (order, count) = (&self.order, self.order.len() / 2 + 1);
        // A half's pin at a depth, and its outer side.
        let pin_at = |depth: usize, half: usize| {
            let place = [depth, (2 * count - 2).wrapping_sub(depth)][half];
            order.get(place).map(|&[place, side]| (&pins.all[place], side ^ half))
        };
        let rows_on = |it: Option<(&Pin, usize)>, across: usize| {
            let (all, sides, side) = match it.map(|(pin, side)| (pin.jacobians(parts), side ^ across)) {
                Some(((all, sides), side)) if side < sides => (all, sides, side),
                _ => return [&[0.0; 6]; 3],
            };
            [&all[side], &all[sides + side], &all[2 * sides + side]]
        };
        self.seats.resize_with(count, Seat::default);
        for depth in 0..count {
            let ([a, b], seat) = ([pin_at(depth, 0), pin_at(depth, 1)], &mut self.seats[depth]);
            seat.first_rows = [a, b].map(|it| it.map_or(NONE, |it| it.0.rows.start));
            seat.bodies = [a, b].map(|it| it.map_or(NONE, |(pin, side)| pin.bodies[side]));
            seat.inner = Jacobian::of([rows_on(a, 0), rows_on(b, 0)]);
            if let Some(next) = self.seats.get_mut(depth + 1) {
                next.outer = Jacobian::of([rows_on(a, 1), rows_on(b, 1)]);
            }
        }
    }

    /// Adds what the pins do to `changes`. Without `rows`, it takes their offsets as zero.
    pub(super) fn find(&mut self, rows: &[Row], changes: &mut [Scaled]) {
        let middle = self.go_inwards(rows, changes);
        self.go_outwards(middle, changes);
    }

    /// Returns the velocities of the middle pin once all others are met.
    #[inline(always)]
    fn go_inwards(&mut self, rows: &[Row], changes: &[Scaled]) -> Vector {
        let (mut outside, mut offsets): (Option<&mut Vector>, _) = (None, Vector::default());
        for Seat { bodies, first_rows, outer, inner, passed, change, values, .. } in &mut self.seats {
            let body = |half: usize| changes.get(bodies[half]).unwrap_or(&[0.0; 6]);
            let (a, b) = (body(0), body(1));
            *change = from_fn(|part| Vector(from_fn(|axis| Both::from([a[3 * part + axis], b[3 * part + axis]]))));
            let mut velocities = inner.velocity(*change);
            if let Some(outside) = outside {
                *outside = *outside + offsets + outer.velocity(*change);
                velocities = velocities - outside.along(passed);
            }
            let own = |half: usize| match rows.get(first_rows[half]..) {
                Some([x, y, z, ..]) => [x.offset, y.offset, z.offset],
                _ => [0.0; 3],
            };
            let (a, b) = (own(0), own(1));
            (*values, offsets) = (velocities, Vector(from_fn(|axis| Both::from([a[axis], b[axis]]))));
            outside = Some(values);
        }
        outside.map_or(offsets, |half| *half + Vector(half.0.map(swapped)) + offsets)
    }

    #[inline(always)]
    fn go_outwards(&mut self, middle: Vector, changes: &mut [Scaled]) {
        let mut rest = &mut self.seats[..];
        let mut impulse = rest.last().map_or(middle, |it| -it.mass.times(middle));
        while let [others @ .., seat] = rest {
            let mut change = seat.inner.push(seat.change, impulse);
            seat.values = impulse;
            if let Some(outside) = others.last() {
                impulse = -(outside.mass.times(outside.values) + impulse.weighing(&seat.passed));
                change = seat.outer.push(change, impulse);
            }
            for half in 0..2 {
                if let Some(body) = changes.get_mut(seat.bodies[half]) {
                    *body = from_fn(|entry| change[entry / 3].0[entry % 3].as_array()[half]);
                }
            }
            rest = others;
        }
    }

    /// Hands each row the impulse that was last found for it.
    #[inline(always)]
    pub(super) fn give(&self, rows: &mut [Row], add: impl Fn(&mut Row, f64)) {
        let mut give = |seat: &Seat, half: usize| {
            if let Some([x, y, z, ..]) = rows.get_mut(seat.first_rows[half]..) {
                [x, y, z].into_iter().zip(seat.values.0).for_each(|(row, impulse)| add(row, impulse.as_array()[half]));
            }
        };
        let Some((middle, others)) = self.seats.split_last() else { return };
        others.iter().for_each(|seat| (0..2).for_each(|half| give(seat, half)));
        give(middle, 0);
    }
}
