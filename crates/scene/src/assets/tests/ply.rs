use super::meshes::{SQUARE, triangles};
use super::{assert_refused, read_from};
use crate::assets::{read_mesh, read_points};

const CORNERS: [[f32; 3]; 4] = [[0.0, 0.0, 0.0], [1.0, 0.0, 0.0], [1.0, 1.0, 0.0], [0.0, 1.0, 0.0]];

fn header(format: &str) -> String {
    let vertex = "element vertex 4\nproperty float x\nproperty float y\nproperty float z\nproperty uchar red";
    format!("ply\nformat {format} 1.0\n{vertex}\nelement face 1\nproperty list uchar int vertex_indices\nend_header\n")
}

fn text() -> String {
    format!("{}{}4 0 1 2 3\n", header("ascii"), CORNERS.map(|[x, y, z]| format!("{x} {y} {z} 255\n")).concat())
}

fn binary(format: &str, bytes_of: fn(u32) -> [u8; 4]) -> Vec<u8> {
    let vertices = CORNERS.iter().flat_map(|corner| corner.iter().flat_map(|x| bytes_of(x.to_bits())).chain([255]));
    header(format).bytes().chain(vertices).chain([4]).chain((0..4).flat_map(bytes_of)).collect()
}

#[test]
fn text_and_binary_give_the_same_triangles() {
    for bytes in [
        text().into(),
        text().replace('\n', "\r\n").replace("vertex_indices", "vertex_index").into(),
        binary("binary_little_endian", u32::to_le_bytes),
        binary("binary_big_endian", u32::to_be_bytes),
    ] {
        assert_eq!(triangles("square.ply", bytes), SQUARE);
    }
}

#[test]
fn a_cloud_keeps_every_written_digit() {
    let cloud = text().replace("face 1", "face 0").replace("1 1 0", "4100000.01 1 0");
    assert_eq!(read_from("cloud.ply", cloud, read_points).unwrap()[2].x, 4100000.01);
}

#[test]
fn faulty_files_are_refused() {
    for (old, new, fault) in [
        ("4 0 1 2 3\n", "", "truncated"),
        ("2 3\n", "2 4\n", "face 0: vertex index 4 is out of range"),
        ("2 3\n", "2 -3\n", "face 0: expected `vertex_indices`"),
        ("1 1 0", "1 one 0", "line 13: this is not valid PLY"),
        ("1 1 0", "1 1e999 0", "vertex 2: a coordinate is not a finite number"),
        ("float y", "float why", "no number `y`"),
        ("vertex 4", "vertex 4000000000", "the limit is"),
        ("face 1", "face 5000001", "5000001 of `face`, and the limit is 5000000"),
        ("ply", "plywood", "line 1: this is not valid PLY"),
    ] {
        assert_refused(read_from("a.ply", text().replace(old, new), read_mesh), "a.ply", fault);
    }
    let whole = binary("binary_little_endian", u32::to_le_bytes);
    for length in 1..whole.len() {
        assert_refused(read_from("a.ply", &whole[..length], read_mesh), "a.ply", "");
    }
}
