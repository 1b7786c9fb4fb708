//! Results in the formats of models' APIs, for a program that runs its own loop.

use base64::Engine;
use base64::engine::general_purpose::STANDARD;
use serde_json::{Value, json};

use crate::{Block, Outcome};

const IMAGES: [&str; 4] = ["image/png", "image/jpeg", "image/gif", "image/webp"];
const PDF: &str = "application/pdf";

/// A model's API, as `exports` in a manifest and `toolc export` name it.
#[derive(Debug, Clone, Copy, PartialEq, Eq, Hash)]
#[non_exhaustive]
pub enum Provider {
    /// The Messages API: `anthropic`.
    Anthropic,
    /// The Messages API, with strict tools: `anthropic-strict`.
    AnthropicStrict,
    /// Chat Completions: `openai`.
    OpenAi,
    /// Chat Completions, with strict tools: `openai-strict`.
    OpenAiStrict,
    /// `generateContent`: `gemini`.
    Gemini,
}

impl Outcome {
    /// The answer to a model's call: Anthropic's `tool_result` block, OpenAI's `tool` message, or
    /// Gemini's `functionResponse` part. Only Gemini needs the tool's name, and may give no id.
    ///
    /// A block that the API cannot take is named in the text.
    pub fn to_provider(&self, provider: Provider, call_id: &str, tool: &str) -> Value {
        let blocks = self.blocks().iter();
        match provider {
            Provider::Anthropic | Provider::AnthropicStrict => {
                // The API refuses an empty text block.
                let content: Vec<_> = blocks
                    .map(anthropic_block)
                    .filter(|block| block["text"] != "")
                    .collect();
                json!({"type": "tool_result", "tool_use_id": call_id, "content": content, "is_error": self.is_error()})
            }
            Provider::OpenAi | Provider::OpenAiStrict => {
                let label = if self.is_error() { "Error: " } else { "" };
                json!({"role": "tool", "tool_call_id": call_id, "content": format!("{label}{}", joined(blocks))})
            }
            Provider::Gemini => {
                let key = if self.is_error() { "error" } else { "output" };
                let text = joined(blocks.clone().filter(|block| media(block).is_none()));
                let mut response = json!({"name": tool, "response": {key: text}});
                let parts: Vec<_> = blocks.filter_map(media)
                    .map(|(mime_type, data)| json!({"inlineData": {"mimeType": mime_type, "data": STANDARD.encode(data)}}))
                    .collect();
                if !parts.is_empty() {
                    response["parts"] = parts.into();
                }
                if !call_id.is_empty() {
                    response["id"] = call_id.into();
                }
                json!({"functionResponse": response})
            }
        }
    }
}

/// An image or a PDF, which are what the APIs take beside text.
fn media(block: &Block) -> Option<(&str, &[u8])> {
    match block {
        Block::Image { data, mime_type }
        | Block::BlobResource {
            data,
            mime_type: Some(mime_type),
            ..
        } if mime_type == PDF || IMAGES.contains(&&**mime_type) => Some((mime_type, data)),
        _ => None,
    }
}

fn anthropic_block(block: &Block) -> Value {
    let Some((media_type, data)) = media(block) else {
        return json!({"type": "text", "text": as_text(block)});
    };
    let kind = if media_type == PDF {
        "document"
    } else {
        "image"
    };
    json!({"type": kind, "source": {"type": "base64", "media_type": media_type, "data": STANDARD.encode(data)}})
}

fn joined<'a>(blocks: impl Iterator<Item = &'a Block>) -> String {
    blocks.map(as_text).collect::<Vec<_>>().join("\n")
}

fn as_text(block: &Block) -> String {
    match block {
        Block::Text { text } => text.clone(),
        Block::Link { uri, name, .. } => format!("{name}: {uri}"),
        Block::TextResource { uri, text, .. } => format!("{uri}:\n{text}"),
        Block::Image {
            data,
            mime_type: what,
        }
        | Block::Audio {
            data,
            mime_type: what,
        }
        | Block::BlobResource {
            data, uri: what, ..
        } => {
            format!("[{what}, {} bytes, not shown]", data.len())
        }
    }
}
