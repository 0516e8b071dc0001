//! The file that `--save` writes.

use std::io::{self, Write};

use carom_sim::{Snapshot, World};
use serde::{Deserialize, Serialize};

use crate::error::Fault;
use crate::header::Header;
use crate::json::Document;

/// The value of the key `format`, which tells a saved state from a scene.
pub(crate) const FORMAT: &str = "carom-state";
/// The newest version of this wrapper. The snapshot inside has a version of its own.
pub(crate) const VERSION: u32 = 1;

#[derive(Serialize, Deserialize)]
#[serde(deny_unknown_fields)]
struct Saved {
    format: String,
    version: u32,
    scene: Header,
    world: Snapshot,
}

pub(crate) fn write(header: &Header, world: &World, mut out: impl Write) -> io::Result<()> {
    let saved = Saved { format: FORMAT.to_owned(), version: VERSION, scene: header.clone(), world: world.snapshot() };
    serde_json::to_writer(&mut out, &saved)?;
    out.write_all(b"\n")
}

pub(crate) fn read(document: &Document) -> Result<(Header, World), Fault> {
    let saved: Saved = document.parse(&document.text)?;
    let world = World::restore(saved.world).map_err(|error| Fault::at("world", error))?;
    Ok((saved.scene, world))
}
