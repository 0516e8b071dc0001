//! Starts that are allowed but probably not meant.

use std::fmt;

use carom_geom::{Frame, Ray, Shape, Vec3};
use carom_sim::{Motion, World};

use crate::report::name_of;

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
