//! What each step of a tokenizer does to a corpus.
//!
//! The steps are turned off one by one, from the last, and a sample is tokenized again each time.
//! A step is the difference between two such counts, so the tokenizer needs no bookkeeping.

use foldhash::HashMap;
use serde::Serialize;

use super::sample::Sample;
use super::{Counted, EXAMPLES};
use crate::vocab::TermRules;
use crate::{Counts, Normalize, Result, Run, Source, Tokenizer, TokenizerOptions, Unit};

/// A step's name, and how to turn it off.
type Switch = (&'static str, fn(&mut TokenizerOptions));

/// In the order in which they run.
const CLEANING: [Switch; 6] = [
    ("strip_html", |it| it.strip_html = false),
    ("strip_ruby", |it| it.strip_ruby = false),
    ("replace", |it| it.replace.clear()),
    ("urls", |it| it.urls = "keep".into()),
    ("emails", |it| it.emails = "keep".into()),
    ("numbers", |it| it.numbers = "keep".into()),
];

/// Those that follow, unless a subword model does its own.
const TOKENIZING: [Switch; 12] = [
    ("preset", |it| it.preset = None),
    ("normalize", |it| it.normalize = Normalize::None),
    ("lowercase", |it| it.lowercase = false),
    ("strip_accents", |it| it.strip_accents = false),
    ("punctuation", |it| it.keep_punctuation |= it.unit == Unit::Word),
    ("keep_pos", |it| it.keep_pos.clear()),
    ("drop_pos", |it| it.drop_pos.clear()),
    ("stop_words", |it| it.stop_words = None),
    ("lemmatize", |it| it.lemmatize = Source::Flag(false)),
    ("stem", |it| it.stem = false),
    ("phrases", |it| {
        let usual = TokenizerOptions::default();
        (it.phrases, it.phrase_passes) = (usual.phrases, usual.phrase_passes);
        (it.phrase_scoring, it.phrase_threshold) = (usual.phrase_scoring, usual.phrase_threshold);
        it.phrase_min_count = usual.phrase_min_count;
    }),
    ("subwords", |it| it.subwords = None),
];

#[derive(Serialize)]
pub(super) struct Steps {
    /// The number of documents in the sample, unless it is the whole corpus.
    sample: Option<usize>,
    /// With every step off.
    start: Size,
    each: Vec<Step>,
}

#[derive(Serialize)]
struct Size {
    tokens: u64,
    distinct: usize,
}

#[derive(Serialize)]
struct Step {
    name: &'static str,
    /// What is left after it.
    #[serde(flatten)]
    size: Size,
    /// The tokens whose counts fell most, and by how much.
    removed: Vec<Counted>,
    /// Those whose counts rose most.
    added: Vec<Counted>,
}

impl Steps {
    pub fn new(tokenizer: &Tokenizer, sample: Sample, run: &Run) -> Result<Self> {
        let count = |tokenizer: &Tokenizer| {
            // A run of its own, whose hints about the steps that are off reach no one.
            let quiet = Run::new().with_threads(run.threads());
            run.check()?;
            TermRules::for_tokens(tokenizer).count(sample.documents(), &quiet)
        };
        let has_own_rules = tokenizer.subword_model().is_none() && !tokenizer.is_like_python();
        let switches = CLEANING.iter().chain(TOKENIZING.iter().filter(|_| has_own_rules));

        let (mut options, mut after) = (tokenizer.options().clone(), count(tokenizer)?);
        let mut each = Vec::new();
        for &(name, turn_off) in switches.rev() {
            let with_step = options.clone();
            turn_off(&mut options);
            if options != with_step {
                let before = count(&tokenizer.with_options(options.clone())?)?;
                let (removed, added) = (excess(&before, &after), excess(&after, &before));
                each.insert(0, Step { name, size: Size::of(&after), removed, added });
                after = before;
            }
        }
        Ok(Self {
            sample: (!sample.is_whole()).then(|| sample.len()),
            start: Size::of(&after),
            each,
        })
    }
}

impl Size {
    fn of(counts: &Counts) -> Self {
        Self { tokens: counts.occurrences(), distinct: counts.len() }
    }
}

/// The tokens that occur more often in `counts` than in `other`.
fn excess(counts: &Counts, other: &Counts) -> Vec<Counted> {
    let other: HashMap<_, _> = other.iter().map(|(token, it)| (token, it.count)).collect();
    let excess = counts.iter().filter_map(|(token, it)| {
        Some((token, it.count.checked_sub(*other.get(token).unwrap_or(&0))?))
    });
    Counted::commonest(excess.filter(|&(_, excess)| excess > 0), EXAMPLES)
}
