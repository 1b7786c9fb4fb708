//! Which session a conversation is, and where it is kept.

use crate::sessions::Restored;
use crate::{Options, Sessions};

impl Options {
    /// Continues the conversation with this session id.
    #[must_use]
    pub fn resume(self, session_id: impl Into<String>) -> Self {
        self.flag("resume", session_id.into())
    }

    /// Continues the newest conversation of the working directory, or of the session store, if there is one.
    #[must_use]
    pub fn continue_conversation(self) -> Self {
        self.switch("continue")
    }

    /// When resuming, drops what came after the message with this [id](crate::Message::id).
    #[must_use]
    pub fn resume_at(self, message_id: impl Into<String>) -> Self {
        self.flag("resume-session-at", message_id.into())
    }

    /// With [`Options::resume_at`], refuses to drop anything but the turn of the prompt with this id.
    #[must_use]
    pub fn resume_drops_turn(self, prompt_id: impl Into<String>) -> Self {
        self.flag("resume-drops-turn", prompt_id.into())
    }

    /// When resuming, goes on under a new id and leaves the original as it is.
    #[must_use]
    pub fn fork_session(self) -> Self {
        self.switch("fork-session")
    }

    /// The id of a new or forked session. It must be a UUID.
    #[must_use]
    pub fn session_id(self, id: impl Into<String>) -> Self {
        self.flag("session-id", id.into())
    }

    /// Saves each turn to this store before its result is given, and resumes only from this store.
    ///
    /// A turn holds the session's lease, so a second conversation's prompt waits for it, and then gets
    /// [`Error::SessionChanged`](crate::Error::SessionChanged). An in-process tool that may write runs only once its call is saved.
    #[must_use]
    pub fn session_store(self, sessions: Sessions) -> Self {
        Self {
            sessions: Some(sessions),
            ..self
        }
        .switch("session-mirror")
    }

    /// Keeps copies of the files that built-in tools edit, for [`Client::rewind_files`](crate::Client::rewind_files).
    #[must_use]
    pub fn checkpoint_files(self) -> Self {
        self.env("CLAUDE_CODE_ENABLE_SDK_FILE_CHECKPOINTING", "true")
    }

    /// The id that the conversation will have, unless Claude Code chooses one.
    pub(crate) fn own_session(&self, restored: Option<&Restored>) -> Option<String> {
        let resumed = restored
            .filter(|_| !self.switches.contains("fork-session"))
            .map(|restored| &restored.id);
        resumed.or(self.flags.get("session-id")).cloned()
    }

    pub(super) fn resumes(&self) -> bool {
        self.flags.contains_key("resume") || self.switches.contains("continue")
    }
}
