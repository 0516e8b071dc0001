//! Where two unbounded features are nearest: planes, rims, lines and points, the last two with a rounding radius.
//! Cones and ellipsoids are left to [`curved`].

use super::curved;
use crate::contact::{Feature, Kind};
use crate::oval::Oval;
use crate::tolerance::LEVEL;
use crate::vector::{across, sign, unit};
use crate::{Frame, Vec3};

/// Two lines or two rims cross if the sine between them exceeds this. Their crossing then races along them, but a point
/// that is fixed on one would leave the other at once, again and again.
pub(super) const CROSSED: f64 = 1e-4;
/// Any other two features cross at this sine, at which the crossing slides twenty times as fast as the pieces move.
const CLEARLY_CROSSED: f64 = 0.05;
/// A rim whose distance from a line curves less than this has no steady nearest point.
const SLACK_RIM: f64 = 0.25 * CLEARLY_CROSSED * CLEARLY_CROSSED;
/// A point of a rim is its deepest if the cosine between their spokes exceeds this.
const DEEPEST: f64 = 0.9999;
/// The most Newton steps around a rim. Each squares the error, which starts at the size of the motion.
const RIM_STEPS: usize = 10;
/// After a Newton step of this many radians, the error is rounding.
pub(super) const CONVERGED: f64 = 1e-9;
/// The longest of those steps, in radians, which keeps a degenerate contact near where it was.
const MAX_TURN: f64 = 0.25;

/// A feature and where it is.
#[derive(Clone, Copy, Debug)]
pub(super) struct Hold {
    /// The point itself, a point of the line or the plane, the centre of the rim or the ellipsoid, or where the
    /// normal met the cone's axis.
    pub centre: Vec3,
    /// As in [`Feature`].
    pub direction: Vec3,
    /// The normal as it was, out of this feature.
    pub outward: Vec3,
    /// The direction of the arm to the contact as it was, for a rim, a cone or an ellipsoid.
    pub spoke: Vec3,
    /// The length of that arm: the radius of the rounding or of the rim.
    pub radius: f64,
}

impl Hold {
    #[inline]
    pub(super) fn new(feature: Feature, point: Vec3, normal: Vec3) -> Self {
        let radius = feature.arm.norm();
        let spoke = if feature.kind > Kind::Line && radius > 0.0 { feature.arm / radius } else { normal };
        Self { centre: point - feature.arm, direction: feature.direction, outward: normal, spoke, radius }
    }

    /// The feature at a point of its surface, where it has this outward normal.
    #[inline(always)]
    pub(super) fn feature(&self, kind: Kind, point: Vec3, outward: Vec3) -> Feature {
        match kind {
            Kind::Point => Feature::point(outward * self.radius),
            Kind::Line | Kind::Plane => Feature { kind, direction: self.direction, arm: outward * self.radius },
            Kind::Rim => Feature::rim(self.direction, point - self.centre),
            Kind::Bowl => Feature { kind, direction: self.direction, arm: outward * -self.radius },
            Kind::Cone => {
                let [from_axis, heading] = [point - self.centre, outward].map(|it| across(it, self.direction));
                Feature::cone(self.direction, outward * (from_axis.dot(&heading) / heading.norm_squared()))
            }
            Kind::Ellipsoid => Feature::ellipsoid(&self.oval(), outward),
        }
    }

    pub(super) fn oval(&self) -> Oval {
        Feature { kind: Kind::Ellipsoid, direction: self.direction, arm: self.spoke * self.radius }.oval(self.outward)
    }

    #[inline]
    pub(super) fn in_frame(&self, frame: &Frame, shift: Vec3) -> Self {
        let (direction, outward) = (frame.local_vector(self.direction), frame.local_vector(self.outward));
        let (centre, spoke) = (frame.local_vector(self.centre + shift), frame.local_vector(self.spoke));
        Self { centre, direction, outward, spoke, radius: self.radius }
    }

    #[inline(always)]
    pub(super) fn in_world(&self, frame: &Frame, shift: Vec3) -> Self {
        let (direction, outward) = (frame.vector(self.direction), frame.vector(self.outward));
        let (centre, spoke) = (frame.vector(self.centre) + shift, frame.vector(self.spoke));
        Self { centre, direction, outward, spoke, radius: self.radius }
    }

    pub(super) fn on_rim(&self, spoke: Vec3) -> Vec3 {
        self.centre + spoke * self.radius
    }

    pub(super) fn tangent(&self, spoke: Vec3) -> Vec3 {
        self.direction.cross(&spoke)
    }

    pub(super) fn turned(&self, spoke: Vec3, arc: f64) -> Vec3 {
        (spoke + self.tangent(spoke) * (arc / self.radius).clamp(-MAX_TURN, MAX_TURN)).normalize()
    }

    /// The spoke nearest to a unit direction, but never more than 45° from the old one, even on a level rim.
    fn spoke_towards(&self, direction: Vec3) -> Vec3 {
        let tangent = self.tangent(self.spoke);
        let (ahead, aside) = (direction.dot(&self.spoke), direction.dot(&tangent));
        (self.spoke * ahead.max(aside.abs()).max(0.5 * LEVEL) + tangent * aside).normalize()
    }
}

#[derive(Clone, Copy, Debug, PartialEq)]
pub(super) enum Pairing {
    PlanePoint,
    PlaneRim,
    PlaneEllipsoid,
    /// A point inside a bowl, a tube or a funnel.
    Inside(Kind),
    /// Any other pair with a cone, a bowl or an ellipsoid and no plane.
    Curved([Kind; 2]),
    RimRim,
    RimLine,
    /// The end of the chord that a sharp edge cuts from a cap which lies on it, in the way that the edge points.
    Chord,
    RimPoint,
    LineLine,
    LinePoint,
    PointPoint,
}

pub(super) struct Meeting {
    /// From the first feature to the second.
    pub normal: Vec3,
    /// On their surfaces.
    pub points: [Vec3; 2],
    pub gap: f64,
}

impl Meeting {
    /// Of two cores with rounding radii.
    #[inline]
    fn new(normal: Vec3, [first, second]: [Vec3; 2], radii: [f64; 2]) -> Self {
        let gap = (second - first).dot(&normal) - (radii[0] + radii[1]);
        Self { normal, points: [first + normal * radii[0], second - normal * radii[1]], gap }
    }
}

impl Pairing {
    /// The pairing of two kinds, the greater first; `None` if they do not define a normal, like two sharp corners.
    pub(super) fn of(kinds: [Kind; 2], normal: Vec3, holds: &mut [Hold; 2]) -> Option<Self> {
        let heading = |i: usize| match kinds[i] {
            Kind::Rim => holds[i].tangent(holds[i].spoke),
            Kind::Cone => across(holds[i].direction, holds[i].spoke).normalize(),
            _ => holds[i].direction,
        };
        let sine = heading(0).cross(&heading(1)).dot(&normal).abs();
        let cross = sine > CLEARLY_CROSSED;
        let is_rounded = (0..2).any(|i| kinds[i] != Kind::Rim && holds[i].radius > 0.0);
        match kinds {
            [Kind::Plane, other] => Some(Self::on_plane(other, holds)),
            [Kind::Cone, Kind::Cone | Kind::Line] if !cross => Self::curved([Kind::Cone, Kind::Point], holds),
            [Kind::Cone | Kind::Bowl, Kind::Point] if holds[0].spoke.dot(&holds[0].outward) < 0.0 => {
                // Near the axis, the contact would race round at the least motion.
                ((holds[1].centre - holds[0].centre).norm() > 0.1 * LEVEL * holds[0].radius)
                    .then_some(Self::Inside(kinds[0]))
            }
            [Kind::Cone | Kind::Bowl | Kind::Ellipsoid, _] => Self::curved(kinds, holds),
            // Two wheels that stand side by side roll on each other as their round sides do.
            [Kind::Rim, Kind::Rim] if !cross && holds.iter().all(|it| it.direction.dot(&normal).abs() < LEVEL) => {
                Some(Self::LinePoint)
            }
            [Kind::Rim, Kind::Rim] => (sine > CROSSED).then_some(Self::RimRim),
            [Kind::Rim, Kind::Line] if !is_rounded && holds[0].direction.cross(&normal).norm() <= LEVEL => {
                holds[1].direction *= sign(holds[1].direction.dot(&holds[0].spoke));
                Some(Self::Chord)
            }
            [Kind::Rim, Kind::Line] => (cross || is_rounded).then_some(Self::RimLine),
            [Kind::Rim, _] => is_rounded.then_some(Self::RimPoint),
            [Kind::Line, Kind::Line] if sine > CROSSED => Some(Self::LineLine),
            [Kind::Line, _] => is_rounded.then_some(Self::LinePoint),
            [Kind::Point, _] => is_rounded.then_some(Self::PointPoint),
        }
    }

    fn curved(kinds: [Kind; 2], holds: &[Hold; 2]) -> Option<Self> {
        curved::is_steady(kinds, holds).then_some(Self::Curved(kinds))
    }

    /// The deepest point of a tilted rim rolls. Its other points, and those of a level rim, stay fixed on it.
    #[inline]
    pub(super) fn on_plane(kind: Kind, [plane, other]: &mut [Hold; 2]) -> Self {
        if kind == Kind::Rim {
            let tilt = other.direction.cross(&plane.direction).norm();
            if tilt > LEVEL && -other.spoke.dot(&plane.direction) > DEEPEST * tilt {
                return Self::PlaneRim;
            }
            (other.centre, other.radius) = (other.on_rim(other.spoke), 0.0);
        }
        if kind == Kind::Ellipsoid { Self::PlaneEllipsoid } else { Self::PlanePoint }
    }

    #[inline(always)]
    pub(super) fn kinds(self) -> [Kind; 2] {
        match self {
            Self::PlanePoint => [Kind::Plane, Kind::Point],
            Self::PlaneRim => [Kind::Plane, Kind::Rim],
            Self::PlaneEllipsoid => [Kind::Plane, Kind::Ellipsoid],
            Self::Curved(kinds) => kinds,
            Self::Inside(kind) => [kind, Kind::Point],
            Self::RimRim => [Kind::Rim, Kind::Rim],
            Self::RimLine | Self::Chord => [Kind::Rim, Kind::Line],
            Self::RimPoint => [Kind::Rim, Kind::Point],
            Self::LineLine => [Kind::Line, Kind::Line],
            Self::LinePoint => [Kind::Line, Kind::Point],
            Self::PointPoint => [Kind::Point, Kind::Point],
        }
    }

    #[inline(always)]
    pub(super) fn meet(self, [first, second]: &[Hold; 2]) -> Meeting {
        match self {
            Self::PlanePoint => above_plane(first, second.centre, second.radius),
            Self::PlaneRim => above_plane(first, second.on_rim(second.spoke_towards(-first.direction)), 0.0),
            Self::PlaneEllipsoid => above_plane(first, second.centre - second.oval().farthest(first.direction), 0.0),
            Self::Curved(kinds) => curved::meet(kinds, [first, second]),
            Self::Inside(kind) => inside(kind, first, second),
            Self::RimRim => rim_rim(first, second),
            Self::RimLine => rim_line(first, second),
            Self::Chord => chord_end(first, second),
            Self::RimPoint => {
                let spoke = unit(across(second.centre - first.centre, first.direction)).unwrap_or(first.spoke);
                to_point(first.on_rim(spoke), 0.0, second)
            }
            Self::LineLine => line_line(first, second),
            Self::LinePoint => {
                let foot = first.centre + first.direction * (second.centre - first.centre).dot(&first.direction);
                to_point(foot, first.radius, second)
            }
            Self::PointPoint => to_point(first.centre, first.radius, second),
        }
    }
}

#[inline(always)]
fn above_plane(plane: &Hold, core: Vec3, radius: f64) -> Meeting {
    let normal = plane.direction;
    let height = (core - plane.centre).dot(&normal);
    Meeting { normal, points: [core - normal * height, core - normal * radius], gap: height - radius }
}

#[inline]
fn to_point(core: Vec3, radius: f64, point: &Hold) -> Meeting {
    Meeting::new(unit(point.centre - core).unwrap_or(-point.outward), [core, point.centre], [radius, point.radius])
}

fn inside(kind: Kind, wall: &Hold, point: &Hold) -> Meeting {
    let (offset, axis) = (point.centre - wall.centre, wall.direction);
    let outward = match kind {
        Kind::Bowl => unit(offset),
        _ => unit(across(offset, axis))
            .map(|spoke| spoke * across(wall.spoke, axis).norm() + axis * wall.spoke.dot(&axis)),
    };
    let outward = outward.unwrap_or(wall.spoke);
    let room = wall.radius - offset.dot(&outward);
    let points = [room, point.radius].map(|reach| point.centre + outward * reach);
    Meeting { normal: -outward, points, gap: room - point.radius }
}

/// The normal across two unit directions, on the side of the old one. It fades into the old one as they turn parallel.
#[inline]
fn normal_across(first: Vec3, second: Vec3, old: Vec3) -> Vec3 {
    let cross = first.cross(&second);
    let along = cross.dot(&old);
    let strength = (along.abs() / (0.5 * CROSSED)).min(1.0);
    unit(cross * (sign(along) * strength) + old * ((1.0 - strength) * CROSSED)).unwrap_or(old)
}

/// How far along each of two lines they are nearest, given the vector between their points. It fades to nothing as
/// they turn parallel.
#[inline]
fn slides(between: Vec3, first: Vec3, second: Vec3) -> [f64; 2] {
    let cross = first.cross(&second);
    let scale = 1.0 / cross.norm_squared().max(0.25 * CROSSED * CROSSED);
    [second, first].map(|other| between.cross(&other).dot(&cross) * scale)
}

fn line_line(first: &Hold, second: &Hold) -> Meeting {
    let [s, t] = slides(second.centre - first.centre, first.direction, second.direction);
    let cores = [first.centre + first.direction * s, second.centre + second.direction * t];
    Meeting::new(normal_across(first.direction, second.direction, first.outward), cores, [first.radius, second.radius])
}

fn rim_line(rim: &Hold, line: &Hold) -> Meeting {
    let to_line = |spoke| across(line.centre - rim.on_rim(spoke), line.direction);
    let mut spoke = rim.spoke;
    for step in 0..RIM_STEPS {
        let (between, tangent) = (to_line(spoke), rim.tangent(spoke));
        let stiffness = tangent.cross(&line.direction).norm_squared() + between.dot(&spoke) / rim.radius;
        let arc = between.dot(&tangent) / stiffness.max(SLACK_RIM);
        spoke = rim.turned(spoke, arc);
        // A line that grazes the rim has no steady nearest point, and further steps would only wander.
        if arc.abs() <= CONVERGED * rim.radius || (step > 0 && stiffness < SLACK_RIM) {
            break;
        }
    }
    let (point, between) = (rim.on_rim(spoke), to_line(spoke));
    let normal = match unit(between) {
        Some(normal) if line.radius > 0.0 => normal,
        _ => normal_across(rim.tangent(spoke), line.direction, -line.outward),
    };
    Meeting::new(normal, [point, point + between], [0.0, line.radius])
}

/// This holds however slightly the two cross. An edge that misses the rim gives its point that is nearest to that.
fn chord_end(rim: &Hold, line: &Hold) -> Meeting {
    let (from, run) = (across(line.centre - rim.centre, rim.direction), across(line.direction, rim.direction));
    let middle = -from.dot(&run) / run.norm_squared();
    let squared = (rim.radius * rim.radius - (from + run * middle).norm_squared()) / run.norm_squared();
    let end = middle + squared.max(0.0).sqrt();
    let (arm, outward) = (from + run * end, rim.direction * sign(rim.direction.dot(&rim.outward)));
    let normal = normal_across(rim.tangent(arm / rim.radius), line.direction, outward);
    Meeting::new(normal, [rim.centre + arm, line.centre + line.direction * end], [0.0; 2])
}

fn rim_rim(first: &Hold, second: &Hold) -> Meeting {
    let (mut u, mut v) = (first.spoke, second.spoke);
    for _ in 0..RIM_STEPS {
        let [s, t] = slides(second.on_rim(v) - first.on_rim(u), first.tangent(u), second.tangent(v));
        (u, v) = (first.turned(u, s), second.turned(v, t));
        if s.abs() <= CONVERGED * first.radius && t.abs() <= CONVERGED * second.radius {
            break;
        }
    }
    let outward = first.outward - second.outward;
    let cross = first.tangent(u).cross(&second.tangent(v));
    let normal = unit(cross * sign(cross.dot(&outward))).unwrap_or(first.outward);
    Meeting::new(normal, [first.on_rim(u), second.on_rim(v)], [0.0; 2])
}
