//! Subwords on generated text. The Python tests compare with pretrained models and other trainers.

use proptest::collection::vec;
use proptest::prelude::*;
use serde_json::{Value, json};
use textmill::{Encoder, Model, Run, Subwords, Tokenizer, TokenizerOptions};

use crate::generated::{config, text};
use crate::{options, tokenizer, tokens};

fn encoder(subwords: Subwords) -> Encoder {
    let options = TokenizerOptions { subwords: Some(subwords), ..Default::default() };
    let tokenizer = Tokenizer::new(options).unwrap();
    Encoder::fit(&tokenizer, Default::default(), &[""; 0], &Run::new()).unwrap()
}

fn recipe() -> impl Strategy<Value = Value> {
    let kind = prop::sample::select(vec![
        ("bpe", "bytes"),
        ("bpe", "chars"),
        ("wordpiece", "chars"),
        ("unigram", "chars"),
    ]);
    let form = prop::sample::select(vec!["none", "nfc", "nfkc"]);
    let specials = prop::sample::subsequence(vec!["a", "b ", ".,", "<s>", "é"], 0..3);
    (kind, form, specials, any::<[bool; 2]>()).prop_map(|(kind, form, mut specials, flags)| {
        specials.retain(|token| kind.1 == "chars" || !token.contains([' ', 'é']));
        json!({
            "method": kind.0, "alphabet": kind.1, "size": 600, "normalize": form,
            "special_tokens": specials, "lowercase": flags[0], "bos": flags[1],
        })
    })
}

proptest! {
    #![proptest_config(config(150))]

    #[test]
    fn ids_are_those_of_the_whole_text(
        recipe in recipe(),
        seen in vec(text(), 0..8),
        unseen in vec(text(), 0..8),
    ) {
        let (seen, run) = ([seen, vec!["z".into()]].concat(), Run::new());
        let subwords = Subwords::train(&options(recipe), &seen, &run)?;
        let library = tokenizers::from_str(subwords.json().unwrap()).unwrap();
        let texts = [seen, unseen].concat();
        let rows = encoder(subwords).transform(&texts, &run)?;
        for (text, row) in texts.iter().zip(rows.iter()) {
            let wanted = library.encode(text, &Default::default()).wait().unwrap();
            prop_assert_eq!(row, wanted[0].ids(), "{:?}", text);
        }
    }

    #[test]
    fn bytes_give_any_text_back(seen in text(), unseen in text()) {
        let run = Run::new();
        let encoder = encoder(Subwords::train(&options(json!({ "size": 300 })), &["z", &seen], &run)?);
        for text in [seen, unseen] {
            prop_assert_eq!(encoder.decode(&encoder.transform(&[&text], &run)?[0], false)?, text);
        }
    }

    #[test]
    fn a_list_is_matched_longest_first(pieces in vec("[abé]{1,3}", 1..9), word in "[abé]{1,12}") {
        let (mut wanted, mut rest) = (Vec::new(), &word[..]);
        while let Some(piece) =
            pieces.iter().filter(|piece| rest.starts_with(*piece)).max_by_key(|piece| piece.len())
        {
            wanted.push(&piece[..]);
            rest = &rest[piece.len()..];
        }
        let wanted = if rest.is_empty() { wanted } else { vec!["<unk>"] };
        let tokenizer = tokenizer(json!({ "subwords": pieces }));
        prop_assert_eq!(tokens(&tokenizer, &word), &wanted[..]);
        let located = tokenizer.tokenize_with_offsets(&word)?;
        prop_assert!(located.iter().map(|token| &token.text).eq(wanted));
        prop_assert_eq!(String::from_iter(located.into_iter().map(|it| &word[it.bytes])), &word[..]);
    }
}

#[test]
fn one_endless_word_is_no_harder() {
    let (word, run) = ("ab".repeat(300_000), Run::new());
    for method in ["bpe", "unigram"] {
        let options = options(json!({ "method": method, "size": 400 }));
        let encoder = encoder(Subwords::train(&options, &[&word], &run).unwrap());
        let rows = encoder.transform(&[&word], &run).unwrap();
        assert!(rows[0].len() < word.len() / 8, "{method}");
        assert!(encoder.decode(&rows[0], false).unwrap() == word, "{method}");
    }
}

#[test]
fn a_small_file_with_a_huge_id_is_refused_before_it_is_loaded() {
    let trained = Subwords::train(&options(json!({ "size": 260 })), &["low lower"], &Run::new());
    let file: Value = serde_json::from_str(trained.unwrap().json().unwrap()).unwrap();
    let (mut piece, mut added) = (file.clone(), file);
    piece["model"]["vocab"]["a"] = json!(1e9);
    added["added_tokens"] = json!([{ "id": 4_000_000_000u32, "content": "<s>" }]);
    for file in [piece, added] {
        let message = Subwords::from_json(file.to_string()).unwrap_err().to_string();
        assert!(message.contains("so small a file"), "{message}");
    }
}

#[test]
fn version_1_opens_whole() {
    let path = concat!(env!("CARGO_MANIFEST_DIR"), "/tests/fixtures/v1/subwords.tm");
    let Model::Encoder(encoder) = Model::load(path).unwrap() else { panic!("no encoder") };
    let rows = encoder.transform(&["lowest low"], &Run::new()).unwrap();
    assert_eq!(encoder.pad(&rows).unwrap().ids, [6, 3, 2, 0, 0, 0, 0, 0]);
    assert_eq!(encoder.decode(&rows[0], false).unwrap(), "lowest low");
}
