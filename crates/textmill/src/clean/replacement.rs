//! The user's own replacements.

use regex::{Captures, Regex};

use super::Rewriter;
use crate::error::{excerpt, require};
use crate::{Error, Result};

pub(super) struct Replacement {
    pattern: Regex,
    /// In the syntax of [`Captures::expand`].
    template: String,
}

impl Replacement {
    /// Groups may be written as in Rust or as in Python.
    pub fn new(pattern: &str, with: &str) -> Result<Self> {
        let pattern = Regex::new(pattern)
            .map_err(|cause| Error::Invalid(format!("`replace` is not valid: {cause}")))?;
        let references = r"\$\$|[$\\]([0-9]+)|\$\{([0-9A-Za-z_]+)\}|\\g<([0-9A-Za-z_]+)>|\$";
        let mut missing = None;
        let template =
            Regex::new(references).expect("it is valid").replace_all(with, |it: &Captures| {
                let Some(group) = it.iter().skip(1).flatten().next() else { return "$$".into() };
                let exists = match group.as_str().parse::<usize>() {
                    Ok(number) => number < pattern.captures_len(),
                    Err(_) => pattern.capture_names().any(|name| name == Some(group.as_str())),
                };
                missing = missing.take().or((!exists).then(|| it[0].to_owned()));
                format!("${{{}}}", group.as_str())
            });
        require!(
            missing.is_none(),
            "`replace` refers to {}, but {} has no such group; a dollar sign is written $$",
            missing.unwrap_or_default(),
            excerpt(pattern.as_str())
        );
        Ok(Self { template: template.into(), pattern })
    }

    pub fn apply(&self, out: &mut Rewriter) {
        let (text, mut with) = (out.source(), String::new());
        // Finding groups is several times slower than finding matches.
        if !self.template.contains('$') {
            return self
                .pattern
                .find_iter(text)
                .for_each(|it| out.replace(it.range(), &self.template));
        }
        for groups in self.pattern.captures_iter(text) {
            with.clear();
            groups.expand(&self.template, &mut with);
            out.replace(groups.get_match().range(), &with);
        }
    }
}
