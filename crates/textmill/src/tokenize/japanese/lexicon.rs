//! MeCab's `.dic` file: a header, a double-array trie, entries and their features.

use std::ops::Range;
use std::path::{Path, PathBuf};

use super::cache::Bytes;
use crate::buffers::double_array::{DoubleArray, Unit};
use crate::{Error, Result};

/// The first word is the file's size, with these bits flipped.
const MAGIC: u32 = 0xEF71_8F77;
const VERSION: u32 = 102;
/// Ten words, and the name of the encoding.
const HEADER: usize = 72;

/// The kinds of file, as the header numbers them.
#[derive(Clone, Copy)]
pub(super) enum Role {
    System,
    User,
    Unknown,
}

/// One reading of a word.
#[derive(Clone, Copy)]
pub(super) struct Entry {
    pub left: u16,
    pub right: u16,
    pub cost: i16,
    /// Where its features start.
    pub features: u32,
}

pub(super) type PackedEntry = [u8; 16];

impl Entry {
    #[inline]
    pub fn unpack(bytes: &PackedEntry) -> Self {
        let [left, right, _, cost, low, high, ..] =
            bytemuck::cast::<_, [u16; 8]>(*bytes).map(u16::from_le);
        Self { left, right, cost: cost as i16, features: u32::from(high) << 16 | u32::from(low) }
    }

    fn pack(self) -> PackedEntry {
        let Self { left, right, cost, features } = self;
        let fields = [left, right, 0, cost as u16, features as u16, (features >> 16) as u16, 0, 0];
        bytemuck::cast(fields.map(u16::to_le))
    }
}

pub(super) struct Lexicon {
    path: PathBuf,
    bytes: Bytes,
    /// The size of the connection matrix that its ids are for.
    pub shape: [usize; 2],
    trie: Range<usize>,
    entries: Range<usize>,
}

impl Lexicon {
    pub fn new(path: &Path, bytes: Bytes, role: Role) -> Result<Self> {
        let refuse = |message: &str| Err(Error::in_file(path, message));
        let Some(header) = bytes.first_chunk::<HEADER>() else { return Err(damaged(path)) };
        let words = bytemuck::pod_read_unaligned::<[u32; 10]>(&header[..40]).map(u32::from_le);
        let [_, _, _, _, rights, lefts, trie, entries, features, _] = words.map(|it| it as usize);
        let end = HEADER + trie + entries + features;
        if (words[0] ^ MAGIC) as usize != bytes.len() || words[1] != VERSION || end != bytes.len() {
            return Err(damaged(path));
        }
        if words[2] != role as u32 {
            return refuse(
                "this is another kind of MeCab dictionary than is needed here; give a system \
                           dictionary as its folder, and user dictionaries as files",
            );
        }
        let encoding = header[40..].split(|&byte| byte == 0).next().unwrap_or_default();
        if encoding_rs::Encoding::for_label(encoding) != Some(encoding_rs::UTF_8) {
            return refuse(&format!(
                "this dictionary is in {}; use one in UTF-8, such as Debian's mecab-ipadic-utf8, or \
                 compile it with mecab-dict-index -t utf-8",
                encoding.escape_ascii()
            ));
        }
        let (trie, entries) = (HEADER..HEADER + trie, HEADER + trie..HEADER + trie + entries);
        Ok(Self { path: path.into(), bytes, shape: [rights, lefts], trie, entries })
    }

    /// The bytes of a user dictionary, unless they would pass the format's 4 GiB.
    pub fn pack(
        shape: [usize; 2],
        trie: &[Unit],
        entries: &[Entry],
        features: &[u8],
    ) -> Option<Vec<u8>> {
        let sizes = [size_of_val(trie), entries.len() * size_of::<PackedEntry>(), features.len()];
        let len = u32::try_from(HEADER + sizes.iter().sum::<usize>()).ok()?;
        let counts = [entries.len(), shape[0], shape[1], sizes[0], sizes[1], sizes[2], 0];
        let words =
            [len ^ MAGIC, VERSION, Role::User as u32].into_iter().chain(counts.map(|it| it as u32));
        let mut bytes = Vec::with_capacity(len as usize);
        bytes.extend(words.flat_map(u32::to_le_bytes).chain(*b"utf-8"));
        bytes.resize(HEADER, 0);
        bytes.extend_from_slice(trie.as_flattened());
        bytes.extend(entries.iter().flat_map(|entry| entry.pack()));
        bytes.extend_from_slice(features);
        Some(bytes)
    }

    pub fn trie(&self) -> DoubleArray<'_> {
        DoubleArray(self.bytes[self.trie.clone()].as_chunks().0)
    }

    pub fn entries(&self) -> &[PackedEntry] {
        self.bytes[self.entries.clone()].as_chunks().0
    }

    pub fn features(&self, entry: &PackedEntry) -> Result<&str> {
        let bytes = self.bytes.get(self.entries.end + Entry::unpack(entry).features as usize..);
        let features = bytes.and_then(|bytes| std::ffi::CStr::from_bytes_until_nul(bytes).ok());
        features.and_then(|features| features.to_str().ok()).ok_or_else(|| self.damaged())
    }

    pub fn damaged(&self) -> Error {
        damaged(&self.path)
    }
}

pub(super) fn damaged(path: &Path) -> Error {
    Error::in_file(
        path,
        "this is no part of a MeCab dictionary, or is damaged or cut off; install it again",
    )
}
