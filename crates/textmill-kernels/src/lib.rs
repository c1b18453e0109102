//! The vector instructions and the few lines of unsafe code that the library needs, behind safe functions.
//!
//! Every kernel picks its instruction set at run time and gives the same result at each [`Level`],
//! except that training rounds differently on a processor without fused multiply-add.

mod columns;
mod cosine;
mod glove;
mod lanes;
mod level;
mod mapped;
mod memory;
mod merges;
mod scan;
mod sort;
mod sparse;
mod sums;
mod utf8;
mod word2vec;

pub use columns::{Steps, drain_above};
pub use cosine::{Probe, SLAB, Slab, dot};
pub use glove::{Cooccurrence, Glove, RowState};
pub use lanes::Line;
pub use level::Level;
pub use mapped::MappedFile;
pub use memory::{
    append, prefetch, random_access_table, release_free_memory, will_append, will_write,
};
pub use merges::{Merges, ShortWord};
pub use scan::{BREAK, CutRules, Cuts, KeyRules, Keys};
pub use sort::Sorter;
pub use sparse::{add_to_rows, sum_rows};
pub use sums::{List, RowSums};
pub use utf8::utf32_to_utf8;
pub use word2vec::{BATCH, NegativeSampling};
