//! A set of tools, and the policies around them.

mod access;
pub(crate) mod call;
pub(crate) mod catalog;
pub(crate) mod changes;
mod export;
pub(crate) mod fit;
pub(crate) mod hub;
pub(crate) mod item;
#[allow(missing_docs, reason = "reached only through `__private`")]
pub(crate) mod late;
pub(crate) mod lookup;
pub(crate) mod notice;
mod observe;
mod parts;
mod policy;
mod rates;
pub(crate) mod registry;
#[cfg(feature = "redis")]
mod relay;
#[cfg(feature = "service")]
#[allow(missing_docs, reason = "reached only through `__private`")]
pub(crate) mod service;
pub(crate) mod settings;
mod shutdown;
#[allow(missing_docs, reason = "reached only through `__private`")]
pub(crate) mod spec;
pub(crate) mod supervise;

use std::error::Error;
use std::fmt::{self, Display};
use std::sync::Arc;

use crate::questions::trust::Trust;
use crate::record::Recorder;
use crate::support::lock;
use crate::support::rate::Rate;
use crate::tool::settings::Variables;
use crate::{
    Call, Context, DuplicateTool, Item, Limits, Outcome, Store, Tool, ToolSet, UnknownTool,
};
use call::ActiveCall;
use hub::Hub;
use parts::Parts;
use policy::Policy;
use rates::Rates;
use registry::{LiveTools, Registry};
use shutdown::Shutdown;
use supervise::Supervisor;

/// An MCP server. Clones are cheap, and share the handlers.
///
/// The generated `server` function makes one. [`Server::new`] and [`Server::with_tools`]
/// combine tool sets from any manifests.
#[derive(Clone)]
#[non_exhaustive]
pub struct Server(Arc<Inner>);

#[derive(Clone, Default)]
pub(crate) struct Inner {
    pub identity: Identity,
    pub registry: Registry,
    policy: Policy,
    recorder: Arc<Recorder>,
    limits: Limits,
    rate: Option<Rate>,
    /// For `exercise`, which calls each tool many times.
    pub ignores_rates: bool,
    supervisor: Supervisor,
    trust: Trust,
    variables: Arc<Variables>,
    prepare: Option<Arc<late::Prepare>>,
    shared: Arc<Shared>,
    catalog: Option<Arc<catalog::Catalog>>,
    #[cfg(feature = "forward")]
    pub upstream: UpstreamState,
}

#[cfg(feature = "forward")]
#[derive(Clone, Default)]
pub(crate) struct UpstreamState {
    /// The operator's choice, in place of the manifests'.
    pub url: Option<String>,
    /// One for each manifest. Only the forwarder knows their type.
    pub connections: Arc<std::sync::Mutex<Vec<Arc<dyn std::any::Any + Send + Sync>>>>,
}

/// What stays the same for a server's clones, however each is changed.
#[derive(Default)]
struct Shared {
    hub: Hub,
    parts: Parts,
    live_tools: LiveTools,
    rates: Rates,
    shutdown: Shutdown,
}

/// What a server says of itself.
#[derive(Clone, Default)]
pub(crate) struct Identity {
    pub name: String,
    pub version: String,
    pub title: Option<String>,
    pub instructions: Option<String>,
    pub has_logging: bool,
}

impl Server {
    /// A server with no tools yet.
    pub fn new(name: impl Into<String>, version: impl Into<String>) -> Self {
        Self(Arc::default()).change(|inner| {
            inner.identity.name = name.into();
            inner.identity.version = version.into();
        })
    }

    pub(crate) fn change(mut self, change: impl FnOnce(&mut Inner)) -> Self {
        change(Arc::make_mut(&mut self.0));
        self
    }

    /// Adds a tool set.
    ///
    /// # Errors
    ///
    /// If one of its names or aliases is taken.
    pub fn with_tools(self, tools: ToolSet) -> Result<Self, DuplicateTool> {
        self.0.registry.check_free(&tools.0)?;
        self.parts().link_for(&tools.0);
        Ok(self.change(|inner| inner.registry.add(tools.0)))
    }

    /// Sets the name that clients show to people.
    #[must_use]
    pub fn title(self, title: impl Into<String>) -> Self {
        self.change(|inner| inner.identity.title = Some(title.into()))
    }

    /// Sets the advice on using the server that clients pass to the model.
    #[must_use]
    pub fn instructions(self, instructions: impl Into<String>) -> Self {
        self.change(|inner| inner.identity.instructions = Some(instructions.into()))
    }

    /// Replaces the default [`Limits`].
    #[must_use]
    pub fn limits(self, limits: Limits) -> Self {
        self.change(|inner| inner.limits = limits)
    }

    /// Replaces the store in memory, as `--store` does. Call it before you clone the server, since
    /// clones share their notices of change.
    #[must_use]
    pub fn store(self, store: Store) -> Self {
        #[cfg(feature = "redis")]
        {
            let relay = || relay::Relay::new(store.clone(), self.name());
            *lock(&self.hub().relay) = store.0.is_shared().then(relay);
        }
        self.change(|inner| inner.trust.store = store)
    }

    /// Lets clients keep lists and embedded resources for this long. A new build is then not seen for as long.
    ///
    /// A result that a filter, a guard, a role or [`Server::changes`] can change is never cached.
    #[must_use]
    pub fn cache_ttl(self, ttl: std::time::Duration) -> Self {
        self.change(|inner| inner.policy.cache_ttl = Some(ttl))
    }

    /// Sets the secrets that seal what clients carry, in place of `TOOLC_STATE_KEY`. The first
    /// seals, and any of them opens.
    #[must_use]
    pub fn state_keys(self, keys: impl IntoIterator<Item: Into<String>>) -> Self {
        self.change(|inner| {
            inner.trust.given_keys = Some(keys.into_iter().map(Into::into).collect());
            inner.trust.keys = Arc::default();
        })
    }

    /// Wraps each call of a tool that has passed its scopes and its rate, on every transport. The
    /// first hook added is the outermost. [`Server::observe`] also sees what is refused before that.
    ///
    /// ```
    /// use toolc::{Call, Outcome, Server};
    ///
    /// struct Admin;
    ///
    /// let server = Server::new("shop", "1.0.0").hook(|call: Call| async move {
    ///     if !call.tool().is_read_only() && call.context().get::<Admin>().is_none() {
    ///         return Outcome::refused("Only an administrator may change orders.");
    ///     }
    ///     let outcome = call.run().await;
    ///     eprintln!("{} {}", call.tool().name(), outcome.status().as_str());
    ///     outcome
    /// });
    /// ```
    #[must_use]
    pub fn hook<F>(self, hook: impl Fn(Call) -> F + Send + Sync + 'static) -> Self
    where
        F: Future<Output = Outcome> + Send + 'static,
    {
        self.change(|inner| {
            inner
                .policy
                .hooks
                .push(Arc::new(move |call| Box::pin(hook(call))))
        })
    }

    /// Hides a tool from a caller unless `allows` says yes: it is neither listed nor callable.
    ///
    /// Filters and hooks see only tools. [`Server::guard`] covers resources and prompts too.
    #[must_use]
    pub fn filter(self, allows: impl Fn(&Tool, &Context) -> bool + Send + Sync + 'static) -> Self {
        self.change(|inner| inner.policy.filters.push(Arc::new(allows)))
    }

    /// Hides a tool, resource, prompt or completion from a caller unless `allows` says yes.
    ///
    /// `allows` is asked about each item of a list, and about each item that is used or subscribed to.
    #[must_use]
    pub fn guard(
        self,
        allows: impl Fn(Item<'_>, &Context) -> bool + Send + Sync + 'static,
    ) -> Self {
        self.change(|inner| inner.policy.guards.push(Arc::new(allows)))
    }

    /// Shows the model a message for internal errors of type `E`, anywhere in the chain of causes.
    ///
    /// Where `message` gives `None`, the error stays masked.
    #[must_use]
    pub fn show_errors<E: Error + Send + Sync + 'static>(
        self,
        message: impl Fn(&E) -> Option<String> + Send + Sync + 'static,
    ) -> Self {
        let mapper = move |error: &anyhow::Error| {
            error
                .downcast_ref()
                .into_iter()
                .chain(error.chain().filter_map(|cause| cause.downcast_ref()))
                .find_map(&message)
        };
        self.change(|inner| inner.policy.error_mappers.push(Arc::new(mapper)))
    }

    /// Rewords the sentence that the model gets for a masked error. `sentence` takes the error's id.
    #[must_use]
    pub fn mask_errors(self, sentence: impl Fn(&str) -> String + Send + Sync + 'static) -> Self {
        self.change(|inner| inner.policy.mask = Some(Arc::new(sentence)))
    }

    /// Logs an output that breaks its schema, and sends it all the same. A client that checks results will refuse it.
    #[must_use]
    pub fn log_invalid_outputs(self) -> Self {
        self.change(|inner| inner.policy.sends_invalid_outputs = true)
    }

    /// The server's name.
    pub fn name(&self) -> &str {
        &self.0.identity.name
    }

    /// The tools that this caller may see, in the order of `tools/list`.
    ///
    /// Tools that [`Changes::add_tools`](crate::Changes::add_tools) has added are only in [`Server::current_tools`].
    pub fn tools<'a>(&'a self, cx: &'a Context) -> impl Iterator<Item = &'a Tool> {
        let is_there = |tool: &&Tool| !lock(&self.live_tools().overlay).has_removed(tool);
        self.all_tools()
            .iter()
            .filter(is_there)
            .filter(|tool| self.policy().allows(&tool.operation, cx))
    }

    /// The tools that this caller may see now, with those that were added while the server ran.
    pub fn current_tools(&self, cx: &Context) -> Vec<Tool> {
        let mut tools = lock(&self.live_tools().overlay).tools(&self.0.registry);
        tools.retain(|tool| self.policy().allows(&tool.operation, cx));
        tools
    }

    /// Every tool that it was built with, whoever may see it.
    pub fn all_tools(&self) -> &[Tool] {
        self.0.registry.tools()
    }

    /// The tool with this name or alias, whoever may see it.
    pub fn tool(&self, name: &str) -> Option<&Tool> {
        self.0.registry.tool(name)
    }

    /// Calls a tool, with the same checks, hooks and masking as any client gets.
    ///
    /// `arguments` is JSON text or a [`Value`](crate::Value). Cancelling `cx`, or dropping
    /// the future, cancels the call. It needs a tokio runtime.
    ///
    /// # Errors
    ///
    /// Only if there is no such tool for this caller. Every other failure is an [`Outcome`].
    pub fn call<A: Display>(
        &self,
        name: &str,
        arguments: A,
        cx: &Context,
    ) -> impl Future<Output = Result<Outcome, UnknownTool>> + Send + use<A> {
        let server = self.clone();
        let name = name.to_owned();
        let arguments = arguments.to_string();
        let host = cx.clone();
        async move {
            let cx = host.for_new_call().serving(&server);
            if host.is_cancelled() {
                cx.cancel();
            }
            let call = ActiveCall::for_host(&server, &name, &arguments, cx)?;
            call.run_for_host(host.cancelled(), server.get_limits().result_size)
                .await
        }
    }

    /// Ends the open subscriptions, and waits for handlers that are still running, at most for the grace period.
    ///
    /// Tasks that would outlast it are cancelled shortly before its end, and their records say so.
    /// The `serve` methods do this themselves. Returns whether all of them finished.
    pub async fn drain(&self) -> bool {
        let _grace = self.begin_shutdown();
        tokio::time::timeout(self.0.limits.grace, self.0.supervisor.running.idle())
            .await
            .is_ok()
    }

    pub(crate) fn identity(&self) -> &Identity {
        &self.0.identity
    }

    pub(crate) fn policy(&self) -> &Policy {
        &self.0.policy
    }

    pub(crate) fn get_limits(&self) -> &Limits {
        &self.0.limits
    }

    pub(crate) fn trust(&self) -> &Trust {
        &self.0.trust
    }

    /// Makes the handlers of a generated `server_with`.
    pub(crate) async fn make_handlers(&self) -> std::io::Result<()> {
        match &self.0.prepare {
            Some(prepare) => prepare(self.clone()).await.map_err(std::io::Error::other),
            None => Ok(()),
        }
    }

    #[cfg(feature = "forward")]
    pub(crate) fn upstream(&self) -> &UpstreamState {
        &self.0.upstream
    }

    pub(crate) fn supervisor(&self) -> &Supervisor {
        &self.0.supervisor
    }

    pub(crate) fn registry(&self) -> &Registry {
        &self.0.registry
    }

    pub(crate) fn hub(&self) -> &Hub {
        &self.0.shared.hub
    }

    pub(crate) fn parts(&self) -> &Parts {
        &self.0.shared.parts
    }

    pub(crate) fn live_tools(&self) -> &LiveTools {
        &self.0.shared.live_tools
    }

    pub(crate) fn tools_may_change(&self) -> bool {
        self.live_tools()
            .may_change
            .load(std::sync::atomic::Ordering::Relaxed)
    }

    /// Whether any operation that the server was built with may ask a question or a confirmation.
    #[cfg(any(feature = "http", feature = "redis"))]
    pub(crate) fn may_ask(&self) -> bool {
        self.registry()
            .all()
            .any(|operation| operation.spec.may_ask)
    }

    pub(crate) fn shutdown(&self) -> &Shutdown {
        &self.0.shared.shutdown
    }

    pub(crate) fn store_in_use(&self) -> &Store {
        &self.0.trust.store
    }

    /// Refuses a store that can never work. One that is only unreachable is logged.
    #[cfg(feature = "redis")]
    pub(crate) async fn check_store(&self) -> std::io::Result<()> {
        self.store_in_use().0.check().await?;
        if self.may_ask() {
            self.trust().warn_of_missing_key();
        }
        if !self.parts().is_empty() {
            self.hub().connect().await;
        }
        Ok(())
    }

    /// What every transport does as it starts.
    pub(crate) fn prepare(&self) {
        let specs = || self.registry().all().map(|operation| operation.spec);
        self.trust().warn_of_risks(|| {
            specs().any(|spec| spec.is_paged) && specs().all(|spec| !spec.may_ask)
        });
        self.hub().note_runtime();
    }
}

impl fmt::Debug for Server {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.debug_struct("Server")
            .field("name", &self.0.identity.name)
            .field("tools", &self.all_tools())
            .finish_non_exhaustive()
    }
}
