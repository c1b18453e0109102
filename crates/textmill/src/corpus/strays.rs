//! Files in a folder that are no documents.

use std::ffi::OsStr;

/// How much of a file's start [`is_binary`] needs.
pub(super) const START_BYTES: u64 = 1 << 12;

/// What Windows hides and what Spark adds, apart from names that start with a dot.
const HOUSEKEEPING: [&str; 5] =
    ["desktop.ini", "Thumbs.db", "_SUCCESS", "_metadata", "_common_metadata"];

pub(super) fn is_hidden(name: &OsStr) -> bool {
    name.as_encoded_bytes().starts_with(b".") || HOUSEKEEPING.iter().any(|&it| name == it)
}

/// Whether a file is text in no encoding. Text in the wrong one must be an error, not left out.
pub(super) fn is_binary(start: &[u8]) -> bool {
    let is_control = |unit: u16| matches!(unit, 1..=8 | 0x0E..=0x19 | 0x1C..=0x1F);
    let is_utf16 = |unit: fn([u8; 2]) -> u16| {
        let units = || start.as_chunks().0.iter().map(|&pair| unit(pair));
        // The start may end within a pair of surrogates.
        char::decode_utf16(units()).filter(Result::is_err).count() < 2
            && units().all(|unit| unit != 0 && !is_control(unit))
    };
    start.starts_with(b"%PDF-")
        || start.contains(&0)
            && encoding_rs::Encoding::for_bom(start).is_none()
            && (start.starts_with(&[0, 0]) || start.iter().any(|&byte| is_control(byte.into())))
            && !is_utf16(u16::from_le_bytes)
            && !is_utf16(u16::from_be_bytes)
}
