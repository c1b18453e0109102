//! Anything that a `.tm` file can hold.

use std::path::Path;
use std::sync::Arc;

use serde_json::Value;

use crate::error::require;
use crate::files::container::{Container, Writer};
use crate::{Encoder, Error, Output, Result, Tokenizer, Vectorizer, Vocab};

/// Anything that a `.tm` file can hold. Clones are cheap.
///
/// ```
/// use textmill::{Encoder, Model, Run, Tokenizer};
///
/// let encoder = Encoder::fit(&Tokenizer::default(), Default::default(), &["a b"], &Run::new())?;
/// let bytes = Model::Encoder(encoder.into()).to_bytes()?;
/// assert_eq!(Model::from_bytes(&bytes)?.vocab().unwrap().len(), 4);
/// # Ok::<(), textmill::Error>(())
/// ```
#[derive(Clone)]
pub enum Model {
    /// Text options alone.
    Tokenizer(Tokenizer),
    /// A vocabulary alone.
    Vocab(Arc<Vocab>),
    /// A fitted encoder.
    Encoder(Arc<Encoder>),
    /// A fitted vectorizer.
    Vectorizer(Arc<Vectorizer>),
}

impl Model {
    /// Reads a `.tm` file.
    ///
    /// # Errors
    /// If the file cannot be read, is no model, is damaged or cut off, or is from a newer release.
    pub fn load(path: impl AsRef<Path>) -> Result<Self> {
        let path = path.as_ref();
        Self::parse(path, &std::fs::read(path).map_err(Error::io(path))?)
    }

    /// Reads what [`Model::to_bytes`] made.
    ///
    /// # Errors
    /// As [`Model::load`].
    pub fn from_bytes(bytes: &[u8]) -> Result<Self> {
        Self::parse(Path::new("model bytes"), bytes)
    }

    /// Writes a `.tm` file, whole or not at all.
    ///
    /// # Errors
    /// As [`Model::to_bytes`], or if writing fails.
    pub fn save(&self, path: impl AsRef<Path>) -> Result<()> {
        let mut output = Output::create(path)?;
        output.write(&self.to_bytes()?)?;
        output.finish()
    }

    /// The contents of the `.tm` file. Equal models give equal bytes.
    ///
    /// # Errors
    /// If the tokenizer was made by [`Tokenizer::like_python`].
    pub fn to_bytes(&self) -> Result<Vec<u8>> {
        require!(
            !self.tokenizer().is_some_and(Tokenizer::is_like_python),
            "a tokenizer with Python's rules cannot be saved"
        );
        Ok(self.writer().into_bytes())
    }

    /// The format version, kind and options, as the file records them.
    pub fn describe(&self) -> Value {
        self.writer().metadata().clone().into()
    }

    /// `tokenizer`, `vocab`, `encoder` or `vectorizer`.
    pub fn kind(&self) -> &'static str {
        match self {
            Self::Tokenizer(_) => "tokenizer",
            Self::Vocab(_) => "vocab",
            Self::Encoder(_) => "encoder",
            Self::Vectorizer(_) => "vectorizer",
        }
    }

    /// The model's tokenizer, if it has one.
    pub fn tokenizer(&self) -> Option<&Tokenizer> {
        match self {
            Self::Tokenizer(tokenizer) => Some(tokenizer),
            Self::Vocab(_) => None,
            Self::Encoder(encoder) => Some(encoder.tokenizer()),
            Self::Vectorizer(vectorizer) => Some(vectorizer.tokenizer()),
        }
    }

    /// The model's vocabulary, if it has one.
    pub fn vocab(&self) -> Option<&Arc<Vocab>> {
        match self {
            Self::Tokenizer(_) => None,
            Self::Vocab(vocab) => Some(vocab),
            Self::Encoder(encoder) => Some(encoder.vocab()),
            Self::Vectorizer(vectorizer) => vectorizer.vocab(),
        }
    }

    fn writer(&self) -> Writer<'_> {
        let mut file = Writer::new(self.kind());
        self.tokenizer().inspect(|tokenizer| file.set("tokenizer", tokenizer.options()));
        match self {
            Self::Tokenizer(_) => {}
            Self::Vocab(vocab) => vocab.store(&mut file),
            Self::Encoder(encoder) => encoder.store(&mut file),
            Self::Vectorizer(vectorizer) => vectorizer.store(&mut file),
        }
        file
    }

    fn parse(path: &Path, bytes: &[u8]) -> Result<Self> {
        let file = Container::open(path, bytes)?;
        let tokenizer =
            || Tokenizer::new(file.get("tokenizer")?).map_err(|cause| file.damaged(cause));
        Ok(match file.get::<String>("kind")?.as_str() {
            "tokenizer" => Self::Tokenizer(tokenizer()?),
            "vocab" => Self::Vocab(Vocab::restore(&file)?.into()),
            "encoder" => Self::Encoder(Encoder::restore(&tokenizer()?, &file)?.into()),
            "vectorizer" => Self::Vectorizer(Vectorizer::restore(&tokenizer()?, &file)?.into()),
            kind => {
                return Err(Error::in_file(
                    path,
                    format!(
                        "the kind of model {kind:?} is newer than this release; upgrade textmill"
                    ),
                ));
            }
        })
    }
}
