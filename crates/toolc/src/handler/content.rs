//! What a tool shows the model.

use base64::Engine;
use base64::engine::general_purpose::STANDARD;

use crate::json::Object;
use crate::version::Version;

/// Any number of blocks. It converts from a string, a [`Block`], or a list of blocks.
///
/// ```
/// use toolc::{Block, Content};
///
/// let answer: Content = "42".into();
/// let chart: Content = [Block::text("Sales"), Block::image(b"\x89PNG", "image/png")].into();
/// assert_eq!((answer.blocks().len(), chart.blocks().len()), (1, 2));
/// ```
#[derive(Debug, Clone, Default, PartialEq)]
#[non_exhaustive]
pub struct Content(pub(crate) Vec<Block>);

impl Content {
    /// The blocks, in order.
    pub fn blocks(&self) -> &[Block] {
        &self.0
    }
}

impl From<String> for Content {
    fn from(text: String) -> Self {
        Block::Text { text }.into()
    }
}

impl From<&str> for Content {
    fn from(text: &str) -> Self {
        text.to_owned().into()
    }
}

impl From<Block> for Content {
    fn from(block: Block) -> Self {
        Self(vec![block])
    }
}

impl From<Vec<Block>> for Content {
    fn from(blocks: Vec<Block>) -> Self {
        Self(blocks)
    }
}

impl<const N: usize> From<[Block; N]> for Content {
    fn from(blocks: [Block; N]) -> Self {
        Self(blocks.into())
    }
}

impl FromIterator<Block> for Content {
    fn from_iter<I: IntoIterator<Item = Block>>(blocks: I) -> Self {
        Self(blocks.into_iter().collect())
    }
}

/// One piece of a result. Bytes are held raw, and encoded on the way out.
#[derive(Debug, Clone, PartialEq)]
#[non_exhaustive]
#[expect(missing_docs, reason = "the fields are MCP's own")]
pub enum Block {
    /// Plain text.
    #[non_exhaustive]
    Text { text: String },
    /// An image.
    #[non_exhaustive]
    Image { data: Vec<u8>, mime_type: String },
    /// A sound.
    #[non_exhaustive]
    Audio { data: Vec<u8>, mime_type: String },
    /// A link to a resource that the client may fetch.
    #[non_exhaustive]
    Link {
        uri: String,
        name: String,
        description: Option<String>,
        mime_type: Option<String>,
    },
    /// An embedded text resource.
    #[non_exhaustive]
    TextResource {
        uri: String,
        text: String,
        mime_type: Option<String>,
    },
    /// An embedded binary resource.
    #[non_exhaustive]
    BlobResource {
        uri: String,
        data: Vec<u8>,
        mime_type: Option<String>,
    },
}

impl Block {
    /// Plain text.
    pub fn text(text: impl Into<String>) -> Self {
        Self::Text { text: text.into() }
    }

    /// An image, such as the bytes of a PNG file with `image/png`.
    pub fn image(data: impl Into<Vec<u8>>, mime_type: impl Into<String>) -> Self {
        Self::Image {
            data: data.into(),
            mime_type: mime_type.into(),
        }
    }

    /// A sound, such as the bytes of a WAV file with `audio/wav`.
    pub fn audio(data: impl Into<Vec<u8>>, mime_type: impl Into<String>) -> Self {
        Self::Audio {
            data: data.into(),
            mime_type: mime_type.into(),
        }
    }

    /// A link to a resource.
    pub fn link(uri: impl Into<String>, name: impl Into<String>) -> Self {
        Self::Link {
            uri: uri.into(),
            name: name.into(),
            description: None,
            mime_type: None,
        }
    }

    /// A link to a resource, with what it holds and its media type.
    pub fn described_link(
        uri: impl Into<String>,
        name: impl Into<String>,
        description: impl Into<String>,
        mime_type: impl Into<String>,
    ) -> Self {
        Self::Link {
            uri: uri.into(),
            name: name.into(),
            description: Some(description.into()),
            mime_type: Some(mime_type.into()),
        }
    }

    /// An embedded text resource.
    pub fn text_resource(
        uri: impl Into<String>,
        text: impl Into<String>,
        mime_type: impl Into<String>,
    ) -> Self {
        Self::TextResource {
            uri: uri.into(),
            text: text.into(),
            mime_type: Some(mime_type.into()),
        }
    }

    /// An embedded binary resource.
    pub fn blob_resource(
        uri: impl Into<String>,
        data: impl Into<Vec<u8>>,
        mime_type: impl Into<String>,
    ) -> Self {
        Self::BlobResource {
            uri: uri.into(),
            data: data.into(),
            mime_type: Some(mime_type.into()),
        }
    }

    /// Writes the block, or the nearest one that `version` has.
    #[inline]
    pub(crate) fn write(&self, version: Version, out: &mut String) {
        // Nearly every block is text, which is written in as few pieces as can be.
        if let Self::Text { text } = self {
            out.push_str(r#"{"type":"text","text":"#);
            crate::json::push_string(out, text);
            return out.push('}');
        }
        Object::write(out, |block| self.write_members(version, block));
    }

    pub(crate) fn write_members(&self, version: Version, block: &mut Object<'_>) {
        match self {
            Self::Text { text } => write_text(block, text),
            Self::Audio { data, mime_type } if version < Version::V2025_03_26 => {
                Self::blob_resource("audio:inline", data.as_slice(), mime_type)
                    .write_members(version, block);
            }
            Self::Link { uri, name, .. } if version < Version::V2025_06_18 => {
                write_text(block, &format!("{name}: {uri}"))
            }
            Self::Image { data, mime_type } | Self::Audio { data, mime_type } => {
                let is_image = matches!(self, Self::Image { .. });
                block.string("type", if is_image { "image" } else { "audio" });
                block.string("data", &STANDARD.encode(data));
                block.string("mimeType", mime_type);
            }
            Self::Link {
                uri,
                name,
                description,
                mime_type,
            } => {
                block.string("type", "resource_link");
                block.string("uri", uri);
                block.string("name", name);
                block.optional("description", description.as_deref());
                block.optional("mimeType", mime_type.as_deref());
            }
            Self::TextResource { uri, mime_type, .. }
            | Self::BlobResource { uri, mime_type, .. } => {
                block.string("type", "resource");
                block.object("resource", |contents| {
                    contents.string("uri", uri);
                    contents.optional("mimeType", mime_type.as_deref());
                    self.write_body(contents);
                });
            }
        }
    }

    /// The `text` or `blob` of a resource's contents.
    pub(crate) fn write_body(&self, contents: &mut Object<'_>) {
        match self {
            Self::Text { text } | Self::TextResource { text, .. } => contents.string("text", text),
            Self::BlobResource { data, .. } => contents.string("blob", &STANDARD.encode(data)),
            _ => {}
        }
    }
}

#[inline]
fn write_text(block: &mut Object<'_>, text: &str) {
    block.json("type", r#""text""#);
    block.string("text", text);
}
