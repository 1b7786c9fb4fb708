//! What a handler knows of its call, beside the arguments.

use std::any::Any;
use std::fmt;
use std::sync::atomic::{AtomicBool, Ordering};
use std::sync::{Arc, Mutex, MutexGuard};

use serde_json::Value;
use tokio::sync::Notify;

use super::ask::dialogue::Dialogue;
use super::ask::question::Capabilities;
use crate::support::future::run_until;
use crate::support::lock;
use crate::{Block, Caller, Content, Progress};

/// Cancellation, progress, the request's `_meta`, and values that the host supplies.
///
/// Clones share one call. Hosts and tests start from [`Context::new`]:
///
/// ```
/// struct Customer(&'static str);
///
/// let cx = toolc::Context::new().with(Customer("li"));
/// assert_eq!(cx.get::<Customer>().map(|customer| customer.0), Some("li"));
/// ```
#[derive(Clone, Default)]
#[non_exhaustive]
pub struct Context {
    state: Arc<CallState>,
    values: Option<Arc<Values>>,
    meta: Option<Arc<str>>,
    /// What the client of the request can be asked.
    pub(crate) capabilities: Capabilities,
    progress: Option<Arc<dyn Fn(Progress) + Send + Sync>>,
}

#[derive(Default)]
struct CallState {
    cancelled: AtomicBool,
    on_cancel: Notify,
    notes: Mutex<Notes>,
}

#[derive(Default)]
struct Notes {
    attachments: Vec<Block>,
    /// Whether they stand in place of a typed output's JSON text.
    is_presented: bool,
    last_progress: Option<f64>,
    dialogue: Option<Box<Dialogue>>,
}

/// A list with the newest value first.
struct Values {
    value: Box<dyn Any + Send + Sync>,
    older: Option<Arc<Values>>,
}

impl Context {
    /// A context with no values, that reports progress to no one.
    pub fn new() -> Self {
        Self::default()
    }

    /// Adds a value, in place of any of the same type. The model cannot supply these.
    #[must_use]
    pub fn with<T: Send + Sync + 'static>(mut self, value: T) -> Self {
        self.values = Some(Arc::new(Values {
            value: Box::new(value),
            older: self.values.take(),
        }));
        self
    }

    /// Sets the request's `_meta`, as JSON text or a [`Value`].
    #[must_use]
    pub fn with_meta(mut self, meta: impl fmt::Display) -> Self {
        self.set_meta(&meta.to_string());
        self
    }

    /// Sends the call's progress reports to `receive`.
    #[must_use]
    pub fn on_progress(mut self, receive: impl Fn(Progress) + Send + Sync + 'static) -> Self {
        self.set_progress(receive);
        self
    }

    /// The host's value of type `T`. Over HTTP this also finds the request's
    /// `http::request::Parts`, and what is in their extensions.
    pub fn get<T: Send + Sync + 'static>(&self) -> Option<&T> {
        let found = self.own::<T>();
        #[cfg(feature = "rmcp")]
        let mounted = || self.own::<rmcp::model::Extensions>();
        #[cfg(feature = "rmcp")]
        let found = found
            .or_else(|| mounted()?.get())
            .or_else(|| mounted()?.get::<http::request::Parts>()?.extensions.get());
        #[cfg(feature = "http")]
        let found = found.or_else(|| self.own::<http::request::Parts>()?.extensions.get());
        found
    }

    /// Who is calling, if that is known.
    pub fn caller(&self) -> Option<&Caller> {
        self.get()
    }

    /// For whoever started the process, who has every scope unless the host names a caller.
    pub(crate) fn or_local_caller(&self) -> Self {
        let local = || Caller::new("local").with_every_scope();
        self.clone()
            .with(self.caller().cloned().unwrap_or_else(local))
    }

    /// Moves the questions and answers so far to another call's context.
    pub(crate) fn hand_over_dialogue(&self, mut other: Self) -> Self {
        other.capabilities = self.capabilities;
        let dialogue = self.notes().dialogue.take();
        other.notes().dialogue = dialogue;
        other
    }

    pub(crate) fn with_dialogue<T>(&self, work: impl FnOnce(&mut Dialogue) -> T) -> T {
        work(self.notes().dialogue.get_or_insert_default())
    }

    fn own<T: 'static>(&self) -> Option<&T> {
        std::iter::successors(self.values.as_deref(), |values| values.older.as_deref())
            .find_map(|values| values.value.downcast_ref())
    }

    /// One entry of the request's `_meta`. The client chose it, so it proves nothing.
    pub fn meta(&self, key: &str) -> Option<Value> {
        serde_json::from_str::<Value>(self.meta.as_deref()?)
            .ok()?
            .as_object_mut()?
            .remove(key)
    }

    /// Tells the client how far the call is, if it asked. A report that does not advance is dropped.
    pub fn progress(&self, progress: Progress) {
        let Some(receive) = &self.progress else {
            return;
        };
        {
            let mut notes = self.notes();
            if !progress.done.is_finite()
                || notes
                    .last_progress
                    .is_some_and(|last| progress.done <= last)
            {
                return;
            }
            notes.last_progress = Some(progress.done);
        }
        receive(progress);
    }

    /// Adds blocks after those of a successful result, such as a chart beside a typed output.
    ///
    /// What a hook attaches after [`Call::run`](crate::Call::run) is added to any result.
    pub fn attach(&self, content: impl Into<Content>) {
        self.notes().attachments.extend(content.into().0);
    }

    /// Gives the model this, such as Markdown, in place of the JSON text of a typed output.
    ///
    /// The output is still checked, and sent as `structuredContent`. Some clients show the model only that.
    pub fn present(&self, content: impl Into<Content>) {
        let mut notes = self.notes();
        notes.is_presented = true;
        notes.attachments.splice(..0, content.into().0);
    }

    /// Cancels the calls that were made with this context.
    pub fn cancel(&self) {
        self.state.cancelled.store(true, Ordering::SeqCst);
        self.state.on_cancel.notify_waiters();
    }

    /// Whether the call was cancelled or has timed out.
    pub fn is_cancelled(&self) -> bool {
        self.state.cancelled.load(Ordering::SeqCst)
    }

    /// Waits until the call is cancelled or times out.
    pub async fn cancelled(&self) {
        let notified = self.state.on_cancel.notified();
        if !self.is_cancelled() {
            notified.await;
        }
    }

    /// The same values and listeners, for a call of its own.
    #[doc(hidden)]
    pub fn for_new_call(&self) -> Self {
        Self {
            state: Arc::default(),
            values: self.values.clone(),
            meta: self.meta.clone(),
            capabilities: Capabilities::default(),
            progress: self.progress.clone(),
        }
    }

    /// As `for_new_call`, in the memory of the last such call if nothing holds on to that.
    #[inline]
    pub(crate) fn for_next_call(&mut self) -> Self {
        match Arc::get_mut(&mut self.state) {
            Some(state) => *state = CallState::default(),
            None => self.state = Arc::default(),
        }
        self.clone()
    }

    pub(crate) fn set_meta(&mut self, json: &str) {
        self.meta = Some(json.into());
    }

    pub(crate) fn set_progress(&mut self, receive: impl Fn(Progress) + Send + Sync + 'static) {
        self.progress = Some(Arc::new(receive));
    }

    /// Runs `work` to its end, and cancels this if `stop` ends first.
    pub(crate) async fn cancel_at<T>(
        &self,
        stop: impl Future<Output = ()>,
        work: impl Future<Output = T>,
    ) -> T {
        let mut work = std::pin::pin!(work);
        if let Some(output) = run_until(stop, work.as_mut()).await {
            return output;
        }
        self.cancel();
        work.await
    }

    pub(crate) fn cancel_on_drop(&self) -> CancelOnDrop {
        CancelOnDrop(Some(self.clone()))
    }

    /// With whether they stand in place of a typed output's text.
    pub(crate) fn take_attachments(&self) -> (Vec<Block>, bool) {
        let mut notes = self.notes();
        (
            std::mem::take(&mut notes.attachments),
            std::mem::take(&mut notes.is_presented),
        )
    }

    fn notes(&self) -> MutexGuard<'_, Notes> {
        lock(&self.state.notes)
    }
}

/// Cancels a call whose caller has gone.
pub(crate) struct CancelOnDrop(Option<Context>);

impl CancelOnDrop {
    pub fn disarm(mut self) {
        self.0 = None;
    }
}

impl Drop for CancelOnDrop {
    fn drop(&mut self) {
        if let Some(cx) = &self.0 {
            cx.cancel();
        }
    }
}

impl fmt::Debug for Context {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.debug_struct("Context")
            .field("cancelled", &self.is_cancelled())
            .finish_non_exhaustive()
    }
}
