//! Animated GIF. All frames share one palette, and each holds only the pixels that changed.

use std::collections::{BTreeMap, BTreeSet, HashMap};
use std::io::{self, Write};

use color_quant::NeuQuant;
use gif::{Encoder, EncodingError, Frame, Repeat};

use super::{Picture, Progress, RenderOptions, Renderer, clock};
use crate::Recording;
use crate::error::{ViewError, check_range};

/// The last of the 256 indices leaves a pixel as it was.
const UNCHANGED: u8 = 255;
/// The palette is chosen from this many frames.
const PALETTE_FRAMES: usize = 5;
/// Hundredths of a second that the last frame stays, before the film repeats.
const REST_AT_END: u16 = 100;
/// Browsers slow down a GIF that is faster than this.
const MOST_FRAMES_PER_SECOND: f64 = 50.0;
const MOST_FRAMES: f64 = 100_000.0;

/// Which times a film shows, and how fast.
#[derive(Clone, Debug)]
pub struct Film {
    times: Vec<f64>,
    frames_per_second: f64,
    /// Enough for the clock to change about ten times a second.
    decimals: usize,
}

impl Film {
    /// From one time to another, at `speed` simulated seconds to each second of film.
    ///
    /// # Errors
    /// If the times are out of order, the speed is not positive, the rate is not from 1 to 50, or the film would have
    /// over 100,000 frames.
    pub fn new(from: f64, to: f64, speed: f64, frames_per_second: f64) -> Result<Self, ViewError> {
        if !(from <= to && from.is_finite()) {
            return Err(ViewError::Setting(format!("a film cannot run from {from} s to {to} s")));
        }
        check_range("the film's speed", speed, 1e-9, 1e9)?;
        check_range("the number of frames a second", frames_per_second, 1.0, MOST_FRAMES_PER_SECOND)?;
        let interval = speed / frames_per_second;
        let count = ((to - from) / interval).round() + 1.0;
        check_range("the film's number of frames", count, 1.0, MOST_FRAMES)?;
        let times = (0..count as u32).map(|frame| (from + f64::from(frame) * interval).min(to)).collect();
        Ok(Self { times, frames_per_second, decimals: (1.0 - libm::log10(speed)).ceil().max(0.0) as usize })
    }

    fn frames(&self) -> usize {
        self.times.len()
    }

    /// Hundredths of a second for which a frame shows. They are rounded so that the error does not build up.
    fn delay(&self, frame: usize) -> u16 {
        let start = |frame: usize| (100.0 * frame as f64 / self.frames_per_second).round();
        (start(frame + 1) - start(frame)) as u16 + if frame + 1 == self.frames() { REST_AT_END } else { 0 }
    }
}

impl Recording {
    /// Writes an animated GIF that repeats. `progress` is told the share that is done, from 0 to 1, and answers
    /// whether to go on.
    ///
    /// # Errors
    /// If the film goes beyond the recording, `progress` says to stop, or the output cannot be written.
    pub fn write_gif(
        &self,
        film: &Film,
        options: RenderOptions,
        out: impl Write,
        progress: impl Fn(f64) -> bool + Sync,
    ) -> Result<(), ViewError> {
        self.check_times(&film.times)?;
        let renderer = Renderer::new(self, options, &[], Progress::new(film.frames(), &progress));
        let shoot = |frame: usize| {
            let mut picture = renderer.trace(film.times[frame])?;
            clock::stamp(&mut picture, film.times[frame], film.decimals);
            Ok::<_, ViewError>(picture)
        };
        let spread: BTreeSet<usize> =
            (0..PALETTE_FRAMES).map(|i| i * (film.frames() - 1) / (PALETTE_FRAMES - 1)).collect();
        let early = spread.into_iter().map(|frame| shoot(frame).map(|picture| (frame, picture)));
        let mut early: BTreeMap<usize, Picture> = early.collect::<Result<_, _>>()?;
        let mut palette = Palette::for_pictures(early.values());
        let (width, height) = (options.width as u16, options.height as u16);
        let mut encoder = Encoder::new(out, width, height, palette.colors.as_flattened()).map_err(to_io)?;
        encoder.set_repeat(Repeat::Infinite).map_err(to_io)?;
        let mut shown = vec![UNCHANGED; usize::from(width) * usize::from(height)];
        for frame in 0..film.frames() {
            let picture = early.remove(&frame).map_or_else(|| shoot(frame), Ok)?;
            let indices: Vec<u8> = picture.pixels().iter().map(|&color| palette.nearest(color)).collect();
            let changes = Frame { delay: film.delay(frame), ..changes(&shown, &indices, usize::from(width)) };
            encoder.write_frame(&changes).map_err(to_io)?;
            shown = indices;
        }
        encoder.into_inner().map_err(to_io)?;
        Ok(())
    }
}

fn to_io(error: EncodingError) -> io::Error {
    match error {
        EncodingError::Io(error) => error,
        other => io::Error::other(other),
    }
}

/// The smallest frame that turns one picture into the next.
fn changes(before: &[u8], after: &[u8], width: usize) -> Frame<'static> {
    let changed = (0..after.len()).filter(|&at| before[at] != after[at]).map(|at| (at % width, at / width));
    let span =
        changed.map(|(x, y)| [x, y, x, y]).reduce(|[a, b, c, d], [x, y, ..]| [a.min(x), b.min(y), c.max(x), d.max(y)]);
    let [left, top, right, bottom] = span.unwrap_or_default();
    let within = (top..=bottom).flat_map(|y| y * width + left..=y * width + right);
    Frame {
        left: left as u16,
        top: top as u16,
        width: (right - left + 1) as u16,
        height: (bottom - top + 1) as u16,
        transparent: Some(UNCHANGED),
        dispose: gif::DisposalMethod::Keep,
        buffer: within.map(|at| if before[at] == after[at] { UNCHANGED } else { after[at] }).collect(),
        ..Frame::default()
    }
}

struct Palette {
    colors: Vec<[u8; 3]>,
    known: HashMap<[u8; 3], u8>,
}

impl Palette {
    fn for_pictures<'a>(pictures: impl Iterator<Item = &'a Picture>) -> Self {
        let mut counts = BTreeMap::new();
        pictures.flat_map(Picture::pixels).for_each(|&color| *counts.entry(color).or_insert(0usize) += 1);
        // By its area alone, the floor would take most of the palette and leave small bodies dull.
        let weighted = counts.iter().flat_map(|(&[r, g, b], count)| std::iter::repeat_n([r, g, b, 255], count.isqrt()));
        // NeuQuant learns a little from each pixel, and needs this many to settle.
        let lessons: Vec<[u8; 4]> = weighted.collect();
        let lessons = lessons.repeat(200_000usize.div_ceil(lessons.len()));
        let learned = NeuQuant::new(1, usize::from(UNCHANGED), lessons.as_flattened()).color_map_rgb();
        Self { colors: learned.as_chunks().0.to_vec(), known: HashMap::new() }
    }

    fn nearest(&mut self, color: [u8; 3]) -> u8 {
        *self.known.entry(color).or_insert_with(|| {
            let distance = |other: &[u8; 3]| (0..3).map(|i| u32::from(color[i].abs_diff(other[i])).pow(2)).sum::<u32>();
            (0..UNCHANGED).zip(&self.colors).min_by_key(|(_, other)| distance(other)).map_or(0, |(index, _)| index)
        })
    }
}
