//! Bounds on the gap, and on the distance to a hit, between two bounding volumes.

use arrayvec::ArrayVec;

use crate::{Aabb, Frame, Vec3};

/// Holds a part of a placed shape.
#[derive(Clone, Copy)]
pub(super) enum Volume<'a> {
    /// Square to the shape's frame.
    Box {
        frame: &'a Frame,
        centre: Vec3,
        half: Vec3,
    },
    HalfSpace {
        point: Vec3,
        normal: Vec3,
    },
}

impl<'a> Volume<'a> {
    pub(super) fn of(local: &Aabb, frame: &'a Frame) -> Self {
        Self::Box { frame, centre: frame.point(local.centre()), half: local.half_size() }
    }

    pub(super) fn size(&self) -> f64 {
        match self {
            Self::Box { half, .. } => half.sum(),
            Self::HalfSpace { .. } => f64::INFINITY,
        }
    }

    /// The volume's extent along an axis, which for a half-space is its own normal.
    fn span(&self, axis: Vec3) -> [f64; 2] {
        match self {
            Self::Box { frame, centre, half } => {
                let (middle, reach) = (axis.dot(centre), frame.local_vector(axis).abs().dot(half));
                [middle - reach, middle + reach]
            }
            Self::HalfSpace { point, .. } => [f64::NEG_INFINITY, axis.dot(point)],
        }
    }
}

/// The moves of `a` along an axis that make the volumes' extents on it overlap.
struct Window {
    axis: Vec3,
    low: f64,
    high: f64,
}

/// One window for each face normal, in threes that are square to each other. A half-space allows only its own, and
/// two of them are never compared.
fn windows(a: &Volume, b: &Volume) -> ArrayVec<Window, 6> {
    let window = |axis| {
        let ([a_low, a_high], [b_low, b_high]) = (a.span(axis), b.span(axis));
        Window { axis, low: b_low - a_high, high: b_high - a_low }
    };
    match (a, b) {
        (Volume::HalfSpace { normal, .. }, _) | (_, Volume::HalfSpace { normal, .. }) => {
            [window(*normal)].into_iter().collect()
        }
        (Volume::Box { frame: a, .. }, Volume::Box { frame: b, .. }) => {
            [a, b].into_iter().flat_map(|frame| (0..3).map(|k| window(frame.axis(k)))).collect()
        }
    }
}

/// A lower bound on the gap between anything in `a` and anything in `b`, negative gaps included.
pub(super) fn gap(a: &Volume, b: &Volume) -> f64 {
    let across = |square: &[Window]| {
        let gaps = square.iter().map(|window| window.low.max(-window.high));
        let widest = gaps.clone().fold(f64::NEG_INFINITY, f64::max);
        if widest > 0.0 { gaps.map(|gap| gap.max(0.0) * gap.max(0.0)).sum::<f64>().sqrt() } else { widest }
    };
    windows(a, b).chunks(3).map(across).fold(f64::NEG_INFINITY, f64::max)
}

/// The distances along `direction` between which `a` may be within `margin` of `b`.
pub(super) fn passage(a: &Volume, b: &Volume, direction: Vec3, margin: f64) -> Option<[f64; 2]> {
    let (mut enter, mut exit) = (f64::NEG_INFINITY, f64::INFINITY);
    for Window { axis, low, high } in windows(a, b) {
        let (low, high, rate) = (low - margin, high + margin, axis.dot(&direction));
        if rate.abs() > super::TOUCHING {
            enter = enter.max((low / rate).min(high / rate));
            exit = exit.min((low / rate).max(high / rate));
        } else if low > 0.0 || high < 0.0 {
            return None;
        }
    }
    (enter <= exit + super::TOUCHING * exit.abs()).then_some([enter, exit])
}
