//! Turns comments, trailing commas and stray spaces into plain spaces, in place.
//!
//! Every line break stays, also within a comment, so that errors give the user's own line numbers.

use crate::error::Fault;

/// What word processors and web pages leave between tokens.
const ODD_SPACES: [&str; 4] = ["\u{feff}", "\u{a0}", "\u{200b}", "\u{202f}"];

pub(super) fn make_strict(text: &mut [u8]) -> Result<(), Fault> {
    // The last byte that means something, and a comma there that follows a value.
    let (mut last, mut comma) = (b' ', None);
    let mut at = 0;
    while let Some(&byte) = text.get(at) {
        if let Some(length) = filler(&text[at..]).map_err(|fault| Fault { offset: Some(at), ..fault })? {
            blank(text, at..at + length);
            at += length;
            continue;
        }
        if let (b']' | b'}', Some(trailing)) = (byte, comma) {
            text[trailing] = b' ';
        }
        comma = (byte == b',' && !b"[{,:".contains(&last)).then_some(at);
        last = byte;
        at += if byte == b'"' { string_length(&text[at..]) } else { 1 };
    }
    Ok(())
}

/// The length of the white space or the comment that `rest` starts with.
fn filler(rest: &[u8]) -> Result<Option<usize>, Fault> {
    Ok(match rest {
        [b' ' | b'\t' | b'\n' | b'\r', ..] => Some(1),
        [b'/', b'/', ..] | [b'#', ..] => Some(rest.iter().take_while(|byte| !b"\r\n".contains(byte)).count()),
        [b'/', b'*', comment @ ..] => match comment.windows(2).position(|pair| pair == b"*/") {
            Some(length) => Some(length + 4),
            None => return Err(Fault::new("this comment never ends; expected `*/`")),
        },
        [0x80..=0xff, ..] => {
            ODD_SPACES.iter().find(|space| rest.starts_with(space.as_bytes())).map(|space| space.len())
        }
        _ => None,
    })
}

fn blank(text: &mut [u8], range: std::ops::Range<usize>) {
    for at in range {
        let ends_line = text[at] == b'\n' || (text[at] == b'\r' && text.get(at + 1) != Some(&b'\n'));
        text[at] = if ends_line { b'\n' } else { b' ' };
    }
}

/// With both quotes. A string that is left open ends with its line, where the parser reports it.
fn string_length(rest: &[u8]) -> usize {
    let mut at = 1;
    while let Some(&byte) = rest.get(at) {
        at += if byte == b'\\' { 2 } else { 1 };
        if byte == b'"' || byte == b'\n' {
            break;
        }
    }
    at
}
