//! Counts in; the phrases and subwords that a tokenizer applies out.

mod phrases;
