//! Conservative advancement for one couple of pieces.

use super::bound::safe_time;
use super::{Couple, Glimpse, Limits, Moving, wall};
use crate::{Anchor, Exposure};
use crate::{Carrier, Contact, Manifold, Separation, Vec3, fill_manifold, gap_along, manifold, separation};

/// Samples before the search gives the caller a turn. An ordinary impact takes about five.
const SAMPLES: usize = 200;
/// Samples in a row within [`Search::drift`] after which pieces skim. An ordinary impact or rebound has about three.
const GRAZES: usize = 16;
/// The normals of the pieces that make one support differ by less than this, for its drift.
const SAME_SUPPORT: f64 = 1e-5;
/// Steps may overshoot by this many times the depth that counts as an impact; the root is then found backwards.
pub const OVERSHOOT: f64 = 10.0;
/// A gap that opens at less than this share of the bodies' speeds is not opening.
pub const STILL: f64 = 1e-12;

/// What to look for.
#[derive(Clone, Copy, Debug)]
pub struct Search<'a> {
    /// The first and last time.
    pub span: [f64; 2],
    /// A gap within this is zero.
    pub touch: f64,
    /// How far a piece may stand out from a seam. A lasting contact is looked at before it sinks [`OVERSHOOT`] times
    /// this.
    pub slop: f64,
    /// A lasting contact that is found this much deeper than it began has met something new.
    pub drift: f64,
    /// The pieces are held apart where they touch now, so only a new point or a deeper overlap is an impact.
    pub lasting: bool,
    /// The normals along which either body is supported, from the first piece towards the second. A piece that is
    /// flush with such a support is a seam, and no obstacle.
    pub seams: &'a [(crate::Vec3, Carrier)],
}

/// The verdict of a search.
#[derive(Clone, Copy, Debug, PartialEq)]
pub enum Toi {
    /// Nothing happens within the span.
    Clear,
    /// The pieces meet.
    Hit(f64),
    /// Nothing happens before this time, and the search must be taken up again there.
    LookAgain(f64),
}

impl Toi {
    /// When the caller must act.
    pub fn time(self) -> Option<f64> {
        match self {
            Self::Clear => None,
            Self::Hit(time) | Self::LookAgain(time) => Some(time),
        }
    }
}

/// A verdict and its cost.
#[derive(Clone, Copy, Debug)]
pub struct Found {
    /// The verdict.
    pub toi: Toi,
    /// How many instants were examined.
    pub samples: usize,
}

/// What a sample says to do next.
enum Next {
    Stop(Toi),
    /// Go on for as long as the gap along the axis stays above `floor`. With `look_at_end`, sample the span's end too.
    Advance {
        axis: Separation,
        floor: f64,
        look_at_end: bool,
    },
}

/// The loop that both searches share. `judge` is given a sample, its time and the time of the one before.
#[inline]
fn advance<M: Moving>(
    couple: &Couple<M>,
    [start, end]: [f64; 2],
    mut judge: impl FnMut(&Glimpse, f64, f64) -> Next,
) -> Found {
    let limits = [couple.bodies[0].limits(), couple.bodies[1].limits()];
    let (mut time, mut previous, mut stride) = (start, start, f64::INFINITY);
    let mut glimpse = couple.at(start);
    let moves = [0, 1].map(|side| {
        let Limits { acceleration, shake, angular_speed, .. } = limits[side];
        [glimpse.motions[side].velocity, acceleration] != [Vec3::zeros(); 2] || shake + angular_speed > 0.0
    });
    for samples in 1..=SAMPLES {
        (0..2).filter(|&side| samples > 1 && moves[side]).for_each(|side| couple.renew(&mut glimpse, side, time));
        let (axis, floor, look_at_end) = match judge(&glimpse, time, previous) {
            Next::Stop(toi) => return Found { toi, samples },
            Next::Advance { axis, floor, look_at_end } => (axis, floor, look_at_end && time < end),
        };
        // The bound loosens with the horizon, so keep that near the length of the steps.
        let horizon = (end - time).min(8.0 * stride);
        let (step, is_sure) = match glimpse.pieces.iter().all(|piece| piece.is_convex()) {
            true => (safe_time(&glimpse, &limits, &axis, floor, horizon), true),
            false => wall::step(&glimpse, &limits, &axis, floor, horizon),
        };
        if step >= end - time && !look_at_end && (is_sure || time == end) {
            return Found { toi: Toi::Clear, samples };
        }
        (previous, stride) = (time, step.max(stride.min(end - start) / 8.0));
        time = if step >= end - time { end } else { (time + step).max(time.next_up()).min(end) };
    }
    Found { toi: Toi::LookAgain(time), samples: SAMPLES }
}

/// When the pieces next meet.
pub fn time_of_impact<M: Moving>(couple: &Couple<M>, search: &Search) -> Found {
    let (mut sunk, mut grazes, mut is_borne, mut last_gap) = (None, 0, false, 0.0);
    advance(couple, search.span, |glimpse, time, previous| {
        let [a, b] = &glimpse.pieces;
        let axis = separation(a, b);
        let (sunk, before) = (*sunk.get_or_insert(axis.gap.min(0.0)), std::mem::replace(&mut last_gap, axis.gap));
        let hit = |floor| Next::Stop(Toi::Hit(first_touch(couple, search, &axis, [previous, time], floor)));
        if axis.gap <= search.slop && !search.lasting {
            let mut seams = search.seams.iter().map(|&(normal, carrier)| Separation {
                normal,
                gap: gap_along(a, b, normal),
                carrier,
            });
            if let Some(seam) = seams.find(|seam| seam.gap >= -search.slop) {
                is_borne |= time == search.span[0] && (seam.normal - axis.normal).amax() <= SAME_SUPPORT;
                return Next::Advance { axis: seam, floor: -OVERSHOOT * search.slop, look_at_end: true };
            }
        }
        // Pieces that began as a part of a support stay so when its normal turns, as over an edge.
        if search.lasting || is_borne {
            if axis.gap < sunk - search.drift {
                return hit(sunk - search.drift);
            }
            return Next::Advance { axis, floor: sunk - OVERSHOOT * search.slop, look_at_end: true };
        }
        // Steps go as the root of the room, so pieces that skim along each other are given some.
        grazes = if axis.gap < search.drift { grazes + 1 } else { 0 };
        let (skims, leeway) = if grazes > GRAZES { (true, search.drift) } else { (false, 0.0) };
        if axis.gap > search.touch {
            return Next::Advance { axis, floor: -leeway, look_at_end: skims };
        }
        let mut contacts = Manifold::new();
        match Exposure::of(couple.bodies.map(Moving::shape), couple.pieces, [a, b]) {
            None => fill_manifold(a, b, &axis, search.touch, &mut contacts),
            Some(exposure) => {
                let Some(exposed) = exposure.axis(&axis, search.touch) else {
                    // Its neighbours meet whatever comes first.
                    return Next::Advance { axis, floor: axis.gap.min(0.0) - search.slop, look_at_end: true };
                };
                fill_manifold(a, b, &exposed, search.touch, &mut contacts);
                contacts.retain(|contact| exposure.allows(contact));
            }
        }
        // A supported body has just been reviewed, so a rim that it still closes on is joined to a neighbour.
        let is_joined =
            |it: &Contact| time == search.span[0] && !search.seams.is_empty() && it.leans_from_wall([a, b], 0.0);
        let mut closing = contacts.iter().filter(|contact| !opens(glimpse, contact)).peekable();
        let leeway = if closing.peek().is_some() { search.drift } else { leeway };
        if !closing.all(|it| is_joined(it) || it.is_raised_on_rim(axis.gap + search.touch)) {
            return hit(sunk - search.touch);
        }
        // A stride beside a wall may end past the middle of a thin piece, which then seems to be on its way out.
        if before > search.touch && axis.gap < -OVERSHOOT * search.slop && !(a.is_convex() && b.is_convex()) {
            let gap = |when: f64| {
                let [a, b] = couple.at(when).pieces;
                (when, separation(&a, &b).gap)
            };
            return Next::Stop(Toi::Hit(falling_root(gap, (previous, before), (time, axis.gap), search.touch / 4.0)));
        }
        Next::Advance { axis, floor: axis.gap.min(0.0) - search.touch.max(leeway), look_at_end: skims }
    })
}

/// When the pieces first overlap by `depth`. Pieces that start nearly so deep may sink a little farther, and those
/// that start a tenth deeper hardly at all.
pub fn time_to_sink<M: Moving>(couple: &Couple<M>, span: [f64; 2], depth: f64) -> Found {
    let mut limit = None;
    advance(couple, span, |glimpse, time, _| {
        let axis = separation(&glimpse.pieces[0], &glimpse.pieces[1]);
        let farther = if axis.gap < -1.1 * depth { depth / 1000.0 } else { depth / 16.0 };
        let limit = *limit.get_or_insert((axis.gap - farther).min(-depth));
        if axis.gap < limit {
            return Next::Stop(Toi::Hit(time));
        }
        Next::Advance { axis, floor: limit - farther, look_at_end: false }
    })
}

fn opens(glimpse: &Glimpse, contact: &Contact) -> bool {
    let [a, b] = &glimpse.motions;
    let speed = (b.velocity_at(contact.point_b) - a.velocity_at(contact.point_a)).dot(&contact.normal);
    speed > STILL * (a.velocity.amax() + b.velocity.amax())
}

/// The pieces touch or overlap at `time`. Goes back to when the first point arrived. A manifold holds only the points
/// around the deepest, so a finely faceted piece may need several rounds.
fn first_touch<M: Moving>(
    couple: &Couple<M>,
    search: &Search,
    axis: &Separation,
    [previous, mut time]: [f64; 2],
    floor: f64,
) -> f64 {
    let mut axis = *axis;
    for _ in 0..16 {
        let earlier = arrival(couple, search, &axis, [previous, time], floor);
        if std::mem::replace(&mut time, earlier) == earlier {
            break;
        }
        let [a, b] = couple.at(time).pieces;
        axis = separation(&a, &b);
        if axis.gap >= floor - if search.lasting { search.drift / 2.0 } else { search.touch } {
            break;
        }
    }
    time
}

/// Follows each point that is below `floor` at `time` back to when it arrived, or, if it was never clear, to when it
/// sank that far.
fn arrival<M: Moving>(
    couple: &Couple<M>,
    search: &Search,
    axis: &Separation,
    [previous, time]: [f64; 2],
    floor: f64,
) -> f64 {
    if axis.gap >= -2.0 * search.touch || time == search.span[0] {
        return time;
    }
    let Glimpse { motions: [a, b], pieces } = couple.at(time);
    let mut first = time;
    for contact in manifold(&pieces[0], &pieces[1], axis, floor) {
        let anchor = Anchor::new(&contact, &a.frame, &b.frame);
        let gap = |when: f64| (when, anchor.at(&couple.bodies[0].at(when).frame, &couple.bodies[1].at(when).frame).gap);
        let earlier = [0.0, 0.5, 0.25, 0.1, 0.03].map(|share| search.span[0] + (first - search.span[0]) * share);
        let earlier = [previous].into_iter().chain(earlier).filter(|&when| when < first).map(gap);
        let (clear, inside) = (search.touch.max(search.drift / 16.0 * f64::from(search.lasting)), gap(first));
        // A point that was passing as a seam may have sunk far too, and is given the same leeway as a lasting one.
        let sunk = if search.lasting { floor } else { floor - search.drift };
        let root = match earlier.clone().find(|it| it.1 > clear) {
            Some(outside) => Some((outside, 0.0, search.touch / 4.0)),
            None => earlier.clone().find(|it| it.1 > sunk).map(|it| (it, sunk, search.drift / 4.0)),
        };
        if let Some((outside, level, tolerance)) = root.filter(|root| inside.1 < root.1 - search.touch) {
            let above = |(when, gap): (f64, f64)| (when, gap - level);
            first = falling_root(|when| above(gap(when)), above(outside), above(inside), tolerance);
        }
    }
    first
}

/// The Illinois variant of false position, on samples of (time, gap).
fn falling_root(
    sample: impl Fn(f64) -> (f64, f64),
    mut outside: (f64, f64),
    mut inside: (f64, f64),
    tolerance: f64,
) -> f64 {
    let mut was_outside = None;
    for _ in 0..40 {
        let middle = sample(outside.0 + (inside.0 - outside.0) * outside.1 / (outside.1 - inside.1));
        if middle.1.abs() <= tolerance {
            return middle.0;
        }
        let is_outside = middle.1 > 0.0;
        let (moved, kept) = if is_outside { (&mut outside, &mut inside) } else { (&mut inside, &mut outside) };
        *moved = middle;
        if was_outside.replace(is_outside) == Some(is_outside) {
            kept.1 /= 2.0;
        }
    }
    inside.0
}
