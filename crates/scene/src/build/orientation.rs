//! Orientations and directions.

use carom_geom::{Quat, Vec3, rotation};
use nalgebra::{Quaternion, SVector};

use crate::error::{Fault, Under};
use crate::format::{OrientationDef, Real, Vector};

/// What the key `orientation` stands for, or `otherwise` if it is absent.
pub(crate) fn orientation(key: Option<&OrientationDef>, otherwise: Quat) -> Result<Quat, Fault> {
    key.map_or(Ok(otherwise), quaternion).under("orientation")
}

fn quaternion(def: &OrientationDef) -> Result<Quat, Fault> {
    let parts = [def.x, def.y, def.z, def.w];
    match (def.axis, def.degrees, parts) {
        (Some(axis), Some(degrees), [None, None, None, None]) => Ok(rotation(rotation_vector(axis, degrees)?)),
        // Without `w`, the three others might as well be Euler angles.
        (None, None, [_, _, _, Some(_)]) => {
            let unit = normalized(parts.map(|part| part.unwrap_or_default().0).into());
            let unit = unit.ok_or_else(|| Fault::new("expected a quaternion that is not zero; no turn is `w`: 1"))?;
            Ok(Quat::new_unchecked(Quaternion::from(unit)))
        }
        _ => Err(Fault::new("expected either `axis` and `degrees`, or the quaternion `w`, `x`, `y`, `z`")),
    }
}

pub(super) fn rotation_vector(axis: Vector, degrees: Real) -> Result<Vec3, Fault> {
    Ok(direction(axis).under("axis")? * degrees.0.to_radians())
}

pub(super) fn direction(vector: Vector) -> Result<Vec3, Fault> {
    normalized(vector.into()).ok_or_else(|| Fault::new("expected a direction, found the zero vector"))
}

fn normalized<const N: usize>(vector: SVector<f64, N>) -> Option<SVector<f64, N>> {
    // The square of anything smaller would lose digits to underflow.
    const SHORTEST: f64 = 1e-150;
    vector.try_normalize(SHORTEST)
}
