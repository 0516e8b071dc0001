//! Joints from their descriptions.

use carom_geom::Vec3;
use carom_sim::{BodyId, Joint, JointId, World};

use crate::error::{Fault, Under, forbid};
use crate::format::{JointDef, JointType, List, Tuple, Vector};
use crate::json::unknown;

/// Gears come last, so that one may name a joint that is listed after it.
pub(super) fn add_joints(world: &mut World, defs: &[JointDef]) -> Result<(), Fault> {
    let (gears, others): (Vec<_>, Vec<_>) = defs.iter().enumerate().partition(|it| it.1.kind == JointType::Gear);
    for (index, def) in others.into_iter().chain(gears) {
        let name = def.name.clone().unwrap_or_else(|| Joint::default_name(index));
        let added = joint(def, world).and_then(|joint| Ok(world.add_joint(joint.name(&name))?));
        added
            .map_err(|fault| Fault { message: format!("{} (in the joint `{name}`)", fault.message), ..fault })
            .under(index)?;
    }
    Ok(())
}

pub(super) fn joint(def: &JointDef, world: &World) -> Result<Joint, Fault> {
    let mut joint = bare(def, world)?;
    if let Some(List(names)) = &def.bodies {
        let ids = (0..).zip(names).map(|(index, name)| body(world, name).under(index)).collect::<Result<Vec<_>, _>>();
        joint = match ids.under("bodies")?[..] {
            [body] => joint.body(body),
            [first, second] => joint.bodies(first, second),
            _ => return Err(Fault::at("bodies", format!("expected one name or two, found {}", names.len()))),
        };
    }
    type Setter = fn(Joint, f64) -> Joint;
    let numbers: [(_, Setter); 10] = [
        (def.length.map(|it| it.0), Joint::length),
        (def.restitution.map(|it| it.0), Joint::restitution),
        (def.friction.map(|it| it.0), Joint::friction),
        (def.stiffness.map(|it| it.0), Joint::stiffness),
        (def.damping.map(|it| it.0), Joint::damping),
        (def.target.map(|it| it.0), Joint::target),
        (def.break_force.map(|it| it.0), Joint::break_force),
        (def.break_torque.map(|it| it.0), Joint::break_torque),
        (def.break_impulse.map(|it| it.0), Joint::break_impulse),
        (def.break_angular_impulse.map(|it| it.0), Joint::break_angular_impulse),
    ];
    joint = numbers.into_iter().fold(joint, |joint, (value, set)| value.into_iter().fold(joint, set));
    joint = def.limits.into_iter().fold(joint, |joint, Tuple([low, high])| joint.limits(low.0, high.0));
    joint = def.motor.into_iter().fold(joint, |joint, motor| joint.motor(motor.speed.0, motor.max_effort.0));
    Ok(def.collide.into_iter().fold(joint, Joint::collide))
}

/// The joint with only the keys that its type needs.
fn bare(def: &JointDef, world: &World) -> Result<Joint, Fault> {
    use JointType::*;
    let kind = def.kind;
    let strays = [
        ("anchor", def.anchor.is_some() && !matches!(kind, Ball | Hinge | Universal)),
        ("anchors", def.anchors.is_some() && !matches!(kind, Rod | Rope | Spring)),
        ("axis", def.axis.is_some() && !matches!(kind, Ball | Hinge | Slider)),
        ("axes", def.axes.is_some() && kind != Universal),
        ("cone_degrees", def.cone_degrees.is_some() && kind != Ball),
        ("joints", def.joints.is_some() && kind != Gear),
        ("ratio", def.ratio.is_some() && kind != Gear),
    ];
    forbid(&strays, &format!("does not apply to a {kind} joint"))?;
    let missing = |key: &str| Fault::new(format!("a {kind} joint needs `{key}`"));
    let one = |key: &str, value: Option<Vector>| value.map(Vec3::from).ok_or_else(|| missing(key));
    let two =
        |key: &str, value: Option<Tuple<Vector, 2>>| value.map(|it| it.0.map(Vec3::from)).ok_or_else(|| missing(key));
    if kind != Gear && def.bodies.is_none() {
        return Err(missing("bodies"));
    }
    Ok(match kind {
        Ball => match def.cone_degrees {
            Some(angle) if angle.0 >= 180.0 => return Err(Fault::at("cone_degrees", "expected less than 180")),
            Some(angle) => Joint::ball(one("anchor", def.anchor)?).cone(one("axis", def.axis)?, angle.0.to_radians()),
            None if def.axis.is_some() => {
                return Err(Fault::at("axis", "applies to a ball joint only with `cone_degrees`"));
            }
            None => Joint::ball(one("anchor", def.anchor)?),
        },
        Hinge => Joint::hinge(one("anchor", def.anchor)?, one("axis", def.axis)?),
        Slider => Joint::slider(one("axis", def.axis)?),
        Universal => Joint::universal(one("anchor", def.anchor)?, two("axes", def.axes)?),
        Fixed => Joint::fixed(),
        Rod => Joint::rod(two("anchors", def.anchors)?),
        Rope => Joint::rope(two("anchors", def.anchors)?),
        Spring if def.stiffness.is_none() && def.damping.is_none() => return Err(missing("stiffness")),
        Spring => Joint::spring(two("anchors", def.anchors)?, 0.0),
        Gear => {
            let joints = geared(world, &def.joints.as_ref().ok_or_else(|| missing("joints"))?.0).under("joints")?;
            Joint::gear(joints, def.ratio.ok_or_else(|| missing("ratio"))?.0)
        }
    })
}

fn body(world: &World, name: &str) -> Result<BodyId, Fault> {
    let found = world.find(name).map(|body| body.id());
    found.ok_or_else(|| Fault::new(unknown("body", name, world.bodies().map(|body| body.name()))))
}

fn geared(world: &World, names: &[String]) -> Result<[JointId; 2], Fault> {
    let [first, second] = names else { return Err(Fault::new(format!("expected two names, found {}", names.len()))) };
    let find = |name: &str| {
        let found = world.find_joint(name).map(|joint| joint.id());
        found.ok_or_else(|| Fault::new(unknown("joint", name, world.joints().map(|joint| joint.name()))))
    };
    Ok([find(first).under(0)?, find(second).under(1)?])
}
