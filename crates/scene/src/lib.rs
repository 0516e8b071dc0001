//! The scene file format of the Carom simulator.

pub mod assets;
mod text;
