//! The markup of Japanese novels, as Aozora Bunko writes it.

use std::ops::Range;

use memchr::memmem;

use super::Rewriter;

const LEGEND: &str = "【テキスト中に現れる記号について】";
const COLOPHON: &str = "底本：";
/// The most lines of a legend or a colophon that is found line by line.
const LONGEST_BLOCK: usize = 300;
/// The most bytes of a ruby, its base or a note. It bounds the search for a missing bracket.
const LONGEST_MARK: usize = 2000;

pub(crate) fn may_hold_blocks(text: &str) -> bool {
    [LEGEND, COLOPHON].iter().any(|mark| memmem::find(text.as_bytes(), mark.as_bytes()).is_some())
}

/// The lines of each opening legend and closing block whose last line is there too.
pub(crate) fn blocks(lines: &[&str]) -> Vec<Range<usize>> {
    let is_rule = |line: &&str| line.starts_with("--------");
    let is_credit = |line: &&str| line.starts_with("このファイルは、インターネットの図書館");
    let (mut blocks, mut at) = (Vec::<Range<usize>>::new(), 0);
    while let Some(line) = lines.get(at) {
        let mut ahead = lines[at..].iter().take(LONGEST_BLOCK);
        let (mut start, mut last) = (at, None);
        if line.starts_with(LEGEND) {
            let is_free = blocks.last().map_or(0, |block| block.end) < at;
            start -= usize::from(is_free && is_rule(&lines[at - 1]));
            last = ahead.position(is_rule);
        } else if line.starts_with(COLOPHON) {
            let own =
                ahead.enumerate().take_while(|(at, it)| *at == 0 || !it.starts_with(COLOPHON));
            last = own.map(|(_, line)| line).position(is_credit);
        }
        at += last.unwrap_or(0) + 1;
        blocks.extend(last.map(|_| start..at));
    }
    blocks
}

/// Removes legends and closing blocks. A closing block without its last line ends with the text.
pub(super) fn strip_blocks(out: &mut Rewriter) {
    let text = out.source();
    if !may_hold_blocks(text) {
        return;
    }
    let lines: Vec<_> = text.split_inclusive('\n').collect();
    let mut blocks = blocks(&lines);
    let tail = blocks.last().map_or(0, |it| it.end).max(lines.len().saturating_sub(LONGEST_BLOCK));
    let unclosed = (tail..lines.len()).find(|&at| lines[at].starts_with(COLOPHON));
    blocks.extend(unclosed.map(|start| start..lines.len()));
    let start_of = |line: &str| line.as_ptr().addr() - text.as_ptr().addr();
    for block in blocks {
        let last = lines[block.end - 1];
        out.replace(start_of(lines[block.start])..start_of(last) + last.len(), "");
    }
}

/// Removes `［＃…］`, and the `※` that stands for a missing character. If the note gives that
/// character's code point, the character takes their place.
pub(super) fn strip_notes(out: &mut Rewriter) {
    let (text, mut done) = (out.source(), 0);
    for start in memmem::find_iter(text.as_bytes(), "［＃") {
        let mut depth = 0;
        let closes = |c| {
            depth += i32::from(c == '［') - i32::from(c == '］');
            depth == 0
        };
        let Some(end) = (start >= done).then(|| find_in_line(text, start, closes)).flatten() else {
            continue;
        };
        match text[done..start].strip_suffix('※') {
            Some(before) => {
                let missing = code_point(&text[start..end]).map(String::from).unwrap_or_default();
                out.replace(done + before.len()..end, &missing);
            }
            None => out.replace(start..end, ""),
        }
        done = end;
    }
}

/// Removes `《…》`, and the `｜` that marks where its base starts.
pub(super) fn strip_ruby(out: &mut Rewriter) {
    let (text, mut done) = (out.source(), 0);
    for start in memmem::find_iter(text.as_bytes(), "《") {
        let end = (start >= done).then(|| find_in_line(text, start, |c| c == '》'));
        let Some(end) = end.flatten() else { continue };
        let mut before = text[done..start].char_indices().rev().take(LONGEST_MARK / 3);
        if let Some((at, bar @ ('｜' | '|'))) = before.find(|(_, c)| "｜|\n。".contains(*c)) {
            out.replace(done + at..done + at + bar.len_utf8(), "");
        }
        out.replace(start..end, "");
        done = end;
    }
}

/// The end of the first character from `start` on that `is_wanted`.
fn find_in_line(
    text: &str,
    start: usize,
    mut is_wanted: impl FnMut(char) -> bool,
) -> Option<usize> {
    let mut line =
        text[start..].char_indices().take_while(|&(at, c)| at < LONGEST_MARK && c != '\n');
    line.find(|&(_, c)| is_wanted(c)).map(|(at, c)| start + at + c.len_utf8())
}

fn code_point(note: &str) -> Option<char> {
    let digits = note.split_once("U+")?.1.split(|c: char| !c.is_ascii_hexdigit()).next()?;
    char::from_u32(u32::from_str_radix(digits, 16).ok()?)
}
