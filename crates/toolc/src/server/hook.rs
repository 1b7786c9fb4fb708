//! A call, as hooks see it.

use std::fmt;
use std::sync::Arc;

use crate::server::call::OutcomeFuture;
use crate::support::future::catching;
use crate::{Context, FromCall, InvalidValue, Outcome, Server, Status, Tool};

pub(crate) type Hook = dyn Fn(Call) -> OutcomeFuture + Send + Sync;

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
        tool: &Tool,
        arguments: &str,
        context: Context,
        is_hidden: bool,
    ) -> Self {
        Self {
            server: server.clone(),
            tool: tool.clone(),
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
        T::NAMES
            .contains(&self.tool.name())
            .then(|| T::from_call(self.tool.name(), &self.arguments))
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
        if let Some(hook) = self.server.0.hooks.get(self.next_hook) {
            let inner = Self {
                next_hook: self.next_hook + 1,
                ..self.clone()
            };
            let outcome = catching(Box::pin(async { hook(inner).await })).await;
            return outcome.unwrap_or_else(|panic| self.server.panicked(self.tool.spec, &*panic));
        }
        if self.is_hidden {
            return Outcome::new(Status::Hidden, crate::UnknownTool::new(self.tool.name()).0);
        }
        self.server
            .start_text(&self.tool, &self.arguments, &self.context)
            .finish(&self.server, &self.context)
            .await
    }
}

impl fmt::Debug for Call {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.debug_struct("Call")
            .field("tool", &self.tool.name())
            .finish_non_exhaustive()
    }
}
