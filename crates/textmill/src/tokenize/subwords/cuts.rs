//! Where a text can be cut so that its parts, each encoded alone, give the ids of the whole.
//!
//! A model sees one word at a time, so a cut is sound where the pre-tokenizer is sure to start a
//! word, does not look back from it, and no normalizer or added token reaches across. A space stays
//! with the word after it, so each part starts as it does within the text. Whatever is not listed
//! here is not cut at all.

use icu_properties::CodePointMapData;
use icu_properties::props::GraphemeClusterBreak;
use textmill_kernels::CutRules;
use tokenizers::normalizers::ReplacePattern;
use tokenizers::piece_normalizers::{PrependScheme, WhitespaceMatch};
use tokenizers::pipeline::{Normalize, Normalizer, PieceNormalizer, PreTokenizer};
use tokenizers::pre_tokenizers::SplitPattern;
use tokenizers::{SplitDelimiterBehavior, Tokenizer};

const GPT2: &str = r"'s|'t|'re|'ve|'m|'ll|'d| ?\p{L}+| ?\p{N}+| ?[^\s\p{L}\p{N}]+|\s+(?!\S)|\s+";

/// The sound cuts of one model.
pub(super) struct SoundCuts {
    pub rules: CutRules,
    /// Strings near which the rules do not hold. Nor do they near an added token.
    pub exceptions: Vec<String>,
}

/// What the first pre-tokenizer does. Later ones only split its words further.
#[derive(Clone, Copy, PartialEq)]
enum Family {
    /// GPT-2's pattern. No match runs on from anything but white space into white space, or across
    /// the edge between ASCII punctuation and a letter or digit, except after an apostrophe.
    Gpt2,
    /// The same after a space is put before the text, so every later part must bring its own.
    Gpt2WithPrefix,
    /// White space is dropped, and words end at punctuation.
    Punctuation,
    /// A word starts at every space.
    Spaces,
}

/// How far a normalizer looks, from the least to the most that still allows cuts.
#[derive(Clone, Copy, PartialEq, PartialOrd)]
enum Reach {
    /// It stops at ASCII characters, and neither makes nor removes white space.
    Letters,
    /// It stops at ASCII characters.
    Characters,
    /// It maps graphemes, and a space starts one unless a prefix sign stands before it.
    Graphemes,
    /// It changes runs of white space, which stop at a visible ASCII character.
    Runs,
}

pub(super) fn sound_cuts(library: &Tokenizer) -> Option<SoundCuts> {
    let (family, normalizers) = (family(library)?, library.get_normalizers());
    let mut widest = Reach::Letters;
    for (place, normalizer) in normalizers.iter().enumerate() {
        let reach = reach(normalizer, place == 0)?;
        widest = if reach > widest { reach } else { widest };
    }
    // Such a token can be spelled in ways that a search of the raw text would miss.
    let mut added = library.get_added_vocabulary().get_added_tokens_decoder();
    if !normalizers.is_empty() && added.any(|(_, token)| token.normalized) {
        return None;
    }

    let mut before_space = Vec::new();
    if matches!(family, Family::Gpt2 | Family::Gpt2WithPrefix) {
        if widest > Reach::Letters {
            return None;
        }
        before_space.extend(('\u{80}'..='\u{3000}').filter(|c| c.is_whitespace()));
    }
    if widest >= Reach::Graphemes {
        let kinds = CodePointMapData::<GraphemeClusterBreak>::new();
        let prefixes = kinds.iter_ranges_for_value(GraphemeClusterBreak::Prepend);
        before_space.extend(prefixes.flatten().filter_map(char::from_u32));
    }

    let cuts_words =
        matches!(family, Family::Gpt2 | Family::Punctuation) && widest <= Reach::Characters;
    // A combining stroke turns `<=>` into other signs, and to some `_` is a letter.
    let is_mark = |byte: u8| byte.is_ascii_punctuation() && !b"<=>_".contains(&byte);
    let rules = CutRules::new(
        |byte| cuts_words && (is_mark(byte) || b"\t\n\r".contains(&byte)),
        |byte| cuts_words && is_mark(byte) && byte != b'\'',
        widest < Reach::Runs,
    );
    Some(SoundCuts { rules, exceptions: before_space.iter().map(|c| format!("{c} ")).collect() })
}

fn family(library: &Tokenizer) -> Option<Family> {
    let first = match library.get_pre_tokenizer() {
        PreTokenizer::Sequence(sequence) => sequence.pre_tokenizers().first()?,
        only => only,
    };
    match (library.get_piece_normalizer(), first) {
        (None, PreTokenizer::Bert(_) | PreTokenizer::Whitespace(_)) => Some(Family::Punctuation),
        (None, PreTokenizer::WhitespaceSplit(_)) => Some(Family::Spaces),
        (None, _) if is_gpt2(first) => Some(Family::Gpt2),
        (Some(PieceNormalizer::PrefixSpace(_)), _) if is_gpt2(first) => {
            Some(Family::Gpt2WithPrefix)
        }
        (Some(PieceNormalizer::Metaspace(metaspace)), _) => {
            let marks_every_word = metaspace.whitespace_match() == WhitespaceMatch::OnlySpace
                || metaspace.prepend() == PrependScheme::Always;
            (marks_every_word && splits_before(first, metaspace.delimiter()))
                .then_some(Family::Spaces)
        }
        _ => None,
    }
}

pub(super) fn is_gpt2(pre_tokenizer: &PreTokenizer) -> bool {
    matches!(pre_tokenizer, PreTokenizer::Split(split)
        if matches!(&split.pattern, SplitPattern::Regex(regex) if regex.pattern == GPT2)
            && split.behavior == SplitDelimiterBehavior::Isolated
            && !split.invert)
}

/// Whether all that `pre_tokenizer` does is to start a word at each `mark`.
pub(super) fn splits_before(pre_tokenizer: &PreTokenizer, mark: char) -> bool {
    matches!(pre_tokenizer, PreTokenizer::Split(split)
        if split.pattern == SplitPattern::String(mark.into())
            && split.behavior == SplitDelimiterBehavior::MergedWithNext
            && !split.invert)
}

fn reach(normalizer: &Normalizer, is_first: bool) -> Option<Reach> {
    match normalizer {
        Normalizer::NFC(_) | Normalizer::Lowercase(_) => Some(Reach::Letters),
        Normalizer::NFD(_)
        | Normalizer::NFKC(_)
        | Normalizer::NFKD(_)
        | Normalizer::Nmt(_)
        | Normalizer::Bert(_)
        | Normalizer::StripAccents(_) => Some(Reach::Characters),
        Normalizer::Precompiled(_) if is_first && keeps_ascii(normalizer) => Some(Reach::Graphemes),
        Normalizer::Strip(strip) if !strip.strip_left => Some(Reach::Runs),
        Normalizer::Replace(replace) => {
            let joins_spaces = matches!(replace.pattern(), ReplacePattern::Regex(regex)
                if regex.pattern == " {2,}" && replace.content == " ");
            joins_spaces.then_some(Reach::Runs)
        }
        _ => None,
    }
}

fn keeps_ascii(normalizer: &Normalizer) -> bool {
    let ascii = visible_ascii();
    normalizer.normalize(&ascii).is_ok_and(|normalized| normalized == ascii)
}

/// The space and the visible ASCII characters.
pub(super) fn visible_ascii() -> String {
    (' '..='~').collect()
}
