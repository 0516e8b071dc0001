//! The parser's errors, put in the user's terms.

use serde_json::error::Category;

use super::Key;
use crate::error::Fault;

/// How alike two words must be (1 is the same) for one to be offered for the other.
const LIKENESS: f64 = 0.6;
/// A longer list of choices would bury the message.
const MOST_CHOICES: usize = 20;
/// Words that people bring from other engines and other spellings, and what a scene calls them.
const OTHER_WORDS: [(&str, &str); 12] = [
    ("ball", "sphere"),
    ("cube", "box"),
    ("cuboid", "box"),
    ("fixed", "static"),
    ("rotation", "orientation"),
    ("translation", "position"),
    ("spin", "angular_velocity"),
    ("height", "length"),
    ("timestep", "dt"),
    ("time_step", "dt"),
    ("angle", "degrees"),
    ("bounciness", "restitution"),
];

/// The message for a `word` that is none of `known`, with the nearest of them.
pub(crate) fn unknown<'a>(kind: &str, word: &str, known: impl IntoIterator<Item = &'a str>) -> String {
    let known: Vec<&str> = known.into_iter().collect();
    let shown: String = word.chars().take(60).collect();
    let advice = match (nearest(&shown.to_lowercase(), &known), known.len()) {
        (Some(choice), _) => format!("; did you mean `{choice}`?"),
        (None, 0) => "; the scene has none".to_owned(),
        (None, 1..=MOST_CHOICES) => format!("; expected one of `{}`", known.join("`, `")),
        (None, _) => String::new(),
    };
    format!("unknown {kind} `{shown}`{advice}")
}

fn nearest<'a>(word: &str, known: &[&'a str]) -> Option<&'a str> {
    let word = OTHER_WORDS.iter().find(|(other, ours)| *other == word && known.contains(ours)).map_or(word, |w| w.1);
    let likeness = |choice: &str| strsim::normalized_damerau_levenshtein(word, &choice.to_lowercase());
    let scored = known.iter().rev().map(|choice| (likeness(choice), *choice));
    scored.filter(|(score, _)| *score >= LIKENESS).max_by(|a, b| a.0.total_cmp(&b.0)).map(|(_, choice)| choice)
}

/// `text` is what was being parsed, and the fault's offset is into it.
pub(super) fn explain(error: &serde_json::Error, text: &str, key: Key) -> Fault {
    let full = error.to_string();
    let said = full.rsplit_once(" at line ").map_or(full.as_str(), |(said, _)| said);
    let line_start: usize = text.split_inclusive('\n').take(error.line().saturating_sub(1)).map(str::len).sum();
    let offset = line_start + error.column().saturating_sub(1);
    let (message, offset) = match error.classify() {
        // The parser stands at the end of the value, which may be many lines from its key.
        Category::Data => (reword(said), said.starts_with("duplicate").then_some(offset)),
        Category::Eof => ("the text ends too early: it is cut short, or lacks a `]` or `}`".to_owned(), Some(offset)),
        _ => match hint(said, text.get(offset..).unwrap_or_default()) {
            Some(hint) => (format!("{said} ({hint})"), Some(offset)),
            None => (said.to_owned(), Some(offset)),
        },
    };
    Fault { key, message, offset }
}

fn reword(said: &str) -> String {
    if let Some((word, known)) = said.strip_prefix("unknown field `").and_then(|s| s.rsplit_once("`, expected ")) {
        return unknown("key", word, known.split('`').skip(1).step_by(2));
    }
    let mismatch = said.strip_prefix("invalid type: ").or_else(|| said.strip_prefix("invalid value: "));
    if let Some((found, expected)) = mismatch.and_then(|s| s.rsplit_once(", expected ")) {
        let found = match found {
            "sequence" => "a list",
            "map" => "an object",
            _ => found.trim_start_matches("floating point ").trim_start_matches("integer "),
        };
        return format!("expected {expected}, found {}", found.chars().take(60).collect::<String>());
    }
    said.replacen("missing field", "missing key", 1).replacen("duplicate field", "duplicate key", 1)
}

/// The likely cause of a syntax error at the start of `rest`.
fn hint(said: &str, rest: &str) -> Option<&'static str> {
    let next = rest.chars().next()?;
    Some(match next {
        '\'' | '“' | '”' | '„' | '‘' | '’' => "text goes in straight double quotes",
        _ if said.starts_with("key must be") && next.is_ascii_digit() => "a decimal takes a point, not a comma",
        _ if said.starts_with("key must be") && next.is_alphabetic() => "a key goes in double quotes",
        _ if said.starts_with("invalid escape") => "write a backslash as \\\\, or use / in a path",
        '.' | '+' | '−' => "write numbers as 0.5, 1 and -1",
        'N' | 'I' if rest.starts_with("NaN") || rest.starts_with("Inf") => "numbers must be finite",
        'T' | 'F' | 'N' => "true, false and null are lower case, and text goes in double quotes",
        '/' | '*' => "a scene has no arithmetic; write the number out",
        '"' | '{' | '[' if said.starts_with("expected `,`") => "is a comma missing before this?",
        _ => return None,
    })
}
