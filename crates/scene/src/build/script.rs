//! Scripted motion.

use carom_geom::{Quat, Vec3};
use carom_sim::{Keyframe, Script, Sinusoid};

use super::orientation::{orientation, rotation_vector};
use crate::error::{Fault, Under, forbid};
use crate::format::{KeyframeDef, ScriptDef, ScriptType};

/// The pose is the body's own, which a first keyframe inherits.
pub(super) fn script(def: &ScriptDef, position: Vec3, turn: Quat) -> Result<Script, Fault> {
    match def.kind {
        ScriptType::Sinusoid => sinusoid(def),
        ScriptType::Keyframes => {
            let waves = [
                ("frequency", def.frequency.is_some()),
                ("amplitude", def.amplitude.is_some()),
                ("swing", def.swing.is_some()),
                ("phase_degrees", def.phase_degrees.is_some()),
            ];
            forbid(&waves, "applies only to a script of type `sinusoid`")?;
            let keys = def.keyframes.as_ref().ok_or_else(|| Fault::new("missing key `keyframes`"))?;
            let keys = keyframes(&keys.0, position, turn).under("keyframes")?;
            Ok(Script::keyframes(keys, def.repeat.unwrap_or(false)))
        }
    }
}

fn sinusoid(def: &ScriptDef) -> Result<Script, Fault> {
    let keys = [("keyframes", def.keyframes.is_some()), ("repeat", def.repeat.is_some())];
    forbid(&keys, "applies only to a script of type `keyframes`")?;
    let frequency = def.frequency.ok_or_else(|| Fault::new("missing key `frequency`"))?;
    if def.amplitude.is_none() && def.swing.is_none() {
        return Err(Fault::new("expected an `amplitude`, a `swing` or both"));
    }
    let swing =
        def.swing.as_ref().map(|swing| rotation_vector(swing.axis, swing.degrees)).transpose().under("swing")?;
    let wave = Sinusoid::new(frequency.0)
        .amplitude(def.amplitude.map_or(Vec3::zeros(), Vec3::from))
        .swing(swing.unwrap_or_default())
        .phase(def.phase_degrees.unwrap_or_default().0.to_radians());
    Ok(Script::sinusoid(wave))
}

fn keyframes(defs: &[KeyframeDef], mut position: Vec3, mut turn: Quat) -> Result<Vec<Keyframe>, Fault> {
    if defs.len() < 2 {
        return Err(Fault::new(format!("expected at least two keyframes, found {}", defs.len())));
    }
    let mut keys = Vec::new();
    let mut previous = f64::NEG_INFINITY;
    for (index, def) in defs.iter().enumerate() {
        if def.time.0 <= previous {
            return Err(Fault::at("time", format!("expected a time after the previous one, {previous}")).under(index));
        }
        previous = def.time.0;
        position = def.position.map_or(position, Vec3::from);
        turn = orientation(def.orientation.as_ref(), turn).under(index)?;
        keys.push(Keyframe::new(def.time.0, position, turn));
    }
    Ok(keys)
}
