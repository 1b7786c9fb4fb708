//! What the user says.

use base64::Engine;
use base64::engine::general_purpose::STANDARD;
use serde_json::{Value, json};

/// Text, images and documents, in order. A string converts to a prompt.
///
/// ```
/// # let photo = b"";
/// let prompt = toolc_agent::Prompt::new().image(photo, "image/jpeg").text("Is this damaged?");
/// ```
#[derive(Debug, Clone, Default, PartialEq)]
#[non_exhaustive]
pub struct Prompt(Vec<Value>);

impl Prompt {
    /// A prompt with no blocks yet.
    pub fn new() -> Self {
        Self::default()
    }

    /// Adds text.
    #[must_use]
    pub fn text(self, text: impl Into<String>) -> Self {
        self.block(json!({"type": "text", "text": text.into()}))
    }

    /// Adds a PNG, JPEG, GIF or WebP image.
    #[must_use]
    pub fn image(self, bytes: impl AsRef<[u8]>, media_type: &str) -> Self {
        self.block(json!({"type": "image", "source": encoded(bytes.as_ref(), media_type)}))
    }

    /// Adds a PDF.
    #[must_use]
    pub fn pdf(self, title: &str, bytes: impl AsRef<[u8]>) -> Self {
        let source = encoded(bytes.as_ref(), "application/pdf");
        self.block(json!({"type": "document", "title": title, "source": source}))
    }

    /// Adds a document of plain text.
    #[must_use]
    pub fn document(self, title: &str, text: impl Into<String>) -> Self {
        let source = json!({"type": "text", "media_type": "text/plain", "data": text.into()});
        self.block(json!({"type": "document", "title": title, "source": source}))
    }

    /// Adds any other block of the Messages API.
    #[must_use]
    pub fn block(mut self, block: Value) -> Self {
        self.0.push(block);
        self
    }

    pub(crate) fn into_content(mut self) -> Value {
        match &mut self.0[..] {
            [Value::Object(only)] if only.len() == 2 && only.contains_key("text") => {
                only["text"].take()
            }
            _ => self.0.into(),
        }
    }
}

fn encoded(bytes: &[u8], media_type: &str) -> Value {
    json!({"type": "base64", "media_type": media_type, "data": STANDARD.encode(bytes)})
}

impl From<String> for Prompt {
    fn from(text: String) -> Self {
        Self::new().text(text)
    }
}

impl From<&String> for Prompt {
    fn from(text: &String) -> Self {
        Self::new().text(text)
    }
}

impl From<&str> for Prompt {
    fn from(text: &str) -> Self {
        Self::new().text(text)
    }
}
