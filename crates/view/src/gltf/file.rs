//! The GLB container: lists of JSON objects that refer to each other by index, and one binary buffer.

use std::collections::BTreeMap;
use std::io::{self, Write};

use serde_json::{Value, json};

// Numbers that glTF takes from OpenGL.
const FLOAT: u32 = 5126;
const UNSIGNED_INT: u32 = 5125;
const ARRAY_BUFFER: u32 = 34962;
const ELEMENT_ARRAY_BUFFER: u32 = 34963;

#[derive(Default)]
pub(super) struct File {
    /// Each entry is JSON already, which takes a tenth of the memory of a `Value`.
    lists: BTreeMap<&'static str, Vec<String>>,
    binary: Vec<u8>,
}

impl File {
    /// Adds to one of the top-level lists, and returns the index there.
    pub(super) fn add(&mut self, list: &'static str, item: &Value) -> usize {
        let list = self.lists.entry(list).or_default();
        list.push(item.to_string());
        list.len() - 1
    }

    pub(super) fn add_vertices(&mut self, values: &[[f32; 3]]) -> usize {
        self.add_floats(values, Some(ARRAY_BUFFER))
    }

    pub(super) fn add_samples<const N: usize>(&mut self, values: &[[f32; N]]) -> usize {
        self.add_floats(values, None)
    }

    pub(super) fn add_triangles(&mut self, triangles: &[[u32; 3]]) -> usize {
        let view = self.add_view(triangles.iter().flatten().map(|i| i.to_le_bytes()), Some(ELEMENT_ARRAY_BUFFER));
        let count = 3 * triangles.len();
        self.add(
            "accessors",
            &json!({ "bufferView": view, "componentType": UNSIGNED_INT, "count": count, "type": "SCALAR" }),
        )
    }

    fn add_floats<const N: usize>(&mut self, values: &[[f32; N]], target: Option<u32>) -> usize {
        let view = self.add_view(values.iter().flatten().map(|x| x.to_le_bytes()), target);
        let kind = if N == 1 { "SCALAR".to_owned() } else { format!("VEC{N}") };
        let mut accessor = json!({ "bufferView": view, "componentType": FLOAT, "count": values.len(), "type": kind });
        // Positions and times must state their range.
        if target.is_some() || N == 1 {
            let extreme = |pick: fn(f32, f32) -> f32| -> Value {
                (0..N).map(|i| values.iter().map(|value| value[i]).reduce(pick)).collect()
            };
            (accessor["min"], accessor["max"]) = (extreme(f32::min), extreme(f32::max));
        }
        self.add("accessors", &accessor)
    }

    fn add_view(&mut self, words: impl Iterator<Item = [u8; 4]>, target: Option<u32>) -> usize {
        let start = self.binary.len();
        self.binary.extend(words.flatten());
        let mut view = json!({ "buffer": 0, "byteOffset": start, "byteLength": self.binary.len() - start });
        if let Some(target) = target {
            view["target"] = target.into();
        }
        self.add("bufferViews", &view)
    }

    pub(super) fn write(mut self, mut out: impl Write) -> io::Result<()> {
        if !self.binary.is_empty() {
            self.add("buffers", &json!({ "byteLength": self.binary.len() }));
        }
        let asset = json!({ "version": "2.0", "generator": concat!("Carom ", env!("CARGO_PKG_VERSION")) });
        let lists = self.lists.iter().map(|(name, items)| format!(r#","{name}":[{}]"#, items.join(",")));
        let mut text = format!(r#"{{"asset":{asset},"scene":0{}}}"#, lists.collect::<String>()).into_bytes();
        text.resize(text.len().next_multiple_of(4), b' ');

        let chunks = [(b"JSON", text), (b"BIN\0", self.binary)];
        let chunks = chunks.iter().filter(|(_, bytes)| !bytes.is_empty());
        let length = 12 + chunks.clone().map(|(_, bytes)| 8 + bytes.len()).sum::<usize>();
        let length = u32::try_from(length).map_err(|_| io::Error::other("a GLB file cannot hold more than 4 GB"))?;
        out.write_all([*b"glTF", 2u32.to_le_bytes(), length.to_le_bytes()].as_flattened())?;
        for (kind, bytes) in chunks {
            out.write_all([(bytes.len() as u32).to_le_bytes(), **kind].as_flattened())?;
            out.write_all(bytes)?;
        }
        Ok(())
    }
}
