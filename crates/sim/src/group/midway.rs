//! An island's forces for one substep, by the implicit midpoint rule.
//!
//! The forces act along the contacts as they will lie halfway through the substep, and keep each gap from closing on
//! the mean of the first and last velocities. A frictionless support then does no work, however it curves, and the
//! scheme is of second order. Friction opposes the slip at the end of the substep, so that slip can stop.

use carom_dynamics::solver::{self, Freedom, Goal, Mover, Row};
use carom_dynamics::{Surface, Wrench};

use super::book::displacement;
use super::support::{Bond, Island};
use super::{Group, Role, Stop, budget};
use crate::tolerance::{CREEP, HOVER};

/// The midway contacts are good when new forces move them by less than this, in radians or radii.
const SETTLED: f64 = 1e-4;
const SOLVES: usize = 10;
/// An impulse beyond this many times an island's momentum and weight is no guide to the next.
const STRESS: f64 = 4.0;

impl Group<'_> {
    /// Leaves the forces in the island's bonds, and returns for how long they hold.
    pub(super) fn find_forces(&mut self, island: &mut Island) -> Result<f64, Stop> {
        self.total_forces(island);
        let mut substep = self.longest_substep(island);
        let (mut solved, mut solves, mut slip_cuts) = (false, 0, 0);
        let widest = self.widest_turn(island);
        if island.bonds.iter().any(|bond| bond.spot.is_new) {
            self.guess_coasting(island);
        }
        for attempt in 0.. {
            let (turn, moved) = self.place_midway(island, substep);
            if turn > widest && solves < SOLVES && attempt < 8 * SOLVES {
                (substep, solved) = (substep * (0.9 * widest / turn).max(0.2), false);
                continue;
            }
            if solved && (moved < SETTLED || solves >= SOLVES) {
                self.restore_arms(island);
                break;
            }
            let unchanged = self.solve_midway(island, substep)?;
            self.total_forces(island);
            (solved, solves) = (true, solves + 1);
            if self.let_slip(island, substep) && solves < SOLVES {
                solved = false;
            } else if let Some(share) = self.slip_stop(island, substep).filter(|_| slip_cuts < 2 && solves < SOLVES) {
                (substep, solved, slip_cuts) = (substep * share, false, slip_cuts + 1);
            } else if !unchanged && self.is_too_stiff(island, substep) {
                if solves >= SOLVES {
                    return Err(Stop::Crowded);
                }
                (substep, solved) = (substep / 3.0, false);
            } else if unchanged {
                break;
            }
        }
        Ok(substep)
    }

    /// With a new contact the old forces are no guide, so the first estimate is that the bodies coast.
    fn guess_coasting(&self, island: &mut Island) {
        for (force, &member) in island.forces.iter_mut().zip(&island.members) {
            let it = &self.members[member as usize];
            let linear = it.falling(self.setting.store.gravity) * it.flight.form.inertia.mass();
            *force = -Wrench { linear, ..it.load };
        }
    }

    /// Sums the bonds' forces on each member.
    fn total_forces(&self, island: &mut Island) {
        island.forces.clear();
        island.forces.resize(island.members.len(), Wrench::default());
        for bond in &island.bonds {
            for (side, member) in self.members_of(bond.spot.pair).into_iter().enumerate() {
                if let Some(total) = island.forces.get_mut(member.slot as usize) {
                    *total += bond.spot.hold.force.shifted(bond.arms[side]) * if side == 0 { -1.0 } else { 1.0 };
                }
            }
        }
    }

    /// Puts back the arms that the forces were solved with.
    fn restore_arms(&self, island: &mut Island) {
        island.bonds.iter_mut().zip(&island.rows).for_each(|(bond, row)| bond.arms = row.arms);
    }

    /// The row's velocity is twice the mean relative velocity, less the slip now and twice the closing that the gap allows.
    fn midway_row(&self, movers: &[Mover], bond: &Bond, substep: f64) -> Row {
        let (members, normal, mut surface): (_, _, Surface) =
            (self.members_of(bond.spot.pair), bond.normal, bond.spot.surface);
        if bond.stuck {
            surface.friction = surface.static_friction;
        }
        let mut row = Row::new(movers, members.map(|it| it.slot), bond.arms, normal, &surface);
        let mut added = row.world_velocity(movers);
        for (side, sign) in [(0, -1.0), (1, 1.0)].into_iter().filter(|it| members[it.0].role == Role::Fixed) {
            let [moved, turned] =
                displacement(&members[side].flight, self.now, self.now + substep).map(|it| it * (sign / substep));
            added += (moved + turned.cross(&bond.arms[side])) * 2.0;
            row.add_angular_velocity(turned);
        }
        let parting = bond.velocity.dot(&bond.spot.contact.normal);
        let slip = bond.velocity - bond.spot.contact.normal * parting;
        // Holding the gap exactly would mirror a leftover speed for ever, so a slight one is brought to zero instead.
        let slop = self.pairs[bond.spot.pair as usize].tolerance.slop;
        let slight = parting.abs() * self.setting.length <= 2.0 * CREEP * slop;
        let closing = 2.0 * (bond.spot.hold.gap - HOVER * slop).max(0.0) / substep - if slight { parting } else { 0.0 };
        row.add_velocity(added - (slip - normal * slip.dot(&normal)) + normal * closing);
        row
    }

    /// Solves for the forces. Returns whether those that it started from were already right.
    fn solve_midway(&mut self, island: &mut Island, substep: f64) -> Result<bool, Stop> {
        island.rows.clear();
        island.rows.extend(island.bonds.iter().map(|bond| self.midway_row(&island.movers, bond, substep)));
        let (mut pulled, mut speed, mut slop, mut calm) = (0f64, 0f64, f64::INFINITY, true);
        let mut turn = 0f64;
        for (&member, mover) in island.members.iter().zip(&mut island.movers) {
            let it = &self.members[member as usize];
            let falling = it.falling(self.setting.store.gravity);
            pulled = pulled.max(falling.amax() * substep);
            speed = speed.max(mover.velocity.amax() + mover.angular_velocity.amax() * it.flight.form.radius);
            calm = calm && self.is_calm(it, 1e-2);
            if !it.flight.form.round {
                turn = turn.max(mover.angular_velocity.norm() * substep);
            }
            mover
                .strike(Wrench { linear: falling * it.flight.form.inertia.mass(), angular: it.load.angular } * substep);
        }
        // Wedged bodies can press on each other with any force, and from one warm start to the next it would grow.
        let mass: f64 =
            island.members.iter().map(|&member| self.members[member as usize].flight.form.inertia.mass()).sum();
        let is_sane = island
            .bonds
            .iter()
            .all(|bond| bond.spot.hold.force.linear.amax() * substep <= STRESS * mass * (pulled + speed));
        for (bond, row) in island.bonds.iter().zip(&mut island.rows) {
            if is_sane {
                row.set_impulse(&mut island.movers, bond.spot.hold.force * substep);
            }
            slop = slop.min(self.pairs[bond.spot.pair as usize].tolerance.slop);
        }
        // There is no use in solving far below the scheme's own error.
        let precision = if island.rows.iter().any(|row| row.friction > 0.0) { 1e-9 } else { 1e-13 };
        let tolerance = 1e-9 * pulled + precision * speed + 1e-2 * turn * slop / substep;
        let work = if calm { budget::FOR_REST } else { self.budget.allowance() };
        let goal = Goal { tolerance, disagreement: 8.0 * tolerance, work };
        let effort = solver::solve(&mut island.movers, &mut island.rows, Freedom::Both, goal);
        let work = effort.work + budget::CONTACT * island.rows.len();
        self.budget.spend(if calm { work / 16 } else { work }, island.members.len());
        for (bond, row) in island.bonds.iter_mut().zip(&island.rows) {
            (bond.spot.hold.force, bond.spot.hold.normal) = (row.impulse() * substep.recip(), row.normal());
        }
        // Under a moving body, what is left unsolved may be a crush, which the fallback can tell.
        let driven = || {
            island
                .bonds
                .iter()
                .flat_map(|bond| self.members_of(bond.spot.pair))
                .any(|it| it.role == Role::Fixed && !it.flight.is_still())
        };
        if effort.residual * substep <= slop && (effort.residual <= 1e3 * tolerance || !driven()) {
            Ok(effort.work <= island.rows.len())
        } else {
            Err(Stop::Crowded)
        }
    }

    /// Contacts that static friction could not hold go over to sliding friction. Returns whether any did.
    fn let_slip(&self, island: &mut Island, substep: f64) -> bool {
        let mut slipped = false;
        for (bond, row) in island.bonds.iter_mut().zip(&island.rows) {
            if bond.stuck && bond.spot.surface.static_friction > bond.spot.surface.friction && row.pressure() > 0.0 {
                let least =
                    CREEP * self.pairs[bond.spot.pair as usize].tolerance.slop * substep / self.setting.length.powi(2);
                bond.stuck = row.velocity(&island.movers).yz().norm() <= least;
                slipped |= !bond.stuck;
            }
        }
        slipped
    }
}
