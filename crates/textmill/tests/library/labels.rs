//! Labels in files as people save them.

use std::fs;

use proptest::collection::vec;
use proptest::prelude::*;
use serde_json::{Value, json};
use textmill::{Label, Reader, Result};

use crate::generated::config;
use crate::options;

/// Each document with its label.
fn read(name: &str, contents: &str, label: Option<&str>, json: Value) -> Result<Value> {
    let folder = tempfile::tempdir().unwrap();
    fs::write(folder.path().join(name), contents).unwrap();
    let reader = Reader::new([folder.path().join(name)], options(json))?;
    let (texts, labels) = reader.examples(label.map(String::from)).read_all(|documents| {
        let mut texts = Vec::new();
        for batch in documents {
            texts.extend(batch?.strings().iter().map(|text| text.trim().to_owned()));
        }
        Ok(texts)
    })?;
    let labels = labels.ids.iter().map(|id| id.map(|id| &labels.classes[id as usize]));
    Ok(json!(Vec::from_iter(texts.iter().zip(labels))))
}

fn column(cells: &str) -> Value {
    let rows: String = cells.split('|').map(|cell| format!("x,{cell}\n")).collect();
    let read = read("t.csv", &format!("text,label\n{rows}"), None, json!({})).unwrap();
    read.as_array().unwrap().iter().map(|row| row[1].clone()).collect()
}

#[test]
fn cells_get_the_type_that_all_share() {
    assert_eq!(column("1| -2 ||NA"), json!([1, -2, null, null]));
    assert_eq!(column("1|1.0|2.5"), json!([1.0, 1.0, 2.5]));
    assert_eq!(column("true|false"), json!([true, false]));
    assert_eq!(column("007|7|7.0"), json!(["007", "7", "7.0"]));
    assert_eq!(column("EU|NA|None"), json!(["EU", "NA", "None"]));
}

#[test]
fn json_keeps_its_types() {
    let labels = |a: &str, b: &str| {
        let lines =
            format!("{{\"t\":\"a\",\"y\":{a}}}\n{{\"y\":{b},\"t\":\"b\"}}\n{{\"t\":\"c\"}}");
        read("t.jsonl", &lines, Some("y"), json!({}))
    };
    assert_eq!(labels("\"1\"", "[\"2\"]").unwrap(), json!([["a", "1"], ["b", "2"], ["c", null]]));
    assert_eq!(labels("1", "null").unwrap(), json!([["a", 1], ["b", null], ["c", null]]));
    assert!(
        labels("1", "[1, 2]").unwrap_err().to_string().contains("line 2: this label is a list")
    );
}

#[test]
fn the_column_is_found_under_a_title_or_without_a_header() {
    let wanted = json!([["a fine old film", 5], ["dull", 5]]);
    let titled = "Export\r\n\r\nid;Text;Stars\r\n1;a fine old film;5\r\n;;\r\n2;dull;5\r\n";
    assert_eq!(
        read("t.csv", titled, Some("stars"), json!({ "column": ["text"] })).unwrap(),
        wanted
    );
    assert_eq!(read("t", "5\ta fine old film\n5\tdull", Some("1"), json!({})).unwrap(), wanted);

    for (label, message) in [
        (None, "say which holds the labels with `label`"),
        (Some("mood"), "there is no `label` \"mood\""),
        (Some("2"), "must name different columns"),
    ] {
        let error = read("t.csv", titled, label, json!({ "column": ["text"] })).unwrap_err();
        assert!(error.to_string().contains(message), "{error}");
    }
}

#[test]
fn marks_leave_the_text() {
    let lines = "__label__a red\nold\t__label__b\nx__label__c\n__label__ y";
    let wanted = json!([["red", "a"], ["old", "b"], ["x__label__c", null], ["y", null]]);
    assert_eq!(read("t.txt", lines, None, json!({})).unwrap(), wanted);
    let error = read("t.txt", "x\n__label__a __label__b x", None, json!({})).unwrap_err();
    assert!(error.to_string().contains("line 2: this document has the labels \"a\" and \"b\""));
}

proptest! {
    #![proptest_config(config(256))]

    #[test]
    fn a_label_is_written_as_it_was_read(parts in vec("[01.e+-]|true|inf|NaN|x", 1..6)) {
        let cell = parts.concat();
        let label = Label::parse(&cell).unwrap();
        prop_assert_eq!(label.to_string(), cell);
        prop_assert_eq!(serde_json::from_str::<Label>(&json!(label).to_string()).unwrap(), label);
    }
}
