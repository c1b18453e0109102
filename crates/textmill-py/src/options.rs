//! Python's flat keywords and the library's groups of options, by way of JSON.

use pyo3::exceptions::PyValueError;
use pyo3::prelude::*;
use serde::Serialize;
use serde::de::DeserializeOwned;
use serde_json::{Map, Value, json};
use textmill::{
    ClassifierOptions, EmbedOptions, EncoderOptions, HitOptions, IndexOptions, PairOptions,
    ReadOptions, ReportOptions, SearchOptions, SubwordOptions, TokenizerOptions, VectorizerOptions,
};

/// Options from a JSON object of keywords. Those that it lacks keep their defaults.
pub fn parse<T: Default + Serialize + DeserializeOwned>(keywords: &str) -> PyResult<T> {
    let mut keywords: Map<_, _> = serde_json::from_str(keywords)
        .map_err(|cause| PyValueError::new_err(format!("an option is not valid: {cause}")))?;
    let defaults = json!(T::default());
    let mut options = defaults.clone();
    for_each_option(&mut options, &defaults, &mut |name, value| {
        keywords.swap_remove(name).into_iter().for_each(|given| *value = given);
    });
    if let Some(name) = keywords.keys().next() {
        return Err(PyValueError::new_err(format!("there is no option `{name}`")));
    }
    serde_path_to_error::deserialize(options).map_err(|cause| {
        let path = cause.path().to_string();
        let name = path.rsplit('.').next().unwrap_or_default();
        PyValueError::new_err(format!("`{name}` is not valid: {}", cause.inner()))
    })
}

/// One named choice, such as a direction.
pub fn choice<T: DeserializeOwned>(option: &str, name: &str) -> PyResult<T> {
    serde_json::from_value(name.into())
        .map_err(|cause| PyValueError::new_err(format!("`{option}` is not valid: {cause}")))
}

/// Options as a JSON object of keywords.
pub fn keywords<T: Default + Serialize>(options: &T) -> String {
    let mut keywords = Map::new();
    for_each_option(&mut json!(options), &json!(T::default()), &mut |name, value| {
        keywords.insert(name.into(), value.take());
    });
    Value::from(keywords).to_string()
}

/// No option's default is an object, so an object in `defaults` is a group.
fn for_each_option(options: &mut Value, defaults: &Value, visit: &mut dyn FnMut(&str, &mut Value)) {
    for (name, value) in options.as_object_mut().into_iter().flatten() {
        match &defaults[name] {
            group @ Value::Object(_) => for_each_option(value, group, visit),
            _ => visit(name, value),
        }
    }
}

/// Each job's options with their defaults, as JSON. Tests hold the signatures and the docs to it.
#[pyfunction]
pub fn defaults() -> [(&'static str, String); 12] {
    [
        ("read", keywords(&ReadOptions::default())),
        ("Tokenizer", keywords(&TokenizerOptions::default())),
        ("Encoder", keywords(&EncoderOptions::default())),
        ("Encoder.pairs", keywords(&PairOptions::default())),
        ("train_subwords", keywords(&SubwordOptions::default())),
        ("Word2Vec", keywords(&EmbedOptions::default())),
        ("Vectors.most_similar", keywords(&SearchOptions::default())),
        ("Vectorizer", keywords(&VectorizerOptions::default())),
        ("Classifier", keywords(&ClassifierOptions::default())),
        ("Index", keywords(&IndexOptions::default())),
        ("Index.search", keywords(&HitOptions::default())),
        ("report", keywords(&ReportOptions::default())),
    ]
}
