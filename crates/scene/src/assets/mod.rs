//! The files that a scene refers to: meshes, point sets and height grids.

mod csv;
mod esri;
mod files;
mod gltf;
mod image;
mod lattice;
mod obj;
mod plain;
mod ply;
mod points;
mod stl;
mod surface;
#[cfg(test)]
mod tests;

use std::io;
use std::path::{Path, PathBuf};

use carom_geom::Vec3;

pub(crate) use files::{Files, Packed, portable};
use surface::Surface;

// The limits keep a file and what is built from it within 2 GB together.
const MAX_FILE_BYTES: u64 = 512 << 20;
const MAX_SAMPLES: usize = 8193 * 8193;
const MAX_TRIANGLES: usize = 5_000_000;
/// An STL file gives each triangle its own three.
const MAX_VERTICES: usize = 3 * MAX_TRIANGLES;

/// What a terrain file has in place of a height where there is no data, unless it says otherwise.
const NO_DATA: f64 = -9999.0;

/// A file that is missing, unreadable or malformed. Its message names the file and the fault.
#[derive(Debug, thiserror::Error)]
#[error("{}: {fault}", path.display())]
pub struct AssetError {
    path: PathBuf,
    fault: Fault,
}

#[derive(Debug, thiserror::Error)]
enum Fault {
    #[error("cannot read it: {0}")]
    Unreadable(#[from] io::Error),
    #[error("line {0}: {1}")]
    OnLine(usize, String),
    #[error("{0}")]
    Whole(String),
}

impl Fault {
    fn whole(message: impl Into<String>) -> Self {
        Self::Whole(message.into())
    }
}

/// The samples of a heightfield, as [`Shape::heightfield`](carom_geom::Shape::heightfield) takes them.
#[derive(Clone, Debug, PartialEq)]
#[non_exhaustive]
pub struct Grid {
    /// Row after row from `j = 0`, with NaN where there is no data.
    pub heights: Vec<f64>,
    /// The length of a row.
    pub columns: usize,
    /// The spacing along x and y, if the file gives it.
    pub cell: Option<[f64; 2]>,
}

/// Reads the vertices and triangles of an OBJ, STL, PLY or glTF file.
pub fn read_mesh(path: &Path) -> Result<(Vec<Vec3>, Vec<[u32; 3]>), AssetError> {
    Files::default().mesh(path)
}

/// Reads the points of a table, or the vertices of a mesh file. If that has faces, only their corners count.
pub fn read_points(path: &Path) -> Result<Vec<Vec3>, AssetError> {
    Files::default().points(path)
}

/// Reads a PNG heightmap, an ESRI ASCII grid, a CSV grid, or a list of points that lie on a grid.
///
/// `height_range` holds the heights of black and white. An image needs it, and the others must not have it.
pub fn read_heights(path: &Path, height_range: Option<[f64; 2]>) -> Result<Grid, AssetError> {
    Files::default().heights(path, height_range)
}

impl Files {
    pub(crate) fn mesh(&self, path: &Path) -> Result<(Vec<Vec3>, Vec<[u32; 3]>), AssetError> {
        self.parse(path, |bytes| {
            let surface = self.surface(path, bytes)?;
            if surface.triangles.is_empty() {
                return Err(Fault::whole("it has vertices but no faces; a `hull` can be made of vertices alone"));
            }
            Ok((surface.vertices, surface.triangles))
        })
    }

    pub(crate) fn points(&self, path: &Path) -> Result<Vec<Vec3>, AssetError> {
        self.parse(path, |bytes| match extension(path).as_str() {
            "csv" | "tsv" | "txt" | "xyz" => {
                points::of_table(&csv::parse(&plain::decode(bytes)?, points::named_axes, MAX_VERTICES)?)
            }
            _ => Ok(self.surface(path, bytes)?.into_points()),
        })
    }

    pub(crate) fn heights(&self, path: &Path, height_range: Option<[f64; 2]>) -> Result<Grid, AssetError> {
        self.parse(path, |bytes| {
            if bytes.starts_with(image::SIGNATURE) || extension(path) == "png" {
                return image::parse(&bytes, height_range);
            }
            let expected = "a PNG image, an ESRI ASCII grid or a CSV grid";
            let text = plain::decode(bytes).map_err(|fault| unknown_format(fault, expected))?;
            if height_range.is_some() {
                let fault = "`height_range` applies to an image, and this grid holds the heights themselves";
                return Err(Fault::whole(fault));
            }
            if esri::has_header(&text) { esri::parse(&text) } else { grid_of(&text, path) }
        })
    }

    fn parse<T>(&self, path: &Path, parse: impl FnOnce(Vec<u8>) -> Result<T, Fault>) -> Result<T, AssetError> {
        self.contents(path).and_then(parse).map_err(|fault| AssetError { path: path.to_owned(), fault })
    }

    /// Tells the formats apart by content, since a binary STL file may also begin with `solid`.
    fn surface(&self, path: &Path, bytes: Vec<u8>) -> Result<Surface, Fault> {
        const EXPECTED: &str = "an OBJ, STL, PLY or glTF file";
        let named_stl = extension(path) == "stl";
        let surface = if stl::is_whole_binary(&bytes) {
            stl::parse_binary(&bytes)?
        } else if bytes.starts_with(ply::SIGNATURE) || extension(path) == "ply" {
            ply::parse(&bytes)?
        } else if bytes.starts_with(gltf::SIGNATURE) || gltf::is_named(path) {
            gltf::parse(&bytes, path, self)?
        } else if named_stl && plain::is_binary(&bytes) {
            stl::parse_binary(&bytes)?
        } else {
            let text = plain::decode(bytes).map_err(|fault| unknown_format(fault, EXPECTED))?;
            let is_solid = text.split_whitespace().next().is_some_and(|word| word.eq_ignore_ascii_case("solid"));
            if named_stl || is_solid { stl::parse_text(&text)? } else { obj::parse(&text)? }
        };
        if surface.vertices.is_empty() {
            return Err(unknown_format(Fault::whole("it has no vertices"), EXPECTED));
        }
        Ok(surface)
    }
}

/// A table holds either the heights themselves or a list of points.
fn grid_of(text: &str, path: &Path) -> Result<Grid, Fault> {
    let table = csv::parse(text, points::named_axes, MAX_SAMPLES)?;
    if extension(path) == "xyz" || points::is_list(&table) {
        return lattice::grid(&points::of_table(&table)?);
    }
    table.refuse_labels()?;
    Ok(Grid { heights: table.values, columns: table.columns, cell: None })
}

/// Appends one of a file's numbers, within the limit on their count.
fn push_sample(values: &mut Vec<f64>, value: f64) -> Result<(), String> {
    if values.len() == MAX_SAMPLES {
        return Err(format!("more than the limit of {MAX_SAMPLES} numbers"));
    }
    if values.len() == values.capacity() {
        // Doubling would overshoot the limit by half a gigabyte.
        let more = values.len().max(64).min(MAX_SAMPLES - values.len());
        values.try_reserve_exact(more).map_err(|_| "there is not enough memory to read on")?;
    }
    values.push(value);
    Ok(())
}

/// An empty vector with room for `count` items, or a fault where `Vec::with_capacity` would abort.
fn with_room<T>(count: usize) -> Result<Vec<T>, Fault> {
    let mut items = Vec::new();
    items.try_reserve_exact(count).map_err(|_| Fault::whole("there is not enough memory to read it"))?;
    Ok(items)
}

fn extension(path: &Path) -> String {
    path.extension().unwrap_or_default().to_string_lossy().to_ascii_lowercase()
}

fn unknown_format(fault: Fault, expected: &str) -> Fault {
    Fault::whole(format!("{fault}; expected {expected}"))
}
