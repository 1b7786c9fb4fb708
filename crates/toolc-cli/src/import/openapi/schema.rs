//! OpenAPI's schemas as JSON Schema. What a reference points at becomes a shared type.

use std::collections::{HashMap, HashSet, VecDeque};

use toolc_build::__private::{Entry, Node, keywords, names};

use super::defaults::into_prose;
use super::description::{Address, Description, Located, Version};
use super::uploads::declarations;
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
    findings: Findings,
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
            findings: Findings::default(),
        }
    }

    pub fn loosen(&mut self, reason: impl Into<String>) {
        self.findings
            .loosened
            .insert((self.owner.clone(), reason.into()));
    }

    pub fn remark(&mut self, text: impl Into<String>) {
        self.findings.remark(text, &self.owner);
    }

    /// The shared types.
    pub fn finish(mut self, findings: &mut Findings) -> Vec<Entry> {
        let mut types = Vec::new();
        while let Some((name, address, at, side)) = self.waiting.pop_front() {
            self.owner = format!("type {name}");
            self.open = vec![address.clone()];
            let schema = self.convert(&at, side);
            let schema = self.with_children(schema, &address, &at, side);
            types.push(Entry::new(
                &name,
                Node::object([("schema", into_prose(&schema))]),
            ));
        }
        findings.loosened.append(&mut self.findings.loosened);
        findings.remarks.append(&mut self.findings.remarks);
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
        // A `$ref` beside nothing but annotations stays a shared type. Several asserting parts are inlined and merged.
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
                        let schema = self.subschema(key, &at.with(inner), side);
                        let branch = inner
                            .str("$ref")
                            .filter(|_| matches!(key, "oneOf" | "anyOf"));
                        branch.map_or(schema.clone(), |reference| {
                            self.tagged(schema, at, (at.file, reference), side)
                        })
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
        // NestJS calls a nullable field an object, whatever it holds.
        let example = at
            .node
            .get("example")
            .filter(|example| !example.is_map() && !example.is_null());
        let is_bare = |entry: &Entry| &*entry.key == "type" || !keywords::is_assertion(&entry.key);
        if example.is_some() && at.node.str("type") == Some("object") && entries.iter().all(is_bare)
        {
            self.loosen("an `object` whose example is none takes anything");
            entries.retain(|entry| &*entry.key != "type");
        }
        if side == Side::Request
            && at
                .node
                .str("pattern")
                .is_some_and(|pattern| pattern.contains("\\w"))
        {
            self.remark("kept a pattern whose `\\w` takes only ASCII, where an API in Python or .NET may take any letter");
        }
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
        // Strictly, `nullable` with no assertion allows any value, but authors mean null by it.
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
                // When a parent is inlined in one of its children, its list of children is dropped,
                // leaving what they share.
                let is_open = |branch: &Node| {
                    let child = branch
                        .str("$ref")
                        .and_then(|child| self.description.target(target.file, child).ok());
                    child.is_some_and(|(child, _)| self.open.contains(&child))
                };
                let is_parent = target.node.get("discriminator").is_some()
                    && ["oneOf", "anyOf"]
                        .iter()
                        .any(|key| target.node.items_of(key).iter().any(is_open));
                let target = if is_parent {
                    target.with(&target.node.without(&["oneOf", "anyOf"]))
                } else {
                    target
                };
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

    /// A branch of `parent`, with the values that its `discriminator` gives it, unless it has its own.
    fn tagged(
        &self,
        branch: Node,
        parent: &Located,
        (file, reference): (usize, &str),
        side: Side,
    ) -> Node {
        let discriminator = parent
            .node
            .get("discriminator")
            .filter(|_| side == Side::Request);
        let key = discriminator.and_then(|own| own.as_str().or(own.str("propertyName")));
        let (Some(key), Ok((address, child))) = (key, self.description.target(file, reference))
        else {
            return branch;
        };
        let name = address.1.rsplit('/').next().unwrap_or_default();
        let leads_here = |entry: &&Entry| {
            entry.node.as_str().is_some_and(|to| {
                to == name
                    || self
                        .description
                        .target(parent.file, to)
                        .is_ok_and(|(to, _)| to == address)
            })
        };
        let mapping = discriminator.map_or(&[][..], |own| own.entries_of("mapping"));
        let mut tags = Vec::from_iter(
            mapping
                .iter()
                .filter(leads_here)
                .map(|entry| Node::from(&*entry.key)),
        );
        tags.extend(tags.is_empty().then(|| Node::from(name)));
        let contradicts = |own: &Located| {
            let values = own.node.items_of("enum");
            own.node.get("const").is_some()
                || values.len() == 1
                || !values.is_empty() && !tags.iter().all(|tag| values.contains(tag))
                || own.node.str("type").is_some_and(|kind| kind != "string")
        };
        if declarations(self.description, &child, key)
            .iter()
            .any(contradicts)
        {
            return branch;
        }
        let tag = match &tags[..] {
            [only] => Node::object([("const", only.clone())]),
            _ => Node::object([("enum", Node::list(tags))]),
        };
        Node::object([
            ("type", "object".into()),
            ("properties", Node::object([(key, tag)])),
            ("required", Node::list([key.into()])),
            ("allOf", Node::list([branch])),
        ])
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
                    let reference = format!("{holder}/{step}");
                    let branch = self.reference(0, &reference, side, false);
                    branches.push(self.tagged(branch, at, (0, &reference), side));
                }
            }
        }
        if branches.is_empty() {
            return schema;
        }
        Node::object([("anyOf", Node::list(branches.into_iter().chain([schema])))])
    }
}
