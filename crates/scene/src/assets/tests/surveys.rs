use super::{assert_refused, read_from};
use crate::assets::{AssetError, Grid, read_heights, read_points};

const HEADER: &str = "ncols 3\nnrows 2\nxllcorner 500000\nyllcorner 4100000\ncellsize 10\nNODATA_value -1\n";
/// The same terrain as points, from the north-west corner.
const POINTS: &str = "500005,110,4\n500015,110,5.5\n500005,100,1\n500015,100,2\n500025,100,3\n";

fn read(name: &str, text: &str) -> Result<Grid, AssetError> {
    read_from(name, text, |path| read_heights(path, None))
}

#[track_caller]
fn assert_valley(name: &str, text: &str) {
    let grid = read(name, text).unwrap();
    assert_eq!((&grid.heights[..5], grid.columns), (&[1.0, 2.0, 3.0, 4.0, 5.5][..], 3), "{text}");
    assert!(grid.heights.len() == 6 && grid.heights[5].is_nan() && grid.cell == Some([10.0; 2]), "{text}");
}

#[test]
fn an_esri_grid_has_north_up_and_holes() {
    let with_mark =
        |header: &str, row: &str| format!("{}4 5.5 {row}\n1 2 3\n", HEADER.replace("NODATA_value -1", header));
    for text in [
        format!("{HEADER}4 5.5 -1\n1 2 3\n"),
        format!("\u{feff}{} 4 5,5\n-1.0 1\n\n2 3", HEADER.to_uppercase().replace("CORNER", "CENTER"))
            .replace('\n', "\r\n"),
        format!("{}4\t5.5\t-1 1 2 3", HEADER.replace("cellsize 10", "dx 10\ndy 10")),
        with_mark("", "-9999"),
        with_mark("NODATA_value nan", "-nan"),
        with_mark("NODATA_value -3.4028234663852886e+38", "-3.4028235e+38"),
    ] {
        assert_valley("valley.asc", &text);
        assert_valley("valley.txt", &text);
    }
}

#[test]
fn a_faulty_esri_grid_is_refused() {
    let good = format!("{HEADER}4 5.5 -1\n1 2 3\n");
    for (old, new, fault) in [
        ("2 3\n", "2", "truncated: the header declares 3 × 2 = 6 heights, and 5 follow"),
        ("nrows 2", "nrows 1", "damaged"),
        ("5.5", "x", "line 7: `x` is not a finite number"),
        ("cellsize 10\n", "", "lacks `cellsize`"),
        ("cellsize", "celsize", "line 5: `celsize` is not a key"),
        ("ncols 3", "ncols,3", "line 1: expected a key and its value"),
        ("ncols 3", "ncols -3", "`-3` is not a whole number"),
        ("ncols 3", "ncols 0", "0 × 2 heights"),
        ("ncols 3", "ncols 9999999999999999999", "may have 1 to"),
        (HEADER, "north: 20\nsouth: 0\n", "`north:` is not a key"),
    ] {
        assert_refused(read("valley.asc", &good.replace(old, new)), "valley.asc", fault);
    }
}

#[test]
fn points_on_a_grid_are_terrain() {
    assert_valley("valley.csv", &format!("Easting,Northing,Elevation\n{POINTS}"));
    assert_valley("valley.csv", &format!("Survey\nX (m);Y (m);Z (m)\n{}", POINTS.replace(',', ";").replace('.', ",")));
    assert_valley("valley.csv", &format!("{POINTS}500025,110,-9999"));
    assert_valley(
        "valley.csv",
        &format!("X;Y;Level;Note\n{}", POINTS.replace(',', ";").replace('\n', ";peg, no. 2\n")),
    );
    assert_valley("valley.xyz", &POINTS.replace(',', " "));
    let thirds: String = (0..600).map(|k| format!("{:.3},{},{k}\n", f64::from(k / 2) / 3.0, k % 2)).collect();
    let grid = read("thirds.csv", &thirds).unwrap();
    assert_eq!((grid.columns, grid.heights[299], grid.heights[599]), (300, 598.0, 599.0));
}

#[test]
fn other_points_are_refused_with_the_reason() {
    let scattered: String = (0..20).map(|k| format!("{},{},5\n", k * 37 % 101, k * k % 97)).collect();
    for (text, fault) in [
        (scattered, "list of x, y, z points, but they do not lie on a regular grid"),
        ("X,Y,Z\n0,0,5\n1,0,6".into(), "do not lie on a regular grid"),
        (format!("x,y,z\n{POINTS}500005,100,7"), "two heights at x = 500005, y = 100"),
        ("Easting,Northing\n0,0\n1,0\n0,1".into(), "line 2: column 3 is empty"),
        (format!("x,y,z\n{POINTS}500025,110,7,5"), "line 7: ragged rows: 4 fields here, and 3 in the header"),
        (format!("lon,lat,z\n{POINTS}"), "project them to metres"),
    ] {
        assert_refused(read("survey.csv", &text), "survey.csv", fault);
    }
}

#[test]
fn grids_that_resemble_points_stay_grids() {
    let chute: String = (0..20).map(|k| format!("{0},{k},{0}\n", k + 1)).collect();
    let letters: Vec<_> = ('A'..='Z').map(String::from).collect();
    let sheet = format!("{}\n{1}\n{1}", letters.join(","), ["1"; 26].join(","));
    for (text, samples) in [(chute, 60), (sheet, 52)] {
        let grid = read("grid.csv", &text).unwrap();
        assert_eq!((grid.heights.len(), grid.cell), (samples, None));
    }
}

#[test]
fn a_list_of_too_many_points_is_refused_before_it_is_read() {
    let refusal = read_from("scan.xyz", "0\n".repeat(15_000_001), read_points);
    assert_refused(refusal, "scan.xyz", "line 15000001: more than the limit of 15000000 rows");
}
