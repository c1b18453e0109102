//! Joins runs of tokens, such as `new york`, into one.

use foldhash::HashMap;

use crate::{Interner, Strings};

const NONE: u32 = u32::MAX;

/// The phrases of a tokenizer, as a tree over their words.
#[derive(Default)]
pub(crate) struct Phrases {
    /// The words that phrases are made of. The first nodes stand for them.
    pub(super) words: Strings,
    index: Interner,
    children: HashMap<[u32; 2], u32>,
    /// For each node, the phrase that ends there, and whether it has children.
    nodes: Vec<(u32, bool)>,
    /// Each phrase as one token.
    pub(super) joined: Strings,
}

impl Phrases {
    pub fn new<'a>(phrases: impl Iterator<Item = &'a [String]> + Clone) -> Self {
        let mut tree = Self::default();
        for word in phrases.clone().flatten() {
            if tree.index.intern(word.as_bytes()) as usize == tree.words.len() {
                tree.words.push(word);
            }
        }
        tree.nodes.resize(tree.words.len(), (NONE, false));
        for phrase in phrases {
            let words: Vec<_> = phrase.iter().map(|word| tree.word(word)).collect();
            let end = words.into_iter().reduce(|node, word| {
                tree.nodes[node as usize].1 = true;
                *tree.children.entry([node, word]).or_insert_with(|| {
                    tree.nodes.push((NONE, false));
                    tree.nodes.len() as u32 - 1
                })
            });
            end.inspect(|&end| tree.nodes[end as usize].0 = tree.joined.len() as u32);
            tree.joined.push(&phrase.join("_"));
        }
        tree
    }

    /// A token's number among the words, or a number past them.
    pub fn word(&self, token: &str) -> u32 {
        self.index.get(token.as_bytes()).unwrap_or(NONE)
    }

    /// The longest phrase that `words` start with, and its length.
    #[inline]
    pub fn longest(&self, words: &[u32]) -> Option<(u32, usize)> {
        let is_word = |word: &&u32| (**word as usize) < self.words.len();
        let (mut node, mut longest) = (*words.first().filter(is_word)?, None);
        for (len, &word) in (2..).zip(words[1..].iter().take_while(is_word)) {
            let child = self.nodes[node as usize].1.then(|| self.children.get(&[node, word]));
            let Some(&child) = child.flatten() else { break };
            node = child;
            let phrase = self.nodes[node as usize].0;
            longest = if phrase == NONE { longest } else { Some((phrase, len)) };
        }
        longest
    }

    /// Goes through `words` from the left, and yields each token's range and its phrase, if it is one.
    #[inline]
    pub fn join<'a>(
        &'a self,
        words: &'a [u32],
    ) -> impl Iterator<Item = (std::ops::Range<usize>, Option<u32>)> + 'a {
        let mut end = 0;
        std::iter::from_fn(move || {
            let (start, found) = (end, self.longest(words.get(end..).filter(|it| !it.is_empty())?));
            end += found.map_or(1, |(_, len)| len);
            Some((start..end, found.map(|(phrase, _)| phrase)))
        })
    }
}
