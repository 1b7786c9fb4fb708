//! What the handlers of resources give.

use crate::Block;
use crate::json::Object;

/// The contents of a resource. It converts from text or bytes.
#[derive(Debug, Clone, PartialEq)]
#[non_exhaustive]
pub struct Contents(pub(crate) Block);

impl Contents {
    /// Sets the media type, in place of the manifest's.
    #[must_use]
    pub fn mime_type(mut self, media_type: impl Into<String>) -> Self {
        if let Block::TextResource { mime_type, .. } | Block::BlobResource { mime_type, .. } =
            &mut self.0
        {
            *mime_type = Some(media_type.into());
        }
        self
    }
}

impl From<String> for Contents {
    fn from(text: String) -> Self {
        Self(Block::TextResource {
            uri: String::new(),
            text,
            mime_type: None,
        })
    }
}

impl From<&str> for Contents {
    fn from(text: &str) -> Self {
        text.to_owned().into()
    }
}

impl From<Vec<u8>> for Contents {
    fn from(data: Vec<u8>) -> Self {
        Self(Block::BlobResource {
            uri: String::new(),
            data,
            mime_type: None,
        })
    }
}

/// One resource in a [`Page`].
#[derive(Debug, Clone, PartialEq)]
#[non_exhaustive]
pub struct Listed {
    uri: String,
    name: String,
    title: Option<String>,
    description: Option<String>,
}

impl Listed {
    /// A resource at a URI that fits its template.
    pub fn new(uri: impl Into<String>, name: impl Into<String>) -> Self {
        Self {
            uri: uri.into(),
            name: name.into(),
            title: None,
            description: None,
        }
    }

    /// Sets the name that clients show to people.
    #[must_use]
    pub fn title(self, title: impl Into<String>) -> Self {
        Self {
            title: Some(title.into()),
            ..self
        }
    }

    /// Says what it holds.
    #[must_use]
    pub fn description(self, description: impl Into<String>) -> Self {
        Self {
            description: Some(description.into()),
            ..self
        }
    }
}

/// One page of a template's resources. Collect it from an iterator of [`Listed`].
#[derive(Debug, Clone, Default, PartialEq)]
#[non_exhaustive]
pub struct Page {
    resources: Vec<Listed>,
    next: Option<String>,
}

impl Page {
    /// Sets the cursor of the next page. The handler gets it back from the client, who may have changed it.
    #[must_use]
    pub fn next_cursor(self, cursor: Option<String>) -> Self {
        Self {
            next: cursor,
            ..self
        }
    }

    pub(crate) fn to_json(&self) -> String {
        Object::text(|page| {
            page.array("resources", &self.resources, |out, listed| {
                Object::write(out, |entry| {
                    entry.string("uri", &listed.uri);
                    entry.string("name", &listed.name);
                    entry.optional("title", listed.title.as_deref());
                    entry.optional("description", listed.description.as_deref());
                });
            });
            page.optional("next", self.next.as_deref());
        })
    }
}

impl FromIterator<Listed> for Page {
    fn from_iter<I: IntoIterator<Item = Listed>>(resources: I) -> Self {
        Self {
            resources: resources.into_iter().collect(),
            next: None,
        }
    }
}
