//! Finding the centres of pressure of faces that slide.
//!
//! Friction acts at the centre of pressure, and its moment moves that centre. Solving again and again for the last one
//! is slow, and on a narrow face it overshoots by more each time. So each guess is the blend of the last three results
//! whose shifts cancel best, as in Anderson's method.

use nalgebra::{Matrix2, Vector2};
use smallvec::SmallVec;

use super::modes::Mode;

/// Where a solve has put one face's centre, and how far that is from where it was taken to be, in radii of the face.
#[derive(Clone, Copy)]
struct Centre {
    manifold: usize,
    place: Vector2<f64>,
    shift: Vector2<f64>,
}

type Round = SmallVec<[Centre; 2]>;

/// The results of the last rounds of one stage.
#[derive(Default)]
pub(super) struct Centres {
    last: Round,
    earlier: [Round; 2],
}

impl Centres {
    #[inline]
    pub(super) fn begin_round(&mut self) {
        if !self.last.is_empty() {
            self.earlier.swap(0, 1);
            self.earlier[0] = std::mem::take(&mut self.last);
        }
    }

    /// For a face whose loads were those `before` the solve.
    #[inline]
    pub(super) fn note(&mut self, manifold: usize, before: [f64; 3], mode: &Mode) {
        let [load, tilts @ ..] = mode.loads;
        let scale = if before[0] == 0.0 { 0.0 } else { load / before[0] };
        let (place, unit) = (Vector2::from(tilts), load.max(mode.slack));
        let shift = (place - Vector2::new(before[1], before[2]) * scale) / unit;
        self.last.push(Centre { manifold, place: place / unit, shift });
    }

    #[inline]
    pub(super) fn greatest_shift(&self) -> f64 {
        self.last.iter().fold(0.0, |most, it| most.max(it.shift.amax()))
    }

    /// Gives the faces their next guesses.
    pub(super) fn extrapolate(&self, modes: &mut [Mode]) {
        let steps = |face: usize, part: fn(&Centre) -> Vector2<f64>| {
            let step = |round: &Round| round.get(face).map_or(Vector2::zeros(), |it| part(it) - part(&self.last[face]));
            Matrix2::from_columns(&self.earlier.each_ref().map(step))
        };
        let (mut normal, mut aim) = (Matrix2::zeros(), Vector2::zeros());
        for (face, it) in self.last.iter().enumerate() {
            let changes = steps(face, |it| it.shift);
            (normal, aim) = (normal + changes.tr_mul(&changes), aim - changes.tr_mul(&it.shift));
        }
        // On a line both steps are parallel. The later then takes all the weight, as in the secant method.
        let damping = Matrix2::from_diagonal(&Vector2::new(1e-12 * normal.m11, 1e-4 * normal.m22 + 1e-12 * normal.m11));
        let Some(inverse) = (normal + damping).try_inverse() else { return };
        let onward = |face: usize| steps(face, |it| it.place) * (inverse * aim);
        // A centre that the shifts lead away from is unstable, or not there at all.
        let ahead: f64 = self.last.iter().enumerate().map(|(face, it)| (it.shift + onward(face)).dot(&it.shift)).sum();
        for (face, it) in self.last.iter().enumerate().filter(|_| ahead > 0.0) {
            let mode = &mut modes[it.manifold];
            let tilts = (it.place + onward(face)) * mode.loads[0].max(mode.slack);
            mode.loads[1..].copy_from_slice(tilts.as_slice());
        }
    }
}
