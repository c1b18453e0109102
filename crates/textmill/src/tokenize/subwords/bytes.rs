//! Byte-level BPE.

use textmill_kernels::Merges;
use tokenizers::models::bpe::BPE;

/// Each byte with the character that GPT-2 writes for it, in the order of their ids. One that does
/// not print takes the next character from U+0100 on.
pub(crate) fn byte_spellings() -> impl Iterator<Item = (u8, char)> {
    let prints = |byte: &u8| matches!(byte, b'!'..=b'~' | 0xA1..=0xAC | 0xAE..);
    let plain = (0..=255).filter(prints).map(|byte| (byte, char::from(byte)));
    plain.chain((0..=255).filter(move |byte| !prints(byte)).zip('\u{100}'..))
}

/// The merges for our own kernel, which takes a new word in under half the crate's time. `None`
/// unless the model does nothing but merge bytes.
pub(super) fn merges_of(model: &BPE) -> Option<Merges> {
    let config = model.is_byte_level().then(|| model.to_config().ok())??;
    let has_affix = config.continuing_subword_prefix.or(config.end_of_word_suffix).is_some();
    if has_affix || config.ignore_merges {
        return None;
    }
    let id = |piece: &str| config.vocab.get(piece).copied();
    let mut byte_ids = [0; 256];
    for (byte, spelling) in byte_spellings() {
        byte_ids[usize::from(byte)] = id(spelling.encode_utf8(&mut [0; 4]))?;
    }
    let mut joined = String::new();
    let ids = |(left, right): &(String, String)| {
        left.clone_into(&mut joined);
        joined.push_str(right);
        Some([id(left)?, id(right)?, id(&joined)?])
    };
    Merges::new(byte_ids, &config.merges.iter().map(ids).collect::<Option<Vec<_>>>()?)
}
