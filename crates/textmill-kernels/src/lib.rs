//! The vector instructions and the few lines of unsafe code in textmill, behind safe functions.
//!
//! Every kernel picks its instruction set at run time and gives the same result at each [`Level`].

mod level;
mod memory;
mod scan;
mod sort;

pub use level::Level;
pub use memory::{prefetch, reserve_large, zeroed_large};
pub use scan::{BREAK, KeyRules, Keys};
pub use sort::Sorter;
