//! The dynamics of the Carom simulator: how bodies move between events, and what contacts do to them.
//!
//! This crate serves `carom-sim`. Programs should depend on `carom`, which re-exports the parts meant for them.
//!
//! Imports point one way, from the top of this list to the bottom:
//!
//! - [`impact`] applies the impact law at one instant, and [`integrator`] follows lasting contact through time.
//! - [`joint`] writes joints as rows.
//! - [`solver`] finds the impulses or forces that constraints call for.
//! - [`constraint`] writes contacts as rows for the solver.
//! - [`Trajectory`] is every way that a body moves between events.

pub mod audit;
mod both;
pub mod constraint;
mod drag;
pub mod impact;
mod inertia;
pub mod integrator;
pub mod joint;
mod material;
pub mod rolling;
pub mod solver;
mod state;
mod trajectory;
mod tuning;

pub use drag::{Drag, drag_impulse};
pub use inertia::Inertia;
pub use material::{Material, PairRule, RestitutionCurve, Surface, mix};
pub use state::{Shifted, State, Wrench, virial};
pub use trajectory::{Shake, Trajectory};
