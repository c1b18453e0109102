//! The `.tm` container: a safetensors file with one metadata key and a closing checksum.
//! `docs/model-file.md` describes it.

use std::borrow::Cow;
use std::ops::Range;
use std::path::Path;
use std::sync::Arc;

use safetensors::tensor::Metadata;
use safetensors::{Dtype, SafeTensors};
use serde::Serialize;
use serde::de::DeserializeOwned;
use serde_json::{Map, Value, json};
use textmill_kernels::MappedFile;
use xxhash_rust::xxh3::{Xxh3, xxh3_64};

use super::npy::Element;
use crate::{Error, Result, Strings};

const FORMAT_VERSION: u64 = 1;
const METADATA_KEY: &str = "textmill";

struct Tensor<'a> {
    name: String,
    dtype: Dtype,
    bytes: Cow<'a, [u8]>,
    /// For a matrix.
    columns: Option<usize>,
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
        self.tensors.push(Tensor { name: name.into(), dtype: T::DTYPE, bytes, columns: None });
    }

    pub fn bytes(&mut self, name: &str, bytes: Vec<u8>) {
        let bytes = Cow::Owned(bytes);
        self.tensors.push(Tensor { name: name.into(), dtype: Dtype::U8, bytes, columns: None });
    }

    pub fn matrix<T: Element>(&mut self, name: &str, values: &'a [T], columns: usize) {
        self.array(name, values);
        self.tensors.last_mut().expect("it was just added").columns = Some(columns);
    }

    pub fn strings(&mut self, name: &str, strings: &'a Strings) {
        self.array(&format!("{name}.bytes"), strings.text().as_bytes());
        let bytes = match strings.offsets() {
            offsets if size_of::<usize>() == 8 => Cow::Borrowed(bytemuck::cast_slice(offsets)),
            offsets => offsets.iter().flat_map(|&offset| (offset as u64).to_le_bytes()).collect(),
        };
        self.tensors.push(Tensor {
            name: format!("{name}.offsets"),
            dtype: Dtype::U64,
            bytes,
            columns: None,
        });
    }

    /// Gives the file to `write`, a piece at a time.
    pub fn write(mut self, mut write: impl FnMut(&[u8]) -> Result<()>) -> Result<()> {
        // Widest first, so that every array is aligned.
        self.tensors.sort_by_key(|tensor| std::cmp::Reverse(tensor.dtype.bitsize()));
        self.array("checksum", &[0u8; 8]);

        let mut header =
            json!({ "__metadata__": { METADATA_KEY: Value::Object(self.metadata).to_string() } });
        let mut end = 0;
        for Tensor { name, dtype, bytes, columns } in &self.tensors {
            let (len, offsets) = (8 * bytes.len() / dtype.bitsize(), [end, end + bytes.len()]);
            let shape = columns.map_or(vec![len], |columns| vec![len / columns, columns]);
            header[name] = json!({ "dtype": dtype, "shape": shape, "data_offsets": offsets });
            end += bytes.len();
        }
        let mut header = header.to_string().into_bytes();
        header.resize((8 + header.len()).next_multiple_of(64) - 8, b' ');

        let (len, mut hasher) = ((header.len() as u64).to_le_bytes(), Xxh3::new());
        let arrays = self.tensors[..self.tensors.len() - 1].iter().map(|tensor| &*tensor.bytes);
        for bytes in [&len[..], &header].into_iter().chain(arrays) {
            hasher.update(bytes);
            write(bytes)?;
        }
        write(&hasher.digest().to_le_bytes())
    }
}

/// Whether a file's first bytes are, as far as they go, those of a model.
pub(crate) fn is_model(start: &[u8]) -> bool {
    let opening = format!("{{\"__metadata__\":{{\"{METADATA_KEY}\"");
    start.len() > 8
        && start[8..].iter().zip(opening.bytes()).all(|(&found, wanted)| found == wanted)
}

/// A model file whose header and sizes are checked.
pub(crate) struct Container<'a> {
    path: &'a Path,
    metadata: Value,
    tensors: Metadata,
    file: &'a [u8],
    data_start: usize,
    /// Where `file` lies, if arrays may stay there.
    pub mapping: Option<&'a Arc<MappedFile>>,
}

impl<'a> Container<'a> {
    pub fn open(path: &'a Path, file: &'a [u8]) -> Result<Self> {
        let foreign = || Error::in_file(path, "this is not a textmill model; `save` writes one");
        let (header_len, tensors) = SafeTensors::read_metadata(file).map_err(|cause| {
            if file.len() <= 8 || is_model(file) { damaged(path, cause) } else { foreign() }
        })?;
        let metadata = tensors.metadata().as_ref().and_then(|keys| keys.get(METADATA_KEY));
        let metadata = serde_json::from_str(metadata.ok_or_else(foreign)?);
        let metadata = metadata.map_err(|cause| damaged(path, cause))?;
        let container =
            Self { path, metadata, tensors, file, data_start: 8 + header_len, mapping: None };

        let version: u64 = container.get("format_version")?;
        if version > FORMAT_VERSION {
            let message = format!(
                "this model has the newer format version {version}, and this release reads up to \
                 {FORMAT_VERSION}; upgrade textmill"
            );
            return Err(Error::in_file(path, message));
        }
        Ok(container)
    }

    pub fn verify_checksum(&self) -> Result<()> {
        match self.file.split_last_chunk() {
            Some((body, &checksum)) if xxh3_64(body).to_le_bytes() == checksum => Ok(()),
            _ => Err(self.damaged("its checksum does not match")),
        }
    }

    pub fn has_array(&self, name: &str) -> bool {
        self.tensors.info(name).is_some()
    }

    pub fn get<T: DeserializeOwned>(&self, key: &str) -> Result<T> {
        T::deserialize(&self.metadata[key]).map_err(|cause| self.damaged(format!("{key}: {cause}")))
    }

    /// The array called `name`, which must have `len` values if that is given.
    pub fn array<T: Element>(&self, name: &str, len: Option<usize>) -> Result<Vec<T>> {
        Ok(bytemuck::pod_collect_to_vec(&self.file[self.place::<T>(name, len)?]))
    }

    /// Where an array lies in the mapping, if there is one and the array is aligned in it.
    pub fn mapped<T: Element>(
        &self,
        name: &str,
        len: usize,
    ) -> Result<Option<(Arc<MappedFile>, Range<usize>)>> {
        let place = self.place::<T>(name, Some(len))?;
        let is_aligned = bytemuck::try_cast_slice::<u8, T>(&self.file[place.clone()]).is_ok();
        Ok(self.mapping.filter(|_| is_aligned).map(|mapping| (mapping.clone(), place)))
    }

    pub fn strings(&self, name: &str) -> Result<Strings> {
        let offsets = self.array::<u64>(&format!("{name}.offsets"), None)?;
        let offsets = offsets.into_iter().map(|offset| offset as usize).collect();
        Strings::from_parts(&self.file[self.place::<u8>(&format!("{name}.bytes"), None)?], offsets)
            .ok_or_else(|| self.damaged(format!("{name} is not a list of strings")))
    }

    fn place<T: Element>(&self, name: &str, len: Option<usize>) -> Result<Range<usize>> {
        let offsets = self
            .tensors
            .info(name)
            .filter(|info| info.dtype == T::DTYPE)
            .map(|info| info.data_offsets);
        let place = offsets.map(|(start, end)| self.data_start + start..self.data_start + end);
        let place = place.filter(|place| len.is_none_or(|len| place.len() / size_of::<T>() == len));
        place.ok_or_else(|| self.damaged(format!("{name} is missing or has the wrong size")))
    }

    pub fn fault(&self, message: String) -> Error {
        Error::in_file(self.path, message)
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
