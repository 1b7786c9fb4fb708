//! Runs a call as a task.

use std::sync::Arc;
use std::time::Duration;

use tokio::time::timeout;

use super::record::{RENEWAL, Record, Task};
use crate::handler::ask::Answerer;
use crate::json::Object;
use crate::protocol::error::RpcError;
use crate::protocol::reply::Reply;
use crate::protocol::retry::write_request;
use crate::server::call::{self, Arguments};
use crate::server::hub::{Notices, notices, split};
use crate::server::rounds;
use crate::server::supervise::Running;
use crate::support::log;
use crate::support::seal::random_id;
use crate::tool::Operation;
use crate::version::Version;
use crate::{Context, Outcome, Question, Status};

/// A refusal or a question that comes this soon is answered in the call itself, with no task.
const HEAD_START: Duration = Duration::from_millis(100);

/// Appends the reply for a new task, or else gives the outcome to answer with.
pub(super) async fn begin(
    reply: Reply<'_>,
    tool: &Operation,
    arguments: &str,
    cx: &Context,
    out: &mut String,
) -> Result<Option<Outcome>, RpcError> {
    let server = reply.server;
    let Some((task, created)) = Task::create(server, tool.name(), cx)
        .await
        .map_err(RpcError::store_failed)?
    else {
        let limit = server.get_limits().tasks_per_caller;
        let message = format!(
            "The caller's running tasks are at the limit of {limit} (tasks_per_caller), so the tool did not run. Wait for one, or cancel one."
        );
        return Ok(Some(Outcome::new(Status::Busy, message)));
    };
    // The task outlives the request, so hanging up must not cancel it.
    let own = cx.for_new_call().without_listeners();
    let own = cx.hand_over_dialogue(own);
    let first = call::start(server, tool, Arguments::Text(arguments), &own);
    let mut first = Box::pin(first.wait());
    let first = match timeout(HEAD_START, &mut first).await {
        Ok(outcome)
            if matches!(
                outcome.status(),
                Status::InvalidArguments
                    | Status::InputRequired
                    | Status::Unconfirmed
                    | Status::Forbidden
                    | Status::Hidden
            ) =>
        {
            let _ = task.forget().await;
            own.hand_over_dialogue(cx.clone());
            return Ok(Some(outcome));
        }
        Ok(outcome) => Running::Done(outcome),
        Err(_) => Running::Later(first),
    };
    let answerer = own
        .get::<Answerer>()
        .cloned()
        .unwrap_or_else(|| answerer(task.clone()));
    let running = rounds::go_on(
        server,
        tool,
        Arguments::Text(arguments),
        &own,
        first,
        answerer,
    );
    tokio::spawn(server.supervisor().track(
        see_through(task.clone(), running, own.clone()),
        false,
        &own,
    ));
    // The tool is running, so the client must get its task even if the store has just failed.
    let record = task.load().await.ok().flatten().unwrap_or(created);
    reply.write_as("task", out, |result| record.write_summary(&task.id, result));
    Ok(None)
}

/// Waits for news of this task, or for the time to renew its lease.
async fn news_of(task: &Task, notices: &mut Notices) {
    let heard = async { while split(&notices.next().await) != (notices::TASK, &task.id) {} };
    let _ = timeout(RENEWAL, heard).await;
}

async fn see_through(task: Task, running: Running<Outcome>, cx: Context) {
    // On a task of its own, so that a handler which computes cannot let the lease lapse.
    let mut keeper = tokio::task::JoinSet::new();
    keeper.spawn(keep_lease(task.clone(), cx));
    let outcome = running
        .wait()
        .await
        .within(task.server.get_limits().result_size);
    let result = Object::text(|result| outcome.write_members(Version::V2026_07_28, result));
    let mut end = |record: &mut Record| match outcome.status() {
        Status::Panicked => record.fail(&outcome.text()),
        _ => record.complete(&result),
    };
    const ATTEMPTS: usize = 5;
    for _ in 0..ATTEMPTS {
        match task.change(&mut end).await {
            Ok(_) => return,
            Err(error) => log::warning(format_args!("cannot store the result of a task: {error}")),
        }
        tokio::time::sleep(RENEWAL).await;
    }
}

/// Cancels the call once the task is over, or gone.
async fn keep_lease(task: Task, cx: Context) {
    let mut notices = task.server.hub().listen(task.server.name());
    loop {
        if let Ok(record) = task.change(&mut Record::renew).await
            && record.is_none_or(|record| record.is_over())
        {
            return cx.cancel();
        }
        news_of(&task, &mut notices).await;
    }
}

/// Puts a question in the task's record, and waits until a `tasks/update` has answered it.
fn answerer(task: Task) -> Answerer {
    struct Withdraw(Task, String);

    impl Drop for Withdraw {
        fn drop(&mut self) {
            let task = self.0.clone();
            let key = std::mem::take(&mut self.1);
            if let Ok(runtime) = tokio::runtime::Handle::try_current() {
                runtime.spawn(async move {
                    task.change(&mut |record| record.answer(&key, None))
                        .await
                        .is_ok()
                });
            }
        }
    }

    Answerer(Arc::new(move |question: Question| {
        let task = task.clone();
        Box::pin(async move {
            let unasked = |_| "The question could not be stored".to_owned();
            // A key is never used twice in one task.
            let key = format!("{}-{}", question.key, random_id().unwrap_or_default());
            let request = write_request(&question);
            let mut notices = task.server.hub().listen(task.server.name());
            task.change(&mut |record| record.ask(&key, &request))
                .await
                .map_err(unasked)?;
            let _withdraw = Withdraw(task.clone(), key.clone());
            loop {
                news_of(&task, &mut notices).await;
                if let Ok(Some(record)) = task.load().await
                    && let Some(result) = record.response(&key)
                {
                    return Ok(result.to_owned());
                }
            }
        })
    }))
}
