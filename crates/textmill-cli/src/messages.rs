//! The library's messages in the command's spelling.

use clap::CommandFactory;

use crate::Cli;

/// Turns the library's `` `min_count` `` into `--min-count`.
pub fn with_flags(message: &str) -> String {
    let mut message = message.to_owned();
    if message.contains('`') {
        for option in Cli::command().get_subcommands().flat_map(|verb| verb.get_arguments()) {
            if let Some(flag) = option.get_long() {
                message = message.replace(&format!("`{}`", option.get_id()), &format!("--{flag}"));
            }
        }
    }
    message
}
