//! Pairs with a solid mesh, whose couples are found down both shapes' trees.

use carom_geom::toi::{Descent, Limits, Scout};
use carom_geom::{Exposure, Pieces, Separation, Vec3, separation};

use super::Near;
use crate::space::Encounter;

/// A couple whose gap is above this share of the margin may be left out if a nearer one is close by. Higher, and fine
/// meshes give more points when they are time-stepped; lower, and fewer of the points that hover bear load.
const SPARE: f64 = 1.0 / 64.0;
/// Close by is within this share of the root of the margin times the thickness. On a surface that curves by that
/// thickness, what is left out then stands out from the points around it by a small share of the margin.
const SPACING: f64 = 1.0;
/// Their normals must agree too, to this cosine.
const ALIKE: f64 = 0.9;
/// Only so many of the latest couples are compared. The search goes from neighbour to neighbour.
const RECENT: usize = 32;

impl Encounter<'_, '_> {
    #[inline]
    pub(crate) fn has_facets(&self) -> bool {
        self.properties[0].shape.has_facets() || self.properties[1].shape.has_facets()
    }

    pub(super) fn descent<'s>(&'s self, margin: f64, limits: &'s [Limits; 2]) -> Descent<'s> {
        Descent {
            shapes: self.properties.map(|it| &it.shape),
            motions: self.motions,
            limits,
            margin,
            seams: &[],
            sinking: [0.0; 2],
        }
    }
}

struct Ahead<F>(f64, F);

impl<F: FnMut([u32; 2]) -> f64> Scout for Ahead<F> {
    fn horizon(&self) -> f64 {
        self.0
    }

    fn visit(&mut self, ids: [u32; 2], _: Option<&Separation>) {
        self.0 = self.0.min(self.1(ids));
    }
}

/// Visits each couple that may come near in the next `horizon` seconds. `visit` may return a shorter one.
#[inline(never)]
pub(super) fn facets_ahead(descent: &Descent, horizon: f64, visit: impl FnMut([u32; 2]) -> f64) {
    descent.run(&mut Ahead(horizon, visit));
}

/// Finds only the least gap.
struct Nearest<'s, 'a> {
    encounter: &'s Encounter<'a, 's>,
    least: f64,
}

impl Scout for Nearest<'_, '_> {
    fn horizon(&self) -> f64 {
        0.0
    }

    fn visit(&mut self, ids: [u32; 2], apart: Option<&Separation>) {
        let [a, b] = &self.encounter.pieces(ids);
        self.least = self.least.min(apart.map_or_else(|| separation(a, b).gap, |it| it.gap));
    }

    fn passes_over(&self, _: Vec3, _: f64, apart: &Separation) -> bool {
        apart.gap >= self.least
    }
}

/// As [`find_near`](super::find_near). Facets are many, so it looks out to `range` only if no couple is to be listed.
#[inline(never)]
pub(super) fn facets_near<'a>(
    encounter: &Encounter<'a, '_>,
    pair: u32,
    [margin, range]: [f64; 2],
    found: &mut Vec<Near<'a>>,
) -> f64 {
    if margin == f64::NEG_INFINITY {
        let mut search = Nearest { encounter, least: range };
        encounter.descent(range, &[Limits::default(); 2]).run(&mut search);
        return search.least;
    }
    let solids = encounter.properties.iter().filter(|it| it.shape.has_facets());
    let spacing = SPACING * (margin.max(0.0) * solids.map(|it| it.thickness).fold(f64::INFINITY, f64::min)).sqrt();
    let first = found.len();
    let mut search = Nearby { encounter, pair, margin, spacing, least: margin.max(0.0), marks: Vec::new(), found };
    encounter.descent(margin.max(0.0), &[Limits::default(); 2]).run(&mut search);
    // The order of the search follows the gaps, and so their rounding.
    search.found[first..].sort_unstable_by_key(|near| near.ids);
    search.least
}

struct Nearby<'s, 'a> {
    encounter: &'s Encounter<'a, 's>,
    pair: u32,
    margin: f64,
    spacing: f64,
    least: f64,
    /// Where the couples so far are, and how far apart.
    marks: Vec<(Vec3, Separation)>,
    found: &'s mut Vec<Near<'a>>,
}

impl Scout for Nearby<'_, '_> {
    fn horizon(&self) -> f64 {
        0.0
    }

    fn visit(&mut self, ids: [u32; 2], apart: Option<&Separation>) {
        let (pair, margin, pieces @ [a, b]) = (self.pair, self.margin, &self.encounter.pieces(ids));
        let own = apart.copied().unwrap_or_else(|| separation(a, b));
        self.least = self.least.min(own.gap);
        if own.gap > margin.max(0.0) {
            return;
        }
        let exposure = Exposure::of(self.encounter.properties.map(|it| &it.shape), ids, [a, b]);
        let Some(axis) = exposure.map_or(Some(own), |it| it.axis(&own, margin)).filter(|it| it.gap <= margin) else {
            return;
        };
        // Each contact with a wall has a normal of its own.
        let is_smoothed = axis != own && a.is_convex() && b.is_convex();
        self.found.push(Near { is_smoothed, ..Near::new(self.encounter, (pair, ids, *pieces), axis, margin) });
        let mut leading = [(a, a.support(axis.normal)), (b, b.support(-axis.normal))].into_iter();
        if let Some((_, at)) = leading.find(|(piece, at)| piece.core_radius_about(*at) < self.spacing)
            && !self.is_covered(at, self.spacing / 2.0, &axis)
        {
            self.marks.push((at, axis));
        }
    }

    fn passes_over(&self, centre: Vec3, radius: f64, apart: &Separation) -> bool {
        radius < self.spacing && apart.gap > SPARE * self.margin && self.is_covered(centre, radius, apart)
    }
}

impl Nearby<'_, '_> {
    /// Whether all of a ball is close by a couple that is much the same as `apart`, or nearer.
    fn is_covered(&self, centre: Vec3, radius: f64, apart: &Separation) -> bool {
        let reach = self.spacing - radius;
        self.marks.iter().rev().take(RECENT).any(|(at, it)| {
            (at - centre).norm_squared() <= reach * reach
                && it.gap <= apart.gap + 4.0 * SPARE * self.margin
                && it.normal.dot(&apart.normal) > ALIKE
        })
    }
}
