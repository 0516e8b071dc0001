//! What acts along a joint's coordinate.

use serde::{Deserialize, Serialize};

/// Drives a joint towards a speed.
#[derive(Clone, Copy, Debug, Default, PartialEq, Serialize, Deserialize)]
#[serde(deny_unknown_fields)]
pub struct Motor {
    /// The speed that it aims at.
    pub speed: f64,
    /// The most that it gives, either way. With zero it is off.
    pub max_effort: f64,
}

/// Limits, dry friction, a motor, and a spring with its damper.
#[derive(Clone, Copy, Debug, Default, PartialEq, Serialize, Deserialize)]
#[serde(deny_unknown_fields)]
pub struct Drive {
    /// The least and the greatest position.
    pub limits: [Option<f64>; 2],
    /// Of an impact at a limit.
    pub restitution: f64,
    /// The effort that opposes any motion.
    pub friction: f64,
    /// Off by default.
    pub motor: Motor,
    /// Effort for each unit from the target.
    pub stiffness: f64,
    /// Effort for each unit of speed.
    pub damping: f64,
    /// Where the spring is relaxed.
    pub target: f64,
}

impl Drive {
    #[inline]
    pub(super) fn is_idle(&self) -> bool {
        self.limits == [None; 2] && self.friction + self.motor.max_effort + self.stiffness + self.damping == 0.0
    }

    /// For a coordinate that is `unit` times as large.
    #[inline]
    pub(super) fn scaled(&self, unit: f64) -> Self {
        let per_unit = unit.recip();
        Self {
            limits: self.limits.map(|limit| limit.map(|it| it * unit)),
            restitution: self.restitution,
            friction: self.friction * per_unit,
            motor: Motor { speed: self.motor.speed * unit, max_effort: self.motor.max_effort * per_unit },
            stiffness: self.stiffness * per_unit * per_unit,
            damping: self.damping * per_unit * per_unit,
            target: self.target * unit,
        }
    }

    /// The efforts of the spring and of the damper.
    #[inline]
    pub fn passive(&self, position: f64, speed: f64) -> [f64; 2] {
        [self.stiffness * (self.target - position), -self.damping * speed]
    }

    /// The friction and the motor. Dry friction is a motor that aims at no speed.
    #[inline]
    pub fn motors(&self) -> [Motor; 2] {
        [Motor { speed: 0.0, max_effort: self.friction }, self.motor]
    }

    /// Each limit: the way that it pushes, and how far `position` is from it.
    #[inline]
    pub fn stops(&self, position: f64) -> impl Iterator<Item = (f64, f64)> + use<> {
        let limits = [1.0, -1.0].into_iter().zip(self.limits);
        limits.filter_map(move |(way, limit)| Some((way, way * (position - limit?))))
    }

    /// The nearer of those.
    #[inline]
    pub fn nearest_stop(&self, position: f64) -> Option<(f64, f64)> {
        self.stops(position).min_by(|a, b| a.1.total_cmp(&b.1))
    }
}
