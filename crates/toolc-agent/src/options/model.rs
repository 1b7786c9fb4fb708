//! What the model is, what it is told, and what is reported of its replies.

use toolc::Structured;

use super::strings;
use crate::hooks::{PreToolUse, Reply};
use crate::{Effort, Options, Thinking};

impl Options {
    /// The system prompt. It replaces that of a resumed session.
    #[must_use]
    pub fn system_prompt(self, prompt: impl Into<String>) -> Self {
        Self {
            system_prompt: Some(prompt.into()),
            ..self
        }
    }

    /// Puts Claude Code's own system prompt before the text of [`Options::system_prompt`].
    #[must_use]
    pub fn keep_default_prompt(self) -> Self {
        Self {
            keeps_default_prompt: true,
            ..self
        }
    }

    /// The model, by name or alias.
    #[must_use]
    pub fn model(self, model: impl Into<String>) -> Self {
        self.flag("model", model.into())
    }

    /// Ends a turn after this many exchanges with the model.
    #[must_use]
    pub fn max_turns(self, turns: u32) -> Self {
        self.flag("max-turns", turns)
    }

    /// Stops once the estimated cost passes this many US dollars.
    #[must_use]
    pub fn max_budget_usd(self, dollars: f64) -> Self {
        self.flag("max-budget-usd", dollars)
    }

    /// Moves what differs between machines out of Claude Code's own system prompt, so that it caches across them.
    #[must_use]
    pub fn exclude_dynamic_sections(self) -> Self {
        self.request("excludeDynamicSections", true)
    }

    /// The model to use when the first is overloaded or unknown.
    #[must_use]
    pub fn fallback_model(self, model: impl Into<String>) -> Self {
        self.flag("fallback-model", model.into())
    }

    /// How the model reasons.
    #[must_use]
    pub fn thinking(mut self, thinking: Thinking) -> Self {
        self.flags
            .retain(|name, _| !["thinking", "max-thinking-tokens"].contains(name));
        match thinking {
            Thinking::Adaptive => self.flag("thinking", "adaptive"),
            Thinking::Budget(tokens) => self.flag("max-thinking-tokens", tokens),
            Thinking::Disabled => self.flag("thinking", "disabled"),
        }
    }

    /// Whether the API returns a summary of the reasoning, or leaves it out.
    #[must_use]
    pub fn show_thinking(self, is_shown: bool) -> Self {
        self.flag(
            "thinking-display",
            if is_shown { "summarized" } else { "omitted" },
        )
    }

    /// How hard the model works.
    #[must_use]
    pub fn effort(self, effort: Effort) -> Self {
        self.flag("effort", effort.name())
    }

    /// Tells the model how many tokens the whole task may take.
    #[must_use]
    pub fn task_budget(self, tokens: u64) -> Self {
        self.flag("task-budget", tokens)
    }

    /// Beta features of the API, by name.
    #[must_use]
    pub fn betas(self, names: impl IntoIterator<Item: Into<String>>) -> Self {
        self.flag("betas", strings(names).join(","))
    }

    /// Has each turn end with a value of this type, which [`TurnResult::answer`](crate::TurnResult::answer) gives.
    ///
    /// An answer that breaks the type's schema goes back to the model, with what is wrong.
    #[must_use]
    pub fn answer<T: Structured + 'static>(mut self) -> Self {
        self.callbacks.hooks.retain(|hook| !hook.checks_answer);
        let schema = serde_json::from_str::<serde_json::Value>(T::schema()).unwrap_or_default();
        self = self.request("jsonSchema", schema).hook_matching(
            ["StructuredOutput"],
            |event: PreToolUse, _| {
                let checked = T::from_answer(&event.call.input.to_string());
                let reply = checked.map_or_else(
                    |invalid| Reply::block(invalid.to_string()),
                    |_| Reply::pass(),
                );
                async { Ok(reply) }
            },
        );
        if let Some(hook) = self.callbacks.hooks.last_mut() {
            hook.checks_answer = true;
        }
        self
    }

    /// Also gives each piece of a reply as it is written. See [`Message::delta`](crate::Message::delta).
    #[must_use]
    pub fn stream_deltas(self) -> Self {
        self.switch("include-partial-messages")
    }

    /// Also gives the text and reasoning of subagents in the foreground, and not only their calls.
    #[must_use]
    pub fn forward_subagent_text(self) -> Self {
        self.request("forwardSubagentText", true)
    }

    /// Also gives a message as each hook of a settings file or plugin starts and ends.
    #[must_use]
    pub fn include_hook_events(self) -> Self {
        self.switch("include-hook-events")
    }

    /// Lets `@path` in a prompt read a file, and `/name` run a command. Only for prompts that you trust.
    #[must_use]
    pub fn interpret_prompts(self) -> Self {
        Self {
            interprets_prompts: true,
            ..self
        }
    }
}
