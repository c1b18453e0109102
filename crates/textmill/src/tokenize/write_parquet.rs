//! Tokens as a Parquet table.

use std::sync::Arc;

use arrow_array::builder::StringBuilder;
use arrow_array::{ArrayRef, Int64Array};

use super::{Token, TokenScanner, Tokenizer};
use crate::files::parquet::{ParquetWriter, lists, require_short};
use crate::{Batch, Documents, Output, Ragged, Result, Run};

impl Tokenizer {
    pub(super) fn write_parquet(
        &self,
        documents: Documents,
        output: &mut Output,
        run: &Run,
    ) -> Result<()> {
        let first = usize::from(!self.options().sentences);
        let names = ["document", "tokens"].map(String::from)[first..].into();
        let arrays = |documents: Vec<u32>, tokens: ArrayRef, rows: &Ragged| {
            let documents =
                Arc::new(Int64Array::from_iter_values(documents.into_iter().map(i64::from)));
            Ok([documents, lists(tokens, rows.offsets())?][first..].to_vec())
        };
        let work = |scanner: &mut TokenScanner, (batch, documents): (Batch, Vec<u32>)| {
            let (words, rows) = scanner.scan(self, &batch, run, |token| token.into())?;
            run.note(|summary| summary.count_rows(rows.iter().map(<[u32]>::len)));
            let text = |&id: &u32| str::from_utf8(words.get(id)).expect("tokens are text");
            arrays(documents, strings(rows.values().iter().map(text))?, rows)
        };
        let (mut table, rows) = (ParquetWriter::new(output, names), self.read_rows(documents, run));
        run.map_with(rows, |_| TokenScanner::default(), work, |arrays| table.write(arrays))?;
        table.finish(|| arrays(Vec::new(), strings([].into_iter())?, &Ragged::default()))
    }

    pub(super) fn write_located_parquet(
        &self,
        documents: Documents,
        has_features: bool,
        output: &mut Output,
        run: &Run,
    ) -> Result<()> {
        let names = ["tokens", "starts", "ends", "features"].map(String::from);
        let mut table = ParquetWriter::new(output, names[..3 + usize::from(has_features)].into());
        let work = |(): &mut _, batch: Batch| {
            let (mut tokens, mut offsets) = (Vec::new(), vec![0]);
            self.locate_batch(&batch, has_features, run, |_, mut own| {
                tokens.append(&mut own);
                offsets.push(tokens.len());
            })?;
            located(&tokens, &offsets, has_features)
        };
        run.map_with(self.read_whole(documents, run), |_| (), work, |arrays| table.write(arrays))?;
        table.finish(|| located(&[], &[0], has_features))
    }
}

fn located(tokens: &[Token], offsets: &[usize], has_features: bool) -> Result<Vec<ArrayRef>> {
    let places = |place: fn(&Token) -> usize| -> ArrayRef {
        Arc::new(Int64Array::from_iter_values(tokens.iter().map(|token| place(token) as i64)))
    };
    let texts = strings(tokens.iter().map(|token| &*token.text))?;
    let mut columns = vec![texts, places(|it| it.chars.start), places(|it| it.chars.end)];
    if has_features {
        let features = tokens.iter().flat_map(|token| &token.features).map(String::as_str);
        let mut ends = vec![0];
        tokens.iter().for_each(|token| ends.push(ends[ends.len() - 1] + token.features.len()));
        columns.push(lists(strings(features)?, &ends)?);
    }
    columns.into_iter().map(|items| lists(items, offsets)).collect()
}

fn strings<'a>(texts: impl Iterator<Item = &'a str>) -> Result<ArrayRef> {
    let mut strings = StringBuilder::with_capacity(texts.size_hint().0, 8 * texts.size_hint().0);
    for text in texts {
        require_short(strings.values_slice().len() + text.len())?;
        strings.append_value(text);
    }
    Ok(Arc::new(strings.finish()))
}
