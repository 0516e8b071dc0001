//! Starts that are allowed but probably not meant.

use std::collections::BTreeSet;
use std::fmt;

use carom_geom::{Frame, Ray, Shape, Vec3};
use carom_sim::{Motion, World};

use crate::Scene;
use crate::report::name_of;
use crate::template::Setting;

/// A joint that is open by less than this share of its body's thickness may only show the rounding of a typed pose.
const TYPED_GAP: f64 = 0.01;

/// Something odd about how a scene starts.
#[derive(Clone, Debug, PartialEq)]
#[non_exhaustive]
pub enum Warning {
    /// Two bodies overlap. The first step moves them clear, without giving them speed.
    #[non_exhaustive]
    Overlap {
        /// The names of the two.
        bodies: [String; 2],
        /// In metres.
        depth: f64,
    },
    /// A dynamic body is under a heightfield, and will fall away from it.
    #[non_exhaustive]
    UnderTerrain {
        /// The name of the body.
        body: String,
        /// The name of the heightfield.
        terrain: String,
        /// From the body's centre of mass up to the surface, in metres.
        depth: f64,
    },
    /// A seed was given for a scene with nothing random in it.
    IdleSeed,
    /// A value was set for the material of this name, which no body has.
    IdleMaterial(String),
    /// A body has been moved off its joint. The first step moves it back, without giving it speed.
    #[non_exhaustive]
    OpenJoint {
        /// The name of the joint.
        joint: String,
        /// In metres.
        gap: f64,
    },
}

impl fmt::Display for Warning {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        match self {
            Self::Overlap { bodies: [a, b], depth } => {
                write!(
                    f,
                    "`{a}` and `{b}` start out overlapping by {} m; the first step moves them clear",
                    Short(*depth)
                )
            }
            Self::UnderTerrain { body, terrain, depth } => {
                write!(f, "`{body}` starts {} m under the heightfield `{terrain}`", Short(*depth))
            }
            Self::IdleSeed => f.write_str("seeds change nothing, since no generator has `random` or `fill`"),
            Self::IdleMaterial(name) => {
                write!(f, "setting the material `{name}` changes nothing, since no body has it")
            }
            Self::OpenJoint { joint, gap } => {
                write!(f, "the move leaves the joint `{joint}` open by {} m; the first step closes it", Short(*gap))
            }
        }
    }
}

/// A number to four significant digits, for messages.
pub(crate) struct Short(pub(crate) f64);

impl fmt::Display for Short {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(f, "{:?}", format!("{:.3e}", self.0).parse().unwrap_or(self.0))
    }
}

/// What is odd about a scene in which these settings have been made.
pub(crate) fn of_settings(scene: &Scene, settings: &[Setting]) -> Vec<Warning> {
    let (world, mut all) = (scene.world_ref(), Vec::new());
    for setting in settings {
        match setting.words[..] {
            ["materials", name, ..] if scene.header.recipe.as_ref().is_some_and(|it| !it.uses(name)) => {
                all.push(Warning::IdleMaterial(name.to_owned()));
            }
            ["bodies", _, "position" | "orientation", ..] => all.extend(world.joints().filter_map(|it| {
                let is_open = !it.is_broken() && it.gap() > TYPED_GAP * world.body(it.bodies().1)?.shape().thickness();
                is_open.then(|| Warning::OpenJoint { joint: it.name().to_owned(), gap: it.gap() })
            })),
            _ => {}
        }
    }
    let mut said = BTreeSet::new();
    all.retain(|it| said.insert(it.to_string()));
    all
}

pub(crate) fn warnings(world: &World) -> Vec<Warning> {
    let overlaps = world.overlaps().into_iter();
    let mut all: Vec<_> = overlaps
        .map(|touch| Warning::Overlap {
            bodies: [touch.a, touch.b].map(|id| name_of(world, id).to_owned()),
            depth: touch.depth,
        })
        .collect();
    for terrain in world.bodies().filter(|body| matches!(body.shape(), Shape::Heightfield(_))) {
        let frame = Frame::from(terrain.pose());
        for body in world.bodies().filter(|body| body.motion() == Motion::Dynamic) {
            let center = Frame::from(body.pose()).point(body.center_of_mass());
            if let Some(hit) = terrain.shape().cast_ray(&frame, &Ray::new(center, frame.vector(Vec3::z()))) {
                let (body, terrain) = (body.name().to_owned(), terrain.name().to_owned());
                all.push(Warning::UnderTerrain { body, terrain, depth: hit.distance });
            }
        }
    }
    all
}
