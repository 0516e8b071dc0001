//! The scene file as types. Their doc comments are the descriptions in the JSON Schema.

mod body;
mod containers;
mod expect;
mod generator;
mod scene;
mod shape;
mod values;

pub(crate) use body::*;
pub(crate) use containers::*;
pub(crate) use expect::*;
pub(crate) use generator::*;
pub(crate) use scene::*;
pub(crate) use shape::*;
pub(crate) use values::*;

/// The JSON Schema of a scene file, for editors to complete and check with.
pub fn schema() -> String {
    format!(
        "{:#}",
        schemars::generate::SchemaSettings::draft07().into_generator().root_schema_for::<SceneDef>().as_value()
    )
}
