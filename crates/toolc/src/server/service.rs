//! What another crate needs to serve tools that have no handler. The core knows nothing of how it does that.

use std::any::Any;
use std::sync::Arc;

use super::fit::Unread;
use crate::handler::error::Failure;
use crate::json::{Decoded, Document, Node, Unfit, unquoted};
use crate::support::future::BoxFuture;
use crate::support::{lock, log};
use crate::tool::binding::Source;
use crate::tool::dispatch::{Handlers, Job, Returned, Started, with_built_in};
use crate::tool::settings::{Settings, Variables};
use crate::tool::spec::ToolSpec;
use crate::{Context, Result, Status, ToolError, ToolSet};

pub trait Served: Sync {
    fn spec(&self) -> &'static ToolSpec;

    /// This runs before any confirmation, and the future after it.
    fn start(
        &'static self,
        arguments: Arguments<'_>,
        cx: Context,
    ) -> Decoded<BoxFuture<Result<Answer>>>;
}

pub enum Answer {
    Text(String),
    Json(String),
    /// A wrapped list that has passed the budget, and whose rest was not read.
    StartOfList(String),
}

/// Arguments that have passed their checks, with the bound ones.
#[derive(Clone, Copy)]
pub struct Arguments<'a>(Node<'a>, &'static ToolSpec);

impl<'a> Arguments<'a> {
    /// A field as JSON text.
    pub fn get(self, field: &str) -> Option<&'a str> {
        self.0.get(field).map(Node::raw)
    }

    pub fn refusal(self, field: &str, problem: &str) -> Unfit {
        Unfit::new(self.0.get(field).unwrap_or(self.0), problem)
    }

    pub fn worded_errors(self) -> Vec<(&'static str, String)> {
        self.1.worded_errors(self.0)
    }
}

impl ToolSpec {
    pub fn get_name(&self) -> &'static str {
        self.name
    }

    pub fn error_keys(&self) -> impl Iterator<Item = &'static str> {
        self.errors.iter().map(|error| error.0)
    }

    pub fn get_budget(&self) -> Option<usize> {
        self.budget
    }

    pub fn is_read_only(&self) -> bool {
        self.read_only
    }

    /// The value with only the fields of the output, or how it breaks that.
    pub fn conform(&self, json: &str) -> Result<String, String> {
        let Some(schema) = self.output else {
            return Ok(json.to_owned());
        };
        let trimmed = schema.trim(
            Document::parse_own(json)
                .map_err(|error| error.to_string())?
                .root(),
        );
        let document = Document::parse_own(&trimmed).map_err(|error| error.to_string())?;
        // A number in a JSON column may stand for a decimal.
        let exact = crate::schema::Repair {
            max_depth: crate::json::DEEPEST,
            level: crate::schema::Level::Aliases,
        };
        schema.admit(document.root(), Some(exact), |value| {
            Ok(value.raw().to_owned())
        })
    }
}

struct Runner(&'static [&'static dyn Served]);

impl Handlers for Runner {
    fn start(&self, index: usize, arguments: Node<'_>, cx: Context) -> Started {
        let tool = self.0[index];
        let work = tool.start(Arguments(arguments, tool.spec()), cx.clone())?;
        Ok(Job::Async(Box::pin(async move {
            Ok(match work.await? {
                Answer::Text(text) => Returned::Content(text.into()),
                Answer::Json(json) => Returned::Json(Ok(json)),
                Answer::StartOfList(json) => {
                    cx.keep_for_result(Box::new(Unread));
                    Returned::Json(Ok(json))
                }
            })
        })))
    }
}

pub fn with_served(tools: ToolSet, served: &'static [&'static dyn Served]) -> ToolSet {
    let specs = Vec::from_iter(served.iter().map(|tool| tool.spec()));
    with_built_in(tools, &specs, Runner(served))
}

/// A handler's own test has no server, and reads the environment.
fn with_variables<T>(cx: &Context, read: impl FnOnce(&Variables) -> T) -> T {
    match cx.server() {
        Some(server) => read(server.variables()),
        None => read(&Variables::default()),
    }
}

/// A `${NAME}`, which has a default if `settings` gives it one.
pub fn variable(cx: &Context, settings: Option<&'static Settings>, name: &str) -> Option<String> {
    with_variables(cx, |variables| {
        variables
            .text(name)
            .or_else(|| variables.setting(settings?, name).ok()?.map(unquoted))
    })
}

/// The value of a `from`, as text.
pub fn bound(cx: &Context, settings: Option<&'static Settings>, source: Source) -> Result<String> {
    let value = match source {
        Source::Setting(name) => variable(cx, settings, name),
        _ => source.of(cx.caller()).map(unquoted),
    };
    value.ok_or_else(|| failure(cx, Status::Forbidden, &source.refusal(true), None))
}

/// The value, such as a pool, that a server's calls share for this declaration. The first call makes it.
pub fn shared<T: Any + Send + Sync, E>(
    cx: &Context,
    declaration: usize,
    make: impl FnOnce() -> Result<T, E>,
) -> Result<Arc<T>, E> {
    with_variables(cx, |variables| {
        let mut made = lock(&variables.made);
        let known = made.iter().find(|known| known.0 == declaration);
        if let Some(known) = known.and_then(|known| Arc::clone(&known.1).downcast().ok()) {
            return Ok(known);
        }
        let new = Arc::new(make()?);
        made.push((declaration, Arc::clone(&new) as _));
        Ok(new)
    })
}

/// An error that shows `said`. Any cause is only logged, under an id that the model gets too.
pub fn failure(cx: &Context, status: Status, said: &str, cause: Option<&str>) -> ToolError {
    let (message, id) = match (cause, cx.server()) {
        (None, _) => (said.to_owned(), None),
        (Some(cause), Some(server)) if status == Status::InternalError => {
            return server.policy().internal_error(said, cause);
        }
        (Some(cause), _) => {
            let id = log::masked(format_args!("{cause}"));
            (format!("{said} (id {id})"), Some(id))
        }
    };
    ToolError(Failure::Ended(status, message, id))
}
