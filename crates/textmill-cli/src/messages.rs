//! The library's messages in the command's spelling.

use clap::CommandFactory;

use crate::Cli;

/// Turns the library's `` `min_count` `` into `--min-count`.
pub fn with_flags(message: &str) -> String {
    let mut message = message.to_owned();
    if message.contains('`') {
        let command = Cli::command();
        let verbs = command.get_subcommands().chain([&command]);
        for option in verbs.flat_map(|verb| verb.get_arguments()) {
            if let Some(flag) = option.get_long() {
                message = message.replace(&format!("`{}`", option.get_id()), &format!("--{flag}"));
            }
        }
    }
    message
}
