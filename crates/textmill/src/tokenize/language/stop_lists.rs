//! The built-in stop lists: NLTK's, without their negations.

use super::{Elisions, code, lacking};
use crate::{Error, Result};

/// For each language, the entries that must stay in the text: negations, and a few words of praise
/// or substance. A star stands for any letters.
const SPARED: &[(&str, &str)] = &[
    ("ar", "لا لم لن ما ليس* لست* لسن* غير بلا دون ولا وما فلا كلا لات"),
    ("ca", "no ni pas sense tampoc bé mal"),
    ("da", "ikke"),
    ("de", "nicht nichts kein* ohne"),
    (
        "en",
        "no nor not *n't t ain aren couldn didn doesn don hadn hasn haven isn mightn mustn needn \
         shan shouldn wasn weren won wouldn",
    ),
    ("es", "no ni nada sin estado estados"),
    ("fi", "en et ei emme ette eivät"),
    ("fr", "ne n n' pas"),
    ("he", "לא אין בלי מבלי ללא אף"),
    ("hu", "ne nem sem nincs semmi nélkül jó jól jobban nagy* új újabb cikk*"),
    ("id", "tidak* tak bukan* belum* jangan* tanpa enggak* baik"),
    ("it", "non nessun'"),
    ("nl", "niet niets geen zonder"),
    ("no", "ikke ikkje inkje ingen ingi uten"),
    ("pt", "não nem sem"),
    ("ro", "nu nici nimeni nimic fara fără"),
    ("ru", "не нет ни ничего никогда нельзя без хорошо лучше"),
    ("sv", "inte icke ej ingen utan"),
    ("tr", "hiç"),
    ("zh", "*不* *没* *无* *非* *别* *未* *否* *莫* *勿* *毋* *甭*"),
];

/// The words that `stop_words` drops for a language, sorted.
///
/// ```
/// let words = textmill::stop_words("en")?;
/// assert!(words.contains(&"the".into()) && !words.contains(&"not".into()));
/// # Ok::<(), textmill::Error>(())
/// ```
///
/// # Errors
/// If the language has no list. Japanese has none: its stop words go by part of speech.
pub fn stop_words(language: &str) -> Result<Vec<String>> {
    let code = code(language)?;
    if code == "ja" {
        let message = "Japanese `stop_words` go by part of speech, so they need the `unit` word and \
                       form no list";
        return Err(Error::Invalid(message.into()));
    }
    let Some((_, spared)) = SPARED.iter().find(|(known, _)| *known == code) else {
        return Err(no_list(Some(code)));
    };
    let listed = stop_words::lookup(code).unwrap_or_default().iter().map(|word| word.trim());
    let mut words: Vec<_> = match code {
        // These lists were typed in code pages that lack the right letters.
        "hu" => listed.map(|word| word.replace('õ', "ő")).collect(),
        "ro" => listed.flat_map(|it| [it.into(), it.replace('ş', "ș").replace('ţ', "ț")]).collect(),
        _ => listed.map(String::from).collect(),
    };
    words.extend(Elisions::of(code).into_iter().flat_map(Elisions::function_words));
    words.retain(|word| !word.is_empty() && !spared.split_whitespace().any(|it| matches(it, word)));
    words.sort();
    words.dedup();
    Ok(words)
}

pub(in crate::tokenize) fn no_list(language: Option<&str>) -> Error {
    let has = |code: &str| code == "ja" || SPARED.iter().any(|(known, _)| *known == code);
    lacking("stop_words", language, has, "; or give a list of your own")
}

fn matches(pattern: &str, word: &str) -> bool {
    let letters = pattern.trim_matches('*');
    match (pattern.starts_with('*'), pattern.ends_with('*')) {
        (true, true) => word.contains(letters),
        (true, false) => word.ends_with(letters),
        (false, true) => word.starts_with(letters),
        (false, false) => word == letters,
    }
}
