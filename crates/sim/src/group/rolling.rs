//! A member whose one lasting contact is with a static plane takes its force from a formula, with no solve.

use carom_dynamics::Wrench;

use super::book::Stance;
use super::{Group, Role};
use crate::flight::Flight;
use crate::roll::Roller;

impl Group<'_> {
    /// Gives a member that is at the present its next path, if it is such a ball. Whatever else it touches is left to
    /// the predictions.
    pub(super) fn roll_on(&mut self, member: u32) -> bool {
        if !Roller::suits(self.members[member as usize].flight.form) {
            return false;
        }
        let (mut holds, mut held) = (0, 0);
        self.for_pairs_of(member, |group, pair, _| {
            let count = group.pairs[pair as usize].holds.len();
            (holds, held) = (holds + count, if count > 0 { pair } else { held });
        });
        holds == 1 && self.roll(member, held)
    }

    /// The same, for a member whose one lasting contact is this spot of the cluster.
    pub(super) fn roll_on_spot(&mut self, member: u32, spot: usize) -> bool {
        let spot = &self.cluster.spots[spot];
        let pair = spot.pair;
        self.pairs[pair as usize].holds.push(spot.hold);
        let rolls = self.roll(member, pair);
        if !rolls {
            self.pairs[pair as usize].holds.clear();
        }
        rolls
    }

    /// `index` is of the pair that has the member's only hold.
    fn roll(&mut self, member: u32, index: u32) -> bool {
        let (store, length, pair) = (self.setting.store, self.setting.length, &self.pairs[index as usize]);
        let side = usize::from(pair.members[1] == member);
        let (it, ground) = (&self.members[member as usize], &self.members[pair.members[1 - side] as usize]);
        let (form, state) = (it.flight.form, *it.state());
        if !Roller::suits(form) || ground.role != Role::Fixed || it.load != Wrench::default() {
            return false;
        }
        let Some((origin, normal)) = self.setting.broad.static_plane(store, ground.body) else { return false };
        let (surface, slop) = (self.surface(index, [0, 0]), pair.tolerance.slop);
        let roller = Roller { form, normal, surface, gravity: store.gravity, slop, length };
        let gap = (state.centre - origin).dot(&normal) - form.radius;
        let steady = roller.is_seated(&state, gap) && roller.is_moving(&state, store.clock.dt);
        let Some(stretch) = steady.then(|| roller.stretch(&state, length - self.now)).flatten() else { return false };

        let ((acceleration, torque), substep) = (roller.effect(&stretch), stretch.duration);
        let end = if substep < length - self.now { (self.now + substep).max(self.now.next_up()) } else { length };
        let mut arms = [state.centre + roller.arm() - origin; 2];
        arms[side] = roller.arm();
        self.members[member as usize].flight = Flight::launch(form, [self.now, end], state, acceleration, torque);
        let (pair, tally) = (&mut self.pairs[index as usize], &mut self.journal.tally);
        let hold = &mut pair.holds[0];
        (hold.gap, hold.force.linear) = (gap, roller.force(&stretch) * if side == 1 { 1.0 } else { -1.0 });
        pair.stances.push(Stance { substep: end - self.now, first_normal: hold.normal, first_arms: arms, arms });
        (tally.max_penetration, tally.approximate) = (tally.max_penetration.max(-gap), true);
        true
    }
}
