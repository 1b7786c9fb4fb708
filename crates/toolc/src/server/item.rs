//! What a guard is asked about.

use std::fmt;

use crate::tool::Operation;
use crate::tool::spec::Kind;

/// The kinds of thing that a server offers.
#[derive(Debug, Clone, Copy, PartialEq, Eq, Hash)]
#[non_exhaustive]
#[expect(missing_docs, reason = "they are MCP's own")]
pub enum ItemKind {
    Tool,
    Resource,
    Prompt,
}

/// A tool, resource or prompt that a caller wants to see or use. See [`Server::guard`](crate::Server::guard).
#[derive(Clone, Copy)]
#[non_exhaustive]
pub struct Item<'a> {
    pub(crate) operation: &'a Operation,
    pub(crate) uri: Option<&'a str>,
    pub(crate) is_completion: bool,
}

impl<'a> Item<'a> {
    pub(crate) fn of(operation: &'a Operation) -> Self {
        Self {
            operation,
            uri: operation.spec.fixed_uri(),
            is_completion: false,
        }
    }

    /// What kind of thing it is.
    pub fn kind(&self) -> ItemKind {
        match self.operation.spec.kind {
            Kind::Tool => ItemKind::Tool,
            Kind::Prompt => ItemKind::Prompt,
            _ => ItemKind::Resource,
        }
    }

    /// Its key in the manifest.
    pub fn name(&self) -> &'a str {
        self.operation.name()
    }

    /// Its `group` in the manifest.
    pub fn group(&self) -> Option<&'a str> {
        self.operation.spec.group
    }

    /// Whether it changes nothing, as is so of every resource and prompt.
    pub fn is_read_only(&self) -> bool {
        self.operation.is_read_only()
    }

    /// The scopes that a caller needs.
    pub fn scopes(&self) -> &'a [&'a str] {
        self.operation.scopes()
    }

    /// The URI of the one resource in question. A template by itself has none.
    ///
    /// Its variables are decoded, so a rule on it cannot be dodged by another spelling.
    pub fn uri(&self) -> Option<&'a str> {
        self.uri
    }

    /// Whether the caller wants suggestions for one of its arguments.
    pub fn is_completion(&self) -> bool {
        self.is_completion
    }
}

impl fmt::Debug for Item<'_> {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.debug_struct("Item")
            .field("kind", &self.kind())
            .field("name", &self.name())
            .field("uri", &self.uri)
            .finish_non_exhaustive()
    }
}
