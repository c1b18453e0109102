//! Tables from a word's form to its lemma.

use std::collections::{BTreeMap, HashSet};
use std::path::Path;
use std::sync::{Arc, LazyLock};

use crate::corpus::Lines;
use crate::error::excerpt;
use crate::files::extension;
use crate::{Error, Interner, Result, Strings};

#[derive(Default)]
pub(super) struct Lemmas {
    forms: Interner,
    /// For each form.
    lemmas: Strings,
}

impl Lemmas {
    /// Where a form comes twice, the first counts.
    pub fn new(pairs: impl Iterator<Item = (impl AsRef<str>, impl AsRef<str>)>) -> Self {
        let (mut forms, mut lemmas) = (Strings::default(), Strings::default());
        for (form, lemma) in pairs {
            forms.push(form.as_ref());
            lemmas.push(lemma.as_ref());
        }
        let mut table = Self { forms: Interner::with_capacity(forms.len()), ..Self::default() };
        for (id, lemma) in table.forms.intern_strings(&forms).into_iter().zip(lemmas.iter()) {
            if id as usize == table.lemmas.len() {
                table.lemmas.push(lemma);
            }
        }
        table
    }

    /// Made from WordNet by `scripts/english_lemmas.py`. Saved models rely on it, so it is frozen.
    pub fn english() -> Arc<Self> {
        static TABLE: LazyLock<Arc<Lemmas>> = LazyLock::new(|| {
            let packed = include_bytes!("../../../data/english-lemmas.zst");
            let text = zstd::decode_all(&packed[..]).expect("the table is whole");
            // A line is a lemma and its forms, each as the letters to drop and the letters to add.
            let lines = str::from_utf8(&text).expect("the table is text").lines();
            let (mut forms, mut lemmas, mut form) =
                (Strings::default(), Strings::default(), String::new());
            for mut words in lines.map(|line| line.split(' ')) {
                let lemma = words.next().unwrap_or_default();
                for change in words {
                    let dropped = usize::from(change.as_bytes()[0] - b'0');
                    form.clear();
                    form.extend([&lemma[..lemma.len() - dropped], &change[1..]]);
                    forms.push(&form);
                    lemmas.push(lemma);
                }
            }
            let mut table = Lemmas { forms: Interner::with_capacity(forms.len()), lemmas };
            table.forms.intern_strings(&forms);
            table.into()
        });
        TABLE.clone()
    }

    pub fn get(&self, form: &str) -> Option<&str> {
        self.forms.get(form.as_bytes()).map(|id| &self.lemmas[id as usize])
    }
}

/// Reads a JSON object, or lines that each hold a form and then its lemma.
pub(in crate::tokenize) fn read_table(path: &Path) -> Result<BTreeMap<String, String>> {
    let mut lines = Lines::open(path)?;
    if extension(path) == "json" {
        return serde_json::from_str(lines.sample(usize::MAX - 1)?.0).map_err(|cause| {
            Error::in_file(path, format!("this is no object from forms to lemmas: {cause}"))
        });
    }
    let (mut table, mut lemmas) = (BTreeMap::new(), HashSet::new());
    while let Some(line) = lines.next_line()? {
        let gap = ['\t', ';', ','].into_iter().find(|&gap| line.contains(gap)).unwrap_or(' ');
        let cells = line.split(gap).map(|cell| cell.trim().trim_matches('"'));
        match *cells.filter(|cell| !cell.is_empty()).collect::<Vec<_>>() {
            [] => {}
            [form, lemma] => {
                table.entry(form.to_owned()).or_insert_with(|| lemma.to_owned());
                lemmas.insert(lemma.to_owned());
            }
            _ => {
                let message = format!("{} is not a form, a tab and its lemma", excerpt(line));
                return Err(lines.fault(message));
            }
        }
    }
    if 2 * lemmas.len() > 3 * table.len() + 2 {
        let message = "the second column has many more words than the first, so the lemmas seem to \
                       come first; put the form first and its lemma second";
        return Err(Error::in_file(path, message));
    }
    Ok(table)
}
