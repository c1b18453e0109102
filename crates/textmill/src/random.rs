//! Seeded random numbers: SplitMix64, written out so that no upgrade can change a result.

const STEP: u64 = 0x9E37_79B9_7F4A_7C15;

/// A stream of random numbers.
#[derive(Clone, Copy)]
pub(crate) struct Random(u64);

impl Random {
    pub fn new(seed: u64) -> Self {
        Self(seed)
    }

    /// An independent stream. Each piece of work takes its own, so threads cannot change the draws.
    pub fn branch(self, name: usize) -> Self {
        Self(self.at(name))
    }

    /// The number at `index` of the stream.
    #[inline]
    pub fn at(self, index: usize) -> u64 {
        let mut bits = self.0.wrapping_add(STEP.wrapping_mul(index as u64).wrapping_add(STEP));
        bits = (bits ^ bits >> 30).wrapping_mul(0xBF58_476D_1CE4_E5B9);
        bits = (bits ^ bits >> 27).wrapping_mul(0x94D0_49BB_1331_11EB);
        bits ^ bits >> 31
    }

    #[inline]
    pub fn next(&mut self) -> u64 {
        let number = self.at(0);
        self.0 = self.0.wrapping_add(STEP);
        number
    }

    /// From -1 to 1.
    pub fn signed(&mut self) -> f32 {
        (self.next() >> 40) as f32 / (1 << 23) as f32 - 1.0
    }

    pub fn shuffle<T>(&mut self, items: &mut [T]) {
        for last in (1..items.len()).rev() {
            items.swap(last, below(self.next(), last + 1));
        }
    }
}

/// A number below `limit`, from the top bits of a random one.
#[inline]
pub(crate) fn below(bits: u64, limit: usize) -> usize {
    ((u128::from(bits) * limit as u128) >> 64) as usize
}
