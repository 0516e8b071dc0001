//! The assertion on an impact's normals, and the error that a broken law becomes.

use carom_dynamics::audit::{Breach, check_normal};
use carom_geom::{Contact, Piece, closest, gap_along};

use crate::bodies::Store;
use crate::tolerance::Tolerance;
use crate::{StepError, Violation};

/// Asserts that each piece lies on its own side of the plane through its contact point.
#[cold]
pub(crate) fn check_contact(
    [a, b]: &[Piece; 2],
    contact: &Contact,
    tolerance: &Tolerance,
    is_smoothed: bool,
) -> Result<(), Breach> {
    if !(a.is_convex() && b.is_convex()) {
        return check_wall_contact([a, b], contact, tolerance);
    }
    // A raised point of a face lies above the deepest by its own gap and the other's depth.
    let deepest = if is_smoothed { gap_along(a, b, contact.normal) } else { carom_geom::separation(a, b).gap };
    let rounding = if is_smoothed { tolerance.slop } else { 8.0 * tolerance.together() };
    check_normal(a, b, contact, contact.gap.max(0.0) - deepest.min(0.0) + rounding)
}

/// A hollow shape's wall curves round the other piece, so the plane is that of the wall's points close by. A step
/// along the normal must lead straight away from those.
fn check_wall_contact(pieces: [&Piece; 2], contact: &Contact, tolerance: &Tolerance) -> Result<(), Breach> {
    let (wall, contact) = if pieces[0].is_convex() { (pieces[1], contact.flipped()) } else { (pieces[0], *contact) };
    let probe = Piece::point(contact.point_a + contact.normal * tolerance.slop);
    let nearest = Piece::point(closest(wall, &probe).point_a);
    check_normal(&nearest, &probe, &contact, contact.gap.abs() + tolerance.slop / 4.0)
}

/// The error for a law that an impact of these bodies broke, `now` seconds into the slice.
#[cold]
pub(crate) fn violation(
    store: &Store,
    now: f64,
    bodies: impl IntoIterator<Item = u32>,
    breach: Breach,
) -> Box<StepError> {
    let bodies = bodies.into_iter().map(|body| store.names[body as usize].to_string()).collect();
    Box::new(StepError::Violation(Violation::new(store.clock.time() + now, bodies, breach)))
}
