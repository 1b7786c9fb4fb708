//! Runs any handler under cancellation, its timeout and a net for panics.
//!
//! A handler is polled once where its request was read, and gets a task only if it has to wait.
//! Only an async read is ever dropped. Any other handler is told, and runs to its end, so that a
//! write is not cut in half. A server that is stopping waits for those.

use std::any::Any;
use std::panic::{AssertUnwindSafe, catch_unwind, resume_unwind};
use std::sync::Arc;
use std::task::{Poll, Waker};
use std::time::Duration;

use tracing::{Instrument, Span};

use crate::support::counter::Counter;
use crate::support::future::{BoxFuture, catching, run_until};
use crate::tool::dispatch::Job;
use crate::{Context, Limits, Outcome, Server, Status};

/// How long a cancelled read still holds up the exit, so that its hooks can log it.
const HOOKS_TIME: Duration = Duration::from_millis(100);

/// Work that has begun. Most finishes at once, and never needs a task.
pub(crate) enum Running<T> {
    Done(T),
    /// This must be spawned, so that no caller can drop a write halfway.
    Later(BoxFuture<T>),
}

impl<T> Running<T> {
    /// Awaits the work in place. Only for a caller that is on a spawned task, and so is never dropped halfway.
    pub async fn wait(self) -> T {
        match self {
            Self::Done(output) => output,
            Self::Later(work) => work.await,
        }
    }
}

impl Running<Outcome> {
    /// Waits for the outcome. Dropping this cancels the call, and leaves it to end by itself.
    pub async fn finish(self, server: &Server, cx: &Context) -> Outcome {
        match self {
            Self::Done(outcome) => outcome,
            Self::Later(outcome) => {
                let guard = cx.cancel_on_drop();
                let joined = tokio::spawn(outcome.in_current_span()).await;
                guard.disarm();
                joined.unwrap_or_else(|error| {
                    server
                        .policy()
                        .masked(Status::Panicked, format_args!("a call was lost: {error}"))
                })
            }
        }
    }
}

/// How a handler is to be run.
#[derive(Clone, Copy)]
pub(crate) struct RunRules {
    pub timeout: Option<Duration>,
    pub is_read_only: bool,
}

/// How a handler ended.
pub(crate) enum Ended<T> {
    Returned(T),
    Panicked(Box<dyn Any + Send>),
    Cancelled,
    /// The handler did not run, because too many others have outlived their timeouts.
    Busy,
    /// The timeout passed. If the handler cannot be dropped, the future is the rest of its work, to be spawned.
    TimedOut(Duration, Option<BoxFuture<Ended<T>>>),
}

#[derive(Clone, Default)]
pub(crate) struct Supervisor {
    /// The handlers and hooks that a server which is stopping waits for.
    pub running: Arc<Counter>,
    /// Handlers that go on after their timeout.
    overdue: Arc<Counter>,
    /// The overdue handlers that are not read-only.
    pub overdue_writes: Arc<Counter>,
}

impl Supervisor {
    /// Why a handler may not begin: its call is cancelled, or too many handlers are overdue.
    #[inline]
    pub fn refusal<T>(&self, rules: RunRules, cx: &Context, limits: &Limits) -> Option<Ended<T>> {
        if cx.is_cancelled() {
            return Some(Ended::Cancelled);
        }
        (rules.timeout.is_some() && self.overdue.count() >= limits.calls_in_flight)
            .then_some(Ended::Busy)
    }

    #[inline]
    pub fn start<T: Send + 'static>(
        &self,
        job: Job<T>,
        rules: RunRules,
        cx: &Context,
    ) -> Running<Ended<T>> {
        let (work, is_droppable) = match job {
            Job::Async(mut work) => {
                // The task that takes over polls again, which gives the handler a real waker.
                let mut no_task = std::task::Context::from_waker(Waker::noop());
                match catch_unwind(AssertUnwindSafe(|| work.as_mut().poll(&mut no_task))) {
                    Ok(Poll::Ready(reply)) => return Running::Done(Ended::Returned(reply)),
                    Ok(Poll::Pending) => (work, rules.is_read_only),
                    Err(panic) => return Running::Done(Ended::Panicked(panic)),
                }
            }
            Job::Blocking(work) => (on_blocking_thread(work), false),
        };
        let watched = self.clone().watch(work, is_droppable, rules, cx.clone());
        Running::Later(Box::pin(or_panicked(Box::pin(watched))))
    }

    async fn watch<T: Send + 'static>(
        self,
        mut work: BoxFuture<T>,
        is_droppable: bool,
        rules: RunRules,
        cx: Context,
    ) -> Ended<T> {
        let until_cancelled = async {
            if is_droppable {
                run_until(cx.cancelled(), &mut work)
                    .await
                    .map_or(Ended::Cancelled, Ended::Returned)
            } else {
                Ended::Returned((&mut work).await)
            }
        };
        let Some(timeout) = rules.timeout else {
            return until_cancelled.await;
        };
        if let Ok(ended) = tokio::time::timeout(timeout, until_cancelled).await {
            return ended;
        }
        cx.cancel();
        if is_droppable {
            return Ended::TimedOut(timeout, None);
        }
        let counted = (
            self.overdue.enter(),
            (!rules.is_read_only).then(|| self.overdue_writes.enter()),
        );
        let rest = async move {
            let _counted = counted;
            Ended::Returned(work.await)
        };
        Ended::TimedOut(timeout, Some(Box::pin(or_panicked(Box::pin(rest)))))
    }

    /// Counts `work` as running until it ends. A read-only call stops counting shortly after it is cancelled.
    pub fn track<T: Send + 'static>(
        &self,
        work: impl Future<Output = T> + Send + 'static,
        is_read_only: bool,
        cx: &Context,
    ) -> BoxFuture<T> {
        let counted = self.running.enter();
        let cx = cx.clone();
        let mut work = Box::pin(work);
        Box::pin(async move {
            if is_read_only {
                let unwanted = async {
                    cx.cancelled().await;
                    tokio::time::sleep(HOOKS_TIME).await;
                };
                if let Some(output) = run_until(unwanted, &mut work).await {
                    return output;
                }
                drop(counted);
            }
            work.await
        })
    }
}

async fn or_panicked<T>(work: BoxFuture<Ended<T>>) -> Ended<T> {
    catching(work).await.unwrap_or_else(Ended::Panicked)
}

pub(super) fn on_blocking_thread<T: Send + 'static>(
    work: Box<dyn FnOnce() -> T + Send>,
) -> BoxFuture<T> {
    let span = Span::current();
    let thread = tokio::task::spawn_blocking(move || span.in_scope(work));
    Box::pin(async move {
        thread.await.unwrap_or_else(|error| {
            resume_unwind(
                error
                    .try_into_panic()
                    .unwrap_or_else(|_| Box::new("the runtime stopped")),
            )
        })
    })
}
