//! Markup, placeholders, replacements and sentences.

use proptest::prelude::*;
use serde_json::{Value, json};
use textmill::{Run, Tokenizer};

use crate::generated::{config, markup};
use crate::{options, tokenizer, tokens};

fn check(json: Value, cases: &[(&str, &str)]) {
    let tokenizer = tokenizer(json);
    for (text, wanted) in cases {
        assert_eq!(tokens(&tokenizer, text).join(" "), *wanted, "{text:?}");
    }
}

fn rows(json: Value, documents: &[&str]) -> (Vec<String>, Vec<u32>) {
    let run = Run::new();
    let (words, rows) = tokenizer(json).tokenize_batch(documents, &run).unwrap();
    let spell = |row: &[u32]| Vec::from_iter(row.iter().map(|&id| &words[id as usize])).join(" ");
    (rows.iter().map(spell).collect(), run.take_summary().row_documents)
}

#[test]
fn html_goes_and_text_stays() {
    check(
        json!({ "strip_html": true, "unit": "whitespace" }),
        &[
            ("<p>one</p><p>two<br>three</P><td>four", "one two three four"),
            ("un<b>believ</b>able", "unbelievable"),
            ("a < b and c > d", "a < b and c > d"),
            ("x<y", "x<y"),
            ("if a<b then <i>c</i>", "if a<b then c"),
            (
                "<ann@example.org> <https://example.org> <3 >",
                "<ann@example.org> <https://example.org> <3 >",
            ),
            ("a<script>if (a<b) x='</p>'</SCRIPT >b<style>p{}</style>c", "a b c"),
            ("a<script src=x />b", "a b"),
            ("a <script>cut off", "a"),
            ("a<!-- <p> -- > -->b <!-->c", "ab c"),
            ("<!DOCTYPE html><?xml version='1'?>a <![CDATA[b<c]]>", "a b<c"),
            ("<a title=\"1 > 0\" x='>'>link</a>", "link"),
            ("<a title=\"open>link</a>", "link"),
            (
                "caf&eacute; &#233;&#xE9; &amp;lt; &lt;b&gt; AT&T ?a&copy=1",
                "café éé &lt; <b> at&t ?a&copy=1",
            ),
            ("a&nbsp;b &#0; &#x110000; &bogus;", "a b \u{FFFD} \u{FFFD} &bogus;"),
        ],
    );
}

#[test]
fn a_placeholder_is_one_token_that_nothing_changes() {
    let all = json!({
        "urls": "<URL>", "emails": "Mailings", "numbers": "THE", "language": "en", "stem": true, "stop_words": true
    });
    check(
        all,
        &[
            ("see https://a.org/x_(y)?q=1, or (www.b.org/2).", "see <URL> <URL>"),
            ("http://me@a.org/é and ann.lee+x@mail.b.co.uk.", "<URL> Mailings"),
            ("https://a.jp/wiki/日本語 https://a.jp/をcat", "<URL> <URL> を cat"),
            ("awww.cute @home x@y", "awww cute home x"),
            ("1,000.50 ２０２４ ٣٫٥ 3-4", "THE THE THE THE THE"),
            ("mp3 3rd v1.2 x_1", "mp3 3rd v1.2 x_1"),
            ("\u{FDD2} cats", "cat"),
        ],
    );
    check(json!({ "numbers": "drop", "urls": "drop" }), &[("a 12 http://b.c/3 d", "a d")]);
    check(json!({ "numbers": "N", "unit": "char" }), &[("(12)", "( N )")]);
}

#[test]
fn replacements_run_in_order_and_take_groups_in_both_spellings() {
    let replace =
        json!([[r"(\w+)n't", r"\1 not"], [r"(?<who>ca) not", "${who}n not"], [r"(\d)k", "$1x $$"]]);
    check(
        json!({ "replace": replace, "unit": "whitespace" }),
        &[("can't don't 5k", "can not do not 5x $")],
    );
}

const NOVEL: &str = "題\n\n----------\n【テキスト中に現れる記号について】\n\n《》：ルビ\n----------\n\n\
    ［＃２字下げ］夕方｜折戸《おりど》の※［＃「口＋世」、U+546D、12-3］門《もん》※［＃「※［＃字］」に傍点］\n\n\
    底本：全集\n入力：某\nこのファイルは、インターネットの図書館で作られました。";

#[test]
fn a_novels_markup_goes_however_it_is_cut_into_documents() {
    let json = json!({ "strip_ruby": true, "unit": "whitespace" });
    let twice = format!("{NOVEL}\n\n{NOVEL}");
    for documents in [vec![&*twice], twice.lines().collect(), twice.split("\n\n").collect()] {
        let (rows, _) = rows(json.clone(), &documents);
        assert_eq!(rows.len(), documents.len());
        assert_eq!(
            Vec::from_iter(rows.join(" ").split_whitespace()),
            ["題", "夕方折戸の呭門"].repeat(2)
        );
    }
    let works = ["一\n底本：甲", "二", "三\n底本：乙\nこのファイルは、インターネットの図書館で"];
    assert_eq!(rows(json.clone(), &works).0, ["一", "二", "三"]);
    assert_eq!(rows(json, &["底本：一", "二", "a｜b《"]).0, ["", "二", "a｜b《"]);
}

#[test]
fn a_closing_block_may_span_batches() {
    let filler = "あ".repeat(87_000);
    let documents: Vec<_> = [&*filler].into_iter().chain(NOVEL.lines()).collect();
    for extra in (0..1200).step_by(30) {
        let padding = "x".repeat(extra + 1);
        let all = [&[&*padding], &documents[..]].concat();
        let (rows, _) = rows(json!({ "strip_ruby": true, "unit": "whitespace" }), &all);
        assert_eq!(rows[2..].concat().replace('-', ""), "題夕方折戸の呭門");
    }
}

#[test]
fn sentences_are_rows_that_know_their_documents() {
    let documents = [
        "Dr. Lee met J. K. Ross at 3.15 p.m. on\nMonday. \"Why?\" he asked. Fine!",
        "",
        "<h1>Title</h1>ok then. see you",
        "「行く。」と言った。猫だ！",
    ];
    let (rows, numbers) =
        rows(json!({ "sentences": true, "strip_html": true, "unit": "whitespace" }), &documents);
    let first = "dr. lee met j. k. ross at 3.15 p.m. on monday.";
    let rest = [
        "\"why?\" he asked.",
        "fine!",
        "",
        "title",
        "ok then.",
        "see you",
        "「行く。」と言った。",
        "猫だ！",
    ];
    assert_eq!(rows, [&[first], &rest[..]].concat());
    assert_eq!(numbers, [0, 0, 0, 1, 2, 2, 2, 3, 3]);
}

#[test]
fn offsets_point_through_every_step() {
    let text = "<p>Caf&eacute; <b>漢</b>《かん》 costs 1,000</p>";
    let json = json!({ "strip_html": true, "strip_ruby": true, "numbers": "N", "replace": [["costs", "is"]] });
    let found = tokenizer(json).tokenize_with_offsets(text).unwrap();
    let pairs =
        Vec::from_iter(found.iter().map(|token| (&*token.text, &text[token.bytes.clone()])));
    assert_eq!(pairs, [("café", "Caf&eacute;"), ("漢", "漢"), ("is", "costs"), ("N", "1,000")]);
}

#[test]
fn wrong_options_name_their_remedy() {
    for (json, part) in [
        (json!({ "numbers": "" }), "placeholder"),
        (json!({ "replace": [["(", ""]] }), "`replace` is not valid"),
        (json!({ "replace": [["a", "$2"]] }), "no such group"),
        (json!({ "preset": "d2l", "urls": "U" }), "no placeholder"),
    ] {
        let error = Tokenizer::new(options(json)).err().unwrap().to_string();
        assert!(error.contains(part), "{error}");
    }
}

#[test]
fn the_summary_names_a_missing_option() {
    let hints = |json: Value, text: &str| {
        let run = Run::new();
        tokenizer(json).tokenize_batch(&[text; 3], &run).unwrap();
        run.take_summary().hints.concat()
    };
    assert!(hints(json!({}), "good<br />film").contains("`strip_html`"));
    assert!(hints(json!({}), "吾輩は猫である。").contains("`language` ja"));
    assert!(hints(json!({}), "今天天气很好。").contains("`language` zh"));
    assert_eq!(hints(json!({}), "a <b, Vec<T> and 猫, in mostly English text"), "");
    assert_eq!(hints(json!({ "strip_html": true, "language": "zh" }), "今天<br>天气很好。"), "");
}

proptest! {
    #![proptest_config(config(500))]

    #[test]
    fn escaped_text_comes_back(text in markup()) {
        let escaped = text.replace('&', "&amp;").replace('<', "&lt;");
        let page = format!("<b title='>'>{escaped}</b>");
        prop_assert_eq!(tokenizer(json!({ "strip_html": true })).clean(&page), text);
    }

    #[test]
    fn sentences_lose_no_character(text in markup()) {
        let json = |sentences| json!({ "unit": "whitespace", "normalize": "none", "lowercase": false, "sentences": sentences });
        prop_assert_eq!(tokens(&tokenizer(json(true)), &text).concat(), tokens(&tokenizer(json(false)), &text).concat());
    }
}
