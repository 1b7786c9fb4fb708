//! The glue between generated code and a server.
//!
//! The generic functions here are compiled once for every tool, so they avoid `?` and
//! combinators. Even so, an `async` block here is far cheaper to build than one a tool.

use std::cell::RefCell;
use std::sync::Arc;

use super::Operation;
use crate::codec::{Codec, Decoded, Writer};
use crate::json::Node;
use crate::support::future::BoxFuture;
use crate::tool::spec::ToolSpec;
use crate::{Content, Context, InvalidValue, Limits, Messages, Result, Tool, ToolSet, UnknownTool};

/// A handler with its decoded arguments, not yet run.
pub enum Job<T = Reply> {
    Async(BoxFuture<T>),
    Blocking(Box<dyn FnOnce() -> T + Send>),
}

pub type Started = Decoded<Job>;
pub type Reply = Result<Returned>;

pub enum Returned {
    Content(Content),
    Messages(Box<Messages>),
    /// A typed output, or why JSON cannot hold it.
    Json(Result<String, String>),
}

/// What an async handler method returns, with its type forgotten.
pub type Boxed<'a, T> = Box<dyn Future<Output = Result<T>> + Send + 'a>;

/// A handler method with its arguments.
type Begin<H, T> = Box<dyn for<'a> FnOnce(&'a H, &'a Context) -> Boxed<'a, T> + Send>;

/// An async handler method. `AsyncFn` cannot say that the future is `Send`.
pub trait Method<'a, H: 'a, A, T>: FnOnce(&'a H, A, &'a Context) -> Self::Future {
    type Future: Future<Output = Result<T>> + Send;
}

impl<'a, H: 'a, A, T, F, M> Method<'a, H, A, T> for M
where
    F: Future<Output = Result<T>> + Send,
    M: FnOnce(&'a H, A, &'a Context) -> F,
{
    type Future = F;
}

/// One call, on its way to its method.
pub struct Invocation<'a, H> {
    handlers: Arc<H>,
    pub(super) arguments: Node<'a>,
    cx: Context,
}

impl<H: Send + Sync + 'static> Invocation<'_, H> {
    pub fn start<C: Codec<Value: Send + 'static>, T: 'static>(
        self,
        method: impl for<'a> Method<'a, H, C::Value, T> + Send + 'static,
        reply: fn(Result<T>) -> Reply,
    ) -> Started {
        match C::decode(self.arguments) {
            Ok(args) => {
                let Self { handlers, cx, .. } = self;
                let work: Box<dyn Future<Output = Reply> + Send> =
                    Box::new(async move { reply(method(&handlers, args, &cx).await) });
                Ok(Job::Async(Box::into_pin(work)))
            }
            Err(unfit) => Err(unfit),
        }
    }

    /// Nothing here names the handler's future, so an edit of the handler does not compile it again.
    pub fn start_boxed<C: Codec<Value: Send + 'static>, T: 'static>(
        self,
        method: for<'a> fn(&'a H, C::Value, &'a Context) -> Boxed<'a, T>,
        reply: fn(Result<T>) -> Reply,
    ) -> Started {
        match C::decode(self.arguments) {
            Ok(args) => self.run(
                Box::new(move |handlers, cx| method(handlers, args, cx)),
                reply,
            ),
            Err(unfit) => Err(unfit),
        }
    }

    /// The arguments are inside `begin`, so all tools with one type of result share this future.
    fn run<T: 'static>(self, begin: Begin<H, T>, reply: fn(Result<T>) -> Reply) -> Started {
        let Self { handlers, cx, .. } = self;
        Ok(Job::Async(Box::pin(async move {
            reply(Box::into_pin(begin(&handlers, &cx)).await)
        })))
    }

    pub fn start_blocking<C: Codec<Value: Send + 'static>, T: 'static>(
        self,
        method: fn(&H, C::Value, &Context) -> Result<T>,
        reply: fn(Result<T>) -> Reply,
    ) -> Started {
        let Self {
            handlers,
            arguments,
            cx,
        } = self;
        match C::decode(arguments) {
            Ok(args) => Ok(Job::Blocking(Box::new(move || {
                reply(method(&handlers, args, &cx))
            }))),
            Err(unfit) => Err(unfit),
        }
    }
}

pub fn content(result: Result<Content>) -> Reply {
    result.map(Returned::Content)
}

pub fn typed<C: Codec>(result: Result<C::Value>) -> Reply {
    match result {
        Ok(value) => Ok(Returned::Json(Writer::encode(&|out| {
            C::encode(&value, out)
        }))),
        Err(error) => Err(error),
    }
}

/// An output that is not an object, sent as `{"result": …}`.
pub fn wrapped<C: Codec>(result: Result<C::Value>) -> Reply {
    let value = result?;
    Ok(Returned::Json(Writer::encode(&|out| {
        out.begin_object();
        out.field::<C>("result", &value);
        out.end_object();
    })))
}

pub(super) type Start<H> = fn(Invocation<'_, H>) -> Started;

pub(crate) trait Handlers: Send + Sync {
    fn start(&self, index: usize, arguments: Node<'_>, cx: Context) -> Started;
}

impl<H: Send + Sync> Handlers for (Arc<H>, Vec<Start<H>>) {
    fn start(&self, index: usize, arguments: Node<'_>, cx: Context) -> Started {
        self.1[index](Invocation {
            handlers: Arc::clone(&self.0),
            arguments,
            cx,
        })
    }
}

pub fn tool_set<H: Send + Sync + 'static>(
    handlers: Arc<H>,
    tools: &[(&'static ToolSpec, Start<H>)],
) -> ToolSet {
    let mut specs = Vec::new();
    let mut starts = Vec::new();
    for &(spec, start) in tools {
        specs.push(spec);
        starts.push(start);
    }
    bind(&specs, &(Arc::new((handlers, starts)) as _))
}

fn bind(specs: &[&'static ToolSpec], handlers: &Arc<dyn Handlers>) -> ToolSet {
    let tool = |(index, &spec)| Tool {
        operation: Operation {
            spec,
            handlers: Arc::clone(handlers),
            index,
        },
    };
    ToolSet(specs.iter().enumerate().map(tool).collect())
}

/// Adds tools that share one built-in handler, and keeps the manifest's order.
#[cfg(any(feature = "forward", feature = "service"))]
pub(crate) fn with_built_in(
    mut tools: ToolSet,
    specs: &[&'static ToolSpec],
    handlers: impl Handlers + 'static,
) -> ToolSet {
    tools.0.extend(bind(specs, &(Arc::new(handlers) as _)).0);
    tools.0.sort_by_key(|tool| tool.operation.spec.position);
    tools
}

thread_local! {
    /// A hook must be able to read whatever its server lets through, and `FromCall` takes only text.
    static HOOKS_CALL: RefCell<Option<HooksCall>> = const { RefCell::new(None) };
}

#[derive(Clone)]
pub(crate) struct HooksCall {
    pub message_size: usize,
    /// The values of its bound fields.
    pub bound: Option<String>,
}

/// Runs a `FromCall::from_call` as the server would.
pub(crate) fn parsing_within<T>(call: HooksCall, parse: impl FnOnce() -> T) -> T {
    struct Reset;

    impl Drop for Reset {
        fn drop(&mut self) {
            HOOKS_CALL.set(None);
        }
    }

    let _reset = Reset;
    HOOKS_CALL.set(Some(call));
    parse()
}

pub fn parse_call<C: Codec, T>(
    spec: &ToolSpec,
    arguments: &str,
    variant: fn(C::Value) -> T,
) -> Result<T, InvalidValue> {
    parse_with(spec, arguments, &|node| C::decode(node).map(variant))
}

fn parse_with<T>(
    spec: &ToolSpec,
    arguments: &str,
    decode: &dyn Fn(Node<'_>) -> Decoded<T>,
) -> Result<T, InvalidValue> {
    let call = HOOKS_CALL.with_borrow(Clone::clone);
    let message_size = call
        .as_ref()
        .map_or(Limits::new().message_size, |call| call.message_size);
    let limits = Limits::new()
        .message_size(message_size.max(arguments.len()))
        .nesting(usize::MAX);
    let document = spec.parse(arguments, &limits);
    let admitted = match (spec.bindings, call.and_then(|call| call.bound)) {
        (None, _) => document.and_then(|document| spec.admit(document.root(), &limits, decode)),
        (Some(bindings), Some(values)) => document.and_then(|document| {
            spec.admit_with(document.root(), bindings, &values, &limits, decode)
        }),
        (Some(_), None) => {
            return Err(InvalidValue(format!(
                "{} has bound fields, so only a server or its hooks can read a call of it",
                spec.name
            )));
        }
    };
    admitted.map_err(|refusal| InvalidValue(refusal.text()))
}

pub fn unknown_call(name: &str) -> InvalidValue {
    InvalidValue(UnknownTool::new(name).0)
}
