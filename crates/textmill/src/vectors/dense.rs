//! A matrix of floats, and its files.

use crate::files::format_of;
use crate::files::npy::Array;
use crate::files::text::push_floats;
use crate::{Output, Result, Run};

/// Rows of floats, end to end.
#[derive(Clone, Debug, PartialEq)]
pub struct Dense {
    /// The rows.
    pub values: Vec<f32>,
    /// The number of values in each.
    pub columns: usize,
}

impl Dense {
    /// Writes `.npy`, `.tsv`, or text with a row a line, as the output's name says.
    ///
    /// # Errors
    /// If it names another format, or writing fails.
    pub fn write(&self, output: &mut Output, run: &Run) -> Result<()> {
        let Some(gap) =
            format_of(output.path(), &[("txt", Some(b' ')), ("tsv", Some(b'\t')), ("npy", None)])?
        else {
            let shape = [self.values.len() / self.columns, self.columns];
            return output.with_writer(|out| Array::new(&self.values, &shape).write(out));
        };
        let render = |rows: &[f32]| {
            let mut text = Vec::new();
            rows.chunks(self.columns).for_each(|row| push_floats(&mut text, row, gap));
            Ok(text)
        };
        run.map(
            "writing",
            self.values.chunks((1usize << 16).next_multiple_of(self.columns)),
            render,
            |text| output.write(&text),
        )
    }
}
