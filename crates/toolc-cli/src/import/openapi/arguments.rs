//! A tool's arguments, under names that every client takes.

use toolc_build::__private::model::Place;
use toolc_build::__private::{Entry, Node};

use super::bind::Binds;
use super::defaults::into_prose;
use super::{fresh, some};
use crate::import::fields;

/// Claude Code's 64, less room for a number.
const LONGEST_NAME: usize = 60;

#[derive(Default)]
pub struct Arguments {
    /// Each with its schema, and whether it is required.
    list: Vec<(Entry, bool)>,
    wire_names: Vec<String>,
    /// The schema of the keys that a body allows beside its own.
    pub others: Option<Node>,
    has_any_in_body: bool,
    /// A name that the compiler adds.
    pub reserved: Option<&'static str>,
}

impl Arguments {
    /// Adds an argument, and gives its name. A name that is taken gets its place, such as `query`, in front.
    pub fn add(
        &mut self,
        wire_name: &str,
        place: Place,
        schema: Node,
        is_required: bool,
    ) -> String {
        let is_allowed = |c: char| c.is_ascii_alphanumeric() || "_.-".contains(c);
        let words: Vec<_> = wire_name
            .split(|c| !is_allowed(c))
            .filter(|word| !word.is_empty())
            .collect();
        let mut name = words.join("_");
        if name.is_empty() || self.has(&name) {
            name = format!("{}_{name}", place.noun());
        }
        if name.len() > LONGEST_NAME + 4 || self.has(&name) {
            name.truncate(LONGEST_NAME);
        }
        let name = fresh(&name, |name| !self.has(name));
        self.wire_names.push(wire_name.to_owned());
        self.has_any_in_body |= place == Place::Body;
        self.list
            .push((Entry::new(&name, into_prose(&schema)), is_required));
        name
    }

    pub fn has_any_in_body(&self) -> bool {
        self.has_any_in_body
    }

    fn has(&self, name: &str) -> bool {
        self.reserved == Some(name) || self.list.iter().any(|(entry, _)| *entry.key == *name)
    }

    /// The tool's `input`, if it needs one. `loosen` is told of anything that the input cannot express.
    pub fn into_entry(self, binds: &Binds, loosen: impl FnOnce(&str)) -> Option<Entry> {
        let mut has_bound = false;
        let field = |((entry, is_required), wire_name): (&(Entry, bool), &String)| {
            let Some(source) = binds.source_of([wire_name, &entry.key]) else {
                return entry.with(fields::field(&entry.node, !is_required));
            };
            has_bound = true;
            let field = fields::field(&entry.node, false);
            let field = if field.is_map() {
                field
            } else {
                Node::object([("type", field)])
            };
            entry.with(field.with("from", source.to_string().as_str()))
        };
        let fields = Node::map(self.list.iter().zip(&self.wire_names).map(field));
        if has_bound && self.others.is_some() {
            loosen("it has a bound field, so it takes only the keys that are declared");
        }
        // A map of fields is always closed.
        if self.others.is_none() || has_bound {
            return (!self.list.is_empty()).then(|| Entry::new("input", fields));
        }
        let required = self
            .list
            .iter()
            .filter(|(_, is_required)| *is_required)
            .map(|(entry, _)| Node::from(&*entry.key));
        let required = Node::list(required);
        Some(Entry::new(
            "input_schema",
            some([
                ("type", Some("object".into())),
                (
                    "properties",
                    Some(Node::map(self.list.iter().map(|(entry, _)| entry.clone()))),
                ),
                (
                    "required",
                    (!required.items().is_empty()).then_some(required),
                ),
                ("additionalProperties", self.others.or(Some(false.into()))),
            ]),
        ))
    }
}

/// How an argument is sent, in the fewest words: its name, or a map of what is not usual.
pub fn placement(wire_name: &str, argument: &str, settings: &Node) -> Entry {
    let node = match settings.entries() {
        [] => argument.into(),
        _ if argument == wire_name => settings.clone(),
        others => Node::map(
            [Entry::new("field", argument)]
                .into_iter()
                .chain(others.iter().cloned()),
        ),
    };
    Entry::new(wire_name, node)
}

pub fn is_plain(placement: &Entry) -> bool {
    placement.node.as_str() == Some(&placement.key)
}

/// The schema, with the prose that stood beside it.
pub fn described(schema: Node, holder: &Node) -> Node {
    let own = holder
        .str("description")
        .map(str::trim)
        .filter(|text| !text.is_empty() && schema.is_map());
    own.map_or(schema.clone(), |text| schema.with("description", text))
}
