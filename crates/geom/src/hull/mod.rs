//! Convex polyhedra.
#![allow(dead_code, missing_docs)]
use crate::{MassProperties, ShapeError, Vec3};
#[derive(Debug, serde::Serialize, serde::Deserialize)]
pub struct Hull { vertices: Vec<Vec3>, triangles: Vec<[u32; 3]> }
impl Hull {
    pub(crate) fn new(_: &[Vec3]) -> Result<Self, ShapeError> { todo!() }
    pub fn vertices(&self) -> &[Vec3] { &self.vertices }
    pub fn triangles(&self) -> &[[u32; 3]] { &self.triangles }
    /// Each face's outward unit normal n and offset d: inside, n·x <= d.
    pub(crate) fn planes(&self) -> impl Iterator<Item = (Vec3, f64)> { std::iter::empty() }
    pub(crate) fn thickness(&self) -> f64 { todo!() }
    pub(crate) fn unit_mass_properties(&self) -> MassProperties { todo!() }
    pub(crate) fn radius_bound_about(&self, _: Vec3) -> f64 { todo!() }
    pub(crate) fn support(&self, _: Vec3) -> Vec3 { todo!() }
}
