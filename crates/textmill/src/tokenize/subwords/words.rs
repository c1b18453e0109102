//! The words that a model is given. Training counts them, and a new key is encoded word by word:
//! for so short a text, the crate's whole pipeline costs several times as much as its model.

use std::borrow::Cow;

use tokenizers::Tokenizer;
use tokenizers::piece_normalizers::{Metaspace, PrependScheme, WhitespaceMatch};
use tokenizers::pipeline::{
    PieceNormalizer, PreTokenize, PreTokenizer, PreTokenizerScratch, Span, normalize_all,
};

use super::cuts::{is_gpt2, splits_before, visible_ascii};

/// The stages before the model.
pub(super) struct WordRules {
    splitter: Splitter,
    /// Whether the normalizers lower visible ASCII characters. `None` if they do anything else.
    lowers_ascii: Option<bool>,
}

enum Splitter {
    /// Each word starts with a mark that stands for a space.
    Marks(Metaspace),
    /// The pre-tokenizer, to which ASCII letters are one word with the space before them.
    KeepsSpace,
    /// The same without the space.
    DropsSpace,
    /// The pre-tokenizer, of which nothing more is known.
    Other,
}

#[derive(Default)]
pub(super) struct WordScratch {
    lowered: String,
    word: String,
    spans: Vec<Span>,
    library: PreTokenizerScratch,
}

impl WordRules {
    /// `None` if the text is changed in a way that the `tokenizers` crate keeps to itself.
    pub fn new(library: &Tokenizer) -> Option<Self> {
        let splitter = match (library.get_piece_normalizer(), library.get_pre_tokenizer()) {
            (Some(PieceNormalizer::Metaspace(marks)), only)
                if splits_before(only, marks.delimiter()) =>
            {
                Splitter::Marks(marks.clone())
            }
            (Some(_), _) => return None,
            (None, PreTokenizer::Bert(_) | PreTokenizer::Whitespace(_)) => Splitter::DropsSpace,
            (None, only) if is_gpt2(only) => Splitter::KeepsSpace,
            (None, _) => Splitter::Other,
        };
        let ascii = visible_ascii();
        let normalized = normalize_all(library.get_normalizers(), &ascii).ok()?;
        let lowers = normalized == ascii.to_ascii_lowercase();
        Some(Self { splitter, lowers_ascii: (lowers || normalized == ascii).then_some(lowers) })
    }

    /// Gives `emit` the words of `text`, which holds no added token.
    pub fn split(
        &self,
        library: &Tokenizer,
        text: &str,
        WordScratch { lowered, word, spans, library: scratch }: &mut WordScratch,
        mut emit: impl FnMut(&str),
    ) -> tokenizers::Result<()> {
        let is_all = |text: &str, is_wanted: fn(&u8) -> bool| {
            let bytes = without_space(text).as_bytes();
            bytes.iter().fold(!bytes.is_empty(), |all, byte| all & is_wanted(byte))
        };
        let text = match self.lowers_ascii.filter(|_| is_all(text, u8::is_ascii_graphic)) {
            None => normalize_all(library.get_normalizers(), text)?,
            Some(false) => Cow::Borrowed(text),
            Some(true) => {
                text.clone_into(lowered);
                lowered.make_ascii_lowercase();
                Cow::Borrowed(&lowered[..])
            }
        };
        match &self.splitter {
            Splitter::Marks(marks) if marks.whitespace_match() == WhitespaceMatch::OnlySpace => {
                mark_words(marks, &text, word, &mut emit);
            }
            Splitter::Marks(marks) => {
                text.split_whitespace().for_each(|part| mark_words(marks, part, word, &mut emit));
            }
            Splitter::KeepsSpace if is_all(&text, u8::is_ascii_alphabetic) => emit(&text),
            Splitter::DropsSpace if is_all(&text, u8::is_ascii_alphanumeric) => {
                emit(without_space(&text));
            }
            _ => {
                spans.clear();
                library.get_pre_tokenizer().pre_tokenize(&text, scratch, spans)?;
                spans.iter().for_each(|span| emit(&text[span.range()]));
            }
        }
        Ok(())
    }
}

fn without_space(text: &str) -> &str {
    text.strip_prefix(' ').unwrap_or(text)
}

/// Starts a word at each space or mark. Only a text's first key can start with neither.
fn mark_words(marks: &Metaspace, text: &str, word: &mut String, emit: &mut impl FnMut(&str)) {
    for (place, part) in text.split([' ', marks.delimiter()]).enumerate() {
        if place > 0 || !part.is_empty() {
            let is_marked = place > 0 || marks.prepend() != PrependScheme::Never;
            word.clear();
            word.extend(is_marked.then_some(marks.delimiter()));
            word.push_str(part);
            emit(word);
        }
    }
}
