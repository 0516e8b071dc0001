//! STL, binary and text. Its normals are not read, since triangles have two sides.

use carom_geom::Vec3;

use super::surface::Surface;
use super::{Fault, MAX_TRIANGLES, plain, with_room};

/// Free text, followed by the number of triangles.
const HEADER_BYTES: usize = 80;
/// A normal and three corners in `f32`, and two spare bytes.
const RECORD_BYTES: usize = 50;

/// The number of triangles that a binary file declares, and the bytes that should hold them.
fn declared(bytes: &[u8]) -> Option<(usize, &[u8])> {
    let (count, records) = bytes.get(HEADER_BYTES..)?.split_first_chunk()?;
    Some((u32::from_le_bytes(*count) as usize, records))
}

pub(super) fn is_whole_binary(bytes: &[u8]) -> bool {
    declared(bytes).is_some_and(|(count, records)| count.checked_mul(RECORD_BYTES) == Some(records.len()))
}

pub(super) fn parse_binary(bytes: &[u8]) -> Result<Surface, Fault> {
    let (count, records) = declared(bytes).ok_or_else(|| Fault::whole("it is truncated within the STL header"))?;
    let (records, _padding) = records.as_chunks::<RECORD_BYTES>();
    let held = records.len();
    if held != count {
        let fault = if held < count { "truncated" } else { "damaged" };
        return Err(Fault::whole(format!("it is {fault}: the header declares {count} triangles, and {held} follow")));
    }
    if count > MAX_TRIANGLES {
        return Err(Fault::whole(format!("it has {count} triangles, and the limit is {MAX_TRIANGLES}")));
    }
    let mut surface = Surface { vertices: with_room(3 * count)?, triangles: with_room(count)? };
    for (k, record) in (0..).zip(records) {
        for corner in record.as_chunks::<4>().0[3..].chunks_exact(3) {
            let vertex = Vec3::from_fn(|axis, _| f32::from_le_bytes(corner[axis]).into());
            if !vertex.iter().all(|x| x.is_finite()) {
                return Err(Fault::whole(format!("triangle {} has a coordinate that is not a finite number", k + 1)));
            }
            surface.vertices.push(vertex);
        }
        surface.triangles.push([3 * k, 3 * k + 1, 3 * k + 2]);
    }
    Ok(surface)
}

pub(super) fn parse_text(text: &str) -> Result<Surface, Fault> {
    let mut reader = TextReader::default();
    for (number, line) in plain::lines(text) {
        reader.line(line).map_err(|message| Fault::OnLine(number, message))?;
    }
    if reader.inside_solid || !reader.corners.is_empty() {
        return Err(Fault::whole("it is truncated: it ends before `endsolid`"));
    }
    Ok(reader.surface)
}

#[derive(Default)]
struct TextReader {
    surface: Surface,
    /// Of the facet being read.
    corners: Vec<u32>,
    inside_solid: bool,
}

impl TextReader {
    fn line(&mut self, line: &str) -> Result<(), String> {
        let mut words = line.split_whitespace();
        while let Some(word) = words.next() {
            let is = |keyword: &str| word.eq_ignore_ascii_case(keyword);
            if is("vertex") {
                self.corners.push(self.surface.add_vertex(plain::vertex(&mut words)?)?);
            } else if is("endloop") {
                self.surface.add_face(&self.corners)?;
                self.corners.clear();
            } else if (is("facet") || is("loop")) && !self.corners.is_empty() {
                return Err("a facet starts before the last one's `endloop`".into());
            } else if is("solid") || is("endsolid") {
                self.inside_solid = is("solid");
                // The rest of the line is a name, which may hold any word.
                break;
            }
        }
        Ok(())
    }
}
