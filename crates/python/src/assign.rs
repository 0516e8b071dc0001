//! Changes a world from an array with a row for each moving body.

use carom::{BodyId, BodyRef, Vec3, World};

use crate::convert::{Object, from_wxyz, numbers, wxyz};
use crate::error::Result;
use crate::results::body_of;
use crate::threads;

pub(crate) fn positions(world: &mut World, table: &Object) -> Result {
    let put = |world: &mut World, id, row: [f64; 3]| Ok(world.set_pose(id, row, body_of(world, id).orientation())?);
    each_row(world, "positions", table, |body| body.position().into(), put)
}

pub(crate) fn orientations(world: &mut World, table: &Object) -> Result {
    let turn = |world: &mut World, id, row| Ok(world.set_pose(id, body_of(world, id).position(), from_wxyz(row)?)?);
    each_row(world, "orientations", table, |body| wxyz(body.orientation()), turn)
}

pub(crate) fn velocities(world: &mut World, table: &Object) -> Result {
    let throw = |world: &mut World, id, row: [f64; 3]| {
        Ok(world.set_velocity(id, row, body_of(world, id).angular_velocity())?)
    };
    each_row(world, "velocities", table, |body| body.velocity().into(), throw)
}

pub(crate) fn angular_velocities(world: &mut World, table: &Object) -> Result {
    let spin = |world: &mut World, id, row: [f64; 3]| Ok(world.set_velocity(id, body_of(world, id).velocity(), row)?);
    each_row(world, "angular_velocities", table, |body| body.angular_velocity().into(), spin)
}

pub(crate) fn forces(world: &mut World, table: &Object) -> Result {
    each_row(world, "forces", table, |_| [0.0; 3], |world, id, row| Ok(world.apply_force(id, Vec3::from(row))?))
}

pub(crate) fn torques(world: &mut World, table: &Object) -> Result {
    each_row(world, "torques", table, |_| [0.0; 3], |world, id, row| Ok(world.apply_torque(id, Vec3::from(row))?))
}

/// Has `act` apply each row of `table` that is not `idle` to its moving body. The others may have a script.
fn each_row<const N: usize>(
    world: &mut World,
    key: &str,
    table: &Object,
    idle: impl Fn(&BodyRef) -> [f64; N],
    act: impl Fn(&mut World, BodyId, [f64; N]) -> Result,
) -> Result {
    let ids = world.moving_bodies().to_vec();
    threads::stay();
    let table = numbers(key, table, &[ids.len(), N])?;
    for (id, row) in ids.into_iter().zip(table.as_chunks().0) {
        if world.body(id).is_some_and(|body| idle(&body) != *row) {
            act(world, id, *row)?;
        }
    }
    Ok(())
}
