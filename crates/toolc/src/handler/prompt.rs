//! What the handlers of prompts and completions are given, and give.

use std::collections::BTreeMap;

use crate::codec::{Codec, Decoded, Writer};
use crate::json::Node;
use crate::{Block, Content};

/// The messages of a prompt. Text or a block converts to one from the user.
///
/// ```
/// let messages = toolc::Messages::from("Is A1002 late?").assistant("Let me look.");
/// ```
#[derive(Debug, Clone, Default, PartialEq)]
#[non_exhaustive]
pub struct Messages {
    pub(crate) blocks: Vec<Block>,
    pub(crate) is_assistants: Vec<bool>,
}

impl Messages {
    /// No messages yet.
    pub fn new() -> Self {
        Self::default()
    }

    /// Adds a message from the user for each block.
    #[must_use]
    pub fn user(self, content: impl Into<Content>) -> Self {
        self.add(false, content.into())
    }

    /// Adds a message from the assistant for each block.
    #[must_use]
    pub fn assistant(self, content: impl Into<Content>) -> Self {
        self.add(true, content.into())
    }

    fn add(mut self, is_assistants: bool, content: Content) -> Self {
        self.blocks.extend(content.0);
        self.is_assistants.resize(self.blocks.len(), is_assistants);
        self
    }
}

impl<C: Into<Content>> From<C> for Messages {
    fn from(content: C) -> Self {
        Self::new().user(content)
    }
}

/// An argument that a person has begun to type. Nothing here has been checked.
#[derive(Debug, Clone, Default, PartialEq)]
#[non_exhaustive]
pub struct Completion {
    /// What the person has typed so far.
    pub value: String,
    /// The other arguments that the person has given.
    pub arguments: BTreeMap<String, String>,
}

impl Codec for Completion {
    type Value = Self;

    fn decode(node: Node<'_>) -> Decoded<Self> {
        let mut fields = node.fields();
        Ok(Self {
            value: fields.required::<String>("value")?,
            arguments: fields
                .optional::<BTreeMap<String, String>>("arguments")
                .unwrap_or_default(),
        })
    }

    fn encode(value: &Self, out: &mut Writer) {
        out.begin_object();
        out.field::<String>("value", &value.value);
        out.field::<BTreeMap<String, String>>("arguments", &value.arguments);
        out.end_object();
    }
}
