//! `carom._carom`, the native part of the Python package. The rest is in `python/carom`.
//!
//! The doc comments of classes and functions are their Python docstrings. `python/carom/_carom.pyi` has their types.

#![cfg(feature = "extension")]

mod advance;
mod assign;
mod body;
mod convert;
mod error;
mod joint;
mod load;
mod query;
mod replay;
mod results;
mod sweep;
mod table;
mod threads;
mod trajectory;
mod world;

#[pyo3::pymodule(name = "_carom")]
mod module {
    #[pymodule_export]
    use crate::advance::{assert_conserved, check};
    #[pymodule_export]
    use crate::body::Body;
    #[pymodule_export]
    use crate::joint::Joint;
    #[pymodule_export]
    use crate::load::{read, restore};
    #[pymodule_export]
    use crate::replay::Recording;
    #[pymodule_export]
    use crate::sweep::Sweep;
    #[pymodule_export]
    use crate::threads::set_threads;
    #[pymodule_export]
    use crate::world::World;

    #[pymodule_export]
    const VERSION: &str = env!("CARGO_PKG_VERSION");
}
