//! Giving the bodies a kick's impulses, so far as the energy allows, and booking them.

use carom_dynamics::Wrench;
use carom_dynamics::solver::Mover;
use carom_geom::Vec3;

use super::Crowd;
use crate::group::{Group, Stop};
use crate::step::parallel;

impl Group<'_> {
    /// Gives the bodies the solved impulses, and books them.
    pub(super) fn apply_kick(&mut self, crowd: &mut Crowd, next: f64, horizon: f64) -> Result<(), Stop> {
        let (mut impulses, mut supplied, mut work_in) =
            (vec![Wrench::default(); crowd.members.len()], Wrench::default(), 0.0);
        for (row, &[patch, _]) in crowd.rows.iter().zip(&crowd.sources).filter(|it| it.0.pressure() > 0.0) {
            let impulse = row.impulse();
            for (side, impulse) in [(0, -impulse), (1, impulse)] {
                if let Some(total) = impulses.get_mut(row.bodies[side] as usize) {
                    *total += impulse.shifted(row.arms[side]);
                    continue;
                }
                let patch = &crowd.patches[patch as usize];
                let point = self.members[crowd.members[row.bodies[1 - side] as usize] as usize].state().centre
                    + row.arms[1 - side];
                let drive = if patch.plain.is_some() { [Vec3::zeros(); 2] } else { self.drive(patch.pair, point) };
                supplied += -impulse.shifted(point);
                work_in -= row.impulse().linear.dot(&drive[0]) + row.impulse().angular.dot(&drive[1]);
            }
        }
        self.check_for_jam(crowd, work_in, horizon)?;
        let share = self.affordable_share(crowd, &impulses, work_in, next, horizon);
        // The movers take the mean of the velocities before and after, through which the impulses do their work.
        let (members, slots, now) = (&self.members, &crowd.members, self.now);
        let gains = parallel::chunks(&mut crowd.movers, 4 * parallel::MEDIUM, |first, movers| {
            let gain = |(mover, slot): (&mut Mover, usize)| {
                let (it, impulse) = (&members[slots[slot] as usize], impulses[slot] * share);
                let (mut halfway, inertia) = (*it.state(), &it.flight.form.inertia);
                halfway.strike(inertia, impulse * 0.5);
                (mover.velocity, mover.angular_velocity) = (halfway.velocity, halfway.angular_velocity(inertia));
                impulse.linear.dot(&mover.velocity) + impulse.angular.dot(&mover.angular_velocity)
            };
            movers.iter_mut().zip(first..).map(gain).sum::<f64>()
        });
        let gained: f64 = gains.into_iter().sum();
        parallel::chunks(&mut self.members, 4 * parallel::MEDIUM, |_, members| {
            for (it, impulse) in
                members.iter_mut().filter_map(|it| impulses.get(it.slot as usize).map(|impulse| (it, impulse)))
            {
                let mut state = *it.state();
                state.strike(&it.flight.form.inertia, *impulse * share);
                it.flight.pause(now, state);
            }
        });
        let rubs = parallel::chunks(&mut crowd.rows, parallel::LIGHT / 2, |_, rows| {
            rows.iter().map(|row| row.friction_work(&crowd.movers)).sum::<f64>()
        });
        crowd.rubbed -= share * rubs.into_iter().sum::<f64>();
        crowd.loss += share * work_in - gained;
        self.journal.tally.work_in += share * work_in;
        self.journal.tally.supplied += supplied * share;
        if share < 1.0 {
            crowd
                .patches
                .iter_mut()
                .flat_map(|patch| &mut patch.holds)
                .for_each(|hold| hold.force = hold.force * share);
        }
        Ok(())
    }

    /// The greatest share of the impulses that leaves the slice with no gain in energy. It is one, unless the solve
    /// stopped far from its answer.
    fn affordable_share(&self, crowd: &Crowd, impulses: &[Wrench], work_in: f64, next: f64, horizon: f64) -> f64 {
        // The gain is `linear`·s + `quadratic`·s².
        let (mut linear, mut quadratic, mut allowed) = (-work_in, 0.0, crowd.loss);
        for (&member, impulse) in crowd.members.iter().zip(impulses) {
            let it = &self.members[member as usize];
            let (state, inertia) = (it.state(), &it.flight.form.inertia);
            let turned = inertia.angular_velocity(&state.orientation, impulse.angular);
            linear += impulse.linear.dot(&state.velocity) + turned.dot(&state.spin);
            quadratic += (impulse.linear.norm_squared() * inertia.inverse_mass() + turned.dot(&impulse.angular)) / 2.0;
            // A supported body leaves a kick with half a substep's fall in hand, which the last kick takes back.
            let lent = it.falling(self.setting.store.gravity).norm_squared() * inertia.mass() / 8.0;
            allowed += lent * (next * next + 0.25 * horizon * horizon);
        }
        if linear + quadratic <= allowed.max(0.0) {
            return 1.0;
        }
        ((linear * linear + 4.0 * quadratic * allowed.max(0.0)).sqrt() - linear) / (2.0 * quadratic)
    }
}
