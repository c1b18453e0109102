//! The flat containers that stages hand each other.

mod interner;
mod ragged;
mod strings;

pub use interner::Interner;
pub(crate) use interner::{Span, Words};
pub use ragged::Ragged;
pub use strings::Strings;

/// Stands for a term that has no id.
pub(crate) const UNKNOWN: u32 = u32::MAX;
