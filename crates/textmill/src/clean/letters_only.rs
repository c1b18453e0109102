//! The cleaning of *Dive into Deep Learning*.

use super::Rewriter;

/// Trims the text, and makes one space of each run of anything but A–Z and a–z.
pub(super) fn letters_only(out: &mut Rewriter) {
    let (text, mut start) = (out.source().as_bytes(), 0);
    for gap in text.split(u8::is_ascii_alphabetic) {
        let end = start + gap.len();
        let with = if start == 0 || end == text.len() { "" } else { " " };
        if !gap.is_empty() && gap != with.as_bytes() {
            out.replace(start..end, with);
        }
        start = end + 1;
    }
}
