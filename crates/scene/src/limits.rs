//! The most that a scene may ask for. Each limit is far above real use, and is there so that a slip of the
//! keyboard gets a quick refusal, not a machine out of memory. `docs/scenes.md` lists them.

/// Bodies in a scene, listed and generated together.
pub(crate) const BODIES: usize = 5_000_000;
/// Entries in any other list: points, triangles, heights in a row, keyframes, expectations.
pub(crate) const LIST: usize = 5_000_000;
/// Joints in a scene.
pub(crate) const JOINTS: usize = 1_000_000;
/// Generators with a `rate`.
pub(crate) const STREAMS: usize = 1000;

/// Solids in one compound.
pub(crate) const PARTS: usize = 10_000;
/// Compounds within compounds.
pub(crate) const NESTING: usize = 16;
/// Steps in one run.
pub(crate) const STEPS: f64 = 1e10;
/// The size of a coordinate, speed or time. Products of several such numbers stay far from overflow.
pub(crate) const MAGNITUDE: f64 = 1e12;
/// The least length, step or frequency.
pub(crate) const SMALLEST: f64 = 1e-12;
/// Bytes in a scene or a saved state. The largest world saves to less than this.
pub(crate) const FILE_BYTES: u64 = 8 << 30;
/// Bytes read from a pipe or a device, which may never end.
pub(crate) const STREAM_BYTES: u64 = 512 << 20;
