//! Where a wall's rim is locally nearest to a convex piece, feature by feature.

use arrayvec::ArrayVec;

use super::ring::{Ring, Station};
use super::touches::{Touches, plain};
use super::two_rims::TwoRims;
use super::wall::{Rim, Wall};
use crate::circle::all_minima;
use crate::contact::{Feature, Kind, Label, pair_id};
use crate::nearest::Near;
use crate::piece::{Cone, Cylinder, Form};
use crate::separation::line_normals;
use crate::support::Core;
use crate::tolerance::SAME_NORMAL;
use crate::vector::{across, unit};
use crate::{Contact, Vec3};

/// A feature that lies along the wall, or nearly, touches the rim while it leans towards the wall by at most this sine.
const LEANING: f64 = 0.1;
/// The piece may stand out through a contact's plane by this share of its thickness. The raised edges of a face that
/// lies on the rim then count.
const STANDING_OUT: f64 = 0.05;
/// Edges at a smaller sine are parallel, and their normal is the line between them.
const CROSSED: f64 = 1e-7;
/// An edge that is under the rim passes through the wall if its ends are this many times the depth away.
const CLEAR_OF_ENDS: f64 = 3.0;

/// A feature of the piece, as seen from a point of the rim.
struct Facing {
    /// Towards the piece.
    normal: Vec3,
    gap: f64,
    feature: Feature,
    label: Label,
}

/// What a negative gap is known to mean, where the rim's own point need not be inside the piece.
#[derive(Clone, Copy, PartialEq)]
enum Piercing {
    No,
    /// The rim passes through it, but there is a shorter way out.
    Partly,
    Yes,
}

impl Touches<'_> {
    pub(super) fn add_rim(&mut self, rim: &Rim) {
        let (piece, offset) = (self.piece, self.offset);
        piece.corners(|corner, index| self.corner_on_rim(rim, offset + corner, index));
        piece.faces(|normal, height, index| self.face_on_rim(rim, normal, height, index));
        piece.edges(|ends, index| self.edge_on_rim(rim, ends.map(|end| offset + end), index));
        piece.rims().for_each(|(cone, end)| self.rim_on_rim(rim, &cone, end));
        if let Some(side) = piece.as_cone().filter(|cone| cone.half_length > 0.0).map(|cone| Wall::side_of(&cone)) {
            self.surface_on_rim(rim, |point| {
                let level = side.level(point);
                let feature = side.feature(&level, false);
                Facing { normal: -level.outward, gap: level.height, feature, label: Label::edge(0) }
            });
        } else if let Form::Ellipsoid(ellipsoid) = &piece.form {
            self.surface_on_rim(rim, |point| {
                let it = ellipsoid.nearest(point);
                Facing { normal: -it.normal, gap: it.distance, feature: it.feature, label: it.label }
            });
        }
    }

    pub(super) fn is_near_rim(&self, rim: &Rim, point: Vec3, radius: f64) -> bool {
        (point - self.wall.on_rim(rim, point)).norm() - radius <= self.margin.max(0.0) + self.slack
    }

    fn corner_on_rim(&mut self, rim: &Rim, core: Vec3, index: u32) {
        let (wall, rounding) = (self.wall, self.piece.rounding());
        let distance = |spoke: Vec3| (core - rim.at(spoke)).norm();
        if self.is_near_rim(rim, core, rounding) {
            let nearest = [wall.frame.spoke_towards(core).0];
            Ring { frame: &wall.frame, radius: rim.radius.min(rounding) }.stations(&nearest, distance, |it| {
                let normal = (core - rim.at(it.spoke)).try_normalize(self.slack).unwrap_or(rim.onward(it.spoke));
                let (gap, feature) = (distance(it.spoke) - rounding, Feature::point(normal * -rounding));
                self.offer(rim, it, Facing { normal, gap, feature, label: Label::vertex(index) }, Piercing::No);
            });
        }
    }

    fn face_on_rim(&mut self, rim: &Rim, outward: Vec3, height: f64, index: u32) {
        let (wall, offset) = (self.wall, self.offset);
        let gap = |spoke: Vec3| (rim.at(spoke) - offset).dot(&outward) - height;
        let ((deepest, tilt), middle) = (wall.frame.spoke_towards(-outward), gap(Vec3::zeros()));
        if gap(deepest) > self.margin + self.slack {
            return;
        }
        let mut piercing = Piercing::No;
        if self.thickness == 0.0 && gap(deepest) < -self.slack && middle >= 0.0 {
            let cos = middle / (tilt * rim.radius);
            let aside = rim.axis.cross(&deepest) * (1.0 - cos * cos).max(0.0).sqrt();
            let pierces = |side: f64| usize::from(self.depth_at(rim.at(deepest * cos + aside * side)) >= -self.slack);
            piercing = [Piercing::No, Piercing::Partly, Piercing::Yes][pierces(1.0) + pierces(-1.0)];
        }
        Ring { frame: &wall.frame, radius: rim.radius }.stations(&[deepest], gap, |it| {
            let (feature, label) = (Feature::plane(outward), Label::face(index));
            if it.rolls || tilt < LEANING {
                self.offer(rim, it, Facing { normal: -outward, gap: gap(it.spoke), feature, label }, piercing);
            }
        });
    }

    fn edge_on_rim(&mut self, rim: &Rim, [start, end]: [Vec3; 2], index: u32) {
        let (middle, rounding) = (start.lerp(&end, 0.5), self.piece.rounding());
        let [from, to] = [start, end].map(|point| (point - rim.hub).dot(&rim.axis));
        let (above, below) = (from.min(to), -from.max(to) - self.slight_depth(rim));
        let is_aside = above.max(below) - rounding > self.margin.max(0.0) + self.slack;
        if is_aside || !self.is_near_rim(rim, middle, (end - middle).norm() + rounding) {
            return;
        }
        let (direction, half_length) = ((end - start).normalize(), (end - middle).norm());
        for (index_on_rim, spoke) in (0..).zip(self.spokes_nearest_line(rim, middle, direction)) {
            let (point, between) = (rim.at(spoke), across(middle - rim.at(spoke), direction));
            let room = half_length - (point - middle).dot(&direction).abs();
            if room < -self.slack {
                continue;
            }
            let normal = unit(between).filter(|_| rounding > 0.0);
            let normal = normal.unwrap_or_else(|| self.normal_across(rim, spoke, direction, between));
            let (gap, feature) = (between.dot(&normal) - rounding, Feature::line(direction, normal * -rounding));
            let is_slight = || -gap * CLEAR_OF_ENDS <= room && self.is_slight(point, normal, gap, rim);
            let piercing = match gap < -self.slack {
                // A sheet may lean over the rim, so its edge must be seen to pass through the wall.
                true if self.thickness == 0.0 => self.piercing([start, end], -gap),
                // The edge of a lid is behind the rim too, but no part of the lid is through the wall.
                true if self.is_edge_through([start, end]) => Piercing::Partly,
                _ => Piercing::No,
            };
            let piercing = if piercing == Piercing::Partly && is_slight() { Piercing::Yes } else { piercing };
            let station = Station { spoke, index: index_on_rim, rolls: true };
            self.offer(rim, station, Facing { normal, gap, feature, label: Label::edge(index) }, piercing);
        }
    }

    /// Where the rim is locally nearest to a line.
    fn spokes_nearest_line(&self, rim: &Rim, point: Vec3, direction: Vec3) -> ArrayVec<Vec3, 2> {
        let frame = self.wall.frame;
        let found = line_normals(&Cylinder { frame, radius: rim.radius, half_length: 0.0 }, point - rim.hub, direction);
        let mut spokes: ArrayVec<Vec3, 2> = found.iter().map(|(_, tangent)| tangent.cross(&frame.axis(2))).collect();
        spokes.extend(spokes.is_empty().then(|| frame.spoke_towards(point).0));
        spokes
    }

    /// Whether a sharp edge that leads the piece is so little under the rim that both count as straight.
    fn is_slight(&self, point: Vec3, normal: Vec3, gap: f64, rim: &Rim) -> bool {
        -gap <= self.slight_depth(rim) && self.gap_along(point, normal) >= 1.1 * gap - self.slack
    }

    fn slight_depth(&self, rim: &Rim) -> f64 {
        let most = if self.thickness > 0.0 { self.shallow() } else { STANDING_OUT * self.radius };
        most.min(LEANING * rim.radius)
    }

    /// If an edge passes through the wall, how far from the rims that is.
    fn edge_crossing(&self, [start, end]: [Vec3; 2]) -> Option<f64> {
        self.wall.crossing(start, end).or_else(|| self.wall.crossing(end, start))
    }

    /// Whether an edge crosses the wall, or lies along it on the far side from the rest of the piece.
    fn is_edge_through(&self, [start, end]: [Vec3; 2]) -> bool {
        let [from, to] = [start, end].map(|point| point.dot(&self.wall.frame.axis(2)));
        let halfway_up = (from * to < 0.0).then(|| start.lerp(&end, from / (from - to)));
        self.edge_crossing([start, end]).is_some()
            || [start, end].into_iter().chain(halfway_up).any(|point| self.is_through(point))
    }

    /// Of an edge that passes `depth` under the rim.
    fn piercing(&self, [start, end]: [Vec3; 2], depth: f64) -> Piercing {
        let heights = [start, end].map(|point| self.wall.level(point).height);
        match self.edge_crossing([start, end]) {
            None => Piercing::No,
            Some(from_rim) if heights.iter().all(|it| it.abs() >= depth) && from_rim * LEANING <= depth => {
                Piercing::Yes
            }
            Some(_) => Piercing::Partly,
        }
    }

    fn rim_on_rim(&mut self, rim: &Rim, cone: &Cone, end: usize) {
        let (wall, offset, mut count) = (self.wall, self.offset, 0);
        if !self.is_near_rim(rim, offset + cone.hub(end), cone.radii[end]) {
            return;
        }
        let on_piece = |spoke: Vec3| offset + cone.on_rim(end, spoke);
        let between = |spoke: Vec3| on_piece(spoke) - wall.on_rim(rim, on_piece(spoke));
        let both = TwoRims { rim, hub: offset + cone.hub(end) - rim.hub, axis: cone.axis(), radius: cone.radii[end] };
        all_minima(
            cone.axis(),
            cone.frame.axis(0),
            |from, to| both.may_turn_twice(from, to),
            |spoke, tangent| between(spoke).dot(&tangent),
            |own| {
                let spoke = wall.frame.spoke_towards(on_piece(own)).0;
                let normal = self.normal_across(rim, spoke, cone.axis().cross(&own), between(own));
                let (gap, feature, label) =
                    (between(own).dot(&normal), cone.rim_feature(end, own), Label::edge(1 + end as u32));
                let is_through = gap < 0.0
                    && self.is_slight(rim.at(spoke), normal, gap, rim)
                    && self.is_rim_through(cone, end, own, -gap);
                let piercing = if is_through { Piercing::Yes } else { Piercing::No };
                self.offer(
                    rim,
                    Station { spoke, index: count, rolls: true },
                    Facing { normal, gap, feature, label },
                    piercing,
                );
                count += 1;
            },
        );
    }

    /// Whether the piece's rim, which is `depth` under the wall's at this spoke, passes through the wall. One that only
    /// runs along the wall does not, and nor does that of a lid, which gets free sooner by lifting.
    fn is_rim_through(&self, cone: &Cone, end: usize, spoke: Vec3, depth: f64) -> bool {
        let (wall, hub, cap) = (self.wall, self.offset + cone.hub(end), cone.cap(end));
        let at = |step: Vec3| self.offset + cone.on_rim(end, (spoke + step).normalize());
        let (step, point) = (cone.axis().cross(&spoke) * (depth / LEANING / cone.radii[end]), at(Vec3::zeros()));
        let crosses = (wall.level(at(step)).height > 0.0) != (wall.level(at(-step)).height > 0.0);
        // Rims that meet at a fine angle cross only far away.
        let stands_out = || {
            wall.level(point).height.abs() >= LEANING * depth
                && (hub - wall.farthest(-cap)).dot(&cap) > depth
                && (self.is_through(point) || wall.crossing(point, hub).is_some())
        };
        crosses || stands_out()
    }

    /// `facing` takes a point that is measured from the piece's origin.
    fn surface_on_rim(&mut self, rim: &Rim, facing: impl Fn(Vec3) -> Facing) {
        let (wall, offset) = (self.wall, self.offset);
        let facing = |spoke: Vec3| facing(rim.at(spoke) - offset);
        let measure = |spoke: Vec3| {
            let Facing { gap, normal, .. } = facing(spoke);
            (gap, -normal)
        };
        Ring { frame: &wall.frame, radius: rim.radius }
            .search(offset, measure, |it| self.offer(rim, it, facing(it.spoke), Piercing::No));
    }

    /// The normal across the rim and a sharp edge, on the side where the piece is.
    fn normal_across(&self, rim: &Rim, spoke: Vec3, edge: Vec3, between: Vec3) -> Vec3 {
        let cross = rim.axis.cross(&spoke).cross(&edge);
        // Each loses its direction to rounding as it shrinks.
        let is_sharper = cross.norm() > CROSSED.max(between.norm() / rim.radius);
        let normal = unit(if is_sharper { cross } else { between }).unwrap_or(rim.onward(spoke));
        let (lean, gap) = (normal.dot(&rim.onward(spoke)), |normal| self.gap_along(rim.at(spoke), normal));
        let is_forward = if lean.abs() > LEANING { lean > 0.0 } else { gap(normal) >= gap(-normal) };
        if is_forward { normal } else { -normal }
    }

    /// Between a point and the piece, along a unit normal that points at the piece.
    fn gap_along(&self, point: Vec3, normal: Vec3) -> f64 {
        (self.offset + self.piece.support_offset(-normal) - point).dot(&normal) - self.piece.rounding()
    }

    /// Keeps a contact if its point is on the piece, and its normal leads out of both.
    fn offer(
        &mut self,
        rim: &Rim,
        station: Station,
        Facing { normal, gap, feature, label }: Facing,
        piercing: Piercing,
    ) {
        if gap > self.margin + self.noise {
            return;
        }
        let (point, is_tip) = (rim.at(station.spoke), matches!(feature.kind, Kind::Point | Kind::Ellipsoid));
        let own = if station.rolls { Feature::rim(rim.axis, point - rim.hub) } else { Feature::point(Vec3::zeros()) };
        let contact = Contact {
            point_a: point,
            point_b: point + normal * gap,
            normal,
            gap,
            id: pair_id(Label::edge(16 * rim.end + station.index), label),
            features: [own, feature],
            b_carries: feature.kind == Kind::Plane || !station.rolls,
        };
        let (leaning, standing_out) =
            if is_tip { (SAME_NORMAL, 0.0) } else { (LEANING, STANDING_OUT * self.thickness) };
        let is_touch = normal.dot(&rim.onward(station.spoke)) >= -leaning
            && gap - self.gap_along(point, normal) <= standing_out + self.slack
            && self.depth_at(contact.point_b).abs() <= self.slack;
        let is_deep_enough =
            || self.depth_at(point) >= -gap * if -gap <= self.shallow() { 0.5 } else { 1.0 } - self.slack;
        if is_touch && (gap >= -self.slack || piercing == Piercing::Yes || is_deep_enough()) {
            return self.add_unless_known(contact);
        }
        let is_through = piercing != Piercing::No && feature.kind != Kind::Rim && gap < -self.slack;
        if is_through {
            return self.note_long_way(contact);
        }
        match (gap <= self.slack).then(|| self.depth_at(point)) {
            Some(depth) if depth > self.slack => self.note_long_way(contact),
            // The rim only touches the piece, however far it is behind this feature.
            Some(depth) if depth >= -self.slack => self.note_long_way(plain(point, normal, gap.max(-self.slack))),
            _ => {}
        }
    }
}
