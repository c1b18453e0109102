//! Which instruction set the kernels use.

use std::sync::LazyLock;

use fearless_simd::Simd;

/// An instruction set that this processor has.
#[derive(Clone, Copy, Debug)]
pub struct Level {
    name: &'static str,
    pub(crate) simd: fearless_simd::Level,
}

impl Level {
    /// The level that `TEXTMILL_SIMD` names, if the processor has it, or else the widest.
    pub fn current() -> Self {
        static CURRENT: LazyLock<Level> = LazyLock::new(|| {
            let wanted = std::env::var("TEXTMILL_SIMD").unwrap_or_default();
            let levels = Level::available();
            *levels.iter().find(|level| level.name == wanted).unwrap_or(&levels[0])
        });
        *CURRENT
    }

    /// What `TEXTMILL_SIMD` calls this level.
    pub fn name(self) -> &'static str {
        self.name
    }

    /// Every level that this processor can run, widest first.
    pub fn available() -> Vec<Self> {
        let best = fearless_simd::Level::new();
        let levels = [
            #[cfg(target_arch = "x86_64")]
            ("avx512", best.as_avx512().map(Simd::level)),
            #[cfg(target_arch = "x86_64")]
            ("avx2", best.as_avx2().map(Simd::level)),
            #[cfg(target_arch = "x86_64")]
            ("sse4.2", best.as_sse4_2().map(Simd::level)),
            #[cfg(target_arch = "aarch64")]
            ("neon", best.as_neon().map(Simd::level)),
            ("baseline", Some(fearless_simd::Level::baseline())),
        ];
        levels.into_iter().filter_map(|(name, simd)| Some(Self { name, simd: simd? })).collect()
    }
}
