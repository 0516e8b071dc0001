//! The Gilbert–Johnson–Keerthi iteration. It loses precision as cores come to touch, so it serves only as a guide
//! to the few features that are then tried exactly.

use arrayvec::ArrayVec;

use super::search::Search;
use super::{Carrier, Separation};
use crate::Vec3;
use crate::support::Core;
use crate::tolerance::NOISE;
use crate::vector::{cross_units, unit};

/// Polytopes take a dozen or so; a cylinder could go on for ever.
const MAX_ITERATIONS: usize = 48;
/// A step that turns the normal by 1e-8 shortens the distance by less than rounding, so a few such are let through.
const MAX_STALLS: usize = 4;
/// How often overlapping cores are drawn apart to look for a better normal. Each round about cubes the error.
const MAX_ROUNDS: usize = 6;
/// Overlapping cores are drawn this fraction of the smaller one's size apart, where the iteration is precise. A guide
/// whose overlap is less than this is good enough.
const CLEARANCE: f64 = 1e-5;
/// A triangle or tetrahedron that is thinner than this fraction of its sides has no reliable inside.
const DEGENERATE: f64 = 1e-13;
/// Below this sine, two edges do not define how a normal turns.
const CROSSED: f64 = 1e-6;

/// Where the iteration begins, and the gap at which it may stop.
#[derive(Clone, Copy)]
pub(super) struct Start {
    pub normal: Option<Vec3>,
    pub enough: f64,
}

impl Start {
    pub(super) const COLD: Self = Self { normal: None, enough: f64::INFINITY };
}

/// Bounds on the signed distance between two cores.
#[derive(Clone, Copy)]
pub(super) struct Guide {
    /// Its gap is the lower bound.
    pub along: Separation,
    /// The upper bound.
    pub ceiling: f64,
}

impl Guide {
    /// How far behind a core's leading point, along the guide's normal, the true contact can be. The contact points
    /// are no farther apart than the larger bound in magnitude.
    pub(super) fn depth(&self, noise: f64) -> f64 {
        self.ceiling.max(-self.along.gap) - self.along.gap + 4.0 * noise
    }
}

impl<A: Core, B: Core> Search<'_, A, B> {
    /// A normal close to the best, which is the best when the cores are well apart.
    pub(super) fn guide(&self, start: Start) -> Guide {
        let between = || unit(self.offset + self.b.middle() - self.a.middle()).unwrap_or_else(Vec3::z);
        let first = if self.best.gap.is_finite() { self.best.normal } else { start.normal.unwrap_or_else(between) };
        let mut guide = self.approach(self.offset, first, start.enough);
        let clearance = CLEARANCE * self.smaller_extent();
        for _ in 0..MAX_ROUNDS {
            let Separation { normal, gap, .. } = guide.along;
            if gap > -clearance {
                break;
            }
            let drawn_apart = self.approach(self.offset + normal * (clearance - gap), normal, f64::INFINITY).along;
            let new_gap = self.gap_along(drawn_apart.normal);
            if new_gap > gap {
                guide.along = Separation { gap: new_gap, ..drawn_apart };
            }
            if new_gap < 0.9 * gap {
                break;
            }
        }
        guide
    }

    /// The size of the smaller core, unless that is a point.
    pub(super) fn smaller_extent(&self) -> f64 {
        let (a, b) = (self.a.extent(), self.b.extent());
        if a.min(b) > 0.0 { a.min(b) } else { a.max(b) }
    }

    /// Runs the iteration with the origin of `b` at `offset`, starting from a unit normal.
    fn approach(&self, offset: Vec3, mut normal: Vec3, enough: f64) -> Guide {
        let (mut simplex, mut stalls) = (Simplex::new(), 0);
        let (mut best, mut ceiling) = ((normal, f64::NEG_INFINITY), f64::INFINITY);
        let mut points = ArrayVec::<[Vec3; 2], MAX_ITERATIONS>::new();
        for number in 0..MAX_ITERATIONS {
            let (a, b) = (self.a.farthest(normal), self.b.farthest(-normal));
            let vertex = Vertex { number, difference: offset + b - a };
            points.push([a, b]);
            let gap = vertex.difference.dot(&normal);
            if gap > best.1 - self.noise {
                best = (normal, gap);
            }
            if gap >= ceiling - self.noise || gap > enough {
                break;
            }
            let (nearest, reduced) = extend(&simplex, vertex);
            let distance = nearest.norm();
            stalls += usize::from(distance >= ceiling);
            ceiling = ceiling.min(distance);
            if stalls > MAX_STALLS || distance <= self.noise {
                break;
            }
            (simplex, normal) = (reduced, nearest / distance);
        }
        Guide { along: Separation { normal: best.0, gap: best.1, carrier: carrier(&simplex, &points) }, ceiling }
    }
}

#[derive(Clone, Copy)]
struct Vertex {
    /// The iteration that found it.
    number: usize,
    difference: Vec3,
}

type Simplex = ArrayVec<Vertex, 3>;
/// A simplex's nearest point to the origin, and the least part of it that holds that point.
type Reduced = (Vec3, Simplex);

fn nearer(first: Reduced, second: Reduced) -> Reduced {
    // When the distances tie, the right part is the one that the other's vertices do not lie in front of.
    let (near, far) = (first.0.norm_squared(), second.0.norm_squared());
    let lead = |of: &Reduced, over: &Reduced| {
        of.1.iter().map(|vertex| (over.0 - vertex.difference).dot(&over.0)).fold(0.0, f64::max)
    };
    let is_tie = (near - far).abs() <= 4.0 * NOISE * near;
    if (is_tie && lead(&second, &first) > lead(&first, &second)) || (!is_tie && far < near) { second } else { first }
}

/// Adds a vertex. The nearest point can only have moved to a part that includes it.
fn extend(simplex: &Simplex, new: Vertex) -> Reduced {
    match simplex[..] {
        [p] => on_segment(new, p),
        [p, q] => on_triangle(new, p, q),
        [p, q, r] if encloses_origin([new, p, q, r].map(|vertex| vertex.difference)) => (Vec3::zeros(), Simplex::new()),
        [p, q, r] => nearer(nearer(on_triangle(new, p, q), on_triangle(new, q, r)), on_triangle(new, r, p)),
        _ => on_vertex(new),
    }
}

fn on_vertex(vertex: Vertex) -> Reduced {
    (vertex.difference, [vertex].into_iter().collect())
}

fn on_segment(p: Vertex, q: Vertex) -> Reduced {
    let side = q.difference - p.difference;
    if p.difference.dot(&side) >= 0.0 {
        on_vertex(p)
    } else if q.difference.dot(&side) <= 0.0 {
        on_vertex(q)
    } else {
        (side.cross(&p.difference).cross(&side) / side.norm_squared(), [p, q].into_iter().collect())
    }
}

fn on_triangle(new: Vertex, p: Vertex, q: Vertex) -> Reduced {
    let [a, b, c] = [new, p, q].map(|vertex| vertex.difference);
    let (ab, ac) = (b - a, c - a);
    let area = ab.cross(&ac);
    let is_sound = area.norm_squared() > DEGENERATE * DEGENERATE * ab.norm_squared() * ac.norm_squared();
    let is_left = |start: Vec3, side: Vec3| start.cross(&side).dot(&area) >= 0.0;
    if is_sound && is_left(a, ab) && is_left(b, c - b) && is_left(c, -ac) {
        (area * (area.dot(&a) / area.norm_squared()), [new, p, q].into())
    } else {
        nearer(on_segment(new, p), on_segment(new, q))
    }
}

fn encloses_origin([apex, p, q, r]: [Vec3; 4]) -> bool {
    let [u, v, w] = [p - apex, q - apex, r - apex];
    let volume = u.dot(&v.cross(&w));
    let weights = [v.cross(&w), w.cross(&u), u.cross(&v)].map(|area| -area.dot(&apex) / volume);
    volume * volume > DEGENERATE * DEGENERATE * u.norm_squared() * v.norm_squared() * w.norm_squared()
        && weights.iter().all(|&weight| weight >= 0.0)
        && weights.iter().sum::<f64>() <= 1.0
}

/// The core that gave more points to the simplex carries the normal. `found` has each iteration's point on each.
fn carrier(simplex: &Simplex, found: &[[Vec3; 2]]) -> Carrier {
    let distinct = |side: usize| {
        let mut points = ArrayVec::<Vec3, 3>::new();
        for point in simplex.iter().map(|vertex| found[vertex.number][side]) {
            if !points.contains(&point) {
                points.push(point);
            }
        }
        points
    };
    match (&distinct(0)[..], &distinct(1)[..]) {
        ([a0, a1], [b0, b1]) => match unit(a1 - a0).zip(unit(b1 - b0)) {
            Some((a, b)) if cross_units(a, b).norm() > CROSSED => Carrier::Edges(a, b),
            _ => Carrier::A,
        },
        (a, b) if a.len() >= b.len() => Carrier::A,
        _ => Carrier::B,
    }
}
