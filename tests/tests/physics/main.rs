//! Whole runs against closed forms and published figures.

mod assertions;
mod contact;
mod control;
mod creases;
mod discs;
mod flight;
mod friction;
mod grains;
mod impact;
mod joints;
mod kit;
mod lasting;
mod literal;
mod periodic;
mod repeat;
mod rolling;
mod sensors;
mod shapes;
mod soak;
mod solver;
mod sphere_gas;
mod streams;
mod supports;
mod surfaces;
mod time_stepping;
