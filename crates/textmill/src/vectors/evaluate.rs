//! Scores on analogies and on word pairs that people rated, computed as gensim does.

use std::collections::HashMap;
use std::path::Path;

use serde::Serialize;

use super::query::Target;
use super::{Objective, Vectors, cosine, unit};
use crate::corpus::Lines;
use crate::error::excerpt;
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
        // Of the keys that differ only in case, the commonest stands for all.
        let keys = (0..).zip(self.vocab.tokens().iter().take(restrict_vocab));
        let standing: Vec<u32> =
            keys.map(|(row, key)| *firsts.entry(key.to_uppercase()).or_insert(row)).collect();
        let find = |word: &str| {
            firsts
                .get(&word.to_uppercase())
                .or_else(|| standing.get(self.find(word)? as usize))
                .copied()
        };
        let Exam { mut sections, analogies, ratings, total_ratings } = Exam::read(path, find)?;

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
    fn read(path: &Path, find: impl Fn(&str) -> Option<u32>) -> Result<Self> {
        let (mut lines, mut exam, mut has_skipped_header) =
            (Lines::open(path)?, Self::default(), false);
        while let Some(line) = lines.next_line()? {
            let line = line.trim();
            let delimiter =
                ['\t', ';', ','].into_iter().find(|&it| line.contains(it)).unwrap_or(' ');
            let fields: Vec<_> = line
                .split(delimiter)
                .map(|it| it.trim().trim_matches('"'))
                .filter(|it| !it.is_empty())
                .collect();
            let rating =
                |text: &str| text.replace(',', ".").parse().ok().filter(|it: &f64| it.is_finite());
            let (may_rate, may_ask) = (exam.sections.is_empty(), exam.total_ratings == 0);
            match fields[..] {
                _ if fields.is_empty() || line.starts_with('#') => {}
                _ if may_ask && line.starts_with(':') => exam
                    .sections
                    .push(Section { name: line[1..].trim().into(), ..Default::default() }),
                [a, b, value] if may_rate && rating(value).is_some() => {
                    exam.total_ratings += 1;
                    exam.ratings
                        .extend(find(a).zip(find(b)).map(<[_; 2]>::from).zip(rating(value)));
                }
                [a, b, c, d] if may_ask => {
                    if exam.sections.is_empty() {
                        exam.sections.push(Section::default());
                    }
                    let section = exam.sections.len() - 1;
                    exam.sections[section].total += 1;
                    if let [Some(a), Some(b), Some(c), Some(d)] = [a, b, c, d].map(&find) {
                        exam.analogies.push((section, [a, b, c, d]));
                    }
                }
                [_, _, _]
                    if may_rate && may_ask && !std::mem::replace(&mut has_skipped_header, true) => {
                }
                _ => {
                    let message = format!(
                        "{} does not fit; a file holds analogies of four words, or else pairs of words with a rating",
                        excerpt(line)
                    );
                    return Err(lines.fault(message));
                }
            }
        }
        Ok(exam)
    }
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
