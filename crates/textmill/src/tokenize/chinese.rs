//! Chinese words, by jieba.

use std::sync::{Arc, LazyLock};

use jieba_rs::Jieba;

use super::segmenter::{Emit, Word};
use crate::Result;
use crate::clean::is_spaced_letter;

/// jieba gets about this much at once, so that its list of tokens stays in the cache.
const PIECE: usize = 1 << 13;

pub(super) struct Chinese(Arc<Jieba>);

impl Chinese {
    /// Each of `user_words` is a line of jieba's: a word, and perhaps a frequency and a tag.
    pub fn new(user_words: &[String]) -> Self {
        static PLAIN: LazyLock<Arc<Jieba>> = LazyLock::new(Arc::default);
        let mut jieba = PLAIN.clone();
        for mut fields in user_words.iter().map(|line| line.split_whitespace()) {
            let Some(word) = fields.next() else { continue };
            // Far above any real count, and low enough that the total cannot overflow.
            let frequency = fields.next().and_then(|it| it.parse::<u32>().ok());
            Arc::make_mut(&mut jieba).add_word(word, frequency.map(|it| it as usize), None);
        }
        Self(jieba)
    }

    /// The first place at which jieba itself starts anew.
    pub fn first_cut(text: &str) -> Option<usize> {
        text.find(['。', '，', ' ', '\n'])
    }

    pub fn segment(&self, text: &str, words: &mut Vec<Word>, emit: Emit) -> Result<()> {
        let mut base = 0;
        while base < text.len() {
            let from = text.ceil_char_boundary(base + PIECE);
            let end = Self::first_cut(&text[from..]).map_or(text.len(), |at| from + at);
            words.clear();
            for token in self.0.cut(&text[base..end], true) {
                let (start, end) =
                    ((base + token.byte_start) as u32, (base + token.byte_end) as u32);
                match words.last_mut() {
                    Some(last) if is_within_word(text, start as usize) => last.end = end,
                    _ => words.push(Word { start, end, entry: 0 }),
                }
            }
            emit(words)?;
            base = end;
        }
        Ok(())
    }
}

/// jieba cuts `café` and `Москва` at every letter that is not ASCII.
#[inline]
fn is_within_word(text: &str, at: usize) -> bool {
    if matches!(text.as_bytes()[at], 0xE3..=0xE9 | 0xEF) {
        return false;
    }
    let (before, after) = text.split_at(at);
    let pair = [before.chars().next_back(), after.chars().next()].map(Option::unwrap_or_default);
    !pair.iter().all(char::is_ascii) && pair.iter().all(|&c| c < '！' && is_spaced_letter(c))
}
