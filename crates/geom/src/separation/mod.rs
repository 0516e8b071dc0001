//! The plane that best separates two pieces.
//!
//! Along any unit normal, the gap between two pieces' projections is at most their signed distance, and along the
//! best normal it equals it. Each pair lists the normals that its features can make and keeps the widest gap. A
//! normal spoilt by rounding merely loses, and the gap always belongs to the normal that is returned.

mod capsule;
mod cone;
mod cuboid;
mod cylinder;
mod ellipsoid;
mod gjk;
mod hull;
mod polytope;
mod rim;
mod round;
mod search;
mod triangle;

use gjk::Start;
pub(crate) use rim::line_normals;
pub(crate) use triangle::triangle_triangle;

use crate::nearest::Near;
use crate::piece::{Ball, Form, HalfSpace};
use crate::support::{Core, with_core};
use crate::tolerance::SAME_NORMAL;
use crate::{Piece, Vec3, hollow};

/// A direction, and how far apart two pieces are along it.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Separation {
    /// Of unit length, from the first piece to the second.
    pub normal: Vec3,
    /// The gap between the pieces' projections on the normal; negative when those overlap.
    pub gap: f64,
    /// How the normal turns when the pieces do.
    pub carrier: Carrier,
}

/// What a separating normal is fixed to.
#[derive(Clone, Copy, Debug, PartialEq)]
pub enum Carrier {
    /// The first piece: its face, or its edge against a point. A half-space always carries, and so does whatever
    /// meets a sphere.
    A,
    /// The second piece, likewise.
    B,
    /// It is square to a unit edge direction of the first piece and to one of the second. A cylinder's side counts as
    /// its axis, and its rim as the tangent.
    Edges(Vec3, Vec3),
}

impl Separation {
    /// The same separation with the pieces in the other order.
    #[inline]
    #[must_use]
    pub fn flipped(&self) -> Self {
        let carrier = match self.carrier {
            Carrier::A => Carrier::B,
            Carrier::B => Carrier::A,
            Carrier::Edges(a, b) => Carrier::Edges(b, a),
        };
        Self { normal: -self.normal, gap: self.gap, carrier }
    }
}

/// The direction in which two pieces are farthest apart, or overlap least.
///
/// When they touch or overlap, the gap is minus the least depth. When they are apart it is their distance, except
/// that a box against a box or a triangle may give as little as a third of it; [`closest`](crate::closest) is exact.
#[inline]
pub fn separation(a: &Piece, b: &Piece) -> Separation {
    match (&a.form, &b.form) {
        (Form::Ball(a), Form::Ball(b)) => against_ball(a, b),
        _ if rank(a) <= rank(b) => ranked(a, b),
        _ => ranked(b, a).flipped(),
    }
}

/// As [`separation`], for pieces that a unit `normal` parted not long ago, which makes the search between two hulls
/// quicker. It may stop at any direction that parts them by more than `enough`.
#[inline]
pub fn separation_from(a: &Piece, b: &Piece, normal: Vec3, enough: f64) -> Separation {
    match (&a.form, &b.form) {
        (Form::Hull(a), Form::Hull(b)) => hull::hull_hull(a, b, Start { normal: Some(normal), enough }),
        _ => separation(a, b),
    }
}

/// The gap between two pieces' projections on a unit normal that points from `a` to `b`.
///
/// A half-space has no end in any direction but its own normal, so any other gives minus infinity.
#[inline]
pub fn gap_along(a: &Piece, b: &Piece, normal: Vec3) -> f64 {
    let reach = |piece: &Piece, direction: Vec3| match &piece.form {
        Form::HalfSpace(half_space) if (half_space.normal - direction).amax() > SAME_NORMAL => f64::INFINITY,
        _ => with_core!(piece, core => core.reach(direction) + core.rounding()),
    };
    (b.origin() - a.origin()).dot(&normal) - reach(a, normal) - reach(b, -normal)
}

/// As [`separation`], but the gap is the distance for every pair.
pub(crate) fn exact_separation(a: &Piece, b: &Piece) -> Separation {
    let found = separation(a, b);
    match (&a.form, &b.form) {
        _ if found.gap <= 0.0 => found,
        (Form::Cuboid(a), Form::Cuboid(b)) => polytope::widened(a, b, found),
        (Form::Cuboid(a), Form::Triangle(b)) => polytope::widened(a, b, found),
        (Form::Triangle(a), Form::Cuboid(b)) => polytope::widened(a, b, found),
        _ => found,
    }
}

/// Each pair of kinds is written once, with the lower rank first.
#[inline]
fn rank(piece: &Piece) -> u8 {
    match piece.form {
        Form::HalfSpace(_) => 0,
        Form::Cuboid(_) => 1,
        Form::Triangle(_) => 2,
        Form::Capsule(_) => 3,
        Form::Hull(_) => 4,
        Form::Cylinder(_) => 5,
        Form::Cone(_) => 6,
        Form::Ellipsoid(_) => 7,
        Form::Ball(_) => 8,
        Form::Wall(_) => 9,
    }
}

fn ranked(first: &Piece, second: &Piece) -> Separation {
    use Form::{Ball, Capsule, Cone, Cuboid, Cylinder, Ellipsoid, HalfSpace, Hull, Triangle, Wall};
    match (&first.form, &second.form) {
        (HalfSpace(a), HalfSpace(_)) => {
            Separation { normal: a.normal, gap: gap_along(first, second, a.normal), carrier: Carrier::A }
        }
        (HalfSpace(a), _) => with_core!(second, b => above_half_space(a, b)),

        (Cuboid(a), Ball(b)) => against_ball(a, b),
        (Triangle(a), Ball(b)) => against_ball(a, b),
        (Capsule(a), Ball(b)) => against_ball(a, b),
        (Cylinder(a), Ball(b)) => against_ball(a, b),
        (Cone(a), Ball(b)) => against_ball(a, b),
        (Ellipsoid(a), Ball(b)) => against_ball(a, b),
        (Ball(a), Ball(b)) => against_ball(a, b),
        (Hull(a), Ball(b)) => Separation { carrier: Carrier::A, ..hull::polytope_hull(b, a).flipped() },

        // On a tie the first piece's face wins, and the larger piece's is the steadier.
        (Cuboid(a), Cuboid(b)) if a.extent() < b.extent() => cuboid::cuboid_cuboid(b, a).flipped(),
        (Cuboid(a), Cuboid(b)) => cuboid::cuboid_cuboid(a, b),
        (Cuboid(a), Triangle(b)) => cuboid::cuboid_triangle(a, b),
        (Triangle(a), Triangle(b)) => triangle_triangle(a, b, f64::INFINITY),

        (Cuboid(a), Capsule(b)) => capsule::cuboid_capsule(a, b),
        (Triangle(a), Capsule(b)) => capsule::triangle_capsule(a, b),
        (Capsule(a), Capsule(b)) => capsule::capsule_capsule(a, b),

        (Cuboid(a), Hull(b)) => hull::polytope_hull(a, b),
        (Triangle(a), Hull(b)) => hull::polytope_hull(a, b),
        (Capsule(a), Hull(b)) => hull::polytope_hull(a, b),
        (Hull(a), Hull(b)) => hull::hull_hull(a, b, Start::COLD),

        (Cylinder(a), Cylinder(b)) if a.radius < b.radius => cylinder::cylinder_cylinder(b, a).flipped(),
        (Cylinder(a), Cylinder(b)) => cylinder::cylinder_cylinder(a, b),

        (Cylinder(a), Cone(b)) => cone::cone_cone(&a.as_cone(), b),
        (Cone(a), Cone(b)) => cone::cone_cone(a, b),

        (Cylinder(a), Ellipsoid(b)) => ellipsoid::cone_ellipsoid(&a.as_cone(), b),
        (Cone(a), Ellipsoid(b)) => ellipsoid::cone_ellipsoid(a, b),
        (Ellipsoid(a), Ellipsoid(b)) => ellipsoid::ellipsoid_ellipsoid(a, b),

        (_, Wall(_)) => against_wall(first, second),
        (_, Cylinder(b)) => against_round(first, b),
        (_, Cone(b)) => against_round(first, b),
        (_, Ellipsoid(b)) => against_round(first, b),

        _ => unreachable!("the pieces are in order of rank"),
    }
}

#[inline]
fn against_round(polytope: &Piece, b: &impl round::Round) -> Separation {
    match &polytope.form {
        Form::Cuboid(a) => round::polytope_round(a, b),
        Form::Triangle(a) => round::polytope_round(a, b),
        Form::Capsule(a) => round::polytope_round(a, b),
        Form::Hull(a) => round::polytope_round(a, b),
        _ => unreachable!("the pieces are in order of rank"),
    }
}

#[inline]
fn against_ball(a: &impl Near, b: &Ball) -> Separation {
    let nearest = a.nearest(b.centre - a.origin());
    Separation { normal: nearest.normal, gap: nearest.distance - (a.rounding() + b.radius), carrier: Carrier::A }
}

#[inline]
fn above_half_space(a: &HalfSpace, b: &impl Core) -> Separation {
    let gap = (b.origin() - a.point).dot(&a.normal) - b.reach(-a.normal) - b.rounding();
    Separation { normal: a.normal, gap, carrier: Carrier::A }
}

/// No plane parts a wall from what is inside it, so this is the normal and the gap of their nearest contact.
#[inline(never)]
fn against_wall(a: &Piece, b: &Piece) -> Separation {
    hollow::nearest(a, b).separation()
}
