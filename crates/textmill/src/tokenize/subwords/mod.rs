//! Subwords: a model from a `tokenizer.json` or a BERT `vocab.txt`, or a plain list of pieces.
//!
//! A model is a whole tokenizer, which the `tokenizers` crate runs. [`cuts`] says where a text can
//! be cut without changing its ids, so that the scanner's cache can stand in front of it. A list
//! only splits the words of our own tokenizer.

mod bytes;
mod cuts;
mod file;
mod ids;
mod keys;
mod list;
mod model;
mod specials;
mod trie;
mod unigram;
mod words;

use std::fmt;
use std::path::Path;
use std::sync::{Arc, OnceLock};

use serde::{Deserialize, Deserializer, Serialize, Serializer};

pub(crate) use bytes::byte_spellings;
pub(crate) use file::{CONTINUATION, Pieces, Recipe, Splitting};
pub(crate) use keys::KeyCutter;
pub(crate) use list::PieceList;
pub(crate) use model::{Giving, ModelScratch, SubwordModel};
pub(crate) use trie::Trie;

use crate::corpus::Lines;
use crate::error::require;
use crate::files::{extension, format_of};
use crate::{Error, Output, Result};

/// A subword model, or a plain list of pieces. Clones share everything, and are cheap.
///
/// ```
/// use textmill::{Subwords, Tokenizer, TokenizerOptions};
///
/// let subwords = Some(Subwords::from_pieces(["get", "smart", "er"]));
/// let tokenizer = Tokenizer::new(TokenizerOptions { subwords, ..Default::default() })?;
/// assert!(tokenizer.tokenize("Get smarter soon")?.iter().eq(["get", "smart", "er", "<unk>"]));
/// # Ok::<(), textmill::Error>(())
/// ```
#[derive(Clone)]
pub struct Subwords(Arc<Source>);

enum Source {
    /// A model that was just trained is loaded only if it is used.
    Json(String, OnceLock<Arc<SubwordModel>>),
    List(Vec<String>),
}

impl Subwords {
    /// Reads a `tokenizer.json`, a BERT `vocab.txt` or a plain list; or from a model's folder, the
    /// first of those two files.
    ///
    /// # Errors
    /// If the file cannot be read, or is a model that the `tokenizers` crate cannot run.
    pub fn read(path: impl AsRef<Path>) -> Result<Self> {
        let path = path.as_ref();
        if path.is_dir() {
            let names = ["tokenizer.json", "vocab.txt"];
            let file = names.map(|name| path.join(name)).into_iter().find(|file| file.is_file());
            let message = "this folder holds neither a tokenizer.json nor a vocab.txt";
            return Self::read(file.ok_or_else(|| Error::in_file(path, message))?);
        }
        let remedy = match extension(path).as_str() {
            "model" | "spm" | "tiktoken" => Some("give the model's tokenizer.json"),
            "tm" => Some("give a .tm file as `model`, or open it with load"),
            _ => None,
        };
        if let Some(remedy) = remedy {
            return Err(Error::in_file(path, format!("`subwords` cannot read this; {remedy}")));
        }
        let mut lines = Lines::open(path)?;
        lines.look_ahead(usize::MAX)?;
        let text = lines.ahead().0;
        let opens_object = text.trim_start().strip_prefix('{').map(str::trim_start);
        let subwords = if extension(path) == "json" || opens_object.is_some_and(opens_key) {
            Self::from_json(text)
        } else if text.starts_with("#version") {
            Err(Error::Invalid("these are only merges; give the model's tokenizer.json".into()))
        } else {
            file::from_bert_vocabulary(text).and_then(|json| match json {
                Some(json) => Self::from_json(json),
                None => list::parse(text).map(Self::from_pieces),
            })
        };
        subwords.map_err(|cause| Error::in_file(path, cause))
    }

    /// Loads the text of a `tokenizer.json`.
    ///
    /// # Errors
    /// If the `tokenizers` crate cannot run it.
    pub fn from_json(json: impl Into<String>) -> Result<Self> {
        let subwords = Self::unloaded(json.into());
        subwords.model()?;
        Ok(subwords)
    }

    /// A plain list of pieces.
    pub fn from_pieces(pieces: impl IntoIterator<Item: Into<String>>) -> Self {
        Self(Arc::new(Source::List(pieces.into_iter().map(Into::into).collect())))
    }

    pub(crate) fn unloaded(json: String) -> Self {
        Self(Arc::new(Source::Json(json, OnceLock::new())))
    }

    /// A model's `tokenizer.json`.
    pub fn json(&self) -> Option<&str> {
        match &*self.0 {
            Source::Json(json, _) => Some(json),
            Source::List(_) => None,
        }
    }

    /// The pieces of a plain list.
    pub fn pieces(&self) -> Option<&[String]> {
        match &*self.0 {
            Source::Json(..) => None,
            Source::List(pieces) => Some(pieces),
        }
    }

    /// Writes a model's `tokenizer.json`, whole or not at all.
    ///
    /// # Errors
    /// As [`Subwords::check_path`] and [`Subwords::write`].
    pub fn save(&self, path: impl AsRef<Path>) -> Result<()> {
        Self::check_path(path.as_ref())?;
        let mut output = Output::create(path)?;
        self.write(&mut output)?;
        output.finish()
    }

    /// Checks that `path` can name a `tokenizer.json`.
    ///
    /// # Errors
    /// If it has another extension.
    pub fn check_path(path: &Path) -> Result<()> {
        format_of(path, &[("json", ())])
    }

    /// Writes a model's `tokenizer.json` to `output`.
    ///
    /// # Errors
    /// If this is a plain list, or writing fails.
    pub fn write(&self, output: &mut Output) -> Result<()> {
        require!(self.json().is_some(), "a plain list of pieces has no tokenizer.json");
        output.write(self.json().unwrap_or_default().as_bytes())
    }

    pub(crate) fn model(&self) -> Result<Option<Arc<SubwordModel>>> {
        let Source::Json(json, model) = &*self.0 else { return Ok(None) };
        if model.get().is_none() {
            let loaded = SubwordModel::load(json)?;
            model.get_or_init(|| loaded.into());
        }
        Ok(model.get().cloned())
    }
}

/// Tells `{"version": ...` from a list whose first pieces are `{` and `"`.
fn opens_key(text: &str) -> bool {
    text.strip_prefix('"').is_some_and(|key| key.starts_with(char::is_alphabetic))
}

impl PartialEq for Subwords {
    fn eq(&self, other: &Self) -> bool {
        (self.json(), self.pieces()) == (other.json(), other.pieces())
    }
}

/// Such as `bpe of 32000 pieces`.
impl fmt::Display for Subwords {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let (method, size) = match self.model() {
            Ok(Some(model)) => (model.method(), model.pieces().len()),
            _ => ("list", self.pieces().map_or(0, <[String]>::len)),
        };
        write!(f, "{method} of {size} pieces")
    }
}

impl fmt::Debug for Subwords {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(f, "Subwords({self})")
    }
}

/// A list is itself. A model is only described: a `.tm` file keeps its JSON in a tensor.
impl Serialize for Subwords {
    fn serialize<S: Serializer>(&self, serializer: S) -> Result<S::Ok, S::Error> {
        match self.pieces() {
            Some(pieces) => pieces.serialize(serializer),
            None => serializer.collect_str(self),
        }
    }
}

/// Only a list can be read back.
impl<'de> Deserialize<'de> for Subwords {
    fn deserialize<D: Deserializer<'de>>(deserializer: D) -> Result<Self, D::Error> {
        Vec::<String>::deserialize(deserializer).map(Self::from_pieces)
    }
}
