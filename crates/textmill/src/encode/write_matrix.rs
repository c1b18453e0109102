//! From documents to a matrix's file, without the matrix in memory.

use super::rows::{Counter, sort};
use super::spooled::{Block, write_parquet};
use super::{MatrixFormat, SpooledMatrix, ValueType, Vectorizer, VectorizerOptions};
use crate::buffers::RowsMut;
use crate::{Corpus, Documents, KeptColumns, Output, Result, Run, Tokenizer};

impl Vectorizer {
    /// [`Vectorizer::fit`], and the documents' ids, to transform or write without reading again.
    ///
    /// # Errors
    /// As [`Vectorizer::fit`].
    pub fn fit_and_keep<'a>(
        tokenizer: &Tokenizer,
        options: VectorizerOptions,
        documents: impl Into<Documents<'a>>,
        run: &Run,
    ) -> Result<(Self, Corpus<'a>)> {
        Self::fit_with(tokenizer, options, documents.into(), true, run)
    }

    /// Writes the matrix of `corpus`, within the memory budget. Only Parquet holds `kept` columns.
    ///
    /// # Errors
    /// If reading or writing fails, or there are columns that cannot be kept.
    pub fn write<'a>(
        &self,
        corpus: impl Into<Corpus<'a>>,
        format: MatrixFormat,
        kept: KeptColumns,
        output: &mut Output,
        run: &Run,
    ) -> Result<()> {
        kept.require_table(format == MatrixFormat::Parquet, self.tokenizer().options().sentences)?;
        let (corpus, dtype) = (corpus.into(), self.dtype());
        match format {
            MatrixFormat::Svmlight => {
                let render = |block: Block| block.render(0, format, dtype, &|_| "0");
                self.blocks(corpus, run, render, |text| output.write(&text))
            }
            MatrixFormat::Parquet => write_parquet((self.columns(), dtype), kept, output, |sink| {
                self.blocks(corpus, run, |block| block, sink)
            }),
            _ => self.spool(corpus, run)?.write(format, output, run),
        }
    }

    /// [`Vectorizer::transform`] for a matrix that will only be written.
    ///
    /// # Errors
    /// If reading fails, or a temporary file does.
    pub fn spool<'a>(&self, corpus: impl Into<Corpus<'a>>, run: &Run) -> Result<SpooledMatrix> {
        let (corpus, dtype) = (corpus.into(), self.dtype());
        // Ids that are in memory become the indices, so only the values take fresh memory.
        if corpus.held_bytes().is_some_and(|bytes| bytes / 4 * dtype.size() <= run.room() / 8) {
            return SpooledMatrix::holding(self.transform(corpus, run)?);
        }
        let produce = |sink: &mut dyn FnMut(_) -> _| self.blocks(corpus, run, |block| block, sink);
        SpooledMatrix::of_blocks((self.columns(), dtype), run, produce)
    }

    /// Gives each batch's rows to `work` on some thread, and the results to `sink` in order.
    fn blocks<T: Send>(
        &self,
        corpus: Corpus,
        run: &Run,
        work: impl Fn(Block) -> T + Sync,
        sink: impl FnMut(T) -> Result<()>,
    ) -> Result<()> {
        let (weigher, dtype) = (self.weigher(self.idf()), self.dtype());
        let sign_bits = self.options.alternate_sign.into();
        let weigh = |mut rows: RowsMut| {
            let size: usize = sort(&mut rows, sign_bits, run).iter().map(|&it| it as usize).sum();
            let (mut counter, mut block) = (Counter::default(), Block::default());
            block.indices.values.reserve(size);
            block.values.reserve(size * dtype.size());
            for row in rows.iter() {
                let (columns, weights) = counter.weigh(row, sign_bits, &weigher);
                block.push(columns, weights, dtype);
            }
            Ok(work(block))
        };
        self.lexicon.stream(corpus, run, weigh, sink)
    }

    fn dtype(&self) -> ValueType {
        self.options.weighting.dtype.unwrap_or(ValueType::Float64)
    }
}
