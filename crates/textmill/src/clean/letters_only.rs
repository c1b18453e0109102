//! The cleaning of *Dive into Deep Learning*.

use super::Origins;

/// Trims `text`, and makes one space of each run of anything but A–Z and a–z.
pub(crate) fn letters_only(text: &str, mut origins: Option<&mut Origins>) -> String {
    let mut cleaned = String::with_capacity(text.len());
    let (mut start, mut last_end) = (0, 0);
    for run in text.as_bytes().split(|byte| !byte.is_ascii_alphabetic()) {
        if !run.is_empty() {
            let gap = cleaned.len();
            if gap > 0 {
                cleaned.push(' ');
            }
            if let Some(origins) = &mut origins {
                origins.record(last_end..start, gap..cleaned.len());
            }
            last_end = start + run.len();
            cleaned.push_str(&text[start..last_end]);
        }
        start += run.len() + 1;
    }
    cleaned
}
