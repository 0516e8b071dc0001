//! The contacts of a wall and another piece. Each is a local minimum of their distance, with a normal of its own: on
//! the inside, on the outside or on a rim.

use arrayvec::ArrayVec;
use smallvec::SmallVec;

use super::inside::{Tip, tips};
use super::two_walls;
use super::wall::Wall;
use crate::circle::minima;
use crate::contact::{Feature, Kind, Label, pair_id};
use crate::manifold::{BEARING, FLUSH};
use crate::piece::Form;
use crate::support::Core;
use crate::tolerance::NOISE;
use crate::vector::{perpendicular, taxicab};
use crate::{Contact, Piece, Vec3, manifold, separation};

/// An overlap of up to this share of a piece's thickness is no passage through the wall.
const SHALLOW: f64 = 0.25;
/// What lies on a cap sinks into it by less than this share of that.
const SUNK: f64 = 0.04;

pub(crate) type Contacts = SmallVec<[Contact; 8]>;

/// Every contact within `margin`, for two pieces of which one is a wall.
pub(crate) fn contacts(a: &Piece, b: &Piece, margin: f64) -> Contacts {
    find(a, b, margin, false)
}

/// The contact with the least gap.
pub(crate) fn nearest(a: &Piece, b: &Piece) -> Contact {
    let found = find(a, b, f64::INFINITY, true);
    *found.iter().min_by(|a, b| a.gap.total_cmp(&b.gap)).expect("the search falls back on a contact")
}

/// As many of the contacts as fit: the deepest, then those that bear load with it and are far apart, then the lowest.
pub(crate) fn fill_manifold<const N: usize>(a: &Piece, b: &Piece, margin: f64, chosen: &mut ArrayVec<Contact, N>) {
    let mut rest = contacts(a, b, margin);
    if rest.len() <= chosen.capacity() {
        return chosen.extend(rest);
    }
    while !chosen.is_full() {
        let merit = |it: &Contact| {
            let spacing = chosen.iter().map(|other| (other.point_a - it.point_a).norm()).fold(f64::MAX, f64::min);
            let bears = chosen.first().is_some_and(|deepest| it.gap - deepest.gap <= BEARING * spacing);
            (bears, if bears { spacing } else { -it.gap })
        };
        let merits = rest.iter().map(merit).enumerate();
        let best = merits.max_by(|(_, a), (_, b)| a.0.cmp(&b.0).then(a.1.total_cmp(&b.1))).map_or(0, |it| it.0);
        chosen.push(rest.swap_remove(best));
    }
}

fn find(a: &Piece, b: &Piece, margin: f64, only_nearest: bool) -> Contacts {
    let Form::Wall(wall) = &a.form else {
        return find(b, a, margin, only_nearest).iter().map(Contact::flipped).collect();
    };
    let mut found = match &b.form {
        Form::Wall(other) => Contacts::from_slice(&[two_walls::nearest(wall, other)]),
        Form::HalfSpace(floor) => {
            let point = wall.farthest(-floor.normal);
            let gap = (wall.origin() - floor.point + point).dot(&floor.normal);
            Contacts::from_slice(&[plain(point, -floor.normal, gap)])
        }
        _ => Touches::new(wall, b, margin, only_nearest).find(margin),
    };
    if matches!(b.form, Form::Wall(_) | Form::HalfSpace(_)) {
        found.retain(|it| it.gap <= margin);
    }
    for it in &mut found {
        (it.point_a, it.point_b, it.gap) = (wall.origin() + it.point_a, wall.origin() + it.point_b, it.gap.min(margin));
    }
    found
}

/// A contact that is followed as a point on a plane.
pub(super) fn plain(point: Vec3, normal: Vec3, gap: f64) -> Contact {
    let features = [Feature::plane(normal), Feature::point(Vec3::zeros())];
    Contact { point_a: point, point_b: point + normal * gap, normal, gap, id: 0, features, b_carries: false }
}

/// Gathers the contacts with a convex piece. All points are measured from the wall's origin.
pub(super) struct Touches<'a> {
    pub wall: &'a Wall,
    pub piece: &'a Piece<'a>,
    /// The piece's origin, and a ball that holds it.
    pub offset: Vec3,
    middle: Vec3,
    pub radius: f64,
    pub thickness: f64,
    pub margin: f64,
    /// The rounding error of a gap, and how far from a feature a point may be and still be on it.
    pub noise: f64,
    pub slack: f64,
    /// The margin shrinks to the least gap so far.
    only_nearest: bool,
    found: Contacts,
    /// The best of the ways out of an overlap that are longer than they need be.
    long_way: Option<Contact>,
}

impl<'a> Touches<'a> {
    fn new(wall: &'a Wall, piece: &'a Piece, margin: f64, only_nearest: bool) -> Self {
        let (offset, (middle, radius)) = (piece.origin() - wall.origin(), piece.bounding_ball());
        let noise = 4.0 * NOISE * (wall.extent() + radius + taxicab(offset));
        let (slack, thickness) = (FLUSH * radius + noise + NOISE * taxicab(wall.origin()), piece.thickness());
        let (middle, found) = (offset + middle, Contacts::new());
        Self {
            wall,
            piece,
            offset,
            middle,
            radius,
            thickness,
            // Whatever counts as a touch must be found, or a long way out would stand in for it.
            margin: margin.max(4.0 * slack),
            noise,
            slack,
            only_nearest,
            found,
            long_way: None,
        }
    }

    fn find(mut self, margin: f64) -> Contacts {
        let (wall, range) = (self.wall, self.margin.max(0.0) + self.radius + self.slack);
        let height = wall.level(self.middle).height;
        if height.abs() <= range {
            let is_ball = matches!(self.piece.form, Form::Ball(_));
            if !is_ball || height < 0.0 {
                tips(wall, self.piece, self.margin.max(0.0), |tip| self.add_tip(tip));
            }
            let is_through = self.thickness == 0.0 && self.found.iter().any(|it| it.gap < 0.0);
            if if is_ball { height >= 0.0 } else { is_through || !wall.surrounds(self.middle) } {
                self.add_outside();
            }
        }
        for rim in wall.rims().filter(|rim| rim.radius > 0.0) {
            if self.is_near_rim(&rim, self.middle, self.radius) {
                self.add_rim(&rim);
            }
        }
        self.add_last_resort();
        self.found.retain(|it| it.gap <= margin + self.noise);
        self.found
    }

    /// The depth of an overlap that needs no further proof.
    pub(super) fn shallow(&self) -> f64 {
        SHALLOW * self.thickness + self.slack
    }

    /// How deep a point is in the piece.
    pub(super) fn depth_at(&self, point: Vec3) -> f64 {
        -self.piece.gap_to(self.wall.origin() + point)
    }

    fn add(&mut self, contact: Contact) {
        if contact.gap <= self.margin + self.noise {
            self.margin = if self.only_nearest { self.margin.min(contact.gap.max(0.0)) } else { self.margin };
            self.found.push(contact);
        }
    }

    pub(super) fn add_unless_known(&mut self, contact: Contact) {
        let is_twin = |it: &Contact| {
            (it.point_a - contact.point_a).amax() <= 16.0 * self.slack
                && (it.gap - contact.gap).abs() <= self.noise
                && (it.normal - contact.normal).amax() <= BEARING
        };
        if !self.found.iter().any(is_twin) {
            self.add(contact);
        }
    }

    /// Whether a point leads the piece towards the wall from the normal's side, and may have come through. It may
    /// instead belong to a piece that is on the other side, or that reaches round a rim.
    fn is_genuine(&mut self, contact: &Contact) -> bool {
        let Contact { point_b, normal, gap, .. } = *contact;
        let leads = (self.middle - point_b).dot(&normal) >= -self.slack;
        // The end of a rod that passes a globe leads towards the inside too, but its middle is outside.
        let is_on_its_side = || {
            let is_from_inside = normal.dot(&self.wall.level(contact.point_a).outward) < 0.0;
            self.wall.rim_distance(self.middle) > self.radius
                && (self.wall.level(self.middle).height < 0.0) == is_from_inside
        };
        let is_plain = || -gap <= self.shallow() && (is_on_its_side() || self.depth_at(contact.point_a) >= -0.5 * gap);
        if -gap <= self.slack || matches!(self.piece.form, Form::Ball(_)) || is_plain() {
            return leads;
        }
        let mut crossing = self.wall.crossing(point_b, self.middle);
        if self.thickness == 0.0 {
            let (x, y) = (perpendicular(normal), normal.cross(&perpendicular(normal)));
            let ends = [normal, x, y, -x, -y].map(|direction| self.offset + self.piece.support_offset(direction));
            crossing = ends.iter().filter_map(|&end| self.wall.crossing(point_b, end)).chain(crossing).reduce(f64::max);
        }
        // What crosses close to a bare rim gets free sooner over that.
        let is_shortest = leads && crossing.is_some_and(|from_rim| from_rim >= -gap || self.is_held_in(point_b));
        if crossing.is_some() && !is_shortest {
            self.note_long_way(*contact);
        }
        is_shortest
    }

    /// Whether the piece is inside, and a cap closes the end at this point.
    fn is_held_in(&self, point: Vec3) -> bool {
        self.wall.is_capped_at(point) && self.wall.surrounds(self.middle)
    }

    pub(super) fn note_long_way(&mut self, contact: Contact) {
        // A rim that only grazes the piece must not stand for an overlap beside it.
        let merit = |it: &Contact| (it.gap < -self.slack, it.gap);
        self.long_way = self.long_way.filter(|it| merit(it) >= merit(&contact)).or(Some(contact));
    }

    /// Whether the wall passes between a point of the piece and its middle, which proves an overlap.
    pub(super) fn is_through(&self, point: Vec3) -> bool {
        self.wall.crossing(point, self.middle).is_some()
    }

    /// Takes a contact that is not on the wall itself as a long way out, if the piece crosses the wall to reach it.
    fn note_if_through(&mut self, contact: Contact) {
        if contact.gap < -self.slack && self.is_through(contact.point_b) {
            self.note_long_way(contact);
        }
    }

    fn add_tip(&mut self, Tip { at, level, feature, label, foot }: Tip) {
        let (normal, gap) = (-level.outward, -level.height);
        // A tip that has sunk a little into a cap must not pass under the wall.
        let is_on_cap = || self.is_held_in(at) && self.wall.rim_distance(at - normal * gap) <= SUNK * self.shallow();
        if gap > self.margin + self.noise {
            return;
        } else if !(level.is_over || is_on_cap()) {
            return self.note_if_through(plain(at - normal * gap, normal, gap));
        }
        let own = if foot.is_some() { Feature::plane(normal) } else { self.wall.feature(&level, true) };
        let id = pair_id(Label::face(foot.map_or(0, |foot| 1 + foot)), label);
        let contact = Contact {
            point_a: at - normal * gap,
            point_b: at,
            normal,
            gap,
            id,
            features: [own, feature],
            b_carries: false,
        };
        if self.is_genuine(&contact) {
            self.add(contact);
        }
    }

    /// From outside, the wall is its solid, but for the caps and the rims.
    fn add_outside(&mut self) {
        let (wall, solid) = (self.wall, self.wall.solid(self.wall.origin()));
        let along = separation(&solid, self.piece);
        let margin = if self.only_nearest { self.margin.min(along.gap.max(0.0)) } else { self.margin };
        let mut outer = manifold(&solid, self.piece, &along, margin + self.slack);
        outer.retain(|it| {
            (it.point_a, it.point_b) = (it.point_a - wall.origin(), it.point_b - wall.origin());
            let is_side = !matches!(it.features[0].kind, Kind::Plane | Kind::Rim);
            if !is_side {
                self.note_if_through(*it);
            }
            is_side && (wall.cone().is_some() || wall.level(it.point_a).is_over) && self.is_genuine(it)
        });
        // A piece that is through the wall leaves by the shorter way.
        let least = |contacts: &[Contact]| contacts.iter().fold(f64::INFINITY, |least, it| least.min(it.gap));
        let (from_inside, from_outside) = (least(&self.found), least(&outer));
        if from_inside.max(from_outside) <= self.slack {
            if from_outside < from_inside {
                return;
            }
            self.found.clear();
        }
        outer.into_iter().for_each(|it| self.add(Contact { gap: it.gap.min(self.margin), ..it }));
    }

    /// In a deep overlap the features may give no way out. The wall's nearest point to the middle then shows it.
    fn add_last_resort(&mut self) {
        if self.found.iter().any(|it| it.gap <= 2.0 * self.slack) {
            return;
        } else if let Some(contact) = self.long_way {
            return self.add(contact);
        }
        let least = self.found.iter().fold(f64::INFINITY, |least, it| least.min(it.gap));
        let (wall, (distance, normal)) = (self.wall, self.wall.distance(self.middle));
        let wanted = if self.only_nearest { least } else { 0.0 } - self.slack;
        if distance - self.radius >= wanted && wanted.is_finite() {
            return;
        }
        let from = |point: Vec3| {
            let apart = separation(&Piece::point(wall.origin() + point), self.piece);
            plain(point, apart.normal, apart.gap)
        };
        let mut best = from(self.middle - normal * distance);
        let mut consider = |point: Vec3| best = Some(from(point)).filter(|it| it.gap < best.gap).unwrap_or(best);
        wall.rims().filter(|rim| rim.radius == 0.0).for_each(|apex| consider(apex.hub));
        // A rim may run deep through a cylinder or a cone and be lowest over none of its features.
        for rim in
            wall.rims().filter(|rim| self.piece.as_cone().is_some() && self.is_near_rim(rim, self.middle, self.radius))
        {
            let first = wall.frame.spoke_towards(self.middle).0;
            minima(
                rim.axis,
                first,
                |spoke, tangent| -from(rim.at(spoke)).normal.dot(&tangent),
                |spoke| consider(rim.at(spoke)),
            );
        }
        if (best.gap < wanted && best.gap <= self.margin) || (self.only_nearest && self.found.is_empty()) {
            self.found.push(best);
        }
    }
}
