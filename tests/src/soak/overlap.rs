//! Overlaps as Parry measures them.

use std::collections::HashMap;

use carom_geom::{Frame, Pose, Ray, Shape, Vec3};
use carom_sim::{BodyId, BodyRef, Motion, World};
use parry3d_f64::math::{Pose as PeerPose, Rotation, Vector};
use parry3d_f64::query::contact;
use parry3d_f64::shape::SharedShape;

use super::judge::periods;

/// Every body's convex pieces, in units of the scene's scale, which suit Parry's tolerances.
pub(super) struct Twins {
    pieces: HashMap<BodyId, Vec<(PeerPose, SharedShape)>>,
    scale: f64,
    origin: Vec3,
}

fn vector(value: Vec3) -> Vector {
    Vector::new(value.x, value.y, value.z)
}

fn pose(pose: &Pose, origin: Vec3, scale: f64) -> PeerPose {
    let q = pose.rotation;
    PeerPose::from_parts(vector((pose.translation.vector - origin) / scale), Rotation::from_xyzw(q.i, q.j, q.k, q.w))
}

fn ring(radius: f64, z: f64) -> impl Iterator<Item = Vec3> {
    (0..24)
        .map(|it| (f64::from(it) * std::f64::consts::TAU / 24.0).sin_cos())
        .map(move |(y, x)| Vec3::new(radius * x, radius * y, z))
}

fn pieces(shape: &Shape, scale: f64) -> Vec<(PeerPose, SharedShape)> {
    let point = |it: &Vec3| vector(it / scale);
    let triangle = |[a, b, c]: [Vec3; 3]| (PeerPose::IDENTITY, SharedShape::triangle(point(&a), point(&b), point(&c)));
    // Parry lacks some round shapes, so the hull of points on their surfaces stands for those.
    let inscribed = |points: &mut dyn Iterator<Item = Vec3>| {
        SharedShape::convex_hull(&points.map(|it| point(&it)).collect::<Vec<_>>()).expect("a solid")
    };
    let convex = match shape {
        Shape::Sphere { radius } => SharedShape::ball(radius / scale),
        Shape::Cuboid { size } => SharedShape::cuboid(size.x / scale / 2.0, size.y / scale / 2.0, size.z / scale / 2.0),
        Shape::Plane { normal } => SharedShape::halfspace(vector(*normal)),
        Shape::Rectangle { size } => SharedShape::cuboid(size[0] / scale / 2.0, size[1] / scale / 2.0, 0.0),
        Shape::Capsule { radius, length } => SharedShape::capsule_z(length / scale / 2.0, radius / scale),
        Shape::Cylinder { radius, length } => {
            let y_up = PeerPose::from_parts(Vector::ZERO, Rotation::from_rotation_x(std::f64::consts::FRAC_PI_2));
            return vec![(y_up, SharedShape::cylinder(length / scale / 2.0, radius / scale))];
        }
        Shape::Hull(hull) => inscribed(&mut hull.vertices().iter().copied()),
        Shape::Cone { radius, top_radius, length } => {
            inscribed(&mut ring(*radius, -length / 2.0).chain(ring(*top_radius, length / 2.0)))
        }
        Shape::Ellipsoid { radii } => {
            let rings = (-7..=7).map(|it| (f64::from(it) * 0.21).sin_cos()).flat_map(|(z, radius)| ring(radius, z));
            inscribed(&mut rings.map(|it| it.component_mul(radii)))
        }
        Shape::Segment(ends) => SharedShape::segment(point(&ends[0]), point(&ends[1])),
        Shape::Triangle(corners) => return vec![triangle(**corners)],
        Shape::Mesh(mesh) => return (0..mesh.triangles().len() as u32).map(|id| triangle(mesh.triangle(id))).collect(),
        Shape::SolidMesh(solid) => {
            return (0..solid.mesh().triangles().len() as u32).map(|id| triangle(solid.mesh().triangle(id))).collect();
        }
        // Facets would lie inside the true wall, so points on it stand for it.
        Shape::Hollow(_) => {
            let directions =
                (-4..=4).map(|it| (f64::from(it) * 0.35).sin_cos()).flat_map(|(z, radius)| ring(radius, z));
            let hits = directions
                .filter_map(|direction| shape.cast_ray(&Frame::IDENTITY, &Ray::new(Vec3::zeros(), direction)));
            return hits
                .map(|hit| (PeerPose::from_parts(point(&hit.point), Rotation::IDENTITY), SharedShape::ball(0.0)))
                .collect();
        }
        Shape::Heightfield(field) => {
            return (0..field.triangle_count() as u32).map(|id| triangle(field.triangle(id))).collect();
        }
        Shape::Compound(compound) => {
            let placed = |(place, part): &(Pose, Shape)| {
                let place = pose(place, Vec3::zeros(), scale);
                pieces(part, scale).into_iter().map(move |(inner, twin)| (place * inner, twin))
            };
            return compound.parts().iter().flat_map(placed).collect();
        }
        _ => SharedShape::ball(0.0),
    };
    vec![(PeerPose::IDENTITY, convex)]
}

/// Parry's search now and then settles on a direction that is not the shallowest. Parting the two by `depth` along
/// any of some other directions shows that they overlap by less.
fn overlaps_by(
    depth: f64,
    (pose_a, a): (PeerPose, &SharedShape),
    (pose_b, b): (PeerPose, &SharedShape),
) -> Option<f64> {
    let found = |shift: Vector| {
        let moved = PeerPose::from_parts(pose_b.translation + shift, pose_b.rotation);
        contact(&pose_a, &**a, &moved, &**b, 0.0).ok().flatten().map_or(0.0, |it| -it.dist)
    };
    let first = found(Vector::ZERO);
    let ways = (0..27)
        .map(|i| Vector::new(f64::from(i % 3 - 1), f64::from(i / 3 % 3 - 1), f64::from(i / 9 - 1)).normalize_or_zero());
    (first > depth && ways.into_iter().all(|way| found(way * depth) > 0.0)).then_some(first)
}

impl Twins {
    pub(super) fn new(origin: Vec3, scale: f64) -> Self {
        Self { pieces: HashMap::new(), scale, origin }
    }

    /// Describes a pair that overlaps by more than this share of its thinner dynamic body, unless it `may_overlap`.
    pub(super) fn find_overlap(
        &mut self,
        world: &World,
        share: f64,
        may_overlap: impl Fn([&str; 2]) -> bool,
    ) -> Option<String> {
        let bodies: Vec<BodyRef> = world.bodies().filter(|body| !body.is_sensor()).collect();
        for body in &bodies {
            self.pieces.entry(body.id()).or_insert_with(|| pieces(body.shape(), self.scale));
        }
        let thickness = |body: &BodyRef| {
            if body.motion() == Motion::Dynamic { body.shape().thickness() / self.scale } else { f64::INFINITY }
        };
        let placed = |index: usize, shift: Vec3| {
            let place = pose(&bodies[index].pose(), self.origin - shift, self.scale);
            self.pieces[&bodies[index].id()].iter().map(move |(inner, twin)| (place * *inner, twin))
        };
        let radii: Vec<f64> = bodies.iter().map(|body| body.shape().radius_about(Vec3::zeros())).collect();
        let mut shifts = vec![Vec3::zeros()];
        for (axis, &period) in periods(world).iter().enumerate().filter(|it| *it.1 > 0.0) {
            shifts =
                shifts.iter().flat_map(|shift| [0.0, -period, period].map(|it| shift + Vec3::ith(axis, it))).collect();
        }
        let pairs = (0..bodies.len()).flat_map(|b| (0..b).map(move |a| (a, b)));
        pairs.flat_map(|(a, b)| shifts.iter().map(move |&shift| (a, b, shift))).find_map(|(a, b, shift)| {
            let size = thickness(&bodies[a]).min(thickness(&bodies[b]));
            if size.is_infinite() || (bodies[a].position() - bodies[b].position() - shift).norm() > radii[a] + radii[b]
            {
                return None;
            }
            if may_overlap([a, b].map(|it| bodies[it].name())) {
                return None;
            }
            let depth = placed(a, Vec3::zeros())
                .find_map(|one| placed(b, shift).find_map(|other| overlaps_by(share * size, one, other)))?;
            Some(format!("{} and {} by {:.1e} of the thickness", bodies[a].name(), bodies[b].name(), depth / size))
        })
    }
}
