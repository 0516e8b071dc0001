//! Describing a joint.

use carom_dynamics::joint::{JointKind, Motor, Strength};
use carom_geom::Vec3;

use super::JointId;
use crate::BodyId;

/// A joint to add to a world. Its points and axes are in the world frame, with the bodies where they are when it is
/// added.
///
/// ```
/// # use carom_geom::Shape;
/// # use carom_sim::{Body, Joint, World};
/// let mut world = World::builder().build()?;
/// let door = world.add(Body::new(Shape::cuboid([1.0, 0.04, 2.0])).position([0.5, 0.0, 0.0]))?;
/// let hinge = world.add_joint(Joint::hinge([0.0; 3], [0.0, 0.0, 1.0]).body(door).motor(0.5, 100.0).limits(0.0, 0.25))?;
/// (0..120).try_for_each(|_| world.step())?;
/// assert!((world.joint(hinge).unwrap().position() - 0.25).abs() < 1e-6);
/// # Ok::<(), Box<dyn std::error::Error>>(())
/// ```
#[derive(Clone, Debug)]
#[must_use]
pub struct Joint {
    pub(super) kind: JointKind,
    pub(crate) name: Option<String>,
    pub(crate) bodies: Vec<BodyId>,
    pub(crate) joints: Vec<JointId>,
    /// A slider and a fixed joint have none.
    pub(super) anchors: Option<[Vec3; 2]>,
    pub(super) axes: Vec<Vec3>,
    pub(super) ratio: f64,
    pub(super) length: Option<f64>,
    pub(super) limits: Option<[f64; 2]>,
    pub(super) cone: Option<f64>,
    pub(super) restitution: Option<f64>,
    pub(super) friction: Option<f64>,
    pub(super) motor: Option<Motor>,
    pub(super) stiffness: Option<f64>,
    pub(super) damping: Option<f64>,
    pub(super) target: Option<f64>,
    pub(super) collide: Option<bool>,
    pub(super) strength: Strength,
}

impl Joint {
    /// The name of a joint that is given none, and is added after this many others.
    pub fn default_name(number: usize) -> String {
        format!("joint{number}")
    }

    fn new(kind: JointKind, anchors: Option<[Vec3; 2]>, axes: Vec<Vec3>) -> Self {
        let (name, bodies, joints, ratio, length, limits, cone, restitution, friction) = Default::default();
        let (motor, stiffness, damping, target, collide, strength) = Default::default();
        Self {
            kind,
            name,
            bodies,
            joints,
            anchors,
            axes,
            ratio,
            length,
            limits,
            cone,
            restitution,
            friction,
            motor,
            stiffness,
            damping,
            target,
            collide,
            strength,
        }
    }

    /// The bodies share a point, and turn freely about it.
    pub fn ball(anchor: impl Into<Vec3>) -> Self {
        Self::new(JointKind::Ball, Some([anchor.into(); 2]), Vec::new())
    }

    /// The bodies share a line, and turn about it. The position is the second's turn against the first's, in radians
    /// from 0, and counts whole turns.
    pub fn hinge(anchor: impl Into<Vec3>, axis: impl Into<Vec3>) -> Self {
        Self::new(JointKind::Hinge, Some([anchor.into(); 2]), vec![axis.into()])
    }

    /// The second body travels along an axis of the first, without turning. The position is that travel, from 0.
    pub fn slider(axis: impl Into<Vec3>) -> Self {
        Self::new(JointKind::Slider, None, vec![axis.into()])
    }

    /// The bodies share a point, and an axis of each stays at right angles to the other's.
    pub fn universal(anchor: impl Into<Vec3>, axes: [impl Into<Vec3>; 2]) -> Self {
        Self::new(JointKind::Universal, Some([anchor.into(); 2]), axes.map(Into::into).into())
    }

    /// The bodies move as one.
    pub fn fixed() -> Self {
        Self::new(JointKind::Fixed, None, Vec::new())
    }

    /// A point of each body keeps its distance from the other's. The position is that distance.
    pub fn rod(anchors: [impl Into<Vec3>; 2]) -> Self {
        Self::new(JointKind::Rod, Some(anchors.map(Into::into)), Vec::new())
    }

    /// Two points stay within a [length](Self::length) of each other. Snapping taut is an impact.
    pub fn rope(anchors: [impl Into<Vec3>; 2]) -> Self {
        Self::new(JointKind::Rope, Some(anchors.map(Into::into)), Vec::new())
    }

    /// Two points pull and push each other towards a free [length](Self::length), with this many N/m.
    pub fn spring(anchors: [impl Into<Vec3>; 2], stiffness: f64) -> Self {
        Self::new(JointKind::Spring, Some(anchors.map(Into::into)), Vec::new()).stiffness(stiffness)
    }

    /// Couples two hinges or sliders, so that the second moves `ratio` times as far as the first. It takes no bodies.
    pub fn gear(joints: [JointId; 2], ratio: f64) -> Self {
        Self { joints: joints.into(), ratio, ..Self::new(JointKind::Gear, None, Vec::new()) }
    }

    /// A name that no other joint has; `joint0`, `joint1` and so on by default.
    pub fn name(self, name: impl Into<String>) -> Self {
        Self { name: Some(name.into()), ..self }
    }

    /// Joins two bodies, of which one may be static or kinematic.
    pub fn bodies(self, first: BodyId, second: BodyId) -> Self {
        Self { bodies: vec![first, second], ..self }
    }

    /// Joins one body to the world, which counts as the first.
    pub fn body(self, body: BodyId) -> Self {
        Self { bodies: vec![body], ..self }
    }

    /// Of a rod, a rope or a relaxed spring; the distance between its anchors by default.
    pub fn length(self, length: f64) -> Self {
        Self { length: Some(length), ..self }
    }

    /// The least and the greatest position of a hinge or a slider. Reaching one is an impact.
    pub fn limits(self, low: f64, high: f64) -> Self {
        Self { limits: Some([low, high]), ..self }
    }

    /// Lets the second body of a ball joint swing at most `angle` radians away from this axis of the first. The
    /// position is that swing.
    pub fn cone(self, axis: impl Into<Vec3>, angle: f64) -> Self {
        Self { axes: vec![axis.into()], cone: Some(angle), ..self }
    }

    /// Of an impact at a limit or a cone, or of a rope that snaps taut; 0 by default.
    pub fn restitution(self, restitution: f64) -> Self {
        Self { restitution: Some(restitution), ..self }
    }

    /// The torque with which a hinge resists any motion, or the force with which a slider does.
    pub fn friction(self, effort: f64) -> Self {
        Self { friction: Some(effort), ..self }
    }

    /// Drives a hinge or a slider towards a speed, with at most this torque or force.
    pub fn motor(self, speed: f64, max_effort: f64) -> Self {
        Self { motor: Some(Motor { speed, max_effort }), ..self }
    }

    /// Of a spring, or of one along a hinge or a slider: the effort for each unit of position.
    pub fn stiffness(self, stiffness: f64) -> Self {
        Self { stiffness: Some(stiffness), ..self }
    }

    /// Of a spring, a hinge or a slider: the effort for each unit of speed.
    pub fn damping(self, damping: f64) -> Self {
        Self { damping: Some(damping), ..self }
    }

    /// The position at which the spring along a hinge or a slider is relaxed; 0 by default.
    pub fn target(self, target: f64) -> Self {
        Self { target: Some(target), ..self }
    }

    /// Whether the two bodies collide with each other. By default only those on a rod, a rope or a spring do.
    pub fn collide(self, collide: bool) -> Self {
        Self { collide: Some(collide), ..self }
    }

    /// The lasting force past which it breaks, in newtons.
    pub fn break_force(self, force: f64) -> Self {
        Self { strength: Strength { force: Some(force), ..self.strength }, ..self }
    }

    /// The lasting torque past which it breaks, in newton-metres about its anchor.
    pub fn break_torque(self, torque: f64) -> Self {
        Self { strength: Strength { torque: Some(torque), ..self.strength }, ..self }
    }

    /// The impulse of one blow past which it breaks, in newton-seconds. A rigid blow has no finite force.
    pub fn break_impulse(self, impulse: f64) -> Self {
        Self { strength: Strength { impulse: Some(impulse), ..self.strength }, ..self }
    }

    /// The same for a blow's moment about its anchor, in newton-metre-seconds, as on a hinge's stop.
    pub fn break_angular_impulse(self, impulse: f64) -> Self {
        Self { strength: Strength { angular_impulse: Some(impulse), ..self.strength }, ..self }
    }
}
