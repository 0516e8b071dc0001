//! Tells from a small sample that a large fill will run out of tries.
//!
//! How dense a random fill gets depends on its tries for each body, and hardly on their number. So a sample is placed
//! in a periodic cell at the same density. Every simplification favours the sample: if that fails, so would the fill.

use carom_geom::{Aabb, Frame, Shape, Vec3};

use super::fill::{cubes, volume_of};
use super::{Fill, Random, Room, radius_of};
use crate::InputError;
use crate::periodic::Space;

/// The first is quick, and the second catches closer cases.
const SAMPLES: [usize; 2] = [1000, 10_000];
/// A sample is at most one in so many copies, which bounds what it adds to a fill that succeeds.
const LEAST_STRIDE: usize = 10;
/// A sample's tries for each body, as a multiple of the fill's.
const EXTRA_TRIES: f64 = 1.1;
/// A sample's volume must be that of so many of its largest copy, or chance would decide how it packs.
const FEWEST_LARGE: f64 = 100.0;
/// In bodies. Between closer walls, or in a shorter period, they form layers and pack differently.
const NARROW: f64 = 4.0;
/// The points that measure how much of the region earlier bodies take.
const PROBES: usize = 20_000;

/// A fill that is about to begin.
pub(super) struct Rehearsal<'a> {
    pub(super) fill: &'a Fill<'a>,
    /// Of all copies, largest first.
    pub(super) scales: &'a [f64],
    pub(super) tries: u64,
}

impl Rehearsal<'_> {
    /// About how many copies would find room, if the sample shows that not all would.
    pub(super) fn shortfall(&self) -> Result<Option<usize>, InputError> {
        let count = self.scales.len();
        for size in SAMPLES.into_iter().filter(|size| size * LEAST_STRIDE <= count) {
            let stride = count as f64 / size as f64;
            // The smallest of each run of copies stands for the run.
            let sample: Vec<f64> =
                (1..=size).map(|run| self.scales[(run as u64 * count as u64 / size as u64) as usize - 1]).collect();
            let tries = (EXTRA_TRIES * self.tries as f64 / stride) as u64;
            let mut unplaced = if size == SAMPLES[0] { self.unplaced_alone(&sample, 2 * tries)? } else { 0 };
            if unplaced == 0 && self.fill.room.copies_meet {
                unplaced = self.unplaced_together(&sample, stride, tries)?;
            }
            if unplaced > 0 {
                return Ok(Some(count / size * (size - unplaced)));
            }
        }
        Ok(None)
    }

    /// The copies that are left when the tries run out in the real region, with no copy in the way of another.
    fn unplaced_alone(&self, sample: &[f64], tries: u64) -> Result<usize, InputError> {
        // No copy's bad luck may use up much of the total.
        let (fill, most_each, mut tries) = (self.fill, tries as usize / 100, 0..tries);
        let (mut random, mut placed) = (Random::new(0, 0), 0);
        for &scale in sample {
            let shape = fill.generator.scaled(scale)?.shape;
            let mut poses = tries.by_ref().take(most_each).filter_map(|_| fill.draw(&shape, &mut random));
            placed += usize::from(poses.any(|(position, turn)| self.is_clear(&shape, Frame::new(position, turn))));
            if tries.is_empty() {
                return Ok(sample.len() - placed);
            }
        }
        Ok(0)
    }

    /// The copies that are left when the tries run out in a cell with their share of the region's free volume.
    fn unplaced_together(&self, sample: &[f64], stride: f64, tries: u64) -> Result<usize, InputError> {
        let generator = self.fill.generator;
        let Some((sample, worth)) = without_giants(sample) else { return Ok(0) };
        // The density that a sample reaches varies by a quarter of this.
        let margin = 1.0 + worth.sqrt().recip();
        let left_out = cubes(self.scales) - stride * cubes(sample);
        let largest = generator.scaled(sample[0])?.shape;
        let Some(mut cell) = self.cell(&largest, left_out, margin / stride) else { return Ok(0) };
        let (mut random, mut tries) = (Random::new(0, 0), 0..tries);
        for (placed, &scale) in sample.iter().enumerate() {
            let shape = generator.scaled(scale)?.shape;
            if tries.find_map(|_| cell.try_once(&shape, &mut random)).is_none() {
                return Ok(sample.len() - placed);
            }
        }
        Ok(0)
    }

    /// An empty box with a `share` of the free volume. It is periodic along each axis on which it is shorter than the
    /// region. `left_out` is the sum of the cubed scales that the sample does not account for.
    fn cell(&self, largest: &Shape, left_out: f64, share: f64) -> Option<Fill<'_>> {
        let Fill { generator, mut bounds, mut endless, .. } = *self.fill;
        let (shape, is_box) = (&generator.body.shape, self.fill.container.is_none());
        let reach = if is_box && !generator.turns {
            largest.bounds(&Frame::new(Vec3::zeros(), generator.body.orientation)).map(|it| it.max - it.min)?
        } else {
            Vec3::repeat(2.0 * radius_of(largest))
        };
        let widths = (bounds.max - bounds.min).component_div(&reach);
        let free = match widths.min() < NARROW {
            true if is_box => self.fill.volume,
            true => return None,
            // The parts of a compound may overlap, so that its volume counts twice.
            false => self.open_volume(largest) - if shape.is_convex() { left_out * volume_of(shape) } else { 0.0 },
        };
        let mut axes = [0, 1, 2];
        axes.sort_by(|&a, &b| widths[a].total_cmp(&widths[b]));
        // Copies that are turned at random form no layers.
        let shortest = if generator.turns { 2.0 } else { NARROW };
        let mut rest = free.max(0.0) * share / reach.product();
        for (axis, axes_left) in axes.into_iter().zip([3.0, 2.0, 1.0]) {
            let side = libm::pow(rest, 1.0 / axes_left).max(shortest);
            if is_box && widths[axis] <= side.max(NARROW) {
                rest /= widths[axis];
            } else {
                (bounds.min[axis], bounds.max[axis], endless[axis]) = (0.0, side * reach[axis], true);
                rest /= side;
            }
        }
        let Aabb { min, max } = bounds;
        let space = Space([0, 1, 2].map(|axis| endless[axis].then_some([min[axis], max[axis]])));
        let room = Room::empty(space, generator, &bounds);
        Some(Fill { generator, bounds, container: None, volume: (max - min).product(), endless, room })
    }

    /// The region outside the earlier bodies. What lies within a copy's reach of them counts twice, since copies may
    /// pack closer there, as they do between shelves.
    fn open_volume(&self, copy: &Shape) -> f64 {
        let (speck, mut random) = (Shape::sphere(1e-3 * radius_of(copy)), Random::new(0, 0));
        let (mut all, mut buried, mut near) = (0.0, 0.0, 0.0);
        for (position, turn) in (0..PROBES).filter_map(|_| self.fill.draw(&speck, &mut random)) {
            let frame = Frame::new(position, turn);
            all += 1.0;
            if !self.is_clear(&speck, frame) {
                buried += 1.0;
            } else if !self.is_clear(copy, frame) {
                near += 1.0;
            }
        }
        // Less four standard deviations.
        let surely_buried = buried - 4.0 * f64::sqrt(buried * (1.0 - buried / all));
        self.fill.volume * (1.0 + (near - surely_buried.max(0.0)) / all.max(1.0))
    }

    fn is_clear(&self, shape: &Shape, frame: Frame) -> bool {
        self.fill.room.blocker(shape, &frame, |_| true).is_none()
    }
}

/// The sample without copies that are too large and rare for it, and its volume in units of the largest that is left.
fn without_giants(sample: &[f64]) -> Option<(&[f64], f64)> {
    let tails = (0..sample.len()).map(|first| &sample[first..]);
    tails.map(|tail| (tail, cubes(tail) / cubes(&tail[..1]))).find(|it| it.1 >= FEWEST_LARGE)
}
