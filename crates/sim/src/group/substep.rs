//! For how long an island's forces may be held.

use carom_dynamics::{State, Wrench};
use carom_geom::Vec3;
use carom_geom::toi::Moving;

use super::support::Island;
use super::{Group, NONE, Role};
use crate::tolerance::{self, SHORTEST};

/// The most that a body other than a sphere turns in a substep, or that a shake's phase advances, in radians.
const WIDEST_TURN: f64 = 0.125;
/// The share of an island's energy that one substep may put in doubt.
const DOUBT: f64 = 2e-5;
/// An impulse of this many times an island's momentum and weight magnifies the error in where the contacts lie.
const JAMMED: f64 = 8.0;
/// Slip that stops within a substep ends it, if smoothing the stop over would misplace a body by this many slops.
const LONG_SLIP: f64 = 10.0;

impl Group<'_> {
    /// A corner at radius r that turns by θ drifts by r θ³/24, which must stay well within the slop.
    pub(super) fn widest_turn(&self, island: &Island) -> f64 {
        let forms = island.members.iter().map(|&member| self.members[member as usize].flight.form);
        let slenderness = forms.fold(1f64, |most, form| most.max(form.radius / form.thickness));
        if slenderness == 1.0 { tolerance::TURN } else { tolerance::TURN / libm::cbrt(slenderness.min(1e3)) }
    }

    pub(super) fn longest_substep(&self, island: &Island) -> f64 {
        let mut rate = 0f64;
        for member in island.bonds.iter().flat_map(|bond| self.members_of(bond.spot.pair)) {
            let flight = &member.flight;
            rate = rate.max(match member.role {
                Role::Fixed => flight.limits().angular_speed.max(flight.path.wave().map_or(0.0, |wave| wave.rate)),
                _ if flight.form.round => 0.0,
                _ => {
                    let turning = |spin: Vec3| flight.form.surface_turning(&member.state().orientation, spin).norm();
                    turning(member.state().spin)
                        + (WIDEST_TURN * turning(island.forces[member.slot as usize].angular)).sqrt()
                }
            });
        }
        (self.setting.length - self.now).max(SHORTEST * self.setting.length).min(WIDEST_TURN / rate)
    }

    /// Whether the forces are so great, as in a jam, that the contacts' small turn in a substep, or the error
    /// in their places, matters to the energy, or that they do work.
    pub(super) fn is_too_stiff(&self, island: &mut Island, substep: f64) -> bool {
        island.doubts.clear();
        island.doubts.resize(island.members.len(), Wrench::default());
        // Friction's work in each pair. The ledger lets no pair's loss make up for another's gain.
        let (mut gain, mut work, mut pair) = (0.0, 0f64, NONE);
        for (bond, row) in island.bonds.iter().zip(&island.rows).filter(|it| it.1.pressure() > 0.0) {
            let (impulse, first, members) = (row.impulse(), &bond.spot.contact, self.members_of(bond.spot.pair));
            let unturned =
                Wrench { linear: impulse.linear + (first.normal - row.normal()) * row.pressure(), ..impulse };
            for (side, sign) in [(0, -0.25), (1, 0.25)] {
                if let Some(doubt) = island.doubts.get_mut(members[side].slot as usize) {
                    *doubt += (unturned.shifted(bond.first_arms[side]) - impulse.shifted(bond.arms[side])) * sign;
                }
            }
            if std::mem::replace(&mut pair, bond.spot.pair) != pair {
                gain += std::mem::take(&mut work).max(0.0);
            }
            // The mean slip is that of the start and the end.
            work += (impulse.linear - row.normal() * row.pressure())
                .dot(&(bond.velocity + row.world_velocity(&island.movers)))
                / 2.0;
        }
        let (mut energy, mut doubt, mut mass, mut weight) = (0.0, 0.0, 0.0, 0.0);
        for (&member, impulse) in island.members.iter().zip(&island.doubts) {
            let it = &self.members[member as usize];
            let (inertia, mut struck) =
                (&it.flight.form.inertia, State { orientation: it.state().orientation, ..State::default() });
            struck.strike(inertia, *impulse);
            doubt += struck.kinetic_energy(inertia);
            let own_weight = inertia.mass() * it.falling(self.setting.store.gravity).norm();
            energy += it.state().kinetic_energy(inertia) + own_weight * it.flight.form.thickness;
            (mass, weight) = (mass + inertia.mass(), weight + own_weight);
        }
        let most = JAMMED * ((2.0 * mass * energy).sqrt() + weight * substep);
        (doubt.max(gain + work.max(0.0)) > DOUBT * energy || island.rows.iter().any(|row| row.pressure() > most))
            && energy > 0.0
    }

    /// The share of the substep after which some contact's slip stops or turns back, if that matters.
    pub(super) fn slip_stop(&self, island: &Island, substep: f64) -> Option<f64> {
        let (mut used, mut available) = (0.0, 0.0);
        for (bond, row) in island.bonds.iter().zip(&island.rows) {
            let across = |velocity: Vec3| velocity - row.normal() * velocity.dot(&row.normal());
            let (first, limit) = (across(bond.velocity), row.friction * row.pressure());
            if limit > 0.0 && first.norm() * substep >= LONG_SLIP * self.pairs[bond.spot.pair as usize].tolerance.slop {
                let onward = across(row.world_velocity(&island.movers)).dot(&first) / first.norm_squared();
                let share = if onward < -1e-3 {
                    1.0 / (1.0 - onward)
                } else {
                    -row.impulse().linear.dot(&first) / (first.norm() * limit)
                };
                if share < 0.98 && onward < 1e-3 {
                    (used, available) = (used + share * limit, available + limit);
                }
            }
        }
        (available > 0.0).then(|| (used / available).max(0.02))
    }
}
