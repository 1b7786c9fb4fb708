//! YAML 1.2, and so JSON, to a tree of nodes.

use std::collections::{HashMap, HashSet};

use granit_parser::{
    ErrorKind, Event, Parser, ScalarStyle, ScanError, StrInput, StructureStyle, Tag,
};

use crate::diagnostic::Report;
use crate::limits;
use crate::node::{Entry, Node, Value};
use crate::number::Number;
use crate::source::Span;

/// Parses one file. An empty one is null.
pub fn parse(file: u32, text: &str, report: &mut Report) -> Option<Node> {
    let mut reader = Reader {
        file,
        text,
        parser: Parser::new_from_str(text),
        report,
        anchors: HashMap::new(),
        expansion: 0,
    };
    let mut root: Option<Node> = None;
    loop {
        match reader.next()? {
            (Event::StreamEnd { .. }, _) => {
                return Some(root.unwrap_or_else(|| {
                    Node::default().at(Span {
                        file,
                        start: 0,
                        end: 0,
                    })
                }));
            }
            (event, span) if event.is_node() => {
                let node = reader.node(event, span, 0)?;
                if !node.is_null() && root.replace(node).is_some() {
                    reader
                        .report
                        .error(span, "the file holds a second YAML document")
                        .help("remove the `---` between them, or use `include`");
                    return None;
                }
            }
            _ => {}
        }
    }
}

/// What an unquoted scalar means.
pub fn plain_value(text: &str) -> Value {
    match text {
        "" | "~" | "null" | "Null" | "NULL" => Value::Null,
        "true" | "True" | "TRUE" => Value::Bool(true),
        "false" | "False" | "FALSE" => Value::Bool(false),
        _ => Number::parse(text).map_or_else(|| Value::String(text.into()), Value::Number),
    }
}

struct Reader<'a> {
    file: u32,
    text: &'a str,
    parser: Parser<'a, StrInput<'a>>,
    report: &'a mut Report,
    anchors: HashMap<usize, Node>,
    /// How much aliases have added so far.
    expansion: usize,
}

impl<'a> Reader<'a> {
    fn span(&self, start: usize, end: usize) -> Span {
        Span {
            file: self.file,
            start: start as u32,
            end: end as u32,
        }
    }

    fn next(&mut self) -> Option<(Event<'a>, Span)> {
        match self.parser.next_event()? {
            Ok((event, span)) => {
                let range = span.byte_range().unwrap_or_default();
                Some((event, self.span(range.start, range.end)))
            }
            Err(error) => self.syntax_error(&error),
        }
    }

    fn syntax_error<T>(&mut self, error: &ScanError) -> Option<T> {
        let at = self
            .text
            .floor_char_boundary(error.marker().byte_offset().unwrap_or(0));
        let line_start = self.text[..at].rfind('\n').map_or(0, |newline| newline + 1);
        let line = self.text[line_start..].lines().next().unwrap_or_default();
        let indent = &line[..line.len() - line.trim_start().len()];
        let help = match error.kind() {
            ErrorKind::RecursionLimitExceeded => return self.too_deep(self.span(at, at + 1)),
            _ if indent.contains('\t') => {
                "this line is indented with a tab; YAML takes only spaces"
            }
            _ if self.text.trim_start().starts_with("```") => {
                "remove the Markdown fence around the manifest"
            }
            _ if self.text.contains(":\u{a0}") || self.text.contains("\n\u{a0}") => {
                "the file has a no-break space after a `:` or as indentation; retype it as a space"
            }
            _ if self.text.contains('\0') => {
                "the file holds NUL bytes, as UTF-16 does; save it as UTF-8"
            }
            _ if line.contains('{')
                && ["list[", "dict[", "Optional["]
                    .iter()
                    .any(|name| line.contains(name)) =>
            {
                "inside `{…}`, brackets and commas are YAML's own: quote the type, as in `{type: \"list[str]\"}`"
            }
            _ if line.contains('{')
                && line.contains("pattern: ")
                && !line.contains("pattern: '") =>
            {
                "inside `{…}`, brackets and commas are YAML's own: put the pattern in single quotes"
            }
            _ if line.contains('{') && line.contains(": #") => {
                "an unquoted `#` starts a comment: quote the value, as in `$ref: \"#/$defs/Name\"`"
            }
            ErrorKind::MappingValueNotAllowed => {
                "quote text that holds `: `, and check this line's indentation"
            }
            ErrorKind::UnknownAnchor => {
                "an unquoted `*` starts an alias: quote the text, or define the anchor earlier"
            }
            ErrorKind::UnknownQuotedScalarEscape => {
                "use single quotes around text with backslashes"
            }
            _ if self
                .text
                .get(at..)
                .is_some_and(|rest| rest.starts_with('{')) =>
            {
                "inside `{…}`, quote text that holds a brace, such as a URI template"
            }
            _ => "check the indentation and the quotes, here and just above",
        };
        self.report
            .error(
                self.span(at, at + 1),
                format!("not valid YAML: {}", error.kind()),
            )
            .help(help);
        None
    }

    fn too_deep<T>(&mut self, span: Span) -> Option<T> {
        self.report.error(
            span,
            format!(
                "this is past the nesting limit of {} levels",
                limits::NESTING
            ),
        );
        None
    }

    fn node(&mut self, event: Event<'a>, span: Span, depth: usize) -> Option<Node> {
        if depth > limits::NESTING {
            return self.too_deep(span);
        }
        let is_text = event
            .tag()
            .is_some_and(|tag: &Tag| tag.is_yaml_core_schema_tag("str"));
        if let Some(tag) = event.tag().filter(|tag| !tag.is_yaml_core_schema()) {
            self.report
                .error(
                    span,
                    format!("the YAML tag `{}` means nothing here", tag.original()),
                )
                .help("quote text that starts with `!`");
        }
        let anchor = event.anchor_id();
        let value = match event {
            Event::Alias { anchor_id, .. } => return self.alias(anchor_id, span, depth),
            Event::Scalar {
                value,
                style: ScalarStyle::Plain { .. },
                ..
            } if !is_text => plain_value(&value),
            Event::Scalar { value, .. } => Value::String(value.into()),
            Event::SequenceStart { .. } => self.list(depth)?,
            Event::MappingStart { style, .. } => self.map(style == StructureStyle::Flow, depth)?,
            _ => Value::Null,
        };
        let mut node = Node { span, value };
        if let Some(first) = node.entries().first().filter(|_| span.start == span.end) {
            node.span = first.key_span;
        }
        if let Some(anchor) = anchor {
            self.anchors.insert(anchor, node.clone());
        }
        Some(node)
    }

    fn alias(&mut self, anchor: usize, span: Span, depth: usize) -> Option<Node> {
        let Some(node) = self.anchors.get(&anchor).cloned() else {
            self.report
                .error(span, "this alias is inside its own anchor")
                .help("for recursion, name the type under `types:`");
            return None;
        };
        self.expansion += node.weight();
        if self.expansion > limits::EXPANSION {
            let message = format!(
                "aliases add more than the alias expansion limit of {} values",
                limits::EXPANSION
            );
            self.report
                .error(span, message)
                .help("share large schemas through `types:`");
            return None;
        }
        if depth + node.depth() > limits::NESTING {
            self.too_deep(span)
        } else {
            Some(node)
        }
    }

    fn list(&mut self, depth: usize) -> Option<Value> {
        let mut items = Vec::new();
        loop {
            match self.next()? {
                (Event::SequenceEnd { .. }, _) => return Some(Value::List(items.into())),
                (event, span) => items.push(self.node(event, span, depth + 1)?),
            }
        }
    }

    fn map(&mut self, is_flow: bool, depth: usize) -> Option<Value> {
        // Each entry, and whether a merge key brought it.
        let mut entries: Vec<(Entry, bool)> = Vec::new();
        let mut own_keys = HashSet::new();
        loop {
            let (event, key_span) = self.next()?;
            if matches!(event, Event::MappingEnd { .. }) {
                break;
            }
            let is_merge = matches!(event.scalar(), Some(("<<", ScalarStyle::Plain { .. })));
            let typed: Option<std::rc::Rc<str>> = event.scalar().map(|(text, _)| text.into());
            let key_node = self.node(event, key_span, depth + 1)?;
            let (event, span) = self.next()?;
            let is_blank = matches!(event.scalar(), Some(("" | "~", ScalarStyle::Plain { .. })));
            let mut node = self.node(event, span, depth + 1)?;
            if is_blank {
                node.span = key_span;
            }
            let has_colon = self
                .text
                .get(key_span.end as usize..)
                .is_some_and(|rest| rest.trim_start().starts_with(':'));
            let Some(key) = typed.or_else(|| key_node.as_text().map(Into::into)) else {
                self.report
                    .error(
                        key_span,
                        format!("a key is text, not {}", key_node.describe()),
                    )
                    .help("quote text that starts with `{` or `[`");
                continue;
            };
            if is_flow && is_blank && !has_colon {
                let after = self.text.get(key_span.end as usize..).unwrap_or_default();
                let before = self.text.get(..key_span.start as usize).unwrap_or_default();
                let help = if before.ends_with('{') && after.starts_with('}') && !key.contains(':')
                {
                    "quote text that starts with `{`"
                } else if key.contains(':') {
                    "put a space after the `:`"
                } else {
                    "inside `{…}`, a comma ends the value before it: quote text that holds a comma"
                };
                self.report
                    .error(key_span, format!("`{key}` is read as a key with no value"))
                    .help(help);
            } else if is_merge {
                let maps = node.as_list().unwrap_or(std::slice::from_ref(&node));
                if !maps.iter().all(Node::is_map) {
                    self.report
                        .error(key_span, "`<<` merges a map or a list of maps");
                }
                entries.extend(
                    maps.iter()
                        .flat_map(Node::entries)
                        .map(|entry| (entry.clone(), true)),
                );
            } else if own_keys.insert(key.clone()) {
                entries.push((
                    Entry {
                        key,
                        key_span,
                        node,
                    },
                    false,
                ));
            } else {
                self.report
                    .error(key_span, format!("duplicate key `{key}`"))
                    .help("remove or rename one of the two");
            }
        }
        let kept = entries
            .into_iter()
            .filter(|(entry, is_merged)| !is_merged || own_keys.insert(entry.key.clone()));
        Some(Value::Map(kept.map(|(entry, _)| entry).collect()))
    }
}
