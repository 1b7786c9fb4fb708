//! One entry under `resources`.

use super::expect::Keys;
use super::operation::{OperationEntry, common, completed_fields, definition, map};
use crate::diagnostic::Report;
use crate::loader::Loader;
use crate::model::{Encoding, Helper, Kind, Piece, Role, Served, Text};
use crate::node::{Entry, Node};

pub const RESOURCE_KEYS: &[&str] = &[
    "uri",
    "description",
    "title",
    "mimeType",
    "file",
    "text",
    "input",
    "output",
    "list",
    "annotations",
    "icons",
    "_meta",
    "group",
    "scopes",
    "roles",
    "timeout",
    "budget",
    "verbatim",
    "blocking",
    "allow",
    "x-rust-name",
];

/// Endings of files, and their media types.
const MEDIA_TYPES: &[(&str, &str)] = &[
    ("md", "text/markdown"),
    ("txt", "text/plain"),
    ("html", "text/html"),
    ("css", "text/css"),
    ("csv", "text/csv"),
    ("js", "text/javascript"),
    ("json", "application/json"),
    ("yaml", "application/yaml"),
    ("yml", "application/yaml"),
    ("xml", "application/xml"),
    ("svg", "image/svg+xml"),
    ("png", "image/png"),
    ("jpg", "image/jpeg"),
    ("jpeg", "image/jpeg"),
    ("gif", "image/gif"),
    ("webp", "image/webp"),
    ("pdf", "application/pdf"),
];

pub fn read(entry: &Entry, loader: &mut Loader<'_>) -> OperationEntry {
    let keys = Keys::read(&entry.node, "a resource", RESOURCE_KEYS, &mut loader.report);
    let report = &mut loader.report;
    let mut read = common(Kind::Resource, entry, &keys, report);
    completed_fields(&mut read, report);
    let uri = uri(entry, &keys, report);
    let is_template = uri.fields().next().is_some();
    if keys.flag("list", report) == Some(true) {
        read.operation.helpers.push(Helper {
            role: Role::List,
            method: String::new(),
        });
    }
    check_combination(&keys, is_template, report);
    let file = keys.text("file", report);
    let mime_type = keys
        .text("mimeType", report)
        .or_else(|| default_type(&keys, file.as_deref(), &uri).map(str::to_owned));
    let shown = if is_template { "uriTemplate" } else { "uri" };
    let own = [
        (shown, Some(Node::from(&*uri.written))),
        ("mimeType", mime_type.as_deref().map(Node::from)),
        ("annotations", map(&keys, "annotations", report)),
        ("_meta", map(&keys, "_meta", report)),
    ];
    read.operation.definition = definition(entry, &keys, own, report);
    read.operation.uri = Some(uri);
    read.operation.verbatim = keys.texts("verbatim", report);
    if let Some(text) = keys.text("text", report) {
        read.operation.served = Served::Text(text);
    } else if let Some((file, node)) = file.zip(keys.get("file")) {
        read.operation.served = match mime_type.as_deref().is_none_or(is_text) {
            true => Served::Text(loader.embed_text(&file, node.span).unwrap_or_default()),
            false => Served::Bytes(loader.embed(&file, node.span).unwrap_or_default()),
        };
    }
    read
}

fn default_type(keys: &Keys<'_>, file: Option<&str>, uri: &Text) -> Option<&'static str> {
    let Some(file) = file else {
        return keys
            .get("output")
            .map(|_| "application/json")
            .or(keys.get("text").map(|_| "text/plain"));
    };
    let ending = file.rsplit('.').next()?.to_ascii_lowercase();
    if ending == "html" && uri.written.starts_with("ui://") {
        return Some("text/html;profile=mcp-app");
    }
    MEDIA_TYPES
        .iter()
        .find(|known| known.0 == ending)
        .map(|known| known.1)
}

fn is_text(media_type: &str) -> bool {
    matches!(Encoding::of(media_type), Encoding::Json | Encoding::Text)
}

fn check_combination(keys: &Keys<'_>, is_template: bool, report: &mut Report) {
    let mut sources = ["file", "text", "output"]
        .into_iter()
        .filter_map(|key| keys.entry(key));
    if let Some(second) = sources.nth(1) {
        report.error(
            second.key_span,
            "a resource has one of `file`, `text` and `output`",
        );
    }
    let misplaced: &[&str] = if is_template {
        &["file", "text"]
    } else {
        &["list"]
    };
    for entry in misplaced.iter().filter_map(|key| keys.entry(key)) {
        let (with, help) = if is_template {
            ("no", "remove it, and a handler gives the contents")
        } else {
            ("a", "remove it: a fixed resource is always listed")
        };
        report
            .error(
                entry.key_span,
                format!(
                    "`{}` is for a resource with {with} `{{variable}}` in its `uri`",
                    entry.key
                ),
            )
            .help(help);
    }
}

fn uri(entry: &Entry, keys: &Keys<'_>, report: &mut Report) -> Text {
    let span = keys.get("uri").map_or(entry.key_span, |node| node.span);
    let uri = Text::parse(&keys.text("uri", report).unwrap_or_default(), span, report);
    let is_scheme = |scheme: &str| {
        scheme.starts_with(|c: char| c.is_ascii_alphabetic())
            && scheme
                .chars()
                .all(|c| c.is_ascii_alphanumeric() || "+-.".contains(c))
    };
    let has_scheme = uri
        .written
        .split_once(':')
        .is_some_and(|(scheme, _)| is_scheme(scheme));
    let is_unsound = |piece: &Piece| matches!(piece, Piece::Literal(text) if text.contains(|c: char| c.is_whitespace() || c.is_control() || "{}\"<>\\".contains(c)));
    let is_field = |piece: &Piece| matches!(piece, Piece::Field(name) if !name.starts_with('?'));
    if !has_scheme || uri.pieces.iter().any(is_unsound) {
        report
            .error(
                span,
                "a resource needs a `uri` with a scheme, and no spaces",
            )
            .help("write one such as `shop://policy` or `shop://orders/{order_id}`");
    } else if uri.pieces.windows(2).any(|pair| pair.iter().all(is_field)) {
        report
            .error(
                span,
                "nothing tells where one variable ends and the next begins",
            )
            .help("put a `/` between them");
    }
    uri
}
