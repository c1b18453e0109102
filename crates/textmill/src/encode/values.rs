//! Arrays whose type the user chooses.

use crate::files::npy::Array;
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
}

impl Values {
    pub(crate) fn array(&self, shape: &[usize]) -> Array<'_> {
        match self {
            Self::Int32(values) => Array::new(values, shape),
            Self::Int64(values) => Array::new(values, shape),
            Self::Float32(values) => Array::new(values, shape),
            Self::Float64(values) => Array::new(values, shape),
        }
    }
}
