//! The tools that the model has, and which of them it may use.

use super::strings;
use crate::{McpServer, Options, PermissionMode, Rule, Subagent};

impl Options {
    /// Adds a server. Its tools are named `mcp__<key>__<tool>`.
    #[must_use]
    pub fn mcp_server(mut self, key: impl Into<String>, server: impl Into<McpServer>) -> Self {
        self.servers.push((key.into(), server.into()));
        self
    }

    /// The built-in tools that the model sees, such as `Read`. An empty list removes them all.
    #[must_use]
    pub fn tools(self, names: impl IntoIterator<Item: Into<String>>) -> Self {
        self.flag("tools", strings(names).join(","))
    }

    /// Keeps the two built-in tools by which the model lists and reads the resources of servers, whatever else is removed.
    #[must_use]
    pub fn resource_tools(mut self) -> Self {
        const NAMES: [&str; 2] = ["ListMcpResourcesTool", "ReadMcpResourceTool"];
        self.needed_tools.extend(NAMES);
        self.allowed_tools(NAMES)
    }

    /// Removes every built-in tool. The model then cannot read resources, unless you add [`Options::resource_tools`].
    #[must_use]
    pub fn no_built_in_tools(self) -> Self {
        self.flag("tools", "")
    }

    /// Adds tools that may run without asking.
    #[must_use]
    pub fn allowed_tools(mut self, rules: impl IntoIterator<Item: Into<Rule>>) -> Self {
        self.allowed.extend(rules.into_iter().map(Into::into));
        self
    }

    /// Adds tools that the model is not offered, or uses of them that are always denied.
    #[must_use]
    pub fn disallowed_tools(mut self, rules: impl IntoIterator<Item: Into<Rule>>) -> Self {
        self.disallowed.extend(rules.into_iter().map(Into::into));
        self
    }

    /// What happens to a call that no rule covers.
    #[must_use]
    pub fn permission_mode(self, mode: PermissionMode) -> Self {
        self.flag("permission-mode", mode.name())
    }

    /// An MCP tool, by its full name, that decides on calls in place of a callback.
    #[must_use]
    pub fn permission_prompt_tool(self, name: impl Into<String>) -> Self {
        self.flag("permission-prompt-tool", name.into())
    }

    /// In [`PermissionMode::Auto`], asks the permission callback about a call that the model could not judge.
    #[must_use]
    pub fn ask_when_auto_mode_cannot_check(self) -> Self {
        self.request("askWhenAutoModeCannotCheck", true)
    }

    /// Adds an agent that the model can hand work to, and the built-in tool `Agent` that does so.
    #[must_use]
    pub fn subagent(mut self, name: impl Into<String>, subagent: Subagent) -> Self {
        self.subagents.insert(name.into(), subagent);
        self.needed_tools.insert("Agent");
        self
    }

    /// Lets the model use these skills, of those that plugins and settings bring, and hides the others.
    #[must_use]
    pub fn skills(mut self, names: impl IntoIterator<Item: Into<String>>) -> Self {
        let names = strings(names);
        self.needed_tools.insert("Skill");
        self.allowed_tools(names.iter().map(|name| format!("Skill({name})")))
            .request("skills", names)
    }

    /// Lets the model use every skill that plugins and settings bring.
    #[must_use]
    pub fn all_skills(mut self) -> Self {
        self.needed_tools.insert("Skill");
        self.allowed_tools(["Skill"])
    }

    /// Ignores the servers of settings files, even with [`Options::setting_sources`].
    #[must_use]
    pub fn strict_mcp_config(self) -> Self {
        self.switch("strict-mcp-config")
    }
}
