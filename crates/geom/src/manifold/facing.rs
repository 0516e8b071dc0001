//! The patch that each kind of piece turns in a direction. It always includes the piece's leading points.

use super::collector::Collector;
use super::patch::{Corner, Corners, Face, Outline, Patch, Surface};
use crate::contact::Feature;
use crate::piece::{Capsule, Cone, Cuboid, Ellipsoid, Form, PlacedHull, Triangle};
use crate::support::Core;
use crate::tolerance::LEVEL;
use crate::vector::{largest, sign};
use crate::{Piece, Vec3};

/// A face or an edge that is within this many radians of lying along the normal is left out of a patch, as heights
/// on it would magnify rounding by the inverse.
const STEEP: f64 = 0.05;
/// Faces of a hull within this many radians of each other act as one, like the triangles of a flat side in a file
/// with single-precision coordinates.
const NEARLY_COPLANAR: f64 = 1e-3;
/// A hull's raised vertices are listed up to this fraction of its thickness, beyond which they no longer face the
/// contact.
const RAISED: f64 = 0.25;
/// The cosines and sines of the points that a cap stands on. Their hexagon holds 87% of the radius.
pub(crate) const FEET: [(f64, f64); 6] =
    [(1.0, 0.0), (0.5, SIN_60), (-0.5, SIN_60), (-1.0, 0.0), (-0.5, -SIN_60), (0.5, -SIN_60)];
const SIN_60: f64 = 0.866_025_403_784_438_6;

#[inline]
pub(super) fn facing_patch(piece: &Piece, toward: Vec3, pair: &Collector) -> Patch {
    let origin = piece.origin() - pair.origin;
    match &piece.form {
        Form::HalfSpace(half_space) => {
            let face = Face { point: origin, normal: half_space.normal, index: 0 };
            Patch::flat(Outline::Unbounded, toward, face, Corners::new())
        }
        Form::Ball(ball) => Patch::thin(toward, &[Corner::new(origin, 0, 0)], ball.radius, toward),
        Form::Capsule(capsule) => of_capsule(capsule, origin, toward),
        Form::Cuboid(cuboid) => of_cuboid(cuboid, origin, toward),
        Form::Triangle(triangle) => of_triangle(triangle, origin, toward),
        Form::Hull(placed) => of_hull(placed, origin, toward),
        Form::Cylinder(cylinder) => of_cone(&cylinder.as_cone(), origin, toward, pair.noise),
        Form::Cone(cone) => of_cone(cone, origin, toward, pair.noise),
        Form::Ellipsoid(ellipsoid) => of_ellipsoid(ellipsoid, origin, toward),
        Form::Wall(_) => unreachable!("a wall finds its own contacts"),
    }
}

/// A segment of a core, or only its leading end if it is steep.
fn of_edge(ends: [Corner; 2], radius: f64, toward: Vec3) -> Patch {
    let side = ends[1].at - ends[0].at;
    let is_level = side.cross(&toward).norm_squared() > STEEP * STEEP * side.norm_squared();
    let leading = usize::from(side.dot(&toward) > 0.0);
    Patch::thin(toward, if is_level { &ends } else { &ends[leading..=leading] }, radius, toward)
}

/// A polygon, or only its leading edge if it is steep.
#[inline]
fn of_polygon(face: Face, corners: Corners, toward: Vec3) -> Patch {
    if face.normal.dot(&toward) > STEEP {
        return Patch::polygon(toward, face, corners);
    }
    let [first, second] = leading_edge(&corners, toward);
    of_edge([corners[first], corners[second]], 0.0, toward)
}

/// The ends, in order, of the more level edge at a polygon's leading corner.
pub(super) fn leading_edge(corners: &[Corner], toward: Vec3) -> [usize; 2] {
    let count = corners.len();
    let height = |i: usize| corners[i].at.dot(&toward);
    let top = (1..count).fold(0, |top, i| if height(i) > height(top) { i } else { top });
    let slope = |i: usize| (height(top) - height(i)) / (corners[top].at - corners[i].at).norm();
    let (before, after) = ((top + count - 1) % count, (top + 1) % count);
    if slope(before) < slope(after) { [before, top] } else { [top, after] }
}

fn of_capsule(capsule: &Capsule, origin: Vec3, toward: Vec3) -> Patch {
    let [start, end] = capsule.ends();
    of_edge([Corner::new(origin + start, 0, 0), Corner::new(origin + end, 1, 0)], capsule.radius, toward)
}

impl Cuboid {
    /// The face whose normal is nearest to a direction, and its corners with their indices, anticlockwise from
    /// outside. A rectangle gives its one face unless that is steep.
    #[inline]
    pub(super) fn leading_face(&self, toward: Vec3) -> (Face, [(Vec3, u32); 4]) {
        let local = self.frame.local_vector(toward);
        let i = if self.half.z == 0.0 { 2 } else { largest(local) };
        let is_positive = local[i] > 0.0;
        let (j, k) = [[(2, 1), (0, 2), (1, 0)], [(1, 2), (2, 0), (0, 1)]][usize::from(is_positive)][i];
        let normal = if is_positive { self.frame.axis(i) } else { -self.frame.axis(i) };
        let (point, u, v) =
            (normal * self.half[i], self.frame.axis(j) * self.half[j], self.frame.axis(k) * self.half[k]);
        // A rectangle's two sides share their corners.
        let base = u32::from(is_positive && self.half[i] > 0.0) << i;
        let corners = [
            (point - u - v, base),
            (point + u - v, base | 1 << j),
            (point + u + v, base | 1 << j | 1 << k),
            (point - u + v, base | 1 << k),
        ];
        (Face { point, normal, index: 2 * i as u32 + u32::from(is_positive) }, corners)
    }
}

#[inline]
fn of_cuboid(cuboid: &Cuboid, origin: Vec3, toward: Vec3) -> Patch {
    let (face, ring) = cuboid.leading_face(toward);
    let corners = [0, 1, 2, 3].map(|i| {
        let ((at, index), (_, next)) = (ring[i], ring[(i + 1) % 4]);
        Corner::new(origin + at, index, 8 * (index ^ next).trailing_zeros() + (index & next))
    });
    of_polygon(Face { point: origin + face.point, ..face }, Corners::from_slice(&corners), toward)
}

fn of_triangle(triangle: &Triangle, origin: Vec3, toward: Vec3) -> Patch {
    let side = sign(triangle.normal.dot(&toward));
    let ring = if side > 0.0 { [(0, 0), (1, 1), (2, 2)] } else { [(0, 2), (2, 1), (1, 0)] };
    let corners = ring.map(|(vertex, edge)| Corner::new(origin + triangle.offsets()[vertex as usize], vertex, edge));
    of_polygon(Face { point: origin, normal: triangle.normal * side, index: 0 }, Corners::from_slice(&corners), toward)
}

/// The better face beside the most level edge at the leading vertex.
fn of_hull(placed: &PlacedHull, origin: Vec3, toward: Vec3) -> Patch {
    let (hull, local) = (placed.hull, placed.frame.local_vector(toward));
    let slopes =
        hull.links(hull.summit(local)).iter().filter_map(|link| Some((link.direction.dot(&local), link.edge?)));
    let edge = slopes.max_by(|a, b| a.0.total_cmp(&b.0)).map_or(0, |(_, edge)| edge);
    let [left, right] = hull.edge(edge).faces;
    let is_left = hull.face(left).normal.dot(&local) >= hull.face(right).normal.dot(&local);
    of_hull_face(placed, if is_left { left } else { right }, origin, toward)
}

fn of_hull_face(PlacedHull { frame, hull }: &PlacedHull, index: u32, origin: Vec3, toward: Vec3) -> Patch {
    let face = hull.face(index);
    let corner = |&(vertex, edge): &(u32, u32)| Corner::new(origin + frame.vector(hull.vertex(vertex)), vertex, edge);
    let normal = frame.vector(face.normal);
    let plane = Face { point: origin + normal * face.offset, normal, index };
    of_polygon(plane, face.corners.iter().map(corner).collect(), toward)
}

/// The other faces of a hull that are nearly in the plane of its patch.
pub(super) fn neighbouring_faces(piece: &Piece, patch: &Patch, pair: &Collector) -> Vec<Patch> {
    let (Form::Hull(placed), Outline::Polygon) = (&piece.form, patch.outline) else { return Vec::new() };
    let (hull, first) = (placed.hull, patch.face.index);
    let is_coplanar = |&face: &u32| (hull.face(face).normal - hull.face(first).normal).amax() <= NEARLY_COPLANAR;
    let (mut faces, mut done) = (smallvec::SmallVec::<[u32; 8]>::from_slice(&[first]), 0);
    while let Some(&face) = faces.get(done) {
        for next in hull.face(face).corners.iter().flat_map(|&(_, edge)| hull.edge(edge).faces).filter(is_coplanar) {
            if !faces.contains(&next) {
                faces.push(next);
            }
        }
        done += 1;
    }
    faces[1..].iter().map(|&face| of_hull_face(placed, face, piece.origin() - pair.origin, patch.toward)).collect()
}

/// Visits, as patches, the vertices of a hull that are within the margin of the face that it rests on.
pub(super) fn raised_vertices(
    piece: &Piece,
    own: &Patch,
    other: &Patch,
    pair: &mut Collector,
    visit: impl Fn(&Patch, &mut Collector),
) {
    let Form::Hull(PlacedHull { frame, hull }) = &piece.form else { return };
    if !other.is_square() {
        return;
    }
    let depth = pair.headroom().min(RAISED * hull.thickness());
    for vertex in hull.cap(frame.local_vector(own.toward), depth) {
        let at = frame.origin - pair.origin + frame.vector(hull.vertex(vertex));
        visit(&Patch::thin(own.toward, &[Corner::new(at, vertex, 0)], 0.0, own.toward), pair);
    }
}

/// One point of a curved feature. `size` marks it as curved.
fn of_tip(corner: Corner, feature: Feature, size: f64, toward: Vec3) -> Patch {
    Patch { radius: size, surface: Surface::Curved(feature), ..Patch::thin(toward, &[corner], 0.0, toward) }
}

fn of_ellipsoid(ellipsoid: &Ellipsoid, origin: Vec3, toward: Vec3) -> Patch {
    let feature = Feature::ellipsoid(&ellipsoid.oval(), toward);
    of_tip(Corner::new(origin + feature.arm, 0, 0), feature, ellipsoid.extent(), toward)
}

/// Whichever of the leading cap and the side faces more squarely, or only the leading point if both are steep.
fn of_cone(cone: &Cone, origin: Vec3, toward: Vec3, noise: f64) -> Patch {
    let ((spoke, tilt), rise) = (cone.frame.spoke_towards(toward), cone.axis().dot(&toward));
    let [bottom, top] = cone.reaches(toward);
    let end = usize::from(if top == bottom { rise > 0.0 } else { top > bottom });
    let cap_facing = if cone.radii[end] > 0.0 { cone.cap(end).dot(&toward) } else { 0.0 };
    let [cos, sin] = if cone.half_length > 0.0 { cone.slant() } else { [0.0; 2] };
    let side_facing = tilt * cos + rise * sin;
    let corner = |end: usize| Corner::new(origin + cone.on_rim(end, spoke), end as u32, 0);
    if cap_facing.max(side_facing) <= STEEP {
        of_tip(corner(end), cone.rim_feature(end, spoke), cone.radii[end], toward)
    } else if cap_facing > side_facing {
        of_cap(cone, end, origin, toward, noise)
    } else {
        let (radius, surface) =
            (cone.radii[0].max(cone.radii[1]), Surface::Side { axis: cone.axis(), radii: cone.radii });
        Patch { radius, arm: spoke, surface, ..Patch::thin(toward, &[corner(0), corner(1)], 0.0, toward) }
    }
}

impl Patch {
    /// Drops a level cap's deepest point unless it is over a face. Over an edge, it is a rough copy of their crossing.
    #[inline]
    pub(super) fn keep_to_feet(&mut self, other: &Self) {
        if self.outline == Outline::Disc && !other.is_square() {
            self.corners.truncate(FEET.len());
        }
    }
}

/// A level cap's feet are fixed in the cone, and its deepest point follows them. A tilted one's begin at that point.
fn of_cap(cone: &Cone, end: usize, origin: Vec3, toward: Vec3, noise: f64) -> Patch {
    let (normal, radius) = (cone.cap(end), cone.radii[end]);
    let (point, end) = (origin + cone.hub(end), end as u32);
    let face = Face { point, normal, index: end };
    let on_rim = |spoke: Vec3, vertex| Corner::new(point + spoke * radius, vertex, 0);
    let (deepest, tilt) = cone.frame.spoke_towards(toward);
    let x = if tilt > LEVEL { deepest } else { cone.frame.axis(0) };
    let spokes = FEET.map(|(cos, sin)| x * cos + normal.cross(&x) * sin);
    let mut corners: Corners =
        (0..).zip(spokes).map(|(foot, spoke)| on_rim(spoke, 2 * (foot + u32::from(tilt <= LEVEL)) + end)).collect();
    let nearest = spokes.iter().fold(0f64, |most, spoke| most.max(spoke.dot(&deepest)));
    corners.extend((tilt * radius * (1.0 - nearest) > 0.25 * noise).then(|| on_rim(deepest, end)));
    Patch { radius, ..Patch::flat(Outline::Disc, toward, face, corners) }
}
