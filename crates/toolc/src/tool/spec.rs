//! What the manifest says of a tool, as generated code writes it.

use std::fmt;
use std::time::Duration;

use super::text::Part;
use crate::codec::Decoded;
use crate::json::{Document, Node};
use crate::schema::Schema;
use crate::{Limits, Outcome};

/// What the manifest says of a tool.
pub struct ToolSpec {
    pub(crate) name: &'static str,
    pub(crate) definition: &'static str,
    pub(crate) input: &'static Schema,
    pub(crate) output: Option<&'static Schema>,
    aliases: &'static [&'static str],
    pub(crate) group: Option<&'static str>,
    /// The place in the manifest, so that groups do not reorder the list.
    pub(crate) position: usize,
    pub(crate) timeout: Option<Duration>,
    pub(crate) read_only: bool,
    repair: bool,
    pub(crate) scopes: &'static [&'static str],
    pub(crate) confirmation: Option<&'static [Part]>,
    /// Whether it has a confirmation, or its manifest has `questions`.
    #[cfg_attr(not(feature = "http"), allow(dead_code))]
    pub(crate) may_ask: bool,
}

impl ToolSpec {
    pub const fn new(name: &'static str, input: &'static Schema, definition: &'static str) -> Self {
        Self {
            name,
            definition,
            input,
            output: None,
            aliases: &[],
            group: None,
            position: 0,
            timeout: None,
            read_only: false,
            repair: true,
            scopes: &[],
            confirmation: None,
            may_ask: false,
        }
    }

    pub const fn output(self, schema: &'static Schema) -> Self {
        Self {
            output: Some(schema),
            ..self
        }
    }

    pub const fn aliases(self, aliases: &'static [&'static str]) -> Self {
        Self { aliases, ..self }
    }

    pub const fn group(self, group: &'static str) -> Self {
        Self {
            group: Some(group),
            ..self
        }
    }

    pub const fn position(self, position: usize) -> Self {
        Self { position, ..self }
    }

    pub const fn timeout_ms(self, milliseconds: u64) -> Self {
        Self {
            timeout: Some(Duration::from_millis(milliseconds)),
            ..self
        }
    }

    pub const fn read_only(self) -> Self {
        Self {
            read_only: true,
            ..self
        }
    }

    pub const fn no_repair(self) -> Self {
        Self {
            repair: false,
            ..self
        }
    }

    pub const fn scopes(self, scopes: &'static [&'static str]) -> Self {
        Self { scopes, ..self }
    }

    pub const fn confirm(self, question: &'static [Part]) -> Self {
        Self {
            confirmation: Some(question),
            may_ask: true,
            ..self
        }
    }

    pub const fn may_ask(self) -> Self {
        Self {
            may_ask: true,
            ..self
        }
    }

    /// Its name, and its aliases.
    pub(crate) fn names(&self) -> impl Iterator<Item = &'static str> + use<> {
        std::iter::once(self.name).chain(self.aliases.iter().copied())
    }

    /// Checks and decodes arguments, or gives the refusal.
    pub(crate) fn admit<T>(
        &self,
        arguments: Node<'_>,
        limits: &Limits,
        decode: impl FnOnce(Node<'_>) -> Decoded<T>,
    ) -> Result<T, Outcome> {
        let repair = self.repair.then_some(limits.nesting);
        self.input
            .admit(arguments, repair, decode)
            .map_err(|faults| Outcome::invalid_arguments(self.name, &faults))
    }

    /// Parses arguments that did not come inside a message. Blank text and null mean none.
    pub(crate) fn parse<'a>(
        &self,
        arguments: &'a str,
        limits: &Limits,
    ) -> Result<Document<'a>, Outcome> {
        let refusal = |fault: &dyn fmt::Display| {
            Outcome::invalid_arguments(self.name, &format!("\n- {fault}"))
        };
        if arguments.len() > limits.message_size {
            return Err(refusal(&limits.too_large()));
        }
        let arguments = if matches!(arguments.trim_ascii(), "" | "null") {
            "{}"
        } else {
            arguments
        };
        let document =
            Document::parse(arguments, limits.nesting).map_err(|error| refusal(&error))?;
        Ok(document.within(limits.message_size))
    }
}
