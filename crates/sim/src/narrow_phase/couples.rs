//! From two bodies to the couples of their pieces that are near each other.

use carom_geom::Pieces;
use carom_geom::toi::Limits;
use carom_geom::{Piece, Separation, Vec3, separation};

use super::clearance::Clearance;
use super::facets::{facets_ahead, facets_near};
use crate::bodies::Properties;
use crate::space::{self, Encounter};

/// Two pieces that touch, or nearly.
#[derive(Clone, Copy)]
pub(crate) struct Near<'a> {
    /// The caller's name for the pair of bodies.
    pub pair: u32,
    pub ids: [u32; 2],
    pub pieces: [Piece<'a>; 2],
    /// Of the two bodies. In a periodic box the second is that of an image.
    pub centres: [Vec3; 2],
    pub axis: Separation,
    /// Points within this gap count.
    pub margin: f64,
    /// Whether each piece's body is dynamic.
    pub is_dynamic: [bool; 2],
    /// Its own axis was a seam's, and it has taken a neighbour's.
    pub is_smoothed: bool,
    /// One piece is a wall whose rim is joined to a neighbour here, so only its sides can be touched.
    pub is_joined: bool,
    /// The side whose piece is one of several that make a flat surface under the other.
    pub flush_side: Option<usize>,
}

impl<'a> Near<'a> {
    #[inline]
    pub(super) fn new(
        encounter: &Encounter,
        (pair, ids, pieces): (u32, [u32; 2], [Piece<'a>; 2]),
        axis: Separation,
        margin: f64,
    ) -> Self {
        let (centres, is_dynamic) =
            (encounter.motions.map(|it| it.centre), encounter.properties.map(Properties::is_dynamic));
        Self {
            pair,
            ids,
            pieces,
            centres,
            axis,
            margin,
            is_dynamic,
            is_smoothed: false,
            is_joined: false,
            flush_side: None,
        }
    }
}

/// Visits each couple that may come within `margin` in the next `horizon` seconds.
#[inline]
pub(crate) fn couples_ahead(
    encounter: &Encounter,
    margin: f64,
    horizon: f64,
    limits: &[Limits; 2],
    mut visit: impl FnMut([u32; 2]),
) {
    let Encounter { properties, motions } = *encounter;
    if properties.iter().all(|body| body.shape.is_convex()) {
        return visit([0, 0]);
    }
    if encounter.has_facets() {
        return facets_ahead(&encounter.descent(margin, limits), horizon, |ids| {
            visit(ids);
            horizon
        });
    }
    // Balls around the guide's pieces pick out the other's. The guide is a solid if possible, and the smaller.
    let rank = |body: &Properties| (!body.shape.is_solid(), body.radius);
    let guide = usize::from(rank(properties[1]) < rank(properties[0]));
    let (body, own, other) = (properties[guide], motions[guide], motions[1 - guide]);
    let travel = (own.velocity - other.velocity) * (horizon / 2.0);
    let swerve = (limits[0].acceleration - limits[1].acceleration).norm() + limits[0].shake + limits[1].shake;
    let [own_turn, other_turn] = [guide, 1 - guide].map(|side| (limits[side].angular_speed * horizon).min(2.0));
    let mut around = |piece: u32, centre: Vec3, radius: f64| {
        let mut room = travel.norm() + swerve * horizon * horizon / 2.0 + own_turn * (centre - own.centre).norm();
        room += other_turn * (space::offset(other.centre, centre).norm() + 2.0 * room);
        properties[1 - guide].shape.pieces_near(
            other.frame.local_point(centre + travel),
            radius + room + margin,
            |found| {
                visit(if guide == 0 { [piece, found] } else { [found, piece] });
            },
        );
    };
    if body.shape.is_convex() {
        around(0, own.centre, body.radius);
    } else if body.shape.is_solid() {
        (0..).zip(&body.part_balls).for_each(|(part, ball)| around(part, own.frame.point(ball.0), ball.1));
    } else {
        body.shape.pieces_near(own.frame.local_point(other.centre), properties[1 - guide].radius + margin, |id| {
            let triangle = body.shape.piece(id, &own.frame);
            let corner = triangle.support(Vec3::x());
            around(id, corner, triangle.core_radius_about(corner));
        });
    }
}

/// Lists the couples that are within `margin`, under the name `pair`. Returns the least gap of any, out to `range`.
#[inline]
pub(crate) fn find_near<'a>(
    encounter: &Encounter<'a, '_>,
    pair: u32,
    [margin, range]: [f64; 2],
    found: &mut Vec<Near<'a>>,
) -> f64 {
    if encounter.has_facets() {
        return facets_near(encounter, pair, [margin, range], found);
    }
    let (still, is_convex) = ([Limits::default(); 2], encounter.properties.iter().all(|body| body.shape.is_convex()));
    let (mut least, mut clearance) =
        (if is_convex { f64::INFINITY } else { range }, Clearance::new(encounter, range, 0.0, &still));
    couples_ahead(encounter, range, 0.0, &still, |ids| {
        if clearance.as_mut().is_some_and(|it| it.stays_off(ids)) {
            return;
        }
        let pieces = encounter.pieces(ids);
        let axis = separation(&pieces[0], &pieces[1]);
        least = least.min(axis.gap);
        if axis.gap <= margin {
            found.push(Near::new(encounter, (pair, ids, pieces), axis, margin));
        }
    });
    least
}
