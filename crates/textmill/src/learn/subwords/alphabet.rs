//! The pieces that training starts from, and words spelled with them.

use super::merges::{GAP, Text};
use crate::tokenize::{CONTINUATION, Splitting, byte_spellings};
use crate::{Result, Run, Strings};

/// Distinct words, and how often each occurs.
pub(super) struct Words {
    pub words: Strings,
    pub counts: Vec<u64>,
}

impl Words {
    pub fn iter(&self) -> impl Iterator<Item = (&str, u64)> {
        self.words.iter().zip(self.counts.iter().copied())
    }
}

/// Single bytes or characters, numbered from 0.
pub(super) struct Letters {
    pub pieces: Vec<String>,
    is_bytes: bool,
    /// For each byte or character, its number at the start of a word and inside one, or [`GAP`].
    numbers: Vec<[u32; 2]>,
}

impl Letters {
    /// All bytes, as GPT-2 writes them.
    pub fn bytes() -> Self {
        let (mut pieces, mut numbers) = (Vec::new(), vec![[GAP; 2]; 256]);
        for (byte, spelling) in byte_spellings() {
            numbers[usize::from(byte)] = [pieces.len() as u32; 2];
            pieces.push(spelling.into());
        }
        Self { pieces, is_bytes: true, numbers }
    }

    /// The commonest characters that make up the share `coverage` of the text, in code point order.
    /// For WordPiece, those that occur inside a word follow again with their mark.
    pub fn characters(words: &Words, splitting: Splitting, coverage: f64) -> Self {
        let mut counts: Vec<[u64; 2]> = Vec::new();
        for (word, count) in words.iter() {
            for (at, c) in word.char_indices() {
                counts.resize(counts.len().max(c as usize + 1), [0; 2]);
                counts[c as usize][usize::from(at > 0)] += count;
            }
        }
        let total = |&c: &char| counts[c as usize].iter().sum::<u64>();
        let mut kept: Vec<_> = ('\0'..).take_while(|&c| (c as usize) < counts.len()).collect();
        kept.retain(|c| total(c) > 0);
        kept.sort_by_key(|c| std::cmp::Reverse(total(c)));
        let mut spare = (kept.iter().map(total).sum::<u64>() as f64 * (1.0 - coverage)) as u64;
        while let Some(rarest) = kept.pop_if(|c| total(c) <= spare) {
            spare -= total(&rarest);
        }
        kept.sort_unstable();

        let mut numbers = vec![[GAP; 2]; counts.len()];
        let mut pieces: Vec<_> = kept.iter().map(char::to_string).collect();
        for (number, &c) in (0..).zip(&kept) {
            numbers[c as usize] = [number; 2];
            if matches!(splitting, Splitting::Bert { .. }) && counts[c as usize][1] > 0 {
                numbers[c as usize][1] = pieces.len() as u32;
                pieces.push(format!("{CONTINUATION}{c}"));
            }
        }
        Self { pieces, is_bytes: false, numbers }
    }

    pub fn has(&self, c: char) -> bool {
        self.numbers[c as usize][0] != GAP
    }

    /// The words, of which this alphabet was made, as numbers.
    pub fn spell(&self, words: &Words, run: &Run) -> Result<Text> {
        let mut text = Text::with_capacity(words.words.text().len() + words.words.len());
        for (number, (word, count)) in words.iter().enumerate() {
            run.check_now_and_then(number, 1)?;
            if self.is_bytes {
                text.push(word.bytes().map(|byte| self.numbers[usize::from(byte)][0]), count)?;
            } else {
                let letters = word.char_indices();
                text.push(
                    letters.map(|(at, c)| self.numbers[c as usize][usize::from(at > 0)]),
                    count,
                )?;
            }
        }
        Ok(text)
    }
}
