//! The resources and prompts of a manifest, and how generated code serves them.

use std::sync::Arc;

use super::Operation;
use super::dispatch::{Invocation, Job, Reply, Returned, Start, Started, tool_set};
use super::spec::ToolSpec;
use super::text::{self, Part};
use crate::codec::{Codec, Decoded, Writer};
use crate::json::Node;
use crate::{Contents, Messages, Page, Result};

/// The resources of a manifest with their handlers, for [`Server::with_resources`](crate::Server::with_resources).
#[derive(Debug, Clone)]
#[non_exhaustive]
pub struct ResourceSet(pub(crate) Vec<Operation>);

/// The prompts of a manifest with their handlers, for [`Server::with_prompts`](crate::Server::with_prompts).
#[derive(Debug, Clone)]
#[non_exhaustive]
pub struct PromptSet(pub(crate) Vec<Operation>);

fn operations<H: Send + Sync + 'static>(
    handlers: Arc<H>,
    all: &[(&'static ToolSpec, Start<H>)],
) -> Vec<Operation> {
    tool_set(handlers, all)
        .0
        .into_iter()
        .map(|bound| bound.operation)
        .collect()
}

pub fn resource_set<H: Send + Sync + 'static>(
    handlers: Arc<H>,
    all: &[(&'static ToolSpec, Start<H>)],
) -> ResourceSet {
    ResourceSet(operations(handlers, all))
}

pub fn prompt_set<H: Send + Sync + 'static>(
    handlers: Arc<H>,
    all: &[(&'static ToolSpec, Start<H>)],
) -> PromptSet {
    PromptSet(operations(handlers, all))
}

pub fn contents(result: Result<Contents>) -> Reply {
    result.map(|contents| Returned::Content(contents.0.into()))
}

pub fn messages(result: Result<Messages>) -> Reply {
    result.map(|messages| Returned::Messages(Box::new(messages)))
}

pub fn page(result: Result<Page>) -> Reply {
    result.map(|page| Returned::Json(Ok(page.to_json())))
}

/// The argument of a method that lists resources.
pub struct Cursor;

impl Codec for Cursor {
    type Value = Option<String>;

    fn decode(node: Node<'_>) -> Decoded<Self::Value> {
        Ok(node.fields().optional::<String>("cursor"))
    }

    fn encode(cursor: &Self::Value, out: &mut Writer) {
        out.begin_object();
        out.optional::<String>("cursor", cursor);
        out.end_object();
    }
}

fn ready(reply: Reply) -> Started {
    Ok(Job::Async(Box::pin(std::future::ready(reply))))
}

impl<H> Invocation<'_, H> {
    pub fn embedded_text(self, text: &'static str) -> Started {
        ready(contents(Ok(text.into())))
    }

    pub fn embedded_bytes(self, bytes: &'static [u8]) -> Started {
        ready(contents(Ok(bytes.to_vec().into())))
    }

    /// A prompt of one message.
    pub fn filled_in(self, parts: &[Part]) -> Started {
        ready(messages(Ok(
            text::fill(parts, self.arguments, text::plain).into()
        )))
    }
}
