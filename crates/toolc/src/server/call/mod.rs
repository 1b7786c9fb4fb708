//! One call of a tool, a resource or a prompt, from its name and arguments to its outcome.
//!
//! Every transport makes an [`ActiveCall`], and runs it in rounds. Most calls take one. A round
//! that ends with questions is followed by another, once those have answers.

mod conclude;
pub(crate) mod hook;
mod host;
mod live;
mod rate;
mod round;

use std::borrow::Cow;
use std::ops::Deref;
use std::sync::Arc;

use super::{catalog, lookup};
use crate::record::{Note, Recording};
use crate::tool::Operation;
use crate::{Context, Outcome, Server, Status, UnknownTool};
pub(crate) use round::Round;

/// A call that has been resolved, and has not ended. It borrows from its message until it has to wait.
#[derive(Clone)]
pub(crate) struct ActiveCall<'a> {
    server: Cow<'a, Server>,
    operation: Cow<'a, Operation>,
    /// What the caller called it: a name, an alias or a URI.
    name: Text<'a>,
    /// JSON text, as it was sent.
    arguments: Text<'a>,
    /// Whether a filter or a guard hides the tool from this caller. Hooks still see such a call.
    is_hidden: bool,
    pub cx: Context,
    pub recording: Recording,
}

#[derive(Clone)]
enum Text<'a> {
    Borrowed(&'a str),
    Shared(Arc<str>),
}

impl Deref for Text<'_> {
    type Target = str;

    fn deref(&self) -> &str {
        match self {
            Self::Borrowed(text) => text,
            Self::Shared(text) => text,
        }
    }
}

impl Text<'_> {
    fn into_shared(self) -> Text<'static> {
        Text::Shared(match self {
            Self::Borrowed(text) => text.into(),
            Self::Shared(text) => text,
        })
    }
}

impl<'a> ActiveCall<'a> {
    /// Finds the tool that a call is for, through an alias or the catalogue, and asks the filters once.
    #[inline]
    pub fn of_tool(
        server: &'a Server,
        name: &'a str,
        arguments: &'a str,
        cx: Context,
        recording: &Recording,
    ) -> Result<Self, UnknownTool> {
        if server.is_searched()
            && let Some((tool, arguments)) = catalog::resolve(server, name, arguments, &cx)
        {
            let (name, arguments) = (tool.operation.name(), Text::Shared(arguments.into()));
            return Ok(Self::new(
                server,
                Cow::Owned(tool.operation),
                name,
                arguments,
                cx,
                recording,
            ));
        }
        let operation = match lookup::tool(server, name).ok_or_else(|| UnknownTool::new(name))? {
            Cow::Borrowed(tool) => Cow::Borrowed(&tool.operation),
            Cow::Owned(tool) => Cow::Owned(tool.operation),
        };
        let is_hidden = !server.policy().allows(&operation, &cx);
        Ok(Self {
            is_hidden,
            ..Self::new(
                server,
                operation,
                name,
                Text::Borrowed(arguments),
                cx,
                recording,
            )
        })
    }

    /// A call of a resource or a prompt, or of one of their helpers. The lookup that found it has asked the guards.
    pub fn of_item(
        server: &'a Server,
        operation: &'a Operation,
        name: &'a str,
        arguments: &'a str,
        cx: Context,
        recording: &Recording,
    ) -> Self {
        Self::new(
            server,
            Cow::Borrowed(operation),
            name,
            Text::Borrowed(arguments),
            cx,
            recording,
        )
    }

    #[inline(always)]
    fn new(
        server: &'a Server,
        operation: Cow<'a, Operation>,
        name: &'a str,
        arguments: Text<'a>,
        mut cx: Context,
        recording: &Recording,
    ) -> Self {
        recording.note(|| Note::Resolved(operation.spec, Some(&arguments)));
        if let Some(trace) = recording.trace() {
            cx.links_mut().trace = Some(trace);
        }
        Self {
            server: Cow::Borrowed(server),
            operation,
            name: Text::Borrowed(name),
            arguments,
            is_hidden: false,
            cx,
            recording: recording.clone(),
        }
    }

    /// The same call, for work that outlives its message.
    pub fn into_owned(self) -> ActiveCall<'static> {
        ActiveCall {
            server: Cow::Owned(self.server.into_owned()),
            operation: Cow::Owned(self.operation.into_owned()),
            name: self.name.into_shared(),
            arguments: self.arguments.into_shared(),
            is_hidden: self.is_hidden,
            cx: self.cx,
            recording: self.recording,
        }
    }

    pub fn server(&self) -> &Server {
        &self.server
    }

    pub fn operation(&self) -> &Operation {
        &self.operation
    }

    pub fn name(&self) -> &str {
        &self.name
    }

    pub fn arguments(&self) -> &str {
        &self.arguments
    }

    /// The values of its bound fields as a JSON object, if it has any such fields.
    pub fn bound_values(&self) -> Option<Result<String, Outcome>> {
        let spec = self.operation.spec;
        Some(
            spec.bindings?
                .values(spec.settings, &self.cx, self.server.variables()),
        )
    }

    pub fn is_hidden(&self) -> bool {
        self.is_hidden
    }
}

#[inline]
pub(crate) fn has_scopes(scopes: &[&str], cx: &Context) -> bool {
    let is_held = |scope: &&str| cx.caller().is_some_and(|caller| caller.has_scope(scope));
    scopes.iter().all(is_held)
}

#[cold]
pub(crate) fn forbidden(name: &str, scopes: &[&str]) -> Outcome {
    let needed = scopes.join(" ");
    Outcome::new(
        Status::Forbidden,
        format!("The caller may not use {name}: it needs the scopes `{needed}`."),
    )
}
