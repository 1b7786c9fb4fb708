//! Copies what Claude Code adds to its transcripts into the store, in order and off the driver's task.

use std::collections::VecDeque;
use std::io;
use std::time::Duration;

use serde_json::Value;
use tokio::sync::{mpsc, oneshot};
use tokio::task::JoinSet;

use super::record::Record;
use super::{Sessions, is_id};
use crate::message::{list, text};

const PATIENCE: Duration = Duration::from_secs(30);

enum Order {
    Save(String, Vec<String>),
    Flush(oneshot::Sender<io::Result<()>>),
}

pub(crate) struct Mirror(mpsc::UnboundedSender<Order>);

impl Mirror {
    pub fn start(sessions: Sessions, tasks: &mut JoinSet<()>) -> Self {
        let (sender, orders) = mpsc::unbounded_channel();
        tasks.spawn(run(sessions, orders));
        Self(sender)
    }

    pub fn record(&self, frame: &Value) {
        let path = text(&frame["filePath"]);
        let steps: Vec<_> = path.trim_end_matches(".jsonl").split(['/', '\\']).collect();
        if let Some(at) = steps.iter().rposition(|step| is_id(step)) {
            let part = steps[at + 1..].join("/");
            let records = list(&frame["entries"], |entry| {
                Record::line(&part, entry.clone())
            });
            let _ = self.0.send(Order::Save(steps[at].to_owned(), records));
        }
    }

    pub async fn flush(&self) -> io::Result<()> {
        let (sender, done) = oneshot::channel();
        let _ = self.0.send(Order::Flush(sender));
        done.await
            .unwrap_or_else(|_| Err(io::Error::other("the store panicked")))
    }
}

/// After a failure, records pile up until the next flush, so that a store that is down is not
/// waited for again and again.
async fn run(sessions: Sessions, mut orders: mpsc::UnboundedReceiver<Order>) {
    let mut unsaved = VecDeque::new();
    while let Some(order) = orders.recv().await {
        match order {
            Order::Save(id, records) => {
                unsaved.push_back((id, records));
                if unsaved.len() == 1 {
                    let _ = save(&sessions, &mut unsaved).await;
                }
            }
            Order::Flush(done) => drop(done.send(save(&sessions, &mut unsaved).await)),
        }
    }
}

async fn save(
    sessions: &Sessions,
    unsaved: &mut VecDeque<(String, Vec<String>)>,
) -> io::Result<()> {
    while let Some((id, records)) = unsaved.front() {
        tokio::time::timeout(PATIENCE, sessions.0.append(id, records)).await??;
        unsaved.pop_front();
    }
    Ok(())
}
