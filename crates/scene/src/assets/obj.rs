//! Wavefront OBJ. Only `v` and `f` shape a surface, so materials, normals and texture coordinates are not read.

use super::surface::{MAX_CORNERS, Surface};
use super::{Fault, plain};

pub(super) fn parse(text: &str) -> Result<Surface, Fault> {
    let mut surface = Surface::default();
    // Two passes, because a face may name a vertex that comes after it.
    for_each_statement(text, |keyword, rest| match keyword {
        "v" => surface.add_vertex(plain::vertex(&mut rest.split_whitespace())?).map(drop),
        "surf" => Err("free-form surfaces are not read; export the model as polygons".into()),
        _ => Ok(()),
    })?;
    let (mut so_far, mut corners) = (0, Vec::new());
    for_each_statement(text, |keyword, rest| {
        so_far += usize::from(keyword == "v");
        if keyword != "f" {
            return Ok(());
        }
        corners.clear();
        for word in rest.split_whitespace().take(MAX_CORNERS + 1) {
            corners.push(corner(word, so_far, surface.vertices.len())?);
        }
        surface.add_face(&corners)
    })?;
    Ok(surface)
}

/// Visits the keyword and the rest of each statement, without comments and with continued lines joined.
fn for_each_statement(text: &str, mut visit: impl FnMut(&str, &str) -> Result<(), String>) -> Result<(), Fault> {
    let mut joined = String::new();
    let mut lines = plain::lines(text).peekable();
    while let Some((number, line)) = lines.next() {
        let mut line = line.split_once('#').map_or(line, |(code, _)| code).trim();
        // Other statements may end in the backslash of a Windows path.
        let may_continue = !joined.is_empty() || line.starts_with(['v', 'f']);
        if let Some(start) = line.strip_suffix('\\').filter(|_| may_continue && lines.peek().is_some()) {
            joined.extend([start, " "]);
            continue;
        }
        if !joined.is_empty() {
            joined.push_str(line);
            line = &joined;
        }
        let (keyword, rest) = line.split_once(char::is_whitespace).unwrap_or((line, ""));
        visit(keyword, rest).map_err(|message| Fault::OnLine(number, message))?;
        joined.clear();
    }
    Ok(())
}

/// The vertex of a corner such as `7`, `7/2/5` or `-1//3`. Negative indices count back from the latest vertex.
fn corner(word: &str, so_far: usize, total: usize) -> Result<u32, String> {
    let written = word.split_once('/').map_or(word, |(vertex, _)| vertex);
    let index: i64 = written.parse().map_err(|_| format!("{} is not a vertex index", plain::quoted(word)))?;
    let from_zero = if index < 0 { so_far as i64 + index } else { index - 1 };
    if !(0..total as i64).contains(&from_zero) {
        return Err(format!("vertex index {index} is out of range: there are {total} vertices, counted from 1"));
    }
    Ok(from_zero as u32)
}
