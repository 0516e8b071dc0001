//! A sample of the random scenes, and every one that has ever failed.

use std::path::{Path, PathBuf};

use carom_tests::soak::{judge, scene};

#[test]
fn random_scenes_keep_the_laws() {
    let records: Vec<_> =
        (0..150).map(|seed| judge(&scene(seed)).unwrap_or_else(|fault| panic!("seed {seed}: {fault}"))).collect();
    assert!(records.iter().filter(|record| record.impacts > 0).count() > 75);
}

/// Holds each scene in a folder to the laws, and returns the paths of those that had a fallback.
fn judge_all(folder: &str) -> Vec<PathBuf> {
    let files = std::fs::read_dir(Path::new(env!("CARGO_MANIFEST_DIR")).join(folder)).unwrap();
    let paths: Vec<_> = files.map(|file| file.unwrap().path()).filter(|path| path.is_file()).collect();
    assert!(!paths.is_empty());
    let falls_back = |path: &PathBuf| {
        let scene = serde_json::from_slice(&std::fs::read(path).unwrap()).unwrap();
        judge(&scene).unwrap_or_else(|fault| panic!("{}: {fault}", path.display())).fell_back
    };
    paths.into_iter().filter(falls_back).collect()
}

#[test]
fn hard_scenes_keep_the_laws() {
    judge_all("scenes");
}

#[test]
fn small_scenes_are_followed_from_event_to_event() {
    assert_eq!(judge_all("scenes/followed"), Vec::<PathBuf>::new());
}
