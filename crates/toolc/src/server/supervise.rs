//! Runs a handler under cancellation and its timeout.

use std::panic::{AssertUnwindSafe, catch_unwind, resume_unwind};
use std::pin::Pin;
use std::task::{Poll, Waker};

use tracing::{Instrument, Span};

use super::call::Running;
use crate::json::Node;
use crate::support::future::{catching, run_until};
use crate::tool::dispatch::{Job, Reply};
use crate::tool::spec::ToolSpec;
use crate::{Context, Outcome, Server, Status, Tool, ToolError};

type Work = Pin<Box<dyn Future<Output = Reply> + Send>>;

impl Server {
    pub(super) fn start_handler(&self, tool: &Tool, arguments: Node<'_>, cx: &Context) -> Running {
        // An `x-rust-type`'s own serde code can panic too, so decoding is inside the net.
        catch_unwind(AssertUnwindSafe(|| {
            self.admit_and_poll(tool, arguments, cx)
        }))
        .unwrap_or_else(|panic| Running::Done(self.panicked(tool.spec, &*panic)))
    }

    fn admit_and_poll(&self, tool: &Tool, arguments: Node<'_>, cx: &Context) -> Running {
        let spec = tool.spec;
        if cx.is_cancelled() {
            return Running::Done(Outcome::cancelled());
        }
        if spec.timeout.is_some() && self.0.overdue.count() >= self.0.limits.calls_in_flight {
            return Running::Done(Outcome::busy());
        }
        let job = spec.admit(arguments, &self.0.limits, |arguments| {
            tool.handlers.start(tool.index, arguments, cx.clone())
        });
        let (work, is_droppable) = match job {
            Err(refusal) => return Running::Done(refusal),
            // The task that takes over polls again, which gives the handler a real waker.
            Ok(Job::Async(mut work)) => {
                match work
                    .as_mut()
                    .poll(&mut std::task::Context::from_waker(Waker::noop()))
                {
                    Poll::Ready(reply) => return Running::Done(self.conclude(spec, reply, cx)),
                    Poll::Pending => (work, tool.is_read_only()),
                }
            }
            Ok(Job::Blocking(work)) => (on_blocking_thread(work), false),
        };
        let server = self.clone();
        let cx = cx.clone();
        let counted = self.0.running.enter();
        Running::Later(Box::pin(async move {
            let supervised =
                catching(Box::pin(server.supervise(spec, work, is_droppable, cx))).await;
            drop(counted);
            supervised.unwrap_or_else(|panic| server.panicked(spec, &*panic))
        }))
    }

    async fn supervise(
        &self,
        spec: &'static ToolSpec,
        mut work: Work,
        is_droppable: bool,
        cx: Context,
    ) -> Outcome {
        let until_cancelled = async {
            if is_droppable {
                run_until(cx.cancelled(), &mut work).await
            } else {
                Some((&mut work).await)
            }
        };
        let conclude = |reply: Option<Reply>| {
            reply.map_or_else(Outcome::cancelled, |reply| self.conclude(spec, reply, &cx))
        };
        let Some(timeout) = spec.timeout else {
            return conclude(until_cancelled.await);
        };
        if let Ok(reply) = tokio::time::timeout(timeout, until_cancelled).await {
            return conclude(reply);
        }
        cx.cancel();
        if !is_droppable {
            self.finish_overdue(spec, work, cx);
        }
        let caution =
            " It may still finish, so its outcome is unknown. Check before you call it again.";
        let advice = if spec.read_only { "" } else { caution };
        Outcome::new(
            Status::TimedOut,
            format!("The tool timed out after {timeout:?}.{advice}"),
        )
    }

    /// Lets a handler run to its end after its timeout, and logs how it ended.
    fn finish_overdue(&self, spec: &'static ToolSpec, work: Work, cx: Context) {
        let server = self.clone();
        let counted = (self.0.running.enter(), self.0.overdue.enter());
        let task = async move {
            let outcome = match catching(work).await {
                Ok(reply) => server.conclude(spec, reply, &cx),
                Err(panic) => server.panicked(spec, &*panic),
            };
            crate::support::log::warning(format_args!(
                "{} ended after its timeout: {}",
                spec.name,
                outcome.status().as_str()
            ));
            drop(counted);
        };
        tokio::spawn(task.in_current_span());
    }
}

fn on_blocking_thread(work: Box<dyn FnOnce() -> Reply + Send>) -> Work {
    let span = Span::current();
    let thread = tokio::task::spawn_blocking(move || span.in_scope(work));
    Box::pin(async move {
        thread
            .await
            .unwrap_or_else(|error| match error.try_into_panic() {
                Ok(panic) => resume_unwind(panic),
                Err(error) => Err(ToolError::from(error)),
            })
    })
}
