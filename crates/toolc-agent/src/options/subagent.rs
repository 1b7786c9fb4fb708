//! Agents that the model can hand work to.

use serde_json::{Value, json};

use super::strings;
use crate::{Effort, Error, Options, PermissionMode, Rule, SettingSource};

/// An agent with a prompt, tools and a context window of its own. The conversation's rules, hooks
/// and callbacks apply to its calls too.
#[derive(Debug, Clone, PartialEq)]
#[non_exhaustive]
pub struct Subagent {
    definition: Value,
    tools: Option<Vec<Rule>>,
    disallowed: Option<Vec<Rule>>,
}

impl Subagent {
    /// `description` tells the main agent when to use it, and `prompt` is its system prompt.
    pub fn new(description: impl Into<String>, prompt: impl Into<String>) -> Self {
        Self {
            definition: json!({"description": description.into(), "prompt": prompt.into()}),
            tools: None,
            disallowed: None,
        }
    }

    /// The only tools that it has, of the conversation's. By default it has them all.
    #[must_use]
    pub fn tools(mut self, rules: impl IntoIterator<Item: Into<Rule>>) -> Self {
        self.tools
            .get_or_insert_default()
            .extend(rules.into_iter().map(Into::into));
        self
    }

    /// Tools that it does not have.
    #[must_use]
    pub fn disallowed_tools(mut self, rules: impl IntoIterator<Item: Into<Rule>>) -> Self {
        self.disallowed
            .get_or_insert_default()
            .extend(rules.into_iter().map(Into::into));
        self
    }

    /// Its model, by name or alias.
    #[must_use]
    pub fn model(self, model: impl Into<String>) -> Self {
        self.with("model", model.into())
    }

    /// Whether it always runs in the background. If not, the model chooses.
    #[must_use]
    pub fn background(self, is_always: bool) -> Self {
        self.with("background", is_always)
    }

    /// Ends it after this many exchanges with the model.
    #[must_use]
    pub fn max_turns(self, turns: u32) -> Self {
        self.with("maxTurns", turns)
    }

    /// How hard it works.
    #[must_use]
    pub fn effort(self, effort: Effort) -> Self {
        self.with("effort", effort.name())
    }

    /// What happens to its calls that no rule covers.
    #[must_use]
    pub fn permission_mode(self, mode: PermissionMode) -> Self {
        self.with("permissionMode", mode.name())
    }

    /// Skills that it starts with.
    #[must_use]
    pub fn skills(self, names: impl IntoIterator<Item: Into<String>>) -> Self {
        self.with("skills", strings(names))
    }

    /// Where it keeps notes between sessions.
    #[must_use]
    pub fn memory(self, scope: SettingSource) -> Self {
        self.with("memory", scope.name())
    }

    /// Sets any other key of its definition.
    #[must_use]
    pub fn with(mut self, key: &str, value: impl Into<Value>) -> Self {
        self.definition[key] = value.into();
        self
    }

    pub(super) fn definition(&self, options: &Options) -> Result<Value, Error> {
        let mut definition = self.definition.clone();
        for (key, rules, is_allowing) in [
            ("tools", &self.tools, true),
            ("disallowedTools", &self.disallowed, false),
        ] {
            if let Some(rules) = rules {
                definition[key] = options.spell_out(rules, is_allowing)?.into();
            }
        }
        Ok(definition)
    }
}
