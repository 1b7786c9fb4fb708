//! The one path from a tool's name and arguments to its outcome, for every transport.

use std::fmt::Display;
use std::pin::{Pin, pin};
use std::time::Instant;

use tracing::{Instrument, Span, field};

use crate::json::Node;
use crate::support::future::run_until;
use crate::{Call, Context, Outcome, Server, Status, Tool, UnknownTool};

pub(crate) type OutcomeFuture = Pin<Box<dyn Future<Output = Outcome> + Send>>;

/// A call that has begun. Most finish at once, and never need a task.
pub(crate) enum Running {
    Done(Outcome),
    /// This must be spawned, so that no caller can drop a write halfway.
    Later(OutcomeFuture),
}

/// Arguments inside a parsed message, or as text of their own.
#[derive(Clone, Copy)]
pub(crate) enum Arguments<'a> {
    Parsed(Node<'a>),
    Text(&'a str),
}

impl Server {
    /// Calls a tool, with the same checks, hooks and masking as any client gets.
    ///
    /// `arguments` is JSON text or a [`Value`](crate::Value). Cancelling `cx`, or dropping
    /// the future, cancels the call. It needs a tokio runtime.
    ///
    /// # Errors
    ///
    /// Only if there is no such tool for this caller. Every other failure is an [`Outcome`].
    pub fn call<A: Display>(
        &self,
        name: &str,
        arguments: A,
        cx: &Context,
    ) -> impl Future<Output = Result<Outcome, UnknownTool>> + Send + use<A> {
        let server = self.clone();
        let name = name.to_owned();
        let arguments = arguments.to_string();
        let host = cx.clone();
        async move {
            let cx = host.for_new_call();
            if host.is_cancelled() {
                cx.cancel();
            }
            let running = server.start(&name, Arguments::Text(&arguments), &cx)?;
            running
                .finish_or_cancel(&server, &cx, host.cancelled())
                .await
                .for_caller(&name)
        }
    }

    /// Begins a call, with a context of its own. The outcome must go through [`Outcome::for_caller`].
    pub(crate) fn start(
        &self,
        name: &str,
        arguments: Arguments<'_>,
        cx: &Context,
    ) -> Result<Running, UnknownTool> {
        let tool = self.tool(name).ok_or_else(|| UnknownTool::new(name))?;
        let span = tracing::info_span!(
            "tool_call",
            tool = tool.name(),
            outcome = field::Empty,
            duration_ms = field::Empty
        );
        if span.is_disabled() {
            return Ok(self.start_tool(tool, arguments, cx));
        }
        let began = Instant::now();
        let record = move |span: &Span, outcome: Outcome| {
            span.record("outcome", outcome.status().as_str());
            span.record("duration_ms", began.elapsed().as_secs_f64() * 1000.0);
            outcome
        };
        Ok(
            match span.in_scope(|| self.start_tool(tool, arguments, cx)) {
                Running::Done(outcome) => Running::Done(record(&span, outcome)),
                Running::Later(outcome) => Running::Later(Box::pin(async move {
                    record(&span, outcome.instrument(span.clone()).await)
                })),
            },
        )
    }

    fn start_tool(&self, tool: &Tool, arguments: Arguments<'_>, cx: &Context) -> Running {
        let is_hidden = !self.allows(tool, cx);
        let hidden = || Outcome::new(Status::Hidden, Vec::new());
        match (self.0.hooks.is_empty(), arguments) {
            (true, _) if is_hidden => Running::Done(hidden()),
            (true, Arguments::Parsed(arguments)) => self.start_handler(tool, arguments, cx),
            (true, Arguments::Text(arguments)) => self.start_text(tool, arguments, cx),
            (false, _) => {
                let text = match arguments {
                    Arguments::Parsed(arguments) => arguments.raw(),
                    Arguments::Text(arguments) => arguments,
                };
                let call = Call::new(self, tool, text, cx.clone(), is_hidden);
                let counted = self.0.running.enter();
                Running::Later(Box::pin(async move {
                    let outcome = call.run().await;
                    drop(counted);
                    // A hook's own refusal would give away that the tool exists.
                    if is_hidden { hidden() } else { outcome }
                }))
            }
        }
    }

    pub(crate) fn start_text(&self, tool: &Tool, arguments: &str, cx: &Context) -> Running {
        match tool.spec.parse(arguments, &self.0.limits) {
            Ok(document) => self.start_handler(tool, document.root(), cx),
            Err(refusal) => Running::Done(refusal),
        }
    }
}

impl Running {
    /// Waits for the outcome, and cancels the call if `cancelled` ends first.
    pub(crate) async fn finish_or_cancel(
        self,
        server: &Server,
        cx: &Context,
        cancelled: impl Future<Output = ()>,
    ) -> Outcome {
        let mut finished = pin!(self.finish(server, cx));
        if let Some(outcome) = run_until(cancelled, finished.as_mut()).await {
            return outcome;
        }
        cx.cancel();
        finished.await
    }

    /// Waits for the outcome. Dropping this cancels the call, and leaves it to end by itself.
    pub(crate) async fn finish(self, server: &Server, cx: &Context) -> Outcome {
        struct CancelOnDrop<'a>(Option<&'a Context>);

        impl Drop for CancelOnDrop<'_> {
            fn drop(&mut self) {
                self.0.inspect(|cx| cx.cancel());
            }
        }

        match self {
            Self::Done(outcome) => outcome,
            Self::Later(outcome) => {
                let mut guard = CancelOnDrop(Some(cx));
                let joined = tokio::spawn(outcome).await;
                guard.0 = None;
                joined.unwrap_or_else(|error| {
                    server.masked(Status::Panicked, format_args!("a call was lost: {error}"))
                })
            }
        }
    }
}
