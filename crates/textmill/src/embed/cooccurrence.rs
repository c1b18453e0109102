//! GloVe's blocks: how often words stand near each other, by the parts of the two words.
//!
//! The counts are symmetric, so only half of them are kept.

use bytemuck::{Pod, Zeroable};
use textmill_kernels::{Cooccurrence, release_free_memory};

use super::Job;
use super::neighbours::{ONE, Row, Segment, for_each_segment};
use super::partition::{part, row};
use crate::Result;
use crate::encode::IdStore;
use crate::files::spill::{Shelf, Shelved};

/// The sums that are written or read at once.
const CHUNK: usize = 4096;

/// The counts of one part's words, each list shuffled.
pub(super) struct Counted {
    /// With commoner words, by their part.
    pub with_commoner: Vec<Shelved<Cooccurrence>>,
    pub with_themselves: Shelved<Cooccurrence>,
    /// A few counts from each list.
    pub sample: Vec<f32>,
}

/// What one segment adds to the sum of two words.
#[derive(Clone, Copy, Pod, Zeroable)]
#[repr(C)]
struct Partial {
    word: u32,
    other: u32,
    sum: u64,
}

/// A neighbour at distance d counts 1 / d.
pub(super) fn count(job: &Job, ids: IdStore, shelf: &Shelf) -> Result<Vec<Counted>> {
    let (parts, disk) = (0..job.partition.len(), Shelf::default());
    let (mut counted, mut segments) = (Vec::new(), Vec::new());
    // A word takes 4 bytes, and so does its position.
    for_each_segment(job, &ids, job.room / 3 / 8, |segment, is_whole| {
        if is_whole {
            let count =
                |part| count_part(job, part, shelf, |word, row| segment.sum(job, word, row));
            counted = job.run.collect("counting", parts.clone(), count)?;
        } else {
            let spill = |part| spill_part(job, part, segment, &disk);
            segments.push(job.run.collect("counting", parts.clone(), spill)?);
        }
        Ok(())
    })?;
    drop(ids);
    release_free_memory();
    if segments.is_empty() {
        return Ok(counted);
    }
    job.run.collect("merging", parts, |part| {
        // For each segment its chunks to come, and what is left of the last, in reverse.
        let mut readers = Vec::from_iter(segments.iter().map(|it| (it[part].iter(), Vec::new())));
        count_part(job, part, shelf, |word, row| {
            for (chunks, ahead) in &mut readers {
                loop {
                    if ahead.is_empty() {
                        *ahead = chunks.next().map_or(Ok(Vec::new()), |chunk| disk.copy(chunk))?;
                        ahead.reverse();
                    }
                    let Some(next) = ahead.pop_if(|next: &mut Partial| next.word == word) else {
                        break;
                    };
                    row.add(next.other, next.sum);
                }
            }
            Ok(())
        })
    })
}

fn spill_part(
    job: &Job,
    part: usize,
    segment: &Segment,
    disk: &Shelf,
) -> Result<Vec<Shelved<Partial>>> {
    let (mut row, mut chunks, mut open) = (Row::new(job), Vec::new(), Vec::new());
    for &word in &job.partition.words[part] {
        segment.sum(job, word, &mut row)?;
        for (other, sum) in row.drain(word) {
            if open.len() == CHUNK {
                chunks.push(disk.put_on_disk(&open)?);
                open.clear();
            }
            open.push(Partial { word, other, sum });
        }
    }
    chunks.push(disk.put(open)?);
    Ok(chunks)
}

/// `fill` adds a word's neighbours to its row.
fn count_part(
    job: &Job,
    number: usize,
    shelf: &Shelf,
    mut fill: impl FnMut(u32, &mut Row) -> Result<()>,
) -> Result<Counted> {
    let (partition, mut sums, mut bytes) = (&job.partition, Row::new(job), 0);
    let mut lists = vec![Vec::new(); partition.len() + 1];
    for (own_row, &word) in (0..).zip(&partition.words[number]) {
        fill(word, &mut sums)?;
        for (other, sum) in sums.drain(word) {
            let (code, count) = (partition.codes[other as usize], sum as f32 / ONE as f32);
            let list = if other == word { partition.len() } else { part(code) };
            lists[list].push(Cooccurrence { rows: [own_row, row(code)], count });
            bytes += size_of::<Cooccurrence>();
        }
        job.run.check_now_and_then(own_row as usize, 1 << 10)?;
    }
    let held = job.run.room() - job.room;
    job.run.require_room(
        held + bytes * job.run.threads(),
        "counting",
        "raise `parts` or lower `threads`",
    )?;

    let (mut random, mut sample) = (job.random.branch(3).branch(number), Vec::new());
    let shelve = |mut list: Vec<Cooccurrence>| {
        random.shuffle(&mut list);
        sample.extend(list.iter().take(16).map(|record| record.count));
        shelf.put(list)
    };
    let mut with_commoner = lists.into_iter().map(shelve).collect::<Result<Vec<_>>>()?;
    let with_themselves = with_commoner.pop().expect("it is the last list");
    Ok(Counted { with_commoner, with_themselves, sample })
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
            room: run.room(),
            run: &run,
        };
        let (mut ids, shelf) = (IdStore::new(0), Shelf::default());
        ids.push(&crate::encode::marked(rows.iter().copied())).unwrap();
        let mut all = Vec::new();
        for (own, counted) in count(&job, ids, &shelf).unwrap().into_iter().enumerate() {
            for (other, list) in counted
                .with_commoner
                .into_iter()
                .enumerate()
                .chain([(own, counted.with_themselves)])
            {
                let word = |part: usize, row: u32| job.partition.words[part][row as usize];
                all.extend(
                    shelf
                        .take(list)
                        .unwrap()
                        .iter()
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
