//! Writes a manifest as a person would lay it out.

use std::collections::HashMap;

use toolc_build::__private::{Entry, Node, Value, is_invisible, names, yaml};

const WIDTH: usize = 100;

pub fn write(manifest: &Node) -> String {
    let mut writer = Writer {
        out: String::new(),
        uses: HashMap::new(),
        anchors: HashMap::new(),
    };
    writer.count_definitions(manifest);
    writer.map(manifest.entries(), 0, false);
    writer.out
}

struct Writer {
    out: String,
    /// How often each entry of a `$defs` occurs, by its JSON. Generators repeat them in every tool.
    uses: HashMap<String, usize>,
    anchors: HashMap<String, String>,
}

fn is_definitions(key: &str) -> bool {
    matches!(key, "$defs" | "definitions")
}

impl Writer {
    fn count_definitions(&mut self, node: &Node) {
        for entry in node.entries() {
            for definition in entry
                .node
                .entries()
                .iter()
                .filter(|_| is_definitions(&entry.key))
            {
                *self.uses.entry(definition.node.to_string()).or_default() += 1;
            }
            self.count_definitions(&entry.node);
        }
    }

    fn map(&mut self, entries: &[Entry], indent: usize, holds_definitions: bool) {
        for (position, entry) in entries.iter().enumerate() {
            let is_tool = indent == 2 && entry.node.is_map();
            if position > 0 && (indent == 0 || is_tool) {
                self.out.push('\n');
            }
            // The first key of a list's item is already indented, by the dash.
            if self.out.is_empty() || self.out.ends_with('\n') {
                self.out.push_str(&" ".repeat(indent));
            }
            self.out.extend([&text(&entry.key, false), ":"]);
            let json = holds_definitions
                .then(|| entry.node.to_string())
                .filter(|json| self.uses.get(json).is_some_and(|uses| *uses > 1));
            if let Some(anchor) = json.as_ref().and_then(|json| self.anchors.get(json)) {
                self.out.extend([" *", anchor, "\n"]);
                continue;
            }
            if let Some(json) = json {
                let name = names::snake(&entry.key);
                let anchor = if self.anchors.values().any(|taken| *taken == name) {
                    format!("{name}-{}", self.anchors.len())
                } else {
                    name
                };
                self.out.extend([" &", &anchor]);
                self.anchors.insert(json, anchor);
            }
            self.value(&entry.node, indent + 2, is_definitions(&entry.key));
        }
    }

    /// Writes what follows a `:` or a `-`.
    fn value(&mut self, node: &Node, indent: usize, holds_definitions: bool) {
        let margin = " ".repeat(indent);
        match (
            &node.value,
            inline(node).filter(|line| node.depth() == 0 || indent + line.len() < WIDTH),
        ) {
            (Value::String(text), _) if fits_block(text) => {
                self.out.push_str(if text.ends_with('\n') {
                    " |\n"
                } else {
                    " |-\n"
                });
                for line in text.lines() {
                    self.out
                        .extend([if line.is_empty() { "" } else { &margin }, line, "\n"])
                }
            }
            (Value::String(text), _) if indent + text.len() > WIDTH && fits_folded(text) => {
                self.folded(text, &margin)
            }
            (_, Some(line)) => self.out.extend([" ", &line, "\n"]),
            (Value::Map(entries), None) => {
                self.out
                    .push(if self.out.ends_with('-') { ' ' } else { '\n' });
                self.map(entries, indent, holds_definitions);
            }
            _ => {
                self.out.push_str(if node.items().is_empty() {
                    " []\n"
                } else {
                    "\n"
                });
                for item in node.items() {
                    self.out.extend([&margin, "-"]);
                    self.value(item, indent + 2, false);
                }
            }
        }
    }

    fn folded(&mut self, text: &str, margin: &str) {
        self.out.push_str(" >-");
        let mut column = WIDTH;
        for word in text.split(' ') {
            if column + 1 + word.len() > WIDTH {
                self.out.extend(["\n", margin, word]);
                column = margin.len() + word.len();
            } else {
                self.out.extend([" ", word]);
                column += 1 + word.len();
            }
        }
        self.out.push('\n');
    }
}

/// A scalar, an empty map, or a list of scalars, on one line.
fn inline(node: &Node) -> Option<String> {
    let scalar = |node: &Node, in_list| {
        node.as_str()
            .map_or_else(|| node.to_string(), |string| text(string, in_list))
    };
    match &node.value {
        Value::Map(entries) => entries.is_empty().then(|| "{}".to_owned()),
        Value::List(items) => (node.depth() == 1).then(|| {
            format!(
                "[{}]",
                items
                    .iter()
                    .map(|item| scalar(item, true))
                    .collect::<Vec<_>>()
                    .join(", ")
            )
        }),
        _ => Some(scalar(node, false)),
    }
}

/// Bare if every YAML reader, old ones too, would take it for this text.
fn text(text: &str, in_list: bool) -> String {
    let is_bare = text
        .starts_with(|c: char| c.is_alphabetic() || matches!(c, '$' | '_' | '/' | '('))
        && !text.ends_with(|c: char| c.is_whitespace() || c == ':')
        && ![": ", " #"].iter().any(|marker| text.contains(marker))
        && !text.contains(|c| is_invisible(c) || in_list && ",[]{}:?".contains(c))
        && matches!(yaml::plain_value(text), Value::String(_))
        && !["yes", "no", "on", "off"]
            .iter()
            .any(|word| text.eq_ignore_ascii_case(word));
    match is_bare {
        true => text.to_owned(),
        false if text.contains(['\\', '"']) && !text.contains(is_invisible) => {
            format!("'{}'", text.replace('\'', "''"))
        }
        false => Node::from(text).to_string(),
    }
}

fn fits_block(text: &str) -> bool {
    text.trim_end().contains('\n')
        && !text.starts_with(char::is_whitespace)
        && !text.ends_with("\n\n")
        && !text.contains(|c| is_invisible(c) && c != '\n')
        && text
            .lines()
            .all(|line| !line.ends_with(char::is_whitespace))
}

fn fits_folded(text: &str) -> bool {
    text.contains(' ')
        && text.trim() == text
        && !text.contains("  ")
        && !text.contains(is_invisible)
}
