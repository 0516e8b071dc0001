//! Which normals a facet of a solid may have in a contact.
//!
//! A lone triangle has two sides and three bare edges. As a facet it has only its front, and at an edge or a vertex
//! only the normals that its neighbours leave free. A couple whose own normal is not among those takes the best that
//! is, or leaves the contact to the neighbours.

use super::SolidMesh;
use crate::piece::{Form, Triangle};
use crate::tolerance::SAME_NORMAL;
use crate::vector::{cross_units, unit};
use crate::{Carrier, Contact, Frame, Piece, Separation, Shape, Vec3, gap_along, manifold, separation};

/// The surface may rise by this slope from a contact, for the rounding of its normal.
const EXACT: f64 = 1e-7;
/// And by this slope from a point that lies over a face. So the raised corners of a face count, and a ridge does not
/// catch on the side of what it slides over.
pub(crate) const NEARLY: f64 = 0.1;
/// A couple overlaps along a normal other than its own by at most this share of the solid's thickness.
const DEEPEST: f64 = 0.25;
/// Pieces touch if they are closer than this share of that thickness.
const TOUCHING: f64 = 1e-6;

/// The facets of solid meshes in a couple of pieces.
pub struct Exposure<'a> {
    pieces: [&'a Piece<'a>; 2],
    facets: [Option<Facet<'a>>; 2],
}

#[derive(Clone, Copy)]
struct Facet<'a> {
    solid: &'a SolidMesh,
    id: u32,
    /// As it is placed, unless it has no area.
    triangle: Option<&'a Triangle>,
}

impl Facet<'_> {
    /// Whether the surface faces along a unit direction in the world, to within `slope`.
    fn faces(&self, direction: Vec3, slope: f64) -> bool {
        let Some(placed) = self.triangle else { return false };
        if (placed.normal - direction).amax() <= slope {
            return true;
        }
        let Form::Triangle(local) = self.solid.piece(self.id, &Frame::IDENTITY).form else { return false };
        // The triangle's two placings tell how the solid is turned.
        let longer = usize::from(local.spokes[1].norm_squared() > local.spokes[0].norm_squared());
        let [local, placed] = [&local, placed].map(|it| {
            let x = it.spokes[longer].normalize();
            Frame::from_axes(Vec3::zeros(), [x, it.normal.cross(&x), it.normal])
        });
        self.solid.skin.border_faces(&self.solid.mesh, self.id, local.vector(placed.local_vector(direction)), slope)
    }

    /// The start of each side that is a ridge, and the vector to its end.
    fn ridges(&self) -> impl Iterator<Item = (Vec3, Vec3)> {
        let sides = (0..3).filter(|&side| self.solid.skin.is_ridge(&self.solid.mesh, self.id, side, EXACT));
        sides.filter_map(|side| {
            let (origin, corners) = self.triangle.map(|it| (it.origin, it.offsets()))?;
            Some((origin + corners[side], corners[(side + 1) % 3] - corners[side]))
        })
    }
}

impl<'a> Exposure<'a> {
    /// For the pieces of two shapes that have these ids; `None` if neither is a facet.
    #[inline]
    pub fn of(shapes: [&'a Shape; 2], ids: [u32; 2], pieces: [&'a Piece<'a>; 2]) -> Option<Self> {
        let facet = |side: usize| {
            let (solid, id) = shapes[side].facet(ids[side])?;
            let triangle = if let Form::Triangle(triangle) = &pieces[side].form { Some(triangle) } else { None };
            Some(Facet { solid, id, triangle })
        };
        let facets = [facet(0), facet(1)];
        facets.iter().any(Option::is_some).then_some(Self { pieces, facets })
    }

    /// Whether the true surfaces can have this contact. Those with a wall must be asked one by one.
    pub fn allows(&self, contact: &Contact) -> bool {
        self.fits(contact.normal, NEARLY)
    }

    /// The axis for the couple's contacts within `margin`, given its own separation; `None` if it has none.
    pub fn axis(&self, own: &Separation, margin: f64) -> Option<Separation> {
        let [a, b] = self.pieces;
        if !(a.is_convex() && b.is_convex()) {
            let contacts = manifold(a, b, own, margin);
            let nearest = contacts.iter().filter(|it| self.allows(it)).min_by(|a, b| a.gap.total_cmp(&b.gap))?;
            return Some(if self.fits(own.normal, NEARLY) { *own } else { nearest.separation() });
        }
        let is_on_face = || a.has_face(own.normal, SAME_NORMAL) || b.has_face(-own.normal, SAME_NORMAL);
        if self.fits(own.normal, NEARLY) && (self.fits(own.normal, EXACT) || is_on_face()) {
            return Some(*own);
        }
        let facets = || self.facets.iter().flatten();
        let thickness = facets().map(|it| it.solid.thickness).fold(f64::INFINITY, f64::min);
        let other = self.pieces.iter().map(|it| it.thickness()).filter(|&it| it > 0.0).fold(thickness, f64::min);
        let axis = self.best_other(own, -DEEPEST * other, own.gap <= TOUCHING * thickness)?;
        let gap = manifold(a, b, &axis, margin).iter().map(|it| it.gap).reduce(f64::min)?;
        // What is behind a facet without touching it may be past the far side of a thin wall.
        let is_behind = gap < -TOUCHING * thickness && own.gap > 0.0;
        let is_past = is_behind && facets().any(|it| -gap > 0.5 * it.solid.depth_behind(it.id));
        (!is_past).then_some(Separation { gap, ..axis })
    }

    fn fits(&self, normal: Vec3, slope: f64) -> bool {
        self.facets
            .iter()
            .zip([normal, -normal])
            .all(|(facet, outward)| facet.is_none_or(|it| it.faces(outward, slope)))
    }

    /// The normal with the widest gap above `floor`, among the faces and, if the pieces touch, the ridges.
    fn best_other(&self, own: &Separation, floor: f64, touches: bool) -> Option<Separation> {
        let ([a, b], mut best) = (self.pieces, None::<Separation>);
        let mut offer = |normal: Vec3, carrier: Carrier, slope: f64| {
            let gap = gap_along(a, b, normal);
            if gap > best.map_or(floor, |it| it.gap + SAME_NORMAL * -floor) && self.fits(normal, slope) {
                best = Some(Separation { normal, gap, carrier });
            }
        };
        for (side, (carrier, sense)) in [(Carrier::A, 1.0), (Carrier::B, -1.0)].into_iter().enumerate() {
            match (self.facets[side], self.pieces[side]) {
                (Some(facet), _) => offer(facet.triangle?.normal * sense, carrier, NEARLY),
                // A surface with no thickness may have been passed.
                (None, piece) if piece.thickness() == 0.0 => {
                    let face = piece.nearest_face(own.normal);
                    face.into_iter().flat_map(|it| [it, -it]).for_each(|it| offer(it, carrier, NEARLY));
                }
                _ => {}
            }
        }
        match self.facets {
            _ if !touches => {}
            [Some(first), Some(second)] => {
                for (u, v) in
                    first.ridges().flat_map(|u| second.ridges().map(move |v| (u.1.normalize(), v.1.normalize())))
                {
                    let normal = unit(cross_units(u, v)).filter(|_| cross_units(u, v).norm() > EXACT);
                    normal.into_iter().flat_map(|it| [it, -it]).for_each(|it| offer(it, Carrier::Edges(u, v), EXACT));
                }
            }
            // A ridge goes on into the next facet, so its ends give no normal.
            [first, second] => {
                for (start, along) in first.iter().chain(&second).flat_map(Facet::ridges) {
                    let ridge = Piece::segment([start - along, start + along * 2.0], &Frame::IDENTITY);
                    let found = if first.is_some() { separation(&ridge, b) } else { separation(a, &ridge) };
                    offer(found.normal, found.carrier, EXACT);
                }
            }
        }
        best
    }
}
