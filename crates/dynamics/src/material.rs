//! What bodies are made of, and how two materials act on each other.

use std::sync::Arc;

use serde::{Deserialize, Serialize};

/// A body's density and surface.
///
/// ```
/// # use carom_dynamics::Material;
/// let rubber = Material::default().named("rubber").with_restitution(0.8).with_density(1100.0);
/// assert_eq!(rubber.friction, 0.5);
/// ```
#[non_exhaustive]
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct Material {
    /// The name that pair rules know it by.
    pub name: Option<Arc<str>>,
    /// Parting speed over approach speed, from 0 to 1.
    pub restitution: f64,
    /// Pairs of an approach speed and the restitution at that speed, in rising order of speed, in place of
    /// `restitution`. It is linear between them, and steady beyond the ends.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub restitution_table: Option<Arc<[[f64; 2]]>>,
    /// A contact that grips in an impact leaves with this share of its slip, reversed. It is 0 if absent.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub tangential_restitution: Option<f64>,
    /// Coulomb's coefficient while sliding, and in impacts.
    pub friction: f64,
    /// Coulomb's coefficient for a lasting contact that does not slide yet; `friction` if absent.
    pub static_friction: Option<f64>,
    /// The greatest torque against rolling, over the normal force, in metres.
    pub rolling_friction: f64,
    /// The greatest torque against spinning about the normal, over the normal force, in metres.
    pub spinning_friction: f64,
    /// In kg/m³.
    pub density: f64,
}

impl Default for Material {
    fn default() -> Self {
        Self {
            name: None,
            restitution: 0.5,
            restitution_table: None,
            tangential_restitution: None,
            friction: 0.5,
            static_friction: None,
            rolling_friction: 0.0,
            spinning_friction: 0.0,
            density: 1000.0,
        }
    }
}

macro_rules! setters {
    ($($method:ident => $field:ident),*) => {$(
        #[doc = concat!("Sets `", stringify!($field), "`.")]
        #[must_use]
        pub fn $method(mut self, value: f64) -> Self {
            self.$field = value.into();
            self
        }
    )*};
}

pub(crate) use setters;

impl Material {
    /// Gives the material a name, for pair rules.
    #[must_use]
    pub fn named(mut self, name: impl Into<Arc<str>>) -> Self {
        self.name = Some(name.into());
        self
    }

    /// Sets `restitution_table`.
    #[must_use]
    pub fn with_restitution_table(mut self, table: impl IntoIterator<Item = [f64; 2]>) -> Self {
        self.restitution_table = Some(table.into_iter().collect());
        self
    }

    fn restitution_at(&self, speed: f64) -> f64 {
        let Some(table @ [_, ..]) = self.restitution_table.as_deref() else { return self.restitution };
        let next = table.partition_point(|entry| entry[0] < speed);
        let ([from, low], [to, high]) = (table[next.saturating_sub(1)], table[next.min(table.len() - 1)]);
        if to > from { low + (high - low) * (speed - from) / (to - from) } else { low }
    }

    setters!(with_restitution => restitution, with_tangential_restitution => tangential_restitution, with_friction => friction,
        with_static_friction => static_friction, with_rolling_friction => rolling_friction,
        with_spinning_friction => spinning_friction, with_density => density);
}

/// Values for one pair of named materials, in place of the usual mix. See [`Material`] for their meanings.
#[non_exhaustive]
#[derive(Clone, Copy, Debug, Default, PartialEq, Serialize, Deserialize)]
pub struct PairRule {
    /// In place of the geometric mean.
    pub restitution: Option<f64>,
    /// In place of the geometric mean.
    pub tangential_restitution: Option<f64>,
    /// In place of the geometric mean. It is the static friction too, unless that is set here.
    pub friction: Option<f64>,
    /// In place of the geometric mean.
    pub static_friction: Option<f64>,
    /// In place of the larger of the two.
    pub rolling_friction: Option<f64>,
    /// In place of the larger of the two.
    pub spinning_friction: Option<f64>,
}

impl PairRule {
    setters!(with_restitution => restitution, with_tangential_restitution => tangential_restitution, with_friction => friction,
        with_static_friction => static_friction, with_rolling_friction => rolling_friction,
        with_spinning_friction => spinning_friction);
}

/// The values in effect between two materials. See [`Material`] for their meanings.
#[non_exhaustive]
#[derive(Clone, Copy, Debug, Default, PartialEq, Serialize)]
pub struct Surface {
    /// From 0 to 1. With a table, it is that of the slowest impacts.
    pub restitution: f64,
    /// From 0 to 1.
    pub tangential_restitution: f64,
    /// While sliding, and in impacts.
    pub friction: f64,
    /// Never below `friction`.
    pub static_friction: f64,
    /// In metres.
    pub rolling_friction: f64,
    /// In metres.
    pub spinning_friction: f64,
}

/// The surface between two materials: their mix, except where `rule` gives a value.
#[inline]
pub fn mix(a: &Material, b: &Material, rule: &PairRule) -> Surface {
    let grip = |material: &Material| material.tangential_restitution.unwrap_or(0.0);
    let holding = |material: &Material| material.static_friction.unwrap_or(material.friction);
    let friction = rule.friction.unwrap_or_else(|| mean(a.friction, b.friction));
    let static_friction = rule.static_friction.or(rule.friction).unwrap_or_else(|| mean(holding(a), holding(b)));
    Surface {
        restitution: rule.restitution.unwrap_or_else(|| RestitutionCurve([a, b]).at(0.0)),
        tangential_restitution: rule.tangential_restitution.unwrap_or_else(|| mean(grip(a), grip(b))),
        friction,
        static_friction: static_friction.max(friction),
        rolling_friction: rule.rolling_friction.unwrap_or(a.rolling_friction.max(b.rolling_friction)),
        spinning_friction: rule.spinning_friction.unwrap_or(a.spinning_friction.max(b.spinning_friction)),
    }
}

#[inline]
fn mean(x: f64, y: f64) -> f64 {
    if x == y { x } else { (x * y).sqrt() }
}

/// The restitution between two materials, over the approach speed.
#[derive(Clone, Copy, Debug)]
pub struct RestitutionCurve<'a>([&'a Material; 2]);

impl<'a> RestitutionCurve<'a> {
    /// `None` if it is the same at every speed.
    #[inline]
    pub fn new(a: &'a Material, b: &'a Material, rule: impl FnOnce() -> PairRule) -> Option<Self> {
        ((a.restitution_table.is_some() || b.restitution_table.is_some()) && rule().restitution.is_none())
            .then_some(Self([a, b]))
    }

    /// At one speed, in m/s.
    #[inline]
    pub fn at(&self, speed: f64) -> f64 {
        mean(self.0[0].restitution_at(speed), self.0[1].restitution_at(speed))
    }
}
