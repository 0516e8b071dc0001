//! Joints as rows.
//!
//! A joint *locks* some relative motions, and has at most one *coordinate*: a hinge's angle, a slider's travel, the
//! distance between two anchors, or the swing of a ball joint with a cone. Limits, friction, a motor and a spring all
//! act along that coordinate. Every row is in metres, so an angle is taken times the joint's *lever*.

mod drive;
mod linkage;
mod rows;
mod tree;

use carom_geom::{Mat3, Vec3};
pub use drive::{Drive, Motor};
pub use linkage::{Link, Linkage};
pub use rows::{Axis, Placed, WORLD, end_of};
use serde::{Deserialize, Serialize};
pub(crate) use tree::Tree;

use crate::Wrench;

/// What a joint leaves free.
#[non_exhaustive]
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
pub enum JointKind {
    /// Any turn about a point.
    Ball,
    /// A turn about one axis.
    Hinge,
    /// Travel along one axis.
    Slider,
    /// Turns about one axis of each body.
    Universal,
    /// Nothing.
    Fixed,
    /// All but the distance between two points.
    Rod,
    /// Everything, up to a distance between two points.
    Rope,
    /// Everything, against a force between two points.
    Spring,
    /// All but the ratio of two other joints' positions.
    Gear,
}

impl JointKind {
    /// As a scene file has it.
    pub fn name(self) -> &'static str {
        ["ball", "hinge", "slider", "universal", "fixed", "rod", "rope", "spring", "gear"][self as usize]
    }

    /// Whether its first three rows hold two points together, along the world's axes.
    #[inline]
    pub(crate) fn shares_a_point(self) -> bool {
        matches!(self, Self::Ball | Self::Hinge | Self::Universal | Self::Fixed)
    }

    /// Whether it spans a distance between two anchors.
    pub fn has_length(self) -> bool {
        matches!(self, Self::Rod | Self::Rope | Self::Spring)
    }
}

/// The loads past which a joint breaks.
#[derive(Clone, Copy, Debug, Default, PartialEq, Serialize, Deserialize)]
#[serde(deny_unknown_fields)]
pub struct Strength {
    /// In newtons.
    pub force: Option<f64>,
    /// In newton-metres, about the second body's anchor.
    pub torque: Option<f64>,
    /// Of one blow, in newton-seconds.
    pub impulse: Option<f64>,
    /// The same for its moment, in newton-metre-seconds.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub angular_impulse: Option<f64>,
}

impl Strength {
    /// Whether a lasting load can break the joint.
    #[inline]
    pub fn is_finite(&self) -> bool {
        self.force.is_some() || self.torque.is_some()
    }

    /// Whether a blow can.
    #[inline]
    pub fn is_brittle(&self) -> bool {
        self.impulse.is_some() || self.angular_impulse.is_some()
    }

    /// A lasting load as a share of what breaks the joint.
    pub fn strain(&self, load: &Wrench) -> f64 {
        share_of(load, [self.force, self.torque])
    }

    /// The same for a blow.
    pub fn shock(&self, impulse: &Wrench) -> f64 {
        share_of(impulse, [self.impulse, self.angular_impulse])
    }
}

fn share_of(load: &Wrench, [linear, angular]: [Option<f64>; 2]) -> f64 {
    let share = |part: Vec3, most: Option<f64>| most.map_or(0.0, |most| part.norm() / most);
    share(load.linear, linear).max(share(load.angular, angular))
}

/// What stays the same about a joint as its bodies move.
#[derive(Clone, Copy, Debug, Serialize, Deserialize)]
#[serde(deny_unknown_fields)]
pub struct Joint {
    /// What it leaves free.
    pub kind: JointKind,
    /// From each body's centre, in its own frame.
    pub anchors: [Vec3; 2],
    /// The joint's axes in each body's frame. The last is its main one.
    pub bases: [Mat3; 2],
    /// The length that turns its angles into metres.
    pub lever: f64,
    /// Of a gear.
    pub ratio: f64,
    /// What acts along its coordinate. The target is also a rod's length, and a gear's offset.
    pub drive: Drive,
    /// What breaks it.
    pub strength: Strength,
}

impl Joint {
    /// Metres in one unit of its coordinate.
    #[inline]
    pub fn unit(&self) -> f64 {
        if matches!(self.kind, JointKind::Hinge | JointKind::Ball) { self.lever } else { 1.0 }
    }

    /// The length of a rod, or of a rope when it is taut.
    #[inline]
    pub fn taut_length(&self) -> Option<f64> {
        match self.kind {
            JointKind::Rod => Some(self.drive.target),
            JointKind::Rope => self.drive.limits[1],
            _ => None,
        }
    }

    /// For a gear between these joints, the factors of their coordinates in its row, of which neither is above one.
    pub fn gearing(&self, [first, second]: [&Self; 2]) -> [f64; 2] {
        let ratio = self.ratio * second.unit() / first.unit();
        [-ratio, 1.0].map(|factor| factor / ratio.abs().max(1.0))
    }

    /// How far it has come apart or passed a limit where it was placed, in metres.
    pub fn gap(&self, placed: &Placed) -> f64 {
        let overrun = self.row_drive().and_then(|it| it.nearest_stop(placed.coordinate.gap)).map_or(0.0, |it| -it.1);
        placed.locked().iter().fold(overrun.max(0.0), |most, axis| most.max(axis.gap.abs()))
    }

    /// Its drive in metres and newtons, unless nothing acts along its coordinate.
    #[inline]
    pub fn row_drive(&self) -> Option<Drive> {
        (!self.drive.is_idle()).then(|| self.drive.scaled(self.unit()))
    }
}

/// The forces or impulses in a joint's rows.
#[derive(Clone, Copy, Debug, Default, PartialEq, Serialize, Deserialize)]
#[serde(deny_unknown_fields)]
pub struct Loads {
    /// One for each locked row.
    pub locked: [f64; 6],
    /// All that its own drive gives along its coordinate, and what gears add to that.
    pub effort: f64,
    /// See `effort`.
    pub geared: f64,
}

/// What changes about a joint.
#[derive(Clone, Copy, Debug, Default, PartialEq, Serialize, Deserialize)]
#[serde(deny_unknown_fields)]
pub struct JointState {
    /// Its coordinate a short while ago, which tells a hinge's whole turns.
    pub position: f64,
    /// The way that a limit pushes the coordinate while it lies on that: 1, −1, or 0 for neither.
    pub stop: f64,
    /// The limit's part of the effort, which is never negative.
    pub stop_load: f64,
    /// The latest forces, which are the next warm start.
    pub loads: Loads,
}
