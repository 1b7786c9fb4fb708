//! A call whose questions are answered while it waits.

use super::{ActiveCall, Round};
use crate::questions::answerer::Answerer;
use crate::questions::dialogue::MOST_ROUNDS;
use crate::server::supervise::Running;
use crate::support::future::run_until;
use crate::{Outcome, Status};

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
}
