//! A grid of pixels.

use std::io::{self, Write};

use crate::ViewError;

/// A picture in sRGB, eight bits to a channel.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Picture {
    width: u32,
    height: u32,
    pixels: Vec<[u8; 3]>,
}

impl Picture {
    pub(super) fn from_fn(width: u32, height: u32, pixel: impl Fn(u32, u32) -> [u8; 3]) -> Self {
        let pixels = (0..height).flat_map(|y| (0..width).map(move |x| (x, y))).map(|(x, y)| pixel(x, y)).collect();
        Self { width, height, pixels }
    }

    /// In pixels.
    pub fn width(&self) -> u32 {
        self.width
    }

    /// In pixels.
    pub fn height(&self) -> u32 {
        self.height
    }

    /// Row after row, from the top left.
    pub fn pixels(&self) -> &[[u8; 3]] {
        &self.pixels
    }

    /// Writes it as a PNG file.
    ///
    /// # Errors
    /// If the output cannot be written.
    pub fn write_png(&self, out: impl Write) -> Result<(), ViewError> {
        let mut encoder = png::Encoder::new(out, self.width, self.height);
        encoder.set_color(png::ColorType::Rgb);
        let written = encoder.write_header().and_then(|mut writer| {
            writer.write_image_data(self.pixels.as_flattened())?;
            writer.finish()
        });
        written.map_err(|error| match error {
            png::EncodingError::IoError(error) => error.into(),
            other => io::Error::other(other).into(),
        })
    }

    /// Copies in a picture that fits, with its top left at `corner`.
    pub(super) fn paste(&mut self, other: &Self, [left, top]: [u32; 2]) {
        let rows = self.pixels.chunks_mut(self.width as usize).skip(top as usize);
        for (row, source) in rows.zip(other.pixels.chunks(other.width as usize)) {
            row[left as usize..][..source.len()].copy_from_slice(source);
        }
    }

    /// Lays a colour over a pixel, if there is one at that place.
    pub(super) fn tint(&mut self, x: u32, y: u32, color: [u8; 3], opacity: f64) {
        if x < self.width && y < self.height {
            for (old, new) in self.pixels[(y * self.width + x) as usize].iter_mut().zip(color) {
                *old = (f64::from(*old) + opacity * (f64::from(new) - f64::from(*old))).round() as u8;
            }
        }
    }
}
