//! Writes the time in the corner of a picture, with a pen, so that no font is needed.

use nalgebra::Vector2;

use super::Picture;

type Point = Vector2<f64>;

const INK: [u8; 3] = [0x2b, 0x36, 0x42];
const PAPER: [u8; 3] = [0xff; 3];
/// Half the pen's width, in heights of a digit.
const PEN: f64 = 0.07;

/// The fewest decimals, up to nine, that show each of these times to within a thousandth of the span of them all.
pub(super) fn decimals_for(times: &[f64]) -> usize {
    let (first, last) = times.iter().fold((f64::MAX, f64::MIN), |(low, high), &time| (low.min(time), high.max(time)));
    let is_enough = |decimals: &usize| {
        let unit = libm::exp10(-(*decimals as f64));
        times.iter().all(|time| (time - (time / unit).round() * unit).abs() <= 1e-3 * (last - first) + 1e-12)
    };
    (0..9).find(is_enough).unwrap_or(9)
}

pub(super) fn stamp(picture: &mut Picture, time: f64, decimals: usize) {
    let mut strokes: Vec<Vec<Point>> = Vec::new();
    let mut length = 0.0;
    for letter in format!("{time:.decimals$} s").chars() {
        let shifted = |stroke: Vec<Point>| stroke.into_iter().map(|point| point + Point::x() * length).collect();
        strokes.extend(glyph(letter).into_iter().map(shifted));
        length += if matches!(letter, '.' | ' ') { 0.36 } else { 0.8 };
    }
    let height = (f64::from(picture.height()) / 36.0).max(9.0);
    let origin = Point::new(1.5 * height, 2.1 * height);
    for y in 0..(3.0 * height) as u32 {
        for x in 0..((length + 2.5) * height) as u32 {
            let at = Point::new(f64::from(x) + 0.5 - origin.x, origin.y - f64::from(y) - 0.5) / height;
            let cover = |distance: f64, reach: f64| ((reach - distance) * height + 0.5).clamp(0.0, 1.0);
            let to_middle = distance_to(at, Point::new(0.2, 0.5), Point::new(length - 0.55, 0.5));
            picture.tint(x, y, PAPER, 0.8 * cover(to_middle, 1.05));
            let segments = strokes.iter().flat_map(|stroke| stroke.windows(2));
            let to_ink = segments.map(|ends| distance_to(at, ends[0], ends[1])).fold(f64::MAX, f64::min);
            picture.tint(x, y, INK, cover(to_ink, PEN));
        }
    }
}

fn distance_to(point: Point, from: Point, to: Point) -> f64 {
    let share = ((point - from).dot(&(to - from)) / (to - from).norm_squared().max(1e-12)).clamp(0.0, 1.0);
    (point - from.lerp(&to, share)).norm()
}

/// Strokes in a box 0.56 wide and 1 high.
fn glyph(letter: char) -> Vec<Vec<Point>> {
    let line = |points: &[[f64; 2]]| points.iter().map(|&point| Point::from(point)).collect::<Vec<_>>();
    // Part of an ellipse: its centre, its radii, and the degrees that it runs from and to.
    let arc = |[x, y]: [f64; 2], [wide, high]: [f64; 2], from: f64, to: f64| {
        let angles = (0..=16).map(|step| libm::sincos((from + (to - from) * f64::from(step) / 16.0).to_radians()));
        angles.map(|(sin, cos)| Point::new(x + wide * cos, y + high * sin)).collect::<Vec<_>>()
    };
    let bowl = |from, to| arc([0.28, 0.31], [0.28, 0.31], from, to);
    let six = || vec![bowl(0.0, 360.0), arc([0.46, 0.35], [0.46, 0.65], 90.0, 180.0)];
    match letter {
        '0' => vec![arc([0.28, 0.5], [0.28, 0.5], 0.0, 360.0)],
        '1' => vec![line(&[[0.1, 0.8], [0.36, 1.0], [0.36, 0.0]])],
        '2' => vec![[arc([0.28, 0.73], [0.26, 0.27], 165.0, -35.0), line(&[[0.0, 0.0], [0.56, 0.0]])].concat()],
        '3' => vec![arc([0.27, 0.77], [0.25, 0.23], 155.0, -90.0), arc([0.27, 0.27], [0.28, 0.27], 90.0, -155.0)],
        '4' => vec![line(&[[0.44, 0.0], [0.44, 1.0], [0.0, 0.28], [0.58, 0.28]])],
        '5' => vec![[line(&[[0.5, 1.0], [0.1, 1.0]]), bowl(140.0, -150.0)].concat()],
        '6' => six(),
        '7' => vec![line(&[[0.0, 1.0], [0.56, 1.0], [0.18, 0.0]])],
        '8' => vec![arc([0.28, 0.77], [0.24, 0.23], 0.0, 360.0), arc([0.28, 0.27], [0.28, 0.27], 0.0, 360.0)],
        '9' => six().iter().map(|stroke| stroke.iter().map(|point| Point::new(0.56, 1.0) - point).collect()).collect(),
        '.' => vec![arc([0.06, 0.03], [0.02, 0.02], 0.0, 360.0)],
        's' => {
            vec![[arc([0.22, 0.53], [0.2, 0.17], 25.0, 270.0), arc([0.22, 0.18], [0.22, 0.18], 90.0, -155.0)].concat()]
        }
        _ => Vec::new(),
    }
}
