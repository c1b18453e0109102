//! Ids in; sequences and weighted matrices out.

mod decode;
mod encoder;
mod layout;
mod matrix;
mod rows;
mod values;
mod vectorizer;
mod weight;
mod write_sequences;

pub use encoder::{Encoder, EncoderOptions};
pub use layout::{Layout, Padded, Side};
pub use matrix::{Matrix, MatrixFormat};
pub use values::{IdType, ValueType, Values};
pub use vectorizer::{Vectorizer, VectorizerOptions};
pub use weight::{Idf, Norm, Tf, Weight, Weighting};
pub use write_sequences::SequenceFormat;
