//! The greatest magnitudes that the world takes. They keep every product finite and every step bounded.

use std::ops::RangeInclusive;

use carom_dynamics::{Material, PairRule};
use carom_geom::{Quat, Vec3};

use crate::InputError;

/// Metres from the origin, along any axis.
pub(crate) const DISTANCE: f64 = 1e12;
/// In m/s, and for gravity in m/s².
pub(crate) const SPEED: f64 = 1e9;
/// Radians in one step, of a body's spin or a script's phase. Following them takes time in proportion.
pub(crate) const TURN_PER_STEP: f64 = 1e6;
/// Crossings of a periodic box in one step. Each takes a slice.
pub(crate) const LAPS_PER_STEP: f64 = 1e4;
/// How far from a periodic box a body may be put, in periods. Images are counted in 32 bits.
pub(crate) const PERIODS_AWAY: u32 = 100_000_000;
/// Newtons, newton-seconds and their moments.
pub(crate) const LOAD: f64 = 1e45;
pub(crate) const DT: RangeInclusive<f64> = 1e-12..=1e6;
pub(crate) const ACCURACY: RangeInclusive<f64> = 1e-10..=1e-2;
pub(crate) const MASS: RangeInclusive<f64> = 1e-30..=1e36;
pub(crate) const BODIES: usize = 100_000_000;
/// With those that have been removed, whose handles are never given out again.
pub(crate) const BODIES_EVER: u32 = 4_000_000_000;
/// A stream that would make the world larger than this stops the run, before memory does.
pub(crate) const STREAMED_BODIES: usize = 1_000_000;
pub(crate) const STREAMS: usize = 1000;
pub(crate) const GROUPS: usize = 64;
pub(crate) const JOINTS: usize = 1_000_000;
/// Radians that a spring swings in one step, or e-foldings of a damper or of drag. Following them takes time in
/// proportion.
const SWING_PER_STEP: f64 = 4000.0;

/// `rate` is that of a spring, a damper or drag, in 1/s.
pub(crate) fn pace(key: &'static str, rate: f64, dt: f64) -> Result<(), InputError> {
    if rate * dt <= SWING_PER_STEP {
        return Ok(());
    }
    let (time, longest) = (rate.recip(), SWING_PER_STEP / rate);
    Err(InputError::at(
        key,
        format_args!(
            "is so great for its mass that it acts within {time:.1e} s; lower it, or keep `dt` below {longest:.1e}"
        ),
    ))
}

/// `laps` is a body's travel in one step, in periods of a periodic box.
pub(crate) fn laps(laps: f64) -> Result<(), InputError> {
    if laps <= LAPS_PER_STEP {
        return Ok(());
    }
    Err(InputError::at(
        "velocity",
        format_args!("would cross the periodic box more than {LAPS_PER_STEP} times in a step; lower it, or `dt`"),
    ))
}

pub(crate) fn number(key: &'static str, value: f64, range: RangeInclusive<f64>) -> Result<(), InputError> {
    let short = |x: f64| if x == 0.0 || (1e-3..1e6).contains(&x.abs()) { format!("{x}") } else { format!("{x:e}") };
    if range.contains(&value) {
        return Ok(());
    }
    let (low, high) = range.into_inner();
    Err(InputError::at(key, format_args!("must be from {} to {}, not {}", short(low), short(high), short(value))))
}

pub(crate) fn vector(key: &'static str, value: Vec3, limit: f64) -> Result<(), InputError> {
    value.iter().try_for_each(|&component| number(key, component, -limit..=limit))
}

pub(crate) fn orientation(value: &Quat) -> Result<(), InputError> {
    if (value.coords.norm_squared() - 1.0).abs() < 1e-9 {
        return Ok(());
    }
    Err(InputError::at("orientation", "must be a quaternion of unit length"))
}

pub(crate) fn rule(rule: &PairRule) -> Result<(), InputError> {
    [
        ("restitution", rule.restitution, 1.0),
        ("tangential_restitution", rule.tangential_restitution, 1.0),
        ("friction", rule.friction, 1e6),
        ("static_friction", rule.static_friction, 1e6),
        ("rolling_friction", rule.rolling_friction, 1e6),
        ("spinning_friction", rule.spinning_friction, 1e6),
    ]
    .into_iter()
    .try_for_each(|(key, value, most)| value.map_or(Ok(()), |value| number(key, value, 0.0..=most)))?;
    match (rule.static_friction, rule.friction) {
        (Some(holding), Some(sliding)) if holding < sliding => Err(InputError::at(
            "static_friction",
            format_args!("must be at least `friction` ({sliding}), not {holding}"),
        )),
        _ => Ok(()),
    }
}

pub(crate) fn material(material: &Material) -> Result<(), InputError> {
    number("density", material.density, 1e-12..=1e20)?;
    if let Some(table) = &material.restitution_table {
        table.iter().try_for_each(|&[speed, value]| {
            number("restitution", speed, 0.0..=SPEED).and(number("restitution", value, 0.0..=1.0))
        })?;
        if table.is_empty() || !table.is_sorted_by(|a, b| a[0] < b[0]) {
            return Err(InputError::at("restitution", "must list at least one speed, and each above the one before"));
        }
    }
    rule(
        &PairRule::default()
            .with_restitution(material.restitution)
            .with_tangential_restitution(material.tangential_restitution.unwrap_or(0.0))
            .with_friction(material.friction)
            .with_static_friction(material.static_friction.unwrap_or(material.friction))
            .with_rolling_friction(material.rolling_friction)
            .with_spinning_friction(material.spinning_friction),
    )
}

/// Whether a body with this speed, which turns by this many radians in a slice, has not run away. A run may take it
/// well past what can be put in.
#[inline]
pub(crate) fn can_follow(speed: f64, turn: f64) -> bool {
    speed < 1e6 * SPEED && turn < 10.0 * TURN_PER_STEP
}
