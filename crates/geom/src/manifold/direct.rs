//! The commonest manifolds, which need no clipping: a sphere's one point, and a box that stands wholly on a face.

use super::collector::FLUSH;
use super::{Manifold, triangle};
use crate::contact::{Feature, Label, pair_id};
use crate::nearest::Near;
use crate::piece::{Ball, Cuboid, Form};
use crate::support::Core;
use crate::tolerance::{NOISE, SAME_NORMAL};
use crate::vector::{largest, sign, taxicab};
use crate::{Carrier, Contact, Piece, Separation, Vec3};

/// Fills in the manifold and returns true, if the pair is one of these.
#[inline]
pub(super) fn contacts(a: &Piece, b: &Piece, along: &Separation, margin: f64, out: &mut Manifold) -> bool {
    let b_carries = match (&a.form, &b.form) {
        (_, Form::Ball(_)) => false,
        (Form::Ball(_), _) => true,
        _ => along.carrier == Carrier::B,
    };
    if !b_carries {
        return on_carrier(a, b, along, margin, out);
    }
    let is_done = on_carrier(b, a, &along.flipped(), margin, out);
    out.iter_mut().for_each(|contact| *contact = contact.flipped());
    is_done
}

fn on_carrier(carrier: &Piece, other: &Piece, along: &Separation, margin: f64, out: &mut Manifold) -> bool {
    match (&carrier.form, &other.form) {
        (Form::HalfSpace(a), Form::Ball(b)) => ball(a, b, along, out),
        (Form::Ball(a), Form::Ball(b)) => ball(a, b, along, out),
        (Form::Capsule(a), Form::Ball(b)) => ball(a, b, along, out),
        (Form::Cuboid(a), Form::Ball(b)) => ball(a, b, along, out),
        (Form::Triangle(a), Form::Ball(b)) => ball(a, b, along, out),
        (Form::Cylinder(a), Form::Ball(b)) => ball(a, b, along, out),
        (Form::HalfSpace(a), Form::Cuboid(b)) => {
            is_same(a.normal, along.normal) && standing(b, Label::face(0), |_| true, along, margin, out)
        }
        (Form::Cuboid(a), Form::Cuboid(b)) => on_cuboid(a, b, along, margin, out),
        (Form::Triangle(a), Form::Cuboid(b)) => triangle::under_cuboid(a, b, along, margin, out),
        (Form::Triangle(a), Form::Capsule(b)) => triangle::under_capsule(a, b, along, margin, out),
        _ => false,
    }
}

#[inline]
pub(super) fn is_same(normal: Vec3, other: Vec3) -> bool {
    taxicab(normal - other) <= SAME_NORMAL
}

#[inline]
fn ball(a: &impl Near, b: &Ball, along: &Separation, out: &mut Manifold) -> bool {
    let nearest = a.nearest(b.centre - a.origin());
    let Separation { normal, gap, .. } = *along;
    let is_own = is_same(nearest.normal, normal);
    if is_own {
        out.push(Contact {
            point_a: b.centre - normal * (b.radius + gap),
            point_b: b.centre - normal * b.radius,
            normal,
            gap,
            id: pair_id(nearest.label, Label::vertex(0)),
            features: [nearest.feature, Feature::point(normal * -b.radius)],
            b_carries: false,
        });
    }
    is_own
}

fn on_cuboid(a: &Cuboid, b: &Cuboid, along: &Separation, margin: f64, out: &mut Manifold) -> bool {
    let local = a.frame.local_vector(along.normal);
    let i = largest(local);
    let (offset, slack) = (b.origin() - a.origin(), FLUSH * a.extent().min(b.extent()));
    let is_within = |corner: Vec3, i: usize| (offset + corner).dot(&a.frame.axis(i)).abs() <= a.half[i] + slack;
    let is_over = |corner| is_within(corner, (i + 1) % 3) && is_within(corner, (i + 2) % 3);
    let face = Label::face(2 * i as u32 + u32::from(local[i] > 0.0));
    is_same(a.frame.axis(i) * sign(local[i]), along.normal) && standing(b, face, is_over, along, margin, out)
}

/// Lists the corners of the box's leading face, if all are over the face that it stands on.
#[inline]
fn standing(
    cuboid: &Cuboid,
    face: Label,
    is_over: impl Fn(Vec3) -> bool,
    along: &Separation,
    margin: f64,
    out: &mut Manifold,
) -> bool {
    let normal = along.normal;
    let (_, corners) = cuboid.leading_face(-normal);
    if cuboid.half.z == 0.0 || !corners.iter().all(|&(corner, _)| is_over(corner)) {
        return false;
    }
    let heights = corners.map(|(corner, _)| corner.dot(&normal));
    let lowest = heights[0].min(heights[1]).min(heights[2].min(heights[3]));
    let noise = NOISE * cuboid.extent();
    for ((corner, index), height) in corners.into_iter().zip(heights) {
        let gap = along.gap + (height - lowest);
        if gap <= margin + noise {
            let (point_b, gap) = (cuboid.origin() + corner, gap.min(margin));
            let (id, features) =
                (pair_id(face, Label::vertex(index)), [Feature::plane(normal), Feature::point(Vec3::zeros())]);
            out.push(Contact { point_a: point_b - normal * gap, point_b, normal, gap, id, features, b_carries: false });
        }
    }
    true
}
