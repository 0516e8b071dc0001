//! What a world says about its impacts and contacts.

use carom_geom::{Quat, Vec3};

use crate::{BodyId, JointId};

/// Something that happened in a step, other than an impact.
#[non_exhaustive]
#[derive(Clone, Copy, Debug, PartialEq)]
pub enum Event {
    /// A joint broke.
    #[non_exhaustive]
    Break {
        /// In seconds.
        time: f64,
        /// Which.
        joint: JointId,
    },
    /// A dynamic body first touched a sensor. If that removes it, [`World::name_of`](crate::World::name_of) still names
    /// it.
    #[non_exhaustive]
    Enter {
        /// In seconds.
        time: f64,
        /// Which sensor.
        sensor: BodyId,
        /// Which body.
        body: BodyId,
    },
    /// A dynamic body last touched a sensor.
    #[non_exhaustive]
    Leave {
        /// In seconds.
        time: f64,
        /// Which sensor.
        sensor: BodyId,
        /// Which body.
        body: BodyId,
    },
}

impl Event {
    /// When it happened, in seconds.
    pub fn time(&self) -> f64 {
        let (Self::Break { time, .. } | Self::Enter { time, .. } | Self::Leave { time, .. }) = *self;
        time
    }
}

/// One impact between two bodies, however many points it had, or of a joint on its limit.
#[non_exhaustive]
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Impact {
    /// In seconds.
    pub time: f64,
    /// The body that was added first.
    pub a: BodyId,
    /// The other.
    pub b: BodyId,
    /// The mean of the points, weighted by their impulses.
    pub point: Vec3,
    /// From `a` to `b`.
    pub normal: Vec3,
    /// Along the normal, at the fastest point.
    pub approach_speed: f64,
    /// On `b`, friction included.
    pub impulse: Vec3,
    /// Its moment about `point`: that of a hinge's stop, or of friction against twisting and rolling.
    pub angular_impulse: Vec3,
    /// In joules, friction included.
    pub energy_loss: f64,
    /// The joint that reached a limit or snapped taut. Then `a` and `b` are its first and second body, and are the same
    /// if it holds on to the world. For a hinge or a cone, `normal` is the axis and `approach_speed` is in rad/s.
    pub joint: Option<JointId>,
}

/// A place where an impact changed a body's path.
#[non_exhaustive]
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Waypoint {
    /// In seconds.
    pub time: f64,
    /// Whose path.
    pub body: BodyId,
    /// Of the shape's own origin.
    pub position: Vec3,
    /// From the shape's own frame to the world's.
    pub orientation: Quat,
    /// Of the centre of mass, before the impact.
    pub velocity_before: Vec3,
    /// Of the centre of mass, after it.
    pub velocity: Vec3,
    /// After it.
    pub angular_velocity: Vec3,
}

/// The force at one point of a lasting contact.
#[non_exhaustive]
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct ContactForce {
    /// The body that was added first.
    pub a: BodyId,
    /// The other.
    pub b: BodyId,
    /// Where it acts.
    pub point: Vec3,
    /// From `a` to `b`.
    pub normal: Vec3,
    /// On `b`, friction included, in newtons.
    pub force: Vec3,
    /// On `b`, in newton-metres: rolling and spinning friction, and its share of a face's grip against twisting.
    pub torque: Vec3,
}

/// All that has acted on one static or kinematic body since time 0, in impacts and in lasting contact.
#[non_exhaustive]
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Reaction {
    /// On which body.
    pub body: BodyId,
    /// In newton-seconds.
    pub impulse: Vec3,
    /// About the world's origin, in newton-metre-seconds.
    pub angular_impulse: Vec3,
}

/// The engine's error around one body: that of all the bodies that have been near it while their motion was not exact.
#[non_exhaustive]
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct LocalError {
    /// Around which body.
    pub body: BodyId,
    /// Their part of the ledger's `numerical`, in joules.
    pub numerical: f64,
    /// What that is to be measured by, in joules: the most kinetic energy that they have had, their weights times their
    /// thicknesses, and all that they have lost and been given.
    pub energy_in_play: f64,
    /// Whether any of [`World::fallbacks`](crate::World::fallbacks) were among them.
    pub has_fallbacks: bool,
}

/// Two bodies that touch or overlap, at their deepest point.
#[non_exhaustive]
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Touch {
    /// The body that was added first.
    pub a: BodyId,
    /// The other.
    pub b: BodyId,
    /// On the surface of `a`.
    pub point_a: Vec3,
    /// On the surface of `b`.
    pub point_b: Vec3,
    /// From `a` to `b`.
    pub normal: Vec3,
    /// In metres; zero when they only touch.
    pub depth: f64,
}
