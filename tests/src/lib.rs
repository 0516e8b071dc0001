//! Helpers shared by the whole-engine tests.

pub mod bodies;
pub mod difference;
pub mod random;
pub mod soak;

/// The code in the README and the tutorial, which `build.rs` gathers.
#[cfg(test)]
mod manual {
    include!(concat!(env!("OUT_DIR"), "/manual.rs"));
}
