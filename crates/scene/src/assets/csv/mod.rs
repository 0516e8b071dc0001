//! Tables of numbers, as scripts and spreadsheets in any locale save them.

mod dialect;
mod fields;
mod number;

use super::{Fault, plain, push_sample};
use dialect::Dialect;
use fields::Splitter;

pub(super) struct Table {
    /// Row after row.
    pub(super) values: Vec<f64>,
    pub(super) columns: usize,
    /// The line before the first row and its fields in lower case, if there is one. It may be a title.
    pub(super) header: Option<(usize, Vec<String>)>,
    /// Whether it holds only the columns that were chosen by their headings.
    pub(super) is_chosen: bool,
}

impl Table {
    pub(super) fn rows(&self) -> impl ExactSizeIterator<Item = &[f64]> + Clone {
        self.values.chunks_exact(self.columns)
    }

    /// Refuses a table whose first heading shows that column to hold labels, not numbers to use.
    pub(super) fn refuse_labels(&self) -> Result<(), Fault> {
        let Some((line, headings)) = &self.header else { return Ok(()) };
        let [first, rest @ ..] = &headings[..] else { return Ok(()) };
        if ["", "id", "index", "row", "j", "y"].contains(&first.as_str()) && rest.iter().any(|word| !word.is_empty()) {
            return Err(Fault::OnLine(*line, "the first column holds row labels; save the table without it".into()));
        }
        Ok(())
    }
}

/// `choose` may pick three columns by their headings. The others may then hold anything.
pub(super) fn parse(text: &str, choose: fn(&[String]) -> Option<[usize; 3]>, most_rows: usize) -> Result<Table, Fault> {
    let splitter = &mut Splitter::default();
    let lines = plain::lines(text).filter(|(_, line)| !dialect::is_blank(line));
    let (first_line, _) = (lines.clone().find(|(_, line)| dialect::has_numbers(splitter, line)))
        .ok_or_else(|| Fault::whole("it has no rows of numbers"))?;
    let rows = lines.clone().skip_while(|(line, _)| *line < first_line);
    // Each row takes two bytes or more, so most tables need not be counted.
    if let Some((line, _)) = (text.len() / 2 >= most_rows).then(|| rows.clone().nth(most_rows)).flatten() {
        return Err(Fault::OnLine(line, format!("more than the limit of {most_rows} rows")));
    }
    let dialect = Dialect::of(splitter, rows.clone())?;
    // A table need not start in a sheet's first column.
    let (mut indent, mut unseen) = (usize::MAX, rows.clone());
    while let Some((_, row)) = unseen.next().filter(|_| indent > 0) {
        indent = indent.min(splitter.split(row, dialect.separator).take_while(|field| field.is_empty()).count());
    }

    let header = lines.take_while(|(line, _)| *line < first_line).last().map(|(line, header)| {
        (line, splitter.split(header, dialect.separator).skip(indent).map(str::to_lowercase).collect::<Vec<_>>())
    });
    let headings = header.as_ref().map_or(&[][..], |(_, headings)| headings);
    let width = filled(headings);
    // A title has other fields than the rows, and so does a header whose names hold the separator.
    let fits = |fields: &[&str]| (filled(fields)..=fields.len()).contains(&width);
    let first_fits = |(_, row)| fits(&splitter.split(row, dialect.separator).skip(indent).collect::<Vec<_>>());
    let chosen = choose(headings).filter(|_| rows.clone().take(1).all(first_fits));

    let (mut values, mut columns) = (Vec::new(), 0);
    for (line, row) in rows {
        let fields = splitter.split(row, dialect.separator);
        let count = match chosen {
            Some(chosen) => match fields.skip(indent).collect::<Vec<_>>() {
                fields if fits(&fields) => append_chosen(&mut values, dialect, &fields, chosen, indent),
                fields => Err(format!("ragged rows: {} fields here, and {width} in the header", fields.len())),
            },
            None => append_row(&mut values, dialect, fields, indent),
        };
        let count = count.map_err(|fault| Fault::OnLine(line, fault))?;
        if line == first_line {
            columns = count;
        }
        if count != columns || count == 0 {
            let hint = if dialect.separator == Some(',') { " (decimal commas need `;` between numbers)" } else { "" };
            let fault = format!("ragged rows: {count} numbers here, and {columns} on line {first_line}{hint}");
            return Err(Fault::OnLine(line, fault));
        }
    }
    values.shrink_to_fit();
    Ok(Table { values, columns, header, is_chosen: chosen.is_some() })
}

/// The number of fields, without the empty ones at the end.
fn filled(fields: &[impl AsRef<str>]) -> usize {
    fields.iter().rposition(|field| !field.as_ref().is_empty()).map_or(0, |last| last + 1)
}

fn append_chosen(
    values: &mut Vec<f64>,
    dialect: Dialect,
    fields: &[&str],
    chosen: [usize; 3],
    indent: usize,
) -> Result<usize, String> {
    for k in chosen {
        let column = indent + k + 1;
        let field =
            fields.get(k).filter(|field| !field.is_empty()).ok_or_else(|| format!("column {column} is empty"))?;
        push_sample(values, dialect.number(field).map_err(|fault| format!("column {column}: {fault}"))?)?;
    }
    Ok(chosen.len())
}

/// Appends the numbers of one row, and counts them. Empty fields may only come last.
fn append_row<'a>(
    values: &mut Vec<f64>,
    dialect: Dialect,
    fields: impl Iterator<Item = &'a str>,
    indent: usize,
) -> Result<usize, String> {
    let start = values.len();
    for (k, field) in fields.enumerate().skip(indent).filter(|(_, field)| !field.is_empty()) {
        let expected = indent + values.len() - start;
        if k != expected {
            let hint = if expected == indent { " (a table must have no row or column labels)" } else { "" };
            return Err(format!("column {} is empty{hint}", expected + 1));
        }
        push_sample(values, dialect.number(field).map_err(|fault| format!("column {}: {fault}", k + 1))?)?;
    }
    Ok(values.len() - start)
}
