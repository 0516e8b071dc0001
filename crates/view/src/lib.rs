//! Replays, pictures and glTF for the Carom simulator.
//!
//! A [`Recorder`] steps a world and keeps its paths, impacts and energy. The [`Recording`] becomes a replay page, an
//! animated glTF model, or ray-traced pictures and films.
//!
//! ```
//! use carom_geom::Shape;
//! use carom_sim::{Body, World};
//! use carom_view::{Recorder, Style};
//!
//! let mut world = World::builder().build()?;
//! world.add(Body::new(Shape::plane([0.0, 0.0, 1.0])))?;
//! world.add(Body::new(Shape::sphere(0.1)).position([0.0, 0.0, 1.0]))?;
//!
//! let mut recorder = Recorder::new(world, Style::default().title("A bouncing ball"));
//! while recorder.world().time() < 1.0 {
//!     recorder.step()?;
//! }
//! let mut page = Vec::new();
//! recorder.finish().write_html(&mut page)?;
//! assert!(page.starts_with(b"<!doctype html>"));
//! # Ok::<(), Box<dyn std::error::Error>>(())
//! ```

mod error;
mod gltf;
mod mesh;
mod page;
mod record;
mod render;
mod stage;
mod style;

pub use error::ViewError;
pub use record::{Recorder, Recording};
pub use render::{Film, Picture, RenderOptions};
pub use style::Style;
