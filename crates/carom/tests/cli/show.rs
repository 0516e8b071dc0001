//! `view`, `render` and `export`. What is in their files is tested in `crates/view`.

use super::*;

fn bytes(sandbox: &Sandbox, name: &str) -> Vec<u8> {
    fs::read(sandbox.path(name)).unwrap()
}

/// From a PNG file's header.
fn png_size(file: &[u8]) -> [u32; 2] {
    assert!(file.starts_with(b"\x89PNG"));
    [16, 20].map(|at| u32::from_be_bytes(file[at..at + 4].try_into().unwrap()))
}

#[test]
fn each_command_writes_its_format() {
    let sandbox = Sandbox::with(&bounce());
    for (line, name, signature) in [
        ("view", "a.html", "<!doctype html>"),
        ("export", "a.glb", "glTF"),
        ("render --size 32x18 --fps 5", "a.GIF", "GIF89a"),
    ] {
        assert_eq!(sandbox.carom(&format!("{line} scene.json -o {name}")).ok(), "");
        assert!(bytes(&sandbox, name).starts_with(signature.as_bytes()), "{name}");
    }
    for (flags, size) in [("", [32, 18]), ("--time 0,0.1,0.9", [104, 18]), ("--time 0,0.5 --columns 1", [32, 40])] {
        sandbox.carom(&format!("render scene.json -o a.png --size 32x18 {flags}")).ok();
        assert_eq!(png_size(&bytes(&sandbox, "a.png")), size);
    }
}

#[test]
fn a_still_scene_is_not_thinned() {
    let sandbox = Sandbox::with(&bounce());
    sandbox.carom("export scene.json --duration 0 -o a.glb").ok();
    assert!(!String::from_utf8_lossy(&bytes(&sandbox, "a.glb")).contains("Thinned"));
}

#[test]
fn a_saved_state_keeps_its_own_clock() {
    let sandbox = Sandbox::with(&bounce());
    sandbox.carom("run scene.json --duration 0.3 --save saved.json").ok();
    sandbox.carom("render saved.json -o a.png --time 0.3,1.1 --duration 0.9 --size 32x18").ok();
    sandbox.carom("render saved.json -o a.png --time 0.1").fails(2, "the run is from 0.3");
}

#[test]
fn bad_flags_are_named_and_leave_no_file() {
    let sandbox = Sandbox::with(&bounce());
    for (line, words) in [
        ("view -o a.png", "`carom render` .png"),
        ("export -o a.gltf", ".gltf"),
        ("render -o a.jpg", ".jpg"),
        ("view -o nowhere/a.html", "there is no folder"),
        ("view -o a.html --max-mb 0", "size limit"),
        ("view -o a.html --camera 1,1,1 --look-at 1,1,1", "apart"),
        ("render -o a.png --time 5", "--duration"),
        ("render -o a.png --time nan", "there is no time"),
        ("render -o a.png --size 100000x10", "width"),
        ("render -o a.png --size big", "800x450"),
        ("render -o a.png --speed 2", ".gif"),
        ("render -o a.png --columns 2", "strip"),
        ("render -o a.gif --time 0.5", "two times"),
        ("render -o a.gif --time 0.5,0.1", "cannot run from"),
        ("render -o a.gif --speed 1e-8", "number of frames"),
    ] {
        sandbox.carom(&format!("{line} scene.json")).fails(2, words);
        assert_eq!(sandbox.listing(), ["scene.json"], "{line}");
    }
}

#[test]
fn a_run_that_cannot_go_on_still_gets_its_replay() {
    let sandbox = Sandbox::with(&press());
    sandbox.carom("view scene.json -o a.html").fails(3, "a.html shows the run up to");
    assert!(sandbox.read("a.html").contains("The run stopped here"));
    sandbox.carom("render scene.json -o a.png --time 0.9").fails(3, "press");
    assert_eq!(sandbox.listing(), ["a.html", "scene.json"]);
}

#[cfg(unix)]
#[test]
fn an_interrupted_film_leaves_nothing_behind() {
    let sandbox = Sandbox::with(&bounce());
    let line = "render scene.json -o a.gif --speed 0.001";
    interrupt(&sandbox, line, || sandbox.listing().len() > 1).fails(130, "interrupted");
    assert_eq!(sandbox.listing(), ["scene.json"]);
}

#[test]
fn the_gallery_page_shows_every_scene() {
    let page = fs::read_to_string(repository().join("docs/gallery.md")).unwrap();
    for entry in fs::read_dir(repository().join("scenes")).unwrap() {
        let name = entry.unwrap().file_name().into_string().unwrap();
        assert!(!name.ends_with(".json") || page.contains(&format!("scenes/{name}")), "{name} is not on the page");
    }
}
