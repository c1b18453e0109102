//! The changes that need a whole document.

use std::borrow::Cow;

use super::letters_only::letters_only;
use super::placeholders::{self, Kind};
use super::replacement::Replacement;
use super::{Origins, Rewriter, aozora, html, width};
use crate::Result;
use crate::error::require;

type Step = Box<dyn Fn(&mut Rewriter) + Send + Sync>;

/// Steps that run in the order in which they were added.
#[derive(Default)]
pub(crate) struct Cleaner {
    steps: Vec<Step>,
    /// How many of the last steps only change how words are spelled.
    spelling_steps: usize,
    /// For each [`Kind`].
    placeholders: [Option<String>; 3],
}

impl Cleaner {
    /// Whether text stays as it is.
    pub fn is_empty(&self) -> bool {
        self.steps.is_empty()
    }

    pub fn strip_html(&mut self) {
        self.add(html::strip);
    }

    pub fn strip_ruby(&mut self) {
        self.add(aozora::strip_blocks);
        self.add(aozora::strip_notes);
        self.add(aozora::strip_ruby);
    }

    pub fn replace(&mut self, pattern: &str, with: &str) -> Result<()> {
        let replacement = Replacement::new(pattern, with)?;
        self.add(move |out| replacement.apply(out));
        Ok(())
    }

    /// `choice` is `keep`, `drop` or a placeholder. With `splits_words`, the 3 of `mp3` is a number.
    pub fn treat(&mut self, kind: Kind, choice: &str, splits_words: bool) -> Result<()> {
        let with = match choice {
            "keep" => return Ok(()),
            "drop" => " ",
            _ => {
                require!(
                    !choice.is_empty() && !choice.contains(char::is_whitespace),
                    "`{}` takes keep, drop, or a placeholder without white space",
                    ["urls", "emails", "numbers"][kind as usize]
                );
                if !self.has_placeholders() {
                    self.add(placeholders::replace_marks);
                }
                self.placeholders[kind as usize] = Some(choice.into());
                kind.mark()
            }
        };
        self.add(move |out| match kind {
            Kind::Url => placeholders::replace_urls(out, with),
            Kind::Email => placeholders::replace_emails(out, with),
            Kind::Number => placeholders::replace_numbers(out, with, splits_words),
        });
        Ok(())
    }

    pub fn keep_letters_only(&mut self) {
        self.add(letters_only);
    }

    /// Readies text for a dictionary. With `narrows`, full-width letters and digits become ASCII.
    pub fn normalize_widths(&mut self, narrows: bool) {
        self.spelling_steps += 1;
        self.add(move |out| width::normalize(out, narrows));
    }

    /// Turkish `I` is the capital of `ı`.
    pub fn lower_dotless_i(&mut self) {
        self.spelling_steps += 1;
        self.add(|out| {
            let text = out.source();
            for at in memchr::memchr_iter(b'I', text.as_bytes()) {
                if !text[at + 1..].starts_with('\u{307}') {
                    out.replace(at..at + 1, "ı");
                }
            }
        });
    }

    fn add(&mut self, step: impl Fn(&mut Rewriter) + Send + Sync + 'static) {
        self.steps.push(Box::new(step));
    }

    /// `origins` gains an entry for each step.
    pub fn apply<'a>(&self, text: &'a str, origins: Option<&mut Vec<Origins>>) -> Cow<'a, str> {
        run(&self.steps, text, origins)
    }

    /// Spells an entry of a word list as cleaned text would.
    pub fn respell<'a>(&self, word: &'a str) -> Cow<'a, str> {
        run(&self.steps[self.steps.len() - self.spelling_steps..], word, None)
    }

    pub fn has_placeholders(&self) -> bool {
        self.placeholders.iter().any(Option::is_some)
    }

    pub fn is_placeholder(&self, token: &str) -> bool {
        self.placeholders.iter().flatten().any(|placeholder| placeholder == token)
    }

    /// The placeholder that `c` stands for in cleaned text.
    pub fn placeholder(&self, c: char) -> Option<&str> {
        self.placeholders[Kind::of_mark(c)? as usize].as_deref()
    }

    /// Cleaned text as stretches of plain text, each with the placeholder that follows it.
    pub fn parts<'a>(&self, text: &'a str) -> impl Iterator<Item = (&'a str, Option<&str>)> {
        let mut rest = Some(text);
        std::iter::from_fn(move || {
            let text = rest.take()?;
            let searched = if self.has_placeholders() { text } else { "" };
            let found =
                searched.char_indices().find_map(|(at, c)| Some((at, self.placeholder(c)?)));
            let Some((at, placeholder)) = found else { return Some((text, None)) };
            rest = Some(&text[at + Kind::MARK_LEN..]);
            Some((&text[..at], Some(placeholder)))
        })
    }
}

fn run<'a>(steps: &[Step], text: &'a str, mut origins: Option<&mut Vec<Origins>>) -> Cow<'a, str> {
    let mut text = Cow::from(text);
    for step in steps {
        let origins = origins.as_deref_mut().map(|all| all.push_mut(Origins::default()));
        let mut out = Rewriter::new(&text, origins);
        step(&mut out);
        if let Some(changed) = out.finish() {
            text = changed.into();
        }
    }
    text
}
