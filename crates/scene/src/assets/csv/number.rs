//! One number, with a decimal point or comma and perhaps with its thousands set off.

/// What sets off thousands in any locale: spaces of three widths, and apostrophes.
const GROUP_MARKS: [char; 5] = [' ', '\u{a0}', '\u{202f}', '\'', '’'];
const SIGNS: [char; 3] = ['+', '-', '−'];

#[derive(Clone, Copy, PartialEq)]
pub(super) enum Mark {
    Point,
    Comma,
}

impl Mark {
    pub(super) fn other(self) -> Self {
        if self == Self::Point { Self::Comma } else { Self::Point }
    }

    fn character(self) -> char {
        if self == Self::Point { '.' } else { ',' }
    }
}

pub(super) fn last_mark(field: &str) -> Option<Mark> {
    field.bytes().rev().find_map(|byte| match byte {
        b'.' => Some(Mark::Point),
        b',' => Some(Mark::Comma),
        _ => None,
    })
}

/// Whether the field is a whole number if `mark` sets off thousands, as `1,234` is and `0,234` and `1,23` are not.
pub(super) fn could_be_thousands(field: &str, mark: Mark) -> bool {
    is_grouped(field.trim_start_matches(SIGNS), |c| c == mark.character())
}

fn is_grouped(digits: &str, is_mark: impl Fn(char) -> bool) -> bool {
    let fits = |(k, group): (usize, &str)| {
        let sized = if k == 0 { (1..=3).contains(&group.len()) && !group.starts_with('0') } else { group.len() == 3 };
        sized && group.bytes().all(|byte| byte.is_ascii_digit())
    };
    digits.split(is_mark).enumerate().all(fits)
}

/// The field's value, if it is a finite number.
pub(super) fn parse(field: &str, decimal: Mark) -> Option<f64> {
    let plain = (decimal == Mark::Point || !field.contains('.')).then(|| field.parse::<f64>().ok()).flatten();
    plain.or_else(|| respelt(field, decimal)?.parse().ok()).filter(|value| value.is_finite())
}

/// The field as Rust spells numbers.
fn respelt(field: &str, decimal: Mark) -> Option<String> {
    let is_group_mark = |c: char| c == decimal.other().character() || GROUP_MARKS.contains(&c);
    let (whole, fraction) = field.split_once(decimal.character()).unwrap_or((field, ""));
    let stray_mark = whole.contains(is_group_mark) && !is_grouped(whole.trim_start_matches(SIGNS), is_group_mark);
    if stray_mark || fraction.contains(is_group_mark) || field.ends_with(',') {
        return None;
    }
    let respell = |c| match c {
        ',' => '.',
        '−' => '-',
        _ => c,
    };
    Some(field.chars().filter(|&c| !is_group_mark(c)).map(respell).collect())
}
