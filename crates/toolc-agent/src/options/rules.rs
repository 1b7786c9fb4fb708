//! Permission rules, checked against the in-process servers before anything starts.

use crate::names::{full_name, matches};
use crate::rule::{Kind, Rule};
use crate::{Error, Options};

impl Options {
    /// The rules in Claude Code's syntax.
    pub(super) fn spell(&self, rules: &[Rule], is_allowing: bool) -> Result<Vec<String>, Error> {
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
        Ok(spelt)
    }

    /// As `spell`, with each pattern for an in-process server replaced by the names that it matches.
    pub(super) fn spell_out(
        &self,
        rules: &[Rule],
        is_allowing: bool,
    ) -> Result<Vec<String>, Error> {
        let names: Vec<_> = self
            .servers
            .iter()
            .flat_map(|(key, _)| self.tool_names(key))
            .collect();
        let expand = |rule: String| {
            let pattern = as_pattern(&rule);
            let found: Vec<_> = names
                .iter()
                .filter(|name| matches(&pattern, name))
                .cloned()
                .collect();
            let is_one_server = rule
                .split("__")
                .nth(1)
                .is_some_and(|key| !key.contains('*'));
            if found.is_empty() || !is_one_server {
                vec![rule]
            } else {
                found
            }
        };
        Ok(self
            .spell(rules, is_allowing)?
            .into_iter()
            .flat_map(expand)
            .collect())
    }

    /// A hook's matchers as name patterns.
    /// A matcher that could never match is an error, or its hook would silently never run.
    pub(super) fn patterns(&self, rules: &[Rule]) -> Result<Vec<String>, Error> {
        let check = |rule: String| match rule.contains(['(', '|', '^', '$', ',', '['])
            || rule.contains(".*")
        {
            true => Err(Error::InvalidOptions(format!(
                "the matcher `{rule}` is no name; list names, in which only `*` is special"
            ))),
            false => Ok(as_pattern(&rule)),
        };
        self.spell(rules, false)?.into_iter().map(check).collect()
    }

    /// The full names of an in-process server's tools.
    /// Filtered ones count too, since a filter may hide a tool from this caller only.
    fn tool_names(&self, key: &str) -> Vec<String> {
        let tools = match self.in_process(key) {
            Some(server) if server.is_searched() => server.listed_tools(&self.context),
            Some(server) => server.all_tools().to_vec(),
            None => Vec::new(),
        };
        tools
            .iter()
            .map(|tool| full_name(key, tool.name()))
            .collect()
    }

    /// Whether a server with this key could come from somewhere other than the options. A key that
    /// is one letter from a known one, with a tool of that server, is taken for a misspelling all the same.
    fn may_load(&self, key: &str, pattern: &str) -> bool {
        const ADDING: [&str; 3] = ["--mcp-config", "--chrome", "--ide"];
        let adds_servers = |argument: &std::ffi::OsString| {
            argument
                .to_string_lossy()
                .split('=')
                .next()
                .is_some_and(|flag| ADDING.contains(&flag))
        };
        let is_misspelt = |(known, _): &(String, _)| {
            strsim::damerau_levenshtein(&known.to_lowercase(), &key.to_lowercase()) <= 1
                && self.tool_names(known).contains(&full_name(known, pattern))
        };
        (!self.is_strict() || self.extra_arguments.iter().any(adds_servers))
            && !self.servers.iter().any(is_misspelt)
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
            // As in `shop__refund`, or `mcp_shop__refund`.
            let tool = match rule.rsplit_once("__") {
                Some((before, tool)) if !before.contains(['*', '(']) => tool,
                _ => rule,
            };
            let is_meant = |(_, server): &&(String, crate::McpServer)| {
                server
                    .in_process
                    .as_ref()
                    .is_some_and(|server| server.tool(tool).is_some())
            };
            return match self.servers.iter().find(is_meant) {
                Some((key, _)) if tool != rule || !rule.starts_with(char::is_uppercase) => Err(
                    format!("needs its server: write `{}`", full_name(key, tool)),
                ),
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
            let may_exist =
                self.servers.iter().any(|(known, _)| known == key) || self.may_load(key, pattern);
            return if may_exist {
                Ok(())
            } else {
                Err(format!("matches nothing: no server has the key `{key}`"))
            };
        };
        let denies = |tool: &str| {
            !is_allowing && matches(&format!("mcp__{key}__{pattern}"), &full_name(key, tool))
        };
        let is_reachable = |tool: &toolc::Tool| {
            denies(tool.name())
                && (!denies("call_tool") || tool.is_read_only() && !denies("call_read_only_tool"))
        };
        let names_a_tool = !is_allowing && server.tool(pattern).is_some();
        if server.is_searched() && (names_a_tool || server.all_tools().iter().any(is_reachable)) {
            return Err("cannot hold, since `call_tool` reaches every tool of a searched server; use `Server::filter` or `Server::hook`".to_owned());
        }
        let names = self.tool_names(key);
        if names
            .iter()
            .any(|name| matches(&format!("mcp__{key}__{pattern}"), name))
        {
            return Ok(());
        }
        Err(format!("matches none of {}", names.join(", ")))
    }
}

/// `mcp__shop` stands for all of that server's tools.
fn as_pattern(rule: &str) -> String {
    match rule.strip_prefix("mcp__") {
        Some(key) if !key.contains("__") && !key.contains('*') => format!("{rule}__*"),
        _ => rule.to_owned(),
    }
}
