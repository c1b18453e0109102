//! How to read files.

use encoding_rs::Encoding;

use crate::error::require;
use crate::options::{choice, options};
use crate::{Error, Result};

options! {
    /// How files become documents.
    pub struct ReadOptions {
        /// What one document of plain text is. By default a line, but a whole file in a folder or
        /// of HTML.
        [arg(long, value_name = "UNIT")]
        documents: Option<DocumentUnit> = None,

        /// A line that ends each document of plain text, such as %.
        [arg(long, value_name = "LINE", allow_hyphen_values = true)]
        separator: Option<String> = None,

        /// The column that holds the text, by name or by number from 1. Repeat it to join columns.
        [arg(long)]
        column: Vec<String> = Vec::new(),

        /// The character between the fields of a table. By default a comma, semicolon or tab.
        [arg(long, value_name = "CHAR")]
        delimiter: Option<String> = None,

        /// Whether a table's first row names its columns. By default it does, unless it is data.
        [arg(long, num_args = 0, default_missing_value = "true")]
        header: Option<bool> = None,

        /// Whether a table's fields may be in double quotes. By default they may, except in a
        /// tab-separated file whose quotes are plainly part of the text.
        [arg(long)]
        quoting: Option<Quoting> = None,

        /// The kind of file. By default its extension decides.
        [arg(long)]
        format: Option<InputFormat> = None,

        /// The character encoding, such as latin-1 or shift_jis. A byte-order mark overrides it.
        [arg(long, default_value = "utf-8", value_name = "NAME")]
        encoding: String = "utf-8".into(),
    }
}

choice! {
    /// What one document of plain text is.
    pub enum DocumentUnit {
        /// Each line, empty ones too.
        Line,
        /// Lines up to a blank line.
        Paragraph,
        /// The whole file.
        File,
    }
}

choice! {
    /// The kind of an input file.
    pub enum InputFormat {
        /// Plain text.
        Text,
        /// A table, most likely with commas.
        Csv,
        /// A table, most likely with tabs.
        Tsv,
        /// One JSON object a line.
        Jsonl,
        /// Apache Parquet.
        Parquet,
    }
}

choice! {
    /// What double quotes mean in a table.
    pub enum Quoting {
        /// They may enclose a field, and are doubled inside it.
        Double,
        /// They are text.
        None,
    }
}

impl ReadOptions {
    pub(super) fn validate(&self) -> Result<()> {
        require!(
            self.documents.is_none() || self.separator.is_none(),
            "`documents` and `separator` both say where a document ends; give one"
        );
        require!(
            !(self.asks_for_text() && self.asks_for_table()),
            "`documents`, `separator` and `format` text are for plain text, but `column`, \
             `delimiter`, `header` and `quoting` are for tables; give one kind"
        );
        self.delimiter_byte()?;
        self.resolved_encoding().map(drop)
    }

    pub(super) fn asks_for_text(&self) -> bool {
        self.documents.is_some()
            || self.separator.is_some()
            || self.format == Some(InputFormat::Text)
    }

    pub(super) fn asks_for_table(&self) -> bool {
        !self.column.is_empty()
            || self.delimiter.is_some()
            || self.header.is_some()
            || self.quoting.is_some()
    }

    pub(super) fn delimiter_byte(&self) -> Result<Option<u8>> {
        match self.delimiter.as_deref().map(str::as_bytes) {
            None => Ok(None),
            Some(b"\\t" | b"tab") => Ok(Some(b'\t')),
            Some(&[byte]) if !b"\"\r\n".contains(&byte) => Ok(Some(byte)),
            Some(_) => Err(Error::Invalid("`delimiter` takes one ASCII character, or tab".into())),
        }
    }

    /// Takes the names of the web's Encoding Standard, and Python's spellings of them.
    pub(super) fn resolved_encoding(&self) -> Result<&'static Encoding> {
        let name = self.encoding.to_ascii_lowercase().replace('_', "-");
        let name = match name.as_str() {
            "utf-8-sig" => "utf-8",
            "utf-16-le" => "utf-16le",
            "utf-16-be" => "utf-16be",
            "cp874" => "windows-874",
            "cp932" => "shift_jis",
            "cp936" => "gbk",
            "cp949" => "euc-kr",
            "cp950" => "big5",
            "iso2022-jp" => "iso-2022-jp",
            "mac-roman" | "macroman" => "macintosh",
            "mac-cyrillic" => "x-mac-cyrillic",
            name => name,
        };
        let spellings = [name, &self.encoding, &name.replace('-', "")];
        let found =
            spellings.iter().find_map(|name| Encoding::for_label_no_replacement(name.as_bytes()));
        found.ok_or_else(|| {
            Error::Invalid(format!(
                "`encoding` {:?} is not known; try utf-8, utf-16, latin-1, cp1251, shift_jis or gbk",
                self.encoding
            ))
        })
    }
}
