//! Copies a document with everything that it refers to, changing as little as it can.

use std::collections::{HashMap, HashSet};

use crate::diagnostic::Report;
use crate::keywords::{self, Dialect};
use crate::model::{DocumentId, Model, Origin, SchemaId};
use crate::node::{Entry, Node};
use crate::{limits, pointer};

/// A document for `tools/list`.
pub fn published(
    model: &Model,
    document: DocumentId,
    budget: &mut usize,
    report: &mut Report,
) -> Option<Node> {
    let mut bundler = Bundler::new(model, document, true, budget, report);
    let root = bundler.schema(model[document].schema?, 0)?;
    let root = bundler.with_definitions(root)?;
    if root.depth() > limits::NESTING {
        bundler.too_deep()
    } else {
        Some(root)
    }
}

/// A document for the `jsonschema` crate, in which [`Model::full_pointer`] finds each schema.
pub fn full_json(
    model: &Model,
    document: DocumentId,
    budget: &mut usize,
    report: &mut Report,
) -> Option<String> {
    let mut bundler = Bundler::new(model, document, false, budget, report);
    let root = match model[document].schema {
        Some(root) => bundler.schema(root, 0)?,
        None => Node::map([]),
    };
    for id in (0..model.schemas.len()).map(SchemaId).filter(|&id| {
        model[id].document == document && model[id].full.is_some() && !model.is_under_root(id)
    }) {
        bundler.names.insert(id, id.0.to_string());
        bundler.queue.push(id);
    }
    Some(bundler.with_definitions(root)?.to_string())
}

struct Bundler<'a> {
    model: &'a Model,
    home: DocumentId,
    dialect: Dialect,
    may_inline: bool,
    /// The schemas that go under `$defs`, and those of them that are still to be copied.
    names: HashMap<SchemaId, String>,
    taken: HashSet<String>,
    queue: Vec<SchemaId>,
    size: usize,
    budget: &'a mut usize,
    report: &'a mut Report,
}

impl<'a> Bundler<'a> {
    fn new(
        model: &'a Model,
        home: DocumentId,
        may_inline: bool,
        budget: &'a mut usize,
        report: &'a mut Report,
    ) -> Self {
        let dialect = model[home].dialect;
        let own = model[home].root.entries_of(dialect.definitions());
        let taken = own.iter().map(|entry| entry.key.to_string()).collect();
        Self {
            model,
            home,
            dialect,
            may_inline,
            names: HashMap::new(),
            taken,
            queue: Vec::new(),
            size: 0,
            budget,
            report,
        }
    }

    fn with_definitions(&mut self, root: Node) -> Option<Node> {
        if self.queue.is_empty() {
            return Some(root);
        }
        let key = self.dialect.definitions();
        let mut definitions = root.entries_of(key).to_vec();
        let mut next = 0;
        while let Some(&id) = self.queue.get(next) {
            let schema = self.schema(id, 1)?;
            definitions.push(Entry::new(&self.names[&id], schema));
            next += 1;
        }
        Some(root.with(key, Node::map(definitions)))
    }

    fn too_deep<T>(&mut self) -> Option<T> {
        self.report.error(
            self.model[self.home].span,
            format!(
                "with its types inlined, this is past the nesting limit of {} levels",
                limits::NESTING
            ),
        );
        None
    }

    fn charge(&mut self, weight: usize) -> Option<()> {
        self.size += weight;
        *self.budget = self.budget.saturating_sub(weight);
        let (scope, limit) = match (self.size > limits::INLINED, *self.budget == 0) {
            (false, false) => return Some(()),
            (true, _) => ("this schema is", limits::INLINED),
            (false, true) => ("the tools up to here are", limits::INLINED_IN_ALL),
        };
        let message =
            format!("with types inlined, {scope} past the inlined size limit of {limit} values");
        self.report
            .error(self.model[self.home].span, message)
            .help("plain JSON Schema with `$ref` publishes each type once");
        None
    }

    /// `depth` counts the schemas that this one is nested in.
    fn schema(&mut self, id: SchemaId, depth: usize) -> Option<Node> {
        if depth > limits::NESTING {
            return self.too_deep();
        }
        let model = self.model;
        let schema = &model[id];
        let is_foreign = model[id].document != self.home;
        if !schema.source.is_map() {
            return Some(schema.source.clone());
        }
        let mut children = schema.children.iter();
        let mut entries = Vec::new();
        for entry in schema.source.entries() {
            let is_dropped = entry.key.starts_with("x-rust-")
                || is_foreign
                    && (keywords::STRUCTURAL.contains(&&*entry.key) || self.is_inert(id, entry));
            let mut is_whole = true;
            let mut has_children = false;
            let node = keywords::map_subschemas(&entry.key, &entry.node, |_, _| {
                has_children = true;
                let child = children
                    .next()
                    .filter(|_| !is_dropped && is_whole)
                    .map(|&child| self.schema(child, depth + 1));
                is_whole &= !matches!(child, Some(None));
                child.flatten().unwrap_or_default()
            });
            is_whole.then_some(())?;
            if !is_dropped {
                self.charge(if has_children { 1 } else { node.weight() })?;
                entries.extend(if is_foreign {
                    self.in_home_dialect(id, entry.with(node))
                } else {
                    vec![entry.with(node)]
                });
            }
        }
        let published = Node::map(entries).at(schema.source.span);
        match schema.reference {
            Some(target)
                if is_foreign
                    || model[target].document != self.home
                    || model[self.home].is_from_fields =>
            {
                self.reference(id, target, published, depth)
            }
            _ => Some(published),
        }
    }

    /// Whether a keyword means nothing in its own dialect, and might gain a meaning in another.
    fn is_inert(&self, id: SchemaId, entry: &Entry) -> bool {
        let schema = &self.model[id];
        let dialect = self.model[self.model[id].document].dialect;
        dialect.ignores(&schema.source, &entry.key)
            || &*entry.key == "additionalItems" && schema.prefix_items.is_empty()
    }

    fn in_home_dialect(&mut self, id: SchemaId, entry: Entry) -> Vec<Entry> {
        let is_tuple = !self.model[id].prefix_items.is_empty();
        let key = match (&*entry.key, self.dialect) {
            ("items", Dialect::Draft2020) if entry.node.as_list().is_some() => "prefixItems",
            ("additionalItems", Dialect::Draft2020) | ("prefixItems", Dialect::Draft7) => "items",
            ("items", Dialect::Draft7) if is_tuple && entry.node.as_list().is_none() => {
                "additionalItems"
            }
            ("dependencies", Dialect::Draft2020) => {
                return keywords::split_dependencies(&entry.node).collect();
            }
            (key, dialect) if dialect.lacks(key) || key == "$dynamicRef" => {
                let message = format!(
                    "`{key}` would lose its meaning when this is bundled into a {} schema",
                    dialect.name()
                );
                self.report
                    .error(entry.key_span, message)
                    .help("move it into the schema that refers to it, in that dialect");
                key
            }
            (key, _) => key,
        };
        vec![Entry {
            key: key.into(),
            ..entry.clone()
        }]
    }

    fn reference(
        &mut self,
        from: SchemaId,
        target: SchemaId,
        published: Node,
        depth: usize,
    ) -> Option<Node> {
        let model = self.model;

        let is_inlined = model[model[from].document].is_from_fields
            && (depth == 0 || !model[target].is_recursive || model.is_embedded(target));
        if self.may_inline && is_inlined {
            return Some(merge(self.schema(target, depth)?, &published));
        }
        if model[from].document == self.home && self.is_under_inner_id(from) {
            self.report
                .error(
                    published.span,
                    "a reference under a nested `$id` cannot be bundled",
                )
                .help("remove that `$id`");
        }
        let pointer = if model[target].document == self.home && model.is_under_root(target) {
            model[target].pointer.to_string()
        } else {
            format!("/{}/{}", self.dialect.definitions(), self.name(target))
        };
        let pointer = Node::from(format!("#{pointer}").as_str());
        let has_siblings = published
            .entries()
            .iter()
            .any(|entry| &*entry.key != "$ref" && keywords::is_assertion(&entry.key));
        Some(
            if self.dialect == Dialect::Draft7 && has_siblings && model[from].document != self.home
            {
                beside(
                    Node::map([Entry::new("$ref", pointer)]),
                    &published.without(&["$ref"]),
                )
            } else {
                published.with("$ref", pointer)
            },
        )
    }

    fn is_under_inner_id(&self, id: SchemaId) -> bool {
        let mut node = &self.model[self.home].root;
        pointer::steps(&self.model[id].pointer).any(|step| {
            node = node.step(&step).unwrap_or(node);
            node.str("$id").is_some_and(|id| !id.starts_with('#'))
        })
    }

    fn name(&mut self, target: SchemaId) -> String {
        if let Some(name) = self.names.get(&target) {
            return name.clone();
        }
        let stem = self.model.own_name(target).unwrap_or_else(|| {
            match &self.model[self.model[target].document].origin {
                Origin::Type(name) | Origin::File(name) => name.clone(),
                _ => "schema".to_owned(),
            }
        });
        // Anything else would need escaping in a URI.
        let stem = stem.replace(|c: char| !c.is_ascii_alphanumeric() && c != '-', "_");
        let mut name = stem.clone();
        for count in 2.. {
            if self.taken.insert(name.clone()) {
                break;
            }
            name = format!("{stem}{count}");
        }
        self.names.insert(target, name.clone());
        self.queue.push(target);
        name
    }
}

/// Replaces a reference with its target, keeping what stood beside it.
fn merge(target: Node, site: &Node) -> Node {
    let site = site.without(&["$ref"]);
    let clashes = |entry: &Entry| {
        keywords::sees_neighbours(&entry.key)
            || keywords::is_assertion(&entry.key)
                && target.get(&entry.key).is_some_and(|own| *own != entry.node)
    };
    if target.as_bool() == Some(false) || site.entries().iter().any(clashes) {
        return beside(target, &site);
    }
    site.entries().iter().fold(
        Node::map(target.entries().iter().cloned()).at(site.span),
        |merged, entry| merged.with(&entry.key, entry.node.clone()),
    )
}

fn beside(target: Node, site: &Node) -> Node {
    site.with(
        "allOf",
        Node::list(site.items_of("allOf").iter().cloned().chain([target])),
    )
}
