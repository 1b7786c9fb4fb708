//! Gets answers while the call waits.

use std::future::poll_fn;
use std::sync::Arc;
use std::task::Poll;
use std::time::Duration;

use super::dialogue::{Answered, is_result_for};
use super::question::Question;
use crate::support::future::{BoxFuture, catching};
use crate::support::meter::Gauge;

/// Gets a client's result as JSON text, or says why there is none.
///
/// It is the host's `on_question`, a request to a client before 2026-07-28, or a task's record.
#[derive(Clone)]
pub(crate) struct Answerer(
    pub Arc<dyn Fn(Question) -> BoxFuture<Result<String, String>> + Send + Sync>,
);

impl Answerer {
    /// Puts the questions all at once.
    pub async fn ask_all(&self, questions: Vec<Question>, patience: Duration) -> Vec<Answered> {
        let ask = |question| Box::pin(self.ask(question, patience));
        let mut awaited: Vec<_> = questions.into_iter().map(ask).collect();
        let mut answers = Vec::new();
        poll_fn(|task| {
            awaited.retain_mut(|asking| {
                asking
                    .as_mut()
                    .poll(task)
                    .map(|answer| answers.push(answer))
                    .is_pending()
            });
            if awaited.is_empty() {
                Poll::Ready(())
            } else {
                Poll::Pending
            }
        })
        .await;
        answers
    }

    async fn ask(&self, question: Question, patience: Duration) -> Answered {
        let _open = Gauge::OpenQuestions.enter();
        let answering = catching((self.0)(question.clone()));
        let result = match tokio::time::timeout(patience, answering).await {
            Ok(Ok(Ok(json))) if !is_result_for(question.kind, &json) => {
                Err("The client's answer was malformed".to_owned())
            }
            Ok(Ok(result)) => result,
            Ok(Err(_)) => Err("The user could not be asked".to_owned()),
            Err(_) => Err(format!("No answer came within {patience:?}")),
        };
        Answered {
            question: Some(question.digest()),
            key: question.key,
            result,
        }
    }
}
