//! A sample of the random scenes, and every one that has ever failed.

use carom_tests::soak::{judge, scene};

#[test]
fn random_scenes_keep_the_laws() {
    let records: Vec<_> =
        (0..150).map(|seed| judge(&scene(seed)).unwrap_or_else(|fault| panic!("seed {seed}: {fault}"))).collect();
    assert!(records.iter().filter(|record| record.impacts > 0).count() > 75);
}

#[test]
fn hard_scenes_keep_the_laws() {
    let files: Vec<_> = std::fs::read_dir(concat!(env!("CARGO_MANIFEST_DIR"), "/scenes"))
        .unwrap()
        .map(|file| file.unwrap().path())
        .collect();
    assert!(!files.is_empty());
    for path in files {
        let scene = serde_json::from_slice(&std::fs::read(&path).unwrap()).unwrap();
        judge(&scene).unwrap_or_else(|fault| panic!("{}: {fault}", path.display()));
    }
}
