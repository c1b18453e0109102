//! HTML to text. It skips from one `<` to the next, and builds no tokens or tree.
//!
//! A browser drops whatever follows a `<` and a letter. Here that is text unless it has the shape
//! of a tag, because people write `a<b` and `<ann@example.org>` between their tags.

use htmlize::unescape_attribute;
use memchr::{memchr, memchr2, memchr3, memmem, memrchr};

use super::Rewriter;

/// Longer than any entity's name.
const LONGEST_ENTITY: usize = 40;

pub(super) fn strip(out: &mut Rewriter) {
    let (text, mut at) = (out.source(), 0);
    let mut tags = Tags::new(text);
    while let Some(found) = memchr2(b'<', b'&', &text.as_bytes()[at..]) {
        let start = at + found;
        at = match text.as_bytes()[start] {
            b'&' => decode_entity(start, out),
            _ => tags.remove(start, out).unwrap_or(start + 1),
        };
    }
}

/// How many tags `text` holds that are surely HTML, up to `most`.
pub(crate) fn count_tags(text: &str, most: usize) -> usize {
    let mut tags = Tags::new(text);
    let is_sure = |tag: &Tag| {
        tag.is_closing
            || tag.is_empty
            || [&b"br"[..], b"p", b"div", b"img"].iter().any(|it| tag.name.eq_ignore_ascii_case(it))
    };
    let starts = memchr::memchr_iter(b'<', text.as_bytes());
    starts.filter_map(|start| tags.parse(start)).filter(is_sure).take(most).count()
}

/// Returns where the entity ends. As in attributes, the `&copy` of `?a&copy=1` is none.
fn decode_entity(start: usize, out: &mut Rewriter) -> usize {
    let rest = &out.source().as_bytes()[start + 1..];
    let is_inside = |byte: &&u8| byte.is_ascii_alphanumeric() || **byte == b'#';
    let len = rest.iter().take(LONGEST_ENTITY).take_while(is_inside).count();
    let end = start + 1 + len + usize::from(matches!(rest.get(len), Some(b';' | b'=')));
    let entity = &out.source()[start..end];
    let decoded = unescape_attribute(entity);
    if decoded != entity {
        out.replace(start..end, &decoded);
    }
    end
}

struct Tag<'a> {
    name: &'a [u8],
    end: usize,
    is_closing: bool,
    /// It ends in `/>`.
    is_empty: bool,
}

struct Tags<'a> {
    /// The text up to its last `>`, after which no tag can start.
    text: &'a [u8],
    len: usize,
    /// Cleared once a quoted value hides a tag's end, so that no stretch is searched often.
    heeds_quotes: bool,
}

impl<'a> Tags<'a> {
    fn new(text: &'a str) -> Self {
        let end = memrchr(b'>', text.as_bytes()).map_or(0, |last| last + 1);
        Self { text: &text.as_bytes()[..end], len: text.len(), heeds_quotes: true }
    }

    /// Removes the markup at `start`, if there is any, and returns its end.
    fn remove(&mut self, start: usize, out: &mut Rewriter) -> Option<usize> {
        let (text, len) = (self.text, self.len);
        let after = |from: usize, mark: &[u8]| {
            memmem::find(&text[from..], mark).map_or(len, |found| from + found + mark.len())
        };
        let (end, gap) = match text.get(start + 1..)? {
            [b'!', b'-', b'-', ..] => (after(start + 2, b"-->"), ""),
            rest if rest.starts_with(b"![CDATA[") => {
                let (inside, end) = (start + "<![CDATA[".len(), after(start, b"]]>"));
                out.replace(start..inside, "");
                if out.source()[inside..end].ends_with("]]>") {
                    out.replace(end - 3..end, "");
                }
                return Some(end);
            }
            [b'!' | b'?', next, ..] if next.is_ascii_alphabetic() || *next == b'[' => {
                (after(start, b">"), "")
            }
            _ => {
                let tag = self.parse(start)?;
                match role(tag.name) {
                    Role::Gap(gap) => (tag.end, gap),
                    Role::Hidden if tag.is_closing || tag.is_empty => (tag.end, " "),
                    Role::Hidden => (self.end_of_element(&tag), " "),
                }
            }
        };
        out.replace(start..end, gap);
        Some(end)
    }

    fn parse(&mut self, start: usize) -> Option<Tag<'a>> {
        let is_closing = *self.text.get(start + 1)? == b'/';
        let from = start + 1 + usize::from(is_closing);
        let is_in_name = |byte: &u8| byte.is_ascii_alphanumeric() || b"-_:".contains(byte);
        let len = self.text[from..].iter().position(|byte| !is_in_name(byte))?;
        let name = &self.text[from..from + len];
        if !name.first()?.is_ascii_alphabetic() || name.ends_with(b":") {
            return None;
        }
        let end = match self.text[from + len] {
            b'>' => from + len + 1,
            next if next == b'/' || next.is_ascii_whitespace() => self.end_of_tag(from + len)?,
            _ => return None,
        };
        Some(Tag { name, end, is_closing, is_empty: self.text[end - 2] == b'/' })
    }

    fn end_of_tag(&mut self, attributes: usize) -> Option<usize> {
        let mut at = attributes;
        loop {
            at += memchr3(b'>', b'=', b'<', &self.text[at..])? + 1;
            match self.text[at - 1] {
                b'>' => return Some(at),
                b'<' => {
                    // Otherwise each `<` in the values that were passed would search them again.
                    self.heeds_quotes &= at - attributes < 4096;
                    return None;
                }
                _ => {}
            }
            let value = self.text[at..].trim_ascii_start();
            if self.heeds_quotes
                && let [quote @ (b'"' | b'\''), inside @ ..] = value
            {
                match memchr(*quote, inside) {
                    Some(len) => at = self.text.len() - inside.len() + len + 1,
                    None => (at, self.heeds_quotes) = (attributes, false),
                }
            }
        }
    }

    /// A script or style that is never closed runs to the end, as in a page that was cut off.
    fn end_of_element(&self, tag: &Tag) -> usize {
        let inside = &self.text[tag.end..];
        let closes = |at: &usize| {
            inside[at + 2..].split_at_checked(tag.name.len()).is_some_and(|(name, rest)| {
                name.eq_ignore_ascii_case(tag.name)
                    && !rest.first().is_some_and(u8::is_ascii_alphanumeric)
            })
        };
        let closing = memmem::find_iter(inside, b"</").find(closes);
        let end = closing.and_then(|at| Some(tag.end + at + memchr(b'>', &inside[at..])? + 1));
        end.unwrap_or(self.len)
    }
}

enum Role {
    /// What stands for the tag: nothing within a word, or the end of a word, line or paragraph.
    Gap(&'static str),
    /// The element's contents go too.
    Hidden,
}

fn role(name: &[u8]) -> Role {
    let mut lower = [0; 8];
    let Some(lower) = lower.get_mut(..name.len()) else { return Role::Gap("\n\n") };
    lower.iter_mut().zip(name).for_each(|(to, from)| *to = from.to_ascii_lowercase());
    Role::Gap(match &*lower {
        b"script" | b"style" => return Role::Hidden,
        b"a" | b"abbr" | b"acronym" | b"b" | b"bdi" | b"bdo" | b"big" | b"cite" | b"code"
        | b"data" | b"del" | b"dfn" | b"em" | b"font" | b"i" | b"ins" | b"kbd" | b"mark"
        | b"nobr" | b"q" | b"rb" | b"ruby" | b"s" | b"samp" | b"small" | b"span" | b"strike"
        | b"strong" | b"sub" | b"sup" | b"time" | b"tt" | b"u" | b"var" | b"wbr" => "",
        b"img" | b"input" | b"button" | b"label" | b"rt" | b"rp" | b"td" | b"th" => " ",
        b"br" => "\n",
        _ => "\n\n",
    })
}
