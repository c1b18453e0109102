//! A plain list of pieces, matched greedily against words.

use std::borrow::Cow;
use std::collections::HashSet;
use std::ops::Range;

use super::Trie;
use crate::Result;
use crate::error::{excerpt, require};
use crate::files::text::parse_field;
use crate::vocab::Role;

/// The pieces in a file: parted by white space, or in the first column of a table.
pub(super) fn parse(text: &str) -> Result<Vec<String>> {
    let columns = text.lines().flat_map(|line| line.split('\t').next());
    let pieces: Vec<_> = columns.flat_map(str::split_whitespace).map(parse_field).collect();
    require!(!pieces.is_empty(), "this file holds no pieces");
    Ok(pieces)
}

/// The pieces, as the tokenizer spells them.
pub(crate) struct PieceList {
    /// In the order of the list, each once.
    pub pieces: Vec<String>,
    trie: Trie,
}

impl PieceList {
    pub fn new(listed: &[String], fold: impl Fn(&str) -> Cow<str>) -> Result<Self> {
        let (mut pieces, mut seen) = (Vec::new(), HashSet::new());
        for piece in listed {
            require!(
                piece.len() <= Trie::LONGEST,
                "the piece {} of `subwords` is longer than {} bytes",
                excerpt(piece),
                Trie::LONGEST
            );
            let piece = fold(piece);
            if !piece.is_empty() && seen.insert(piece.clone()) {
                pieces.push(piece.into_owned());
            }
        }
        require!(!pieces.is_empty(), "`subwords` holds no pieces");
        let trie = Trie::new(pieces.iter().map(String::as_str).zip(0..))?;
        Ok(Self { pieces, trie })
    }

    /// The pieces of `word` and their places, taking the longest each time. If that does not cover
    /// the word, it is the unknown token.
    pub fn split<'a>(&self, word: &'a str) -> Vec<(&'a str, Range<usize>)> {
        let mut taken: Vec<Range<usize>> = Vec::new();
        self.trie.find_all(word, |start, end, _| match taken.last_mut() {
            Some(last) if last.start == start => last.end = end,
            Some(last) if last.end != start => {}
            None if start != 0 => {}
            _ => taken.push(start..end),
        });
        if taken.last().is_none_or(|last| last.end < word.len()) {
            return vec![(Role::Unknown.names()[0], 0..word.len())];
        }
        taken.into_iter().map(|place| (&word[place.clone()], place)).collect()
    }
}
