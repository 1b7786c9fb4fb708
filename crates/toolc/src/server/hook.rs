//! A call, as hooks see it.

use std::fmt;
use std::sync::Arc;

use super::call::{Arguments, start_handler};
use super::conclude::{invalid_output, structured};
use crate::support::future::{BoxFuture, catching};
use crate::tool::Operation;
use crate::tool::dispatch::parsing_within;
use crate::{Content, Context, FromCall, InvalidValue, Outcome, Server, Status, Tool};

pub(crate) type Hook = dyn Fn(Call) -> BoxFuture<Outcome> + Send + Sync;

/// The name that a tool with aliases was called by.
struct CalledAs(&'static str);

#[inline]
pub(crate) fn note_name(cx: &mut Context, tool: &Operation, name: &str) {
    if tool.spec.names().nth(1).is_some() {
        let own = tool.spec.names().find(|own| *own == name);
        *cx = cx.clone().with(CalledAs(own.unwrap_or(tool.name())));
    }
}

/// A call on its way to a handler. See [`Server::hook`].
#[derive(Clone)]
#[non_exhaustive]
pub struct Call {
    server: Server,
    tool: Tool,
    arguments: Arc<str>,
    context: Context,
    is_hidden: bool,
    next_hook: usize,
}

impl Call {
    pub(crate) fn new(
        server: &Server,
        tool: &Operation,
        arguments: &str,
        context: Context,
        is_hidden: bool,
    ) -> Self {
        Self {
            server: server.clone(),
            tool: Tool {
                operation: tool.clone(),
            },
            arguments: arguments.into(),
            context,
            is_hidden,
            next_hook: 0,
        }
    }

    /// The tool. An alias has been resolved.
    pub fn tool(&self) -> &Tool {
        &self.tool
    }

    /// The name that the caller used, which may be an alias.
    pub fn name(&self) -> &str {
        let noted = self.context.get::<CalledAs>().map(|called| called.0);
        // A handler may have passed its own context on.
        noted
            .filter(|name| self.tool.operation.spec.names().any(|own| own == *name))
            .unwrap_or(self.tool.name())
    }

    /// The arguments as they were sent: JSON text, neither checked nor repaired.
    ///
    /// For a rule on their values, use [`Call::parse`].
    pub fn arguments(&self) -> &str {
        &self.arguments
    }

    /// The call as a manifest's generated `ToolCall`, if the tool is one of that manifest's.
    ///
    /// The arguments are checked and repaired as the server does, so they are what the handler gets.
    pub fn parse<T: FromCall>(&self) -> Option<Result<T, InvalidValue>> {
        let parse = || T::from_call(self.tool.name(), &self.arguments);
        T::NAMES
            .contains(&self.tool.name())
            .then(|| parsing_within(self.server.get_limits(), parse))
    }

    /// The call's context.
    pub fn context(&self) -> &Context {
        &self.context
    }

    /// Adds a value to the context that later hooks and the handler get.
    #[must_use]
    pub fn with<T: Send + Sync + 'static>(self, value: T) -> Self {
        Self {
            context: self.context.with(value),
            ..self
        }
    }

    /// Replaces the arguments, with JSON text or a [`Value`](crate::Value). They are checked as a caller's are.
    #[must_use]
    pub fn with_arguments(self, arguments: impl fmt::Display) -> Self {
        Self {
            arguments: arguments.to_string().into(),
            ..self
        }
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
            &self.server,
            &self.tool.operation,
            compact.map_err(|error| error.to_string()),
        )
    }

    /// Runs the later hooks, the checks and the handler.
    pub async fn run(&self) -> Outcome {
        let policy = self.server.policy();
        if let Some(hook) = policy.hooks.get(self.next_hook) {
            let inner = Self {
                next_hook: self.next_hook + 1,
                ..self.clone()
            };
            return match catching(Box::pin(async { hook(inner).await })).await {
                Ok(mut outcome) => {
                    outcome
                        .blocks
                        .append(&mut self.context.take_attachments().0);
                    outcome
                }
                Err(panic) => policy.panicked(self.tool.name(), &*panic),
            };
        }
        if self.is_hidden {
            return Outcome::new(Status::Hidden, crate::UnknownTool::new(self.tool.name()).0);
        }
        let arguments = Arguments::Text(&self.arguments);
        let running = start_handler(&self.server, &self.tool.operation, arguments, &self.context);
        running.finish(&self.server, &self.context).await
    }
}

impl fmt::Debug for Call {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.debug_struct("Call")
            .field("tool", &self.tool.name())
            .finish_non_exhaustive()
    }
}
