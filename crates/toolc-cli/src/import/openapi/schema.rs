//! OpenAPI's schemas as JSON Schema. What a reference points at becomes a shared type.

use std::collections::{BTreeSet, HashMap, HashSet, VecDeque};

use toolc_build::__private::{Entry, Node, keywords, names};

use super::description::{Address, Description, Located, Version};
use super::{Findings, fresh, is_set, merge, tidy};
use crate::import::fields::TYPES;
use crate::import::idioms;

const DEEPEST: usize = 40;
/// The schemas that one tool or type may expand to, as `allOf` is merged.
const MOST_STEPS: usize = 50_000;
/// Checks that would need the feature `full-schema`, or a dialect that is not 2020-12.
const UNCHECKED: &[&str] = &[
    "not",
    "if",
    "contains",
    "unevaluatedItems",
    "unevaluatedProperties",
    "$dynamicRef",
    "dependencies",
    "dependentSchemas",
    "additionalItems",
];
const DROPPED: &[&str] = &[
    "then",
    "else",
    "minContains",
    "maxContains",
    "$ref",
    "allOf",
];
const KEPT_ANNOTATIONS: &[&str] = &[
    "description",
    "default",
    "format",
    "deprecated",
    "contentEncoding",
];

#[derive(Clone, Copy, PartialEq, Eq, Hash)]
pub enum Side {
    Request,
    Response,
}

pub struct Schemas<'a> {
    pub description: &'a Description<'a>,
    /// The tool or type that is being converted.
    pub owner: String,
    names: HashMap<(Address, Side), String>,
    taken: HashSet<String>,
    waiting: VecDeque<(String, Address, Located, Side)>,
    /// The references that are being written out in place.
    open: Vec<Address>,
    depth: usize,
    steps: usize,
    loosened: BTreeSet<(String, String)>,
}

impl<'a> Schemas<'a> {
    pub fn new(description: &'a Description<'a>) -> Self {
        Self {
            description,
            owner: String::new(),
            names: HashMap::new(),
            taken: ["optional", "none"].map(String::from).into(),
            waiting: VecDeque::new(),
            open: Vec::new(),
            depth: 0,
            steps: 0,
            loosened: BTreeSet::new(),
        }
    }

    pub fn loosen(&mut self, reason: impl Into<String>) {
        self.loosened.insert((self.owner.clone(), reason.into()));
    }

    /// The shared types.
    pub fn finish(mut self, findings: &mut Findings) -> Vec<Entry> {
        let mut types = Vec::new();
        while let Some((name, address, at, side)) = self.waiting.pop_front() {
            self.owner = format!("type {name}");
            self.open = vec![address.clone()];
            let schema = self.convert(&at, side);
            let schema = self.with_children(schema, &address, &at, side);
            types.push(Entry::new(&name, Node::object([("schema", schema)])));
        }
        findings.loosened.append(&mut self.loosened);
        types.sort_by(|a, b| a.key.cmp(&b.key));
        types
    }

    pub fn convert(&mut self, at: &Located, side: Side) -> Node {
        tidy::tidy(&self.untidy(at, side, false), side)
    }

    /// As `convert`, with the target of a reference written out.
    pub fn inline(&mut self, at: &Located, side: Side) -> Node {
        tidy::tidy(&self.untidy(at, side, true), side)
    }

    /// Converts a schema, and leaves it for `tidy` to finish. A property that this side never has,
    /// such as a read-only one in a request, stays as `false`, so that merging an `allOf` can drop it.
    fn untidy(&mut self, at: &Located, side: Side, is_inlined: bool) -> Node {
        if at.node.as_bool() == Some(false) {
            return at.node.clone();
        }
        self.steps = if self.depth == 0 { 0 } else { self.steps + 1 };
        if self.depth > DEEPEST || self.steps > MOST_STEPS {
            self.loosen("a schema is too deep or too large, and takes anything");
            return Node::map([]);
        }
        self.depth += 1;
        let own = self.keywords(at, side);
        let reference = at.node.str("$ref");
        let all_of = at.node.items_of("allOf");
        let asserts = |node: &Node| {
            node.entries()
                .iter()
                .any(|entry| keywords::is_assertion(&entry.key) && &*entry.key != "type")
        };
        // One part beside nothing but prose stays shared.
        let parts = usize::from(reference.is_some())
            + all_of.iter().filter(|part| asserts(part)).count()
            + usize::from(asserts(&own));
        let is_inlined = is_inlined || parts > 1;
        let mut merged = own;
        let referred =
            reference.map(|reference| self.reference(at.file, reference, side, is_inlined));
        let others: Vec<_> = all_of
            .iter()
            .map(|part| self.untidy(&at.with(part), side, is_inlined))
            .collect();
        for part in referred.into_iter().chain(others) {
            merged = merge::merge(&merged, &part);
        }
        self.depth -= 1;
        if is_set(&at.node, "nullable") || is_set(&at.node, "x-nullable") {
            merged = tidy::or_null(&merged);
        }
        merged
    }

    fn keywords(&mut self, at: &Located, side: Side) -> Node {
        let is_replaced =
            at.node.get("$ref").is_some() && self.description.version != Version::Later;
        let mut entries = Vec::new();
        for entry in at.node.entries() {
            let key = &*entry.key;
            if UNCHECKED.contains(&key) {
                if side == Side::Request {
                    self.loosen(format!("`{key}` is not checked"));
                }
            } else if KEPT_ANNOTATIONS.contains(&key) {
                entries.push(entry.clone());
            } else if keywords::is_assertion(key) && !DROPPED.contains(&key) && !is_replaced {
                entries.push(
                    entry.with(keywords::map_subschemas(key, &entry.node, |_, inner| {
                        self.subschema(key, &at.with(inner), side)
                    })),
                );
            }
        }
        if let Some(values) = at
            .node
            .get("enum")
            .or(at.node.get("oneOf"))
            .and_then(Node::as_list)
            && values.is_empty()
        {
            self.loosen("an empty list of choices is left out");
        }
        let title = at
            .node
            .get("title")
            .filter(|_| at.node.get("const").is_some() && at.node.get("description").is_none());
        entries.extend(title.map(|title| Entry::new("description", title.clone())));
        idioms::wide_integer(&tidy::standard(&Node::map(entries)))
    }

    fn subschema(&mut self, keyword: &str, at: &Located, side: Side) -> Node {
        let hidden_by = if side == Side::Request {
            "readOnly"
        } else {
            "writeOnly"
        };
        if keyword == "properties" && self.says(at, hidden_by, 0) {
            return false.into();
        }
        let schema = self.convert(at, side);
        // By the letter this allows anything, and its authors mean null.
        let is_bare_null = is_set(&at.node, "nullable")
            && !schema
                .entries()
                .iter()
                .any(|entry| keywords::is_assertion(&entry.key));
        if is_bare_null && matches!(keyword, "anyOf" | "oneOf") {
            return Node::object([("type", "null".into())]);
        }
        schema
    }

    /// Whether a flag is set here, or in what this refers to.
    fn says(&self, at: &Located, flag: &str, depth: usize) -> bool {
        let target = at
            .node
            .str("$ref")
            .and_then(|reference| self.description.target(at.file, reference).ok());
        let mut parts = target
            .map(|(_, target)| target)
            .into_iter()
            .chain(at.node.items_of("allOf").iter().map(|part| at.with(part)));
        is_set(&at.node, flag) || depth < 3 && parts.any(|part| self.says(&part, flag, depth + 1))
    }

    fn reference(&mut self, from: usize, reference: &str, side: Side, is_inlined: bool) -> Node {
        match self.description.target(from, reference) {
            Ok((address, target)) if is_inlined && !self.open.contains(&address) => {
                self.open.push(address);
                let schema = self.untidy(&target, side, true);
                self.open.pop();
                schema
            }
            Ok((address, target)) => self.shared(address, target, side),
            Err(reason) => {
                self.loosen(format!("a schema takes anything, since {reason}"));
                Node::map([])
            }
        }
    }

    fn shared(&mut self, address: Address, target: Located, side: Side) -> Node {
        let key = (address, side);
        if !self.names.contains_key(&key) {
            let (file, pointer) = &key.0;
            let step = pointer
                .rsplit('/')
                .find(|step| !matches!(*step, "" | "schema" | "items"));
            let written = step.map_or_else(|| self.description.file_stem(*file), str::to_owned);
            let stem = names::pascal(&written.replace(|c: char| !c.is_ascii_alphanumeric(), " "));
            let stem = if side == Side::Response {
                stem + "Reply"
            } else {
                stem
            };
            let name = fresh(&stem, |name| self.taken.insert(name.to_lowercase()));
            self.waiting
                .push_back((name.clone(), key.0.clone(), target, side));
            self.names.insert(key.clone(), name);
        }
        Node::object([(
            "$ref",
            format!("{TYPES}{}", self.names[&key]).as_str().into(),
        )])
    }

    /// A parent with a `discriminator` lacks its children's fields, so it stands for any of them.
    fn with_children(&mut self, schema: Node, address: &Address, at: &Located, side: Side) -> Node {
        if at.node.get("discriminator").is_none() || schema.get("anyOf").is_some() {
            return schema;
        }
        let description = self.description;
        let root = description.root();
        let mut branches = Vec::new();
        for holder in ["#/components/schemas", "#/definitions"] {
            for child in root.target(holder).map_or(&[][..], Node::entries) {
                let mut parents = child
                    .node
                    .items_of("allOf")
                    .iter()
                    .filter_map(|part| description.target(0, part.str("$ref")?).ok());
                if parents.any(|(parent, _)| parent == *address) {
                    let step = child
                        .key
                        .replace('~', "~0")
                        .replace('/', "~1")
                        .replace('%', "%25");
                    branches.push(self.reference(0, &format!("{holder}/{step}"), side, false));
                }
            }
        }
        if branches.is_empty() {
            return schema;
        }
        Node::object([("anyOf", Node::list(branches.into_iter().chain([schema])))])
    }
}
