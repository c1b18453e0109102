//! Notices from the first documents that an option is missing.

use super::Tokenizer;
use super::subwords::Giving;
use crate::clean::count_tags;
use crate::{Run, Strings, Unit};

/// So many documents are looked at, and so many bytes of each.
const DOCUMENTS: usize = 200;
const BYTES: usize = 1 << 14;
/// A single document with this many tags is a web page.
const PAGE_TAGS: usize = 20;

impl Tokenizer {
    pub(super) fn advise(&self, documents: &Strings, run: &Run) {
        let options = &self.0.options;
        let sample = || {
            let filled = documents.iter().filter(|text| !text.is_empty());
            filled.take(DOCUMENTS).map(|text| &text[..text.floor_char_boundary(BYTES)])
        };
        let hint = |hint: String| run.note(|summary| summary.hint(hint));
        // Training subwords has neither option.
        if matches!(self.model_giving(), Some((_, Giving::Words))) {
            return;
        }
        if !options.strip_html && holds_many_tags(sample()) {
            hint("many documents hold HTML tags, whose names become tokens; `strip_html` removes them".into());
        }
        if options.language.is_none()
            && options.unit == Unit::Word
            && self.subword_model().is_none()
            && let Some((name, code)) = unspaced_language(sample())
        {
            hint(format!(
                "the text is mostly {name}; the `language` {code} finds its words much better"
            ));
        }
    }
}

fn holds_many_tags<'a>(sample: impl Iterator<Item = &'a str>) -> bool {
    let (mut documents, mut tagged, mut tags) = (0, 0, 0);
    for count in sample.map(|text| count_tags(text, PAGE_TAGS)) {
        (documents, tagged, tags) = (documents + 1, tagged + usize::from(count > 0), tags + count);
    }
    5 * tagged >= documents && (tagged > 1 || tags >= PAGE_TAGS)
}

fn unspaced_language<'a>(
    sample: impl Iterator<Item = &'a str>,
) -> Option<(&'static str, &'static str)> {
    let (mut kana, mut ideographs, mut bytes) = (0, 0, 0);
    for text in sample.map(|text| &text[..text.floor_char_boundary(BYTES / 32)]) {
        bytes += text.len();
        for c in if text.is_ascii() { "" } else { text }.chars() {
            kana += usize::from(matches!(c, 'ぁ'..='ヿ' | 'ｦ'..='ﾟ'));
            ideographs += usize::from(matches!(c, '\u{4E00}'..='\u{9FFF}'));
        }
    }
    // Each takes three bytes.
    let letters = kana + ideographs;
    let language = if 10 * kana > letters { ("Japanese", "ja") } else { ("Chinese", "zh") };
    (letters >= 10 && 6 * letters > bytes).then_some(language)
}
