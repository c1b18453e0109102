//! Splitting by a dictionary, where no space says where words end.

use std::borrow::Cow;

use super::chinese::Chinese;
use super::japanese::{Japanese, Lattice};
use crate::Result;

/// A word's bytes in the text, and for Japanese its entry in the dictionary.
#[derive(Clone, Copy)]
pub(super) struct Word {
    pub start: u32,
    pub end: u32,
    pub entry: u32,
}

impl Word {
    pub fn range(self) -> std::ops::Range<usize> {
        self.start as usize..self.end as usize
    }
}

/// Takes the next few words.
pub(super) type Emit<'a> = &'a mut dyn FnMut(&[Word]) -> Result<()>;

pub(super) enum Segmenter {
    Japanese(Box<Japanese>),
    Chinese(Chinese),
}

/// One thread's scratch space.
#[derive(Default)]
pub(super) struct Workspace {
    lattice: Lattice,
    words: Vec<Word>,
}

impl Segmenter {
    pub fn segment(&self, text: &str, space: &mut Workspace, emit: Emit) -> Result<()> {
        match self {
            Self::Japanese(it) => it.segment(text, &mut space.lattice, &mut space.words, emit),
            Self::Chinese(it) => it.segment(text, &mut space.words, emit),
        }
    }

    /// The first place in `text` at which segmenting starts anew.
    pub fn first_cut(&self, text: &str) -> Option<usize> {
        match self {
            Self::Japanese(_) => text.find('\n'),
            Self::Chinese(_) => Chinese::first_cut(text),
        }
    }

    /// Whether words that are spelled alike may give different tokens.
    pub fn reads_entries(&self) -> bool {
        matches!(self, Self::Japanese(japanese) if japanese.reads_entries())
    }

    /// The form that stands for a word, or `None` if its part of speech is dropped.
    pub fn form<'a>(&'a self, surface: &'a str, entry: u32) -> Result<Option<Cow<'a, str>>> {
        match self {
            Self::Japanese(japanese) if japanese.reads_entries() => japanese.form(surface, entry),
            _ => Ok(Some(surface.into())),
        }
    }
}
