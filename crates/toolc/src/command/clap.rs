//! The server's flags, inside a user's own clap parser.

use clap::{Arg, ArgAction, ArgMatches, Command};

use super::args::{Flag, ServerArgs, all_flags};

const WORDS: &str = "toolc-command";
const HEADING: &str = "MCP server";

/// The flags of the first release with the feature `clap`. Any later flag gives way to a program's own of that name.
const FIRST_FLAGS: [&str; 14] = [
    "read-only",
    "groups",
    "tools",
    "search",
    "upstream",
    "store",
    "answer-timeout",
    "yes",
    "http",
    "allow-host",
    "allow-origin",
    "behind-proxy",
    "issuer",
    "resource",
];

/// A flag's id in clap. A later flag uses its help text, since its name may be the id of a program's own argument.
fn id(flag: &Flag) -> &'static str {
    if FIRST_FLAGS.contains(&flag.name) {
        flag.name
    } else {
        flag.help
    }
}

fn argument(flag: &'static Flag) -> Arg {
    let argument = Arg::new(id(flag))
        .long(flag.name)
        .help(flag.help)
        .help_heading(HEADING);
    match flag.value {
        Some(value) => argument.value_name(value).action(ArgAction::Append),
        None => argument.action(ArgAction::SetTrue),
    }
}

/// Adds the later flags whose names are still free. It runs after the program has added its own arguments.
fn add_later_flags(command: Command) -> Command {
    let is_free = |flag: &&Flag| {
        let has_name = |own: &Arg| {
            own.get_long() == Some(flag.name)
                || own
                    .get_all_aliases()
                    .is_some_and(|all| all.contains(&flag.name))
        };
        !FIRST_FLAGS.contains(&flag.name) && !command.get_arguments().any(has_name)
    };
    let flags: Vec<_> = all_flags().filter(is_free).map(argument).collect();
    command.args(flags)
}

impl clap::Args for ServerArgs {
    fn augment_args(command: Command) -> Command {
        let words = Arg::new(WORDS)
            .value_name("COMMAND")
            .action(ArgAction::Append)
            .help(super::help::COMMANDS.trim_end());
        let first = all_flags().filter(|flag| FIRST_FLAGS.contains(&flag.name));
        command
            .arg(words)
            .args(first.map(argument))
            .defer(add_later_flags)
    }

    fn augment_args_for_update(command: Command) -> Command {
        Self::augment_args(command)
    }
}

impl clap::FromArgMatches for ServerArgs {
    fn from_arg_matches(matches: &ArgMatches) -> Result<Self, clap::Error> {
        let mut args = Self::default();
        args.update_from_arg_matches(matches).map(|()| args)
    }

    fn update_from_arg_matches(&mut self, matches: &ArgMatches) -> Result<(), clap::Error> {
        let values = |id| {
            matches
                .try_get_many::<String>(id)
                .ok()
                .flatten()
                .into_iter()
                .flatten()
                .cloned()
        };
        self.words.extend(values(WORDS));
        for flag in all_flags() {
            if flag.value.is_some() {
                self.flags
                    .extend(values(id(flag)).map(|value| (flag.name, value)));
            } else if matches!(matches.try_get_one(id(flag)), Ok(Some(true))) {
                self.flags.push((flag.name, "true".to_owned()));
            }
        }
        Ok(())
    }
}
