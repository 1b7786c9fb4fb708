//! The host's functions that a conversation calls.

use std::sync::Arc;

use toolc::Context;

use crate::hooks::chain::{Callback, Callbacks, Hook, callback};
use crate::hooks::{
    Event, Permission, PermissionRequest, PostToolUse, PostToolUseFailure, PreToolUse, Reply,
};
use crate::{Decision, Error, Options, Rule, ToolDone, ToolProgress, ToolUse};

impl Options {
    /// The values that in-process handlers, hooks, filters and callbacks get, such as the signed-in customer.
    #[must_use]
    pub fn context(self, context: Context) -> Self {
        Self { context, ..self }
    }

    /// Answers what in-process tools ask, such as their confirmations. Claude Code cannot, so
    /// without this a tool that asks does not run.
    #[must_use]
    pub fn on_question<F>(
        mut self,
        answer: impl Fn(toolc::Question) -> F + Send + Sync + 'static,
    ) -> Self
    where
        F: Future<Output = toolc::Result<toolc::Answer>> + Send + 'static,
    {
        self.callbacks.on_question = Some(callback(answer));
        self
    }

    /// Decides on calls that no rule covers. An error or a panic denies the call.
    ///
    /// The context has the conversation's values. If the turn is interrupted, it is cancelled and
    /// the future is dropped.
    #[must_use]
    pub fn on_permission<F>(
        mut self,
        decide: impl Fn(PermissionRequest, Context) -> F + Send + Sync + 'static,
    ) -> Self
    where
        F: Future<Output = toolc::Result<Permission>> + Send + 'static,
    {
        self.callbacks.on_permission = Some(callback(move |(request, cx)| decide(request, cx)));
        self
    }

    /// The short form of [`Options::on_permission`].
    #[must_use]
    pub fn can_use_tool<F>(self, decide: impl Fn(ToolUse) -> F + Send + Sync + 'static) -> Self
    where
        F: Future<Output = toolc::Result<Decision>> + Send + 'static,
    {
        self.on_permission(move |request, _| {
            let decision = decide(request.call);
            async move { Ok(decision.await?.into_permission()) }
        })
    }

    /// Adds a [hook](crate::hooks) for the event that it takes. Its context is as for [`Options::on_permission`].
    #[must_use]
    pub fn hook<E: Event, F>(
        mut self,
        hook: impl Fn(E, Context) -> F + Send + Sync + 'static,
    ) -> Self
    where
        F: Future<Output = toolc::Result<Reply<E>>> + Send + 'static,
    {
        self.callbacks.hooks.push(Hook::new(hook));
        self
    }

    /// Adds a hook for only some tools, subagents or kinds: [`Rule`]s, or names in which `*` is any text.
    #[must_use]
    pub fn hook_matching<E: Event, F>(
        mut self,
        matchers: impl IntoIterator<Item: Into<Rule>>,
        hook: impl Fn(E, Context) -> F + Send + Sync + 'static,
    ) -> Self
    where
        F: Future<Output = toolc::Result<Reply<E>>> + Send + 'static,
    {
        let mut hook = Hook::new(hook);
        hook.matchers = Some(matchers.into_iter().map(Into::into).collect());
        self.callbacks.hooks.push(hook);
        self
    }

    /// Adds a hook before every call, allowed ones too. An error or a panic denies the call.
    ///
    /// [`Decision::Allow`] here only means "no objection": the permission rules still apply.
    #[must_use]
    pub fn before_tool<F>(self, hook: impl Fn(ToolUse) -> F + Send + Sync + 'static) -> Self
    where
        F: Future<Output = toolc::Result<Decision>> + Send + 'static,
    {
        self.hook(move |event: PreToolUse, _| {
            let decision = hook(event.call);
            async move { Ok(decision.await?.into_reply()) }
        })
    }

    /// Adds a hook after every call that ran, failed ones too. It only watches, so its own failure is only logged.
    #[must_use]
    pub fn after_tool<F>(self, hook: impl Fn(ToolDone) -> F + Send + Sync + 'static) -> Self
    where
        F: Future<Output = toolc::Result<()>> + Send + 'static,
    {
        let hook = callback(hook);
        self.observer(hook.clone(), |event: PostToolUse| {
            ToolDone::new(event.call, Ok(event.output))
        })
        .observer(hook, |event: PostToolUseFailure| {
            ToolDone::new(event.call, Err(event.error))
        })
    }

    fn observer<E: Event>(mut self, hook: Callback<ToolDone, ()>, done: fn(E) -> ToolDone) -> Self {
        let mut hook = Hook::new(move |event: E, _| {
            let seen = hook(done(event));
            async move { seen.await.map(|()| Reply::pass()) }
        });
        hook.is_observer = true;
        self.callbacks.hooks.push(hook);
        self
    }

    /// Receives the progress that in-process tools report. It must not block.
    #[must_use]
    pub fn on_progress(self, receive: impl Fn(ToolProgress) + Send + Sync + 'static) -> Self {
        Self {
            on_progress: Some(Arc::new(receive)),
            ..self
        }
    }

    /// Receives each line of Claude Code's standard error. It must not block.
    #[must_use]
    pub fn on_stderr(self, receive: impl Fn(&str) + Send + Sync + 'static) -> Self {
        Self {
            on_stderr: Some(Arc::new(receive)),
            ..self
        }
    }

    pub(crate) fn resolved_callbacks(&self) -> Result<Callbacks, Error> {
        let mut callbacks = self.callbacks.clone();
        for hook in &mut callbacks.hooks {
            let Some(matchers) = &hook.matchers else {
                continue;
            };
            if hook.subject_key().is_none() {
                return Err(Error::InvalidOptions(format!(
                    "{} has nothing to match; use `hook`",
                    hook.event
                )));
            }
            hook.patterns = self.patterns(matchers)?;
        }
        Ok(callbacks)
    }
}
