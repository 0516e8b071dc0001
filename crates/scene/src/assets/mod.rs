//! The files that a scene refers to: meshes, point sets and height grids.

mod csv;
mod image;
mod obj;
mod plain;
mod stl;
mod surface;
#[cfg(test)]
mod tests;

use std::fs::{self, File};
use std::io::{self, Read};
use std::path::{Path, PathBuf};

use carom_geom::Vec3;

use surface::Surface;

// The limits keep a file and what is built from it within 2 GB together.
const MAX_FILE_BYTES: u64 = 512 << 20;
const MAX_SAMPLES: usize = 8193 * 8193;
const MAX_TRIANGLES: usize = 5_000_000;
/// An STL file gives each triangle its own three.
const MAX_VERTICES: usize = 3 * MAX_TRIANGLES;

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

/// Reads the vertices and triangles of an OBJ or STL file, as they stand in it.
pub fn read_mesh(path: &Path) -> Result<(Vec<Vec3>, Vec<[u32; 3]>), AssetError> {
    read(path, |bytes| {
        let surface = parse_surface(path, bytes)?;
        if surface.triangles.is_empty() {
            return Err(Fault::whole("it has vertices but no faces; a `hull` can be made of vertices alone"));
        }
        Ok((surface.vertices, surface.triangles))
    })
}

/// Reads the vertices of an OBJ or STL file, which need have no faces, or the `x, y, z` rows of a table.
pub fn read_points(path: &Path) -> Result<Vec<Vec3>, AssetError> {
    read(path, |bytes| match extension(path).as_str() {
        "csv" | "tsv" | "txt" | "xyz" => csv::parse_points(&plain::decode(bytes)?),
        _ => Ok(parse_surface(path, bytes)?.vertices),
    })
}

/// Reads a PNG heightmap or a CSV grid, and gives the heights row after row from `j = 0`, and the number of columns.
///
/// `height_range` holds the heights of black and white. An image needs it, and a CSV grid must not have it.
pub fn read_heights(path: &Path, height_range: Option<[f64; 2]>) -> Result<(Vec<f64>, usize), AssetError> {
    read(path, |bytes| {
        if bytes.starts_with(image::SIGNATURE) || extension(path) == "png" {
            return image::parse(&bytes, height_range);
        }
        let text = plain::decode(bytes).map_err(|fault| unknown_format(fault, "a PNG image or a CSV grid"))?;
        if height_range.is_some() {
            return Err(Fault::whole("`height_range` applies to an image, and this grid holds the heights themselves"));
        }
        csv::parse_grid(&text)
    })
}

fn read<T>(path: &Path, parse: impl FnOnce(Vec<u8>) -> Result<T, Fault>) -> Result<T, AssetError> {
    contents(path).and_then(parse).map_err(|fault| AssetError { path: path.to_owned(), fault })
}

fn contents(path: &Path) -> Result<Vec<u8>, Fault> {
    // Look before opening: opening a pipe waits for a writer, and a device may never end.
    let metadata = fs::metadata(path)?;
    if !metadata.is_file() {
        let kind = if metadata.is_dir() { "a folder" } else { "a device or a pipe" };
        return Err(Fault::whole(format!("it is {kind}, not a file")));
    }
    let size = metadata.len();
    if size == 0 {
        return Err(Fault::whole("it is empty"));
    }
    if size > MAX_FILE_BYTES {
        return Err(Fault::whole(format!("it has {size} bytes, and the limit is {} MiB", MAX_FILE_BYTES >> 20)));
    }
    let mut bytes = with_room(size as usize)?;
    File::open(path)?.take(size).read_to_end(&mut bytes)?;
    if bytes.starts_with(b"version https://git-lfs") {
        return Err(Fault::whole("it is a Git LFS pointer, not the file itself; run `git lfs pull`"));
    }
    Ok(bytes)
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

/// Tells the formats apart by content, since a binary STL file may also begin with `solid`.
fn parse_surface(path: &Path, bytes: Vec<u8>) -> Result<Surface, Fault> {
    const EXPECTED: &str = "an OBJ or STL file";
    let named_stl = extension(path) == "stl";
    let surface = if stl::is_whole_binary(&bytes) || (named_stl && plain::is_binary(&bytes)) {
        stl::parse_binary(&bytes)?
    } else {
        let text = plain::decode(bytes).map_err(|fault| unknown_format(fault, EXPECTED))?;
        let first_word = text.split_whitespace().next().unwrap_or_default();
        if named_stl || first_word.eq_ignore_ascii_case("solid") { stl::parse_text(&text)? } else { obj::parse(&text)? }
    };
    if surface.vertices.is_empty() {
        return Err(unknown_format(Fault::whole("it has no vertices"), EXPECTED));
    }
    Ok(surface)
}
