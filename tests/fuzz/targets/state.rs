//! Saved states: reading one, and restoring its world.
#![no_main]

libfuzzer_sys::fuzz_target!(|bytes: &[u8]| {
    if let Some(scene) = carom_fuzz::load(bytes).filter(|scene| scene.is_saved_state()) {
        scene.world_ref().energy();
        scene.world_ref().contact_forces();
        carom_fuzz::assert_round_trip(&scene);
    }
});
