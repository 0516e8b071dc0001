//! Where two curved features are nearest, by Newton's method on the normal.
//!
//! A line, a cone and a rim are each swept by a ball that slides along a path. Its place on the path is a further
//! unknown, which is fixed by the surface being square to the normal along the path. The other two equations put the
//! features' leading points in line along the normal.

use nalgebra::{Matrix3x2, Matrix4, Vector4};

use super::pairing::{CONVERGED, Hold, Meeting};
use crate::contact::Kind;
use crate::vector::{perpendicular, sign};
use crate::{Mat3, Vec3};

/// A turn of 0.3 rad takes about five steps, and twice that for a thin ellipsoid.
const MAX_STEPS: usize = 40;
/// The longest step of the normal, in radians.
const MAX_TURN: f64 = 0.5;
/// A step that is cut to this share without lessening the error is lost in rounding.
const LEAST_SHARE: f64 = 1e-3;
/// A contact that would slide more than this many times as fast as the pieces move is not followed.
const MAX_GEARING: f64 = 4000.0;
/// Nor is a raised point that is farther than this fraction of the radius from where the features are nearest.
const MAX_MISS: f64 = 1e-2;

/// A feature's leading point along a normal, and its derivatives.
struct Tip {
    point: Vec3,
    /// With respect to the normal.
    radii: Mat3,
    /// With respect to the slide along the path.
    heading: Vec3,
    /// The derivative of the feature's reach with respect to the slide, which is zero at a contact.
    lean: f64,
    /// The derivative of that.
    lean_rate: f64,
}

impl Tip {
    fn new(kind: Kind, hold: &Hold, outward: Vec3) -> Self {
        // The arm of a concave feature points against its normal.
        let side = sign(hold.spoke.dot(&hold.outward));
        let (point, radii) = (hold.centre + outward * (side * hold.radius), Mat3::identity() * (side * hold.radius));
        let ball = Self { point, radii, heading: Vec3::zeros(), lean: 0.0, lean_rate: 0.0 };
        match kind {
            Kind::Line | Kind::Cone => {
                let lean = outward.dot(&hold.direction) - taper(kind, hold);
                Self { heading: hold.direction, lean, ..ball }
            }
            Kind::Rim => {
                let (heading, lean_rate) = (hold.tangent(hold.spoke), -outward.dot(&hold.spoke) / hold.radius);
                Self {
                    point: hold.on_rim(hold.spoke),
                    radii: Mat3::zeros(),
                    heading,
                    lean: outward.dot(&heading),
                    lean_rate,
                }
            }
            Kind::Ellipsoid => {
                let oval = hold.oval();
                Self { point: hold.centre + oval.farthest(outward), radii: oval.curvature_radii(outward), ..ball }
            }
            _ => ball,
        }
    }
}

/// The part of the outward normal that lies along the axis, which is how fast the sliding ball's signed radius falls.
fn taper(kind: Kind, hold: &Hold) -> f64 {
    if kind == Kind::Cone { sign(hold.spoke.dot(&hold.outward)) * hold.spoke.dot(&hold.direction) } else { 0.0 }
}

/// The same feature, held at a place this much farther along its path.
fn slid(kind: Kind, hold: &Hold, slide: f64) -> Hold {
    let narrowing = if kind == Kind::Cone { hold.spoke.dot(&hold.direction) * slide } else { 0.0 };
    match kind {
        Kind::Rim => Hold { spoke: hold.turned(hold.spoke, slide), ..*hold },
        Kind::Line | Kind::Cone => {
            Hold { centre: hold.centre + hold.direction * slide, radius: hold.radius - narrowing, ..*hold }
        }
        _ => *hold,
    }
}

/// One guess at the contact. Lengths in its equations are in units of `size`.
struct Guess {
    holds: [Hold; 2],
    normal: Vec3,
    /// Two unit vectors square to the normal.
    plane: Matrix3x2<f64>,
    tips: [Tip; 2],
    error: Vector4<f64>,
    size: f64,
}

impl Guess {
    fn new(kinds: [Kind; 2], holds: [Hold; 2], normal: Vec3, size: f64) -> Self {
        let tips = [Tip::new(kinds[0], &holds[0], normal), Tip::new(kinds[1], &holds[1], -normal)];
        let x = perpendicular(normal);
        let plane = Matrix3x2::from_columns(&[x, normal.cross(&x)]);
        let aside = plane.tr_mul(&(tips[1].point - tips[0].point)) / size;
        let error = Vector4::new(aside.x, aside.y, tips[0].lean, tips[1].lean);
        Self { holds, normal, plane, tips, error, size }
    }

    fn first(kinds: [Kind; 2], [a, b]: [&Hold; 2]) -> Self {
        Self::new(kinds, [*a, *b], a.outward, a.radius.max(b.radius))
    }

    fn gap(&self) -> f64 {
        (self.tips[1].point - self.tips[0].point).dot(&self.normal)
    }

    /// Takes an error to the step that removes it: the turn of the normal, then the two slides.
    fn corrector(&self) -> Option<Matrix4<f64>> {
        let [a, b] = &self.tips;
        let radii = self.plane.tr_mul(&((a.radii + b.radii + Mat3::identity() * self.gap()) * self.plane)) / self.size;
        let (u, v) = (self.plane.tr_mul(&a.heading), self.plane.tr_mul(&b.heading));
        // A feature with no path keeps its slide at zero.
        let stiffness = |tip: &Tip| if tip.heading == Vec3::zeros() { -1.0 } else { -tip.lean_rate * self.size };
        let rows = [
            [radii.m11, radii.m12, u.x, -v.x],
            [radii.m21, radii.m22, u.y, -v.y],
            [-u.x, -u.y, stiffness(a), 0.0],
            [v.x, v.y, 0.0, stiffness(b)],
        ];
        Matrix4::from(rows).transpose().try_inverse().filter(|inverse| inverse.sum().is_finite())
    }

    fn stepped(&self, kinds: [Kind; 2], step: Vector4<f64>) -> Self {
        let holds = [0, 1].map(|i| slid(kinds[i], &self.holds[i], step[2 + i] * self.size));
        Self::new(kinds, holds, (self.normal + self.plane * step.xy()).normalize(), self.size)
    }
}

/// Whether the features meet close to where they are held, at one point that does not race as they move.
pub(super) fn is_steady(kinds: [Kind; 2], [a, b]: &[Hold; 2]) -> bool {
    let guess = Guess::first(kinds, [a, b]);
    // How far a step moves the points, in units of the size.
    let travel = |step: Vector4<f64>| {
        let turn = guess.plane * step.xy() / guess.size;
        let [a, b] = [0, 1].map(|i| (guess.tips[i].radii * turn).norm() + step[2 + i].abs());
        a.max(b)
    };
    guess.corrector().is_some_and(|corrector| {
        let gearing = travel(corrector * Vector4::x()).max(travel(corrector * Vector4::y()));
        gearing <= MAX_GEARING && travel(corrector * guess.error) <= MAX_MISS
    })
}

pub(super) fn meet(kinds: [Kind; 2], holds: [&Hold; 2]) -> Meeting {
    let mut guess = Guess::first(kinds, holds);
    'steps: for _ in 0..MAX_STEPS {
        let Some(step) = guess.corrector().map(|corrector| corrector * guess.error) else { break };
        let is_last = step.amax() <= CONVERGED * (holds[0].radius.min(holds[1].radius) / guess.size).max(LEAST_SHARE);
        let whole = (MAX_TURN / step.xy().norm()).min(1.0);
        let mut share = 1.0;
        guess = loop {
            let next = guess.stepped(kinds, step * (whole * share));
            if is_last || next.error.norm_squared() < guess.error.norm_squared() {
                break next;
            }
            share *= 0.5;
            if share < LEAST_SHARE {
                break 'steps;
            }
        };
        if is_last {
            break;
        }
    }
    Meeting { normal: guess.normal, points: [guess.tips[0].point, guess.tips[1].point], gap: guess.gap() }
}
