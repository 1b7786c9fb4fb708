//! Copies what Claude Code adds to its transcripts into the store, in order and off the driver's task.

use std::collections::HashSet;
use std::io;
use std::time::Duration;

use serde_json::{Value, json};
use tokio::sync::{mpsc, oneshot, watch};
use tokio::task::JoinSet;
use tokio::time::timeout;

use super::lease::Lease;
use super::record::Record;
use super::writer::Writer;
use super::{Sessions, is_id};
use crate::message::{list, text};
use crate::{Error, TurnResult};

/// How long the store may take.
const PATIENCE: Duration = Duration::from_secs(30);
/// How long a save waits for another writer, which is longer than a killed one's lease lasts.
const SAVE_WAIT: Duration = Duration::from_secs(15);
/// Claude Code reports a call about a tenth of a second after it makes it.
const REPORT_WAIT: Duration = Duration::from_secs(10);

type Done<E = Error> = oneshot::Sender<Result<(), E>>;

/// A prompt that waits for the lease.
pub(crate) struct Prompted {
    pub id: String,
    /// How long it waits for another writer.
    pub patience: Duration,
    /// Sends the prompt or refuses it, and says whether it was sent.
    pub then: Box<dyn FnOnce(Result<(), Error>) -> bool + Send>,
}

enum Order {
    Begin(Prompted),
    Adopt(Lease, Done<Option<Lease>>),
    Save(String, Vec<Record>),
    Vouch(Done),
    /// Saves all records, and frees the lease unless a prompt other than these is unanswered. An empty list counts
    /// every prompt as answered.
    End {
        prompts: Vec<String>,
        patience: Duration,
        done: Done,
    },
}

#[derive(Clone)]
pub(crate) struct Mirror {
    orders: mpsc::UnboundedSender<Order>,
    /// The ids of the calls that Claude Code has reported.
    reported: watch::Sender<HashSet<String>>,
}

fn gone() -> Error {
    Error::Store(io::Error::other("the store panicked"))
}

impl Mirror {
    /// `session` is the id that the conversation will have, if that is known.
    pub fn start(
        sessions: Sessions,
        restored: &[Record],
        session: Option<String>,
        tasks: &mut JoinSet<()>,
    ) -> Self {
        let (orders, received) = mpsc::unbounded_channel();
        tasks.spawn(run(Writer::new(sessions, restored), session, received));
        // A call that a hook deferred runs after the resume, and is not reported again.
        let reported = watch::Sender::new(restored.iter().flat_map(Record::call_ids).collect());
        Self { orders, reported }
    }

    async fn ask<E>(
        &self,
        order: impl FnOnce(Done<E>) -> Order,
        if_gone: impl FnOnce() -> E,
    ) -> Result<(), E> {
        let (done, answer) = oneshot::channel();
        let _ = self.orders.send(order(done));
        answer.await.unwrap_or_else(|_| Err(if_gone()))
    }

    pub fn begin_turn(&self, prompt: Prompted) {
        if let Err(mpsc::error::SendError(Order::Begin(prompt))) =
            self.orders.send(Order::Begin(prompt))
        {
            (prompt.then)(Err(gone()));
        }
    }

    /// Claude Code is idle, so the lease is freed even if no result has ended the turn.
    pub fn rest(&self) {
        let _ = self.orders.send(Order::End {
            prompts: Vec::new(),
            patience: Duration::ZERO,
            done: oneshot::channel().0,
        });
    }

    /// Adopts a lease for the next turn. The error gives it back if this conversation has fallen behind the store.
    pub async fn adopt(&self, lease: Lease) -> Result<(), Option<Lease>> {
        self.ask(|done| Order::Adopt(lease, done), || None).await
    }

    pub fn record(&self, frame: &Value) {
        let path = text(&frame["filePath"]);
        let steps: Vec<_> = path.trim_end_matches(".jsonl").split(['/', '\\']).collect();
        if let Some(at) = steps.iter().rposition(|step| is_id(step)) {
            let part = steps[at + 1..].join("/");
            let records = list(&frame["entries"], |entry| Record::new(&part, entry.clone()));
            let calls = Vec::from_iter(records.iter().flat_map(Record::call_ids));
            let _ = self.orders.send(Order::Save(steps[at].to_owned(), records));
            self.reported.send_modify(|reported| reported.extend(calls));
        }
    }

    /// Waits until a call is in the store, and this conversation is known to be the session's writer. A tool can then do
    /// nothing that a later history does not show, as a result or as a call whose outcome is unknown.
    pub async fn vouch_for(&self, call: Option<&str>) -> Result<(), Error> {
        if let Some(call) = call {
            let mut reported = self.reported.subscribe();
            let waited = timeout(
                REPORT_WAIT,
                reported.wait_for(|reported| reported.contains(call)),
            )
            .await
            .map(drop);
            waited.map_err(|_| {
                Error::Protocol("it did not report a call to the session store".to_owned())
            })?;
        }
        self.ask(Order::Vouch, gone).await
    }

    /// Claude Code notes a session's cost only as it exits, so that entry is written here, for each turn.
    pub async fn end_turn(&self, result: &TurnResult) -> Result<(), Error> {
        if is_id(&result.session_id) {
            let cost = json!({
                "type": "cost-state", "sessionId": result.session_id, "totalCostUSD": result.cost_usd.unwrap_or_default(),
                "modelUsage": result.raw["modelUsage"], "hasUnknownModelCost": false, "startTime": 0, "totalDuration": 0,
                "totalAPIDuration": 0, "totalAPIDurationWithoutRetries": 0, "totalToolDuration": 0, "totalLinesAdded": 0, "totalLinesRemoved": 0,
            });
            let _ = self.orders.send(Order::Save(
                result.session_id.clone(),
                vec![Record::new("", cost)],
            ));
        }
        let (prompts, patience) = (result.prompt_ids(), SAVE_WAIT);
        self.ask(
            |done| Order::End {
                prompts,
                patience,
                done,
            },
            gone,
        )
        .await
    }

    /// Saves what is left as the conversation ends.
    /// That is only Claude Code's own notes, so losing them to another writer is no error.
    pub async fn end(&self) -> Result<(), Error> {
        let (prompts, patience) = (Vec::new(), Duration::ZERO);
        match self
            .ask(
                |done| Order::End {
                    prompts,
                    patience,
                    done,
                },
                gone,
            )
            .await
        {
            Err(Error::SessionBusy | Error::SessionChanged) => Ok(()),
            ended => ended,
        }
    }
}

async fn in_time(
    limit: Duration,
    work: impl Future<Output = Result<(), Error>>,
) -> Result<(), Error> {
    timeout(limit, work)
        .await
        .map_err(|late| Error::Store(late.into()))?
}

/// After a failure, records pile up until someone needs them saved, so that a store that is down is not waited for again and again.
async fn run(
    mut writer: Writer,
    mut session: Option<String>,
    mut orders: mpsc::UnboundedReceiver<Order>,
) {
    let (mut has_failed, mut unanswered) = (false, HashSet::new());
    while let Some(order) = orders.recv().await {
        match order {
            Order::Begin(Prompted { id, patience, then }) => {
                let held = match &session {
                    Some(session) => {
                        in_time(
                            patience.saturating_add(PATIENCE),
                            writer.hold(session, patience),
                        )
                        .await
                    }
                    None => Ok(()),
                };
                // With the store down the turn still runs, but none of its writes do.
                if then(if let Err(Error::Store(_)) = held {
                    Ok(())
                } else {
                    held
                }) {
                    unanswered.insert(id);
                } else if unanswered.is_empty() {
                    writer.release().await;
                }
            }
            Order::Adopt(lease, done) => {
                let adopted = timeout(PATIENCE, writer.adopt(lease))
                    .await
                    .map_err(|_| None);
                let _ = done
                    .send(adopted.and_then(|adopted| adopted.map_err(|(_, lease)| Some(lease))));
            }
            Order::Save(id, records) => {
                let has_messages = records.iter().any(|record| record.message_id().is_some());
                writer.add(session.insert(id).clone(), &records);
                let is_in_turn = writer.is_holding() || !unanswered.is_empty();
                if !has_failed && (has_messages || is_in_turn) {
                    has_failed = in_time(PATIENCE, writer.save(SAVE_WAIT)).await.is_err();
                }
                if !is_in_turn {
                    writer.release().await;
                }
            }
            Order::Vouch(done) => {
                let session = session.as_deref().unwrap_or_default();
                let _ = done.send(in_time(PATIENCE, writer.vouch(session, SAVE_WAIT)).await);
            }
            Order::End {
                prompts,
                patience,
                done,
            } => {
                // Outside a turn, only notes are left. They wait for the next turn, unless someone waits for them.
                let is_wanted = !done.is_closed() || writer.is_holding() && !has_failed;
                let saved = if is_wanted {
                    in_time(PATIENCE, writer.save(patience)).await
                } else {
                    Ok(())
                };
                has_failed = saved.is_err();
                unanswered.retain(|id| !prompts.is_empty() && !prompts.contains(id));
                if unanswered.is_empty() {
                    writer.release().await;
                }
                let _ = done.send(saved);
            }
        }
    }
}
