//! The report as a page that needs nothing else.
//!
//! Users' text enters it in one place, as JSON, and the scripts put it only into text nodes.

use std::path::Path;

use super::Report;
use crate::files::format_of;
use crate::{Output, Result};

const BEFORE_FIGURES: &str = concat!(
    include_str!("head.html"),
    "<style>\n",
    include_str!("uplot/uPlot.min.css"),
    include_str!("style.css"),
    "</style>\n<main></main>\n",
    "<noscript>This report is drawn by its own scripts; allow them to see it.</noscript>\n",
    "<script id=\"figures\" type=\"application/json\">",
);

const AFTER_FIGURES: &str = concat!(
    "</script>\n<script>\n/* uPlot\n\n",
    include_str!("uplot/LICENSE"),
    "*/\n",
    include_str!("uplot/uPlot.iife.min.js"),
    "</script>\n<script>\n\"use strict\";\n",
    include_str!("parts.js"),
    include_str!("corpus.js"),
    include_str!("vectors.js"),
    include_str!("classifier.js"),
    include_str!("main.js"),
    "</script>\n</html>\n",
);

/// How a [`Report`] is written.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum ReportFormat {
    /// The page.
    Html,
    /// Its figures.
    Json,
}

impl ReportFormat {
    /// The format that the extension names.
    ///
    /// # Errors
    /// If it names none.
    pub fn for_path(path: &Path) -> Result<Self> {
        format_of(path, &[("html", Self::Html), ("htm", Self::Html), ("json", Self::Json)])
    }
}

impl Report {
    /// The page. It makes no request.
    pub fn html(&self) -> String {
        // Only a `<` can end a script, or start a comment that hides its end.
        [BEFORE_FIGURES, &self.json().replace('<', "\\u003c"), AFTER_FIGURES].concat()
    }

    /// The figures on the page.
    pub fn json(&self) -> String {
        serde_json::to_string(self).expect("the figures have no maps")
    }

    /// Writes the page or its figures.
    ///
    /// # Errors
    /// If writing fails.
    pub fn write(&self, format: ReportFormat, output: &mut Output) -> Result<()> {
        let text = match format {
            ReportFormat::Html => self.html(),
            ReportFormat::Json => self.json() + "\n",
        };
        output.write(text.as_bytes())
    }
}
