//! The `.tm` container: a safetensors file with one metadata key and a closing checksum.
//! `docs/model-file.md` describes it.

use std::borrow::Cow;
use std::path::Path;

use safetensors::tensor::Metadata;
use safetensors::{Dtype, SafeTensors};
use serde::Serialize;
use serde::de::DeserializeOwned;
use serde_json::{Map, Value, json};
use xxhash_rust::xxh3::xxh3_64;

use super::npy::Element;
use crate::{Error, Result, Strings};

const FORMAT_VERSION: u64 = 1;
const METADATA_KEY: &str = "textmill";

struct Tensor<'a> {
    name: String,
    dtype: Dtype,
    bytes: Cow<'a, [u8]>,
}

/// Collects the parts of a model.
pub(crate) struct Writer<'a> {
    metadata: Map<String, Value>,
    tensors: Vec<Tensor<'a>>,
}

impl<'a> Writer<'a> {
    pub fn new(kind: &str) -> Self {
        let mut writer = Self { metadata: Map::new(), tensors: Vec::new() };
        writer.set("format_version", FORMAT_VERSION);
        writer.set("kind", kind);
        writer
    }

    pub fn set(&mut self, key: &str, value: impl Serialize) {
        self.metadata.insert(key.into(), json!(value));
    }

    pub fn metadata(&self) -> &Map<String, Value> {
        &self.metadata
    }

    pub fn array<T: Element>(&mut self, name: &str, values: &'a [T]) {
        let bytes = Cow::Borrowed(bytemuck::cast_slice(values));
        self.tensors.push(Tensor { name: name.into(), dtype: T::DTYPE, bytes });
    }

    pub fn strings(&mut self, name: &str, strings: &'a Strings) {
        self.array(&format!("{name}.bytes"), strings.text().as_bytes());
        let offsets = strings.offsets().iter().map(|&offset| (offset as u64).to_le_bytes());
        let bytes = Cow::Owned(offsets.collect::<Vec<_>>().into_flattened());
        self.tensors.push(Tensor { name: format!("{name}.offsets"), dtype: Dtype::U64, bytes });
    }

    pub fn into_bytes(mut self) -> Vec<u8> {
        // Widest first, so that every array is aligned.
        self.tensors.sort_by_key(|tensor| std::cmp::Reverse(tensor.dtype.bitsize()));
        self.array("checksum", &[0u8; 8]);

        let mut header =
            json!({ "__metadata__": { METADATA_KEY: Value::Object(self.metadata).to_string() } });
        let mut end = 0;
        for Tensor { name, dtype, bytes } in &self.tensors {
            let (shape, offsets) = ([8 * bytes.len() / dtype.bitsize()], [end, end + bytes.len()]);
            header[name] = json!({ "dtype": dtype, "shape": shape, "data_offsets": offsets });
            end += bytes.len();
        }
        let mut header = header.to_string().into_bytes();
        header.resize((8 + header.len()).next_multiple_of(64) - 8, b' ');

        let mut file = Vec::with_capacity(8 + header.len() + end);
        file.extend((header.len() as u64).to_le_bytes());
        file.extend(header);
        self.tensors.iter().for_each(|tensor| file.extend_from_slice(&tensor.bytes));
        let (body, checksum) = file.split_last_chunk_mut().expect("the checksum was added");
        *checksum = xxh3_64(body).to_le_bytes();
        file
    }
}

/// A checked model file.
pub(crate) struct Container<'a> {
    path: &'a Path,
    metadata: Value,
    tensors: Metadata,
    data: &'a [u8],
}

impl<'a> Container<'a> {
    pub fn open(path: &'a Path, file: &'a [u8]) -> Result<Self> {
        let foreign = || Error::in_file(path, "this is not a textmill model; `save` writes one");
        let (header_len, tensors) = SafeTensors::read_metadata(file).map_err(|cause| {
            let start = file.get(8..).unwrap_or_default();
            let opening = format!("{{\"__metadata__\":{{\"{METADATA_KEY}\"");
            let is_ours = start.iter().zip(opening.bytes()).all(|(&found, wanted)| found == wanted);
            if is_ours { damaged(path, cause) } else { foreign() }
        })?;
        let metadata = tensors.metadata().as_ref().and_then(|keys| keys.get(METADATA_KEY));
        let metadata = serde_json::from_str(metadata.ok_or_else(foreign)?);
        let metadata = metadata.map_err(|cause| damaged(path, cause))?;
        let container = Self { path, metadata, tensors, data: &file[8 + header_len..] };

        let version: u64 = container.get("format_version")?;
        if version > FORMAT_VERSION {
            let message = format!(
                "this model has the newer format version {version}, and this release reads up to \
                 {FORMAT_VERSION}; upgrade textmill"
            );
            return Err(Error::in_file(path, message));
        }
        match file.split_last_chunk() {
            Some((body, &checksum)) if xxh3_64(body).to_le_bytes() == checksum => Ok(container),
            _ => Err(container.damaged("its checksum does not match")),
        }
    }

    pub fn get<T: DeserializeOwned>(&self, key: &str) -> Result<T> {
        T::deserialize(&self.metadata[key]).map_err(|cause| self.damaged(format!("{key}: {cause}")))
    }

    /// The array called `name`, which must have `len` values if that is given.
    pub fn array<T: Element>(&self, name: &str, len: Option<usize>) -> Result<Vec<T>> {
        let info = self.tensors.info(name).filter(|info| info.dtype == T::DTYPE);
        let bytes = info.map(|info| &self.data[info.data_offsets.0..info.data_offsets.1]);
        let values = bytes.map(bytemuck::pod_collect_to_vec);
        let values = values.filter(|values| len.is_none_or(|len| values.len() == len));
        values.ok_or_else(|| self.damaged(format!("{name} is missing or has the wrong size")))
    }

    pub fn strings(&self, name: &str) -> Result<Strings> {
        let offsets = self.array::<u64>(&format!("{name}.offsets"), None)?;
        let offsets = offsets.into_iter().map(|offset| offset as usize).collect();
        Strings::from_parts(&self.array(&format!("{name}.bytes"), None)?, offsets)
            .ok_or_else(|| self.damaged(format!("{name} is not a list of strings")))
    }

    pub fn damaged(&self, cause: impl std::fmt::Display) -> Error {
        damaged(self.path, cause)
    }
}

fn damaged(path: &Path, cause: impl std::fmt::Display) -> Error {
    Error::in_file(
        path,
        format!("this model is damaged or cut off ({cause}); copy or save it again"),
    )
}
