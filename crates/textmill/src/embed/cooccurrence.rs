//! Counts how often words stand near each other, without a hash table or a sort.
//!
//! An index lists the positions of each word. Walking one word's positions adds its neighbours into
//! a dense row, which fits the cache. The counts are symmetric, so only half of them are kept.

use textmill_kernels::{Cooccurrence, prefetch};

use super::Job;
use super::partition::{part, row};
use crate::error::require;
use crate::{Ragged, Result};

/// Stands between documents, and sorts after every word.
const GAP: u32 = u32::MAX;

/// The counts of one part's words, each list shuffled.
pub(super) struct Counted {
    /// With commoner words, by their part.
    pub with_commoner: Vec<Vec<Cooccurrence>>,
    pub with_themselves: Vec<Cooccurrence>,
}

struct Index {
    /// The corpus, with a [`GAP`] before and after each document.
    words: Vec<u32>,
    /// The positions of each word.
    positions: Ragged,
}

/// A neighbour at distance d counts 1 / d.
pub(super) fn count(job: &Job, rows: Ragged) -> Result<Vec<Counted>> {
    let index = Index::new(job, rows)?;
    job.run.collect("counting", 0..job.partition.len(), |part| index.count_part(job, part))
}

impl Index {
    /// Common words are thinned out once, if the job asks for it.
    fn new(job: &Job, rows: Ragged) -> Result<Self> {
        let (mut words, mut offsets) =
            (Vec::with_capacity(rows.values.len() + rows.len() + 1), vec![0; job.counts.len() + 1]);
        let mut random = job.random.branch(2);
        words.push(GAP);
        for row in rows.iter().filter(|row| row.len() > 1) {
            let stays = |&&word: &&u32| {
                f64::from(random.next() as u32) < job.keep_chances[word as usize] * 2f64.powi(32)
            };
            words
                .extend(row.iter().filter(stays).inspect(|&&word| offsets[word as usize + 1] += 1));
            words.push(GAP);
            job.run.check_now_and_then(words.len(), row.len() + 1)?;
        }
        drop(rows);
        require!(
            u32::try_from(words.len()).is_ok(),
            "GloVe takes up to 4 billion tokens; set `sample`, or use word2vec"
        );

        (1..offsets.len()).for_each(|word| offsets[word] += offsets[word - 1]);
        let (mut values, mut next) = (vec![0; offsets[job.counts.len()]], offsets.clone());
        for (position, &word) in words.iter().enumerate() {
            job.run.check_now_and_then(position, 1)?;
            if word != GAP {
                values[next[word as usize]] = position as u32;
                next[word as usize] += 1;
            }
        }
        Ok(Self { words, positions: Ragged { values, offsets } })
    }

    fn count_part(&self, job: &Job, number: usize) -> Result<Counted> {
        let (partition, window) = (&job.partition, job.plan.window);
        let mut counted = Counted {
            with_commoner: vec![Vec::new(); partition.len()],
            with_themselves: Vec::new(),
        };
        let weights: Vec<f64> = (1..=window).map(|distance| 1.0 / distance as f64).collect();
        let (mut sums, mut seen) = (vec![0.0; job.counts.len() + 1], vec![0; job.counts.len() + 2]);
        for (own_row, &word) in (0..).zip(&partition.words[number]) {
            let (positions, mut found) = (&self.positions[word as usize], 0);
            for (at, &position) in positions.iter().enumerate() {
                job.run.check_now_and_then(at, 1)?;
                if let Some(&later) = positions.get(at + 8) {
                    [0, window, 2 * window].iter().for_each(|at| {
                        prefetch(&self.words, (later as usize + at).wrapping_sub(window))
                    });
                }
                let mut add = |(&other, weight): (&u32, &f64)| {
                    // Rarer words, whose own rows hold these counts, all go to one spare cell.
                    let other = other.min(word + 1);
                    seen[found] = other;
                    found += usize::from(sums[other as usize] == 0.0);
                    sums[other as usize] += weight;
                };
                let (before, after) = self.words.split_at(position as usize);
                before
                    .iter()
                    .rev()
                    .take_while(|&&other| other != GAP)
                    .zip(&weights)
                    .for_each(&mut add);
                after[1..]
                    .iter()
                    .take_while(|&&other| other != GAP)
                    .zip(&weights)
                    .for_each(&mut add);
            }
            for &other in &seen[..found] {
                let count = std::mem::take(&mut sums[other as usize]) as f32;
                let Some(&code) = partition.codes[..=word as usize].get(other as usize) else {
                    continue;
                };
                let list = if other == word {
                    &mut counted.with_themselves
                } else {
                    &mut counted.with_commoner[part(code)]
                };
                list.push(Cooccurrence { rows: [own_row, row(code)], count });
            }
        }
        let mut random = job.random.branch(3).branch(number);
        for list in counted.with_commoner.iter_mut().chain([&mut counted.with_themselves]) {
            list.shrink_to_fit();
            random.shuffle(list);
        }
        Ok(counted)
    }
}

#[cfg(test)]
mod tests {
    use super::super::partition::Partition;
    use super::*;
    use crate::random::Random;
    use crate::{EmbedOptions, Method, Run};

    fn counted(rows: &[&[u32]], words: usize, window: usize) -> Vec<(u32, u32, f32)> {
        let mut options =
            EmbedOptions { method: Method::Glove, window: Some(window), ..Default::default() };
        let (counts, keep_chances, run) = (vec![1; words], vec![1.0; words], Run::new());
        let partition = Partition::new(&counts, &keep_chances, &mut options).unwrap();
        let job = Job {
            plan: options.resolve(0),
            counts: &counts,
            keep_chances,
            partition,
            random: Random::new(1),
            run: &run,
        };
        let mut all = Vec::new();
        for (own, counted) in count(&job, rows.iter().collect()).unwrap().into_iter().enumerate() {
            for (other, list) in counted
                .with_commoner
                .into_iter()
                .enumerate()
                .chain([(own, counted.with_themselves)])
            {
                let word = |part: usize, row: u32| job.partition.words[part][row as usize];
                all.extend(
                    list.iter()
                        .map(|it| (word(own, it.rows[0]), word(other, it.rows[1]), it.count)),
                );
            }
        }
        all.sort_by_key(|&(word, other, _)| (word, other));
        all
    }

    #[test]
    fn windows_stop_at_document_ends() {
        assert_eq!(counted(&[&[0, 1], &[2, 3]], 4, 15), [(1, 0, 1.0), (3, 2, 1.0)]);
    }

    #[test]
    fn neighbours_count_by_their_distance() {
        let expected = [(0, 0, 1.0), (7, 0, 2.0), (19, 0, 1.0), (19, 7, 0.5)];
        assert_eq!(counted(&[&[0, 7, 0, 19]], 20, 2), expected);
    }
}
