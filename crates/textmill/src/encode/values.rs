//! Arrays whose type the user chooses.

use std::borrow::Cow;
use std::sync::Arc;

use arrow_array::{ArrayRef, Float32Array, Float64Array, Int32Array, Int64Array};
use bytemuck::{Pod, pod_collect_to_vec};

use crate::files::npy::{Array, Element};
use crate::options::choice;

choice! {
    /// The type of ids in arrays.
    pub enum IdType {
        /// 32-bit integers.
        Int32,
        /// 64-bit integers, which PyTorch wants for labels.
        Int64,
    }
}

choice! {
    /// The type of a matrix's values.
    pub enum ValueType {
        /// 32-bit integers.
        Int32,
        /// 64-bit integers.
        Int64,
        /// Single precision.
        Float32,
        /// Double precision.
        Float64,
    }
}

/// Numbers of a type that was chosen at run time.
#[derive(Clone, Debug, PartialEq)]
pub enum Values {
    /// 32-bit integers.
    Int32(Vec<i32>),
    /// 64-bit integers.
    Int64(Vec<i64>),
    /// Single precision.
    Float32(Vec<f32>),
    /// Double precision.
    Float64(Vec<f64>),
}

impl IdType {
    /// `ids`, which are below 2³¹, as this type. For `Int32` nothing is copied.
    pub fn cast(self, ids: Vec<u32>) -> Values {
        match self {
            Self::Int32 => Values::Int32(bytemuck::cast_vec(ids)),
            Self::Int64 => Values::Int64(ids.into_iter().map(i64::from).collect()),
        }
    }

    /// SciPy holds a matrix's indices and row starts in one type, 32 bits wide if that is enough.
    pub(super) fn for_scipy(rows: usize, values: usize) -> Self {
        if i32::try_from(rows.max(values)).is_ok() { Self::Int32 } else { Self::Int64 }
    }

    pub(super) fn offsets(self, offsets: &[usize]) -> Values {
        match self {
            Self::Int32 => Values::Int32(offsets.iter().map(|&offset| offset as i32).collect()),
            Self::Int64 => Values::Int64(offsets.iter().map(|&offset| offset as i64).collect()),
        }
    }

    /// The bytes of `ids` as this type.
    pub(super) fn bytes(self, ids: &[u32]) -> Cow<'_, [u8]> {
        match self {
            Self::Int32 => bytemuck::cast_slice(ids).into(),
            Self::Int64 => {
                let wide = Vec::from_iter(ids.iter().map(|&id| i64::from(id).to_le_bytes()));
                wide.into_flattened().into()
            }
        }
    }

    pub(super) fn descr(self) -> &'static str {
        if self == Self::Int32 { i32::DESCR } else { i64::DESCR }
    }
}

impl ValueType {
    /// The bytes of one value.
    pub(super) fn size(self) -> usize {
        if matches!(self, Self::Int32 | Self::Float32) { 4 } else { 8 }
    }

    pub(super) fn descr(self) -> &'static str {
        self.values(&[]).array(&[]).descr
    }

    /// Adds the bytes of `weights` as this type.
    pub(super) fn push(self, weights: &[f64], bytes: &mut Vec<u8>) {
        fn push_as<T: Pod>(weights: &[f64], bytes: &mut Vec<u8>, cast: impl Fn(f64) -> T) {
            let start = bytes.len();
            bytes.resize(start + size_of::<T>() * weights.len(), 0);
            for (place, &weight) in bytes[start..].chunks_exact_mut(size_of::<T>()).zip(weights) {
                place.copy_from_slice(bytemuck::bytes_of(&cast(weight)));
            }
        }
        match self {
            Self::Int32 => push_as(weights, bytes, |weight| weight as i32),
            Self::Int64 => push_as(weights, bytes, |weight| weight as i64),
            Self::Float32 => push_as(weights, bytes, |weight| weight as f32),
            Self::Float64 => bytes.extend_from_slice(bytemuck::cast_slice(weights)),
        }
    }

    /// Undoes [`Self::push`].
    pub(super) fn values(self, bytes: &[u8]) -> Values {
        match self {
            Self::Int32 => Values::Int32(pod_collect_to_vec(bytes)),
            Self::Int64 => Values::Int64(pod_collect_to_vec(bytes)),
            Self::Float32 => Values::Float32(pod_collect_to_vec(bytes)),
            Self::Float64 => Values::Float64(pod_collect_to_vec(bytes)),
        }
    }
}

impl Values {
    pub(super) fn dtype(&self) -> ValueType {
        match self {
            Self::Int32(_) => ValueType::Int32,
            Self::Int64(_) => ValueType::Int64,
            Self::Float32(_) => ValueType::Float32,
            Self::Float64(_) => ValueType::Float64,
        }
    }

    pub(crate) fn into_arrow(self) -> ArrayRef {
        match self {
            Self::Int32(values) => Arc::new(Int32Array::from(values)),
            Self::Int64(values) => Arc::new(Int64Array::from(values)),
            Self::Float32(values) => Arc::new(Float32Array::from(values)),
            Self::Float64(values) => Arc::new(Float64Array::from(values)),
        }
    }

    pub(crate) fn array(&self, shape: &[usize]) -> Array<'_> {
        match self {
            Self::Int32(values) => Array::new(values, shape),
            Self::Int64(values) => Array::new(values, shape),
            Self::Float32(values) => Array::new(values, shape),
            Self::Float64(values) => Array::new(values, shape),
        }
    }
}
