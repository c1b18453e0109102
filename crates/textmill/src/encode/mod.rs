//! Ids in; sequences, pairs and weighted matrices out.

mod decode;
mod encoder;
mod id_store;
mod layout;
mod marks;
mod matrix;
mod pairs;
mod rows;
mod spooled;
mod values;
mod vectorizer;
mod weight;
mod windows;
mod write_matrix;
mod write_sequences;

pub use encoder::{Encoder, EncoderOptions};
pub(crate) use id_store::{FIRST, IdStore, marked};
pub(crate) use layout::cells;
pub use layout::{Layout, Padded, Side};
pub use matrix::{Matrix, MatrixFormat};
pub use pairs::{PairFormat, PairOptions, Pairs};
pub use spooled::SpooledMatrix;
pub use values::{IdType, ValueType, Values};
pub use vectorizer::{Vectorizer, VectorizerOptions};
pub use weight::{Idf, Norm, Tf, Weight, Weighting};
pub(crate) use windows::{Piece, Windows, check_window, keep_chances, room};
pub use write_sequences::SequenceFormat;
