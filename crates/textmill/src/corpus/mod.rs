//! Files, streams and columns in; batches of documents out.

mod arrow;
mod batch;
mod examples;
mod extras;
mod header;
mod json_lines;
mod kept;
mod labels;
mod line_ends;
mod lines;
mod open;
mod options;
mod parquet;
mod plain;
mod reader;
mod records;
mod strays;
mod table;

pub use batch::{Batch, Documents};
pub use examples::Examples;
pub use kept::KeptColumns;
pub use labels::{Label, Labels};
pub(crate) use lines::Lines;
pub use options::{DocumentUnit, InputFormat, Quoting, ReadOptions};
pub use reader::Reader;
pub(crate) use records::split_line;
