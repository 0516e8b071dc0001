//! Generators: many bodies, or a random one, from a few lines.

use schemars::JsonSchema;
use serde::Deserialize;

use super::*;

/// Copies of a body, on a `grid` or at random in a `fill`. With neither, the one body, for `random` to throw.
#[derive(Deserialize, JsonSchema)]
#[serde(remote = "Self", deny_unknown_fields)]
#[schemars(rename = "Generator")]
pub(crate) struct GeneratorDef {
    /// The body to copy. The copies of `ball` are `ball0`, `ball1`, …
    pub(crate) body: BodyDef,
    pub(crate) grid: Option<GridDef>,
    pub(crate) fill: Option<FillDef>,
    pub(crate) random: Option<RandomDef>,
    /// Mixed with the scene's `seed`. Default: the generator's place in the list.
    pub(crate) seed: Option<Seed>,
}

/// A lattice that starts at the body's `position`. x varies fastest.
#[derive(Deserialize, JsonSchema)]
#[serde(remote = "Self", deny_unknown_fields)]
#[schemars(rename = "Grid")]
pub(crate) struct GridDef {
    /// Along x, y and z.
    pub(crate) count: Tuple<Count, 3>,
    /// One distance, or one for each axis.
    pub(crate) spacing: PerAxis<Real>,
}

/// Random places wholly inside a box, clear of every earlier body.
#[derive(Deserialize, JsonSchema)]
#[serde(remote = "Self", deny_unknown_fields)]
#[schemars(rename = "Fill")]
pub(crate) struct FillDef {
    pub(crate) count: Count,
    /// The box's lowest corner.
    pub(crate) min: Vector,
    /// The box's highest corner.
    pub(crate) max: Vector,
}

/// What is drawn anew for each copy. Velocities are added to the body's own.
#[derive(Clone, Copy, Default, Deserialize, JsonSchema)]
#[serde(remote = "Self", deny_unknown_fields)]
#[schemars(rename = "Random")]
pub(crate) struct RandomDef {
    /// Uniform over all orientations.
    #[serde(default)]
    pub(crate) orientation: bool,
    /// A uniform shift of up to this much either way, on each axis.
    pub(crate) position: Option<PerAxis<NonNegative>>,
    /// The standard deviation of each component.
    pub(crate) velocity: Option<PerAxis<NonNegative>>,
    /// This speed, in a uniform direction.
    pub(crate) speed: Option<NonNegative>,
    /// The standard deviation of each component.
    pub(crate) angular_velocity: Option<PerAxis<NonNegative>>,
}

objects! {
    GeneratorDef: "an object with a `body`",
    GridDef: "an object with `count` and `spacing`",
    FillDef: "an object with `count`, `min` and `max`",
    RandomDef: "an object such as {\"orientation\": true, \"velocity\": 1}",
}
