//! Files whose lines end in a bare CR, as old Macs and some of Excel's formats save them.

use memchr::memchr;

/// Lines end in CR if no LF comes before the first CR, or this many bytes after it.
const REACH: usize = 1 << 16;

/// What ends the lines of a stream. Among LFs, a bare CR is text.
#[derive(Clone, Copy)]
pub(super) enum LineEnds {
    Unknown { first_cr: Option<usize> },
    Lf,
    Cr { is_after_cr: bool },
}

impl LineEnds {
    pub fn is_cr(self) -> bool {
        matches!(self, Self::Cr { .. })
    }

    /// Looks at what has been added to `text` from `start` on. If CRs end its lines, they become LFs.
    pub fn mend(&mut self, text: &mut String, mut start: usize, is_all: bool) {
        if let Self::Unknown { first_cr } = *self {
            let find = |byte| memchr(byte, &text.as_bytes()[start..]).map(|at| start + at);
            let first_cr = first_cr.or_else(|| find(b'\r'));
            let reach = first_cr.map_or(usize::MAX, |at| at + REACH);
            *self = match find(b'\n') {
                Some(lf) if lf < reach => Self::Lf,
                _ if text.len() >= reach || is_all => Self::Cr { is_after_cr: false },
                _ => Self::Unknown { first_cr },
            };
            start = first_cr.unwrap_or(text.len());
        }
        if let Self::Cr { is_after_cr } = self
            && start < text.len()
        {
            let added = text.split_off(start);
            let fresh = added.strip_prefix('\n').filter(|_| *is_after_cr).unwrap_or(&added);
            *is_after_cr = added.ends_with('\r');
            text.push_str(&fresh.replace("\r\n", "\n").replace('\r', "\n"));
        }
    }
}

/// Whether the rows of a table end in CR although there are LFs, which are then within its cells.
pub(super) fn rows_end_in_cr(table: &str) -> bool {
    let outside_quotes = || table.split('"').step_by(2);
    memchr(b'\r', table.as_bytes()).is_some()
        && outside_quotes().all(|part| !part.contains('\n'))
        && outside_quotes().filter(|part| part.contains('\r')).count() > 1
}
