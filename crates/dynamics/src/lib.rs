//! Free flight, the impact law and the contact solver of the Carom simulator.
//!
//! This crate serves `carom-sim`. Programs should depend on `carom`, which re-exports the parts meant for them.

pub mod audit;
pub mod impact;
mod inertia;
mod material;
mod partition;
mod path;
mod series;
pub mod solver;
mod state;

pub use inertia::Inertia;
pub use material::{Material, PairRule, Surface};
pub use partition::Partition;
pub use path::{Path, Wave};
pub use state::{State, Wrench};
