//! What allow lists, deny lists and hooks name tools by.

use crate::names::full_name;

/// An entry of an allow or deny list.
///
/// A string converts to one in Claude Code's own syntax: `mcp__shop__*`, `Read`, `Bash(git log:*)`.
#[derive(Debug, Clone, PartialEq, Eq)]
#[non_exhaustive]
pub struct Rule(pub(crate) Kind);

#[derive(Debug, Clone, PartialEq, Eq)]
pub(crate) enum Kind {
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
