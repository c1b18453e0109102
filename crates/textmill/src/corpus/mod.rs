//! Files, streams and columns in; batches of documents out.

mod batch;
mod header;
mod json_lines;
mod lines;
mod options;
mod plain;
mod reader;
mod records;
mod table;

pub use batch::{Batch, Documents};
pub(crate) use lines::Lines;
pub use options::{DocumentUnit, InputFormat, Quoting, ReadOptions};
pub use reader::Reader;
