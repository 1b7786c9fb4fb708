//! Runs a call as a task.

use std::io;
use std::pin::pin;
use std::sync::Arc;
use std::time::Duration;

use tokio::task::JoinSet;
use tokio::time::{sleep, sleep_until, timeout};

use super::lease::{Lease, RENEWAL};
use super::record::TaskRecord;
use super::stored::Task;

use crate::protocol::call::Begun;
use crate::protocol::error::RpcError;
use crate::protocol::responder::Responder;
use crate::questions::answerer::Answerer;
use crate::questions::unanswered::STOPPED;
use crate::server::call::{ActiveCall, Round};
use crate::server::hub::Notices;
use crate::server::notice::Notice;
use crate::server::supervise::Running;
use crate::support::future::run_until;
use crate::support::log;
use crate::support::seal::random_id;
use crate::tool::Operation;
use crate::version::Version;
use crate::{Context, Outcome, Question, Server, Status};

/// A refusal or a question that comes this soon is answered in the call itself, with no task.
const HEAD_START: Duration = Duration::from_millis(100);
/// A task is cancelled this long before the grace period ends. Its handler gets half, and its record the rest.
const LAST_CALL: Duration = Duration::from_secs(2);
/// For how many seconds the owner keeps a result that no one has read, in case the store loses it.
const KEPT_SECONDS: usize = 30;
/// How often a full store is offered a result, before the record says that it had no room.
const OFFERS: usize = 3;

/// Stores a task, and runs the call in the background.
pub(super) async fn begin(responder: Responder<'_>, call: &mut ActiveCall<'static>) -> Begun {
    let lease = match create(responder.server, call.operation(), &call.cx).await {
        Ok(lease) => Arc::new(lease),
        Err(refusal) => return Begun::NoTask(Round::Finished(refusal)),
    };
    call.cx = call.cx.detached();
    let mut first = Box::pin(call.round(None).wait());
    let first = match timeout(HEAD_START, &mut first).await {
        Ok(round) if !has_run(&round) => {
            let _ = lease.task.forget().await;
            return Begun::NoTask(round);
        }
        Ok(round) => Running::Done(round),
        Err(_) => Running::Later(first),
    };
    call.recording = call.recording.hand_to_task();
    let running = run_to_end(Arc::clone(&lease), call.clone(), first);
    tokio::spawn(
        responder
            .server
            .supervisor()
            .track(running, false, &call.cx),
    );
    let mut reply = String::new();
    responder.write_as("task", &mut reply, |result| {
        lease.last().write_summary(&lease.task.id, result)
    });
    Begun::Task(reply)
}

/// Whether a round got past its checks and its questions.
fn has_run(round: &Round) -> bool {
    let is_refusal = |status| {
        matches!(
            status,
            Status::InvalidArguments | Status::Unconfirmed | Status::Forbidden | Status::Hidden
        )
    };
    matches!(round, Round::Finished(outcome) if !is_refusal(outcome.status()))
}

/// Stores a new task. The call's confirmation is used up by now, so each refusal tells the model to call anew.
async fn create(server: &Server, tool: &Operation, cx: &Context) -> Result<Lease, Outcome> {
    let limits = server.get_limits();
    let record = TaskRecord::new(tool, cx, limits.task_lifetime);
    let (message, error_id) = match Lease::of_new_task(server, record, cx).await {
        Ok(Some(lease)) => return Ok(lease),
        Ok(None) => {
            let limit = limits.tasks_per_caller;
            let message = format!(
                "The caller's tasks are at the limit of {limit} (tasks_per_caller), so the tool did not run. Wait for one and get its result, or cancel one. Then make the call anew."
            );
            (message, None)
        }
        Err(error) => {
            let state = if error.kind() == io::ErrorKind::StorageFull {
                "full"
            } else {
                "unavailable"
            };
            let id = log::masked(format_args!("the store failed: {error}"));
            let message = format!(
                "The server's store is {state} (id {id}), so the tool did not run. Make the call anew shortly."
            );
            (message, Some(id))
        }
    };
    Err(Outcome::new(Status::Busy, message).with_error_id(error_id))
}

/// Waits for news of this task, or for the time to renew its lease.
async fn news_of(task: &Task, notices: &mut Notices) {
    let own = Notice::Task(task.id.as_str().into());
    let _ = timeout(RENEWAL, async { while notices.next().await != own {} }).await;
}

/// What a task's record says at its end.
enum Ending {
    /// The result as JSON text, and what else the caller should know.
    Completed(String, Option<&'static str>),
    Failed(String),
}

impl Ending {
    /// The task's ending for an outcome. This also ends the call's record.
    fn of(mut outcome: Outcome, call: &ActiveCall<'_>, remark: Option<&'static str>) -> Self {
        if outcome.status() == Status::Panicked {
            call.recording.end(&outcome);
            return Self::Failed(outcome.text());
        }
        let mut result = outcome.to_json_in(Version::V2026_07_28);
        if let Some(limit) = call
            .server()
            .get_limits()
            .result_size
            .filter(|limit| result.len() > *limit)
        {
            outcome = Outcome::too_large(result.len(), limit);
            result = outcome.to_json();
        }
        call.recording.end(&outcome);
        Self::Completed(result, remark)
    }

    fn write(&self, record: &mut TaskRecord) {
        match self {
            Self::Completed(result, remark) => record.complete(result, *remark),
            Self::Failed(message) => record.fail(message),
        }
    }
}

async fn run_to_end(lease: Arc<Lease>, call: ActiveCall<'static>, first: Running<Round>) {
    let cx = &call.cx;
    let answerer = cx
        .links()
        .answerer
        .clone()
        .unwrap_or_else(|| answerer(Arc::clone(&lease)));
    // The lease is renewed on a tokio task of its own, so that a handler which never yields cannot let it lapse.
    let mut keeper = JoinSet::new();
    keeper.spawn(keep_lease(Arc::clone(&lease), cx.clone()));
    // Let the keeper start: until then, tokio holds it for this thread.
    tokio::task::yield_now().await;
    let server = &lease.task.server;
    let last_call = LAST_CALL.min(server.get_limits().grace / 2);
    let grace_is_ending = async { sleep_until(server.shutdown().begun().await - last_call).await };
    let mut outcome = pin!(async { call.answer_live(first, &answerer).await.into_outcome() });
    if let Some(outcome) = run_until(grace_is_ending, &mut outcome).await {
        return finish(&lease, Ending::of(outcome, &call, None)).await;
    }
    cx.cancel();
    let stopped = || {
        call.recording.refuse(&RpcError::abandoned());
        Ending::Failed("The server stopped before the task ended, so its outcome is unknown. It will not run again.".to_owned())
    };
    match timeout(last_call / 2, &mut outcome).await {
        Ok(outcome) if outcome.status() == Status::Cancelled => finish(&lease, stopped()).await,
        Ok(outcome) => {
            let remark = "The server stopped, and told the tool to end early.";
            finish(&lease, Ending::of(outcome, &call, Some(remark))).await;
        }
        Err(_) => {
            // The task's end is stored now, and the handler is still awaited: a write is never dropped halfway.
            let lease = Arc::clone(&lease);
            let ending = stopped();
            let finishing = tokio::spawn(async move { finish(&lease, ending).await });
            outcome.await;
            let _ = finishing.await;
        }
    }
}

/// Stores the task's ending, and retries for as long as the task lives.
async fn finish(lease: &Arc<Lease>, mut ending: Ending) {
    // Only a shared store has other users, who may free some room.
    let offers = if lease.task.server.store_in_use().0.is_shared() {
        OFFERS
    } else {
        1
    };
    let mut refusals = 0;
    while let Err(error) = offer(lease, &ending).await {
        log::warning_once(format_args!(
            "cannot store the result of a task yet: {error}"
        ));
        refusals += usize::from(error.kind() == io::ErrorKind::StorageFull);
        match &ending {
            Ending::Completed(result, _) if refusals == offers => {
                let message = format!(
                    "The tool did run, but its result of {} bytes found no room in the server's store. Any change that it made stands.",
                    result.len()
                );
                log::warning(format_args!(
                    "the store is full, so a result of {} was dropped",
                    lease.last().tool()
                ));
                refusals += 1;
                ending =
                    Ending::Completed(Outcome::new(Status::InvalidOutput, message).to_json(), None);
            }
            _ => sleep(RENEWAL).await,
        }
    }
    if lease.task.server.store_in_use().0.is_shared() {
        tokio::spawn(keep_until_read(Arc::clone(lease), ending));
    }
}

/// Tries once to store the ending. A result that not even an empty store could hold fails without being copied.
async fn offer(lease: &Lease, ending: &Ending) -> io::Result<()> {
    let capacity = lease.task.server.store_in_use().0.capacity();
    if matches!(ending, Ending::Completed(result, _) if result.len() > capacity) {
        return Err(io::ErrorKind::StorageFull.into());
    }
    lease.change(&|record| ending.write(record)).await.map(drop)
}

async fn keep_until_read(lease: Arc<Lease>, ending: Ending) {
    let mut seconds = 0;
    while seconds < KEPT_SECONDS {
        sleep(RENEWAL).await;
        match lease.change(&|record| ending.write(record)).await {
            Ok(Some(record)) if !record.is_read() => seconds += 1,
            Ok(_) => return,
            Err(_) => {}
        }
    }
}

/// Cancels the call once the task is over, or gone.
async fn keep_lease(lease: Arc<Lease>, cx: Context) {
    let mut notices = lease.task.server.hub().listen();
    loop {
        news_of(&lease.task, &mut notices).await;
        if let Ok(record) = lease.change(&TaskRecord::renew).await
            && record.is_none_or(|record| record.is_over())
        {
            return cx.cancel();
        }
    }
}

/// Puts a question in the task's record, and waits until a `tasks/update` has answered it.
fn answerer(lease: Arc<Lease>) -> Answerer {
    struct Withdraw(Arc<Lease>, String);

    impl Drop for Withdraw {
        fn drop(&mut self) {
            let lease = Arc::clone(&self.0);
            let key = std::mem::take(&mut self.1);
            if let Ok(runtime) = tokio::runtime::Handle::try_current() {
                runtime.spawn(async move {
                    lease
                        .change(&|record| record.answer(&key, None))
                        .await
                        .is_ok()
                });
            }
        }
    }

    Answerer(Arc::new(move |question: Question| {
        let lease = Arc::clone(&lease);
        Box::pin(async move {
            // A key is never used twice in one task.
            let key = format!("{}-{}", question.key, random_id().unwrap_or_default());
            let request = question.to_request();
            let server = &lease.task.server;
            let mut notices = server.hub().listen();
            let _withdraw = Withdraw(Arc::clone(&lease), key.clone());
            let answered = async {
                loop {
                    if let Ok(Some(record)) =
                        lease.change(&|record| record.ask(&key, &request)).await
                        && let Some(result) = record.response(&key).filter(|_| !record.is_over())
                    {
                        return result.to_owned();
                    }
                    news_of(&lease.task, &mut notices).await;
                }
            };
            let stopping = async {
                server.shutdown().begun().await;
            };
            let answer = run_until(stopping, answered).await;
            answer.ok_or_else(|| STOPPED.to_owned())
        })
    }))
}
