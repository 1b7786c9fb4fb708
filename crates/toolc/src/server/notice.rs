//! What listeners are told.

use std::sync::Arc;

/// A notice says only that something has changed, and never how.
#[derive(Clone, PartialEq)]
pub(crate) enum Notice {
    /// The resource at this URI.
    Updated(Arc<str>),
    /// The list of `tools`, `resources` or `prompts`.
    List(Arc<str>),
    /// What the session with this key in the store has subscribed to.
    Watchlist(Arc<str>),
    /// The task with this id.
    Task(Arc<str>),
    /// Anything may have changed.
    Missed,
    /// This process is stopping.
    Closing,
}

/// Between replicas, a notice is a word and then what it is about. Released replicas read this too.
#[cfg(feature = "redis")]
impl Notice {
    pub fn to_text(&self) -> String {
        match self {
            Self::Updated(uri) => format!("updated {uri}"),
            Self::List(name) => format!("list {name}"),
            Self::Watchlist(key) => format!("watchlist {key}"),
            Self::Task(id) => format!("task {id}"),
            Self::Missed => "missed".to_owned(),
            Self::Closing => "closing".to_owned(),
        }
    }

    /// Reads a notice from another replica. An unknown word, as from a later release, gives `None`.
    pub fn parse(text: &str) -> Option<Self> {
        let (word, about) = text.split_once(' ').unwrap_or((text, ""));
        Some(match word {
            "updated" => Self::Updated(about.into()),
            "list" => Self::List(about.into()),
            "watchlist" => Self::Watchlist(about.into()),
            "task" => Self::Task(about.into()),
            "missed" => Self::Missed,
            _ => return None,
        })
    }
}
