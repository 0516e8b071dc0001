//! Acting on a world between steps.

use carom_dynamics::Wrench;
use carom_geom::Vec3;

use super::check_pace;
use crate::store::Mode;
use crate::{BodyId, InputError, World, limits};

impl World {
    /// Changes the step from here on.
    ///
    /// # Errors
    /// If it is out of range.
    pub fn set_dt(&mut self, dt: f64) -> Result<(), InputError> {
        limits::number("dt", dt, limits::DT)?;
        self.store.kinematic.iter().try_for_each(|&body| check_pace(&self.store.forms[body as usize], dt))?;
        let clock = &mut self.store.clock;
        if dt != clock.dt {
            (clock.epoch, clock.dt, clock.into_step) = ((clock.steps, clock.time()), dt, 0.0);
            self.workspace.swarm = None;
        }
        Ok(())
    }

    /// Holds every impact to the conservation laws, or not. They are always held in a debug build.
    pub fn set_checks(&mut self, checks: bool) {
        self.checks = checks;
    }

    /// Records [`Self::waypoints`], or not. It changes no result.
    pub fn set_tracing(&mut self, tracing: bool) {
        self.tracing = tracing;
    }

    /// Pushes on a body's centre of mass throughout the next step. Forces add up, and their work is `work_in`.
    ///
    /// # Errors
    /// If the body is not dynamic, or the force is out of range.
    pub fn apply_force(&mut self, id: BodyId, force: impl Into<Vec3>) -> Result<(), InputError> {
        self.apply_load(id, "force", Wrench { linear: force.into(), ..Wrench::default() })
    }

    /// Twists a body throughout the next step. Torques add up, and their work is `work_in`.
    ///
    /// # Errors
    /// If the body is not dynamic, or the torque is out of range.
    pub fn apply_torque(&mut self, id: BodyId, torque: impl Into<Vec3>) -> Result<(), InputError> {
        self.apply_load(id, "torque", Wrench { angular: torque.into(), ..Wrench::default() })
    }

    /// Strikes a body's centre of mass now. The change in its energy is `work_in`.
    ///
    /// # Errors
    /// If the body is not dynamic, or the impulse is out of range.
    pub fn apply_impulse(&mut self, id: BodyId, impulse: impl Into<Vec3>) -> Result<(), InputError> {
        self.strike(id, Wrench { linear: impulse.into(), ..Wrench::default() })
    }

    /// Strikes a body now, at a point in the world. The change in its energy is `work_in`.
    ///
    /// # Errors
    /// If the body is not dynamic, or the impulse is out of range.
    pub fn apply_impulse_at(
        &mut self,
        id: BodyId,
        impulse: impl Into<Vec3>,
        point: impl Into<Vec3>,
    ) -> Result<(), InputError> {
        let arm = point.into() - self.store.states[self.index_of(id)?].centre;
        self.strike(id, Wrench::at(arm, impulse.into()))
    }

    /// Changes a body's angular momentum now. The change in its energy is `work_in`.
    ///
    /// # Errors
    /// If the body is not dynamic, or the impulse is out of range.
    pub fn apply_angular_impulse(&mut self, id: BodyId, impulse: impl Into<Vec3>) -> Result<(), InputError> {
        self.strike(id, Wrench { angular: impulse.into(), ..Wrench::default() })
    }

    /// Sets a kinematic body's motion from here on.
    ///
    /// # Errors
    /// If the body is not kinematic or has a script, or a value is out of range.
    pub fn steer(
        &mut self,
        id: BodyId,
        velocity: impl Into<Vec3>,
        angular_velocity: impl Into<Vec3>,
    ) -> Result<(), InputError> {
        let (index, velocity, angular_velocity) = (self.index_of(id)?, velocity.into(), angular_velocity.into());
        if self.store.modes[index] != Mode::Kinematic || self.store.forms[index].script.is_some() {
            let name = &self.store.names[index];
            return Err(InputError::new(format!(
                "{name:?} cannot be steered: only a kinematic body without a script can"
            )));
        }
        self.check_velocities(velocity, angular_velocity)?;
        (self.store.states[index].velocity, self.store.states[index].spin) = (velocity, angular_velocity);
        Ok(())
    }

    fn dynamic_index(&self, id: BodyId, key: &'static str, action: Wrench) -> Result<usize, InputError> {
        let index = self.index_of(id)?;
        if !self.store.modes[index].is_dynamic() {
            return Err(InputError::at(
                key,
                format_args!("cannot act on {:?}, which is not dynamic", self.store.names[index]),
            ));
        }
        [action.linear, action.angular].into_iter().try_for_each(|part| limits::vector(key, part, limits::LOAD))?;
        Ok(index)
    }

    fn apply_load(&mut self, id: BodyId, key: &'static str, load: Wrench) -> Result<(), InputError> {
        let index = self.dynamic_index(id, key, load)?;
        *self.store.loads.entry(id.0).or_default() += load;
        self.wake(index);
        Ok(())
    }

    fn strike(&mut self, id: BodyId, impulse: Wrench) -> Result<(), InputError> {
        let index = self.dynamic_index(id, "impulse", impulse)?;
        let (before, form) = (self.store.states[index], self.store.forms[index].clone());
        let mut after = before;
        after.strike(&form.inertia, impulse);
        self.check_velocities(after.velocity, after.angular_velocity(&form.inertia))?;
        self.open_ledger();
        self.tally.work_in += after.kinetic_energy(&form.inertia) - before.kinetic_energy(&form.inertia);
        self.tally.supplied += impulse.shifted(before.centre);
        self.store.states[index] = after;
        self.wake(index);
        Ok(())
    }
}
