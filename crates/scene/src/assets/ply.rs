//! PLY, text and binary. Only the positions of the vertices and the corners of the faces are read.

use std::io::ErrorKind;

use ply_rs_bw::parser::{ParseError, Parser, Reader};
use ply_rs_bw::ply::{ElementDef, Encoding, Property, PropertyAccess, PropertyAccessResult, PropertyType, ScalarType};

use super::surface::Surface;
use super::{Fault, MAX_TRIANGLES, MAX_VERTICES};

pub(super) const SIGNATURE: &[u8] = b"ply";
const AXES: [&str; 3] = ["x", "y", "z"];

struct Vertex([f64; 3]);

impl PropertyAccess for Vertex {
    fn new() -> Self {
        Self([0.0; 3])
    }

    fn set_property(&mut self, name: &str, property: Property) -> PropertyAccessResult {
        let Some(axis) = AXES.iter().position(|axis| *axis == name) else { return PropertyAccessResult::Ignored };
        let value = match property {
            Property::Double(value) => Some(value),
            Property::Int(value) => Some(value.into()),
            Property::UInt(value) => Some(value.into()),
            // The other scalars fit an `f32`.
            other => other.to_f32_lossy().map(f64::from),
        };
        value
            .map(|value| self.0[axis] = value)
            .map_or(PropertyAccessResult::UnsupportedType, |()| PropertyAccessResult::Set)
    }
}

/// `None` unless it has a list of indices, none of them negative.
struct Face(Option<Vec<u32>>);

impl PropertyAccess for Face {
    fn new() -> Self {
        Self(None)
    }

    fn set_property(&mut self, name: &str, property: Property) -> PropertyAccessResult {
        if !matches!(name, "vertex_indices" | "vertex_index") {
            return PropertyAccessResult::Ignored;
        }
        self.0 = property.to_u32_list();
        PropertyAccessResult::Set
    }
}

pub(super) fn parse(bytes: &[u8]) -> Result<Surface, Fault> {
    let reader = &mut Reader::new(bytes);
    let header = Parser::<Face>::new().read_header(reader).map_err(|error| invalid(&error, true))?;
    let is_text = header.encoding == Encoding::Ascii;
    let elements = || header.elements.values().filter(|element| !element.properties.is_empty());
    for ElementDef { name, count, .. } in elements() {
        let limit = if name == "face" { MAX_TRIANGLES } else { MAX_VERTICES };
        if *count > limit {
            return Err(Fault::whole(format!("it has {count} of `{name}`, and the limit is {limit}")));
        }
    }
    let (mut surface, mut faces) = (Surface::default(), Vec::new());
    for element in elements() {
        if element.name == "vertex" {
            let vertices = Parser::new().read_payload_for_element(reader, &vertex_layout(element, is_text)?, &header);
            for (index, Vertex(vertex)) in vertices.map_err(|error| invalid(&error, is_text))?.into_iter().enumerate() {
                surface.add_vertex(vertex.into()).map_err(|fault| Fault::whole(format!("vertex {index}: {fault}")))?;
            }
        } else {
            let items = Parser::new().read_payload_for_element(reader, element, &header);
            let items = items.map_err(|error| invalid(&error, is_text))?;
            if element.name == "face" {
                faces = items;
            }
        }
    }
    for (index, Face(corners)) in faces.into_iter().enumerate() {
        let corners = corners.ok_or_else(|| "expected `vertex_indices`, a list of whole numbers from 0".to_owned());
        let added = corners.and_then(|corners| surface.add_face(&corners));
        added.map_err(|fault| Fault::whole(format!("face {index}: {fault}")))?;
    }
    Ok(surface)
}

/// In text, a coordinate keeps every digit that is written, whatever its declared type.
fn vertex_layout(element: &ElementDef, is_text: bool) -> Result<ElementDef, Fault> {
    let mut layout = element.clone();
    for axis in AXES {
        match layout.properties.get_mut(axis).map(|property| &mut property.data_type) {
            Some(PropertyType::Scalar(kind)) if is_text => *kind = ScalarType::Double,
            Some(PropertyType::Scalar(_)) => {}
            _ => return Err(Fault::whole(format!("its vertices have no number `{axis}`"))),
        }
    }
    Ok(layout)
}

fn invalid(error: &ParseError, is_text: bool) -> Fault {
    // Its further lines repeat the input, at any length.
    let said: String = error.to_string().chars().take_while(|&c| c != '\n').take(120).collect();
    let cause = error.line().and_then(|_| said.split_once(": ")).map_or(said.as_str(), |(_, cause)| cause);
    match error.line().filter(|_| is_text) {
        _ if error.kind() == ErrorKind::UnexpectedEof => Fault::whole(format!("it is truncated: {cause}")),
        Some(line) => Fault::OnLine(line, format!("this is not valid PLY: {cause}")),
        None => Fault::whole(format!("it is not a valid PLY file: {cause}")),
    }
}
