//! Scores on analogies and on word pairs that people rated, computed as gensim does.

use std::collections::HashMap;
use std::path::Path;

use serde::Serialize;

use super::query::Target;
use super::{Objective, Vectors, cosine, unit};
use crate::corpus::Lines;
use crate::error::excerpt;
use crate::files::text::composed;
use crate::{Error, Result, Run};

/// How vectors did on one file. Lines with a word that has no vector are left out of the score.
#[derive(Clone, Debug, PartialEq, Serialize)]
pub struct Evaluation {
    /// `accuracy` for analogies, and `spearman` for word pairs.
    pub measure: &'static str,
    /// The share of right answers, or the rank correlation with the ratings.
    pub score: f64,
    /// For word pairs, Pearson's correlation.
    pub pearson: Option<f64>,
    /// The questions or pairs that were scored.
    pub covered: usize,
    /// All that the file holds.
    pub total: usize,
    /// `covered` over `total`.
    pub coverage: f64,
    /// For analogies, each kind of question.
    pub sections: Vec<Section>,
}

/// One kind of analogy.
#[derive(Clone, Debug, Default, PartialEq, Serialize)]
pub struct Section {
    /// Its heading in the file.
    pub name: String,
    /// The questions that were answered rightly.
    pub correct: usize,
    /// The questions that were asked.
    pub covered: usize,
    /// All its questions.
    pub total: usize,
}

/// What a file asks, with the rows of the words where all have one.
#[derive(Default)]
struct Exam {
    sections: Vec<Section>,
    /// Each question's section and its four words.
    analogies: Vec<(usize, [u32; 4])>,
    ratings: Vec<([u32; 2], f64)>,
    total_ratings: usize,
}

impl Vectors {
    /// Scores the vectors on a file of analogies (`a b c d` lines under `: section` headings) or of
    /// word pairs (`a b rating` lines). Case is ignored, and only the first `restrict_vocab` words count.
    ///
    /// # Errors
    /// If the file cannot be read, is of neither kind, or none of it is covered.
    pub fn evaluate(
        &self,
        path: impl AsRef<Path>,
        method: Objective,
        restrict_vocab: usize,
        run: &Run,
    ) -> Result<Evaluation> {
        let (path, mut firsts) = (path.as_ref(), HashMap::new());
        let loose = |word: &str| composed(word).to_uppercase();
        // Of the keys that differ only in case, the commonest stands for all.
        let keys = (0..).zip(self.vocab.tokens().iter().take(restrict_vocab));
        let standing: Vec<u32> =
            keys.map(|(row, key)| *firsts.entry(loose(key)).or_insert(row)).collect();
        let find = |word: &str| {
            firsts.get(&loose(word)).or_else(|| standing.get(self.find(word)? as usize)).copied()
        };
        let Exam { mut sections, analogies, ratings, total_ratings } = Exam::read(path, find, run)?;

        let total = total_ratings + sections.iter().map(|section| section.total).sum::<usize>();
        let covered = analogies.len() + ratings.len();
        if covered < if total_ratings > 0 { 2 } else { 1 } {
            return Err(Error::in_file(
                path,
                format!(
                    "only {covered} of its {total} lines have vectors for all their words, which is too few to score"
                ),
            ));
        }
        let coverage = covered as f64 / total as f64;
        if total_ratings > 0 {
            let cosines = ratings.iter().map(|&([a, b], rating)| {
                (f64::from(cosine(&unit(self.row(a)), self.row(b))), rating)
            });
            let (cosines, ratings): (Vec<_>, Vec<_>) = cosines.unzip();
            let (score, pearson) = (
                correlation(&ranks(&cosines), &ranks(&ratings)),
                Some(correlation(&cosines, &ratings)),
            );
            return Ok(Evaluation {
                measure: "spearman",
                score,
                pearson,
                covered,
                total,
                coverage,
                sections: Vec::new(),
            });
        }

        let target = |&(_, [a, b, c, _]): &(usize, [u32; 4])| {
            Target::new([b, c, a].map(|row| unit(self.row(row))).into(), 2, method, vec![a, b, c])
        };
        let answers = self.search(
            &Vec::from_iter(analogies.iter().map(target)),
            5,
            Some(restrict_vocab),
            run,
        )?;
        for ((section, words), hits) in analogies.into_iter().zip(answers) {
            let answer = hits
                .iter()
                .map(|&(row, _)| standing[row as usize])
                .find(|row| !words[..3].contains(row));
            sections[section].covered += 1;
            sections[section].correct += usize::from(answer == Some(words[3]));
        }
        let score =
            sections.iter().map(|section| section.correct).sum::<usize>() as f64 / covered as f64;
        Ok(Evaluation {
            measure: "accuracy",
            score,
            pearson: None,
            covered,
            total,
            coverage,
            sections,
        })
    }
}

impl Exam {
    fn read(path: &Path, find: impl Fn(&str) -> Option<u32>, run: &Run) -> Result<Self> {
        let (mut lines, mut exam) = (Lines::open(path)?, Self::default());
        lines.look_ahead(usize::MAX)?;
        let rows = (1..).zip(lines.ahead().0.lines().map(str::trim));
        let rows = rows.map(|(number, line)| (number, line, fields(line)));
        let rows = Vec::from_iter(rows.filter(|row| !row.2.is_empty() && !row.1.starts_with('#')));
        let is_pair = |fields: &[&str]| matches!(fields, [_, _, value] if rating(value).is_some());
        let has_pairs = 2 * rows.iter().filter(|row| is_pair(&row.2)).count()
            > rows.iter().filter(|row| is_question(&row.2)).count();
        let first = rows.iter().position(|(_, line, fields)| match has_pairs {
            // A pair whose rating is damaged is no header.
            true => {
                is_pair(fields)
                    || matches!(fields[..], [_, _, it] if it.starts_with(char::is_numeric))
            }
            false => line.starts_with(':') || is_question(fields),
        });
        // With no line of data, the last one is shown as an example of what is wrong.
        let first = first.unwrap_or(rows.len().saturating_sub(1));
        if first > usize::from(has_pairs) {
            let (path, line) = (path.display(), rows[first].0);
            let hint =
                format!("{path}: the text above line {line} was taken for a title and left out");
            run.note(|summary| summary.hint(hint));
        }

        for (number, line, fields) in &rows[first..] {
            match fields[..] {
                [a, b, value] if has_pairs && is_pair(fields) => {
                    exam.total_ratings += 1;
                    exam.ratings
                        .extend(find(a).zip(find(b)).map(<[_; 2]>::from).zip(rating(value)));
                }
                _ if !has_pairs && line.starts_with(':') => exam
                    .sections
                    .push(Section { name: line[1..].trim().into(), ..Default::default() }),
                [a, b, c, d] if !has_pairs && !is_rated(fields) => {
                    if exam.sections.is_empty() {
                        exam.sections.push(Section::default());
                    }
                    let section = exam.sections.len() - 1;
                    exam.sections[section].total += 1;
                    if let [Some(a), Some(b), Some(c), Some(d)] = [a, b, c, d].map(&find) {
                        exam.analogies.push((section, [a, b, c, d]));
                    }
                }
                _ => {
                    let message = format!(
                        "{} does not fit; each line holds an analogy of four words, or else just two words and then their rating",
                        excerpt(line)
                    );
                    return Err(Error::at_line(path, *number, message));
                }
            }
        }
        Ok(exam)
    }
}

fn fields(line: &str) -> Vec<&str> {
    let delimiter = ['\t', ';', ',', ' '].into_iter().find(|&it| line.contains(it));
    let fields = line.split(delimiter.unwrap_or('\u{A0}')).map(|it| it.trim().trim_matches('"'));
    fields.filter(|it| !it.is_empty()).collect()
}

fn rating(text: &str) -> Option<f64> {
    text.replace(',', ".").parse().ok().filter(|it: &f64| it.is_finite())
}

/// Whether a field is a fraction, which no analogy holds.
fn is_rated(fields: &[&str]) -> bool {
    fields.iter().any(|field| field.contains(['.', ',']) && rating(field).is_some())
}

fn is_question(fields: &[&str]) -> bool {
    fields.len() == 4 && !is_rated(fields)
}

/// Ties share the mean of their ranks.
fn ranks(values: &[f64]) -> Vec<f64> {
    let mut sorted = values.to_vec();
    sorted.sort_by(f64::total_cmp);
    let rank = |value: &f64| {
        (sorted.partition_point(|it| it < value) + sorted.partition_point(|it| it <= value)) as f64
            / 2.0
    };
    values.iter().map(rank).collect()
}

/// 0 where either side does not vary.
fn correlation(a: &[f64], b: &[f64]) -> f64 {
    let [a, b] = [a, b].map(|values| {
        let mean = values.iter().sum::<f64>() / values.len() as f64;
        Vec::from_iter(values.iter().map(|value| value - mean))
    });
    let dot = |a: &[f64], b: &[f64]| a.iter().zip(b).map(|(a, b)| a * b).sum::<f64>();
    dot(&a, &b) / (dot(&a, &a) * dot(&b, &b)).sqrt().max(f64::MIN_POSITIVE)
}
