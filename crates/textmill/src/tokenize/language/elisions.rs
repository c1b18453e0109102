//! Splits `l'homme` into `l'` and `homme`, but leaves `aujourd'hui`.

use std::ops::Range;

use crate::Result;

/// The forms that lean on another word, each list parted by spaces.
#[derive(Clone, Copy)]
pub(in crate::tokenize) struct Elisions {
    /// Articles, pronouns and the like, which are also stop words.
    before: &'static str,
    /// Other words that lose their last vowel.
    content: &'static str,
    after: &'static str,
}

impl Elisions {
    pub fn of(language: &str) -> Option<Self> {
        let (before, content, after) = match language {
            "fr" => ("c ç d j l m n s t qu jusqu lorsqu puisqu quoiqu", "", ""),
            "it" => (
                "c d l m n s t v un gl agl all ch coll dagl dall degl dell negl nell sugl sull quell \
                 quest anch com cos dov quand quant tutt",
                "alcun bell buon ciascun grand mezz nessun nient qualcos qualcun sant senz sott \
                 vent trent quarant cinquant",
                "",
            ),
            "ca" => ("d l m n s t", "", "l ls m n ns s t"),
            _ => return None,
        };
        Some(Self { before, content, after })
    }

    pub fn function_words(self) -> impl Iterator<Item = String> {
        let before = self.before.split_whitespace().map(|form| format!("{form}'"));
        before.chain(self.after.split_whitespace().map(|form| format!("'{form}")))
    }

    /// Emits the parts of the word at `text[word]`.
    pub fn split(
        self,
        text: &str,
        Range { mut start, end }: Range<usize>,
        emit: &mut dyn FnMut(Range<usize>) -> Result<()>,
    ) -> Result<()> {
        let is_in = |list: &str, part: &str| {
            let part = part.to_lowercase();
            list.split_whitespace().any(|form| form == part)
        };
        while let Some((head, rest)) = text[start..end].split_once('\'')
            && !rest.is_empty()
            && (is_in(self.before, head) || is_in(self.content, head))
        {
            emit(start..start + head.len() + 1)?;
            start += head.len() + 1;
        }
        if let Some((head, tail)) = text[start..end].rsplit_once('\'')
            && !head.is_empty()
            && is_in(self.after, tail)
        {
            emit(start..start + head.len())?;
            start += head.len();
        }
        emit(start..end)
    }
}
