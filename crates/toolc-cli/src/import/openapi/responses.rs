//! What an operation's successful responses declare.

use toolc_build::__private::Node;
use toolc_build::__private::model::{Encoding, is_token};

use super::description::{Description, Located};
use super::operations::Operation;

/// Headers that are shown anyway, that are secret, or that no model has a use for.
const UNLISTED: &[&str] = &[
    "link",
    "location",
    "etag",
    "retry-after",
    "x-total",
    "set-cookie",
    "authorization",
    "access-control-",
    "cache-control",
    "content-",
    "date",
    "expires",
    "vary",
    "server",
    "ratelimit",
    "x-ratelimit",
    "x-rate-limit",
];

#[derive(Default)]
pub struct Responses {
    /// Each media type, and its schema.
    contents: Vec<(String, Option<Located>)>,
    pub headers: Vec<String>,
}

impl Responses {
    pub fn of(operation: &Operation, description: &Description<'_>) -> Self {
        let root = description.root();
        let produced = operation.own.node.get("produces").or(root.get("produces"));
        let successes = operation
            .own
            .node
            .entries_of("responses")
            .iter()
            .filter(|entry| entry.key.starts_with('2'));
        let mut all = Self::default();
        for response in
            successes.filter_map(|entry| description.follow(operation.own.with(&entry.node)).ok())
        {
            let content = response.node.entries_of("content").iter();
            all.contents.extend(content.map(|media| {
                (
                    media.key.to_string(),
                    response.with(&media.node).get("schema"),
                )
            }));
            let produced = produced.map_or(&[][..], Node::items).iter();
            all.contents
                .extend(produced.filter_map(|media| {
                    Some((media.as_str()?.to_owned(), response.get("schema")))
                }));
            for header in response.node.entries_of("headers") {
                if is_token(&header.key)
                    && all
                        .headers
                        .iter()
                        .all(|known| !known.eq_ignore_ascii_case(&header.key))
                {
                    all.headers.push(header.key.to_string());
                }
            }
        }
        all
    }

    /// The schema of its JSON. One schema cannot describe two different successes.
    pub fn json(&self) -> Option<&Located> {
        let declared = self.contents.iter().filter(|(media_type, _)| {
            media_type == "*/*" || Encoding::of(media_type) == Encoding::Json
        });
        let mut declared = declared.filter_map(|(_, schema)| schema.as_ref());
        let first = declared.next()?;
        declared
            .all(|other| other.node == first.node)
            .then_some(first)
    }

    /// The `Accept` header to send, or `None` if the operation offers JSON, which is asked for anyway.
    pub fn accept(&self) -> Option<String> {
        let mut media_types = Vec::new();
        for (media_type, _) in &self.contents {
            if media_type.starts_with("application/json") || media_type == "*/*" {
                return None;
            }
            if !media_types.contains(&&**media_type) && media_type.is_ascii() {
                media_types.push(media_type);
            }
        }
        (!media_types.is_empty()).then(|| media_types.join(", "))
    }

    /// For `replyHeaders`.
    pub fn shown_headers(&self) -> Option<Node> {
        let is_listed = |name: &&String| {
            UNLISTED
                .iter()
                .all(|start| !name.to_ascii_lowercase().starts_with(start))
        };
        let names = Node::list(
            self.headers
                .iter()
                .filter(is_listed)
                .map(|name| Node::from(&**name)),
        );
        (!names.items().is_empty()).then_some(names)
    }
}
