//! Carries notices between replicas, through the store.
//!
//! Whenever a notice may have been lost, on either side, listeners are told that anything may have changed.

use std::sync::{Arc, Mutex};
use std::time::Duration;

use tokio::sync::broadcast;
use tokio::task::JoinSet;

use super::notice::Notice;
use crate::Store;
use crate::store::Heard;
use crate::support::counter::Counted;
use crate::support::seal::random_id;
use crate::support::{lock, log};

const PAUSE: Duration = Duration::from_millis(500);

pub(crate) struct Relay {
    store: Store,
    channel: String,
    /// This process's id in its notices, so that it knows its own when they come back.
    origin: String,
    listening: Mutex<JoinSet<()>>,
    losses: Mutex<Losses>,
}

#[derive(Default)]
struct Losses {
    /// Whether a notice was lost since other replicas were last told of a loss.
    are_untold: bool,
    are_being_told: bool,
}

impl Relay {
    pub fn new(store: Store, server: &str) -> Arc<Self> {
        Arc::new(Self {
            store,
            channel: format!("notices:{server}"),
            origin: random_id().unwrap_or_default(),
            listening: Mutex::default(),
            losses: Mutex::default(),
        })
    }

    async fn send(&self, notice: &Notice) -> std::io::Result<()> {
        let message = format!("{} {}", self.origin, notice.to_text());
        self.store.0.publish(&self.channel, &message).await
    }

    /// Tries once to publish a notice. After a failure, `sending` is held until other replicas have been told of the
    /// loss, so that a server which is stopping waits for that.
    pub async fn publish(self: Arc<Self>, notice: Notice, sending: Counted) {
        let Err(error) = self.send(&notice).await else {
            return;
        };
        // A task's owner looks at its record every second anyway.
        if matches!(notice, Notice::Task(_)) {
            return;
        }
        log::warning_once(format_args!(
            "other replicas will hear of a change once the store is back: {error}"
        ));
        let mut losses = lock(&self.losses);
        losses.are_untold = true;
        if !std::mem::replace(&mut losses.are_being_told, true) {
            tokio::spawn(Arc::clone(&self).tell_of_losses(sending));
        }
    }

    async fn tell_of_losses(self: Arc<Self>, _sending: Counted) {
        let take_untold = || {
            let mut losses = lock(&self.losses);
            losses.are_being_told = std::mem::take(&mut losses.are_untold);
            losses.are_being_told
        };
        while take_untold() {
            while self.send(&Notice::Missed).await.is_err() {
                tokio::time::sleep(PAUSE).await;
            }
        }
    }

    /// Starts passing on the notices of other replicas. Gives `false` if the relay was listening already.
    pub fn listen(&self, local: &broadcast::Sender<Notice>) -> bool {
        let mut listening = lock(&self.listening);
        if !listening.is_empty() {
            return false;
        }
        let (store, channel, own) = (
            self.store.clone(),
            self.channel.clone(),
            self.origin.clone(),
        );
        let local = local.clone();
        listening.spawn(async move {
            let pass_on = |heard: Heard<'_>| {
                let notice = match heard {
                    Heard::Connected => Some(Notice::Missed),
                    Heard::Message(message) => {
                        let foreign = message.split_once(' ').filter(|(origin, _)| *origin != own);
                        foreign.and_then(|(_, notice)| Notice::parse(notice))
                    }
                };
                if let Some(notice) = notice {
                    let _ = local.send(notice);
                }
            };
            store.0.listen(&channel, &pass_on).await;
        });
        true
    }
}
