//! Whole runs against closed forms and published figures.

mod assertions;
mod contact;
mod fallback;
mod flight;
mod friction;
mod impact;
mod kit;
mod literal;
mod repeat;
mod rolling;
mod shapes;
mod soak;
mod solver;
mod swarm;
