//! A call whose questions are answered while it waits.

use std::sync::Arc;

use super::{ActiveCall, Round};
use crate::questions::answerer::Answerer;
use crate::questions::dialogue::MOST_ROUNDS;
use crate::questions::question::AskingCall;
use crate::server::supervise::Running;
use crate::support::future::run_until;
use crate::tool::dispatch::{HooksCall, parsing_within};
use crate::{FromCall, InvalidValue, Limits, Outcome, Question, Status};

impl Question {
    /// The call that asks as a manifest's generated `ToolCall`, if the tool is one of that manifest's.
    pub fn parse<T: FromCall>(&self) -> Option<Result<T, InvalidValue>> {
        let call = self
            .call
            .as_ref()
            .filter(|call| T::NAMES.contains(&call.name))?;
        let within = HooksCall {
            message_size: Limits::new().message_size,
            bound: call.bound.clone(),
        };
        Some(parsing_within(within, || {
            T::from_call(call.name, &call.arguments)
        }))
    }
}

impl ActiveCall<'_> {
    #[cold]
    fn as_asking(&self) -> Arc<AskingCall> {
        let spec = self.operation.spec;
        let id = self.cx.meta("claudecode/toolUseId");
        Arc::new(AskingCall {
            name: spec.name,
            arguments: spec
                .repaired(self.arguments(), self.server.get_limits())
                .unwrap_or_else(|_| self.arguments().to_owned()),
            bound: self.bound_values().and_then(Result::ok),
            id: id.and_then(|id| Some(id.as_str()?.to_owned())),
        })
    }

    /// Follows `first` with as many more rounds as the call needs. The result never asks.
    pub async fn answer_live(&self, first: Running<Round>, answerer: &Answerer) -> Round {
        let mut round = first.wait().await;
        for _ in 0..MOST_ROUNDS {
            let Round::Asks(mut questions) = round else {
                return round;
            };
            let call = self.as_asking();
            questions
                .iter_mut()
                .for_each(|question| question.call = Some(Arc::clone(&call)));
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
