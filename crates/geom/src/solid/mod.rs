//! The solid inside a closed mesh.
//!
//! Its pieces are its triangles, or *facets*. [`Exposure`] leaves each only the normals that the true surface has
//! there. One more piece is its convex hull, which stands in for them all where nothing can reach into a hollow.

mod boxes;
mod closure;
mod crossings;
mod exposure;
mod skin;
mod spread;
mod winding;

use std::fmt;

pub use exposure::Exposure;
pub(crate) use exposure::NEARLY;
use serde::{Deserialize, Serialize, Serializer};
use skin::Skin;
pub(crate) use spread::Spread;
use spread::Spreads;

use crate::mesh::{Definition, check};
use crate::piece::{Cuboid, Form, PlacedHull};
use crate::vector::unit;
use crate::{Frame, Hull, MassProperties, Mesh, Piece, ShapeError, Vec3};

/// The facets whose depths are measured for the thickness.
const SOUNDINGS: usize = 256;
/// The share of the surface that may be thinner than the thickness, such as that near sharp edges.
const THINNER: f64 = 0.1;
/// A volume below this share of the area times the size is rounding.
const FLAT: f64 = 1e-12;

/// The solid inside a closed mesh; see [`Shape::solid_mesh`](crate::Shape::solid_mesh).
#[derive(Deserialize)]
#[serde(try_from = "Definition")]
pub struct SolidMesh {
    mesh: Mesh,
    hull: Hull,
    skin: Skin,
    spreads: Spreads,
    /// A tight box for each node of the mesh's tree.
    boxes: Vec<Cuboid>,
    /// At unit density.
    mass: MassProperties,
    thickness: f64,
    /// A point of its material, and whether that is all in one piece.
    inner_point: Vec3,
    is_connected: bool,
}

impl SolidMesh {
    pub(crate) fn new(mut vertices: Vec<Vec3>, mut triangles: Vec<[u32; 3]>) -> Result<Self, ShapeError> {
        check(&vertices, &triangles)?;
        closure::close(&mut vertices, &mut triangles)?;
        let (mut mesh, sides) = (Mesh::as_given(vertices, triangles.clone()), closure::sides(&triangles));
        let lumps = winding::wind_outwards(&mut mesh, &sides)?;
        let (bounds, corners) = (mesh.local_bounds(), || (0..triangles.len() as u32).map(|id| mesh.triangle(id)));
        let mass = MassProperties::of_polyhedron(bounds.centre(), corners());
        let areas: Vec<f64> = corners().map(|it| area_vector(it).norm()).collect();
        let area: f64 = areas.iter().sum();
        if !(mass.mass > FLAT * area * bounds.half_size().max() && mass.inertia.iter().all(|x| x.is_finite())) {
            return Err(ShapeError::NoVolume);
        }
        let hull = Hull::new(mesh.vertices()).or(Err(ShapeError::NoVolume))?;
        let (skin, spreads, boxes) = (Skin::new(&mesh), Spreads::new(&mesh), boxes::fit(&mesh));
        let mut solid = Self {
            mesh,
            hull,
            skin,
            spreads,
            boxes,
            mass,
            thickness: 0.0,
            inner_point: Vec3::zeros(),
            is_connected: lumps == 1,
        };
        let (depth, id) = solid.thin_facet(&areas, area);
        // The second is the radius of the ball inside, for a body whose faces all touch one.
        solid.thickness = (depth / 2.0).min(3.0 * mass.mass / area);
        let (centre, normal) = solid.centre_and_normal(id);
        solid.inner_point = centre - normal * solid.thickness;
        Ok(solid)
    }

    /// The depth behind a facet that few others are thinner than, and its id.
    fn thin_facet(&self, areas: &[f64], total: f64) -> (f64, u32) {
        let (mut depths, mut passed) = (Vec::new(), 0.0);
        for (id, area) in (0..).zip(areas) {
            passed += area / total * SOUNDINGS as f64;
            while depths.len() as f64 + 0.5 < passed {
                depths.push((self.depth_behind(id), id));
            }
        }
        depths.sort_by(|a, b| a.0.total_cmp(&b.0));
        depths[(THINNER * depths.len() as f64) as usize]
    }

    fn centre_and_normal(&self, id: u32) -> (Vec3, Vec3) {
        let corners = self.mesh.triangle(id);
        (corners.iter().sum::<Vec3>() / 3.0, unit(area_vector(corners)).unwrap_or_default())
    }

    /// How far it is from the middle of a facet, straight through the solid, to the other side.
    fn depth_behind(&self, id: u32) -> f64 {
        let ((centre, normal), mut depth) = (self.centre_and_normal(id), f64::INFINITY);
        crossings::along(&self.mesh, centre, -normal, |it| {
            depth = if it.leaves && it.distance > 0.0 { depth.min(it.distance) } else { depth };
        });
        depth
    }

    /// Its surface. Every triangle is anticlockwise from outside.
    pub fn mesh(&self) -> &Mesh {
        &self.mesh
    }

    /// Whether a local point is in its material.
    pub(crate) fn contains(&self, point: Vec3) -> bool {
        let mut winding = 0;
        crossings::along(&self.mesh, point, crossings::ASKEW, |it| winding += if it.leaves { 1 } else { -1 });
        winding > 0
    }

    /// The id of the hull, which follows those of the facets.
    #[inline]
    pub(crate) fn hull_id(&self) -> u32 {
        self.mesh.triangles().len() as u32
    }

    pub(crate) fn piece(&self, id: u32, frame: &Frame) -> Piece<'_> {
        match id == self.hull_id() {
            true => Piece { form: Form::Hull(PlacedHull { frame: *frame, hull: &self.hull }) },
            false => Piece::triangle(self.mesh.triangle(id), frame),
        }
    }

    #[inline]
    pub(crate) fn node_box(&self, node: u32) -> &Cuboid {
        &self.boxes[node as usize]
    }

    pub(crate) fn inner_point(&self) -> Vec3 {
        self.inner_point
    }

    #[inline]
    pub(crate) fn node_spread(&self, node: u32) -> Spread {
        self.spreads.nodes[node as usize]
    }

    #[inline]
    pub(crate) fn facet_spread(&self, id: u32) -> Spread {
        self.spreads.facets[id as usize]
    }

    pub(crate) fn hull(&self) -> &Hull {
        &self.hull
    }

    pub(crate) fn unit_mass_properties(&self) -> MassProperties {
        self.mass
    }

    pub(crate) fn thickness(&self) -> f64 {
        self.thickness
    }

    /// Whether a piece would touch the hull only where it touches the solid. That holds if all that is within reach of
    /// it is one flat face, or the inside of a wall.
    pub(crate) fn is_hull_for(&self, frame: &Frame, other: &Piece) -> bool {
        if !self.is_connected {
            return other.half_space().is_some();
        }
        let centre = frame.point(self.hull.centre()) - other.origin();
        let radius = self.hull.radius_bound_about(self.hull.centre());
        match &other.form {
            Form::HalfSpace(_) => true,
            Form::Cuboid(cuboid) => {
                let excess = cuboid.frame.local_vector(centre).abs() - cuboid.half;
                excess.max() > 0.0 && excess.iter().filter(|&&it| it <= -radius).count() == 2
            }
            Form::Cylinder(cylinder) => {
                let local = cylinder.frame.local_vector(centre);
                local.z.abs() > cylinder.half_length && local.xy().norm() + radius <= cylinder.radius
            }
            Form::Triangle(triangle) => (0..3).all(|i| {
                let (start, end) = (triangle.offsets()[i], triangle.offsets()[(i + 1) % 3]);
                triangle.normal.cross(&(end - start)).normalize().dot(&(centre - start)) >= radius
            }),
            Form::Wall(wall) => {
                wall.rim_distance(centre) > radius && wall.surrounds(frame.point(self.inner_point) - other.origin())
            }
            _ => false,
        }
    }
}

/// Along the normal, and as long as the area is large.
#[inline]
fn area_vector([a, b, c]: [Vec3; 3]) -> Vec3 {
    (b - a).cross(&(c - a)) * 0.5
}

impl TryFrom<Definition> for SolidMesh {
    type Error = ShapeError;

    fn try_from(Definition { vertices, triangles }: Definition) -> Result<Self, ShapeError> {
        Self::new(vertices, triangles)
    }
}

impl Serialize for SolidMesh {
    fn serialize<S: Serializer>(&self, serializer: S) -> Result<S::Ok, S::Error> {
        self.mesh.serialize(serializer)
    }
}

impl fmt::Debug for SolidMesh {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(f, "Solid{:?}", self.mesh)
    }
}
