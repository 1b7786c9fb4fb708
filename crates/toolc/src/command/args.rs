//! The flags of a server, in one table. lexopt reads them by it, and so does a user's clap.

use std::ffi::OsString;
use std::fmt;

use lexopt::{Arg, Parser, ValueExt};

use crate::tool::settings::as_flag;

pub(super) struct Flag {
    pub name: &'static str,
    /// What its value is called, if it takes one.
    pub value: Option<&'static str>,
    pub help: &'static str,
}

const fn flag(name: &'static str, value: Option<&'static str>, help: &'static str) -> Flag {
    Flag { name, value, help }
}

/// The environment variable that stands in for a flag: `TOOLC_READ_ONLY` for `--read-only`.
pub(super) fn variable(flag: &str) -> String {
    format!("TOOLC_{}", flag.to_ascii_uppercase().replace('-', "_"))
}

pub(super) const FOR_ALL: &[Flag] = &[
    flag("read-only", None, "Hide the tools that are not read-only"),
    flag("groups", Some("A,B"), "Offer only these groups"),
    flag("tools", Some("A,B"), "Offer only these, beside any groups"),
    flag(
        "search",
        None,
        "List four tools that search and call the others",
    ),
    flag(
        "upstream",
        Some("URL"),
        "Send forwarded calls to this base URL",
    ),
    flag("store", Some("URL"), "Share state through Redis or Valkey"),
    flag(
        "answer-timeout",
        Some("SECS"),
        "How long a person has to answer",
    ),
    flag(
        "rate",
        Some("60/m"),
        "Limit each caller's calls of all tools",
    ),
    flag(
        "log",
        Some("json|text"),
        "Write a line for each call to standard error",
    ),
    flag("log-arguments", None, "Put the arguments in those lines"),
];

/// The flags of `call`. They have no environment variables, so that the environment can never confirm a call.
pub(super) const FOR_CALL: &[Flag] = &[
    flag("yes", None, "Confirm without asking"),
    flag(
        "progress",
        None,
        "Show progress on standard error, as at a terminal",
    ),
];

/// For every command but `serve --http`, where each request has a caller of its own.
pub(super) const FOR_OPERATOR: &[Flag] = &[flag(
    "claim",
    Some("NAME=VALUE"),
    "Give the local caller this claim; `sub` is its subject",
)];

pub(super) const FOR_SERVE: &[Flag] = &[flag(
    "metrics",
    Some("ADDR"),
    "Serve /metrics for Prometheus",
)];

pub(super) const FOR_HTTP: &[Flag] = &[
    flag(
        "http",
        Some("ADDR"),
        "Serve /mcp and /health; TOOLC_TOKEN sets a bearer token",
    ),
    flag("allow-host", Some("HOST"), "Also accept this Host header"),
    flag(
        "allow-origin",
        Some("ORIGIN"),
        "Also accept this Origin header",
    ),
    flag(
        "behind-proxy",
        None,
        "Listen beyond loopback with no token: a proxy checks callers",
    ),
    flag(
        "issuer",
        Some("URL"),
        "Take access tokens from this OAuth issuer",
    ),
    flag(
        "resource",
        Some("URL"),
        "This server's public URL, which is the tokens' audience",
    ),
    flag(
        "audience",
        Some("TEXT"),
        "Also accept tokens with this audience",
    ),
    flag(
        "scope-prefix",
        Some("TEXT"),
        "What the issuer puts before each scope's name",
    ),
    flag(
        "scopes",
        Some("A,B"),
        "The scopes that a client asks for first",
    ),
    flag(
        "roles-claim",
        Some("PATH"),
        "The claim that lists roles, in place of `roles` and `groups`",
    ),
    flag(
        "introspect",
        None,
        "Ask the issuer about opaque tokens, as TOOLC_CLIENT_ID with TOOLC_CLIENT_SECRET",
    ),
];

pub(super) fn all_flags() -> impl Iterator<Item = &'static Flag> {
    [FOR_ALL, FOR_OPERATOR, FOR_CALL, FOR_SERVE, FOR_HTTP]
        .into_iter()
        .flatten()
}

/// A server's command line, for [`Server::run_with`](crate::Server::run_with).
///
/// With the feature `clap` it is also `clap::Args`, to flatten into flags of your own.
#[derive(Clone, Default)]
#[non_exhaustive]
pub struct ServerArgs {
    /// The command and its operands.
    pub(super) words: Vec<String>,
    pub(super) flags: Vec<(&'static str, String)>,
    /// What was wrong with the line. Running reports it.
    pub(super) problem: Option<String>,
    #[cfg(feature = "http")]
    pub(super) http: Option<crate::HttpOptions>,
}

impl ServerArgs {
    /// The program's own arguments.
    pub fn from_env() -> Self {
        Self::new(std::env::args_os().skip(1))
    }

    /// These arguments, without the program's name: `["serve", "--read-only"]`.
    pub fn new(arguments: impl IntoIterator<Item: Into<OsString>>) -> Self {
        let mut args = Self::default();
        args.problem = args
            .read(Parser::from_args(arguments))
            .err()
            .map(|error| format!("{error}; see --help"));
        args
    }

    /// Whether the arguments only ask for help or the version, so that `main` need not open anything.
    pub fn is_informational(&self) -> bool {
        self.has("help")
            || self.has("version")
            || self.words.first().is_some_and(|word| word == "help")
    }

    /// The options that `serve --http` starts from, such as a verifier. The flags add to them.
    #[cfg(feature = "http")]
    #[must_use]
    pub fn http_options(self, options: crate::HttpOptions) -> Self {
        Self {
            http: Some(options),
            ..self
        }
    }

    fn read(&mut self, mut parser: Parser) -> Result<(), lexopt::Error> {
        while let Some(argument) = parser.next()? {
            match argument {
                Arg::Value(word) => self.words.push(word.string()?),
                Arg::Short('h') | Arg::Long("help") => self.flags.push(("help", String::new())),
                Arg::Short('V') | Arg::Long("version") => {
                    self.flags.push(("version", String::new()))
                }
                _ => {
                    let known = all_flags().find(|flag| argument == Arg::Long(flag.name));
                    let flag = known.ok_or_else(|| argument.unexpected())?;
                    let value = flag.value.map(|_| parser.value()?.string()).transpose()?;
                    self.flags
                        .push((flag.name, value.unwrap_or("true".to_owned())));
                }
            }
        }
        Ok(())
    }

    pub(super) fn is_serving(&self) -> bool {
        self.words.is_empty() || self.words == ["serve"]
    }

    /// Takes each flag that is not given from its variable. One environment may serve many commands,
    /// so a variable is ignored where its flag would be refused.
    pub(super) fn add_variables(&mut self) {
        self.add_variables_of(FOR_ALL);
        if self.is_serving() {
            self.add_variables_of(FOR_SERVE);
            if self.has("http") || set_variable("http").is_some() {
                self.add_variables_of(FOR_HTTP);
            }
        }
        if !self.has("http") {
            self.add_variables_of(FOR_OPERATOR);
        }
    }

    fn add_variables_of(&mut self, flags: &[Flag]) {
        for flag in flags {
            if let Some(value) = set_variable(flag.name).filter(|_| !self.has(flag.name)) {
                self.flags.push((flag.name, value));
            }
        }
    }

    /// The values of a flag that may be repeated, or may hold several with commas between.
    pub(super) fn list<'a>(&'a self, name: &'a str) -> impl Iterator<Item = &'a str> {
        self.values(name)
            .flat_map(|list| list.split(','))
            .map(str::trim)
    }

    pub(super) fn is_on(&self, name: &str) -> Result<bool, String> {
        let text = self.value(name).unwrap_or("false");
        as_flag(text).ok_or_else(|| format!("{} takes true or false, not {text:?}", variable(name)))
    }

    pub(super) fn values<'a>(&'a self, name: &'a str) -> impl Iterator<Item = &'a str> {
        self.flags
            .iter()
            .filter(move |flag| flag.0 == name)
            .map(|flag| flag.1.as_str())
    }

    pub(super) fn value<'a>(&'a self, name: &'a str) -> Option<&'a str> {
        self.values(name).last()
    }

    pub(super) fn has(&self, name: &str) -> bool {
        self.value(name).is_some()
    }
}

pub(super) fn set_variable(flag: &str) -> Option<String> {
    let value = std::env::var_os(variable(flag)).filter(|value| !value.is_empty())?;
    Some(value.to_string_lossy().trim().to_owned())
}

/// Values are left out, since a store's URL may hold a password.
impl fmt::Debug for ServerArgs {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.debug_struct("ServerArgs")
            .field("command", &self.words.first())
            .finish_non_exhaustive()
    }
}
