//! Threads and saving change no bit.

use carom_tests::difference::first_difference;

use crate::kit::*;

fn busy_worlds() -> [World; 3] {
    let random = &mut Random::new(11);
    [
        in_space(0.9, 0.0).with(gas(random, 17, 1.3)).world,
        in_space(0.9, 0.3).with(tumblers(random, 4, 1.6)).world,
        on_earth(0.4, 0.5).with(pile(random, 4, 100)).after(0.8).world,
    ]
}

#[test]
fn the_thread_count_changes_nothing() {
    let pools = [1, 5].map(|threads| rayon::ThreadPoolBuilder::new().num_threads(threads).build().unwrap());
    let wide_pile = on_earth(0.4, 0.5).with(pile(&mut Random::new(12), 17, 867)).after(0.45).world;
    for world in busy_worlds().into_iter().chain([wide_pile]) {
        let mut twins = [world.clone(), world];
        for _ in 0..12 {
            twins.iter_mut().zip(&pools).for_each(|(world, pool)| pool.install(|| world.step().unwrap()));
            assert_eq!(first_difference(&twins[0], &twins[1]), None);
        }
        assert!(twins[0].impact_count() > 0);
    }
}

#[test]
fn a_restored_world_goes_on_bit_for_bit() {
    for mut world in busy_worlds() {
        (0..10).for_each(|_| world.step().unwrap());
        let text = serde_json::to_string(&world.snapshot()).unwrap();
        let mut restored = World::restore(serde_json::from_str(&text).unwrap()).unwrap();
        for _ in 0..20 {
            world.step().unwrap();
            restored.step().unwrap();
            assert_eq!(first_difference(&world, &restored), None);
        }
    }
}
