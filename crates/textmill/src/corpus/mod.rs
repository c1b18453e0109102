//! Files, streams and columns in; batches of documents out.

mod batch;
mod examples;
mod extras;
mod header;
mod json_lines;
mod labels;
mod lines;
mod options;
mod plain;
mod reader;
mod records;
mod table;

pub use batch::{Batch, Documents};
pub use examples::Examples;
pub use labels::{Label, Labels};
pub(crate) use lines::Lines;
pub use options::{DocumentUnit, InputFormat, Quoting, ReadOptions};
pub use reader::Reader;
