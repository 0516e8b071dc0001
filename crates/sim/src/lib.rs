//! The world, the step and the energy ledger of the Carom simulator.
//!
//! ```
//! use carom_geom::Shape;
//! use carom_sim::{Body, World};
//!
//! let mut world = World::builder().dt(0.5).build()?;
//! world.add(Body::new(Shape::plane([0.0, 0.0, 1.0])))?;
//! world.add(Body::new(Shape::sphere(0.1)).position([0.0, 0.0, 1.1]))?;
//! world.step()?;
//! assert!((world.impacts()[0].time - (2.0 / 9.81f64).sqrt()).abs() < 1e-15);
//! # Ok::<(), Box<dyn std::error::Error>>(())
//! ```

mod body;
mod broad;
mod clearance;
mod crowd;
mod error;
mod flight;
mod form;
mod group;
mod journal;
mod ledger;
mod limits;
mod nudge;
mod outline;
mod query;
mod report;
mod roll;
mod script;
mod snapshot;
mod step;
mod store;
mod swarm;
mod tolerance;
mod touch;
mod world;

pub use body::{Body, BodyId, BodyRef, Motion};
pub use carom_dynamics::audit::Law;
pub use carom_dynamics::{Material, PairRule, Surface};
pub use error::{InputError, StepError, Violation};
pub use ledger::{Energy, Momentum};
pub use query::Query;
pub use report::{ContactForce, Impact, Touch, Waypoint};
pub use script::{Keyframe, Script, Sinusoid};
pub use snapshot::Snapshot;
pub use world::{World, WorldBuilder};
