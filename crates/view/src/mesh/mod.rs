//! Turns a stage's parts into instances of shared triangle meshes, for the page and for glTF.

mod faceted;
mod primitives;

use std::collections::HashMap;
use std::sync::Arc;

use carom_geom::{End, Pose, Shape, Vec3};

use crate::record::SMALL_MESH;
use crate::stage::{Pattern, Stage};

/// Sides around a sphere or a cylinder, for up to so many round parts: about two million triangles in all.
const SIDES: [(usize, u32); 4] = [(400, 48), (3000, 24), (12_000, 16), (usize::MAX, 8)];
/// A round part above this share of the stage's radius is smooth however many others there are.
const LARGE_PART: f64 = 0.05;

#[derive(Clone, Debug, Default)]
pub(crate) struct Mesh {
    pub positions: Vec<[f32; 3]>,
    /// One for each position, or none if the mesh is faceted.
    pub normals: Vec<[f32; 3]>,
    /// Anticlockwise from outside.
    pub triangles: Vec<[u32; 3]>,
    /// Whether the back of its triangles can go undrawn.
    pub is_one_sided: bool,
}

impl Mesh {
    /// A cylinder and a sphere of radius 1, for things too thin to need many sides.
    pub(crate) fn bar_and_knob() -> [Self; 2] {
        [primitives::cone([1.0; 2], 12), primitives::sphere(12)]
    }
}

pub(crate) struct Instance {
    pub part: usize,
    pub mesh: usize,
    /// Relative to the body's pivot.
    pub pose: Pose,
    pub scale: Vec3,
}

#[derive(Clone, Copy, PartialEq, Eq, Hash)]
enum Source {
    Sphere(u32),
    /// With the bits of its two radii, the greater of which is 1.
    Cone(u32, [u64; 2]),
    /// The same two with no thickness, and whether their bottoms and tops are open.
    HollowSphere(u32, [bool; 2]),
    HollowCone(u32, [u64; 2], [bool; 2]),
    Cube,
    Square,
    /// The address of the shape's data.
    Shared(usize),
}

pub(crate) struct Meshes {
    pub meshes: Vec<Mesh>,
    /// In the order of their parts.
    pub instances: Vec<Instance>,
    /// Says how large meshes were simplified, if they were.
    pub thinning: Option<String>,
}

impl Meshes {
    pub(crate) fn of(stage: &Stage) -> Self {
        let round_count = stage.parts.iter().filter_map(|part| round_radius(&part.shape)).count();
        let small_sides = SIDES.iter().find(|&&(most, _)| round_count <= most).map_or(8, |&(_, sides)| sides);
        let mut index_of = HashMap::new();
        let (mut sources, mut instances) = (Vec::new(), Vec::new());
        for (index, part) in stage.parts.iter().enumerate() {
            let is_large = round_radius(&part.shape).is_some_and(|radius| radius > LARGE_PART * stage.radius);
            for (source, lift, scale) in pieces(&part.shape, if is_large { SIDES[0].1 } else { small_sides }) {
                let mesh = *index_of.entry(source).or_insert_with(|| {
                    sources.push((source, part));
                    sources.len() - 1
                });
                instances.push(Instance { part: index, mesh, pose: part.pose * Pose::from(Vec3::z() * lift), scale });
            }
        }
        let counts = sources.iter().map(|(_, part)| part.shape.triangle_count());
        let wanted: usize = counts.filter(|&count| count > SMALL_MESH).sum();
        let kept_share = stage.recording.budget.triangles() as f64 / wanted as f64;
        let meshes = sources.iter().map(|&(source, part)| match source {
            Source::Sphere(sides) => primitives::sphere(sides),
            Source::Cone(sides, radii) => primitives::cone(radii.map(f64::from_bits), sides),
            Source::HollowSphere(sides, open) => primitives::hollow_sphere(sides, open),
            Source::HollowCone(sides, radii, open) => primitives::hollow_cone(radii.map(f64::from_bits), sides, open),
            Source::Cube => primitives::cube(),
            Source::Square => primitives::square(),
            Source::Shared(_) => {
                let most = (kept_share * part.shape.triangle_count() as f64) as usize;
                Mesh { is_one_sided: part.pattern == Pattern::Grid, ..faceted::mesh(&part.shape, most.max(SMALL_MESH)) }
            }
        });
        let thinning = (kept_share < 1.0).then(|| {
            format!(
                "meshes and terrain have at most {} of their {wanted} triangles",
                stage.recording.budget.triangles()
            )
        });
        Self { meshes: meshes.collect(), instances, thinning }
    }
}

fn round_radius(shape: &Shape) -> Option<f64> {
    match *shape {
        Shape::Sphere { radius } | Shape::Cylinder { radius, .. } | Shape::Capsule { radius, .. } => Some(radius),
        Shape::Cone { radius, top_radius, .. } => Some(radius.max(top_radius)),
        Shape::Ellipsoid { radii } => Some(radii.max()),
        Shape::Hollow(ref hollow) => round_radius(hollow.solid()),
        _ => None,
    }
}

/// The meshes that draw a shape, each with how far along z it is moved and how it is scaled.
fn pieces(shape: &Shape, sides: u32) -> Vec<(Source, f64, Vec3)> {
    let ball = |radius, lift| (Source::Sphere(sides), lift, Vec3::repeat(radius));
    let cone = |radii: [f64; 2], length| {
        let widest = radii[0].max(radii[1]);
        (Source::Cone(sides, radii.map(|radius| (radius / widest).to_bits())), 0.0, Vec3::new(widest, widest, length))
    };
    let tube = |radius, length| cone([radius; 2], length);
    let shared = |address| vec![(Source::Shared(address), 0.0, Vec3::repeat(1.0))];
    match shape {
        &Shape::Sphere { radius } | &Shape::Capsule { radius, length: 0.0 } => vec![ball(radius, 0.0)],
        &Shape::Cylinder { radius, length } => vec![tube(radius, length)],
        &Shape::Capsule { radius, length } => {
            vec![tube(radius, length), ball(radius, 0.5 * length), ball(radius, -0.5 * length)]
        }
        &Shape::Cone { radius, length, top_radius } => vec![cone([radius, top_radius], length)],
        &Shape::Ellipsoid { radii } => vec![(Source::Sphere(sides), 0.0, radii)],
        &Shape::Cuboid { size } => vec![(Source::Cube, 0.0, size)],
        &Shape::Rectangle { size: [x, y] } => vec![(Source::Square, 0.0, Vec3::new(x, y, 0.0))],
        Shape::Hull(hull) => shared(Arc::as_ptr(hull).addr()),
        Shape::Mesh(mesh) => shared(Arc::as_ptr(mesh).addr()),
        Shape::SolidMesh(solid) => shared(Arc::as_ptr(solid).addr()),
        Shape::Hollow(hollow) => {
            let open = [End::Bottom, End::Top].map(|end| hollow.open().contains(&end));
            let opened = |source| match source {
                Source::Sphere(sides) => Source::HollowSphere(sides, open),
                Source::Cone(sides, radii) => Source::HollowCone(sides, radii, open),
                other => other,
            };
            pieces(hollow.solid(), sides)
                .into_iter()
                .map(|(source, lift, scale)| (opened(source), lift, scale))
                .collect()
        }
        Shape::Heightfield(field) => shared(Arc::as_ptr(field).addr()),
        Shape::Triangle(corners) => shared(Arc::as_ptr(corners).addr()),
        _ => Vec::new(),
    }
}

/// A vector in the precision that GPUs take.
pub(crate) fn single(vector: Vec3) -> [f32; 3] {
    vector.cast::<f32>().into()
}
