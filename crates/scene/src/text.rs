//! Text in the encodings that editors and spreadsheets save.

use std::borrow::Cow;

/// Why some bytes are not text.
#[derive(Debug, Clone, PartialEq, Eq, thiserror::Error)]
#[error("line {line} is not valid {encoding} text; save the file as UTF-8")]
pub(crate) struct TextError {
    /// The first line at fault, counted from 1.
    pub(crate) line: usize,
    encoding: &'static str,
}

/// Decodes UTF-8, UTF-16 or UTF-32, and leaves out a byte-order mark.
///
/// Without a mark, UTF-16 is known by the zero byte in its first character, which is ASCII in every format read here.
pub(crate) fn decode(bytes: &[u8]) -> Result<Cow<'_, str>, TextError> {
    match bytes {
        [0xff, 0xfe, 0, 0, rest @ ..] => utf32(rest, u32::from_le_bytes),
        [0, 0, 0xfe, 0xff, rest @ ..] => utf32(rest, u32::from_be_bytes),
        [0xff, 0xfe, rest @ ..] => utf16(rest, u16::from_le_bytes),
        [0xfe, 0xff, rest @ ..] => utf16(rest, u16::from_be_bytes),
        [1..=127, 0, ..] => utf16(bytes, u16::from_le_bytes),
        [0, 1..=127, ..] => utf16(bytes, u16::from_be_bytes),
        [0xef, 0xbb, 0xbf, rest @ ..] => utf8(rest),
        _ => utf8(bytes),
    }
}

fn utf8(bytes: &[u8]) -> Result<Cow<'_, str>, TextError> {
    str::from_utf8(bytes).map(Cow::Borrowed).map_err(|error| fault_after(&bytes[..error.valid_up_to()], "UTF-8"))
}

fn utf16(bytes: &[u8], unit: fn([u8; 2]) -> u16) -> Result<Cow<'static, str>, TextError> {
    let (units, rest) = bytes.as_chunks();
    collect(char::decode_utf16(units.iter().copied().map(unit)).map(Result::ok), rest, "UTF-16")
}

fn utf32(bytes: &[u8], unit: fn([u8; 4]) -> u32) -> Result<Cow<'static, str>, TextError> {
    let (units, rest) = bytes.as_chunks();
    collect(units.iter().copied().map(unit).map(char::from_u32), rest, "UTF-32")
}

fn collect(
    characters: impl Iterator<Item = Option<char>>,
    left_over: &[u8],
    encoding: &'static str,
) -> Result<Cow<'static, str>, TextError> {
    let mut text = String::new();
    for character in characters {
        text.push(character.ok_or_else(|| fault_after(text.as_bytes(), encoding))?);
    }
    if left_over.is_empty() { Ok(Cow::Owned(text)) } else { Err(fault_after(text.as_bytes(), encoding)) }
}

fn fault_after(valid: &[u8], encoding: &'static str) -> TextError {
    TextError { line: 1 + valid.iter().filter(|&&byte| byte == b'\n').count(), encoding }
}

#[cfg(test)]
mod tests {
    use super::decode;

    const TEXT: &str = "{\"name\":\n\"würfel 🎲\"}";

    #[test]
    fn every_encoding_gives_the_same_text() {
        let marked = format!("\u{feff}{TEXT}");
        let mut files: Vec<Vec<u8>> = vec![
            marked.chars().flat_map(|c| u32::from(c).to_le_bytes()).collect(),
            marked.chars().flat_map(|c| u32::from(c).to_be_bytes()).collect(),
        ];
        for text in [TEXT, &marked] {
            files.push(text.into());
            files.push(text.encode_utf16().flat_map(u16::to_le_bytes).collect());
            files.push(text.encode_utf16().flat_map(u16::to_be_bytes).collect());
        }
        for bytes in files {
            assert_eq!(decode(&bytes).unwrap(), TEXT);
        }
    }

    #[test]
    fn a_fault_gives_its_line() {
        assert_eq!(decode(b"one\ntw\xf6").unwrap_err().line, 2);
        assert_eq!(decode(b"\xff\xfea\0\n\0\n\0b").unwrap_err().line, 3);
    }
}
