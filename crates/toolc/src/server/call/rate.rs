//! The first round of a call, which is the only one that counts against a rate.

use super::{ActiveCall, Round, has_scopes};
use crate::Outcome;
use crate::json::Node;
use crate::server::supervise::Running;

impl ActiveCall<'_> {
    /// Whether the call counts against a rate. A hidden or forbidden call does not, and gets that refusal instead.
    #[inline]
    pub fn is_rated(&self) -> bool {
        self.server.limits_rate_of(self.operation.spec)
            && !self.is_hidden
            && has_scopes(self.operation.scopes(), &self.cx)
    }

    /// Counts the call, or gives its refusal.
    pub fn count(&self) -> Running<Option<Outcome>> {
        if self.is_rated() {
            self.server.count_call(self.operation.spec, &self.cx)
        } else {
            Running::Done(None)
        }
    }

    /// Counts the call, and begins its first round.
    #[inline]
    pub fn first_round(&self, parsed: Option<Node<'_>>) -> Running<Round> {
        match self.is_rated().then(|| self.count()) {
            None | Some(Running::Done(None)) => self.round(parsed),
            Some(Running::Done(Some(refusal))) => Running::Done(Round::Finished(refusal)),
            Some(counting) => {
                let call = self.clone().into_owned();
                let round = async move {
                    if let Some(refusal) = counting.wait().await {
                        return Round::Finished(refusal);
                    }
                    let first = call.round(None);
                    first.wait().await
                };
                let is_read_only = self.operation.is_read_only();
                Running::Later(
                    self.server
                        .supervisor()
                        .track(round, is_read_only, &self.cx),
                )
            }
        }
    }
}
