//! Tables of numbers, as scripts and spreadsheets in any locale save them.

mod dialect;
mod number;

use carom_geom::Vec3;

use super::{Fault, MAX_SAMPLES, plain};
use dialect::Dialect;

/// First headings that show the first column to hold labels, not numbers to use.
const LABEL_HEADINGS: [&str; 6] = ["", "id", "index", "row", "j", "y"];

struct Table {
    values: Vec<f64>,
    columns: usize,
    /// The line that heads the columns `x`, `y` and `z`, if one does.
    xyz_header: Option<usize>,
}

/// The heights row after row, and the number of columns.
pub(super) fn parse_grid(text: &str) -> Result<(Vec<f64>, usize), Fault> {
    let table = parse(text)?;
    match table.xyz_header {
        Some(line) => Err(Fault::OnLine(line, "this is a list of x, y, z points, not a grid of heights".into())),
        None => Ok((table.values, table.columns)),
    }
}

pub(super) fn parse_points(text: &str) -> Result<Vec<Vec3>, Fault> {
    let table = parse(text)?;
    if table.columns != 3 {
        return Err(Fault::whole(format!("its rows have {} numbers, and a point needs x, y and z", table.columns)));
    }
    Ok(table.values.chunks_exact(3).map(Vec3::from_column_slice).collect())
}

fn parse(text: &str) -> Result<Table, Fault> {
    let lines = plain::lines(text).filter(|(_, line)| !dialect::is_blank(line));
    let (first_line, _) = (lines.clone().find(|(_, line)| dialect::has_numbers(line)))
        .ok_or_else(|| Fault::whole("it has no rows of numbers"))?;
    let rows = lines.clone().skip_while(|(line, _)| *line < first_line);
    let dialect = Dialect::of(rows.clone())?;
    // A table need not start in a sheet's first column.
    let indent = rows.clone().map(|(_, row)| dialect.fields(row).take_while(|field| field.is_empty()).count());
    let indent = indent.min().unwrap_or(0);

    let mut table = Table { values: Vec::new(), columns: 0, xyz_header: None };
    for (line, row) in rows {
        let count = append_row(&mut table.values, dialect, row, indent).map_err(|fault| Fault::OnLine(line, fault))?;
        if line == first_line {
            table.columns = count;
        } else if count != table.columns {
            let hint = if dialect.splits_at_commas() { " (decimal commas need `;` between numbers)" } else { "" };
            let fault = format!("ragged rows: {count} numbers here, and {} on line {first_line}{hint}", table.columns);
            return Err(Fault::OnLine(line, fault));
        }
    }
    table.values.shrink_to_fit();

    if let Some((line, header)) = lines.take_while(|(line, _)| *line < first_line).last() {
        let headings = || dialect.fields(header).skip(indent).map(str::to_ascii_lowercase);
        table.xyz_header = headings().eq(["x", "y", "z"]).then_some(line);
        let first = headings().next().unwrap_or_default();
        if headings().skip(1).any(|heading| !heading.is_empty()) && LABEL_HEADINGS.contains(&first.as_str()) {
            return Err(Fault::OnLine(line, "the first column holds row labels; save the table without it".into()));
        }
    }
    Ok(table)
}

/// Appends the numbers of one row, and counts them. Empty fields may only come last.
fn append_row(values: &mut Vec<f64>, dialect: Dialect, row: &str, indent: usize) -> Result<usize, String> {
    let start = values.len();
    for (k, field) in dialect.fields(row).enumerate().skip(indent).filter(|(_, field)| !field.is_empty()) {
        let expected = indent + values.len() - start;
        if k != expected {
            let hint = if expected == indent { " (a table must have no row or column labels)" } else { "" };
            return Err(format!("column {} is empty{hint}", expected + 1));
        }
        if values.len() == MAX_SAMPLES {
            return Err(format!("more than the limit of {MAX_SAMPLES} numbers"));
        }
        if values.len() == values.capacity() {
            // Doubling would overshoot the limit by half a gigabyte.
            let more = values.len().max(64).min(MAX_SAMPLES - values.len());
            values.try_reserve_exact(more).map_err(|_| "there is not enough memory to read on")?;
        }
        values.push(dialect.number(field).map_err(|fault| format!("column {}: {fault}", k + 1))?);
    }
    Ok(values.len() - start)
}
