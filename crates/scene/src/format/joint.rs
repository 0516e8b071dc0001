//! Joints, and the keys that each type takes.

use schemars::JsonSchema;
use serde::Deserialize;

use super::*;

words!(JointType, "joint type":
    Ball = "ball", Hinge = "hinge", Slider = "slider", Universal = "universal", Fixed = "fixed", Rod = "rod", Rope = "rope",
    Spring = "spring", Gear = "gear"
);

/// A joint between two bodies, or between one and the world. Points and axes are in the world frame, as the scene starts.
#[derive(Deserialize, JsonSchema)]
#[serde(remote = "Self", deny_unknown_fields)]
#[schemars(rename = "Joint")]
pub(crate) struct JointDef {
    #[serde(rename = "type")]
    pub(crate) kind: JointType,
    /// Unique among the joints. Default: joint0, joint1, … by index.
    pub(crate) name: Option<String>,
    /// Two names, or one that is joined to the world.
    pub(crate) bodies: Option<List<String>>,
    /// Ball, hinge and universal: the point that the bodies share.
    pub(crate) anchor: Option<Vector>,
    /// Rod, rope and spring: a point for each end, the world's first.
    pub(crate) anchors: Option<Tuple<Vector, 2>>,
    /// Hinge, slider, and the middle of a ball joint's cone.
    pub(crate) axis: Option<Vector>,
    /// Universal: one axis for each body, at right angles.
    pub(crate) axes: Option<Tuple<Vector, 2>>,
    /// Rod, rope and relaxed spring. Default: the distance between the anchors.
    pub(crate) length: Option<NonNegative>,
    /// Hinge (radians) and slider (metres): the least and the greatest position, which starts at 0.
    pub(crate) limits: Option<Tuple<Real, 2>>,
    /// Ball: the most that the last body swings away from `axis`.
    pub(crate) cone_degrees: Option<Positive>,
    /// Of an impact at a limit or a cone, or of a rope that snaps taut. Default: 0.
    pub(crate) restitution: Option<Fraction>,
    /// Hinge (N·m) and slider (N): what resists any motion.
    pub(crate) friction: Option<NonNegative>,
    /// Hinge and slider.
    pub(crate) motor: Option<MotorDef>,
    /// Spring and slider (N/m), or hinge (N·m/rad).
    pub(crate) stiffness: Option<NonNegative>,
    /// Spring and slider (N·s/m), or hinge (N·m·s/rad).
    pub(crate) damping: Option<NonNegative>,
    /// Hinge and slider: the position at which the spring is relaxed. Default: 0.
    pub(crate) target: Option<Real>,
    /// Gear: the names of two hinges or sliders.
    pub(crate) joints: Option<List<String>>,
    /// Gear: the second joint's position over the first's.
    pub(crate) ratio: Option<Real>,
    /// Whether the two bodies collide. Default: only on a rod, a rope or a spring.
    pub(crate) collide: Option<bool>,
    /// The lasting force past which it breaks, in N.
    pub(crate) break_force: Option<Positive>,
    /// The lasting torque past which it breaks, in N·m.
    pub(crate) break_torque: Option<Positive>,
    /// The impulse of one blow past which it breaks, in N·s.
    pub(crate) break_impulse: Option<Positive>,
    /// The angular impulse of one blow past which it breaks, in N·m·s.
    pub(crate) break_angular_impulse: Option<Positive>,
    /// Any JSON of your own. Carom ignores it.
    #[serde(rename = "metadata")]
    _metadata: Option<Anything>,
}

/// Drives a joint towards a speed.
#[derive(Clone, Copy, Deserialize, JsonSchema)]
#[serde(remote = "Self", deny_unknown_fields)]
#[schemars(rename = "Motor")]
pub(crate) struct MotorDef {
    /// In rad/s or m/s.
    pub(crate) speed: Real,
    /// The greatest torque or force, in N·m or N.
    pub(crate) max_effort: NonNegative,
}

/// The resistance of still air.
#[derive(Clone, Copy, Deserialize, JsonSchema)]
#[serde(remote = "Self", deny_unknown_fields)]
#[schemars(rename = "Drag")]
pub(crate) struct DragDef {
    /// A force of −linear·v.
    pub(crate) linear: Option<NonNegative>,
    /// A force of −quadratic·|v|·v.
    pub(crate) quadratic: Option<NonNegative>,
    /// A torque of −angular·ω.
    pub(crate) angular: Option<NonNegative>,
}

objects! {
    JointDef: "a joint: an object with a `type` and `bodies`",
    MotorDef: "an object with `speed` and `max_effort`",
    DragDef: "an object with `linear`, `quadratic` or `angular`",
}
