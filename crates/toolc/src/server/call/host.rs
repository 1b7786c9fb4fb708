//! A call that the program itself makes, with no protocol in between: `Server::call`, or the rmcp mount.

use super::{ActiveCall, Round};
use crate::record::{Note, Refusal};
use crate::server::supervise::Running;
use crate::{Context, Outcome, Server, Status, UnknownTool};

impl<'a> ActiveCall<'a> {
    /// Begins the record, as a transport would, and resolves the call.
    pub fn for_host(
        server: &'a Server,
        name: &'a str,
        arguments: &'a str,
        cx: Context,
    ) -> Result<Self, UnknownTool> {
        let recording = server.begin_record(&cx);
        recording.note(|| Note::Request {
            method: "tools/call",
            is_recorded: true,
            name: Some(name),
            meta: None,
        });
        Self::of_tool(server, name, arguments, cx, &recording).inspect_err(|unknown| {
            recording.refuse(Refusal {
                status: Status::NotFound,
                code: None,
                message: unknown.to_string(),
                error_id: None,
            });
        })
    }

    /// Runs it to its end. It is cancelled if `stop` ends, or if this is dropped.
    pub async fn run_for_host(
        self,
        stop: impl Future<Output = ()>,
        size_limit: Option<usize>,
    ) -> Result<Outcome, UnknownTool> {
        let running = match self.first_round(None) {
            Running::Done(Round::Finished(outcome)) => Running::Done(self.end(outcome, size_limit)),
            first => {
                let call = self.clone().into_owned();
                // The task ends the record, since a write goes on after its caller has left.
                Running::Later(Box::pin(async move {
                    let last = match &call.cx.links().answerer {
                        Some(answerer) => call.answer_live(first, answerer).await,
                        None => first.wait().await,
                    };
                    call.end(last.into_outcome(), size_limit)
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

    fn end(&self, outcome: Outcome, size_limit: Option<usize>) -> Outcome {
        let outcome = outcome.within(size_limit.filter(|_| !self.is_hidden));
        self.recording.end(&outcome);
        outcome
    }
}
