//! A call whose questions are answered while it waits.

use super::{ActiveCall, Round};
use crate::questions::answerer::Answerer;
use crate::server::supervise::Running;
use crate::support::future::run_until;
use crate::{Outcome, Status, UnknownTool};

/// A handler that words its question anew each time would otherwise ask for ever.
const MOST_ROUNDS: usize = 20;

impl ActiveCall<'_> {
    /// Follows `first` with as many more rounds as the call needs. The result never asks.
    pub async fn answer_live(&self, first: Running<Round>, answerer: &Answerer) -> Round {
        let mut round = first.wait().await;
        for _ in 0..MOST_ROUNDS {
            let Round::Asks(questions) = round else {
                return round;
            };
            let asking = answerer.ask_all(questions, self.server.get_limits().answer_timeout);
            let Some(answers) = run_until(self.cx.cancelled(), asking).await else {
                return Round::Finished(Outcome::cancelled());
            };
            self.cx.with_dialogue(|dialogue| {
                answers.into_iter().for_each(|answer| dialogue.add(answer))
            });
            let next = self.round(None);
            round = next.wait().await;
        }
        if !matches!(round, Round::Asks(_)) {
            return round;
        }
        let cause = format_args!(
            "{} still asks after {MOST_ROUNDS} rounds; a question must read the same each time",
            self.operation.name()
        );
        Round::Finished(self.server.policy().masked(Status::InternalError, cause))
    }

    /// Runs a call that the program itself makes, with no protocol in between. It is cancelled if
    /// `stop` ends, or if this is dropped.
    pub async fn run_for_host(
        self,
        stop: impl Future<Output = ()>,
    ) -> Result<Outcome, UnknownTool> {
        let running = match (self.round(None), self.cx.links().answerer.clone()) {
            (Running::Done(Round::Finished(outcome)), _) => Running::Done(outcome),
            (first, answerer) => {
                let call = self.clone().into_owned();
                Running::Later(Box::pin(async move {
                    match answerer {
                        Some(answerer) => call.answer_live(first, &answerer).await.into_outcome(),
                        None => first.wait().await.into_outcome(),
                    }
                }))
            }
        };
        let outcome = self
            .cx
            .cancel_at(stop, running.finish(&self.server, &self.cx))
            .await;
        outcome.for_caller(&self.name)?;
        Ok(outcome)
    }
}
