//! The flat containers that stages hand each other.

pub(crate) mod double_array;
mod interner;
mod ragged;
mod strings;
mod terms;

pub use interner::Interner;
pub(crate) use interner::{Span, Words};
pub use ragged::Ragged;
pub(crate) use ragged::RowsMut;
pub use strings::Strings;
pub(crate) use terms::Terms;

/// Stands for a term that has no id.
pub(crate) const UNKNOWN: u32 = u32::MAX;
