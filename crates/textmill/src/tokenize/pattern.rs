//! Tokens that match a regular expression.

use regex::Regex;
use regex_syntax::hir::{Class, Hir, HirKind};
use textmill_kernels::KeyRules;

use crate::{Error, Result};

/// The pattern, and rules that cut at the bytes that no match can hold. The expression then runs
/// once for each distinct key, and not over the whole corpus.
pub(super) fn compile(pattern: &str, lowercase: bool) -> Result<(Regex, KeyRules)> {
    let invalid =
        |cause: &dyn std::fmt::Display| Error::Invalid(format!("`pattern` is not valid: {cause}"));
    let regex = Regex::new(pattern).map_err(|cause| invalid(&cause))?;
    let tree = regex_syntax::parse(pattern).map_err(|cause| invalid(&cause))?;
    let is_anchored = tree.properties().look_set().contains_anchor();
    // `\b` looks at word characters, and folding may change the rest into something that matches.
    let is_context = |byte: u8| byte.is_ascii_alphanumeric() || b"_<=>".contains(&byte);
    let inside = |byte| is_anchored || is_context(byte) || can_match(&tree, byte);
    Ok((regex, KeyRules::new(inside, |_| false, lowercase)))
}

fn can_match(tree: &Hir, byte: u8) -> bool {
    match tree.kind() {
        HirKind::Literal(literal) => literal.0.contains(&byte),
        HirKind::Class(Class::Bytes(class)) => {
            class.iter().any(|range| (range.start()..=range.end()).contains(&byte))
        }
        HirKind::Class(Class::Unicode(class)) => {
            class.iter().any(|range| (range.start()..=range.end()).contains(&char::from(byte)))
        }
        other => other.subs().iter().any(|part| can_match(part, byte)),
    }
}
