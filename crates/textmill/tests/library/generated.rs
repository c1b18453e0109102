//! Seeded text for property tests.

use proptest::collection::vec;
use proptest::prelude::*;
use proptest::sample::select;
use proptest::test_runner::RngSeed;

pub fn config(cases: u32) -> ProptestConfig {
    let cases = std::env::var("PROPTEST_CASES").map_or(cases, |many| many.parse().unwrap());
    ProptestConfig {
        rng_seed: RngSeed::Fixed(1),
        cases,
        failure_persistence: None,
        ..Default::default()
    }
}

/// Characters that some rule treats specially.
const AWKWARD: &str = "aabIiZ19  \t\r\n..,;:''\"_-#<=^`!\0’‘·．：\u{A0}\u{202F}\u{3000}\u{85}\u{AD}\u{200B}\u{200C}\
    \u{200D}\u{200E}\u{2060}\u{FEFF}\u{FE0F}\u{20E3}\u{301}\u{307}\u{323}\u{338}\u{345}éİßΣΣσΑяЙאב״عی\u{600}\u{64E}क\u{94D}\u{93C}ि\
    กา\u{E48}猫々がバｶﾞー한ᄀ\u{1161}ㄱㅏ²½ﬁ™¨𝐒ℹⒶ😀👩❤🇩🇪\u{1F3FB}";

pub fn text() -> impl Strategy<Value = String> {
    let character = prop_oneof![
        12 => select(AWKWARD.chars().collect::<Vec<_>>()),
        3 => prop::char::range('\0', '\x7F'),
        1 => prop::char::range('\u{80}', '\u{3400}'),
        1 => any::<char>(),
    ];
    vec(character, 0..90).prop_map(String::from_iter)
}

/// Pieces of markup, addresses and sentences in any order.
pub fn markup() -> impl Strategy<Value = String> {
    const PIECES: &str = "a|b|a |b |A|I|l'|1|２|.|. |,|!|。|\n|\n\n| |<|>|</|<p|<b>|<script>|</script>|<!--|-->|\
        <![CDATA[|]]>|=|\"|'|&|&amp;|&#|;|http://|www.|@|.org|/|(|)|《|》|｜|［＃|］|※|底本：|猫|を|é|\u{301}|ｶﾞ|\u{FDD2}";
    let piece = prop_oneof![
        10 => select(PIECES.split('|').collect::<Vec<_>>()).prop_map(String::from),
        1 => select(AWKWARD.chars().collect::<Vec<_>>()).prop_map(String::from),
    ];
    vec(piece, 0..40).prop_map(|pieces| pieces.concat())
}
