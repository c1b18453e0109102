//! The vector instructions and the few lines of unsafe code in textmill, behind safe functions.
//!
//! Every kernel picks its instruction set at run time and gives the same result at each [`Level`].

mod level;
mod memory;
mod scan;
mod sort;
mod utf8;

pub use level::Level;
pub use memory::{append, prefetch, random_access_table, will_append, will_write};
pub use scan::{BREAK, KeyRules, Keys};
pub use sort::Sorter;
pub use utf8::utf32_to_utf8;
