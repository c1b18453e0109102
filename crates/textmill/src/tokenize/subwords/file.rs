//! Writes a `tokenizer.json` in format 1.0, which old and new releases of `tokenizers` read.

use indexmap::IndexMap;
use serde::Serialize;
use serde_json::{Map, Value, json};

use crate::error::require;
use crate::vocab::Role;
use crate::{Normalize, Result};

/// Marks a WordPiece piece that does not start its word.
pub(crate) const CONTINUATION: &str = "##";

/// How text becomes words.
#[derive(Clone, Copy, PartialEq)]
pub(crate) enum Splitting {
    /// By GPT-2's pattern, into bytes.
    Bytes,
    /// Before each space, which becomes `▁`.
    Spaces,
    /// As BERT does: at white space, and around punctuation and Chinese characters.
    Bert { strip_accents: bool },
}

/// Everything in the file but the pieces.
pub(crate) struct Recipe {
    pub splitting: Splitting,
    pub normalize: Normalize,
    pub lowercase: bool,
    /// The special tokens that are found in text. Each must be among the pieces.
    pub specials: Vec<String>,
    /// Whether each text gets the special token that begins it, and the one that ends it.
    pub marks: [bool; 2],
}

/// The pieces in id order, with what their method needs.
pub(crate) enum Pieces {
    Bpe { pieces: Vec<String>, merges: Vec<[u32; 2]> },
    WordPiece { pieces: Vec<String>, longest_word: usize },
    Unigram { pieces: Vec<String>, scores: Vec<f64> },
}

type Ids<'a> = IndexMap<&'a str, u32, foldhash::fast::RandomState>;

/// Short settings, and then a long part that borrows the pieces.
#[derive(Serialize)]
struct File<'a> {
    #[serde(flatten)]
    settings: Value,
    model: Model<'a>,
}

#[derive(Serialize)]
struct Model<'a> {
    #[serde(flatten)]
    settings: Value,
    vocab: Entries<'a>,
    #[serde(skip_serializing_if = "Option::is_none")]
    merges: Option<Vec<[&'a str; 2]>>,
}

#[derive(Serialize)]
#[serde(untagged)]
enum Entries<'a> {
    Ids(Ids<'a>),
    Scores(Vec<(&'a String, &'a f64)>),
}

impl Recipe {
    pub fn json(&self, model: &Pieces) -> String {
        let (Pieces::Bpe { pieces, .. }
        | Pieces::WordPiece { pieces, .. }
        | Pieces::Unigram { pieces, .. }) = model;
        let ids: Ids = pieces.iter().map(String::as_str).zip(0..).collect();
        let added = self.specials.iter().map(|token| {
            json!({
                "id": ids[&**token], "content": token, "single_word": false, "lstrip": false,
                "rstrip": false, "normalized": false, "special": true,
            })
        });
        let (pre_tokenizer, decoder) = self.splitters();
        let file = json!({
            "version": "1.0", "truncation": null, "padding": null,
            "added_tokens": Value::from_iter(added), "normalizer": self.normalizer(),
            "pre_tokenizer": pre_tokenizer, "post_processor": self.template(&ids),
            "decoder": decoder,
        });

        let unknown = self.special(Role::Unknown);
        let (settings, vocab) = match model {
            Pieces::Bpe { .. } => (
                json!({
                    "type": "BPE", "dropout": null,
                    "unk_token": unknown.filter(|_| self.splitting != Splitting::Bytes),
                    "continuing_subword_prefix": null, "end_of_word_suffix": null,
                    "fuse_unk": false, "byte_fallback": false, "ignore_merges": false,
                }),
                Entries::Ids(ids),
            ),
            Pieces::WordPiece { longest_word, .. } => (
                json!({
                    "type": "WordPiece", "unk_token": unknown,
                    "continuing_subword_prefix": CONTINUATION,
                    "max_input_chars_per_word": longest_word,
                }),
                Entries::Ids(ids),
            ),
            Pieces::Unigram { scores, .. } => (
                json!({ "type": "Unigram", "unk_id": unknown.map(|it| ids[&**it]), "byte_fallback": false }),
                Entries::Scores(pieces.iter().zip(scores).collect()),
            ),
        };
        let spell = |pair: &[u32; 2]| pair.map(|id| pieces[id as usize].as_str());
        let merges = match model {
            Pieces::Bpe { merges, .. } => Some(merges.iter().map(spell).collect()),
            _ => None,
        };
        let file = File { settings: file, model: Model { settings, vocab, merges } };
        serde_json::to_string_pretty(&file).expect("plain values can always be written") + "\n"
    }

    fn special(&self, role: Role) -> Option<&String> {
        self.specials.iter().find(|token| Role::of(token) == Some(role))
    }

    fn normalizer(&self) -> Value {
        let form = match self.normalize {
            Normalize::Nfc => Some(json!({ "type": "NFC" })),
            Normalize::Nfkc => Some(json!({ "type": "NFKC" })),
            Normalize::None => None,
        };
        let case = match self.splitting {
            Splitting::Bert { strip_accents } => Some(json!({
                "type": "BertNormalizer", "clean_text": true, "handle_chinese_chars": true,
                "strip_accents": strip_accents, "lowercase": self.lowercase,
            })),
            _ => self.lowercase.then(|| json!({ "type": "Lowercase" })),
        };
        match (form, case) {
            (Some(form), Some(case)) => json!({ "type": "Sequence", "normalizers": [form, case] }),
            (form, case) => form.or(case).into(),
        }
    }

    /// The pre-tokenizer and the decoder.
    fn splitters(&self) -> (Value, Value) {
        let both = match self.splitting {
            Splitting::Bytes => json!({
                "type": "ByteLevel", "add_prefix_space": false, "trim_offsets": true,
                "use_regex": true,
            }),
            Splitting::Spaces => json!({
                "type": "Metaspace", "replacement": "▁", "prepend_scheme": "always", "split": true,
            }),
            Splitting::Bert { .. } => {
                let decoder =
                    json!({ "type": "WordPiece", "prefix": CONTINUATION, "cleanup": true });
                return (json!({ "type": "BertPreTokenizer" }), decoder);
            }
        };
        (both.clone(), both)
    }

    /// One text is `begin A end`, and a pair is `begin A end B end`.
    fn template(&self, ids: &Ids) -> Value {
        let [begin, end] = [(Role::Begin, self.marks[0]), (Role::End, self.marks[1])]
            .map(|(role, is_wanted)| self.special(role).filter(|_| is_wanted));
        if begin.or(end).is_none() {
            return Value::Null;
        }
        let mark = |token: Option<&String>, side: u8| {
            token.map(|token| json!({ "SpecialToken": { "id": token, "type_id": side } }))
        };
        let text = |name, side: u8| Some(json!({ "Sequence": { "id": name, "type_id": side } }));
        let pair = [mark(begin, 0), text("A", 0), mark(end, 0), text("B", 1), mark(end, 1)];
        let entry = |token: &String| {
            (token.clone(), json!({ "id": token, "ids": [ids[&**token]], "tokens": [token] }))
        };
        json!({
            "type": "TemplateProcessing",
            "single": Vec::from_iter(pair[..3].iter().flatten()),
            "pair": Vec::from_iter(pair.iter().flatten()),
            "special_tokens": Map::from_iter(begin.into_iter().chain(end).map(entry)),
        })
    }
}

/// The `tokenizer.json` for a BERT `vocab.txt`, if `text` is one. The file does not say whether its
/// model is uncased, but then only its special tokens have capitals.
pub(super) fn from_bert_vocabulary(text: &str) -> Result<Option<String>> {
    let pieces: Vec<_> = text.lines().map(|line| line.trim_end().to_owned()).collect();
    let has = |token: &str| pieces.iter().any(|piece| piece == token);
    let continues = |piece: &String| {
        piece.strip_prefix(CONTINUATION).is_some_and(|rest| rest.starts_with(char::is_alphanumeric))
    };
    if !(has("[UNK]") && has("[CLS]") || pieces.iter().any(continues)) {
        return Ok(None);
    }
    let unknown = pieces.iter().find(|piece| Role::of(piece) == Some(Role::Unknown));
    require!(unknown.is_some(), "a vocabulary with ## pieces needs a line [UNK]; add one");
    let is_special = |piece: &str| piece.starts_with(['[', '<']) && piece.ends_with([']', '>']);
    let is_cased = |piece: &String| !is_special(piece) && piece.to_lowercase() != *piece;
    let lowercase = !pieces.iter().any(is_cased);
    let specials = ["[PAD]", unknown.map_or("", String::as_str), "[CLS]", "[SEP]", "[MASK]"];
    let recipe = Recipe {
        splitting: Splitting::Bert { strip_accents: lowercase },
        normalize: Normalize::None,
        lowercase,
        specials: specials.into_iter().filter(|token| has(token)).map(String::from).collect(),
        marks: [true; 2],
    };
    Ok(Some(recipe.json(&Pieces::WordPiece { pieces, longest_word: 100 })))
}
