//! The server's flags, inside a user's own clap parser.

use clap::{Arg, ArgAction, ArgMatches, Command};

use super::args::{ServerArgs, all_flags};

const WORDS: &str = "toolc-command";
const HEADING: &str = "MCP server";

impl clap::Args for ServerArgs {
    fn augment_args(command: Command) -> Command {
        let words = Arg::new(WORDS)
            .value_name("COMMAND")
            .action(ArgAction::Append)
            .help(super::help::COMMANDS.trim_end());
        let flags = all_flags().map(|flag| {
            let argument = Arg::new(flag.name)
                .long(flag.name)
                .help(flag.help)
                .help_heading(HEADING);
            match flag.value {
                Some(value) => argument.value_name(value).action(ArgAction::Append),
                None => argument.action(ArgAction::SetTrue),
            }
        });
        command.arg(words).args(flags)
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
                .get_many::<String>(id)
                .into_iter()
                .flatten()
                .cloned()
        };
        self.words.extend(values(WORDS));
        for flag in all_flags() {
            if flag.value.is_some() {
                self.flags
                    .extend(values(flag.name).map(|value| (flag.name, value)));
            } else if matches.get_flag(flag.name) {
                self.flags.push((flag.name, "true".to_owned()));
            }
        }
        Ok(())
    }
}
