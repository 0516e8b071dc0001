//! How fast a contact moves and turns while its two features stay together.

use super::Anchor;
use super::pairing::CROSSED;
use crate::contact::Kind;
use crate::toi::MotionSample;
use crate::{Contact, Frame, Vec3, rotation};

/// The step of a central difference, in radians or sizes. It balances the truncation against rounding.
const STEP: f64 = 1e-5;

/// The time derivatives of a contact.
#[derive(Clone, Copy, Debug, Default)]
pub struct Rates {
    /// The velocity of the place where the pieces touch, which need not be that of either's material.
    pub point: Vec3,
    /// The rate of change of the normal.
    pub normal: Vec3,
}

impl Anchor {
    /// The rates of `contact`, which is this anchor's at the two moments. `size` is that of the smaller piece.
    #[inline]
    pub fn rates(&self, contact: &Contact, [a, b]: [&MotionSample; 2], size: f64) -> Rates {
        let closed = if self.is_flipped {
            closed_form(&contact.flipped(), [b, a]).map(|rates| Rates { normal: -rates.normal, ..rates })
        } else {
            closed_form(contact, [a, b])
        };
        closed.unwrap_or_else(|| self.differences(contact, [a, b], size))
    }

    fn differences(&self, contact: &Contact, motions @ [a, b]: [&MotionSample; 2], size: f64) -> Rates {
        // Measuring from the contact, in a frame that moves with the first piece there, keeps the rounding small.
        let (origin, drift) = (contact.point_a, a.velocity_at(contact.point_a));
        let pace =
            a.angular_velocity.norm() + b.angular_velocity.norm() + (b.velocity_at(origin) - drift).norm() / size;
        if pace <= f64::MIN_POSITIVE.sqrt() {
            return Rates { point: drift, normal: Vec3::zeros() };
        }
        let [earlier, later] = [-STEP / pace, STEP / pace].map(|time| {
            let [a, b] = motions.map(|it| {
                let turn = Frame::new((it.velocity_at(origin) - drift) * time, rotation(it.angular_velocity * time));
                turn * Frame { origin: it.frame.origin - origin, ..it.frame }
            });
            self.at(&a, &b)
        });
        let per_time = pace / (2.0 * STEP);
        let moved = (later.point_a - earlier.point_a + later.point_b - earlier.point_b) / 2.0;
        Rates { point: drift + moved * per_time, normal: (later.normal - earlier.normal) * per_time }
    }
}

/// For planes, lines and points, and a point inside a wall. Lines and points are cores with a rounding radius, and the
/// normal runs between the cores.
#[inline]
fn closed_form(contact: &Contact, [a, b]: [&MotionSample; 2]) -> Option<Rates> {
    let (normal, [first, second]) = (contact.normal, contact.features);
    let cores = [contact.point_a - first.arm, contact.point_b - second.arm];
    let (mut velocity, distance) = (b.velocity_at(cores[1]), (cores[1] - cores[0]).dot(&normal));
    let relative = velocity - a.velocity_at(cores[0]);
    // The normal stays square to a line, which fixes its rate along that line.
    let along = |line: Vec3, of: &MotionSample| -normal.dot(&of.angular_velocity.cross(&line));
    let turning = match (first.kind, second.kind) {
        (Kind::Plane, Kind::Point) => a.angular_velocity.cross(&normal),
        (Kind::Point, Kind::Point) if distance > 0.0 => (relative - normal * relative.dot(&normal)) / distance,
        (Kind::Line, Kind::Point) if distance > 0.0 => {
            let across = normal.cross(&first.direction);
            first.direction * along(first.direction, a) + across * (relative.dot(&across) / distance)
        }
        (Kind::Bowl, Kind::Point) if distance < 0.0 => (relative - normal * relative.dot(&normal)) / distance,
        (Kind::Cone, Kind::Point) if distance < 0.0 && first.arm.dot(&normal) < 0.0 => {
            let (around, past) = (first.direction.cross(&normal).normalize(), velocity - a.velocity_at(cores[1]));
            a.angular_velocity.cross(&normal) + around * (past.dot(&around) / distance)
        }
        (Kind::Line, Kind::Line) => {
            let (u, v) = (first.direction, second.direction);
            let sine = u.cross(&v).dot(&normal);
            // These are followed by a rule that fades out, which only differences capture.
            if sine.abs() < CROSSED {
                return None;
            }
            let [dual_u, dual_v] = [v.cross(&normal) / sine, normal.cross(&u) / sine];
            let turning = dual_u * along(u, a) + dual_v * along(v, b);
            velocity += v * (turning * distance - relative).dot(&dual_v);
            turning
        }
        _ => return None,
    };
    let reach = second.arm.dot(&normal) - contact.gap / 2.0;
    Some(Rates { point: velocity + turning * reach, normal: turning })
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::Pieces;
    use crate::{Shape, closest};

    #[test]
    fn the_closed_forms_agree_with_differences() {
        let mut random = fastrand::Rng::with_seed(2);
        let mut vector = || Vec3::from_fn(|_, _| 2.0 * random.f64() - 1.0);
        let shapes = [Shape::sphere(0.5), Shape::capsule(0.3, 2.0), Shape::cuboid([1.0, 1.5, 0.7])];
        let mut compared = 0;
        for trial in 0..900 {
            let mut motions = [Vec3::zeros(), vector().normalize() * 3.0].map(|centre| MotionSample {
                frame: Frame::new(centre, rotation(vector() * 3.0)),
                centre,
                velocity: vector(),
                angular_velocity: vector(),
            });
            let touch = |[a, b]: &[MotionSample; 2]| {
                closest(&shapes[trial % 3].piece(0, &a.frame), &shapes[trial / 3 % 3].piece(0, &b.frame))
            };
            motions[1].centre -= touch(&motions).normal * touch(&motions).gap;
            motions[1].frame.origin = motions[1].centre;
            let anchor = Anchor::new(&touch(&motions), &motions[0].frame, &motions[1].frame);
            let contact = anchor.at(&motions[0].frame, &motions[1].frame);
            let (found, expected) = (
                anchor.rates(&contact, motions.each_ref(), 0.5),
                anchor.differences(&contact, motions.each_ref(), 0.5),
            );
            // Along the normal the two differ by the rate at which the gap opens.
            let error =
                (found.point - expected.point).cross(&contact.normal).norm() + (found.normal - expected.normal).norm();
            assert!(error < 1e-5, "{trial}: {found:?} {expected:?}");
            compared += usize::from(error > 0.0);
        }
        assert!(compared > 700);
    }
}
