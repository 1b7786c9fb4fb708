//! What a handler knows of its call, beside the arguments.

use std::any::Any;
use std::fmt;
use std::sync::atomic::{AtomicBool, Ordering};
use std::sync::{Arc, Mutex, MutexGuard};

use serde_json::{Map, Value};
use tokio::sync::Notify;

use super::progress::ProgressQueue;
use crate::questions::answerer::Answerer;
use crate::questions::capabilities::Capabilities;
use crate::questions::dialogue::Dialogue;
use crate::support::future::run_until;
use crate::support::lock;
use crate::support::trace::TraceContext;
use crate::{Answer, Block, Caller, Changes, Content, LogLevel, Progress};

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
    /// The host's own values. The runtime keeps nothing of its own there.
    values: Option<Arc<Values>>,
    meta: Option<Arc<str>>,
    /// What the client of the request can be asked.
    pub(crate) capabilities: Capabilities,
    links: Option<Arc<Links>>,
}

/// What a context's methods talk to: the server, the listeners and the sources of answers.
#[derive(Clone, Default)]
pub(crate) struct Links {
    /// The server that is calling, as its public handle.
    pub server: Option<Changes>,
    pub on_progress: Option<Arc<dyn Fn(Progress) + Send + Sync>>,
    pub on_log: Option<Arc<dyn Fn(LogLevel, Value) + Send + Sync>>,
    /// The host's `on_question`, which answers in place of the client.
    pub answerer: Option<Answerer>,
    /// A test's answers, by key.
    pub script: Vec<(String, Answer)>,
    /// The trace that the call's own requests carry on, on a server that is observed.
    pub trace: Option<TraceContext>,
    /// Whether a confirmation has a box that must be ticked.
    pub has_checkbox: bool,
    /// A test's values for bound fields, as a JSON object. They count only where the real source has none.
    pub stand_ins: Option<Arc<str>>,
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
    /// Whether the attached blocks replace a typed output's JSON text.
    is_presented: bool,
    result_meta: Option<Box<Map<String, Value>>>,
    /// What the runtime noted as the handler began, and needs for its result.
    kept: Option<Box<dyn Any + Send>>,
    last_progress: Option<f64>,
    dialogue: Option<Box<Dialogue>>,
}

/// What a handler has added to its result.
pub(crate) struct Attachments {
    pub blocks: Vec<Block>,
    /// Whether the blocks replace a typed output's JSON text.
    pub is_presented: bool,
    pub meta: Option<Box<Map<String, Value>>>,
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
        self.links_mut().on_progress = Some(Arc::new(receive));
        self
    }

    /// The host's value of type `T`. Over HTTP this also finds the request's
    /// `http::request::Parts`, and what is in their extensions.
    pub fn get<T: Send + Sync + 'static>(&self) -> Option<&T> {
        let server = || (self.links().server.as_ref()? as &dyn Any).downcast_ref();
        let found = server().or_else(|| self.own::<T>());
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

    /// The context for whoever started the process.
    /// Unless the host names a caller, it gets `local`, who has every scope.
    pub(crate) fn or_local_caller(&self) -> Self {
        let local = || Caller::operator("local");
        self.clone()
            .with(self.caller().cloned().unwrap_or_else(local))
    }

    /// A context for work that outlives its request. It takes the answers so far along. It is not
    /// cancelled with the request, and reports nothing to it.
    pub(crate) fn detached(&self) -> Self {
        let mut own = self.for_new_call();
        own.capabilities = self.capabilities;
        own.notes().dialogue = self.notes().dialogue.take();
        let links = own.links_mut();
        links.on_progress = None;
        links.on_log = None;
        own
    }

    pub(crate) fn links(&self) -> &Links {
        static NONE: Links = Links {
            server: None,
            on_progress: None,
            on_log: None,
            answerer: None,
            script: Vec::new(),
            trace: None,
            has_checkbox: false,
            stand_ins: None,
        };
        self.links.as_deref().unwrap_or(&NONE)
    }

    pub(crate) fn links_mut(&mut self) -> &mut Links {
        Arc::make_mut(self.links.get_or_insert_default())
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
        let Some(receive) = &self.links().on_progress else {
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

    /// Sends the client a log message, if it wants this level and the server has `logging: true`.
    ///
    /// The client sees all of it, so it must hold no secret. MCP deprecates this.
    pub fn log(&self, level: LogLevel, data: impl Into<Value>) {
        if let Some(receive) = &self.links().on_log {
            receive(level, data.into());
        }
    }

    /// Sends the call's log messages to `receive`.
    #[must_use]
    pub fn on_log(mut self, receive: impl Fn(LogLevel, Value) + Send + Sync + 'static) -> Self {
        self.links_mut().on_log = Some(Arc::new(receive));
        self
    }

    /// Adds blocks after those of a successful result, such as a chart beside a typed output.
    ///
    /// What a hook attaches after [`Call::run`](crate::Call::run) is added to any result.
    pub fn attach(&self, content: impl Into<Content>) {
        self.notes().attachments.extend(content.into().0);
    }

    /// Shows the model this content, such as Markdown, in place of the JSON text of a typed output.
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

    /// A context for a new call, with the same values and listeners, and a cancellation of its own.
    #[doc(hidden)]
    pub fn for_new_call(&self) -> Self {
        Self {
            state: Arc::default(),
            values: self.values.clone(),
            meta: self.meta.clone(),
            capabilities: Capabilities::default(),
            links: self.links.clone(),
        }
    }

    /// As `for_new_call`, but it reuses the last call's allocation once that call has let go of it.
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

    /// Takes the call's progress reports from now on.
    pub(crate) fn queue_progress(&mut self) -> ProgressQueue {
        let (queue, add) = ProgressQueue::new();
        self.links_mut().on_progress = Some(Arc::new(add));
        queue
    }

    /// Runs `work` to its end. If `stop` ends first, this context is cancelled, and `work` is still awaited.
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

    pub(crate) fn take_attachments(&self) -> Attachments {
        let mut notes = self.notes();
        Attachments {
            blocks: std::mem::take(&mut notes.attachments),
            is_presented: std::mem::take(&mut notes.is_presented),
            meta: notes.result_meta.take(),
        }
    }

    pub(crate) fn keep_for_result(&self, value: Box<dyn Any + Send>) {
        self.notes().kept = Some(value);
    }

    pub(crate) fn take_kept(&self) -> Option<Box<dyn Any + Send>> {
        self.notes().kept.take()
    }

    /// Sets an entry of the `_meta` of a tool's result, which hosts give to an app's view and not to the model.
    ///
    /// A key that starts with `io.modelcontextprotocol/` is the protocol's own, and is left out.
    pub fn attach_meta(&self, key: &str, value: impl Into<Value>) {
        if !key.starts_with("io.modelcontextprotocol/") {
            self.notes()
                .result_meta
                .get_or_insert_default()
                .insert(key.to_owned(), value.into());
        }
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
