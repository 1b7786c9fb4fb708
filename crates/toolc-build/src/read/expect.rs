//! Reads nodes as the kinds that the manifest expects, and reports the rest.

use crate::diagnostic::{Lint, Report};
use crate::model::Rate;
use crate::node::{Entry, Node};
use crate::source::Span;

/// Reports that `node` is not what `key` takes.
pub fn mismatch(key: &str, wanted: &str, node: &Node, report: &mut Report) {
    let diagnostic = report.error(
        node.span,
        format!("`{key}` takes {wanted}, not {}", node.describe()),
    );
    match node.as_str() {
        Some(text) if is_boolean_word(text) => {
            diagnostic.help("write `true` or `false`, with no quotes");
        }
        Some(text) if text.parse::<f64>().is_ok_and(f64::is_finite) => {
            diagnostic.help("remove the quotes");
        }
        None if node.is_null() => {
            diagnostic.help("give a value; an unquoted `#` starts a comment");
        }
        None if wanted == "text" => drop(diagnostic.help("put it in quotes")),
        _ => {}
    }
}

/// Applies `read`, and reports a mismatch if it gives nothing.
pub fn expect<'a, T>(
    key: &str,
    wanted: &str,
    node: &'a Node,
    report: &mut Report,
    read: impl FnOnce(&'a Node) -> Option<T>,
) -> Option<T> {
    let value = read(node);
    if value.is_none() {
        mismatch(key, wanted, node, report);
    }
    value
}

/// Whether two keys are the same but for snake_case and camelCase.
fn is_same_key(written: &str, known: &str) -> bool {
    use heck::ToSnakeCase;
    written == known
        || known.bytes().any(|byte| byte.is_ascii_uppercase()) && written == known.to_snake_case()
}

/// A map's entries under their canonical keys.
pub struct Keys<'a>(pub Vec<(&'static str, &'a Entry)>);

impl<'a> Keys<'a> {
    /// Reports unknown and repeated keys. A key in `known` that is camelCase may be snake_case too.
    pub fn read(node: &'a Node, what: &str, known: &[&'static str], report: &mut Report) -> Self {
        Self::read_advising(node, what, known, report, |_| None)
    }

    /// `advise` may give the help for an unknown key.
    pub fn read_advising(
        node: &'a Node,
        what: &str,
        known: &[&'static str],
        report: &mut Report,
        advise: impl Fn(&str) -> Option<&'static str>,
    ) -> Self {
        if !node.is_map() && !node.is_null() {
            report
                .error(
                    node.span,
                    format!("{what} is a map of keys, not {}", node.describe()),
                )
                .suggest("", known.iter().copied());
        }
        let mut found: Vec<(&str, &Entry)> = Vec::new();
        for entry in node.entries() {
            let exact = known.iter().find(|known| ***known == *entry.key);
            match exact.or_else(|| known.iter().find(|known| is_same_key(&entry.key, known))) {
                Some(key) if found.iter().any(|(seen, _)| seen == key) => {
                    report.error(
                        entry.key_span,
                        format!("`{key}` is given twice, in two spellings"),
                    );
                }
                Some(key) => found.push((key, entry)),
                None => {
                    let diagnostic = report.error(
                        entry.key_span,
                        format!("unknown key `{}` in {what}", entry.key),
                    );
                    match advise(&entry.key) {
                        Some(help) => diagnostic.help(help),
                        None => diagnostic.suggest(&entry.key, known.iter().copied()),
                    };
                }
            }
        }
        Self(found)
    }

    /// The value, null included.
    pub fn entry(&self, key: &str) -> Option<&'a Entry> {
        self.0
            .iter()
            .find(|(known, _)| *known == key)
            .map(|(_, entry)| *entry)
    }

    /// The value. Null counts as absent.
    pub fn get(&self, key: &str) -> Option<&'a Node> {
        self.entry(key)
            .map(|entry| &entry.node)
            .filter(|node| !node.is_null())
    }

    pub fn text(&self, key: &str, report: &mut Report) -> Option<String> {
        expect(key, "text", self.get(key)?, report, Node::as_text).map(str::to_owned)
    }

    pub fn flag(&self, key: &str, report: &mut Report) -> Option<bool> {
        expect(key, "true or false", self.get(key)?, report, Node::as_bool)
    }

    /// A list of texts, or one by itself.
    pub fn texts(&self, key: &str, report: &mut Report) -> Vec<(String, Span)> {
        let items = self.get(key).map_or(&[][..], |node| {
            node.as_list().unwrap_or(std::slice::from_ref(node))
        });
        items
            .iter()
            .filter_map(|item| {
                Some((
                    expect(key, "a list of names", item, report, Node::as_text)?.to_owned(),
                    item.span,
                ))
            })
            .collect()
    }

    /// A map from names to anything.
    pub fn named(&self, key: &str, report: &mut Report) -> &'a [Entry] {
        let Some(node) = self.get(key) else {
            return &[];
        };
        if !node.is_map() {
            report
                .error(
                    node.span,
                    format!("`{key}` takes a map, not {}", node.describe()),
                )
                .help("write each one as `name:`, with its keys indented below");
        }
        node.entries()
    }

    /// A list of names from a fixed set.
    pub fn choices<T: Copy>(
        &self,
        key: &str,
        what: &str,
        known: &[(T, &str)],
        report: &mut Report,
    ) -> Vec<T> {
        let mut chosen = Vec::new();
        for (name, span) in self.texts(key, report) {
            match known.iter().find(|(_, known)| *known == name) {
                Some((choice, _)) => chosen.push(*choice),
                None => drop(
                    report
                        .error(span, format!("unknown {what} `{name}`"))
                        .suggest(&name, known.iter().map(|(_, name)| *name)),
                ),
            }
        }
        chosen
    }

    pub fn allowed_lints(&self, report: &mut Report) -> Vec<Lint> {
        self.choices("allow", "lint", Lint::ALL, report)
    }

    pub fn rate(&self, report: &mut Report) -> Option<Rate> {
        let node = self.entry("rate").map(|entry| &entry.node)?;
        let rate = node.as_text().and_then(Rate::parse);
        if rate.is_none() {
            report
                .error(
                    node.span,
                    "`rate` takes a number of calls, from 1 up, and a period",
                )
                .help("write `10/s`, `60/m`, `500/h` or `1000/d`");
        }
        rate
    }

    /// A number of characters. The inner `None` is `none`, which lifts the server's budget.
    pub fn budget(&self, report: &mut Report) -> Option<Option<u64>> {
        // A smaller budget would leave no room beside a cursor and the note on a cut.
        const LEAST: u32 = 1000;
        let node = self.get("budget")?;
        let size = node
            .as_number()
            .and_then(|size| u32::try_from(size.as_i128()?).ok())
            .filter(|size| *size >= LEAST);
        if size.is_none() && node.as_str() != Some("none") {
            report
                .error(
                    node.span,
                    format!("`budget` takes a number of characters, from {LEAST} up"),
                )
                .help("write `40000`, or `none`");
        }
        Some(size.map(u64::from))
    }

    /// A duration in milliseconds. The inner `None` is `none`, which lifts the server's timeout.
    pub fn timeout(&self, report: &mut Report) -> Option<Option<u64>> {
        const YEAR: f64 = 365.0 * 24.0 * 3_600_000.0;
        let node = self.get("timeout")?;
        let text = node.as_text().unwrap_or_default();
        let units = [
            ("ms", 1.0),
            ("s", 1000.0),
            ("m", 60_000.0),
            ("h", 3_600_000.0),
        ];
        let milliseconds = units.iter().find_map(|(unit, scale)| {
            Some(text.strip_suffix(unit)?.trim().parse::<f64>().ok()? * scale)
        });
        let milliseconds = milliseconds.filter(|milliseconds| (1.0..=YEAR).contains(milliseconds));
        if milliseconds.is_none() && text != "none" {
            report
                .error(
                    node.span,
                    "`timeout` takes a duration with a unit, from 1ms up",
                )
                .help("write `500ms`, `30s`, `5m`, `1h` or `none`");
        }
        Some(milliseconds.map(|milliseconds| milliseconds.round() as u64))
    }
}

/// A boolean in quotes, or one of YAML 1.1's.
pub fn is_boolean_word(text: &str) -> bool {
    matches!(text, "yes" | "no" | "on" | "off" | "true" | "false")
}
