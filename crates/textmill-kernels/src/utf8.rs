//! UTF-32 to UTF-8, for Python's strings. Its own encoder branches on every character, and holds
//! the GIL while it does.

use fearless_simd::{dispatch, prelude::*, u8x64, u32x16};

use crate::Level;

/// Encodes `characters`, which are code points of four bytes each in this machine's order, at the
/// start of `buffer`.
pub fn utf32_to_utf8<'a>(level: Level, characters: &[u8], buffer: &'a mut Vec<u8>) -> &'a [u8] {
    if buffer.len() < characters.len() + 64 {
        buffer.resize(characters.len() + 64, 0);
    }
    let (blocks, rest) = characters.as_chunks();
    let mut last = [[0; 64]];
    last[0][..rest.len()].copy_from_slice(rest);
    let mut len = 0;
    for blocks in [blocks, &last] {
        len += dispatch!(level.simd, simd => encode(simd, blocks, &mut buffer[len..]));
    }
    // Each zero that filled the last block became one byte.
    &buffer[..len - (16 - rest.len() / 4)]
}

#[inline(always)]
fn encode<S: Simd>(simd: S, blocks: &[[u8; 64]], out: &mut [u8]) -> usize {
    let mut len = 0;
    for block in blocks {
        let code: u32x16<S> = u8x64::load_array_ref(simd, block).bitcast();
        // All four groups of six bits, first byte lowest. Shorter forms drop bytes from the front,
        // and mark the gap with 0xFF, which UTF-8 never holds.
        let groups =
            code >> 18 | code >> 4 & 0x3F00 | code << 10 & 0x3F_0000 | code << 24 & 0x3F00_0000;
        let bytes = code.simd_lt(0x1_0000).select(groups | 0x8080_E0FF, groups | 0x8080_80F0);
        let bytes = code.simd_lt(0x800).select(groups | 0x80C0_FFFF, bytes);
        let bytes: u8x64<S> = code.simd_lt(0x80).select(code << 24 | 0xFF_FFFF, bytes).bitcast();
        let used = bytes.simd_ne(0xFF);
        bytes.compress(used).store_slice(&mut out[len..len + 64]);
        len += used.to_bitmask().count_ones() as usize;
    }
    len
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn encodes_every_character_at_every_level_and_length() {
        let all: String = ('\0'..=char::MAX).collect();
        let mixed = (0..40).map(|len| "aя€😀\0".chars().cycle().take(len).collect());
        for text in mixed.chain([all]) {
            let wide: Vec<u8> = text.chars().flat_map(|c| u32::from(c).to_ne_bytes()).collect();
            for level in Level::available() {
                assert!(
                    utf32_to_utf8(level, &wide, &mut Vec::new()) == text.as_bytes(),
                    "{level:?}"
                );
            }
        }
    }
}
