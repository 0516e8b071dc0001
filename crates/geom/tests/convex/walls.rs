//! The walls of hollow shapes against every convex kind. The reference is a search over the wall's own points.

use std::f64::consts::{FRAC_PI_2, PI, TAU};

use carom_geom::{Anchor, Contact, Frame, Piece, Pieces, Shape, Vec3, closest, manifold, rotation, separation};

use crate::samples::{Pair, Posing, WALLS, for_pairs_of, vector};

const POSINGS: [Posing; 3] = [Posing::Random, Posing::Aligned, Posing::NearlyAligned];

/// The point of a wall at these shares of the way round and up.
fn on_wall(shape: &Shape, [round, up]: [f64; 2]) -> Vec3 {
    let Shape::Hollow(hollow) = shape else { unreachable!() };
    let (radius, z) = match *hollow.solid() {
        Shape::Sphere { radius } => {
            let angle = up * if hollow.open().is_empty() { PI } else { FRAC_PI_2 };
            (radius * angle.sin(), -radius * angle.cos())
        }
        Shape::Cylinder { radius, length } => (radius, (up - 0.5) * length),
        Shape::Cone { radius, length, top_radius } => (radius + (top_radius - radius) * up, (up - 0.5) * length),
        _ => unreachable!(),
    };
    Vec3::new(radius * (TAU * round).cos(), radius * (TAU * round).sin(), z)
}

fn distance(piece: &Piece, point: Vec3) -> f64 {
    separation(piece, &Shape::Point.piece(0, &Frame { origin: point, ..Frame::IDENTITY })).gap
}

/// The least distance of a wall's points from the other piece that a grid and a pattern search find, in sizes.
/// A second search starts near `hint`.
fn least_distance(pair: &Pair, hint: Vec3) -> f64 {
    let other = pair.pieces()[1];
    let at = |place: [f64; 2]| (distance(&other, pair.frames[0].point(on_wall(&pair.shapes[0], place))), place);
    let nearer = |a: (f64, [f64; 2]), b: (f64, [f64; 2])| if b.0 < a.0 { b } else { a };
    let grid = || (0..24 * 9).map(|k| [f64::from(k % 24) / 24.0, f64::from(k / 24) / 8.0]);
    let from_hint = |place| ((pair.frames[0].point(on_wall(&pair.shapes[0], place)) - hint).norm(), place);
    let starts = [grid().map(at).reduce(nearer).unwrap(), at(grid().map(from_hint).reduce(nearer).unwrap().1)];
    let refine = |best: (f64, [f64; 2]), round: i32| {
        let (step, [u, v]) = (0.05 * 0.7f64.powf(f64::from(round)), best.1);
        let around =
            (0..9).map(|k| [u + step * f64::from(k % 3 - 1), (v + step * f64::from(k / 3 - 1)).clamp(0.0, 1.0)]);
        around.map(at).fold(best, nearer)
    };
    starts.map(|start| (0..30).fold(start, refine).0 / pair.size).into_iter().fold(f64::INFINITY, f64::min)
}

fn require(holds: bool, fault: impl FnOnce() -> String) -> Result<(), String> {
    if holds { Ok(()) } else { Err(fault()) }
}

/// A contact's points are on their pieces, so no true gap is greater. The reference shows that none is less.
fn check_nearest(pair: &Pair) -> Result<f64, String> {
    let [a, b] = pair.pieces();
    let contact = closest(&a, &b);
    let (gap, least) = (contact.gap / pair.size, least_distance(pair, contact.point_a));
    require(gap <= least.max(0.0) + 2e-6, || format!("gap {gap}, but a point is at {least}"))?;
    if gap > 1e-7 {
        let off = distance(&a, contact.point_a).abs() + distance(&b, contact.point_b).abs();
        require(off <= 1e-6 * pair.size, || format!("the points are {} off", off / pair.size))?;
    }
    require(gap > -1e-7 || least < 0.1, || format!("gap {gap}, but no point is nearer than {least}"))?;
    require((separation(&b, &a).gap - contact.gap).abs() <= 1e-9 * pair.size, || "the order matters".into())?;
    Ok(gap)
}

#[test]
fn the_gap_is_the_least_distance() {
    for_pairs_of(&WALLS, &POSINGS, |pair, _| check_nearest(pair).map(drop));
}

/// These samples cut the wall beside a rim or an apex, where none of their corners is over it.
#[test]
fn a_piece_that_cuts_a_wall_overlaps_it() {
    for (kinds, seed) in
        [(["pipe", "prism"], 215), (["pipe", "ellipsoid"], 83), (["funnel", "prism"], 98), (["spire", "capsule"], 391)]
    {
        let gap = check_nearest(&Pair::new(kinds, Posing::Random, &mut fastrand::Rng::with_seed(seed)));
        assert!(matches!(gap, Ok(..0.0)), "{kinds:?}: {gap:?}");
    }
}

#[test]
fn a_rod_whose_end_passes_close_to_a_globe_is_apart_from_it() {
    let (globe, rod) = (Shape::sphere(1.0).hollow(&[]).unwrap(), Shape::cuboid([0.4, 0.4, 4.0]));
    for step in 0..100 {
        let place = Frame { origin: Vec3::new(1.205, 0.0, 1.5 + 0.005 * f64::from(step)), ..Frame::IDENTITY };
        let gap = separation(&globe.piece(2, &Frame::IDENTITY), &rod.piece(0, &place)).gap;
        assert!((gap - 0.005).abs() < 1e-9, "{gap} at {step}");
    }
}

/// Two rims of like size that lie nearly along each other have several minima close together.
#[test]
fn a_piece_that_is_put_on_a_rim_is_no_farther_than_that() {
    for_pairs_of(&WALLS, &[Posing::Random], |pair, rng| {
        for _ in 0..25 {
            let (wall, round, end) = (pair.frames[0], rng.f64(), f64::from(rng.u8(..2)));
            let (point, spoke) = (on_wall(&pair.shapes[0], [round, end]), rotation(Vec3::z() * TAU * round));
            let normal = spoke * Vec3::new(vector(rng).x, 0.0, (2.0 * end - 1.0) * rng.f64()).normalize();
            let turn = spoke * rotation(vector(rng).component_mul(&Vec3::new(rng.f64() * rng.f64(), 2.0, 0.0)));
            pair.frames[1] = wall * Frame::new(point, turn * rotation(Vec3::z() * TAU * rng.f64()));
            let (piece, normal, lift) = (pair.pieces()[1], wall.vector(normal), [0.0, 1e-3, 1e-2][rng.usize(..3)]);
            let leading = piece.support(-normal) - normal * piece.rounding();
            pair.frames[1].origin += wall.point(point) + normal * (lift * pair.size) - leading;
            let gap = closest(&pair.pieces()[0], &pair.pieces()[1]).gap / pair.size;
            require(gap <= lift + 1e-6, || format!("gap {gap}, but a point is at {lift}"))?;
        }
        Ok(())
    });
}

/// Moves the second shape until it just touches, and returns the contact on the way; `None` if it is too close already.
fn bring_to_touch(pair: &mut Pair) -> Option<Contact> {
    let contact = Some(closest(&pair.pieces()[0], &pair.pieces()[1])).filter(|it| it.gap > 1e-3 * pair.size)?;
    pair.slide_to(0.0);
    Some(contact)
}

#[test]
fn a_slight_overlap_of_a_solid_is_no_deeper_than_the_move_that_made_it() {
    for_pairs_of(&WALLS, &POSINGS, |pair, rng| {
        let Some(touch) = bring_to_touch(pair).filter(|_| pair.shapes[1].is_solid()) else { return Ok(()) };
        let (start, Contact { normal, point_a, .. }) = (pair.frames[1], touch);
        for depth in [0.0, 1e-10, 1e-6, 1e-4] {
            let turn = Frame::new(vector(rng) * (0.1 * depth * pair.size), rotation(vector(rng) * 0.05 * depth));
            pair.frames[1] = Frame { origin: start.origin - normal * (depth * pair.size), ..start } * turn;
            let [a, b] = pair.pieces();
            let apart = separation(&a, &b);
            let (gap, witness) = (apart.gap / pair.size, distance(&b, point_a) / pair.size);
            let is_right =
                gap >= -1.5 * depth - 1e-8 && gap <= witness.max(0.0) + 1e-8 && (witness > -1e-8 || gap < 0.0);
            require(is_right, || format!("gap {gap} at depth {depth}, id {:x}", closest(&a, &b).id))?;
            for it in manifold(&a, &b, &apart, 0.05 * pair.size) {
                require(it.gap / pair.size >= -1.5 * depth - 1e-8, || {
                    format!("a contact at {} at depth {depth}", it.gap / pair.size)
                })?;
            }
        }
        Ok(())
    });
}

#[test]
fn an_anchor_follows_its_contact() {
    for_pairs_of(&WALLS, &[Posing::Random], |pair, rng| {
        if !pair.shapes[1].is_solid() || bring_to_touch(pair).is_none() {
            return Ok(());
        }
        let contact = closest(&pair.pieces()[0], &pair.pieces()[1]);
        let anchor = Anchor::new(&contact, &pair.frames[0], &pair.frames[1]);
        pair.frames[1] = pair.frames[1] * Frame::new(vector(rng) * 1e-4 * pair.size, rotation(vector(rng) * 1e-4));
        let (followed, found) =
            (anchor.at(&pair.frames[0], &pair.frames[1]), closest(&pair.pieces()[0], &pair.pieces()[1]));
        let error = (followed.gap - found.gap).abs() / pair.size;
        // A sharp corner on a rim has no normal of its own to follow.
        let is_same = followed.id == found.id && (found.normal - contact.normal).norm() < 0.1;
        require(error <= if is_same { 1e-10 } else { 1e-3 }, || format!("the gap is off by {error}"))
    });
}
