//! From options to a tokenizer: checks them, reads their files, and picks each step.

use std::path::{self, Path};
use std::sync::Arc;

use super::chinese::Chinese;
use super::japanese::{Fingerprints, Japanese};
use super::language::{self, Elisions, Filter, capitalised};
use super::segmenter::Segmenter;
use super::subwords::{Giving, PieceList, SubwordModel};
use super::{Parts, Phrases, Rules, Split, pattern, whitespace_rules, words};
use crate::clean::{Cleaner, Fold, Kind};
use crate::error::{excerpt, require};
use crate::files::text::read_list;
use crate::work::Spare;
use crate::{
    Error, Normalize, Phrase, PhraseScoring, Preset, Result, Source, Subwords, Tokenizer,
    TokenizerOptions, Unit,
};

const MOST_PASSES: usize = 8;
/// Matching takes time by the length of the longest phrase. All passes together cannot pass this.
const LONGEST_PHRASE: usize = 1 << MOST_PASSES;

impl Tokenizer {
    /// `saved` is what a model recorded of its Japanese dictionaries.
    pub(super) fn build(
        mut options: TokenizerOptions,
        saved: Option<Fingerprints>,
    ) -> Result<Self> {
        if let Some(model) = options.subwords.as_ref().map(Subwords::model).transpose()?.flatten() {
            options.validate_beside(&model)?;
            return Self::of_model(options, model, Giving::Pieces);
        }
        options.resolve()?;
        let TokenizerOptions { unit, lowercase, normalize, strip_accents, .. } = options;
        let (language, cleaner) = (options.language.as_deref(), options.cleaner()?);
        let user_words = options.user_words.iter().flatten();
        let user_words = Vec::from_iter(user_words.map(|word| cleaner.respell(word).into_owned()));
        let (split, key_rules) = match (unit, &options.pattern, language) {
            (_, Some(pattern), _) => {
                let (regex, key_rules) = pattern::compile(pattern, lowercase)?;
                (Split::Pattern(regex), Some(key_rules))
            }
            (Unit::Char, ..) => (Split::Graphemes, None),
            (Unit::Whitespace, ..) => (Split::Whitespace, Some(whitespace_rules(lowercase))),
            (.., Some("ja")) => {
                let japanese =
                    Japanese::new(&options, user_words, cleaner.has_placeholders(), saved)?;
                (Split::Dictionary(Segmenter::Japanese(japanese.into())), None)
            }
            (.., Some("zh")) => {
                let chinese = Chinese::new(&user_words);
                (Split::Dictionary(Segmenter::Chinese(chinese)), None)
            }
            _ => (
                Split::Words(language.and_then(Elisions::of)),
                Some(words::key_rules(options.keep_punctuation, lowercase)),
            ),
        };
        let tidy = matches!(split, Split::Words(_));
        let mut fold =
            Fold { tidy, narrow: options.normalizes_widths(), normalize, lowercase, strip_accents };
        let filter = Filter::new(&options, &cleaner, &mut fold)?;
        let listed = options.subwords.as_ref().and_then(Subwords::pieces);
        let list = |pieces| {
            PieceList::new(pieces, |it| {
                if cleaner.is_placeholder(it) { it.into() } else { fold.apply(it) }
            })
        };
        let pieces = listed.map(list).transpose()?;
        let (rules, spare) = (Rules::Own(fold, split), Spare::default());
        let parts =
            Parts { options, cleaner, rules, key_rules, filter, phrases: None, pieces, spare };
        Self(Arc::new(parts)).with_listed_phrases()
    }

    /// A tokenizer whose tokens are the words that `model` would split into pieces.
    pub(crate) fn for_words_of(model: Arc<SubwordModel>) -> Result<Self> {
        Self::of_model(TokenizerOptions::default(), model, Giving::Words)
    }

    fn of_model(
        options: TokenizerOptions,
        model: Arc<SubwordModel>,
        giving: Giving,
    ) -> Result<Self> {
        let normalize = Normalize::None;
        let fold =
            Fold { tidy: false, narrow: false, normalize, lowercase: false, strip_accents: false };
        Ok(Self(Arc::new(Parts {
            cleaner: options.cleaner()?,
            options,
            rules: Rules::Own(fold, Split::Model(model, giving)),
            key_rules: None,
            filter: Filter::default(),
            phrases: None,
            pieces: None,
            spare: Spare::default(),
        })))
    }

    fn with_listed_phrases(mut self) -> Result<Self> {
        let Some(listed) = self.0.options.phrases.given() else { return Ok(self) };
        let mut phrases = Vec::with_capacity(listed.len());
        for phrase in listed {
            let tokens = match phrase {
                Phrase::Tokens(tokens) => tokens.clone(),
                Phrase::Text(text) => self.tokenize(text)?.iter().map(String::from).collect(),
            };
            require!(
                tokens.len() <= LONGEST_PHRASE,
                "one of the `phrases` has over {LONGEST_PHRASE} words: {}",
                excerpt(&tokens.join(" "))
            );
            phrases.extend((tokens.len() > 1).then_some(tokens));
        }
        let parts = Arc::get_mut(&mut self.0).expect("the tokenizer was just made");
        parts.phrases = Some(Phrases::new(phrases.iter().map(Vec::as_slice)));
        parts.options.phrases = Source::Given(phrases.into_iter().map(Phrase::Tokens).collect());
        parts.spare = Spare::default();
        Ok(self)
    }
}

impl TokenizerOptions {
    fn resolve(&mut self) -> Result<()> {
        if self.pattern.is_some() && self.unit == Unit::Word {
            self.unit = Unit::Pattern;
        }
        self.language = self.language.as_deref().map(language::code).transpose()?.map(String::from);
        self.validate()?;
        for path in &mut self.dictionary {
            *path = path::absolute(&path).map_err(Error::io(path))?;
        }
        if self.segments("zh") {
            for path in self.dictionary.drain(..) {
                self.user_words.get_or_insert_default().extend(read_list(&path)?);
            }
        }
        self.stop_words.take_if(|source| !source.is_on());
        if self.stop_words == Some(Source::Flag(true)) && !self.segments("ja") {
            let language = self.language.as_deref().ok_or_else(|| language::no_list(None))?;
            let mut words = language::stop_words(language)?;
            if !self.lowercase {
                words.extend(words.iter().map(|word| capitalised(word)).collect::<Vec<_>>());
            }
            self.stop_words = Some(words.into());
        }
        self.stop_words.iter_mut().try_for_each(|it| it.read("stop_words", read_list))?;
        self.lemmatize.read("lemmatize", language::read_table)?;
        self.phrases
            .read("phrases", |path| Ok(read_list(path)?.into_iter().map(Phrase::Text).collect()))
    }

    fn validate(&self) -> Result<()> {
        require!(
            self.pattern.is_some() == (self.unit == Unit::Pattern),
            "`pattern` and the `unit` pattern go together; give both or neither"
        );
        require!(
            self.unit != Unit::Char || !self.changes_words(),
            "`stem`, `lemmatize` and `phrases` need words, not characters"
        );
        require!(
            self.subwords.is_none() || !self.phrases.is_on(),
            "`phrases` join words and `subwords` split them; give one or the other"
        );
        require!(
            self.segments("ja")
                || self.segments("zh")
                || self.dictionary.is_empty() && self.user_words.is_none(),
            "`dictionary` and `user_words` need the `language` ja or zh, and the `unit` word"
        );
        require!(
            self.segments("ja") || self.keep_pos.is_empty() && self.drop_pos.is_empty(),
            "`keep_pos` and `drop_pos` need the `language` ja, and the `unit` word"
        );
        let scoring = |it: &Self| {
            (it.phrase_scoring, it.phrase_threshold, it.phrase_min_count, it.phrase_passes)
        };
        require!(
            self.phrases.is_on() || scoring(self) == scoring(&Self::default()),
            "the options for learning phrases need `phrases`"
        );
        require!(
            (1..=MOST_PASSES).contains(&self.phrase_passes),
            "`phrase_passes` must be from 1 to {MOST_PASSES}"
        );
        let (allowed, in_words) = match self.phrase_scoring {
            PhraseScoring::Count => (0.0..f64::INFINITY, "0 or more"),
            PhraseScoring::Npmi => (-1.0..1.0, "from -1 to under 1"),
        };
        require!(
            self.phrase_threshold.is_none_or(|threshold| allowed.contains(&threshold)),
            "`phrase_threshold` must be {in_words} for this `phrase_scoring`"
        );
        Ok(())
    }

    /// Beside a subword model, text may be cleaned, and nothing else may change.
    fn validate_beside(&self, model: &SubwordModel) -> Result<()> {
        const CLEANING: [&str; 7] =
            ["strip_html", "strip_ruby", "replace", "urls", "emails", "numbers", "sentences"];
        let [given, usual] = [self, &Self::default()].map(|options| serde_json::json!(options));
        for (name, value) in given.as_object().into_iter().flatten() {
            // An option may also ask for what the model does anyway.
            let is_harmless = match name.as_str() {
                "subwords" | "keep_punctuation" => true,
                "lowercase" => !model.changes("A"),
                "stop_words" => value == false,
                "normalize" => value == "none" && !model.changes("e\u{301}"),
                name => CLEANING.contains(&name),
            };
            require!(
                is_harmless || *value == usual[name],
                "the model in `subwords` normalises and splits text in its own way; leave out `{name}`"
            );
        }
        Ok(())
    }

    fn cleaner(&self) -> Result<Cleaner> {
        let mut cleaner = Cleaner::default();
        if self.strip_html {
            cleaner.strip_html();
        }
        if self.strip_ruby {
            cleaner.strip_ruby();
        }
        self.replace.iter().try_for_each(|(pattern, with)| cleaner.replace(pattern, with))?;
        for (kind, choice) in Kind::ALL.into_iter().zip([&self.urls, &self.emails, &self.numbers]) {
            cleaner.treat(kind, choice, self.segments("ja"))?;
        }
        if self.preset == Some(Preset::D2l) {
            require!(
                !cleaner.has_placeholders(),
                "the `preset` d2l keeps only A to Z, and no placeholder"
            );
            cleaner.keep_letters_only();
        }
        if self.normalizes_widths() {
            // jieba would make a word of each full-width letter, while IPADIC lists its words in them.
            cleaner.normalize_widths(self.segments("zh"));
        }
        if self.lowercase && matches!(self.language.as_deref(), Some("tr" | "az")) {
            cleaner.lower_dotless_i();
        }
        Ok(cleaner)
    }

    /// Whether text is split by this language's dictionary.
    fn segments(&self, language: &str) -> bool {
        self.unit == Unit::Word && self.language.as_deref() == Some(language)
    }

    fn normalizes_widths(&self) -> bool {
        self.normalize != Normalize::None && (self.segments("ja") || self.segments("zh"))
    }

    pub(crate) fn changes_words(&self) -> bool {
        self.stem || self.lemmatize.is_on() || self.phrases.is_on()
    }
}

impl<T> Source<T> {
    fn read(&mut self, option: &str, read: impl FnOnce(&Path) -> Result<T>) -> Result<()> {
        if let Self::File(path) = self {
            require!(
                path.exists(),
                "`{option}` takes true, its entries, or a file of them, and there is no file {}",
                path.display()
            );
            *self = Self::Given(read(path)?);
        }
        Ok(())
    }
}
