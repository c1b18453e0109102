//! Anything that a `.tm` file can hold.

use std::fs::{self, File};
use std::path::Path;
use std::sync::Arc;

use serde_json::Value;
use textmill_kernels::MappedFile;

use crate::error::require;
use crate::files::container::{Container, Writer};
use crate::{
    Classifier, Encoder, Error, Index, Output, Result, Run, Tokenizer, Vectorizer, Vectors, Vocab,
};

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
    /// Word vectors.
    Vectors(Arc<Vectors>),
    /// A trained classifier.
    Classifier(Arc<Classifier>),
    /// Documents, ready to be searched.
    Index(Arc<Index>),
}

impl Model {
    /// Reads a `.tm` file. Word vectors stay in the file, which is mapped and must not be changed
    /// in place meanwhile; only their header and sizes are checked.
    ///
    /// # Errors
    /// If the file cannot be read, is no model, is damaged or cut off, or is from a newer release.
    pub fn load(path: impl AsRef<Path>) -> Result<Self> {
        Self::open(path.as_ref(), false)
    }

    /// [`Model::load`], which verifies the checksum of word vectors too.
    ///
    /// # Errors
    /// As [`Model::load`].
    pub fn load_verified(path: impl AsRef<Path>) -> Result<Self> {
        Self::open(path.as_ref(), true)
    }

    /// [`Model::load`], or for word vectors in another format, [`Vectors::load`].
    ///
    /// # Errors
    /// As [`Vectors::load`], which also says what is wrong with a model file.
    pub fn load_or_import(path: impl AsRef<Path>, run: &Run) -> Result<Self> {
        let path = path.as_ref();
        let saved = path.is_file().then(|| Self::load(path).ok()).flatten();
        saved.map_or_else(|| Vectors::load(path, None, run).map(Self::Vectors), Ok)
    }

    /// Reads what [`Model::to_bytes`] made.
    ///
    /// # Errors
    /// As [`Model::load`].
    pub fn from_bytes(bytes: &[u8]) -> Result<Self> {
        Self::parse(Container::open(Path::new("model bytes"), bytes)?, true)
    }

    /// Writes a `.tm` file, whole or not at all.
    ///
    /// # Errors
    /// As [`Model::to_bytes`], or if writing fails.
    pub fn save(&self, path: impl AsRef<Path>) -> Result<()> {
        let mut output = Output::create(path)?;
        self.write(&mut output)?;
        output.finish()
    }

    /// Writes the contents of the `.tm` file to `output`, without holding them.
    ///
    /// # Errors
    /// As [`Model::save`].
    pub fn write(&self, output: &mut Output) -> Result<()> {
        self.write_with(|bytes| output.write(bytes))
    }

    /// The contents of the `.tm` file. Equal models give equal bytes.
    ///
    /// # Errors
    /// If the tokenizer was made by [`Tokenizer::like_python`].
    pub fn to_bytes(&self) -> Result<Vec<u8>> {
        let mut all = Vec::new();
        self.write_with(|bytes| {
            textmill_kernels::append(&mut all, bytes);
            Ok(())
        })?;
        Ok(all)
    }

    fn write_with(&self, write: impl FnMut(&[u8]) -> Result<()>) -> Result<()> {
        require!(
            !self.tokenizer().is_some_and(Tokenizer::is_like_python),
            "a tokenizer with Python's rules cannot be saved"
        );
        self.writer().write(write)
    }

    /// The format version, kind and options, as the file records them.
    pub fn describe(&self) -> Value {
        self.writer().metadata().clone().into()
    }

    /// `tokenizer`, `vocab`, `encoder`, `vectorizer`, `vectors`, `classifier` or `index`.
    pub fn kind(&self) -> &'static str {
        match self {
            Self::Tokenizer(_) => "tokenizer",
            Self::Vocab(_) => "vocab",
            Self::Encoder(_) => "encoder",
            Self::Vectorizer(_) => "vectorizer",
            Self::Vectors(_) => "vectors",
            Self::Classifier(_) => "classifier",
            Self::Index(_) => "index",
        }
    }

    /// The model's tokenizer, if it has one.
    pub fn tokenizer(&self) -> Option<&Tokenizer> {
        match self {
            Self::Tokenizer(tokenizer) => Some(tokenizer),
            Self::Vocab(_) => None,
            Self::Encoder(encoder) => Some(encoder.tokenizer()),
            Self::Vectorizer(vectorizer) => Some(vectorizer.tokenizer()),
            Self::Vectors(vectors) => vectors.training().map(|training| &training.tokenizer),
            Self::Classifier(classifier) => Some(classifier.tokenizer()),
            Self::Index(index) => index.tokenizer(),
        }
    }

    /// The model's vocabulary, if it has one.
    pub fn vocab(&self) -> Option<&Arc<Vocab>> {
        match self {
            Self::Tokenizer(_) => None,
            Self::Vocab(vocab) => Some(vocab),
            Self::Encoder(encoder) => Some(encoder.vocab()),
            Self::Vectorizer(vectorizer) => vectorizer.vocab(),
            Self::Vectors(vectors) => Some(vectors.vocab()),
            Self::Classifier(classifier) => Some(classifier.vocab()),
            Self::Index(index) => Some(index.vocab()),
        }
    }

    fn writer(&self) -> Writer<'_> {
        let mut file = Writer::new(self.kind());
        self.tokenizer().inspect(|tokenizer| tokenizer.store(&mut file));
        match self {
            Self::Tokenizer(_) => {}
            Self::Vocab(vocab) => vocab.store(&mut file),
            Self::Encoder(encoder) => encoder.store(&mut file),
            Self::Vectorizer(vectorizer) => vectorizer.store(&mut file),
            Self::Vectors(vectors) => vectors.store(&mut file),
            Self::Classifier(classifier) => classifier.store(&mut file),
            Self::Index(index) => index.store(&mut file),
        }
        file
    }

    pub(crate) fn open(path: &Path, verifies_all: bool) -> Result<Self> {
        if !path.is_file() {
            return Self::parse(
                Container::open(path, &fs::read(path).map_err(Error::io(path))?)?,
                true,
            );
        }
        let mapping = Arc::new(
            File::open(path).and_then(|file| MappedFile::new(&file)).map_err(Error::io(path))?,
        );
        let mut file = Container::open(path, mapping.bytes())?;
        file.mapping = Some(&mapping);
        Self::parse(file, verifies_all)
    }

    fn parse(file: Container, verifies_all: bool) -> Result<Self> {
        let kind: String = file.get("kind")?;
        if verifies_all || kind != "vectors" {
            file.verify_checksum()?;
        }
        let tokenizer = || Tokenizer::restore(&file);
        // Imported vectors have none.
        let any_tokenizer =
            || file.get::<Option<Value>>("tokenizer")?.map(|_| tokenizer()).transpose();
        Ok(match kind.as_str() {
            "tokenizer" => Self::Tokenizer(tokenizer()?),
            "vocab" => Self::Vocab(Vocab::restore(&file)?.into()),
            "encoder" => Self::Encoder(Encoder::restore(&tokenizer()?, &file)?.into()),
            "vectorizer" => Self::Vectorizer(Vectorizer::restore(&tokenizer()?, &file)?.into()),
            "vectors" => Self::Vectors(Vectors::restore(any_tokenizer()?, &file)?.into()),
            "classifier" => Self::Classifier(Classifier::restore(&tokenizer()?, &file)?.into()),
            "index" => Self::Index(Index::restore(any_tokenizer()?, &file)?.into()),
            _ => {
                return Err(file.fault(format!(
                    "the kind of model {kind:?} is newer than this release; upgrade textmill"
                )));
            }
        })
    }
}
