//! What is known of each JSON Schema keyword, apart from its meaning.

use crate::kinds::Kinds;
use crate::node::{Entry, Node};

/// Keywords that assert nothing.
pub const ANNOTATIONS: &[&str] = &[
    "description",
    "title",
    "default",
    "examples",
    "deprecated",
    "readOnly",
    "writeOnly",
    "format",
    "$comment",
    "contentEncoding",
    "contentMediaType",
    "contentSchema",
];
/// Keywords that only name a schema or hold definitions.
pub const STRUCTURAL: &[&str] = &[
    "$schema",
    "$id",
    "$anchor",
    "$dynamicAnchor",
    "$vocabulary",
    "$defs",
    "definitions",
];

const GENERAL: &[&str] = &[
    "type",
    "enum",
    "const",
    "$ref",
    "$dynamicRef",
    "allOf",
    "anyOf",
    "oneOf",
    "not",
    "if",
    "then",
    "else",
];
const BY_KIND: [(Kinds, &[&str]); 4] = [
    (
        Kinds::NUMBER,
        &[
            "minimum",
            "maximum",
            "exclusiveMinimum",
            "exclusiveMaximum",
            "multipleOf",
        ],
    ),
    (Kinds::STRING, &["minLength", "maxLength", "pattern"]),
    (
        Kinds::ARRAY,
        &[
            "items",
            "prefixItems",
            "additionalItems",
            "minItems",
            "maxItems",
            "uniqueItems",
            "contains",
            "minContains",
            "maxContains",
            "unevaluatedItems",
        ],
    ),
    (
        Kinds::OBJECT,
        &[
            "properties",
            "required",
            "additionalProperties",
            "patternProperties",
            "propertyNames",
            "minProperties",
            "maxProperties",
            "dependentRequired",
            "dependentSchemas",
            "dependencies",
            "unevaluatedProperties",
        ],
    ),
];

const ONLY_DRAFT_7: &[&str] = &["additionalItems", "dependencies"];
const ONLY_2020: &[&str] = &[
    "prefixItems",
    "minContains",
    "maxContains",
    "unevaluatedItems",
    "unevaluatedProperties",
    "dependentRequired",
    "dependentSchemas",
    "$dynamicRef",
    "$dynamicAnchor",
    "$anchor",
];

#[derive(Debug, Clone, Copy, Default, PartialEq, Eq)]
pub enum Dialect {
    #[default]
    Draft2020,
    Draft7,
}

impl Dialect {
    pub fn from_uri(uri: &str) -> Option<Self> {
        match uri.trim_end_matches('#').split_once("://")? {
            ("http" | "https", "json-schema.org/draft/2020-12/schema") => Some(Self::Draft2020),
            ("http" | "https", "json-schema.org/draft-07/schema") => Some(Self::Draft7),
            _ => None,
        }
    }

    pub fn name(self) -> &'static str {
        if self == Self::Draft7 {
            "draft-07"
        } else {
            "2020-12"
        }
    }

    /// Whether the keyword belongs to the other dialect alone, and so means nothing in this one.
    pub fn lacks(self, keyword: &str) -> bool {
        (if self == Self::Draft7 {
            ONLY_2020
        } else {
            ONLY_DRAFT_7
        })
        .contains(&keyword)
    }

    /// In draft-07 a reference replaces everything beside it.
    pub fn replaces(self, schema: &Node) -> bool {
        self == Self::Draft7 && schema.get("$ref").is_some()
    }

    /// Whether a keyword of this schema would assert something in the other dialect, and does not here.
    pub fn ignores(self, schema: &Node, keyword: &str) -> bool {
        self.lacks(keyword) || self.replaces(schema) && keyword != "$ref" && is_assertion(keyword)
    }

    pub fn definitions(self) -> &'static str {
        if self == Self::Draft7 {
            "definitions"
        } else {
            "$defs"
        }
    }
}

pub fn assertions() -> impl Iterator<Item = &'static str> + Clone {
    GENERAL
        .iter()
        .chain(BY_KIND.iter().flat_map(|(_, keywords)| *keywords))
        .copied()
}

pub fn all() -> impl Iterator<Item = &'static str> + Clone {
    assertions().chain(ANNOTATIONS.iter().chain(STRUCTURAL).copied())
}

pub fn is_known(keyword: &str) -> bool {
    all().any(|known| known == keyword)
}

pub fn is_assertion(keyword: &str) -> bool {
    assertions().any(|known| known == keyword)
}

/// Whether a keyword works together with others of its schema, so that it cannot move to another.
pub fn sees_neighbours(keyword: &str) -> bool {
    let objects = [
        "properties",
        "patternProperties",
        "additionalProperties",
        "unevaluatedProperties",
    ];
    [
        &objects[..],
        &["contains", "minContains", "maxContains"],
        &["if", "then", "else"],
    ]
    .iter()
    .any(|family| family.contains(&keyword))
}

/// The kinds of value that a keyword says something about.
pub fn applies_to(keyword: &str) -> Kinds {
    BY_KIND
        .iter()
        .find(|(_, keywords)| keywords.contains(&keyword))
        .map_or(Kinds::ALL, |(kinds, _)| *kinds)
}

/// Rebuilds a keyword's value with each of its subschemas replaced, in order.
///
/// `replace` also gets the subschema's key or position, if the keyword holds several.
pub fn map_subschemas(
    keyword: &str,
    node: &Node,
    mut replace: impl FnMut(Option<&str>, &Node) -> Node,
) -> Node {
    match holding(keyword, node) {
        Holds::List => {
            let items = node.items().iter().enumerate();
            Node::list(items.map(|(position, item)| replace(Some(&position.to_string()), item)))
                .at(node.span)
        }
        Holds::Map => Node::map(node.entries().iter().map(|entry| {
            if is_names(keyword, &entry.node) {
                entry.clone()
            } else {
                entry.with(replace(Some(&entry.key), &entry.node))
            }
        }))
        .at(node.span),
        Holds::One => replace(None, node),
        Holds::Nothing => node.clone(),
    }
}

/// The subschemas under one keyword.
pub fn subschemas(entry: &Entry) -> Vec<&Node> {
    let node = &entry.node;
    match holding(&entry.key, node) {
        Holds::List => node.items().iter().collect(),
        Holds::Map => node
            .entries()
            .iter()
            .map(|inner| &inner.node)
            .filter(|inner| !is_names(&entry.key, inner))
            .collect(),
        Holds::One => vec![node],
        Holds::Nothing => Vec::new(),
    }
}

/// How a keyword holds subschemas.
enum Holds {
    List,
    Map,
    One,
    Nothing,
}

fn holding(keyword: &str, node: &Node) -> Holds {
    match keyword {
        "allOf" | "anyOf" | "oneOf" | "prefixItems" | "items" if node.as_list().is_some() => {
            Holds::List
        }
        "properties" | "patternProperties" | "$defs" | "definitions" | "dependentSchemas"
        | "dependencies"
            if node.is_map() =>
        {
            Holds::Map
        }
        "items"
        | "additionalItems"
        | "contains"
        | "unevaluatedItems"
        | "additionalProperties"
        | "propertyNames"
        | "unevaluatedProperties"
        | "not"
        | "if"
        | "then"
        | "else"
        | "contentSchema" => Holds::One,
        _ => Holds::Nothing,
    }
}

fn is_names(keyword: &str, node: &Node) -> bool {
    keyword == "dependencies" && node.as_list().is_some()
}

/// Whether a schema has `not: {}`, which is how zod 3 writes the missing half of an optional.
pub fn is_never(schema: &Node) -> bool {
    schema.get("not").is_some_and(|inner| {
        inner
            .as_bool()
            .unwrap_or(inner.is_map() && inner.entries().is_empty())
    })
}

/// Draft-07's `dependencies`, as the two keywords that replaced it.
pub fn split_dependencies(dependencies: &Node) -> impl Iterator<Item = Entry> + use<> {
    let (names, schemas): (Vec<_>, _) = dependencies
        .entries()
        .iter()
        .cloned()
        .partition(|each| each.node.as_list().is_some());
    [("dependentRequired", names), ("dependentSchemas", schemas)]
        .into_iter()
        .filter(|(_, half)| !half.is_empty())
        .map(|(key, half)| Entry::new(key, Node::map(half)))
}

/// The Rust type for a `format` that allows more than an `i64` holds.
pub fn wide_integer(schema: &Node) -> Option<&'static str> {
    match schema.str("format")? {
        "uint64" => Some("u64"),
        "uint128" => Some("u128"),
        "int128" => Some("i128"),
        _ => None,
    }
}

fn is_tuple(schema: &Node) -> bool {
    schema
        .get("items")
        .is_some_and(|items| items.as_list().is_some())
}

fn name_in_2020_12<'a>(schema: &Node, key: &'a str) -> &'a str {
    match key {
        "items" if is_tuple(schema) => "prefixItems",
        "additionalItems" if is_tuple(schema) => "items",
        _ => key,
    }
}

/// One schema within `root`, with a tuple of an earlier dialect in 2020-12's keywords. If it refers
/// to something through such a tuple, the reference gets the new names too.
pub fn with_modern_tuple(schema: &Node, root: &Node) -> Node {
    let moved = |target: &str| {
        let steps: Vec<_> = target.split('/').collect();
        let renamed = steps.iter().enumerate().map(|(count, step)| {
            let holder = root.target(&steps[..count].join("/"));
            holder.map_or(*step, |holder| name_in_2020_12(holder, step))
        });
        renamed.collect::<Vec<_>>().join("/")
    };
    let kept = schema
        .entries()
        .iter()
        .filter(|entry| &*entry.key != "additionalItems" || is_tuple(schema));
    Node::map(kept.map(|entry| match (&*entry.key, entry.node.as_str()) {
        ("$ref", Some(target)) => entry.with(moved(target).as_str().into()),
        (key, _) => Entry {
            key: name_in_2020_12(schema, key).into(),
            ..entry.clone()
        },
    }))
    .at(schema.span)
}
