//! Booking the work and the impulse of held forces.

use carom_dynamics::Wrench;
use carom_geom::Vec3;

use super::{Group, Role};
use crate::flight::Flight;
use crate::ledger::impulse_along;

/// How a hold lay when its force was found.
#[derive(Clone, Copy)]
pub(super) struct Stance {
    /// How long the force was found for.
    pub substep: f64,
    /// At the start of the substep.
    pub first_normal: Vec3,
    pub first_arms: [Vec3; 2],
    /// Halfway through it, like the hold's own normal.
    pub arms: [Vec3; 2],
}

impl Group<'_> {
    /// Books what a pair's held forces have done up to `time`, unless that has been done.
    ///
    /// A force that is cut short should have acted along the contact halfway through the time that it really had.
    /// The bodies are owed the difference, without which every cut would cost energy.
    #[inline]
    pub(super) fn book_holds(&mut self, index: u32, time: f64) {
        let (pair, tally) = (&mut self.pairs[index as usize], &mut self.journal.tally);
        if pair.stances.is_empty() {
            return;
        }
        let members = pair.members.map(|member| &self.members[member as usize]);
        let fixed = members.iter().position(|it| it.role == Role::Fixed);
        let free = usize::from(fixed == Some(0));
        let path = &members[free].flight.path;
        let (moves, duration) = (members.map(|it| displacement(&it.flight, path.start, time)), time - path.start);
        let (mut rubbed, mut owed) = (0.0, [Wrench::default(); 2]);
        for (hold, stance) in pair.holds.iter_mut().zip(pair.stances.drain(..)) {
            let unused = (1.0 - duration / stance.substep).max(0.0);
            let arms = [0, 1].map(|side| stance.arms[side] + (stance.first_arms[side] - stance.arms[side]) * unused);
            let pressure = hold.force.linear.dot(&hold.normal);
            let (friction, torque) = (hold.force.linear - hold.normal * pressure, hold.force.angular);
            let force = Wrench {
                linear: hold.force.linear + (stance.first_normal - hold.normal) * (pressure * unused),
                angular: torque,
            };
            for (side, sign) in [(0, -duration), (1, duration)] {
                owed[side] += (force.shifted(arms[side]) - hold.force.shifted(stance.arms[side])) * sign;
            }
            let slid = [0, 1].map(|side| moves[side][0] + moves[side][1].cross(&arms[side]));
            rubbed -= friction.dot(&(slid[1] - slid[0])) + torque.dot(&(moves[1][1] - moves[0][1]));
            hold.point = path.state.centre + moves[free][0] + arms[free];
            if let Some(side) = fixed {
                let sign = if side == 0 { 1.0 } else { -1.0 };
                tally.work_in += sign * (force.linear.dot(&slid[side]) + torque.dot(&moves[side][1]));
                tally.supplied +=
                    impulse_along(&path.state, path.acceleration, force.shifted(arms[free]) * sign, duration);
            }
        }
        tally.friction_loss += rubbed.max(0.0);
        pair.members.into_iter().zip(owed).for_each(|(member, owed)| self.members[member as usize].owed += owed);
    }
}

/// How far a body's centre moves between two times, and the integral of its angular velocity.
pub(super) fn displacement(flight: &Flight, from: f64, to: f64) -> [Vec3; 2] {
    let (path, inertia) = (&flight.path, &flight.form.inertia);
    if flight.is_still() {
        [Vec3::zeros(); 2]
    } else if from == path.start {
        [path.travel(to).0, path.swept_turn(inertia, to)]
    } else {
        [path.travel(to).0 - path.travel(from).0, path.swept_turn(inertia, to) - path.swept_turn(inertia, from)]
    }
}
