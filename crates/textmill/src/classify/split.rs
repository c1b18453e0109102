//! Which rows are held out.

use xxhash_rust::xxh3::xxh3_64_with_seed;

use super::sample::Example;
use crate::Ragged;

/// Folds are held out in turn until they have this many rows, which score a model to about 1%.
const ENOUGH: usize = 1000;

/// The folds to hold out, each as sorted places in `examples`.
///
/// Rows with the same terms, as identical texts have, form a group that stays together. Each class
/// deals its groups in a random order to the fold that has the least of it. A class with a single
/// group is never held out, since nothing would be left to learn it from.
pub(super) fn held_out(
    rows: &Ragged,
    examples: &[Example],
    folds: usize,
    seed: u64,
) -> Vec<Vec<usize>> {
    if folds == 0 {
        return Vec::new();
    }
    let hash = |it: &Example| xxh3_64_with_seed(bytemuck::cast_slice(&rows[it.row as usize]), seed);
    let mut keyed =
        Vec::from_iter(examples.iter().zip(0..).map(|(it, at)| (hash(it), it.class, at)));
    keyed.sort_unstable();
    let mut groups = Vec::from_iter(keyed.chunk_by(|a, b| a.0 == b.0));
    groups.sort_by_key(|group| group[0].1);

    let mut parts = vec![Vec::new(); folds];
    for class in groups.chunk_by(|a, b| a[0].1 == b[0].1).filter(|class| class.len() > 1) {
        let mut shares = vec![0; folds];
        for group in class {
            let fold = (0..folds).min_by_key(|&it| (shares[it], parts[it].len())).unwrap_or(0);
            shares[fold] += group.len();
            parts[fold].extend(group.iter().map(|&(_, _, at)| at));
        }
    }
    let mut taken = 0;
    parts.retain(|part| {
        let is_needed = taken < ENOUGH && !part.is_empty();
        taken += part.len();
        is_needed
    });
    parts.iter_mut().for_each(|part| part.sort_unstable());
    parts
}

#[cfg(test)]
mod tests {
    use proptest::collection::vec;
    use proptest::prelude::*;
    use proptest::test_runner::RngSeed;

    use super::*;

    fn split(labelled: &[(u32, u32)], seed: u64) -> Vec<Vec<usize>> {
        let rows: Ragged = labelled.iter().map(|&(text, _)| [text]).collect();
        let examples = labelled.iter().zip(0..).map(|(&(_, class), row)| Example { row, class });
        held_out(&rows, &Vec::from_iter(examples), 5, seed)
    }

    #[test]
    fn folds_are_stratified_and_seeded_and_spare_a_class_of_one() {
        let class = |text: u32| [100, 9000, 9001].partition_point(|&end| end <= text) as u32;
        let labelled = Vec::from_iter((0..9001).map(|text| (text, class(text))));
        let folds = split(&labelled, 1);
        let count = |class| folds[0].iter().filter(|&&at| labelled[at].1 == class).count();
        assert_eq!((folds.len(), [0, 1, 2].map(count)), (1, [20, 1780, 0]));
        assert!(folds == split(&labelled, 1) && folds != split(&labelled, 2));
        assert_eq!(split(&labelled[..200], 1).concat().len(), 200);
    }

    proptest! {
        #![proptest_config(ProptestConfig { rng_seed: RngSeed::Fixed(1), cases: 64, ..Default::default() })]

        #[test]
        fn identical_rows_stay_on_one_side(labelled in vec((0..30u32, 0..4u32), 1..80), seed: u64) {
            for fold in split(&labelled, seed) {
                prop_assert!(fold.len() < labelled.len());
                for (at, (text, _)) in labelled.iter().enumerate() {
                    prop_assert_eq!(fold.contains(&at), fold.iter().any(|&it| labelled[it].0 == *text));
                }
            }
        }
    }
}
