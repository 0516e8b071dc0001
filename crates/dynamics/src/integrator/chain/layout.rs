//! The order of a chain's links, and their places in its two halves.

use carom_geom::Vec3;

use super::forces::{Links, Turning};
use crate::both::{Both, set_half};
use crate::integrator::Member;

const NONE: usize = usize::MAX;

/// A ball joint.
#[derive(Clone, Copy, Debug)]
pub struct Pin {
    /// Places among the members. Any other number stands for the ground.
    pub ends: [usize; 2],
    /// From each member's centre in its own frame, or on the ground in the world's.
    pub anchors: [Vec3; 2],
    /// The widest that it may be open. It is closed without a force.
    pub gap: f64,
}

/// A member of a chain.
#[derive(Clone, Copy, Debug)]
pub(super) struct Seat {
    pub member: usize,
    /// The pin before it, if any, and its side of that.
    pub pin: Option<[usize; 2]>,
    /// Its place from the end of its half, and that half.
    pub depth: usize,
    pub half: usize,
}

/// What the errors and the centre of mass need of a link of each half.
#[derive(Clone, Copy, Debug, Default)]
pub(super) struct Measures {
    /// Its share of the chain's mass.
    pub share: Both,
    /// From its centre to its farthest point or joint, and that over the length that its error in position is a share of.
    pub reach: Both,
    pub leverage: Both,
}

#[derive(Debug, Default)]
pub(super) struct Layout {
    /// From end to end, beginning at the ground.
    pub seats: Vec<Seat>,
    /// From the ends inwards. If the number of links is odd, the first half begins with the ground.
    pub links: Vec<Links>,
    pub measures: Vec<Measures>,
    pub mass: f64,
    /// The point that it hangs from, if any.
    pub ground: Option<Vec3>,
    /// The pins of each member, and then of the ground.
    held: Vec<[usize; 2]>,
}

impl Layout {
    /// Also lists the links' `turnings`. `None` unless the pins join the members in one row, of which at most one end
    /// is on the ground.
    pub(super) fn find(
        &mut self,
        members: &[Member],
        pins: &[Pin],
        gravity: Vec3,
        turnings: &mut Vec<Turning>,
    ) -> Option<()> {
        self.seat(members.len(), pins)?;
        self.mass = members.iter().map(|it| it.inertia.mass()).sum();
        self.ground = self.seats[0].pin.map(|[pin, side]| pins[pin].anchors[1 - side]);
        let depth = members.len().div_ceil(2);
        refill(&mut self.links, depth, Links::default());
        refill(&mut self.measures, depth, Measures::default());
        refill(turnings, depth, [0.0, 0.0, 0.0, 1.0, 0.0, 0.0, 0.0].map(Both::splat));
        for (index, &Seat { member, pin, depth, half }) in self.seats.iter().enumerate() {
            let (it, links, measures) = (&members[member], &mut self.links[depth], &mut self.measures[depth]);
            let before = pin.map(|[pin, side]| pins[pin].anchors[side]);
            let after =
                self.seats.get(index + 1).and_then(|next| next.pin).map(|[pin, side]| pins[pin].anchors[1 - side]);
            let [outer, inner] = if half == 0 { [before, after] } else { [after, before] };
            let (arms, inverse) = ([outer.unwrap_or_default(), inner.unwrap_or_default()], &it.inertia.inverse);
            let (turn, spin) = (&it.state.orientation, &it.state.angular_momentum);
            set_half(&mut turnings[depth], half, [turn.i, turn.j, turn.k, turn.w, spin.x, spin.y, spin.z]);
            set_half(
                &mut links.inverse_inertia.0,
                half,
                [inverse.m11, inverse.m12, inverse.m22, inverse.m13, inverse.m23, inverse.m33],
            );
            set_half(&mut links.gravity.0, half, gravity.into());
            (0..2).for_each(|side| set_half(&mut links.arms[side].0, half, arms[side].into()));
            let reach = arms[0].norm_squared().max(arms[1].norm_squared()).sqrt().max(it.radius);
            let set = |both: &mut Both, value: f64| both.as_mut_array()[half] = value;
            set(&mut links.inverse_mass, it.inertia.inverse_mass());
            set(&mut links.is_held, outer.is_some().into());
            set(&mut measures.share, it.inertia.mass() / self.mass);
            set(&mut measures.reach, reach);
            set(&mut measures.leverage, reach / it.size);
        }
        Some(())
    }

    fn seat(&mut self, count: usize, pins: &[Pin]) -> Option<()> {
        let Self { seats, held, .. } = self;
        refill(held, count + 1, [NONE; 2]);
        for (pin, ends) in pins.iter().map(|it| it.ends).enumerate() {
            for end in ends {
                *held[end.min(count)].iter_mut().find(|it| **it == NONE)? = pin;
            }
        }
        let is_grounded = held[count][0] != NONE;
        (!pins.is_empty() && pins.len() + 1 == count + usize::from(is_grounded) && held[count][1] == NONE)
            .then_some(())?;
        let mut body = if is_grounded { count } else { held.iter().position(|it| it[1] == NONE)? };
        let mut before = None;
        seats.clear();
        loop {
            let place = seats.len() + count % 2;
            let (half, mirrored) =
                (usize::from(2 * place > count - 1 + count % 2), (count + count % 2).saturating_sub(place + 1));
            seats.extend((body < count).then_some(Seat {
                member: body,
                pin: before,
                depth: place.min(mirrored),
                half,
            }));
            let next = held[body].into_iter().find(|&pin| pin != NONE && before.is_none_or(|it| it[0] != pin));
            let Some(pin) = next else { return (seats.len() == count).then_some(()) };
            let side = usize::from(pins[pin].ends[0].min(count) == body);
            (body, before) = (pins[pin].ends[side], Some([pin, side]));
        }
    }
}

pub(super) fn refill<T: Clone>(list: &mut Vec<T>, count: usize, value: T) {
    list.clear();
    list.resize(count, value);
}
