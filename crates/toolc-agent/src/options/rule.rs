//! Permission rules, checked against the in-process servers before anything starts.

use crate::names::full_name;
use crate::{Error, Options};

/// An entry of an allow or deny list.
///
/// A string converts to one in Claude Code's own syntax: `mcp__shop__*`, `Read`, `Bash(git log:*)`.
#[derive(Debug, Clone, PartialEq, Eq)]
#[non_exhaustive]
pub struct Rule(Kind);

#[derive(Debug, Clone, PartialEq, Eq)]
enum Kind {
    Written(String),
    ReadOnly(String),
}

impl Rule {
    /// One tool of the server with this key: `Rule::tool("shop", tools::names::GET_ORDER)`.
    pub fn tool(key: &str, tool: &str) -> Self {
        full_name(key, tool).into()
    }

    /// Every tool of the server with this key.
    pub fn server(key: &str) -> Self {
        format!("mcp__{key}__*").into()
    }

    /// Every read-only tool of the in-process server with this key.
    pub fn read_only(key: &str) -> Self {
        Self(Kind::ReadOnly(key.to_owned()))
    }
}

impl From<String> for Rule {
    fn from(rule: String) -> Self {
        Self(Kind::Written(rule))
    }
}

impl From<&str> for Rule {
    fn from(rule: &str) -> Self {
        rule.to_owned().into()
    }
}

fn matches(pattern: &str, name: &str) -> bool {
    let Some((start, pattern)) = pattern.split_once('*') else {
        return pattern == name;
    };
    let (middle, end) = pattern.rsplit_once('*').unwrap_or(("", pattern));
    let rest = name
        .strip_prefix(start)
        .and_then(|rest| rest.strip_suffix(end));
    rest.and_then(|rest| {
        middle
            .split('*')
            .try_fold(rest, |rest, part| Some(rest.split_once(part)?.1))
    })
    .is_some()
}

impl Options {
    /// The rules as the value of a flag.
    pub(crate) fn spell(&self, rules: &[Rule], is_allowing: bool) -> Result<String, Error> {
        let mut spelt = Vec::new();
        for Rule(kind) in rules {
            match kind {
                Kind::Written(rule) => {
                    self.check(rule, is_allowing).map_err(|problem| {
                        Error::InvalidOptions(format!("the rule `{rule}` {problem}"))
                    })?;
                    spelt.push(rule.clone());
                }
                Kind::ReadOnly(key) => {
                    let server = self.in_process(key).ok_or_else(|| {
                        Error::InvalidOptions(format!("no in-process server has the key `{key}`"))
                    })?;
                    spelt.extend(
                        server
                            .listed_tools(&self.context)
                            .iter()
                            .filter(|tool| tool.is_read_only())
                            .map(|tool| full_name(key, tool.name())),
                    );
                }
            }
        }
        Ok(spelt.join(","))
    }

    fn in_process(&self, key: &str) -> Option<&toolc::Server> {
        self.servers
            .iter()
            .find(|(known, _)| known == key)?
            .1
            .in_process
            .as_ref()
    }

    /// A rule that matches nothing fails in silence, and on a deny list that is a hole.
    fn check(&self, rule: &str, is_allowing: bool) -> Result<(), String> {
        let Some(rest) = rule.strip_prefix("mcp__") else {
            let is_meant = |(_, server): &&(String, crate::McpServer)| {
                server
                    .in_process
                    .as_ref()
                    .is_some_and(|server| server.tool(rule).is_some())
            };
            return match self.servers.iter().find(is_meant) {
                Some((key, _)) if !rule.starts_with(char::is_uppercase) => Err(format!(
                    "needs its server: write `{}`",
                    full_name(key, rule)
                )),
                _ if is_allowing && rule == "*" => {
                    Err("allows nothing; name each server".to_owned())
                }
                _ => Ok(()),
            };
        };
        let (key, pattern) = rest.split_once("__").unwrap_or((rest, "*"));
        if key.contains('*') {
            return if is_allowing {
                Err("allows nothing; name each server".to_owned())
            } else {
                Ok(())
            };
        }
        let Some(server) = self.in_process(key) else {
            let may_exist = self.servers.iter().any(|(known, _)| known == key)
                || self.loads_settings()
                || !self.extra_arguments.is_empty();
            return if may_exist {
                Ok(())
            } else {
                Err(format!("matches nothing: no server has the key `{key}`"))
            };
        };
        // A filter may hide a tool from this caller only, so the rule is held to all of them.
        let mut tools = server.all_tools().to_vec();
        if server.is_searched() {
            if !is_allowing && server.tool(pattern).is_some() {
                return Err("cannot hold, since `call_tool` reaches every tool of a searched server; use `Server::filter`".to_owned());
            }
            tools = server.listed_tools(&self.context);
        }
        let names: Vec<_> = tools
            .iter()
            .map(|tool| full_name(key, tool.name()))
            .collect();
        if names
            .iter()
            .any(|name| matches(&format!("mcp__{key}__{pattern}"), name))
        {
            return Ok(());
        }
        Err(format!("matches none of {}", names.join(", ")))
    }
}
