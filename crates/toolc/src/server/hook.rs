//! A call, as hooks see it.

use std::fmt;
use std::sync::Arc;

use super::call::{Arguments, start_handler};
use crate::support::future::{BoxFuture, catching};
use crate::tool::Operation;
use crate::tool::dispatch::parsing_within;
use crate::{Context, FromCall, InvalidValue, Outcome, Server, Status, Tool};

pub(crate) type Hook = dyn Fn(Call) -> BoxFuture<Outcome> + Send + Sync;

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
                    outcome.blocks.append(&mut self.context.take_attachments());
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
