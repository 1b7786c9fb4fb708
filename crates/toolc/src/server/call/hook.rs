//! A call, as hooks see it.

use super::conclude::{invalid_output, structured};
use super::{ActiveCall, Text};
use crate::support::future::{BoxFuture, catching};
use crate::tool::dispatch::{HooksCall, parsing_within};
use crate::{Content, Context, FromCall, InvalidValue, Outcome, Status, Tool};
use std::fmt;

/// A call on its way to a handler. See [`Server::hook`](crate::Server::hook).
#[derive(Clone)]
#[non_exhaustive]
pub struct Call {
    call: ActiveCall<'static>,
    tool: Tool,
    next_hook: usize,
}

impl ActiveCall<'_> {
    /// Runs the hooks, the innermost of which runs the handler.
    pub(super) fn through_hooks(&self) -> BoxFuture<Outcome> {
        let call = Call {
            call: self.clone().into_owned(),
            tool: Tool {
                operation: self.operation().clone(),
            },
            next_hook: 0,
        };
        let hooked = async move {
            let outcome = call.run().await;
            // A hook's own refusal would give away that the tool exists.
            if call.call.is_hidden {
                Outcome::hidden()
            } else {
                outcome
            }
        };
        self.server
            .supervisor()
            .track(hooked, self.operation.is_read_only(), &self.cx)
    }
}

impl Call {
    /// The tool. An alias has been resolved.
    pub fn tool(&self) -> &Tool {
        &self.tool
    }

    /// The name that the caller used, which may be an alias.
    pub fn name(&self) -> &str {
        self.call.name()
    }

    /// The arguments as they were sent: JSON text, neither checked nor repaired.
    ///
    /// For a rule on their values, use [`Call::parse`].
    pub fn arguments(&self) -> &str {
        self.call.arguments()
    }

    /// The call as a manifest's generated `ToolCall`, if the tool is one of that manifest's.
    ///
    /// The arguments are checked, repaired and given their bound fields as the server does, so they are what the handler gets.
    pub fn parse<T: FromCall>(&self) -> Option<Result<T, InvalidValue>> {
        let parse = || T::from_call(self.tool.name(), self.call.arguments());
        T::NAMES.contains(&self.tool.name()).then(|| {
            let bound = self
                .call
                .bound_values()
                .transpose()
                .map_err(|refusal| InvalidValue(refusal.text()))?;
            let message_size = self.call.server.get_limits().message_size;
            parsing_within(
                HooksCall {
                    message_size,
                    bound,
                },
                parse,
            )
        })
    }

    /// The call's context.
    pub fn context(&self) -> &Context {
        &self.call.cx
    }

    /// Adds a value to the context that later hooks and the handler get.
    #[must_use]
    pub fn with<T: Send + Sync + 'static>(mut self, value: T) -> Self {
        self.call.cx = self.call.cx.with(value);
        self
    }

    /// Replaces the arguments, with JSON text or a [`Value`](crate::Value). They are checked as a caller's are.
    #[must_use]
    pub fn with_arguments(mut self, arguments: impl fmt::Display) -> Self {
        self.call.arguments = Text::Shared(arguments.to_string().into());
        self
    }

    /// A successful result of the hook's own, for a tool with no declared output.
    pub fn answer(&self, content: impl Into<Content>) -> Outcome {
        match self.tool.operation.spec.output {
            None => Outcome::new(Status::Ok, content),
            Some(_) => invalid_output(
                &self.tool.operation,
                "a hook gave no `structuredContent`; use `answer_structured`",
            ),
        }
    }

    /// The same for a tool with an output: its whole `structuredContent`, which is checked as a handler's is.
    pub fn answer_structured(&self, json: impl fmt::Display) -> Outcome {
        // Compact, since a line break would end a message on stdio.
        let compact =
            serde_json::from_str::<crate::Value>(&json.to_string()).map(|value| value.to_string());
        structured(
            self.call.server(),
            &self.tool.operation,
            compact.map_err(|error| error.to_string()),
        )
    }

    /// Runs the later hooks, the checks and the handler.
    pub async fn run(&self) -> Outcome {
        let policy = self.call.server.policy();
        if let Some(hook) = policy.hooks.get(self.next_hook) {
            let inner = Self {
                next_hook: self.next_hook + 1,
                ..self.clone()
            };
            return match catching(Box::pin(async { hook(inner).await })).await {
                Ok(mut outcome) => {
                    outcome
                        .blocks
                        .append(&mut self.call.cx.take_attachments().blocks);
                    outcome
                }
                Err(panic) => policy.panicked(self.tool.name(), &*panic),
            };
        }
        if self.call.is_hidden {
            return Outcome::new(Status::Hidden, crate::UnknownTool::new(self.tool.name()).0);
        }
        let running = self.call.run_handler(None);
        running.finish(self.call.server(), &self.call.cx).await
    }
}

impl fmt::Debug for Call {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.debug_struct("Call")
            .field("tool", &self.tool.name())
            .finish_non_exhaustive()
    }
}
