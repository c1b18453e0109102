//! Counts in; the phrases and subwords that a tokenizer applies out.

mod phrases;
mod subwords;

pub use subwords::{Alphabet, SubwordMethod, SubwordOptions};
