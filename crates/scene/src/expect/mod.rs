//! A scene's `expect` list: one claim for each key, read here and tested in `verdict`.

mod joint;
mod verdict;

use carom_geom::{Quat, Vec3};
use carom_sim::{BodyRef, Energy, JointId, World};

use self::joint::JointClaim;
pub use self::verdict::{Miss, Verdict};
use crate::build::orientation;
use crate::error::{Fault, Under, forbid};
use crate::format::{BoundDef, Either, ExpectDef, LedgerDef, VectorOrRange};
use crate::json::unknown;

const DEFAULT_WITHIN: f64 = 1e-6;
/// How far from a whole number of steps a time may be, in steps, so that 1/60 s can be written 0.016667.
const STEP_SLACK: f64 = 1e-3;

#[derive(Clone)]
pub(crate) struct Expectation {
    /// Such as `expect[2].position`.
    key: String,
    /// `None` is the end of the run.
    time: Option<f64>,
    /// Bodies go by name, since one may be a stream's copy that has yet to enter.
    body: Option<String>,
    with: Option<String>,
    joint: Option<String>,
    claim: Claim,
}

#[derive(Clone, Copy)]
enum Claim {
    Vector { read: fn(&BodyRef) -> Vec3, value: Vec3, within: f64 },
    Orientation { value: Quat, within: f64 },
    OfBody(fn(&BodyRef) -> f64, Bound),
    Ledger(fn(&Energy) -> f64, Bound),
    Impacts(Bound),
    Fallbacks(Bound),
    AtRest(bool),
    OfJoint(JointId, JointClaim),
}

#[derive(Clone, Copy)]
enum Bound {
    Near { value: f64, within: f64 },
    Range { min: f64, max: f64 },
}

pub(crate) fn expectations(defs: &[ExpectDef], world: &World, steps: u64) -> Result<Vec<Expectation>, Fault> {
    let mut all = Vec::new();
    for (index, def) in defs.iter().enumerate() {
        let time = def.time.map(|time| check_time(time.0, world.dt(), steps)).transpose().under("time").under(index)?;
        check_name(world, def.body.as_deref()).under("body").under(index)?;
        for (key, claim) in claims(def, world).under(index)? {
            let (body, with, joint) = (def.body.clone(), def.with.clone(), def.joint.clone());
            all.push(Expectation { key: format!("expect[{index}].{key}"), time, body, with, joint, claim });
        }
    }
    Ok(all)
}

fn check_time(time: f64, dt: f64, steps: u64) -> Result<f64, Fault> {
    let at = time / dt;
    if (at - at.round()).abs() > STEP_SLACK {
        let (before, after) = (at.floor() * dt, at.ceil() * dt);
        return Err(Fault::new(format!("expected a whole number of steps, such as {before:.9} or {after:.9}")));
    }
    if at.round() > steps as f64 {
        return Err(Fault::new(format!("expected a time within the run, which ends at {} s", steps as f64 * dt)));
    }
    Ok(time)
}

fn check_name(world: &World, name: Option<&str>) -> Result<(), Fault> {
    let Some(name) = name.filter(|name| !world.may_have(name)) else { return Ok(()) };
    let bodies: Vec<_> = world.bodies().collect();
    Err(Fault::new(unknown("body", name, bodies.iter().map(BodyRef::name))))
}

type Claims = Vec<(String, Claim)>;

fn claims(def: &ExpectDef, world: &World) -> Result<Claims, Fault> {
    let within = def.within.map_or(DEFAULT_WITHIN, |within| within.0);
    if within < 0.0 {
        return Err(Fault::at("within", "expected a distance of 0 or more"));
    }
    if let Some(name) = &def.joint {
        return joint::claims(def, name, world, within);
    }
    let of_joint = [("force", def.force.is_some()), ("torque", def.torque.is_some()), ("broken", def.broken.is_some())];
    forbid(&of_joint, "needs a `joint` beside it")?;
    let mut claims = body_claims(def, within)?;
    if def.body.is_some() {
        let whole = [("fallbacks", def.fallbacks.is_some()), ("energy", def.energy.is_some())];
        forbid(&whole, "is about the whole scene, so it cannot go with `body`")?;
    } else if let Some((key, _)) = claims.first() {
        return Err(Fault::at(key.as_str(), "needs a `body` beside it"));
    }
    forbid(
        &[("with", def.with.is_some() && (def.body.is_none() || def.impacts.is_none()))],
        "needs `body` and `impacts`",
    )?;
    if let Some(count) = def.impacts {
        check_name(world, def.with.as_deref()).under("with")?;
        claims.push(("impacts".into(), Claim::Impacts(bound(count, 0.0).under("impacts")?)));
    }
    if let Some(count) = def.fallbacks {
        claims.push(("fallbacks".into(), Claim::Fallbacks(bound(count, 0.0).under("fallbacks")?)));
    }
    claims.extend(def.at_rest.map(|at_rest| ("at_rest".into(), Claim::AtRest(at_rest))));
    if let Some(ledger) = &def.energy {
        claims.extend(ledger_claims(ledger, within).under("energy")?);
    }
    if claims.is_empty() {
        return Err(Fault::new("expects nothing; add a key such as `position`, `impacts`, `energy` or `at_rest`"));
    }
    Ok(claims)
}

fn body_claims(def: &ExpectDef, within: f64) -> Result<Claims, Fault> {
    type Read<T> = fn(&BodyRef) -> T;
    let position = match def.position {
        None => None,
        Some(Either::Long(VectorOrRange::Vector(vector))) => Some(vector),
        Some(_) => return Err(Fault::at("position", "expected a list of 3 values; only a `joint` has one number")),
    };
    let vectors: [(_, _, Read<Vec3>); 3] = [
        ("position", position, |body| body.position()),
        ("velocity", def.velocity, |body| body.velocity()),
        ("angular_velocity", def.angular_velocity, |body| body.angular_velocity()),
    ];
    let scalars: [(_, _, Read<f64>); 4] = [
        ("x", def.x, |body| body.position().x),
        ("y", def.y, |body| body.position().y),
        ("z", def.z, |body| body.position().z),
        ("speed", def.speed, |body| body.velocity().norm()),
    ];
    let mut claims = Claims::new();
    for (key, value, read) in vectors {
        claims.extend(value.map(|value| (key.into(), Claim::Vector { read, value: value.into(), within })));
    }
    for (key, value, read) in scalars {
        let bound = value.map(|value| bound(value, within)).transpose().under(key)?;
        claims.extend(bound.map(|bound| (key.into(), Claim::OfBody(read, bound))));
    }
    if def.orientation.is_some() {
        let value = orientation(def.orientation.as_ref(), Quat::identity())?;
        claims.push(("orientation".into(), Claim::Orientation { value, within }));
    }
    Ok(claims)
}

fn ledger_claims(def: &LedgerDef, within: f64) -> Result<Claims, Fault> {
    type Read = fn(&Energy) -> f64;
    let entries: [(_, _, Read); 8] = [
        ("initial", def.initial, |energy| energy.initial),
        ("final", def.current, |energy| energy.current),
        ("kinetic", def.kinetic, |energy| energy.kinetic),
        ("potential", def.potential, |energy| energy.potential),
        ("impact_loss", def.impact_loss, |energy| energy.impact_loss),
        ("friction_loss", def.friction_loss, |energy| energy.friction_loss),
        ("work_in", def.work_in, |energy| energy.work_in),
        ("numerical", def.numerical, |energy| energy.numerical),
    ];
    let given = entries.into_iter().filter_map(|(key, value, read)| Some((key, value?, read)));
    given
        .map(|(key, value, read)| Ok((format!("energy.{key}"), Claim::Ledger(read, bound(value, within).under(key)?))))
        .collect()
}

fn bound(def: BoundDef, within: f64) -> Result<Bound, Fault> {
    let range = match def {
        Either::Short(value) => return Ok(Bound::Near { value: value.0, within }),
        Either::Long(range) => range,
    };
    let (min, max) = (range.min.map_or(f64::NEG_INFINITY, |x| x.0), range.max.map_or(f64::INFINITY, |x| x.0));
    match (range.min, range.max) {
        (None, None) => Err(Fault::new("expected `min`, `max` or both")),
        _ if min > max => Err(Fault::at("max", format!("expected at least `min`, which is {min}"))),
        _ => Ok(Bound::Range { min, max }),
    }
}
