//! Where an island's bodies and contacts lie halfway through a substep.

use carom_dynamics::solver::Mover;
use carom_dynamics::{State, Wrench};
use carom_geom::toi::{Moment, Moving};
use carom_geom::{Vec3, rotation};

use super::support::{Bond, Island};
use super::{Group, Member, NONE, Role};
use crate::flight::moment_of;
use crate::tolerance;

/// A point on a nearly level rim runs round far faster than the body turns, and is followed up to this many times so.
const ROLL: f64 = 16.0;
/// Faces that tilt or turn by less than this, in radians, lie flush.
const FLUSH: f64 = 1e-4;

impl Group<'_> {
    /// Follows the contacts to where the present forces put them halfway through the substep. Returns how far they
    /// turn in the whole substep, and how far they are from the last estimate.
    pub(super) fn place_midway(&self, island: &mut Island, substep: f64) -> (f64, f64) {
        island.moments.clear();
        island.movers.clear();
        for (&member, force) in island.members.iter().zip(&island.forces) {
            let it = &self.members[member as usize];
            let (form, mut state) = (it.flight.form, self.midway_pose(it, force, substep));
            island.movers.push(Mover::new(&state, &form.inertia));
            state.spin += (force.angular + it.load.angular) * (substep / 2.0);
            island.moments.push(moment_of(form, &state));
        }
        let (mut turn, mut moved) = (0f64, 0f64);
        for bond in &mut island.bonds {
            let [a, b] = self.members_of(bond.spot.pair);
            // One body at most is not of the island.
            let ground = [a, b].into_iter().find(|it| it.slot == NONE).map(|it| it.flight.at(self.now + substep / 2.0));
            let moment = |it: &Member| {
                ground.as_ref().filter(|_| it.slot == NONE).unwrap_or_else(|| &island.moments[it.slot as usize])
            };
            let moments = [moment(a), moment(b)];
            let (normal, arms, flush) = (bond.normal, bond.arms, bond.flush);
            self.follow(bond, moments, substep);
            turn = turn.max(self.squared_turn(bond, moments, substep));
            let shift = (bond.normal - normal).norm_squared().max(self.squared_shift(bond, &arms));
            moved = moved.max(if bond.flush == flush { shift } else { f64::INFINITY });
        }
        (2.0 * turn.sqrt(), moved.sqrt())
    }

    /// A member's state with its pose halfway through the substep, and its motion as it is now.
    #[inline]
    fn midway_pose(&self, it: &Member, force: &Wrench, substep: f64) -> State {
        let (form, mut state, half) = (it.flight.form, *it.state(), substep / 2.0);
        let acceleration = it.falling(self.setting.store.gravity) + force.linear * form.inertia.inverse_mass();
        state.centre += (state.velocity + acceleration * half) * half;
        if !(form.round && form.inertia.is_isotropic()) {
            let turning = form.surface_turning(&state.orientation, state.spin);
            let spin = state.spin + (force.angular + it.load.angular + state.spin.cross(&turning)) * half;
            state.orientation = rotation(form.surface_turning(&state.orientation, spin) * half) * state.orientation;
        }
        state
    }

    /// Moves a bond to where its features meet when the bodies are at `moments`.
    #[inline]
    fn follow(&self, bond: &mut Bond, moments @ [a, b]: [&Moment; 2], substep: f64) {
        let (members, first) = (self.members_of(bond.spot.pair), &bond.spot.contact);
        let midway = bond.anchor.at(&a.frame, &b.frame);
        (bond.normal, bond.arms) = (midway.normal, [midway.point_a - a.centre, midway.point_b - b.centre]);
        bond.first_arms = [
            first.point_a - members[0].flight.centre_at(self.now).0,
            first.point_b - members[1].flight.centre_at(self.now).0,
        ];
        let tilt = || moments.iter().map(|it| it.angular_velocity.cross(&first.normal).norm()).sum::<f64>() * substep;
        let faceted = members.iter().zip(bond.spot.hold.pieces).all(|(it, piece)| it.flight.form.is_faceted(piece));
        let steady = (bond.normal - first.normal).amax() < FLUSH;
        bond.flush = (faceted || steady) && !members.iter().any(|it| it.flight.form.round) && tilt() < FLUSH;
        // Flush faces keep their one normal: each point's own differs by the faces' tilt, which would feed on itself.
        // And however their points slide, they forbid the same motions.
        if bond.flush {
            if !steady {
                // Between faces, only a point on the very boundary of one can seem to turn. It moves with the smaller body.
                let smaller = usize::from(members[1].flight.form.radius < members[0].flight.form.radius);
                let point = moments[smaller].centre + bond.first_arms[smaller];
                bond.arms = [point - a.centre, point - b.centre];
            }
            (bond.normal, bond.first_arms) = (first.normal, bond.arms);
        }
    }

    /// The square of how far a bond turns in half the substep. Where edges are nearly parallel a contact can jump,
    /// but it cannot turn faster than the bodies move.
    #[inline]
    fn squared_turn(&self, bond: &Bond, [a, b]: [&Moment; 2], substep: f64) -> f64 {
        let [form_a, form_b] = self.members_of(bond.spot.pair).map(|it| it.flight.form);
        let spin = (a.angular_velocity.norm() + b.angular_velocity.norm()) * substep / 2.0;
        let travel = ((b.velocity - a.velocity).norm() + self.setting.store.gravity.amax() * substep) * substep;
        let swing = spin + travel / tolerance::size(form_a, form_b);
        let normal = (bond.normal - bond.spot.contact.normal).norm_squared().min(swing * swing);
        normal.max(self.squared_shift(bond, &bond.first_arms).min((ROLL * spin).powi(2)))
    }

    /// The square of how far a bond's arms on dynamic bodies are from these, in radii.
    #[inline]
    fn squared_shift(&self, bond: &Bond, arms: &[Vec3; 2]) -> f64 {
        let members = self.members_of(bond.spot.pair);
        let shift =
            |side: usize| (bond.arms[side] - arms[side]).norm_squared() / members[side].flight.form.radius.powi(2);
        (0..2).filter(|&side| members[side].role != Role::Fixed).map(shift).fold(0.0, f64::max)
    }
}
