//! A tokenizer in a model file.

use serde_json::{Value, json};

use super::japanese::Fingerprints;
use crate::files::container::{Container, Writer};
use crate::{Result, Subwords, Tokenizer};

/// An option whose JSON is longer than this goes into a tensor, because the header has a limit.
const LONGEST_IN_HEADER: usize = 1 << 16;
/// The tensor that holds a subword model's file, byte for byte.
const SUBWORD_MODEL: &str = "tokenizer.json";

impl Tokenizer {
    pub(crate) fn store(&self, file: &mut Writer) {
        let mut options = json!(self.options());
        for (name, value) in options.as_object_mut().into_iter().flatten() {
            let text = value.to_string();
            if text.len() > LONGEST_IN_HEADER {
                file.bytes(&format!("tokenizer.{name}"), text.into());
                *value = "in a tensor".into();
            }
        }
        file.set("tokenizer", options);
        if let Some(json) = self.options().subwords.as_ref().and_then(Subwords::json) {
            file.bytes(SUBWORD_MODEL, json.into());
        }
        self.japanese().inspect(|japanese| file.set("dictionaries", japanese.fingerprints()));
    }

    /// What decides the tokens, as JSON: a subword model and dictionaries by their contents.
    pub(crate) fn settings(&self) -> Value {
        let (mut settings, subwords) = (json!(self.options()), self.options().subwords.as_ref());
        let fingerprints = self.japanese().into_iter().flat_map(|it| it.fingerprints());
        settings["dictionary"] = fingerprints.map(|it| it.digest.as_str()).collect();
        if let Some(json) = subwords.and_then(Subwords::json) {
            settings["subwords"] = xxhash_rust::xxh3::xxh3_64(json.as_bytes()).into();
        }
        settings
    }

    pub(crate) fn restore(file: &Container) -> Result<Self> {
        let mut options: Value = file.get("tokenizer")?;
        for (name, value) in options.as_object_mut().into_iter().flatten() {
            let name = format!("tokenizer.{name}");
            if file.has_array(&name) {
                let text = file.array::<u8>(&name, None)?;
                *value = serde_json::from_slice(&text).map_err(|cause| file.damaged(cause))?;
            }
        }
        // In the options, a subword model is only described.
        let has_model = options.get_mut("subwords").filter(|it| it.is_string()).map(Value::take);
        let mut options: crate::TokenizerOptions =
            serde_json::from_value(options).map_err(|cause| file.damaged(cause))?;
        if has_model.is_some() {
            let json = String::from_utf8(file.array(SUBWORD_MODEL, None)?);
            options.subwords = Some(Subwords::unloaded(json.map_err(|cause| file.damaged(cause))?));
        }
        if options.names_lists() {
            return Err(file.damaged("it names a file in place of a list"));
        }
        let dictionaries: Option<Fingerprints> = file.get("dictionaries")?;
        Self::build(options, dictionaries).map_err(|cause| file.damaged(cause))
    }
}

impl crate::TokenizerOptions {
    /// A model holds its lists, so opening one never reads another file into it.
    fn names_lists(&self) -> bool {
        use crate::Source::File;
        matches!(self.stop_words, Some(File(_)))
            || matches!(self.lemmatize, File(_))
            || matches!(self.phrases, File(_))
            || self.language.as_deref() != Some("ja") && !self.dictionary.is_empty()
    }
}
