//! Files as people save them.

use std::fs;
use std::io::Write;
use std::path::Path;

use proptest::collection::vec;
use proptest::prelude::*;
use proptest::sample::select;
use serde_json::{Value, json};
use textmill::{Reader, Result};

use crate::generated::config;
use crate::options;

fn read_path(path: &Path, json: Value) -> Result<Vec<String>> {
    let mut texts = Vec::new();
    for batch in Reader::new([path], options(json))?.documents() {
        texts.extend(batch?.strings().iter().map(String::from));
    }
    Ok(texts)
}

fn read(name: &str, contents: impl AsRef<[u8]>, json: Value) -> Result<Vec<String>> {
    let folder = tempfile::tempdir().unwrap();
    fs::write(folder.path().join(name), contents).unwrap();
    read_path(&folder.path().join(name), json)
}

#[track_caller]
fn gives(name: &str, contents: impl AsRef<[u8]>, json: Value, expected: &[&str]) {
    assert_eq!(read(name, contents, json).unwrap(), expected);
}

#[track_caller]
fn fails(name: &str, contents: impl AsRef<[u8]>, json: Value, parts: &[&str]) {
    let message = read(name, contents, json).unwrap_err().to_string();
    assert!(parts.iter().all(|part| message.contains(part)), "{message}");
}

#[test]
fn plain_text_is_cut_into_documents() {
    let text = "\u{FEFF}a\r\nb\rc\n\n \n%\n%\nd";
    gives("t", text, json!({}), &["a", "b\rc", "", " ", "%", "%", "d"]);
    gives("t", text, json!({ "documents": "paragraph" }), &["a\nb\rc", "%\n%\nd"]);
    gives("t", text, json!({ "documents": "file" }), &["a\nb\rc\n\n \n%\n%\nd"]);
    gives("t", text, json!({ "separator": "%" }), &["a\nb\rc\n\n ", "", "d"]);
    gives("t", "a\n%\n\n", json!({ "separator": "%" }), &["a"]);
    gives("t", "", json!({}), &[]);
}

#[test]
fn a_folder_gives_a_document_for_each_file_in_path_order() {
    let folder = tempfile::tempdir().unwrap();
    for (name, text) in [
        ("b.txt", "3\n4\n"),
        ("a/z.txt", "2"),
        ("a/y.txt", ""),
        (".git/x", "no"),
        (".DS_Store", "\0"),
        ("_SUCCESS", ""),
    ] {
        let path = folder.path().join(name);
        fs::create_dir_all(path.parent().unwrap()).unwrap();
        fs::write(path, text).unwrap();
    }
    assert_eq!(read_path(folder.path(), json!({})).unwrap(), ["", "2", "3\n4"]);
    assert_eq!(read_path(folder.path(), json!({ "documents": "line" })).unwrap(), ["2", "3", "4"]);
}

#[test]
fn a_bare_cr_ends_lines_where_no_lf_does() {
    gives("t", "a\r\rb\r", json!({}), &["a", "", "b"]);
    gives("t.jsonl", "{\"a\":1}\r{\"a\":2}", json!({}), &["1", "2"]);
    gives("t.csv", "text\r\"a\nb\"\rc\r", json!({}), &["a\nb", "c"]);
    let long = "x".repeat(200_000);
    gives("t", format!("{long}\r{long}\r\nb\rc"), json!({}), &[&long, &long, "b", "c"]);
    gives("t", format!("{long}\r\nb\rc"), json!({}), &[&long, "b\rc"]);
}

#[test]
fn binary_files_in_a_folder_are_left_out_with_a_hint() {
    let folder = tempfile::tempdir().unwrap();
    let add = |name, bytes: &[u8]| fs::write(folder.path().join(name), bytes).unwrap();
    let error = || read_path(folder.path(), json!({})).unwrap_err().to_string();
    add("a.png", b"\x89PNG\r\n\x1A\n\0\0\0\rIHDR\0\0\0\x01");
    add("z.pdf", b"%PDF-1.7\n%\xE2\xE3");
    assert!(error().contains("holds no text"));

    add("b.txt", b"a stray\0");
    let reader = Reader::new([folder.path()], Default::default()).unwrap();
    let batch = reader.documents().next().unwrap().unwrap();
    assert_eq!(Vec::from_iter(batch.strings().iter()), ["a stray\0"]);
    assert!(batch.hints()[0].starts_with("2 binary files") && batch.hints()[0].ends_with("a.png"));

    let utf16 = Vec::from_iter("да и нет".encode_utf16().flat_map(u16::to_le_bytes));
    for text_in_another_encoding in [&utf16[..], b"caf\xE9"] {
        add("c.txt", text_in_another_encoding);
        assert!(error().contains("c.txt, line 1") && error().contains("`encoding`"));
    }
}

#[test]
fn compressed_files_are_read_whole_or_refused() {
    let gzip = |text: &str| {
        let mut encoder = flate2::write::GzEncoder::new(Vec::new(), Default::default());
        encoder.write_all(text.as_bytes()).unwrap();
        encoder.finish().unwrap()
    };
    let zstd = |text: &str| zstd::encode_all(text.as_bytes(), 1).unwrap();
    for (name, pack) in [("T.CSV.GZ", &gzip as &dyn Fn(&str) -> Vec<u8>), ("t.csv.zst", &zstd)] {
        let joined = [pack("id,text\n1,a\n"), pack("2,b\n")].concat();
        gives(name, &joined, json!({ "column": ["text"] }), &["a", "b"]);
        fails(name, &joined[..joined.len() - 3], json!({ "column": ["text"] }), &[name, "cut off"]);
    }
}

#[test]
fn encodings_are_named_or_marked() {
    let utf16: Vec<u8> = "\u{FEFF}é\r\n猫".encode_utf16().flat_map(u16::to_le_bytes).collect();
    gives("t", &utf16, json!({}), &["é", "猫"]);
    gives("t", b"a\0b", json!({}), &["a\0b"]);
    fails("t", b"a\0b\0", json!({}), &["line 1", "`encoding`"]);
    for name in ["latin-1", "Latin_1", "cp1252", "ISO-8859-1"] {
        gives("t", b"caf\xE9", json!({ "encoding": name }), &["café"]);
    }
    for (name, bytes) in
        [("cp932", b"\x94\x4C"), ("shift_jis", b"\x94\x4C"), ("euc_jp", b"\xC7\xAD")]
    {
        gives("t", bytes, json!({ "encoding": name }), &["猫"]);
    }
    let late = ["é\n".repeat(100_000).as_bytes(), b"caf\xE9\n"].concat();
    fails("late.txt", late, json!({}), &["late.txt, line 100001", "`encoding`"]);
    fails("t", b"a\n\xC3", json!({}), &["line 2"]);
    fails("t", "", json!({ "encoding": "klingon" }), &["klingon"]);
}

#[test]
fn a_table_reads_the_same_however_it_was_saved() {
    for table in [
        "id,text\n1,\"a, b\"\n2,\n3,c\n",
        "\u{FEFF}ID; Text \r\n1;a, b\r\n2;\r\n3;c",
        "id\ttext\n1\ta, b\n2\t\n3\tc\n",
        "id,text\r1,\"a, b\"\r2,\r3,c",
        "Reviews, 2026\n\nid,text\n1, \"a, b\"\n,\n2,\"\"\n\n3,c\n\n",
        "sep=;\nid;text\n1;a, b\n2;\n3;c\n",
        ",text\n0,\"a, b\"\n1,\n2,c\n",
        "text\n\"a, b\"\n\nc\n",
    ] {
        gives("t.csv", table, json!({ "column": ["text"] }), &["a, b", "", "c"]);
    }
    gives("t.csv", "Report,\nid,text\n1,a\n2,b\n", json!({ "column": ["2"] }), &["a", "b"]);
    gives("t.csv", "text\na\n\nb\n", json!({}), &["a", "", "b"]);
    gives("t.csv", "a|b\nx|y\n", json!({ "column": ["b", "1"], "delimiter": "|" }), &["y x"]);
    gives("t.csv", "\nx\n", json!({ "header": false }), &["", "x"]);
}

#[test]
fn the_first_row_is_never_lost_to_a_guess() {
    let second = || json!({ "column": ["2"] });
    gives("t.tsv", "ham\tsee you at six\nham\tok\n", second(), &["see you at six", "ok"]);
    fails("t.tsv", "ham\tsee you at six\nspam\twin\n", second(), &["line 1", "`no_header`"]);
    fails("t.tsv", "ham\thi\nham\tok\n", second(), &["`no_header`"]);
    fails("t.csv", "1,good\n2,bad\n", second(), &["`no_header`"]);
    gives(
        "t.tsv",
        "q\twhat did you think\na\tok\n",
        json!({ "column": ["2"], "header": true }),
        &["ok"],
    );
}

#[test]
fn quotes_in_a_tsv_are_text_unless_they_are_quoting() {
    let text = || json!({ "column": ["text"] });
    gives("t.tsv", "id\ttext\n1\t\"open\n2\t\"a\" b\n", text(), &["\"open", "\"a\" b"]);
    gives("t.tsv", "id\ttext\n1\t\"two\nlines \"\"x\"\"\"\n", text(), &["two\nlines \"x\""]);
    let either = "id\ttext\n1\t\"a\n2\tb\"\n";
    fails("t.tsv", either, text(), &["line 2", "`quoting`"]);
    gives("t.tsv", either, json!({ "column": ["text"], "quoting": "none" }), &["\"a", "b\""]);
}

#[test]
fn a_broken_table_names_its_line_and_the_remedy() {
    let text = || json!({ "column": ["text"] });
    fails("t.csv", "id,text\n1,a\n", json!({}), &["\"id\", \"text\"", "`column`"]);
    fails("t.csv", "id,body\n1,a\n", text(), &["no `column` \"text\"", "\"id\", \"body\""]);
    fails("t.csv", "text,text\n1,a\n", text(), &["2 columns are called"]);
    fails("t.csv", "id,text\n1,\"a\nb\"\n2,\"open\n3,c\n", text(), &["line 4", "does not close"]);
    fails("t.csv", "id,text\n1,a\n2,b,c\n", text(), &["line 3", "3 fields"]);
    fails("t.csv", "id,text\r1,a\r2,b,c\r", text(), &["line 3", "3 fields"]);
    fails("t.csv", "id,text\n", json!({ "documents": "line" }), &["`format`"]);
}

#[test]
fn json_lines_are_read_by_field() {
    let lines = "{\"id\":1,\"Text\":\"a\\nb\",\"x\":[{}]}\n\n{\"Text\":null}\n{\"id\":2.5}\n";
    gives("t.jsonl", lines, json!({ "column": ["text"] }), &["a\nb", "", ""]);
    gives("t", lines, json!({ "column": ["2", "id"] }), &["a\nb 1", "", "2.5"]);
    fails("t.jsonl", lines, json!({}), &["\"id\", \"Text\", \"x\""]);
    fails("t.jsonl", lines, json!({ "column": ["x"] }), &["line 1", "expected text"]);
    fails("t.jsonl", "{\"a\":\"x\"}\n{\"a\":\"y", json!({}), &["line 2"]);
    fails("t.json", "[{\"a\":\"x\"}]", json!({}), &["one whole object on each line"]);
}

proptest! {
    #![proptest_config(config(200))]

    #[test]
    fn a_written_table_reads_back(
        cells in vec("[ab\",;\t\né ]{0,8}", 0..12),
        delimiter in select(vec![",", ";", "\t"]),
        line_end in select(vec!["\n", "\r\n", "\r"]),
        filler in select(vec![1, 65_500]),
    ) {
        let quote = |cell: &String| match cell.contains(['"', '\n']) || cell.contains(delimiter) {
            true => format!("\"{}\"", cell.replace('"', "\"\"")),
            false => cell.clone(),
        };
        let rows = cells.iter().map(|cell| format!("{}{delimiter}{}{line_end}", "x".repeat(filler), quote(cell)));
        let table = format!("id{delimiter}text{line_end}{}", String::from_iter(rows));
        match read("t.csv", table, json!({ "column": ["text"] })) {
            Ok(texts) => prop_assert_eq!(texts, cells),
            Err(error) => prop_assert!(delimiter == "\t" && error.to_string().contains("may join"), "{error}"),
        }
    }

    #[test]
    fn no_file_makes_the_reader_panic(contents in "[a1\",;\t\r\né {}:]{0,30}", name in select(vec!["t.csv", "t.tsv", "t.jsonl", "t"])) {
        for json in [json!({}), json!({ "column": ["a"] }), json!({ "column": ["2"] }), json!({ "header": false })] {
            if let Err(error) = read(name, &contents, json) {
                prop_assert!(matches!(error, textmill::Error::Content { line: Some(_), .. }), "{error}");
            }
        }
    }
}
