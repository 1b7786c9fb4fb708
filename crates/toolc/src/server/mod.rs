//! A set of tools, and the policies around them.

pub(crate) mod call;
mod conclude;
pub(crate) mod hook;
#[allow(missing_docs, reason = "reached only through `__private`")]
pub(crate) mod spec;
mod supervise;

use std::collections::BTreeMap;
use std::error::Error;
use std::fmt;
use std::panic::{AssertUnwindSafe, catch_unwind};
use std::sync::Arc;

use crate::server::hook::Hook;
use crate::support::counter::Counter;
use crate::{Call, Context, DuplicateTool, Limits, Outcome, Tool, ToolSet};

type Filter = dyn Fn(&Tool, &Context) -> bool + Send + Sync;
type ErrorMapper = dyn Fn(&anyhow::Error) -> Option<String> + Send + Sync;
type Mask = dyn Fn(&str) -> String + Send + Sync;

/// An MCP server. Clones are cheap, and share the handlers.
///
/// The generated `server` function makes one. [`Server::new`] and [`Server::with_tools`]
/// combine tool sets from any manifests.
#[derive(Clone)]
#[non_exhaustive]
pub struct Server(pub(crate) Arc<Inner>);

#[derive(Clone)]
pub(crate) struct Inner {
    pub name: String,
    pub version: String,
    pub title: Option<String>,
    pub instructions: Option<String>,
    tools: Vec<Tool>,
    /// Names and aliases, to places in `tools`.
    index: BTreeMap<&'static str, usize>,
    pub hooks: Vec<Arc<Hook>>,
    filters: Vec<Arc<Filter>>,
    pub error_mappers: Vec<Arc<ErrorMapper>>,
    pub mask: Arc<Mask>,
    pub limits: Limits,
    /// Handlers and hooks that have not finished.
    pub running: Arc<Counter>,
    /// Handlers that go on after their timeout.
    pub overdue: Arc<Counter>,
}

impl Server {
    /// A server with no tools yet.
    pub fn new(name: impl Into<String>, version: impl Into<String>) -> Self {
        Self(Arc::new(Inner {
            name: name.into(),
            version: version.into(),
            title: None,
            instructions: None,
            tools: Vec::new(),
            index: BTreeMap::new(),
            hooks: Vec::new(),
            filters: Vec::new(),
            error_mappers: Vec::new(),
            mask: Arc::new(|id| format!("The tool failed because of an internal error (id {id}).")),
            limits: Limits::default(),
            running: Arc::default(),
            overdue: Arc::default(),
        }))
    }

    fn change(mut self, change: impl FnOnce(&mut Inner)) -> Self {
        change(Arc::make_mut(&mut self.0));
        self
    }

    /// Adds a tool set.
    ///
    /// # Errors
    ///
    /// If one of its names or aliases is taken.
    pub fn with_tools(self, tools: ToolSet) -> Result<Self, DuplicateTool> {
        match tools
            .0
            .iter()
            .flat_map(|tool| tool.spec.names())
            .find(|name| self.0.index.contains_key(name))
        {
            Some(name) => Err(DuplicateTool(format!(
                "the server already has a tool named {name}"
            ))),
            None => Ok(self.add(tools.0)),
        }
    }

    pub(crate) fn add(self, tools: Vec<Tool>) -> Self {
        self.change(|inner| {
            for tool in tools {
                inner
                    .index
                    .extend(tool.spec.names().map(|name| (name, inner.tools.len())));
                inner.tools.push(tool);
            }
        })
    }

    /// Sets the name that clients show to people.
    #[must_use]
    pub fn title(self, title: impl Into<String>) -> Self {
        self.change(|inner| inner.title = Some(title.into()))
    }

    /// Sets the advice on using the server that clients pass to the model.
    #[must_use]
    pub fn instructions(self, instructions: impl Into<String>) -> Self {
        self.change(|inner| inner.instructions = Some(instructions.into()))
    }

    /// Replaces the default [`Limits`].
    #[must_use]
    pub fn limits(self, limits: Limits) -> Self {
        self.change(|inner| inner.limits = limits)
    }

    /// Wraps every call of a tool, on every transport. The first hook added is the outermost.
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
        self.change(|inner| inner.hooks.push(Arc::new(move |call| Box::pin(hook(call)))))
    }

    /// Hides a tool from a caller unless `allows` says yes: it is neither listed nor callable.
    #[must_use]
    pub fn filter(self, allows: impl Fn(&Tool, &Context) -> bool + Send + Sync + 'static) -> Self {
        self.change(|inner| inner.filters.push(Arc::new(allows)))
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
        self.change(|inner| inner.error_mappers.push(Arc::new(mapper)))
    }

    /// Rewords the sentence that the model gets for a masked error. `sentence` takes the error's id.
    #[must_use]
    pub fn mask_errors(self, sentence: impl Fn(&str) -> String + Send + Sync + 'static) -> Self {
        self.change(|inner| inner.mask = Arc::new(sentence))
    }

    /// The server's name.
    pub fn name(&self) -> &str {
        &self.0.name
    }

    /// The tools that the filters let this caller see, in the order of `tools/list`.
    pub fn tools<'a>(&'a self, cx: &'a Context) -> impl Iterator<Item = &'a Tool> {
        self.0.tools.iter().filter(|tool| self.allows(tool, cx))
    }

    /// Every tool, whoever may see it.
    pub fn all_tools(&self) -> &[Tool] {
        &self.0.tools
    }

    /// The tool with this name or alias, whoever may see it.
    pub fn tool(&self, name: &str) -> Option<&Tool> {
        self.0.index.get(name).map(|&place| &self.0.tools[place])
    }

    /// Waits for handlers that are still running, at most for the grace period.
    ///
    /// The `serve` methods do this themselves. Returns whether all of them finished.
    pub async fn drain(&self) -> bool {
        tokio::time::timeout(self.0.limits.grace, self.0.running.idle())
            .await
            .is_ok()
    }

    pub(crate) fn allows(&self, tool: &Tool, cx: &Context) -> bool {
        // A filter that panics has not said yes.
        self.0
            .filters
            .iter()
            .all(|allows| catch_unwind(AssertUnwindSafe(|| allows(tool, cx))).unwrap_or(false))
    }

    /// Whether every caller gets the same list.
    pub(crate) fn is_unfiltered(&self) -> bool {
        self.0.filters.is_empty()
    }

    /// The `tools` member of a `tools/list` result.
    pub(crate) fn write_tools(&self, cx: &Context, out: &mut String) {
        out.push_str(r#""tools":["#);
        for (position, tool) in self.tools(cx).enumerate() {
            if position > 0 {
                out.push(',');
            }
            out.push_str(tool.definition());
        }
        out.push(']');
    }
}

impl fmt::Debug for Server {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.debug_struct("Server")
            .field("name", &self.0.name)
            .field("tools", &self.0.tools)
            .finish_non_exhaustive()
    }
}
