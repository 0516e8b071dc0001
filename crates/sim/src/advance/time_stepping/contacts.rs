//! The region's links, divided among the solver's parts, and the contacts that may close in the next substep.

use std::borrow::Cow;
use std::ops::Range;

use carom_dynamics::constraint::{ContactPoint, FIXED};
use carom_dynamics::impact::{Collision, ImpactLaw};
use carom_dynamics::solver::halves;
use carom_dynamics::{Surface, Wrench};
use carom_geom::{
    Anchor, Contact, Manifold, Piece, Separation, Vec3, fill_manifold, gap_along, separation, separation_from,
};

use super::bodies::{Bodies, Body};
use crate::advance::region::{Region, Status};
use crate::narrow_phase::{
    Found, Near, PointFinder, carried, carry_forces, find_near, over_top, point_of, smooth_seams,
};
use crate::parallel;
use crate::space::{self, Encounter};
use crate::tolerance::Tolerance;
use crate::tuning::{FLUSH_TOPS, SPARE_REACH, SPECULATION};

/// A pair with no points looks this share of its size farther than it must, so that it is known to be clear for a
/// while.
const FARTHER: f64 = 0.1;

/// Two bodies that are near each other. One at least is awake.
pub(super) struct Candidate<'a> {
    pub link: u32,
    /// Indices of [`Bodies`], in the order of their pair.
    pub bodies: [u32; 2],
    /// The index of the second as the first sees it, which in a periodic box may be an image.
    seen: u32,
    pub tolerance: Tolerance,
    pub points: Cow<'a, [ContactPoint]>,
    /// At most the gap now.
    pub clearance: f64,
    /// A direction that may show the pair to be clear, if the search for its best one is costly.
    parting: Option<Vec3>,
    /// Its points are all that there are within this gap.
    pub range: f64,
    /// The place and the features of a point that bears its load alone, on a curved surface other than two spheres.
    pub rolling: Option<Box<(usize, Anchor)>>,
    /// That of every point, once it is known, unless a body's parts have their own materials.
    surface: Option<Surface>,
}

impl Candidate<'_> {
    #[inline]
    pub(super) fn of<'m, T>(&self, items: &'m [T]) -> [&'m T; 2] {
        [&items[self.bodies[0] as usize], &items[self.seen as usize]]
    }

    /// From the second body to the image of it that the first meets.
    #[inline]
    pub(super) fn shift(&self, region: &Region) -> Vec3 {
        if self.seen == self.bodies[1] { Vec3::zeros() } else { region.shift(self.link) }
    }

    #[inline]
    pub(super) fn surface(&self, region: &Region, pieces: [u32; 2]) -> Surface {
        self.surface.unwrap_or_else(|| region.surface(self.link, pieces))
    }

    /// Keeps the surface while the bodies' properties are in the cache.
    #[inline]
    fn remember_surface(&mut self, region: &Region, bodies: &Bodies) {
        if self.surface.is_none() && !self.points.is_empty() {
            let [a, b] = self.of(&bodies.all).map(|body| body.properties);
            let is_even = a.part_materials.is_empty() && b.part_materials.is_empty();
            self.surface = is_even.then(|| region.slice.store.pair_rules.surface(&a.material, &b.material));
        }
    }

    /// What a belt adds to the second body's velocity less the first's, across a normal.
    #[inline]
    pub(super) fn belt(&self, bodies: &Bodies, normal: Vec3) -> Option<Vec3> {
        let side = self.bodies.iter().position(|&body| body as usize >= bodies.awake)?;
        let ground = Some(self.of(&bodies.all)[side]).filter(|it| it.properties.belt().is_some())?;
        Some(ground.properties.belt_across(&ground.motion.frame, normal) * [-1.0, 1.0][side])
    }

    /// Its awake body, if the other is asleep, static or kinematic.
    #[inline]
    pub(super) fn grounded(&self, bodies: &Bodies) -> Option<u32> {
        let [a, b] = self.bodies;
        (a.max(b) as usize >= bodies.dynamic).then_some(a.min(b))
    }

    /// Whether both join the same awake body to fixed ones.
    #[inline]
    pub(super) fn shares_ground(&self, other: &Self, bodies: &Bodies) -> bool {
        self.grounded(bodies).is_some_and(|it| other.grounded(bodies) == Some(it))
    }

    /// The normals of its points, toward the body that comes first in [`Bodies`].
    #[inline]
    pub(super) fn inward_normals(&self) -> impl Iterator<Item = Vec3> + Clone {
        self.points.iter().map(|point| if self.bodies[1] < self.bodies[0] { point.normal } else { -point.normal })
    }

    /// Follows the points through a substep that the bodies have made, which spares the narrow phase while they barely
    /// move. All but a rolling one go to first order.
    #[inline]
    pub(super) fn carry(&mut self, bodies: &Bodies, closing: f64, substep: f64) {
        let (travels @ [a, b], ends) = (self.of(&bodies.travels), self.of(&bodies.all));
        self.range =
            if closing > SPECULATION / 2.0 * self.tolerance.size { f64::NEG_INFINITY } else { self.range - closing };
        let Cow::Owned(points) = &mut self.points else { return };
        let smaller = travels[usize::from(b.radius < a.radius)];
        for point in points.iter_mut() {
            point.gap += (b.velocity_at(point.position) - a.velocity_at(point.position)).dot(&point.normal) * substep;
            point.position += smaller.velocity * substep;
        }
        if let Some((place, anchor)) = self.rolling.as_deref()
            && let Some(point) = points.get_mut(*place)
        {
            let Contact { point_a, point_b, normal, gap, .. } = anchor.at(&ends[0].motion.frame, &ends[1].motion.frame);
            (point.position, point.normal, point.gap) = ((point_a + point_b) / 2.0, normal, gap);
        }
    }

    /// See [`over_top`].
    #[inline]
    fn over_top(
        &self,
        bodies: &Bodies,
        pieces: [&Piece; 2],
        axis: &Separation,
        substep: f64,
        upwards: Vec3,
    ) -> Option<Separation> {
        let [a, b] = self.of(&bodies.travels);
        over_top(pieces, axis, (b.velocity - a.velocity) * substep, upwards, FLUSH_TOPS * self.tolerance.overlap())
    }

    /// Replaces the points, and carries their forces over. `contact` gives the contact of the point at a place.
    #[inline]
    fn keep<'c>(&mut self, new: &mut [ContactPoint], contact: impl Fn(usize) -> &'c Contact, bodies: &Bodies) {
        carry_forces(&self.points, new, self.tolerance.size, |point| point);
        let [a, b] = self.of(&bodies.all);
        let is_curved = |it: &ContactPoint| it.carried == [0.0; 2] && !(a.properties.is_round && b.properties.is_round);
        let is_lowest = |place: usize| {
            let ceiling = new[place].gap + self.tolerance.overlap();
            new.iter().filter(|it| it.gap <= ceiling).count() == 1
        };
        let bears = new.iter().any(|it| is_curved(it) && it.load() > 0.0);
        let place = (0..new.len()).find(|&place| bears && is_curved(&new[place]) && is_lowest(place));
        self.rolling = place.map(|it| Box::new((it, Anchor::new(contact(it), &a.motion.frame, &b.motion.frame))));
        match &mut self.points {
            Cow::Owned(points) => {
                points.clear();
                points.reserve_exact(new.len());
                points.extend_from_slice(new);
            }
            points => *points = Cow::Owned(new.to_vec()),
        }
    }
}

/// One block of the solver: a candidate, and its points that make one manifold.
#[derive(Clone)]
pub(super) struct Block {
    pub candidate: u32,
    pub points: Range<u32>,
    pub restitution: f64,
    /// The approach speed above which it rebounds.
    pub rest_speed: f64,
}

/// The row of a point that rebounds in this kick.
pub(super) struct Rebound {
    pub block: usize,
    pub row: usize,
    /// What its bias would be higher by if it did not.
    pub relief: f64,
}

#[derive(Default)]
pub(super) struct Part<'a> {
    pub candidates: Vec<Candidate<'a>>,
    pub blocks: Vec<Block>,
    pub rebounds: Vec<Rebound>,
    pub collision: Collision<'a>,
    pub law: ImpactLaw,
    search: Search<'a>,
}

#[derive(Default)]
pub(super) struct Contacts<'a> {
    pub parts: Vec<Part<'a>>,
    /// How many of the region's links have been seen.
    known: usize,
    /// Room to sort them in.
    order: Vec<(u64, u32)>,
}

impl<'a> Contacts<'a> {
    pub(super) fn load(&mut self, region: &mut Region<'a>, bodies: &mut Bodies<'a>) {
        self.parts.resize_with(halves::part_count(bodies.awake), Part::default);
        self.parts.iter_mut().for_each(|part| part.candidates.clear());
        // A body's pairs with fixed ones go together, since there may be seams among those.
        let mut order = std::mem::take(&mut self.order);
        order.extend((0..).zip(&region.links).map(|(index, link): (u32, _)| {
            let [a, b] = link.members.map(|member| u64::from(bodies.places[member as usize]));
            (a.min(b) << 32 | a.max(b), index)
        }));
        parallel::sort(&mut order);
        self.add(region, bodies, order.drain(..).map(|it| it.1));
        self.order = order;
    }

    /// Adds the links that the region has gained.
    pub(super) fn catch_up(&mut self, region: &mut Region<'a>, bodies: &mut Bodies<'a>) {
        self.add(region, bodies, self.known as u32..region.links.len() as u32);
    }

    fn add(&mut self, region: &mut Region<'a>, bodies: &mut Bodies<'a>, links: impl Iterator<Item = u32>) {
        for index in links {
            let link = &region.links[index as usize];
            let places = link.members.map(|member| bodies.places[member as usize]);
            let slots = places.map(|place| if (place as usize) < bodies.awake { place } else { FIXED });
            if slots != [FIXED; 2]
                && link.members.iter().all(|&it| region.members[it as usize].status != Status::Removed)
            {
                let (seen, link) = (bodies.image_of(region, places[1], link.image), &mut region.links[index as usize]);
                let (points, unknown) = (std::mem::take(&mut link.points), f64::NEG_INFINITY);
                let part = halves::locate(bodies.awake, self.parts.len(), slots);
                let [a, b] = [places[0], seen].map(|it| &bodies.all[it as usize]);
                let is_plain = a.properties.is_round || b.properties.is_round || slots.contains(&FIXED);
                let offset = space::offset(a.motion.centre, b.motion.centre);
                let parting = || points.first().map(|it| it.normal).or_else(|| offset.try_normalize(0.0));
                let candidate = Candidate {
                    parting: if is_plain { None } else { parting() },
                    link: index,
                    bodies: places,
                    seen,
                    tolerance: link.tolerance,
                    points,
                    clearance: unknown,
                    range: unknown,
                    rolling: None,
                    surface: None,
                };
                self.parts[part].candidates.push(candidate);
            }
        }
        self.known = region.links.len();
    }

    /// Hands the points back to the region: all, or only those that bear a load or touch.
    pub(super) fn unload(&mut self, region: &mut Region<'a>, lasting_only: bool) {
        parallel::chunks(&mut self.parts, 1, |_, part| {
            for it in part[0].candidates.iter_mut().filter(|it| lasting_only && !it.points.is_empty()) {
                it.points.to_mut().retain(|point| point.force != Wrench::default() || point.gap <= it.tolerance.slop);
            }
        });
        for it in self.parts.iter_mut().flat_map(|part| part.candidates.drain(..)).filter(|it| !it.points.is_empty()) {
            region.links[it.link as usize].points = it.points;
        }
    }

    /// Brings the points up to date for the bodies' travels. Returns the sleeping members that have any.
    pub(super) fn update(&mut self, region: &Region, bodies: &Bodies<'a>, substep: f64) -> Vec<u32> {
        let spare = if region.now + substep < region.slice.length { SPARE_REACH } else { 1.0 };
        let touched = parallel::chunks(&mut self.parts, 1, |_, part| {
            let (Part { candidates, search, .. }, mut touched) = (&mut part[0], Vec::new());
            for run in candidates.chunk_by_mut(|a, b| a.shares_ground(b, bodies)) {
                if run.iter_mut().fold(false, |stale, it| is_stale(it, bodies, substep) | stale) {
                    search.renew(run, bodies, [substep, spare], -region.slice.store.gravity);
                    run.iter_mut().for_each(|it| it.remember_surface(region, bodies));
                }
                let others = run.iter().filter(|it| it.grounded(bodies).is_some() && !it.points.is_empty());
                let members = others.map(|it| bodies.all[it.bodies[0].max(it.bodies[1]) as usize].member);
                touched.extend(
                    members.filter(|&member| matches!(region.members[member as usize].status, Status::Asleep { .. })),
                );
            }
            touched
        });
        touched.concat()
    }
}

/// Whether a candidate may lack a point. One that is clear loses its points.
#[inline]
fn is_stale(candidate: &mut Candidate, bodies: &Bodies, substep: f64) -> bool {
    let [a, b] = candidate.of(&bodies.travels);
    let needed = a.reach(b, substep, candidate.tolerance.size / 4.0) + SPECULATION / 2.0 * candidate.tolerance.size;
    if candidate.range >= needed {
        return false;
    }
    if candidate.clearance < needed {
        candidate.clearance = candidate.clearance.max(a.gap(b));
    }
    if candidate.clearance >= needed {
        (candidate.points, candidate.range) = (Cow::default(), f64::NEG_INFINITY);
    }
    candidate.clearance < needed
}

/// Room for the narrow phase.
#[derive(Default)]
struct Search<'a> {
    near: Vec<Near<'a>>,
    contacts: Manifold,
    finder: PointFinder,
    found: Vec<Found>,
    points: Vec<ContactPoint>,
}

impl<'a> Search<'a> {
    /// Finds the points of one candidate, or of all those that join one body to fixed ones.
    fn renew(&mut self, run: &mut [Candidate], bodies: &Bodies<'a>, [substep, spare]: [f64; 2], upwards: Vec3) {
        for it in run.iter_mut() {
            let [a, b] = it.of(&bodies.travels);
            it.range = spare * a.reach(b, substep, it.tolerance.size / 4.0) + SPECULATION * it.tolerance.size;
        }
        // Most pairs are two convex bodies, which have no pieces to choose among and no seams.
        if let [it] = run
            && let [Body { piece: Some(a), .. }, Body { piece: Some(b), .. }] = it.of(&bodies.all)
        {
            if let Some(parting) = it.parting.filter(|_| it.points.is_empty()) {
                it.clearance = gap_along(a, b, parting);
                if it.clearance > it.range {
                    return;
                }
            }
            let axis = match it.parting {
                Some(parting) => separation_from(a, b, parting, it.range + FARTHER * it.tolerance.size),
                None => separation(a, b),
            };
            (it.clearance, it.parting) = (axis.gap, it.parting.and(Some(axis.normal)));
            let axis = it.over_top(bodies, [a, b], &axis, substep, upwards).unwrap_or(axis);
            fill_manifold(a, b, &axis, it.range, &mut self.contacts);
            self.points.clear();
            let carried = carried([a, b], it.of(&bodies.all).map(|body| body.properties), &axis);
            self.points.extend(self.contacts.iter().map(|contact| point_of([0; 2], contact, carried)));
            return it.keep(&mut self.points, |place| &self.contacts[place], bodies);
        }
        self.find_couples(run, bodies);
        for near in &mut self.near {
            let top = run[near.pair as usize].over_top(bodies, near.pieces.each_ref(), &near.axis, substep, upwards);
            near.axis = top.unwrap_or(near.axis);
        }
        for (number, it) in (0..).zip(run) {
            let first = self.near.partition_point(|near| near.pair < number);
            let near = &self.near[first..][..self.near[first..].partition_point(|near| near.pair == number)];
            self.found.clear();
            self.finder.find(near, it.of(&bodies.all).map(|body| body.properties), &it.tolerance, &mut self.found);
            self.found.retain(|found| !found.point.is_idle);
            self.points.clear();
            self.points.extend(self.found.iter().map(|found| found.point));
            it.keep(&mut self.points, |place| &self.found[place].contact, bodies);
        }
    }

    fn find_couples(&mut self, run: &mut [Candidate], bodies: &Bodies<'a>) {
        self.near.clear();
        for (number, it) in (0..).zip(run.iter_mut()).filter(|it| it.1.clearance <= it.1.range) {
            let [a, b] = it.of(&bodies.all);
            let farther = if it.points.is_empty() { FARTHER * it.tolerance.size } else { 0.0 };
            let encounter = Encounter { properties: [a.properties, b.properties], motions: [&a.motion, &b.motion] };
            it.clearance = find_near(&encounter, number, [it.range, it.range + farther], &mut self.near);
        }
        if let Some(body) = run[0].grounded(bodies).filter(|_| self.near.len() > 1) {
            let side = |near: &Near| usize::from(run[near.pair as usize].bodies[1] == body);
            let mut contacts: Vec<_> = self.near.iter().enumerate().map(|(index, near)| (index, side(near))).collect();
            smooth_seams(&mut self.near, &mut contacts, run[0].tolerance.slop);
        }
    }
}
