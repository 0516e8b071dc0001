//! Scene files.
#![no_main]

/// A generator can make millions of bodies from a few bytes, and saving them all would starve the search.
const MOST_BODIES: usize = 200;

libfuzzer_sys::fuzz_target!(|bytes: &[u8]| {
    if let Some(scene) = carom_fuzz::load(bytes).filter(|scene| scene.world_ref().bodies().nth(MOST_BODIES).is_none()) {
        scene.warnings();
        carom_fuzz::assert_round_trip(&scene);
    }
});
