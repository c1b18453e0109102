//! Removes accents, but not the marks that make another letter, as in `й`, `バ` or `ते`.

use std::borrow::Cow;

use icu_normalizer::{ComposingNormalizerBorrowed, DecomposingNormalizerBorrowed};
use icu_properties::CodePointMapData;
use icu_properties::props::{GeneralCategory, Script};

pub(crate) fn strip(text: &str) -> Cow<'_, str> {
    let mut base = ' ';
    let mut decomposed = DecomposingNormalizerBorrowed::new_nfd().normalize(text).into_owned();
    decomposed.retain(|c| {
        if CodePointMapData::<GeneralCategory>::new().get(c) != GeneralCategory::NonspacingMark {
            base = c;
            return true;
        }
        !is_accent(base, c)
    });
    ComposingNormalizerBorrowed::new_nfc().normalize(&decomposed).into_owned().into()
}

fn is_accent(base: char, mark: char) -> bool {
    match CodePointMapData::<Script>::new().get(base) {
        Script::Latin | Script::Greek => true,
        // Stress marks. The acute makes the Macedonian letters ѓ and ќ.
        Script::Cyrillic => matches!(mark, '\u{300}' | '\u{301}') && !"гГкК".contains(base),
        // Vowel points and cantillation, which everyday writing leaves out. Hamza and madda stay.
        Script::Hebrew => true,
        Script::Arabic => matches!(mark, '\u{64B}'..='\u{652}' | '\u{670}'),
        _ => false,
    }
}
