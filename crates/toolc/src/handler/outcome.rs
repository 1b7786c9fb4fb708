//! How a call ended.

use serde_json::{Map, Value};

use crate::json::Object;
use crate::support::log::ErrorId;
use crate::version::Version;
use crate::{Block, Content, Status, UnknownTool};

/// The result of a call, exactly as the model may see it.
#[derive(Debug, Clone, PartialEq)]
#[non_exhaustive]
pub struct Outcome {
    status: Status,
    pub(crate) blocks: Vec<Block>,
    pub(crate) structure: Structure,
    /// For a prompt, whether each block is the assistant's.
    pub(crate) roles: Option<Box<[bool]>>,
    /// The id under which the cause of a masked error was logged.
    pub(crate) error_id: Option<ErrorId>,
    pub(crate) is_cut: bool,
    /// The members of the result's `_meta`.
    pub(crate) meta: Option<Box<Map<String, Value>>>,
}

/// Where the `structuredContent` is.
#[derive(Debug, Clone, PartialEq)]
pub(crate) enum Structure {
    None,
    FirstBlock,
    Apart(Box<str>),
}

impl Outcome {
    /// A hook's refusal. The model reads the message.
    pub fn refused(message: impl Into<String>) -> Self {
        Self::new(Status::Refused, message.into())
    }

    pub(crate) fn new(status: Status, content: impl Into<Content>) -> Self {
        Self {
            status,
            blocks: content.into().0,
            structure: Structure::None,
            roles: None,
            error_id: None,
            is_cut: false,
            meta: None,
        }
    }

    pub(crate) fn with_error_id(self, error_id: Option<ErrorId>) -> Self {
        Self { error_id, ..self }
    }

    pub(crate) fn busy() -> Self {
        Self::new(
            Status::Busy,
            "The server is busy, and did not run the tool. Try again shortly.",
        )
    }

    pub(crate) fn hidden() -> Self {
        Self::new(Status::Hidden, Vec::new())
    }

    pub(crate) fn input_required() -> Self {
        Self::new(Status::InputRequired, "A question has no answer yet.")
    }

    pub(crate) fn cancelled() -> Self {
        Self::new(Status::Cancelled, "The call was cancelled.")
    }

    pub(crate) fn invalid_arguments(tool: &str, faults: &str) -> Self {
        Self::new(
            Status::InvalidArguments,
            format!("Invalid arguments for {tool}:{faults}"),
        )
    }

    /// The same result with other blocks. Its status and its `structuredContent` stay.
    #[must_use]
    pub fn with_content(mut self, content: impl Into<Content>) -> Self {
        if let Some(json) = self.structured_json() {
            self.structure = Structure::Apart(json.into());
        }
        self.blocks = content.into().0;
        self
    }

    /// Why the call ended as it did.
    pub fn status(&self) -> Status {
        self.status
    }

    /// Whether the result has `isError` set.
    pub fn is_error(&self) -> bool {
        self.status != Status::Ok
    }

    /// Whether the result was cut to its `budget`. Its last block then says what is missing.
    pub fn is_cut(&self) -> bool {
        self.is_cut
    }

    /// The content blocks.
    pub fn blocks(&self) -> &[Block] {
        &self.blocks
    }

    /// The text blocks, joined by newlines.
    pub fn text(&self) -> String {
        let texts = self.blocks.iter().filter_map(|block| match block {
            Block::Text { text } => Some(text.as_str()),
            _ => None,
        });
        texts.collect::<Vec<_>>().join("\n")
    }

    /// The `structuredContent` of a tool with a declared output.
    pub fn structured(&self) -> Option<Value> {
        serde_json::from_str(self.structured_json()?).ok()
    }

    /// The result as MCP's `CallToolResult`.
    pub fn to_json(&self) -> String {
        self.to_json_in(Version::DEFAULT)
    }

    pub(crate) fn to_json_in(&self, version: Version) -> String {
        Object::text(|result| {
            self.write_members(version, result);
            if self.meta.is_some() {
                result.object("_meta", |meta| self.write_meta(meta));
            }
        })
    }

    pub(crate) fn write_meta(&self, meta: &mut Object<'_>) {
        for (key, value) in self.meta.iter().flat_map(|members| members.iter()) {
            meta.named(key, &value.to_string());
        }
    }

    /// A tool that is hidden from the caller must look like one that does not exist.
    #[inline]
    pub(crate) fn for_caller(&self, tool: &str) -> Result<(), UnknownTool> {
        if self.status == Status::Hidden {
            Err(UnknownTool::new(tool))
        } else {
            Ok(())
        }
    }

    /// The error that replaces a result larger than `Limits::result_size`.
    pub(crate) fn too_large(size: usize, limit: usize) -> Self {
        let message = format!(
            "The tool did run, but its result of {size} bytes is past the limit of {limit} (result_size). Any change that it made stands. Ask for less at once."
        );
        Self::new(Status::InvalidOutput, message)
    }

    pub(crate) fn within(self, limit: Option<usize>) -> Self {
        match limit.map(|limit| (self.to_json().len(), limit)) {
            Some((size, limit)) if size > limit => Self::too_large(size, limit),
            _ => self,
        }
    }

    pub(crate) fn is_assistants(&self, block: usize) -> bool {
        self.roles
            .as_ref()
            .is_some_and(|roles| roles.get(block) == Some(&true))
    }

    pub(crate) fn structured_json(&self) -> Option<&str> {
        match (&self.structure, self.blocks.first()) {
            (Structure::FirstBlock, Some(Block::Text { text })) => Some(text),
            (Structure::Apart(json), _) => Some(json),
            _ => None,
        }
    }

    #[inline(always)]
    pub(crate) fn write_members(&self, version: Version, result: &mut Object<'_>) {
        result.array("content", &self.blocks, |out, block| {
            block.write(version, out)
        });
        if let Some(json) = self.structured_json() {
            result.json("structuredContent", json);
        }
        result.flag("isError", self.is_error());
    }
}
