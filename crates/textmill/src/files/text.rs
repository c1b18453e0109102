//! Numbers and tokens in text files.

use std::borrow::Cow;

pub(crate) fn push_integer(out: &mut Vec<u8>, value: impl itoa::Integer) {
    out.extend_from_slice(itoa::Buffer::new().format(value).as_bytes());
}

/// Writes a line of numbers parted by `gap`.
pub(crate) fn push_row(out: &mut Vec<u8>, numbers: impl Iterator<Item = u32>, gap: u8) {
    let start = out.len();
    numbers.for_each(|number| {
        push_integer(out, number);
        out.push(gap);
    });
    out.truncate(start.max(out.len().saturating_sub(1)));
    out.push(b'\n');
}

/// The shortest digits that read back as the same value.
pub(crate) fn push_float(out: &mut Vec<u8>, value: impl zmij::Float) {
    out.extend_from_slice(zmij::Buffer::new().format(value).as_bytes());
}

/// Writes a line of one or more floats parted by `gap`.
pub(crate) fn push_floats(out: &mut Vec<u8>, values: &[f32], gap: u8) {
    for &value in values {
        push_float(out, value);
        out.push(gap);
    }
    out.pop();
    out.push(b'\n');
}

pub(crate) fn push_json(out: &mut Vec<u8>, value: &(impl serde::Serialize + ?Sized)) {
    serde_json::to_writer(out, value).expect("plain values can always be written to memory");
}

const ESCAPES: [(u8, u8); 4] = [(b'\\', b'\\'), (b'\t', b't'), (b'\n', b'n'), (b'\r', b'r')];

/// Writes `text` as one field of a tab-separated line.
pub(crate) fn push_field(out: &mut Vec<u8>, text: &str) {
    for byte in text.bytes() {
        match ESCAPES.iter().find(|(plain, _)| *plain == byte) {
            Some(&(_, letter)) => out.extend([b'\\', letter]),
            None => out.push(byte),
        }
    }
}

/// `text` as one field of a tab-separated line, with its backslashes, tabs and line ends escaped.
pub fn as_field(text: &str) -> String {
    let mut field = Vec::new();
    push_field(&mut field, text);
    String::from_utf8(field).expect("escapes are ASCII")
}

/// Undoes [`push_field`]. A backslash that starts no escape stands for itself.
pub(crate) fn parse_field(field: &str) -> String {
    let (mut text, mut chars) = (String::new(), field.chars().peekable());
    while let Some(c) = chars.next() {
        let next = chars.peek().filter(|_| c == '\\');
        let escape = ESCAPES.iter().find(|(_, letter)| next == Some(&char::from(*letter)));
        text.push(escape.map_or(c, |&(plain, _)| char::from(plain)));
        chars.next_if(|_| escape.is_some());
    }
    text
}

/// `text` in NFC, since a name may be saved with its accents composed or not.
pub(crate) fn composed(text: &str) -> Cow<'_, str> {
    icu_normalizer::ComposingNormalizerBorrowed::new_nfc().normalize(text)
}

/// The lines of a file that are not blank, trimmed.
pub(crate) fn read_list(path: &std::path::Path) -> crate::Result<Vec<String>> {
    let (mut lines, mut list) = (crate::corpus::Lines::open(path)?, Vec::new());
    while let Some(line) = lines.next_line()? {
        list.extend(Some(line.trim()).filter(|word| !word.is_empty()).map(String::from));
    }
    Ok(list)
}
